/* Looks through the samples that the filter keeps: once for the charts, and under the pointer. */
#include "timeline.h"

enum {
    MAX_HOVERED_SAMPLES = 20000
};

Survey *survey_new(HlSnapshot *snapshot, HlFunctionId function, HlNodeId node)
{
    Survey *survey = g_atomic_rc_box_new(Survey);
    *survey = (Survey){hl_snapshot_ref(snapshot), function, node, G_ONCE_INIT};
    return survey;
}

static void survey_clear(void *data)
{
    Survey *survey = data;
    g_clear_pointer(&survey->tracks, g_array_unref);
    g_free(survey->tags);
    g_free(survey->thread_tracks);
    g_clear_pointer(&survey->stretches, hl_stretches_free);
    g_clear_pointer(&survey->judge, hl_wait_judge_free);
    hl_snapshot_unref(survey->snapshot);
}

void survey_unref(Survey *survey)
{
    g_atomic_rc_box_release_full(survey, survey_clear);
}

static void tag_selected(const Survey *survey)
{
    const HlSamples samples = *hl_snapshot_get_samples(survey->snapshot);
    HlNodeId first = survey->node;
    g_autofree uint8_t *marks =
        first == HL_NONE ? hl_snapshot_mark_calls(survey->snapshot, survey->function) : NULL;
    uint32_t length = marks ? 0 : hl_snapshot_get_tree(survey->snapshot)->end[first] - first;
    uint8_t *tags = survey->tags;
    for (uint32_t i = 0; i < samples.count; i++)
        tags[i] |=
            TAG_SELECTED * (marks ? marks[samples.node[i]] : samples.node[i] - first < length);
}

static void index_threads(Survey *survey)
{
    const HlProfile *profile = hl_snapshot_get_profile(survey->snapshot);
    size_t size = (hl_profile_count_threads(profile) + 1) * sizeof(guint);
    survey->thread_tracks = memset(g_malloc(size), 0xff, size);
    for (guint i = 0; i < survey->tracks->len; i++) {
        const Track *track = &g_array_index(survey->tracks, Track, i);
        if (track->kind == TRACK_THREAD)
            survey->thread_tracks[track->id] = i;
    }
    if (hl_profile_get_schedule(profile, 0)) {
        survey->stretches = hl_stretches_new(profile);
        survey->judge = hl_wait_judge_new(hl_snapshot_get_symbols(survey->snapshot));
    }
}

static void *fill_survey(void *data)
{
    Survey *survey = data;
    const HlSnapshot *snapshot = survey->snapshot;
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t n_functions = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    g_autofree uint8_t *categories = g_new0(uint8_t, n_functions + 1);
    for (HlFunctionId id = 0; id < n_functions; id++) {
        HlCategoryId category = hl_snapshot_get_function(snapshot, id)->category;
        categories[id] = category < MAX_CATEGORIES ? category : HL_CATEGORY_DEFAULT;
    }

    uint8_t *tags = survey->tags = hl_snapshot_classify_samples(snapshot, categories);
    const int64_t *weights = samples->weight;
    uint64_t used = 0;
    int64_t heaviest = 0;
    for (uint32_t i = 0, end = samples->count; i < end; i++) {
        used |= UINT64_C(1) << tags[i];
        heaviest = MAX(heaviest, weights[i]);
    }
    if (survey->node != HL_NONE || survey->function != HL_NONE)
        tag_selected(survey);
    survey->used_categories = used;
    survey->heaviest = heaviest;
    survey->tracks = tracks_list(snapshot);
    index_threads(survey);
    return NULL;
}

void survey_complete(Survey *survey)
{
    g_once(&survey->once, fill_survey, survey);
}

HlNodeId find_covering_stack(const Survey *survey, HlThreadId thread, int64_t time_ns)
{
    const HlSamples *samples = hl_snapshot_get_samples(survey->snapshot);
    for (uint32_t i = hl_times_bisect(samples->time_ns, samples->count, time_ns);
         i < samples->count && samples->time_ns[i] - time_ns < survey->heaviest; i++) {
        if (samples->thread[i] == thread)
            return samples->time_ns[i] - time_ns < samples->weight[i] ? samples->node[i] : HL_NONE;
    }
    return HL_NONE;
}

HlNodeId find_heaviest_stack(const HlSnapshot *snapshot, const Track *track, HlTimeRange range)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t first = hl_times_bisect(samples->time_ns, samples->count, range.start_ns);
    uint32_t end = hl_times_bisect(samples->time_ns, samples->count, range.end_ns);
    /* This runs as the pointer moves, so a crowded range is narrowed to its middle. */
    if (end > first + MAX_HOVERED_SAMPLES) {
        first += (end - first - MAX_HOVERED_SAMPLES) / 2;
        end = first + MAX_HOVERED_SAMPLES;
    }
    g_autoptr(GHashTable) sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    HlNodeId heaviest = HL_NONE;
    int64_t most = 0;
    for (uint32_t i = first; i < end; i++) {
        if (track && !track_holds(track, hl_snapshot_get_profile(snapshot), samples->thread[i]))
            continue;
        int64_t *sum = g_hash_table_lookup(sums, GUINT_TO_POINTER(samples->node[i]));
        if (!sum)
            g_hash_table_insert(sums, GUINT_TO_POINTER(samples->node[i]), sum = g_new0(int64_t, 1));
        *sum += samples->weight[i];
        if (*sum > most) {
            most = *sum;
            heaviest = samples->node[i];
        }
    }
    return heaviest;
}
