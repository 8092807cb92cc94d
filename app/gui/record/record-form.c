/* See record-form.h. */
#include "record-form.h"
#include "record-command.h"
#include "record-sampling.h"
#include "settings/plugins.h"
#include "settings/settings.h"
#include "widgets/chooser.h"

#include <glib/gi18n.h>
#include <hotloupe-host/escape.h>
#include <hotloupe-host/processes.h>

enum {
    TARGET_COMMAND,
    TARGET_PROCESS,
    TARGET_SYSTEM,
    PROCESS_CHARS = 200,
};

enum {
    GOAL_CPU,
    GOAL_WAITS,
    GOAL_MEMORY,
};

struct _GuiRecordForm {
    GtkBox parent_instance;

    AdwComboRow *goal; /* it only mirrors the recorder and its switch for waits */
    AdwComboRow *target;
    GtkEditable *command;
    GtkEditable *environment;
    AdwActionRow *working_folder; /* a folder is its row's subtitle */
    GtkSwitch *shows_output;
    GtkSwitch *waits_for_children;
    GtkEditable *search;
    GListStore *processes;       /* GtkStringObject, each with the data "pid" */
    GtkSingleSelection *process; /* the first match at first, so a name and Return are enough */
    GtkSwitch *is_paused;
    GtkSpinButton *delay;
    GtkSpinButton *duration;
    GtkSpinButton *keep;
    AdwComboRow *chooser;
    GuiRecordSampling *sampling;
    GtkWidget *runs_row;
    GtkSpinButton *runs;
    GtkEditable *name;
    AdwActionRow *output_folder;

    const GPtrArray *recorders; /* HlComponent, in the chooser's order */
    const HlComponent *recorder;
    bool is_switching;   /* the goal or the recorder, to match the other */
    bool lacks_recorder; /* that the choices name */
    GVariantDict *settings;
    GError *listing_error;
};

G_DEFINE_FINAL_TYPE(GuiRecordForm, gui_record_form, GTK_TYPE_BOX)

/* --- Remembering --- */

static const struct {
    const char *key; /* in the setting "record" */
    const char *type;
    const char *child; /* of the template */
    const char *property;
} remembered[] = {
    {"target", "u", "target", "selected"},
    {"command", "s", "command", "text"},
    {"environment", "s", "environment", "text"},
    {"working-folder", "s", "working_folder", "subtitle"},
    {"shows-output", "b", "shows_output", "active"},
    {"waits-for-children", "b", "waits_for_children", "active"},
    {"is-paused", "b", "is_paused", "active"},
    {"delay", "d", "delay", "value"},
    {"duration", "d", "duration", "value"},
    {"keep", "d", "keep", "value"},
    {"is-system-wide", "b", "sampling", "has-other-processes"},
    {"runs", "d", "runs", "value"},
    {"output-folder", "s", "output_folder", "subtitle"},
};

static GObject *get_child(GuiRecordForm *self, const char *name)
{
    return gtk_widget_get_template_child(GTK_WIDGET(self), GUI_TYPE_RECORD_FORM, name);
}

static void recall(GuiRecordForm *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++) {
        g_autoptr(GVariant) stored = g_variant_dict_lookup_value(
            self->settings, remembered[i].key, G_VARIANT_TYPE(remembered[i].type));
        g_auto(GValue) value = G_VALUE_INIT;
        if (!stored)
            continue;
        g_dbus_gvariant_to_gvalue(stored, &value);
        g_object_set_property(get_child(self, remembered[i].child), remembered[i].property, &value);
    }
}

/* A recent command comes with its variables and its folder. */
static void recall_command(GuiRecordForm *self, GVariant *choices)
{
    const char *text = "";
    g_variant_lookup(choices, "environment", "&s", &text);
    gtk_editable_set_text(self->environment, text);
    if (g_variant_lookup(choices, "command", "&s", &text))
        gtk_editable_set_text(self->command, text);
    if (g_variant_lookup(choices, "working-folder", "&s", &text))
        adw_action_row_set_subtitle(self->working_folder, text);
}

GVariant *gui_record_form_dup_choices(GuiRecordForm *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(remembered); i++) {
        g_auto(GValue) value = G_VALUE_INIT;
        g_object_get_property(get_child(self, remembered[i].child), remembered[i].property, &value);
        g_autoptr(GVariant) variant =
            g_dbus_gvalue_to_gvariant(&value, G_VARIANT_TYPE(remembered[i].type));
        g_variant_dict_insert_value(self->settings, remembered[i].key, variant);
    }
    g_variant_dict_insert(self->settings, "recorder", "s", self->recorder->id);
    gui_record_sampling_store(self->sampling, self->settings);
    GVariant *all = g_variant_ref_sink(g_variant_dict_end(self->settings));
    g_variant_dict_unref(self->settings);
    self->settings = g_variant_dict_new(all);
    return all;
}

