/* Makes the stacks and samples of a V8 profile: see cpu-profile.h. */
#include "cpu-profile.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define GOLDEN_SECTION 0.618

/* A small file can count any number of hits. Past this many, a sample stands for several. */
#define MAX_SAMPLES_FROM_HITS 1e6

typedef struct {
    int64_t time_ns;
    HlStackHandle stack;
} Sample;

/* For nodes by their id, links by their child, and samples by their time. */
static int compare_first_members(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void sort_tree(V8Profile *profile)
{
    if (!profile->is_sorted) {
        g_array_sort(profile->nodes, compare_first_members);
        g_array_sort(profile->links, compare_first_members);
        profile->is_sorted = true;
    }
}

static void *find(GArray *array, int64_t id)
{
    guint index = 0;
    if (!g_array_binary_search(array, &id, compare_first_members, &index))
        return NULL;
    return array->data + (size_t)index * g_array_get_element_size(array);
}

static bool fail(GError **error, const char *cause)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, cause);
    return false;
}

/* --- Stacks --- */

static HlStackHandle add_call(const V8Profile *profile, HlStackHandle callers, HlFrameId frame)
{
    return hl_builder_add_stack(profile->frames->builder, callers, &frame, frame != HL_NONE,
                                HL_ROOT_FIRST);
}

bool v8_profile_make_stack(V8Profile *profile, int64_t id, HlStackHandle *stack, GError **error)
{
    sort_tree(profile);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    *stack = HL_NONE;
    for (const V8Link *link = &(V8Link){.parent = id}; link;
         link = find(profile->links, link->parent)) {
        V8Node *node = find(profile->nodes, link->parent);
        if (!node && profile->may_lack_nodes) {
            *stack = add_call(profile, HL_NONE, hl_builder_add_cut_frame(profile->frames->builder));
            break;
        }
        if (!node)
            return fail(error, _("It refers to a node that it does not hold."));
        if (node->state == V8_ON_PATH)
            return fail(error, _("One of its nodes is its own ancestor."));
        if (node->state == V8_STACKED) {
            *stack = node->stack;
            break;
        }
        node->state = V8_ON_PATH;
        g_ptr_array_add(path, node);
    }
    for (guint i = path->len; i-- > 0;) {
        V8Node *node = path->pdata[i];
        node->callers = *stack;
        node->stack = *stack = add_call(profile, *stack, node->frame);
        node->state = V8_STACKED;
    }
    return true;
}

/* --- Lines --- */

