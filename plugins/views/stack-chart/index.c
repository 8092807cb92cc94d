/* See index.h.
 *
 * A sample of time covers the interval that ends at it. Any other covers the time since its
 * thread's last, unless that is unusually long. A box is a run of touching samples that share a
 * call path. Scopes say where each call ends, so there a box is one call. */
#include "index.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_DEPTH = 256,
    PROBED_GAPS = 101,
    LEAST_CALL_STEPS = 2, /* a run of shorter calls is one box, which has room for a name */
};

typedef struct {
    HlThreadId thread;
    int64_t total;
    uint32_t first; /* in the index's columns */
    uint32_t count;
    uint32_t depth;
    bool is_cut;
} Lane;

typedef struct {
    const HlTree *tree;
    GArray *lanes;
    uint16_t *depths; /* for each node, up to one past MAX_DEPTH */
    HlNodeId *boxes;  /* for each node: itself, the first of its chain, or its deepest box */
    int64_t *starts;  /* these three are by lane, then by time */
    int64_t *ends;
    HlNodeId *nodes; /* each has a box */
    const HlSnapshot *snapshot;
    uint32_t *samples; /* the index of each in the snapshot; NULL unless they are of scopes */
} Index;

static void free_index(void *data)
{
    Index *self = data;
    g_array_unref(self->lanes);
    g_free(self->depths);
    g_free(self->boxes);
    g_free(self->starts);
    g_free(self->ends);
    g_free(self->nodes);
    g_free(self->samples);
    g_free(self);
}

static void place_nodes(Index *self, HlSnapshot *snapshot, const HlOptions *options)
{
    const HlTree *tree = self->tree;
    g_autoptr(HlChains) chains = hl_chains_new(snapshot, options);
    self->depths = g_new0(uint16_t, tree->count);
    self->boxes = g_new0(HlNodeId, tree->count);
    for (HlNodeId node = HL_ROOT + 1; node < tree->count; node++) {
        HlNodeId parent = tree->parent[node];
        HlNodeId above = self->boxes[parent];
        bool is_in_chain = hl_chains_continue(
            chains,
            (HlChainLink){tree->function[parent], hl_snapshot_get_node_total(snapshot, above)},
            (HlChainLink){tree->function[node], hl_snapshot_get_node_total(snapshot, node)});
        self->depths[node] = MIN(self->depths[parent] + !is_in_chain, MAX_DEPTH + 1);
        self->boxes[node] = is_in_chain || self->depths[node] > MAX_DEPTH ? above : node;
    }
}

static int compare_lanes(const void *left, const void *right)
{
    const Lane *a = left;
    const Lane *b = right;
    return a->total != b->total ? (a->total < b->total ? 1 : -1) : a->thread < b->thread ? -1 : 1;
}

static int compare_times(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static int64_t find_usual_gap(const int64_t *ends, uint32_t count)
{
    int64_t gaps[PROBED_GAPS];
    uint32_t n_gaps = MIN(count - 1, PROBED_GAPS);
    for (uint32_t i = 0; i < n_gaps; i++) {
        uint64_t at = (uint64_t)i * (count - 1) / n_gaps;
        gaps[i] = ends[at + 1] - ends[at];
    }
    qsort(gaps, n_gaps, sizeof *gaps, compare_times);
    return n_gaps ? gaps[n_gaps / 2] : 0;
}

/* Until now `starts` holds the weights. A timer jitters, so samples nearly touching are made to. */
static void place_starts(Index *self, const Lane *lane, const HlSnapshot *snapshot)
{
    int64_t *starts = self->starts + lane->first;
    const int64_t *ends = self->ends + lane->first;
    bool is_time = hl_snapshot_get_unit(snapshot) == HL_UNIT_NANOSECONDS;
    bool is_exact = is_time && hl_snapshot_get_metric(snapshot)->has_spans;
    int64_t usual = is_time ? 0 : find_usual_gap(ends, lane->count);
    for (uint32_t i = 0; i < lane->count; i++) {
        int64_t length = MAX(is_time ? starts[i] : usual, 1);
        int64_t room = ends[i] - (i ? ends[i - 1] : 0);
        starts[i] =
            ends[i] - (room - length <= (is_exact || i == 0 ? 0 : length / 2) ? room : length);
    }
}

static void add_lanes(Index *self, const HlSnapshot *snapshot, HlLaneList *lanes)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (guint i = 0; i < self->lanes->len; i++) {
        const Lane *lane = &g_array_index(self->lanes, Lane, i);
        place_starts(self, lane, snapshot);
        hl_lane_list_add(
            lanes, &(HlLane){sizeof(HlLane),
                             hl_profile_get_thread_title(profile, lane->thread),
                             hl_format_weight(hl_snapshot_get_unit(snapshot), lane->total).text,
                             {HL_SUBJECT_THREAD, lane->thread},
                             lane->depth});
    }
}

