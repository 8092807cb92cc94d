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

/* A meter that is made when it is first needed. */
typedef struct {
    HlRowKey key;
    uint32_t meter; /* plus 1 */
} Extra;

/* What a walk has found. It holds for any function whose listing is just the same text. */
typedef struct {
    char *recorded;
    Text *text;            /* NULL unless the listing was just that */
    GArray *meters;        /* Meter: the lines', the brackets', then the extra ones */
    GHashTable *functions; /* Extra, by function: the listing's, and those defined in its file */
    HlFunctionId *owners;  /* for each line */
} Heat;

typedef struct {
    uint32_t first;   /* in `touched` */
    uint32_t running; /* the meter of the line that was running, or HL_NONE */
} FrameMeters;

typedef struct {
    const Listing *listing;
    bool of_all;
    Heat *heat;
    Places *places;
    GHashTable *shares;  /* Extra, by line and function */
    FrameMeters *frames; /* for each, and one past the last */
    GArray *touched;     /* uint32_t */
} Walk;

enum {
    N_KEPT = 8,
};

static Meter *get_meter(const Heat *heat, uint32_t index)
{
    return &g_array_index(heat->meters, Meter, index);
}

static uint32_t get_bracket_meter(const Listing *listing, uint32_t bracket)
{
    return listing->lines->len + bracket;
}

static uint32_t ensure_meter(Heat *heat, GHashTable *extras, HlRowKey key)
{
    Extra *extra = hl_keyed_table_ensure(extras, key, sizeof *extra);
    if (!extra->meter)
        extra->meter = g_array_set_size(heat->meters, heat->meters->len + 1)->len;
    return extra->meter - 1;
}

/* --- What each frame touches --- */

static void touch(Walk *self, uint32_t meter)
{
    g_array_append_val(self->touched, meter);
}

static void touch_brackets(Walk *self, LineRange lines)
{
    const Listing *listing = self->listing;
    for (uint32_t at = lines.first == HL_NONE ? HL_NONE
                                              : listing_get_line(listing, lines.first)->inner;
         at != HL_NONE; at = listing_get_bracket(listing, at)->outer) {
        if (listing_get_bracket(listing, at)->last >= lines.last)
            touch(self, get_bracket_meter(listing, at));
    }
}

static void touch_line(Walk *self, uint32_t line, HlFunctionId function)
{
    touch(self, ensure_meter(self->heat, self->shares, HL_ROW_KEY(line, function)));
    touch(self, line);
    touch_brackets(self, (LineRange){line, line});
}

static void read_frame(Walk *self, const HlSymbols *symbols, HlFrameId id)
{
    HlFunctionId own = hl_code_get_function(self->listing->code);
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
    for (uint32_t link = 0; link < count; link++) {
        HlFunctionId function = chain[link].function;
        if (function != own && !self->of_all)
            continue;
        if (function == own || places_has_definition(self->places, function))
            touch(self, ensure_meter(self->heat, self->heat->functions, HL_ROW_KEY(function)));
        touch_brackets(self, places_find_inclusion(self->places, &chain[link]));
        uint32_t line = places_find_line(self->places, &chain[link]);
        if (line == HL_NONE)
            continue;
        touch_line(self, line, function);
        if (link + 1 == count)
            self->frames[id].running = line;
    }
}

