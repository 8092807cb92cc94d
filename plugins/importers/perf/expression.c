/* See expression.h. The stack machine of DWARF 5, section 2.5, with the operations that call frame
 * information uses: in stubs, signal frames, realigned stacks and hand-written code. */
#include "expression.h"

enum {
    MAX_DEPTH = 32,
    MAX_STEPS = 256, /* a jump can loop */
};

enum {
    OP_DEREF = 0x06,
    OP_CONST1U = 0x08,
    OP_CONSTS = 0x11, /* the last of the constants */
    OP_DUP = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_MUL = 0x1e,
    OP_NEG = 0x1f,
    OP_NOT = 0x20,
    OP_OR = 0x21,
    OP_PLUS = 0x22,
    OP_PLUS_UCONST = 0x23,
    OP_SHL = 0x24,
    OP_SHR = 0x25,
    OP_XOR = 0x27,
    OP_BRA = 0x28,
    OP_EQ = 0x29,
    OP_GE = 0x2a,
    OP_GT = 0x2b,
    OP_LE = 0x2c,
    OP_LT = 0x2d,
    OP_NE = 0x2e,
    OP_SKIP = 0x2f,
    OP_LIT0 = 0x30,
    OP_LIT31 = 0x4f,
    OP_BREG0 = 0x70,
    OP_BREG31 = 0x8f,
    OP_BREGX = 0x92,
    OP_NOP = 0x96,
    OP_CALL_FRAME_CFA = 0x9c,
};

typedef struct {
    const PerfFrame *frame;
    uint64_t stack[MAX_DEPTH];
    size_t depth;
    uint64_t next; /* the index of an operation */
    PerfValueOutcome outcome;
} Machine;

static uint64_t fail(Machine *machine)
{
    machine->outcome = PERF_VALUE_UNKNOWN;
    return 0;
}

static void push(Machine *machine, uint64_t value)
{
    if (machine->depth < MAX_DEPTH)
        machine->stack[machine->depth++] = value;
    else
        fail(machine);
}

static uint64_t pop(Machine *machine)
{
    return machine->depth > 0 ? machine->stack[--machine->depth] : fail(machine);
}

static uint64_t peek(Machine *machine, uint64_t index)
{
    return index < machine->depth ? machine->stack[machine->depth - 1 - index] : fail(machine);
}

static uint64_t read_register(Machine *machine, uint64_t number)
{
    uint64_t value = 0;
    return perf_registers_get(&machine->frame->registers, number, &value) ? value : fail(machine);
}

static uint64_t read_memory(Machine *machine, uint64_t address)
{
    uint64_t word = 0;
    if (machine->outcome == PERF_VALUE_FOUND)
        machine->outcome = perf_frame_read(machine->frame, address, &word);
    return word;
}

/* The operations that make one value of the top two. */
static uint64_t combine(Machine *machine, uint32_t code)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    switch (code) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    case OP_GT:
        return (int64_t)left > (int64_t)right;
    case OP_LE:
        return (int64_t)left <= (int64_t)right;
    case OP_LT:
        return (int64_t)left < (int64_t)right;
    default:
        return fail(machine);
    }
}

/* The operations that push a value. */
static uint64_t produce(Machine *machine, uint32_t code, const uint64_t *operands)
{
    if (code >= OP_LIT0 && code <= OP_LIT31)
        return code - OP_LIT0;
    if (code >= OP_CONST1U && code <= OP_CONSTS)
        return operands[0];
    if (code >= OP_BREG0 && code <= OP_BREG31)
        return read_register(machine, code - OP_BREG0) + operands[0];
    switch (code) {
    case OP_BREGX:
        return read_register(machine, operands[0]) + operands[1];
    case OP_CALL_FRAME_CFA:
        return machine->frame->frame_address;
    case OP_DUP:
        return peek(machine, 0);
    case OP_OVER:
        return peek(machine, 1);
    case OP_PICK:
        return peek(machine, operands[0]);
    case OP_DEREF:
        return read_memory(machine, pop(machine));
    case OP_NEG:
        return 0 - pop(machine);
    case OP_NOT:
        return ~pop(machine);
    case OP_PLUS_UCONST:
        return pop(machine) + operands[0];
    default:
        return combine(machine, code);
    }
}

static void execute(Machine *machine, const HlUnwindOperation *operation)
{
    switch (operation->code) {
    case OP_NOP:
        break;
    case OP_DROP:
        pop(machine);
        break;
    case OP_SWAP: {
        uint64_t top = pop(machine);
        uint64_t second = pop(machine);
        push(machine, top);
        push(machine, second);
        break;
    }
    case OP_SKIP:
    case OP_BRA:
        if (operation->code == OP_SKIP || pop(machine) != 0)
            machine->next = operation->operands[0];
        break;
    default:
        push(machine, produce(machine, operation->code, operation->operands));
    }
}

PerfValueOutcome perf_frame_run(const PerfFrame *frame, const HlUnwindValue *value,
                                uint64_t *result)
{
    Machine machine = {.frame = frame, .outcome = PERF_VALUE_FOUND};
    for (int step = 0; machine.next < value->n_operations; step++) {
        if (step == MAX_STEPS)
            return PERF_VALUE_UNKNOWN;
        execute(&machine, &value->operations[machine.next++]);
        if (machine.outcome != PERF_VALUE_FOUND)
            return machine.outcome;
    }
    *result = pop(&machine);
    return machine.outcome;
}
