/* What unwinding must know about each processor, and the state of one frame on it. */
#pragma once

#include "fields.h"

enum {
    PERF_N_REGISTERS = 33, /* ARM64 has the most: x0 to x30, sp and pc */
};

/* A frame of HotSpot's interpreter. All is 0 where it is not read. */
typedef struct {
    uint32_t method_below; /* bytes below the frame pointer */
    uint32_t bytecode_below;
    uint32_t bytecode_register;
} PerfInterpreter;

/* Registers have their DWARF numbers. */
typedef struct {
    const char *architecture;
    uint64_t usual_registers; /* those that perf samples, as an event's `user_registers` */
    const int8_t *numbers;    /* for each of perf's registers; -1 if it plays no part */
    size_t n_numbers;
    uint32_t pc;
    uint32_t sp;
    uint32_t fp;
    bool signs_return_addresses;
    bool has_frame_record_on_top; /* the caller's stack starts right after it */
    PerfInterpreter hotspot;
} PerfProcessor;

typedef struct {
    uint64_t values[PERF_N_REGISTERS];
    uint64_t known; /* a bit for each */
} PerfRegisters;

/* NULL if its stacks are not unwound. `architecture` may be NULL, as in a file that was cut. */
const PerfProcessor *perf_processor_find(const char *architecture, const PerfEvent *event);

/* Takes the registers of a sample of `event`. */
void perf_registers_load(PerfRegisters *registers, const PerfProcessor *processor,
                         const PerfEvent *event, HlCursor words);

static inline bool perf_registers_get(const PerfRegisters *registers, uint64_t number,
                                      uint64_t *value)
{
    if (number >= PERF_N_REGISTERS || !(registers->known >> number & 1))
        return false;
    *value = registers->values[number];
    return true;
}

static inline void perf_registers_set(PerfRegisters *registers, uint32_t number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

static inline void perf_registers_forget(PerfRegisters *registers, uint32_t number)
{
    registers->known &= ~(UINT64_C(1) << number);
}
