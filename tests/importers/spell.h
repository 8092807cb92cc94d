/* Spells out what an importer put into a profile, before any symbol is looked up. */
#pragma once

#include "support.h"

/* A line for each sample, in order of time: "THREAD root;leaf WEIGHT". A frame is its module, or
 * "?", then "!NAME" if it has a name or else "+ADDRESS" in hex. After that, "^" marks a return
 * address and "*" an inlined frame, and "@FILE:LINE" gives the source. */
char *spell_samples(const HlProfile *profile, HlMetricId metric);

/* A line for each thread: "PID PROCESS / TID THREAD". */
char *spell_threads(const HlProfile *profile);

/* "NAME=SAMPLES ..." */
char *spell_metrics(const HlProfile *profile);

/* "KIND ..." */
char *spell_notes(const HlProfile *profile);

/* The module with that name, which must exist. */
const HlModule *find_module(const HlProfile *profile, const char *name);

uint64_t count_samples(const HlProfile *profile);

#define assert_spelled(call, expected)                                                             \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autofree char *spelled = (call);                                                         \
        g_assert_cmpstr(spelled, ==, expected);                                                    \
    }                                                                                              \
    G_STMT_END
