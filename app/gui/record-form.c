/* See record-form.h. */
#include "record-form.h"

#include <glib/gstdio.h>

enum {
    TARGET_COMMAND,
    TARGET_PROCESS,
    TARGET_SYSTEM,
    MAX_SECONDS = 86400,
    PROCESS_CHARS = 200,
};

#ifdef G_OS_WIN32
#define HAS_PERF false
#else
#define HAS_PERF true
#endif

typedef struct {
    const char *key; /* in the setting "record" */
    GObject *widget;
    const char *property;
} Memory;

typedef struct {
    GArray *memories;
    AdwComboRow *target;
    GtkEditable *command;
    AdwActionRow *working_folder;
    GtkSwitch *shows_output;
    GtkSwitch *waits_for_children;
    GtkEditable *search;
    GtkWidget *process_row;
    GListStore *processes; /* GtkStringObject, each with the data "pid" */
    GtkSingleSelection *process;
    GError *listing_error;
    GtkSwitch *is_paused;
    GtkSpinButton *delay;
    GtkSpinButton *duration;
    GtkSwitch *has_waits;
    GtkSwitch *is_system_wide;
    GtkSpinButton *rate;
    AdwComboRow *stacks;
    GtkSpinButton *stack_kb;
    GtkEditable *name;
    AdwActionRow *output_folder;
} Form;

static void form_free(void *data)
{
    Form *form = data;
    g_array_unref(form->memories);

    g_clear_error(&form->listing_error);
    g_free(form);
}

static Form *get_form(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "gui-form");
}

/* --- Remembering --- */

static void *remember(Form *form, const char *key, void *widget, const char *property)
{
    Memory memory = {key, widget, property};
    g_array_append_val(form->memories, memory);
    g_autoptr(GVariant) all = g_settings_get_value(gui_get_settings(), "record");
    g_autoptr(GVariant) stored = g_variant_lookup_value(all, key, NULL);
    g_auto(GValue) value = G_VALUE_INIT;
    if (stored)
        g_dbus_gvariant_to_gvalue(stored, &value);
    if (G_VALUE_TYPE(&value) ==
        g_object_class_find_property(G_OBJECT_GET_CLASS(widget), property)->value_type)
        g_object_set_property(widget, property, &value);
    return widget;
}

static void store(const Form *form)
{
    g_autoptr(GVariant) before = g_settings_get_value(gui_get_settings(), "record");
    g_autoptr(GVariantDict) all = g_variant_dict_new(before);
    for (guint i = 0; i < form->memories->len; i++) {
        const Memory *memory = &g_array_index(form->memories, Memory, i);
        g_auto(GValue) value = G_VALUE_INIT;
        g_object_get_property(memory->widget, memory->property, &value);
        const char *type = G_VALUE_HOLDS_STRING(&value)    ? "s"
                           : G_VALUE_HOLDS_BOOLEAN(&value) ? "b"
                           : G_VALUE_HOLDS_DOUBLE(&value)  ? "d"
                                                           : "u";
        g_autoptr(GVariant) variant = g_dbus_gvalue_to_gvariant(&value, G_VARIANT_TYPE(type));
        g_variant_dict_insert_value(all, memory->key, variant);
    }
    g_settings_set_value(gui_get_settings(), "record", g_variant_dict_end(all));
}

/* --- Rows --- */

static void *add(GtkWidget *parent, void *row)
{
    if (ADW_IS_EXPANDER_ROW(parent))
        adw_expander_row_add_row(ADW_EXPANDER_ROW(parent), row);
    else
        adw_preferences_group_add(ADW_PREFERENCES_GROUP(parent), row);
    return row;
}

static void *add_row(GtkWidget *parent, const char *title, const char *subtitle, GtkWidget *control)
{
    AdwActionRow *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    g_object_set(row, "title", title, "subtitle", subtitle, "use-underline", TRUE, NULL);
    gtk_widget_set_valign(control, GTK_ALIGN_CENTER);
    adw_action_row_add_suffix(row, control);
    adw_action_row_set_activatable_widget(row, control);
    add(parent, row);
    return control;
}

static GtkWidget *get_row(void *control)
{
    return gtk_widget_get_ancestor(control, GTK_TYPE_LIST_BOX_ROW);
}

static GtkSwitch *add_switch(Form *form, GtkWidget *parent, const char *key, const char *title,
                             const char *subtitle)
{
    return remember(form, key, add_row(parent, title, subtitle, gtk_switch_new()), "active");
}

