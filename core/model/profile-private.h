/* The storage behind a profile. The builder fills it in, then hands it over. */
#pragma once

#include "base/base.h"

#include <hotloupe/profile.h>

typedef struct {
    HlMetric metric; /* its columns point into the vectors once the profile is finished */
    HlVector time_ns;
    HlVector thread;
    HlVector stack; /* handles until then */
    HlVector weight;
    HlVector cpu;
} HlMetricStore;

typedef struct {
    HlCounter counter;
    HlVector time_ns;
    HlVector value;
} HlCounterStore;

struct HlProfile {
    HlStrings *strings;
    const char *format;
    char *path;
    int64_t duration_ns;
    HlVector processes;  /* HlProcess */
    HlVector threads;    /* HlThread */
    HlVector modules;    /* HlModule */
    HlVector frames;     /* HlFrame */
    HlVector stacks;     /* HlStack */
    HlVector metrics;    /* HlMetricStore */
    HlVector markers;    /* HlMarker */
    HlVector fields;     /* HlField, of all markers in the order that they were added */
    HlVector counters;   /* HlCounterStore */
    HlVector categories; /* const char *, after the built-in ones */
    HlVector notes;      /* HlNote */

    HlVector missed_binaries; /* HlModuleId: the importer asked for these in vain */
};

#define HL_N_BUILT_IN_CATEGORIES (HL_CATEGORY_RUNTIME + 1)

HlProfile *hl_profile_new(const char *format, const char *path);

/* The category of a module that the trace gives none. */
HlCategoryId hl_module_judge_category(const HlModule *module);

/* The category of a function, given that of its frame. */
HlCategoryId hl_function_judge_category(const char *name, HlCategoryId category);
