/* A module's files, as a symbol reader has opened them. An importer gets one from
 * hl_builder_open_binary(). One thread at a time uses it, which may be any thread.
 *
 * Addresses are of the module's HlAddressKind. Registers have the numbers that DWARF gives them on
 * the module's processor. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

typedef struct HlBinary HlBinary;

HL_API void hl_binary_free(HlBinary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlBinary, hl_binary_free)

/* One step of a DWARF expression (DWARF 5, section 2.5), with its operands decoded. Signed ones are
 * in two's complement. The operand of a jump is the index of the step that it leads to. */
typedef struct {
    uint32_t code; /* a DW_OP_ number */
    uint64_t operands[2];
} HlUnwindOperation;

typedef enum {
    HL_UNWIND_UNDEFINED, /* there is no such value */
    HL_UNWIND_COMPUTED,  /* the formula gives the value */
    HL_UNWIND_SAVED,     /* the formula gives the place in memory that holds the value */
} HlUnwindKind;

/* In place of a register: the rule's own `frame_address`. */
#define HL_UNWIND_FRAME_ADDRESS UINT32_MAX

/* How to find one value from the registers of the running function. The formula is the expression
 * in `operations`, which starts with an empty stack; or, if there are none, `base` + `offset`. */
typedef struct {
    HlUnwindKind kind;
    uint32_t target; /* the register that gets the value, for one of a rule's `registers` */
    uint32_t base;   /* a register, or HL_UNWIND_FRAME_ADDRESS */
    uint32_t n_operations;
    int64_t offset;
    const HlUnwindOperation *operations;
} HlUnwindValue;

/* How to get from a running function to its caller. It comes from a file that a trace named, so
 * check register numbers and jumps, and bound the work that an expression may do. */
typedef struct {
    size_t size;
    uint64_t start; /* a range around the address in which the rule holds; */
    uint64_t end;   /*   it may hold outside it too */

    /* The function is what a signal handler returns to. Its "return address" is the instruction
     * that was interrupted, and follows no call. */
    bool is_signal_frame;

    HlUnwindValue frame_address;  /* the caller's stack pointer, unless `registers` has that */
    HlUnwindValue return_address; /* undefined at a stack's root; it may carry a signature */

    /* The caller's general registers. Those that are not listed keep their values. */
    uint32_t n_registers;
    const HlUnwindValue *registers;
} HlUnwindRule;

/* Fills in `rule`, whose `size` the caller sets, or returns false if the files have none for
 * `address`. For a return address, ask about the byte before it. What the rule points to lasts
 * until the next call with this binary. */
HL_API bool hl_binary_get_unwind_rule(HlBinary *binary, uint64_t address, HlUnwindRule *rule);

G_END_DECLS
