/* Opens a document's trace, and the files to compare it with, on workers. A task that is cancelled
 * may have outlived its document, so its callback touches nothing. */
#include "analysis/analysis-private.h"
#include "document/document-private.h"
#include "model/profile-private.h"
#include "query/spots.h"

#include <hotloupe-host/saved.h>

/* Names that come within this time, or within that of reading the file, are waited for. So the call
 * tree is built once. Slower ones follow a first picture that shows modules. */
#define LEAST_PATIENCE_US (G_USEC_PER_SEC / 2)

enum {
    TICK_MS = 50,
    UPDATE_US = G_USEC_PER_SEC,
    UPDATE_SPACING = 3, /* so updates take at most a third of the time */
};

static void return_result(GTask *task, void *result, GDestroyNotify free, GError *error)
{
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_pointer(task, result, free);
}

static bool is_cancelled(GAsyncResult *result)
{
    return g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result)));
}

/* --- The trace --- */

typedef struct {
    HlReadSettings settings;
    HlProgress *progress;
    char *location;
    HlSnapshot *swapped; /* if not NULL, no file is read: this comparison's sides change places */
    HlLiveTrace *live;   /* nor then, unless it has been saved at `location` */
    int64_t last_ns;
    bool is_paused; /* it shows nothing later than the earlier trace does */

    /* Of the trace that is read again; else all zeroes. */
    HlQuery earlier;
    GArray *located;
    char *metric; /* of events, which it is read again for; or NULL */
} Opening;

static void opening_free(void *data)
{
    Opening *opening = data;
    hl_read_settings_clear(&opening->settings);
    g_atomic_rc_box_release(opening->progress);
    g_free(opening->location);
    g_free(opening->metric);
    g_clear_pointer(&opening->swapped, hl_snapshot_unref);
    g_clear_pointer(&opening->live, hl_live_trace_unref);
    hl_query_clear(&opening->earlier);
    g_clear_pointer(&opening->located, g_array_unref);
    g_free(opening);
}

static HlSymbolizer *prepare(const Opening *opening, GCancellable *cancellable, GError **error)
{
    g_autoptr(HlProfile) live = NULL;
    const HlProfile *shown = opening->is_paused && opening->earlier.symbols
                                 ? hl_symbols_get_profile(opening->earlier.symbols)
                                 : NULL;
    if (opening->live && !(live = hl_live_trace_dup_profile_as_of(
                               opening->live, shown, opening->last_ns, cancellable, error)))
        return NULL;
    if (live && !opening->location)
        return hl_prepare_symbolizer(&opening->settings, live, opening->located);
    HlSymbolizer *symbolizer =
        hl_read_trace(&opening->settings, opening->location, opening->located, opening->progress,
                      cancellable, error);
    HlProfile *saved = symbolizer ? (HlProfile *)hl_symbolizer_get_profile(symbolizer) : NULL;
    if (saved && live && saved->duration_ns == live->duration_ns &&
        g_str_equal(saved->format, HL_SAVED_FORMAT)) {
        saved->recording = live->recording;
        saved->origin_ns = live->origin_ns;
    }
    return symbolizer;
}

/* `locations` end in NULL. */
static GPtrArray *read_runs(const HlReadSettings *settings, GStrv locations,
                            GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) named = hl_runs_new();
    for (; *locations; locations++) {
        g_autoptr(HlSymbolizer) symbolizer =
            hl_read_trace(settings, *locations, NULL, NULL, cancellable, error);
        if (!symbolizer)
            return NULL;
        g_ptr_array_add(named, hl_name_run(settings, symbolizer, cancellable));
    }
    return g_steal_pointer(&named);
}

static bool has_runs_without_metric(const Opening *opening)
{
    return opening->metric && opening->earlier.comparison &&
           opening->earlier.comparison->kind == HL_BASELINE_FILES;
}

static bool read_runs_again(Opening *opening, GCancellable *cancellable, GError **error)
{
    g_autoptr(HlComparison) old = g_steal_pointer(&opening->earlier.comparison);
    g_autoptr(GPtrArray) sides = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    while (sides->len < 2) {
        const GPtrArray *runs = sides->len == 0 ? old->before : old->after;
        g_auto(GStrv) locations = g_new0(char *, runs->len + 1);
        for (guint i = 0; i < runs->len; i++)
            locations[i] = hl_profile_dup_location(hl_symbols_get_profile(runs->pdata[i]));
        GPtrArray *named = read_runs(&opening->settings, locations, cancellable, error);
        if (!named)
            return false;
        g_ptr_array_add(sides, named);
    }
    opening->earlier.comparison = hl_comparison_new(&(HlComparison){
        HL_BASELINE_FILES, old->scale, .before = sides->pdata[0], .after = sides->pdata[1]});
    return true;
}

