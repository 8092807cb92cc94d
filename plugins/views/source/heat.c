/* See heat.h. Each line and each bracket has a meter, and each frame a list of the meters that it
 * touches. A walk goes depth first through the stacks. When it comes to a meter that no caller has
 * touched, that gets the weight of all the stacks below. So a sample counts once on each, under
 * recursion too. */
#include "heat.h"

#include "places.h"

typedef struct {
    int64_t total;
    int64_t self;
    uint32_t n_on_stack;
} Meter;

/* One function's part of a line. */
typedef struct {
    HlRowKey key;
    uint32_t meter; /* 0 until it has one */
} Share;

typedef struct {
    uint32_t first;   /* in `touched` */
    uint32_t running; /* the meter of the line that was running, or HL_NONE */
} FrameMeters;

typedef struct {
    Listing *listing;
    bool of_all;
    Places *places;
    GArray *meters;      /* Meter: the function's, the lines', the brackets', then the shares' */
    GHashTable *shares;  /* Share, by line and function */
    FrameMeters *frames; /* for each, and one past the last */
    GArray *touched;     /* uint32_t */
} Heat;

enum {
    FUNCTION_METER,
    FIRST_LINE_METER,
};

static Meter *get_meter(const Heat *self, uint32_t index)
{
    return &g_array_index(self->meters, Meter, index);
}

static uint32_t get_bracket_meter(const Heat *self, uint32_t bracket)
{
    return FIRST_LINE_METER + self->listing->lines->len + bracket;
}

/* --- What each frame touches --- */

static void touch(Heat *self, uint32_t meter)
{
    g_array_append_val(self->touched, meter);
}

static void touch_brackets(Heat *self, LineRange lines)
{
    const Listing *listing = self->listing;
    for (uint32_t at = lines.first == HL_NONE ? HL_NONE
                                              : listing_get_line(listing, lines.first)->inner;
         at != HL_NONE; at = listing_get_bracket(listing, at)->outer) {
        if (listing_get_bracket(listing, at)->last >= lines.last)
            touch(self, get_bracket_meter(self, at));
    }
}

static void touch_line(Heat *self, uint32_t line, HlFunctionId function)
{
    Share *share = hl_keyed_table_ensure(self->shares, HL_ROW_KEY(line, function), sizeof *share);
    if (!share->meter)
        share->meter = g_array_set_size(self->meters, self->meters->len + 1)->len - 1;
    touch(self, share->meter);
    touch(self, FIRST_LINE_METER + line);
    touch_brackets(self, (LineRange){line, line});
}

static void read_frame(Heat *self, const HlSymbols *symbols, HlFrameId id)
{
    HlFunctionId own = hl_code_get_function(self->listing->code);
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
    for (uint32_t link = 0; link < count; link++) {
        if (chain[link].function == own)
            touch(self, FUNCTION_METER);
        else if (!self->of_all)
            continue;
        touch_brackets(self, places_find_inclusion(self->places, &chain[link]));
        uint32_t line = places_find_line(self->places, &chain[link]);
        if (line == HL_NONE)
            continue;
        touch_line(self, line, chain[link].function);
        if (link + 1 == count)
            self->frames[id].running = FIRST_LINE_METER + line;
    }
}

static void read_frames(Heat *self, const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (HlFrameId id = 0; id < hl_profile_count_frames(profile); id++) {
        self->frames[id].running = HL_NONE;
        if (!(hl_profile_get_frame(profile, id)->flags & HL_FRAME_WHOLE_FUNCTION))
            read_frame(self, hl_snapshot_get_symbols(snapshot), id);
        self->frames[id + 1].first = self->touched->len;
    }
}

/* --- The walk --- */

/* A stack's first child and next sibling, among those that have weight. Both are ids plus 1. */
typedef struct {
    int64_t total;
    uint32_t child;
    uint32_t sibling;
} Branch;

