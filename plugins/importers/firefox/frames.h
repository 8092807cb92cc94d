/* Makes frames of the rows of a frame table, each when a stack first needs it. */
#pragma once

#include "modules.h"

typedef struct {
    const FfContext *context;
    const FfThread *thread; /* NULL for shared tables */
    const FfTables *tables;
    FfModules *modules;
    uint32_t count;
    HlFrameId *ids[2];        /* by whether it is a return address, then by row; or HL_NONE */
    HlCategoryId *categories; /* by row, once it has an id */
} FfFrames;

FfFrames *ff_frames_new(const FfContext *context, const FfThread *thread, FfModules *modules);
void ff_frames_free(FfFrames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfFrames, ff_frames_free)

/* A row without a category gets that of `caller`, the row that first calls it. Either row may be
 * out of range. */
HlFrameId ff_frames_add(FfFrames *frames, uint32_t row, uint32_t caller, bool is_return);

/* HL_NONE if it has yet to be added. */
static inline HlFrameId ff_frames_find(const FfFrames *frames, uint32_t row, bool is_return)
{
    return row < frames->count ? frames->ids[is_return][row] : HL_NONE;
}
