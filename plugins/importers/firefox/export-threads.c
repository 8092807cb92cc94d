/* Writes the threads that have something to show, with their samples, and places the counters. */
#include "export.h"

/* The samples of a timeless profile are laid out this far apart. */
#define TIMELESS_STEP_NS 1000000

/* By thread. The arrays are NULL for a thread that is not written. */
typedef struct {
    GArray *samples; /* indices into the snapshot's */
    GArray *markers; /* HlMarkerId */
} Track;

/* By process. */
typedef struct {
    bool has_track;
    bool has_counter;
    char *pid;             /* once a thread of it is written */
    uint32_t thread_index; /* of that thread */
} Group;

typedef struct {
    const FfExport *export;
    Track *tracks;
    Group *groups;
    GHashTable *pid_uses;
    GHashTable *tid_uses;
} Layout;

/* --- Choosing --- */

static Group *get_group(const Layout *layout, HlThreadId thread)
{
    return &layout->groups[hl_profile_get_thread(layout->export->profile, thread)->process];
}

static Track *ensure_track(const Layout *layout, HlThreadId thread)
{
    Track *track = &layout->tracks[thread];
    if (!track->samples) {
        *track = (Track){g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         g_array_new(FALSE, FALSE, sizeof(HlMarkerId))};
        get_group(layout, thread)->has_track = true;
    }
    return track;
}

/* A process exists only through its threads. So one that has a counter, and a file that would have
 * no thread, get an idle one. */
static void choose_tracks(const Layout *layout)
{
    const HlSnapshot *snapshot = layout->export->snapshot;
    const HlProfile *profile = layout->export->profile;
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    for (uint32_t i = 0; i < samples->count; i++)
        g_array_append_val(ensure_track(layout, samples->thread[i])->samples, i);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++)
        if (hl_snapshot_keeps_marker(snapshot, id))
            g_array_append_val(
                ensure_track(layout, hl_profile_get_marker(profile, id)->thread)->markers, id);
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        HlProcessId process = hl_profile_get_counter(profile, id)->process;
        if (process != HL_NONE)
            layout->groups[process].has_counter = true;
    }

    bool needs_any = samples->count == 0;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        const Group *group = get_group(layout, id);
        if (hl_snapshot_keeps_thread(snapshot, id) &&
            (needs_any || (group->has_counter && !group->has_track))) {
            ensure_track(layout, id);
            needs_any = false;
        }
    }
}

/* Ids must be unique in a file, so one that the system reused is "123", then "123.1". */
static char *spell_id(GHashTable *uses, const int64_t *id)
{
    unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(uses, id));
    g_hash_table_insert(uses, (void *)id, GUINT_TO_POINTER(earlier + 1));
    return earlier > 0 ? g_strdup_printf("%" G_GINT64_FORMAT ".%u", *id, earlier)
                       : g_strdup_printf("%" G_GINT64_FORMAT, *id);
}

/* --- Writing --- */

static void write_samples(const FfExport *export, const GArray *indices)
{
    FfWriter *writer = export->writer;
    const HlSamples *samples = hl_snapshot_get_samples(export->snapshot);
    const uint32_t *index = (const void *)indices->data;
    HlUnit unit = hl_snapshot_get_unit(export->snapshot);
    bool is_timeless = hl_profile_get_duration(export->profile) == 0;

    ff_write_table_start(writer, "samples");
    ff_write_member(writer, "weightType", export->weight_type);
    FF_WRITE_COLUMN (writer, "stack", row, indices->len)
        ff_write_index(writer, export->sample_paths[index[row]], "null");
    /* There, a stretch of time is stamped with its start, and times never go back. */
    bool has_spans = hl_snapshot_get_metric(export->snapshot)->has_spans;
    int64_t time_ns = 0;
    FF_WRITE_COLUMN (writer, "time", row, indices->len) {
        if (is_timeless)
            time_ns = (int64_t)row * TIMELESS_STEP_NS;
        else if (has_spans)
            time_ns = MAX(time_ns, samples->time_ns[index[row]] + 1 - samples->weight[index[row]]);
        else
            time_ns = samples->time_ns[index[row]];
        ff_write_milliseconds(writer, time_ns);
    }
    FF_WRITE_COLUMN (writer, "weight", row, indices->len) {
        if (unit == HL_UNIT_NANOSECONDS || unit == HL_UNIT_MILLIONTHS)
            ff_write_milliseconds(writer, samples->weight[index[row]]);
        else
            ff_write_integer(writer, samples->weight[index[row]]);
    }
    if (unit == HL_UNIT_NANOSECONDS && hl_snapshot_get_metric(export->snapshot)->is_cpu_time) {
        FF_WRITE_COLUMN (writer, "threadCPUDelta", row, indices->len)
            ff_write_integer(writer, samples->weight[index[row]]);
    }
    ff_write_table_end(writer, indices->len);
}

