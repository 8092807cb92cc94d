/* The options that a plugin declares: their choices and their values. */
#pragma once

#include <hotloupe-host/view.h>

struct HlOptions {
    const HlComponent *component;
    GHashTable *values;    /* key -> value; never changed */
    HlFunctionId function; /* the selection that a view follows */
    GArray *path;          /* or NULL */
    HlCodeScope scope;
    HlMarkerId marker;
    HlEventId event;
    uint32_t row_limit; /* or 0 */

    /* What chains may not hold. */
    HlFunctionId revealed; /* for the selection; or HL_NONE */
    GArray *opened;        /* HlFunctionId, or NULL; never changed */
};

/* A copy, whose other members the caller may change before anyone else sees it. */
HlOptions *hl_options_copy(const HlOptions *options);
