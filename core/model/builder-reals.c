/* Weights and counter values that are not whole, or are negative.
 *
 * Columns hold whole numbers, so that sums are exact. While the trace is read, a column gets the
 * whole part and the fraction is kept beside it. At the end, counts are multiplied by a million.
 * What is still no whole number then is rounded along running sums, so no stack's weight is lost.
 */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MILLION 1000000

/* Above this, millionths would pass the 2^53 that a reader of JSON can hold. */
#define LARGEST_SCALED_COUNT 9e9

static bool check_real(HlBuilder *builder, double value)
{
    bool fits = fabs(value) < 0x1p62;
    if (!fits)
        hl_builder_fail(builder, HL_ERROR_DAMAGED,
                        _("It has a weight or a value that is no number, or too large to add up."));
    return fits;
}

/* A fraction that is less than a billionth of its value comes from floating-point arithmetic. */
static double drop_noise(double value)
{
    double whole = round(value);
    return fabs(value - whole) <= fabs(value) * 1e-9 ? whole : value;
}

static void keep_fraction(HlBuilder *builder, HlVector *fractions, uint32_t table, uint32_t n_rows,
                          double value)
{
    HlFraction fraction = {table, n_rows - 1, value - floor(value)};
    if (fraction.fraction > 0 && !builder->error)
        hl_builder_append(builder, fractions, &fraction, sizeof fraction);
}

static HlMetricStore *get_metric(const HlBuilder *builder, HlMetricId id)
{
    return &HL_AT(&builder->profile->metrics, HlMetricStore, id);
}

static HlMetricId find_negative_metric(HlBuilder *builder, HlMetricId metric)
{
    void *known = NULL;
    if (!g_hash_table_lookup_extended(builder->negatives, GUINT_TO_POINTER(metric), NULL, &known)) {
        const HlMetric *positive = &get_metric(builder, metric)->metric;
        g_autofree char *name = g_strconcat(positive->name, "-negative", NULL);
        known = GUINT_TO_POINTER(hl_builder_add_metric(builder, name, positive->unit, false));
        g_hash_table_insert(builder->negatives, GUINT_TO_POINTER(metric), known);
    }
    return GPOINTER_TO_UINT(known);
}

void hl_builder_add_real_sample(HlBuilder *builder, HlMetricId metric, int64_t time_ns,
                                HlThreadId thread, uint32_t cpu, HlStackHandle stack, double weight)
{
    if (!check_real(builder, weight) ||
        !hl_builder_check_id(builder, metric, builder->profile->metrics.count))
        return;
    weight = drop_noise(weight);
    if (weight < 0)
        metric = find_negative_metric(builder, metric);
    hl_builder_add_sample(builder, metric, time_ns, thread, cpu, stack, (int64_t)fabs(weight));
    if (!builder->error)
        keep_fraction(builder, &builder->weight_fractions, metric,
                      get_metric(builder, metric)->weight.count, fabs(weight));
}

void hl_builder_explain_negative_weights(HlBuilder *builder)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (HlMetricId id = 0; id < builder->profile->metrics.count; id++) {
        void *negative = g_hash_table_lookup(builder->negatives, GUINT_TO_POINTER(id));
        if (negative && !builder->error)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   get_metric(builder, GPOINTER_TO_UINT(negative))->metric.name);
    }
    if (names->len == 0)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("The file holds a difference, in which some samples weigh less than nothing. They are "
          "not subtracted, but have metrics of their own: %s."),
        names->str);
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "negative-weights",
                                           _("Some weights are negative"), cause,
                                           _("Choose such a metric to see what became less.")});
}

void hl_builder_add_real_counter_value(HlBuilder *builder, HlCounterId counter, int64_t time_ns,
                                       double value)
{
    if (!check_real(builder, value))
        return;
    value = drop_noise(value);
    hl_builder_add_counter_value(builder, counter, time_ns, (int64_t)floor(value));
    if (!builder->error)
        keep_fraction(builder, &builder->counter_fractions, counter,
                      HL_AT(&builder->profile->counters, HlCounterStore, counter).value.count,
                      value);
}

