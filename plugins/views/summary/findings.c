/* See findings.h. */
#include "findings.h"

#include <glib/gi18n-lib.h>

enum {
    N_COSTS = HL_COST_JIT + 1,
    MOST_HOT_LINES = 3,
    LEAST_THREADS = 4,
};

/* The shares from which something is worth a sentence. */
#define NOTABLE 0.1
#define DOUBTFUL 0.05
#define LONE_THREAD 0.8

static const struct {
    const char *kind;
    const char *name;
} costs[N_COSTS] = {
    [HL_COST_ALLOCATION] = {"allocation", N_("allocating memory")},
    [HL_COST_COPYING] = {"copying", N_("copying memory")},
    [HL_COST_LOCKING] = {"locking", N_("locking")},
    [HL_COST_EXCEPTIONS] = {"exceptions", N_("handling exceptions")},
    [HL_COST_PAGE_FAULTS] = {"page-faults", N_("page faults")},
    [HL_COST_GC] = {"gc", N_("garbage collection")},
    [HL_COST_JIT] = {"jit", N_("JIT compilation")},
};

static bool reaches(int64_t part, int64_t whole, double share)
{
    return part > 0 && (double)part >= share * (double)whole;
}

static char *dup_name(const HlSnapshot *snapshot, HlFunctionId function)
{
    return hl_name_shorten(hl_snapshot_get_function(snapshot, function)->label);
}

/* "logs.cpp:47 (main)", or just the function. */
static char *dup_place(const HlSnapshot *snapshot, const HlOwnLine *line)
{
    g_autofree char *name = dup_name(snapshot, line->function);
    return line->file
               ? g_strdup_printf("%s:%u (%s)", hl_path_get_last_part(line->file), line->line, name)
               : g_steal_pointer(&name);
}

static void add_at(HlSummary *summary, const char *kind, const char *message, int64_t total,
                   const HlOwnLine *line)
{
    hl_summary_add(summary,
                   &(HlSummaryItem){sizeof(HlSummaryItem), kind, message, total,
                                    line ? line->function : HL_NONE, line ? line->file : NULL,
                                    line ? line->line : 0, HL_NONE});
}

static void add_hot_line(const HlSnapshot *snapshot, HlSummary *summary, const HlOwnLine *line)
{
    HlLabel share = hl_format_share(line->self, hl_snapshot_get_total(snapshot));
    g_autofree char *place = dup_place(snapshot, line);
    g_autoptr(GString) message = g_string_new(NULL);
    /* Translators: a share, then a line or a function. */
    g_string_printf(message, _("%s is spent in %s."), share.text, place);
    g_autoptr(GString) parts = g_string_new(NULL);
    if (reaches(line->callee_weight, line->self, 0.5)) {
        g_autofree char *callee = dup_name(snapshot, line->callee);
        g_string_printf(parts, _("%s is under %s"),
                        hl_format_share(line->callee_weight, line->self).text, callee);
    }
    for (int cost = 0; cost < N_COSTS; cost++) {
        if (!reaches(line->costs[cost], line->self, NOTABLE))
            continue;
        g_string_append(parts, parts->len ? ", " : "");
        /* Translators: a share, then a cost such as "allocating memory". */
        g_string_append_printf(parts, _("%s goes to %s"),
                               hl_format_share(line->costs[cost], line->self).text,
                               _(costs[cost].name));
    }
    if (parts->len > 0)
        g_string_append_printf(g_string_append_c(message, ' '), _("Of that, %s."), parts->str);
    add_at(summary, "hot-line", message->str, line->self, line);
}

/* The hottest is named however cool it is. */
static void add_hot_lines(const HlSnapshot *snapshot, HlSummary *summary, const GPtrArray *lines)
{
    for (guint i = 0, count = 0; i < lines->len && count < MOST_HOT_LINES; i++) {
        const HlOwnLine *line = lines->pdata[i];
        if (line->function != HL_NONE &&
            reaches(line->self, hl_snapshot_get_total(snapshot), count ? NOTABLE : 0)) {
            add_hot_line(snapshot, summary, line);
            count++;
        }
    }
}