/* Gives the meters their self. Returns the first root, plus 1. */
static uint32_t link_branches(Heat *self, const HlSnapshot *snapshot, Branch *branches)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    for (uint32_t i = 0; i < samples->count; i++) {
        uint32_t running = self->frames[stacks[samples->stack[i]].frame].running;
        branches[samples->stack[i]].total += samples->weight[i];
        if (running != HL_NONE)
            get_meter(self, running)->self += samples->weight[i];
    }
    Branch top = {0};
    for (HlStackId id = hl_profile_count_stacks(profile); id-- > 0;) {
        const FrameMeters *frame = &self->frames[stacks[id].frame];
        Branch *parent = stacks[id].parent == HL_NONE ? &top : &branches[stacks[id].parent];
        parent->total += branches[id].total;
        if (branches[id].child > 0 || (branches[id].total > 0 && frame[0].first < frame[1].first)) {
            branches[id].sibling = parent->child;
            parent->child = id + 1;
        }
    }
    return top.child;
}

static void enter(Heat *self, HlFrameId frame, int64_t total)
{
    for (uint32_t at = self->frames[frame].first; at < self->frames[frame + 1].first; at++) {
        Meter *meter = get_meter(self, g_array_index(self->touched, uint32_t, at));
        meter->total += meter->n_on_stack++ == 0 ? total : 0;
    }
}

static void leave(Heat *self, HlFrameId frame)
{
    for (uint32_t at = self->frames[frame].first; at < self->frames[frame + 1].first; at++)
        get_meter(self, g_array_index(self->touched, uint32_t, at))->n_on_stack--;
}

static bool walk(Heat *self, const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    g_autofree Branch *branches = g_try_new0(Branch, hl_profile_count_stacks(profile) + (size_t)1);
    if (!branches)
        return false;
    uint32_t next = link_branches(self, snapshot, branches);
    for (HlStackId at = HL_NONE; next > 0 || at != HL_NONE;) {
        if (next > 0) {
            at = next - 1;
            enter(self, stacks[at].frame, branches[at].total);
            next = branches[at].child;
        } else {
            leave(self, stacks[at].frame);
            next = branches[at].sibling;
            at = stacks[at].parent;
        }
    }
    return true;
}

/* --- The result --- */

static void name_functions(const Heat *self)
{
    g_autofree int64_t *most = g_new0(int64_t, self->listing->lines->len + 1);
    GHashTableIter shares;
    g_hash_table_iter_init(&shares, self->shares);
    for (void *row; g_hash_table_iter_next(&shares, &row, NULL);) {
        const Share *share = row;
        uint32_t index = (uint32_t)share->key.numbers[0];
        int64_t total = get_meter(self, share->meter)->total;
        if (total > most[index]) {
            listing_get_line(self->listing, index)->function = (HlFunctionId)share->key.numbers[1];
            most[index] = total;
        }
    }
}

static void read_meters(const Heat *self)
{
    const Listing *listing = self->listing;
    for (guint i = 0; i < listing->lines->len; i++) {
        const Meter *meter = get_meter(self, FIRST_LINE_METER + i);
        listing_get_line(listing, i)->cost = (HlCost){meter->self, meter->total};
    }
    for (guint i = 0; i < listing->brackets->len; i++)
        listing_get_bracket(listing, i)->total = get_meter(self, get_bracket_meter(self, i))->total;
    name_functions(self);
}

bool heat_weigh(Listing *listing, bool of_all, GCancellable *cancellable)
{
    const HlSnapshot *snapshot = hl_code_get_snapshot(listing->code);
    g_autoptr(Places) places = places_new(listing);
    g_autoptr(GArray) meters = g_array_new(FALSE, TRUE, sizeof(Meter));
    g_autoptr(GHashTable) shares = hl_keyed_table_new(NULL);
    g_autofree FrameMeters *frames =
        g_new0(FrameMeters, hl_profile_count_frames(hl_snapshot_get_profile(snapshot)) + 1);
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Heat heat = {listing, of_all, places, meters, shares, frames, touched};
    g_array_set_size(meters, get_bracket_meter(&heat, listing->brackets->len));
    read_frames(&heat, snapshot);
    if (g_cancellable_is_cancelled(cancellable) || !walk(&heat, snapshot) ||
        get_meter(&heat, FUNCTION_METER)->total != hl_code_get_cost(listing->code).total)
        return false;
    read_meters(&heat);
    return true;
}
