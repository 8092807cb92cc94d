/* Questions about markers in relation to each other: which scope a moment lies in, and which
 * markers are parts of one event. */
#include "model/profile-private.h"

/* --- The markers around a moment --- */

typedef struct {
    HlThreadId thread;
    HlMarkerId marker;
    const char *name;
    HlTimeRange time;
    uint32_t last_longer; /* the nearest earlier entry that ends later, or HL_NONE */
} Entry;

/* Entries are in order of their thread, their name, and then their marker. */
struct HlMarkerIndex {
    uint32_t count;
    Entry entries[];
};

static int compare_lanes(const Entry *a, const Entry *b)
{
    return a->thread != b->thread ? HL_COMPARE(a->thread, b->thread)
                                  : HL_COMPARE((uintptr_t)a->name, (uintptr_t)b->name);
}

static int compare_entries(const void *a, const void *b)
{
    int order = compare_lanes(a, b);
    return order ? order : HL_COMPARE(((const Entry *)a)->marker, ((const Entry *)b)->marker);
}

static struct HlMarkerIndex *index_markers(const HlProfile *profile)
{
    uint32_t count = hl_profile_count_markers(profile);
    struct HlMarkerIndex *index = g_malloc(sizeof *index + count * sizeof(Entry));
    Entry *entries = index->entries;
    index->count = count;
    for (HlMarkerId id = 0; id < count; id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        entries[id] = (Entry){marker->thread, id, marker->name, marker->time};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i > 0 && compare_lanes(&entries[i - 1], &entries[i]) == 0 ? i - 1 : HL_NONE;
        while (at != HL_NONE && entries[at].time.end_ns <= entries[i].time.end_ns)
            at = entries[at].last_longer;
        entries[i].last_longer = at;
    }
    return index;
}

HlMarkerId hl_profile_find_marker_around(const HlProfile *profile, HlThreadId thread,
                                         const char *name, int64_t time_ns, uint32_t n_inner)
{
    struct HlMarkerIndex **cached = &((HlProfile *)profile)->marker_index;
    if (g_once_init_enter(cached))
        g_once_init_leave(cached, index_markers(profile));
    const Entry *entries = (*cached)->entries;
    Entry wanted = {thread, .name = name};
    uint32_t end = 0;
    for (uint32_t high = (*cached)->count; end < high;) {
        uint32_t middle = end + (high - end) / 2;
        int order = compare_lanes(&entries[middle], &wanted);
        if (order < 0 || (order == 0 && entries[middle].time.start_ns <= time_ns))
            end = middle + 1;
        else
            high = middle;
    }
    for (uint32_t at = end - 1; at != HL_NONE && compare_lanes(&entries[at], &wanted) == 0;) {
        if (entries[at].time.end_ns <= time_ns)
            at = entries[at].last_longer;
        else if (n_inner-- > 0)
            at--;
        else
            return entries[at].marker;
    }
    return HL_NONE;
}

/* --- Events --- */

typedef struct {
    guint event;
    const char *name; /* of all its markers so far; once they differ, of its collection or NULL */
} Lane;

GArray *hl_profile_join_markers(const HlProfile *profile, const HlMarkerId *markers, uint32_t count)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(HlMarkerEvent));
    g_autoptr(GHashTable) lanes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < count; i++) {
        const HlMarker *marker = hl_profile_get_marker(profile, markers[i]);
        /* A collector starts a pause on one of its threads and collects on another. */
        void *key = marker->category == HL_CATEGORY_GC
                        ? GUINT_TO_POINTER(~hl_profile_get_thread(profile, marker->thread)->process)
                        : GUINT_TO_POINTER(marker->thread);
        bool lasts = marker->time.end_ns > marker->time.start_ns;
        Lane *lane = lasts ? g_hash_table_lookup(lanes, key) : NULL;
        HlTimeRange *open = lane ? &g_array_index(events, HlMarkerEvent, lane->event).time : NULL;
        if (open && marker->time.start_ns < open->end_ns && marker->name != lane->name) {
            open->end_ns = MAX(open->end_ns, marker->time.end_ns);
            /* One collection may run while others come and go. */
            const char *collection = marker->category == HL_CATEGORY_GC ? "GC" : "";
            lane->name = g_str_equal(marker->name, collection)    ? marker->name
                         : g_strcmp0(lane->name, collection) == 0 ? lane->name
                                                                  : NULL;
            continue;
        }
        if (lasts && !lane)
            g_hash_table_insert(lanes, key, lane = g_new(Lane, 1));
        if (lasts && (!open || marker->time.end_ns > open->end_ns))
            *lane = (Lane){events->len, marker->name};
        g_array_append_vals(events, &(HlMarkerEvent){markers[i], marker->time}, 1);
    }
    return events;
}
