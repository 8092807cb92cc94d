/* Finds in one profile what another has: threads, processes and metrics. */
#include "query/matching.h"

#include "model/profile-private.h"
#include "query/filter.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>

/* --- Processes and threads --- */

static uint32_t count_tasks(const HlProfile *profile, HlStepKind kind)
{
    return kind == HL_STEP_THREADS ? hl_profile_count_threads(profile)
                                   : hl_profile_count_processes(profile);
}

static const char *get_task_name(const HlProfile *profile, HlStepKind kind, uint32_t id)
{
    return kind == HL_STEP_THREADS ? hl_profile_get_thread(profile, id)->name
                                   : hl_profile_get_process(profile, id)->name;
}

static int64_t get_task_number(const HlProfile *profile, HlStepKind kind, uint32_t id)
{
    return kind == HL_STEP_THREADS ? hl_profile_get_thread(profile, id)->tid
                                   : hl_profile_get_process(profile, id)->pid;
}

static GHashTable *list_process_names(const HlProfile *profile)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (HlProcessId id = 0; id < hl_profile_count_processes(profile); id++)
        g_hash_table_add(names, (void *)hl_profile_get_process(profile, id)->name);
    return names;
}

/* Key -> a GArray of the ids that have it. As with modules, a thread's process counts only if both
 * sides have one of that name. */
static GHashTable *index_tasks(const HlProfile *profile, const HlProfile *other, HlStepKind kind)
{
    g_autoptr(GHashTable) processes = list_process_names(other);
    GHashTable *tasks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (uint32_t id = 0; id < count_tasks(profile, kind); id++) {
        const char *process = get_task_name(
            profile, HL_STEP_PROCESSES,
            kind == HL_STEP_THREADS ? hl_profile_get_thread(profile, id)->process : id);
        g_autofree char *key = g_strconcat(g_hash_table_contains(processes, process) ? process : "",
                                           "\n", get_task_name(profile, kind, id), NULL);
        if (!g_hash_table_contains(tasks, key))
            g_hash_table_insert(tasks, g_strdup(key), g_array_new(FALSE, FALSE, sizeof id));
        g_array_append_val(g_hash_table_lookup(tasks, key), id);
    }
    return tasks;
}

typedef struct {
    HlStepKind kind;
    const HlProfile *profile;
    const HlProfile *other;
    const bool *is_listed;
    GArray *ids; /* the result */
} Matching;

/* Of tasks with one name: if the step lists all, it lists all of the other's. Else, in the same
 * recording, it lists those with the same numbers. Else the nth is the nth. */
static void match_namesakes(const Matching *self, const GArray *own, const GArray *others)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) present =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < others->len; i++) {
        int64_t number =
            get_task_number(self->other, self->kind, g_array_index(others, uint32_t, i));
        g_hash_table_add(present, g_memdup2(&number, sizeof number));
    }
    bool lists_all = true;
    bool has_same_numbers = g_hash_table_size(present) == others->len;
    for (guint i = 0; i < own->len; i++) {
        uint32_t id = g_array_index(own, uint32_t, i);
        int64_t number = get_task_number(self->profile, self->kind, id);
        lists_all &= self->is_listed[id];
        has_same_numbers &= g_hash_table_contains(present, &number);
        if (self->is_listed[id])
            g_hash_table_add(listed, g_memdup2(&number, sizeof number));
    }
    for (guint i = 0; i < others->len; i++) {
        uint32_t id = g_array_index(others, uint32_t, i);
        int64_t number = get_task_number(self->other, self->kind, id);
        if (lists_all ||
            (has_same_numbers ? g_hash_table_contains(listed, &number)
                              : i < own->len && self->is_listed[g_array_index(own, uint32_t, i)]))
            g_array_append_val(self->ids, id);
    }
}

