/* See view-controls.h. */
#include "views/view-controls.h"

#include "options/option-control.h"
#include "views/list-option.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

enum {
    BUSY_DELAY_MS = 150, /* work that ends sooner shows no spinner */
};

enum {
    STATUS_CHARS = 12
};

struct _GuiViewControls {
    GuiTraceBox parent;
    GuiViewWidget *widget;
    GtkWidget *legend;
    GtkWidget *status;
    GtkWidget *spinner;
    guint busy_timer;
};

G_DEFINE_FINAL_TYPE(GuiViewControls, gui_view_controls, GUI_TYPE_TRACE_BOX)

static HlView *get_view(const GuiViewControls *self)
{
    return gui_view_widget_get_view(self->widget);
}

static void draw_legend(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *data)
{
    hl_view_draw_legend(get_view(data), cr, width, height);
}

static gboolean show_busy(void *data)
{
    GuiViewControls *self = data;
    self->busy_timer = 0;
    gtk_spinner_start(GTK_SPINNER(self->spinner));
    return G_SOURCE_REMOVE;
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiViewControls *self = GUI_VIEW_CONTROLS(box);
    if (hl_view_is_restarting(get_view(self))) /* its status and legend are about to come back */
        return;
    const char *status = hl_view_get_status(get_view(self));
    if (g_strcmp0(status ? status : "", gtk_label_get_text(GTK_LABEL(self->status))) != 0)
        gtk_label_set_text(GTK_LABEL(self->status), status);
    gtk_widget_queue_draw(self->legend);
    for (GtkWidget *control = self->status; control;
         control = gtk_widget_get_next_sibling(control)) {
        bool (*applies)(HlSnapshot *) = g_object_get_data(G_OBJECT(control), "applies");
        if (status && GTK_IS_EDITABLE(control)) /* it is the answer to what is typed there */
            gtk_label_set_width_chars(GTK_LABEL(self->status), STATUS_CHARS);
        if (applies)
            gtk_widget_set_visible(control, applies(hl_view_get_snapshot(get_view(self))));
        if (GTK_IS_CHECK_BUTTON(control) || GTK_IS_DROP_DOWN(control))
            gui_option_control_show(control,
                                    hl_options_get_text(hl_view_get_options(get_view(self)),
                                                        gtk_widget_get_name(control)));
    }
    if (!hl_view_is_busy(get_view(self))) {
        g_clear_handle_id(&self->busy_timer, g_source_remove);
        gtk_spinner_stop(GTK_SPINNER(self->spinner));
    } else if (!self->busy_timer) {
        self->busy_timer = g_timeout_add(BUSY_DELAY_MS, show_busy, self);
    }
}

/* --- Options --- */

static void on_option_changed(GtkWidget *control, GParamSpec *property, void *data)
{
    g_autofree char *value = gui_option_control_dup_value(control);
    g_autoptr(GError) error = NULL;
    if (value &&
        !g_str_equal(value, hl_options_get_text(hl_view_get_options(get_view(data)),
                                                gtk_widget_get_name(control))) &&
        !hl_view_set_option(get_view(data), gtk_widget_get_name(control), value, &error))
        gui_toast(control, error->message);
}

static GtkWidget *control_new(GuiViewControls *self, const HlOption *option, const char *label)
{
    if (option->type == HL_OPTION_LIST)
        return gui_list_option_new(self->widget, option, label);
    GtkWidget *control =
        gui_option_control_new(option, hl_view_get_options(get_view(self)),
                               hl_view_get_snapshot(get_view(self)), GTK_TYPE_SEARCH_ENTRY);
    if (option->type == HL_OPTION_SWITCH || option->type == HL_OPTION_TEXT)
        g_object_set(control, option->type == HL_OPTION_TEXT ? "placeholder-text" : "label", label,
                     NULL);
    gui_option_control_watch(control, G_CALLBACK(on_option_changed), self);
    return control;
}

static void add_option(GuiViewControls *self, const HlOption *option)
{
    const HlPlugin *plugin = hl_view_get_component(get_view(self))->plugin;
    const char *label = hl_plugin_translate(plugin, option->label);
    GtkWidget *control = control_new(self, option, label);
    gui_option_control_describe(GUI_IS_LIST_OPTION(control) ? gtk_widget_get_first_child(control)
                                                            : control,
                                plugin, option);
    g_object_set_data(G_OBJECT(control), "applies", option->applies);
    if (option->type == HL_OPTION_NUMBER)
        g_object_bind_property(control, "visible", gui_add_label(GTK_WIDGET(self), label, NULL),
                               "visible", G_BINDING_DEFAULT);
    gtk_box_append(GTK_BOX(self), control);
}

/* --- Actions --- */

static void add_buttons(GuiViewControls *self)
{
    const HlComponent *part = hl_view_get_component(get_view(self));
    g_autoptr(GArray) actions = hl_view_type_list_actions(part->view);
    for (guint i = 0; i < actions->len; i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        g_autofree char *name = g_strconcat("view.run::", action->id, NULL);
        if (action->icon)
            gui_add_icon_button(GTK_WIDGET(self), action->icon,
                                hl_plugin_translate(part->plugin, action->label), name);
    }
}

static void on_view_changed(GtkWidget *box)
{
    gui_trace_box_queue_refresh(box, 0);
}

static void gui_view_controls_finalize(GObject *object)
{
    GuiViewControls *self = GUI_VIEW_CONTROLS(object);
    g_clear_handle_id(&self->busy_timer, g_source_remove);
    g_object_unref(self->widget);
    G_OBJECT_CLASS(gui_view_controls_parent_class)->finalize(object);
}

bool gui_view_controls_take_input(GuiViewControls *self)
{
    GtkWidget *control = gtk_widget_get_next_sibling(self->status);
    while (control && !gtk_widget_get_visible(control))
        control = gtk_widget_get_next_sibling(control);
    return control != NULL;
}

static void gui_view_controls_class_init(GuiViewControlsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_view_controls_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "views/view-controls.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiViewControls, spinner);
    gtk_widget_class_bind_template_child(widget_class, GuiViewControls, legend);
    gtk_widget_class_bind_template_child(widget_class, GuiViewControls, status);
}

static void gui_view_controls_init(GuiViewControls *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->legend), draw_legend, self, NULL);
}

GtkWidget *gui_view_controls_new(GuiViewWidget *widget)
{
    HlView *view = gui_view_widget_get_view(widget);
    GuiViewControls *self =
        g_object_new(GUI_TYPE_VIEW_CONTROLS, "analysis", hl_view_get_analysis(view), NULL);
    self->widget = g_object_ref(widget);
    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++)
        add_option(self, &g_array_index(options, HlOption, i));
    add_buttons(self);
    g_signal_connect_object(widget, "changed", G_CALLBACK(on_view_changed), self,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
