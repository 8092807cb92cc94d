/* Finds the reason and the line of a wait, by the rules of waits.ini. See hotloupe/waits.h. */
#include "base/base.h"
#include "model/name-rules.h"
#include "model/schedules.h"
#include "symbols/short-names.h"

#include "symbols/awaited-transfers.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/symbolizer.h>

static const char *const reasons[][2] = {
    [HL_WAIT_LOCK] = {"lock", N_("Lock")},
    [HL_WAIT_CONDITION] = {"condition", N_("Condition")},
    [HL_WAIT_SLEEP] = {"sleep", N_("Sleep")},
    [HL_WAIT_IO] = {"io", N_("I/O")},
    [HL_WAIT_NETWORK] = {"network", N_("Network")},
    [HL_WAIT_JOIN] = {"join", N_("Join")},
    [HL_WAIT_PAGE_FAULT] = {"page-fault", N_("Page fault")},
    [HL_WAIT_PREEMPTED] = {"preempted", N_("Preempted")},
    [HL_WAIT_OTHER] = {"other", N_("Other")},
};

/* In the caches, a rule is its number plus 2. So 0 is not yet known, and HL_NONE becomes 1. */
enum {
    RULE_OFFSET = 2
};

/* How long after a thread's end the one that joins it may begin to run. */
enum {
    JOIN_NS = 50000000,
    UNNAMED_JOIN_NS = 1000000, /* without glibc's debug file, pthread_join() has no name */
};

typedef struct {
    HlLocation place;
    uint32_t rule; /* the first that fits any function within `place` */
} Site;

struct HlWaitJudge {
    const HlSymbols *symbols;
    const HlProfile *profile;
    const HlNameRules *rules;
    HlWaitReason *rule_reasons;
    uint32_t *of_functions;
    uint32_t *of_labels;
    uint32_t *of_stacks; /* a place in `sites`, plus 1 */
    GArray *sites;
    GHashTable *schedules; /* HlThreadId -> HlSchedule, where it has more wakers; NULL until used */
    HlFunctionId *callees; /* see find_lost_callee(); NULL until then */
    HlAwaitedTransfers *transfers; /* NULL until used */
};

const char *hl_wait_reason_get_key(HlWaitReason reason)
{
    return reasons[reason][0];
}

const char *hl_wait_reason_get_name(HlWaitReason reason)
{
    return _(reasons[reason][1]);
}

/* A group is a reason, and perhaps a remark after a colon. */
static HlWaitReason parse_group(const char *group)
{
    g_autofree char *key = g_strndup(group, strcspn(group, ":"));
    HlWaitReason reason = 0;
    while (reason < HL_WAIT_OTHER && g_ascii_strcasecmp(key, reasons[reason][0]) != 0)
        reason++;
    return reason;
}

HlWaitJudge *hl_wait_judge_new(const HlSymbols *symbols)
{
    static HlNameRules *kept;
    const HlNameRules *rules = hl_name_rules_get(&kept, "waits.ini");
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    HlWaitJudge *self = g_new(HlWaitJudge, 1);
    *self = (HlWaitJudge){symbols,
                          profile,
                          rules,
                          g_new(HlWaitReason, rules->groups->len),
                          g_new0(uint32_t, hl_symbols_count_functions(symbols)),
                          g_new0(uint32_t, hl_profile_count_label_sets(profile)),
                          g_new0(uint32_t, hl_profile_count_stacks(profile)),
                          g_array_new(FALSE, FALSE, sizeof(Site))};
    for (guint i = 0; i < rules->groups->len; i++)
        self->rule_reasons[i] = parse_group(rules->groups->pdata[i]);
    return self;
}

void hl_wait_judge_free(HlWaitJudge *judge)
{
    g_clear_pointer(&judge->transfers, hl_awaited_transfers_free);
    g_free(judge->rule_reasons);
    g_free(judge->of_functions);
    g_free(judge->of_labels);
    g_free(judge->of_stacks);
    g_clear_pointer(&judge->schedules, g_hash_table_unref);
    g_free(judge->callees);
    g_array_unref(judge->sites);
    g_free(judge);
}

static uint32_t find_function_rule(HlWaitJudge *self, HlFunctionId id)
{
    if (!self->of_functions[id]) {
        const HlFunction *function = hl_symbols_get_function(self->symbols, id);
        g_auto(HlShortName) plain = hl_short_name_new(function->name, 0);
        self->of_functions[id] =
            hl_name_rules_find(self->rules, plain.text, function->module_name) + RULE_OFFSET;
    }
    return self->of_functions[id] - RULE_OFFSET;
}

static uint32_t find_label_rule(HlWaitJudge *self, HlLabelsId id)
{
    if (!self->of_labels[id]) {
        const char *word = hl_profile_find_label(self->profile, id, HL_LABEL_WAIT_REASON);
        self->of_labels[id] =
            (word ? hl_name_rules_find(self->rules, word, NULL) : HL_NONE) + RULE_OFFSET;
    }
    return self->of_labels[id] - RULE_OFFSET;
}

