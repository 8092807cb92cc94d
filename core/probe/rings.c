/* What the program's own threads run. A scope is written once, at its end, so a full ring drops
 * whole scopes. A ring passes to another thread when its own has ended, and is never freed. */
#include "internal.h"

uint32_t hlp_capturing;

static HlpRing rings[HLP_MAX_THREADS];
static HLP_THREAD_LOCAL HlpRing *own_ring;
static HLP_THREAD_LOCAL char own_name[HLP_THREAD_NAME_BYTES];

/* All atomic. */
static uint64_t n_dropped;
static uint32_t n_captures;
static uint64_t frame_start;
static uint32_t n_frames;
static uint64_t frame_ends[HLP_SHOWN_FRAMES];

HlpRing *hlp_get_ring(uint32_t index)
{
    return &rings[index];
}

void hlp_drop(void)
{
    HLP_ADD_64(&n_dropped, 1);
}

uint64_t hlp_count_dropped(void)
{
    return HLP_LOAD_64(&n_dropped);
}

void hlp_set_capturing(bool is_on, bool starts_frame)
{
    if (is_on && !HLP_LOAD(&hlp_capturing)) {
        HLP_ADD(&n_captures, 1);
        (void)HLP_SWAP_64(&frame_start, starts_frame ? hlp_read_ticks() : 0);
    }
    HLP_STORE(&hlp_capturing, is_on);
}

/* --- Taking and leaving a ring --- */

static HlpRing *claim_ring(void)
{
    /* Pairs with hlp_set_capturing(), after which the system is prepared. */
    for (uint32_t i = 0; i < HLP_MAX_THREADS && HLP_LOAD(&hlp_capturing); i++) {
        HlpRing *ring = &rings[i];
        uint32_t state = HLP_LOAD(&ring->state);
        if ((state != HLP_RING_UNUSED && state != HLP_RING_LEFT) ||
            !HLP_SWAP_IF(&ring->state, state, HLP_RING_CLAIMED))
            continue;
        if (!ring->records)
            ring->records = (HlpRecord *)hlp_allocate(HLP_RING_RECORDS * sizeof(HlpRecord));
        if (!ring->records) {
            HLP_STORE(&ring->state, HLP_RING_UNUSED);
            return NULL;
        }
        ring->room = 0;
        ring->depth = 0;
        ring->is_introduced = false;
        hlp_watch_thread(ring);
        HLP_STORE(&ring->state, HLP_RING_TAKEN);
        own_ring = ring;
        return ring;
    }
    return NULL;
}

#ifndef _WIN32
void hlp_leave_ring(void *ring)
{
    own_ring = NULL;
    HLP_STORE(&((HlpRing *)ring)->state, HLP_RING_LEFT);
}

void hlp_reset_rings_in_child(void)
{
    own_ring = NULL;
    n_dropped = 0;
    for (HlpRing *ring = rings; ring < rings + HLP_MAX_THREADS && ring->state; ring++) {
        ring->tail = ring->head;
        ring->state = ring->records ? HLP_RING_LEFT : HLP_RING_UNUSED;
    }
}
#endif

/* --- Writing --- */

static inline void append(HlpRing *ring, HlpRecord record)
{
    uint32_t head = ring->head;
    ring->records[head % HLP_RING_RECORDS] = record;
    ring->room--;
    HLP_STORE(&ring->head, head + 1);
}

static uint32_t count_text_records(const char *text)
{
    return (uint32_t)(strlen(text) / sizeof(HlpRecord)) + 1;
}

/* `text` lies in whole records. */
static void append_text(HlpRing *ring, HlpRecord record, const char *text)
{
    record.extra = count_text_records(text);
    ring->records[ring->head % HLP_RING_RECORDS] = record;
    for (uint32_t i = 0; i < record.extra; i++)
        memcpy(&ring->records[(ring->head + 1 + i) % HLP_RING_RECORDS], text + i * sizeof record,
               sizeof record);
    ring->room -= 1 + record.extra;
    HLP_STORE(&ring->head, ring->head + 1 + record.extra);
}

static void introduce(HlpRing *ring)
{
    char name[HLP_THREAD_NAME_BYTES] = "";
    uint32_t tid = hlp_describe_thread(name);
    append_text(ring, (HlpRecord){0, tid, HLP_KIND_THREAD, 0}, *own_name ? own_name : name);
    ring->is_introduced = true;
}

