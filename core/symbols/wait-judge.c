/* Finds the reason and the line of a wait, by the rules of waits.ini. See hotloupe/waits.h. */
#include "model/critical-path.h"
#include "model/name-rules.h"
#include "symbols/short-names.h"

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
    HlFunctionId *callees; /* see find_lost_callee(); NULL until then */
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
    g_free(judge->rule_reasons);
    g_free(judge->of_functions);
    g_free(judge->of_labels);
    g_free(judge->of_stacks);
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
            else if (site.place.function == HL_NONE && function->module != HL_NONE &&
                     hl_profile_get_module(self->profile, function->module)->kind !=
                         HL_MODULE_KERNEL)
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

HlWaitReason hl_wait_judge_find_reason(HlWaitJudge *judge, HlThreadId thread, int64_t time_ns,
                                       HlStackId stack, HlLabelsId labels)
{
    uint32_t of_stack = find_site(judge, stack).rule;
    uint32_t of_labels = find_label_rule(judge, labels);
    if (of_stack != HL_NONE || of_labels != HL_NONE)
        return judge->rule_reasons[MIN(of_stack, of_labels)];
    /* Without glibc's debug file, pthread_join() has no name. */
    const HlSchedule *schedule = hl_profile_get_schedule(judge->profile, thread);
    uint32_t wake =
        schedule ? hl_schedule_find_wake(schedule, hl_schedule_find(schedule, time_ns)) : HL_NONE;
    return wake != HL_NONE && hl_wake_is_by_exit(judge->profile, schedule, wake) ? HL_WAIT_JOIN
                                                                                 : HL_WAIT_OTHER;
}
