/* See record-sampling.h. */
#include "record-sampling.h"
#include "record.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    PROP_HAS_ONE_TARGET = 1,
    PROP_HAS_OTHER_PROCESSES,
};

enum {
    WIDE_RANGE = 10000, /* from which a number steps by hundreds */
};

typedef struct {
    HlOption option;
    HlChoices *choices;
    GtkWidget *row;
    void *control; /* which may be the row */
} Field;

struct _GuiRecordSampling {
    AdwExpanderRow parent_instance;

    GtkWidget *others_row;
    GtkSwitch *others;

    bool has_one_target;
    const HlComponent *recorder;
    GArray *fields; /* Field */
};

G_DEFINE_FINAL_TYPE(GuiRecordSampling, gui_record_sampling, ADW_TYPE_EXPANDER_ROW)

static void field_clear(void *field)
{
    hl_choices_free(((Field *)field)->choices);
}

static const Field *get_field(const GuiRecordSampling *self, guint index)
{
    return &g_array_index(self->fields, Field, index);
}

/* --- Values --- */

static char *spell_number(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.15g", number));
}

static char *spell_choice(const HlChoices *choices, guint index)
{
    return g_strdup(index < choices->values->len ? choices->values->pdata[index] : "");
}

static char *read_field(const Field *field)
{
    switch (field->option.type) {
    case HL_OPTION_SWITCH:
        return g_strdup(gtk_switch_get_active(field->control) ? "true" : "false");
    case HL_OPTION_CHOICE:
        return spell_choice(field->choices, adw_combo_row_get_selected(field->control));
    case HL_OPTION_NUMBER:
        gtk_spin_button_update(field->control);
        return spell_number(gtk_spin_button_get_value(field->control));
    default:
        return g_strdup(gtk_editable_get_text(field->control));
    }
}

HlOptions *gui_record_sampling_read(GuiRecordSampling *self, GError **error)
{
    HlOptions *options = hl_options_new(self->recorder);
    for (guint i = 0; options && i < self->fields->len; i++) {
        const HlOption *option = &get_field(self, i)->option;
        g_autofree char *value = read_field(get_field(self, i));
        if (g_str_equal(value, hl_option_get_initial(option)))
            continue;
        g_autoptr(HlOptions) before = options;
        options = hl_options_change(before, NULL, option->key, value, error);
    }
    return options;
}

static bool offers_other_processes(const GuiRecordSampling *self)
{
    return self->has_one_target && self->recorder &&
           !self->recorder->recorder->is_always_system_wide;
}

bool gui_record_sampling_has_other_processes(GuiRecordSampling *self)
{
    return offers_other_processes(self) && gtk_switch_get_active(self->others);
}

static bool is_for_waits(const Field *field)
{
    return field->option.type == HL_OPTION_SWITCH &&
           g_str_equal(field->option.key, RECORD_WAITS_KEY);
}

GtkSwitch *gui_record_sampling_get_waits(GuiRecordSampling *self)
{
    for (guint i = 0; i < self->fields->len; i++) {
        if (is_for_waits(get_field(self, i)))
            return get_field(self, i)->control;
    }
    return NULL;
}

/* --- Remembering --- */

static char *name_setting(const GuiRecordSampling *self, const Field *field)
{
    return g_strconcat(self->recorder->id, ".", field->option.key, NULL);
}

/* Release 1.0 stored the states of its controls for perf, under keys of its own. */
static char *recall_from_first_release(const char *name, const Field *field, GVariantDict *settings)
{
    gboolean is_on = FALSE;
    double number = 0;
    guint32 index = 0;
    if (g_str_equal(name, "perf.waits") &&
        g_variant_dict_lookup(settings, "has-waits", "b", &is_on))
        return g_strdup(is_on ? "true" : "false");
    if (g_str_equal(name, "perf.stacks") && g_variant_dict_lookup(settings, "stacks", "u", &index))
        return spell_choice(field->choices, index);
    if ((g_str_equal(name, "perf.rate") && g_variant_dict_lookup(settings, "rate", "d", &number)) ||
        (g_str_equal(name, "perf.stack-size") &&
         g_variant_dict_lookup(settings, "stack-kb", "d", &number)))
        return spell_number(number);
    return NULL;
}

static char *recall(const GuiRecordSampling *self, const Field *field, GVariantDict *settings)
{
    g_autofree char *name = name_setting(self, field);
    g_autofree char *value = NULL;
    if (!g_variant_dict_lookup(settings, name, "s", &value))
        value = recall_from_first_release(name, field, settings);
    g_autoptr(HlOptions) initial = hl_options_new(self->recorder);
    g_autoptr(HlOptions) accepted =
        value ? hl_options_change(initial, NULL, field->option.key, value, NULL) : NULL;
    return g_strdup(hl_options_get_text(accepted ? accepted : initial, field->option.key));
}

