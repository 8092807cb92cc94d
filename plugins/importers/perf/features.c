/* Parses the features that matter to a profile: build ids, event names, the machine, the command
 * line and the wall clock. Tracing data and simpleperf's symbols have files of their own. */
#include "format.h"
#include "recording.h"

enum {
    BUILD_ID_FIELD_BYTES = 24,
    MAX_ARGUMENTS = 4096,
    MAX_EVENT_NAME_BYTES = 1024,
};

char *perf_dup_text(HlCursor cursor)
{
    const uint8_t *end = cursor.left > 0 ? memchr(cursor.at, 0, cursor.left) : NULL;
    size_t length = end ? (size_t)(end - cursor.at) : cursor.left;
    return length > 0 ? g_strndup((const char *)cursor.at, length) : g_strdup("");
}

/* A string has a length, which includes its padding. */
static char *take_string(HlCursor *cursor)
{
    uint32_t length = hl_cursor_u32(cursor);
    return perf_dup_text(hl_cursor_slice(cursor, length));
}

char *perf_spell_build_id(const uint8_t *bytes, size_t length)
{
    GString *hex = g_string_new(NULL);
    bool is_zero = true;
    for (size_t i = 0; i < MIN(length, PERF_BUILD_ID_BYTES); i++) {
        g_string_append_printf(hex, "%02x", bytes[i]);
        is_zero &= bytes[i] == 0;
    }
    return g_string_free(hex, is_zero);
}

void perf_recording_add_build_id(PerfRecording *recording, uint16_t misc, HlCursor body)
{
    PerfMode mode = misc & PERF_MISC_MODE;
    hl_cursor_u32(&body); /* the machine's pid */
    const uint8_t *field = hl_cursor_take(&body, BUILD_ID_FIELD_BYTES);
    if (!field || mode == PERF_MODE_GUEST_KERNEL || mode == PERF_MODE_GUEST_USER)
        return;
    char *id = perf_spell_build_id(
        field, misc & PERF_MISC_BUILD_ID_SIZE ? field[PERF_BUILD_ID_BYTES] : PERF_BUILD_ID_BYTES);
    if (!id)
        return;

    /* Where perf found a vmlinux, it lists the kernel under that file's path. */
    g_autofree char *path = perf_dup_text(body);
    bool is_vmlinux = mode == PERF_MODE_KERNEL && strstr(path, "vmlinu") && !strstr(path, ".ko");
    g_hash_table_insert(recording->build_ids, g_strdup(is_vmlinux ? PERF_KERNEL_NAME : path), id);
}

static void read_build_ids(PerfRecording *recording, HlCursor content)
{
    while (content.left > 0) {
        hl_cursor_u32(&content); /* a record type */
        uint16_t misc = hl_cursor_u16(&content);
        uint64_t size = hl_cursor_u16(&content);
        perf_recording_add_build_id(recording, misc,
                                    hl_cursor_slice(&content, size - PERF_RECORD_HEADER_BYTES));
    }
}

/* The feature holds what `uname -m` prints. */
static void read_architecture(PerfRecording *recording, HlCursor content)
{
    static const char *const names[][2] = {
        {"i?86", "x86"}, {"aarch64*", "arm64"}, {"armv*", "arm"}};
    g_autofree char *recorded = take_string(&content);
    g_autofree char *machine = g_utf8_make_valid(recorded, -1);
    const char *name = *machine ? machine : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_pattern_match_simple(names[i][0], machine))
            name = names[i][1];
    }
    g_free(recording->architecture);
    recording->architecture = g_strdup(name);
}

static void read_host_name(PerfRecording *recording, HlCursor content)
{
    g_free(recording->host_name);
    recording->host_name = take_string(&content);
}

static void read_release(PerfRecording *recording, HlCursor content)
{
    g_free(recording->release);
    recording->release = take_string(&content);
}

static void read_processor(PerfRecording *recording, HlCursor content)
{
    g_free(recording->processor);
    recording->processor = take_string(&content);
}

static void count_processors(PerfRecording *recording, HlCursor content)
{
    hl_cursor_u32(&content); /* those that are there, before those that are online */
    recording->n_processors = hl_cursor_u32(&content);
}

static void read_arguments(PerfRecording *recording, HlCursor content)
{
    uint32_t count = hl_cursor_u32(&content);
    g_ptr_array_set_size(recording->arguments, 0);
    for (uint32_t i = 0; i < MIN(count, MAX_ARGUMENTS) && content.left > 0; i++)
        g_ptr_array_add(recording->arguments, take_string(&content));
}

