/* See stacks.h. A chain is runs of addresses, leaf first, each after a marker that says whose they
 * are. A run starts at the instruction that was interrupted, and goes on with return addresses:
 *
 *     KERNEL ip return return USER ip return return
 *     KERNEL ip return return USER_DEFERRED cookie
 */
#include "stacks.h"

#include <hotloupe/keyed-table.h>

enum {
    MAX_WORDS = PERF_MAX_RECORD_WORDS + PERF_MAX_UNWOUND_WORDS,
    MAX_INLINED = MAX_WORDS, /* a stack gets inlined frames only until it has this many frames */
};

typedef struct {
    PerfMode mode;
    uint64_t *addresses;
    size_t count;
} Run;

typedef struct {
    size_t n_runs; /* none is empty */
    size_t n_words;
    size_t n_addresses;
    bool is_deferred;
    uint64_t cookie;
} Chain;

typedef struct {
    HlRowKey cookie;
    HlStackHandle stack;
    HlStackHandle callers; /* the same without its leaf */
    bool is_cut;
} Deferred;

struct PerfStacks {
    const PerfJava *java;
    HlBuilder *builder;
    GHashTable *deferred;
    PerfCuts cuts;
    HlFrameId cut_frame;                    /* HL_NONE until it is needed */
    HlFrameId foreign_frames[PERF_N_MODES]; /* likewise */

    /* The chain at hand. */
    uint64_t words[PERF_MAX_RECORD_WORDS];
    Run runs[MAX_WORDS];
    HlFrameId frames[MAX_INLINED + MAX_WORDS + 2]; /* with the sample's IP and the cut frame */
    size_t n_frames;
};

PerfStacks *perf_stacks_new(const PerfJava *java, HlBuilder *builder)
{
    PerfStacks *stacks = g_new0(PerfStacks, 1);
    stacks->java = java;
    stacks->builder = builder;
    stacks->deferred = hl_keyed_table_new(NULL);
    perf_cuts_init(&stacks->cuts);
    stacks->cut_frame = HL_NONE;
    for (int mode = 0; mode < PERF_N_MODES; mode++)
        stacks->foreign_frames[mode] = HL_NONE;
    return stacks;
}

void perf_stacks_free(PerfStacks *stacks)
{
    g_hash_table_unref(stacks->deferred);
    perf_cuts_clear(&stacks->cuts);
    g_free(stacks);
}

const PerfCuts *perf_stacks_get_cuts(const PerfStacks *stacks)
{
    return &stacks->cuts;
}

static PerfMode get_marked_mode(uint64_t marker)
{
    switch (marker) {
    case PERF_CONTEXT_KERNEL:
        return PERF_MODE_KERNEL;
    case PERF_CONTEXT_USER:
        return PERF_MODE_USER;
    case PERF_CONTEXT_HYPERVISOR:
        return PERF_MODE_HYPERVISOR;
    case PERF_CONTEXT_GUEST_KERNEL:
        return PERF_MODE_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST:
    case PERF_CONTEXT_GUEST_USER:
        return PERF_MODE_GUEST_USER;
    default:
        return PERF_MODE_UNKNOWN;
    }
}

/* Fills `words` and `runs`. Addresses before the first marker are in `mode`. */
static Chain split_chain(PerfStacks *stacks, HlCursor bytes, PerfMode mode)
{
    Chain chain = {.n_words = bytes.left / PERF_WORD_BYTES};
    uint64_t *word = stacks->words;
    const uint64_t *end = word + chain.n_words;
    if (bytes.big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN)) {
        for (size_t i = 0; i < chain.n_words; i++)
            word[i] = hl_cursor_u64(&bytes);
    } else if (chain.n_words > 0) {
        memcpy(word, bytes.at, chain.n_words * PERF_WORD_BYTES);
    }

    /* A record's header takes a word, so there is room for a marker that ends every search. */
    word[chain.n_words] = PERF_CONTEXT_LOWEST;
    for (; word < end; mode = get_marked_mode(*word++)) {
        uint64_t *first = word;
        while (*word < PERF_CONTEXT_LOWEST)
            word++;
        if (word > first)
            stacks->runs[chain.n_runs++] = (Run){mode, first, (size_t)(word - first)};
        chain.n_addresses += (size_t)(word - first);
        if (*word == PERF_CONTEXT_USER_DEFERRED) {
            chain.is_deferred = true;
            chain.cookie = word[1];
            break;
        }
    }
    return chain;
}