void gui_record_sampling_store(GuiRecordSampling *self, GVariantDict *settings)
{
    for (guint i = 0; i < self->fields->len; i++) {
        g_autofree char *name = name_setting(self, get_field(self, i));
        g_autofree char *value = read_field(get_field(self, i));
        g_variant_dict_insert(settings, name, "s", value);
    }
}

/* --- Rows --- */

static void dim_unused_rows(GuiRecordSampling *self)
{
    const HlRecorder *recorder = self->recorder->recorder;
    g_autoptr(HlOptions) options =
        recorder->uses_option ? gui_record_sampling_read(self, NULL) : NULL;
    for (guint i = 0; i < self->fields->len; i++) {
        const Field *field = get_field(self, i);
        gtk_widget_set_sensitive(field->row,
                                 !options || recorder->uses_option(options, field->option.key));
    }
}

static void show_what_applies(GuiRecordSampling *self)
{
    gtk_widget_set_visible(self->others_row, offers_other_processes(self));
    gtk_widget_set_visible(GTK_WIDGET(self), offers_other_processes(self) || self->fields->len > 0);
}

static GtkWidget *make_spin_button(const HlOption *option, const char *value)
{
    double range = MAX(option->largest - option->smallest, 0);
    double step = range >= WIDE_RANGE ? 100 : option->is_whole ? 1 : 0.1;
    GtkWidget *spin =
        gtk_spin_button_new_with_range(option->smallest, option->smallest + range, step);
    g_object_set(spin, "digits", option->is_whole ? 0 : 3, "value", g_ascii_strtod(value, NULL),
                 "width-chars", 7, NULL);
    return spin;
}

static GtkWidget *make_combo_row(const HlChoices *choices, const char *value)
{
    g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
    for (guint i = 0; i < choices->labels->len; i++)
        gtk_string_list_append(labels, choices->labels->pdata[i]);
    guint selected = 0;
    g_ptr_array_find_with_equal_func(choices->values, value, g_str_equal, &selected);
    return g_object_new(ADW_TYPE_COMBO_ROW, "model", labels, "selected", selected, NULL);
}

/* Returns the signal by which the control tells of a change. */
static const char *make_control(Field *field, const char *value)
{
    switch (field->option.type) {
    case HL_OPTION_SWITCH:
        field->control = g_object_new(GTK_TYPE_SWITCH, "active", g_str_equal(value, "true"), NULL);
        return "notify::active";
    case HL_OPTION_CHOICE:
        field->control = make_combo_row(field->choices, value);
        return "notify::selected";
    case HL_OPTION_NUMBER:
        field->control = make_spin_button(&field->option, value);
        return "value-changed";
    default:
        field->control =
            g_object_new(GTK_TYPE_ENTRY, "text", value, "activates-default", TRUE, NULL);
        return "changed";
    }
}

/* Several are joined by commas, as when a flag is repeated. */
static void take_suggestion(GtkEditable *entry, GVariant *suggestion)
{
    const char *value = g_variant_get_string(suggestion, NULL);
    const char *before = gtk_editable_get_text(entry);
    g_auto(GStrv) present = g_strsplit(before, ",", -1);
    g_autofree char *text = g_strconcat(before, *before ? "," : "", value, NULL);
    if (!g_strv_contains((const char *const *)present, value))
        gtk_editable_set_text(entry, text);
}

/* For a text whose option lists choices. */
static GtkWidget *make_suggestions(const Field *field)
{
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; i < field->choices->values->len; i++)
        gui_menu_append(menu, field->choices->labels->pdata[i], "text.add",
                        g_variant_new_string(field->choices->values->pdata[i]));
    g_autoptr(GSimpleAction) add = g_simple_action_new("add", G_VARIANT_TYPE_STRING);
    g_signal_connect_object(add, "activate", G_CALLBACK(take_suggestion), field->control,
                            G_CONNECT_SWAPPED);
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(add));
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "menu-model", menu, "has-frame", FALSE,
                                     "valign", GTK_ALIGN_CENTER, NULL);
    gtk_widget_insert_action_group(button, "text", G_ACTION_GROUP(actions));
    gui_name_control(button, _("Add a Common Value"));
    return button;
}

