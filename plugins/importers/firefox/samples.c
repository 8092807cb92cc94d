/* See samples.h. */
#include "samples.h"

#include "allocations.h"
#include "metrics.h"

#include <glib/gi18n-lib.h>

static void add_thread_samples(const FfContext *context, guint index, const FfStacks *stacks)
{
    const FfTable *samples = ff_get_thread(context, index)->samples;
    if (!samples)
        return;
    uint32_t count = MAX(ff_count_cells(samples, FF_STACK), ff_count_cells(samples, FF_TIME));
    context->import->n_false_lengths +=
        count != ff_count_cells(samples, FF_STACK) ||
        (!isnan(samples->claimed_length) && samples->claimed_length != count);

    /* Before version 29, traced calls had a duration in place of a weight. */
    bool has_durations = ff_count_cells(samples, FF_DURATION) > 0;
    FfMetric metric =
        ff_choose_weight_metric(context, has_durations ? "tracing-ms" : samples->weight_type);
    FfMetric cpu = ff_choose_cpu_metric(context);

    HlThreadId thread = context->threads[index];
    for (uint32_t row = 0; row < count; row++) {
        HlStackHandle stack = ff_stacks_get(stacks, ff_get_index(samples, FF_STACK, row));
        double time = ff_get_number(samples, FF_TIME, row);
        double weight = ff_get_number(samples, has_durations ? FF_DURATION : FF_WEIGHT, row);
        double cpu_delta = ff_get_number(samples, FF_CPU_DELTA, row);
        ff_add_sample(context, &metric, thread, time, stack, isnan(weight) ? 1 : weight);
        /* A comparison marks the samples of its baseline by their weights alone. */
        if (cpu.name && cpu_delta > 0 && !isnan(time))
            ff_add_sample(context, &cpu, thread, time, stack, weight < 0 ? -cpu_delta : cpu_delta);
    }
}

static bool check_columns(const FfThread *thread, GError **error)
{
    bool has_stacks = ff_count_cells(thread->samples, FF_STACK) > 0;
    if (has_stacks == (ff_count_cells(thread->samples, FF_TIME) > 0))
        return true;
    g_set_error(error, HL_ERROR, HL_ERROR_DAMAGED, _("Its samples lack the column “%s”."),
                has_stacks ? "time" : "stack");
    return false;
}

/* The threads from `first` up to `end` use the tables of `owner`, or else the shared ones. */
static bool add_threads(const FfContext *context, guint first, guint end, const FfThread *owner,
                        FfModules *modules, GError **error)
{
    g_autoptr(FfModules) own_modules =
        owner && owner->libraries ? ff_modules_new(context, owner->libraries) : NULL;
    g_autoptr(FfStacks) stacks =
        ff_stacks_new(context, owner, own_modules ? own_modules : modules, error);
    if (!stacks)
        return false;
    for (guint i = first; i < end; i++) {
        const FfThread *thread = ff_get_thread(context, i);
        if (!check_columns(thread, error))
            return false;
        for (uint32_t row = 0; row < ff_count_cells(thread->samples, FF_STACK); row++)
            ff_stacks_want(stacks, ff_get_index(thread->samples, FF_STACK, row));
        ff_want_allocation_stacks(thread, stacks);
    }
    ff_stacks_build(stacks);
    for (guint i = first; i < end; i++)
        add_thread_samples(context, i, stacks);
    for (guint i = first; i < end; i++)
        ff_add_allocations(context, i, stacks);
    return hl_builder_check(context->import->builder, error);
}

bool ff_add_samples(const FfContext *context, GError **error)
{
    FfImport *import = context->import;
    if (import->is_export) { /* it has its metric even without samples */
        FfMetric metric = ff_choose_weight_metric(context, import->meta->extension.weight_type);
        ff_ensure_metric(import, &metric);
    }
    guint count = FF_LENGTH(context->profile->threads);
    g_autoptr(FfModules) modules = ff_modules_new(context, context->profile->libraries);
    if (context->profile->shared.stacks)
        return add_threads(context, 0, count, NULL, modules, error);
    for (guint i = 0; i < count; i++)
        if (!add_threads(context, i, i + 1, ff_get_thread(context, i), modules, error))
            return false;
    return true;
}