/* --- Rows --- */

static gboolean is_command(GuiRecordForm *self, guint target)
{
    return target == TARGET_COMMAND;
}

static gboolean is_process(GuiRecordForm *self, guint target)
{
    return target == TARGET_PROCESS;
}

static gboolean is_not_system(GuiRecordForm *self, guint target)
{
    return target != TARGET_SYSTEM;
}

static void activate_default(GtkWidget *row)
{
    gtk_widget_activate_default(row);
}

static void on_folder_chosen(GtkWidget *row, const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(row), name);
}

static void choose_folder(GtkWidget *row)
{
    gui_choose_path(row, _("Choose a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL,
                    on_folder_chosen);
}

/* A Flatpak may write only to its own folders. */
static const char *find_output_folder(void)
{
    const char *folder = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    folder = folder && g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : g_get_home_dir();
    return g_getenv("FLATPAK_ID") ? g_get_user_data_dir() : folder;
}

/* --- Processes --- */

/* The user's own come first, and of those the newest. */
static int compare_processes(const void *a, const void *b)
{
    const HlListedProcess *left = a;
    const HlListedProcess *right = b;
    int rank = (right->is_own - left->is_own) * 2 + !!*right->command_line - !!*left->command_line;
    return rank ? rank : right->pid - left->pid;
}

static GtkStringObject *make_item(const HlListedProcess *process)
{
    g_autofree char *text =
        g_strdup_printf("%s (%d)  %s", process->name, process->pid, process->command_line);
    g_autoptr(GString) line = g_string_new(NULL);
    hl_append_escaped(line, HL_FORMAT_TEXT, g_strchomp(text));
    g_autofree char *start =
        g_utf8_substring(line->str, 0, MIN(g_utf8_strlen(line->str, -1), PROCESS_CHARS));
    GtkStringObject *item = gtk_string_object_new(start);
    g_object_set_data(G_OBJECT(item), "pid", GINT_TO_POINTER(process->pid));
    return item;
}

static void list_processes(GuiRecordForm *self)
{
    if (!self->recorder || adw_combo_row_get_selected(self->target) != TARGET_PROCESS)
        return;
    const HlRecorder *recorder = self->recorder->recorder;
    g_autoptr(HlProcessList) list = hl_process_list_new();
    g_clear_error(&self->listing_error);
    if (recorder->list_processes)
        recorder->list_processes(list, &self->listing_error);
    else
        g_set_error(&self->listing_error, HL_ERROR, HL_ERROR_USAGE,
                    _("The recorder “%s” cannot list processes."), recorder->id);
    g_array_sort(list->processes, compare_processes);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < list->processes->len; i++)
        g_ptr_array_add(items, make_item(&g_array_index(list->processes, HlListedProcess, i)));
    g_list_store_splice(self->processes, 0, g_list_model_get_n_items(G_LIST_MODEL(self->processes)),
                        items->pdata, items->len);
}

static void list_again(GtkWidget *widget, const char *action, GVariant *parameter)
{
    list_processes(GUI_RECORD_FORM(widget));
}

static void set_up_process(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_list_item_set_child(
        item, g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL));
}

