/* See board.h. */
#include "panes/board.h"

#include "panes/board-drop.h"
#include "panes/pane.h"
#include "panes/tab-label.h"
#include "settings/stored-layouts.h"
#include "views/view-widget.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    SAVE_DELAY_MS = 400,
    DIVIDER_REACH = 3, /* how far to each side of a divider the pointer can take hold of it */
    DIVIDER_KEY_STEP = 16,
    TIMELINE_BASE_HEIGHT = 112, /* its tab strip, ruler and activity chart */
    TIMELINE_TRACK_HEIGHT = 24,
    TIMELINE_MOST_TRACKS = 7,
};

G_DEFINE_FINAL_TYPE(GuiBoard, gui_board, GUI_TYPE_TRACE_BOX)

/* --- Remembering --- */

static void save_now(void *data)
{
    GuiBoard *self = data;
    self->save_timer = 0;
    gui_layouts_store(self->id, self->layout);
}

static void save_soon(GuiBoard *board)
{
    g_clear_handle_id(&board->save_timer, g_source_remove);
    board->save_timer = g_timeout_add_once(SAVE_DELAY_MS, save_now, board);
}

/* A view may have saved its state without drawing anything new. */
static void note_views(GuiBoard *self)
{
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(self->layout);
    for (guint i = 0; i < tabs->len; i++)
        gui_tab_note_view(tabs->pdata[i]);
}

GVariant *gui_board_write_layout(GuiBoard *board)
{
    note_views(board);
    return gui_layout_write(board->layout);
}

static void save_if_due(GuiBoard *self)
{
    note_views(self);
    if (self->save_timer) {
        g_source_remove(self->save_timer);
        save_now(self);
    }
}

/* --- Dividers --- */

static int get_first_length(const GuiNode *split)
{
    return split->is_stacked ? split->halves[0]->area.height : split->halves[0]->area.width;
}

static void move_divider(GtkWidget *divider, int dx, int dy)
{
    GuiNode *split = g_object_get_data(G_OBJECT(divider), "split");
    GtkWidget *board = gtk_widget_get_parent(divider);
    int distance = split->is_stacked ? dy : dx;
    if (distance == 0)
        return;
    gui_node_move_divider(split, get_first_length(split) + distance);
    gtk_widget_queue_allocate(board);
    save_soon(GUI_BOARD(board));
}

/* The divider follows the pointer, so the offset is from where it was last placed. */
static void on_divider_dragged(GtkWidget *divider, double dx, double dy)
{
    move_divider(divider, (int)dx, (int)dy);
}

static gboolean on_divider_key(GtkWidget *divider, guint key, guint code, GdkModifierType state)
{
    int dx = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
    int dy = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if ((!dx && !dy) || (state & GDK_ALT_MASK))
        return FALSE;
    move_divider(divider, dx * DIVIDER_KEY_STEP, dy * DIVIDER_KEY_STEP);
    return TRUE;
}

static GtkWidget *divider_new(GuiNode *split)
{
    GtkWidget *divider = g_object_new(ADW_TYPE_BIN, "css-name", "divider", "focusable", TRUE,
                                      "accessible-role", GTK_ACCESSIBLE_ROLE_SEPARATOR, NULL);
    g_object_set_data(G_OBJECT(divider), "split", split);
    gtk_accessible_update_property(GTK_ACCESSIBLE(divider), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Pane Divider"), -1);
    gtk_widget_add_css_class(divider, split->is_stacked ? "stacked" : "beside");
    gtk_widget_set_cursor_from_name(divider, split->is_stacked ? "row-resize" : "col-resize");
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_divider_dragged), divider);
    gtk_widget_add_controller(divider, GTK_EVENT_CONTROLLER(drag));
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_divider_key), divider);
    gtk_widget_add_controller(divider, keys);
    return divider;
}

/* --- Room --- */

/* As many tracks as there are busy threads and processes. */
static int count_tracks(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    if (hl_profile_count_markers(profile) > 0 || hl_profile_count_counters(profile) > 0)
        return TIMELINE_MOST_TRACKS;
    int count = hl_profile_count_processes(profile) > 1;
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile) && count < TIMELINE_MOST_TRACKS;
         id++)
        count += hl_snapshot_get_thread_total(snapshot, id) > 0 ||
                 hl_profile_get_schedule(profile, id) != NULL;
    return count;
}

void gui_board_fit_tracks(GuiBoard *self)
{
    int n_tracks = count_tracks(hl_analysis_get_snapshot(self->parent.analysis));
    if (n_tracks <= self->n_tracks)
        return;
    self->n_tracks = n_tracks;
    gtk_widget_queue_allocate(GTK_WIDGET(self));
}

