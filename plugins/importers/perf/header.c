/* Reads the header of a file, and the sections that it points to: attributes, ids and features. */
#include "format.h"
#include "recording.h"

#include <glib/gi18n-lib.h>

enum {
    PIPE_HEADER_BYTES = 16,
    FILE_HEADER_BYTES = 104,
    SECTION_BYTES = 16,
    MIN_ATTRIBUTE_BYTES = 64,
    MAX_SECTION_BYTES = 64 << 20,
    FEATURE_WORDS = PERF_N_FEATURES / 64,
};

typedef struct {
    uint64_t offset;
    uint64_t size;
} Section;

static Section take_section(HlCursor *cursor)
{
    Section section = {.offset = hl_cursor_u64(cursor)};
    section.size = hl_cursor_u64(cursor);
    return section;
}

static bool is_in_file(const PerfRecording *recording, Section section)
{
    return section.size == 0 || (section.offset <= recording->file_size &&
                                 section.size <= recording->file_size - section.offset);
}

static bool fail_header(GError **error)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                        _("Its header is damaged or cut short, so no sample can be read."));
    return false;
}

/* Points `cursor` at the section's bytes, and returns them for the caller to free. */
static uint8_t *load_section(const PerfRecording *recording, Section section, HlCursor *cursor,
                             GError **error)
{
    if (!is_in_file(recording, section) || section.size > MAX_SECTION_BYTES) {
        fail_header(error);
        return NULL;
    }
    g_autofree uint8_t *bytes = g_malloc((size_t)section.size + 1);
    hl_source_wait(recording->source, section.offset + section.size, -1);
    int64_t got =
        hl_source_read(recording->source, section.offset, bytes, (size_t)section.size, error);
    if (got < 0)
        return NULL;
    *cursor = hl_cursor(bytes, (size_t)got);
    cursor->big_endian = recording->big_endian;
    return g_steal_pointer(&bytes);
}

/* Each entry is an attribute, then the section that lists its ids. */
static bool read_events(PerfRecording *recording, Section section, uint64_t entry_size,
                        GError **error)
{
    if (entry_size < MIN_ATTRIBUTE_BYTES + SECTION_BYTES || section.size < entry_size)
        return fail_header(error);
    HlCursor entries;
    g_autofree uint8_t *bytes = load_section(recording, section, &entries, error);
    while (bytes && entries.left >= entry_size) {
        HlCursor attribute = hl_cursor_slice(&entries, entry_size - SECTION_BYTES);
        HlCursor ids;
        g_autofree uint8_t *id_bytes = load_section(recording, take_section(&entries), &ids, error);
        if (!id_bytes || !perf_events_add(recording->events, attribute, ids, error))
            return false;
    }
    return bytes != NULL;
}

static bool has_feature(const uint64_t *bits, unsigned feature)
{
    return bits[feature / 64] >> (feature % 64) & 1;
}

/* The bitmap is made of the recorder's own words, so a 32-bit big-endian machine has the halves of
 * each the other way round. The host name, which is always there, tells. */
static void take_feature_bits(HlCursor *header, uint64_t *bits)
{
    for (int i = 0; i < FEATURE_WORDS; i++)
        bits[i] = hl_cursor_u64(header);
    if (header->big_endian && !has_feature(bits, PERF_FEATURE_HOSTNAME) &&
        has_feature(bits, PERF_FEATURE_HOSTNAME + 32)) {
        for (int i = 0; i < FEATURE_WORDS; i++)
            bits[i] = bits[i] << 32 | bits[i] >> 32;
    }
}

bool perf_recording_load_feature(PerfRecording *recording, uint64_t feature, uint64_t offset,
                                 uint64_t size, GError **error)
{
    if (!perf_feature_is_wanted(feature) || !is_in_file(recording, (Section){offset, size}))
        return true;
    HlCursor content;
    g_autofree uint8_t *bytes =
        load_section(recording, (Section){offset, MIN(size, MAX_SECTION_BYTES)}, &content, error);
    if (bytes)
        perf_recording_add_feature(recording, feature, content);
    return bytes != NULL;
}

