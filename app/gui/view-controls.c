/* Makes a view's controls from what it declares: its legend, status, options and actions. */
#include "gui.h"

enum {
    BUSY_DELAY_MS = 150, /* work that ends sooner shows no spinner */
    SEARCHABLE_CHOICES = 12,
};

typedef struct {
    GuiPart part;
    GuiViewWidget *widget;
    GtkWidget *legend;
    GtkWidget *status;
    GtkWidget *spinner;
    guint busy_timer;
} Controls;

static HlView *get_view(const Controls *self)
{
    return gui_view_widget_get_view(self->widget);
}

static void draw_legend(GtkDrawingArea *area, cairo_t *cr, int width, int height, void *data)
{
    hl_view_draw_legend(get_view(data), cr, width, height);
}

static gboolean show_busy(void *data)
{
    Controls *self = data;
    self->busy_timer = 0;
    gtk_spinner_start(GTK_SPINNER(self->spinner));
    return G_SOURCE_REMOVE;
}

static void refresh(void *data, HlChanges changes)
{
    Controls *self = data;
    const char *status = hl_view_get_status(get_view(self));
    if (g_strcmp0(status ? status : "", gtk_label_get_text(GTK_LABEL(self->status))) != 0)
        gtk_label_set_text(GTK_LABEL(self->status), status);
    gtk_widget_queue_draw(self->legend);
    for (GtkWidget *control = self->status; control;
         control = gtk_widget_get_next_sibling(control)) {
        bool (*applies)(HlSnapshot *) = g_object_get_data(G_OBJECT(control), "applies");
        if (applies)
            gtk_widget_set_visible(control, applies(hl_view_get_snapshot(get_view(self))));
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
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    const char *value = NULL;
    if (GTK_IS_CHECK_BUTTON(control)) {
        value = gtk_check_button_get_active(GTK_CHECK_BUTTON(control)) ? "true" : "false";
    } else if (GTK_IS_SEARCH_ENTRY(control)) {
        value = gtk_editable_get_text(GTK_EDITABLE(control));
    } else if (GTK_IS_SPIN_BUTTON(control)) {
        value = g_ascii_dtostr(number, sizeof number,
                               gtk_spin_button_get_value(GTK_SPIN_BUTTON(control)));
    } else {
        const HlChoices *choices = g_object_get_data(G_OBJECT(control), "choices");
        guint index = gtk_drop_down_get_selected(GTK_DROP_DOWN(control));
        value = index < choices->values->len ? choices->values->pdata[index] : NULL;
    }
    g_autoptr(GError) error = NULL;
    if (value && !hl_view_set_option(get_view(data), gtk_widget_get_name(control), value, &error))
        gui_toast(control, error->message);
}

static GtkWidget *choice_control_new(HlView *view, const HlOption *option)
{
    HlChoices *choices = hl_option_list_choices(option, hl_view_get_snapshot(view));
    GtkStringList *labels = gtk_string_list_new(NULL);
    for (guint i = 0; i < choices->labels->len; i++)
        gtk_string_list_take(labels, gui_clip_text(choices->labels->pdata[i], 36));
    GtkWidget *control = gtk_drop_down_new(
        G_LIST_MODEL(labels), gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
    guint selected = 0;
    g_ptr_array_find_with_equal_func(choices->values,
                                     hl_options_get_text(hl_view_get_options(view), option->key),
                                     g_str_equal, &selected);
    g_object_set(control, "selected", selected, "enable-search",
                 choices->values->len > SEARCHABLE_CHOICES, "visible", choices->values->len > 1,
                 NULL);
    g_object_set_data_full(G_OBJECT(control), "choices", choices, (GDestroyNotify)hl_choices_free);
    return control;
}

static void add_option(Controls *self, const HlOption *option)
{
    HlView *view = get_view(self);
    const char *label = hl_plugin_translate(hl_view_get_component(view)->plugin, option->label);
    const char *signal = "notify::selected";
    GtkWidget *control = NULL;
    if (option->type == HL_OPTION_SWITCH) {
        signal = "notify::active";
        control = gtk_check_button_new_with_label(label);
        gtk_check_button_set_active(GTK_CHECK_BUTTON(control),
                                    hl_options_get_switch(hl_view_get_options(view), option->key));
    } else if (option->type == HL_OPTION_NUMBER) {
        signal = "notify::value";
        gui_add_label(self->part.widget, label, NULL);
        control = gtk_spin_button_new_with_range(
            option->smallest, option->largest, option->is_whole || option->largest > 100 ? 1 : 0.1);
        gtk_spin_button_set_value(GTK_SPIN_BUTTON(control),
                                  hl_options_get_number(hl_view_get_options(view), option->key));
    } else if (option->type == HL_OPTION_LIST) {
        signal = NULL;
        control = gui_list_option_new(self->widget, option, label);
    } else if (option->type == HL_OPTION_TEXT) {
        signal = "notify::text";
        control =
            g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", label, "width-chars", 12,
                         "text", hl_options_get_text(hl_view_get_options(view), option->key), NULL);
    } else {
        control = choice_control_new(view, option);
    }
    g_object_set(control, "name", option->key, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(control, label);
    g_object_set_data(G_OBJECT(control), "applies", option->applies);
    if (signal)
        g_signal_connect(control, signal, G_CALLBACK(on_option_changed), self);
    gtk_box_append(GTK_BOX(self->part.widget), control);
}

/* --- Actions --- */

static void run_action(GSimpleAction *action, GVariant *id, void *widget)
{
    hl_view_activate(gui_view_widget_get_view(widget), g_variant_get_string(id, NULL));
}

GSimpleActionGroup *gui_view_actions_new(GuiViewWidget *widget)
{
    static const GActionEntry entries[] = {{"run", run_action, "s"}};
    GSimpleActionGroup *actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), widget);
    gui_view_add_export_actions(widget, G_ACTION_MAP(actions));
    return actions;
}

