/* A view: a table, a picture drawn with cairo, or both. It needs no toolkit, and the hosts give it
 * a pane, a command, controls for its options and image export.
 *
 * With `make_table` alone, core draws the table. With `draw`, the view draws itself, and the table
 * serves the command line and the clipboard. All callbacks but `make_table` and a job's `run` are
 * called on the analysis's thread, and must be quick. */
#pragma once

#include <hotloupe/analysis.h>
#include <hotloupe/canvas.h>
#include <hotloupe/options.h>
#include <hotloupe/table.h>

G_BEGIN_DECLS

/* The host's side of one open view. */
typedef struct HlView HlView;

/* Marks one of the host's own labels, which the host translates. */
#define HL_N_(label) label

/* --- Options --- */

/* The option "with", for a view's list: its table shows other metrics too. The host translates its
 * label. See hl_table_add_other_metrics(). */
HL_API void hl_list_other_metrics(HlSnapshot *snapshot, HlChoices *choices);
#define HL_WITH_OPTION                                                                             \
    &(const HlOption)                                                                              \
    {                                                                                              \
        sizeof(HlOption), "with", HL_N_("Other Metrics"), HL_OPTION_CHOICE, "",                    \
            hl_list_other_metrics                                                                  \
    }

/* If a view has an option with this key, Return on a row of HL_SUBJECT_EVENT_KIND sets it to that
 * kind's name, and turns off its switch "summary". While it is not empty, the view is treated as
 * one with HL_VIEW_WANTS_EVENTS. */
#define HL_EVENT_KIND_OPTION "kind"

/* What a view with HL_VIEW_FOLLOWS_SELECTION is to show. Each is HL_NONE if there is none. */
HL_API HlFunctionId hl_options_get_function(const HlOptions *options);
HL_API HlNodeId hl_options_find_node(const HlOptions *options, const HlSnapshot *snapshot);
HL_API HlMarkerId hl_options_get_marker(const HlOptions *options);
HL_API HlEventId hl_options_get_event(const HlOptions *options);

/* For a `make_table` that takes long: how far it has come, from 0 to 1. Any thread. It returns
 * false once the table is no longer wanted, and `make_table` may then return NULL. */
HL_API bool hl_report_progress(GCancellable *cancellable, double fraction);

/* How many rows of a table are wanted, or UINT32_MAX for all. A view whose rows are costly may make
 * just so many, and call hl_table_set_partial() if it has more. */
HL_API uint32_t hl_options_get_row_limit(const HlOptions *options);

/* A command for the pane's menu, or with an icon, for a button in its header. */
typedef struct {
    size_t size;
    const char *id;
    const char *label;
    const char *icon; /* a name from the icon theme, or NULL */
    uint32_t key;     /* a character or HlKey that runs it, or 0 */
} HlAction;

/* The actions of a view that zooms, for its list. The host translates these labels itself. */
#define HL_ZOOM_ACTIONS                                                                            \
    &(const HlAction){sizeof(HlAction), "zoom-to-selection", HL_N_("Zoom to Selection"), NULL,     \
                      'z'},                                                                        \
        &(const HlAction){sizeof(HlAction), "zoom-out", HL_N_("Zoom Out"), "zoom-out-symbolic",    \
                          '-'},                                                                    \
        &(const HlAction){sizeof(HlAction), "zoom-in", HL_N_("Zoom In"), "zoom-in-symbolic", '+'}, \
        &(const HlAction)                                                                          \
    {                                                                                              \
        sizeof(HlAction), "zoom-fit", HL_N_("Show All"), "zoom-fit-best-symbolic", '0'             \
    }

/* --- Input --- */

typedef enum {
    HL_EVENT_CLICK,      /* the main button, released where it was pressed */
    HL_EVENT_DRAG_BEGIN, /* it moved instead; x and y are where it was pressed */
    HL_EVENT_DRAG,
    HL_EVENT_DRAG_END,
    HL_EVENT_SCROLL,
    HL_EVENT_KEY,
    HL_EVENT_MOTION, /* of the pointer, with no button down; see HL_VIEW_WANTS_MOTION */
    HL_EVENT_LEAVE,  /* the pointer has left the view */
} HlEventType;

/* Keys that are no characters. They start past the last Unicode character. */
typedef enum {
    HL_KEY_LEFT = 0x110000,
    HL_KEY_RIGHT,
    HL_KEY_UP,
    HL_KEY_DOWN,
    HL_KEY_PAGE_UP,
    HL_KEY_PAGE_DOWN,
    HL_KEY_HOME,
    HL_KEY_END,
    HL_KEY_RETURN,
    HL_KEY_ESCAPE,
    HL_KEY_BACKSPACE,
    HL_KEY_DELETE,
} HlKey;

typedef enum {
    HL_MODIFIER_SHIFT = 1 << 0,
    HL_MODIFIER_CONTROL = 1 << 1,
} HlModifiers;

