/* Keeps the user's question, has a worker answer it, and tells the views. */
#include "analysis/analysis-private.h"
#include "analysis/answer.h"
#include "query/filter.h"
#include "query/runs.h"

enum {
    MAX_HISTORY = 200
};

G_DEFINE_FINAL_TYPE(HlAnalysis, hl_analysis, G_TYPE_OBJECT)

static guint changed_signal;
static guint failed_signal;

void hl_analysis_announce(HlAnalysis *self, HlChanges changes)
{
    if (!self->is_advancing)
        g_signal_emit(self, changed_signal, 0, changes);
}

void *hl_analysis_get_current(HlAnalysis *self, HlHistoryKind kind)
{
    return self->histories[kind].entries->pdata[self->histories[kind].current];
}

void hl_analysis_remember(HlAnalysis *self, HlHistoryKind kind, void *entry)
{
    History *history = &self->histories[kind];
    g_ptr_array_set_size(history->entries, (int)MIN(history->current + 1, history->entries->len));
    g_ptr_array_add(history->entries, entry);
    if (history->entries->len > MAX_HISTORY)
        g_ptr_array_remove_index(history->entries, 0);
    history->current = history->entries->len - 1;
}

/* --- Queries --- */

typedef struct {
    HlQuery query;
    Latest *latest;
    GCancellable *answer_wanted;
    GCancellable *tree_wanted;
    HlSnapshot *answer;
    GError *error;
} Question;

static void latest_clear(void *data)
{
    Latest *latest = data;
    hl_snapshot_unref(latest->snapshot);
    hl_query_cache_unref(latest->cache);
}

