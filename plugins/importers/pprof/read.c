/* Reads a pprof profile. Its tables may come in any order and refer to each other by id, so the
 * file is read whole and passed over once for each table. */
#include "failure-comment.h"
#include "go-paths.h"
#include "pprof.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/texts.h>

enum {
    MAX_FILE_MB = 2000,
    MAX_SAMPLE_TYPES = 1024,
};

typedef uint64_t Record[HL_PROTO_RECORD_FIELDS];

/* A run of `frames`, leaf first. A bare address is another frame in a caller than at the leaf. */
typedef struct {
    uint64_t id;
    guint first;
    guint count;
    HlFrameId at_leaf;
    guint n_dropped; /* from its leaf, by `drop_frames` */
} Location;

typedef struct {
    Record record;
    bool is_dropped;
} Function;

typedef struct {
    HlMetricId metric;
    double scale;
} SampleType;

typedef struct {
    HlBuilder *builder;
    HlCursor file;
    GPtrArray *strings;
    GHashTable *mappings;  /* id -> Record */
    GHashTable *functions; /* id -> Function */
    HlTexts *location_ids; /* by their bytes */
    HlTexts *threads;      /* the bytes of their labels, by HlThreadId */
    GHashTable *processes;
    GArray *frames;
    GArray *types; /* SampleType */
    GArray *stack; /* these three hold the sample in hand */
    GArray *ids;
    GArray *values;
    GArray *locations;
    GoPaths *go_paths; /* of the first mapping, which is the program's */
    Pruner pruner;
    const char *fault;
} Reader;

HlProbeScore pprof_probe(const uint8_t *head, size_t length)
{
    enum {
        MESSAGES = 0x7e | 1 << PROFILE_PERIOD_TYPE,
        ENOUGH_FIELDS = 3
    };
    HlCursor cursor = hl_cursor(head, length);
    int count = 0;
    uint32_t seen = 0;
    for (HlProtoField field; hl_proto_next(&cursor, &field); count++) {
        if (field.number == 0 || field.number > PROFILE_LAST_FIELD ||
            (field.number < PROFILE_COMMENT && field.has_bytes != (MESSAGES >> field.number & 1)))
            return HL_PROBE_NO;
        Record record;
        if (field.has_bytes && field.number < PROFILE_STRING &&
            !hl_proto_read_record(field.bytes, record))
            return HL_PROBE_NO;
        seen |= 1U << field.number;
    }
    bool has_types = (seen & 1 << PROFILE_SAMPLE_TYPE) || count > 100;
    return count >= ENOUGH_FIELDS && has_types ? HL_PROBE_LIKELY : HL_PROBE_NO;
}

static void require(Reader *reader, bool is_whole)
{
    if (!is_whole && !reader->fault)
        reader->fault = _("It is cut short, or is damaged.");
}

static void *require_entry(Reader *reader, void *entry)
{
    if (!entry && !reader->fault)
        reader->fault = _("It refers to a location, function or string that it does not hold.");
    return entry;
}

static const char *get_string(Reader *reader, uint64_t index)
{
    const char *text =
        require_entry(reader, index < reader->strings->len ? reader->strings->pdata[index] : NULL);
    return text ? text : "";
}

static void for_each(Reader *reader, uint64_t number,
                     void (*read)(Reader *reader, HlCursor message))
{
    HlCursor file = reader->file;
    for (HlProtoField field; !reader->fault && hl_proto_next(&file, &field);) {
        if (field.number == number)
            read(reader, field.bytes);
    }
    require(reader, !file.failed);
}

/* --- Tables --- */

static void read_string(Reader *reader, HlCursor text)
{
    g_ptr_array_add(reader->strings, g_strndup(text.left ? (const char *)text.at : "", text.left));
}

/* The string that one of the profile's own fields names; "" if it is absent. */
static const char *find_option(Reader *reader, uint64_t number)
{
    uint64_t index = 0;
    HlCursor file = reader->file;
    for (HlProtoField field; hl_proto_next(&file, &field);)
        index = field.number == number ? field.value : index;
    return index ? get_string(reader, index) : "";
}