static void add_cost(const HlSnapshot *snapshot, HlSummary *summary, const GPtrArray *lines,
                     HlCostKind cost)
{
    const HlOwnLine *most = NULL;
    int64_t total = 0;
    for (guint i = 0; i < lines->len; i++) {
        const HlOwnLine *line = lines->pdata[i];
        total += line->costs[cost];
        if (line->function != HL_NONE && line->costs[cost] > (most ? most->costs[cost] : 0))
            most = line;
    }
    if (!reaches(total, hl_snapshot_get_total(snapshot), NOTABLE))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, _("%s goes to %s"),
                    hl_format_share(total, hl_snapshot_get_total(snapshot)).text,
                    _(costs[cost].name));
    g_string_append_c(message, '.');
    g_autofree char *place = most ? dup_place(snapshot, most) : NULL;
    if (most)
        g_string_append_printf(g_string_append_c(message, ' '), _("%s of that is caused by %s."),
                               hl_format_share(most->costs[cost], total).text, place);
    add_at(summary, costs[cost].kind, message->str, total, most);
}

/* Only CPU time shows how work is shared. */
static void add_lone_thread(const HlSnapshot *snapshot, HlSummary *summary)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    uint32_t n_threads = hl_profile_count_threads(profile);
    if (n_threads < LEAST_THREADS || !hl_snapshot_get_metric(snapshot)->is_cpu_time)
        return;
    g_autofree int64_t *weights = g_new0(int64_t, n_threads);
    for (uint32_t i = 0; i < samples->count; i++)
        weights[samples->thread[i]] += samples->weight[i];
    HlThreadId busiest = 0;
    for (HlThreadId id = 0; id < n_threads; id++)
        busiest = weights[id] > weights[busiest] ? id : busiest;
    int64_t of_process = 0;
    uint32_t n_working = 0;
    for (HlThreadId id = 0; id < n_threads; id++) {
        bool is_sibling = hl_profile_get_thread(profile, id)->process ==
                          hl_profile_get_thread(profile, busiest)->process;
        of_process += is_sibling ? weights[id] : 0;
        n_working += is_sibling && weights[id] > 0;
    }
    if (n_working < LEAST_THREADS || !reaches(weights[busiest], of_process, LONE_THREAD))
        return;
    g_autofree char *message =
        g_strdup_printf(_("One thread, %s, does %s of the work of the %u that ran in its process."),
                        hl_profile_get_thread_title(profile, busiest),
                        hl_format_share(weights[busiest], of_process).text, n_working);
    hl_summary_add(summary, &(HlSummaryItem){sizeof(HlSummaryItem), "one-thread", message,
                                             weights[busiest], HL_NONE, .thread = busiest});
}

static void add_doubts(const HlSnapshot *snapshot, HlSummary *summary)
{
    static const char *const of_all[] = {"cut-short", "few-samples", "command-failed", NULL};
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    for (guint i = 0; i < notes->len; i++) {
        const HlNote *note = notes->pdata[i];
        double share = g_strv_contains(of_all, note->kind) ? 1 : note->share;
        g_autofree char *message = g_strjoin(". ", note->title, note->cause, NULL);
        int64_t total = hl_snapshot_get_total(snapshot);
        if (share >= DOUBTFUL)
            add_at(summary, "doubt", message, share >= 1 ? total : (int64_t)(share * (double)total),
                   NULL);
    }
}

void findings_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    if (hl_snapshot_get_total(snapshot) == 0)
        return;
    add_doubts(snapshot, summary);
    g_autoptr(GPtrArray) lines = hl_snapshot_list_own_lines(snapshot);
    if (lines)
        add_hot_lines(snapshot, summary, lines);
    for (HlCostKind cost = 0; lines && cost <= HL_COST_JIT; cost++)
        add_cost(snapshot, summary, lines, cost);
    add_lone_thread(snapshot, summary);
}
