/* See pattern-page.h. */
#include "filter/pattern-page.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    PAGE_CHARS = 64,
    NAMES_SHOWN = 5,
};

static const struct {
    HlStepKind kind;
    const char *label;
    const char *effect;
} kinds[] = {
    {HL_STEP_INCLUDE, N_("_Include"), N_("Keeps the stacks that have a matching function.")},
    {HL_STEP_EXCLUDE, N_("E_xclude"), N_("Drops the stacks that have a matching function.")},
    {HL_STEP_SELF, N_("S_elf"), N_("Keeps the samples in a matching function’s own code.")},
    {HL_STEP_FOCUS, N_("Fo_cus"), N_("Starts each stack at its outermost match.")},
    {HL_STEP_FOLD, N_("Fo_ld"), N_("Matches vanish, and their callers take their weight.")},
    {HL_STEP_COLLAPSE, N_("C_ollapse"), N_("What a match calls becomes its self weight.")},
    {HL_STEP_GROUP, N_("_Group"),
     N_("PATTERN->NAME renames matches; with => each entry point stays.")},
};

struct _GuiPatternPage {
    GuiTraceBox parent;
    GuiStepEdit *edit;
    HlStepKind kind;
    GtkWidget *toggles[G_N_ELEMENTS(kinds)];
    GtkWidget *effect;
    GtkWidget *entry;
    GtkWidget *result;
    GtkWidget *names[NAMES_SHOWN];
    GtkWidget *apply_button;
    HlSnapshot *before; /* what the last trial started from, or NULL */
    bool is_trying;
    bool is_stale; /* the step has changed since that trial began */
    GtkWidget *kind_row;
    GtkWidget *name_list;
    GtkWidget *buttons;
};

G_DEFINE_FINAL_TYPE(GuiPatternPage, gui_pattern_page, GUI_TYPE_TRACE_BOX)

static HlStep get_step(const GuiPatternPage *self)
{
    return (HlStep){sizeof(HlStep), self->kind,
                    .pattern = gtk_editable_get_text(GTK_EDITABLE(self->entry))};
}

/* --- Trials --- */

typedef struct {
    HlSnapshot *before; /* under the steps that come before this one, once the trial has run */
    GPtrArray *filter;  /* those steps, then this one */
    HlMatches matches;
    char *effect;
} Trial;

static void trial_free(void *data)
{
    Trial *trial = data;
    hl_snapshot_unref(trial->before);
    g_ptr_array_unref(trial->filter);
    g_clear_pointer(&trial->matches.functions, g_array_unref);
    g_free(trial->effect);
    g_free(trial);
}

static bool run_trial(Trial *trial, GError **error)
{
    guint index = trial->filter->len - 1;
    g_autoptr(GPtrArray) earlier = hl_filter_new_prefix(trial->filter, index);
    HlQuery query = *hl_snapshot_get_query(trial->before);
    query.preview = (HlTimeRange){0, 0};
    query.filter = earlier;
    HlSnapshot *before = hl_snapshot_new(&query, trial->before, NULL, error);
    if (!before)
        return false;
    hl_snapshot_unref(trial->before);
    trial->before = before;
    if (!hl_snapshot_match_step(before, trial->filter->pdata[index], &trial->matches, error))
        return false;
    query.filter = trial->filter;
    g_autoptr(HlSnapshot) after = hl_snapshot_new(&query, before, NULL, error);
    trial->effect = after ? gui_describe_effect(after, index) : NULL;
    return after != NULL;
}

static void run_trial_task(GTask *task, void *page, void *trial, GCancellable *cancellable)
{
    GError *error = NULL;
    if (run_trial(trial, &error))
        g_task_return_boolean(task, TRUE);
    else
        g_task_return_error(task, error);
}

