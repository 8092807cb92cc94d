/* Adds the markers "GC" and "GC Pause", and the size of the heap. Several events tell of one
 * collection, in any order and perhaps in two chunks, so its marker is added at the end. */
#include "import.h"

#include <math.h>

enum {
    BEFORE,
    AFTER,
};

typedef struct {
    const char *name;
    const char *generation;
    bool is_concurrent;
} Collector;

static const Collector collectors[] = {
    {"DefNew", "young"},
    {"SerialOld", "full"},
    {"ParNew", "young"},
    {"ConcurrentMarkSweep", "old", true},
    {"ParallelScavenge", "young"},
    {"ParallelOld", "full"},
    {"G1New", "young"},
    {"G1Old", "old", true},
    {"G1Full", "full"},
    {"Shenandoah", "full", true},
    {"Z", "full", true},
    {"ZGC Minor", "young", true},
    {"ZGC Major", "full", true},
    {NULL, "unknown"},
};

/* By its number. Sizes are NAN until they are known. */
typedef struct {
    HlRowKey key;
    const Collector *collector; /* NULL until the collection's own event has come */
    char *cause;
    HlTimeRange time;
    int64_t paused_ns;
    bool has_pauses;
    bool is_mixed; /* G1 collected some old regions with the young ones */
    double heap[2];
    double old_space[2];
    double copied_to_old;
} Collection;

void jfr_collection_clear(void *collection)
{
    g_free(((Collection *)collection)->cause);
}

static Collection *get_collection(JfrImport *import, const JfrRecord *record)
{
    HlRowKey key = HL_ROW_KEY((uint32_t)jfr_get_number(record, JFR_GC_ID));
    Collection *found = hl_keyed_table_find(import->jvm->collections, key);
    if (!found) {
        found = hl_keyed_table_ensure(import->jvm->collections, key, sizeof *found);
        *found =
            (Collection){key, .heap = {NAN, NAN}, .old_space = {NAN, NAN}, .copied_to_old = NAN};
    }
    return found;
}

static void add_pause(JfrImport *import, JfrJvm *jvm, Collection *collection, HlTimeRange time,
                      const char *reason)
{
    const HlField fields[] = {{"reason", reason}, {"number"}};
    const HlFieldNumber numbers[] = {{0},
                                     {true, HL_UNIT_COUNT, (double)collection->key.numbers[0]}};
    hl_builder_add_marker(import->builder,
                          &(HlMarker){sizeof(HlMarker), "GC Pause", time,
                                      jfr_get_collector(import, jvm), HL_CATEGORY_GC,
                                      G_N_ELEMENTS(fields), fields, numbers});
    collection->has_pauses = true;
    import->has_events = true;
}

static void take_collection(JfrImport *import, const JfrRecord *event, Collection *collection)
{
    g_autofree char *name = jfr_dup_text(&import->chunk, event, JFR_NAME);
    collection->collector = collectors;
    while (collection->collector->name && !g_str_equal(collection->collector->name, name))
        collection->collector++;
    g_free(collection->cause);
    collection->cause = jfr_dup_text(&import->chunk, event, JFR_CAUSE);
    collection->time = jfr_get_time(&import->chunk, event);
    collection->paused_ns = jfr_get_nanoseconds(&import->chunk, event, JFR_PAUSED);
    import->has_events = true;
}

static int get_moment(JfrImport *import, const JfrRecord *event)
{
    g_autofree char *when = jfr_dup_text(&import->chunk, event, JFR_WHEN);
    return g_str_equal(when, "After GC") ? AFTER : BEFORE;
}

static void take_heap(JfrImport *import, const JfrRecord *event, Collection *collection)
{
    JfrJvm *jvm = import->jvm;
    int64_t used = jfr_get_amount(event, JFR_USED);
    collection->heap[get_moment(import, event)] = (double)used;
    if (jvm->heap == HL_NONE)
        jvm->heap = hl_builder_add_counter(import->builder, jvm->process, "GC Heap", HL_UNIT_BYTES);
    hl_builder_add_counter_value(import->builder, jvm->heap, jfr_get_start(&import->chunk, event),
                                 used);
}

