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

/* Row 0 is never hashed, so a zeroed slot is free. */
typedef struct {
    HlTrieRow path;
    uint32_t row;
} HlTrieBranch;

/* All zeroes is an empty trie. */
typedef struct {
    HlVector rows;
    HlTrieBranch *branches;
    size_t n_branches;
    int branch_bits;
    bool failed; /* memory ran out, and row numbers mean nothing */
} HlTrie;

/* Prepares an empty trie for a number of steps, of which at most half may turn out to be new, and
 * for about this many branches. */
void hl_trie_expect(HlTrie *trie, uint32_t n_steps, uint32_t n_branches);

/* Empties it, and makes room for so many rows that no step up to those can fail. */
bool hl_trie_restart(HlTrie *trie, uint32_t n_rows);

uint32_t hl_trie_branch(HlTrie *trie, uint32_t parent, uint32_t key);

static inline size_t hl_trie_hash(HlTrieRow path, int bits)
{
    return hl_hash_mix((uint64_t)path.key << 32 | path.parent) >> (64 - bits);
}

/* Whether the row after `parent` is its child for `key`. HL_NONE wraps to row 0. */
static inline bool hl_trie_continues(const HlTrie *trie, uint32_t parent, uint32_t key)
{
    const HlTrieRow *rows = trie->rows.data;
    uint32_t next = parent + 1;
    return next < trie->rows.count && rows[next].parent == parent && rows[next].key == key;
}

/* The row for `key` under `parent`, added if it is new. */
static inline uint32_t hl_trie_step(HlTrie *trie, uint32_t parent, uint32_t key)
{
    uint32_t next = parent + 1;
    if (next == trie->rows.count && next < trie->rows.capacity) {
        HL_AT(&trie->rows, HlTrieRow, trie->rows.count++) = (HlTrieRow){parent, key};
        return next;
    }
    return hl_trie_continues(trie, parent, key) ? next : hl_trie_branch(trie, parent, key);
}

/* Even those few misses are most of the time, so callers ask for the memory ahead of a step.
 * Unless these are inlined at once, GCC finds that they have no effect and drops them. */
G_ALWAYS_INLINE static inline void hl_trie_prefetch_rows(const HlTrie *trie, uint32_t parent)
{
    if (parent + 1 < trie->rows.count)
        __builtin_prefetch(&HL_AT(&trie->rows, HlTrieRow, parent + 1));
}

G_ALWAYS_INLINE static inline void hl_trie_prefetch_branch(const HlTrie *trie, uint32_t parent,
                                                           uint32_t key)
{
    if (trie->branches)
        __builtin_prefetch(
            &trie->branches[hl_trie_hash((HlTrieRow){parent, key}, trie->branch_bits)]);
}

/* Frees the index and leaves the rows, to which nothing more can be added. */
void hl_trie_seal(HlTrie *trie);

void hl_trie_clear(HlTrie *trie);
