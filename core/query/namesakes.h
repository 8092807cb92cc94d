/* Pairs the functions of one name that two runs have. Lines move when code is edited, so they are
 * paired by their file and then by their order in it. */
#pragma once

#include <hotloupe/symbols.h>

/* A function of one run, as pairing sees it. */
typedef struct {
    HlFunctionId id;
    HlFunctionId partner; /* in the other run, or HL_NONE */
    const char *file;     /* "" if it is unknown */
    uint64_t line;        /* or without a file, its address */
    uint32_t column;
    bool has_place_in_name; /* as an export or a script's profile has */
    bool has_namesakes;     /* in its own module */
    const char *build_id;   /* of its module, or NULL */
    double weight;
    bool may_be_renamed; /* by the compiler, as an instance, a clone or a lambda may */
    bool cannot_move;    /* pairing has found that the places around it have stayed */
} HlCandidateFunction;

/* Both hold pointers to HlCandidateFunction without partners, and are rearranged. */
void hl_pair_namesakes(GPtrArray *ours, GPtrArray *theirs);
