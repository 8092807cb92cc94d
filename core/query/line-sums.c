/* See line-sums.h. There are two ways through the stacks. Where many samples share each, one walk
 * goes depth first through all of them. Where there are more stacks than samples, it is quicker to
 * go up from each sample, on all processors and with no table of stacks. */
#include "query/line-sums.h"

#include "base/base.h"

#include <hotloupe-host/profile.h>
#include <hotloupe/parallel.h>

enum {
    STACKS_PER_SAMPLE = 2, /* from which it pays to go up */
    DEEPEST_CLIMB = 512,   /* past this, going up could take the square of the time */
    N_CLIMBERS = 64,
    STEPS_PER_CLIMB = 32, /* for choosing a number of threads */
};

static const HlCharge outside = {HL_OUTSIDE_ROW, HL_NONE, HL_NONE, HL_NO_COST};

static inline HlCharge pass_link(HlCharge to, const HlLineLink *link)
{
    if (link->row != HL_NONE)
        return (HlCharge){link->row,  link->function, link->row == to.row ? to.callee : HL_NONE,
                          HL_NO_COST, false,          link->is_shared};
    to.callee = to.callee == HL_NONE || to.row == HL_OUTSIDE_ROW ? link->function : to.callee;
    to.cost = to.cost == HL_NO_COST ? link->cost : to.cost;
    to.is_in_library = true;
    return to;
}

static inline const HlLineLink *get_links(const HlLineLinks *links, HlFrameId frame,
                                          const HlLineLink **end)
{
    *end = links->links + links->first_links[frame + 1];
    return links->links + links->first_links[frame];
}

static inline void add_charge(const HlLineSums *sums, HlCharge to, int64_t weight)
{
    if (!to.is_in_library && !to.is_shared) {
        sums->own[to.row] += weight;
        return;
    }
    HlChargeSum *sum =
        hl_keyed_table_ensure(sums->charges,
                              HL_ROW_KEY((uint64_t)to.row << 32 | to.function,
                                         to.is_in_library ? to.callee : HL_NONE, to.cost),
                              sizeof *sum);
    sum->charge = to;
    sum->weight += weight;
}

/* --- Depth first --- */

/* Each stack's first child and next sibling, among those that lead to a sample. Both are ids
 * plus 1. */
typedef struct {
    int64_t weight;
    uint32_t child;
    uint32_t sibling;
} Branch;

typedef struct {
    HlStackId stack;
    HlCharge charge;
    int64_t weight_before; /* of all that the walk had passed when it came here */
} Level;

typedef struct {
    const HlLineLinks *links;
    const HlStack *stacks;
    const HlLineSums *sums;
    uint32_t *n_on_stack; /* by row */
    int64_t passed;
} Walk;

static Level enter(Walk *self, HlStackId stack, HlCharge to, int64_t weight)
{
    const HlLineLink *end = NULL;
    for (const HlLineLink *link = get_links(self->links, self->stacks[stack].frame, &end);
         link < end; link++) {
        to = pass_link(to, link);
        if (link->row != HL_NONE)
            self->n_on_stack[link->row]++;
    }
    if (weight > 0)
        add_charge(self->sums, to, weight);
    self->passed += weight;
    return (Level){stack, to, self->passed - weight};
}

/* Under recursion, only a line's outermost call adds to its total. */
static void leave(Walk *self, const Level *level)
{
    const HlLineLink *end = NULL;
    for (const HlLineLink *link = get_links(self->links, self->stacks[level->stack].frame, &end);
         link < end; link++) {
        if (link->row != HL_NONE && --self->n_on_stack[link->row] == 0)
            self->sums->totals[link->row] += self->passed - level->weight_before;
    }
}

/* Returns the first root, as an id plus 1. */
static uint32_t link_branches(Branch *branches, const HlProfile *profile, const HlSamples *samples)
{
    const HlStack *stacks = hl_profile_get_stacks(profile);
    for (uint32_t i = 0; i < samples->count; i++)
        branches[samples->stack[i]].weight += samples->weight[i];
    uint32_t root = 0;
    for (HlStackId id = hl_profile_count_stacks(profile); id-- > 0;) {
        if (branches[id].weight == 0 && branches[id].child == 0)
            continue;
        uint32_t *first = stacks[id].parent == HL_NONE ? &root : &branches[stacks[id].parent].child;
        branches[id].sibling = *first;
        *first = id + 1;
    }
    return root;
}