static GtkWidget *spin_new(double least, double most, double step, double value)
{
    GtkWidget *spin = gtk_spin_button_new_with_range(least, most, step);
    g_object_set(spin, "value", value, "width-chars", 7, NULL);
    return spin;
}

static GtkSpinButton *add_seconds(Form *form, GtkWidget *parent, const char *key, const char *title,
                                  const char *subtitle)
{
    GtkWidget *spin = add_row(parent, title, subtitle, spin_new(0, MAX_SECONDS, 1, 0));
    gtk_spin_button_set_digits(GTK_SPIN_BUTTON(spin), 1);
    return remember(form, key, spin, "value");
}

static AdwComboRow *add_choice(Form *form, GtkWidget *parent, const char *key, const char *title,
                               const char *const *choices)
{
    g_autoptr(GtkStringList) model = gtk_string_list_new(choices);
    AdwComboRow *row = g_object_new(ADW_TYPE_COMBO_ROW, "title", title, "use-underline", TRUE,
                                    "model", model, NULL);
    return remember(form, key, add(parent, row), "selected");
}

static void activate_default(GtkWidget *row)
{
    gtk_widget_activate_default(row);
}

static GtkEditable *add_entry(GtkWidget *parent, const char *title)
{
    GtkWidget *row = g_object_new(ADW_TYPE_ENTRY_ROW, "title", title, NULL);
    g_signal_connect(row, "entry-activated", G_CALLBACK(activate_default), NULL);
    return add(parent, row);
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

/* Its subtitle is the folder. */
static AdwActionRow *add_folder(Form *form, GtkWidget *parent, const char *key, const char *title,
                                const char *folder)
{
    GtkWidget *button =
        gui_add_icon_button(NULL, "folder-open-symbolic", _("Choose a Folder"), NULL);
    GtkWidget *row = get_row(add_row(parent, title, NULL, button));
    g_object_set(row, "subtitle-lines", 1, NULL);
    on_folder_chosen(row, folder);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(choose_folder), row);
    return remember(form, key, row, "subtitle");
}

static GtkWidget *add_group(GtkWidget *box)
{
    GtkWidget *group = adw_preferences_group_new();
    gtk_box_append(GTK_BOX(box), group);
    return group;
}

/* --- Processes --- */

/* The user's own come first, and of those the newest. */
static int compare_processes(const void *a, const void *b)
{
    const RecordProcess *left = a;
    const RecordProcess *right = b;
    int rank = (right->is_own - left->is_own) * 2 + !!*right->command_line - !!*left->command_line;
    return rank ? rank : right->pid - left->pid;
}

static void list_processes(Form *form)
{
    g_clear_error(&form->listing_error);
    g_autoptr(GArray) processes = record_list_processes(&form->listing_error);
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
    if (processes)
        g_array_sort(processes, compare_processes);
    for (guint i = 0; processes && i < processes->len; i++) {
        const RecordProcess *process = &g_array_index(processes, RecordProcess, i);
        g_autofree char *text =
            g_strdup_printf("%s (%d)  %s", process->name, process->pid, process->command_line);
        g_autofree char *line = gui_clip_text(g_strchomp(text), PROCESS_CHARS);
        GtkStringObject *item = gtk_string_object_new(line);
        g_object_set_data(G_OBJECT(item), "pid", GINT_TO_POINTER(process->pid));
        g_ptr_array_add(items, item);
    }
    g_list_store_splice(form->processes, 0, g_list_model_get_n_items(G_LIST_MODEL(form->processes)),
                        items->pdata, items->len);
}

static void set_up_process(GtkListItemFactory *factory, GtkListItem *item)
{
    GtkWidget *label = gui_add_label(NULL, NULL, NULL);
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    gtk_list_item_set_child(item, label);
}

static void bind_process(GtkListItemFactory *factory, GtkListItem *item)
{
    gtk_label_set_text(GTK_LABEL(gtk_list_item_get_child(item)),
                       gtk_string_object_get_string(gtk_list_item_get_item(item)));
}

