/* Chains: calls through others' code that do not branch, and runs of frames without symbols. A view
 * of call paths draws each as one thin row, so that the user's own code is in sight. What the
 * frames of a chain call comes under that row, and no number changes.
 *
 * A view takes part by listing HL_ALL_FRAMES_OPTION. The host then keeps what is selected, found
 * or opened out of chains, and reports each change of that as HL_CHANGE_OPTIONS. Trees and lanes
 * that the host draws need nothing more. Printed tables have no chains. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

/* The host translates its words. */
#define HL_ALL_FRAMES_OPTION                                                                       \
    &(const HlOption)                                                                              \
    {                                                                                              \
        sizeof(HlOption), "all-frames", HL_N_("All Frames"), HL_OPTION_SWITCH,                     \
            .description = HL_N_("Draw each frame of a chain of library calls")                    \
    }

/* Which frames may be in a chain. It never changes, and any thread may use it. */
typedef struct HlChains HlChains;

/* NULL if the options allow no chains. The functions below take that too. */
HL_API HlChains *hl_chains_new(HlSnapshot *snapshot, const HlOptions *options);
HL_API void hl_chains_free(HlChains *chains);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlChains, hl_chains_free)

/* A box or a row. */
typedef struct {
    HlFunctionId function; /* or HL_NONE */
    int64_t weight;
} HlChainLink;

/* Whether `next` continues a chain. `end` has the function that the chain so far ends in, and the
 * weight of its first frame. */
HL_API bool hl_chains_continue(const HlChains *chains, HlChainLink end, HlChainLink next);

/* These take the HlFunctionId of one chain, from its first frame on. */

/* Lines for a tooltip. */
HL_API char *hl_chain_dup_detail(const HlSnapshot *snapshot, const GArray *functions);

/* In the place of a box. Of `style`, only those of a comparison count. `value` may be NULL. */
HL_API void hl_canvas_draw_chain(HlCanvas *canvas, HlRect rect, const HlSnapshot *snapshot,
                                 const GArray *functions, HlBoxStyle style, const char *value);

/* Shows these frames one by one, wherever they are, until the action "zoom-fit". */
HL_API void hl_view_open_chain(HlView *view, const GArray *functions);

G_END_DECLS