/* Puts what was unwound in place of any user half that the kernel walked. */
static void add_unwound_runs(PerfStacks *stacks, Chain *chain, const PerfUnwound *unwound)
{
    while (chain->n_runs > 0 && stacks->runs[chain->n_runs - 1].mode == PERF_MODE_USER)
        chain->n_runs--;
    chain->is_deferred = false;
    for (size_t start = 0, end = 0; start < unwound->n_words; start = ++end) {
        while (end < unwound->n_words && unwound->words[end] != PERF_CONTEXT_USER)
            end++;
        if (end > start)
            stacks->runs[chain->n_runs++] =
                (Run){PERF_MODE_USER, unwound->words + start, end - start};
    }
}

/* The one frame for code whose mappings are not the host's. */
static HlFrameId get_foreign_frame(PerfStacks *stacks, PerfMode mode)
{
    static const HlModule modules[PERF_N_MODES] = {
        [PERF_MODE_HYPERVISOR] = {sizeof(HlModule), "[hypervisor]", .kind = HL_MODULE_KERNEL},
        [PERF_MODE_GUEST_KERNEL] = {sizeof(HlModule), "[guest.kernel]", .kind = HL_MODULE_KERNEL},
        [PERF_MODE_GUEST_USER] = {sizeof(HlModule), "[guest]", .kind = HL_MODULE_USER},
    };
    if (stacks->foreign_frames[mode] == HL_NONE) {
        HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
        if (modules[mode].path)
            frame.module = hl_builder_add_module(stacks->builder, &modules[mode]);
        stacks->foreign_frames[mode] = hl_builder_add_frame(stacks->builder, &frame);
    }
    return stacks->foreign_frames[mode];
}

static void append_run_of_jvm(PerfStacks *stacks, const Run *run, PerfJavaCode *code,
                              HlProcessId process, int64_t time_ns, bool is_leaf)
{
    const uint64_t *end = run->addresses + run->count;
    for (const uint64_t *word = run->addresses; word < end; is_leaf = false) {
        uint64_t address = *word++;
        PerfJavaHints hints = {0};
        if (end - word >= 3 && (*word & ~PERF_HINT_VALUE) == PERF_HINT_TAG) {
            hints = (PerfJavaHints){word[0] & PERF_HINT_VALUE,
                                    {word[1] & PERF_HINT_VALUE, word[2] & PERF_HINT_VALUE}};
            word += 3;
        }
        HlFrameId *frames = stacks->frames + stacks->n_frames;
        size_t room = 1 + MAX_INLINED - MIN(stacks->n_frames, MAX_INLINED);
        size_t count =
            perf_java_code_resolve(code, time_ns, address, is_leaf, &hints, frames, room);
        if (count == 0)
            hl_builder_resolve(stacks->builder, process, time_ns, &address, 1, is_leaf, frames);
        stacks->n_frames += MAX(count, 1);
    }
}

static void append_run(PerfStacks *stacks, const Run *run, HlProcessId process, int64_t time_ns,
                       bool starts_at_leaf)
{
    HlFrameId *frames = stacks->frames + stacks->n_frames;
    PerfJavaCode *code =
        run->mode == PERF_MODE_USER ? perf_java_get_code(stacks->java, process) : NULL;
    if (code) {
        append_run_of_jvm(stacks, run, code, process, time_ns, starts_at_leaf);
        return;
    }
    if (run->mode == PERF_MODE_KERNEL || run->mode == PERF_MODE_USER) {
        hl_builder_resolve(stacks->builder, run->mode == PERF_MODE_USER ? process : HL_KERNEL_SPACE,
                           time_ns, run->addresses, run->count, starts_at_leaf, frames);
        stacks->n_frames += run->count;
        return;
    }
    HlFrameId frame = get_foreign_frame(stacks, run->mode);
    if (stacks->n_frames == 0 || frames[-1] != frame)
        stacks->frames[stacks->n_frames++] = frame;
}

static bool is_at_depth_limit(const PerfEvent *event, const Chain *chain)
{
    if (event->max_stack > 0)
        return chain->n_addresses == event->max_stack;
    /* Older kernels count the markers too. */
    return !event->exceeds_default &&
           (chain->n_addresses == PERF_DEFAULT_MAX_STACK ||
            (event->is_before_v4 && chain->n_words == PERF_DEFAULT_MAX_STACK));
}

static HlStackHandle finish_stack(PerfStacks *stacks, HlStackHandle parent, bool is_cut)
{
    if (is_cut) {
        if (stacks->cut_frame == HL_NONE)
            stacks->cut_frame = hl_builder_add_cut_frame(stacks->builder);
        stacks->frames[stacks->n_frames++] = stacks->cut_frame;
    }
    size_t count = stacks->n_frames;
    stacks->n_frames = 0;
    return hl_builder_add_stack(stacks->builder, parent, stacks->frames, count, HL_LEAF_FIRST);
}

