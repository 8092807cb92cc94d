/* Lists the timeline's rows. */
#include "timeline.h"

typedef struct {
    int64_t total;
    guint n_threads;
} ProcessSum;

static int compare_tracks(const void *left, const void *right, void *data)
{
    const ProcessSum *sums = data;
    const Track *a = left;
    const Track *b = right;
    int64_t lead = sums[a->process].total - sums[b->process].total;
    if (lead == 0)
        lead = (int64_t)b->process - a->process;
    if (lead == 0)
        lead = b->is_nested - a->is_nested;
    if (lead == 0)
        lead = a->total - b->total;
    return lead > 0 ? -1 : lead < 0;
}

GArray *tracks_list(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    GArray *tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    g_autofree ProcessSum *sums = g_new0(ProcessSum, hl_profile_count_processes(profile) + 1);
    guint n_processes = 0;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        Track track = {{HL_SUBJECT_THREAD, id},
                       hl_profile_get_thread(profile, id)->process,
                       hl_snapshot_get_thread_total(snapshot, id),
                       false};
        if (track.total > 0) {
            n_processes += sums[track.process].n_threads++ == 0;
            sums[track.process].total += track.total;
            g_array_append_val(tracks, track);
        }
    }
    for (guint i = 0; n_processes > 1 && i < tracks->len; i++) {
        Track *track = &g_array_index(tracks, Track, i);
        track->is_nested = sums[track->process].n_threads > 1;
    }
    for (HlProcessId id = 0; n_processes > 1 && id < hl_profile_count_processes(profile); id++) {
        Track track = {{HL_SUBJECT_PROCESS, id}, id, sums[id].total, false};
        if (sums[id].n_threads > 1)
            g_array_append_val(tracks, track);
    }
    g_array_sort_with_data(tracks, compare_tracks, sums);
    return tracks;
}

const char *track_get_name(const Track *track, const HlProfile *profile, int64_t *os_id)
{
    const HlProcess *process = hl_profile_get_process(profile, track->process);
    if (track->subject.kind == HL_SUBJECT_PROCESS) {
        *os_id = process->pid;
        return hl_process_get_label(process);
    }
    const HlThread *thread = hl_profile_get_thread(profile, track->subject.id);
    *os_id = thread->tid;
    return *thread->name || track->is_nested || !*process->name ? hl_thread_get_label(thread)
                                                                : process->name;
}

bool track_holds(const Track *track, const HlProfile *profile, HlThreadId thread)
{
    if (track->subject.kind == HL_SUBJECT_THREAD)
        return track->subject.id == thread;
    return hl_profile_get_thread(profile, thread)->process == track->process;
}