/* The first match is selected, so a name and Return are enough. */
static void add_processes(Form *form, GtkWidget *group)
{
    form->search = add_entry(group, _("Search Processes"));
    GtkWidget *refresh = gui_add_icon_button(NULL, "view-refresh-symbolic", _("List Again"), NULL);
    g_signal_connect_swapped(refresh, "clicked", G_CALLBACK(list_processes), form);
    adw_entry_row_add_suffix(ADW_ENTRY_ROW(form->search), refresh);

    form->processes = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    form->process = gtk_single_selection_new(
        gui_searched_model_new(G_LIST_MODEL(form->processes), GTK_WIDGET(form->search)));
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect(factory, "setup", G_CALLBACK(set_up_process), NULL);
    g_signal_connect(factory, "bind", G_CALLBACK(bind_process), NULL);
    GtkWidget *list = gtk_list_view_new(GTK_SELECTION_MODEL(form->process), factory);
    gtk_widget_add_css_class(list, "record-processes");
    gtk_accessible_update_property(GTK_ACCESSIBLE(list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Processes"), -1);
    g_signal_connect(list, "activate", G_CALLBACK(activate_default), NULL);
    GtkWidget *scrolled =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                     "min-content-height", 140, "child", list, NULL);
    form->process_row = add(group, g_object_new(ADW_TYPE_PREFERENCES_ROW, "activatable", FALSE,
                                                "focusable", FALSE, "child", scrolled, NULL));
}

/* --- The form --- */

static void show_what_applies(Form *form)
{
    guint target = adw_combo_row_get_selected(form->target);
    gtk_widget_set_visible(GTK_WIDGET(form->command), target == TARGET_COMMAND);
    gtk_widget_set_visible(GTK_WIDGET(form->working_folder), target == TARGET_COMMAND);
    gtk_widget_set_visible(get_row(form->shows_output), target == TARGET_COMMAND);
    gtk_widget_set_visible(get_row(form->waits_for_children), target == TARGET_COMMAND);
    gtk_widget_set_visible(GTK_WIDGET(form->search), target == TARGET_PROCESS);
    gtk_widget_set_visible(form->process_row, target == TARGET_PROCESS);
    gtk_widget_set_visible(get_row(form->is_system_wide), target != TARGET_SYSTEM);
    gtk_widget_set_sensitive(get_row(form->stack_kb),
                             adw_combo_row_get_selected(form->stacks) == RECORD_STACKS_DWARF);
}

static void on_target_changed(Form *form)
{
    show_what_applies(form);
    if (adw_combo_row_get_selected(form->target) == TARGET_PROCESS)
        list_processes(form);
}

/* A Flatpak may write only to its own folders. */
static const char *find_output_folder(void)
{
    const char *folder = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    folder = folder && g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder : g_get_home_dir();
    return g_getenv("FLATPAK_ID") ? g_get_user_data_dir() : folder;
}

static void add_target(Form *form, GtkWidget *group)
{
    form->target = add_choice(
        form, group, "target", _("_Target"),
        (const char *const[]){_("A Command"), _("A Running Process"), _("The Whole System"), NULL});
    form->command = remember(form, "command", add_entry(group, _("Command and Arguments")), "text");
    g_autofree char *here = g_get_current_dir();
    form->working_folder = add_folder(form, group, "working-folder", _("_Working Folder"), here);
    form->shows_output = add_switch(form, group, "shows-output", _("Show Its _Output"), NULL);
    form->waits_for_children =
        add_switch(form, group, "waits-for-children", _("Wait for C_hildren"),
                   _("Go on until all that the command started has ended"));
    add_processes(form, group);
}

static void add_sampling(Form *form, GtkWidget *group)
{
    GtkWidget *rows = g_object_new(ADW_TYPE_EXPANDER_ROW, "title", _("Sa_mpling"), "use-underline",
                                   TRUE, "visible", HAS_PERF, NULL);
    add(group, rows);
    form->has_waits = add_switch(form, rows, "has-waits", _("Wa_its Too"),
                                 _("Where threads sleep or are blocked"));
    form->is_system_wide = add_switch(form, rows, "is-system-wide", _("Other Processes Too"), NULL);
    form->rate = remember(form, "rate",
                          add_row(rows, _("Samples a Second"), NULL,
                                  spin_new(1, RECORD_MAX_RATE, 100, RECORD_USUAL_RATE)),
                          "value");
    form->stacks = add_choice(form, rows, "stacks", _("Stacks"),
                              (const char *const[]){"DWARF", _("Frame Pointers"), NULL});
    adw_action_row_set_subtitle(ADW_ACTION_ROW(form->stacks),
                                _("Frame pointers make a small file, if the program has them"));
    form->stack_kb = remember(form, "stack-kb",
                              add_row(rows, _("Stack Size"), _("Kilobytes copied with each sample"),
                                      spin_new(1, RECORD_MAX_STACK_KB, 1, RECORD_USUAL_STACK_KB)),
                              "value");
}

GtkWidget *gui_record_form_new(void)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 18, NULL);
    Form *form = g_new0(Form, 1);
    form->memories = g_array_new(FALSE, FALSE, sizeof(Memory));
    g_object_set_data_full(G_OBJECT(box), "gui-form", form, form_free);
    add_target(form, add_group(box));

    GtkWidget *group = add_group(box);
    form->is_paused = add_switch(form, group, "is-paused", _("Start Pa_used"), NULL);
    form->delay = add_seconds(form, group, "delay", _("D_elay"), _("Seconds before recording"));
    form->duration = add_seconds(form, group, "duration", _("_Duration"),
                                 _("Seconds, or 0 until it ends or you stop it"));
    add_sampling(form, group);

    group = add_group(box);
    form->name = add_entry(group, _("File Name (Optional)"));
    gtk_widget_set_tooltip_text(
        GTK_WIDGET(form->name),
        _("It becomes a .hotloupe file, unless its ending asks for another format"));
    form->output_folder =
        add_folder(form, group, "output-folder", _("_Save In"), find_output_folder());

    g_signal_connect_swapped(form->target, "notify::selected", G_CALLBACK(on_target_changed), form);
    g_signal_connect_swapped(form->stacks, "notify::selected", G_CALLBACK(show_what_applies), form);
    on_target_changed(form);
    return box;
}

