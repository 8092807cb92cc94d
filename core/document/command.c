/* Spells a query as the command line that asks it. */
#include "query/filter.h"
#include "query/runs.h"
#include "query/snapshot.h"

#include <hotloupe-host/saved.h>

/* Anything but plain words is quoted, so that a name stays text in the shell. A control character
 * would act on the terminal that it is pasted into, quoted or not, so it is spelled out. */
#ifdef G_OS_WIN32

/* PowerShell's way to run a program. To cmd, which knows no single quotes, it is a syntax error. */
#define PROGRAM "& hotloupe-cli"

static void append_word(GString *line, const char *word)
{
    if (*word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-./:\\_")]) {
        g_string_append_printf(line, " %s", word);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(word, -1);
    g_autoptr(GString) body = g_string_new(NULL);
    bool is_sum = false;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (g_unichar_iscntrl(letter)) {
            g_string_append_printf(body, "'+[char]%u+'", letter);
            is_sum = true;
            continue;
        }
        if (letter == '\'' || (letter >= 0x2018 && letter <= 0x201b)) /* typographic ones count */
            g_string_append_unichar(body, letter);
        g_string_append_unichar(body, letter);
    }
    g_string_append_printf(line, is_sum ? " ('%s')" : " '%s'", body->str);
}

#else

#define PROGRAM "hotloupe-cli"

static bool has_controls(const char *word)
{
    /* In UTF-8, the C1 controls are 0xc2 and a byte under 0xa0. */
    for (const guchar *at = (const guchar *)word; *at; at++) {
        if (g_ascii_iscntrl(*at) || (*at == 0xc2 && at[1] < 0xa0))
            return true;
    }
    return false;
}

static void append_word(GString *line, const char *word)
{
    if (has_controls(word)) {
        g_autofree char *escaped = g_strescape(word, NULL);
        g_autoptr(GString) body = g_string_new(escaped);
        g_string_replace(body, "'", "\\'", 0);
        g_string_append_printf(line, " $'%s'", body->str);
        return;
    }
    g_autofree char *quoted = g_shell_quote(word);
    bool is_plain =
        *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=_")];
    g_string_append(g_string_append_c(line, ' '), is_plain ? word : quoted);
}

#endif

static void append_flag(GString *line, const char *flag, const char *value)
{
    g_string_append_printf(line, " --%s", flag);
    if (value)
        append_word(line, value);
}

static void append_number(GString *line, const char *flag, double number, const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(line, " --%s %s%s", flag,
                           g_ascii_formatd(digits, sizeof digits, "%.15g", number), unit);
}

/* The first step from `first` on across which no flags are joined, or the filter's length. */
static guint find_barrier(const GPtrArray *filter, guint first)
{
    while (first < filter->len && !hl_step_depends_on_earlier(filter->pdata[first]))
        first++;
    return first;
}

static void append_times(GString *line, const HlQuery *query, guint first)
{
    HlTimeRange span = {0, hl_profile_get_duration(hl_symbols_get_profile(query->symbols))};
    for (guint i = first, end = find_barrier(query->filter, first); i < end; i++) {
        const HlStep *step = query->filter->pdata[i];
        if (step->kind != HL_STEP_TIME || step->disabled)
            continue;
        span.start_ns = CLAMP(step->range.start_ns, span.start_ns, span.end_ns);
        span.end_ns = CLAMP(step->range.end_ns, span.start_ns, span.end_ns);
    }
    append_number(line, "from", (double)span.start_ns / 1e9, "s");
    append_number(line, "to", (double)span.end_ns / 1e9, "s");
}

/* Flags of one kind make one step, unless a barrier lies between them. So the steps of that kind
 * from `first` to the next barrier are given as their joint effect. */
static void append_tasks(GString *line, const HlQuery *query, guint first)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    HlStepKind kind = ((const HlStep *)query->filter->pdata[first])->kind;
    bool of_threads = kind == HL_STEP_THREADS;
    uint32_t count =
        of_threads ? hl_profile_count_threads(profile) : hl_profile_count_processes(profile);
    g_autofree bool *is_dropped = g_new0(bool, count + 1);
    for (guint i = first, end = find_barrier(query->filter, first); i < end; i++) {
        const HlStep *step = query->filter->pdata[i];
        g_autofree bool *listed = g_new0(bool, count + 1);
        for (uint32_t k = 0; k < step->n_ids; k++)
            listed[MIN(step->ids[k], count)] = true;
        for (uint32_t id = 0; step->kind == kind && !step->disabled && id < count; id++)
            is_dropped[id] |= listed[id] == step->hides;
    }
    uint32_t n_dropped = 0;
    for (uint32_t id = 0; id < count; id++)
        n_dropped += is_dropped[id];
    bool hides = n_dropped == count || n_dropped < count - n_dropped;
    for (uint32_t id = 0; id < count; id++) {
        int64_t os_id = of_threads ? hl_profile_get_thread(profile, id)->tid
                                   : hl_profile_get_process(profile, id)->pid;
        const char *name = of_threads ? hl_profile_get_thread(profile, id)->name
                                      : hl_profile_get_process(profile, id)->name;
        g_autofree char *flag = g_strconcat(hides ? "hide-" : "",
                                            os_id < 0    ? (of_threads ? "thread" : "process")
                                            : of_threads ? "tid"
                                                         : "pid",
                                            NULL);
        g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, os_id);
        if (is_dropped[id] == hides)
            append_flag(line, flag, os_id < 0 ? name : number);
    }
}

