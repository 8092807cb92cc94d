/* See unwind.h. Each step follows the rule of the code at hand or, where there is none, the frame
 * pointer. Code whose binary is missing ends the walk: nothing tells whether it keeps a frame
 * pointer, and a guess would silently skip callers. */
#include "unwind.h"

#include "expression.h"

enum {
    LARGEST_COPY_BYTES = 62 << 10, /* about: the rest of the sample takes the rest of 64 KB */
    MAX_WORDS_PER_FRAME = 5,       /* a marker, an address and three hints */
    MAX_FRAME_BYTES = 256 << 20,   /* a frame pointer that leads further is none */
};

typedef enum {
    STEP_TAKEN,
    STEP_AT_ROOT,
    STEP_PAST_COPY,
    STEP_FAILED,
} Step;

typedef struct {
    const PerfProcessor *processor;
    PerfRuleCache *rules;
    HlProcessId process;
    int64_t time_ns;
    bool is_jvm;

    PerfFrame frame;
    uint64_t floor;      /* the callers' frames lie above this address */
    bool is_interrupted; /* the frame's pc is no return address */
    bool called_python;  /* the frame's callee is in the interpreter */
} Walk;

static Step judge_failure(PerfValueOutcome outcome)
{
    return outcome == PERF_VALUE_ABOVE_COPY ? STEP_PAST_COPY : STEP_FAILED;
}

static void restore_registers(Walk *walk, const HlUnwindRule *rule)
{
    PerfRegisters caller = walk->frame.registers;
    perf_registers_set(&caller, walk->processor->sp, walk->frame.frame_address);
    for (uint32_t i = 0; i < rule->n_registers; i++) {
        const HlUnwindValue *value = &rule->registers[i];
        if (value->target >= PERF_N_REGISTERS)
            continue;
        /* In an epilogue, a rule still points to where a register was before it was popped. That
         * is below the copy, and the register has its value back. */
        uint64_t word = 0;
        PerfValueOutcome outcome = perf_frame_evaluate(&walk->frame, value, &word);
        if (outcome == PERF_VALUE_FOUND)
            perf_registers_set(&caller, value->target, word);
        else if (outcome != PERF_VALUE_BELOW_COPY)
            perf_registers_forget(&caller, value->target);
    }
    walk->frame.registers = caller;
}

static Step follow_rule(Walk *walk, const HlUnwindRule *rule)
{
    if (rule->return_address.kind == HL_UNWIND_UNDEFINED)
        return STEP_AT_ROOT;
    PerfFrame *frame = &walk->frame;
    uint64_t frame_address = 0;
    PerfValueOutcome outcome = perf_frame_evaluate(frame, &rule->frame_address, &frame_address);
    if (outcome != PERF_VALUE_FOUND)
        return judge_failure(outcome);
    /* Only a function that has made no call can be without a frame. A signal handler may have run
     * on another stack. */
    if (!rule->is_signal_frame &&
        (frame_address < walk->floor || (frame_address == walk->floor && !walk->is_interrupted)))
        return STEP_FAILED;
    frame->frame_address = frame_address;

    uint64_t pc = 0;
    outcome = perf_frame_evaluate(frame, &rule->return_address, &pc);
    if (outcome != PERF_VALUE_FOUND)
        return judge_failure(outcome);
    restore_registers(walk, rule);
    perf_registers_set(&frame->registers, walk->processor->pc, pc);
    walk->floor = frame_address;
    walk->is_interrupted = rule->is_signal_frame;
    return pc == 0 ? STEP_AT_ROOT : STEP_TAKEN;
}

/* The frame pointer leads to a record of two words: the caller's frame pointer, and the return
 * address. Where the other registers were saved is not known. */
