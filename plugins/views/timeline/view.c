/* Keeps the timeline's charts in step with the analysis, and maps between time and position. */
#include "timeline.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Tracks above and below the viewport are charted too, so that scrolling finds them ready. */
enum {
    SPARE_TRACKS = 16
};

void *timeline_create(HlView *view)
{
    Timeline *self = g_new(Timeline, 1);
    *self = (Timeline){
        .view = view, .analysis = hl_view_get_analysis(view), .detail = g_string_new(NULL)};
    return self;
}

void timeline_destroy(void *state)
{
    Timeline *self = state;
    g_clear_pointer(&self->charts, charts_free);
    g_clear_pointer(&self->survey, survey_unref);
    g_string_free(self->detail, TRUE);
    g_free(self);
}

double timeline_get_chart_width(const Timeline *self)
{
    return fmax(hl_view_get_viewport(self->view)->width - NAMES_WIDTH - RIGHT_MARGIN, COLUMN_WIDTH);
}

double timeline_get_x(const Timeline *self, int64_t time_ns)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    return NAMES_WIDTH + timeline_get_chart_width(self) * (double)(time_ns - visible.start_ns) /
                             (double)MAX(visible.end_ns - visible.start_ns, 1);
}

int64_t timeline_get_time(const Timeline *self, double x)
{
    HlTimeRange visible = hl_analysis_get_visible_time(self->analysis);
    double along = (x - NAMES_WIDTH) / timeline_get_chart_width(self);
    if (along >= 1)
        return visible.end_ns;
    return visible.start_ns +
           (int64_t)(fmax(along, 0) * (double)(visible.end_ns - visible.start_ns));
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
    return (HlRect){0, HEADER_HEIGHT + (double)index * TRACK_HEIGHT - viewport->scroll_y,
                    viewport->width, TRACK_HEIGHT};
}

static void update_legend(Timeline *self)
{
    const Survey *survey = self->charts->survey;
    hl_view_clear_legend(self->view);
    for (HlCategoryId i = 1; i <= MAX_CATEGORIES; i++) {
        HlCategoryId category = i % MAX_CATEGORIES; /* "Other" goes last */
        if (survey->used_categories & (1U << category))
            hl_view_add_legend(
                self->view,
                hl_profile_get_category_name(hl_snapshot_get_profile(survey->snapshot), category),
                category, 0);
    }
    if (survey->function != HL_NONE)
        hl_view_add_legend(self->view, _("Selection"), HL_CATEGORY_DEFAULT, HL_BOX_SELECTED);
}

typedef struct {
    Charts wanted; /* holds a reference to its survey, and no levels */
    Charts *charts;
} Work;

static void work_run(void *data, GCancellable *cancellable)
{
    Work *work = data;
    const Charts *wanted = &work->wanted;
    work->charts = charts_new(wanted->survey, wanted->time, wanted->n_columns, wanted->first_track,
                              wanted->n_tracks);
}

static void work_done(void *state, void *data)
{
    Timeline *self = state;
    g_clear_pointer(&self->charts, charts_free);
    self->charts = g_steal_pointer(&((Work *)data)->charts);
    guint n_tracks = timeline_count_tracks(self);
    hl_view_set_content_height(self->view, HEADER_HEIGHT + (double)n_tracks * TRACK_HEIGHT,
                               HEADER_HEIGHT);
    if (n_tracks > 0)
        hl_view_set_message(self->view, NULL, NULL);
    else
        hl_view_explain_emptiness(self->view);
    update_legend(self);
}

static void work_free(void *data)
{
    Work *work = data;
    survey_unref(work->wanted.survey);
    g_clear_pointer(&work->charts, charts_free);
    g_free(work);
}

static void request_charts(Timeline *self)
{
    static const HlJob job = {sizeof job, work_run, work_done, work_free};
    const HlViewport *viewport = hl_view_get_viewport(self->view);
    Work work = {
        .wanted = {
            .survey = g_atomic_rc_box_acquire(self->survey),
            .time = hl_analysis_get_visible_time(self->analysis),
            .n_columns = (int)(timeline_get_chart_width(self) / COLUMN_WIDTH),
            .first_track = (guint)fmax(viewport->scroll_y / TRACK_HEIGHT - SPARE_TRACKS, 0),
            .n_tracks = (guint)(viewport->height / TRACK_HEIGHT) + 2 * SPARE_TRACKS,
        }};
    hl_view_start_job(self->view, &job, g_memdup2(&work, sizeof work));
}

void timeline_update(void *state, HlChanges changes)
{
    Timeline *self = state;
    HlSnapshot *snapshot = hl_view_get_snapshot(self->view);
    if (hl_profile_get_duration(hl_snapshot_get_profile(snapshot)) == 0 &&
        hl_snapshot_get_metric(snapshot)->count > 0) {
        hl_view_set_message(
            self->view, _("This profile has no times"),
            _("It holds only sums. For a timeline, open the recording that it was made from."));
        return;
    }
    if (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_SELECTION)) {
        g_clear_pointer(&self->survey, survey_unref);
        self->survey = survey_new(snapshot, hl_analysis_get_selected_function(self->analysis),
                                  hl_analysis_get_selected_node(self->analysis));
    }
    if (self->survey && (changes & (HL_CHANGE_SAMPLES | HL_CHANGE_SELECTION |
                                    HL_CHANGE_VISIBLE_TIME | HL_CHANGE_VIEWPORT)))
        request_charts(self);
}