static bool is_mine(const HlWaitJudge *self, HlFunctionId function)
{
    return hl_symbols_get_function(self->symbols, function)->flags & HL_FUNCTION_MINE;
}

/* A function that ends in a call, such as to unlock, may jump there and so leave the stack. Other
 * stacks show what the call before it led to. HL_NONE unless that is one function of the user's. */
static HlFunctionId find_lost_callee(HlWaitJudge *self, HlFrameId call)
{
    const HlFunctionId several = HL_NONE - 1;
    const HlStack *stacks = hl_profile_get_stacks(self->profile);
    size_t size = hl_profile_count_frames(self->profile) * sizeof *self->callees;
    uint32_t n_stacks = self->callees ? 0 : hl_profile_count_stacks(self->profile);
    self->callees = self->callees ? self->callees : memset(g_malloc(size), 0xff, size);
    for (const HlStack *row = stacks; row < stacks + n_stacks; row++) {
        HlFunctionId function =
            hl_symbols_get_chain(self->symbols, row->frame, &(uint32_t){0})->function;
        if (row->parent == HL_NONE || !is_mine(self, function))
            continue;
        HlFunctionId *known = &self->callees[stacks[row->parent].frame];
        *known = *known == HL_NONE || *known == function ? function : several;
    }
    bool is_call = hl_profile_get_frame(self->profile, call)->flags & HL_FRAME_RETURN_ADDRESS;
    return is_call && self->callees[call] != several ? self->callees[call] : HL_NONE;
}

/* The same place, or the start of the function that was lost from the stack there. */
static HlLocation restore_callee(HlWaitJudge *self, HlFrameId frame, HlLocation place)
{
    HlFunctionId id = find_lost_callee(self, frame);
    const HlFunction *callee = id == HL_NONE ? NULL : hl_symbols_get_function(self->symbols, id);
    return callee && (callee->file || find_function_rule(self, id) == HL_NONE)
               ? (HlLocation){id, callee->line, callee->file}
               : place;
}

/* And not in the kernel, or a stand-in for what is unknown. */
static bool is_in_program(const HlWaitJudge *self, const HlFunction *function)
{
    return function->module == HL_NONE
               ? !(function->flags & (HL_FUNCTION_UNNAMED | HL_FUNCTION_CUT | HL_FUNCTION_NO_STACK))
               : hl_profile_get_module(self->profile, function->module)->kind != HL_MODULE_KERNEL;
}

static Site read_stack(HlWaitJudge *self, HlStackId stack)
{
    const HlStack *stacks = hl_profile_get_stacks(self->profile);
    Site site = {{HL_NONE}, HL_NONE};
    for (; stack != HL_NONE; stack = stacks[stack].parent) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(self->symbols, stacks[stack].frame, &count);
        while (count-- > 0) {
            const HlFunction *function =
                hl_symbols_get_function(self->symbols, chain[count].function);
            uint32_t rule = find_function_rule(self, chain[count].function);
            site.rule = MIN(site.rule, rule);
            /* Without lines, the waiting functions of a static library count as the user's. */
            if (function->flags & HL_FUNCTION_MINE && (rule == HL_NONE || function->file))
                return (Site){restore_callee(self, stacks[stack].frame, chain[count]), site.rule};
            if (rule != HL_NONE)
                site.place.function = HL_NONE;
            else if (site.place.function == HL_NONE && is_in_program(self, function))
                site.place = chain[count];
        }
    }
    site.place = site.place.function == HL_NONE ? (HlLocation){HL_NONE} : site.place;
    return site;
}

static Site find_site(HlWaitJudge *self, HlStackId stack)
{
    if (stack == HL_NONE)
        return read_stack(self, stack);
    if (!self->of_stacks[stack]) {
        Site site = read_stack(self, stack);
        self->of_stacks[stack] = g_array_append_val(self->sites, site)->len;
    }
    return g_array_index(self->sites, Site, self->of_stacks[stack] - 1);
}

HlLocation hl_wait_judge_find_place(HlWaitJudge *judge, HlStackId stack)
{
    return find_site(judge, stack).place;
}

/* HL_NONE if no rule fits. */
static uint32_t find_rule(HlWaitJudge *self, HlStackId stack, HlLabelsId labels)
{
    uint32_t of_stack = find_site(self, stack).rule;
    uint32_t of_labels = find_label_rule(self, labels);
    return MIN(of_stack, of_labels);
}

/* --- Joins --- */

static void schedule_free(void *schedule)
{
    g_free((void *)((HlSchedule *)schedule)->waker);
    g_free(schedule);
}

static int64_t get_end(const HlProfile *profile, HlThreadId thread)
{
    return hl_profile_get_thread(profile, thread)->lifetime.end_ns;
}

