/* Lists the timeline's rows. */
#include "timeline.h"

#include <glib/gi18n-lib.h>

typedef struct {
    int64_t total;
    int64_t busy_total; /* without its idle threads */
    guint n_markers;
    guint n_tracks;
    guint n_threads;
    bool is_kept;
} ProcessSum;

typedef struct {
    const HlSnapshot *snapshot;
    const HlProfile *profile;
    GArray *tracks;
    ProcessSum *sums; /* for each process */
} Listing;

static void track_clear(void *data)
{
    g_clear_pointer(&((Track *)data)->markers, g_array_unref);
    g_clear_pointer(&((Track *)data)->numbers, g_array_unref);
}

static void add_track(Listing *listing, Track track)
{
    g_array_append_val(listing->tracks, track);
    if (track.process != HL_NONE)
        listing->sums[track.process].n_tracks++;
}

/* Of the program itself, also those that the switches know, and that have no weight. */
static void add_threads(Listing *listing)
{
    const HlProfile *profile = listing->profile;
    HlThreadId main_thread = hl_snapshot_find_main_thread(listing->snapshot);
    g_autofree bool *idle = hl_snapshot_list_idle_threads(listing->snapshot);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        HlProcessId process = hl_profile_get_thread(profile, id)->process;
        int64_t total = hl_snapshot_get_thread_total(listing->snapshot, id);
        bool is_kept = hl_snapshot_keeps_thread(listing->snapshot, id);
        bool is_shown =
            total > 0 || (is_kept && main_thread != HL_NONE &&
                          hl_profile_get_thread(profile, main_thread)->process == process &&
                          hl_profile_get_schedule(profile, id)->count > 0);
        listing->sums[process].is_kept |= is_kept;
        listing->sums[process].total += total;
        listing->sums[process].busy_total += idle[id] ? 0 : total;
        listing->sums[process].n_threads += is_shown;
        if (is_shown)
            add_track(listing, (Track){TRACK_THREAD, id, process, total, .is_idle = idle[id]});
    }
}

/* One track for each process and category, and one for a process's frames. */
static void add_markers(Listing *listing)
{
    const HlProfile *profile = listing->profile;
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autofree uint32_t *n_frames = g_new0(uint32_t, hl_profile_count_threads(profile) + 1);
    const char *frame_name = hl_profile_find_frame_marker(profile);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        bool is_frame = marker->name == frame_name;
        n_frames[marker->thread] += is_frame;
        if (!hl_snapshot_keeps_marker(listing->snapshot, id))
            continue;
        HlProcessId process = hl_profile_get_thread(profile, marker->thread)->process;
        int64_t key =
            is_frame ? -1 - (int64_t)process
                     : (int64_t)process * hl_profile_count_categories(profile) + marker->category;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, &key));
        if (place == 0) {
            add_track(listing,
                      (Track){is_frame ? TRACK_FRAMES : TRACK_MARKERS, marker->category, process,
                              .markers = g_array_new(FALSE, FALSE, sizeof(HlMarkerId)),
                              .numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t))});
            place = listing->tracks->len;
            g_hash_table_insert(places, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(place));
        }
        const Track *track = &g_array_index(listing->tracks, Track, place - 1);
        g_array_append_val(track->markers, id);
        if (is_frame)
            g_array_append_val(track->numbers, n_frames[marker->thread]);
        listing->sums[process].n_markers++;
    }
    for (guint i = 0; i < listing->tracks->len; i++) {
        Track *track = &g_array_index(listing->tracks, Track, i);
        g_autoptr(GArray) events =
            track->markers ? hl_profile_join_markers(profile, (const void *)track->markers->data,
                                                     track->markers->len)
                           : NULL;
        track->n_events = events ? events->len : 0;
    }
}

