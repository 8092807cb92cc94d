/* Cuts a listing into basic blocks, and finds their dominators and natural loops. */
#include "code/code-private.h"

static HlInstruction *get_instruction(const HlListing *self, uint32_t index)
{
    return &g_array_index(self->instructions, HlInstruction, index);
}

static HlBlock *get_block(const HlListing *self, uint32_t index)
{
    return &g_array_index(self->blocks, HlBlock, index);
}

static HlLoop *get_loop(const HlListing *self, uint32_t index)
{
    return &g_array_index(self->loops, HlLoop, index);
}

/* --- Blocks --- */

/* Code follows such a call all the same, and an edge to it could close a loop that is none. */
static bool never_returns(const char *name)
{
    static const char *const patterns[] = {
        "abort",
        "exit",
        "_exit",
        "__assert_fail",
        "__stack_chk_fail",
        "__cxa_throw",
        "__cxa_rethrow",
        "_Unwind_Resume",
        "_CxxThrowException",
        "longjmp",
        "std::__throw_*",
        "std::terminate*",
        "core::panicking::*",
    };
    g_autofree char *bare = g_strndup(name, strcspn(name, "@"));
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (*bare == *patterns[i] && g_pattern_match_simple(patterns[i], bare))
            return true;
    }
    return false;
}

static bool goes_on(const HlListing *self, uint32_t index)
{
    const HlInstruction *at = get_instruction(self, index);
    if (index + 1 == self->instructions->len || at[1].address != at->address + at->length)
        return false;
    if (at->kind == HL_INSTRUCTION_CALL)
        return !at->target_name || !never_returns(at->target_name);
    return at->kind < HL_INSTRUCTION_JUMP || at->kind == HL_INSTRUCTION_DATA;
}

static uint32_t find_jump_target(const HlListing *self, const HlInstruction *jump)
{
    return jump->target && jump->kind != HL_INSTRUCTION_CALL ? hl_listing_find(self, jump->target)
                                                             : HL_NONE;
}

static void cut_blocks(HlListing *self)
{
    uint32_t count = self->instructions->len;
    g_autofree bool *starts = g_new0(bool, count + 2);
    for (guint i = 0; i < self->ranges->len; i++)
        starts[MIN(hl_listing_find(self, g_array_index(self->ranges, HlAddressRange, i).start),
                   count)] = true;
    for (guint i = 0; i < self->table_jumps->len; i++)
        starts[MIN(hl_listing_find(self, g_array_index(self->table_jumps, HlJump, i).to), count)] =
            true;
    for (uint32_t i = 0; i < count; i++) {
        const HlInstruction *at = get_instruction(self, i);
        bool is_in_padding = i + 1 < count && (at->flags & at[1].flags & HL_INSTRUCTION_PADDING);
        starts[MIN(find_jump_target(self, at), count)] = true;
        starts[i + 1] |= at->kind == HL_INSTRUCTION_BRANCH || (!goes_on(self, i) && !is_in_padding);
    }
    for (uint32_t i = 0; i < count; i++) {
        HlBlock block = {sizeof block, i, .dominator = HL_NONE, .loop = HL_NONE};
        if (i == 0 || starts[i])
            g_array_append_val(self->blocks, block);
        get_instruction(self, i)->block = self->blocks->len - 1;
        get_block(self, self->blocks->len - 1)->end = i + 1;
    }
}

/* `linked_from` holds, for each block, one more than the last block that was given an edge to it.
 */
static void add_edge(HlListing *self, uint32_t from, uint32_t instruction, uint32_t *linked_from)
{
    uint32_t to = instruction == HL_NONE ? HL_NONE : get_instruction(self, instruction)->block;
    if (to != HL_NONE && linked_from[to] != from + 1) {
        linked_from[to] = from + 1;
        g_array_append_val(self->successors, to);
        get_block(self, from)->n_successors++;
    }
}

