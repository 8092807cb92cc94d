/* Works out the values of an unwind rule from a frame's registers and the copy of the stack. */
#pragma once

#include "processors.h"

#include <hotloupe/binary.h>

typedef struct {
    PerfRegisters registers;
    uint64_t frame_address;
    HlCursor stack;
    uint64_t stack_start; /* the address of its first byte */
} PerfFrame;

typedef enum {
    PERF_VALUE_FOUND,
    PERF_VALUE_BELOW_COPY, /* it lies in memory below the sampled stack pointer */
    PERF_VALUE_ABOVE_COPY,
    PERF_VALUE_UNKNOWN, /* it is undefined, needs a register that is lost, or makes no sense */
} PerfValueOutcome;

static inline PerfValueOutcome perf_frame_read(const PerfFrame *frame, uint64_t address,
                                               uint64_t *word)
{
    if (address < frame->stack_start)
        return PERF_VALUE_BELOW_COPY;
    HlCursor stack = frame->stack;
    hl_cursor_take(&stack, address - frame->stack_start);
    *word = hl_cursor_u64(&stack);
    return stack.failed ? PERF_VALUE_ABOVE_COPY : PERF_VALUE_FOUND;
}

/* Runs a value's DWARF expression. */
PerfValueOutcome perf_frame_run(const PerfFrame *frame, const HlUnwindValue *value,
                                uint64_t *result);

static inline PerfValueOutcome perf_frame_evaluate(const PerfFrame *frame,
                                                   const HlUnwindValue *value, uint64_t *result)
{
    if (G_UNLIKELY(value->kind == HL_UNWIND_UNDEFINED))
        return PERF_VALUE_UNKNOWN;
    if (G_UNLIKELY(value->n_operations > 0)) {
        PerfValueOutcome outcome = perf_frame_run(frame, value, result);
        if (outcome != PERF_VALUE_FOUND)
            return outcome;
    } else {
        uint64_t base = frame->frame_address;
        if (value->base != HL_UNWIND_FRAME_ADDRESS &&
            !perf_registers_get(&frame->registers, value->base, &base))
            return PERF_VALUE_UNKNOWN;
        *result = base + (uint64_t)value->offset;
    }
    return value->kind == HL_UNWIND_SAVED ? perf_frame_read(frame, *result, result)
                                          : PERF_VALUE_FOUND;
}
