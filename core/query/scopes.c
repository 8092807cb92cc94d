/* Leads from a sample of the metric of scopes back to the scope that it is a piece of. */
#include "query/scopes.h"

#include "model/profile-private.h"
#include "query/snapshot.h"

enum {
    MAX_CLIMB = 500
};

HlMarkerId hl_find_scope(const HlSymbols *symbols, const HlSamples *samples, uint32_t index,
                         HlFunctionId function, uint32_t n_inner)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    HlFrameId frame = stacks[samples->stack[index]].frame; /* a group is in no frame */
    uint32_t n_found = 0;
    HlStackId stack = samples->stack[index];
    for (int i = 0; i < MAX_CLIMB && stack != HL_NONE && n_found <= n_inner; i++) {
        if (hl_symbols_get_chain(symbols, stacks[stack].frame, &(uint32_t){0})->function ==
            function) {
            frame = stacks[stack].frame;
            n_found++;
        }
        stack = function == HL_NONE ? HL_NONE : stacks[stack].parent;
    }
    return hl_profile_find_marker_around(profile, samples->thread[index],
                                         hl_profile_get_frame(profile, frame)->name,
                                         samples->time_ns[index], MAX(n_found, 1) - 1);
}

HlMarkerId hl_snapshot_find_scope(const HlSnapshot *snapshot, const HlSamples *samples,
                                  uint32_t index, HlNodeId node)
{
    if (!hl_metric_is_of_scopes(hl_snapshot_get_metric(snapshot)))
        return HL_NONE;
    const HlTree *tree = hl_snapshot_get_tree(snapshot);
    uint32_t n_inner = 0;
    HlNodeId below = samples->node[index];
    for (int i = 0; i < MAX_CLIMB && below > node; i++, below = tree->parent[below])
        n_inner += tree->function[below] == tree->function[node];
    return below == node
               ? hl_find_scope(snapshot->symbols, samples, index, tree->function[node], n_inner)
               : HL_NONE;
}
