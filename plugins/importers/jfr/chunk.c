/* See chunk.h. */
#include "chunk.h"

#include <glib/gi18n-lib.h>

enum {
    HEADER_BYTES = 68,
    METADATA_EVENT = 0,
    CONSTANTS_EVENT = 1,
    MOST_NESTING = 8,
    MOST_REREADING = 256, /* of constants, as a multiple of the chunk's size */
};

/* With these, no sum of a start and two lengths leaves the builder's range of times. */
#define LATEST_START_NS INT64_C(4000000000000000000)
#define LONGEST_NS 2e17

/* --- Values --- */

static HlCursor seek(const JfrChunk *chunk, uint64_t offset)
{
    return hl_cursor(chunk->bytes + offset, chunk->length - offset);
}

static uint64_t tell(const JfrChunk *chunk, const HlCursor *cursor)
{
    return (uint64_t)(cursor->at - chunk->bytes);
}

static void skip_field(HlCursor *cursor, const JfrField *field, int depth);

/* Each value takes a byte at least, or fails the cursor. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_NESTING
static void skip_value(HlCursor *cursor, const JfrType *type, int depth)
{
    static const uint8_t sizes[] = {
        [JFR_FORM_BYTE] = 1, [JFR_FORM_FLOAT] = 4, [JFR_FORM_DOUBLE] = 8};
    if (type->form == JFR_FORM_STRUCT) {
        cursor->failed |= depth > MOST_NESTING || type->fields->len == 0;
        for (guint i = 0; i < type->fields->len && !cursor->failed; i++) {
            const JfrField *field = &g_array_index(type->fields, JfrField, i);
            if (field->is_number)
                jfr_read_number(cursor);
            else
                skip_field(cursor, field, depth + 1);
        }
    } else if (type->form == JFR_FORM_NUMBER) {
        jfr_read_number(cursor);
    } else if (type->form == JFR_FORM_STRING) {
        jfr_skip_string(cursor);
    } else {
        hl_cursor_take(cursor, sizes[type->form]);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_NESTING
static void skip_field(HlCursor *cursor, const JfrField *field, int depth)
{
    uint64_t count = field->is_array ? jfr_read_number(cursor) : 1;
    uint64_t n_numbers = field->is_key ? 1 : field->type->n_numbers;
    cursor->failed |= count > cursor->left;
    if (n_numbers > 0)
        jfr_skip_numbers(cursor, count * n_numbers);
    for (; n_numbers == 0 && count > 0 && !cursor->failed; count--)
        skip_value(cursor, field->type, depth);
}

/* Nothing needs the end of a last field, such as a stack's frames, if it `is_checked` already. */
static bool read_record(const JfrChunk *chunk, HlCursor *cursor, const JfrType *type,
                        bool is_checked, JfrRecord *record)
{
    record->type = type;
    if (type->form != JFR_FORM_STRUCT || type->fields->len == 0)
        return false;
    for (guint i = 0; i < type->fields->len && !cursor->failed; i++) {
        const JfrField *field = &g_array_index(type->fields, JfrField, i);
        if (field->is_number) {
            record->values[field->role] = jfr_read_number(cursor);
        } else if (field->type->form == JFR_FORM_BYTE && !field->is_array) {
            record->values[field->role] = hl_cursor_u8(cursor);
        } else {
            record->values[field->role] = tell(chunk, cursor);
            if (!is_checked || i + 1 < type->fields->len)
                skip_field(cursor, field, 1);
        }
    }
    return !cursor->failed;
}

/* --- Constants --- */

static JfrConstant *find_constant(JfrChunk *chunk, const JfrType *type, uint64_t key)
{
    HlRowKey both = HL_ROW_KEY(type->key.numbers[0], key);
    uint32_t *guess = &chunk->recent[hl_row_key_hash(&both) >> 16];
    JfrConstant *constants = (JfrConstant *)(void *)chunk->constants->data;
    if (*guess >= chunk->constants->len || constants[*guess].key != key ||
        constants[*guess].type != type)
        *guess = hl_texts_find(chunk->constant_keys, (const char *)&both, 2 * sizeof key);
    return *guess == HL_NONE ? NULL : &constants[*guess];
}

