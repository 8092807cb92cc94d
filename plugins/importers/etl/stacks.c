/* See stacks.h. Only stacks that some event wants are resolved; most of those in a trace of I/O
 * are not. */
#include "stacks.h"

#include "tasks.h"

enum {
    MAX_ADDRESSES = ETL_MAX_RECORD_BYTES / sizeof(uint32_t),
    /* Keys are distrusted if more than one use in this many leads to a wrong stack. */
    TOLERATED_WRONG_KEYS = 10,
};

typedef enum {
    FROM_KERNEL,
    FROM_KEY,
    FROM_PROVIDER, /* all of it is return addresses, and it serves one event */
} Origin;

typedef struct {
    const EtlRecording *recording;
    EtlSurvey *survey;
    EtlHalves *halves;
    HlBuilder *builder;
    EtlJoin *join;
    uint64_t n_wrong_keys;
    bool has_defined_keys; /* that are used */

    /* The stack at hand, leaf first. */
    uint64_t addresses[MAX_ADDRESSES];
    HlFrameId frames[MAX_ADDRESSES + 1]; /* with the cut frame */
    size_t count;
    size_t n_in_kernel;
} Joiner;

static void load_addresses(Joiner *joiner, HlCursor bytes, size_t pointer_size)
{
    uint64_t *addresses = joiner->addresses;
    size_t count = 0;
    if (pointer_size == sizeof(uint64_t)) {
        for (; count < bytes.left / sizeof(uint64_t); count++)
            addresses[count] = etl_strip_address(etl_u64_at(bytes.at, count * sizeof(uint64_t)));
    } else {
        for (; count < bytes.left / sizeof(uint32_t); count++)
            addresses[count] = etl_u32_at(bytes.at, count * sizeof(uint32_t));
    }
    size_t n_in_kernel = 0;
    while (n_in_kernel < count && etl_is_kernel_address(addresses[n_in_kernel], pointer_size))
        n_in_kernel++;
    joiner->count = count;
    joiner->n_in_kernel = n_in_kernel;
}

/* The first event that a stack could serve: the one that it names, or else one that came while the
 * stack was waiting to be written. */
static EtlEvent *find_taker(const EtlClaim *claim)
{
    EtlEvent *event = etl_lane_find(claim->lane, claim->event_ticks);
    return event && event->ticks <= MAX(claim->event_ticks, claim->written_ticks) ? event : NULL;
}

/* Whether it would have one if no event were logged, on which the trust in keys must not depend. */
static bool has_own_taker(const EtlClaim *claim, const EtlEvent *taker)
{
    const EtlEvent *end = &g_array_index(claim->lane->events, EtlEvent, claim->lane->events->len);
    for (int left = ETL_MOST_ON_ONE_TICK;
         left > 0 && taker < end && taker->kind == ETL_EVENT_LOGGED; left--)
        taker++;
    return taker < end && taker->ticks <= MAX(claim->event_ticks, claim->written_ticks);
}

static bool is_leaf(const EtlEvent *event, uint64_t address)
{
    return event->kind == ETL_EVENT_SAMPLE && event->value == address;
}

/* Resolves a run of the addresses at hand into `frames`, and returns how many those are. */
static size_t resolve(Joiner *joiner, HlProcessId space, int64_t time_ns, size_t first, size_t end,
                      Origin origin)
{
    size_t count = end - first;
    hl_builder_resolve(joiner->builder, space, time_ns, joiner->addresses + first, count,
                       origin != FROM_PROVIDER, joiner->frames);
    if (end == joiner->count && end == ETL_MAX_STACK_DEPTH)
        joiner->frames[count++] = hl_builder_add_cut_frame(joiner->builder);
    return count;
}