static Step follow_frame_pointer(Walk *walk)
{
    const PerfProcessor *processor = walk->processor;
    PerfRegisters *registers = &walk->frame.registers;
    uint64_t record = 0;
    if (!perf_registers_get(registers, processor->fp, &record) || record < walk->floor ||
        record - walk->floor > MAX_FRAME_BYTES || record % PERF_WORD_BYTES != 0)
        return STEP_FAILED;
    uint64_t fp = 0;
    uint64_t pc = 0;
    PerfValueOutcome outcome = perf_frame_read(&walk->frame, record, &fp);
    if (outcome == PERF_VALUE_FOUND)
        outcome = perf_frame_read(&walk->frame, record + PERF_WORD_BYTES, &pc);
    if (outcome != PERF_VALUE_FOUND)
        return judge_failure(outcome);

    walk->floor = record + (uint64_t)2 * PERF_WORD_BYTES;
    walk->is_interrupted = false;
    registers->known = 0;
    perf_registers_set(registers, processor->fp, fp);
    perf_registers_set(registers, processor->pc, pc);
    if (processor->has_frame_record_on_top)
        perf_registers_set(registers, processor->sp, walk->floor);
    return pc == 0 ? STEP_FAILED : STEP_TAKEN;
}

/* Each Python function has a few instructions of its own, which the interpreter calls and which
 * call it back. On x86-64 they take one word of stack, and in some versions keep no frame pointer.
 */
static bool pass_trampoline(Walk *walk)
{
    const PerfProcessor *processor = walk->processor;
    PerfRegisters *registers = &walk->frame.registers;
    uint64_t sp = 0;
    uint64_t fp = 0;
    uint64_t pc = 0;
    if (!processor->has_frame_record_on_top || !perf_registers_get(registers, processor->sp, &sp) ||
        (perf_registers_get(registers, processor->fp, &fp) && fp == sp) ||
        perf_frame_read(&walk->frame, sp + PERF_WORD_BYTES, &pc) != PERF_VALUE_FOUND ||
        !perf_rule_cache_find(walk->rules, walk->process, walk->time_ns, pc - 1).is_python)
        return false;
    walk->floor = sp + (uint64_t)2 * PERF_WORD_BYTES;
    perf_registers_set(registers, processor->sp, walk->floor);
    perf_registers_set(registers, processor->pc, pc);
    return true;
}

/* See replacements.h. Points to the old frame's record, if that has the same caller. */
static void skip_replaced_frame(Walk *walk)
{
    const PerfFrame *frame = &walk->frame;
    uint64_t own = 0;
    uint64_t caller = 0;
    uint64_t old_pc = 0;
    if (!perf_registers_get(&frame->registers, walk->processor->fp, &own) ||
        perf_frame_read(frame, own, &caller) != PERF_VALUE_FOUND ||
        perf_frame_read(frame, own + PERF_WORD_BYTES, &old_pc) != PERF_VALUE_FOUND)
        return;
    PerfCode old = perf_rule_cache_find(walk->rules, walk->process, walk->time_ns, old_pc - 1);
    uint64_t record = own + (uint64_t)2 * PERF_WORD_BYTES + old.tier.frame_bytes;
    uint64_t old_caller = 0;
    if (old.tier.frame_bytes > 0 &&
        perf_frame_read(frame, record, &old_caller) == PERF_VALUE_FOUND && old_caller == caller)
        perf_registers_set(&walk->frame.registers, walk->processor->fp, record);
}

static Step take_step(Walk *walk, const PerfCode *code)
{
    if (code->module == HL_NONE || code->lacks_binary)
        return STEP_FAILED;
    bool may_be_trampoline = code->is_jit && walk->called_python;
    walk->called_python = code->is_python;
    if (may_be_trampoline && pass_trampoline(walk))
        return STEP_TAKEN;
    if (code->tier.is_replacement)
        skip_replaced_frame(walk);
    Step step = code->rule ? follow_rule(walk, code->rule) : STEP_FAILED;
    uint64_t sp = 0;
    bool has_sp = perf_registers_get(&walk->frame.registers, walk->processor->sp, &sp);
    return step == STEP_FAILED && (!code->rule || !has_sp) ? follow_frame_pointer(walk) : step;
}

/* Pointer authentication puts a signature above an address's own bits. The file does not say how
 * many those are, so the widths that Linux can be built with are tried until one leads to code. */
static PerfCode find_signed_code(Walk *walk, uint64_t *pc)
{
    static const int widths[] = {48, 47, 42, 39};
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        uint64_t address = *pc & ((UINT64_C(1) << widths[i]) - 1);
        PerfCode code =
            perf_rule_cache_find(walk->rules, walk->process, walk->time_ns, address - 1);
        if (code.module != HL_NONE) {
            *pc = address;
            return code;
        }
    }
    return (PerfCode){.module = HL_NONE};
}

