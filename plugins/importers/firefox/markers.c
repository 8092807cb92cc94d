/* See markers.h. */
#include "markers.h"

#include "allocations.h"
#include "fields.h"

typedef enum {
    INSTANT,
    INTERVAL,
    START,
    END,
} Phase;

/* A row of the table. Only an interval has two different times. */
typedef struct {
    uint32_t row;
    Phase phase;
    const char *name;
    HlTimeRange time;
    uint32_t enclosing; /* for a start: the one of its name that was open before it, or HL_NONE */
    bool is_paired;
} Entry;

typedef struct {
    const FfContext *context;
    const FfThread *thread;
    HlThreadId id;
    FfFields *fields;
} Track;

/* Before there were phases, the payload told. */
static Phase infer_phase(const FfField *payload, double *start, double *end)
{
    const char *half = ff_payload_find(payload, "interval")->text;
    if (half && ff_payload_has_type(payload, "tracing"))
        return g_str_equal(half, "start") ? START : g_str_equal(half, "end") ? END : INSTANT;
    double own_start = ff_payload_find(payload, "startTime")->number;
    double own_end = ff_payload_find(payload, "endTime")->number;
    if (isnan(own_start) || isnan(own_end))
        return INSTANT;
    *start = own_start;
    *end = own_end;
    return INTERVAL;
}

static bool read_entry(const Track *track, uint32_t row, Entry *entry)
{
    const FfTable *markers = track->thread->markers;
    bool has_phases = ff_count_cells(markers, FF_PHASE) > 0;
    double start = ff_get_number(markers, has_phases ? FF_START_TIME : FF_TIME, row);
    double end = has_phases ? ff_get_number(markers, FF_END_TIME, row) : start;
    uint32_t phase = has_phases ? ff_get_index(markers, FF_PHASE, row)
                                : infer_phase(ff_payload_get(markers, row), &start, &end);
    const char *name =
        ff_get_string(track->context, track->thread, ff_get_index(markers, FF_NAME, row));
    *entry = (Entry){.row = row, .phase = phase, .name = name ? name : "?"};

    /* A time that the phase does not use may be junk. */
    return phase <= END &&
           ff_convert_time(track->context, phase == END ? end : start, &entry->time.start_ns) &&
           ff_convert_time(track->context, phase == END || phase == INTERVAL ? end : start,
                           &entry->time.end_ns);
}

/* `end` is the other half of `entry`, or NULL. */
static void add_marker(const Track *track, const Entry *entry, const Entry *end, HlTimeRange time)
{
    const FfTable *markers = track->thread->markers;
    FfFields *fields = track->fields;
    ff_fields_clear(fields);
    ff_fields_add(fields, track->context, track->thread, ff_payload_get(markers, entry->row));
    if (end)
        ff_fields_add(fields, track->context, track->thread, ff_payload_get(markers, end->row));
    HlMarker marker = {
        .size = sizeof marker,
        .name = entry->name,
        .time = time,
        .thread = track->id,
        .category = ff_get_category(track->context, ff_get_index(markers, FF_CATEGORY, entry->row)),
        .n_fields = fields->list->len,
        .fields = (const void *)fields->list->data,
    };
    hl_builder_add_marker(track->context->import->builder, &marker);
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = ((const Entry *)left)->time.start_ns;
    int64_t b = ((const Entry *)right)->time.start_ns;
    return (a > b) - (a < b);
}

/* An end closes the latest start of its name that is still open. */
static void add_halves(const Track *track, GArray *halves)
{
    g_autoptr(GHashTable) open = g_hash_table_new(g_str_hash, g_str_equal); /* to an index + 1 */
    g_array_sort(halves, compare_times);
    Entry *entries = (void *)halves->data;
    for (uint32_t i = 0; i < halves->len; i++) {
        Entry *half = &entries[i];
        uint32_t latest = GPOINTER_TO_UINT(g_hash_table_lookup(open, half->name)) - 1;
        if (half->phase == START) {
            half->enclosing = latest;
            g_hash_table_insert(open, (void *)half->name, GUINT_TO_POINTER(i + 1));
        } else if (latest != HL_NONE) {
            Entry *start = &entries[latest];
            add_marker(track, start, half, (HlTimeRange){start->time.start_ns, half->time.end_ns});
            start->is_paired = half->is_paired = true;
            g_hash_table_insert(open, (void *)half->name, GUINT_TO_POINTER(start->enclosing + 1));
        }
    }

    HlTimeRange seen = track->context->import->seen;
    for (uint32_t i = 0; i < halves->len; i++) {
        const Entry *half = &entries[i];
        if (!half->is_paired)
            add_marker(track, half, NULL,
                       half->phase == START ? (HlTimeRange){half->time.start_ns, seen.end_ns}
                                            : (HlTimeRange){seen.start_ns, half->time.end_ns});
    }
}

static void add_track(const Track *track)
{
    FfImport *import = track->context->import;
    const FfTable *markers = track->thread->markers;
    g_autoptr(GArray) halves = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (uint32_t row = 0; row < ff_count_cells(markers, FF_NAME); row++) {
        Entry entry;
        if (ff_is_gecko_allocation(ff_payload_get(markers, row)))
            continue;
        if (!read_entry(track, row, &entry)) {
            import->n_bad_numbers++;
            continue;
        }
        ff_see_time(import, entry.time.start_ns);
        ff_see_time(import, entry.time.end_ns);
        if (entry.phase == START || entry.phase == END)
            g_array_append_val(halves, entry);
        else
            add_marker(track, &entry, NULL, entry.time);
    }
    add_halves(track, halves);
}

void ff_add_markers(const FfContext *context)
{
    g_autoptr(FfFields) fields = ff_fields_new();
    for (guint i = 0; i < FF_LENGTH(context->profile->threads); i++)
        add_track(&(Track){context, ff_get_thread(context, i), context->threads[i], fields});
}
