/* See path-leaves.h. */
#include "query/path-leaves.h"

#include "model/schedules.h"

static HlThreadId choose_thread(const HlQuery *query, const HlProfile *profile)
{
    for (guint i = query->filter->len; i-- > 0;) {
        const HlStep *step = query->filter->pdata[i];
        if (!step->disabled && step->kind == HL_STEP_PATH_OF)
            return hl_profile_find_scheduled_thread(profile, step->pattern);
    }
    return hl_profile_find_main_thread(profile, NULL);
}

/* Only its stretches that have a sample. */
static GArray *list_path(const HlQuery *query)
{
    const HlProfile *profile = hl_symbols_get_profile(query->symbols);
    HlThreadId thread = choose_thread(query, profile);
    g_autoptr(HlStretches) stretches = hl_stretches_new(query->symbols);
    GArray *path = g_array_new(FALSE, FALSE, sizeof(HlStretch));
    if (thread != HL_NONE)
        hl_stretches_list_path(stretches, thread,
                               (HlTimeRange){0, hl_profile_get_duration(profile)}, path);
    guint count = 0;
    for (guint i = 0; i < path->len; i++) {
        if (g_array_index(path, HlStretch, i).stack != HL_NONE)
            g_array_index(path, HlStretch, count++) = g_array_index(path, HlStretch, i);
    }
    return g_array_set_size(path, count);
}

/* The path's rows of a column, which may be NULL. */
static void *gather(HlPathLeaves *self, const GArray *path, const void *column, size_t size)
{
    if (!column)
        return NULL;
    char *rows = g_malloc_n(path->len + 1, size);
    for (guint i = 0; i < path->len; i++)
        memcpy(rows + i * size,
               (const char *)column + g_array_index(path, HlStretch, i).sample * size, size);
    g_ptr_array_add(self->columns, rows);
    return rows;
}

HlPathLeaves *hl_path_leaves_new(const HlQuery *query, const HlLeaves *wall)
{
    g_autoptr(GArray) path = list_path(query);
    HlPathLeaves *self = g_new(HlPathLeaves, 1);
    *self = (HlPathLeaves){*wall->metric, *wall, g_ptr_array_new_with_free_func(g_free)};
#define GATHER(column) ((column) = gather(self, path, column, sizeof *(column)))
    GATHER(self->metric.time_ns);
    GATHER(self->metric.weight);
    GATHER(self->metric.thread);
    GATHER(self->metric.stack);
    GATHER(self->metric.cpu);
    GATHER(self->metric.labels);
    GATHER(self->leaves.nodes);
    GATHER(self->leaves.slots);
    GATHER(self->leaves.moved);
#undef GATHER
    for (guint i = 0; i < path->len; i++) {
        HlTimeRange time = g_array_index(path, HlStretch, i).time;
        ((int64_t *)self->metric.time_ns)[i] = time.end_ns - 1;
        ((int64_t *)self->metric.weight)[i] = time.end_ns - time.start_ns;
    }
    self->metric.count = path->len;
    self->leaves.metric = &self->metric;
    self->leaves.uniform_weight = 0;
    return self;
}

void hl_path_leaves_free(HlPathLeaves *self)
{
    g_ptr_array_unref(self->columns);
    g_free(self);
}
