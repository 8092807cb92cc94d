/* See metadata.h. The event holds a table of strings, and then a tree of elements, each with a
 * name, attributes and children:
 *
 *     root > metadata > class (id, name) > field (name, class, constantPool, dimension)
 */
#include "metadata.h"

enum {
    MOST_DEPTH = 16,
    MOST_TYPES = 100000,
};

typedef struct {
    const char *name;
    int meaning;
} Word;

static const Word events[] = {
    {"jdk.JVMInformation", JFR_JVM},
    {"jdk.ActiveSetting", JFR_SETTING},
    {"jdk.ThreadStart", JFR_THREAD_START},
    {"jdk.DataLoss", JFR_DATA_LOSS},
    {"jdk.CPUTimeSamplesLost", JFR_SAMPLES_LOST},
    {"jdk.ExecutionSample", JFR_EXECUTION_SAMPLE},
    {"jdk.NativeMethodSample", JFR_NATIVE_SAMPLE},
    {"jdk.CPUTimeSample", JFR_CPU_SAMPLE},
    {"profiler.WallClockSample", JFR_WALL_SAMPLE},
    {"jdk.ObjectAllocationSample", JFR_ALLOCATION_SAMPLE},
    {"jdk.ObjectAllocationInNewTLAB", JFR_ALLOCATION},
    {"jdk.ObjectAllocationOutsideTLAB", JFR_ALLOCATION},
    {"jdk.JavaMonitorEnter", JFR_MONITOR_ENTER},
    {"jdk.JavaMonitorWait", JFR_MONITOR_WAIT},
    {"jdk.ThreadPark", JFR_PARK},
    {"jdk.ThreadSleep", JFR_SLEEP},
    {"jdk.ZAllocationStall", JFR_ALLOCATION_STALL},
    {"jdk.GarbageCollection", JFR_COLLECTION},
    {"jdk.GCPhasePause", JFR_PAUSE},
    {"jdk.GCHeapSummary", JFR_HEAP},
    {"jdk.PSHeapSummary", JFR_PARALLEL_HEAP},
    {"jdk.G1GarbageCollection", JFR_G1_COLLECTION},
    {"jdk.G1EvacuationOldStatistics", JFR_G1_OLD_COPIES},
    {NULL, JFR_OTHER},
};

static const Word roles[] = {
    {"allocationSize", JFR_SIZE},
    {"cause", JFR_CAUSE},
    {"descriptor", JFR_DESCRIPTOR},
    {"directAllocated", JFR_ADDED_DIRECTLY},
    {"duration", JFR_DURATION},
    {"eventThread", JFR_THREAD},
    {"frames", JFR_FRAMES},
    {"gcId", JFR_GC_ID},
    {"heapUsed", JFR_USED},
    {"hidden", JFR_HIDDEN},
    {"id", JFR_ID},
    {"javaArguments", JFR_ARGUMENTS},
    {"javaName", JFR_JAVA_NAME},
    {"javaThreadId", JFR_JAVA_ID},
    {"jvmStartTime", JFR_JVM_START},
    {"lineNumber", JFR_LINE},
    {"location", JFR_LOCATION},
    {"lostSamples", JFR_COUNT},
    {"method", JFR_METHOD},
    {"module", JFR_MODULE},
    {"monitorClass", JFR_CLASS},
    {"name", JFR_NAME},
    {"objectClass", JFR_CLASS},
    {"oldObjectSpace", JFR_OLD_SPACE},
    {"osName", JFR_OS_NAME},
    {"osThreadId", JFR_OS_ID},
    {"package", JFR_PACKAGE},
    {"parentThread", JFR_PARENT},
    {"parkedClass", JFR_CLASS},
    {"pid", JFR_PID},
    {"previousOwner", JFR_OWNER},
    {"sampledThread", JFR_THREAD},
    {"samples", JFR_COUNT},
    {"samplingPeriod", JFR_PERIOD},
    {"stackTrace", JFR_STACK},
    {"startTime", JFR_START},
    {"state", JFR_STATE},
    {"statistics", JFR_STATISTICS},
    {"sumOfPauses", JFR_PAUSED},
    {"thread", JFR_STARTED_THREAD},
    {"tlabSize", JFR_TLAB_SIZE},
    {"truncated", JFR_TRUNCATED},
    {"type", JFR_TYPE},
    {"used", JFR_USED},
    {"value", JFR_VALUE},
    {"weight", JFR_SIZE},
    {"when", JFR_WHEN},
    {NULL, JFR_UNUSED},
};

static const Word forms[] = {
    {"long", JFR_FORM_NUMBER}, {"int", JFR_FORM_NUMBER},    {"short", JFR_FORM_NUMBER},
    {"char", JFR_FORM_NUMBER}, {"byte", JFR_FORM_BYTE},     {"boolean", JFR_FORM_BYTE},
    {"float", JFR_FORM_FLOAT}, {"double", JFR_FORM_DOUBLE}, {"java.lang.String", JFR_FORM_STRING},
    {NULL, JFR_FORM_STRUCT},
};

