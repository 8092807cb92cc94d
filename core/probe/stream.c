/* Packs records into the blocks of the file, whose format probe.md gives. Times stay ticks. Each
 * block says what the clock read at one of them, so a reader can keep to the clock for hours. */
#include "internal.h"

typedef struct {
    uint64_t ticks;
    uint64_t ns;
} Moment;

static Moment origin;
static HlpBlock events;
static HlpBlock tables;
static bool is_described[HLP_MAX_NAMES];
static uint64_t n_told_dropped;

/* Of three tries, the one that was least disturbed. */
static Moment read_moment(void)
{
    Moment best = {0, 0};
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t before = hlp_read_ticks();
        uint64_t ns = hlp_read_clock();
        uint64_t length = hlp_read_ticks() - before;
        if (length < least)
            best = (Moment){before + length / 2, ns};
        least = length < least ? length : least;
    }
    return best;
}

void hlp_set_origin(void)
{
    origin = read_moment();
}

double hlp_measure_tick(void)
{
    Moment now = read_moment();
    return now.ticks > origin.ticks
               ? (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks)
               : 1;
}

/* --- Values --- */

static inline void pack(HlpBlock *block, uint64_t number)
{
    uint8_t *at = block->bytes + block->size;
    for (; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at = (uint8_t)number;
    block->size = (uint32_t)(at + 1 - block->bytes);
}

static inline void pack_signed(HlpBlock *block, uint64_t number)
{
    pack(block, number << 1 ^ (0 - (number >> 63)));
}

static inline void pack_time(HlpBlock *block, uint64_t ticks)
{
    pack_signed(block, ticks - block->last);
    block->last = ticks;
}

static void pack_text(HlpBlock *block, const char *text)
{
    size_t length = strlen(text);
    pack(block, length);
    for (size_t i = 0; i < length; i++)
        block->bytes[block->size++] = (uint8_t)text[i];
}

static void begin_block(HlpBlock *block)
{
    block->size = sizeof(uint32_t);
    block->n_records = 0;
    block->last = 0;
}

static const HlpBlock *end_block(HlpBlock *block)
{
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        block->bytes[i] = (uint8_t)((block->size - sizeof(uint32_t)) >> 8 * i);
    return block;
}

static void pack_clock(HlpBlock *block, Moment moment)
{
    pack(block, HLP_KIND_CLOCK);
    pack(block, moment.ticks);
    pack(block, moment.ns);
    block->ticks = moment.ticks;
}

static void pack_name(HlpBlock *block, HlpName id)
{
    const HlpEntry *entry = hlp_get_entry(id);
    pack(block, id << 4 | HLP_KIND_NAME);
    pack_text(block, hlp_get_entry(entry->group)->text);
    pack_text(block, entry->text);
    pack(block, entry->color);
}

/* --- What comes before the events --- */

static bool write_tables_so_far(HlpWrite write, void *data)
{
    bool is_written = write(data, end_block(&tables)->bytes, tables.size);
    begin_block(&tables);
    return is_written;
}

bool hlp_write_magic(HlpWrite write, void *data)
{
    static const char magic[] = "\x89HLPROBE\r\n\x1a\1";
    return write(data, magic, sizeof magic - 1);
}

bool hlp_write_tables(HlpWrite write, void *data)
{
    char name[HLP_NAME_BYTES] = "";
    begin_block(&tables);
    pack(&tables, HLP_KIND_PROCESS);
    pack(&tables, hlp_describe_process(name));
    pack_text(&tables, name);
    pack_clock(&tables, origin);
    for (HlpName id = 1; id < HLP_MAX_NAMES; id++) {
        if (tables.size >= HLP_BLOCK_BYTES && !write_tables_so_far(write, data))
            return false;
        if (is_described[id])
            pack_name(&tables, id);
    }
    return write_tables_so_far(write, data);
}

bool hlp_write_fact(HlpWrite write, void *data, HlpKind kind, uint64_t number)
{
    begin_block(&tables);
    pack(&tables, kind);
    pack(&tables, number);
    return write_tables_so_far(write, data);
}

/* --- Events --- */

static inline void describe(HlpName id)
{
    if (id && !is_described[id]) {
        pack_name(&events, id);
        is_described[id] = true;
    }
}

static void pack_count(const HlpRecord *record)
{
    double value = 0;
    memcpy(&value, &record->value, sizeof value);
    bool is_whole = value > -1e15 && value < 1e15 && (double)(int64_t)value == value;
    pack(&events, (record->tag & ~15U) | (is_whole ? HLP_KIND_WHOLE_COUNT : HLP_KIND_REAL_COUNT));
    pack_time(&events, record->end);
    if (is_whole)
        pack_signed(&events, (uint64_t)(int64_t)value);
    else
        pack(&events, record->value);
}

static void pack_thread(const HlpRing *ring)
{
    pack(&events, HLP_KIND_THREAD);
    pack(&events, ring->tid);
    pack_text(&events, ring->name);
}

/* Returns how many records it takes. */
static uint32_t pack_with_text(HlpRing *ring, uint32_t place)
{
    const HlpRecord *record = &ring->records[place % HLP_RING_RECORDS];
    char text[HLP_LABEL_BYTES] = "";
    for (uint32_t i = 0; i < record->extra; i++)
        memcpy(text + i * sizeof *record, &ring->records[(place + 1 + i) % HLP_RING_RECORDS],
               sizeof *record);
    if (record->tag == HLP_KIND_THREAD) {
        ring->tid = record->value;
        hlp_copy_text(ring->name, sizeof ring->name, text);
        pack_thread(ring);
    } else {
        pack(&events, HLP_KIND_LABEL);
        pack_time(&events, record->end);
        pack_text(&events, text);
    }
    return 1 + record->extra;
}

static uint32_t pack_record(HlpRing *ring, uint32_t place)
{
    const HlpRecord *record = &ring->records[place % HLP_RING_RECORDS];
    uint32_t kind = record->tag & 15;
    if (kind == HLP_KIND_THREAD || kind == HLP_KIND_LABEL)
        return pack_with_text(ring, place);
    if (kind == HLP_KIND_GAP) {
        pack(&events, kind);
        return 1;
    }
    describe(record->tag >> 4);
    describe(record->extra);
    if (kind == HLP_KIND_REAL_COUNT) {
        pack_count(record);
    } else {
        pack(&events, record->tag);
        pack_time(&events, record->end);
        pack(&events, record->end > record->value ? record->end - record->value : 0);
    }
    if (kind == HLP_KIND_GPU_SCOPE)
        pack(&events, record->extra);
    events.n_records++;
    hlp_take_record(record, ring->tid);
    return 1;
}

static void begin_events(Moment now)
{
    begin_block(&events);
    pack_clock(&events, now);
}

static void drain_ring(HlpRing *ring, uint32_t head, Moment now)
{
    bool is_named = false;
    for (uint32_t place = ring->tail; place != head; is_named = true) {
        if (events.size >= HLP_BLOCK_BYTES) {
            HLP_STORE(&ring->tail, place);
            hlp_take_block(end_block(&events));
            begin_events(now);
            is_named = false;
        }
        if (!is_named && ring->records[place % HLP_RING_RECORDS].tag != HLP_KIND_THREAD)
            pack_thread(ring);
        place += pack_record(ring, place);
    }
    HLP_STORE(&ring->tail, head);
}

void hlp_drain(void)
{
    uint32_t heads[HLP_MAX_THREADS];
    for (uint32_t i = 0; i < HLP_MAX_THREADS; i++) {
        HlpRing *ring = hlp_get_ring(i);
        if (HLP_LOAD(&ring->state) == HLP_RING_TAKEN && hlp_has_thread_ended(ring))
            HLP_STORE(&ring->state, HLP_RING_LEFT);
        heads[i] = HLP_LOAD(&ring->head);
    }
    Moment now = read_moment();
    begin_events(now);
    uint32_t empty_size = events.size;
    for (uint32_t i = 0; i < HLP_MAX_THREADS; i++) {
        if (heads[i] != hlp_get_ring(i)->tail)
            drain_ring(hlp_get_ring(i), heads[i], now);
    }
    uint64_t dropped = hlp_count_dropped();
    if (dropped > n_told_dropped) {
        pack(&events, HLP_KIND_DROPPED);
        pack(&events, dropped - n_told_dropped);
    }
    n_told_dropped = dropped;
    if (events.size > empty_size)
        hlp_take_block(end_block(&events));
}
