/* The life of queries and snapshots, and the single values that a snapshot gives. */
#include "query/snapshot.h"

#include "query/runs.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>

HlQuery hl_query_copy(const HlQuery *query)
{
    HlQuery copy = *query;
    hl_symbols_ref(copy.symbols);
    copy.filter = copy.filter ? g_ptr_array_ref(copy.filter) : hl_filter_new();
    copy.marks = copy.marks ? g_ptr_array_ref(copy.marks) : hl_filter_new();
    if (copy.search)
        g_regex_ref(copy.search);
    if (copy.comparison)
        hl_comparison_ref(copy.comparison);
    if (copy.preview.start_ns >= copy.preview.end_ns)
        copy.preview = (HlTimeRange){0, 0};
    return copy;
}

void hl_query_clear(HlQuery *query)
{
    g_clear_pointer(&query->symbols, hl_symbols_unref);
    g_clear_pointer(&query->filter, g_ptr_array_unref);
    g_clear_pointer(&query->marks, g_ptr_array_unref);
    g_clear_pointer(&query->search, g_regex_unref);
    g_clear_pointer(&query->comparison, hl_comparison_unref);
}

HlChanges hl_queries_compare(const HlQuery *a, const HlQuery *b)
{
    HlChanges changes = 0;
    if (a->symbols != b->symbols || !hl_comparisons_share_files(a->comparison, b->comparison))
        changes |= HL_CHANGE_TREE;
    if (changes || a->metric != b->metric || a->count != b->count || a->filter != b->filter ||
        a->comparison != b->comparison ||
        (a->marks != b->marks && a->marks->len + b->marks->len > 0))
        changes |= HL_CHANGE_SAMPLES;
    if (changes || a->preview.start_ns != b->preview.start_ns ||
        a->preview.end_ns != b->preview.end_ns)
        changes |= HL_CHANGE_WEIGHTS;
    if (changes && hl_query_get_metric(b)->freed_ns) /* the preview's end picks its samples */
        changes |= HL_CHANGE_SAMPLES;
    if (changes || a->search != b->search)
        changes |= HL_CHANGE_MATCHES;
    return changes;
}

static HlSnapshot *share_shape(const HlSnapshot *snapshot)
{
    HlSnapshot *self = g_atomic_rc_box_new(HlSnapshot);
    *self = (HlSnapshot){hl_query_copy(&snapshot->query), hl_symbols_ref(snapshot->symbols),
                         g_atomic_rc_box_acquire(snapshot->cache),
                         g_atomic_rc_box_acquire(snapshot->shape)};
    return self;
}

HlSnapshot *hl_snapshot_new_with_weights(const HlSnapshot *snapshot, HlWeights *weights)
{
    HlSnapshot *self = share_shape(snapshot);
    self->filtered = g_atomic_rc_box_acquire(snapshot->filtered);
    self->weights = weights;
    self->match_set = g_atomic_rc_box_acquire(snapshot->match_set);
    return self;
}

static HlSnapshot *ask_again(const HlSnapshot *snapshot, HlMetricId metric, bool counts)
{
    g_return_val_if_fail(metric < hl_profile_count_metrics(hl_snapshot_get_profile(snapshot)),
                         NULL);
    g_autoptr(HlSnapshot) self = share_shape(snapshot);
    self->query.metric = metric;
    self->query.count = counts;
    self->filtered = hl_filtered_samples_new(&self->query, &self->shape->leaves[metric]);
    self->weights = self->filtered ? hl_weights_new(&self->query, self->shape, self->filtered,
                                                    hl_symbols_count_functions(self->symbols))
                                   : NULL;
    if (!self->weights)
        return NULL;
    self->match_set = hl_match_set_new(self, snapshot->match_set, NULL);
    return g_steal_pointer(&self);
}

HlSnapshot *hl_snapshot_new_for_metric(const HlSnapshot *snapshot, HlMetricId metric)
{
    return ask_again(snapshot, metric, snapshot->query.count);
}

HlSnapshot *hl_snapshot_new_weighing(const HlSnapshot *snapshot, HlMetricId metric)
{
    return ask_again(snapshot, metric, false);
}

GArray *hl_snapshot_list_times(const HlSnapshot *snapshot, HlTimeRange range)
{
    HlTimeRange span = snapshot->filtered->columns.samples.span;
    return hl_time_set_list(
        snapshot->filtered->times,
        (HlTimeRange){MAX(range.start_ns, span.start_ns), MIN(range.end_ns, span.end_ns)});
}