static void show_result(GuiPatternPage *self, const char *text, bool is_fault, const Trial *trial)
{
    g_object_set(self->result, "label", text, "css-classes",
                 (const char *[]){is_fault ? "error" : "numeric", NULL}, NULL);
    for (guint i = 0; i < NAMES_SHOWN; i++) {
        g_autofree char *name = NULL;
        if (trial && i < trial->matches.functions->len) {
            HlFunctionId id = g_array_index(trial->matches.functions, HlFunctionId, i);
            const char *module = hl_snapshot_get_module_name(trial->before, id);
            const char *own = hl_snapshot_get_function(trial->before, id)->label;
            g_autofree char *both = g_strjoin(" · ", own, module, NULL);
            name = gui_clip_text(both, 2 * PAGE_CHARS);
        }
        gtk_label_set_text(GTK_LABEL(self->names[i]), name ? name : "");
    }
}

static void try_step(GuiPatternPage *self);

static void on_trial_done(GObject *page, GAsyncResult *task, void *data)
{
    GuiPatternPage *self = data;
    const Trial *trial = g_task_get_task_data(G_TASK(task));
    g_autoptr(GError) error = NULL;
    g_task_propagate_boolean(G_TASK(task), &error);
    self->is_trying = false;
    g_clear_pointer(&self->before, hl_snapshot_unref);
    self->before = hl_snapshot_ref(trial->before);
    if (!gtk_widget_get_root(GTK_WIDGET(self)))
        return;
    if (self->is_stale) {
        try_step(self);
    } else if (error) {
        show_result(self, error->message, true, NULL);
        gtk_widget_set_sensitive(self->apply_button, FALSE);
    } else {
        guint count = trial->matches.functions->len;
        g_autofree char *matches =
            g_strdup_printf(ngettext("%s function matches", "%s functions match", count),
                            hl_format_count(count).text);
        g_autofree char *text = g_strjoin(" · ", matches, trial->effect, NULL);
        show_result(self, text, false, trial);
    }
}

static void try_step(GuiPatternPage *self)
{
    HlStep step = get_step(self);
    g_autoptr(GError) error = NULL;
    bool is_right = hl_step_check(&step, &error);
    gtk_widget_set_sensitive(self->apply_button, is_right);
    self->is_stale = true;
    if (!*step.pattern)
        show_result(self, _("* is anything, | is “or”, and ; separates patterns."), false, NULL);
    else if (!is_right)
        show_result(self, error->message, true, NULL);
    if (!is_right || self->is_trying)
        return;

    g_autoptr(GPtrArray) earlier = hl_filter_new_prefix(self->edit->filter, self->edit->index);
    Trial trial = {hl_snapshot_ref(self->before ? self->before
                                                : hl_analysis_get_snapshot(self->parent.analysis)),
                   hl_filter_replace(earlier, G_MAXUINT, &step)};
    g_autoptr(GTask) task = g_task_new(GTK_WIDGET(self), NULL, on_trial_done, self);
    g_task_set_task_data(task, g_memdup2(&trial, sizeof trial), trial_free);
    g_task_run_in_thread(task, run_trial_task);
    self->is_trying = true;
    self->is_stale = false;
}

/* --- Controls --- */

bool gui_pattern_page_can_edit(HlStepKind kind)
{
    bool is_known = kind == HL_STEP_FOCUS_PATH;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        is_known = is_known || kinds[i].kind == kind;
    return is_known;
}

static void apply_pattern(GuiPatternPage *self)
{
    HlStep step = get_step(self);
    const HlStep *edited = self->edit->step;
    if (edited && edited->kind == step.kind && g_str_equal(edited->pattern, step.pattern))
        step.label = edited->label;
    if (gtk_widget_get_sensitive(self->apply_button))
        gui_step_edit_apply(self->edit, &step);
    else
        gtk_widget_error_bell(self->entry);
}

static void on_kind_toggled(GuiPatternPage *self, GtkToggleButton *toggle)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && gtk_toggle_button_get_active(toggle); i++) {
        if (self->toggles[i] == GTK_WIDGET(toggle)) {
            self->kind = kinds[i].kind;
            gtk_label_set_text(GTK_LABEL(self->effect), _(kinds[i].effect));
            gtk_entry_grab_focus_without_selecting(GTK_ENTRY(self->entry));
            try_step(self);
        }
    }
}

