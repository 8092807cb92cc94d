/* Pairs the beginnings and ends of scopes, and of asynchronous events. A lane is a thread, or what
 * has one asynchronous key. Writers lose events, misname ends, and list those of one time in any
 * order, so an end goes by these rules, of which the first that fits holds:
 *
 *  1. It closes the innermost beginning of its name.
 *  2. It closes the innermost of all, if it has no name or its writer does not repeat names.
 *  3. It belongs to a beginning of its name that is listed later, but has the same time.
 *  4. It closes the innermost of all, if that gets no other end.
 *  5. Its beginning is not in the trace. */
#include "trace.h"

/* How a half stands to others. Each is an index of the halves, or HL_NONE. */
typedef struct {
    uint32_t partner;
    uint32_t outer;    /* the innermost that was open when it came */
    uint32_t namesake; /* the one that it hides in `latest` */
    uint32_t spare;    /* for a beginning: the end that it takes if it gets no other */
    int64_t since_ns;  /* for a beginning: from when something has been open on its lane */
    int64_t limit_ns;  /* for a beginning: its end, or else that of a scope around it */
} Bond;

typedef struct {
    Trace *trace;
    const Half *halves;
    Bond *bonds;
    GHashTable *innermost; /* by lane: the last beginning, which may have been closed */
    GHashTable *latest;    /* by lane and name: an open beginning, or else an unpaired end */
    GHashTable *names[2];  /* of beginnings, and of ends */
} Pairing;

static guint hash_lane(const void *data)
{
    const Half *half = data;
    return half->key ? g_direct_hash(half->key) : half->thread;
}

static gboolean share_lane(const void *left, const void *right)
{
    const Half *a = left;
    const Half *b = right;
    return a->key == b->key && (a->key || a->thread == b->thread);
}

static guint hash_lane_and_name(const void *half)
{
    return hash_lane(half) * 31 + g_direct_hash(((const Half *)half)->name);
}

static gboolean share_lane_and_name(const void *a, const void *b)
{
    return share_lane(a, b) && ((const Half *)a)->name == ((const Half *)b)->name;
}

static uint32_t look_up(const Pairing *pairing, GHashTable *table, uint32_t half)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, &pairing->halves[half])) - 1;
}

static void store(const Pairing *pairing, GHashTable *table, uint32_t half, uint32_t value)
{
    g_hash_table_insert(table, (void *)&pairing->halves[half], GUINT_TO_POINTER(value + 1));
}

static uint32_t find_innermost(const Pairing *pairing, uint32_t half)
{
    uint32_t last = look_up(pairing, pairing->innermost, half);
    uint32_t open = last;
    while (open != HL_NONE && pairing->bonds[open].partner != HL_NONE)
        open = pairing->bonds[open].outer;
    if (open != last)
        store(pairing, pairing->innermost, half, open);
    return open;
}

static void join(const Pairing *pairing, uint32_t a, uint32_t b)
{
    pairing->bonds[a].partner = b;
    pairing->bonds[b].partner = a;
}

/* Whether something that began before this end is open around it. If not, it may be the end of
 * something that began before the trace. */
static bool is_enclosed(const Pairing *pairing, uint32_t end)
{
    uint32_t outer = pairing->bonds[end].outer;
    return outer != HL_NONE && pairing->bonds[outer].since_ns < pairing->halves[end].time_ns;
}

static void take_beginning(const Pairing *pairing, uint32_t begin, uint32_t latest)
{
    const Half *halves = pairing->halves;
    Bond *bond = &pairing->bonds[begin];
    bool follows_end = latest != HL_NONE && halves[latest].is_end;
    if (follows_end && halves[latest].time_ns == halves[begin].time_ns) {
        if (is_enclosed(pairing, latest)) {
            join(pairing, begin, latest);
            store(pairing, pairing->latest, begin, pairing->bonds[latest].namesake);
            return;
        }
        bond->spare = latest;
    }
    bond->namesake = follows_end ? HL_NONE : latest;
    bond->since_ns =
        bond->outer == HL_NONE ? halves[begin].time_ns : pairing->bonds[bond->outer].since_ns;
    store(pairing, pairing->latest, begin, begin);
    store(pairing, pairing->innermost, begin, begin);
}

static bool is_nameless_end(const Pairing *pairing, const Half *begin, const Half *end)
{
    return !*end->name || (!g_hash_table_contains(pairing->names[false], end->name) &&
                           !g_hash_table_contains(pairing->names[true], begin->name));
}

static void take_end(const Pairing *pairing, uint32_t end, uint32_t latest)
{
    const Half *halves = pairing->halves;
    Bond *bonds = pairing->bonds;
    uint32_t outer = bonds[end].outer;
    uint32_t begin = HL_NONE;
    if (latest != HL_NONE && !halves[latest].is_end)
        begin = latest;
    else if (outer != HL_NONE && is_nameless_end(pairing, &halves[outer], &halves[end]))
        begin = outer;
    if (begin != HL_NONE) {
        join(pairing, begin, end);
        store(pairing, pairing->latest, begin, bonds[begin].namesake);
        return;
    }
    bonds[end].namesake = latest;
    store(pairing, pairing->latest, end, end);
    if (outer != HL_NONE &&
        (bonds[outer].spare == HL_NONE || bonds[bonds[outer].spare].partner != HL_NONE))
        bonds[outer].spare = end;
}

