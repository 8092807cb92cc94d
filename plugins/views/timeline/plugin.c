/* Describes the timeline to its host, and gives it as a table: one row for each thread. */
#include "frame-list.h"
#include "timeline.h"

#include <glib/gi18n-lib.h>

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "process", _("Process"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "pid", _("PID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    static const char *const keys[] = {[HL_THREAD_RUNNING] = "running",
                                       [HL_THREAD_READY] = "ready",
                                       [HL_THREAD_BLOCKED] = "blocked"};
    bool has_states = hl_profile_get_schedule(profile, 0) != NULL;
    for (HlThreadState state = HL_THREAD_RUNNING; has_states && state <= HL_THREAD_BLOCKED; state++)
        hl_table_add_column(table, keys[state], states_get_name(state), HL_COLUMN_DURATION);

    g_autoptr(GArray) tracks = tracks_list(snapshot);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = &g_array_index(tracks, Track, i);
        if (track->kind != TRACK_THREAD)
            continue;
        const HlProcess *process = hl_profile_get_process(profile, track->process);
        const HlThread *thread = hl_profile_get_thread(profile, track->id);
        hl_table_add_row(table, track_get_subject(track));
        hl_table_add_text(table, process->name);
        hl_table_add_number(table, process->pid);
        hl_table_add_text(table, thread->name);
        hl_table_add_number(table, thread->tid);
        hl_table_add_number(table, track->total);
        int64_t sums[HL_THREAD_BLOCKED + 1] = {0};
        if (has_states)
            states_sum(hl_profile_get_schedule(profile, track->id),
                       hl_snapshot_get_samples(snapshot)->span, sums);
        for (HlThreadState state = HL_THREAD_RUNNING; has_states && state <= HL_THREAD_BLOCKED;
             state++)
            hl_table_add_number(table, sums[state]);
    }
    return table;
}

static bool has_counters(HlSnapshot *snapshot)
{
    return hl_profile_count_counters(hl_snapshot_get_profile(snapshot)) > 0;
}

static const HlOption fit_counters = {
    .size = sizeof fit_counters,
    .key = FIT_COUNTERS_KEY,
    .label = N_("Fit Counters"),
    .type = HL_OPTION_SWITCH,
    .applies = has_counters,
    .description = N_("Scales each counter to its own range, and not from zero"),
};

static bool has_frames(HlSnapshot *snapshot)
{
    return hl_profile_find_frame_marker(hl_snapshot_get_profile(snapshot)) != NULL;
}

static const HlOption fps = {
    .size = sizeof fps,
    .key = "fps",
    .label = N_("Frames a second"),
    .type = HL_OPTION_NUMBER,
    .initial = G_STRINGIFY(FRAMES_USUAL_FPS),
    .largest = 10000,
    .applies = has_frames,
    .description = N_("Frames that are too slow for this rate are colored"),
};

static const HlAction go_to_waker = {sizeof go_to_waker, "go-to-waker", N_("Go to the Waker"), NULL,
                                     'g'};

static const HlViewType view = {
    .size = sizeof view,
    .id = "timeline",
    .name = N_("Timeline"),
    .description = N_("When each thread ran"),
    .options = (const HlOption *const[]){&fit_counters, &fps, NULL},
    .actions = (const HlAction *const[]){&go_to_waker, HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = timeline_create,
    .destroy = timeline_destroy,
    .update = timeline_update,
    .draw = timeline_draw,
    .event = timeline_handle_event,
    .hit_test = timeline_hit_test,
    .get_focus = timeline_get_focus,
    .activate = timeline_activate,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "timeline",
    .name = N_("Timeline"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