static void link_blocks(HlListing *self)
{
    g_autofree uint32_t *linked_from = g_new0(uint32_t, self->blocks->len + 1);
    for (guint i = 0; i < self->instructions->len; i++) {
        uint32_t target = find_jump_target(self, get_instruction(self, i));
        get_instruction(self, i)->target_block =
            target == HL_NONE ? HL_NONE : get_instruction(self, target)->block;
    }
    const GArray *jumps = self->table_jumps;
    for (guint index = 0, next_jump = 0; index < self->blocks->len; index++) {
        HlBlock *block = get_block(self, index);
        const HlInstruction *last = get_instruction(self, block->end - 1);
        add_edge(self, index, find_jump_target(self, last), linked_from);
        for (; next_jump < jumps->len && g_array_index(jumps, HlJump, next_jump).from < block->end;
             next_jump++)
            add_edge(self, index, hl_listing_find(self, g_array_index(jumps, HlJump, next_jump).to),
                     linked_from);
        if (goes_on(self, block->end - 1))
            add_edge(self, index, block->end, linked_from);
        bool leaves = last->kind == HL_INSTRUCTION_BRANCH && last->target_block == HL_NONE;
        if (block->n_successors == 0 && last->kind == HL_INSTRUCTION_JUMP &&
            (last->flags & HL_INSTRUCTION_INDIRECT) && !last->target_name)
            block->flags |= HL_BLOCK_UNRESOLVED;
        else if (block->n_successors == 0 || leaves)
            block->flags |= HL_BLOCK_EXIT;
    }
    const uint32_t *successors = (const void *)self->successors->data;
    for (guint index = 0, used = 0; index < self->blocks->len && successors; index++) {
        get_block(self, index)->successors = successors + used;
        used += get_block(self, index)->n_successors;
    }
}

/* --- Dominators ---
 *
 * Blocks that the entry does not reach, such as those that catch an exception, make regions with
 * roots of their own. Edges between regions do not count, or they would hide the entry's loops. */

typedef struct {
    HlListing *listing;
    uint32_t *region;   /* its root, or HL_NONE */
    uint32_t *finished; /* a block's place in postorder */
    GArray *postorder;
    uint32_t *first_predecessor; /* for each block, and one past the last */
    uint32_t *predecessors;
} Graph;

static void explore(Graph *graph, uint32_t root)
{
    typedef struct {
        uint32_t block;
        uint32_t next;
    } Visit;
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_append_vals(stack, &(Visit){root, 0}, 1);
    graph->region[root] = root;
    while (stack->len > 0) {
        Visit *visit = &g_array_index(stack, Visit, stack->len - 1);
        const HlBlock *block = get_block(graph->listing, visit->block);
        if (visit->next == block->n_successors) {
            graph->finished[visit->block] = graph->postorder->len;
            g_array_append_val(graph->postorder, visit->block);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        uint32_t next = block->successors[visit->next++];
        if (graph->region[next] == HL_NONE) {
            graph->region[next] = root;
            g_array_append_vals(stack, &(Visit){next, 0}, 1);
        }
    }
}

static bool is_filler(const HlListing *self, const HlBlock *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        const HlInstruction *at = get_instruction(self, i);
        if (at->kind != HL_INSTRUCTION_DATA && !(at->flags & HL_INSTRUCTION_PADDING))
            return false;
    }
    return true;
}

/* Of a split function's parts, the largest is taken to have the entry. */
static uint32_t find_entry(const HlListing *self)
{
    HlAddressRange largest = {0, 0};
    for (guint i = 0; i < self->ranges->len; i++) {
        HlAddressRange range = g_array_index(self->ranges, HlAddressRange, i);
        largest = range.end - range.start > largest.end - largest.start ? range : largest;
    }
    uint32_t first = hl_listing_find(self, largest.start);
    return first == HL_NONE ? 0 : get_instruction(self, first)->block;
}

static void explore_all(Graph *graph)
{
    HlListing *self = graph->listing;
    get_block(self, find_entry(self))->flags |= HL_BLOCK_ENTRY;
    explore(graph, find_entry(self));
    for (uint32_t index = 0; index < self->blocks->len; index++) {
        if (graph->region[index] == HL_NONE && !is_filler(self, get_block(self, index)))
            explore(graph, index);
    }
    for (uint32_t index = 0; index < self->blocks->len; index++) {
        if (graph->region[index] == HL_NONE) {
            get_block(self, index)->flags = HL_BLOCK_FILLER;
            get_block(self, index)->n_successors = 0;
        }
    }
}

static void list_predecessors(Graph *graph)
{
    const HlListing *self = graph->listing;
    uint32_t *first = graph->first_predecessor;
    for (int is_filling = 0; is_filling < 2; is_filling++) {
        for (uint32_t from = 0; from < self->blocks->len; from++) {
            for (uint32_t i = 0; i < get_block(self, from)->n_successors; i++) {
                uint32_t to = get_block(self, from)->successors[i];
                if (graph->region[to] == graph->region[from] && is_filling)
                    graph->predecessors[--first[to]] = from;
                else if (graph->region[to] == graph->region[from])
                    first[to]++;
            }
        }
        for (uint32_t index = 0; !is_filling && index < self->blocks->len; index++)
            first[index + 1] += first[index];
    }
}

