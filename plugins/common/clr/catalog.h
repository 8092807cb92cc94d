/* What the events of one process add to code that is mapped from another list, such as a jitdump:
 * its assembly, and the way to its IL. Unlike code.h, it answers while events still come. */
#pragma once

#include "events.h"

typedef struct ClrCatalog ClrCatalog;

/* `like` gives its modules their architecture and time. */
ClrCatalog *clr_catalog_new(HlBuilder *builder, const HlModule *like);
void clr_catalog_free(ClrCatalog *catalog);

/* Takes the events that code.h uses, in each thread's order. */
void clr_catalog_add(ClrCatalog *catalog, ClrEvent *event);

/* A body, as the other list has it. */
typedef struct {
    const char *assembly; /* as in "shop.dll" */
    HlExtent code;
    int64_t time_ns;
    bool is_precompiled; /* then no event tells of it, but only of its assembly */
} ClrListedBody;

typedef struct {
    HlModuleId module; /* or HL_NONE */
    uint32_t method;   /* as in HlBody */
    const char *tier;  /* a constant, or NULL */
} ClrOrigin;

/* Whether all that will be said of the body has come. */
bool clr_catalog_knows(ClrCatalog *catalog, const ClrListedBody *body);

/* Gives what is known, appends the body's HlBodyPlaces, and forgets it. */
ClrOrigin clr_catalog_take(ClrCatalog *catalog, const ClrListedBody *body, GArray *places);
