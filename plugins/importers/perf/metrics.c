/* See metrics.h. */
#include "metrics.h"

#include "format.h"
#include "perf-twins.h"

/* The modifiers that change what is counted, and not just how it is sampled. */
#define SCOPE_MODIFIERS "ukhIGH"

/* One event, on every PMU that counts it. */
typedef struct {
    char *name;  /* such as "cycles" */
    char *scope; /* those of SCOPE_MODIFIERS that it has */
    guint n_parts;
    HlMetricId metric;
} Sum;

static void sum_free(void *data)
{
    Sum *sum = data;
    g_free(sum->name);
    g_free(sum->scope);
    g_free(sum);
}

/* Returns the new count. */
static guint count_one_more(GHashTable *counts, const char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, g_strdup(key), GUINT_TO_POINTER(count));
    return count;
}

/* The number of the PMU that an event is tied to, or 0. */
static uint32_t get_pmu(const PerfEvent *event)
{
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_CACHE)
        return (uint32_t)(event->config >> 32);
    return event->type == PERF_TYPE_RAW || event->type > PERF_TYPE_BREAKPOINT ? event->type : 0;
}

static char *dup_scope(const PerfEvent *event, const char *modifiers)
{
    GString *scope = g_string_new(NULL);
    for (const char *letter = SCOPE_MODIFIERS; *letter; letter++) {
        if (strchr(modifiers, *letter) ||
            (*letter == 'u' && event->flags & PERF_FLAG_EXCLUDES_KERNEL) ||
            (*letter == 'k' && event->flags & PERF_FLAG_EXCLUDES_USER))
            g_string_append_c(scope, *letter);
    }
    return g_string_free(scope, FALSE);
}

typedef struct {
    GRegex *syntax;
    GHashTable *sums;    /* by name, scope and turn */
    GHashTable *turns;   /* how often each PMU has had each name and scope */
    GHashTable *n_named; /* how many metrics want each name */
} Grouper;

/* The sum that an event is a part of, or NULL. An event that is given by its code has none, since
 * codes differ between kinds of core. */
static Sum *join_sum(Grouper *grouper, const PerfEvent *event, const char *name)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(grouper->syntax, name, 0, &match))
        return NULL;
    g_autofree char *pmu = g_match_info_fetch_named(match, "pmu");
    g_autofree char *bare = g_match_info_fetch_named(match, "event");
    g_autofree char *inner = g_match_info_fetch_named(match, "inner");
    g_autofree char *outer = g_match_info_fetch_named(match, "outer");
    if (!*pmu && get_pmu(event) == 0)
        return NULL;
    g_autofree char *modifiers = g_strconcat(inner, outer, NULL);
    g_autofree char *scope = dup_scope(event, modifiers);

    /* The same event twice on one PMU counts the same work twice. */
    g_autofree char *on_pmu =
        g_strdup_printf("%s %s %s %u", bare, scope, pmu, *pmu ? 0 : get_pmu(event));
    g_autofree char *key =
        g_strdup_printf("%s %s %u", bare, scope, count_one_more(grouper->turns, on_pmu));
    Sum *sum = g_hash_table_lookup(grouper->sums, key);
    if (!sum) {
        sum = g_new(Sum, 1);
        *sum = (Sum){g_strdup(bare), g_steal_pointer(&scope), 0, HL_NONE};
        g_hash_table_insert(grouper->sums, g_steal_pointer(&key), sum);
    }
    if (++sum->n_parts == 2)
        count_one_more(grouper->n_named, bare);
    return sum;
}

static HlMetricId ensure_sum_metric(const Grouper *grouper, Sum *sum, HlBuilder *builder)
{
    if (sum->metric == HL_NONE) {
        bool is_shared = GPOINTER_TO_UINT(g_hash_table_lookup(grouper->n_named, sum->name)) > 1;
        g_autofree char *name =
            g_strconcat(sum->name, is_shared && *sum->scope ? ":" : NULL, sum->scope, NULL);
        sum->metric = hl_builder_add_metric(builder, name, HL_UNIT_COUNT, false);
    }
    return sum->metric;
}

static HlMetricId add_own_metric(const PerfEvent *event, const PerfSurvey *survey,
                                 HlBuilder *builder)
{
    g_autofree char *name = perf_event_dup_name(event);
    if (event->sum != HL_NONE && !strchr(name, '/')) {
        g_autofree char *with_pmu = g_strdup_printf("pmu-%u/%s/", get_pmu(event), name);
        return hl_builder_add_metric(builder, with_pmu, HL_UNIT_COUNT, false);
    }
    if (event->is_off_cpu && survey->n_wait_totals == 0)
        return hl_builder_add_span_metric(builder, name);
    bool is_clock = perf_event_is_clock(event);
    return hl_builder_add_metric(
        builder, name, is_clock || event->is_off_cpu ? HL_UNIT_NANOSECONDS : HL_UNIT_COUNT,
        is_clock);
}

/* Gives a brief twin the name of the other, which follows it. See perf-twins.h. */
static bool join_twin(PerfEvent *event, const PerfEvent *next)
{
    g_autofree char *brief = next->name ? g_strconcat(next->name, PERF_BRIEF_ENDING, NULL) : NULL;
    if (!brief || g_strcmp0(event->name, brief) != 0)
        return false;
    event->name[strlen(next->name)] = '\0';
    return true;
}

void perf_add_metrics(const PerfRecording *recording, const PerfSurvey *survey, HlBuilder *builder)
{
    /* cpu_core/cycles/P, cpu_atom/cycles:ppp/, armv8_pmuv3_1/cpu_cycles,period=9/u, cycles:u */
    g_autoptr(GRegex) syntax = g_regex_new(
        "\\A(?|(?<pmu>(?:cpu|armv[0-9]|apple)_\\w+)/|(?<pmu>)(?!.*/))"
        "(?!r(?:0x)?[[:xdigit:]]+\\b(?!-))(?<event>[\\w.-]++)(?:,[^:/]*+)?:?(?<inner>[a-zA-Z]*+)"
        "(?:,[^/]*+)?/?:?(?<outer>[a-zA-Z]*+)\\z",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, sum_free);
    g_autoptr(GHashTable) turns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) n_named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Grouper grouper = {syntax, sums, turns, n_named};

    uint32_t count = perf_events_count(recording->events);
    g_autofree Sum **sum_of = g_new(Sum *, count);
    for (uint32_t i = 0; i < count; i++) {
        PerfEvent *event = perf_events_get(recording->events, i);
        if (event->type == PERF_TYPE_TRACEPOINT && !event->name)
            event->name =
                g_strdup(perf_tracepoints_get_name(recording->tracepoints, event->config));
        g_autofree char *name = perf_event_dup_name(event);
        sum_of[i] = join_sum(&grouper, event, name);
        if (!sum_of[i])
            count_one_more(n_named, name);
    }
    const PerfEvent *brief = NULL; /* the last event, if it is a twin of this one */
    for (uint32_t i = 0; i < count; i++) {
        PerfEvent *event = perf_events_get(recording->events, i);
        if (sum_of[i] && sum_of[i]->n_parts > 1)
            event->sum = ensure_sum_metric(&grouper, sum_of[i], builder);
        bool is_brief =
            i + 1 < count && join_twin(event, perf_events_get(recording->events, i + 1));
        if (!perf_event_is_dummy(event))
            event->metric = brief ? brief->metric : add_own_metric(event, survey, builder);
        brief = is_brief ? event : NULL;
    }
}
