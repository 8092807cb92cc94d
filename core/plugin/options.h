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
};
