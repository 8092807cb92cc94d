/* See stacks.h. Writers append the new part of each stack in one go, so most rows directly follow
 * their caller. Such a run goes to the builder as one piece, which ends where a handle is needed:
 *
 *     row      0   1   2   3   4   5
 *     caller   -   0   1   2   1   4
 *     use          B       W       W        B: a branch starts here; W: wanted
 *     pieces  [0   1] [2   3] [4   5]
 */
#include "stacks.h"

#include <glib/gi18n-lib.h>

enum {
    WANTED = 1 << 0,
    CALLS_NEXT = 1 << 1,  /* the next row, which is in use */
    CALLS_OTHER = 1 << 2, /* a later one that is */
};

enum {
    MAX_PIECE = 256,
    FIRST_VERSION_WITH_CALL_ADDRESSES = 38,
};

struct FfStacks {
    const FfContext *context;
    const FfTable *table;
    FfFrames *frames;
    uint32_t count;
    bool has_offsets;
    uint8_t *uses;
    HlStackHandle *handles;
    HlStackHandle cut; /* the root for rows whose caller is impossible; HL_NONE until needed */
};

FfStacks *ff_stacks_new(const FfContext *context, const FfThread *thread, FfModules *modules,
                        GError **error)
{
    g_autoptr(FfFrames) frames = ff_frames_new(context, thread, modules);
    const FfTable *table = frames->tables->stacks;
    uint32_t count = ff_count_cells(table, FF_FRAME);
    bool has_offsets = ff_count_cells(table, FF_PREFIX_OFFSET) > 0;
    uint32_t n_callers = ff_count_cells(table, has_offsets ? FF_PREFIX_OFFSET : FF_PREFIX);
    if ((count > 0) != (n_callers > 0)) {
        g_set_error(error, HL_ERROR, HL_ERROR_DAMAGED, _("Its stack table lacks the column “%s”."),
                    count > 0 ? "prefix" : "frame");
        return NULL;
    }
    context->import->n_false_lengths += count != n_callers;
    FfStacks *stacks = g_new(FfStacks, 1);
    *stacks = (FfStacks){.context = context,
                         .table = table,
                         .frames = g_steal_pointer(&frames),
                         .count = count,
                         .has_offsets = has_offsets,
                         .uses = g_new0(uint8_t, count),
                         .handles = g_new(HlStackHandle, count),
                         .cut = HL_NONE};
    return stacks;
}

void ff_stacks_free(FfStacks *stacks)
{
    ff_frames_free(stacks->frames);
    g_free(stacks->uses);
    g_free(stacks->handles);
    g_free(stacks);
}

void ff_stacks_want(FfStacks *stacks, uint32_t row)
{
    if (ff_check_index(stacks->context, row, stacks->count))
        stacks->uses[row] |= WANTED;
}

HlStackHandle ff_stacks_get(const FfStacks *stacks, uint32_t row)
{
    return row < stacks->count ? stacks->handles[row] : HL_NONE;
}

/* HL_NONE at a root. Any other row that is not earlier is damage, and could close a cycle. */
static inline uint32_t get_caller(const FfStacks *stacks, uint32_t row)
{
    if (!stacks->has_offsets)
        return ff_get_index(stacks->table, FF_PREFIX, row);
    uint32_t offset = ff_get_index(stacks->table, FF_PREFIX_OFFSET, row);
    return offset == 0 ? HL_NONE : offset <= row ? row - offset : FF_BAD_INDEX;
}

static HlStackHandle get_base(FfStacks *stacks, const HlStackHandle *handles, uint32_t row)
{
    uint32_t caller = get_caller(stacks, row);
    if (ff_check_index(stacks->context, caller, row))
        return handles[caller];
    if (caller == HL_NONE)
        return HL_NONE;
    if (stacks->cut == HL_NONE) {
        HlBuilder *builder = stacks->context->import->builder;
        HlFrameId frame = hl_builder_add_cut_frame(builder);
        stacks->cut = hl_builder_add_stack(builder, HL_NONE, &frame, 1, HL_ROOT_FIRST);
    }
    return stacks->cut;
}

static inline HlFrameId get_frame(const FfStacks *stacks, uint32_t row, bool is_return)
{
    uint32_t frame = ff_get_index(stacks->table, FF_FRAME, row);
    HlFrameId id = ff_frames_find(stacks->frames, frame, is_return);
    if (G_LIKELY(id != HL_NONE))
        return id;
    return ff_frames_add(stacks->frames, frame,
                         ff_get_index(stacks->table, FF_FRAME, get_caller(stacks, row)), is_return);
}

static void mark_callers(FfStacks *stacks)
{
    for (uint32_t row = stacks->count; row-- > 0;) {
        uint32_t caller = get_caller(stacks, row);
        if (stacks->uses[row] && caller < row)
            stacks->uses[caller] |= caller == row - 1 ? CALLS_NEXT : CALLS_OTHER;
    }
}

static void build_in_pieces(FfStacks *stacks)
{
    HlBuilder *builder = stacks->context->import->builder;
    HlFrameId piece[MAX_PIECE];
    size_t length = 0;
    for (uint32_t row = 0; row < stacks->count; row++) {
        if (!stacks->uses[row])
            continue;
        piece[length++] = get_frame(stacks, row, false);
        if (stacks->uses[row] == CALLS_NEXT && length < MAX_PIECE)
            continue;
        HlStackHandle base = get_base(stacks, stacks->handles, row + 1 - (uint32_t)length);
        stacks->handles[row] = hl_builder_add_stack(builder, base, piece, length, HL_ROOT_FIRST);
        length = 0;
    }
}

/* Where callers have the address after their call, a row is one frame as a leaf and another as a
 * caller. */
static void build_with_return_addresses(FfStacks *stacks)
{
    HlBuilder *builder = stacks->context->import->builder;
    g_autofree HlStackHandle *callers = g_new(HlStackHandle, stacks->count);
    for (uint32_t row = 0; row < stacks->count; row++) {
        HlStackHandle base = stacks->uses[row] ? get_base(stacks, callers, row) : HL_NONE;
        if (stacks->uses[row] & WANTED) {
            HlFrameId frame = get_frame(stacks, row, false);
            stacks->handles[row] = hl_builder_add_stack(builder, base, &frame, 1, HL_ROOT_FIRST);
        }
        if (stacks->uses[row] & (CALLS_NEXT | CALLS_OTHER)) {
            HlFrameId frame = get_frame(stacks, row, true);
            callers[row] = hl_builder_add_stack(builder, base, &frame, 1, HL_ROOT_FIRST);
        }
    }
}

void ff_stacks_build(FfStacks *stacks)
{
    const FfImport *import = stacks->context->import;
    mark_callers(stacks);
    if (import->is_gecko || import->meta->processed_version < FIRST_VERSION_WITH_CALL_ADDRESSES)
        build_with_return_addresses(stacks);
    else
        build_in_pieces(stacks);
}
