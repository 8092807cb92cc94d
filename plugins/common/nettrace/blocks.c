/* See blocks.h. Stacks and lists of labels last until the next sequence point. */
#include "blocks.h"

#include "event-names.h"

#include <hotloupe/keyed-table.h>

/* An event further than this from the start is damaged. */
#define MAX_NS (366 * 24 * 60 * 60 * 1e9)

enum {
    N_RECENT = 256,
    CHUNK_BYTES = 1 << 20,
    GUID_BYTES = 16,

    ROWS_ARE_PACKED = 1,
    FORGET_THREADS = 1,
    FORGET_TYPES = 2,
};

/* The first byte of a packed row says which fields differ from the last row's. */
enum {
    HAS_TYPE = 1,
    HAS_WRITER = 2,
    HAS_THREAD = 4,
    HAS_STACK = 8,
    HAS_LABELS = 16, /* before version 6, an activity's GUID */
    HAS_RELATED_ACTIVITY = 32,
    HAS_SIZE = 128,
};

enum {
    THREAD_NAME = 1,
    THREAD_PID = 2,
    THREAD_TID = 3,
    THREAD_PAIR = 4,

    LABEL_ACTIVITY = 1,
    LABEL_PAIR = 5,
    LABEL_NUMBER = 6,
    LABEL_VERSION = 10,
    LABEL_IS_LAST = 0x80,
};

typedef struct {
    uint32_t type;
    uint32_t sequence;
    uint64_t writer;
    uint64_t thread;
    uint32_t cpu;
    uint32_t stack;
    uint32_t labels;
    uint32_t size;
    uint64_t ticks;
    uint64_t activity;
} Row;

typedef struct {
    HlRowKey key;
    NettraceType *type; /* NULL until it is described */
    bool is_wanted;
} Type;

typedef struct {
    HlRowKey key;
    NettraceThread thread;
    bool is_described;
    uint32_t sequence; /* of the last event that it wrote */
    bool has_sequence;
    uint32_t n_losses;
} Thread;

/* A keyed table behind a cache, since each event needs three of its rows. */
typedef struct {
    GHashTable *rows;
    HlRowKey *recent[N_RECENT];
} Table;

/* These two are kept in arrays, by ascending id. */
typedef struct {
    uint32_t id;
    NettraceStack stack;
} Stack;

typedef struct {
    uint32_t id;
    int version; /* or -1 */
    uint64_t activity;
} Labels;

struct NettraceBlocks {
    NettracePass *pass;
    bool is_old; /* before version 6 */
    Table types;
    Table threads;
    uint32_t n_types;
    uint32_t n_threads;
    bool has_forgotten_threads;
    GArray *stacks;
    GStringChunk *stack_bytes;
    GArray *labels; /* only those that state a version or an activity */
};

static void clear_type(void *row)
{
    g_clear_pointer(&((Type *)row)->type, nettrace_type_free);
}

static void clear_thread(void *row)
{
    g_free(((Thread *)row)->thread.name);
}

NettraceBlocks *nettrace_blocks_new(NettracePass *pass)
{
    NettraceBlocks *self = g_new0(NettraceBlocks, 1);
    self->pass = pass;
    self->is_old = pass->header.version < 6;
    self->types.rows = hl_keyed_table_new(clear_type);
    self->threads.rows = hl_keyed_table_new(clear_thread);
    self->stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    self->stack_bytes = g_string_chunk_new(CHUNK_BYTES);
    self->labels = g_array_new(FALSE, FALSE, sizeof(Labels));
    return self;
}

void nettrace_blocks_free(NettraceBlocks *blocks)
{
    g_hash_table_unref(blocks->types.rows);
    g_hash_table_unref(blocks->threads.rows);
    g_array_unref(blocks->stacks);
    g_string_chunk_free(blocks->stack_bytes);
    g_array_unref(blocks->labels);
    g_free(blocks);
}

/* --- Tables --- */

static inline void *get_row(Table *table, uint64_t id, size_t size)
{
    /* Windows numbers its threads in steps of four. */
    HlRowKey **recent = &table->recent[(id ^ id >> 8) % N_RECENT];
    if (G_UNLIKELY(!*recent || (*recent)->numbers[0] != id))
        *recent = hl_keyed_table_ensure(table->rows, HL_ROW_KEY(id), size);
    return *recent;
}

static void forget_rows(Table *table)
{
    g_hash_table_remove_all(table->rows);
    memset(table->recent, 0, sizeof table->recent);
}

static uint32_t get_id(GArray *array, size_t size, guint index)
{
    uint32_t id;
    memcpy(&id, array->data + index * size, sizeof id);
    return id;
}