static void add_counters(Listing *listing)
{
    HlTimeRange span = hl_snapshot_get_samples(listing->snapshot)->span;
    for (HlCounterId id = 0; id < hl_profile_count_counters(listing->profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(listing->profile, id);
        uint32_t end = hl_times_bisect(counter->time_ns, counter->count, span.end_ns);
        uint32_t later = hl_times_bisect(counter->time_ns, counter->count, span.start_ns + 1);
        if (end == 0 || span.start_ns >= span.end_ns ||
            (counter->process != HL_NONE && !listing->sums[counter->process].is_kept))
            continue;
        Track track = {TRACK_COUNTER, id, counter->process, .lowest = INT64_MAX,
                       .highest = INT64_MIN};
        for (uint32_t i = MAX(later, 1) - 1; i < end; i++) {
            track.lowest = MIN(track.lowest, counter->value[i]);
            track.highest = MAX(track.highest, counter->value[i]);
        }
        add_track(listing, track);
    }
}

static void add_processes(Listing *listing)
{
    uint32_t count = hl_profile_count_processes(listing->profile);
    guint n_shown = 0;
    for (HlProcessId id = 0; id < count; id++)
        n_shown += listing->sums[id].n_tracks > 0;
    if (n_shown < 2)
        return;
    for (guint i = 0; i < listing->tracks->len; i++) {
        Track *track = &g_array_index(listing->tracks, Track, i);
        track->is_nested =
            track->process != HL_NONE &&
            (track->kind != TRACK_THREAD || listing->sums[track->process].n_tracks > 1);
    }
    for (HlProcessId id = 0; id < count; id++) {
        const ProcessSum *sum = &listing->sums[id];
        if (sum->n_tracks > MIN(sum->n_threads, 1))
            add_track(listing, (Track){TRACK_PROCESS, id, id, sum->total});
    }
}

static int compare_tracks(const void *left, const void *right, void *data)
{
    const ProcessSum *sums = data;
    const Track *a = left;
    const Track *b = right;
    if (a->process != b->process && (a->process == HL_NONE || b->process == HL_NONE))
        return a->process == HL_NONE ? 1 : -1;
    int64_t lead = 0;
    if (a->process != b->process) {
        lead = sums[a->process].busy_total - sums[b->process].busy_total;
        lead = lead ? lead : sums[a->process].total - sums[b->process].total;
        lead = lead ? lead : (int64_t)sums[a->process].n_markers - sums[b->process].n_markers;
        lead = lead ? lead : (int64_t)b->process - a->process;
    }
    lead = lead ? lead : (int64_t)b->kind - a->kind;
    lead = lead ? lead : b->is_idle - a->is_idle;
    lead = lead ? lead : a->total - b->total;
    lead = lead ? lead : (int64_t)b->id - a->id;
    return lead > 0 ? -1 : lead < 0;
}

/* The machine's counters, which are last, go after the first process. So a low pane starts with the
 * busiest threads, and a hundred idle processes do not bury the disk. */
static void lift_machine(GArray *tracks)
{
    const Track *all = &g_array_index(tracks, Track, 0);
    guint place = 0;
    while (place < tracks->len && all[place].process == all[0].process)
        place++;
    guint first = tracks->len;
    while (first > place && all[first - 1].process == HL_NONE)
        first--;
    guint count = tracks->len - first;
    g_autofree Track *moved = g_memdup2(all + first, count * sizeof *all);
    if (count == 0)
        return;
    memmove(&g_array_index(tracks, Track, place + count), all + place,
            (first - place) * sizeof *all);
    memcpy(&g_array_index(tracks, Track, place), moved, count * sizeof *all);
}

GArray *tracks_list(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree ProcessSum *sums = g_new0(ProcessSum, hl_profile_count_processes(profile) + 1);
    GArray *tracks = g_array_new(FALSE, FALSE, sizeof(Track));
    g_array_set_clear_func(tracks, track_clear);
    Listing listing = {snapshot, profile, tracks, sums};
    add_threads(&listing);
    add_markers(&listing);
    add_counters(&listing);
    add_processes(&listing);
    g_array_sort_with_data(tracks, compare_tracks, sums);
    if (tracks->len > 0)
        lift_machine(tracks);

    double top = 0;
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = &g_array_index(tracks, Track, i);
        track->top = top;
        track->is_alone = track->kind == TRACK_THREAD && sums[track->process].n_threads == 1;
        top += track_get_height(track);
    }
    return tracks;
}

guint tracks_find(const GArray *tracks, double y)
{
    guint first = 0;
    for (guint end = tracks->len; first < end;) {
        guint middle = first + (end - first) / 2;
        const Track *track = &g_array_index(tracks, Track, middle);
        if (track->top + track_get_height(track) <= y)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

double track_get_height(const Track *track)
{
    return track->kind == TRACK_COUNTER ? COUNTER_HEIGHT : TRACK_HEIGHT;
}

HlSubject track_get_subject(const Track *track)
{
    if (track->kind == TRACK_THREAD || track->kind == TRACK_PROCESS)
        return (HlSubject){track->kind == TRACK_THREAD ? HL_SUBJECT_THREAD : HL_SUBJECT_PROCESS,
                           track->id};
    return (HlSubject){HL_SUBJECT_NONE, 0};
}

const char *track_get_name(const Track *track, const HlProfile *profile, int64_t *os_id)
{
    *os_id = -1;
    if (track->kind == TRACK_COUNTER)
        return hl_profile_get_counter(profile, track->id)->name;
    if (track->kind == TRACK_FRAMES)
        return _("Frames");
    if (track->kind == TRACK_MARKERS)
        return track->id == HL_CATEGORY_DEFAULT ? _("Markers")
                                                : hl_profile_get_category_name(profile, track->id);
    const HlProcess *process = hl_profile_get_process(profile, track->process);
    if (track->kind == TRACK_PROCESS) {
        *os_id = process->pid;
        return hl_process_get_label(process);
    }
    const HlThread *thread = hl_profile_get_thread(profile, track->id);
    *os_id = thread->tid;
    return *thread->name || track->is_nested || !track->is_alone || !*process->name
               ? hl_thread_get_label(thread)
               : process->name;
}

static int compare_markers(const void *left, const void *right)
{
    return (*(const HlMarkerId *)left > *(const HlMarkerId *)right) -
           (*(const HlMarkerId *)left < *(const HlMarkerId *)right);
}

bool track_holds_marker(const Track *track, HlMarkerId marker, guint *index)
{
    return track->markers && g_array_binary_search(track->markers, &marker, compare_markers, index);
}

bool track_holds(const Track *track, const HlProfile *profile, HlThreadId thread)
{
    if (track->kind == TRACK_THREAD)
        return track->id == thread;
    return track->kind == TRACK_PROCESS &&
           hl_profile_get_thread(profile, thread)->process == track->process;
}