static void attach_kernel_half(Joiner *joiner, EtlEvent *event, Origin origin)
{
    int64_t time_ns = etl_recording_to_ns(joiner->recording, event->ticks);
    size_t count = resolve(joiner, HL_KERNEL_SPACE, time_ns, 0, joiner->n_in_kernel, origin);
    event->kernel_half = etl_halves_add(joiner->halves, joiner->frames, count);
    event->flags |= (origin == FROM_KEY ? ETL_EVENT_KERNEL_KEYED : 0) |
                    (is_leaf(event, joiner->addresses[0]) ? ETL_EVENT_STARTS_AT_LEAF : 0) |
                    (count > joiner->n_in_kernel ? ETL_EVENT_CUT : 0);
}

static void attach_user_half(Joiner *joiner, const EtlClaim *claim, EtlEvent *taker, Origin origin)
{
    EtlLane *lane = claim->lane;
    const EtlEvent *last = &g_array_index(lane->events, EtlEvent, lane->events->len - 1);
    bool is_owner = taker->ticks == claim->event_ticks;
    bool serves_others = origin != FROM_PROVIDER &&
                         (!is_owner || (taker < last && taker[1].ticks <= claim->written_ticks));
    if (!serves_others && (!is_owner || taker->user_half != HL_NONE))
        return;

    int64_t time_ns = etl_recording_to_ns(joiner->recording, taker->ticks);
    HlThreadId thread = etl_ensure_thread(joiner->builder, lane->pid, lane->tid, time_ns);
    const HlThread *row = hl_builder_get_thread(joiner->builder, thread);
    if (!row)
        return;
    size_t first = joiner->n_in_kernel;
    size_t count = resolve(joiner, row->process, time_ns, first, joiner->count, origin);
    EtlLateHalf half = {
        .written_ticks = claim->written_ticks,
        .event_ticks = claim->event_ticks,
        .stack =
            hl_builder_add_stack(joiner->builder, HL_NONE, joiner->frames, count, HL_LEAF_FIRST),
        .flags = (origin == FROM_KEY ? ETL_EVENT_USER_KEYED : 0) |
                 (first + count > joiner->count ? ETL_EVENT_CUT : 0),
    };
    if (is_owner && taker->user_half == HL_NONE) {
        taker->user_half = half.stack;
        taker->flags |=
            half.flags | (is_leaf(taker, joiner->addresses[first]) ? ETL_EVENT_STARTS_AT_LEAF : 0);
    }
    if (serves_others)
        g_array_append_val(lane->late_halves, half);
}

/* Hands out the addresses at hand. Windows 7 can write both halves in one record. */
static void attach(Joiner *joiner, const EtlClaim *claim, EtlEvent *taker, Origin origin)
{
    if (joiner->n_in_kernel > 0 && taker->ticks == claim->event_ticks &&
        taker->flags & ETL_EVENT_IN_KERNEL && taker->kernel_half == HL_NONE)
        attach_kernel_half(joiner, taker, origin);
    if (joiner->count > joiner->n_in_kernel)
        attach_user_half(joiner, claim, taker, origin);
}

static void read_kernel_stack(Joiner *joiner, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    EtlClaim claim = {.written_ticks = record->ticks};
    claim.event_ticks = etl_recording_to_ticks(joiner->recording, hl_cursor_u64(payload));
    hl_cursor_u32(payload); /* the process */
    claim.lane = etl_lanes_get(&joiner->survey->lanes, hl_cursor_u32(payload), record->cpu);
    EtlEvent *taker = payload->failed ? NULL : find_taker(&claim);
    if (!taker)
        return;
    if (record->type == ETL_STACK) {
        load_addresses(joiner, *payload, record->pointer_size);
        attach(joiner, &claim, taker, FROM_KERNEL);
        return;
    }
    bool is_kernel = record->type == ETL_KERNEL_KEY;
    if (is_kernel && taker->ticks != claim.event_ticks)
        return;
    uint64_t key = win_read_pointer(payload, record->pointer_size);
    bool counts = is_kernel ? taker->kind != ETL_EVENT_LOGGED : has_own_taker(&claim, taker);
    bool is_defined = etl_keys_add_use(joiner->survey->keys, key, &claim, is_kernel);
    joiner->has_defined_keys |= is_defined;
    joiner->join->n_key_uses += counts;
    joiner->join->n_broken_keys += counts && !is_defined;
}