static bool walk_depth_first(const HlLineLinks *links, const HlSamples *samples,
                             const HlLineSums *sums)
{
    g_autofree Branch *branches = HL_TRY_ZEROES(Branch, hl_profile_count_stacks(links->profile));
    g_autofree uint32_t *n_on_stack = g_new0(uint32_t, links->n_rows);
    if (!branches)
        return false;
    Walk walk = {links, hl_profile_get_stacks(links->profile), sums, n_on_stack};
    HlVector levels = {0};
    uint32_t next = link_branches(branches, links->profile, samples);
    while (next > 0 || levels.count > 0) {
        if (next == 0) {
            const Level *level = &HL_AT(&levels, Level, --levels.count);
            leave(&walk, level);
            next = branches[level->stack].sibling;
            continue;
        }
        Level *level = HL_PUSH(&levels, Level);
        if (!level)
            break;
        *level = enter(&walk, next - 1, levels.count > 1 ? level[-1].charge : outside,
                       branches[next - 1].weight);
        next = branches[next - 1].child;
    }
    hl_vector_clear(&levels);
    return next == 0;
}

/* --- Up from each sample --- */

/* In place of a frame's one row, if it has several. */
#define MANY_ROWS (HL_NONE - 1)

typedef struct {
    const HlLineLinks *links;
    const HlSamples *samples;
    const uint32_t *frame_rows; /* HL_OUTSIDE_ROW for a frame that has none */
    const HlLineSums *sums;     /* for each slice */
    int is_too_deep;            /* atomic */
} Climb;

typedef struct {
    HlStackId at;
    uint32_t depth;
    HlFrameId frames[DEEPEST_CLIMB]; /* from the leaf */
} Climber;

/* The weight that a row has in all, and the last sample that has added to it, plus 1. */
typedef struct {
    int64_t total;
    uint32_t sample;
} Tally;

/* All take one step in turn, so that their cache misses overlap and nothing branches. */
static bool climb(const HlStack *stacks, Climber *climbers, uint32_t count)
{
    Climber *left[N_CLIMBERS];
    for (uint32_t i = 0; i < count; i++)
        left[i] = &climbers[i];
    for (uint32_t depth = 0; count > 0 && depth < DEEPEST_CLIMB; depth++) {
        uint32_t n_left = 0;
        for (uint32_t i = 0; i < count; i++) {
            Climber *self = left[n_left] = left[i];
            HlStack stack = stacks[self->at];
            self->frames[depth] = stack.frame;
            self->at = stack.parent;
            self->depth = depth + 1;
            __builtin_prefetch(&stacks[stack.parent == HL_NONE ? 0 : stack.parent]);
            n_left += stack.parent != HL_NONE;
        }
        count = n_left;
    }
    return count == 0;
}

/* The frames that lie above one with another line make no difference. */
static inline HlCharge find_charge(const Climb *self, const Climber *path)
{
    uint32_t top = 0;
    for (uint32_t own = HL_OUTSIDE_ROW; top + 1 < path->depth; top++) {
        uint32_t row = self->frame_rows[path->frames[top]];
        if (row == MANY_ROWS || (row != own && row != HL_OUTSIDE_ROW && own != HL_OUTSIDE_ROW))
            break;
        own = row == HL_OUTSIDE_ROW ? own : row;
    }
    HlCharge to = outside;
    for (uint32_t i = top + 1; i-- > 0;) {
        const HlLineLink *end = NULL;
        for (const HlLineLink *link = get_links(self->links, path->frames[i], &end); link < end;
             link++)
            to = pass_link(to, link);
    }
    return to;
}

static inline void add_total(Tally *tally, uint32_t sample, int64_t weight)
{
    tally->total += tally->sample == sample ? 0 : weight;
    tally->sample = sample;
}