static void snapshot_clear(void *data)
{
    HlSnapshot *snapshot = data;
    hl_attachment_clear(&snapshot->sides);
    g_clear_pointer(&snapshot->own_lines, g_ptr_array_unref);
    g_clear_pointer(&snapshot->match_set, hl_match_set_unref);
    g_clear_pointer(&snapshot->weights, hl_weights_unref);
    g_clear_pointer(&snapshot->filtered, hl_filtered_samples_unref);
    g_clear_pointer(&snapshot->shape, hl_shape_unref);
    g_clear_pointer(&snapshot->cache, hl_query_cache_unref);
    g_clear_pointer(&snapshot->symbols, hl_symbols_unref);
    hl_query_clear(&snapshot->query);
}

HlSnapshot *hl_snapshot_ref(HlSnapshot *snapshot)
{
    return g_atomic_rc_box_acquire(snapshot);
}

void hl_snapshot_unref(HlSnapshot *snapshot)
{
    g_atomic_rc_box_release_full(snapshot, snapshot_clear);
}

HlChanges hl_snapshot_compare(const HlSnapshot *before, const HlSnapshot *after)
{
    HlChanges changes = hl_queries_compare(&before->query, &after->query);
    return before->shape->tree == after->shape->tree
               ? changes
               : changes | HL_CHANGE_TREE | HL_CHANGE_SAMPLES | HL_CHANGE_WEIGHTS |
                     HL_CHANGE_MATCHES;
}

const HlQuery *hl_snapshot_get_query(const HlSnapshot *snapshot)
{
    return &snapshot->query;
}

HlSnapshot *hl_snapshot_get_baseline(const HlSnapshot *snapshot)
{
    return snapshot->baseline;
}

HlSnapshot *hl_snapshot_get_union(const HlSnapshot *snapshot)
{
    return snapshot->both ? snapshot->both : (HlSnapshot *)snapshot;
}

uint32_t hl_snapshot_count_steps(const HlSnapshot *snapshot)
{
    return snapshot->query.filter->len;
}

const HlStep *hl_snapshot_get_step(const HlSnapshot *snapshot, uint32_t index)
{
    g_return_val_if_fail(index < snapshot->query.filter->len, NULL);
    return snapshot->query.filter->pdata[index];
}

const HlProfile *hl_snapshot_get_profile(const HlSnapshot *snapshot)
{
    return hl_symbols_get_profile(snapshot->symbols);
}

const HlSymbols *hl_snapshot_get_symbols(const HlSnapshot *snapshot)
{
    return snapshot->symbols;
}

const HlTree *hl_snapshot_get_tree(const HlSnapshot *snapshot)
{
    return snapshot->shape->tree;
}

const HlSamples *hl_snapshot_get_samples(const HlSnapshot *snapshot)
{
    return &snapshot->filtered->columns.samples;
}

const HlMetric *hl_snapshot_get_metric(const HlSnapshot *snapshot)
{
    return hl_profile_get_metric(hl_snapshot_get_profile(snapshot), snapshot->query.metric);
}

bool hl_snapshot_counts_samples(const HlSnapshot *snapshot)
{
    return snapshot->query.count;
}

HlUnit hl_snapshot_get_unit(const HlSnapshot *snapshot)
{
    return snapshot->query.count ? HL_UNIT_COUNT : hl_snapshot_get_metric(snapshot)->unit;
}

const char *hl_metric_get_label(const HlProfile *profile, const HlMetric *metric)
{
    static const char *const labels[][2] = {
        {HL_METRIC_WAIT, N_("Waiting time")},
        {HL_METRIC_WALL, N_("Wall-clock time")},
        {HL_METRIC_SCOPES, N_("Time in scopes")},
        {HL_METRIC_ALLOCATED, N_("Allocated")},
        {HL_METRIC_LIVE, N_("Still live")},
        {HL_METRIC_PEAK, N_("Held at the peak")},
        {HL_METRIC_TEMPORARY, N_("Temporary")},
        {HL_METRIC_HELD, N_("Held at the end")},
        {HL_METRIC_CRITICAL_PATH, N_("Critical path")},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (g_str_equal(metric->name, labels[i][0]))
            return _(labels[i][1]);
    }
    bool is_the_cpu_time = metric->is_cpu_time && metric->unit == HL_UNIT_NANOSECONDS;
    for (HlMetricId id = 0; is_the_cpu_time && id < hl_profile_count_metrics(profile); id++) {
        const HlMetric *other = hl_profile_get_metric(profile, id);
        is_the_cpu_time = other == metric || !other->is_cpu_time;
    }
    return is_the_cpu_time ? _("CPU time") : metric->name;
}