static void read_event_names(PerfRecording *recording, HlCursor content)
{
    uint32_t count = hl_cursor_u32(&content);
    uint32_t attribute_size = hl_cursor_u32(&content);
    for (uint32_t i = 0; i < count && content.left > 0; i++) {
        hl_cursor_take(&content, attribute_size);
        uint64_t n_ids = hl_cursor_u32(&content);
        g_autofree char *name = take_string(&content);
        HlCursor ids = hl_cursor_slice(&content, n_ids * PERF_WORD_BYTES);
        PerfEvent *event = n_ids > 0 ? perf_events_find(recording->events, hl_cursor_u64(&ids))
                                     : perf_events_get(recording->events, i);
        if (event && !content.failed)
            perf_event_set_name(event, name);
    }
}

/* simpleperf has a line "NAME,TYPE,CONFIG" for each event. Those that every kernel numbers alike
 * keep perf's names. */
static void read_event_types(PerfRecording *recording, const char *lines)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) rows = g_strsplit(lines, "\n", (int)perf_events_count(recording->events) + 1);
    for (char **row = rows; *row; row++) {
        const char *config = strrchr(*row, ',');
        const char *type = config ? g_strrstr_len(*row, config - *row, ",") : NULL;
        if (type)
            g_hash_table_insert(names, g_strdup(type), g_strndup(*row, (size_t)(type - *row)));
    }
    for (uint32_t i = 0; i < perf_events_count(recording->events); i++) {
        PerfEvent *event = perf_events_get(recording->events, i);
        g_autofree char *key =
            g_strdup_printf(",%u,%" G_GUINT64_FORMAT, event->type, event->config);
        const char *name = g_hash_table_lookup(names, key);
        if (name && strlen(name) <= MAX_EVENT_NAME_BYTES &&
            (event->type == PERF_TYPE_TRACEPOINT || event->type >= PERF_TYPE_RAW))
            perf_event_set_name(event, name);
    }
}

static void read_meta_info(PerfRecording *recording, HlCursor content)
{
    const char *event_types = "";
    while (content.left > 0) {
        const char *key = hl_cursor_string(&content);
        const char *value = hl_cursor_string(&content);
        if (g_str_equal(key, "event_type_info"))
            event_types = value;
        else if (g_str_equal(key, "trace_offcpu"))
            recording->traces_off_cpu = g_str_equal(value, "true");
    }
    if (*event_types && !recording->is_pipe)
        read_event_types(recording, event_types);
}

static void read_wall_clock(PerfRecording *recording, HlCursor content)
{
    uint32_t version = hl_cursor_u32(&content);
    hl_cursor_u32(&content); /* which clock */
    recording->wall_clock_ns = hl_cursor_u64(&content);
    recording->own_clock_ns = hl_cursor_u64(&content);
    recording->has_wall_clock = version == 1 && !content.failed;
}

static void read_tracing_data(PerfRecording *recording, HlCursor content)
{
    perf_tracepoints_read(recording->tracepoints, content);
}

static void read_own_symbols(PerfRecording *recording, HlCursor content)
{
    perf_own_symbols_read(recording->own_symbols, content);
}

static void read_own_symbols2(PerfRecording *recording, HlCursor content)
{
    perf_own_symbols_read2(recording->own_symbols, content);
}

static void (*const readers[])(PerfRecording *, HlCursor) = {
    [PERF_FEATURE_TRACING_DATA] = read_tracing_data,
    [PERF_FEATURE_BUILD_ID] = read_build_ids,
    [PERF_FEATURE_HOSTNAME] = read_host_name,
    [PERF_FEATURE_RELEASE] = read_release,
    [PERF_FEATURE_ARCH] = read_architecture,
    [PERF_FEATURE_NRCPUS] = count_processors,
    [PERF_FEATURE_CPUDESC] = read_processor,
    [PERF_FEATURE_CMDLINE] = read_arguments,
    [PERF_FEATURE_EVENT_DESC] = read_event_names,
    [PERF_FEATURE_CLOCK_DATA] = read_wall_clock,
    [PERF_FEATURE_SIMPLEPERF_FILE] = read_own_symbols,
    [PERF_FEATURE_SIMPLEPERF_META_INFO] = read_meta_info,
    [PERF_FEATURE_SIMPLEPERF_FILE2] = read_own_symbols2,
};

bool perf_feature_is_wanted(uint64_t feature)
{
    return feature < G_N_ELEMENTS(readers) && readers[feature];
}

void perf_recording_add_feature(PerfRecording *recording, uint64_t feature, HlCursor content)
{
    if (perf_feature_is_wanted(feature))
        readers[feature](recording, content);
}
