/* The inside of a view's host side, shared by the files of view/. */
#pragma once

#include "base/jobs.h"
#include "draw/canvas-private.h"
#include "plugin/options.h"
#include "table/table-private.h"

#include <hotloupe/flames.h>

/* Makes the analysis's selection the subject of a view that follows it. */
void hl_view_take_selection(HlView *view);

/* The same for any view, in a later profile of a live recording. What was open stays so. */
void hl_view_take_later_profile(HlView *view);

/* See HL_EVENT_KIND_OPTION. */
void hl_view_choose_event_kind(HlView *view, HlEventKindId kind);

/* Returns whether the view's chains have changed with the analysis. */
bool hl_view_update_chains(HlView *view, HlChanges changes);
void hl_view_close_chains(HlView *view);

typedef struct {
    char *label;
    HlCategoryId category;
    HlBoxStyle style;
    HlColorRole color; /* if the category is HL_NONE */
} HlLegendEntry;

typedef struct HlPreparation HlPreparation;
void hl_preparation_free(void *preparation);

struct HlView {
    const HlComponent *component;
    const HlViewType *type; /* the part's own, or the table painter */
    void *state;
    bool started;           /* it has had a size, and so `create` and its first `update` */
    bool is_outdated;       /* it has been stopped, since the analysis is advancing */
    bool is_restarting;     /* from then until its jobs are done */
    HlScroll wanted_scroll; /* in units, for when they are */
    double sheet_pan;       /* likewise, of a sheet's text */
    GArray *early_events;   /* HlEvent, which wait for that too */
    bool is_dragged;
    bool is_drag_cut; /* the state that saw it begin is gone */
    HlAnalysis *analysis;
    HlOptions *options;
    HlJobs *jobs;
    HlPreparation *prepared; /* or NULL */
    void (*notify)(void *data);
    void *notify_data;

    /* Changes that the view makes while it is being called reach it after that call. */
    int calls;
    HlChanges pending;
    bool paused;
    cairo_status_t draw_status; /* that the last draw left */

    HlCanvas *canvas;
    HlCanvas *legend_canvas;
    double zoom; /* logical pixels in one unit */
    double width;
    double height;
    double device_scale;
    HlViewport viewport;
    double content_height;
    double header_height;
    double content_width;

    char *saved_state;  /* or NULL */
    char *handed_state; /* what `destroy` has saved for the next `create` alone, or NULL */
    char *status;
    char *message_title;
    char *message_advice;
    char *button_label;       /* of the message, or NULL */
    HlRequest button_request; /* its text is owned */
    HlRect button;            /* where it was last drawn */

    GArray *legend; /* HlLegendEntry */

    char *sort_key; /* the column that the user sorted the table by, or NULL */
    bool sort_reversed;
    GHashTable *openings;
    const HlEvent *event; /* that it is handling, or NULL */
    GRegex *search;       /* whose matches its chains leave out, or NULL */
    bool is_selecting;    /* the table painter is changing the selection itself */
};

/* Asks for the selected function's code, if there is one. */
bool hl_view_show_code(HlView *view, HlModifiers modifiers);

/* Brackets each call into the view. Leaving the outermost delivers what is pending, and notifies.
 */
void hl_view_enter(HlView *view);
void hl_view_leave(HlView *view);

typedef struct HlTableProgress HlTableProgress;

/* Makes it what hl_report_progress() finds with this cancellable. */
void hl_table_progress_attach(HlTableProgress *progress, GCancellable *cancellable);

/* The view's table, made and sorted on a worker. */
typedef struct {
    const HlViewType *type;
    const HlSuspect *suspect;
    HlSnapshot *snapshot;
    HlOptions *options;
    char *sort_key;
    bool sort_reversed;
    GHashTable *openings;
    uint32_t depth; /* see hl_view_make_table_to_depth() */
    bool has_chains;
    HlTable *previous; /* an outline to rearrange in place of making a table, or NULL */
    HlTable *table;    /* the result, or NULL */
    int64_t *largest;  /* for each of its columns of numbers */
    HlFlameRules flames;
    GArray *boxes; /* if the table is shown as flames; else NULL */
    HlFlameSpan window;
    HlTableProgress *progress; /* or NULL */
} HlTableWork;

HlTableWork *hl_table_work_new(HlView *view);
void hl_table_work_run(void *data, GCancellable *cancellable);
void hl_table_work_free(void *data);
GArray *hl_table_flames_lay_out(const HlTable *table, const HlFlameRules *rules,
                                HlFlameSpan *window);

/* Stands in for the callbacks of a view that has a table and no picture. */
extern const HlViewType hl_table_view_type;
