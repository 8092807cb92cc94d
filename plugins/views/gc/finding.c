/* Tells the summary of a collector that takes much of a program's time, and of the line that keeps
 * it busy. */
#include "gc.h"

#include <glib/gi18n-lib.h>

/* The shares of a process's time from which its collector is heavy. One that works beside the
 * program may hardly pause it. */
#define HEAVY_PAUSES 0.1
#define HEAVY_COLLECTING 0.5

/* The user's filter in bytes, for one process. NULL if the trace has no allocations, or if the user
 * has each count as 1. */
static HlSnapshot *weigh_allocations(HlSnapshot *snapshot, HlProcessId process,
                                     GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    HlStep own = {sizeof own, HL_STEP_PROCESSES, .n_ids = 1, .ids = &process};
    for (uint32_t i = 0; i < hl_snapshot_count_steps(snapshot); i++)
        g_ptr_array_add(steps, (void *)hl_snapshot_get_step(snapshot, i));
    g_ptr_array_add(steps, &own);
    g_ptr_array_add(steps, NULL);
    /* In an ETL file, HL_METRIC_ALLOCATED is virtual memory. */
    HlMetricId found = HL_NONE;
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++) {
        const char *name = hl_profile_get_metric(profile, id)->name;
        if (g_str_equal(name, "allocations") ||
            (g_str_equal(name, HL_METRIC_ALLOCATED) && found == HL_NONE))
            found = id;
    }
    return found == HL_NONE || hl_snapshot_counts_samples(snapshot)
               ? NULL
               : hl_snapshot_new_with_steps(snapshot, found, (const HlStep *const *)steps->pdata,
                                            cancellable, NULL);
}

static void blame_line(const HlSnapshot *allocations, GString *message, HlSummaryItem *item)
{
    g_autoptr(GPtrArray) lines = hl_snapshot_list_own_lines(allocations);
    for (guint i = 0; lines && i < lines->len; i++) {
        const HlOwnLine *line = lines->pdata[i];
        if (line->function == HL_NONE)
            continue;
        g_autofree char *place =
            hl_symbols_dup_place(hl_snapshot_get_symbols(allocations),
                                 (HlLocation){line->function, line->line, line->file});
        int64_t total = hl_snapshot_get_total(allocations);
        g_string_append_c(message, ' ');
        /* Translators: a line or a function, a share, and a number of bytes. */
        g_string_append_printf(message, _("Of your code, %s allocates most: %s of %s."), place,
                               hl_format_share(line->self, total).text,
                               hl_format_weight(HL_UNIT_BYTES, total).text);
        item->function = line->function;
        item->file = line->file;
        item->line = line->line;
        return;
    }
}

static int64_t weigh_process(const HlSnapshot *snapshot, HlProcessId process)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    int64_t total = 0;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        if (hl_profile_get_thread(profile, id)->process == process)
            total += hl_snapshot_get_thread_total(snapshot, id);
    }
    return total;
}

static double get_share(const GcProcess *process, int64_t length_ns)
{
    return process->observed_ns > 0 ? (double)length_ns / (double)process->observed_ns : 0;
}

static bool pauses_much(const GcProcess *process)
{
    return get_share(process, process->totals.paused_ns) >= HEAVY_PAUSES;
}

static void add_finding(HlSnapshot *snapshot, const GcProcess *process, HlSummary *summary,
                        GCancellable *cancellable)
{
    const char *name = hl_process_get_label(
        hl_profile_get_process(hl_snapshot_get_profile(snapshot), process->id));
    const GcTotals *totals = &process->totals;
    int64_t length_ns = pauses_much(process) ? totals->paused_ns : process->collecting_ns;
    HlLabel share = hl_format_share(length_ns, process->observed_ns);
    g_autoptr(GString) message = g_string_new(NULL);
    if (pauses_much(process))
        /* Translators: a process, a share, and a length of time. */
        g_string_printf(message,
                        _("The garbage collector pauses %s for %s of the time, and for up to %s at "
                          "once."),
                        name, share.text,
                        hl_format_weight(HL_UNIT_NANOSECONDS, totals->longest_pause_ns).text);
    else
        /* Translators: a process, then a share. */
        g_string_printf(message, _("The garbage collector of %s is at work for %s of the time."),
                        name, share.text);

    /* A pause has no samples of its own, so it ranks as that share of the process's weight. */
    double weight = (double)weigh_process(snapshot, process->id) * get_share(process, length_ns);
    HlSummaryItem item = {sizeof item, "heavy-collector", .total = (int64_t)MIN(weight, 9e18),
                          .function = HL_NONE, .thread = HL_NONE};
    g_autoptr(HlSnapshot) allocations = weigh_allocations(snapshot, process->id, cancellable);
    if (allocations)
        blame_line(allocations, message, &item);
    item.message = message->str;
    hl_summary_add(summary, &item);
}

/* Each finding costs a query, so only the process that collects longest gets one. */
void gc_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    g_autoptr(GPtrArray) processes = gc_survey(snapshot);
    const GcProcess *worst = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const GcProcess *process = processes->pdata[i];
        bool is_heavy =
            pauses_much(process) || get_share(process, process->collecting_ns) >= HEAVY_COLLECTING;
        if (is_heavy && (!worst || process->collecting_ns > worst->collecting_ns))
            worst = process;
    }
    if (worst)
        add_finding(snapshot, worst, summary, cancellable);
}
