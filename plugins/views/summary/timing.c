/* Makes the findings that the timeline shows: a thread that works alone, and slow frames. */
#include "findings.h"
#include "frame-list.h"

#include <glib/gi18n-lib.h>

enum {
    LEAST_THREADS = 4,
};

#define LONE_THREAD 0.8

/* Frames that keep pace with a display vary a little around its period, and one that misses it
 * takes twice as long. */
#define SLOWER_THAN_TYPICAL 1.5

/* --- Threads --- */

static bool are_siblings(const HlProfile *profile, HlThreadId a, HlThreadId b)
{
    return hl_profile_get_thread(profile, a)->process == hl_profile_get_thread(profile, b)->process;
}

/* Only CPU time shows how work is shared. */
void findings_add_lone_thread(const HlSnapshot *snapshot, HlSummary *summary)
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
        bool is_sibling = are_siblings(profile, id, busiest);
        of_process += is_sibling ? weights[id] : 0;
        n_working += is_sibling && weights[id] > 0;
    }
    if (n_working < LEAST_THREADS || !reaches(weights[busiest], of_process, LONE_THREAD))
        return;
    g_autofree char *message = g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE,
                    "The thread “%s” does %s of its process’s work. %u other does the rest.",
                    "The thread “%s” does %s of its process’s work. %u others share the rest.",
                    n_working - 1),
        hl_profile_get_thread_title(profile, busiest),
        hl_format_share(weights[busiest], of_process).text, n_working - 1);
    hl_summary_add(summary, &(HlSummaryItem){sizeof(HlSummaryItem), "one-thread", message,
                                             weights[busiest], HL_NONE, .thread = busiest});
}

/* The heaviest run of a thread's samples with no other of its process between them. */
static HlTimeRange find_time_alone(const HlSnapshot *snapshot, HlThreadId thread)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    HlTimeRange best = {0, 0};
    int64_t most = 0;
    int64_t start_ns = 0;
    int64_t weight = 0;
    for (uint32_t i = 0; i < samples->count && hl_profile_get_duration(profile) > 0; i++) {
        if (samples->thread[i] != thread) {
            weight = are_siblings(profile, samples->thread[i], thread) ? 0 : weight;
            continue;
        }
        start_ns = weight > 0 ? start_ns : samples->time_ns[i];
        weight += samples->weight[i];
        if (weight > most) {
            best = (HlTimeRange){start_ns, samples->time_ns[i] + 1};
            most = weight;
        }
    }
    return best;
}

/* --- Frames --- */

static int64_t get_length(const Frames *frames, uint32_t index)
{
    return g_array_index(frames->lengths, int64_t, index);
}

static uint32_t find_slowest(const Frames *frames)
{
    uint32_t index = 0;
    while (get_length(frames, index) < frames->worst_ns)
        index++;
    return index;
}

/* How much of the time before `end_ns` lies in the ranges, which ascend and do not overlap.
 * `sums` has that for the start of each. */
static int64_t measure_before(const GArray *starts, const GArray *sums, int64_t end_ns)
{
    uint32_t next = hl_times_bisect((const void *)starts->data, starts->len, end_ns);
    if (next == 0)
        return 0;
    const int64_t *sum = &g_array_index(sums, int64_t, next - 1);
    return sum[0] + MIN(sum[1] - sum[0], end_ns - g_array_index(starts, int64_t, next - 1));
}

/* The weight of the frames that are longer than `limit_ns`. Of a span, only the part in them. */
static int64_t weigh_frames(const HlSnapshot *snapshot, const Frames *frames, int64_t limit_ns)
{
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(GArray) sums = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(int64_t)), 1);
    int64_t total = 0;
    int64_t passed_ns = HL_TIME_MIN;
    for (guint i = 0; i < frames->lengths->len; i++) {
        HlTimeRange time = frames_get_time(frames, i);
        if (get_length(frames, i) <= limit_ns || time.end_ns <= passed_ns)
            continue;
        time.start_ns = MAX(time.start_ns, passed_ns);
        passed_ns = time.end_ns;
        int64_t sum = g_array_index(sums, int64_t, starts->len) + (time.end_ns - time.start_ns);
        g_array_append_val(starts, time.start_ns);
        g_array_append_val(sums, sum);
        for (uint32_t at = hl_times_bisect(samples->time_ns, samples->count, time.start_ns);
             at < samples->count && samples->time_ns[at] < time.end_ns; at++)
            total += samples->weight[at];
    }
    if (!hl_snapshot_get_metric(snapshot)->has_spans || hl_snapshot_counts_samples(snapshot))
        return total;
    total = 0;
    for (uint32_t i = 0; i < samples->count; i++) {
        int64_t end_ns = samples->time_ns[i] + 1;
        total += measure_before(starts, sums, end_ns) -
                 measure_before(starts, sums, end_ns - samples->weight[i]);
    }
    return total;
}

void findings_add_slow_frames(const HlSnapshot *snapshot, HlSummary *summary)
{
    g_autoptr(Frames) frames = frames_new(snapshot, "", FRAMES_USUAL_FPS);
    double limit = MAX((double)frames->budget_ns, SLOWER_THAN_TYPICAL * (double)frames->median_ns);
    if ((double)frames->worst_ns <= limit)
        return;
    int64_t limit_ns = (int64_t)limit;
    guint count = 0;
    for (guint i = 0; i < frames->lengths->len; i++)
        count += get_length(frames, i) > limit_ns;
    g_autofree char *message = g_strdup_printf(
        /* Translators: two counts, then three lengths of time. */
        g_dngettext(
            GETTEXT_PACKAGE, "%s of %s frames takes over %s. It takes %s, and a typical one %s.",
            "%s of %s frames take over %s. The slowest takes %s, and a typical one %s.", count),
        hl_format_count(count).text, hl_format_count(frames->lengths->len).text,
        hl_format_weight(HL_UNIT_NANOSECONDS, limit_ns).text,
        hl_format_weight(HL_UNIT_NANOSECONDS, frames->worst_ns).text,
        hl_format_weight(HL_UNIT_NANOSECONDS, frames->median_ns).text);
    hl_summary_add(summary, &(HlSummaryItem){sizeof(HlSummaryItem), KIND_SLOW_FRAMES, message,
                                             weigh_frames(snapshot, frames, limit_ns), HL_NONE,
                                             .thread = HL_NONE});
}

Moment findings_find_moment(const HlSnapshot *snapshot, const HlSummaryItem *item)
{
    Moment moment = {.frame = HL_NONE};
    if (item->function == HL_NONE && item->thread != HL_NONE) {
        moment.range = find_time_alone(snapshot, item->thread);
    } else if (g_str_equal(item->kind, KIND_SLOW_FRAMES)) {
        g_autoptr(Frames) frames = frames_new(snapshot, "", FRAMES_USUAL_FPS);
        if (frames->lengths->len > 0) {
            uint32_t slowest = find_slowest(frames);
            moment = (Moment){frames_get_time(frames, slowest),
                              g_array_index(frames->markers, HlMarkerId, slowest)};
        }
    }
    return moment;
}
