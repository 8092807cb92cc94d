/* Weighs the runs of a comparison, and sums them into its two sides. */
#include "compare/sides.h"

#include "query/runs.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>
#include <math.h>

static void run_clear(void *data)
{
    HlRun *run = data;
    hl_snapshot_unref(run->weights);
    g_clear_pointer(&run->squares, hl_snapshot_unref);
}

static void sides_clear(void *data)
{
    HlSides *sides = data;
    g_array_unref(sides->runs);
    g_clear_pointer(&sides->before, hl_snapshot_unref);
    g_clear_pointer(&sides->both, hl_snapshot_unref);
}

static void sides_unref(void *sides)
{
    g_atomic_rc_box_release_full(sides, sides_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSides, sides_unref)

static bool add_run(HlSides *sides, const HlSnapshot *snapshot, const HlRunSource *source,
                    double *first_size, GError **error)
{
    HlRunWeights weighed;
    bool is_first = sides->runs->len == 0;
    if (!hl_run_weigh(&snapshot->query, source, snapshot->shape,
                      hl_symbols_count_functions(snapshot->symbols), is_first ? snapshot : NULL,
                      true, &weighed, error)) {
        hl_run_weights_clear(&weighed);
        return false;
    }
    HlRun run = {hl_snapshot_new_with_weights(snapshot, weighed.weights),
                 weighed.squares ? hl_snapshot_new_with_weights(snapshot, weighed.squares) : NULL,
                 weighed.squares ? weighed.square_unit : weighed.quantum,
                 1,
                 hl_symbols_get_profile(source->symbols),
                 source->is_before};
    double size = sides->scale == HL_SCALE_SHARE  ? (double)hl_snapshot_get_total(run.weights)
                  : sides->scale == HL_SCALE_RATE ? weighed.extent
                                                  : 1;
    *first_size = is_first ? size : *first_size;
    if (size > 0 && *first_size > 0)
        run.scale = *first_size / size;
    sides->n_before += run.is_before;
    if (weighed.lacks_counts && !sides->uncounted)
        sides->uncounted = run.profile;
    g_array_append_val(sides->runs, run);
    if (sides->scale != HL_SCALE_RATE || hl_profile_get_duration(run.profile) > 0)
        return true;
    g_autofree char *name = hl_profile_dup_name(run.profile);
    g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED, _("“%s” has no times, and so no rate."),
                name);
    return false;
}

/* The mean of the baseline's runs, or the plain sum of all. Rounding the running sums, not each
 * node, keeps every total within 1 of its true value. */
static HlSnapshot *sum_runs(const HlSides *sides, const HlSnapshot *snapshot, bool of_baseline)
{
    uint32_t n_slots = snapshot->shape->slots->count;
    const HlRun *runs = (const void *)sides->runs->data;
    const HlRun *last = &runs[sides->runs->len - 1];
    if (of_baseline && sides->n_before == 1 && last->scale == 1)
        return hl_snapshot_ref(last->weights);
    int64_t *before = HL_TRY_ZEROES(int64_t, n_slots);
    for (const HlRun *run = runs; before && run <= last; run++) {
        const int64_t *own = run->weights->weights->before;
        double scale = run->scale / sides->n_before;
        for (uint32_t slot = 0; slot <= n_slots && !of_baseline; slot++)
            before[slot] += own[slot];
        for (uint32_t slot = 0; slot <= n_slots && of_baseline && run->is_before; slot++)
            before[slot] += (int64_t)((double)own[slot] * scale + 0.5);
    }
    HlWeights *weights = hl_weights_new_summed(snapshot->shape, before,
                                               hl_symbols_count_functions(snapshot->symbols));
    return weights ? hl_snapshot_new_with_weights(snapshot, weights) : NULL;
}

static HlSides *sides_new(const HlSnapshot *snapshot, GCancellable *cancellable, GError **error)
{
    g_autoptr(HlSides) sides = g_atomic_rc_box_new0(HlSides);
    sides->scale = snapshot->query.comparison->scale;
    sides->runs = g_array_new(FALSE, FALSE, sizeof(HlRun));
    g_array_set_clear_func(sides->runs, run_clear);
    g_autoptr(GArray) sources = hl_query_list_runs(&snapshot->query);
    double first_size = 0;
    double sum = 0;
    for (guint i = 0; i < sources->len; i++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !add_run(sides, snapshot, &g_array_index(sources, HlRunSource, i), &first_size, error))
            return NULL;
        const HlRun *run = &g_array_index(sides->runs, HlRun, i);
        sum += (double)hl_snapshot_get_total(run->weights) * fmax(run->scale, 1);
    }
    if (sum >= 0x1p62) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT,
                            _("The runs have weights that are too large to add up."));
        return NULL;
    }
    sides->before = sum_runs(sides, snapshot, true);
    sides->both = sum_runs(sides, snapshot, false);
    if (!sides->before || !sides->both) {
        hl_fail_memory(error);
        return NULL;
    }
    hl_sides_calibrate(sides);
    return g_steal_pointer(&sides);
}

bool hl_snapshot_add_sides(HlSnapshot *snapshot, const HlSnapshot *same, GCancellable *cancellable,
                           GError **error)
{
    HlSides *sides =
        same ? g_atomic_rc_box_acquire(same->sides.data) : sides_new(snapshot, cancellable, error);
    if (!sides)
        return false;
    snapshot->sides = (HlAttachment){sides, sides_unref};
    snapshot->baseline = sides->before;
    snapshot->both = sides->both;
    return true;
}

const HlProfile *hl_snapshot_find_uncounted_run(const HlSnapshot *snapshot)
{
    const HlSides *sides = hl_snapshot_get_sides(snapshot);
    return sides && sides->runs->len == 2 ? sides->uncounted : NULL;
}

char *hl_snapshot_describe_change(const HlSnapshot *snapshot)
{
    HlDifference total = hl_compare_node(snapshot, HL_ROOT, false);
    HlUnit unit = hl_snapshot_get_unit(snapshot);
    bool is_time = unit == HL_UNIT_NANOSECONDS || hl_snapshot_get_metric(snapshot)->is_cpu_time;
    if (snapshot->query.comparison->scale == HL_SCALE_SHARE)
        return g_strdup(_("Both are scaled to one total"));
    const char *verdict = !total.is_significant        ? _("within noise")
                          : total.after > total.before ? (is_time ? _("slower") : _("more"))
                          : is_time                    ? _("faster")
                                                       : _("less");
    return g_strdup_printf("%s (%s), %s",
                           hl_format_change(unit, total.after - total.before, 0).text,
                           hl_format_growth(total.before, total.after).text, verdict);
}