void gui_view_append_menu(HlView *view, GMenu *menu)
{
    const HlComponent *part = hl_view_get_component(view);
    GMenu *section = gui_menu_add_section(menu);
    g_autoptr(GArray) actions = hl_view_type_list_actions(part->view);
    for (guint i = 0; i < actions->len; i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        if (!action->icon)
            gui_menu_append(section, hl_plugin_translate(part->plugin, action->label), "view.run",
                            g_variant_new_string(action->id));
    }
    gui_view_append_export_menu(view, menu);
}

static void add_buttons(Controls *self)
{
    const HlComponent *part = hl_view_get_component(get_view(self));
    g_autoptr(GArray) actions = hl_view_type_list_actions(part->view);
    for (guint i = 0; i < actions->len; i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        g_autofree char *name = g_strconcat("view.run::", action->id, NULL);
        if (action->icon)
            gui_add_icon_button(self->part.widget, action->icon,
                                hl_plugin_translate(part->plugin, action->label), name);
    }
}

static void on_view_changed(GtkWidget *box)
{
    gui_part_queue_refresh(gui_part_get(box), 0);
}

static void clear(void *data)
{
    Controls *self = data;
    g_clear_handle_id(&self->busy_timer, g_source_remove);
    g_object_unref(self->widget);
}

GtkWidget *gui_view_controls_new(GuiViewWidget *widget)
{
    HlView *view = gui_view_widget_get_view(widget);
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 4, "view-controls");
    Controls *self = gui_part_attach(box, sizeof *self, hl_view_get_analysis(view), refresh);
    self->part.clear = clear;
    self->widget = g_object_ref(widget);
    self->spinner = gtk_spinner_new();
    self->legend = g_object_new(GTK_TYPE_DRAWING_AREA, "hexpand", TRUE, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->legend), draw_legend, self, NULL);
    gtk_box_append(GTK_BOX(box), self->spinner);
    gtk_box_append(GTK_BOX(box), self->legend);
    self->status = gui_add_label(box, "", "secondary numeric");
    g_object_set(self->status, "ellipsize", PANGO_ELLIPSIZE_END, "margin-end", 6, NULL);

    g_autoptr(GArray) options = hl_component_list_options(hl_view_get_component(view));
    for (guint i = 0; i < options->len; i++)
        add_option(self, &g_array_index(options, HlOption, i));
    add_buttons(self);
    g_signal_connect_object(widget, "changed", G_CALLBACK(on_view_changed), box, G_CONNECT_SWAPPED);
    return box;
}

bool gui_view_controls_take_input(GtkWidget *controls)
{
    GtkWidget *control = gtk_widget_get_next_sibling(((Controls *)gui_part_get(controls))->status);
    while (control && !gtk_widget_get_visible(control))
        control = gtk_widget_get_next_sibling(control);
    return control != NULL;
}
