/* See option-control.h. */
#include "options/option-control.h"

#include "widgets/widgets.h"

#include <math.h>

enum {
    SEARCHABLE_CHOICES = 12,
    CHOICE_CHARS = 36,
    FRACTION_CHARS = 5,
};

char *gui_option_control_dup_value(GtkWidget *control)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (GTK_IS_CHECK_BUTTON(control))
        return g_strdup(gtk_check_button_get_active(GTK_CHECK_BUTTON(control)) ? "true" : "false");
    if (GTK_IS_SPIN_BUTTON(control))
        return g_strdup(g_ascii_formatd(number, sizeof number, "%.15g",
                                        gtk_spin_button_get_value(GTK_SPIN_BUTTON(control))));
    if (GTK_IS_EDITABLE(control))
        return g_strdup(gtk_editable_get_text(GTK_EDITABLE(control)));
    const HlChoices *choices = g_object_get_data(G_OBJECT(control), "choices");
    guint index = gtk_drop_down_get_selected(GTK_DROP_DOWN(control));
    return index < choices->values->len ? g_strdup(choices->values->pdata[index]) : NULL;
}

void gui_option_control_show(GtkWidget *control, const char *value)
{
    const HlChoices *choices = g_object_get_data(G_OBJECT(control), "choices");
    guint index = 0;
    if (GTK_IS_CHECK_BUTTON(control))
        gtk_check_button_set_active(GTK_CHECK_BUTTON(control), g_str_equal(value, "true"));
    else if (choices &&
             g_ptr_array_find_with_equal_func(choices->values, value, g_str_equal, &index))
        gtk_drop_down_set_selected(GTK_DROP_DOWN(control), index);
}

void gui_option_control_watch(GtkWidget *control, GCallback changed, void *object)
{
    const char *signal = GTK_IS_CHECK_BUTTON(control)  ? "notify::active"
                         : GTK_IS_SPIN_BUTTON(control) ? "notify::value"
                         : GTK_IS_EDITABLE(control)    ? "notify::text"
                                                       : "notify::selected";
    g_signal_connect_object(control, signal, changed, object, 0);
}

/* GTK would round the number to as many digits as a step has. */
static gboolean show_number(GtkSpinButton *spin)
{
    g_autofree char *text = g_strdup_printf("%.15g", gtk_spin_button_get_value(spin));
    if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(spin))))
        gtk_editable_set_text(GTK_EDITABLE(spin), text);
    return TRUE;
}

static GtkWidget *number_control_new(const HlOption *option, double value)
{
    double span = fmax(option->largest - option->smallest, 0);
    double step = option->is_whole || span > 100 ? 1 : span > 1 ? 0.1 : 0.01;
    GtkWidget *spin =
        gtk_spin_button_new_with_range(option->smallest, option->smallest + span, step);
    g_signal_connect(spin, "output", G_CALLBACK(show_number), NULL);
    g_object_set(spin, "numeric", FALSE, "snap-to-ticks", option->is_whole, "value", value, NULL);
    if (!option->is_whole)
        gtk_editable_set_width_chars(GTK_EDITABLE(spin), FRACTION_CHARS);
    return spin;
}

static GtkWidget *choice_control_new(const HlOption *option, const char *value,
                                     HlSnapshot *snapshot)
{
    HlChoices *choices = hl_option_list_choices(option, snapshot);
    GtkStringList *labels = gtk_string_list_new(NULL);
    for (guint i = 0; i < choices->labels->len; i++)
        gtk_string_list_take(labels, gui_clip_text(choices->labels->pdata[i], CHOICE_CHARS));
    GtkWidget *control = gtk_drop_down_new(
        G_LIST_MODEL(labels), gtk_property_expression_new(GTK_TYPE_STRING_OBJECT, NULL, "string"));
    guint selected = 0;
    g_ptr_array_find_with_equal_func(choices->values, value, g_str_equal, &selected);
    g_object_set(control, "selected", selected, "enable-search",
                 choices->values->len > SEARCHABLE_CHOICES, "visible", choices->values->len > 1,
                 NULL);
    g_object_set_data_full(G_OBJECT(control), "choices", choices, (GDestroyNotify)hl_choices_free);
    return control;
}

void gui_option_control_describe(GtkWidget *control, const HlPlugin *plugin, const HlOption *option)
{
    const char *label = hl_plugin_translate(plugin, option->label);
    g_object_set(control, "name", option->key, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(control, label);
    if (!option->description)
        return;
    const char *description = hl_plugin_translate(plugin, option->description);
    g_autofree char *tooltip = g_strjoin("\n", label, description, NULL);
    gtk_widget_set_tooltip_text(control, tooltip);
    gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   description, -1);
}

GtkWidget *gui_option_control_new(const HlOption *option, const HlOptions *values,
                                  HlSnapshot *snapshot, GType entry_type)
{
    const char *value = hl_options_get_text(values, option->key);
    switch (option->type) {
    case HL_OPTION_SWITCH:
        return g_object_new(GTK_TYPE_CHECK_BUTTON, "active",
                            hl_options_get_switch(values, option->key), NULL);
    case HL_OPTION_NUMBER:
        return number_control_new(option, hl_options_get_number(values, option->key));
    case HL_OPTION_CHOICE:
        return choice_control_new(option, value, snapshot);
    default:
        return g_object_new(entry_type, "width-chars", 12, "text", value, NULL);
    }
}