/* Of two with one key, the first counts, as it does for the JDK. */
static void add_constant(JfrChunk *chunk, JfrConstant constant)
{
    HlRowKey both = HL_ROW_KEY(constant.type->key.numbers[0], constant.key);
    uint32_t index = hl_texts_add(chunk->constant_keys, (const char *)&both, 2 * sizeof(uint64_t));
    if (index == chunk->constants->len)
        g_array_append_val(chunk->constants, constant);
    chunk->recent[hl_row_key_hash(&both) >> 16] = index;
}

static bool index_constants(JfrChunk *chunk, HlCursor event)
{
    for (int i = 0; i < 3; i++)
        jfr_read_number(&event); /* its start, its duration, and the way to the one before */
    hl_cursor_u8(&event);        /* why it was written */
    for (uint64_t n_pools = jfr_read_number(&event); n_pools && !event.failed; n_pools--) {
        const JfrType *type = jfr_find_type(chunk->metadata, jfr_read_number(&event));
        if (!type)
            return false;
        for (uint64_t left = jfr_read_number(&event); left && !event.failed; left--) {
            JfrConstant constant = {type, jfr_read_number(&event)};
            constant.offset = (uint32_t)tell(chunk, &event);
            skip_value(&event, type, 0);
            if (!event.failed)
                add_constant(chunk, constant);
        }
    }
    return !event.failed;
}

/* --- Events --- */

/* An event starts with its size, which counts itself, and its type. */
static inline bool take_event(HlCursor *events, uint64_t *type, HlCursor *content)
{
    *content = *events;
    uint64_t size = jfr_read_number(content);
    *type = jfr_read_number(content);
    size_t used = events->left - content->left;
    if (content->failed || size < used || size > events->left)
        return false;
    content->left = size - used;
    hl_cursor_take(events, size);
    return true;
}

/* The header points to the last metadata. A chunk that has lost it may have an earlier one. */
static JfrMetadata *find_metadata(const JfrChunk *chunk, uint64_t offset)
{
    uint64_t type = 0;
    HlCursor content;
    HlCursor events = seek(chunk, MIN(offset, chunk->length));
    if (offset >= HEADER_BYTES && take_event(&events, &type, &content) && type == METADATA_EVENT)
        return jfr_metadata_read(content);
    HlCursor last = {0};
    for (events = seek(chunk, HEADER_BYTES); take_event(&events, &type, &content);)
        last = type == METADATA_EVENT ? content : last;
    return last.at ? jfr_metadata_read(last) : NULL;
}

static void survey_events(JfrChunk *chunk)
{
    uint64_t id = 0;
    HlCursor content;
    HlCursor events = seek(chunk, HEADER_BYTES);
    while (take_event(&events, &id, &content)) {
        const JfrType *type = jfr_find_type(chunk->metadata, id);
        if (id == CONSTANTS_EVENT)
            chunk->is_damaged |= !index_constants(chunk, content);
        else if (type && id != METADATA_EVENT)
            chunk->counts[type->event]++;
    }
    chunk->is_damaged |= events.left > 0 && !chunk->is_cut;
    chunk->lacks_constants = chunk->is_cut || chunk->is_damaged;
    chunk->length -= events.left;
}

void jfr_chunk_replay(JfrChunk *chunk, const JfrHandler handlers[JFR_N_EVENTS], void *data)
{
    uint32_t left = 0;
    for (JfrEvent event = 0; event < JFR_N_EVENTS; event++)
        left += handlers[event] ? chunk->counts[event] : 0;
    uint64_t id = 0;
    HlCursor content;
    JfrRecord record;
    for (HlCursor events = seek(chunk, HEADER_BYTES);
         left > 0 && chunk->allowance >= 0 && take_event(&events, &id, &content);) {
        const JfrType *type = id > CONSTANTS_EVENT ? jfr_find_type(chunk->metadata, id) : NULL;
        if (!type || !handlers[type->event])
            continue;
        left--;
        if (read_record(chunk, &content, type, false, &record))
            handlers[type->event](data, &record);
        else
            chunk->is_damaged = true;
    }
}

/* --- Loading --- */

static int64_t to_length(double nanoseconds)
{
    return (int64_t)CLAMP(nanoseconds, -LONGEST_NS, LONGEST_NS);
}

static void forget(JfrChunk *chunk)
{
    g_clear_pointer(&chunk->metadata, jfr_metadata_free);
    g_clear_pointer(&chunk->constants, g_array_unref);
    g_clear_pointer(&chunk->constant_keys, hl_texts_free);
    memset(chunk->counts, 0, sizeof chunk->counts);
}