void perf_stacks_add_deferred(PerfStacks *stacks, const PerfEvent *event, HlProcessId process,
                              int64_t time_ns, HlCursor body)
{
    uint64_t cookie = hl_cursor_u64(&body);
    uint64_t depth = hl_cursor_u64(&body);
    HlCursor bytes = hl_cursor_slice(&body, MIN(depth, PERF_MAX_RECORD_WORDS) * PERF_WORD_BYTES);
    if (body.failed)
        return;
    Chain chain = split_chain(stacks, bytes, PERF_MODE_USER);
    for (size_t i = 0; i < chain.n_runs; i++)
        append_run(stacks, &stacks->runs[i], process, time_ns, true);
    Deferred *deferred =
        hl_keyed_table_ensure(stacks->deferred, HL_ROW_KEY(cookie), sizeof *deferred);
    deferred->is_cut = is_at_depth_limit(event, &chain);
    size_t n_leaves = MIN(stacks->n_frames, 1);
    HlFrameId leaf = stacks->frames[0];
    stacks->n_frames -= n_leaves;
    memmove(stacks->frames, stacks->frames + n_leaves, stacks->n_frames * sizeof leaf);
    deferred->callers = finish_stack(stacks, HL_NONE, deferred->is_cut);
    deferred->stack =
        hl_builder_add_stack(stacks->builder, deferred->callers, &leaf, n_leaves, HL_LEAF_FIRST);
}

/* Makes the stack end at the sample's IP, where a chain normally starts anyway. Returns the first
 * run that is still to be appended. */
static size_t place_leaf(PerfStacks *stacks, const PerfSample *sample, const Chain *chain,
                         HlProcessId process)
{
    Run *runs = stacks->runs;
    int64_t time_ns = sample->origin.time_ns;
    /* The chain of a precise event is from a little later: perhaps from inside the kernel. */
    size_t next =
        chain->n_runs > 0 && sample->mode == PERF_MODE_USER && runs[0].mode == PERF_MODE_KERNEL;
    bool continues = next < chain->n_runs && runs[next].mode == sample->mode;
    if (continues && (next > 0 || sample->event->flags & PERF_FLAG_PRECISE))
        runs[next].addresses[0] = sample->ip;
    if (continues && runs[next].addresses[0] == sample->ip)
        return next;

    uint64_t ip = sample->ip;
    append_run(stacks, &(Run){sample->mode, &ip, 1}, process, time_ns, true);
    if (continues)
        append_run(stacks, &runs[next++], process, time_ns, false);
    return next;
}

HlStackHandle perf_stacks_add(PerfStacks *stacks, const PerfSample *sample, HlProcessId process,
                              const PerfUnwound *unwound)
{
    Chain chain = split_chain(stacks, sample->chain, sample->mode);
    if (unwound && unwound->n_words > 0)
        add_unwound_runs(stacks, &chain, unwound);
    else if (chain.is_deferred ||
             (chain.n_runs > 0 && stacks->runs[chain.n_runs - 1].mode == PERF_MODE_USER &&
              stacks->runs[chain.n_runs - 1].count > 1))
        hl_builder_set_frame_pointers(stacks->builder);
    bool has_ip = sample->event->sample_type & PERF_SAMPLE_IP;
    size_t next = has_ip ? place_leaf(stacks, sample, &chain, process) : 0;
    for (; next < chain.n_runs; next++)
        append_run(stacks, &stacks->runs[next], process, sample->origin.time_ns, true);

    const Deferred *deferred =
        chain.is_deferred ? hl_keyed_table_find(stacks->deferred, HL_ROW_KEY(chain.cookie)) : NULL;
    if (deferred) {
        perf_cuts_count(&stacks->cuts, deferred->is_cut ? PERF_CUT_DEPTH : PERF_CUT_NONE, HL_NONE);
        /* The deferred half starts where user code was interrupted, as such a sample does. */
        bool has_user_leaf = has_ip && sample->mode == PERF_MODE_USER;
        return finish_stack(stacks, has_user_leaf ? deferred->callers : deferred->stack, false);
    }
    PerfCut cut = is_at_depth_limit(sample->event, &chain) ? PERF_CUT_DEPTH : PERF_CUT_NONE;
    if (unwound)
        cut = unwound->cut;
    perf_cuts_count(&stacks->cuts, cut, unwound ? unwound->module : HL_NONE);
    return finish_stack(stacks, HL_NONE, cut != PERF_CUT_NONE || chain.is_deferred);
}
