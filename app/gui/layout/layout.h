/* A layout: a tree of splits whose leaves are panes, each a group of tabs. It needs no toolkit.
 *
 * The tree holds every tab, also those that are not shown because their view is missing or has
 * nothing to say about this trace. A pane with no tab to show takes no room, but keeps its place.
 */
#pragma once

#include <glib-object.h>
#include <stdbool.h>

enum {
    GUI_LAYOUT_VERSION = 1,
    GUI_LAYOUT_MOST_TABS = 200,
    GUI_LAYOUT_MOST_DEPTH = 12, /* splits above a pane */
    GUI_PANE_LEAST_WIDTH = 160,
    GUI_PANE_LEAST_HEIGHT = 90,
    GUI_DIVIDER = 1,
};

typedef struct {
    int x;
    int y;
    int width;
    int height;
} GuiArea;

typedef struct GuiNode GuiNode;

typedef struct {
    GuiNode *pane;
    char *view;
    GHashTable *options; /* key -> value: those that the user set, whether or not they fit now */
    char *state;         /* what the view has saved, or NULL */
    GVariant *stored;    /* what it was read from, for the keys of later releases; or NULL */
    const char *const *suggestion; /* a key and its value for this trace alone, or NULL */
    bool is_shown;
    bool is_urgent; /* in front for this trace alone, until the user picks a tab of its pane */
    void *widget;   /* a GObject that it owns, or NULL */
} GuiTab;

typedef enum {
    GUI_FIXED_NEITHER,
    GUI_FIXED_FIRST,
    GUI_FIXED_SECOND,
} GuiFixed;

struct GuiNode {
    GuiNode *parent;
    GVariant *stored;
    GuiArea area; /* from gui_layout_place() */
    void *widget; /* not owned: a pane's own, or a split's divider */

    GPtrArray *tabs; /* NULL for a split */
    GuiTab *front;   /* the user's choice, which may not be shown; or NULL */

    GuiNode *halves[2];
    bool is_stacked; /* one above the other */
    GuiFixed fixed;  /* the half that keeps its size when the window's changes */
    int size;        /* that size; 0 for what the timeline's tracks need */
    double share;    /* the first half's, if neither is fixed */
};

typedef struct {
    GuiNode *root;
    GVariant *stored;
} GuiLayout;

typedef enum {
    GUI_SIDE_INSIDE,
    GUI_SIDE_LEFT,
    GUI_SIDE_RIGHT,
    GUI_SIDE_TOP,
    GUI_SIDE_BOTTOM,
} GuiSide;

/* --- layout.c --- */

GuiTab *gui_tab_new(const char *view);
GuiTab *gui_tab_copy(const GuiTab *tab);
void gui_tab_free(GuiTab *tab);

/* Brings it to the front of its pane. */
void gui_tab_raise(GuiTab *tab);

/* The shown tab after (1) or before (-1) it in its pane; NULL past an end, unless it `wraps`. */
GuiTab *gui_tab_get_neighbor(const GuiTab *tab, int direction, bool wraps);

GuiNode *gui_node_new_pane(void);
void gui_node_free(GuiNode *node);
guint gui_node_count_shown(const GuiNode *node);

/* The tab that a pane shows, or NULL. */
GuiTab *gui_node_get_front(const GuiNode *pane);

void gui_layout_free(GuiLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuiLayout, gui_layout_free)

/* All tabs, shown or not, in reading order. */
GPtrArray *gui_layout_list_tabs(const GuiLayout *layout);

/* The panes that take room, in reading order. With no tab to show, the first pane takes it all. */
GPtrArray *gui_layout_list_panes(const GuiLayout *layout);

/* The splits that have something to show on both sides. */
GPtrArray *gui_layout_list_dividers(const GuiLayout *layout);

/* Whether gui_layout_put() would stay within the limits. A NULL `tab` stands for a new one. */
bool gui_layout_can_put(const GuiLayout *layout, const GuiTab *tab, const GuiNode *pane,
                        GuiSide side);

/* The same, and whether the pane, as it is placed, is large enough to be split at that side. */
bool gui_layout_has_room(const GuiLayout *layout, const GuiTab *tab, const GuiNode *pane,
                         GuiSide side);

/* The pane after (1) or before (-1) this one, going round. */
GuiNode *gui_layout_get_neighbor(const GuiLayout *layout, const GuiNode *pane, int direction);

/* Moves a tab, or takes over a new one, to the front of a new pane at that side of `pane`, or
 * inside it: before the tab `before`, or with NULL, last. A pane that loses its last tab goes. */
void gui_layout_put(GuiLayout *layout, GuiTab *tab, GuiNode *pane, GuiSide side, GuiTab *before);
void gui_layout_close(GuiLayout *layout, GuiTab *tab);

/* Sets the area of every node that takes room. */
void gui_layout_place(GuiLayout *layout, int width, int height, int tracks_height);

/* Moves a placed split's divider so that its first half is this long. */
void gui_node_move_divider(GuiNode *split, int length);

/* --- layout-format.c --- */

/* NULL if it is damaged, past the limits, or of a later version. All its tabs are shown. */
GuiLayout *gui_layout_read(GVariant *stored);
bool gui_layout_is_of_later_version(GVariant *stored);

/* Returns a floating reference. */
GVariant *gui_layout_write(const GuiLayout *layout);
