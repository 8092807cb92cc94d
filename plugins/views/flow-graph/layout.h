/* Where a function's blocks, loops and edges go. It is made in four steps:
 *
 *   merge.c   picks the blocks that get a box of their own, and merges the others
 *   layers.c  puts the boxes in rows, and gives each edge a place in the rows that it passes
 *   dot.c     has graphviz order each row and say where across it everything stands
 *   route.c   sets the heights, and leads the edges through the gaps between the rows
 *
 * So one run of graphviz serves for short boxes and for those that list their instructions, and its
 * size, which is what its time depends on, is known beforehand. */
#pragma once

#include <hotloupe/hotloupe.h>

enum {
    BOX_WIDTH = 204,
    BOX_HEIGHT = 44,
    BOX_GAP = 24,
    TITLE_HEIGHT = 24,
    LINE_HEIGHT = 16,
    FRAME_MARGIN = 20,
    LABEL_HEIGHT = 22,
};

typedef struct {
    uint32_t block; /* the first of them */
    uint32_t n_blocks;
    uint32_t n_instructions;
    HlBlockFlags flags; /* of any of them */
    uint32_t frame;     /* the innermost, or HL_NONE */
} Node;

typedef struct {
    uint32_t from; /* nodes */
    uint32_t to;
    bool is_back_edge;
    uint32_t first; /* its part of `paths`: a stop in each row from `from` to `to` */
    uint32_t end;
} Edge;

/* Around a loop. A frame comes before its parent. */
typedef struct {
    uint32_t loop;
    uint32_t header; /* a node */
    uint32_t parent; /* or HL_NONE */
} Frame;

/* A place in a row: a node's, or one that edges pass through. */
typedef struct {
    uint32_t row;
    uint32_t frame;
    double x; /* of its middle */
} Stop;

typedef struct {
    double x;
    double y;
} Point;

typedef struct {
    double width;
    double height;
    HlRect *boxes;  /* of each node */
    HlRect *frames; /* of each frame */
    HlRect *labels;
    GPtrArray *lines; /* of each edge: a GArray of Point, each level with the last or plumb */
    double *levels;   /* 0, the top and the bottom of each row, and the height */
} Drawing;

/* It does not change once it is made. */
typedef struct {
    uint32_t n_blocks;
    uint32_t *node_of_block; /* HL_NONE for filler */
    GArray *nodes;
    GArray *edges;
    GArray *frames;

    uint32_t n_rows;
    GArray *stops; /* first those of the nodes */
    GArray *paths; /* indices of stops */

    Drawing brief;
    Drawing detailed;
} Layout;

#define NODE(layout, index) (&g_array_index((layout)->nodes, Node, index))
#define EDGE(layout, index) (&g_array_index((layout)->edges, Edge, index))
#define FRAME(layout, index) (&g_array_index((layout)->frames, Frame, index))
#define STOP(layout, index) (&g_array_index((layout)->stops, Stop, index))
#define PATH(layout, index) g_array_index((layout)->paths, uint32_t, index)

/* `known` is NULL or a layout of the same instructions, which is returned if it merges the same
 * blocks. NULL if graphviz fails, or if cancelled. */
Layout *layout_new(const HlCode *code, Layout *known, GCancellable *cancellable);
Layout *layout_ref(Layout *layout);
void layout_unref(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_unref)

/* --- The steps --- */

/* Filler is not, unless samples show that it runs. */
bool is_block_shown(const HlCode *code, uint32_t block);

/* The blocks that are shown, heaviest first. */
GArray *rank_blocks(const HlCode *code);

/* The first `n_kept` of `ranked` stay apart, and so do the entry and the headers of their loops. */
void merge_blocks(Layout *layout, const HlCode *code, const GArray *ranked, uint32_t n_kept);

/* Returns false if the graph is too large to lay out quickly. */
bool make_layers(Layout *layout);

bool run_dot(Layout *layout, GCancellable *cancellable);
void route(Layout *layout);