static int look_up(const Word *words, const char *name)
{
    while (words->name && (*words->name != *name || !g_str_equal(words->name, name)))
        words++;
    return words->meaning;
}

typedef struct {
    HlCursor cursor;
    GPtrArray *strings;
    JfrMetadata *metadata;
} Reader;

typedef struct {
    const char *name;
    uint64_t id;
    JfrField field;
} Attributes;

static const char *read_word(Reader *reader)
{
    uint64_t index = jfr_read_number(&reader->cursor);
    reader->cursor.failed |= index >= reader->strings->len;
    return reader->cursor.failed ? "" : reader->strings->pdata[index];
}

static Attributes read_attributes(Reader *reader)
{
    Attributes found = {""};
    for (uint64_t left = jfr_read_number(&reader->cursor); left && !reader->cursor.failed; left--) {
        const char *key = read_word(reader);
        const char *value = read_word(reader);
        if (g_str_equal(key, "name"))
            found.name = value;
        else if (g_str_equal(key, "id"))
            found.id = g_ascii_strtoull(value, NULL, 10);
        else if (g_str_equal(key, "class"))
            found.field.type_id = g_ascii_strtoull(value, NULL, 10);
        else if (g_str_equal(key, "constantPool"))
            found.field.is_key = g_str_equal(value, "true");
        else if (g_str_equal(key, "dimension"))
            found.field.is_array = !g_str_equal(value, "0");
    }
    return found;
}

static JfrType *add_type(Reader *reader, const Attributes *attributes)
{
    JfrMetadata *metadata = reader->metadata;
    JfrType *type =
        hl_keyed_table_ensure(metadata->types, HL_ROW_KEY(attributes->id), sizeof *type);
    if (type->fields || g_hash_table_size(metadata->types) > MOST_TYPES) {
        reader->cursor.failed = true;
        return NULL;
    }
    type->form = look_up(forms, attributes->name);
    type->event = look_up(events, attributes->name);
    type->fields = g_array_new(FALSE, FALSE, sizeof(JfrField));
    if (attributes->id < G_N_ELEMENTS(metadata->first_types))
        metadata->first_types[attributes->id] = type;
    if (type->form == JFR_FORM_STRING)
        metadata->string = type;
    return type;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_DEPTH
static void read_element(Reader *reader, JfrType *owner, int depth)
{
    const char *element = read_word(reader);
    Attributes attributes = read_attributes(reader);
    JfrType *type = g_str_equal(element, "class") ? add_type(reader, &attributes) : NULL;
    if (owner && g_str_equal(element, "field")) {
        attributes.field.role = look_up(roles, attributes.name);
        g_array_append_val(owner->fields, attributes.field);
    }
    reader->cursor.failed |= depth > MOST_DEPTH;
    for (uint64_t left = jfr_read_number(&reader->cursor); left && !reader->cursor.failed; left--)
        read_element(reader, type, depth + 1);
}

static gboolean fail_to_link(void *key, void *row, void *metadata)
{
    JfrType *type = row;
    for (guint i = 0; i < type->fields->len; i++) {
        JfrField *field = &g_array_index(type->fields, JfrField, i);
        field->type = jfr_find_type(metadata, field->type_id);
        if (!field->type)
            return TRUE;
        field->is_number =
            !field->is_array && (field->is_key || field->type->form == JFR_FORM_NUMBER);
        type->by_role[field->role] = field;
        type->n_numbers += field->is_number;
    }
    if (type->n_numbers < type->fields->len || type->form != JFR_FORM_STRUCT)
        type->n_numbers = 0;
    return FALSE;
}

static void type_clear(void *type)
{
    g_clear_pointer(&((JfrType *)type)->fields, g_array_unref);
}

JfrMetadata *jfr_metadata_read(HlCursor content)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    Reader reader = {content, strings, g_new0(JfrMetadata, 1)};
    reader.metadata->types = hl_keyed_table_new(type_clear);
    for (int i = 0; i < 3; i++)
        jfr_read_number(&reader.cursor); /* its start, duration and id */
    for (uint64_t left = jfr_read_number(&reader.cursor); left && !reader.cursor.failed; left--)
        g_ptr_array_add(strings, jfr_read_string(&reader.cursor));
    read_element(&reader, NULL, 0);
    if (reader.cursor.failed ||
        g_hash_table_find(reader.metadata->types, fail_to_link, reader.metadata))
        g_clear_pointer(&reader.metadata, jfr_metadata_free);
    return reader.metadata;
}

void jfr_metadata_free(JfrMetadata *metadata)
{
    g_hash_table_unref(metadata->types);
    g_free(metadata);
}
