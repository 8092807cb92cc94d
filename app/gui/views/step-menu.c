/* See step-menu.h. */
#include "views/step-menu.h"

#include "views/event-menu.h"
#include "views/owner-menu.h"
#include "views/subject.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    NAME_CHARS = 30
};

/* What a step's pattern is made from. */
typedef struct {
    char *pattern;
    char *name;
} Target;

static void target_clear(Target *target)
{
    g_free(target->pattern);
    g_free(target->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

static Target target_new(const HlSnapshot *snapshot, HlSubject subject)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    if (subject.kind == HL_SUBJECT_MODULE)
        return (Target){hl_pattern_for_module(profile, subject.id),
                        g_strdup(hl_profile_get_module(profile, subject.id)->name)};
    if (subject.kind == HL_SUBJECT_CATEGORY)
        return (Target){hl_pattern_for_category(profile, subject.id),
                        g_strdup(hl_profile_get_category_name(profile, subject.id))};
    return (Target){hl_pattern_for_function(snapshot, subject.id),
                    g_strdup(hl_snapshot_get_function(snapshot, subject.id)->label)};
}

/* --- Actions. Their parameters hold text, since ids may not outlast an open menu. --- */

static void add_pattern_step(HlAnalysis *analysis, HlStepKind kind, const char *pattern,
                             const char *name)
{
    g_autofree char *label = g_strjoin(" ", hl_step_kind_get_name(kind), name, NULL);
    /* In a group's name, ; would end the rule and $ would stand for a capture. */
    g_autofree char *group = g_strdelimit(g_strdup(name), ";$", '_');
    g_autofree char *rule = g_strconcat(pattern, "->", group, NULL);
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), kind,
                                             .pattern = kind == HL_STEP_GROUP ? rule : pattern,
                                             .label = label});
}

static void filter_pattern(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    guint32 kind = 0;
    const char *pattern = NULL;
    const char *name = NULL;
    g_variant_get(parameter, "(u&s&s)", &kind, &pattern, &name);
    add_pattern_step(analysis, kind, pattern, name);
}

/* The parameter is the step's kind, and whether it is for the selected function's module. */
static void filter_selection(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    guint32 kind = 0;
    gboolean of_module = FALSE;
    g_variant_get(parameter, "(ub)", &kind, &of_module);
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    HlNodeId node = hl_analysis_get_selected_node(analysis);
    HlSubject subject = {HL_SUBJECT_FUNCTION, hl_analysis_get_selected_function(analysis)};
    if (subject.id != HL_NONE && of_module)
        subject =
            (HlSubject){HL_SUBJECT_MODULE, hl_snapshot_get_function(snapshot, subject.id)->module};
    if (kind == HL_STEP_COLLAPSE_RECURSION) {
        hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), kind});
    } else if (subject.id != HL_NONE) {
        g_auto(Target) target = target_new(snapshot, subject);
        g_autofree char *path = kind == HL_STEP_FOCUS_PATH && node != HL_NONE
                                    ? hl_pattern_for_path(snapshot, node)
                                    : NULL;
        add_pattern_step(analysis, kind == HL_STEP_FOCUS_PATH && !path ? HL_STEP_FOCUS : kind,
                         path ? path : target.pattern, target.name);
    }
}

static void filter_to_range(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    hl_analysis_add_step(analysis, &(HlStep){.size = sizeof(HlStep),
                                             .kind = HL_STEP_TIME,
                                             .range = hl_analysis_get_selected_range(analysis)});
}

static void filter_during(GSimpleAction *action, GVariant *name, void *analysis)
{
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_DURING,
                                             .pattern = g_variant_get_string(name, NULL)});
}

static void filter_to_path(GSimpleAction *action, GVariant *tid, void *analysis)
{
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_PATH_OF,
                                             .pattern = g_variant_get_string(tid, NULL)});
}

/* The parameter is the step's kind, whether it hides, and its ids. */
static void filter_tasks(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    guint32 kind = 0;
    gboolean hides = FALSE;
    g_autoptr(GVariant) ids = NULL;
    g_variant_get(parameter, "(ub@au)", &kind, &hides, &ids);
    gsize count = 0;
    HlStep step = {.size = sizeof step,
                   .kind = kind,
                   .hides = hides,
                   .ids = g_variant_get_fixed_array(ids, &count, sizeof(uint32_t))};
    step.n_ids = (uint32_t)count;
    hl_analysis_add_step(analysis, &step);
}

