/* See options-dialog.h. */
#include "options/options-dialog.h"

#include "options/option-control.h"
#include "widgets/widgets.h"

struct _GuiOptionsDialog {
    AdwMessageDialog parent;
    GtkListBox *rows;
    GtkLabel *fault;
    GPtrArray *controls;
    const HlComponent *component;
    HlSnapshot *snapshot; /* or NULL */
};

G_DEFINE_FINAL_TYPE(GuiOptionsDialog, gui_options_dialog, ADW_TYPE_MESSAGE_DIALOG)

GStrv gui_options_dialog_dup_settings(GuiOptionsDialog *self)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_autoptr(HlOptions) initial = hl_options_new(self->component);
    for (guint i = 0; i < self->controls->len; i++) {
        const char *key = gtk_widget_get_name(self->controls->pdata[i]);
        g_autofree char *value = gui_option_control_dup_value(self->controls->pdata[i]);
        g_autofree char *setting = g_strjoin("=", key, value, NULL);
        if (value && !g_str_equal(value, hl_options_get_text(initial, key)))
            g_strv_builder_add(settings, setting);
    }
    return g_strv_builder_end(settings);
}

HlOptions *gui_options_dialog_dup_options(GuiOptionsDialog *self, GError **error)
{
    g_auto(GStrv) settings = gui_options_dialog_dup_settings(self);
    return hl_options_parse(self->component, self->snapshot, (const char *const *)settings, error);
}

static void check(GtkWidget *control, GParamSpec *property, GuiOptionsDialog *self)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlOptions) options = gui_options_dialog_dup_options(self, &error);
    g_object_set(self->fault, "label", error ? error->message : "", "visible", error != NULL, NULL);
    adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(self), "apply", options != NULL);
}

/* A number that is still being typed counts too. */
static void commit_numbers(GuiOptionsDialog *self)
{
    for (guint i = 0; i < self->controls->len; i++) {
        if (GTK_IS_SPIN_BUTTON(self->controls->pdata[i]))
            gtk_spin_button_update(self->controls->pdata[i]);
    }
}

static void add_row(GuiOptionsDialog *self, const HlOption *option, const HlOptions *values)
{
    const HlPlugin *plugin = self->component->plugin;
    GtkWidget *control = gui_option_control_new(option, values, self->snapshot, GTK_TYPE_ENTRY);
    gui_option_control_describe(control, plugin, option);
    gui_option_control_watch(control, G_CALLBACK(check), self);
    g_ptr_array_add(self->controls, control);
    if (GTK_IS_ENTRY(control))
        gtk_entry_set_activates_default(GTK_ENTRY(control), TRUE);
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    g_object_set(row, "title", hl_plugin_translate(plugin, option->label), "subtitle",
                 option->description ? hl_plugin_translate(plugin, option->description) : "",
                 "activatable-widget", control, "focusable", FALSE, "visible",
                 gtk_widget_get_visible(control) &&
                     (!option->applies || option->applies(self->snapshot)),
                 NULL);
    adw_action_row_add_suffix(row, control);
    gtk_list_box_append(self->rows, GTK_WIDGET(row));
}

static void gui_options_dialog_finalize(GObject *object)
{
    GuiOptionsDialog *self = GUI_OPTIONS_DIALOG(object);
    g_ptr_array_unref(self->controls);
    g_clear_pointer(&self->snapshot, hl_snapshot_unref);
    G_OBJECT_CLASS(gui_options_dialog_parent_class)->finalize(object);
}

static void gui_options_dialog_class_init(GuiOptionsDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_options_dialog_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "options/options-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiOptionsDialog, rows);
    gtk_widget_class_bind_template_child(widget_class, GuiOptionsDialog, fault);
    gtk_widget_class_bind_template_callback(widget_class, commit_numbers);
}

static void gui_options_dialog_init(GuiOptionsDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->controls = g_ptr_array_new();
}

bool gui_component_has_options(const HlComponent *component)
{
    g_autoptr(GArray) options = component ? hl_component_list_options(component) : NULL;
    return options && options->len > 0;
}

GuiOptionsDialog *gui_options_dialog_show(GtkWidget *parent, const char *title, const char *verb,
                                          const HlComponent *component, const HlOptions *values,
                                          HlSnapshot *snapshot)
{
    GuiOptionsDialog *self = g_object_new(GUI_TYPE_OPTIONS_DIALOG, "transient-for",
                                          gtk_widget_get_root(parent), "heading", title, NULL);
    self->component = component;
    self->snapshot = snapshot ? hl_snapshot_ref(snapshot) : NULL;
    adw_message_dialog_set_response_label(ADW_MESSAGE_DIALOG(self), "apply", verb);
    g_autoptr(HlOptions) initial = hl_options_new(component);
    g_autoptr(GArray) options = hl_component_list_options(component);
    for (guint i = 0; i < options->len; i++)
        add_row(self, &g_array_index(options, HlOption, i), values ? values : initial);
    gtk_window_present(GTK_WINDOW(self));
    return self;
}