static HlSnapshot *open_trace(Opening *opening, GCancellable *cancellable, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(HlSymbolizer) symbolizer = prepare(opening, cancellable, error);
    if (!symbolizer)
        return NULL;
    int64_t reading_us = g_get_monotonic_time() - start_us;
    if (opening->live && opening->earlier.symbols) /* names that are shown must not go again */
        hl_symbolizer_run(symbolizer, cancellable);
    else
        hl_symbolizer_run_for(symbolizer, MAX(reading_us, LEAST_PATIENCE_US), cancellable);
    if (has_runs_without_metric(opening) && !read_runs_again(opening, cancellable, error))
        return NULL;
    return hl_answer_first(symbolizer, opening->earlier.symbols ? &opening->earlier : NULL,
                           opening->metric, cancellable, error);
}

static void open_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Opening *opening = data;
    GError *error = NULL;
    HlSnapshot *snapshot = opening->swapped
                               ? hl_snapshot_new_swapped(opening->swapped, cancellable, &error)
                               : open_trace(opening, cancellable, &error);
    return_result(task, snapshot, (GDestroyNotify)hl_snapshot_unref, error);
}

/* The saved filter is one step of the history, so that it can be undone. */
static void take_saved_work(HlAnalysis *analysis, const HlSavedWork *work)
{
    GPtrArray *filters = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(filters, hl_filter_new());
    if (work->filter->len > 0)
        g_ptr_array_add(filters, g_ptr_array_ref(work->filter));
    hl_analysis_set_filter_history(analysis, filters, filters->len - 1);
}

static HlAnalysis *make_analysis(const HlDocument *self, const Opening *opening,
                                 HlSnapshot *snapshot)
{
    HlAnalysis *analysis = hl_analysis_new(snapshot);
    const HlSavedWork *work = hl_profile_get_saved_work(hl_snapshot_get_profile(snapshot));
    if (opening->earlier.symbols) {
        hl_analysis_carry_over(analysis, self->analysis, has_runs_without_metric(opening));
        return analysis;
    }
    if (work && !opening->swapped)
        take_saved_work(analysis, work);
    for (guint i = 0; work && i < work->spots->len; i++)
        g_ptr_array_add(analysis->marked_spots, hl_spot_copy(work->spots->pdata[i]));
    return analysis;
}

/* Whether the user is in the middle of something, or has changed what the update was made for. */
static bool is_overtaken(HlAnalysis *analysis, const Opening *opening)
{
    HlQuery asked = opening->earlier;
    asked.symbols = analysis->query.symbols;
    return analysis->n_holds > 0 || hl_queries_compare(&asked, &analysis->query);
}

static void on_opened(GObject *source, GAsyncResult *result, void *data);

static gboolean offer_again(void *task)
{
    on_opened(NULL, task, g_object_get_data(task, "document"));
    return G_SOURCE_REMOVE;
}

static void on_opened(GObject *source, GAsyncResult *result, void *data)
{
    if (is_cancelled(result))
        return;
    g_autoptr(HlDocument) self = g_object_ref(data);
    const Opening *opening = g_task_get_task_data(G_TASK(result));
    /* No update follows a recording's last one, so that waits for the holds to end. */
    if (opening->live && !self->following.live && self->analysis && self->analysis->n_holds > 0) {
        g_object_set_data(G_OBJECT(result), "document", self);
        g_timeout_add_full(G_PRIORITY_DEFAULT, TICK_MS, offer_again, g_object_ref(result),
                           g_object_unref);
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSnapshot) snapshot = g_task_propagate_pointer(G_TASK(result), &error);
    if (!snapshot) {
        self->following.is_paused = self->following.live != NULL;
        hl_document_cancel_opening(self);
        g_signal_emit_by_name(self, "failed", error);
        return;
    }
    bool advances =
        opening->live && opening->earlier.symbols &&
        hl_profiles_are_of_one_recording(hl_snapshot_get_profile(snapshot),
                                         hl_symbols_get_profile(opening->earlier.symbols));
    if (advances && self->following.live && is_overtaken(self->analysis, opening)) {
        g_clear_object(&self->opening_trace);
        self->following.shown_ns = -1;
        return;
    }
    hl_cancel_and_clear(&self->lookups);
    self->lookups = g_steal_pointer(&self->opening_trace);
    self->is_reloaded = opening->earlier.symbols != NULL;
    if (!self->is_reloaded)
        hl_document_cancel_runs(self);
    g_free(self->location);
    self->location = opening->location ? g_strdup(opening->location)
                                       : hl_profile_dup_location(hl_snapshot_get_profile(snapshot));
    g_clear_pointer(&self->opening, g_free);
    if (advances) {
        HlAnalysis *analysis = g_object_ref(self->analysis);
        g_signal_handlers_disconnect_by_data(analysis, self);
        hl_analysis_advance(analysis, snapshot);
        hl_document_take_analysis(self, analysis);
    } else {
        hl_document_take_analysis(self, make_analysis(self, opening, snapshot));
    }
    g_object_notify(G_OBJECT(self), "location");
    if (advances)
        g_signal_emit_by_name(self, "advanced");
    else
        g_object_notify(G_OBJECT(self), "analysis");
    g_object_notify(G_OBJECT(self), "opening");
}

