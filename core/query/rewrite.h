/* Rewrites a call tree: some nodes vanish into their callers, functions are renamed, and siblings
 * that end up with one function merge. Every step that reshapes stacks is this one operation.
 *
 *     old   main ─┬ a ─ x ─ c        a vanishes         new   main ─ x ─┬ c
 *                 └ x ─ d                                               └ d
 *
 * rewrite.c cuts the new tree into pieces that fit a processor's cache: each node of its heavy
 * trunk, and each subtree that hangs from that. rewrite-pieces.c has threads merge them. */
#pragma once

#include "base/base.h"
#include "query/slots.h"

typedef struct {
    const HlTree *tree;
    const HlSlots *slots;
    const uint8_t *vanishes;     /* 0 or 1 for each node */
    const HlFunctionId *renames; /* for each function; or NULL */
    uint32_t n_functions;
} HlRewrite;

/* `nodes` gets each old slot's new node, which for one that vanishes is its caller's. NULL means a
 * lack of memory. */
HlTree *hl_tree_rewrite(const HlRewrite *old, HlNodeId *nodes);

/* --- Between the two files --- */

#define HL_MOST_PIECE_NODES (1 << 15)

/* A run of old nodes. In a piece of the trunk they all become its one node. Else it is a subtree.
 */
typedef struct {
    HlNodeId first;
    HlNodeId end;
    uint32_t next; /* of the same piece, or HL_NONE */
} HlMember;

typedef struct {
    HlFunctionId function;
    uint32_t parent; /* a piece */
    uint32_t members;
    uint32_t size; /* the most nodes that it can have */
    uint8_t flags;
    bool is_trunk;
    bool is_intact; /* one old subtree, of which nothing below the root changes */
    HlNodeId node;
    HlNodeId end; /* of its own nodes */
} HlPiece;

/* Writes the pieces one after another, sets their `node` and `end`, and returns the number of
 * nodes, or 0 for lack of memory. No piece's size may be over `most`. The caller joins them. */
uint32_t hl_write_pieces(const HlRewrite *old, const HlVector *pieces, const HlMember *members,
                         uint32_t most, const HlTree *tree, HlNodeId *nodes);
