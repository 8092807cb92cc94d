/* See node-marks.h. */
#include "query/node-marks.h"

#include <hotloupe/parallel.h>
#include <string.h>

typedef struct {
    HlTree tree;
    uint8_t *marks;
    const uint8_t *matches;
    HlMarkRule rule;
    const uint32_t *keys;
} Marking;

static void mark_single_nodes(void *data, HlSlice slice)
{
    const Marking self = *(const Marking *)data;
    for (HlNodeId node = MAX(slice.first, HL_ROOT + 1); node < slice.end; node++) {
        uint8_t is_match = self.matches[self.tree.function[node]];
        self.marks[node] |= self.rule == HL_MARK_OTHERS
                                ? !is_match
                                : is_match & (self.tree.parent[node] != HL_ROOT);
    }
}

static inline bool starts_subtree(const Marking *self, HlNodeId node)
{
    return self->matches[self->tree.function[node]] &&
           (self->rule != HL_MARK_CALLED_ON || self->tree.parent[node] != HL_ROOT);
}

/* The slice falls into runs of nodes that are by turns inside and outside a match's subtree. */
static void mark_subtrees(void *data, HlSlice slice)
{
    const Marking self = *(const Marking *)data;
    HlNodeId node = MAX(slice.first, HL_ROOT + 1);
    if (node >= slice.end)
        return;
    HlNodeId end = node;
    for (HlNodeId at = self.tree.parent[node]; at != HL_ROOT; at = self.tree.parent[at])
        end = starts_subtree(&self, at) ? MIN(self.tree.end[at], slice.end) : end;
    for (;;) {
        if (self.rule != HL_MARK_OUTSIDE)
            memset(self.marks + node, 1, end - node);
        for (node = end; node < slice.end && !starts_subtree(&self, node);)
            node++;
        if (self.rule == HL_MARK_OUTSIDE)
            memset(self.marks + end, 1, node - end);
        if (node == slice.end)
            return;
        end = MIN(self.tree.end[node], slice.end);
        node += self.rule == HL_MARK_BELOW;
    }
}

void hl_tree_mark_matches(const HlTree *tree, const uint8_t *matches, HlMarkRule rule,
                          uint8_t *marks)
{
    hl_run_in_slices(tree->count, hl_count_slices(tree->count),
                     rule <= HL_MARK_CALLED ? mark_single_nodes : mark_subtrees,
                     &(Marking){*tree, marks, matches, rule});
}

/* Only the first find writes, so that the parts share the cache's lines. */
static void find_some_functions(void *data, HlSlice slice)
{
    const Marking self = *(const Marking *)data;
    for (HlNodeId node = MAX(slice.first, HL_ROOT + 1); node < slice.end; node++) {
        uint8_t *is_used = &self.marks[self.tree.function[node]];
        if (!__atomic_load_n(is_used, __ATOMIC_RELAXED))
            __atomic_store_n(is_used, 1, __ATOMIC_RELAXED);
    }
}

void hl_tree_find_functions(const HlTree *tree, uint8_t *is_used)
{
    hl_run_in_slices(tree->count, hl_count_slices(tree->count), find_some_functions,
                     &(Marking){*tree, is_used});
}

static void mark_some_repeats(void *data, HlSlice slice)
{
    const Marking self = *(const Marking *)data;
    const uint32_t *keys = self.keys;
    for (HlNodeId node = MAX(slice.first, HL_ROOT + 1); node < slice.end; node++) {
        HlFunctionId own = self.tree.function[node];
        HlFunctionId above = self.tree.function[self.tree.parent[node]];
        self.marks[node] |=
            above != HL_NONE &&
            (keys ? (keys[own] != HL_NONE) & (keys[own] == keys[above]) : own == above);
    }
}

void hl_tree_mark_repeats(const HlTree *tree, const uint32_t *keys, uint8_t *marks)
{
    hl_run_in_slices(tree->count, hl_count_slices(tree->count), mark_some_repeats,
                     &(Marking){*tree, marks, .keys = keys});
}