/* No layout makes the window grow. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *least,
                    int *natural, int *least_baseline, int *natural_baseline)
{
    *least = *natural = 0;
}

static void place(GuiBoard *self, int width, int height)
{
    int n_tracks = MIN(self->n_tracks, (height / 3 - TIMELINE_BASE_HEIGHT) / TIMELINE_TRACK_HEIGHT);
    gui_layout_place(self->layout, width, height,
                     TIMELINE_BASE_HEIGHT + MAX(n_tracks, 1) * TIMELINE_TRACK_HEIGHT);
}

static void allocate(GtkWidget *widget, int width, int height, int baseline)
{
    GuiBoard *self = GUI_BOARD(widget);
    GuiLayout *layout = self->layout;
    place(self, width, height);
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(layout);
    for (guint i = 0; i < panes->len; i++) {
        const GuiNode *pane = panes->pdata[i];
        gui_allocate(pane->widget, pane->area);
    }
    g_autoptr(GPtrArray) splits = gui_layout_list_dividers(layout);
    for (guint i = 0; i < splits->len; i++) {
        const GuiNode *split = splits->pdata[i];
        GuiArea area = split->area;
        *(split->is_stacked ? &area.y : &area.x) += get_first_length(split) - DIVIDER_REACH;
        *(split->is_stacked ? &area.height : &area.width) = GUI_DIVIDER + 2 * DIVIDER_REACH;
        gui_allocate(split->widget, area);
    }
    if (gtk_widget_get_visible(self->drop_zone))
        gui_allocate(self->drop_zone, self->drop_area);
}

/* --- Following the tree --- */

static bool is_child(GuiBoard *self, const void *widget)
{
    GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self));
    while (child && child != widget)
        child = gtk_widget_get_next_sibling(child);
    return child != NULL;
}

/* A node that stops being shown, but stays in the tree, must not keep its widget. */
static void forget_widgets(GuiBoard *self, GPtrArray *shown)
{
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(self->layout);
    for (guint i = 0; i < tabs->len; i++) {
        for (GuiNode *node = ((GuiTab *)tabs->pdata[i])->pane; node; node = node->parent) {
            if (!g_ptr_array_find(shown, node, NULL))
                node->widget = NULL;
        }
    }
}

/* Shows and remembers a change to the tree. The focus goes to `focus`, or with NULL, stays near. */
static void commit(GuiBoard *board, const GuiTab *focus);

static void start_tabs(GuiBoard *self)
{
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(self->layout);
    for (guint i = 0; i < tabs->len; i++) {
        GuiTab *tab = tabs->pdata[i];
        if (tab->is_shown && !tab->widget)
            g_object_connect(gui_tab_start(tab, self->layout, GUI_TRACE_BOX(self)),
                             "swapped-object-signal::rearranged", commit, self,
                             "swapped-object-signal::changed", save_soon, self, NULL);
    }
}

static GtkWidget *pane_new(GuiBoard *self, GuiNode *node)
{
    GtkWidget *pane = gui_pane_new(self->parent.analysis, self->layout, node);
    g_signal_connect_object(pane, "rearranged", G_CALLBACK(commit), self, G_CONNECT_SWAPPED);
    return pane;
}

static void update(GuiBoard *self)
{
    GtkWidget *box = GTK_WIDGET(self);
    GPtrArray *nodes = gui_layout_list_panes(self->layout);
    g_ptr_array_extend_and_steal(nodes, gui_layout_list_dividers(self->layout));
    forget_widgets(self, nodes);
    start_tabs(self);

    /* Those in use gather before the drop zone, which leaves the others after it. */
    GtkWidget *previous = NULL;
    for (guint i = 0; i < nodes->len; i++) {
        GuiNode *node = nodes->pdata[i];
        if (!node->widget)
            node->widget = node->tabs ? pane_new(self, node) : divider_new(node);
        gtk_widget_insert_after(node->widget, box, previous);
        previous = node->widget;
        if (node->tabs)
            gui_pane_update(node->widget);
    }
    gtk_widget_insert_after(self->drop_zone, box, previous);
    for (GtkWidget *unused; (unused = gtk_widget_get_next_sibling(self->drop_zone));) {
        gui_keep_until_idle(unused);
        gtk_widget_unparent(unused);
    }
    g_ptr_array_unref(nodes);
    place(self, gtk_widget_get_width(box), gtk_widget_get_height(box));
    gtk_widget_queue_allocate(box);
}

static guint find_last_pane(const GuiBoard *self, const GPtrArray *panes)
{
    guint index = 0;
    while (index < panes->len && ((GuiNode *)panes->pdata[index])->widget != self->last_pane)
        index++;
    return index;
}