/* A table after the records has one section for each bit that is set. */
static bool read_features(PerfRecording *recording, const uint64_t *bits, GError **error)
{
    Section entry = {recording->data_end, SECTION_BYTES};
    for (unsigned feature = 0; feature < PERF_N_FEATURES; feature++) {
        if (!has_feature(bits, feature))
            continue;
        if (!is_in_file(recording, entry)) {
            recording->lacks_features = true;
            break;
        }
        HlCursor cursor;
        g_autofree uint8_t *entry_bytes = load_section(recording, entry, &cursor, error);
        if (!entry_bytes)
            return false;
        entry.offset += SECTION_BYTES;

        Section section = take_section(&cursor);
        recording->lacks_features |= !is_in_file(recording, section);
        if (!perf_recording_load_feature(recording, feature, section.offset, section.size, error))
            return false;
    }
    return true;
}

static bool read_file_header(PerfRecording *recording, HlCursor header, GError **error)
{
    uint64_t entry_size = hl_cursor_u64(&header);
    Section attributes = take_section(&header);
    Section data = take_section(&header);
    take_section(&header); /* event types, no longer written */
    uint64_t bits[FEATURE_WORDS];
    take_feature_bits(&header, bits);
    if (header.failed || data.offset > recording->file_size || data.size > UINT64_MAX - data.offset)
        return fail_header(error);

    recording->is_unfinished = data.size == 0;
    recording->data_start = data.offset;
    recording->data_end = recording->is_unfinished ? recording->file_size : data.offset + data.size;
    recording->is_folder_header = has_feature(bits, PERF_FEATURE_DIR_FORMAT);
    return read_events(recording, attributes, entry_size, error) &&
           (recording->is_unfinished || read_features(recording, bits, error));
}

static bool read_header(PerfRecording *recording, GError **error)
{
    int64_t file_size = hl_source_measure(recording->source, error);
    if (file_size < 0)
        return false;
    recording->is_live = hl_source_is_live(recording->source);
    recording->file_size = recording->is_live ? UINT64_MAX : (uint64_t)file_size;

    HlCursor header;
    Section start = {0, recording->is_live ? PIPE_HEADER_BYTES
                                           : MIN(recording->file_size, FILE_HEADER_BYTES)};
    g_autofree uint8_t *bytes = load_section(recording, start, &header, error);
    if (!bytes)
        return false;
    const uint8_t *magic = hl_cursor_take(&header, PERF_MAGIC_BYTES);
    if (!magic)
        return fail_header(error);
    header.big_endian = memcmp(magic, PERF_MAGIC_BIG_ENDIAN, PERF_MAGIC_BYTES) == 0;
    if (!header.big_endian && memcmp(magic, PERF_MAGIC, PERF_MAGIC_BYTES) != 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            _("It is in the obsolete first version of the perf.data format "
                              "(PERFFILE); convert it with “perf script”."));
        return false;
    }
    recording->big_endian = header.big_endian;
    recording->is_pipe = hl_cursor_u64(&header) == PIPE_HEADER_BYTES;
    if (!recording->is_pipe)
        return read_file_header(recording, header, error);
    recording->data_start = PIPE_HEADER_BYTES;
    recording->data_end = recording->file_size;
    return true;
}

PerfRecording *perf_recording_open(HlSource *source, GError **error)
{
    g_autoptr(PerfRecording) recording = g_new0(PerfRecording, 1);
    recording->source = source;
    recording->events = perf_events_new();
    recording->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    recording->arguments = g_ptr_array_new_with_free_func(g_free);
    recording->own_symbols = perf_own_symbols_new();
    recording->tracepoints = perf_tracepoints_new();
    return read_header(recording, error) ? g_steal_pointer(&recording) : NULL;
}

void perf_recording_free(PerfRecording *recording)
{
    perf_events_free(recording->events);
    g_hash_table_unref(recording->build_ids);
    g_ptr_array_unref(recording->arguments);
    perf_own_symbols_free(recording->own_symbols);
    perf_tracepoints_free(recording->tracepoints);
    g_free(recording->architecture);
    g_free(recording->host_name);
    g_free(recording->processor);
    g_free(recording->release);
    g_free(recording);
}

bool perf_recording_has_flag(const PerfRecording *recording, const char *start)
{
    g_autofree char *pattern = g_strdup_printf("^-(?:%s)", start);
    for (guint i = 0; recording->arguments && i < recording->arguments->len; i++) {
        const char *word = recording->arguments->pdata[i];
        if (g_str_equal(word, "--"))
            break;
        if (g_regex_match_simple(pattern, word, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}
