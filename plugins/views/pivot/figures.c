/* The columns after the keys. Each is one statistic, of the items' weights or of a numeric field.
 */
#include "pivot.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define LARGEST_EXACT 0x1p53 /* up to which a double holds every whole number */

static const struct {
    const char *id;
    const char *title;
    uint32_t percent;
} statistics[N_STATISTICS] = {
    [STATISTIC_SUM] = {"total", N_("Total")}, [STATISTIC_COUNT] = {"count", N_("Count")},
    [STATISTIC_MIN] = {"min", N_("Min")},     [STATISTIC_MAX] = {"max", N_("Max")},
    [STATISTIC_MEAN] = {"mean", N_("Mean")},  [STATISTIC_P50] = {"p50", N_("Median"), 50},
    [STATISTIC_P90] = {"p90", N_("P90"), 90}, [STATISTIC_P95] = {"p95", N_("P95"), 95},
    [STATISTIC_P99] = {"p99", N_("P99"), 99},
};

static char *dup_title(Statistic statistic, const char *field)
{
    const char *title = _(statistics[statistic].title);
    /* Translators: a statistic and a field, such as "Mean of Size". */
    return field ? g_strdup_printf(_("%s of %s"), title, field) : g_strdup(title);
}

void figures_list(HlSnapshot *snapshot, HlChoices *choices)
{
    for (Statistic statistic = 0; statistic < N_STATISTICS; statistic++)
        hl_choices_add(choices, statistics[statistic].id, _(statistics[statistic].title));
    g_autoptr(GPtrArray) fields = fields_list(snapshot, choices, true);
    for (guint i = 0; i < fields->len; i++) {
        for (Statistic statistic = 0; statistic < N_STATISTICS; statistic++) {
            g_autofree char *id = field_dup_choice(statistics[statistic].id, fields->pdata[i]);
            g_autofree char *title = dup_title(statistic, fields->pdata[i]);
            hl_choices_add(choices, id, title);
        }
    }
}

static Series *ensure_series(Pivot *pivot, const char *field)
{
    for (guint i = 0; i < pivot->n_series; i++) {
        if (g_strcmp0(pivot->series[i].field, field) == 0)
            return &pivot->series[i];
    }
    pivot->series[pivot->n_series] = (Series){g_strdup(field), .is_whole = true};
    return &pivot->series[pivot->n_series++];
}

void figures_parse(Pivot *pivot, const char *list)
{
    g_auto(GStrv) ids = g_strsplit(list, ",", -1);
    pivot->n_figures = g_strv_length(ids);
    pivot->figures = g_new(Figure, pivot->n_figures);
    pivot->series = g_new0(Series, pivot->n_figures);
    for (guint i = 0; i < pivot->n_figures; i++) {
        g_auto(GStrv) parts = g_strsplit(ids[i], ":", 2);
        Figure figure = {g_strdup(ids[i])};
        while (figure.statistic + 1 < N_STATISTICS &&
               !g_str_equal(statistics[figure.statistic].id, parts[0]))
            figure.statistic++;
        g_autofree char *field = parts[1] ? g_uri_unescape_string(parts[1], NULL) : NULL;
        /* Not every event has a duration, so that is a series like any field. */
        if (field || statistics[figure.statistic].percent ||
            (pivot->kind && figure.statistic != STATISTIC_COUNT)) {
            figure.series = ensure_series(pivot, field);
            figure.place = pivot->n_measured++;
        }
        pivot->figures[i] = figure;
    }
}

void series_set(Series *series, uint32_t index, double value, HlUnit unit)
{
    series->values[index] = isfinite(value) ? value : (double)NAN;
    if (!isfinite(value))
        return;
    series->unit = series->has_values && series->unit != unit ? HL_UNIT_COUNT : unit;
    series->has_values = true;
    series->is_whole &= value == floor(value);
    series->magnitude += fabs(value);
}

/* --- Measuring --- */

