/* See call-frames.h. libdw states every rule as an expression, and this picks out the plain ones.
 */
#include "call-frames.h"

#include "dwarf-file.h"
#include "unstated-rules.h"

enum {
    N_REGISTERS = 32,     /* DWARF numbers a processor's general registers first */
    MAX_OPERATIONS = 512, /* in all the expressions of one rule */
    JUMP_BYTES = 3,
};

struct CallFrames {
    ElfFile *binary;
    Dwarf_CFI *eh_frame; /* or NULL */
    ElfFile *debug_file; /* the one with .debug_frame, or NULL */
    Dwarf *dwarf;        /* of that file, begun when first needed */
    bool has_begun;

    /* The rule last found. */
    HlUnwindValue registers[N_REGISTERS];
    HlUnwindOperation operations[MAX_OPERATIONS];
    uint32_t n_operations;
};

static bool has_debug_frame(const ElfFile *file)
{
    return file && (elf_find_section(file->elf, ".debug_frame", NULL) ||
                    elf_find_section(file->elf, ".zdebug_frame", NULL));
}

CallFrames *call_frames_new(const ModuleFiles *files)
{
    CallFrames *frames = g_new0(CallFrames, 1);
    frames->binary = elf_file_ref(files->binary);
    frames->eh_frame = dwarf_getcfi_elf(files->binary->elf);
    if (has_debug_frame(files->binary))
        frames->debug_file = elf_file_ref(files->binary);
    else if (has_debug_frame(files->dwarf))
        frames->debug_file = elf_file_ref(files->dwarf);
    return frames;
}

void call_frames_free(CallFrames *frames)
{
    dwarf_end(frames->dwarf);
    dwarf_cfi_end(frames->eh_frame);
    g_clear_pointer(&frames->debug_file, elf_file_unref);
    elf_file_unref(frames->binary);
    g_free(frames);
}

/* The row of the tables that covers an address, for the caller to free(); or NULL. */
static Dwarf_Frame *find_row(CallFrames *frames, uint64_t address)
{
    Dwarf_Frame *row = NULL;
    if (dwarf_cfi_addrframe(frames->eh_frame, address, &row) == 0)
        return row;
    if (frames->debug_file && !frames->has_begun)
        frames->dwarf = debug_file_begin_frames(frames->debug_file);
    frames->has_begun = true;
    return dwarf_cfi_addrframe(dwarf_getcfi(frames->dwarf), address, &row) == 0 ? row : NULL;
}

/* DWARF counts a jump in bytes. One that lands on no operation leaves the expression. */
static uint64_t find_jump_target(const Dwarf_Op *ops, size_t count, const Dwarf_Op *jump)
{
    uint64_t offset = jump->offset + JUMP_BYTES + (uint64_t)(int16_t)jump->number;
    size_t index = 0;
    while (index < count && ops[index].offset != offset)
        index++;
    return index;
}

static bool copy_expression(CallFrames *frames, const Dwarf_Op *ops, size_t count,
                            HlUnwindValue *value)
{
    if (count == 0 || count > MAX_OPERATIONS - frames->n_operations)
        return false;
    HlUnwindOperation *copy = frames->operations + frames->n_operations;
    for (size_t i = 0; i < count; i++) {
        copy[i] = (HlUnwindOperation){ops[i].atom, {ops[i].number, ops[i].number2}};
        if (ops[i].atom == DW_OP_skip || ops[i].atom == DW_OP_bra)
            copy[i].operands[0] = find_jump_target(ops, count, &ops[i]);
    }
    value->operations = copy;
    value->n_operations = (uint32_t)count;
    frames->n_operations += (uint32_t)count;
    return true;
}

static bool set_formula(CallFrames *frames, const Dwarf_Op *ops, size_t count, HlUnwindValue *value)
{
    if (count == 1 && ops[0].atom == DW_OP_bregx && ops[0].number < N_REGISTERS) {
        value->base = (uint32_t)ops[0].number;
        value->offset = (int64_t)ops[0].number2;
        return true;
    }
    if ((count == 1 || (count == 2 && ops[1].atom == DW_OP_plus_uconst)) &&
        ops[0].atom == DW_OP_call_frame_cfa) {
        value->base = HL_UNWIND_FRAME_ADDRESS;
        value->offset = count == 2 ? (int64_t)ops[1].number : 0;
        return true;
    }
    return copy_expression(frames, ops, count, value);
}

static bool read_frame_address(CallFrames *frames, Dwarf_Frame *row, HlUnwindValue *value)
{
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    value->kind = HL_UNWIND_COMPUTED;
    return dwarf_frame_cfa(row, &ops, &count) == 0 && set_formula(frames, ops, count, value);
}

static bool read_register(CallFrames *frames, Dwarf_Frame *row, int number, HlUnwindValue *value)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    if (dwarf_frame_register(row, number, room, &ops, &count) != 0)
        return false;
    *value = (HlUnwindValue){HL_UNWIND_COMPUTED, (uint32_t)number, (uint32_t)number};
    if (count == 0) {
        value->kind = ops ? HL_UNWIND_UNDEFINED : HL_UNWIND_COMPUTED;
        return true;
    }
    if (count == 1 && ops[0].atom == DW_OP_regx) {
        value->base = (uint32_t)ops[0].number;
        return ops[0].number < HL_UNWIND_FRAME_ADDRESS;
    }
    if (ops[count - 1].atom == DW_OP_stack_value)
        return set_formula(frames, ops, count - 1, value);
    value->kind = HL_UNWIND_SAVED;
    return set_formula(frames, ops, count, value);
}

/* libdw also calls a register undefined when the tables do not mention it, even one that calls
 * preserve, such as rbx. So that counts as no change. */
static bool is_change(const HlUnwindValue *value)
{
    return value->kind == HL_UNWIND_SAVED ||
           (value->kind == HL_UNWIND_COMPUTED &&
            (value->base != value->target || value->n_operations > 0));
}

static bool read_rule(CallFrames *frames, Dwarf_Frame *row, HlUnwindRule *rule)
{
    frames->n_operations = 0;
    int return_column = dwarf_frame_info(row, NULL, &rule->end, &rule->is_signal_frame);
    if (!read_frame_address(frames, row, &rule->frame_address) ||
        !read_register(frames, row, return_column, &rule->return_address))
        return false;
    rule->registers = frames->registers;
    for (int number = 0; number < N_REGISTERS; number++) {
        HlUnwindValue *value = &frames->registers[rule->n_registers];
        if (!read_register(frames, row, number, value))
            return false;
        rule->n_registers += is_change(value);
    }
    return true;
}

bool call_frames_find(CallFrames *frames, uint64_t address, HlUnwindRule *rule)
{
    /* After DW_CFA_restore_state, libdw gives a row the start of the one that was remembered. So
     * only its end can be trusted. */
    rule->start = address;
    rule->end = address + 1;
    Dwarf_Frame *row = find_row(frames, address);
    bool is_found =
        row ? read_rule(frames, row, rule) : unstated_rule_find(frames->binary, address, rule);
    free(row);
    return is_found;
}