/* Takes over what `wanted` holds. */
static void start_opening(HlDocument *self, Opening wanted)
{
    if (self->following.live && (!wanted.live || wanted.location)) {
        hl_document_unfollow(self);
        g_object_notify(G_OBJECT(self), "is-live");
    }
    hl_cancel_and_clear(&self->opening_trace);
    self->opening_trace = g_cancellable_new();
    g_atomic_rc_box_release(self->progress);
    self->progress = g_atomic_rc_box_new0(HlProgress);
    wanted.progress = g_atomic_rc_box_acquire(self->progress);
    wanted.settings = hl_read_settings_copy(&self->settings);
    g_free(self->opening);
    self->opening = wanted.live && wanted.earlier.symbols ? NULL : g_strdup(wanted.location);

    g_autoptr(GTask) task = g_task_new(NULL, self->opening_trace, on_opened, self);
    g_task_set_task_data(task, g_memdup2(&wanted, sizeof wanted), opening_free);
    g_task_run_in_thread(task, open_in_thread);
    g_object_notify(G_OBJECT(self), "opening");
}

void hl_document_open(HlDocument *self, const char *location)
{
    /* A pipe cannot be read again once its events are wanted. */
    g_autofree char *file = hl_location_dup_file(location);
    hl_document_set_depth(self, HL_READ_USUAL, NULL);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        hl_document_set_depth(self, HL_READ_EVENTS, NULL);
    start_opening(self, (Opening){.location = g_strdup(location)});
}

static void open_again(HlDocument *self, Opening wanted)
{
    if (self->analysis) {
        wanted.earlier = hl_query_copy(hl_analysis_get_query(self->analysis));
        wanted.located = hl_symbolizer_list_located(self->symbolizer);
    }
    start_opening(self, wanted);
}

