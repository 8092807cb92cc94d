/* The stretches of time that steps keep, and the parts of samples that lie in them. */
#include "query/time-set.h"

#include "model/critical-path.h"
#include "model/profile-private.h"

enum {
    SLOW_ONE_IN = 20
};

static HlTimeSet *time_set_new(void)
{
    HlTimeSet *set = g_new(HlTimeSet, 1);
    *set = (HlTimeSet){g_array_new(FALSE, FALSE, sizeof(int64_t)),
                       g_array_new(FALSE, TRUE, sizeof(int64_t))};
    g_array_set_size(set->before, 1);
    return set;
}

void hl_time_set_free(HlTimeSet *set)
{
    g_array_unref(set->starts);
    g_array_unref(set->before);
    g_clear_pointer(&set->frames, g_array_unref);
    g_free(set);
}

static HlTimeRange get_range(const HlTimeSet *set, guint index)
{
    const int64_t *before = &g_array_index(set->before, int64_t, index);
    int64_t start_ns = g_array_index(set->starts, int64_t, index);
    return (HlTimeRange){start_ns, start_ns + before[1] - before[0]};
}

/* Ranges come in order of their starts. */
static void add_range(HlTimeSet *set, HlTimeRange range)
{
    guint count = set->starts->len;
    int64_t total = g_array_index(set->before, int64_t, count);
    int64_t end_ns = count ? get_range(set, count - 1).end_ns : HL_TIME_MIN;
    if (range.end_ns <= MAX(range.start_ns, end_ns))
        return;
    if (range.start_ns <= end_ns) {
        g_array_index(set->before, int64_t, count) += range.end_ns - end_ns;
        return;
    }
    total += range.end_ns - range.start_ns;
    g_array_append_val(set->starts, range.start_ns);
    g_array_append_val(set->before, total);
}

static int compare_lengths(const void *left, const void *right)
{
    const HlTimeRange *a = left;
    const HlTimeRange *b = right;
    return HL_COMPARE(a->end_ns - a->start_ns, b->end_ns - b->start_ns);
}

static int compare_starts(const void *a, const void *b)
{
    return HL_COMPARE(((const HlTimeRange *)a)->start_ns, ((const HlTimeRange *)b)->start_ns);
}

/* Frames are ranked among those that the earlier steps keep whole. */
static GArray *pick_frames(const HlProfile *profile, const HlStep *step, const HlTimeSet *within,
                           const bool *processes)
{
    GArray *frames = hl_profile_list_drawn_frames(profile, step->pattern, processes);
    guint count = 0;
    for (guint i = 0; i < frames->len; i++) {
        HlTimeRange frame = g_array_index(frames, HlTimeRange, i);
        if (!within ||
            hl_time_set_measure(within, frame, &(int64_t){0}) == frame.end_ns - frame.start_ns)
            g_array_index(frames, HlTimeRange, count++) = frame;
    }
    g_array_sort(g_array_set_size(frames, count), compare_lengths);
    guint n_slowest = (count + SLOW_ONE_IN - 1) / SLOW_ONE_IN;
    if (step->hides)
        g_array_set_size(frames, count - MAX(count / 4, n_slowest));
    if (frames->len > 0)
        g_array_remove_range(frames, 0, step->hides ? count / 4 : count - n_slowest);
    g_array_sort(frames, compare_starts);
    return frames;
}

static HlTimeSet *list_step_times(const HlProfile *profile, const HlStep *step,
                                  const HlTimeSet *within, const bool *processes)
{
    HlTimeSet *set = time_set_new();
    set->frames =
        step->kind == HL_STEP_SLOWEST ? pick_frames(profile, step, within, processes) : NULL;
    for (guint i = 0; set->frames && i < set->frames->len; i++)
        add_range(set, g_array_index(set->frames, HlTimeRange, i));
    if (step->kind == HL_STEP_TIME)
        add_range(set, (HlTimeRange){MAX(step->range.start_ns, 0), step->range.end_ns});
    const char *name = NULL; /* the profile's own copy, once it has turned up */
    for (HlMarkerId id = 0; step->kind == HL_STEP_DURING && id < hl_profile_count_markers(profile);
         id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (name ? marker->name == name : g_str_equal(marker->name, step->pattern)) {
            name = marker->name;
            if (processes[hl_profile_get_thread(profile, marker->thread)->process])
                add_range(set, marker->time);
        }
    }
    return set;
}

