/* Keeps the user's question, has a worker answer it, and tells the views. */
#include "base/jobs.h"
#include "query/query-private.h"
#include "query/symbol-loader.h"

#include <hotloupe-host/analysis.h>
#include <hotloupe-host/saved.h>

enum {
    MAX_HISTORY = 200
};

typedef struct {
    HlFunctionId function;
    GArray *path; /* or NULL */
    HlTimeRange range;
    HlMarkerId marker;
    HlSpot
        *spot; /* or NULL; it changes in place, so that Back leads to where a function was left */
} Selection;

typedef struct {
    GPtrArray *entries; /* never empty */
    guint current;
} History;

/* The last snapshot that a worker made, for the next query to build on. Only one query runs at a
 * time, and nothing else touches this. */
typedef struct {
    HlSnapshot *snapshot;
} Latest;

struct _HlAnalysis {
    GObject parent;
    HlQuery query;
    HlSnapshot *snapshot;
    Latest *latest;
    HlJobs *jobs;
    HlChanges unannounced;

    History histories[2]; /* by HlHistoryKind: of filters, and of Selection */
    HlNodeId selected_node;
    HlTimeRange selected_range; /* runs ahead of the history during a drag */
    HlTimeRange visible_time;
    GPtrArray *marked_spots;
    HlCodeScope code_scope;

    HlSymbolLoader *loader; /* or NULL */
};

G_DEFINE_FINAL_TYPE(HlAnalysis, hl_analysis, G_TYPE_OBJECT)

static guint changed_signal;
static guint failed_signal;

static void announce(HlAnalysis *self, HlChanges changes)
{
    g_signal_emit(self, changed_signal, 0, changes);
}

static void *get_current(HlAnalysis *self, HlHistoryKind kind)
{
    return self->histories[kind].entries->pdata[self->histories[kind].current];
}

static void remember(HlAnalysis *self, HlHistoryKind kind, void *entry)
{
    History *history = &self->histories[kind];
    g_ptr_array_set_size(history->entries, (int)MIN(history->current + 1, history->entries->len));
    g_ptr_array_add(history->entries, entry);
    if (history->entries->len > MAX_HISTORY)
        g_ptr_array_remove_index(history->entries, 0);
    history->current = history->entries->len - 1;
}

