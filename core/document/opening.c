/* Opens a document's trace, and the files to compare it with, on workers. A task that is cancelled
 * may have outlived its document, so its callback touches nothing. */
#include "analysis/analysis-private.h"
#include "document/document-private.h"
#include "query/spots.h"

#include <hotloupe-host/saved.h>

/* Names that come within this time, or within that of reading the file, are waited for. So the call
 * tree is built once. Slower ones follow a first picture that shows modules. */
#define LEAST_PATIENCE_US (G_USEC_PER_SEC / 2)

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
    HlProfile *profile;  /* if not NULL, no file is read */
    HlSnapshot *swapped; /* nor then: this comparison's sides change places */

    /* Of the trace that is read again; else all zeroes. */
    HlQuery earlier;
    GArray *located;
} Opening;

static void opening_free(void *data)
{
    Opening *opening = data;
    hl_read_settings_clear(&opening->settings);
    g_atomic_rc_box_release(opening->progress);
    g_free(opening->location);
    g_clear_pointer(&opening->profile, hl_profile_unref);
    g_clear_pointer(&opening->swapped, hl_snapshot_unref);
    hl_query_clear(&opening->earlier);
    g_clear_pointer(&opening->located, g_array_unref);
    g_free(opening);
}

static HlSnapshot *open_trace(const Opening *opening, GCancellable *cancellable, GError **error)
{
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(HlSymbolizer) symbolizer =
        opening->profile
            ? hl_prepare_symbolizer(&opening->settings, opening->profile, opening->located)
            : hl_read_trace(&opening->settings, opening->location, opening->located,
                            opening->progress, cancellable, error);
    if (!symbolizer)
        return NULL;
    int64_t reading_us = g_get_monotonic_time() - start_us;
    hl_symbolizer_run_for(symbolizer, MAX(reading_us, LEAST_PATIENCE_US), cancellable);
    return hl_answer_first(symbolizer, opening->earlier.symbols ? &opening->earlier : NULL,
                           cancellable, error);
}

static void open_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    const Opening *opening = data;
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
        hl_analysis_carry_over(analysis, self->analysis);
        return analysis;
    }
    if (work && !opening->swapped)
        take_saved_work(analysis, work);
    for (guint i = 0; work && i < work->spots->len; i++)
        g_ptr_array_add(analysis->marked_spots, hl_spot_copy(work->spots->pdata[i]));
    return analysis;
}

static void on_opened(GObject *source, GAsyncResult *result, void *data)
{
    if (is_cancelled(result))
        return;
    g_autoptr(HlDocument) self = g_object_ref(data);
    const Opening *opening = g_task_get_task_data(G_TASK(result));
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSnapshot) snapshot = g_task_propagate_pointer(G_TASK(result), &error);
    if (!snapshot) {
        hl_document_cancel_opening(self);
        g_signal_emit_by_name(self, "failed", error);
        return;
    }
    hl_cancel_and_clear(&self->lookups);
    self->lookups = g_steal_pointer(&self->opening_trace);
    self->is_reloaded = opening->earlier.symbols != NULL;
    if (!self->is_reloaded)
        hl_document_cancel_runs(self);
    g_free(self->location);
    self->location = g_strdup(opening->location);
    g_clear_pointer(&self->opening, g_free);
    hl_document_take_analysis(self, make_analysis(self, opening, snapshot));
    g_object_notify(G_OBJECT(self), "location");
    g_object_notify(G_OBJECT(self), "analysis");
    g_object_notify(G_OBJECT(self), "opening");
}

/* Takes over what `wanted` holds. */
static void start_opening(HlDocument *self, Opening wanted)
{
    hl_cancel_and_clear(&self->opening_trace);
    self->opening_trace = g_cancellable_new();
    g_atomic_rc_box_release(self->progress);
    self->progress = g_atomic_rc_box_new0(HlProgress);
    wanted.progress = g_atomic_rc_box_acquire(self->progress);
    wanted.settings = hl_read_settings_copy(&self->settings);
    g_free(self->opening);
    self->opening = wanted.profile ? NULL : g_strdup(wanted.location);

    g_autoptr(GTask) task = g_task_new(NULL, self->opening_trace, on_opened, self);
    g_task_set_task_data(task, g_memdup2(&wanted, sizeof wanted), opening_free);
    g_task_run_in_thread(task, open_in_thread);
    g_object_notify(G_OBJECT(self), "opening");
}

void hl_document_open(HlDocument *self, const char *location)
{
    start_opening(self, (Opening){.location = g_strdup(location)});
}

static void open_again(HlDocument *self, char *location, HlProfile *profile)
{
    Opening wanted = {.location = location, .profile = profile};
    if (self->analysis) {
        wanted.earlier = hl_query_copy(hl_analysis_get_query(self->analysis));
        wanted.located = hl_symbolizer_list_located(self->symbolizer);
    }
    start_opening(self, wanted);
}

bool hl_document_reload(HlDocument *self)
{
    const HlProfile *profile = self->analysis ? hl_symbolizer_get_profile(self->symbolizer) : NULL;
    const char *path = profile ? hl_profile_get_path(profile) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    open_again(self, hl_profile_dup_location(profile), NULL);
    return true;
}

void hl_document_replace_profile(HlDocument *self, HlProfile *profile)
{
    open_again(self, hl_profile_dup_location(profile), hl_profile_ref(profile));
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
    g_autoptr(GPtrArray) named = hl_runs_new();
    GError *error = NULL;
    for (char **location = runs->locations; *location && !error; location++) {
        g_autoptr(HlSymbolizer) symbolizer =
            hl_read_trace(&runs->settings, *location, NULL, NULL, cancellable, &error);
        if (symbolizer)
            g_ptr_array_add(named, hl_name_run(&runs->settings, symbolizer, cancellable));
    }
    return_result(task, error ? NULL : g_steal_pointer(&named), (GDestroyNotify)g_ptr_array_unref,
                  error);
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
