/* Sorts a trace's scopes and counters into series, and sums each up over the frames. */
#include "counter-cells.h"
#include "graphs.h"

#include <glib/gi18n-lib.h>

/* A series' scopes on one thread, or on all. */
typedef struct {
    HlRowKey key;
    guint series; /* its row, from 1; HL_NONE if it is not wanted */
    int64_t covered_until_ns;
} Strand;

typedef struct {
    Survey *survey;
    const HlProfile *profile;
    const char *wanted; /* in folded case */
    GHashTable *rows;   /* a Strand for each series */
} Sorting;

static bool is_wanted(const Sorting *self, const char *name)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    return strstr(folded, self->wanted) != NULL;
}

static guint find_series(const Sorting *self, HlMarkerId id, const HlMarker *marker)
{
    const HlThread *thread = hl_profile_get_thread(self->profile, marker->thread);
    HlThreadId device = thread->tid < 0 ? marker->thread : HL_NONE;
    Strand *whole = hl_keyed_table_ensure(self->rows,
                                          HL_ROW_KEY((uintptr_t)marker->name, marker->category,
                                                     (uint64_t)thread->process << 32 | device),
                                          sizeof *whole);
    guint *row = &whole->series;
    if (*row == 0 && is_wanted(self, marker->name)) {
        Series series = {marker->name,
                         HL_UNIT_NANOSECONDS,
                         thread->process,
                         .key = id,
                         .marker = marker,
                         .device = device == HL_NONE ? NULL : thread,
                         .starts = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                         .ends = g_array_new(FALSE, FALSE, sizeof(int64_t))};
        *row = g_array_append_val(self->survey->series, series)->len;
    }
    *row = *row ? *row : HL_NONE;
    return *row;
}

/* A marker comes before those inside it, so a scope inside itself finds its time covered. */
static void add_scopes(const Sorting *self)
{
    const Survey *survey = self->survey;
    g_autoptr(GHashTable) strands = hl_keyed_table_new(NULL);
    uint32_t count = hl_profile_count_markers(self->profile);
    for (HlMarkerId id = 0; id < count; id++) {
        const HlMarker *marker = hl_profile_get_marker(self->profile, id);
        HlTimeRange time = marker->time;
        if (time.end_ns <= time.start_ns || marker->name == survey->frames->name)
            continue;
        Strand *strand = hl_keyed_table_ensure(
            strands, HL_ROW_KEY((uintptr_t)marker->name, marker->category, marker->thread),
            sizeof *strand);
        if (strand->series == 0) {
            guint row = find_series(self, id, marker);
            strand->series =
                hl_snapshot_keeps_thread(survey->snapshot, marker->thread) ? row : HL_NONE;
            strand->covered_until_ns = INT64_MIN;
        }
        if (strand->series == HL_NONE || time.end_ns <= strand->covered_until_ns)
            continue;
        time.start_ns = MAX(time.start_ns, strand->covered_until_ns);
        strand->covered_until_ns = time.end_ns;
        const Series *series = survey_get(survey, strand->series - 1);
        g_array_append_val(series->starts, time.start_ns);
        g_array_append_val(series->ends, time.end_ns);
    }
}

static void add_counters(const Sorting *self)
{
    const HlProfile *profile = self->profile;
    g_autofree bool *is_kept = list_kept_processes(self->survey->snapshot);
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(profile, id);
        Series series = {counter->name,          counter->unit,
                         counter->process,       {HL_SUBJECT_COUNTER, id},
                         (uint64_t)1 << 32 | id, counter};
        if ((counter->process == HL_NONE || is_kept[counter->process]) &&
            is_wanted(self, counter->name))
            g_array_append_val(self->survey->series, series);
    }
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Those of one thread come in order. */
static void sort_times(GArray *times)
{
    for (guint i = 1; times && i < times->len; i++) {
        if (g_array_index(times, int64_t, i - 1) > g_array_index(times, int64_t, i)) {
            g_array_sort(times, compare_times);
            return;
        }
    }
}

static int compare_series(const void *left, const void *right)
{
    const Series *a = left;
    const Series *b = right;
    if (a->counter || b->counter || a->mean == b->mean)
        return a->key < b->key ? -1 : 1;
    return a->mean > b->mean ? -1 : 1;
}

static void clear_series(Series *series)
{
    g_clear_pointer(&series->starts, g_array_unref);
    g_clear_pointer(&series->ends, g_array_unref);
}

static void sum_up(Survey *survey)
{
    Series *all = (void *)survey->series->data;
    guint n_kept = 0;
    for (guint i = 0; i < survey->series->len; i++) {
        sort_times(all[i].starts);
        sort_times(all[i].ends);
        if (series_sum_up(&all[i], &survey->slots)) {
            survey->n_scopes += !all[i].counter;
            all[n_kept++] = all[i];
        } else {
            clear_series(&all[i]);
        }
    }
    g_array_sort(g_array_set_size(survey->series, n_kept), compare_series);
}

Survey *survey_new(HlSnapshot *snapshot, const HlOptions *options)
{
    Survey *survey = g_atomic_rc_box_new(Survey);
    *survey =
        (Survey){hl_snapshot_ref(snapshot),
                 frames_new(snapshot, hl_options_get_text(options, "marker"), FRAMES_USUAL_FPS),
                 .series = g_array_new(FALSE, FALSE, sizeof(Series))};
    slots_init(&survey->slots, survey->frames);
    if (survey->slots.count == 0)
        return survey;
    g_autofree char *wanted = g_utf8_casefold(hl_options_get_text(options, "match"), -1);
    Sorting sorting = {survey, hl_snapshot_get_profile(snapshot), wanted, hl_keyed_table_new(NULL)};
    add_scopes(&sorting);
    add_counters(&sorting);
    g_hash_table_unref(sorting.rows);
    sum_up(survey);
    return survey;
}

static void clear_survey(void *data)
{
    Survey *survey = data;
    for (guint i = 0; i < survey->series->len; i++)
        clear_series(&g_array_index(survey->series, Series, i));
    g_array_unref(survey->series);
    slots_clear(&survey->slots);
    frames_free(survey->frames);
    hl_snapshot_unref(survey->snapshot);
}

void survey_unref(void *survey)
{
    g_atomic_rc_box_release_full(survey, clear_survey);
}

void survey_explain_emptiness(const Survey *survey, const char **title, const char **advice)
{
    *title = _("No scopes or counters");
    *advice = _("These frames have none that the filter and the search keep.");
    if (survey->slots.count == 0)
        frames_explain_emptiness(survey->frames, title, advice);
}