static void append_step(GString *line, const HlSnapshot *snapshot, guint index)
{
    const HlStep *step = snapshot->query.filter->pdata[index];
    if (step->kind == HL_STEP_TIME) {
        append_times(line, &snapshot->query, index);
    } else if (step->kind == HL_STEP_FOLD_UNDER) {
        append_number(line, hl_step_kind_get_flag(step->kind), step->number, "");
    } else if (step->kind == HL_STEP_LABEL) {
        append_flag(line, step->hides ? "hide-label" : "label", step->pattern);
    } else if (step->kind == HL_STEP_DURING || step->kind == HL_STEP_SLOWEST ||
               step->kind == HL_STEP_PATH_OF) {
        const HlComparison *comparison = snapshot->query.comparison;
        bool is_compared =
            step->kind == HL_STEP_SLOWEST && comparison && comparison->kind == HL_BASELINE_TYPICAL;
        append_flag(line, is_compared ? "slow-frames" : hl_step_kind_get_flag(step->kind),
                    step->pattern);
    } else if (hl_step_works_on_stacks(step)) {
        g_autofree char *cpus = step->kind == HL_STEP_CPUS ? hl_step_spell_ids(step) : NULL;
        append_flag(line, hl_step_kind_get_flag(step->kind),
                    hl_step_kind_has_pattern(step->kind) ? step->pattern : cpus);
    } else {
        append_tasks(line, &snapshot->query, index);
    }
}

static const char *get_path(const HlSymbols *symbols)
{
    const char *path = hl_profile_get_path(hl_symbols_get_profile(symbols));
    return path ? path : "-";
}

static void append_run(GString *line, const char *flag, const HlSymbols *symbols)
{
    g_autofree char *location = hl_profile_dup_location(hl_symbols_get_profile(symbols));
    if (flag)
        append_flag(line, flag, location);
    else
        append_word(line, location);
}

static void append_comparison(GString *line, const HlComparison *comparison)
{
    for (guint i = 0; i < comparison->after->len; i++)
        append_run(line, NULL, comparison->after->pdata[i]);
    for (guint i = 0; i < comparison->before->len; i++)
        append_run(line, "baseline", comparison->before->pdata[i]);
    if (comparison->kind == HL_BASELINE_RANGE) {
        append_number(line, "baseline-from", (double)comparison->range.start_ns / 1e9, "s");
        append_number(line, "baseline-to", (double)comparison->range.end_ns / 1e9, "s");
    }
    append_flag(line, "scale", hl_scale_get_key(comparison->scale));
}

GStrv hl_snapshot_list_inputs(const HlSnapshot *snapshot)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GArray) runs = hl_query_list_runs(&snapshot->query);
    for (guint i = 0; i < runs->len; i++)
        g_strv_builder_add(paths, get_path(g_array_index(runs, HlRunSource, i).symbols));
    return g_strv_builder_end(paths);
}

char *hl_snapshot_spell_command(const HlSnapshot *snapshot, const char *view,
                                const char *const *arguments)
{
    const HlQuery *query = &snapshot->query;
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    GString *line = g_string_new(PROGRAM);
    append_word(line, view);
    append_run(line, NULL, query->symbols);
    if (query->comparison)
        append_comparison(line, query->comparison);
    if (hl_profile_get_saved_work(profile))
        append_flag(line, "ignore-saved-steps", NULL);
    /* A trace has a metric of events only if it is asked for. */
    if (query->metric != hl_profile_get_default_metric(profile) ||
        g_str_has_prefix(hl_snapshot_get_metric(snapshot)->name, HL_EVENT_METRIC_PREFIX))
        append_flag(line, "metric", hl_snapshot_get_metric(snapshot)->name);
    if (query->count)
        append_flag(line, "count", NULL);
    bool is_given[HL_STEP_TIME + 1] = {false};
    for (guint i = 0; i < query->filter->len; i++) {
        const HlStep *step = query->filter->pdata[i];
        if (step->disabled || (step->kind <= HL_STEP_TIME && is_given[step->kind]))
            continue;
        is_given[MIN(step->kind, HL_STEP_TIME)] |= step->kind <= HL_STEP_TIME;
        append_step(line, snapshot, i);
        if (hl_step_depends_on_earlier(step))
            memset(is_given, false, sizeof is_given);
    }
    for (guint i = 0; query->marks && i < query->marks->len; i++) {
        const HlStep *mark = query->marks->pdata[i];
        g_autofree char *color =
            g_ascii_strdown(hl_profile_get_category_key(profile, (HlCategoryId)mark->number), -1);
        g_autofree char *value = g_strjoin(":", color, mark->pattern, NULL);
        append_flag(line, "mark", value);
    }
    for (; arguments && *arguments; arguments++)
        append_word(line, *arguments);
    return g_string_free(line, FALSE);
}
