/* Keeps the timeline's charts in step with the analysis. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Tracks above and below the viewport are charted too, so that scrolling finds them ready. */
enum {
    SPARE_HEIGHT = 16 * TRACK_HEIGHT
};

void *timeline_create(HlView *view)
{
    Timeline *self = g_new(Timeline, 1);
    *self = (Timeline){.view = view,
                       .analysis = hl_view_get_analysis(view),
                       .axis = hl_time_axis_new(view, 0),
                       .marker = HL_NONE,
                       .detail = g_string_new(NULL),
                       .cursor_ns = -1,
                       .visit.waker = HL_NONE};
    g_autoptr(GVariant) focus =
        g_variant_parse(G_VARIANT_TYPE("(uu)"), hl_view_get_saved_state(view), NULL, NULL, NULL);
    if (focus)
        g_variant_get(focus, "(uu)", &self->focus.kind, &self->focus.id);
    return self;
}

void timeline_destroy(void *state)
{
    Timeline *self = state;
    /* For the next profile of a recording, in which tasks have the same ids. */
    g_autofree char *focus = g_strdup_printf("(%u, %u)", self->focus.kind, self->focus.id);
    hl_view_save_state(self->view, focus);
    g_clear_pointer(&self->charts, charts_free);
    g_clear_pointer(&self->survey, survey_unref);
    hl_time_axis_free(self->axis);
    g_string_free(self->detail, TRUE);
    g_free(self);
}

guint timeline_count_tracks(const Timeline *self)
{
    return self->charts ? self->charts->survey->tracks->len : 0;
}

const Track *timeline_get_track(const Timeline *self, guint index)
{
    return index < timeline_count_tracks(self)
               ? &g_array_index(self->charts->survey->tracks, Track, index)
               : NULL;
}

HlRect timeline_get_track_rect(const Timeline *self, guint index)
{
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    const Track *track = timeline_get_track(self, index);
    return (HlRect){0, HEADER_HEIGHT + track->top - viewport->scroll_y, viewport->width,
                    track_get_height(track)};
}

static void update_legend(Timeline *self)
{
    const Survey *survey = self->charts->survey;
    hl_view_clear_legend(self->view);
    for (HlThreadState state = HL_THREAD_RUNNING; survey->stretches && state <= HL_THREAD_BLOCKED;
         state++)
        hl_view_add_color_legend(self->view, states_get_name(state), states_get_color(state));
    for (HlCategoryId i = 1; i <= MAX_CATEGORIES; i++) {
        HlCategoryId category = i % MAX_CATEGORIES; /* "Other" goes last */
        if (survey->used_categories & (UINT64_C(1) << category))
            hl_view_add_legend(
                self->view,
                hl_profile_get_category_name(hl_snapshot_get_profile(survey->snapshot), category),
                category, 0);
    }
    if (survey->function != HL_NONE)
        hl_view_add_legend(self->view, _("Selection"), HL_CATEGORY_DEFAULT, HL_BOX_SELECTED);
}

typedef struct {
    Survey *survey;
    HlTimeRange time;
    int n_columns;
    double top;
    double bottom;
    bool fits_counters;
    Charts *charts;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    work->charts = charts_new(work->survey, work->time, work->n_columns, work->top, work->bottom,
                              work->fits_counters);
}

static void work_done(void *state, void *data)
{
    Timeline *self = state;
    g_clear_pointer(&self->charts, charts_free);
    self->charts = g_steal_pointer(&((Work *)data)->charts);
    guint n_tracks = timeline_count_tracks(self);
    const Track *last = timeline_get_track(self, n_tracks - 1);
    hl_view_set_content_height(
        self->view, HEADER_HEIGHT + (last ? last->top + track_get_height(last) : 0), HEADER_HEIGHT);
    if (n_tracks > 0)
        hl_view_set_message(self->view, NULL, NULL);
    else
        hl_view_explain_emptiness(self->view);
    update_legend(self);
}

static void work_free(void *data)
{
    Work *work = data;
    survey_unref(work->survey);
    g_clear_pointer(&work->charts, charts_free);
    g_free(work);
}

static void request_charts(Timeline *self)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    Work work = {
        .survey = g_atomic_rc_box_acquire(self->survey),
        .time = hl_analysis_get_visible_time(self->analysis),
        .n_columns = (int)(hl_time_axis_get_width(self->axis) / COLUMN_WIDTH),
        .top = viewport->scroll_y - SPARE_HEIGHT,
        .bottom = viewport->scroll_y + viewport->height + SPARE_HEIGHT,
        .fits_counters = hl_options_get_switch(hl_view_get_options(self->view), FIT_COUNTERS_KEY),
    };
    hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
}

/* Scrolls to a newly selected marker's track, and pans to its time. */
static void follow_marker(Timeline *self)
{
    HlMarkerId id = hl_analysis_get_selected_marker(self->analysis);
    bool is_new = id != self->marker && id != HL_NONE;
    self->marker = id;
    if (!is_new)
        return;
    const HlProfile *profile = hl_snapshot_get_profile(hl_view_get_snapshot(self->view));
    const HlMarker *marker = hl_profile_get_marker(profile, id);
    for (guint i = 0; i < timeline_count_tracks(self); i++) {
        const Track *track = timeline_get_track(self, i);
        if (track_holds_marker(track, id, NULL))
            hl_view_reveal(self->view, HEADER_HEIGHT + track->top, TRACK_HEIGHT);
    }
    hl_time_axis_reveal(self->axis, marker->time);
}

void timeline_update(void *state, HlChanges changes)
{
    Timeline *self = state;
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    if (hl_view_explain_timelessness(self->view))
        return;
    HlFunctionId function = hl_analysis_get_selected_function(self->analysis);
    HlNodeId node = hl_analysis_get_selected_node(self->analysis);
    if (!self->survey || (changes & HL_CHANGE_SAMPLES) || function != self->survey->function ||
        node != self->survey->node) {
        g_clear_pointer(&self->survey, survey_unref);
        self->survey = survey_new(snapshot, function, node);
    }
    follow_marker(self);
    if (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_SELECTION | HL_CHANGE_VISIBLE_TIME |
                   HL_CHANGE_VIEWPORT | HL_CHANGE_OPTIONS))
        request_charts(self);
}
