/* The marker chart: a lane for each thread and category, in which markers that overlap are stacked.
 * Its table has a row for each lane. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

enum {
    MAX_ROWS = 64
};

/* It repeats the marker's start, so that listing bars does not jump about among the markers. */
typedef struct {
    int64_t start_ns;
    HlMarkerId id;
    bool is_instant;
} Entry;

/* Markers that do not overlap, in order of time. An instant takes a nanosecond. */
typedef struct {
    GArray *markers; /* Entry */
    GArray *ends;    /* int64_t */
    int64_t last_end_ns;
} Row;

typedef struct {
    HlThreadId thread;
    HlCategoryId category;
    int64_t count;
    GArray *rows;
} Lane;

typedef struct {
    const HlProfile *profile;
    GPtrArray *lanes; /* in the order shown, with NULL for a heading */
    int64_t n_markers;
    int64_t n_left_out;
} Index;

static void lane_free(void *data)
{
    Lane *lane = data;
    for (guint i = 0; lane && i < lane->rows->len; i++) {
        g_array_unref(g_array_index(lane->rows, Row, i).markers);
        g_array_unref(g_array_index(lane->rows, Row, i).ends);
    }
    if (lane)
        g_array_unref(lane->rows);
    g_free(lane);
}

static void free_index(void *data)
{
    g_ptr_array_unref(((Index *)data)->lanes);
    g_free(data);
}

/* Into the first row that is free. Returns false if none is. */
static bool place(Lane *lane, HlMarkerId id, HlTimeRange time)
{
    guint index = 0;
    while (index < lane->rows->len &&
           g_array_index(lane->rows, Row, index).last_end_ns > time.start_ns)
        index++;
    if (index == MAX_ROWS)
        return false;
    if (index == lane->rows->len) {
        Row row = {g_array_new(FALSE, FALSE, sizeof(Entry)),
                   g_array_new(FALSE, FALSE, sizeof(int64_t))};
        g_array_append_val(lane->rows, row);
    }
    Row *row = &g_array_index(lane->rows, Row, index);
    row->last_end_ns = MAX(time.end_ns, time.start_ns + 1);
    Entry entry = {time.start_ns, id, time.end_ns <= time.start_ns};
    g_array_append_val(row->markers, entry);
    g_array_append_val(row->ends, row->last_end_ns);
    return true;
}

static guint hash_lane(const void *data)
{
    const Lane *lane = data;
    return lane->thread * 31 + lane->category;
}

static gboolean equal_lanes(const void *left, const void *right)
{
    const Lane *a = left;
    const Lane *b = right;
    return a->thread == b->thread && a->category == b->category;
}

/* The threads with the most markers come first. */
static int compare_lanes(const void *left, const void *right, void *data)
{
    const Lane *a = *(const Lane *const *)left;
    const Lane *b = *(const Lane *const *)right;
    const int64_t *counts = data;
    int64_t lead = counts[b->thread] - counts[a->thread];
    lead = lead ? lead : (int64_t)a->thread - b->thread;
    lead = lead ? lead : (int64_t)a->category - b->category;
    return (lead > 0) - (lead < 0);
}

static Index *sort_markers(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    Index *self = g_new(Index, 1);
    *self = (Index){profile, g_ptr_array_new_with_free_func(lane_free)};
    g_autoptr(GHashTable) known = g_hash_table_new(hash_lane, equal_lanes);
    g_autofree int64_t *counts = g_new0(int64_t, hl_profile_count_threads(profile) + 1);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        if (!hl_snapshot_keeps_marker(snapshot, id))
            continue;
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        Lane wanted = {marker->thread, marker->category};
        Lane *lane = g_hash_table_lookup(known, &wanted);
        if (!lane) {
            wanted.rows = g_array_new(FALSE, FALSE, sizeof(Row));
            g_ptr_array_add(self->lanes, lane = g_memdup2(&wanted, sizeof wanted));
            g_hash_table_add(known, lane);
        }
        lane->count++;
        counts[marker->thread]++;
        self->n_markers++;
        self->n_left_out += !place(lane, id, marker->time);
    }
    g_ptr_array_sort_with_data(self->lanes, compare_lanes, counts);
    return self;
}