static inline void add_totals(const Climb *self, const Climber *path, Tally *tallies,
                              uint32_t index)
{
    const uint32_t *frame_rows = self->frame_rows;
    int64_t weight = self->samples->weight[index];
    for (const HlFrameId *frame = path->frames, *last = frame + path->depth; frame < last;
         frame++) {
        if (G_LIKELY(frame_rows[*frame] != MANY_ROWS)) {
            add_total(&tallies[frame_rows[*frame]], index + 1, weight);
            continue;
        }
        const HlLineLink *end = NULL;
        for (const HlLineLink *link = get_links(self->links, *frame, &end); link < end; link++)
            add_total(&tallies[link->row == HL_NONE ? HL_OUTSIDE_ROW : link->row], index + 1,
                      weight);
    }
}

static void climb_slice(void *data, HlSlice slice)
{
    Climb *self = data;
    const HlStack *stacks = hl_profile_get_stacks(self->links->profile);
    const HlLineSums *sums = &self->sums[slice.index];
    g_autofree Tally *tallies = g_new0(Tally, self->links->n_rows);
    g_autofree Climber *climbers = g_new(Climber, N_CLIMBERS);
    for (uint32_t first = slice.first; first < slice.end; first += N_CLIMBERS) {
        uint32_t count = MIN(slice.end - first, N_CLIMBERS);
        for (uint32_t i = 0; i < count; i++) {
            climbers[i].at = self->samples->stack[first + i];
            __builtin_prefetch(
                &stacks[self->samples->stack[MIN(first + i + N_CLIMBERS, slice.end - 1)]]);
        }
        if (!climb(stacks, climbers, count)) {
            g_atomic_int_set(&self->is_too_deep, true);
            return;
        }
        for (uint32_t i = 0; i < count; i++) {
            add_totals(self, &climbers[i], tallies, first + i);
            if (self->samples->weight[first + i] > 0)
                add_charge(sums, find_charge(self, &climbers[i]), self->samples->weight[first + i]);
        }
    }
    for (uint32_t row = HL_OUTSIDE_ROW + 1; row < self->links->n_rows; row++)
        sums->totals[row] = tallies[row].total;
}

static uint32_t *list_frame_rows(const HlLineLinks *links)
{
    uint32_t *rows = g_new0(uint32_t, hl_profile_count_frames(links->profile) + 1);
    for (HlFrameId frame = 0; frame < hl_profile_count_frames(links->profile); frame++) {
        const HlLineLink *end = NULL;
        for (const HlLineLink *link = get_links(links, frame, &end); link < end; link++) {
            if (link->row != HL_NONE && link->row != rows[frame])
                rows[frame] = rows[frame] == HL_OUTSIDE_ROW ? link->row : MANY_ROWS;
        }
    }
    return rows;
}

/* --- Either --- */

static void sums_clear(void *data)
{
    HlLineSums *sums = data;
    g_free(sums->totals);
    g_free(sums->own);
    g_hash_table_unref(sums->charges);
}

static const HlLineSums *start_sums(GArray *all, guint count, uint32_t n_rows)
{
    g_array_set_size(all, 0);
    while (all->len < count)
        g_array_append_vals(all,
                            &(HlLineSums){g_new0(int64_t, n_rows), g_new0(int64_t, n_rows),
                                          hl_keyed_table_new(NULL)},
                            1);
    return (const void *)all->data;
}

GArray *hl_line_sums_new(const HlLineLinks *links, const HlSamples *samples)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(HlLineSums));
    g_array_set_clear_func(all, sums_clear);
    if (samples->count < hl_profile_count_stacks(links->profile) / STACKS_PER_SAMPLE) {
        g_autofree uint32_t *frame_rows = list_frame_rows(links);
        guint n_slices =
            hl_count_slices(MIN(samples->count, UINT32_MAX / STEPS_PER_CLIMB) * STEPS_PER_CLIMB);
        Climb work = {links, samples, frame_rows, start_sums(all, n_slices, links->n_rows)};
        hl_run_in_slices(samples->count, n_slices, climb_slice, &work);
        if (!work.is_too_deep)
            return g_steal_pointer(&all);
    }
    return walk_depth_first(links, samples, start_sums(all, 1, links->n_rows))
               ? g_steal_pointer(&all)
               : NULL;
}