static void write_lifetime(const FfExport *export, const char *start_key, const char *end_key,
                           HlTimeRange lifetime)
{
    ff_write_format(export->writer, "\"%s\":", start_key);
    ff_write_milliseconds(export->writer, lifetime.start_ns);
    ff_write_format(export->writer, ",\"%s\":", end_key);
    if (lifetime.end_ns < hl_profile_get_duration(export->profile))
        ff_write_milliseconds(export->writer, lifetime.end_ns);
    else
        ff_write(export->writer, "null");
    ff_write(export->writer, ",");
}

static void write_thread(const Layout *layout, HlThreadId id, uint32_t index)
{
    const FfExport *export = layout->export;
    FfWriter *writer = export->writer;
    const HlThread *thread = hl_profile_get_thread(export->profile, id);
    const HlProcess *process = hl_profile_get_process(export->profile, thread->process);
    g_autofree char *tid = spell_id(layout->tid_uses, &thread->tid);
    Group *group = get_group(layout, id);
    if (!group->pid) {
        group->pid = spell_id(layout->pid_uses, &process->pid);
        group->thread_index = index;
    }

    ff_write(writer, "{");
    ff_write_member(writer, "name", thread->name);
    ff_write_member(writer, "tid", tid);
    ff_write_member(writer, "processName", process->name);
    ff_write_member(writer, "pid", group->pid);
    write_lifetime(export, "registerTime", "unregisterTime", thread->lifetime);
    write_lifetime(export, "processStartupTime", "processShutdownTime", process->lifetime);
    write_samples(export, layout->tracks[id].samples);
    ff_write_markers(export, layout->tracks[id].markers);
    ff_write_format(writer, "\"processType\":\"default\",\"pausedRanges\":[],\"isMainThread\":%s}",
                    thread->tid == process->pid && group->thread_index == index ? "true" : "false");
}

static void write_counters(const Layout *layout)
{
    const FfExport *export = layout->export;
    const char *comma = "";
    ff_write(export->writer, "\"counters\":[");
    for (HlCounterId id = 0; id < hl_profile_count_counters(export->profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(export->profile, id);
        const Group *group = counter->process == HL_NONE ? NULL : &layout->groups[counter->process];
        if (!group || group->pid) {
            ff_write(export->writer, comma);
            ff_write_counter(export, counter, group ? group->pid : "system",
                             group ? group->thread_index : 0);
            comma = ",";
        }
    }
    ff_write(export->writer, "],");
}

void ff_write_threads(const FfExport *export)
{
    uint32_t n_threads = hl_profile_count_threads(export->profile);
    uint32_t n_processes = hl_profile_count_processes(export->profile);
    g_autofree Track *tracks = g_new0(Track, n_threads);
    g_autofree Group *groups = g_new0(Group, n_processes);
    g_autoptr(GHashTable) pid_uses = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) tid_uses = g_hash_table_new(g_int64_hash, g_int64_equal);
    Layout layout = {export, tracks, groups, pid_uses, tid_uses};
    choose_tracks(&layout);

    ff_write(export->writer, "\"threads\":[");
    for (uint32_t id = 0, index = 0; id < n_threads; id++) {
        if (!tracks[id].samples)
            continue;
        ff_write(export->writer, index > 0 ? "," : "");
        write_thread(&layout, id, index++);
        g_array_unref(tracks[id].samples);
        g_array_unref(tracks[id].markers);
    }
    ff_write(export->writer, "],");
    write_counters(&layout);
    for (HlProcessId id = 0; id < n_processes; id++)
        g_free(groups[id].pid);
}
