/* See tab-label.h. */
#include "panes/tab-label.h"

#include "settings/plugins.h"
#include "views/view-widget.h"
#include "widgets/widgets.h"

struct _GuiTabLabel {
    GtkBox parent;
    GtkLabel *title;
    GuiLayout *layout;
    GuiTab *tab;        /* NULL once it is closed */
    GHashTable *values; /* the view's options when they were last looked at */
};

G_DEFINE_FINAL_TYPE(GuiTabLabel, gui_tab_label, GTK_TYPE_BOX)

GtkWidget *gui_tab_get_label(const GuiTab *tab)
{
    return g_object_get_data(tab->widget, "gui-label");
}

GuiTab *gui_tab_from_widget(void *widget)
{
    return GUI_TAB_LABEL(g_object_get_data(widget, "gui-label"))->tab;
}

void gui_tab_stop(GuiTab *tab)
{
    gui_tab_note_view(tab);
    GUI_TAB_LABEL(gui_tab_get_label(tab))->tab = NULL;
    gui_keep_until_idle(tab->widget);
    g_clear_object(&tab->widget);
}

void gui_tab_close(GuiTab *tab)
{
    GuiTabLabel *self = GUI_TAB_LABEL(gui_tab_get_label(tab));
    gui_tab_stop(tab);
    gui_layout_close(self->layout, tab);
    g_signal_emit_by_name(self, "rearranged", NULL);
}

/* --- Options and state --- */

/* A value that does not fit this trace is left out here, and kept in the tab for the next. */
static void restore_view(GuiTabLabel *self, HlView *view)
{
    if (self->tab->state)
        hl_view_save_state(view, self->tab->state);
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++) {
        const char *key = g_array_index(options, HlOption, i).key;
        const char *value = g_hash_table_lookup(self->tab->options, key);
        if (!value && self->tab->suggestion && g_str_equal(key, self->tab->suggestion[0]))
            value = self->tab->suggestion[1];
        if (value)
            hl_view_set_option(view, key, value, NULL);
        g_hash_table_insert(self->values, g_strdup(key),
                            g_strdup(hl_options_get_text(hl_view_get_options(view), key)));
    }
}

static void note_options(GuiTabLabel *self, const HlOptions *options)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->values);
    for (void *key, *known; g_hash_table_iter_next(&iter, &key, &known);) {
        const char *value = hl_options_get_text(options, key);
        if (g_str_equal(value, known))
            continue;
        g_hash_table_iter_replace(&iter, g_strdup(value));
        g_hash_table_insert(self->tab->options, g_strdup(key), g_utf8_make_valid(value, -1));
        g_signal_emit_by_name(self, "changed");
    }
}

void gui_tab_note_view(GuiTab *tab)
{
    if (!tab->widget)
        return;
    GuiTabLabel *self = GUI_TAB_LABEL(gui_tab_get_label(tab));
    HlView *view = gui_view_widget_get_view(tab->widget);
    note_options(self, hl_view_get_options(view));
    const char *state = hl_view_get_saved_state(view);
    if (g_str_equal(state, tab->state ? tab->state : ""))
        return;
    g_free(tab->state);
    tab->state = g_strdup(state);
    g_signal_emit_by_name(self, "changed");
}

static void on_view_changed(GuiTabLabel *self)
{
    if (self->tab)
        gui_tab_note_view(self->tab);
}

/* --- The label --- */

static void close_tab(GuiTabLabel *self)
{
    if (self->tab)
        gui_tab_close(self->tab);
}

static void on_released(GuiTabLabel *self, int clicks, double x, double y, GtkGestureSingle *click)
{
    if (gtk_gesture_single_get_current_button(click) == GDK_BUTTON_MIDDLE) {
        close_tab(self);
    } else if (self->tab) {
        gui_tab_raise(self->tab);
        g_signal_emit_by_name(self, "rearranged", self->tab);
    }
}

static GdkContentProvider *on_drag_prepared(GuiTabLabel *self, double x, double y,
                                            GtkDragSource *source)
{
    return self->tab ? gdk_content_provider_new_typed(GUI_TYPE_VIEW_WIDGET, self->tab->widget)
                     : NULL;
}

static void on_drag_begun(GuiTabLabel *self, GdkDrag *drag)
{
    gtk_drag_icon_set_child(GTK_DRAG_ICON(gtk_drag_icon_get_for_drag(drag)),
                            gui_add_label(NULL, gtk_label_get_text(self->title), "dragged-tab"));
}

static void gui_tab_label_finalize(GObject *object)
{
    g_hash_table_unref(GUI_TAB_LABEL(object)->values);
    G_OBJECT_CLASS(gui_tab_label_parent_class)->finalize(object);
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
    GUI_TAB_LABEL(label)->tab = NULL;
}

static void gui_tab_label_class_init(GuiTabLabelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_tab_label_finalize;
    gtk_widget_class_set_css_name(widget_class, "panetab");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TAB);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "panes/tab-label.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiTabLabel, title);
    gtk_widget_class_bind_template_callback(widget_class, close_tab);
    gtk_widget_class_bind_template_callback(widget_class, on_released);
    gtk_widget_class_bind_template_callback(widget_class, on_drag_prepared);
    gtk_widget_class_bind_template_callback(widget_class, on_drag_begun);
    g_signal_new("changed", GUI_TYPE_TAB_LABEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 0);
    g_signal_new("rearranged", GUI_TYPE_TAB_LABEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void gui_tab_label_init(GuiTabLabel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

GuiTabLabel *gui_tab_start(GuiTab *tab, GuiLayout *layout, GuiTraceBox *board)
{
    const HlComponent *component =
        hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW, tab->view);
    const char *title = hl_plugin_translate(component->plugin, component->view->name);
    GuiTabLabel *self = g_object_new(GUI_TYPE_TAB_LABEL, NULL);
    self->layout = layout;
    self->tab = tab;
    gtk_label_set_text(self->title, title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);

    tab->widget = g_object_ref_sink(gui_view_widget_new(component, board->analysis));
    g_object_set_data_full(tab->widget, "gui-label", g_object_ref_sink(self), g_object_unref);
    restore_view(self, gui_view_widget_get_view(tab->widget));
    g_signal_connect_object(tab->widget, "changed", G_CALLBACK(on_view_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(tab->widget, "map", G_CALLBACK(pause_view), GINT_TO_POINTER(false));
    g_signal_connect(tab->widget, "unmap", G_CALLBACK(pause_view), GINT_TO_POINTER(true));
    g_signal_connect_object(board, "destroy", G_CALLBACK(forget_tab), self, G_CONNECT_SWAPPED);
    return self;
}