/* The CLR's own walk belongs to the last event that the runtime wrote on that thread. */
static void read_managed_stack(Joiner *joiner, EtlRecord *record)
{
    EtlLane *lane = etl_lanes_get(&joiner->survey->lanes, record->tid, record->cpu);
    guint n_earlier = etl_bisect(lane->runtime_ticks, record->ticks + 1);
    if (n_earlier == 0)
        return;
    int64_t ticks = g_array_index(lane->runtime_ticks, int64_t, n_earlier - 1);
    EtlClaim claim = {lane, ticks, ticks};
    EtlEvent *taker = find_taker(&claim);
    if (!taker || (taker->kind != ETL_EVENT_MANAGED && taker->kind != ETL_EVENT_LOGGED) ||
        taker->flags & ETL_EVENT_HOLDS_STACK)
        return;
    HlCursor *payload = &record->payload;
    hl_cursor_u32(payload); /* the runtime's instance, and two reserved bytes */
    uint64_t size = (uint64_t)hl_cursor_u32(payload) * record->pointer_size;
    load_addresses(joiner, hl_cursor_slice(payload, MIN(size, payload->left)),
                   record->pointer_size);
    joiner->n_in_kernel = 0; /* a 32-bit process can use its upper half too */
    attach(joiner, &claim, taker, FROM_PROVIDER);
}

static void read_held_stack(Joiner *joiner, const EtlRecord *record)
{
    HlCursor stack = etl_record_find_item(record, ETL_ITEM_STACK_64);
    size_t pointer_size = stack.failed ? sizeof(uint32_t) : sizeof(uint64_t);
    if (stack.failed)
        stack = etl_record_find_item(record, ETL_ITEM_STACK_32);
    hl_cursor_u64(&stack); /* pairs the halves of a driver's event */
    EtlClaim claim = {etl_lanes_get(&joiner->survey->lanes, record->tid, record->cpu),
                      record->ticks, record->ticks};
    EtlEvent *taker = stack.failed ? NULL : find_taker(&claim);
    if (!taker || (record->type != ETL_STACKED_ACTIVITY && taker->kind != ETL_EVENT_LOGGED))
        return;
    load_addresses(joiner, stack, pointer_size);
    attach(joiner, &claim, taker, FROM_PROVIDER);
}

static void visit_stack(EtlRecord *record, void *data)
{
    if (record->type == ETL_STACK || record->type == ETL_KERNEL_KEY || record->type == ETL_USER_KEY)
        read_kernel_stack(data, record);
    else if (record->type == ETL_MANAGED_STACK)
        read_managed_stack(data, record);
    else if (record->type == ETL_STACKED_ACTIVITY ||
             (((Joiner *)data)->survey->logs_all && record->items.left > 0))
        read_held_stack(data, record);
}

/* Where definitions were lost, a use reaches a later one, which is of an unrelated stack. */
static void use_key(Joiner *joiner, const EtlKeyUse *use)
{
    EtlEvent *taker = find_taker(&use->claim);
    if (joiner->count == 0 || use->is_kernel != (joiner->n_in_kernel > 0)) {
        bool counts =
            use->is_kernel ? taker->kind != ETL_EVENT_LOGGED : has_own_taker(&use->claim, taker);
        joiner->n_wrong_keys += counts;
        joiner->join->n_broken_keys += counts;
        return;
    }
    /* A few intact stacks miss the sampled instruction too, so one of these is only a sign. */
    bool holds_leaf = taker->ticks == use->claim.event_ticks && taker->kind == ETL_EVENT_SAMPLE &&
                      use->is_kernel == ((taker->flags & ETL_EVENT_IN_KERNEL) != 0);
    joiner->n_wrong_keys += holds_leaf && !is_leaf(taker, joiner->addresses[0]);
    attach(joiner, &use->claim, taker, FROM_KEY);
}