static const char *get_category_title(const HlProfile *profile, HlCategoryId category)
{
    return category == HL_CATEGORY_DEFAULT ? _("Markers")
                                           : hl_profile_get_category_name(profile, category);
}

static void explain(const Index *self, HlLaneList *lanes)
{
    g_autofree char *status =
        self->n_left_out ? g_strdup_printf(_("Left out below row %d: %s"), MAX_ROWS,
                                           hl_format_count(self->n_left_out).text)
                         : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s marker", "%s markers",
                                                       (gulong)self->n_markers),
                                           hl_format_count(self->n_markers).text);
    hl_lane_list_set_status(lanes, status);
    if (hl_profile_count_markers(self->profile) == 0)
        hl_lane_list_set_empty_message(lanes, _("This trace has no markers"), NULL);
    else
        hl_lane_list_set_empty_message(lanes, _("No markers here"),
                                       _("The filter keeps none of them."));
}

static void *make_index(HlSnapshot *snapshot, const HlOptions *options, HlLaneList *lanes)
{
    Index *self = sort_markers(snapshot);
    gsize count = 0;
    g_autofree Lane **sorted = (Lane **)g_ptr_array_steal(self->lanes, &count);
    for (gsize i = 0; i < count; i++) {
        Lane *lane = sorted[i];
        if (i == 0 || sorted[i - 1]->thread != lane->thread) {
            g_ptr_array_add(self->lanes, NULL);
            hl_lane_list_add(lanes,
                             &(HlLane){sizeof(HlLane),
                                       hl_profile_get_thread_title(self->profile, lane->thread),
                                       .subject = {HL_SUBJECT_THREAD, lane->thread}});
        }
        g_ptr_array_add(self->lanes, lane);
        hl_lane_list_add(
            lanes, &(HlLane){sizeof(HlLane), get_category_title(self->profile, lane->category),
                             hl_format_count(lane->count).text, .n_rows = lane->rows->len});
    }
    explain(self, lanes);
    return self;
}

/* Of the markers that end within one step of time, only the first shows. */
static void list_bars(void *index, const HlLaneWindow *window, HlBarList *bars)
{
    const Index *self = index;
    const Lane *lane = self->lanes->pdata[window->lane];
    for (uint32_t i = window->first_row; i < window->end_row; i++) {
        const Row *row = &g_array_index(lane->rows, Row, i);
        const int64_t *ends = (const void *)row->ends->data;
        uint32_t count = row->ends->len;
        for (uint32_t at = hl_times_bisect(ends, count, window->time.start_ns + 1); at < count;) {
            Entry entry = g_array_index(row->markers, Entry, at);
            HlTimeRange time = {entry.start_ns, ends[at] - entry.is_instant};
            if (time.start_ns >= window->time.end_ns)
                break;
            hl_bar_list_add(bars, i, time, (HlSubject){HL_SUBJECT_MARKER, entry.id});
            int64_t step_end_ns = ((ends[at] - 1) / window->step_ns + 1) * window->step_ns;
            at += hl_times_bisect(ends + at, count - at, step_end_ns + 1);
        }
    }
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "thread", _("Thread"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "category", _("Category"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    Index *self = sort_markers(snapshot);
    for (guint i = 0; i < self->lanes->len; i++) {
        const Lane *lane = self->lanes->pdata[i];
        const HlThread *thread = hl_profile_get_thread(self->profile, lane->thread);
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_THREAD, lane->thread});
        hl_table_add_text(table, thread->name);
        hl_table_add_number(table, thread->tid);
        hl_table_add_text(table, hl_profile_get_category_key(self->profile, lane->category));
        hl_table_add_number(table, lane->count);
    }
    free_index(self);
    return table;
}

static void *create(HlView *view)
{
    static const HlLaneSource source = {sizeof source, make_index, free_index, list_bars};
    return hl_lanes_new(view, &source);
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "marker-chart",
    .name = N_("Marker Chart"),
    .description = N_("Markers in order of time, by thread and category"),
    .actions = (const HlAction *const[]){HL_ZOOM_ACTIONS, NULL},
    .make_table = make_table,
    .create = create,
    HL_LANES_CALLBACKS,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "marker-chart",
    .name = N_("Marker Chart"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