const char *hl_snapshot_get_metric_label(const HlSnapshot *snapshot)
{
    if (snapshot->query.count)
        return _("Samples");
    return hl_metric_get_label(hl_snapshot_get_profile(snapshot), hl_snapshot_get_metric(snapshot));
}

static int compare_tasks(const void *left, const void *right)
{
    const HlRankedTask *a = left;
    const HlRankedTask *b = right;
    return a->unfiltered != b->unfiltered ? HL_COMPARE(b->unfiltered, a->unfiltered)
                                          : HL_COMPARE(b->n_markers, a->n_markers);
}

GArray *hl_snapshot_rank_tasks(const HlSnapshot *snapshot, HlStepKind kind)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool by_thread = kind == HL_STEP_THREADS;
    GArray *tasks = g_array_new(FALSE, TRUE, sizeof(HlRankedTask));
    g_array_set_size(tasks, by_thread ? hl_profile_count_threads(profile)
                                      : hl_profile_count_processes(profile));
    for (uint32_t id = 0; id < tasks->len; id++)
        g_array_index(tasks, HlRankedTask, id).id = id;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++) {
        HlRankedTask *task = &g_array_index(
            tasks, HlRankedTask, by_thread ? id : hl_profile_get_thread(profile, id)->process);
        const int64_t *dropped_and_kept = snapshot->filtered->threads[id].dropped_and_kept;
        task->unfiltered += dropped_and_kept[false] + dropped_and_kept[true];
        task->total += dropped_and_kept[true];
    }
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        HlThreadId thread = hl_profile_get_marker(profile, id)->thread;
        g_array_index(tasks, HlRankedTask,
                      by_thread ? thread : hl_profile_get_thread(profile, thread)->process)
            .n_markers++;
    }
    g_array_sort(tasks, compare_tasks);
    return tasks;
}

static int compare_modules(const void *left, const void *right)
{
    const HlRankedModule *a = left;
    const HlRankedModule *b = right;
    return a->self != b->self ? HL_COMPARE(b->self, a->self) : HL_COMPARE(b->widest, a->widest);
}

GArray *hl_snapshot_rank_modules(const HlSnapshot *snapshot)
{
    GArray *modules = g_array_new(FALSE, TRUE, sizeof(HlRankedModule));
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_array_set_size(modules, hl_profile_count_modules(profile));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(snapshot->symbols); id++) {
        const HlFunction *function = hl_snapshot_get_function(snapshot, id);
        if (function->module == HL_NONE)
            continue;
        HlRankedModule *row = &g_array_index(modules, HlRankedModule,
                                             hl_profile_get_first_copy(profile, function->module));
        row->self += hl_snapshot_get_function_self(snapshot, id);
        row->widest = MAX(row->widest, hl_snapshot_get_function_total(snapshot, id));
    }
    /* The weights of copies cannot be told apart, so each has the weight of all. */
    for (HlModuleId id = 0; id < modules->len; id++) {
        HlRankedModule *rows = (void *)modules->data;
        rows[id] = rows[hl_profile_get_first_copy(profile, id)];
        rows[id].id = id;
    }
    g_array_sort(modules, compare_modules);
    guint count = modules->len;
    while (count > 0 && g_array_index(modules, HlRankedModule, count - 1).widest == 0)
        count--;
    return g_array_set_size(modules, count);
}

bool hl_snapshot_keeps_thread(const HlSnapshot *snapshot, HlThreadId thread)
{
    return snapshot->filtered->thread_steps[thread] == snapshot->query.filter->len;
}

static bool keeps_time(const HlSnapshot *snapshot, HlTimeRange time)
{
    HlTimeRange span = snapshot->filtered->columns.samples.span;
    const HlTimeSet *times = snapshot->filtered->times;
    time.end_ns = MAX(time.end_ns, time.start_ns + 1);
    return MAX(time.start_ns, span.start_ns) < MIN(time.end_ns, span.end_ns) &&
           (!times || hl_time_set_measure(times, time, &(int64_t){0}));
}