static void visit_definition(EtlRecord *record, void *data)
{
    Joiner *joiner = data;
    if (record->type != ETL_KEY_DEFINITION)
        return;
    EtlKeys *keys = joiner->survey->keys;
    uint64_t key = win_read_pointer(&record->payload, record->pointer_size);
    const EtlKeyUse *use = etl_keys_take_uses(keys, key, record->ticks);
    if (use)
        load_addresses(joiner, record->payload, record->pointer_size);
    for (; use; use = etl_keys_get_next_use(keys, use))
        use_key(joiner, use);
}

static void drop_keyed_halves(EtlEvent *event)
{
    uint8_t leaf_half =
        event->flags & ETL_EVENT_IN_KERNEL ? ETL_EVENT_KERNEL_KEYED : ETL_EVENT_USER_KEYED;
    if (event->flags & ETL_EVENT_KERNEL_KEYED)
        event->kernel_half = HL_NONE;
    if (event->flags & ETL_EVENT_USER_KEYED) {
        event->user_half = HL_NONE;
        event->flags &= ~ETL_EVENT_CUT;
    }
    if (event->flags & leaf_half)
        event->flags &= ~ETL_EVENT_STARTS_AT_LEAF;
}

static void borrow_user_half(const EtlLane *lane, EtlEvent *event)
{
    guint next = etl_bisect(lane->late_halves, event->ticks);
    if (next == lane->late_halves->len)
        return;
    const EtlLateHalf *half = &g_array_index(lane->late_halves, EtlLateHalf, next);
    if (half->event_ticks <= event->ticks) {
        event->user_half = half->stack;
        event->flags |= half->flags;
    }
}

static void complete_lane(const EtlLane *lane, bool distrusts_keys)
{
    etl_sort_by_ticks(lane->late_halves);
    for (guint i = 0; i < lane->events->len; i++) {
        EtlEvent *event = &g_array_index(lane->events, EtlEvent, i);
        /* Two sources can sample on one tick, and the first was given the stack. */
        if (i > 0 && event[-1].ticks == event->ticks && event[-1].kind == event->kind &&
            event[-1].value == event->value) {
            event->kernel_half = event[-1].kernel_half;
            event->user_half = event[-1].user_half;
            event->flags = event[-1].flags;
        }
        if (event->kernel_half != HL_NONE && event->user_half == HL_NONE)
            borrow_user_half(lane, event);
        if (distrusts_keys)
            drop_keyed_halves(event);
    }
}

bool etl_join_stacks(const EtlRecording *recording, EtlSurvey *survey, EtlHalves *halves,
                     HlBuilder *builder, double progress, double end, EtlJoin *join, GError **error)
{
    *join = (EtlJoin){0};
    if (!survey->has_stacks || survey->n_samples + survey->managed.records->len +
                                       survey->switches->len + survey->memory->len +
                                       survey->heap_calls->len + survey->logs_all ==
                                   0)
        return true;
    g_autofree Joiner *joiner = g_new0(Joiner, 1);
    joiner->recording = recording;
    joiner->survey = survey;
    joiner->halves = halves;
    joiner->builder = builder;
    joiner->join = join;

    double midway = etl_keys_are_defined(survey->keys) ? (progress + end) / 2 : end;
    if (!etl_recording_read(
            recording, &(EtlPass){visit_stack, joiner, progress, midway, survey->logs_all}, error))
        return false;
    if (joiner->has_defined_keys &&
        !etl_recording_read(recording, &(EtlPass){visit_definition, joiner, midway, end}, error))
        return false;

    g_clear_pointer(&survey->keys, etl_keys_free);
    join->distrusts_keys = joiner->n_wrong_keys * TOLERATED_WRONG_KEYS > join->n_key_uses;
    for (guint i = 0; i < survey->lanes.all->len; i++)
        complete_lane(survey->lanes.all->pdata[i], join->distrusts_keys);
    return true;
}