/* Takes over `own`. */
static HlTimeSet *intersect(HlTimeSet *own, const HlTimeSet *within)
{
    if (!within)
        return own;
    HlTimeSet *both = time_set_new();
    for (guint i = 0, j = 0; i < own->starts->len && j < within->starts->len;) {
        HlTimeRange a = get_range(own, i);
        HlTimeRange b = get_range(within, j);
        add_range(both, (HlTimeRange){MAX(a.start_ns, b.start_ns), MIN(a.end_ns, b.end_ns)});
        i += a.end_ns <= b.end_ns;
        j += b.end_ns <= a.end_ns;
    }
    GArray *frames = own->frames ? own->frames : within->frames;
    both->frames = frames ? g_array_ref(frames) : NULL;
    hl_time_set_free(own);
    return both;
}

HlTimeSet *hl_time_set_new(const HlProfile *profile, const HlStep *step, const HlTimeSet *within,
                           const bool *processes)
{
    return intersect(list_step_times(profile, step, within, processes), within);
}

static void add_stretch(void *sets, HlStretch stretch)
{
    add_range(((GPtrArray *)sets)->pdata[stretch.thread], stretch.time);
}

GPtrArray *hl_time_sets_new_for_path(const HlProfile *profile, const HlStep *step,
                                     const HlTimeSet *within, const GPtrArray *earlier)
{
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)hl_time_set_free);
    while (sets->len < hl_profile_count_threads(profile))
        g_ptr_array_add(sets, time_set_new());
    HlThreadId thread = hl_profile_find_scheduled_thread(profile, step->pattern);
    g_autoptr(GArray) times =
        hl_time_set_list(within, (HlTimeRange){0, hl_profile_get_duration(profile)});
    for (guint i = 0; thread != HL_NONE && i < times->len; i++)
        hl_profile_walk_path(profile, thread, g_array_index(times, HlTimeRange, i), add_stretch,
                             sets);
    for (guint i = 0; earlier && i < sets->len; i++)
        sets->pdata[i] = intersect(sets->pdata[i], earlier->pdata[i]);
    return sets;
}

/* How much of the set lies before a time. `last_ns` gets the last moment of that, if there is any.
 */
static int64_t measure_before(const HlTimeSet *set, int64_t time_ns, int64_t *last_ns)
{
    uint32_t count = hl_times_bisect((const void *)set->starts->data, set->starts->len, time_ns);
    if (count == 0)
        return 0;
    HlTimeRange range = get_range(set, count - 1);
    *last_ns = MIN(range.end_ns, time_ns) - 1;
    return g_array_index(set->before, int64_t, count - 1) + *last_ns + 1 - range.start_ns;
}

int64_t hl_time_set_measure(const HlTimeSet *set, HlTimeRange range, int64_t *last_ns)
{
    int64_t before = measure_before(set, range.start_ns, last_ns);
    return measure_before(set, range.end_ns, last_ns) - before;
}

GArray *hl_time_set_list(const HlTimeSet *set, HlTimeRange range)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(HlTimeRange));
    if (!set)
        return range.start_ns < range.end_ns ? g_array_append_val(parts, range) : parts;
    uint32_t later =
        hl_times_bisect((const void *)set->starts->data, set->starts->len, range.start_ns);
    for (guint i = MAX(later, 1) - 1; i < set->starts->len; i++) {
        HlTimeRange own = get_range(set, i);
        HlTimeRange part = {MAX(own.start_ns, range.start_ns), MIN(own.end_ns, range.end_ns)};
        if (own.start_ns >= range.end_ns)
            break;
        if (part.start_ns < part.end_ns)
            g_array_append_val(parts, part);
    }
    return parts;
}

double hl_time_set_count_frames(const HlTimeSet *set, HlTimeRange range)
{
    double count = 0;
    for (guint i = 0; i < set->frames->len; i++) {
        HlTimeRange frame = g_array_index(set->frames, HlTimeRange, i);
        HlTimeRange part = {MAX(frame.start_ns, range.start_ns), MIN(frame.end_ns, range.end_ns)};
        if (part.start_ns < part.end_ns)
            count += (double)hl_time_set_measure(set, part, &(int64_t){0}) /
                     (double)(frame.end_ns - frame.start_ns);
    }
    return count;
}