/* `index` is that of the state that follows the wait. */
static void add_waker(HlWaitJudge *self, HlThreadId thread, uint32_t index, HlThreadId waker)
{
    HlSchedule *schedule = g_hash_table_lookup(self->schedules, GUINT_TO_POINTER(thread));
    if (!schedule) {
        schedule = g_memdup2(hl_profile_get_schedule(self->profile, thread), sizeof *schedule);
        schedule->waker = g_memdup2(schedule->waker, schedule->count * sizeof waker);
        g_hash_table_insert(self->schedules, GUINT_TO_POINTER(thread), schedule);
    }
    ((HlThreadId *)schedule->waker)[index] = waker;
}

/* `ended` is the last thread to end during that wait. */
static void judge_join(HlWaitJudge *self, const HlMetric *waits, uint32_t row, HlThreadId ended)
{
    const HlSchedule *schedule = hl_profile_get_schedule(self->profile, waits->thread[row]);
    uint32_t index = hl_schedule_find(schedule, waits->time_ns[row]);
    if (index == HL_NONE || schedule->state[index] != HL_THREAD_BLOCKED ||
        schedule->state[index + 1] != HL_THREAD_RUNNING)
        return;
    uint32_t rule =
        find_rule(self, waits->stack[row], waits->labels ? waits->labels[row] : HL_NO_LABELS);
    bool are_kin = hl_profile_get_thread(self->profile, ended)->process ==
                   hl_profile_get_thread(self->profile, waits->thread[row])->process;
    if (rule == HL_NONE
            ? are_kin && waits->time_ns[row] - get_end(self->profile, ended) < UNNAMED_JOIN_NS
            : self->rule_reasons[rule] == HL_WAIT_JOIN)
        add_waker(self, waits->thread[row], index + 1, ended);
}

static void find_joins(HlWaitJudge *self)
{
    const HlProfile *profile = self->profile;
    uint32_t n_threads = hl_profile_count_threads(profile);
    HlMetricId id = hl_profile_find_span_metric(profile, HL_METRIC_WAIT);
    self->schedules = g_hash_table_new_full(NULL, NULL, NULL, schedule_free);
    if (id == HL_NONE || !hl_profile_get_schedule(profile, 0))
        return;
    g_autofree int64_t *ends = g_new(int64_t, n_threads);
    for (HlThreadId thread = 0; thread < n_threads; thread++)
        ends[thread] = get_end(profile, thread);
    g_autofree uint32_t *order = hl_sort_order(ends, n_threads, NULL);
    const HlMetric *waits = hl_profile_get_metric(profile, id);
    for (uint32_t row = 0, n_ended = 0; order && row < waits->count; row++) {
        int64_t end_ns = waits->time_ns[row] + 1;
        while (n_ended < n_threads && ends[order[n_ended]] <= end_ns)
            n_ended++;
        if (n_ended > 0 && end_ns - ends[order[n_ended - 1]] <= MIN(waits->weight[row], JOIN_NS))
            judge_join(self, waits, row, order[n_ended - 1]);
    }
}

const HlSchedule *hl_wait_judge_get_schedule(HlWaitJudge *judge, HlThreadId thread)
{
    if (!judge->schedules)
        find_joins(judge);
    const HlSchedule *own = g_hash_table_lookup(judge->schedules, GUINT_TO_POINTER(thread));
    return own ? own : hl_profile_get_schedule(judge->profile, thread);
}

const HlTransfer *hl_wait_judge_find_transfer(HlWaitJudge *judge, HlThreadId thread,
                                              int64_t time_ns)
{
    if (!judge->transfers)
        judge->transfers = hl_awaited_transfers_new(judge->profile);
    return hl_awaited_transfers_find(judge->transfers, thread, time_ns);
}

HlWaitReason hl_wait_judge_find_reason(HlWaitJudge *judge, HlThreadId thread, int64_t time_ns,
                                       HlStackId stack, HlLabelsId labels)
{
    uint32_t rule = find_rule(judge, stack, labels);
    if (rule != HL_NONE)
        return judge->rule_reasons[rule];
    const HlTransfer *transfer = hl_wait_judge_find_transfer(judge, thread, time_ns);
    if (transfer)
        return transfer->kind == HL_TRANSFER_FAULT ? HL_WAIT_PAGE_FAULT : HL_WAIT_IO;
    const HlSchedule *schedule = hl_wait_judge_get_schedule(judge, thread);
    uint32_t wake =
        schedule ? hl_schedule_find_wake(schedule, hl_schedule_find(schedule, time_ns)) : HL_NONE;
    return wake != HL_NONE &&
                   get_end(judge->profile, schedule->waker[wake]) <= schedule->time_ns[wake]
               ? HL_WAIT_JOIN
               : HL_WAIT_OTHER;
}