static bool equal_ranges(HlTimeRange a, HlTimeRange b)
{
    return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* --- Queries --- */

typedef struct {
    HlQuery query;
    Latest *latest;
    HlSnapshot *answer;
    GError *error;
} Question;

static void latest_clear(void *data)
{
    hl_snapshot_unref(((Latest *)data)->snapshot);
}

static void question_run(void *data, GCancellable *cancellable)
{
    Question *question = data;
    Latest *latest = question->latest;
    question->answer =
        hl_snapshot_new(&question->query, latest->snapshot, cancellable, &question->error);
    if (question->answer) {
        hl_snapshot_unref(latest->snapshot);
        latest->snapshot = hl_snapshot_ref(question->answer);
    }
}

static void find_selected_node(HlAnalysis *self)
{
    const Selection *selection = get_current(self, HL_HISTORY_SELECTION);
    self->selected_node =
        selection->path ? hl_snapshot_find_path(self->snapshot, selection->path) : HL_NONE;
}

/* Goes back to the filter of the last answer, and forgets the one that failed. */
static void withdraw_filter(HlAnalysis *self)
{
    History *history = &self->histories[HL_HISTORY_FILTER];
    GPtrArray *good = self->snapshot->query.filter;
    g_ptr_array_remove_index(history->entries, history->current);
    if (!g_ptr_array_find(history->entries, good, &history->current))
        g_ptr_array_insert(history->entries, (int)history->current, g_ptr_array_ref(good));
    g_ptr_array_unref(self->query.filter);
    self->query.filter = g_ptr_array_ref(good);
}

/* The same for a baseline, or for a metric that the baseline lacks. */
static void withdraw_comparison(HlAnalysis *self, const HlQuery *failed)
{
    const HlQuery *good = &self->snapshot->query;
    if (!failed->comparison || failed->comparison != self->query.comparison)
        return;
    hl_comparison_unref(self->query.comparison);
    self->query.comparison = good->comparison ? hl_comparison_ref(good->comparison) : NULL;
    self->query.metric = good->metric;
    self->query.count = good->count;
}

static void question_done(void *state, void *data)
{
    HlAnalysis *self = state;
    Question *question = data;
    if (!question->answer) {
        if (question->query.filter == self->query.filter &&
            self->query.filter != self->snapshot->query.filter)
            withdraw_filter(self);
        withdraw_comparison(self, &question->query);
        g_signal_emit(self, failed_signal, 0, question->error);
        return;
    }
    g_autoptr(HlSnapshot) before = self->snapshot;
    self->snapshot = g_steal_pointer(&question->answer);
    self->unannounced = hl_snapshot_compare(before, self->snapshot);
    if (self->unannounced & HL_CHANGE_TREE) {
        find_selected_node(self);
        self->unannounced |= HL_CHANGE_SELECTION;
    }
    if (self->loader && (self->unannounced & HL_CHANGE_SAMPLES))
        hl_symbol_loader_plan_downloads(self->loader);
    HlTimeRange span = hl_snapshot_get_samples(self->snapshot)->span;
    if (!equal_ranges(span, hl_snapshot_get_samples(before)->span)) {
        self->visible_time = span;
        self->unannounced |= HL_CHANGE_VISIBLE_TIME;
    }
}

static void on_job_finished(void *owner)
{
    HlAnalysis *self = owner;
    HlChanges changes = self->unannounced;
    self->unannounced = 0;
    announce(self, changes);
}

static void question_free(void *data)
{
    Question *question = data;
    hl_query_clear(&question->query);
    g_atomic_rc_box_release_full(question->latest, latest_clear);
    g_clear_pointer(&question->answer, hl_snapshot_unref);
    g_clear_error(&question->error);
    g_free(question);
}

static void ask(HlAnalysis *self)
{
    static const HlJob job = {sizeof job, question_run, question_done, question_free};
    Question question = {hl_query_copy(&self->query), g_atomic_rc_box_acquire(self->latest)};
    hl_jobs_start(self->jobs, &job, self, g_memdup2(&question, sizeof question));
    announce(self, 0);
}

HlSnapshot *hl_analysis_get_snapshot(HlAnalysis *analysis)
{
    return analysis->snapshot;
}

const HlQuery *hl_analysis_get_query(HlAnalysis *analysis)
{
    return &analysis->query;
}

bool hl_analysis_is_busy(HlAnalysis *analysis)
{
    return hl_jobs_are_busy(analysis->jobs);
}

void hl_analysis_set_metric(HlAnalysis *analysis, HlMetricId metric, bool count)
{
    g_return_if_fail(metric <
                     hl_profile_count_metrics(hl_snapshot_get_profile(analysis->snapshot)));
    analysis->query.metric = metric;
    analysis->query.count = count;
    ask(analysis);
}

void hl_analysis_set_search(HlAnalysis *analysis, GRegex *search)
{
    g_autoptr(GRegex) before = analysis->query.search;
    analysis->query.search = search ? g_regex_ref(search) : NULL;
    if (search != before)
        ask(analysis);
}

void hl_analysis_set_comparison(HlAnalysis *analysis, HlComparison *comparison)
{
    g_autoptr(HlComparison) before = analysis->query.comparison;
    analysis->query.comparison = comparison ? hl_comparison_ref(comparison) : NULL;
    ask(analysis);
}

void hl_analysis_mark(HlAnalysis *analysis, const char *pattern, HlCategoryId color)
{
    g_autoptr(GPtrArray) before = analysis->query.marks;
    guint index = 0;
    while (index < before->len &&
           !g_str_equal(((HlStep *)before->pdata[index])->pattern, pattern ? pattern : ""))
        index++;
    g_autoptr(GPtrArray) others =
        pattern ? hl_filter_replace(before, index, NULL) : hl_filter_new();
    HlStep mark = {sizeof mark, .pattern = pattern, .number = color};
    analysis->query.marks = hl_filter_replace(
        others, G_MAXUINT, pattern && color != HL_CATEGORY_DEFAULT ? &mark : NULL);
    ask(analysis);
}

static void apply_filter(HlAnalysis *self)
{
    g_ptr_array_unref(self->query.filter);
    self->query.filter = g_ptr_array_ref(get_current(self, HL_HISTORY_FILTER));
    self->query.preview = (HlTimeRange){0, 0};
    ask(self);
}

void hl_analysis_set_filter(HlAnalysis *analysis, GPtrArray *filter)
{
    remember(analysis, HL_HISTORY_FILTER, g_ptr_array_ref(filter));
    apply_filter(analysis);
}

void hl_analysis_add_step(HlAnalysis *analysis, const HlStep *step)
{
    g_autoptr(GPtrArray) filter = hl_filter_replace(analysis->query.filter, G_MAXUINT, step);
    hl_analysis_set_filter(analysis, filter);
    if (step->kind == HL_STEP_TIME)
        hl_analysis_select_range(analysis, (HlTimeRange){0, 0}, false);
}

/* --- Symbols --- */

static void take_symbols(HlAnalysis *self, HlSymbols *symbols)
{
    if (!symbols) {
        announce(self, 0);
        return;
    }
    hl_symbols_unref(self->query.symbols);
    self->query.symbols = hl_symbols_ref(symbols);
    ask(self);
}

void hl_analysis_load_symbols(HlAnalysis *analysis, HlSymbolizer *symbolizer)
{
    if (!analysis->loader)
        analysis->loader = hl_symbol_loader_new(analysis, symbolizer, take_symbols);
    hl_symbol_loader_look_up(analysis->loader);
    announce(analysis, 0);
}

void hl_analysis_set_servers(HlAnalysis *analysis, GPtrArray *servers)
{
    g_return_if_fail(analysis->loader != NULL);
    hl_symbol_loader_set_servers(analysis->loader, servers);
    announce(analysis, 0);
}

/* --- Selection --- */

static void selection_free(void *data)
{
    Selection *selection = data;
    g_clear_pointer(&selection->path, g_array_unref);
    g_clear_pointer(&selection->spot, hl_spot_free);
    g_free(selection);
}

static void set_preview(HlAnalysis *self, HlTimeRange range)
{
    if (!equal_ranges(range, self->query.preview)) {
        self->query.preview = range;
        ask(self);
    }
}

static void remember_selection(HlAnalysis *self, HlFunctionId function, GArray *path)
{
    Selection selection = {function, path ? g_array_ref(path) : NULL, self->selected_range,
                           HL_NONE};
    const Selection *before = self->histories[HL_HISTORY_SELECTION].entries->len > 0
                                  ? get_current(self, HL_HISTORY_SELECTION)
                                  : NULL;
    if (before && before->spot && before->function == function)
        selection.spot = hl_spot_copy(before->spot);
    remember(self, HL_HISTORY_SELECTION, g_memdup2(&selection, sizeof selection));
}

void hl_analysis_select_function(HlAnalysis *analysis, HlFunctionId function)
{
    const Selection *selection = get_current(analysis, HL_HISTORY_SELECTION);
    g_return_if_fail(function == HL_NONE ||
                     function < hl_symbols_count_functions(analysis->snapshot->symbols));
    if (selection->function == function && !selection->path && selection->marker == HL_NONE)
        return;
    remember_selection(analysis, function, NULL);
    analysis->selected_node = HL_NONE;
    announce(analysis, HL_CHANGE_SELECTION);
}

void hl_analysis_select_node(HlAnalysis *analysis, HlNodeId node)
{
    const HlTree *tree = hl_snapshot_get_tree(analysis->snapshot);
    if (node == HL_ROOT || node >= tree->count) {
        hl_analysis_select_function(analysis, HL_NONE);
    } else if (node != analysis->selected_node) {
        g_autoptr(GArray) path = hl_snapshot_list_path(analysis->snapshot, node);
        remember_selection(analysis, tree->function[node], path);
        analysis->selected_node = node;
        announce(analysis, HL_CHANGE_SELECTION);
    }
}

void hl_analysis_select_marker(HlAnalysis *analysis, HlMarkerId marker)
{
    const HlProfile *profile = hl_snapshot_get_profile(analysis->snapshot);
    g_return_if_fail(marker == HL_NONE || marker < hl_profile_count_markers(profile));
    if (marker == hl_analysis_get_selected_marker(analysis))
        return;
    HlTimeRange time =
        marker == HL_NONE ? (HlTimeRange){0, 0} : hl_profile_get_marker(profile, marker)->time;
    analysis->selected_range = time.start_ns < time.end_ns ? time : (HlTimeRange){0, 0};
    analysis->selected_node = HL_NONE;
    remember_selection(analysis, HL_NONE, NULL);
    ((Selection *)get_current(analysis, HL_HISTORY_SELECTION))->marker = marker;
    set_preview(analysis, (HlTimeRange){0, 0});
    announce(analysis, HL_CHANGE_SELECTION | HL_CHANGE_RANGE);
}

HlMarkerId hl_analysis_get_selected_marker(HlAnalysis *analysis)
{
    return ((const Selection *)get_current(analysis, HL_HISTORY_SELECTION))->marker;
}

void hl_analysis_select_match(HlAnalysis *analysis, int direction)
{
    const GArray *matches = hl_snapshot_get_matches(analysis->snapshot)->functions;
    if (matches->len == 0)
        return;
    guint next = direction > 0 ? 0 : matches->len - 1;
    for (guint i = 0; i < matches->len; i++) {
        if (g_array_index(matches, HlFunctionId, i) == hl_analysis_get_selected_function(analysis))
            next = (i + matches->len + (guint)direction) % matches->len;
    }
    hl_analysis_select_function(analysis, g_array_index(matches, HlFunctionId, next));
}

HlFunctionId hl_analysis_get_selected_function(HlAnalysis *analysis)
{
    return ((const Selection *)get_current(analysis, HL_HISTORY_SELECTION))->function;
}

HlNodeId hl_analysis_get_selected_node(HlAnalysis *analysis)
{
    return analysis->selected_node;
}

void hl_analysis_select_spot(HlAnalysis *analysis, const HlSpot *spot)
{
    Selection *selection = get_current(analysis, HL_HISTORY_SELECTION);
    HlSpot *copy = spot ? hl_spot_copy(spot) : NULL;
    g_clear_pointer(&selection->spot, hl_spot_free);
    selection->spot = copy;
    announce(analysis, HL_CHANGE_SPOT);
}

const HlSpot *hl_analysis_get_selected_spot(HlAnalysis *analysis)
{
    return ((const Selection *)get_current(analysis, HL_HISTORY_SELECTION))->spot;
}

static gboolean touches(const void *a, const void *b)
{
    return hl_spots_touch(a, b);
}

bool hl_analysis_is_spot_marked(HlAnalysis *analysis, const HlSpot *spot)
{
    return g_ptr_array_find_with_equal_func(analysis->marked_spots, spot, touches, NULL);
}

void hl_analysis_toggle_spot_mark(HlAnalysis *analysis, const HlSpot *spot)
{
    GPtrArray *marked = analysis->marked_spots;
    guint before = marked->len;
    for (guint index = 0; g_ptr_array_find_with_equal_func(marked, spot, touches, &index);)
        g_ptr_array_remove_index(marked, index);
    if (marked->len == before && hl_spots_touch(spot, spot))
        g_ptr_array_add(marked, hl_spot_copy(spot));
    announce(analysis, HL_CHANGE_SPOT);
}

GPtrArray *hl_analysis_list_marked_spots(HlAnalysis *analysis)
{
    GPtrArray *spots = g_ptr_array_new_with_free_func((GDestroyNotify)hl_spot_free);
    for (guint i = 0; i < analysis->marked_spots->len; i++)
        g_ptr_array_add(spots, hl_spot_copy(analysis->marked_spots->pdata[i]));
    return spots;
}

void hl_analysis_set_code_scope(HlAnalysis *analysis, HlCodeScope scope)
{
    analysis->code_scope = scope;
    announce(analysis, HL_CHANGE_SELECTION);
}

HlCodeScope hl_analysis_get_code_scope(HlAnalysis *analysis)
{
    return analysis->code_scope;
}

void hl_analysis_select_range(HlAnalysis *analysis, HlTimeRange range, bool preview)
{
    const Selection *selection = get_current(analysis, HL_HISTORY_SELECTION);
    HlMarkerId marker = selection->marker;
    if (range.start_ns >= range.end_ns)
        range = (HlTimeRange){0, 0};
    analysis->selected_range = range;
    if (!preview && !equal_ranges(range, selection->range))
        remember_selection(analysis, selection->function, selection->path);

    set_preview(analysis, preview ? range : (HlTimeRange){0, 0});
    announce(analysis,
             HL_CHANGE_RANGE |
                 (marker != hl_analysis_get_selected_marker(analysis) ? HL_CHANGE_SELECTION : 0));
}

HlTimeRange hl_analysis_get_selected_range(HlAnalysis *analysis)
{
    return analysis->selected_range;
}

void hl_analysis_set_visible_time(HlAnalysis *analysis, HlTimeRange range)
{
    HlTimeRange span = hl_snapshot_get_samples(analysis->snapshot)->span;
    uint64_t wanted =
        range.end_ns > range.start_ns ? (uint64_t)range.end_ns - (uint64_t)range.start_ns : 1;
    int64_t length = (int64_t)MIN(wanted, (uint64_t)(span.end_ns - span.start_ns));
    range.start_ns = CLAMP(range.start_ns, span.start_ns, span.end_ns - length);
    range.end_ns = range.start_ns + length;
    if (!equal_ranges(range, analysis->visible_time)) {
        analysis->visible_time = range;
        announce(analysis, HL_CHANGE_VISIBLE_TIME);
    }
}

HlTimeRange hl_analysis_get_visible_time(HlAnalysis *analysis)
{
    return analysis->visible_time;
}

bool hl_analysis_can_travel(HlAnalysis *analysis, HlHistoryKind kind, int direction)
{
    const History *history = &analysis->histories[kind];
    return direction < 0 ? history->current > 0 : history->current + 1 < history->entries->len;
}

void hl_analysis_travel(HlAnalysis *analysis, HlHistoryKind kind, int direction)
{
    if (!hl_analysis_can_travel(analysis, kind, direction))
        return;
    analysis->histories[kind].current += (guint)direction;
    if (kind == HL_HISTORY_FILTER) {
        apply_filter(analysis);
        return;
    }
    analysis->selected_range = ((const Selection *)get_current(analysis, kind))->range;
    set_preview(analysis, (HlTimeRange){0, 0});
    find_selected_node(analysis);
    announce(analysis, HL_CHANGE_SELECTION | HL_CHANGE_RANGE);
}

/* --- Life --- */

HlAnalysis *hl_analysis_new(HlSnapshot *snapshot)
{
    HlAnalysis *self = g_object_new(HL_TYPE_ANALYSIS, NULL);
    self->query = hl_query_copy(&snapshot->query);
    self->snapshot = hl_snapshot_ref(snapshot);
    self->latest->snapshot = hl_snapshot_ref(snapshot);
    self->visible_time = hl_snapshot_get_samples(snapshot)->span;
    remember(self, HL_HISTORY_FILTER, g_ptr_array_ref(self->query.filter));
    remember_selection(self, HL_NONE, NULL);
    const HlSavedWork *work = hl_profile_get_saved_work(hl_snapshot_get_profile(snapshot));
    for (guint i = 0; work && i < work->spots->len; i++)
        g_ptr_array_add(self->marked_spots, hl_spot_copy(work->spots->pdata[i]));
    return self;
}

static void hl_analysis_init(HlAnalysis *self)
{
    self->latest = g_atomic_rc_box_new0(Latest);
    self->jobs = hl_jobs_new(on_job_finished, self);
    self->histories[HL_HISTORY_FILTER].entries =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    self->histories[HL_HISTORY_SELECTION].entries = g_ptr_array_new_with_free_func(selection_free);
    self->selected_node = self->code_scope.thread = HL_NONE;
    self->marked_spots = g_ptr_array_new_with_free_func((GDestroyNotify)hl_spot_free);
}

static void hl_analysis_finalize(GObject *object)
{
    HlAnalysis *self = HL_ANALYSIS(object);
    hl_jobs_close(self->jobs);
    g_clear_pointer(&self->loader, hl_symbol_loader_free);
    g_ptr_array_unref(self->histories[HL_HISTORY_FILTER].entries);
    g_ptr_array_unref(self->histories[HL_HISTORY_SELECTION].entries);
    g_atomic_rc_box_release_full(self->latest, latest_clear);
    hl_snapshot_unref(self->snapshot);
    hl_query_clear(&self->query);
    g_ptr_array_unref(self->marked_spots);
    G_OBJECT_CLASS(hl_analysis_parent_class)->finalize(object);
}

static void hl_analysis_class_init(HlAnalysisClass *class)
{
    G_OBJECT_CLASS(class)->finalize = hl_analysis_finalize;
    changed_signal = g_signal_new("changed", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    failed_signal = g_signal_new("failed", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_ERROR);
    g_signal_new("request", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_POINTER, G_TYPE_POINTER);
}