static void bind_process(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                       gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

/* --- Recorders --- */

static void show_goal(GuiRecordForm *self, guint goal)
{
    const char *const subtitles[] = {[GOAL_CPU] = _("Which code keeps the processor busy"),
                                     [GOAL_WAITS] = _("Also where threads wait, and for whom"),
                                     [GOAL_MEMORY] = _("Which code allocates, and what stays")};
    g_object_set(self->goal, "selected", goal, "subtitle", subtitles[goal], NULL);
}

static void choose_recorder(GuiRecordForm *self, const HlComponent *recorder)
{
    guint index = 0;
    if (g_ptr_array_find((GPtrArray *)self->recorders, recorder, &index))
        adw_combo_row_set_selected(self->chooser, index);
}

static void on_goal_chosen(GuiRecordForm *self)
{
    guint goal = adw_combo_row_get_selected(self->goal);
    if (!self->recorder || self->is_switching || goal > GOAL_MEMORY)
        return;
    self->is_switching = true;
    if (goal == GOAL_MEMORY && !self->recorder->recorder->records_memory)
        choose_recorder(self, record_find_memory_recorder(gui_get_registry(), NULL));
    else if (goal != GOAL_MEMORY &&
             (self->recorder->recorder->records_memory ||
              (goal == GOAL_WAITS && !gui_record_sampling_get_waits(self->sampling))))
        choose_recorder(self, record_find_default_recorder(gui_get_registry(), NULL));
    GtkSwitch *waits = gui_record_sampling_get_waits(self->sampling);
    if (waits)
        gtk_switch_set_active(waits, goal == GOAL_WAITS);
    show_goal(self, goal);
    self->is_switching = false;
}

static void mirror_goal(GuiRecordForm *self)
{
    GtkSwitch *waits = gui_record_sampling_get_waits(self->sampling);
    self->is_switching = true;
    show_goal(self, self->recorder->recorder->records_memory ? GOAL_MEMORY
                    : waits && gtk_switch_get_active(waits)  ? GOAL_WAITS
                                                             : GOAL_CPU);
    self->is_switching = false;
}

static void on_recorder_chosen(GuiRecordForm *self)
{
    guint index = adw_combo_row_get_selected(self->chooser);
    if (index >= self->recorders->len || self->recorders->pdata[index] == self->recorder)
        return;
    if (self->recorder)
        gui_record_sampling_store(self->sampling, self->settings);
    self->recorder = self->recorders->pdata[index];
    gui_record_sampling_load(self->sampling, self->recorder, self->settings);
    if (!self->is_switching)
        mirror_goal(self);
    list_processes(self);
}

static void offer_recorders(GuiRecordForm *self)
{
    const HlRegistry *registry = gui_get_registry();
    const char *id = "";
    g_variant_dict_lookup(self->settings, "recorder", "&s", &id);
    const HlComponent *wanted = hl_registry_find(registry, HL_COMPONENT_RECORDER, id);
    self->lacks_recorder = !wanted;
    wanted = wanted ? wanted : record_find_default_recorder(registry, NULL);

    g_autoptr(GtkStringList) goals = gtk_string_list_new((const char *const[]){
        _("CPU"), _("Waiting"), record_find_memory_recorder(registry, NULL) ? _("Memory") : NULL,
        NULL});
    adw_combo_row_set_model(self->goal, G_LIST_MODEL(goals));
    self->recorders = hl_registry_get_components(registry, HL_COMPONENT_RECORDER);
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    guint selected = 0;
    for (guint i = 0; i < self->recorders->len; i++) {
        const HlComponent *each = self->recorders->pdata[i];
        gtk_string_list_append(names, hl_plugin_translate(each->plugin, each->recorder->name));
        selected = each == wanted ? i : selected;
    }
    g_object_set(self->chooser, "model", names, "selected", selected, "visible",
                 self->recorders->len > 1, NULL);
    on_recorder_chosen(self);
}

/* --- Reading --- */

static double read_number(GtkSpinButton *spin)
{
    gtk_spin_button_update(spin);
    return gtk_spin_button_get_value(spin);
}

static char *read_path(const char *text)
{
    return *text ? g_filename_from_utf8(text, -1, NULL, NULL, NULL) : NULL;
}

static bool read_environment(const GuiRecordForm *self, RecordOptions *options, GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(self->environment)));
    if (!*text)
        return true;
    options->environment = record_split_command(text, NULL);
    if (options->environment)
        return record_check_environment(options->environment, error);
    g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE,
                        _("A quote in the environment variables is not closed."));
    return false;
}

static bool read_target(const GuiRecordForm *self, RecordOptions *options, GError **error)
{
    guint target = adw_combo_row_get_selected(self->target);
    GObject *process = gtk_single_selection_get_selected_item(self->process);
    options->is_system_wide =
        target == TARGET_SYSTEM || gui_record_sampling_has_other_processes(self->sampling);
    if (target == TARGET_COMMAND) {
        options->command = record_split_command(gtk_editable_get_text(self->command), error);
        options->waits_for_children = gtk_switch_get_active(self->waits_for_children);
        options->working_folder = read_path(adw_action_row_get_subtitle(self->working_folder));
        return options->command && read_environment(self, options, error);
    }
    if (target == TARGET_SYSTEM)
        return true;
    if (self->listing_error)
        g_propagate_error(error, g_error_copy(self->listing_error));
    else if (!process)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE, _("Choose the process to record."));
    else
        options->pid = GPOINTER_TO_INT(g_object_get_data(process, "pid"));
    return options->pid != 0;
}