static void read_mapping(Reader *reader, HlCursor message)
{
    uint64_t *mapping = g_new(uint64_t, HL_PROTO_RECORD_FIELDS);
    require(reader, hl_proto_read_record(message, mapping));
    g_hash_table_replace(reader->mappings, &mapping[ANY_ID], mapping);
    if (!reader->go_paths && mapping[MAPPING_PATH] < reader->strings->len)
        reader->go_paths = go_paths_new(reader->strings->pdata[mapping[MAPPING_PATH]]);
}

static const char *get_name(Reader *reader, const uint64_t *function)
{
    return get_string(reader,
                      function[function[FUNCTION_NAME] ? FUNCTION_NAME : FUNCTION_SYSTEM_NAME]);
}

static void read_function(Reader *reader, HlCursor message)
{
    Function *function = g_new(Function, 1);
    require(reader, hl_proto_read_record(message, function->record));
    function->is_dropped = pruner_drops(&reader->pruner, get_name(reader, function->record));
    g_hash_table_replace(reader->functions, &function->record[ANY_ID], function);
}

static HlFrame place_frame(Reader *reader, const uint64_t *location)
{
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
    const uint64_t *mapping = g_hash_table_lookup(reader->mappings, &location[LOCATION_MAPPING]);
    if (!mapping || !*get_string(reader, mapping[MAPPING_PATH]))
        return frame;
    const char *id = get_string(reader, mapping[MAPPING_BUILD_ID]);
    frame.module = hl_builder_add_module(
        reader->builder, &(HlModule){.size = sizeof(HlModule),
                                     .path = get_string(reader, mapping[MAPPING_PATH]),
                                     .address_kind = HL_ADDRESS_FILE_OFFSET,
                                     .build_id = *id ? id : NULL});
    frame.address = location[LOCATION_ADDRESS] - mapping[MAPPING_START] + mapping[MAPPING_OFFSET];
    frame.flags = location[LOCATION_ADDRESS] ? HL_FRAME_HAS_ADDRESS : 0;
    return frame;
}

static uint32_t as_line(uint64_t number)
{
    return number < INT32_MAX ? (uint32_t)number : 0;
}

static void add_line(Reader *reader, Location *location, HlFrame frame, HlCursor message,
                     bool is_inlined)
{
    Record line;
    require(reader, hl_proto_read_record(message, line));
    const Function *function =
        require_entry(reader, g_hash_table_lookup(reader->functions, &line[LINE_FUNCTION]));
    if (function) {
        const uint64_t *record = function->record;
        frame.name = get_name(reader, record);
        frame.file = record[FUNCTION_FILE] ? get_string(reader, record[FUNCTION_FILE]) : NULL;
        if (reader->go_paths)
            frame.file = go_paths_restore(reader->go_paths, frame.file);
        frame.definition_file = frame.file;
        frame.definition_line = as_line(record[FUNCTION_START_LINE]);
    }
    frame.line = as_line(line[LINE_NUMBER]);
    frame.flags |= is_inlined ? HL_FRAME_INLINED : 0;
    g_array_append_vals(reader->frames, &(HlFrameId){hl_builder_add_frame(reader->builder, &frame)},
                        1);
    if (function && function->is_dropped)
        location->n_dropped = reader->frames->len - location->first;
}

