/* Passes that give each node of a call tree a mark of 0 or 1, by its function and its callers'. */
#pragma once

#include <hotloupe/snapshot.h>

typedef enum {
    HL_MARK_OTHERS,    /* the nodes that do not match */
    HL_MARK_CALLED,    /* those that match, but for outermost ones */
    HL_MARK_INSIDE,    /* those that match, with all below them */
    HL_MARK_CALLED_ON, /* the same, but outermost nodes never match */
    HL_MARK_BELOW,     /* those with a match among their callers */
    HL_MARK_OUTSIDE,   /* those with no match on their path */
} HlMarkRule;

/* `matches` has 0 or 1 for each function. Both of these only set marks, and never the root's. */
void hl_tree_mark_matches(const HlTree *tree, const uint8_t *matches, HlMarkRule rule,
                          uint8_t *marks);

/* A byte for each function, which is set to 1 if any node has it. */
void hl_tree_find_functions(const HlTree *tree, uint8_t *is_used);

/* Marks each node whose function has the key of its caller's. A function's key is itself if `keys`
 * is NULL, and HL_NONE equals nothing. */
void hl_tree_mark_repeats(const HlTree *tree, const uint32_t *keys, uint8_t *marks);
