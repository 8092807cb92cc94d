/* The hosts' side of a view. Sizes and positions here are the host's logical pixels. */
#pragma once

#include <hotloupe-host/analysis.h>
#include <hotloupe-host/options.h>

typedef struct {
    bool dark;
    bool high_contrast;
    const char *font_family;
    double font_scale; /* 1 for an interface font of 11 points */
} HlTheme;

/* A view type's actions, with every member that this release knows. */
HL_API GArray *hl_view_type_list_actions(const HlViewType *type); /* HlAction */

/* --- Life --- */

/* `notify` is called when the picture, the scroll state, the status or the legend may be new. */
HL_API HlView *hl_view_new(const HlComponent *part, HlAnalysis *analysis,
                           void (*notify)(void *data), void *data);
HL_API void hl_view_free(HlView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlView, hl_view_free)

HL_API const HlComponent *hl_view_get_component(HlView *view);
HL_API bool hl_view_is_busy(HlView *view);

/* The analysis has advanced, and the view is not ready to draw that. Its last picture should stay.
 */
HL_API bool hl_view_is_restarting(HlView *view);

HL_API const char *hl_view_get_status(HlView *view);
HL_API bool hl_view_set_option(HlView *view, const char *key, const char *value, GError **error);
HL_API void hl_view_activate(HlView *view, const char *action);

/* Adds the flags that give the view its present options and subject on the command line. */
HL_API void hl_view_list_arguments(HlView *view, GStrvBuilder *arguments);

/* The view's table as it stands, in the user's order; NULL if it has none. May be slow. */
HL_API HlTable *hl_view_make_table(HlView *view);

/* The same with this many levels of a tree. The usual depth is the one that the view prints by
 * default. */
#define HL_USUAL_DEPTH (UINT32_MAX - 1)
HL_API HlTable *hl_view_make_table_to_depth(HlView *view, uint32_t depth);

typedef struct {
    const GArray *under; /* uint32_t: a row's number at each level, down to the one to open */
    uint32_t depth;
    double min_share;   /* of the snapshot's total, that a row's "total" must reach */
    uint32_t row_limit; /* if not 0, the table may end after so many rows, as a partial one */
} HlExcerpt;

/* A part of the table. Under a search, a list that is no tree keeps the matching functions. */
HL_API HlTable *hl_view_make_excerpt(HlView *view, const HlExcerpt *excerpt,
                                     GCancellable *cancellable, GError **error);

/* The view's table as it stands now, to be made later, on any thread. It may outlive the view. */
typedef struct HlTableOrder HlTableOrder;
HL_API HlTableOrder *hl_view_order_table(HlView *view);
HL_API void hl_table_order_free(HlTableOrder *order);

/* Call it once. The order owns the table, which may be NULL, and the snapshot that it is of. */
HL_API const HlTable *hl_table_order_make(HlTableOrder *order, const HlSnapshot **snapshot,
                                          GCancellable *cancellable);

/* --- Drawing. A view does no work until it has a size. --- */

HL_API void hl_view_set_theme(HlView *view, const HlTheme *theme);
HL_API void hl_view_set_size(HlView *view, double width, double height, double device_scale);
HL_API void hl_view_set_focused(HlView *view, bool focused);

/* A paused view ends the jobs that it has, and hears of later changes only when it goes on. It must
 * not be drawn or given input. */
HL_API void hl_view_set_paused(HlView *view, bool paused);

HL_API void hl_view_draw(HlView *view, cairo_t *cr);

/* The error that the last draw left, in which case a third party's view shows a message. */
HL_API cairo_status_t hl_view_get_draw_status(HlView *view);
HL_API HlColor hl_view_get_color(HlView *view, HlColorRole role);

/* Draws as many entries as fit, flush right. */
HL_API void hl_view_draw_legend(HlView *view, cairo_t *cr, double width, double height);

/* Runs the main context until the view has all that it needs to draw. */
HL_API void hl_view_settle(HlView *view);

/* What the view shows now, settled or not, to be written on any thread as "png", "svg" or "pdf". It
 * may outlive the view. A PNG has the view's device scale. */
typedef struct HlPicture HlPicture;
HL_API HlPicture *hl_view_take_picture(HlView *view);
HL_API bool hl_picture_write(HlPicture *picture, const char *format, GOutputStream *stream,
                             GError **error);
HL_API void hl_picture_free(HlPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlPicture, hl_picture_free)

typedef struct {
    double position;
    double content_height;
    double header_height;
    double sideways_position;
    double content_width;
} HlScroll;

HL_API HlScroll hl_view_get_scroll(HlView *view);
HL_API void hl_view_set_scroll(HlView *view, double position);
HL_API void hl_view_set_sideways_scroll(HlView *view, double position);

/* --- Input --- */

HL_API bool hl_view_send(HlView *view, const HlEvent *event);
HL_API HlHit hl_view_hit_test(HlView *view, double x, double y);
HL_API HlHit hl_view_get_focus(HlView *view);

/* Adds the words of the message that stands in place of the picture, if there is one. */
HL_API void hl_view_describe_message(HlView *view, GStrvBuilder *phrases);

/* Makes a function, a node or a marker the selection. Other subjects change nothing. */
HL_API void hl_analysis_select_subject(HlAnalysis *analysis, HlSubject subject);
