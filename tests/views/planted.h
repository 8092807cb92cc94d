/* Builds x86-64 assembly into a library in the test's folder, and plants samples at its labels. */
#pragma once

#include "../symbols/binaries.h"

#include <hotloupe-host/analysis.h>

typedef struct {
    const char *label; /* without ".L" */
    int64_t weight;
    const char *caller; /* the label of the call that led there, or NULL */
} Plant;

/* `plants` ends in one without a label, and they lie a millisecond apart. It skips the test and
 * returns NULL where the library cannot be built. */
HlAnalysis *analyze_planted(const char *assembly, const Plant *plants);

/* In the library that was built last. */
uint64_t find_label(const char *label);

/* Selects a function by name, which must exist. */
void select_named(HlAnalysis *analysis, const char *name);

/* Appends a function whose blocks have the labels NAME_0, NAME_1 and so on, and 5 instructions on
 * average. They form nested loops, branches and early exits, and `wildness` of them, from 0 to 1,
 * jump just anywhere. */
void append_random_function(GString *assembly, const char *name, int n_blocks, double wildness,
                            GRand *random);