void gui_record_form_focus(GtkWidget *form)
{
    const Form *self = get_form(form);
    void *firsts[] = {self->command, self->search, self->target};
    gtk_widget_grab_focus(firsts[MIN(adw_combo_row_get_selected(self->target), TARGET_SYSTEM)]);
}

static double read_number(GtkSpinButton *spin)
{
    gtk_spin_button_update(spin);
    return gtk_spin_button_get_value(spin);
}

static char *read_path(const char *text)
{
    return *text ? g_filename_from_utf8(text, -1, NULL, NULL, NULL) : NULL;
}

static bool read_target(const Form *form, RecordOptions *options, GError **error)
{
    guint target = adw_combo_row_get_selected(form->target);
    GObject *process = gtk_single_selection_get_selected_item(form->process);
    options->is_system_wide =
        target == TARGET_SYSTEM || gtk_switch_get_active(form->is_system_wide);
    if (target == TARGET_COMMAND) {
        options->command = record_split_command(gtk_editable_get_text(form->command), error);
        options->waits_for_children = gtk_switch_get_active(form->waits_for_children);
        options->working_folder = read_path(adw_action_row_get_subtitle(form->working_folder));
        return options->command != NULL;
    }
    if (target == TARGET_SYSTEM)
        return true;
    if (form->listing_error)
        g_propagate_error(error, g_error_copy(form->listing_error));
    else if (!process)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE, _("Choose the process to record."));
    else
        options->pid = GPOINTER_TO_INT(g_object_get_data(process, "pid"));
    return options->pid != 0;
}

bool gui_record_form_read(GtkWidget *form, RecordOptions *options, GError **error)
{
    const Form *self = get_form(form);
    const char *typed = gtk_editable_get_text(self->name);
    g_autofree char *name = *typed ? record_complete_name(gui_get_registry(), typed) : g_strdup("");
    *options = (RecordOptions){
        .hides_input = true,
        .hides_output = !gtk_switch_get_active(self->shows_output),
        .output = read_path(name),
        .output_folder = read_path(adw_action_row_get_subtitle(self->output_folder)),
        .symbol_folders = gui_list_symbol_folders(),
        .rate = HAS_PERF ? (int)read_number(self->rate) : 0,
        .stacks = adw_combo_row_get_selected(self->stacks),
        .stack_kb = (int)read_number(self->stack_kb),
        .has_waits = gtk_switch_get_active(self->has_waits),
        .is_paused = gtk_switch_get_active(self->is_paused),
        .delay_ns = (int64_t)(read_number(self->delay) * 1e9),
        .duration_ns = (int64_t)(read_number(self->duration) * 1e9),
    };
    store(self);
    g_autofree char *path =
        options->output ? g_canonicalize_filename(options->output, options->output_folder) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_set_error(error, HL_ERROR, HL_ERROR_USAGE, _("“%s” exists already. Choose another name."),
                    name);
        return false;
    }
    return read_target(self, options, error);
}