static void read_location(Reader *reader, HlCursor message)
{
    Record record;
    require(reader, hl_proto_read_record(message, record));
    HlFrame frame = place_frame(reader, record);
    Location location = {.first = reader->frames->len};
    HlProtoField inner = {0};
    for (HlProtoField field; hl_proto_next(&message, &field);) {
        if (field.number != LOCATION_LINE)
            continue;
        if (inner.number)
            add_line(reader, &location, frame, inner.bytes, true);
        inner = field;
    }
    if (inner.number) {
        add_line(reader, &location, frame, inner.bytes, false);
        location.at_leaf = g_array_index(reader->frames, HlFrameId, location.first);
    } else {
        location.at_leaf = hl_builder_add_frame(reader->builder, &frame);
        frame.flags |= frame.flags ? HL_FRAME_RETURN_ADDRESS : 0;
        g_array_append_vals(reader->frames,
                            &(HlFrameId){hl_builder_add_frame(reader->builder, &frame)}, 1);
    }
    location.count = reader->frames->len - location.first;
    uint32_t number =
        hl_texts_add(reader->location_ids, (const char *)&record[ANY_ID], sizeof(uint64_t));
    g_array_set_size(reader->locations, MAX(reader->locations->len, number + 1));
    location.id = record[ANY_ID];
    g_array_index(reader->locations, Location, number) = location;
}

/* Most files number them from 1. */
static const Location *find_location(Reader *reader, uint64_t id)
{
    Location *all = (void *)reader->locations->data;
    if (id - 1 < reader->locations->len && all[id - 1].id == id)
        return &all[id - 1];
    uint32_t number = hl_texts_find(reader->location_ids, (const char *)&id, sizeof id);
    return require_entry(reader, number == HL_NONE ? NULL : &all[number]);
}

/* The type that the file prefers, or else its last, becomes the first metric. CPU time would be the
 * default wherever it stands, so it is not marked as such if the file prefers another type. */
static void read_types(Reader *reader)
{
    g_autoptr(GArray) records = g_array_new(FALSE, FALSE, sizeof(Record));
    HlCursor file = reader->file;
    for (HlProtoField field; hl_proto_next(&file, &field) && records->len <= MAX_SAMPLE_TYPES;) {
        Record record;
        if (field.number == PROFILE_SAMPLE_TYPE) {
            require(reader, hl_proto_read_record(field.bytes, record));
            g_array_append_vals(records, record, 1);
        }
    }
    if (records->len > MAX_SAMPLE_TYPES)
        reader->fault = _("It has more than 1,024 sample types, which is the limit.");
    const char *preferred_name = find_option(reader, PROFILE_DEFAULT_TYPE);
    guint preferred = records->len - 1;
    bool has_preference = false;
    for (guint i = 0; i < records->len && *preferred_name && !has_preference; i++) {
        const char *name = get_string(reader, g_array_index(records, Record, i)[TYPE_NAME]);
        has_preference = g_str_equal(name, preferred_name);
        preferred = has_preference ? i : preferred;
    }

    g_array_set_size(reader->types, records->len);
    for (guint step = 0; step < records->len; step++) {
        guint i = (preferred + step) % records->len;
        SampleType *type = &g_array_index(reader->types, SampleType, i);
        const char *name = get_string(reader, g_array_index(records, Record, i)[TYPE_NAME]);
        HlUnit unit = HL_UNIT_COUNT;
        hl_unit_parse(get_string(reader, g_array_index(records, Record, i)[TYPE_UNIT]), &unit,
                      &type->scale);
        bool is_cpu_time = unit == HL_UNIT_NANOSECONDS && (step == 0 || !has_preference) &&
                           (g_str_has_prefix(name, "cpu") || g_str_equal(name, "task-clock"));
        type->metric = hl_builder_add_metric(reader->builder, name, unit, is_cpu_time);
    }
}

/* --- Samples --- */

typedef struct {
    int64_t pid;
    int64_t tid;
    const char *process;
    const char *thread;
    GArray *others;        /* HlField */
    GStringChunk *numbers; /* their text, once one is a number */
} Labels;

/* A number is followed by its unit, if it has one. */
static const char *spell_label(Reader *reader, const Record label, Labels *labels)
{
    if (label[LABEL_STRING])
        return get_string(reader, label[LABEL_STRING]);
    const char *unit = get_string(reader, label[LABEL_UNIT]);
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT "%s%s",
                                            (int64_t)label[LABEL_NUMBER], *unit ? " " : "", unit);
    labels->numbers = labels->numbers ? labels->numbers : g_string_chunk_new(64);
    return g_string_chunk_insert(labels->numbers, text);
}

