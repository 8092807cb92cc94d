/* See frame-rule.h, and section 6.4.2 of the DWARF standard. The instructions describe a table with
 * a row for each range of addresses and a column for each register. Only the present row is kept.
 */
#include "frame-rule.h"

#include "encoding.h"
#include "frame-expression.h"

#include <dwarf.h>

enum {
    RETURN_COLUMN = N_RULE_REGISTERS, /* unless that is one of the general registers */
    IGNORED_COLUMN,
    N_COLUMNS,
    MAX_REMEMBERED = 32,
    OPERAND_MASK = 0x3f, /* of the three instructions that have one in their first byte */
};

typedef enum {
    UNCHANGED,
    UNDEFINED,
    SAVED_AT_OFFSET, /* from the frame address */
    IS_OFFSET,
    IN_REGISTER,
    SAVED_AT_EXPRESSION,
    IS_EXPRESSION,
} Kind;

typedef struct {
    uint64_t operands[N_COLUMNS]; /* of an expression, where its length lies in memory */
    uint8_t kinds[N_COLUMNS];
    Kind frame_kind; /* UNCHANGED at first, then IN_REGISTER or IS_EXPRESSION */
    uint64_t frame_register;
    uint64_t frame_offset;
    uint64_t frame_expression;
} Row;

typedef struct {
    const FrameEntry *entry;
    HlCursor code;
    uint64_t next_address; /* at which the next row starts */
    Row row;
    Row initial;
    unsigned n_remembered;
    Row remembered[MAX_REMEMBERED];
} Machine;

static unsigned find_column(const Machine *machine, uint64_t number)
{
    if (number < N_RULE_REGISTERS)
        return (unsigned)number;
    return number == machine->entry->return_column ? RETURN_COLUMN : IGNORED_COLUMN;
}

static void set(Machine *machine, uint64_t number, Kind kind, uint64_t operand)
{
    unsigned column = find_column(machine, number);
    machine->row.kinds[column] = kind;
    machine->row.operands[column] = operand;
}

static void restore(Machine *machine, uint64_t number)
{
    unsigned column = find_column(machine, number);
    set(machine, number, machine->initial.kinds[column], machine->initial.operands[column]);
}

static uint64_t skip_expression(HlCursor *code)
{
    uintptr_t place = (uintptr_t)code->at;
    hl_cursor_take(code, take_uleb(code));
    return place;
}