/* How much one step of the wheel zooms with Control. A pinch comes as such steps too. */
#define HL_WHEEL_ZOOM 1.3

/* Positions count from the top left of the viewport, whatever the scroll position. A key has the
 * pointer's, or 0 if the pointer is elsewhere. */
typedef struct {
    size_t size;
    HlEventType type;
    HlModifiers modifiers;
    double x;
    double y;
    double dx; /* a drag's move since the last event, or a scroll's steps of the wheel */
    double dy;
    int clicks;   /* 2 for a double click */
    uint32_t key; /* a character or an HlKey */
} HlEvent;

/* How far one step of the wheel, or one press of an arrow key, moves a picture. */
#define HL_PAN_STEP 48

/* What a drag or a turn of the wheel asks of a view that zooms and pans. Control with the wheel
 * zooms about the pointer, and Shift turns it sideways. */
typedef struct {
    double zoom; /* a factor; 1 for none */
    double dx;   /* how far the viewport moves over the content */
    double dy;
} HlGesture;

HL_API HlGesture hl_event_get_gesture(const HlEvent *event);

/* The factor of "zoom-in" or "zoom-out", and 1 for any other action. */
HL_API double hl_action_get_zoom(const char *action);

typedef struct {
    size_t size;
    HlSubject subject;
    HlRect area;        /* where the subject is drawn */
    bool outlined;      /* whether hovering outlines `area` */
    const char *cursor; /* a CSS cursor name, or NULL */
    const char *detail; /* more plain text for the tooltip, lasting until the next call; or NULL */
    const HlTable *table; /* with `row`, what lies there, lasting until the next call; or NULL */
    uint32_t row;

    /* For the focus: lines for a screen reader, lasting until the next call. With NULL it gets the
     * table's row, or else the subject with its weights and `detail`. */
    const char *speech;
} HlHit;

/* --- The view's description --- */

typedef enum {
    /* Its table is about the selection, and is made again when that changes. A row that the user
     * selects in that table itself becomes the table's subject only on Return or a double click. */
    HL_VIEW_FOLLOWS_SELECTION = 1 << 0,

    /* With that: it also has something to show while nothing is selected. */
    HL_VIEW_NEEDS_NO_SELECTION = 1 << 1,

    /* It gets HL_EVENT_MOTION and HL_EVENT_LEAVE, and is drawn again after each. */
    HL_VIEW_WANTS_MOTION = 1 << 2,

    /* It calls hl_snapshot_list_own_lines(), so a host does well to start on those early. */
    HL_VIEW_WANTS_LINES = 1 << 3,

    /* It reads hl_profile_get_events(), so the host has the importer keep them. A window does that
     * when the view is first shown: it reads the trace again, and until then the log `is_unread`.
     */
    HL_VIEW_WANTS_EVENTS = 1 << 4,

    /* It shows no marker, counter or transfer, so a host that shows nothing else may not read them.
     */
    HL_VIEW_NEEDS_ONLY_SAMPLES = 1 << 5,
} HlViewFlags;

typedef struct HlViewType {
    size_t size;
    const char *id;
    const char *name;
    const char *description;        /* one short sentence */
    const HlOption *const *options; /* each list ends in NULL, or is NULL */
    const HlAction *const *actions;

    /* On a worker thread. It must use nothing but its arguments. */
    HlTable *(*make_table)(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable);

    /* `create` returns the `state` of the callbacks below. Without it, `state` is the HlView. */
    void *(*create)(HlView *view);
    void (*destroy)(void *state);

    /* Called with every flag set before the first `draw`, and then on each change. The host redraws
     * afterwards, as it does after a handled event, an action and a job. */
    void (*update)(void *state, HlChanges changes);

    /* Draws the viewport, on a background that is already cleared. */
    void (*draw)(void *state, HlCanvas *canvas);

    /* Returns whether it used the event. If not, a click selects what `hit_test` finds, the wheel
     * scrolls, and a key runs its action. */
    bool (*event)(void *state, const HlEvent *event);

    /* Fill in what lies at a point, and what has the keyboard's focus. Without `get_focus`, that is
     * the selected function or marker. */
    void (*hit_test)(void *state, double x, double y, HlHit *hit);
    void (*get_focus)(void *state, HlHit *hit);

    void (*activate)(void *state, const char *action);

    HlViewFlags flags;

    /* Markdown that F1 shows under its name, or NULL for just its description. It may link to the
     * manual's pages, such as "filters.md". */
    const char *help;
} HlViewType;

/* --- What a view asks of its host --- */

typedef struct {
    size_t size;
    double width;
    double height;
    double scroll_y; /* how much of the content lies above the top; the view subtracts it itself */
    double scale;    /* device pixels in one unit */
    bool focused;    /* the keyboard is here, and the focus should show */
    double scroll_x; /* as `scroll_y`, for what lies to the left */
} HlViewport;