static void question_run(void *data, GCancellable *cancellable)
{
    Question *question = data;
    Latest *latest = question->latest;
    if (!hl_query_cache_serves(latest->cache, &question->query)) {
        HlQueryCache *cache =
            hl_query_cache_new(&question->query, question->tree_wanted, &question->error);
        if (!cache)
            return;
        hl_query_cache_unref(latest->cache);
        latest->cache = cache;
    }
    question->answer = hl_snapshot_new_in(latest->cache, &question->query, latest->snapshot,
                                          question->answer_wanted, &question->error);
    if (question->answer) {
        hl_snapshot_unref(latest->snapshot);
        latest->snapshot = hl_snapshot_ref(question->answer);
    }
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
    if (g_error_matches(question->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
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
        hl_analysis_find_selected_node(self);
        self->unannounced |= HL_CHANGE_SELECTION;
    }
    HlTimeRange span = hl_snapshot_get_samples(self->snapshot)->span;
    if (!hl_ranges_equal(span, hl_snapshot_get_samples(before)->span)) {
        self->visible_time = span;
        self->unannounced |= HL_CHANGE_VISIBLE_TIME;
    }
}

static void on_job_finished(void *owner)
{
    HlAnalysis *self = owner;
    HlChanges changes = self->unannounced;
    self->unannounced = 0;
    if (self->loader)
        hl_symbol_loader_follow(self->loader, changes);
    hl_analysis_announce(self, changes);
}

static void question_free(void *data)
{
    Question *question = data;
    hl_query_clear(&question->query);
    g_atomic_rc_box_release_full(question->latest, latest_clear);
    g_clear_pointer(&question->answer, hl_snapshot_unref);
    g_object_unref(question->answer_wanted);
    g_object_unref(question->tree_wanted);
    g_clear_error(&question->error);
    g_free(question);
}

static void renew(GCancellable **wanted)
{
    g_cancellable_cancel(*wanted);
    g_object_unref(*wanted);
    *wanted = g_cancellable_new();
}

/* A move of the previewed range supersedes nothing, and nor do more symbols. So during a drag or a
 * long download, something is always finishing. */
static void cancel_superseded(HlAnalysis *self)
{
    HlQuery earlier = self->last_asked;
    if (!hl_comparisons_share_files(earlier.comparison, self->query.comparison))
        renew(&self->tree_wanted);
    earlier.symbols = self->query.symbols;
    earlier.preview = self->query.preview;
    if (hl_queries_compare(&earlier, &self->query))
        renew(&self->answer_wanted);
    hl_query_clear(&self->last_asked);
    self->last_asked = hl_query_copy(&self->query);
}

void hl_analysis_ask(HlAnalysis *self)
{
    static const HlJob job = {sizeof job, question_run, question_done, question_free};
    cancel_superseded(self);
    Question question = {hl_query_copy(&self->query), g_atomic_rc_box_acquire(self->latest),
                         g_object_ref(self->answer_wanted), g_object_ref(self->tree_wanted)};
    hl_jobs_start(self->jobs, &job, self, g_memdup2(&question, sizeof question));
    hl_analysis_announce(self, 0);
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
    hl_analysis_ask(analysis);
}

void hl_analysis_set_search(HlAnalysis *analysis, GRegex *search)
{
    g_autoptr(GRegex) before = analysis->query.search;
    analysis->query.search = search ? g_regex_ref(search) : NULL;
    if (search != before)
        hl_analysis_ask(analysis);
}

void hl_analysis_set_comparison(HlAnalysis *analysis, HlComparison *comparison)
{
    g_autoptr(HlComparison) before = analysis->query.comparison;
    analysis->query.comparison = comparison ? hl_comparison_ref(comparison) : NULL;
    if (comparison != before)
        hl_analysis_ask(analysis);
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
    hl_analysis_ask(analysis);
}

static void apply_filter(HlAnalysis *self)
{
    g_ptr_array_unref(self->query.filter);
    self->query.filter = g_ptr_array_ref(hl_analysis_get_current(self, HL_HISTORY_FILTER));
    self->query.preview = (HlTimeRange){0, 0};
    hl_analysis_check_baseline(self);
    hl_analysis_ask(self);
}

void hl_analysis_set_filter(HlAnalysis *analysis, GPtrArray *filter)
{
    hl_analysis_remember(analysis, HL_HISTORY_FILTER, g_ptr_array_ref(filter));
    apply_filter(analysis);
}

void hl_analysis_set_filter_history(HlAnalysis *self, GPtrArray *filters, guint current)
{
    History *history = &self->histories[HL_HISTORY_FILTER];
    g_ptr_array_unref(history->entries);
    *history = (History){filters, current};
    if (hl_filters_equal(filters->pdata[current], self->query.filter)) {
        g_ptr_array_unref(filters->pdata[current]);
        filters->pdata[current] = g_ptr_array_ref(self->query.filter);
    } else {
        apply_filter(self);
    }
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
        hl_analysis_announce(self, 0);
        return;
    }
    hl_symbols_unref(self->query.symbols);
    self->query.symbols = hl_symbols_ref(symbols);
    hl_analysis_ask(self);
}

void hl_analysis_load_symbols(HlAnalysis *analysis, HlSymbolizer *symbolizer)
{
    if (!analysis->loader)
        analysis->loader = hl_symbol_loader_new(analysis, symbolizer, take_symbols);
    hl_symbol_loader_look_up(analysis->loader);
    hl_analysis_announce(analysis, 0);
}

void hl_analysis_set_servers(HlAnalysis *analysis, GPtrArray *servers)
{
    g_return_if_fail(analysis->loader != NULL);
    hl_symbol_loader_set_servers(analysis->loader, servers);
    hl_analysis_announce(analysis, 0);
}

/* --- History --- */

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
    if (kind == HL_HISTORY_FILTER)
        apply_filter(analysis);
    else
        hl_analysis_restore_selection(analysis);
}

/* --- Life --- */

