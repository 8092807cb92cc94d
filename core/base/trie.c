/* See trie.h. */
#include "base/trie.h"

typedef HlTrieBranch Branch;

enum {
    FIRST_BRANCH_BITS = 10
};

static Branch *find_slot(Branch *slots, int bits, HlTrieRow path)
{
    size_t mask = ((size_t)1 << bits) - 1;
    size_t at = hl_trie_hash(path, bits);
    while (slots[at].row &&
           (slots[at].path.parent != path.parent || slots[at].path.key != path.key))
        at = (at + 1) & mask;
    return &slots[at];
}

static bool make_room(HlTrie *trie)
{
    size_t capacity = trie->branches ? (size_t)1 << trie->branch_bits : 0;
    if (trie->n_branches * 3 < capacity * 2)
        return true;
    int bits = MAX(trie->branch_bits + 1, FIRST_BRANCH_BITS);
    Branch *slots = HL_TRY_ARRAY(Branch, (size_t)1 << bits);
    if (!slots)
        return false;
    memset(slots, 0, sizeof(Branch) << bits); /* a fresh page that is read first faults twice */
    for (size_t i = 0; i < capacity; i++) {
        if (trie->branches[i].row)
            *find_slot(slots, bits, trie->branches[i].path) = trie->branches[i];
    }
    g_free(trie->branches);
    trie->branches = slots;
    trie->branch_bits = bits;
    return true;
}

static uint32_t append(HlTrie *trie, HlTrieRow path)
{
    HlTrieRow *row = HL_PUSH(&trie->rows, HlTrieRow);
    if (!row) {
        trie->failed = true;
        return HL_NONE;
    }
    *row = path;
    return trie->rows.count - 1;
}

void hl_trie_expect(HlTrie *trie, uint32_t n_steps, uint32_t n_branches)
{
    trie->rows.data = HL_TRY_ARRAY(HlTrieRow, n_steps);
    trie->rows.capacity = trie->rows.data ? n_steps : 0;
    hl_populate_soon(trie->rows.data, n_steps / 2 * sizeof(HlTrieRow));
    trie->branch_bits = MAX((int)g_bit_storage(n_branches), FIRST_BRANCH_BITS);
    trie->branches = HL_TRY_ZEROES(Branch, (size_t)1 << trie->branch_bits);
    hl_populate_soon(trie->branches, sizeof(Branch) << trie->branch_bits);
}

bool hl_trie_restart(HlTrie *trie, uint32_t n_rows)
{
    if (!trie->branches)
        hl_trie_expect(trie, n_rows, n_rows);
    else
        memset(trie->branches, 0, sizeof(Branch) << trie->branch_bits);
    trie->rows.count = 0;
    trie->n_branches = 0;
    return trie->rows.data && trie->branches;
}

uint32_t hl_trie_branch(HlTrie *trie, uint32_t parent, uint32_t key)
{
    HlTrieRow path = {parent, key};
    if (trie->failed)
        return HL_NONE;
    if (parent + 1 == trie->rows.count)
        return append(trie, path);
    if (!make_room(trie)) {
        trie->failed = true;
        return HL_NONE;
    }
    Branch *slot = find_slot(trie->branches, trie->branch_bits, path);
    if (!slot->row) {
        *slot = (Branch){path, append(trie, path)};
        trie->n_branches++;
    }
    return slot->row;
}

void hl_trie_seal(HlTrie *trie)
{
    g_clear_pointer(&trie->branches, g_free);
}

void hl_trie_clear(HlTrie *trie)
{
    hl_trie_seal(trie);
    hl_vector_clear(&trie->rows);
}