static void commit(GuiBoard *board, const GuiTab *focus)
{
    guint position = 0;
    for (GtkWidget *pane = board->last_pane; pane && (pane = gtk_widget_get_prev_sibling(pane));)
        position++;
    GtkWidget *had_focus = board->last_pane;
    update(board);
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(board->layout);
    const GuiNode *heir = panes->pdata[MIN(position, panes->len - 1)];
    board->last_pane = focus                        ? focus->pane->widget
                       : is_child(board, had_focus) ? had_focus
                                                    : heir->widget;
    gui_pane_focus(board->last_pane);
    save_soon(board);
}

void gui_board_show_view(GuiBoard *board, const char *view)
{
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(board->layout);
    GuiNode *fullest = NULL;
    GuiTab *found = NULL;
    for (guint i = 0; i < tabs->len; i++) {
        GuiTab *tab = tabs->pdata[i];
        found = g_str_equal(tab->view, view) ? tab : found;
        fullest = fullest && fullest->tabs->len >= tab->pane->tabs->len ? fullest : tab->pane;
    }
    if (!found && fullest && gui_layout_can_put(board->layout, NULL, fullest, GUI_SIDE_INSIDE))
        gui_layout_put(board->layout, found = gui_tab_new(view), fullest, GUI_SIDE_INSIDE, NULL);
    if (!found)
        return;
    found->is_shown = true;
    gui_tab_raise(found);
    commit(board, found);
}

void gui_board_refresh(GuiBoard *board)
{
    update(board);
    if (!is_child(board, board->last_pane))
        board->last_pane = NULL;
}

/* --- Drops --- */

static GdkDragAction on_drag_moved(GuiBoard *self, double x, double y, GtkDropTarget *target)
{
    GuiDrop drop;
    bool fits = gui_drop_aim(&drop, GTK_WIDGET(self), self->layout,
                             gtk_drop_target_get_value(target), x, y);
    self->drop_area = drop.zone;
    gtk_widget_set_visible(self->drop_zone, fits);
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    return GDK_ACTION_MOVE;
}

static gboolean on_drop(GuiBoard *self, const GValue *value, double x, double y)
{
    GuiDrop drop;
    gtk_widget_hide(self->drop_zone);
    if (!gui_drop_aim(&drop, GTK_WIDGET(self), self->layout, value, x, y))
        return FALSE;
    GuiTab *tab = drop.is_foreign ? gui_tab_copy(drop.tab) : drop.tab;
    gui_layout_put(self->layout, tab, drop.pane, drop.side, drop.before);
    commit(self, tab);
    return TRUE;
}

/* --- Focus --- */

static void gui_board_set_focus_child(GtkWidget *widget, GtkWidget *child)
{
    if (GUI_IS_PANE(child))
        GUI_BOARD(widget)->last_pane = child;
    GTK_WIDGET_CLASS(gui_board_parent_class)->set_focus_child(widget, child);
}

void gui_board_move_focus(GuiBoard *board, int direction)
{
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(board->layout);
    const GuiNode *pane = panes->pdata[find_last_pane(board, panes) % panes->len];
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(board)));
    if (focus && gtk_widget_is_ancestor(focus, pane->widget))
        pane = gui_layout_get_neighbor(board->layout, pane, direction);
    gui_pane_focus(pane->widget);
}

/* --- Life --- */

static void gui_board_finalize(GObject *object)
{
    GuiBoard *self = GUI_BOARD(object);
    g_clear_handle_id(&self->save_timer, g_source_remove);
    gui_layout_free(self->layout);
    G_OBJECT_CLASS(gui_board_parent_class)->finalize(object);
}

static void gui_board_class_init(GuiBoardClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_board_finalize;
    widget_class->set_focus_child = gui_board_set_focus_child;
    g_type_ensure(GUI_TYPE_VIEW_WIDGET);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "panes/board.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiBoard, drop_zone);
    gtk_widget_class_bind_template_callback(widget_class, save_if_due);
    gtk_widget_class_bind_template_callback(widget_class, on_drag_moved);
    gtk_widget_class_bind_template_callback(widget_class, on_drop);
    gtk_widget_class_bind_template_callback(widget_class, gtk_widget_hide);
}

static void gui_board_init(GuiBoard *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_set_layout_manager(GTK_WIDGET(self), gtk_custom_layout_new(NULL, measure, allocate));
}

GtkWidget *gui_board_new(HlAnalysis *analysis, const char *id, GuiLayout *layout,
                         const char *const *first_views)
{
    GuiBoard *board = g_object_new(GUI_TYPE_BOARD, "analysis", analysis, NULL);
    gui_board_fit_tracks(board);
    board->id = id;
    board->layout = layout;
    update(board);

    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(layout);
    for (const char *const *view = first_views; *view; view++) {
        for (guint i = 0; i < tabs->len && !board->last_pane; i++) {
            const GuiTab *tab = tabs->pdata[i];
            board->last_pane =
                tab->is_shown && g_str_equal(tab->view, *view) ? tab->pane->widget : NULL;
        }
    }
    return GTK_WIDGET(board);
}