void jfr_chunk_clear(JfrChunk *chunk)
{
    forget(chunk);
    g_clear_pointer(&chunk->bytes, g_free);
}

static bool read_bytes(JfrChunk *chunk, HlSource *source, uint64_t offset, GError **error)
{
    if (chunk->length > JFR_MAX_CHUNK_BYTES) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT,
                            _("It has a chunk of more than 2,000 MB, which is the limit."));
        return false;
    }
    if (chunk->length > chunk->room) {
        g_free(chunk->bytes);
        chunk->room = chunk->length + chunk->length / 4;
        chunk->bytes = g_malloc(chunk->room + JFR_ITEM_SLACK);
    }
    memset(chunk->bytes + chunk->length, 0, JFR_ITEM_SLACK);
    return hl_source_read(source, offset, chunk->bytes, chunk->length, error) ==
           (int64_t)chunk->length;
}

bool jfr_chunk_load(JfrChunk *chunk, HlSource *source, uint64_t offset, uint64_t file_size,
                    GError **error)
{
    forget(chunk);
    uint8_t bytes[HEADER_BYTES] = {0};
    int64_t n_read = hl_source_read(source, offset, bytes, sizeof bytes, error);
    if (n_read < 0)
        return false;
    HlCursor header = hl_cursor(bytes, (size_t)n_read);
    header.big_endian = true;
    hl_cursor_take(&header, sizeof JFR_MAGIC);
    unsigned major = hl_cursor_u16(&header);
    unsigned minor = hl_cursor_u16(&header);
    uint64_t size = hl_cursor_u64(&header);
    hl_cursor_u64(&header); /* where the last constants lie */
    uint64_t metadata_offset = hl_cursor_u64(&header);
    uint64_t start_ns = hl_cursor_u64(&header);
    uint64_t duration_ns = hl_cursor_u64(&header);
    chunk->start_ticks = hl_cursor_u64(&header);
    uint64_t ticks_per_second = hl_cursor_u64(&header);
    chunk->is_unfinished = hl_cursor_u32(&header) >> 24 != 0;

    bool is_chunk = memcmp(bytes, JFR_MAGIC, MIN(sizeof JFR_MAGIC, (size_t)n_read)) == 0;
    bool is_known = major == 1 || major == 2;
    if (offset == 0 && !header.failed && !is_known) {
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It is of Flight Recorder’s version %u.%u, but only versions 1 and 2 are "
                      "read. Record it with OpenJDK 8u272, 11 or later."),
                    major, minor);
        return false;
    }
    chunk->end = file_size;
    chunk->is_damaged =
        !is_chunk || (!header.failed && (!is_known || size < HEADER_BYTES ||
                                         start_ns > LATEST_START_NS || ticks_per_second == 0));
    chunk->is_cut = !chunk->is_damaged && (header.failed || size > file_size - offset);
    chunk->is_unfinished &= !chunk->is_damaged;
    if (chunk->is_damaged || header.failed)
        return true;

    chunk->end = offset + MIN(size, file_size - offset);
    chunk->length = (size_t)MIN(chunk->end - offset, JFR_MAX_CHUNK_BYTES + 1);
    if (!read_bytes(chunk, source, offset, error))
        return false;
    chunk->time.start_ns = (int64_t)start_ns;
    chunk->time.end_ns = chunk->time.start_ns + to_length((double)duration_ns);
    chunk->ns_per_tick = 1e9 / (double)ticks_per_second;
    chunk->allowance = (int64_t)chunk->length * MOST_REREADING;
    chunk->constants = g_array_new(FALSE, FALSE, sizeof(JfrConstant));
    chunk->constant_keys = hl_texts_new();
    chunk->metadata = find_metadata(chunk, metadata_offset);
    if (chunk->metadata)
        survey_events(chunk);
    else
        chunk->is_damaged = !chunk->is_cut && !chunk->is_unfinished;
    return true;
}

/* --- Fields --- */

int64_t jfr_get_nanoseconds(const JfrChunk *chunk, const JfrRecord *record, JfrRole role)
{
    int64_t ticks = (int64_t)jfr_get_number(record, role);
    return to_length((double)MAX(ticks, 0) * chunk->ns_per_tick);
}