static void read_label(Reader *reader, HlCursor message, Labels *labels)
{
    Record label;
    require(reader, hl_proto_read_record(message, label));
    const char *key = get_string(reader, label[LABEL_KEY]);
    if (g_str_equal(key, "pid") && !label[LABEL_STRING])
        labels->pid = (int64_t)label[LABEL_NUMBER];
    else if (g_str_equal(key, "tid") && !label[LABEL_STRING])
        labels->tid = (int64_t)label[LABEL_NUMBER];
    else if (g_str_equal(key, "process"))
        labels->process = get_string(reader, label[LABEL_STRING]);
    else if (g_str_equal(key, "thread"))
        labels->thread = get_string(reader, label[LABEL_STRING]);
    else
        g_array_append_vals(labels->others, &(HlField){key, spell_label(reader, label, labels)}, 1);
}

static HlThreadId get_thread(Reader *reader, const Labels *labels)
{
    HlBuilder *builder = reader->builder;
    const int64_t key[] = {labels->pid, (intptr_t)labels->process, labels->tid,
                           (intptr_t)labels->thread};
    HlThreadId known = hl_texts_add(reader->threads, (const char *)key, sizeof key);
    if (hl_builder_get_thread(builder, known))
        return known;
    g_autofree char *process_key =
        g_strdup_printf("%" G_GINT64_FORMAT " %p", labels->pid, labels->process);
    void *id = NULL;
    if (!g_hash_table_lookup_extended(reader->processes, process_key, NULL, &id)) {
        id = GUINT_TO_POINTER(hl_builder_add_process(builder, labels->pid, HL_TIME_MIN));
        hl_builder_name_process(builder, GPOINTER_TO_UINT(id), labels->process);
        g_hash_table_insert(reader->processes, g_steal_pointer(&process_key), id);
    }
    HlThreadId thread =
        hl_builder_add_thread(builder, GPOINTER_TO_UINT(id), labels->tid, HL_TIME_MIN);
    hl_builder_name_thread(builder, thread, labels->thread);
    return thread;
}

/* Each location of a sample brings all its lines, so a small file could ask for endless frames.
 *
 * As in pprof, a stack ends before its outermost dropped function. Those at its very root stay. */
static HlStackHandle make_stack(Reader *reader)
{
    GArray *stack = g_array_set_size(reader->stack, 0);
    guint start = 0;
    guint start_if_called = 0;
    for (guint i = 0; i < reader->ids->len && !reader->fault && stack->len <= HL_MAX_STACK_FRAMES;
         i++) {
        const Location *location = find_location(reader, g_array_index(reader->ids, uint64_t, i));
        if (!location)
            break;
        if (location->count > MAX_INLINED)
            reader->fault =
                _("It has a location of more than 255 inlined functions, which is the limit.");
        guint n_inlined = location->n_dropped < location->count ? location->n_dropped : 0;
        if (location->n_dropped > 0)
            start_if_called = stack->len + location->n_dropped - n_inlined;
        else
            start = start_if_called;
        g_array_append_vals(stack,
                            &g_array_index(reader->frames, HlFrameId, location->first + n_inlined),
                            location->count - n_inlined);
        if (i == 0 && n_inlined == 0)
            g_array_index(stack, HlFrameId, 0) = location->at_leaf;
    }
    return hl_builder_add_stack(reader->builder, HL_NONE,
                                stack->len ? &g_array_index(stack, HlFrameId, start) : NULL,
                                stack->len - start, HL_LEAF_FIRST);
}