void jfr_take_collection_part(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    JfrChunk *chunk = &import->chunk;
    JfrEvent kind = event->type->event;
    JfrRecord part;
    if (kind == JFR_G1_OLD_COPIES) {
        if (jfr_get_record(chunk, event, JFR_STATISTICS, &part))
            get_collection(import, &part)->copied_to_old =
                (double)(jfr_get_amount(&part, JFR_USED) +
                         jfr_get_amount(&part, JFR_ADDED_DIRECTLY));
        return;
    }
    Collection *collection = get_collection(import, event);
    if (kind == JFR_COLLECTION) {
        take_collection(import, event, collection);
    } else if (kind == JFR_HEAP) {
        take_heap(import, event, collection);
    } else if (kind == JFR_PAUSE) {
        g_autofree char *name = jfr_dup_text(chunk, event, JFR_NAME);
        add_pause(import, import->jvm, collection, jfr_get_time(chunk, event),
                  g_str_equal(name, "GC Pause") ? "collection" : name);
    } else if (kind == JFR_G1_COLLECTION) {
        g_autofree char *type = jfr_dup_text(chunk, event, JFR_TYPE);
        collection->is_mixed = g_str_equal(type, "Mixed");
    } else if (jfr_get_record(chunk, event, JFR_OLD_SPACE, &part)) {
        collection->old_space[get_moment(import, event)] = (double)jfr_get_amount(&part, JFR_USED);
    }
}

/* In any but a young collection, what was old already cannot be told from what became so. */
static double measure_promoted(const Collection *collection, const char *generation)
{
    double growth = collection->old_space[AFTER] - collection->old_space[BEFORE];
    return !g_str_equal(generation, "young") ? NAN
           : growth >= 0                     ? growth
                                             : collection->copied_to_old;
}

static void add_collection(JfrImport *import, JfrJvm *jvm, Collection *collection)
{
    enum {
        N_TEXTS = 3,
        N_NUMBERS = 4,
    };
    const Collector *collector = collection->collector;
    const char *generation = collection->is_mixed ? "mixed" : collector->generation;
    bool is_concurrent =
        collector->name
            ? collector->is_concurrent
            : collection->paused_ns < (collection->time.end_ns - collection->time.start_ns) / 2;
    HlField fields[N_TEXTS + N_NUMBERS] = {{"generation", generation},
                                           {"reason", collection->cause},
                                           {"type", is_concurrent ? "background" : "blocking"}};
    HlFieldNumber numbers[N_TEXTS + N_NUMBERS] = {0};
    static const char *const keys[N_NUMBERS] = {"number", "heap before", "heap after", "promoted"};
    const double values[N_NUMBERS] = {(double)collection->key.numbers[0], collection->heap[BEFORE],
                                      collection->heap[AFTER],
                                      measure_promoted(collection, generation)};
    uint32_t count = N_TEXTS;
    for (int i = 0; i < N_NUMBERS; i++) {
        if (isnan(values[i]))
            continue;
        fields[count].key = keys[i];
        numbers[count++] = (HlFieldNumber){true, i == 0 ? HL_UNIT_COUNT : HL_UNIT_BYTES, values[i]};
    }
    hl_builder_add_marker(import->builder, &(HlMarker){sizeof(HlMarker), "GC", collection->time,
                                                       jfr_get_collector(import, jvm),
                                                       HL_CATEGORY_GC, count, fields, numbers});

    /* The events of pauses may be turned off, or have a threshold. */
    int64_t start_ns = collection->time.start_ns;
    if (!collection->has_pauses && !is_concurrent && collection->paused_ns > 0)
        add_pause(import, jvm, collection,
                  (HlTimeRange){start_ns, start_ns + collection->paused_ns}, "collection");
}

void jfr_add_collections(JfrImport *import, JfrJvm *jvm)
{
    g_autoptr(GList) all =
        g_list_sort_with_data(g_hash_table_get_values(jvm->collections), hl_row_keys_compare, NULL);
    for (const GList *link = all; link; link = link->next) {
        if (((Collection *)link->data)->collector)
            add_collection(import, jvm, link->data);
    }
}