/* The thread's ring with room for so many records, or else NULL, and then that is counted. */
HLP_RARE static HlpRing *make_room(uint32_t count)
{
    const uint32_t most_of_its_own = 2 + HLP_THREAD_NAME_BYTES / sizeof(HlpRecord);
    HlpRing *ring = own_ring ? own_ring : claim_ring();
    uint32_t room = ring ? HLP_RING_RECORDS - (ring->head - HLP_LOAD(&ring->tail)) : 0;
    if (room < count + most_of_its_own) {
        if (ring) {
            ring->room = 0;
            ring->has_gap = true;
        }
        if (HLP_IS_CAPTURING())
            hlp_drop();
        return NULL;
    }
    ring->room = room;
    if (!ring->is_introduced)
        introduce(ring);
    if (ring->has_gap)
        append(ring, (HlpRecord){0, 0, HLP_KIND_GAP, 0});
    ring->has_gap = false;
    return ring;
}

HLP_RARE static void put_slowly(uint32_t tag, uint64_t value, uint64_t end, uint32_t extra)
{
    HlpRing *ring = make_room(1);
    if (ring)
        append(ring, (HlpRecord){end, value, tag, extra});
}

static inline void put(HlpKind kind, HlpName name, uint64_t value, uint64_t end, uint32_t extra)
{
    HlpRing *ring = own_ring;
    if (ring && ring->room > 0)
        append(ring, (HlpRecord){end, value, name << 4 | kind, extra});
    else
        put_slowly(name << 4 | kind, value, end, extra);
}

void hlp_put(HlpKind kind, HlpName name, uint64_t value, uint64_t end, uint32_t extra)
{
    put(kind, name, value, end, extra);
}

/* --- The program's calls --- */

void hlp_scope_leave(uint64_t start, HlpName id)
{
    put(HLP_KIND_SCOPE, id, start, hlp_read_ticks(), 0);
}

void hlp_span_end(HlpSpan span)
{
    if (span.id - 1 < HLP_MAX_NAMES - 1 && HLP_IS_CAPTURING())
        put(HLP_KIND_SPAN, span.id, span.start, hlp_read_ticks(), 0);
}

/* What was open when an earlier capture ended has missed its hlp_end(). */
static void forget_stale_scopes(HlpRing *ring)
{
    uint32_t capture = HLP_LOAD(&n_captures);
    if (ring->capture != capture)
        ring->depth = 0;
    ring->capture = capture;
}

void hlp_begin(HlpName name)
{
    if (!HLP_IS_CAPTURING())
        return;
    HlpRing *ring = own_ring ? own_ring : claim_ring();
    if (ring)
        forget_stale_scopes(ring);
    if (ring && ring->depth++ < HLP_MAX_DEPTH)
        ring->open[ring->depth - 1] = hlp_span_begin(name);
    else
        hlp_drop();
}

void hlp_end(void)
{
    HlpRing *ring = HLP_IS_CAPTURING() ? own_ring : NULL;
    if (ring)
        forget_stale_scopes(ring);
    if (ring && ring->depth > 0 && --ring->depth < HLP_MAX_DEPTH)
        hlp_scope_close(&ring->open[ring->depth]);
}

void hlp_label(const char *format, ...)
{
    if (!HLP_IS_CAPTURING())
        return;
    char whole[HLP_LABEL_BYTES + 1];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks va_start(). */
    int length = vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);
    char text[HLP_LABEL_BYTES] = "";
    hlp_copy_text(text, sizeof text, length < 0 ? "" : whole);
    HlpRing *ring = make_room(1 + count_text_records(text));
    if (ring)
        append_text(ring, (HlpRecord){hlp_read_ticks(), 0, HLP_KIND_LABEL, 0}, text);
}

void hlp_count(HlpName name, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (HLP_IS_CAPTURING() && hlp_is_recorded(name))
        put(HLP_KIND_REAL_COUNT, name, bits, hlp_read_ticks(), 0);
}

void hlp_name_thread(const char *name)
{
    hlp_copy_text(own_name, sizeof own_name, name);
    if (!own_ring)
        return;
    own_ring->is_introduced = false;
    own_ring->room = 0;
    if (HLP_IS_CAPTURING())
        make_room(0);
}

void hlp_frame(void)
{
    if (!HLP_IS_CAPTURING())
        return;
    uint64_t end = hlp_read_ticks();
    uint64_t start = HLP_SWAP_64(&frame_start, end);
    (void)HLP_SWAP_64(&frame_ends[HLP_LOAD(&n_frames) % HLP_SHOWN_FRAMES], end);
    HLP_ADD(&n_frames, 1);
    if (start)
        put(HLP_KIND_FRAME, 0, start, end, 0);
}

uint32_t hlp_count_frames(void)
{
    return HLP_LOAD(&n_frames);
}

uint64_t hlp_get_frame_end(uint32_t frame)
{
    return HLP_LOAD_64(&frame_ends[frame % HLP_SHOWN_FRAMES]);
}