static void read_sample(Reader *reader, HlCursor message)
{
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(HlField));
    Labels labels = {-1, -1, "", "", others};
    g_array_set_size(reader->ids, 0);
    g_array_set_size(reader->values, 0);
    for (HlProtoField field; hl_proto_next(&message, &field);) {
        if (field.number == SAMPLE_LOCATION || field.number == SAMPLE_VALUE)
            require(reader,
                    hl_proto_append_integers(field, field.number == SAMPLE_VALUE ? reader->values
                                                                                 : reader->ids));
        else if (field.number == SAMPLE_LABEL)
            read_label(reader, field.bytes, &labels);
    }
    require(reader, !message.failed);
    if (!reader->fault && reader->values->len != reader->types->len)
        reader->fault = _("One of its samples does not have one value for each sample type.");
    HlStackHandle stack = make_stack(reader);
    HlThreadId thread = get_thread(reader, &labels);
    hl_builder_use_labels(
        reader->builder,
        hl_builder_add_labels(reader->builder, (const void *)others->data, others->len));
    g_clear_pointer(&labels.numbers, g_string_chunk_free);
    for (guint i = 0; i < reader->types->len && !reader->fault; i++) {
        const SampleType *type = &g_array_index(reader->types, SampleType, i);
        int64_t value = g_array_index(reader->values, int64_t, i);
        if (value > 0 && type->scale == 1) /* a double may not hold it */
            hl_builder_add_sample(reader->builder, type->metric, 0, thread, HL_CPU_UNKNOWN, stack,
                                  value);
        else if (value != 0)
            hl_builder_add_real_sample(reader->builder, type->metric, 0, thread, HL_CPU_UNKNOWN,
                                       stack, (double)value * type->scale);
    }
}

static const char *read_tables(HlBuilder *builder, HlCursor file)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) mappings =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_autoptr(HlTexts) location_ids = hl_texts_new();
    g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(Location));
    g_autoptr(HlTexts) threads = hl_texts_new();
    g_autoptr(GHashTable) processes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    g_autoptr(GArray) types = g_array_new(FALSE, TRUE, sizeof(SampleType));
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    Reader reader = {builder,   file,   strings, mappings, functions, location_ids, threads,
                     processes, frames, types,   stack,    ids,       values,       locations};
    for_each(&reader, PROFILE_STRING, read_string);
    /* Every comment is among the strings, however a tool has packed the list of them. */
    for (guint i = 0; i < strings->len && !failure_comment_read(builder, strings->pdata[i]); i++)
        continue;
    for_each(&reader, PROFILE_MAPPING, read_mapping);
    pruner_init(&reader.pruner, find_option(&reader, PROFILE_DROP_FRAMES),
                find_option(&reader, PROFILE_KEEP_FRAMES));
    for_each(&reader, PROFILE_FUNCTION, read_function);
    pruner_clear(&reader.pruner);
    for_each(&reader, PROFILE_LOCATION, read_location);
    g_clear_pointer(&reader.go_paths, go_paths_free);
    read_types(&reader);
    for_each(&reader, PROFILE_SAMPLE, read_sample);
    if (reader.pruner.has_failed)
        hl_builder_add_note(
            builder, &(HlNote){sizeof(HlNote), "damaged", _("Some frames were not dropped"),
                               _("The file's pattern for the frames to drop is invalid, or takes "
                                 "too long to match.")});
    return reader.fault;
}

GBytes *pprof_read_whole(HlSource *source, GError **error)
{
    int64_t size = hl_source_measure(source, error);
    g_autofree uint8_t *bytes =
        size >= 0 && size <= (int64_t)MAX_FILE_MB << 20 ? g_try_malloc((size_t)size) : NULL;
    if (size >= 0 && !bytes)
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It is larger than the limit of %d MB, or than memory allows."), MAX_FILE_MB);
    if (!bytes || hl_source_read(source, 0, bytes, (size_t)size, error) < 0)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), (gsize)size);
}

bool pprof_read(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(GBytes) bytes = pprof_read_whole(source, error);
    if (!bytes)
        return false;
    hl_builder_set_timeless(builder);
    const char *fault =
        read_tables(builder, hl_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)));
    if (fault)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, fault);
    return !fault;
}
