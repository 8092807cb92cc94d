/* See quantum.h. */
#include "query/quantum.h"

#include <math.h>

enum {
    /* No profiler samples more often than every 10 µs, or every 10,000 cycles. */
    LEAST_PERIOD = 10000,
    LEAST_ROWS_FOR_PERIOD = 10,
    LEAST_WEIGHTS_FOR_PERIOD = 5,
    LEAST_SAMPLES = 20,
    MOST_SAMPLES_IN_FEW_ROWS = 10000000,
    MOST_WEIGHTS = 64, /* that are looked at for a period */
    MOST_TRIES = 1000000,
    ODDS_AGAINST_CHANCE = 100,
};

static int64_t find_common_factor(const HlMetric *metric)
{
    int64_t factor = 0;
    for (uint32_t i = 0; i < metric->count && factor != 1; i++) {
        for (int64_t other = metric->weight[i]; other > 0;) {
            int64_t rest = factor % other;
            factor = other;
            other = rest;
        }
    }
    return MAX(factor, 1);
}

/* Sums of periods are large, and hardly any of their weight lies in rows below one period. */
static bool may_count_samples(const HlMetric *metric)
{
    int64_t in_light_rows = 0;
    for (uint32_t i = 0; i < metric->count; i++)
        in_light_rows += metric->weight[i] < LEAST_PERIOD ? metric->weight[i] : 0;
    return metric->unit == HL_UNIT_COUNT && g_str_equal(metric->name, "samples") &&
           (metric->total_weight < MOST_SAMPLES_IN_FEW_ROWS ||
            in_light_rows >= metric->total_weight / 100);
}

/* The lightest different weights, ascending. */
typedef struct {
    double weights[MOST_WEIGHTS + 1];
    int count;
    int n_tries;
} Lightest;

static void list_lightest(const HlMetric *metric, Lightest *list)
{
    for (uint32_t i = 0; i < metric->count; i++) {
        double weight = (double)metric->weight[i];
        int at = list->count;
        while (at > 0 && list->weights[at - 1] > weight)
            at--;
        if (weight == 0 || (at > 0 && list->weights[at - 1] == weight))
            continue;
        memmove(&list->weights[at + 1], &list->weights[at],
                (size_t)(list->count - at) * sizeof weight);
        list->weights[at] = weight;
        list->count = MIN(list->count + 1, MOST_WEIGHTS);
    }
}

/* The largest period between `low` and `high` of which each weight from `index` on is a multiple,
 * rounded down after adding `carry`. Or 0. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_WEIGHTS
static double fit_period(Lightest *list, int index, double carry, double low, double high)
{
    if (index == list->count)
        return (low + high) / 2;
    double least = list->weights[index] - carry;
    for (int64_t n = MAX((int64_t)ceil(least / high), 1);
         (double)n * low < least + 1 && list->n_tries++ < MOST_TRIES; n++) {
        double period = fit_period(list, index + 1, carry, fmax(low, least / (double)n),
                                   fmin(high, (least + 1) / (double)n));
        if (period > 0)
            return period;
    }
    return 0;
}

/* A period such as 10.1 ms leaves no common factor. A weight fits a period by chance one time in as
 * many as the period is long, and about as many periods can be tried as the heaviest weighs. */
static double find_rounded_period(Lightest *list)
{
    double least = pow(ODDS_AGAINST_CHANCE * list->weights[list->count - 1], 1.0 / list->count);
    double rounded = fit_period(list, 0, 0.5, least, list->weights[0] + 1);
    list->n_tries = 0;
    return fmax(rounded, fit_period(list, 0, 0, least, list->weights[0] + 1));
}

/* Small weights are taken for numbers of samples, unless they show a period beyond chance. */
static double find_small_period(const HlMetric *metric, int64_t factor)
{
    if (metric->count < LEAST_ROWS_FOR_PERIOD)
        return 1;
    Lightest list = {0};
    list_lightest(metric, &list);
    if (list.count < LEAST_WEIGHTS_FOR_PERIOD)
        return factor >= LEAST_PERIOD ? (double)factor : 1;
    double period = factor == 1 ? find_rounded_period(&list) : (double)factor;
    return period < 1.5 ? 1 : period;
}

double hl_metric_find_quantum(const HlMetric *metric)
{
    int64_t factor = find_common_factor(metric);
    if (may_count_samples(metric))
        return find_small_period(metric, factor);
    bool is_period = factor >= LEAST_PERIOD && factor <= metric->total_weight / LEAST_SAMPLES &&
                     (metric->unit == HL_UNIT_COUNT || metric->unit == HL_UNIT_NANOSECONDS);
    return is_period ? (double)factor : 0;
}
