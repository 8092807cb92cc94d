/* Tells the summary of a program that mostly waits, and of the lock that costs most. */
#include "findings-rank.h"
#include "waits.h"

#include <glib/gi18n-lib.h>

enum {
    SHORTEST_RUN_NS = 200000000, /* starting any program takes a few waits */
    MOST_FIRST_PROCESSES = 2,    /* a command and its shell; more are the whole system */
};

#define MOSTLY 0.6
#define COSTLY_LOCK 0.05

/* Whether the total is all the CPU time of one program. */
static bool weighs_one_program(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (uint32_t i = 0; i < hl_snapshot_count_steps(snapshot); i++) {
        const HlStep *step = hl_snapshot_get_step(snapshot, i);
        if (!step->disabled && step->kind > HL_STEP_TIME && step->kind != HL_STEP_FOLD &&
            step->kind != HL_STEP_GROUP && step->kind != HL_STEP_DURING)
            return false;
    }
    g_autoptr(GHashTable) first = g_hash_table_new(NULL, NULL);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        const HlProcess *process =
            hl_profile_get_process(profile, hl_profile_get_thread(profile, id)->process);
        if (hl_snapshot_keeps_thread(snapshot, id) && process->lifetime.start_ns == 0)
            g_hash_table_add(first, (void *)process);
    }
    return g_hash_table_size(first) <= MOST_FIRST_PROCESSES &&
           hl_snapshot_get_metric(snapshot)->is_cpu_time &&
           hl_snapshot_get_unit(snapshot) == HL_UNIT_NANOSECONDS;
}

static void add_mostly_waiting(const HlSnapshot *snapshot, const Survey *survey, int64_t length_ns,
                               HlSummary *summary)
{
    int64_t idle_ns = length_ns - hl_snapshot_get_total(snapshot);
    double share = (double)idle_ns / (double)MAX(length_ns, 1);
    if (length_ns < SHORTEST_RUN_NS || share < MOSTLY || !weighs_one_program(snapshot))
        return;
    /* A log of events can be recorded without sampling, and then says nothing of what runs. */
    if (hl_snapshot_get_metric(snapshot)->count == 0) {
        const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
        if (log->is_unread || log->count > 0)
            return;
    }
    HlLabel figure = hl_format_weight(HL_UNIT_NANOSECONDS, idle_ns);
    int64_t preempted_ns = 0;
    for (guint i = 0; i < survey->sums->len; i++) {
        const Sum *sum = survey->sums->pdata[i];
        preempted_ns += sum->reason == HL_WAIT_PREEMPTED ? sum->total_ns : 0;
    }
    g_autofree char *fact = g_strdup_printf(
        /* Translators: %s is a share. */
        preempted_ns > idle_ns / 2
            ? _("Other programs take the processor: no thread runs for %s of the time, or more.")
            : _("The program mostly waits: no thread runs for %s of the time, or more."),
        hl_format_share(idle_ns, length_ns).text);
    g_autofree char *message =
        g_strjoin(" ", fact,
                  survey->waits ? _("The view Waits says for what.")
                                : _("To see for what, record again with waits (--waits)."),
                  NULL);
    HlRequest request = {sizeof request,
                         survey->waits ? HL_REQUEST_SHOW_VIEW : HL_REQUEST_RECORD_WAITS, HL_NONE,
                         "waits"};
    hl_summary_add(summary, &(HlSummaryItem){sizeof(HlSummaryItem), "mostly-waiting", message,
                                             findings_rank(snapshot, 1), HL_NONE, .thread = HL_NONE,
                                             .figure = figure.text, .request = &request});
}

static void add_lock(const HlSnapshot *snapshot, const Sum *lock, int64_t length_ns,
                     HlSummary *summary)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSymbols *symbols = hl_snapshot_get_symbols(snapshot);
    HlLabel figure = hl_format_weight(HL_UNIT_NANOSECONDS, lock->total_ns);
    g_autofree char *place = hl_symbols_dup_place(symbols, lock->place);
    g_autoptr(GString) message = g_string_new(NULL);
    /* Translators: a thread, a length of time, and a line of code. */
    g_string_printf(message, _("“%s” waits %s for a lock at %s."),
                    hl_profile_get_thread_title(profile, lock->thread), figure.text, place);
    const Sum *holder = sum_get_waker(lock);
    if (holder && holder->place.function != HL_NONE) {
        g_autofree char *release = hl_symbols_dup_place(symbols, holder->place);
        /* Translators: a length of time, a thread, and a line of code. */
        g_string_append_printf(g_string_append_c(message, ' '),
                               _("%s of that ends when “%s” unlocks it at %s."),
                               hl_format_weight(HL_UNIT_NANOSECONDS, holder->total_ns).text,
                               hl_profile_get_thread_title(profile, holder->thread), release);
    }
    hl_summary_add(summary, &(HlSummaryItem){
                                sizeof(HlSummaryItem), "contended-lock", message->str,
                                findings_rank(snapshot, (double)lock->total_ns / (double)length_ns),
                                lock->place.function, lock->place.file, lock->place.line, HL_NONE,
                                figure.text});
}

void waits_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable)
{
    int64_t length_ns = findings_measure_all(snapshot);
    if (length_ns == 0 || hl_snapshot_get_unit(snapshot) == HL_UNIT_BYTES)
        return;
    g_autoptr(Survey) survey = survey_new(snapshot);
    add_mostly_waiting(snapshot, survey, length_ns, summary);
    for (guint i = 0; i < survey->sums->len; i++) {
        const Sum *sum = survey->sums->pdata[i];
        if (sum->reason == HL_WAIT_LOCK && sum->place.function != HL_NONE &&
            (double)sum->total_ns >= COSTLY_LOCK * (double)length_ns) {
            add_lock(snapshot, sum, length_ns, summary);
            return;
        }
    }
}
