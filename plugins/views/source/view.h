/* The source view's state: a listing, and the rows that show it. */
#pragma once

#include "listing.h"
#include "side-columns.h"

typedef enum {
    ROW_LINE,
    ROW_INSTRUCTION,
    ROW_FILE, /* a heading, before the line that it has */
} RowKind;

typedef struct {
    RowKind kind;
    uint32_t line;        /* an index of the listing's lines */
    uint32_t instruction; /* of the code, for ROW_INSTRUCTION */
} Row;

typedef struct {
    HlView *view;
    HlSheet *sheet;
    Listing *listing;     /* or NULL */
    GArray *rows;         /* Row */
    GArray *line_rows;    /* uint32_t: the row of each line */
    GHashTable *unfolded; /* "NUMBER:FILE" */
    HlRect margin;        /* where it was last drawn */
    uint32_t margin_row;  /* the row at its top */
    bool has_labels;      /* on the margin's brackets */
    SideColumns columns;
} SourceView;

static inline Row *source_get_row(const SourceView *self, uint32_t index)
{
    return &g_array_index(self->rows, Row, index);
}

static inline uint32_t source_get_line_row(const SourceView *self, uint32_t line)
{
    return g_array_index(self->line_rows, uint32_t, line);
}

static inline bool source_is_unfolded(const SourceView *self, uint32_t line)
{
    uint32_t next = source_get_line_row(self, line) + 1;
    return next < self->rows->len && source_get_row(self, next)->kind == ROW_INSTRUCTION;
}

/* view.c */
void *source_create(HlView *view);
void source_destroy(void *state);
void source_update(void *state, HlChanges changes);
void source_draw(void *state, HlCanvas *canvas);
bool source_handle_event(void *state, const HlEvent *event);
void source_hit_test(void *state, double x, double y, HlHit *hit);
void source_get_focus(void *state, HlHit *hit);
void source_activate(void *state, const char *action);

/* table.c */
HlTable *source_make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable);

/* margin.c */
bool source_has_room_for_labels(const SourceView *self);
double source_measure_margin(const SourceView *self);
void source_draw_margin(void *state, HlCanvas *canvas, HlRect area, uint32_t first, uint32_t end);

/* The line whose arrow for unfolding is at this point, or HL_NONE. */
uint32_t source_find_arrow(const SourceView *self, double x, double y);
