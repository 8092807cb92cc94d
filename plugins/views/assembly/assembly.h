/* The assembly view: a function's instructions under the headings of their blocks. */
#pragma once

#include "side-columns.h"

#include <hotloupe/hotloupe.h>

HlCodeFlags assembly_get_flags(const HlOptions *options);

/* The costs in the metrics that the options ask for. The items are the instructions, and
 * then the blocks. NULL if it is cancelled, or if memory runs out. */
SideMetrics *assembly_weigh_sides(HlCode *code, const HlOptions *options,
                                  GCancellable *cancellable);

HlTable *assembly_make_table(HlSnapshot *snapshot, const HlOptions *options,
                             GCancellable *cancellable);

/* What samples show an indirect call to have reached, as HlCallee. Empty for any other instruction.
 */
GArray *assembly_list_targets(const HlCode *code, uint32_t index);

/* A jump within the function, from its row to its block's heading. */
typedef struct {
    uint32_t from;
    uint32_t to;
    uint32_t lane; /* 0 is nearest to the code */
    bool is_back_edge;
} Arrow;

/* Gives each Arrow a lane, short ones innermost. Returns the width that they need. */
double arrows_lay_out(GArray *arrows);

/* As HlSheetSource's `draw_margin`. Those that start or end at `cursor` stand out. */
void arrows_draw(const GArray *arrows, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end,
                 uint32_t cursor);

void *assembly_create(HlView *view);
void assembly_destroy(void *state);
void assembly_update(void *state, HlChanges changes);
void assembly_draw(void *state, HlCanvas *canvas);
bool assembly_handle_event(void *state, const HlEvent *event);
void assembly_hit_test(void *state, double x, double y, HlHit *hit);
void assembly_get_focus(void *state, HlHit *hit);
void assembly_activate(void *state, const char *action);
