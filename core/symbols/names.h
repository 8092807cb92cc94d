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

/* The length of a token at `at` whose brackets open no list: `operator<<`, `->`. Else 0. */
size_t hl_name_measure_literal(const char *name, const char *at);

static inline bool hl_is_opening_bracket(char c)
{
    return c == '<' || c == '(' || c == '[' || c == '{';
}

/* The bracket that closes the one at `open`, or NULL. */
const char *hl_name_find_close(const char *name, const char *open);

/* Whether a compiler's suffix starts here, such as " [clone .isra.0]" or ".cold". */
bool hl_name_is_at_suffix(const char *at);

/* The name without its return type, template arguments and parameters. */
char *hl_name_dup_without_lists(const char *name);

/* Where the function's own qualified name starts: after a C++ return type, or at the type for which
 * a Rust method is implemented. */
const char *hl_name_skip_to_own_scope(const char *name);