bool hl_snapshot_keeps_marker(const HlSnapshot *snapshot, HlMarkerId marker)
{
    const HlMarker *row = hl_profile_get_marker(hl_snapshot_get_profile(snapshot), marker);
    return hl_snapshot_keeps_thread(snapshot, row->thread) && keeps_time(snapshot, row->time);
}

/* What happened in a process, but on no known thread. */
static bool keeps_process(const HlSnapshot *snapshot, HlProcessId process)
{
    for (guint i = 0; i < snapshot->query.filter->len; i++) {
        const HlStep *step = snapshot->query.filter->pdata[i];
        bool is_listed = false;
        for (uint32_t j = 0; step->kind == HL_STEP_PROCESSES && j < step->n_ids; j++)
            is_listed |= step->ids[j] == process;
        if ((step->kind == HL_STEP_PROCESSES || step->kind == HL_STEP_THREADS) && !step->disabled &&
            is_listed == step->hides)
            return false;
    }
    return true;
}

bool hl_snapshot_keeps(const HlSnapshot *snapshot, HlProcessId process, HlThreadId thread,
                       HlTimeRange time)
{
    int64_t last_ns = hl_profile_get_duration(hl_snapshot_get_profile(snapshot)) - 1;
    time.start_ns = MAX(MIN(time.start_ns, last_ns), 0);
    return (thread == HL_NONE ? keeps_process(snapshot, process)
                              : hl_snapshot_keeps_thread(snapshot, thread)) &&
           (last_ns < 0 || keeps_time(snapshot, time));
}

int64_t hl_snapshot_get_thread_total(const HlSnapshot *snapshot, HlThreadId thread)
{
    return snapshot->filtered->threads[thread].dropped_and_kept[true];
}

int64_t hl_snapshot_get_weight_before_step(const HlSnapshot *snapshot, guint index)
{
    return snapshot->filtered->step_weights[MIN(index, snapshot->query.filter->len)];
}

int64_t hl_snapshot_get_weight_moved_by_step(const HlSnapshot *snapshot, guint index)
{
    return snapshot->filtered->moved_weights[MIN(index, snapshot->query.filter->len)];
}

const HlStep *hl_snapshot_find_emptying_step(const HlSnapshot *snapshot)
{
    const int64_t *weights = snapshot->filtered->step_weights;
    for (guint i = 0; i < snapshot->query.filter->len; i++) {
        if (weights[i] > 0 && weights[i + 1] == 0)
            return snapshot->query.filter->pdata[i];
    }
    return NULL;
}

int64_t hl_snapshot_count_samples(const HlSnapshot *snapshot, int64_t weight)
{
    /* Without a time axis, a row of the trace stands for any number of samples. */
    bool has_times = hl_profile_get_duration(hl_snapshot_get_profile(snapshot)) > 0;
    return has_times && !hl_snapshot_get_metric(snapshot)->has_spans &&
                   snapshot->filtered->uniform_weight > 0
               ? weight / snapshot->filtered->uniform_weight
               : -1;
}

int64_t hl_snapshot_get_total(const HlSnapshot *snapshot)
{
    return hl_snapshot_get_node_total(snapshot, HL_ROOT);
}

int64_t hl_snapshot_get_node_self(const HlSnapshot *snapshot, HlNodeId node)
{
    return hl_snapshot_weigh_nodes(snapshot, node, node + 1);
}

int64_t hl_snapshot_get_node_total(const HlSnapshot *snapshot, HlNodeId node)
{
    return hl_snapshot_weigh_nodes(snapshot, node, snapshot->shape->tree->end[node]);
}

int64_t hl_snapshot_get_function_self(const HlSnapshot *snapshot, HlFunctionId function)
{
    return snapshot->weights->functions[function].self;
}

int64_t hl_snapshot_get_function_total(const HlSnapshot *snapshot, HlFunctionId function)
{
    return snapshot->weights->functions[function].total;
}

const HlFunction *hl_snapshot_get_function(const HlSnapshot *snapshot, HlFunctionId function)
{
    return hl_symbols_get_function(snapshot->symbols, function);
}

const char *hl_snapshot_get_module_name(const HlSnapshot *snapshot, HlFunctionId function)
{
    return hl_snapshot_get_function(snapshot, function)->module_name;
}
