/* Numbers the distinct paths of a tree as they arrive: each row is a parent row and a key.
 *
 * A new path's rows are appended together, so most rows directly follow their parent. Those are
 * found by looking at the next row, which is already in the cache. Only the first row of each
 * branch is hashed, so a path costs a few cache misses however deep it is:
 *
 *     paths    A B C D      rows   0 A   1 B   2 C   3 D   4 E   5 F
 *              A B E F      parent  -     0     1     2     1     4
 *                           hashed                          (1, E)
 */
#pragma once

#include "base/base.h"

typedef struct {
    uint32_t parent; /* HL_NONE at the top */
    uint32_t key;
} HlTrieRow;

/* All zeroes is an empty trie. */
typedef struct {
    HlVector rows;
    struct HlTrieBranch *branches;
    size_t n_branches;
    int branch_bits;
    bool failed; /* memory ran out, and row numbers mean nothing */
} HlTrie;

uint32_t hl_trie_branch(HlTrie *trie, uint32_t parent, uint32_t key);

/* The row for `key` under `parent`, added if it is new. */
static inline uint32_t hl_trie_step(HlTrie *trie, uint32_t parent, uint32_t key)
{
    uint32_t next = parent + 1; /* HL_NONE wraps to row 0 */
    HlTrieRow *rows = trie->rows.data;
    if (next < trie->rows.count) {
        if (rows[next].parent == parent && rows[next].key == key)
            return next;
    } else if (next < trie->rows.capacity) {
        rows[trie->rows.count++] = (HlTrieRow){parent, key};
        return next;
    }
    return hl_trie_branch(trie, parent, key);
}

/* Frees the index and leaves the rows, to which nothing more can be added. */
void hl_trie_seal(HlTrie *trie);