static void *make_index(HlSnapshot *snapshot, const HlOptions *options, HlLaneList *lanes)
{
    const HlSamples *samples = hl_snapshot_get_samples(snapshot);
    uint32_t n_threads = hl_profile_count_threads(hl_snapshot_get_profile(snapshot));
    Index *self = g_new(Index, 1);
    *self = (Index){hl_snapshot_get_tree(snapshot),
                    g_array_new(FALSE, FALSE, sizeof(Lane)),
                    NULL,
                    NULL,
                    g_new0(int64_t, samples->count + 1),
                    g_new0(int64_t, samples->count + 1),
                    g_new0(HlNodeId, samples->count + 1),
                    snapshot};
    if (samples->count > 0 &&
        g_str_equal(hl_snapshot_get_metric(snapshot)->name, HL_METRIC_SCOPES)) {
        self->samples = g_new(uint32_t, samples->count);
        /* The first search for a scope builds an index, which drawing must not wait for. */
        hl_snapshot_find_scope(snapshot, samples, 0, samples->node[0]);
    }
    place_nodes(self, snapshot, options);
    g_autofree Lane *by_thread = g_new0(Lane, n_threads + 1);
    for (uint32_t i = 0; i < samples->count; i++)
        by_thread[samples->thread[i]].count++;
    for (uint32_t id = 0, first = 0; id < n_threads; id++) {
        uint32_t count = by_thread[id].count;
        by_thread[id] = (Lane){id, hl_snapshot_get_thread_total(snapshot, id), first};
        first += count;
    }
    for (uint32_t i = 0; i < samples->count; i++) {
        Lane *lane = &by_thread[samples->thread[i]];
        HlNodeId node = self->boxes[samples->node[i]];
        uint32_t at = lane->first + lane->count++;
        lane->is_cut |= self->depths[samples->node[i]] > MAX_DEPTH;
        self->starts[at] = samples->weight[i];
        self->ends[at] = samples->time_ns[i] + 1;
        self->nodes[at] = node;
        if (self->samples)
            self->samples[at] = i;
        lane->depth = MAX(lane->depth, self->depths[node]);
    }
    bool is_cut = false;
    for (HlThreadId id = 0; id < n_threads; id++) {
        if (by_thread[id].count > 0)
            g_array_append_val(self->lanes, by_thread[id]);
        is_cut |= by_thread[id].is_cut;
    }
    g_array_sort(self->lanes, compare_lanes);
    add_lanes(self, snapshot, lanes);
    g_autofree char *status = g_strdup_printf(_("Calls deeper than %d are left out"), MAX_DEPTH);
    hl_lane_list_set_status(lanes, is_cut ? status : NULL);
    return self;
}

/* --- Boxes --- */

typedef struct {
    const HlLaneWindow *window;
    HlBarList *bars;
    HlNodeId open[MAX_DEPTH]; /* the box that each row is in */
    int64_t since_ns[MAX_DEPTH];
    HlTimeRange calls[MAX_DEPTH]; /* for scopes: the latest call in each box */
    uint32_t depth;
    int64_t until_ns;
} Boxes;

static void close_boxes(Boxes *boxes, uint32_t depth)
{
    for (; boxes->depth > depth; boxes->depth--) {
        uint32_t row = boxes->depth - 1;
        if (row >= boxes->window->first_row && row < boxes->window->end_row)
            hl_bar_list_add(boxes->bars, row, (HlTimeRange){boxes->since_ns[row], boxes->until_ns},
                            (HlSubject){HL_SUBJECT_NODE, boxes->open[row]});
    }
}

/* The time of the scope that a box stands for in one sample. Without one, all time. */
static HlTimeRange find_call(const Index *self, uint32_t at, HlNodeId box)
{
    HlMarkerId scope =
        self->samples
            ? hl_snapshot_find_scope(self->snapshot, hl_snapshot_get_samples(self->snapshot),
                                     self->samples[at], box)
            : HL_NONE;
    return scope == HL_NONE
               ? (HlTimeRange){0, HL_TIME_MAX}
               : hl_profile_get_marker(hl_snapshot_get_profile(self->snapshot), scope)->time;
}