static void apply_preset(GuiPatternPage *self, GtkWidget *button)
{
    const HlPreset *preset = g_object_get_data(G_OBJECT(button), "preset");
    HlStep step = preset->step;
    step.label = step.label ? _(step.label) : NULL;
    gui_step_edit_apply(self->edit, &step);
}

static void add_presets(GuiPatternPage *self)
{
    static const HlPreset more[] = {
        {"", {sizeof(HlStep), HL_STEP_COLLAPSE_RECURSION}},
        {"", {sizeof(HlStep), HL_STEP_MERGE_TEMPLATES}},
        {"", {sizeof(HlStep), HL_STEP_FOLD_UNDER, .number = 1}},
        {NULL},
    };
    const HlPreset *rows[] = {hl_list_presets(), more};
    gtk_box_append(GTK_BOX(GTK_WIDGET(self)), gtk_separator_new(GTK_ORIENTATION_HORIZONTAL));
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        GtkWidget *row = gui_add_box(GTK_WIDGET(self), GTK_ORIENTATION_HORIZONTAL, 6, "presets");
        gtk_box_set_homogeneous(GTK_BOX(row), TRUE);
        for (const HlPreset *preset = rows[i]; preset->id; preset++) {
            g_autofree char *name = hl_step_describe(&preset->step, NULL);
            GtkWidget *button = gui_add_button(row, preset->step.label ? _(name) : name,
                                               G_CALLBACK(apply_preset), self);
            g_object_set_data(G_OBJECT(button), "preset", (void *)preset);
        }
    }
}

static void add_kinds(GuiPatternPage *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        self->toggles[i] = g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _(kinds[i].label),
                                        "use-underline", TRUE, "group", self->toggles[0], "hexpand",
                                        TRUE, "active", kinds[i].kind == self->kind, NULL);
        if (kinds[i].kind == self->kind)
            gtk_label_set_text(GTK_LABEL(self->effect), _(kinds[i].effect));
        gtk_box_append(GTK_BOX(self->kind_row), self->toggles[i]);
        g_signal_connect_swapped(self->toggles[i], "toggled", G_CALLBACK(on_kind_toggled), self);
    }
}

static void gui_pattern_page_finalize(GObject *object)
{
    g_clear_pointer(&GUI_PATTERN_PAGE(object)->before, hl_snapshot_unref);
    G_OBJECT_CLASS(gui_pattern_page_parent_class)->finalize(object);
}

static void gui_pattern_page_class_init(GuiPatternPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_pattern_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "filter/pattern-page.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, entry);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, kind_row);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, effect);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, result);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, name_list);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, buttons);
    gtk_widget_class_bind_template_child(widget_class, GuiPatternPage, apply_button);
    gtk_widget_class_bind_template_callback(widget_class, apply_pattern);
    gtk_widget_class_bind_template_callback(widget_class, try_step);
}

static void gui_pattern_page_init(GuiPatternPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (guint i = 0; i < NAMES_SHOWN; i++) {
        self->names[i] = gui_add_label(self->name_list, "", "caption secondary");
        g_object_set(self->names[i], "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 1,
                     NULL);
    }
}

GtkWidget *gui_pattern_page_new(GuiStepEdit *edit)
{
    GuiPatternPage *self = g_object_new(GUI_TYPE_PATTERN_PAGE, "analysis", edit->analysis, NULL);
    self->edit = edit;
    self->kind = edit->step ? edit->step->kind : HL_STEP_INCLUDE;
    add_kinds(self);
    if (edit->step) {
        gtk_editable_set_text(GTK_EDITABLE(self->entry), edit->step->pattern);
    } else {
        add_presets(self);
        try_step(self);
    }
    gui_step_edit_add_button(edit, self->buttons);
    return GTK_WIDGET(self);
}