static void start(HlAnalysis *self, HlSnapshot *snapshot)
{
    self->query = hl_query_copy(&snapshot->query);
    self->snapshot = hl_snapshot_ref(snapshot);
    self->last_asked = hl_query_copy(&snapshot->query);
    self->latest = g_atomic_rc_box_new(Latest);
    *self->latest = (Latest){g_atomic_rc_box_acquire(snapshot->cache), hl_snapshot_ref(snapshot)};
    self->answer_wanted = g_cancellable_new();
    self->tree_wanted = g_cancellable_new();
    self->jobs = hl_jobs_new(on_job_finished, self);
    self->histories[HL_HISTORY_FILTER].entries =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    hl_analysis_remember(self, HL_HISTORY_FILTER, g_ptr_array_ref(self->query.filter));
    hl_analysis_start_selection(self);
}

HlAnalysis *hl_analysis_new(HlSnapshot *snapshot)
{
    HlAnalysis *self = g_object_new(HL_TYPE_ANALYSIS, NULL);
    start(self, snapshot);
    return self;
}

static void hl_analysis_init(HlAnalysis *self)
{
}

static void clear(HlAnalysis *self)
{
    hl_jobs_close(self->jobs);
    g_cancellable_cancel(self->answer_wanted);
    g_cancellable_cancel(self->tree_wanted);
    g_object_unref(self->answer_wanted);
    g_object_unref(self->tree_wanted);
    hl_query_clear(&self->last_asked);
    g_clear_pointer(&self->loader, hl_symbol_loader_free);
    g_ptr_array_unref(self->histories[HL_HISTORY_FILTER].entries);
    g_ptr_array_unref(self->histories[HL_HISTORY_SELECTION].entries);
    g_atomic_rc_box_release_full(self->latest, latest_clear);
    hl_snapshot_unref(self->snapshot);
    hl_query_clear(&self->query);
    g_ptr_array_unref(self->marked_spots);
    g_clear_pointer(&self->flame_zoom.path, g_array_unref);
    g_strfreev(self->zoom_names);
}

static uint32_t count_lasting_functions(const HlSymbols *before, const HlSymbols *after)
{
    uint32_t count = MIN(hl_symbols_count_functions(before), hl_symbols_count_functions(after));
    for (HlFunctionId id = 0; id < count; id++) {
        if (g_strcmp0(hl_symbols_get_function(before, id)->name,
                      hl_symbols_get_function(after, id)->name) != 0)
            return id;
    }
    return count;
}

void hl_analysis_advance(HlAnalysis *self, HlSnapshot *snapshot)
{
    g_signal_emit_by_name(self, "advancing");
    HlAnalysis earlier = *self;
    memset(&self->query, 0, offsetof(HlAnalysis, n_holds) - offsetof(HlAnalysis, query));
    self->is_advancing = true;
    start(self, snapshot);
    hl_analysis_carry_over(self, &earlier, false);
    self->n_lasting_functions =
        count_lasting_functions(earlier.snapshot->symbols, snapshot->symbols);
    self->is_advancing = false;
    hl_analysis_announce(self, ~0);
    clear(&earlier);
}

void hl_analysis_hold(HlAnalysis *analysis)
{
    analysis->n_holds++;
}

void hl_analysis_release(HlAnalysis *analysis)
{
    g_return_if_fail(analysis->n_holds > 0);
    analysis->n_holds--;
}

uint32_t hl_analysis_count_lasting_functions(HlAnalysis *analysis)
{
    return analysis->n_lasting_functions;
}

static void hl_analysis_finalize(GObject *object)
{
    clear(HL_ANALYSIS(object));
    G_OBJECT_CLASS(hl_analysis_parent_class)->finalize(object);
}

static void hl_analysis_class_init(HlAnalysisClass *class)
{
    G_OBJECT_CLASS(class)->finalize = hl_analysis_finalize;
    changed_signal = g_signal_new("changed", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
    failed_signal = g_signal_new("failed", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 1, G_TYPE_ERROR);
    g_signal_new("advancing", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_signal_new("request", HL_TYPE_ANALYSIS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 2, G_TYPE_POINTER, G_TYPE_POINTER);
}