int64_t jfr_get_start(const JfrChunk *chunk, const JfrRecord *event)
{
    int64_t ticks = (int64_t)(jfr_get_number(event, JFR_START) - chunk->start_ticks);
    return chunk->time.start_ns + to_length((double)ticks * chunk->ns_per_tick);
}

HlTimeRange jfr_get_time(const JfrChunk *chunk, const JfrRecord *event)
{
    int64_t start_ns = jfr_get_start(chunk, event);
    return (HlTimeRange){start_ns, start_ns + jfr_get_nanoseconds(chunk, event, JFR_DURATION)};
}

JfrConstant *jfr_find_constant(JfrChunk *chunk, const JfrRecord *record, JfrRole role)
{
    const JfrField *field = record->type->by_role[role];
    return field && field->is_key && !field->is_array
               ? find_constant(chunk, field->type, record->values[role])
               : NULL;
}

static bool open_at(JfrChunk *chunk, const JfrType *type, uint64_t offset, JfrRecord *content)
{
    HlCursor cursor = seek(chunk, offset);
    bool is_read = chunk->allowance >= 0 && read_record(chunk, &cursor, type, true, content);
    chunk->allowance -= (int64_t)(tell(chunk, &cursor) - offset);
    return is_read;
}

bool jfr_open_constant(JfrChunk *chunk, const JfrConstant *constant, JfrRecord *content)
{
    return constant && open_at(chunk, constant->type, constant->offset, content);
}

bool jfr_get_record(JfrChunk *chunk, const JfrRecord *record, JfrRole role, JfrRecord *content)
{
    const JfrField *field = record->type->by_role[role];
    if (!field || field->is_array || field->type->form != JFR_FORM_STRUCT)
        return false;
    return field->is_key ? jfr_open_constant(chunk, jfr_find_constant(chunk, record, role), content)
                         : open_at(chunk, field->type, record->values[role], content);
}

static char *dup_string(JfrChunk *chunk, uint64_t offset)
{
    HlCursor cursor = seek(chunk, offset);
    if (hl_cursor_u8(&cursor) == JFR_STRING_CONSTANT) {
        const JfrConstant *pooled =
            find_constant(chunk, chunk->metadata->string, jfr_read_number(&cursor));
        offset = pooled ? pooled->offset : offset;
    }
    cursor = seek(chunk, offset);
    char *text = chunk->allowance >= 0 ? jfr_read_string(&cursor) : g_strdup("");
    chunk->allowance -= (int64_t)(tell(chunk, &cursor) - offset);
    return text;
}

char *jfr_dup_text(JfrChunk *chunk, const JfrRecord *record, JfrRole role)
{
    JfrRecord wrapper;
    if (jfr_get_record(chunk, record, role, &wrapper) && wrapper.type->fields->len == 1) {
        record = &wrapper;
        role = g_array_index(wrapper.type->fields, JfrField, 0).role;
    }
    const JfrField *field = record->type->by_role[role];
    if (!field || field->is_array || field->type->form != JFR_FORM_STRING)
        return g_strdup("");
    if (!field->is_key)
        return dup_string(chunk, record->values[role]);
    const JfrConstant *pooled = jfr_find_constant(chunk, record, role);
    return pooled ? dup_string(chunk, pooled->offset) : g_strdup("");
}

JfrItems jfr_get_items(const JfrChunk *chunk, const JfrRecord *record, JfrRole role)
{
    const JfrField *field = record->type->by_role[role];
    if (!field || !field->is_array || field->is_key)
        return (JfrItems){0};
    JfrItems items = {seek(chunk, record->values[role]), field->type};
    items.count = jfr_read_number(&items.cursor);
    return items;
}

HlCursor jfr_take_item(JfrChunk *chunk, JfrItems *items)
{
    const uint8_t *start = items->cursor.at;
    if (items->type->n_numbers > 0)
        jfr_skip_numbers(&items->cursor, items->type->n_numbers);
    else
        skip_value(&items->cursor, items->type, 1);
    chunk->allowance -= items->cursor.at - start;
    return hl_cursor(start, (size_t)(items->cursor.at - start));
}

bool jfr_open_item(JfrChunk *chunk, const JfrItems *items, HlCursor item, JfrRecord *content)
{
    return open_at(chunk, items->type, tell(chunk, &item), content);
}