bool gui_record_form_is_complete(GuiRecordForm *self)
{
    return !self->lacks_recorder && adw_combo_row_get_selected(self->target) != TARGET_PROCESS;
}

guint gui_record_form_count_runs(GuiRecordForm *self)
{
    return (guint)read_number(self->runs);
}

bool gui_record_form_read(GuiRecordForm *self, RecordOptions *options, GError **error)
{
    const char *typed = gtk_editable_get_text(self->name);
    g_autofree char *name =
        *typed ? record_complete_name(gui_get_registry(), self->recorder->recorder, typed)
               : g_strdup("");
    *options = (RecordOptions){
        .recorder = self->recorder,
        .hides_input = true,
        .hides_output = !gtk_switch_get_active(self->shows_output),
        .output = read_path(name),
        .output_folder = read_path(adw_action_row_get_subtitle(self->output_folder)),
        .symbol_folders = gui_list_symbol_folders(),
        .is_paused = gtk_switch_get_active(self->is_paused),
        .delay_ns = (int64_t)(read_number(self->delay) * 1e9),
        .duration_ns = (int64_t)(read_number(self->duration) * 1e9),
        .keep_ns = (int64_t)(read_number(self->keep) * 1e9),
    };
    options->values = gui_record_sampling_read(self->sampling, error);
    if (!options->values)
        return false;
    g_autofree char *path =
        options->output ? g_canonicalize_filename(options->output, options->output_folder) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, HL_ERROR, HL_ERROR_USAGE, _("“%s” exists already. Choose another name."),
                    name);
        return false;
    }
    return read_target(self, options, error);
}

/* --- The class --- */

static gboolean gui_record_form_grab_focus(GtkWidget *widget)
{
    const GuiRecordForm *self = GUI_RECORD_FORM(widget);
    void *firsts[] = {self->command, self->search, self->target};
    return gtk_widget_grab_focus(
        firsts[MIN(adw_combo_row_get_selected(self->target), TARGET_SYSTEM)]);
}

static void gui_record_form_finalize(GObject *object)
{
    GuiRecordForm *self = GUI_RECORD_FORM(object);
    g_variant_dict_unref(self->settings);
    g_clear_error(&self->listing_error);
    G_OBJECT_CLASS(gui_record_form_parent_class)->finalize(object);
}

static void gui_record_form_class_init(GuiRecordFormClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_record_form_finalize;
    widget_class->grab_focus = gui_record_form_grab_focus;
    gtk_widget_class_install_action(widget_class, "form.list-processes", NULL, list_again);

    g_type_ensure(GUI_TYPE_RECORD_COMMAND);
    g_type_ensure(GUI_TYPE_RECORD_SAMPLING);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/hotloupe/Hotloupe/record/record-form.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, target);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, goal);
    gtk_widget_class_bind_template_callback(widget_class, on_goal_chosen);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, command);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, environment);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, working_folder);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, shows_output);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, waits_for_children);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, search);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, processes);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, process);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, is_paused);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, delay);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, duration);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, keep);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, chooser);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, sampling);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, name);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, runs_row);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, runs);
    gtk_widget_class_bind_template_child(widget_class, GuiRecordForm, output_folder);
    gtk_widget_class_bind_template_callback(widget_class, is_command);
    gtk_widget_class_bind_template_callback(widget_class, is_process);
    gtk_widget_class_bind_template_callback(widget_class, is_not_system);
    gtk_widget_class_bind_template_callback(widget_class, activate_default);
    gtk_widget_class_bind_template_callback(widget_class, choose_folder);
    gtk_widget_class_bind_template_callback(widget_class, recall_command);
    gtk_widget_class_bind_template_callback(widget_class, list_processes);
    gtk_widget_class_bind_template_callback(widget_class, set_up_process);
    gtk_widget_class_bind_template_callback(widget_class, bind_process);
    gtk_widget_class_bind_template_callback(widget_class, on_recorder_chosen);
}

static void gui_record_form_init(GuiRecordForm *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void gui_record_form_load(GuiRecordForm *self, GVariant *choices, bool is_repeat)
{
    g_autofree char *here = g_get_current_dir();
    self->settings = g_variant_dict_new(choices);
    gtk_widget_set_visible(self->runs_row, is_repeat);
    gtk_widget_set_visible(GTK_WIDGET(self->name), !is_repeat);
    on_folder_chosen(GTK_WIDGET(self->working_folder), here);
    on_folder_chosen(GTK_WIDGET(self->output_folder), find_output_folder());
    offer_recorders(self);
    recall(self);
}