static bool is_wide(const Boxes *boxes, HlTimeRange call)
{
    return (call.end_ns - call.start_ns) / LEAST_CALL_STEPS >= boxes->window->step_ns;
}

/* How many of the `shared` outermost boxes go on. The calls inside a narrow one are narrow too. */
static uint32_t follow_calls(const Index *self, Boxes *boxes, uint32_t at, uint32_t shared)
{
    for (uint32_t row = 0; row < shared; row++) {
        bool was_wide = is_wide(boxes, boxes->calls[row]);
        if (self->ends[at] > boxes->calls[row].end_ns) {
            boxes->calls[row] = find_call(self, at, boxes->open[row]);
            if (was_wide || is_wide(boxes, boxes->calls[row]))
                return row;
        }
        if (!was_wide)
            break;
    }
    return shared;
}

static void add_stack(const Index *self, Boxes *boxes, uint32_t at, HlTimeRange time)
{
    HlNodeId leaf = self->nodes[at];
    /* A gap too narrow to see would only keep the names from being drawn. */
    uint32_t shared = boxes->depth > 0 && time.start_ns - boxes->until_ns < boxes->window->step_ns
                          ? boxes->depth
                          : 0;
    while (shared > 0 &&
           (leaf < boxes->open[shared - 1] || leaf >= self->tree->end[boxes->open[shared - 1]]))
        shared--;
    shared = self->samples ? follow_calls(self, boxes, at, shared) : shared;
    close_boxes(boxes, shared);
    boxes->depth = self->depths[leaf];
    for (uint32_t depth = boxes->depth; depth > shared;
         depth--, leaf = self->boxes[self->tree->parent[leaf]]) {
        boxes->open[depth - 1] = leaf;
        boxes->since_ns[depth - 1] = time.start_ns;
    }
    for (uint32_t row = shared; self->samples && row < boxes->depth; row++)
        boxes->calls[row] = row == 0 || is_wide(boxes, boxes->calls[row - 1])
                                ? find_call(self, at, boxes->open[row])
                                : boxes->calls[row - 1];
    boxes->until_ns = time.end_ns;
}

/* Where a step of time holds several samples, the first stands for all. Steps count from zero, so
 * that the same one does while the user pans. */
static void list_bars(void *index, const HlLaneWindow *window, HlBarList *bars)
{
    const Index *self = index;
    const Lane *lane = &g_array_index(self->lanes, Lane, window->lane);
    uint32_t end = lane->first + lane->count;
    Boxes boxes = {window, bars};
    uint32_t at = lane->first +
                  hl_times_bisect(self->ends + lane->first, lane->count, window->time.start_ns + 1);
    while (at < end && self->starts[at] < window->time.end_ns) {
        int64_t step_end_ns = (self->starts[at] / window->step_ns + 1) * window->step_ns;
        uint32_t next = at + MAX(hl_times_bisect(self->ends + at, end - at, step_end_ns + 1), 1);
        add_stack(self, &boxes, at, (HlTimeRange){self->starts[at], self->ends[next - 1]});
        at = next;
    }
    close_boxes(&boxes, 0);
}

static bool is_within(const Index *self, uint32_t at, HlNodeId node)
{
    return self->nodes[at] >= node && self->nodes[at] < self->tree->end[node];
}

/* The call that is nearest before `near_ns`, among those that the bar stands for. */
static void measure_bar(void *index, uint32_t lane_index, HlSubject subject, int64_t near_ns,
                        HlTimeRange *time)
{
    const Index *self = index;
    const Lane *lane = &g_array_index(self->lanes, Lane, lane_index);
    uint32_t end = lane->first + lane->count;
    uint32_t first = lane->first + hl_times_bisect(self->ends + lane->first, lane->count,
                                                   MIN(near_ns + 1, time->end_ns));
    first = MIN(first, end - 1);
    while (first > lane->first && !is_within(self, first, subject.id))
        first--;
    uint32_t last = first;
    HlTimeRange call = find_call(self, first, subject.id);
    while (first > lane->first && self->ends[first - 1] == self->starts[first] &&
           self->starts[first] > call.start_ns && is_within(self, first - 1, subject.id))
        first--;
    while (last + 1 < end && self->ends[last] == self->starts[last + 1] &&
           self->ends[last + 1] <= call.end_ns && is_within(self, last + 1, subject.id))
        last++;
    *time = (HlTimeRange){self->starts[first], self->ends[last]};
}

const HlLaneSource stack_source = {sizeof stack_source, make_index, free_index, list_bars,
                                   measure_bar};
