/* The parts of a function's name or label. */
#pragma once

#include <hotloupe/types.h>

/* The place at the end of "helper (parse.c:12)", "helper (0x1a30)" or "(anonymous:12)". */
typedef struct {
    size_t name_length; /* of what comes before it; of the whole name if there is no place */
    const char *file;   /* inside the name; never NULL */
    size_t file_length;
    uint64_t line; /* or the address, or 0 */
    uint32_t column;
} HlNamePlace;

HlNamePlace hl_name_find_place(const char *name);

/* The length without parameters, and without suffixes such as "[clone .isra.0]" or ".cold". */
size_t hl_name_measure_bare(const char *name);

/* Where the function's own qualified name starts: after a C++ return type, or at the type for which
 * a Rust method is implemented. */
const char *hl_name_skip_to_own_scope(const char *name);