/* The nearest block that dominates both, as far as is known. */
static uint32_t meet(const Graph *graph, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *lower = graph->finished[a] < graph->finished[b] ? &a : &b;
        *lower = get_block(graph->listing, *lower)->dominator;
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(const Graph *graph)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (guint place = graph->postorder->len; place-- > 0;) {
            uint32_t index = g_array_index(graph->postorder, uint32_t, place);
            uint32_t dominator = HL_NONE;
            for (uint32_t i = graph->first_predecessor[index];
                 i < graph->first_predecessor[index + 1] && graph->region[index] != index; i++) {
                uint32_t from = graph->predecessors[i];
                if (graph->region[from] == from ||
                    get_block(graph->listing, from)->dominator != HL_NONE)
                    dominator = dominator == HL_NONE ? from : meet(graph, dominator, from);
            }
            changed |= get_block(graph->listing, index)->dominator != dominator;
            get_block(graph->listing, index)->dominator = dominator;
        }
    }
}

/* --- Loops --- */

static bool dominates(const Graph *graph, uint32_t a, uint32_t b)
{
    while (graph->finished[b] < graph->finished[a])
        b = get_block(graph->listing, b)->dominator;
    return a == b;
}

static void push_predecessors(const Graph *graph, uint32_t block, GArray *waiting)
{
    uint32_t first = graph->first_predecessor[block];
    g_array_append_vals(waiting, graph->predecessors + first,
                        graph->first_predecessor[block + 1] - first);
}

/* Walks back from the latches. Inner loops are known already, and are passed at their headers. */
static void fill_loop(const Graph *graph, uint32_t loop, GArray *waiting)
{
    const HlListing *self = graph->listing;
    get_block(self, get_loop(self, loop)->header)->loop = loop;
    while (waiting->len > 0) {
        uint32_t index = g_array_index(waiting, uint32_t, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        uint32_t outermost = get_block(self, index)->loop;
        while (outermost != HL_NONE && get_loop(self, outermost)->parent != HL_NONE)
            outermost = get_loop(self, outermost)->parent;
        if (outermost == HL_NONE) {
            get_block(self, index)->loop = loop;
            push_predecessors(graph, index, waiting);
        } else if (outermost != loop) {
            get_loop(self, outermost)->parent = loop;
            push_predecessors(graph, get_loop(self, outermost)->header, waiting);
        }
    }
}

static void find_loops(const Graph *graph)
{
    const HlListing *self = graph->listing;
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint place = 0; place < graph->postorder->len; place++) {
        HlLoop loop = {sizeof loop, g_array_index(graph->postorder, uint32_t, place), HL_NONE};
        for (uint32_t i = graph->first_predecessor[loop.header];
             i < graph->first_predecessor[loop.header + 1]; i++) {
            if (dominates(graph, loop.header, graph->predecessors[i])) {
                g_array_append_val(waiting, graph->predecessors[i]);
                loop.latch = MAX(loop.latch, graph->predecessors[i]);
            }
        }
        if (waiting->len > 0)
            fill_loop(graph, g_array_append_val(self->loops, loop)->len - 1, waiting);
    }
    for (guint i = 0; i < self->instructions->len; i++) {
        uint32_t loop = get_block(self, get_instruction(self, i)->block)->loop;
        if (loop != HL_NONE && (get_instruction(self, i)->flags & HL_INSTRUCTION_VECTOR))
            get_loop(self, loop)->is_vector = true;
    }
    for (guint i = 0; i < self->loops->len; i++) {
        if (get_loop(self, i)->parent != HL_NONE)
            get_loop(self, get_loop(self, i)->parent)->is_vector |= get_loop(self, i)->is_vector;
    }
    for (guint i = self->loops->len; i-- > 0;) {
        HlLoop *loop = get_loop(self, i);
        loop->depth = loop->parent == HL_NONE ? 1 : get_loop(self, loop->parent)->depth + 1;
    }
}

void hl_listing_build_graph(HlListing *listing)
{
    cut_blocks(listing);
    uint32_t count = listing->blocks->len;
    if (count == 0)
        return;
    link_blocks(listing);
    g_autofree uint32_t *region = memset(g_new(uint32_t, count), 0xff, count * sizeof *region);
    g_autofree uint32_t *finished = g_new0(uint32_t, count);
    g_autofree uint32_t *first_predecessor = g_new0(uint32_t, count + 1);
    g_autofree uint32_t *predecessors = g_new0(uint32_t, listing->successors->len + 1);
    g_autoptr(GArray) postorder = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Graph graph = {listing, region, finished, postorder, first_predecessor, predecessors};
    explore_all(&graph);
    list_predecessors(&graph);
    find_dominators(&graph);
    find_loops(&graph);
}