/* An empty pattern stands for all marks. */
static void mark(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    const char *pattern = NULL;
    guint32 color = 0;
    g_variant_get(parameter, "(&su)", &pattern, &color);
    hl_analysis_mark(analysis, *pattern ? pattern : NULL, color);
}

static bool is_marked(HlAnalysis *analysis, const char *pattern)
{
    const GPtrArray *marks = hl_analysis_get_query(analysis)->marks;
    for (guint i = 0; i < marks->len; i++) {
        if (g_str_equal(((const HlStep *)marks->pdata[i])->pattern, pattern))
            return true;
    }
    return false;
}

/* Marks the selected function with the next colour, or takes its mark off. */
static void toggle_mark(GSimpleAction *action, GVariant *parameter, void *analysis)
{
    HlFunctionId function = hl_analysis_get_selected_function(analysis);
    if (function == HL_NONE)
        return;
    g_autofree char *pattern =
        hl_pattern_for_function(hl_analysis_get_snapshot(analysis), function);
    HlCategoryId next =
        HL_CATEGORY_FIRST_MARK + hl_analysis_get_query(analysis)->marks->len %
                                     (HL_CATEGORY_FIRST_OWN - HL_CATEGORY_FIRST_MARK);
    hl_analysis_mark(analysis, pattern, is_marked(analysis, pattern) ? HL_CATEGORY_DEFAULT : next);
}

void gui_add_step_actions(GActionMap *actions, HlAnalysis *analysis)
{
    static const GActionEntry entries[] = {
        {"filter-pattern", filter_pattern, "(uss)"},
        {"filter-selection", filter_selection, "(ub)"},
        {"filter-to-range", filter_to_range},
        {"filter-during", filter_during, "s"},
        {"filter-to-path", filter_to_path, "s"},
        {"filter-tasks", filter_tasks, "(ubau)"},
        {"mark", mark, "(su)"},
        {"toggle-mark", toggle_mark},
    };
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), analysis);
}

/* --- Keys and menus --- */

static const struct {
    HlStepKind kind;
    guint key; /* with Shift, for the module; or 0 */
    const char *of_function;
    const char *of_several;
} offers[] = {
    {HL_STEP_FOCUS, GDK_KEY_f, N_("Focus on Function"), N_("Focus on It")},
    {HL_STEP_FOCUS_PATH, GDK_KEY_p, N_("Focus on This Call Path")},
    {HL_STEP_FOLD, GDK_KEY_m, N_("Fold into Callers"), N_("Fold into Callers")},
    {HL_STEP_COLLAPSE, GDK_KEY_c, N_("Collapse Callees"), N_("Collapse Callees")},
    {HL_STEP_GROUP, GDK_KEY_g, NULL, N_("Group as One")},
    {HL_STEP_INCLUDE, GDK_KEY_i, N_("Show Only Stacks with It"), N_("Show Only Stacks with It")},
    {HL_STEP_EXCLUDE, GDK_KEY_x, N_("Hide Stacks with It"), N_("Hide Stacks with It")},
    {HL_STEP_COLLAPSE_RECURSION, GDK_KEY_r, N_("Collapse Recursion")},
};

void gui_bind_step_keys(GtkWidgetClass *class)
{
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        for (gboolean shift = !offers[i].of_function; shift <= (offers[i].of_several != NULL);
             shift++)
            gtk_widget_class_add_binding_action(class, offers[i].key, shift ? GDK_SHIFT_MASK : 0,
                                                "trace.filter-selection", "(ub)", offers[i].kind,
                                                shift);
    }
    gtk_widget_class_add_binding_action(class, GDK_KEY_k, 0, "trace.toggle-mark", NULL);
}

static void append_submenu(GMenu *menu, const char *label, GMenu *submenu)
{
    g_autoptr(GString) literal = g_string_new(label);
    g_string_replace(literal, "_", "__", 0); /* one would mark a mnemonic */
    g_menu_append_submenu(menu, literal->str, G_MENU_MODEL(submenu));
}

