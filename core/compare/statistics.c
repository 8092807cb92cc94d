/* Tells a change from noise. docs/comparing.md has the rules in words.
 *
 * A sum of samples varies as a compound Poisson one does, by the sum of its weights' squares. Runs
 * also vary for reasons of their own, which only several of them show. That excess has few degrees
 * of freedom and the sampling error has no end of them, so Satterthwaite's formula gives those of
 * the two together. */
#include "compare/sides.h"

#include <math.h>

#define LEAST_SHARE 0.01
#define LEAST_OWN_CHANGE 0.25 /* with few runs, a function may vary by this much unseen */
#define FALSE_ALARMS 0.01     /* for all functions of a table together */

/* --- Student's t --- */

/* The chance that |t| is larger. For whole degrees of freedom it is a finite series in the angle
 * whose tangent is t over their root (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double get_tail(double t, int freedom)
{
    if (freedom == HL_MAX_FREEDOM)
        return erfc(t / G_SQRT2);
    double angle = atan(t / sqrt(freedom));
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (int power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return 1 - (freedom % 2 ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum);
}

static double find_critical(double tail, int freedom)
{
    double low = 1;
    double high = 1e9;
    while (high > low * 1.0001) {
        double middle = sqrt(low * high);
        *(get_tail(middle, freedom) > tail ? &low : &high) = middle;
    }
    return high;
}

/* --- One sum --- */

typedef struct {
    double means[2]; /* after, then before */
    double sampling; /* the variance of their difference */
    double spread;   /* the same, judged by the runs' own; 0 if there is one a side */
} Estimate;

static double get_variance(const HlRun *run, int64_t weight, HlWeighFunc weigh, const void *data)
{
    return run->variance * (double)(run->squares ? weigh(run->squares, data) : weight);
}

static int64_t weigh_all(const HlSnapshot *run, const void *data)
{
    return hl_snapshot_get_total(run);
}

static Estimate estimate(const HlSides *sides, HlWeighFunc weigh, const void *data)
{
    const HlRun *runs = (const void *)sides->runs->data;
    guint count = sides->runs->len;
    const double sizes[2] = {count - sides->n_before, sides->n_before};
    double squares[2] = {0, 0}; /* of the distances from the mean, by Welford's method */
    double seen[2] = {0, 0};
    double inverse_scales = 0;
    double leverage = 0;
    double all_variance = 0;
    Estimate result = {0};
    for (const HlRun *run = runs; run < runs + count; run++) {
        int side = run->is_before;
        int64_t weight = weigh(run->weights, data);
        /* Rows that are taken for single samples give only a bound. Several runs tell more. */
        double variance =
            sides->uncounted && count > 2 ? 0 : get_variance(run, weight, weigh, data);
        int64_t total = hl_snapshot_get_total(run->weights);
        if (sides->scale == HL_SCALE_SHARE && total > 0 &&
            variance > 0) { /* a sample adds to the total too */
            double share = (double)weight / (double)total;
            double rest = fmax(get_variance(run, total, weigh_all, NULL) - variance, 0);
            variance = (1 - share) * (1 - share) * variance + share * share * rest;
        }
        double value = (double)weight * run->scale;
        double step = value - result.means[side];
        result.means[side] += step / ++seen[side];
        squares[side] += step * (value - result.means[side]);
        result.sampling += variance * run->scale * run->scale / (sizes[side] * sizes[side]);
        all_variance += variance;
        inverse_scales += 1 / run->scale;
        leverage += run->scale / (sizes[side] * sizes[side]);
    }
    /* A short run may have no sample of a function by chance. What the others have says how many
     * it would vary by. */
    result.sampling = fmax(result.sampling, all_variance / inverse_scales * leverage);
    if (count > 2)
        result.spread = (squares[0] + squares[1]) / (count - 2) * (1 / sizes[0] + 1 / sizes[1]);
    return result;
}

/* A few runs can agree by luck. Student's t allows for that, but with one or two degrees of freedom
 * it would miss even a tenfold change. So two kinds of change are also believed: a doubling or
 * halving, and one that the other functions do not share, since a busy machine slows them all. */
static double get_noise_of_few_runs(const HlSides *sides, const Estimate *estimate, double noise)
{
    double after = estimate->means[0];
    double before = estimate->means[1];
    double by_student =
        sqrt(fmax(estimate->spread, estimate->sampling)) * sides->critical[sides->runs->len - 2];
    if (sqrt(estimate->spread) * sides->critical[HL_MAX_FREEDOM] > fmax(before, after))
        return by_student; /* the runs do not agree at all */
    double shared = before * (sides->common_ratio - 1) * (after > before ? 1 : -1);
    double doubt = before * sqrt(sides->common_variance) * sides->critical[HL_MAX_FREEDOM];
    double unshared =
        fmax(shared, 0) + fmax(hypot(noise, doubt), LEAST_OWN_CHANGE * fmin(before, after));
    return fmax(noise, fmin(fmin(by_student, unshared), hypot(noise, fmin(before, after))));
}

static double get_noise(const HlSides *sides, const Estimate *estimate)
{
    double spread = fmax(estimate->spread, sides->dispersion * estimate->sampling);
    double variance = fmax(spread, estimate->sampling);
    if (sides->runs->len > 2 && sides->runs->len < HL_ENOUGH_RUNS)
        return get_noise_of_few_runs(sides, estimate,
                                     sqrt(variance) * sides->critical[HL_MAX_FREEDOM]);

    /* Runs can agree by luck, so only a third of the sampling error counts as known. */
    double excess = spread - estimate->sampling / 3;
    double freedom = excess > 0 ? (sides->runs->len - 2) * pow(variance / excess, 2) : INFINITY;
    return sqrt(variance) * sides->critical[(int)CLAMP(freedom, 1, HL_MAX_FREEDOM)];
}

