/* Two views of a comparison: a table of functions or lines, and both sources side by side. */
#pragma once

#include <hotloupe/hotloupe.h>

static inline int64_t get_change(const HlDifference *difference)
{
    return difference->after - difference->before;
}

/* --- table.c --- */

HlTable *compare_make_table(HlSnapshot *snapshot, const HlOptions *options,
                            GCancellable *cancellable);
HlTable *compare_make_line_table(HlSnapshot *snapshot, const HlOptions *options,
                                 GCancellable *cancellable);

/* The title and the advice for having no baseline. */
const char *compare_explain_no_baseline(const char **advice);

/* --- document.c --- */

typedef enum {
    ROW_FILE,
    ROW_GAP, /* for lines that are left out */
    ROW_CODE,
} RowKind;

/* Index 0 is the side before. */
typedef struct {
    RowKind kind;
    const HlFileChange *file;
    uint32_t lines[2];              /* or 0 */
    const HlLineChange *changes[2]; /* or NULL. They differ only if a line has moved */
    bool is_edited;
} DiffRow;

/* The lines that have weight or were edited, with those around them. The file that changed most is
 * first. */
typedef struct {
    HlSnapshot *snapshot;
    HlLineChanges *changes; /* NULL without a baseline */
    GArray *rows;           /* DiffRow */
    guint largest;          /* the row that changed most */
} Document;

Document *document_new(HlSnapshot *snapshot, GCancellable *cancellable);
void document_free(Document *self);

/* NULL if that side has no line there. */
const char *diff_row_get_text(const DiffRow *row, int side);

/* The change that a row shows, or NULL. */
const HlLineChange *diff_row_get_change(const DiffRow *row);

/* --- view.c --- */

void *sources_create(HlView *view);
void sources_destroy(void *state);
void sources_update(void *state, HlChanges changes);
void sources_draw(void *state, HlCanvas *canvas);
bool sources_handle_event(void *state, const HlEvent *event);
void sources_hit_test(void *state, double x, double y, HlHit *hit);
void sources_get_focus(void *state, HlHit *hit);
void sources_activate(void *state, const char *action);