/* --- At the end --- */

static int compare_fractions(const void *left, const void *right)
{
    const HlFraction *a = left;
    const HlFraction *b = right;
    return a->table != b->table ? HL_COMPARE(a->table, b->table) : HL_COMPARE(a->row, b->row);
}

static void sort_fractions(HlVector *fractions)
{
    const HlFraction *rows = fractions->data;
    uint32_t in_order = 1;
    while (in_order < fractions->count && rows[in_order - 1].table <= rows[in_order].table)
        in_order++;
    if (in_order < fractions->count)
        qsort(fractions->data, fractions->count, sizeof(HlFraction), compare_fractions);
}

/* How many fractions, from `first` on, belong to one table. */
static uint32_t measure_run(const HlVector *fractions, uint32_t first)
{
    const HlFraction *rows = fractions->data;
    uint32_t end = first;
    while (end < fractions->count && rows[end].table == rows[first].table)
        end++;
    return end - first;
}

/* Turns a column of counts into millionths if it can, and returns the factor. */
static int64_t scale_counts(HlUnit *unit, HlVector *column, double largest)
{
    if (*unit != HL_UNIT_COUNT || largest > LARGEST_SCALED_COUNT)
        return 1;
    *unit = HL_UNIT_MILLIONTHS;
    for (uint32_t i = 0; i < column->count; i++)
        HL_AT(column, int64_t, i) *= MILLION;
    return MILLION;
}

/* The fractions are summed in the order of their stacks, and each sample gets what the rounded sum
 * gains by it. So the sum of every stack, and of all, is off by less than 1. */
static bool round_metric(HlBuilder *builder, const HlFraction *fractions, uint32_t count)
{
    HlMetricStore *store = get_metric(builder, fractions->table);
    g_autofree int64_t *stacks = HL_TRY_ARRAY(int64_t, count);
    for (uint32_t i = 0; stacks && i < count; i++)
        stacks[i] = HL_AT(&store->stack, HlStackId, fractions[i].row);
    g_autofree uint32_t *order = stacks ? hl_sort_order(stacks, count, builder->cancellable) : NULL;
    if (!order)
        return false;
    int64_t factor = scale_counts(&store->metric.unit, &store->weight,
                                  (double)store->metric.total_weight + count);
    store->metric.total_weight *= factor;
    double carried = 0;
    for (uint32_t i = 0; i < count; i++) {
        const HlFraction *fraction = &fractions[order[i]];
        carried += fraction->fraction * (double)factor;
        int64_t gain = CLAMP(llround(carried), 0, INT64_MAX - store->metric.total_weight);
        HL_AT(&store->weight, int64_t, fraction->row) += gain;
        store->metric.total_weight += gain;
        carried -= (double)gain;
    }
    return true;
}

bool hl_builder_round_weights(HlBuilder *builder)
{
    HlVector *fractions = &builder->weight_fractions;
    sort_fractions(fractions);
    for (uint32_t first = 0, count; first < fractions->count; first += count) {
        count = measure_run(fractions, first);
        if (!round_metric(builder, &HL_AT(fractions, HlFraction, first), count))
            return false;
    }
    return true;
}

void hl_builder_round_counters(HlBuilder *builder)
{
    HlVector *fractions = &builder->counter_fractions;
    sort_fractions(fractions);
    for (uint32_t first = 0, count; first < fractions->count; first += count) {
        count = measure_run(fractions, first);
        const HlFraction *run = &HL_AT(fractions, HlFraction, first);
        HlCounterStore *store = &HL_AT(&builder->profile->counters, HlCounterStore, run->table);
        int64_t *values = store->value.data;
        double largest = 0;
        for (uint32_t i = 0; i < store->value.count; i++)
            largest = MAX(largest, fabs((double)values[i]));
        int64_t factor = scale_counts(&store->counter.unit, &store->value, largest);
        for (uint32_t i = 0; i < count; i++)
            values[run[i].row] += llround(run[i].fraction * (double)factor);
    }
}