static int compare_values(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void summarize(GArray *values, bool ranks, double *results)
{
    if (ranks)
        g_array_sort(values, compare_values);
    const double *value = (const double *)(void *)values->data;
    uint64_t count = values->len;
    for (Statistic statistic = 0; statistic < N_STATISTICS; statistic++) {
        /* The least value that this share of them do not exceed. */
        uint64_t rank = (count * statistics[statistic].percent + 99) / 100;
        results[statistic] = rank > 0 ? value[rank - 1] : (double)NAN;
    }
    double sum = 0;
    for (uint64_t i = 0; i < count; i++) {
        sum += value[i];
        results[STATISTIC_MIN] = fmin(results[STATISTIC_MIN], value[i]);
        results[STATISTIC_MAX] = fmax(results[STATISTIC_MAX], value[i]);
    }
    results[STATISTIC_COUNT] = (double)count;
    if (count > 0) {
        results[STATISTIC_SUM] = sum;
        results[STATISTIC_MEAN] = sum / (double)count;
    }
}

void figures_measure(const Pivot *pivot, const Item *items, uint32_t count, GArray *weights,
                     double *measures)
{
    const Figure *end = pivot->figures + pivot->n_figures;
    for (const Series *series = pivot->series; series < pivot->series + pivot->n_series; series++) {
        g_autoptr(GArray) values = series->values
                                       ? g_array_sized_new(FALSE, FALSE, sizeof(double), count)
                                       : g_array_ref(weights);
        for (uint32_t i = 0; series->values && i < count; i++) {
            double value = series->values[(uint32_t)items[i]];
            if (!isnan(value))
                g_array_append_val(values, value);
        }
        bool ranks = false;
        for (const Figure *figure = pivot->figures; figure < end; figure++)
            ranks |= figure->series == series && statistics[figure->statistic].percent > 0;
        double results[N_STATISTICS];
        summarize(values, ranks, results);
        for (const Figure *figure = pivot->figures; figure < end; figure++) {
            if (figure->series == series)
                measures[figure->place] = results[figure->statistic];
        }
    }
}

/* --- Columns --- */

HlColumnType figure_get_type(const Pivot *pivot, const Figure *figure)
{
    const Series *series = figure->series;
    if (figure->statistic == STATISTIC_COUNT)
        return HL_COLUMN_COUNT;
    if ((!series || !series->field) && pivot->source == SOURCE_SAMPLES)
        return figure->statistic == STATISTIC_SUM ? HL_COLUMN_WEIGHT : HL_COLUMN_AMOUNT;
    if (!series || !series->field)
        return HL_COLUMN_DURATION;
    if (series->magnitude > LARGEST_EXACT)
        return HL_COLUMN_REAL;
    if (series->unit == HL_UNIT_NANOSECONDS || series->unit == HL_UNIT_BYTES)
        return series->unit == HL_UNIT_BYTES ? HL_COLUMN_BYTES : HL_COLUMN_DURATION;
    return series->is_whole && figure->statistic != STATISTIC_MEAN ? HL_COLUMN_COUNT
                                                                   : HL_COLUMN_REAL;
}

void figure_add_column(const Pivot *pivot, const Figure *figure, HlTable *table)
{
    g_autofree char *title =
        dup_title(figure->statistic, figure->series ? figure->series->field : NULL);
    hl_table_add_column(table, figure->id, title, figure_get_type(pivot, figure));
    if (pivot->kind && figure->series && !figure->series->field && !pivot->kind->has_durations)
        hl_table_omit_column(table, figure->id);
}

void figure_describe(const Level *level, const Figure *figure, const Row *row, HlCell *cell)
{
    if (!figure->series) {
        cell->number = (int64_t[]){[STATISTIC_SUM] = row->total,
                                   [STATISTIC_COUNT] = row->count,
                                   [STATISTIC_MIN] = row->min,
                                   [STATISTIC_MAX] = row->max,
                                   [STATISTIC_MEAN] = row->total / row->count}[figure->statistic];
        return;
    }
    cell->real = g_array_index(level->measures, double,
                               (size_t)row->place * level->pivot->n_measured + figure->place);
    cell->is_blank = isnan(cell->real);
    cell->number = fabs(cell->real) < 0x1p63 ? (int64_t)floor(cell->real) : INT64_MAX;
}