/* GTK tells submenus apart by their labels. */
static void append_marks(GMenu *menu, const char *label, HlAnalysis *analysis, const char *pattern)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    g_autoptr(GMenu) colors = g_menu_new();
    for (HlCategoryId color = HL_CATEGORY_FIRST_MARK; color < HL_CATEGORY_FIRST_OWN; color++)
        gui_menu_append(colors, hl_profile_get_category_name(profile, color), "trace.mark",
                        g_variant_new("(su)", pattern, color));
    GMenu *section = gui_menu_add_section(colors);
    if (is_marked(analysis, pattern))
        gui_menu_append(section, _("Remove Mark"), "trace.mark",
                        g_variant_new("(su)", pattern, HL_CATEGORY_DEFAULT));
    if (hl_analysis_get_query(analysis)->marks->len > 0)
        gui_menu_append(section, _("Remove All Marks"), "trace.mark",
                        g_variant_new("(su)", "", HL_CATEGORY_DEFAULT));
    append_submenu(menu, label, colors);
}

/* For a module or a category. That of the selection gets the actions that have keys. */
static void append_several(GMenu *menu, HlAnalysis *analysis, HlSubject subject, bool is_selected)
{
    g_auto(Target) target = target_new(hl_analysis_get_snapshot(analysis), subject);
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        if (offers[i].of_several && is_selected)
            gui_menu_append(menu, _(offers[i].of_several), "trace.filter-selection",
                            g_variant_new("(ub)", offers[i].kind, TRUE));
        else if (offers[i].of_several)
            gui_menu_append(menu, _(offers[i].of_several), "trace.filter-pattern",
                            g_variant_new("(uss)", offers[i].kind, target.pattern, target.name));
    }
    if (subject.kind == HL_SUBJECT_MODULE)
        append_marks(gui_menu_add_section(menu), _("Mark Module"), analysis, target.pattern);
}

static void append_owner(GMenu *menu, HlAnalysis *analysis, HlSubject subject)
{
    bool is_module = subject.kind == HL_SUBJECT_MODULE;
    g_auto(Target) target = target_new(hl_analysis_get_snapshot(analysis), subject);
    g_autofree char *name = gui_clip_text(target.name, NAME_CHARS);
    g_autofree char *label = g_strdup_printf(is_module ? _("Module %s") : _("Category %s"), name);
    g_autoptr(GMenu) submenu = g_menu_new();
    append_several(submenu, analysis, subject, is_module);
    append_submenu(menu, label, submenu);
}

/* The menu's subject has just become the selection. */
static void append_function(GMenu *menu, HlAnalysis *analysis, HlFunctionId id, bool has_path)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    gui_menu_append(gui_menu_add_section(menu), _("Open Code"), "trace.show-code",
                    g_variant_new_boolean(FALSE));
    GMenu *section = gui_menu_add_section(menu);
    g_autoptr(GMenu) more = g_menu_new();
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        bool is_usual = offers[i].kind >= HL_STEP_FOCUS && offers[i].kind <= HL_STEP_FOLD;
        if (offers[i].of_function && (has_path || offers[i].kind != HL_STEP_FOCUS_PATH))
            gui_menu_append(is_usual ? section : more, _(offers[i].of_function),
                            "trace.filter-selection", g_variant_new("(ub)", offers[i].kind, FALSE));
    }
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    append_submenu(section, _("More Steps"), more);
    if (function->module != HL_NONE)
        append_owner(section, analysis, (HlSubject){HL_SUBJECT_MODULE, function->module});
    append_owner(section, analysis, (HlSubject){HL_SUBJECT_CATEGORY, function->category});
    g_autofree char *pattern = hl_pattern_for_function(snapshot, id);
    append_marks(section, _("Mark"), analysis, pattern);
    gui_append_owner_menu(section, snapshot, id);

    section = gui_menu_add_section(menu);
    gui_menu_append(section, _("Search for This Function"), "trace.search",
                    g_variant_new_string(function->unique_name));
    gui_menu_append(section, _("Copy Name"), "trace.copy-name", NULL);
}