static PerfCode find_code(Walk *walk, uint64_t *pc)
{
    if (walk->processor->signs_return_addresses && !walk->is_interrupted)
        return find_signed_code(walk, pc);
    return perf_rule_cache_find(walk->rules, walk->process, walk->time_ns,
                                *pc - !walk->is_interrupted);
}

/* It may not be known yet where HotSpot's interpreter lies, so any frame is read as one of its. */
static void add_java_hints(const Walk *walk, PerfUnwound *unwound)
{
    const PerfInterpreter *layout = &walk->processor->hotspot;
    const PerfFrame *frame = &walk->frame;
    uint64_t fp = 0;
    uint64_t hints[3] = {0};
    if (!layout->method_below || !perf_registers_get(&frame->registers, walk->processor->fp, &fp) ||
        perf_frame_read(frame, fp - layout->method_below, &hints[0]) != PERF_VALUE_FOUND)
        return;
    perf_registers_get(&frame->registers, layout->bytecode_register, &hints[1]);
    perf_frame_read(frame, fp - layout->bytecode_below, &hints[2]);
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        unwound->words[unwound->n_words++] = PERF_HINT_TAG | (hints[i] & PERF_HINT_VALUE);
}

static PerfCut walk_to_root(Walk *walk, bool is_copy_full, PerfUnwound *unwound)
{
    /* All but the first two frames take a word of the copy. This ends a loop of signal frames. */
    PerfCut no_rule = PERF_CUT_RULE;
    size_t max_frames = walk->frame.stack.left / PERF_WORD_BYTES + 2;
    while (max_frames-- > 0 && unwound->n_words + MAX_WORDS_PER_FRAME <= PERF_MAX_UNWOUND_WORDS) {
        uint64_t *pc = &walk->frame.registers.values[walk->processor->pc];
        PerfCode code = find_code(walk, pc);
        /* A return address that leads to no code is not one. */
        if (code.module == HL_NONE && unwound->n_words > 0)
            return no_rule;
        /* A handler returns to the very start of the signal frame's code, which follows no call. */
        if (walk->is_interrupted || (code.rule && code.rule->is_signal_frame))
            unwound->words[unwound->n_words++] = PERF_CONTEXT_USER;
        unwound->words[unwound->n_words++] = *pc;
        if (walk->is_jvm && code.is_jit)
            add_java_hints(walk, unwound);
        unwound->module = code.module;
        no_rule = code.is_jit ? PERF_CUT_JIT : PERF_CUT_RULE;

        Step step = take_step(walk, &code);
        if (step == STEP_AT_ROOT)
            return PERF_CUT_NONE;
        if (step == STEP_PAST_COPY && is_copy_full)
            return walk->frame.stack.left > LARGEST_COPY_BYTES ? PERF_CUT_LARGEST_COPY
                                                               : PERF_CUT_COPY;
        if (step != STEP_TAKEN)
            return code.lacks_binary ? PERF_CUT_BINARY : no_rule;
    }
    return PERF_CUT_RULE;
}

bool perf_unwind(const PerfSample *sample, const char *architecture, HlProcessId process,
                 bool is_jvm, PerfRuleCache *rules, PerfUnwound *unwound)
{
    PerfStackCopy copy;
    if (!perf_find_stack_copy(sample, &copy))
        return false;
    *unwound = (PerfUnwound){unwound->words, 0, PERF_CUT_PROCESSOR, HL_NONE};
    const PerfProcessor *processor = perf_processor_find(architecture, sample->event);
    if (!processor || !copy.is_64_bit)
        return true;

    Walk walk = {processor, rules, process, sample->origin.time_ns, is_jvm, .is_interrupted = true};
    PerfFrame *frame = &walk.frame;
    perf_registers_load(&frame->registers, processor, sample->event, copy.registers);
    uint64_t pc = 0;
    unwound->cut = PERF_CUT_RULE;
    if (perf_registers_get(&frame->registers, processor->pc, &pc) &&
        perf_registers_get(&frame->registers, processor->sp, &walk.floor)) {
        frame->stack = copy.stack;
        frame->stack_start = walk.floor;
        unwound->cut = walk_to_root(&walk, copy.is_full, unwound);
    }
    return true;
}