static GArray *match_ids(const HlStep *step, const HlProfile *profile, const HlProfile *other)
{
    uint32_t count = count_tasks(profile, step->kind);
    g_autofree bool *is_listed = g_new0(bool, count + 1);
    for (uint32_t i = 0; i < step->n_ids; i++)
        is_listed[MIN(step->ids[i], count)] = true;
    g_autoptr(GHashTable) ours = index_tasks(profile, other, step->kind);
    g_autoptr(GHashTable) theirs = index_tasks(other, profile, step->kind);
    Matching self = {step->kind, profile, other, is_listed,
                     g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    GHashTableIter names;
    g_hash_table_iter_init(&names, ours);
    for (void *key, *own; g_hash_table_iter_next(&names, &key, &own);) {
        if (g_hash_table_contains(theirs, key))
            match_namesakes(&self, own, g_hash_table_lookup(theirs, key));
    }
    return self.ids;
}

GPtrArray *hl_filter_match_tasks(const GPtrArray *filter, const HlProfile *profile,
                                 const HlProfile *other)
{
    GPtrArray *matched = hl_filter_new();
    bool is_one_recording = hl_profiles_are_of_one_recording(profile, other) &&
                            other->processes.count >= profile->processes.count &&
                            other->threads.count >= profile->threads.count;
    for (guint i = 0; i < filter->len; i++) {
        HlStep step = *(const HlStep *)filter->pdata[i];
        g_autoptr(GArray) ids =
            step.kind < HL_STEP_TIME && !is_one_recording ? match_ids(&step, profile, other) : NULL;
        if (step.kind == HL_STEP_TIME)
            step.range = hl_profile_match_range(profile, step.range, other);
        if (ids) {
            step.ids = (const void *)ids->data;
            step.n_ids = ids->len;
        }
        g_ptr_array_add(matched, hl_step_copy(&step));
    }
    return matched;
}

HlComparison *hl_query_match_comparison(const HlQuery *query, const HlProfile *other)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    if (!query->comparison)
        return NULL;
    if (query->comparison->kind != HL_BASELINE_RANGE ||
        !hl_profiles_are_of_one_recording(profile, other))
        return hl_comparison_ref(query->comparison);
    HlComparison moved = *query->comparison;
    moved.range = hl_profile_match_range(profile, moved.range, other);
    return hl_comparison_new(&moved);
}

/* --- Metrics --- */

static const char *name_unit(HlUnit unit)
{
    return unit == HL_UNIT_NANOSECONDS ? _("time")
           : unit == HL_UNIT_BYTES     ? _("bytes")
                                       : _("a count");
}

HlMetricId hl_query_find_metric(const HlQuery *query, const HlProfile *other)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    const HlMetric *wanted = hl_profile_get_metric(profile, query->metric);
    HlMetricId first = hl_profile_get_default_metric(other);
    if (hl_profile_find_metric(other, wanted->name) != HL_NONE)
        return hl_profile_find_metric(other, wanted->name);
    return (wanted->is_cpu_time && hl_profile_get_metric(other, first)->is_cpu_time) ||
                   query->metric == hl_profile_get_default_metric(profile)
               ? first
               : HL_NONE;
}

HlMetricId hl_query_match_metric(const HlQuery *query, const HlProfile *other, GError **error)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    const HlMetric *ours = hl_profile_get_metric(profile, query->metric);
    HlMetricId id = hl_query_find_metric(query, other);
    const HlMetric *theirs = id == HL_NONE ? NULL : hl_profile_get_metric(other, id);
    bool have_times = hl_profile_get_duration(profile) > 0 && hl_profile_get_duration(other) > 0;
    g_autofree char *reason = NULL;
    if (!theirs) {
        reason = g_strdup_printf(_("It has no metric “%s”."), ours->name);
    } else if (query->count) {
        /* Without times a row stands for any number of samples, unless its weight is that number.
         */
        if (hl_profile_get_duration(profile) == 0 ? hl_profile_get_duration(other) > 0
                                                  : !have_times && theirs->unit != HL_UNIT_COUNT)
            reason = g_strdup(_("One side does not say how many samples it has."));
    } else if (ours->unit != theirs->unit) {
        reason = g_strdup_printf(_("The units differ: its “%s” is %s, and the trace’s “%s” is %s."),
                                 theirs->name, name_unit(theirs->unit), ours->name,
                                 name_unit(ours->unit));
    } else if (ours->unit == HL_UNIT_COUNT && have_times &&
               !g_str_equal(ours->name, theirs->name) &&
               !(ours->is_cpu_time && theirs->is_cpu_time)) {
        reason = g_strdup_printf(_("The units differ: it counts “%s”, and the trace counts “%s”."),
                                 theirs->name, ours->name);
    }
    if (!reason)
        return id;
    g_autofree char *name = hl_profile_dup_name(other);
    g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED, _("Cannot compare with “%s”: %s"), name,
                reason);
    return HL_NONE;
}