static void append_steps(GMenu *menu, HlStepKind kind, const uint32_t *ids, gsize count,
                         const char *keep, const char *hide)
{
    GMenu *section = gui_menu_add_section(menu);
    for (int hides = 0; hides < 2; hides++)
        gui_menu_append(section, hides ? hide : keep, "trace.filter-tasks",
                        g_variant_new("(ub@au)", kind, hides,
                                      g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, ids, count,
                                                                sizeof *ids)));
}

static void append_thread_steps(GMenu *menu, const HlProfile *profile, HlThreadId id)
{
    const HlThread *thread = hl_profile_get_thread(profile, id);
    append_steps(menu, HL_STEP_THREADS, &id, 1, _("Show Only This Thread"), _("Hide This Thread"));
    const HlSchedule *schedule = hl_profile_get_schedule(profile, id);
    if (schedule && schedule->count > 0)
        gui_menu_append(gui_menu_add_section(menu), _("Show Only Its Critical Path"),
                        "trace.filter-to-path",
                        g_variant_new_printf("%" G_GINT64_FORMAT, thread->tid));
    g_autoptr(GArray) namesakes = g_array_new(FALSE, FALSE, sizeof(HlThreadId));
    for (HlThreadId other = 0; *thread->name && other < hl_profile_count_threads(profile);
         other++) {
        if (hl_profile_get_thread(profile, other)->name == thread->name)
            g_array_append_val(namesakes, other);
    }
    if (namesakes->len > 1) {
        g_autofree char *name = gui_clip_text(thread->name, NAME_CHARS);
        g_autofree char *keep = g_strdup_printf(_("Show Only Threads Named “%s”"), name);
        g_autofree char *hide = g_strdup_printf(_("Hide Threads Named “%s”"), name);
        append_steps(menu, HL_STEP_THREADS, (const void *)namesakes->data, namesakes->len, keep,
                     hide);
    }
}

static void append_during(GMenu *menu, const HlMarker *marker)
{
    g_autofree char *name = gui_clip_text(marker->name, NAME_CHARS);
    g_autofree char *label = g_strdup_printf(_("Show Only the Time During Any “%s”"), name);
    if (marker->time.end_ns > marker->time.start_ns)
        gui_menu_append(gui_menu_add_section(menu), label, "trace.filter-during",
                        g_variant_new_string(marker->name));
}

void gui_subject_append_menu(HlAnalysis *analysis, HlSubject subject, GMenu *menu)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlTimeRange range = hl_analysis_get_selected_range(analysis);
    if (range.start_ns < range.end_ns) {
        GMenu *section = gui_menu_add_section(menu);
        gui_menu_append(section, _("Filter to Selected Time"), "trace.filter-to-range", NULL);
        gui_menu_append(section, _("Compare with Selected Time"), "trace.compare-range", NULL);
    }

    HlFunctionId function = gui_subject_get_function(snapshot, subject);
    if (function != HL_NONE)
        append_function(menu, analysis, function, subject.kind == HL_SUBJECT_NODE);
    if (subject.kind == HL_SUBJECT_MODULE || subject.kind == HL_SUBJECT_CATEGORY)
        append_several(gui_menu_add_section(menu), analysis, subject, false);
    if (subject.kind == HL_SUBJECT_MARKER || subject.kind == HL_SUBJECT_EVENT ||
        subject.kind == HL_SUBJECT_EVENT_KIND)
        gui_append_event_menu(menu, profile, subject);
    if (subject.kind == HL_SUBJECT_EVENT)
        subject = gui_event_get_task(profile, subject.id);
    if (subject.kind == HL_SUBJECT_MARKER) {
        append_during(menu, hl_profile_get_marker(profile, subject.id));
        subject =
            (HlSubject){HL_SUBJECT_THREAD, hl_profile_get_marker(profile, subject.id)->thread};
    }
    HlProcessId process = subject.kind == HL_SUBJECT_PROCESS ? subject.id : HL_NONE;
    if (subject.kind == HL_SUBJECT_THREAD) {
        append_thread_steps(menu, profile, subject.id);
        process = hl_profile_get_thread(profile, subject.id)->process;
    }
    if (process != HL_NONE && hl_profile_count_processes(profile) > 1)
        append_steps(menu, HL_STEP_PROCESSES, &process, 1, _("Show Only This Process"),
                     _("Hide This Process"));
}