/* The index of the first row with at least that id. Ids usually count up without a gap. */
static inline guint find_id(GArray *array, size_t size, uint32_t id)
{
    guint guess = array->len ? id - get_id(array, size, 0) : 0;
    if (guess < array->len && get_id(array, size, guess) == id)
        return guess;
    guint low = 0;
    for (guint high = array->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (get_id(array, size, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline void *find_row(GArray *array, size_t size, uint32_t id)
{
    guint index = find_id(array, size, id);
    return index < array->len && get_id(array, size, index) == id ? array->data + index * size
                                                                  : NULL;
}

/* --- Threads --- */

static void describe_thread(NettraceBlocks *self, Thread *row, int64_t tid)
{
    g_free(row->thread.name);
    row->thread = (NettraceThread){self->n_threads++, self->pass->header.pid, tid};
    row->is_described = true;
}

static void read_threads(NettraceBlocks *self, HlCursor *content)
{
    while (content->left > 0) {
        HlCursor items = hl_cursor_slice(content, hl_cursor_u16(content));
        Thread *row = get_row(&self->threads, hl_cursor_varint(&items), sizeof *row);
        describe_thread(self, row, -1);
        for (uint8_t kind; (kind = hl_cursor_u8(&items)) >= THREAD_NAME && kind <= THREAD_PAIR;) {
            if (kind == THREAD_NAME) {
                g_free(row->thread.name);
                row->thread.name = nettrace_read_text(&items);
            } else if (kind == THREAD_PAIR) {
                hl_cursor_take(&items, hl_cursor_varint(&items));
                hl_cursor_take(&items, hl_cursor_varint(&items));
            } else {
                *(kind == THREAD_PID ? &row->thread.pid : &row->thread.tid) =
                    (int64_t)(hl_cursor_varint(&items) & INT64_MAX);
            }
        }
    }
}

/* A thread numbers its events from 1, also those that it has to drop. So any that have not been
 * seen by the time that it has `reached` a number are lost. */
static inline void count_losses(NettraceBlocks *self, Thread *writer, uint32_t reached)
{
    uint32_t missing = reached - writer->sequence;
    bool is_known = writer->has_sequence || !self->has_forgotten_threads;
    writer->has_sequence = true;
    writer->sequence = reached;
    /* A number that falls is that of a new thread with the same id. */
    if (G_UNLIKELY(missing > 0 && missing <= INT32_MAX && is_known)) {
        self->pass->n_lost_events += missing;
        writer->n_losses++;
    }
}

/* A sequence point may state less than has been seen. */
static Thread *read_sequence(NettraceBlocks *self, HlCursor *content)
{
    uint64_t id = self->is_old ? hl_cursor_u64(content) : hl_cursor_varint(content);
    uint32_t reached = self->is_old ? hl_cursor_u32(content) : (uint32_t)hl_cursor_varint(content);
    Thread *writer = get_row(&self->threads, id, sizeof *writer);
    if (!content->failed && reached - writer->sequence <= INT32_MAX)
        count_losses(self, writer, reached);
    return writer;
}

static void read_sequence_point(NettraceBlocks *self, HlCursor *content)
{
    hl_cursor_u64(content); /* its time */
    uint32_t flags = self->is_old ? 0 : hl_cursor_u32(content);
    for (uint32_t left = hl_cursor_u32(content); left > 0 && !content->failed; left--)
        read_sequence(self, content);
    g_array_set_size(self->stacks, 0);
    g_array_set_size(self->labels, 0);
    g_string_chunk_clear(self->stack_bytes);
    if (flags & FORGET_THREADS) {
        self->has_forgotten_threads |= g_hash_table_size(self->threads.rows) > 0;
        forget_rows(&self->threads);
    }
    if (flags & FORGET_TYPES)
        forget_rows(&self->types);
}

static void read_ended_threads(NettraceBlocks *self, HlCursor *content)
{
    while (content->left > 0) {
        Thread *row = read_sequence(self, content);
        row->is_described = false;
        row->sequence = 0;
    }
}

/* --- Stacks and labels --- */

static void read_stacks(NettraceBlocks *self, HlCursor *content)
{
    uint32_t id = hl_cursor_u32(content);
    uint32_t count = hl_cursor_u32(content);
    HlCursor rows = hl_cursor_slice(content, content->left);
    if (!self->pass->wants_stacks || rows.left == 0)
        return;
    rows.at = (const uint8_t *)g_string_chunk_insert_len(self->stack_bytes, (const char *)rows.at,
                                                         (gssize)rows.left);
    g_array_set_size(self->stacks, find_id(self->stacks, sizeof(Stack), id));
    for (; count > 0 && id < UINT32_MAX; count--) {
        Stack row = {id++, {hl_cursor_slice(&rows, hl_cursor_u32(&rows))}};
        content->failed |= rows.failed;
        if (rows.failed)
            return;
        g_array_append_val(self->stacks, row);
    }
}

static void read_labels(NettraceBlocks *self, HlCursor *content)
{
    /* By kind: two activities, a trace, a span, two pairs, an opcode, keywords and a level. */
    static const uint8_t sizes[] = {0, GUID_BYTES, GUID_BYTES, GUID_BYTES, 8, 0, 0, 1, 8, 1};
    uint32_t id = hl_cursor_u32(content);
    hl_cursor_u32(content); /* their count */
    g_array_set_size(self->labels, find_id(self->labels, sizeof(Labels), id));
    for (Labels row = {id, -1}; content->left > 0;) {
        uint8_t first = hl_cursor_u8(content);
        uint8_t kind = first & ~LABEL_IS_LAST;
        if (kind == LABEL_VERSION) {
            row.version = hl_cursor_u8(content);
        } else if (kind == LABEL_ACTIVITY) {
            row.activity = event_read_activity(content);
        } else if (kind == LABEL_PAIR || kind == LABEL_NUMBER) {
            hl_cursor_take(content, hl_cursor_varint(content));
            uint64_t number = hl_cursor_varint(content);
            hl_cursor_take(content, kind == LABEL_PAIR ? number : 0);
        } else {
            hl_cursor_take(content, kind < G_N_ELEMENTS(sizes) ? sizes[kind] : content->left);
        }
        if (first & LABEL_IS_LAST) {
            g_array_append_vals(self->labels, &row, row.version >= 0 || row.activity);
            row = (Labels){row.id + 1, -1};
        }
    }
}

/* --- Rows --- */

/* Most numbers take one byte. */
static inline uint64_t read_number(HlCursor *rows)
{
    if (G_LIKELY(rows->left > 0 && *rows->at < 0x80)) {
        rows->left--;
        return *rows->at++;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(rows->left, 10); i++) {
        value |= (uint64_t)(rows->at[i] & 0x7f) << 7 * i;
        if (rows->at[i] < 0x80) {
            rows->at += i + 1;
            rows->left -= i + 1;
            return value;
        }
    }
    hl_cursor_take(rows, UINT64_MAX);
    return 0;
}

static inline HlCursor read_packed_row(bool is_old, HlCursor *rows, Row *row)
{
    uint8_t flags = hl_cursor_u8(rows);
    if (flags & HAS_TYPE)
        row->type = (uint32_t)read_number(rows);
    if (flags & HAS_WRITER) {
        row->sequence += (uint32_t)read_number(rows);
        row->writer = read_number(rows);
        row->cpu = (uint32_t)read_number(rows);
    }
    row->sequence++;
    if (flags & HAS_THREAD)
        row->thread = read_number(rows);
    if (flags & HAS_STACK)
        row->stack = (uint32_t)read_number(rows);
    row->ticks += read_number(rows);
    if (flags & HAS_LABELS && !is_old)
        row->labels = (uint32_t)read_number(rows);
    if (flags & HAS_LABELS && is_old)
        row->activity = event_read_activity(rows);
    if (flags & HAS_RELATED_ACTIVITY && is_old)
        hl_cursor_take(rows, GUID_BYTES);
    if (flags & HAS_SIZE)
        row->size = (uint32_t)read_number(rows);
    return hl_cursor_slice(rows, row->size);
}

static inline HlCursor read_plain_row(bool is_old, HlCursor *rows, Row *row)
{
    uint32_t size = hl_cursor_u32(rows);
    HlCursor own = hl_cursor_slice(rows, size);
    if (is_old)
        hl_cursor_take(rows, MIN(-size % 4, rows->left));
    row->type = hl_cursor_u32(&own) & INT32_MAX;
    row->sequence = hl_cursor_u32(&own);
    row->thread = hl_cursor_u64(&own);
    row->writer = hl_cursor_u64(&own);
    row->cpu = hl_cursor_u32(&own);
    row->stack = hl_cursor_u32(&own);
    row->ticks = hl_cursor_u64(&own);
    if (is_old) {
        row->activity = event_read_activity(&own);
        hl_cursor_take(&own, GUID_BYTES);
    } else {
        row->labels = hl_cursor_u32(&own);
    }
    return hl_cursor_slice(&own, hl_cursor_u32(&own));
}

static void add_type(NettraceBlocks *self, HlCursor description)
{
    uint32_t key = 0;
    NettraceType *type = nettrace_type_parse(description, self->pass->header.version, &key);
    if (!type)
        return; /* its events will count as damage */
    Type *row = get_row(&self->types, key, sizeof *row);
    clear_type(row);
    type->number = self->n_types++;
    row->type = type;
    row->is_wanted = self->pass->wants(self->pass->data, type);
}

/* Returns false if the event is damaged. */
static inline bool visit(NettraceBlocks *self, const Row *row, NettraceEvent *event)
{
    NettracePass *pass = self->pass;
    Thread *thread = get_row(&self->threads, row->thread, sizeof *thread);
    if (G_UNLIKELY(!thread->is_described))
        describe_thread(self, thread, self->is_old ? (int64_t)(row->thread & INT64_MAX) : -1);
    event->thread = &thread->thread;
    double elapsed_ns =
        (double)(int64_t)(row->ticks - pass->header.start_ticks) * pass->header.ns_per_tick;
    if (G_UNLIKELY(elapsed_ns < -MAX_NS || elapsed_ns > MAX_NS))
        return false;
    event->time_ns = pass->header.start_ns + (int64_t)elapsed_ns;
    event->cpu = MIN(row->cpu, HL_CPU_UNKNOWN);

    Stack *stack = row->stack ? find_row(self->stacks, sizeof *stack, row->stack) : NULL;
    event->stack = stack ? &stack->stack : NULL;
    const Labels *labels = row->labels ? find_row(self->labels, sizeof *labels, row->labels) : NULL;
    event->version =
        labels && labels->version >= 0 ? (uint8_t)labels->version : event->type->version;
    event->activity = labels ? labels->activity : row->activity;
    pass->visit(pass->data, event);
    return !event->payload.failed;
}

static inline void add_event(NettraceBlocks *self, const Row *row, HlCursor payload)
{
    Thread *writer = get_row(&self->threads, row->writer, sizeof *writer);
    count_losses(self, writer, row->sequence - 1);
    writer->sequence = row->sequence;
    const Type *type = get_row(&self->types, row->type, sizeof *type);
    if (!type->is_wanted) {
        self->pass->n_damaged_bytes += type->type ? 0 : MAX(payload.left, 1);
        return;
    }
    NettraceEvent event = {type->type, .payload = payload, .n_losses = writer->n_losses};
    self->pass->n_damaged_events += !visit(self, row, &event);
}

/* Before version 6, types are described in the payloads of such rows too. */
static size_t read_rows(NettraceBlocks *self, HlCursor rows, bool describes_types)
{
    size_t unread = rows.left;
    uint16_t header_size = hl_cursor_u16(&rows);
    bool is_packed = hl_cursor_u16(&rows) & ROWS_ARE_PACKED;
    hl_cursor_take(&rows, (uint64_t)header_size - 2 * sizeof(uint16_t));
    if (rows.failed)
        return unread;
    bool is_old = self->is_old;
    for (Row row = {0}; (unread = rows.left) > 0;) {
        HlCursor payload =
            is_packed ? read_packed_row(is_old, &rows, &row) : read_plain_row(is_old, &rows, &row);
        if (G_UNLIKELY(payload.failed))
            return unread;
        if (G_UNLIKELY(describes_types))
            add_type(self, payload);
        else
            add_event(self, &row, payload);
    }
    return 0;
}

static void read_types(NettraceBlocks *self, HlCursor *content)
{
    hl_cursor_take(content, hl_cursor_u16(content));
    while (content->left > 0)
        add_type(self, hl_cursor_slice(content, hl_cursor_u16(content)));
}

size_t nettrace_blocks_read(NettraceBlocks *blocks, NettraceBlockKind kind, HlCursor content)
{
    static void (*const readers[])(NettraceBlocks *, HlCursor *) = {
        [NETTRACE_BLOCK_TYPES] = read_types,
        [NETTRACE_BLOCK_SEQUENCE_POINT] = read_sequence_point,
        [NETTRACE_BLOCK_STACKS] = read_stacks,
        [NETTRACE_BLOCK_THREADS] = read_threads,
        [NETTRACE_BLOCK_ENDED_THREADS] = read_ended_threads,
        [NETTRACE_BLOCK_LABELS] = read_labels,
    };
    if (kind == NETTRACE_BLOCK_EVENTS || (kind == NETTRACE_BLOCK_TYPES && blocks->is_old))
        return read_rows(blocks, content, kind == NETTRACE_BLOCK_TYPES);
    size_t size = content.left;
    if (kind < G_N_ELEMENTS(readers) && readers[kind])
        readers[kind](blocks, &content);
    return content.failed ? size : 0;
}
