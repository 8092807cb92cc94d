/* The details of the selection, and the same as a table. */
#include "details.h"

#include <glib/gi18n-lib.h>

static char *spell_path(const HlSnapshot *snapshot, HlNodeId node, bool is_short)
{
    g_autoptr(GArray) path = hl_snapshot_list_path(snapshot, node);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++) {
        g_string_append(text, i ? ";" : "");
        const HlFunction *function =
            hl_snapshot_get_function(snapshot, g_array_index(path, HlFunctionId, i));
        g_string_append(text, is_short ? function->label : function->unique_name);
    }
    return g_string_free(text, FALSE);
}

static void add_row(HlTable *table, const Figures *figures, const char *section, Entry entry,
                    bool is_path)
{
    const HlProfile *profile = hl_snapshot_get_profile(figures->snapshot);
    HlSubject subject = entry.subject;
    HlFunctionId function = figures_get_function(figures, subject);
    is_path &= function != HL_NONE;
    g_autofree char *path = is_path ? spell_path(figures->snapshot, subject.id, false) : NULL;
    g_autofree char *short_path = is_path ? spell_path(figures->snapshot, subject.id, true) : NULL;
    const HlFunction *own =
        function == HL_NONE ? NULL : hl_snapshot_get_function(figures->snapshot, function);
    const char *name =
        subject.kind == HL_SUBJECT_CATEGORY ? hl_profile_get_category_key(profile, subject.id)
        : subject.kind == HL_SUBJECT_THREAD ? hl_profile_get_thread(profile, subject.id)->name
        : own                               ? own->name
                                            : figures_get_name(figures, subject);
    hl_table_add_row(table, subject);
    hl_table_add_text(table, section);
    hl_table_add_number(table, entry.weight);
    hl_table_add_text(table, own ? own->module_name : NULL);
    if (subject.kind == HL_SUBJECT_THREAD)
        hl_table_add_number(table, hl_profile_get_thread(profile, subject.id)->tid);
    else
        hl_table_add_blank(table);
    hl_table_add_labelled_text(table, path ? path : name,
                               path  ? short_path
                               : own ? own->label
                                     : NULL);
    if (entry.is_compared)
        hl_table_set_difference(table, &entry.difference);
}

static void add_weights(HlTable *table, const Figures *figures)
{
    static const char *const sections[N_LISTS] = {"caller", "callee", "thread",  "path",
                                                  "stack",  "module", "category"};
    hl_table_add_column(table, "total", _("Total"), HL_COLUMN_WEIGHT);
    hl_table_add_column(table, "module", _("Module"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "tid", _("TID"), HL_COLUMN_INTEGER);
    hl_table_add_column(table, "name", _("Name"), HL_COLUMN_TEXT);
    if (figures->is_compared)
        hl_table_add_differences(table);
    if (figures_are_empty(figures))
        return;
    HlSubject selection = {figures->function == HL_NONE ? HL_SUBJECT_NONE : HL_SUBJECT_FUNCTION,
                           figures->function};
    add_row(table, figures, "total",
            (Entry){selection, figures->total, figures->is_compared, figures->total_difference},
            false);
    if (figures->function != HL_NONE)
        add_row(table, figures, "self",
                (Entry){selection, figures->self, figures->is_compared, figures->self_difference},
                false);
    for (ListId list = 0; list < N_LISTS; list++) {
        for (guint i = 0; i < figures->lists[list]->len; i++) {
            Entry entry = figures_get_entry(figures, list, i);
            if (list != CALLEES || entry.subject.kind != HL_SUBJECT_NONE)
                add_row(table, figures, sections[list], entry, list == PATHS);
        }
    }
}

static void add_fact(HlTable *table, const char *section, const char *name, const char *value)
{
    hl_table_add_row(table, (HlSubject){HL_SUBJECT_NONE});
    hl_table_add_text(table, section);
    hl_table_add_text(table, name);
    hl_table_add_text(table, value);
}

static void add_marker(HlTable *table, const Figures *figures)
{
    const HlProfile *profile = hl_snapshot_get_profile(figures->snapshot);
    const HlMarker *marker = figures->marker;
    HlTimeRange time = marker->time;
    hl_table_add_column(table, "name", _("Name"), HL_COLUMN_TEXT);
    hl_table_add_column(table, "value", _("Value"), HL_COLUMN_TEXT);
    add_fact(table, "marker", "name", marker->name);
    add_fact(table, "marker", "start", hl_format_time(time.start_ns, 1).text);
    add_fact(table, "marker", "end", hl_format_time(time.end_ns, 1).text);
    add_fact(table, "marker", "duration",
             hl_format_weight(HL_UNIT_NANOSECONDS, time.end_ns - time.start_ns).text);
    if (marker->thread != HL_NONE)
        add_fact(table, "marker", "thread",
                 hl_thread_get_label(hl_profile_get_thread(profile, marker->thread)));
    for (uint32_t i = 0; i < marker->n_fields; i++)
        add_fact(table, "field", marker->fields[i].key, marker->fields[i].value);
    for (guint i = 0; i < figures->lists[STACK]->len; i++)
        add_fact(table, "stack",
                 figures_get_name(figures, figures_get_entry(figures, STACK, i).subject), NULL);
}

static HlTable *make_table(HlSnapshot *snapshot, const HlOptions *options,
                           GCancellable *cancellable)
{
    g_autoptr(Figures) figures = figures_new(snapshot, options);
    figures_compute(figures);
    HlTable *table = hl_table_new(snapshot);
    hl_table_add_column(table, "section", _("Section"), HL_COLUMN_TEXT);
    (figures->marker ? add_marker : add_weights)(table, figures);
    return table;
}

static const HlViewType view = {
    .size = sizeof view,
    .id = "details",
    .name = N_("Details"),
    .description = N_("A function’s callers, callees, threads and call paths"),
    .actions = details_actions,
    .make_table = make_table,
    .create = details_create,
    .destroy = details_destroy,
    .update = details_update,
    .draw = details_draw,
    .event = details_handle_event,
    .hit_test = details_hit_test,
    .get_focus = details_get_focus,
    .activate = details_activate,
    .flags = HL_VIEW_FOLLOWS_SELECTION | HL_VIEW_NEEDS_NO_SELECTION,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "details",
    .name = N_("Details of the selection"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .views = (const HlViewType *const[]){&view, NULL},
};

HL_DEFINE_PLUGIN(plugin)
