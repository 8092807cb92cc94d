/* Gathers the collections of each process, and gives each pause to the collection that caused it.
 */
#include "gc.h"

#include <math.h>

typedef struct {
    GcProcess *process;
    HlTimeRange observed;
    GArray *pauses; /* HlMarkerId */
    const HlCounter *heap;
    const HlCounter *rate;
} Gathering;

/* --- Markers --- */

static const char *get_text(const HlMarker *marker, const char *key)
{
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        if (g_str_equal(marker->fields[i].key, key))
            return marker->fields[i].value;
    }
    return "";
}

static double get_bytes(const HlMarker *marker, const char *key)
{
    for (uint32_t i = 0; marker->numbers && i < marker->n_fields; i++) {
        if (marker->numbers[i].is_number && g_str_equal(marker->fields[i].key, key))
            return marker->numbers[i].value;
    }
    return NAN;
}

static int64_t get_number(const HlMarker *marker)
{
    gint64 number = -1;
    g_ascii_string_to_signed(get_text(marker, "number"), 10, 0, G_MAXINT64, &number, NULL);
    return number;
}

static GcCollection read_collection(const HlMarker *marker, HlMarkerId id)
{
    return (GcCollection){id,
                          get_text(marker, "generation"),
                          get_text(marker, "reason"),
                          get_text(marker, "type"),
                          get_number(marker),
                          {marker->time, 1, 0, 0, get_bytes(marker, "heap before"),
                           get_bytes(marker, "heap after"), get_bytes(marker, "promoted")}};
}

static GcCollection *get_collection(const GcProcess *process, guint index)
{
    return &g_array_index(process->collections, GcCollection, index);
}

/* --- Sums --- */

static double pick_larger(double a, double b)
{
    return isnan(a) || b > a ? b : a;
}

void gc_totals_add(GcTotals *sum, const GcTotals *part)
{
    if (sum->n_collections == 0) {
        *sum = *part;
        return;
    }
    sum->time.start_ns = MIN(sum->time.start_ns, part->time.start_ns);
    sum->time.end_ns = MAX(sum->time.end_ns, part->time.end_ns);
    sum->n_collections += part->n_collections;
    sum->paused_ns += part->paused_ns;
    sum->longest_pause_ns = MAX(sum->longest_pause_ns, part->longest_pause_ns);
    sum->heap_before = pick_larger(sum->heap_before, part->heap_before);
    sum->heap_after = pick_larger(sum->heap_after, part->heap_after);
    if (!isnan(part->promoted))
        sum->promoted = part->promoted + (isnan(sum->promoted) ? 0 : sum->promoted);
}

/* The part of `time` that lies in `left`, which then starts after it. So of ranges that come in
 * order of their starts, no moment counts twice. */
static int64_t use_up(HlTimeRange *left, HlTimeRange time)
{
    int64_t start_ns = MAX(time.start_ns, left->start_ns);
    int64_t end_ns = MIN(time.end_ns, left->end_ns);
    left->start_ns = MAX(left->start_ns, end_ns);
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

static void add_pause(GcTotals *totals, int64_t length_ns)
{
    totals->paused_ns += length_ns;
    totals->longest_pause_ns = MAX(totals->longest_pause_ns, length_ns);
}

/* A pause belongs to the collection whose number it has. Else it belongs to the last one that
 * starts before its end and ends after its start: .NET pauses around a blocking collection, and
 * within a background one. */
static void share_pauses(const HlProfile *profile, const Gathering *gathering, GcTotals *all)
{
    const GcProcess *process = gathering->process;
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < process->collections->len; i++)
        g_hash_table_insert(by_number, &get_collection(process, i)->number,
                            get_collection(process, i));
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    HlTimeRange left = gathering->observed;
    for (guint i = 0, next = 0; i < gathering->pauses->len; i++) {
        const HlMarker *pause =
            hl_profile_get_marker(profile, g_array_index(gathering->pauses, HlMarkerId, i));
        while (next < process->collections->len &&
               get_collection(process, next)->totals.time.start_ns < pause->time.end_ns)
            g_ptr_array_add(open, get_collection(process, next++));
        while (open->len > 0 && ((GcCollection *)open->pdata[open->len - 1])->totals.time.end_ns <=
                                    pause->time.start_ns)
            g_ptr_array_remove_index(open, open->len - 1);

        int64_t number = get_number(pause);
        GcCollection *cause = number >= 0     ? g_hash_table_lookup(by_number, &number)
                              : open->len > 0 ? open->pdata[open->len - 1]
                                              : NULL;
        int64_t length_ns = use_up(&left, pause->time);
        add_pause(all, length_ns);
        if (cause)
            add_pause(&cause->totals, length_ns);
    }
}