static void read_frames(Walk *self, const HlSnapshot *snapshot)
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
static uint32_t link_branches(Walk *self, const HlSnapshot *snapshot, Branch *branches)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    const HlSamples *samples = hl_snapshot_get_weighed_samples(snapshot);
    for (uint32_t i = 0; i < samples->count; i++) {
        uint32_t running = self->frames[stacks[samples->stack[i]].frame].running;
        branches[samples->stack[i]].total += samples->weight[i];
        if (running != HL_NONE)
            get_meter(self->heat, running)->self += samples->weight[i];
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

static void enter(Walk *self, HlFrameId frame, int64_t total)
{
    for (uint32_t at = self->frames[frame].first; at < self->frames[frame + 1].first; at++) {
        Meter *meter = get_meter(self->heat, g_array_index(self->touched, uint32_t, at));
        meter->total += meter->n_on_stack++ == 0 ? total : 0;
    }
}

static void leave(Walk *self, HlFrameId frame)
{
    for (uint32_t at = self->frames[frame].first; at < self->frames[frame + 1].first; at++)
        get_meter(self->heat, g_array_index(self->touched, uint32_t, at))->n_on_stack--;
}

static bool walk(Walk *self, const HlSnapshot *snapshot)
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
            __builtin_prefetch(&branches[MAX(branches[at].sibling, 1) - 1]);
            __builtin_prefetch(&stacks[MAX(branches[at].sibling, 1) - 1]);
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

static void find_owners(const Walk *self)
{
    g_autofree int64_t *most = g_new0(int64_t, self->listing->lines->len + 1);
    GHashTableIter shares;
    g_hash_table_iter_init(&shares, self->shares);
    for (void *row; g_hash_table_iter_next(&shares, &row, NULL);) {
        const Extra *share = row;
        uint64_t line = share->key.numbers[0];
        int64_t total = get_meter(self->heat, share->meter - 1)->total;
        if (total > most[line]) {
            self->heat->owners[line] = (HlFunctionId)share->key.numbers[1];
            most[line] = total;
        }
    }
}

/* --- The result --- */

static void heat_clear(void *data)
{
    Heat *heat = data;
    g_free(heat->recorded);
    g_clear_pointer(&heat->text, text_unref);
    g_array_unref(heat->meters);
    g_hash_table_unref(heat->functions);
    g_free(heat->owners);
}

static void heat_unref(void *heat)
{
    g_atomic_rc_box_release_full(heat, heat_clear);
}

/* The text of which a listing has each line and nothing else, or NULL. */
static Text *get_only_text(const Listing *listing)
{
    Text *text = listing->parts->len == 1 ? listing_get_part(listing, 0)->text : NULL;
    return text && text_count_lines(text) == listing->lines->len ? text : NULL;
}

/* NULL if it is cancelled, or if memory runs out. */
static Heat *heat_new(const Listing *listing, const HlSnapshot *snapshot, bool of_all,
                      GCancellable *cancellable)
{
    Text *text = of_all ? get_only_text(listing) : NULL;
    Heat *heat = g_atomic_rc_box_new(Heat);
    *heat = (Heat){g_strdup(listing_get_part(listing, 0)->recorded), text ? text_ref(text) : NULL,
                   g_array_new(FALSE, TRUE, sizeof(Meter)), hl_keyed_table_new(NULL),
                   g_new(HlFunctionId, listing->lines->len + 1)};
    for (guint i = 0; i < listing->lines->len; i++)
        heat->owners[i] = HL_NONE;
    g_array_set_size(heat->meters, get_bracket_meter(listing, listing->brackets->len));
    ensure_meter(heat, heat->functions, HL_ROW_KEY(hl_code_get_function(listing->code)));

    g_autoptr(Places) places = places_new(listing);
    g_autoptr(GHashTable) shares = hl_keyed_table_new(NULL);
    g_autofree FrameMeters *frames =
        g_new0(FrameMeters, hl_profile_count_frames(hl_snapshot_get_profile(snapshot)) + 1);
    g_autoptr(GArray) touched = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Walk self = {listing, of_all, heat, places, shares, frames, touched};
    read_frames(&self, snapshot);
    if (g_cancellable_is_cancelled(cancellable) || !walk(&self, snapshot)) {
        heat_unref(heat);
        return NULL;
    }
    find_owners(&self);
    return heat;
}

static const Extra *find_function(const Heat *heat, const Listing *listing)
{
    return hl_keyed_table_find(heat->functions, HL_ROW_KEY(hl_code_get_function(listing->code)));
}

/* Passes on what was found under the same snapshot, and returns that which fits, or NULL. */
static const Heat *inherit(Listing *listing, const Listing *before)
{
    const Heat *fitting = NULL;
    if (!before || !before->heats ||
        hl_code_get_snapshot(before->code) != hl_code_get_snapshot(listing->code))
        return NULL;
    for (guint i = MAX(before->heats->len, N_KEPT) - N_KEPT; i < before->heats->len; i++) {
        Heat *heat = before->heats->pdata[i];
        if (!heat->text)
            continue;
        g_ptr_array_add(listing->heats, g_atomic_rc_box_acquire(heat));
        if (heat->text == get_only_text(listing) && find_function(heat, listing) &&
            g_str_equal(heat->recorded, listing_get_part(listing, 0)->recorded))
            fitting = heat;
    }
    return fitting;
}

static bool is_narrowed(const HlCode *code, const Heat *heat, const Listing *listing)
{
    return get_meter(heat, find_function(heat, listing)->meter - 1)->total !=
           hl_code_get_cost(code).total;
}

bool heat_weigh(Listing *listing, bool of_all, const Listing *before, GCancellable *cancellable)
{
    listing->heats = g_ptr_array_new_with_free_func(heat_unref);
    const Heat *heat = of_all ? inherit(listing, before) : NULL;
    if (!heat) {
        Heat *made = heat_new(listing, hl_code_get_snapshot(listing->code), of_all, cancellable);
        if (!made)
            return false;
        g_ptr_array_add(listing->heats, made);
        heat = made;
    }
    if (is_narrowed(listing->code, heat, listing))
        return false;
    for (guint i = 0; i < listing->lines->len; i++) {
        Line *line = listing_get_line(listing, i);
        line->cost = (HlCost){get_meter(heat, i)->self, get_meter(heat, i)->total};
        line->function = heat->owners[i];
    }
    for (guint i = 0; i < listing->brackets->len; i++)
        listing_get_bracket(listing, i)->total =
            get_meter(heat, get_bracket_meter(listing, i))->total;
    return true;
}

bool heat_weigh_other(const Listing *listing, const HlCode *code, bool of_all, HlCost *costs,
                      GCancellable *cancellable)
{
    Heat *heat = heat_new(listing, hl_code_get_snapshot(code), of_all, cancellable);
    if (!heat)
        return false;
    bool fits = !is_narrowed(code, heat, listing);
    for (guint i = 0; fits && i < listing->lines->len; i++)
        costs[i] = (HlCost){get_meter(heat, i)->self, get_meter(heat, i)->total};
    heat_unref(heat);
    return fits;
}