static bool share_a_factor(uint32_t a, uint32_t b)
{
    while (b > 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > 1;
}

/* A node counts the hits on each line, but not when they fell. So its samples take the hits by
 * turns, in strides that meet each once and spread every line evenly over time. */
static HlStackHandle take_next_line(const V8Profile *profile, V8Node *node)
{
    guint count = node->ticks ? node->ticks->len : 0;
    if (count == 0)
        return node->stack;
    if (node->stride == 0) {
        node->stride = (uint32_t)(node->n_samples * GOLDEN_SECTION) + 1;
        while (share_a_factor(node->stride, node->n_samples))
            node->stride++;
    }
    node->turn = (uint32_t)(((uint64_t)node->turn + node->stride) % node->n_samples);
    V8Ticks *ticks = (void *)node->ticks->data;
    double hit = (node->turn + 0.5) / node->n_samples * fmax(node->n_hits, ticks[count - 1].end);
    guint low = 0;
    for (guint high = count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (ticks[middle].end <= hit)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < count && ticks[low].stack == HL_NONE)
        ticks[low].stack = add_call(profile, node->callers, ticks[low].frame);
    return low < count ? ticks[low].stack : node->stack;
}

/* --- Samples --- */

static double get_duration_us(const V8Profile *profile)
{
    double duration = profile->end_us - profile->start_us;
    return duration > 0 && duration < V8_MAX_MICROSECONDS ? duration : 0;
}

static bool has_times(const V8Profile *profile)
{
    return profile->samples->len > 0 && (profile->deltas->len > 0 || profile->timestamps->len > 0);
}

bool v8_profile_has_durations(const V8Profile *profile)
{
    return has_times(profile) || get_duration_us(profile) > 0;
}

static int64_t get_sample_id(const V8Profile *profile, guint index)
{
    double id = g_array_index(profile->samples, double, index);
    return fabs(id) < 0x1p53 ? (int64_t)id : INT64_MIN;
}

static bool make_sample_stack(V8Profile *profile, guint index, HlStackHandle *stack, GError **error)
{
    V8Node *node = find(profile->nodes, get_sample_id(profile, index));
    if ((!node || node->state != V8_STACKED) &&
        !v8_profile_make_stack(profile, get_sample_id(profile, index), stack, error))
        return false;
    double line = index < profile->lines->len ? g_array_index(profile->lines, double, index) : 0;
    if (node && line > 0)
        *stack = add_call(profile, node->callers,
                          v8_frames_add_line(profile->frames, node->frame, line));
    else if (node)
        *stack = take_next_line(profile, node);
    return true;
}

/* Samples without times lie evenly between the bounds. */
static bool list_samples(V8Profile *profile, GArray *samples, GError **error)
{
    guint count = profile->samples->len;
    if (profile->deltas->len > 0 && profile->deltas->len != count)
        return fail(error, _("Its “samples” and “timeDeltas” differ in length."));
    if (profile->timestamps->len > 0 && profile->timestamps->len < count)
        return fail(error, _("It has fewer “timestamps” than “samples”."));
    for (guint i = 0; i < count; i++) {
        V8Node *node = find(profile->nodes, get_sample_id(profile, i));
        if (node)
            node->n_samples++;
    }
    double elapsed_us = 0;
    for (guint i = 0; i < count; i++) {
        if (profile->deltas->len > 0)
            elapsed_us += g_array_index(profile->deltas, double, i); /* which may be negative */
        else
            elapsed_us = get_duration_us(profile) * i / count;
        bool is_stamped = profile->deltas->len == 0 && profile->timestamps->len > 0;
        double origin_us =
            is_stamped ? g_array_index(profile->timestamps, double, i) : profile->start_us;
        elapsed_us = is_stamped ? 0 : elapsed_us;
        if (!(fabs(origin_us) + fabs(elapsed_us) < V8_MAX_MICROSECONDS))
            return fail(error, _("It holds an impossible time stamp."));
        /* A double has no room for the nanoseconds of a time since 1970. */
        Sample sample = {(int64_t)origin_us * 1000 +
                         llround((origin_us - trunc(origin_us) + elapsed_us) * 1000)};
        if (!make_sample_stack(profile, i, &sample.stack, error))
            return false;
        g_array_append_val(samples, sample);
    }
    return true;
}

/* As in Chrome's own tools, a sample lasts until the next, and the last for the average. */
static void add_listed(const V8Profile *profile, HlMetricId metric, HlThreadId thread,
                       GArray *array)
{
    HlBuilder *builder = profile->frames->builder;
    g_array_sort(array, compare_first_members);
    const Sample *samples = (const void *)array->data;
    int64_t lone_ns = has_times(profile) ? G_TIME_SPAN_MILLISECOND * 1000
                                         : llround(get_duration_us(profile) * 1000);
    for (guint i = 0; i < array->len; i++) {
        int64_t length = i + 1 < array->len ? samples[i + 1].time_ns - samples[i].time_ns
                         : i > 0            ? (samples[i].time_ns - samples[0].time_ns) / i
                                            : lone_ns;
        hl_builder_include_time(builder, samples[i].time_ns);
        hl_builder_add_sample(builder, metric, samples[i].time_ns + length, thread, HL_CPU_UNKNOWN,
                              samples[i].stack, v8_profile_has_durations(profile) ? length : 1);
    }
}

static bool make_own_stack(V8Profile *profile, const V8Node *node, GError **error)
{
    return v8_profile_make_stack(profile, node->id, &(HlStackHandle){0}, error) &&
           (node->state == V8_STACKED || fail(error, _("Two of its nodes have the same id.")));
}

/* V8 has already scaled each node's samples up to the bytes that they stand for. */
bool v8_profile_add_sizes(V8Profile *profile, HlMetricId metric, HlThreadId thread, GError **error)
{
    sort_tree(profile);
    for (guint i = 0; i < profile->nodes->len; i++) {
        const V8Node *node = &g_array_index(profile->nodes, V8Node, i);
        if (node->bytes == 0)
            continue;
        if (isnan(node->bytes))
            return fail(error, _("One of its sizes is not a number."));
        if (!make_own_stack(profile, node, error))
            return false;
        hl_builder_add_real_sample(profile->frames->builder, metric, 0, thread, HL_CPU_UNKNOWN,
                                   node->stack, node->bytes);
    }
    return true;
}

/* All hits weigh the same, and lie at the profile's end. */
static bool add_hits(V8Profile *profile, HlMetricId metric, HlThreadId thread, GError **error)
{
    double n_hits = 0;
    for (guint i = 0; i < profile->nodes->len; i++)
        n_hits += g_array_index(profile->nodes, V8Node, i).n_hits;
    if (n_hits == 0)
        return true;
    double duration_us = get_duration_us(profile);
    double hit_weight = duration_us > 0 ? duration_us * 1000 / n_hits : 1;
    int64_t time_ns =
        fabs(profile->end_us) < V8_MAX_MICROSECONDS ? (int64_t)profile->end_us * 1000 : 0;
    for (guint i = 0; i < profile->nodes->len; i++) {
        V8Node *node = &g_array_index(profile->nodes, V8Node, i);
        if (node->n_hits > 0 && !make_own_stack(profile, node, error))
            return false;
        node->n_samples = (uint32_t)ceil(node->n_hits * fmin(1, MAX_SAMPLES_FROM_HITS / n_hits));
        for (uint32_t j = 0; j < node->n_samples; j++) {
            uint32_t share = node->n_hits / node->n_samples + (j < node->n_hits % node->n_samples);
            hl_builder_add_real_sample(profile->frames->builder, metric, time_ns, thread,
                                       HL_CPU_UNKNOWN, take_next_line(profile, node),
                                       share * hit_weight);
        }
    }
    return true;
}

bool v8_profile_add_samples(V8Profile *profile, HlMetricId metric, HlThreadId thread,
                            GError **error)
{
    sort_tree(profile);
    if (profile->samples->len == 0)
        return add_hits(profile, metric, thread, error);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    if (!list_samples(profile, samples, error))
        return false;
    add_listed(profile, metric, thread, samples);
    return true;
}
