/* A tab on the screen: its view, whose options it remembers, and its label in the pane's strip. */
#include "board.h"

/* The data of a tab's label, which the view's widget owns. */
typedef struct {
    GuiPart part;
    GuiBoard *board;
    GuiTab *tab;        /* NULL once it is closed */
    GHashTable *values; /* the view's options when they were last looked at */
} Label;

GtkWidget *gui_tab_get_label(const GuiTab *tab)
{
    return g_object_get_data(tab->widget, "gui-label");
}

GuiTab *gui_tab_from_widget(void *widget, GuiBoard **board)
{
    Label *self = gui_part_get(g_object_get_data(widget, "gui-label"));
    *board = self->board;
    return self->tab;
}

void gui_tab_stop(GuiTab *tab)
{
    ((Label *)gui_part_get(gui_tab_get_label(tab)))->tab = NULL;
    gui_keep_until_idle(tab->widget);
    g_clear_object(&tab->widget);
}

void gui_tab_close(GuiTab *tab, GuiBoard *board)
{
    gui_tab_stop(tab);
    gui_layout_close(board->layout, tab);
    gui_board_commit(board, NULL);
}

/* --- Options --- */

/* A value that does not fit this trace is left out here, and kept in the tab for the next. */
static void apply_options(Label *self, HlView *view)
{
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++) {
        const char *key = g_array_index(options, HlOption, i).key;
        const char *value = g_hash_table_lookup(self->tab->options, key);
        if (value)
            hl_view_set_option(view, key, value, NULL);
        g_hash_table_insert(self->values, g_strdup(key),
                            g_strdup(hl_options_get_text(hl_view_get_options(view), key)));
    }
}

static void note_options(GuiViewWidget *widget, GtkWidget *label)
{
    Label *self = gui_part_get(label);
    const HlOptions *options = hl_view_get_options(gui_view_widget_get_view(widget));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->values);
    for (void *key, *known; self->tab && g_hash_table_iter_next(&iter, &key, &known);) {
        const char *value = hl_options_get_text(options, key);
        if (g_str_equal(value, known))
            continue;
        g_hash_table_iter_replace(&iter, g_strdup(value));
        g_hash_table_insert(self->tab->options, g_strdup(key), g_utf8_make_valid(value, -1));
        gui_board_save_soon(self->board);
    }
}

/* --- The label --- */

static void close_tab(Label *self)
{
    if (self->tab)
        gui_tab_close(self->tab, self->board);
}

static void on_released(Label *self, int clicks, double x, double y, GtkGestureSingle *click)
{
    if (gtk_gesture_single_get_current_button(click) == GDK_BUTTON_MIDDLE) {
        close_tab(self);
    } else if (self->tab) {
        gui_tab_raise(self->tab);
        gui_board_commit(self->board, self->tab);
    }
}

static GdkContentProvider *on_drag_prepared(Label *self, double x, double y, GtkDragSource *source)
{
    return self->tab ? gdk_content_provider_new_typed(GUI_TYPE_VIEW_WIDGET, self->tab->widget)
                     : NULL;
}

static void on_drag_begun(Label *self, GdkDrag *drag)
{
    GtkLabel *title = GTK_LABEL(gtk_widget_get_first_child(self->part.widget));
    gtk_drag_icon_set_child(GTK_DRAG_ICON(gtk_drag_icon_get_for_drag(drag)),
                            gui_add_label(NULL, gtk_label_get_text(title), "dragged-tab"));
}

static void clear(void *data)
{
    g_hash_table_unref(((Label *)data)->values);
}

static Label *label_new(HlAnalysis *analysis, const char *title)
{
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "css-name", "panetab", "accessible-role",
                                  GTK_ACCESSIBLE_ROLE_TAB, NULL);
    Label *self = gui_part_attach(box, sizeof *self, analysis, NULL);
    self->part.clear = clear;
    self->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gtk_accessible_update_property(GTK_ACCESSIBLE(box), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    gui_add_label(box, title, NULL);
    GtkWidget *button = gui_add_icon_button(box, "window-close-symbolic", _("Close Tab"), NULL);
    gtk_widget_set_can_focus(button, FALSE);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(close_tab), self);

    GtkGesture *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0, NULL);
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
    gtk_widget_add_controller(box, GTK_EVENT_CONTROLLER(click));
    GtkDragSource *source = g_object_new(GTK_TYPE_DRAG_SOURCE, "actions", GDK_ACTION_MOVE, NULL);
    g_signal_connect_swapped(source, "prepare", G_CALLBACK(on_drag_prepared), self);
    g_signal_connect_swapped(source, "drag-begin", G_CALLBACK(on_drag_begun), self);
    gtk_widget_add_controller(box, GTK_EVENT_CONTROLLER(source));
    return self;
}

/* --- Life --- */

static void pause_view(GuiViewWidget *widget, void *is_paused)
{
    HlView *view = gui_view_widget_get_view(widget);
    if (view)
        hl_view_set_paused(view, is_paused != NULL);
}

/* A drag may hold the view for longer than its board lasts. */
static void forget_tab(GtkWidget *label)
{
    ((Label *)gui_part_get(label))->tab = NULL;
}

void gui_tab_start(GuiTab *tab, GuiBoard *board)
{
    const HlComponent *part = hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW, tab->view);
    tab->widget = g_object_ref_sink(gui_view_widget_new(part, board->part.analysis));
    Label *self =
        label_new(board->part.analysis, hl_plugin_translate(part->plugin, part->view->name));
    self->board = board;
    self->tab = tab;
    GtkWidget *label = g_object_ref_sink(self->part.widget);
    g_object_set_data_full(tab->widget, "gui-label", label, g_object_unref);
    apply_options(self, gui_view_widget_get_view(tab->widget));
    g_signal_connect_object(tab->widget, "changed", G_CALLBACK(note_options), label, 0);
    g_signal_connect(tab->widget, "map", G_CALLBACK(pause_view), GINT_TO_POINTER(false));
    g_signal_connect(tab->widget, "unmap", G_CALLBACK(pause_view), GINT_TO_POINTER(true));
    g_signal_connect_object(board->part.widget, "destroy", G_CALLBACK(forget_tab), label,
                            G_CONNECT_SWAPPED);
}
