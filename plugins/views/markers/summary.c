/* See summary.h. A marker's self time is its length less the markers that lie wholly inside it on
 * the same thread, if the filter keeps them. */
#include "summary.h"

#include <glib/gi18n-lib.h>

typedef struct {
    GArray *lengths; /* int64_t */
    int64_t total;
    int64_t self;
    int64_t longest_length;
    HlMarkerId longest;
} Group;

typedef struct {
    int64_t self;
    int64_t covered_until; /* by the markers inside it so far, which may overlap each other */
    HlMarkerId outer;
} Nesting;

static int64_t get_length(const HlMarker *marker)
{
    return marker->time.end_ns - marker->time.start_ns;
}

/* A marker comes before those inside it, so each thread needs only its chain of open ones. */
static Nesting *nest_markers(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t n_threads = hl_profile_count_threads(profile);
    Nesting *nestings = g_new0(Nesting, hl_profile_count_markers(profile) + 1);
    g_autofree HlMarkerId *innermost = g_new(HlMarkerId, n_threads + 1);
    memset(innermost, 0xff, n_threads * sizeof *innermost); /* HL_NONE */
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        if (!hl_snapshot_keeps_marker(snapshot, id))
            continue;
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        HlMarkerId outer = innermost[marker->thread];
        while (outer != HL_NONE &&
               hl_profile_get_marker(profile, outer)->time.end_ns < marker->time.end_ns)
            outer = nestings[outer].outer;
        if (outer != HL_NONE) {
            Nesting *around = &nestings[outer];
            around->self -=
                MAX(marker->time.end_ns - MAX(marker->time.start_ns, around->covered_until), 0);
            around->covered_until = MAX(around->covered_until, marker->time.end_ns);
        }
        nestings[id] = (Nesting){get_length(marker), marker->time.start_ns, outer};
        innermost[marker->thread] = id;
    }
    return nestings;
}

static void group_free(void *data)
{
    g_array_unref(((Group *)data)->lengths);
    g_free(data);
}

static int64_t add_up_to_limit(int64_t sum, int64_t more)
{
    return sum + MIN(more, INT64_MAX - sum);
}

static GPtrArray *group_by_name(const HlSnapshot *snapshot, const GArray *markers)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL); /* equal names are one pointer */
    g_autofree Nesting *nestings = nest_markers(snapshot);
    for (guint i = 0; i < markers->len; i++) {
        HlMarkerId id = g_array_index(markers, HlMarkerId, i);
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        Group *group = g_hash_table_lookup(by_name, marker->name);
        if (!group) {
            group = g_new(Group, 1);
            *group = (Group){.lengths = g_array_new(FALSE, FALSE, sizeof(int64_t)), .longest = id};
            g_hash_table_insert(by_name, (void *)marker->name, group);
            g_ptr_array_add(groups, group);
        }
        int64_t length = get_length(marker);
        g_array_append_val(group->lengths, length);
        group->total = add_up_to_limit(group->total, length);
        group->self = add_up_to_limit(group->self, nestings[id].self);
        if (length > group->longest_length) {
            group->longest_length = length;
            group->longest = id;
        }
    }
    return groups;
}

static int compare_lengths(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static int compare_groups(const void *left, const void *right)
{
    const Group *a = *(Group *const *)left;
    const Group *b = *(Group *const *)right;
    if (a->total != b->total)
        return compare_lengths(&b->total, &a->total);
    return (b->lengths->len > a->lengths->len) - (b->lengths->len < a->lengths->len);
}

/* The least length that `percent` of the sorted lengths do not exceed. */
static int64_t get_percentile(const GArray *lengths, uint64_t percent)
{
    return g_array_index(lengths, int64_t, (lengths->len * percent + 99) / 100 - 1);
}

HlTable *summary_new(HlSnapshot *snapshot, const GArray *markers)
{
    g_autoptr(GPtrArray) groups = group_by_name(snapshot, markers);
    g_ptr_array_sort(groups, compare_groups);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "name", _("Marker"), HL_COLUMN_MARKER);
    hl_table_add_column(table, "count", _("Count"), HL_COLUMN_COUNT);
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "self", _("Self"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "mean", _("Mean"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "median", _("Median"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "p99", _("99th Percentile"), HL_COLUMN_DURATION);
    hl_table_add_column(table, "max", _("Longest"), HL_COLUMN_DURATION);
    hl_table_set_sorted_by(table, "total");
    for (guint i = 0; i < groups->len; i++) {
        Group *group = groups->pdata[i];
        g_array_sort(group->lengths, compare_lengths);
        hl_table_add_row(table, (HlSubject){HL_SUBJECT_MARKER, group->longest});
        hl_table_add_number(table, group->longest);
        hl_table_add_number(table, group->lengths->len);
        hl_table_add_number(table, group->total);
        hl_table_add_number(table, group->self);
        hl_table_add_number(table, group->total / group->lengths->len);
        hl_table_add_number(table, get_percentile(group->lengths, 50));
        hl_table_add_number(table, get_percentile(group->lengths, 99));
        hl_table_add_number(table, group->longest_length);
    }
    return table;
}