HL_API HlAnalysis *hl_view_get_analysis(HlView *view);
/* Never NULL. Take a reference to keep it past the callback. */
HL_API HlSnapshot *hl_view_get_snapshot(HlView *view);
HL_API const HlOptions *hl_view_get_options(HlView *view);
HL_API const HlViewport *hl_view_get_viewport(HlView *view);

/* The height of everything, of which the top `header` stays in place while the rest scrolls. */
HL_API void hl_view_set_content_height(HlView *view, double height, double header);
HL_API void hl_view_scroll_to(HlView *view, double scroll_y);

/* The same sideways. Content that is wider than the viewport gets a scroll bar. */
HL_API void hl_view_set_content_width(HlView *view, double width);
HL_API void hl_view_scroll_sideways_to(HlView *view, double scroll_x);

/* Breaks plain text into the lines that fit in `width`. It needs no canvas, so a view can know its
 * height before it draws. Free them with g_strfreev(). */
HL_API GStrv hl_view_wrap_text(HlView *view, const char *text, HlTextStyle style, double width);

/* Scrolls as little as it takes to show this part of the content. */
HL_API void hl_view_reveal(HlView *view, double y, double height);

/* Text that the window keeps with the view's pane, across a reload and a restart. Read it in
 * `create`. It is "" at first, and may come from another trace or another version of the view. Text
 * that is no UTF-8, or longer than HL_MAX_STATE_BYTES, is refused. */
#define HL_MAX_STATE_BYTES 65536
HL_API bool hl_view_save_state(HlView *view, const char *state);
HL_API const char *hl_view_get_saved_state(HlView *view);

/* A few words for the pane's header, or NULL. */
HL_API void hl_view_set_status(HlView *view, const char *status);

/* Shows a message in place of the picture: why there is nothing, and what to do. NULL ends it. */
HL_API void hl_view_set_message(HlView *view, const char *title, const char *advice);

typedef enum {
    HL_REQUEST_SHOW_CODE,       /* of the selected function */
    HL_REQUEST_SHOW_CODE_APART, /* the same, and the function stays open in a tab */
    HL_REQUEST_COPY,            /* `text` */
    HL_REQUEST_LOCATE_BINARY,   /* of `module` */
    HL_REQUEST_LOCATE_SOURCE,   /* the file that was recorded as `text` */
    HL_REQUEST_EDIT, /* the file `text` of this machine, at `line`; NULL if there is none */
    HL_REQUEST_COMPARE_FRAMES, /* the slowest of the markers named `text` with typical ones */
    HL_REQUEST_ALLOW_HOST,     /* to download source from `text`. It is only for a button */
    HL_REQUEST_SHOW_VIEW,      /* whose id is `text` */
    HL_REQUEST_RECORD_WAITS,   /* of the trace's command, once the user agrees */
    HL_REQUEST_READ_EVENTS,    /* and go over to the metric of events `text`, unless it is NULL */
} HlRequestKind;

typedef struct {
    size_t size;
    HlRequestKind kind;
    HlModuleId module;
    const char *text;
    uint32_t line;
} HlRequest;

/* Asks for what only a window can do. Other hosts ignore it. */
HL_API void hl_view_request(HlView *view, const HlRequest *request);

/* Gives the message a button, until the next message. Both are copied. */
HL_API void hl_view_set_message_button(HlView *view, const char *label, const HlRequest *request);

/* Sets the message that fits having no weight to show: no samples, or none left by the filter. */
HL_API void hl_view_explain_emptiness(HlView *view);

/* A legend entry is a category's swatch or, if `style` is not 0, a sample of that kind of box. */
HL_API void hl_view_clear_legend(HlView *view);
HL_API void hl_view_add_legend(HlView *view, const char *label, HlCategoryId category,
                               HlBoxStyle style);
HL_API void hl_view_add_color_legend(HlView *view, const char *label, HlColorRole color);

/* Work that is too slow for a callback. */
typedef struct {
    size_t size;
    void (*run)(void *data, GCancellable *cancellable); /* on a worker: it may use only `data` */
    void (*done)(void *state, void *data);              /* not called if the view has closed */
    GDestroyNotify free;                                /* always called, last */
} HlJob;

/* Of each `job`, which must be static, one runs and one waits: a third replaces the one waiting. */
HL_API void hl_view_start_job(HlView *view, const HlJob *job, void *data);

/* On a worker. It must use nothing but its arguments. */
typedef void *(*HlPrepareFunc)(HlSnapshot *snapshot, const HlOptions *options,
                               const HlViewport *viewport, GCancellable *cancellable);

/* A job that needs no more code: the view keeps what `prepare` returns, and is drawn again. */
HL_API void hl_view_prepare(HlView *view, HlPrepareFunc prepare, GDestroyNotify free);

/* The last that has arrived, or NULL. It may be of an earlier snapshot, whose function ids still
 * hold but whose node ids may not. */
HL_API void *hl_view_get_prepared(HlView *view);

G_END_DECLS