static void add_field(GuiRecordSampling *self, const HlOption *option, GVariantDict *settings)
{
    const HlPlugin *plugin = self->recorder->plugin;
    Field field = {*option, hl_option_list_choices(option, NULL)};
    g_autofree char *value = recall(self, &field, settings);
    const char *signal = make_control(&field, value);
    g_signal_connect_object(field.control, signal, G_CALLBACK(dim_unused_rows), self,
                            G_CONNECT_SWAPPED);

    field.row = ADW_IS_ACTION_ROW(field.control) ? field.control : adw_action_row_new();
    if (field.row != field.control) {
        gtk_widget_set_valign(field.control, GTK_ALIGN_CENTER);
        adw_action_row_add_suffix(ADW_ACTION_ROW(field.row), field.control);
        adw_action_row_set_activatable_widget(ADW_ACTION_ROW(field.row), field.control);
    }
    if (option->type == HL_OPTION_TEXT && field.choices->values->len > 0)
        adw_action_row_add_suffix(ADW_ACTION_ROW(field.row), make_suggestions(&field));
    adw_preferences_row_set_use_markup(ADW_PREFERENCES_ROW(field.row), FALSE);
    g_object_set(field.row, "title", hl_plugin_translate(plugin, option->label), "subtitle",
                 option->description ? hl_plugin_translate(plugin, option->description) : "", NULL);
    gtk_widget_set_visible(field.row, !is_for_waits(&field));
    adw_expander_row_add_row(ADW_EXPANDER_ROW(self), field.row);
    g_array_append_val(self->fields, field);
}

void gui_record_sampling_load(GuiRecordSampling *self, const HlComponent *recorder,
                              GVariantDict *settings)
{
    while (self->fields->len > 0) {
        GtkWidget *row = get_field(self, 0)->row;
        g_array_remove_index(self->fields, 0);
        adw_expander_row_remove(ADW_EXPANDER_ROW(self), row);
    }
    self->recorder = recorder;
    g_autoptr(GArray) options = hl_component_list_options(recorder);
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        if (!option->applies || option->applies(NULL))
            add_field(self, option, settings);
    }
    dim_unused_rows(self);
    show_what_applies(self);
}

/* --- The class --- */

static void gui_record_sampling_get_property(GObject *object, guint id, GValue *value,
                                             GParamSpec *spec)
{
    const GuiRecordSampling *self = GUI_RECORD_SAMPLING(object);
    if (id == PROP_HAS_ONE_TARGET)
        g_value_set_boolean(value, self->has_one_target);
    else if (id == PROP_HAS_OTHER_PROCESSES)
        g_value_set_boolean(value, gtk_switch_get_active(self->others));
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
}

static void gui_record_sampling_set_property(GObject *object, guint id, const GValue *value,
                                             GParamSpec *spec)
{
    GuiRecordSampling *self = GUI_RECORD_SAMPLING(object);
    if (id == PROP_HAS_ONE_TARGET)
        self->has_one_target = g_value_get_boolean(value);
    else if (id == PROP_HAS_OTHER_PROCESSES)
        gtk_switch_set_active(self->others, g_value_get_boolean(value));
    else
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    show_what_applies(self);
}

static void on_others_switched(GObject *self)
{
    g_object_notify(self, "has-other-processes");
}

static void gui_record_sampling_dispose(GObject *object)
{
    g_array_set_size(GUI_RECORD_SAMPLING(object)->fields, 0);
    G_OBJECT_CLASS(gui_record_sampling_parent_class)->dispose(object);
}

static void gui_record_sampling_finalize(GObject *object)
{
    g_array_unref(GUI_RECORD_SAMPLING(object)->fields);
    G_OBJECT_CLASS(gui_record_sampling_parent_class)->finalize(object);
}

static void gui_record_sampling_class_init(GuiRecordSamplingClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    object_class->get_property = gui_record_sampling_get_property;
    object_class->set_property = gui_record_sampling_set_property;
    object_class->dispose = gui_record_sampling_dispose;
    object_class->finalize = gui_record_sampling_finalize;
    const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
    g_object_class_install_property(
        object_class, PROP_HAS_ONE_TARGET,
        g_param_spec_boolean("has-one-target", NULL, NULL, FALSE, flags));
    g_object_class_install_property(
        object_class, PROP_HAS_OTHER_PROCESSES,
        g_param_spec_boolean("has-other-processes", NULL, NULL, FALSE, flags));

    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/hotloupe/Hotloupe/record/record-sampling.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiRecordSampling, others_row);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordSampling, others);
    gtk_widget_class_bind_template_callback(widget_class, on_others_switched);
}

static void gui_record_sampling_init(GuiRecordSampling *self)
{
    self->fields = g_array_new(FALSE, FALSE, sizeof(Field));
    g_array_set_clear_func(self->fields, field_clear);
    gtk_widget_init_template(GTK_WIDGET(self));
}