/* --- Counters --- */

/* For a collection without the field. .NET measures its heap at the end of the pause. */
static double find_heap_after(const HlCounter *heap, HlTimeRange time)
{
    enum {
        SOON_NS = 10000000
    };
    uint32_t index = hl_times_bisect(heap->time_ns, heap->count, time.end_ns);
    return index < heap->count && heap->time_ns[index] - time.end_ns < SOON_NS
               ? (double)heap->value[index]
               : NAN;
}

/* Each value holds until the next. */
static double measure_mean(const HlCounter *counter, HlTimeRange range)
{
    double sum = 0;
    HlTimeRange left = range;
    for (uint32_t i = 0; i < counter->count; i++) {
        int64_t end_ns = i + 1 < counter->count ? counter->time_ns[i + 1] : range.end_ns;
        sum += (double)counter->value[i] *
               (double)use_up(&left, (HlTimeRange){counter->time_ns[i], end_ns});
    }
    return range.end_ns > range.start_ns ? sum / (double)(range.end_ns - range.start_ns) : NAN;
}

/* --- Processes --- */

static void add_up(const HlSnapshot *snapshot, Gathering *gathering)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    GcProcess *process = gathering->process;
    HlTimeRange span = hl_snapshot_get_samples(snapshot)->span;
    HlTimeRange life = hl_profile_get_process(profile, process->id)->lifetime;
    gathering->observed.start_ns = CLAMP(life.start_ns, span.start_ns, span.end_ns);
    gathering->observed.end_ns = CLAMP(life.end_ns, gathering->observed.start_ns, span.end_ns);
    process->observed_ns = gathering->observed.end_ns - gathering->observed.start_ns;
    process->allocation_rate =
        gathering->rate ? measure_mean(gathering->rate, gathering->observed) : NAN;

    GcTotals pauses = {0};
    share_pauses(profile, gathering, &pauses);
    HlTimeRange left = gathering->observed;
    for (guint i = 0; i < process->collections->len; i++) {
        GcTotals *totals = &get_collection(process, i)->totals;
        if (isnan(totals->heap_after) && gathering->heap)
            totals->heap_after = find_heap_after(gathering->heap, totals->time);
        process->collecting_ns += use_up(&left, totals->time);
        gc_totals_add(&process->totals, totals);
    }
    process->totals.paused_ns = pauses.paused_ns;
    process->totals.longest_pause_ns = pauses.longest_pause_ns;
}

static void gather_markers(const HlSnapshot *snapshot, Gathering *gatherings)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        bool is_pause = marker->category == HL_CATEGORY_GC && g_str_equal(marker->name, "GC Pause");
        if (!is_pause && (marker->category != HL_CATEGORY_GC || !g_str_equal(marker->name, "GC")))
            continue;
        HlProcessId process = hl_profile_get_thread(profile, marker->thread)->process;
        Gathering *gathering = &gatherings[process];
        if (!gathering->process) {
            gathering->process = g_new0(GcProcess, 1);
            gathering->process->id = process;
            gathering->process->collections = g_array_new(FALSE, FALSE, sizeof(GcCollection));
            gathering->pauses = g_array_new(FALSE, FALSE, sizeof(HlMarkerId));
        }
        gathering->process->has_pauses |= is_pause;
        if (!hl_snapshot_keeps_marker(snapshot, id))
            continue;
        if (is_pause) {
            g_array_append_val(gathering->pauses, id);
        } else {
            GcCollection collection = read_collection(marker, id);
            g_array_append_val(gathering->process->collections, collection);
        }
    }
}

static void process_free(void *process)
{
    g_array_unref(((GcProcess *)process)->collections);
    g_free(process);
}

GPtrArray *gc_survey(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    uint32_t n_processes = hl_profile_count_processes(profile);
    g_autofree Gathering *gatherings = g_new0(Gathering, n_processes + 1);
    gather_markers(snapshot, gatherings);
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++) {
        const HlCounter *counter = hl_profile_get_counter(profile, id);
        if (counter->process != HL_NONE && g_str_equal(counter->name, "GC Heap"))
            gatherings[counter->process].heap = counter;
        if (counter->process != HL_NONE && g_str_equal(counter->name, "Allocation Rate"))
            gatherings[counter->process].rate = counter;
    }

    GPtrArray *processes = g_ptr_array_new_with_free_func(process_free);
    for (Gathering *gathering = gatherings; gathering < gatherings + n_processes; gathering++) {
        if (!gathering->process)
            continue;
        if (gathering->process->collections->len > 0) {
            add_up(snapshot, gathering);
            g_ptr_array_add(processes, gathering->process);
        } else {
            process_free(gathering->process);
        }
        g_array_unref(gathering->pauses);
    }
    return processes;
}