static bool reload(HlDocument *self, const char *metric)
{
    const HlProfile *profile = self->analysis ? hl_symbolizer_get_profile(self->symbolizer) : NULL;
    const char *path = profile ? hl_profile_get_path(profile) : NULL;
    if (!path || self->following.live || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    open_again(self,
               (Opening){.location = hl_profile_dup_location(profile), .metric = g_strdup(metric)});
    return true;
}

bool hl_document_reload(HlDocument *self)
{
    return reload(self, NULL);
}

bool hl_document_read_events(HlDocument *self, const char *metric)
{
    g_return_val_if_fail(self->analysis, false);
    bool is_under_way = self->opening && self->settings.depth == HL_READ_EVENTS;
    if (!metric && (is_under_way ||
                    !hl_profile_has_unread_events(hl_symbolizer_get_profile(self->symbolizer))))
        return true;
    if (self->opening && !g_str_equal(self->opening, self->location))
        return false; /* the user has asked for another trace */
    hl_document_set_depth(self, HL_READ_EVENTS, metric);
    return reload(self, metric);
}

void hl_document_swap_sides(HlDocument *self)
{
    HlSnapshot *snapshot = self->analysis ? hl_analysis_get_snapshot(self->analysis) : NULL;
    const HlComparison *comparison = snapshot ? hl_snapshot_get_query(snapshot)->comparison : NULL;
    if (!comparison || comparison->before->len == 0)
        return;
    const HlProfile *first = hl_symbols_get_profile(comparison->before->pdata[0]);
    start_opening(self, (Opening){.location = hl_profile_dup_location(first),
                                  .swapped = hl_snapshot_ref(snapshot)});
}

void hl_document_cancel_opening(HlDocument *self)
{
    hl_cancel_and_clear(&self->opening_trace);
    g_clear_pointer(&self->opening, g_free);
    g_object_notify(G_OBJECT(self), "opening");
}

/* --- A recording that is under way --- */

/* The first picture is of a new trace. Later ones take over from it. */
static void show_live(HlDocument *self, const char *location)
{
    HlFollowing *following = &self->following;
    Opening wanted = {.location = g_strdup(location),
                      .live = hl_live_trace_ref(following->live),
                      .last_ns = following->last_ns,
                      .is_paused = following->is_paused};
    if (!following->is_paused || following->version == 0)
        following->version = hl_live_trace_get_status(following->live).version;
    following->shown_ns = following->last_ns;
    following->started_us = g_get_monotonic_time();
    following->due_us = 0;
    bool is_shown =
        self->analysis &&
        hl_live_trace_made(following->live, hl_symbolizer_get_profile(self->symbolizer));
    (is_shown ? open_again : start_opening)(self, wanted);
}

static gboolean on_tick(void *data)
{
    HlDocument *self = data;
    HlFollowing *following = &self->following;
    int64_t now_us = g_get_monotonic_time();
    if (self->opening_trace || (self->analysis && self->analysis->n_holds > 0))
        return G_SOURCE_CONTINUE;
    if (following->due_us == 0 && following->version > 0)
        following->due_us = following->started_us +
                            MAX(UPDATE_US, (now_us - following->started_us) * UPDATE_SPACING);
    uint64_t version = hl_live_trace_get_status(following->live).version;
    if (version > 0 &&
        (following->shown_ns != following->last_ns ||
         (!following->is_paused && version != following->version && now_us >= following->due_us)))
        show_live(self, NULL);
    return G_SOURCE_CONTINUE;
}

void hl_document_follow(HlDocument *self, HlLiveTrace *live)
{
    hl_document_cancel_opening(self);
    hl_document_unfollow(self);
    self->following = (HlFollowing){hl_live_trace_ref(live), g_timeout_add(TICK_MS, on_tick, self)};
    g_object_notify(G_OBJECT(self), "is-live");
}

HlLiveTrace *hl_document_get_live(HlDocument *self)
{
    return self->following.live;
}

void hl_document_pause(HlDocument *self, bool is_paused)
{
    self->following.is_paused = is_paused && self->following.live;
}

void hl_document_watch(HlDocument *self, int64_t last_ns)
{
    self->following.last_ns = self->following.live ? last_ns : 0;
}

int64_t hl_document_get_watched(HlDocument *self)
{
    return self->following.live ? self->following.last_ns : 0;
}

void hl_document_stop_following(HlDocument *self, const char *location)
{
    if (!self->following.live)
        return;
    self->following.last_ns = 0;
    self->following.is_paused = false;
    if (location || hl_live_trace_get_status(self->following.live).version > 0)
        show_live(self, location);
    hl_document_unfollow(self);
    g_object_notify(G_OBJECT(self), "is-live");
}

/* --- Files to compare with --- */

typedef struct {
    HlReadSettings settings;
    GStrv locations;
    bool is_baseline;
} Runs;

static void runs_free(void *data)
{
    Runs *runs = data;
    hl_read_settings_clear(&runs->settings);
    g_strfreev(runs->locations);
    g_free(runs);
}

static void read_runs_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    const Runs *runs = data;
    GError *error = NULL;
    GPtrArray *named = read_runs(&runs->settings, runs->locations, cancellable, &error);
    return_result(task, named, (GDestroyNotify)g_ptr_array_unref, error);
}

static void on_runs_read(GObject *source, GAsyncResult *result, void *data)
{
    if (is_cancelled(result))
        return;
    g_autoptr(HlDocument) self = g_object_ref(data);
    const Runs *runs = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) named = g_task_propagate_pointer(G_TASK(result), &error);
    const HlComparison *old = hl_analysis_get_query(self->analysis)->comparison;
    HlComparison wanted = old && old->kind == HL_BASELINE_FILES ? *old : (HlComparison){0};
    *(runs->is_baseline ? &wanted.before : &wanted.after) = named;
    if (named && wanted.before)
        hl_analysis_compare(self->analysis, &wanted);
    hl_document_cancel_runs(self);
    if (error)
        g_signal_emit_by_name(self, "failed", error);
}

void hl_document_compare_files(HlDocument *self, const char *const *locations, bool is_baseline)
{
    g_return_if_fail(self->analysis != NULL);
    Runs runs = {hl_read_settings_copy(&self->settings), g_strdupv((char **)locations),
                 is_baseline};
    if (!runs.settings.event_metrics)
        runs.settings.depth = HL_READ_USUAL;
    hl_cancel_and_clear(&self->opening_runs);
    self->opening_runs = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(NULL, self->opening_runs, on_runs_read, self);
    g_task_set_task_data(task, g_memdup2(&runs, sizeof runs), runs_free);
    g_task_run_in_thread(task, read_runs_in_thread);
    g_object_notify(G_OBJECT(self), "is-reading-runs");
}

void hl_document_cancel_runs(HlDocument *self)
{
    hl_cancel_and_clear(&self->opening_runs);
    g_object_notify(G_OBJECT(self), "is-reading-runs");
}