static bool change_register(Machine *machine, unsigned opcode)
{
    HlCursor *code = &machine->code;
    uint64_t factor = machine->entry->data_factor;
    uint64_t number = take_uleb(code);
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        set(machine, number, SAVED_AT_OFFSET,
            factor * hl_cursor_leb128(code, opcode == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_GNU_negative_offset_extended:
        set(machine, number, SAVED_AT_OFFSET, 0 - factor * take_uleb(code));
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        set(machine, number, IS_OFFSET,
            factor * hl_cursor_leb128(code, opcode == DW_CFA_val_offset_sf));
        return true;
    case DW_CFA_restore_extended:
        restore(machine, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        set(machine, number, opcode == DW_CFA_undefined ? UNDEFINED : UNCHANGED, 0);
        return true;
    case DW_CFA_register:
        set(machine, number, IN_REGISTER, take_uleb(code));
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        set(machine, number, opcode == DW_CFA_expression ? SAVED_AT_EXPRESSION : IS_EXPRESSION,
            skip_expression(code));
        return true;
    default:
        return false;
    }
}

/* Hand-written code goes back from an expression to a register, and expects the last offset. */
static void change_frame_address(Machine *machine, unsigned opcode)
{
    HlCursor *code = &machine->code;
    Row *row = &machine->row;
    if (opcode == DW_CFA_def_cfa_expression) {
        row->frame_kind = IS_EXPRESSION;
        row->frame_expression = skip_expression(code);
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
        opcode == DW_CFA_def_cfa_register) {
        row->frame_kind = IN_REGISTER;
        row->frame_register = take_uleb(code);
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
        row->frame_offset = take_uleb(code);
    if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf)
        row->frame_offset = machine->entry->data_factor * take_sleb(code);
}

static bool run_long_instruction(Machine *machine, unsigned opcode)
{
    HlCursor *code = &machine->code;
    switch (opcode) {
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* the unwinder strips any signature */
        return true;
    case DW_CFA_GNU_args_size:
        take_uleb(code);
        return true;
    case DW_CFA_set_loc:
        machine->next_address = take_frame_address(code, machine->entry->form);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->next_address += machine->entry->code_factor *
                                 take_sized(code, 1U << (opcode - DW_CFA_advance_loc1), false);
        return true;
    case DW_CFA_remember_state:
        if (machine->n_remembered == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->n_remembered++] = machine->row;
        return true;
    case DW_CFA_restore_state:
        if (machine->n_remembered == 0)
            return false;
        machine->row = machine->remembered[--machine->n_remembered];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_def_cfa_expression:
        change_frame_address(machine, opcode);
        return true;
    default:
        return change_register(machine, opcode);
    }
}

/* Stops at the first row that starts after `address`, and narrows the rule's range to match. */
static bool run(Machine *machine, HlCursor instructions, uint64_t address, HlUnwindRule *rule)
{
    HlCursor *code = &machine->code;
    for (*code = instructions; code->left > 0 && machine->next_address <= address;) {
        unsigned opcode = hl_cursor_u8(code);
        unsigned operand = opcode & OPERAND_MASK;
        if (opcode - operand == DW_CFA_advance_loc)
            machine->next_address += machine->entry->code_factor * operand;
        else if (opcode - operand == DW_CFA_offset)
            set(machine, operand, SAVED_AT_OFFSET, machine->entry->data_factor * take_uleb(code));
        else if (opcode - operand == DW_CFA_restore)
            restore(machine, operand);
        else if (!run_long_instruction(machine, opcode))
            return false;
        if (machine->next_address <= address)
            rule->start = MAX(rule->start, machine->next_address);
        else
            rule->end = MIN(rule->end, machine->next_address);
    }
    return !code->failed;
}

static bool set_expression(const Machine *machine, uint64_t place, bool starts_with_frame,
                           RuleRoom *room, HlUnwindValue *value)
{
    const FrameEntry *entry = machine->entry;
    HlCursor code = entry->instructions;
    if (place - (uintptr_t)code.at >= code.left)
        code = entry->initial_instructions;
    hl_cursor_take(&code, place - (uintptr_t)code.at);
    HlCursor expression = hl_cursor_slice(&code, take_uleb(&code));
    HlUnwindOperation *operations = room->operations + room->n_operations;
    value->operations = operations;
    value->n_operations =
        frame_expression_decode(expression, entry->form.is_64_bit, starts_with_frame, operations,
                                MAX_RULE_OPERATIONS - room->n_operations);
    room->n_operations += value->n_operations;
    return value->n_operations > 0;
}

static bool describe_register(const Machine *machine, uint32_t number, RuleRoom *room,
                              HlUnwindValue *value)
{
    unsigned column = find_column(machine, number);
    Kind kind = machine->row.kinds[column];
    uint64_t operand = machine->row.operands[column];
    bool is_saved = kind == SAVED_AT_OFFSET || kind == SAVED_AT_EXPRESSION;
    *value = (HlUnwindValue){is_saved ? HL_UNWIND_SAVED : HL_UNWIND_COMPUTED, number, number};
    switch (kind) {
    case UNCHANGED:
        return true;
    case UNDEFINED:
        value->kind = HL_UNWIND_UNDEFINED;
        return true;
    case SAVED_AT_OFFSET:
    case IS_OFFSET:
        value->base = HL_UNWIND_FRAME_ADDRESS;
        value->offset = (int64_t)operand;
        return true;
    case IN_REGISTER:
        value->base = (uint32_t)operand;
        return operand < HL_UNWIND_FRAME_ADDRESS;
    default:
        return set_expression(machine, operand, true, room, value);
    }
}

static bool describe_frame_address(const Machine *machine, RuleRoom *room, HlUnwindValue *value)
{
    const Row *row = &machine->row;
    *value = (HlUnwindValue){HL_UNWIND_COMPUTED};
    if (row->frame_kind == IS_EXPRESSION)
        return set_expression(machine, row->frame_expression, false, room, value);
    value->base = (uint32_t)row->frame_register;
    value->offset = (int64_t)row->frame_offset;
    return row->frame_kind == IN_REGISTER && row->frame_register < HL_UNWIND_FRAME_ADDRESS;
}

bool frame_rule_find(const FrameEntry *entry, uint64_t address, RuleRoom *room, HlUnwindRule *rule)
{
    Machine machine; /* too large to clear */
    machine.entry = entry;
    machine.next_address = entry->start;
    machine.row = machine.initial = (Row){0};
    machine.n_remembered = 0;
    rule->start = entry->start;
    rule->end = entry->end;
    rule->is_signal_frame = entry->is_signal_frame;
    if (!run(&machine, entry->initial_instructions, address, rule))
        return false;
    machine.initial = machine.row;

    room->n_operations = 0;
    if (!run(&machine, entry->instructions, address, rule) ||
        entry->return_column >= HL_UNWIND_FRAME_ADDRESS ||
        !describe_frame_address(&machine, room, &rule->frame_address) ||
        !describe_register(&machine, (uint32_t)entry->return_column, room, &rule->return_address))
        return false;
    rule->registers = room->registers;
    rule->n_registers = 0;
    for (uint32_t number = 0; number < N_RULE_REGISTERS; number++) {
        Kind kind = machine.row.kinds[number];
        if (kind != UNCHANGED && kind != UNDEFINED &&
            !describe_register(&machine, number, room, &room->registers[rule->n_registers++]))
            return false;
    }
    return true;
}