static int64_t round_weight(double weight)
{
    return llround(fmin(weight, 0x1p62));
}

HlDifference hl_compare_sum(const HlSnapshot *snapshot, HlWeighFunc weigh, const void *data)
{
    const HlSides *sides = hl_snapshot_get_sides(snapshot);
    g_return_val_if_fail(sides != NULL, (HlDifference){0});
    Estimate found = estimate(sides, weigh, data);
    double noise = get_noise(sides, &found);
    double change = fabs(found.means[0] - found.means[1]);
    HlDifference difference = {round_weight(found.means[1]), round_weight(found.means[0]),
                               round_weight(noise),
                               change > noise && change >= LEAST_SHARE * sides->total};

    /* A lone run keeps the digits that a double would drop. */
    const HlRun *last = &g_array_index(sides->runs, HlRun, sides->runs->len - 1);
    if (sides->runs->len == sides->n_before + 1 && difference.after >= INT64_C(1) << 53)
        difference.after = weigh(snapshot, data);
    if (sides->before == last->weights && difference.before >= INT64_C(1) << 53)
        difference.before = weigh(last->weights, data);
    return difference;
}

static int64_t weigh_function_self(const HlSnapshot *run, const void *id)
{
    return hl_snapshot_get_function_self(run, *(const HlFunctionId *)id);
}

static int64_t weigh_function(const HlSnapshot *run, const void *id)
{
    return hl_snapshot_get_function_total(run, *(const HlFunctionId *)id);
}

static int64_t weigh_node_self(const HlSnapshot *run, const void *id)
{
    return hl_snapshot_get_node_self(run, *(const HlNodeId *)id);
}

static int64_t weigh_node(const HlSnapshot *run, const void *id)
{
    return hl_snapshot_get_node_total(run, *(const HlNodeId *)id);
}

static int64_t weigh_bundle(const HlSnapshot *run, const void *bundle)
{
    return hl_bundle_weigh(bundle, run);
}

HlDifference hl_compare_function(const HlSnapshot *snapshot, HlFunctionId function, bool self_only)
{
    return hl_compare_sum(snapshot, self_only ? weigh_function_self : weigh_function, &function);
}

HlDifference hl_compare_node(const HlSnapshot *snapshot, HlNodeId node, bool self_only)
{
    return hl_compare_sum(snapshot, self_only ? weigh_node_self : weigh_node, &node);
}

HlDifference hl_compare_bundle(const HlSnapshot *snapshot, const HlBundle *bundle)
{
    return hl_compare_sum(snapshot, weigh_bundle, bundle);
}

/* --- All functions --- */

static int compare_reals(const void *a, const void *b)
{
    return HL_COMPARE(*(const double *)a, *(const double *)b);
}

typedef struct {
    double ratio; /* first, for compare_reals() */
    double variance;
} Growth;

/* Without any function on both sides, no change is shared. */
static void find_common_ratio(HlSides *sides)
{
    g_autoptr(GArray) growths = g_array_new(FALSE, FALSE, sizeof(Growth));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(sides->both->symbols); id++) {
        if (hl_snapshot_get_function_self(sides->both, id) == 0)
            continue;
        Estimate found = estimate(sides, weigh_function_self, &id);
        double before = found.means[1];
        if (before > 0 && fmin(found.means[0], before) >= LEAST_SHARE * sides->total)
            g_array_append_vals(
                growths, &(Growth){found.means[0] / before, found.sampling / (before * before)}, 1);
    }
    g_array_sort(growths, compare_reals);
    Growth middle = {1, 0};
    if (growths->len > 0) {
        /* Of two in the middle, the one that changed less. */
        Growth low = g_array_index(growths, Growth, (growths->len - 1) / 2);
        Growth high = g_array_index(growths, Growth, growths->len / 2);
        middle = low.ratio * high.ratio > 1 ? low : high;
    }
    sides->common_ratio = middle.ratio;
    sides->common_variance = middle.variance;
}

/* Only a function that is large enough on one side can be significant, so only those are tests. A
 * machine that varies makes them all vary, which their middle ratio shows more surely than any one
 * of them does. */
void hl_sides_calibrate(HlSides *sides)
{
    Estimate all = estimate(sides, weigh_all, NULL);
    sides->total = all.means[1] > 0 ? all.means[1] : all.means[0];
    g_autoptr(GArray) ratios = g_array_new(FALSE, FALSE, sizeof(double));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(sides->both->symbols); id++) {
        if (hl_snapshot_get_function_total(sides->both, id) == 0)
            continue;
        Estimate found = estimate(sides, weigh_function, &id);
        double ratio = found.sampling > 0 ? found.spread / found.sampling : 0;
        if (fmax(found.means[0], found.means[1]) >= LEAST_SHARE * sides->total)
            g_array_append_val(ratios, ratio);
    }
    g_array_sort(ratios, compare_reals);
    sides->dispersion = ratios->len > 0 ? g_array_index(ratios, double, ratios->len / 2) : 0;
    find_common_ratio(sides);
    double tail = FALSE_ALARMS / (2 * ratios->len + 1); /* self and total, and the whole */
    for (int freedom = sides->runs->len > 2 ? 1 : HL_MAX_FREEDOM; freedom <= HL_MAX_FREEDOM;
         freedom++)
        sides->critical[freedom] = find_critical(tail, freedom);
}