/* --- Adding --- */

/* Either half may be NULL. */
static void add_range(Trace *trace, const Half *begin, const Half *end, HlTimeRange time)
{
    const Half *halves[] = {begin, end};
    const Half *known = begin ? begin : end;
    HlField fields[2 * MAX_FIELDS];
    HlMarker marker = {sizeof marker, known->name, time, known->thread, known->category, 0, fields};
    for (int i = 0; i < 2; i++) {
        for (uint32_t j = 0; halves[i] && j < halves[i]->n_fields; j++)
            fields[marker.n_fields++] =
                g_array_index(trace->fields, HlField, halves[i]->first_field + j);
    }
    PerfViewRole role = trace_get_role(trace, known);
    if (role == PERFVIEW_FUNCTION && !known->key)
        hl_builder_add_scope(trace->builder, &marker);
    else if (role == PERFVIEW_FUNCTION ||
             (role == PERFVIEW_STATE && begin && time.end_ns != HL_TIME_MAX))
        hl_builder_add_marker(trace->builder, &marker);
}

/* An asynchronous half by itself is an instant. So is an end within a scope that began earlier,
 * since its own scope cannot reach back to the start of the trace. */
static void add_lone_end(const Pairing *pairing, uint32_t index)
{
    const Half *end = &pairing->halves[index];
    bool is_instant = end->key || is_enclosed(pairing, index);
    pairing->trace->n_lengthless += is_instant && !end->key;
    add_range(pairing->trace, NULL, end,
              (HlTimeRange){is_instant ? end->time_ns : HL_TIME_MIN, end->time_ns});
}

/* A scope whose end is lost ends with the one around it. */
static void add_beginning(const Pairing *pairing, uint32_t index)
{
    const Half *begin = &pairing->halves[index];
    Bond *bond = &pairing->bonds[index];
    const Half *end = bond->partner == HL_NONE ? NULL : &pairing->halves[bond->partner];
    int64_t outer_ns = bond->outer == HL_NONE ? HL_TIME_MAX : pairing->bonds[bond->outer].limit_ns;
    bond->limit_ns = end                         ? end->time_ns
                     : begin->key                ? begin->time_ns
                     : outer_ns > begin->time_ns ? outer_ns
                                                 : HL_TIME_MAX;
    pairing->trace->n_closed_by_outer += !end && !begin->key && bond->limit_ns != HL_TIME_MAX;
    add_range(pairing->trace, begin, end, (HlTimeRange){begin->time_ns, bond->limit_ns});
}

static void add_wholes(Trace *trace)
{
    if (trace->outer_last > 0)
        hl_builder_reverse_scopes(trace->builder);
    for (guint i = 0; i < trace->wholes->len; i++) {
        const Whole *whole = &g_array_index(trace->wholes, Whole, i);
        add_range(trace, &whole->begin, NULL, (HlTimeRange){whole->begin.time_ns, whole->end_ns});
    }
}

static int compare_halves(const void *left, const void *right)
{
    return (((const Half *)left)->time_ns > ((const Half *)right)->time_ns) -
           (((const Half *)left)->time_ns < ((const Half *)right)->time_ns);
}

void trace_pair_halves(Trace *trace)
{
    add_wholes(trace);
    g_array_sort(trace->halves, compare_halves);
    const Half *halves = (void *)trace->halves->data;
    uint32_t count = trace->halves->len;
    g_autofree Bond *bonds = g_new0(Bond, count + 1);
    g_autoptr(GHashTable) innermost = g_hash_table_new(hash_lane, share_lane);
    g_autoptr(GHashTable) latest = g_hash_table_new(hash_lane_and_name, share_lane_and_name);
    g_autoptr(GHashTable) begin_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) end_names = g_hash_table_new(NULL, NULL);
    Pairing pairing = {trace, halves, bonds, innermost, latest, {begin_names, end_names}};
    for (uint32_t i = 0; i < count; i++)
        g_hash_table_add(pairing.names[halves[i].is_end], (void *)halves[i].name);
    for (uint32_t i = 0; i < count; i++) {
        bonds[i] = (Bond){HL_NONE, find_innermost(&pairing, i), HL_NONE, HL_NONE};
        (halves[i].is_end ? take_end : take_beginning)(&pairing, i, look_up(&pairing, latest, i));
    }
    for (uint32_t i = count; i-- > 0;) {
        if (bonds[i].partner == HL_NONE && bonds[i].spare != HL_NONE &&
            bonds[bonds[i].spare].partner == HL_NONE)
            join(&pairing, i, bonds[i].spare);
    }
    for (uint32_t i = count; i-- > 0;) { /* the last to end is the outermost */
        if (halves[i].is_end && bonds[i].partner == HL_NONE)
            add_lone_end(&pairing, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!halves[i].is_end)
            add_beginning(&pairing, i);
    }
}
