/* See subject.h. */
#include "views/subject.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/table.h>
#include <hotloupe/format.h>

enum {
    TOOLTIP_CHARS = 72,
    MOST_NAME_CHARS = 1200, /* more would fill the screen */
    KEY_CHARS = 30,
    MOST_FIELDS = 24,
};

HlFunctionId gui_subject_get_function(const HlSnapshot *snapshot, HlSubject subject)
{
    if (subject.kind == HL_SUBJECT_NODE)
        return hl_snapshot_get_tree(snapshot)->function[subject.id];
    return subject.kind == HL_SUBJECT_FUNCTION ? subject.id : HL_NONE;
}

void gui_subject_weigh(const HlSnapshot *snapshot, HlSubject subject, int64_t *total, int64_t *self)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    *total = 0;
    *self = -1;
    if (subject.kind == HL_SUBJECT_NODE) {
        *total = hl_snapshot_get_node_total(snapshot, subject.id);
        *self = subject.id == HL_ROOT ? -1 : hl_snapshot_get_node_self(snapshot, subject.id);
    } else if (subject.kind == HL_SUBJECT_FUNCTION) {
        *total = hl_snapshot_get_function_total(snapshot, subject.id);
        *self = hl_snapshot_get_function_self(snapshot, subject.id);
    } else if (subject.kind == HL_SUBJECT_THREAD) {
        *total = hl_snapshot_get_thread_total(snapshot, subject.id);
    } else if (subject.kind == HL_SUBJECT_PROCESS) {
        for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
            *total += hl_profile_get_thread(profile, id)->process == subject.id
                          ? hl_snapshot_get_thread_total(snapshot, id)
                          : 0;
    }
}

bool gui_subject_compare(const HlSnapshot *snapshot, HlSubject subject, bool self_only,
                         HlDifference *difference)
{
    if (!hl_snapshot_get_baseline(snapshot) ||
        (subject.kind != HL_SUBJECT_NODE && subject.kind != HL_SUBJECT_FUNCTION))
        return false;
    *difference = (subject.kind == HL_SUBJECT_NODE ? hl_compare_node : hl_compare_function)(
        snapshot, subject.id, self_only);
    return true;
}

HlSubject gui_event_get_task(const HlProfile *profile, HlEventId event)
{
    const HlEventLog *log = hl_profile_get_events(profile);
    return log->thread[event] != HL_NONE    ? (HlSubject){HL_SUBJECT_THREAD, log->thread[event]}
           : log->process[event] != HL_NONE ? (HlSubject){HL_SUBJECT_PROCESS, log->process[event]}
                                            : (HlSubject){HL_SUBJECT_NONE};
}

static const HlEventKind *get_event_kind(const HlProfile *profile, HlSubject subject)
{
    const HlEventLog *log = hl_profile_get_events(profile);
    return log->kinds[subject.kind == HL_SUBJECT_EVENT ? log->kind[subject.id] : subject.id];
}

char *gui_subject_dup_name(HlAnalysis *analysis, HlSubject subject)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlFunctionId function = gui_subject_get_function(snapshot, subject);
    switch (subject.kind) {
    case HL_SUBJECT_FUNCTION:
    case HL_SUBJECT_NODE:
        return gui_clip_text(function == HL_NONE
                                 ? _("All samples")
                                 : hl_snapshot_get_function(snapshot, function)->label,
                             MOST_NAME_CHARS);
    case HL_SUBJECT_PROCESS:
        return gui_clip_text(hl_process_get_label(hl_profile_get_process(profile, subject.id)),
                             MOST_NAME_CHARS);
    case HL_SUBJECT_THREAD:
        return gui_clip_text(hl_thread_get_label(hl_profile_get_thread(profile, subject.id)),
                             MOST_NAME_CHARS);
    case HL_SUBJECT_MARKER:
        return gui_clip_text(hl_profile_get_marker(profile, subject.id)->name, MOST_NAME_CHARS);
    case HL_SUBJECT_EVENT:
    case HL_SUBJECT_EVENT_KIND:
        return gui_clip_text(get_event_kind(profile, subject)->name, MOST_NAME_CHARS);
    case HL_SUBJECT_MODULE:
        return gui_clip_text(hl_profile_get_module(profile, subject.id)->name, MOST_NAME_CHARS);
    case HL_SUBJECT_CATEGORY:
        return gui_clip_text(hl_profile_get_category_name(profile, subject.id), MOST_NAME_CHARS);
    case HL_SUBJECT_COUNTER:
        return gui_clip_text(hl_profile_get_counter(profile, subject.id)->name, MOST_NAME_CHARS);
    case HL_SUBJECT_RANGE:
        return g_strdup(hl_format_range(hl_analysis_get_selected_range(analysis)).text);
    default:
        return NULL;
    }
}

/* --- Tooltips --- */

G_GNUC_PRINTF(2, 3) static void add_fact(GString *facts, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(facts, facts->len ? " · " : "");
    g_string_append_vprintf(facts, format, arguments);
    va_end(arguments);
}

static void add_function_facts(GString *facts, const HlSnapshot *snapshot, HlSubject subject,
                               HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    if (subject.kind == HL_SUBJECT_NODE
            ? hl_snapshot_get_tree(snapshot)->flags[subject.id] & HL_NODE_INLINED
            : function->flags & HL_FUNCTION_INLINED)
        add_fact(facts, "%s", _("Inlined"));
    if (function->flags & HL_FUNCTION_UNNAMED)
        add_fact(facts, "%s", _("No symbols"));
    if (function->module != HL_NONE)
        add_fact(facts, "%s", hl_snapshot_get_module_name(snapshot, id));
    if (function->file) {
        g_autofree char *path = g_strdelimit(g_strdup(function->file), "\\", '/');
        g_autofree char *name = g_path_get_basename(path);
        add_fact(facts, "%s", name);
        if (function->line)
            g_string_append_printf(facts, ":%u", function->line);
    }
}

static void add_counter_facts(GString *facts, const HlProfile *profile, const HlCounter *counter)
{
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;
    for (uint32_t i = 0; i < counter->count; i++) {
        lowest = MIN(lowest, counter->value[i]);
        highest = MAX(highest, counter->value[i]);
    }
    if (counter->count > 0)
        add_fact(facts, _("Lowest %s, highest %s"), hl_format_weight(counter->unit, lowest).text,
                 hl_format_weight(counter->unit, highest).text);
    if (counter->process != HL_NONE)
        add_fact(facts, "%s",
                 hl_process_get_label(hl_profile_get_process(profile, counter->process)));
}

char *gui_hit_dup_range(const HlHit *hit)
{
    bool has_row = hit->table && hit->row < hl_table_count_rows(hit->table);
    HlTimeRange range = has_row ? hl_table_get_range(hit->table, hit->row) : (HlTimeRange){0, 0};
    return range.start_ns < range.end_ns
               ? g_strdup_printf(_("Range %s"), hl_format_range(range).text)
               : NULL;
}

char *gui_subject_list_facts(const HlSnapshot *snapshot, HlSubject subject)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autoptr(GString) facts = g_string_new(NULL);
    if (gui_subject_get_function(snapshot, subject) != HL_NONE)
        add_function_facts(facts, snapshot, subject, gui_subject_get_function(snapshot, subject));
    if (subject.kind == HL_SUBJECT_MODULE)
        add_fact(facts, "%s", hl_profile_get_module(profile, subject.id)->path);
    if (subject.kind == HL_SUBJECT_COUNTER)
        add_counter_facts(facts, profile, hl_profile_get_counter(profile, subject.id));
    if (subject.kind == HL_SUBJECT_EVENT || subject.kind == HL_SUBJECT_EVENT_KIND)
        add_fact(facts, "%s", get_event_kind(profile, subject)->provider);
    if (subject.kind == HL_SUBJECT_EVENT)
        subject = gui_event_get_task(profile, subject.id);
    if (subject.kind == HL_SUBJECT_MARKER) {
        const HlMarker *marker = hl_profile_get_marker(profile, subject.id);
        if (marker->time.end_ns > marker->time.start_ns)
            add_fact(
                facts, "%s",
                hl_format_weight(HL_UNIT_NANOSECONDS, marker->time.end_ns - marker->time.start_ns)
                    .text);
        add_fact(facts, _("at %s"), hl_format_time(marker->time.start_ns, 1000).text);
        subject = (HlSubject){HL_SUBJECT_THREAD, marker->thread};
    }
    if (subject.kind == HL_SUBJECT_THREAD) {
        const HlThread *thread = hl_profile_get_thread(profile, subject.id);
        const HlProcess *process = hl_profile_get_process(profile, thread->process);
        if (thread->tid >= 0)
            add_fact(facts, _("Thread %.0f"), (double)thread->tid);
        if (process->pid >= 0)
            add_fact(facts, "%s %" G_GINT64_FORMAT, hl_process_get_label(process), process->pid);
    } else if (subject.kind == HL_SUBJECT_PROCESS) {
        const HlProcess *process = hl_profile_get_process(profile, subject.id);
        if (process->pid >= 0)
            add_fact(facts, _("Process %.0f"), (double)process->pid);
        if (process->command_line)
            add_fact(facts, "%s", process->command_line);
    }
    return gui_clip_text(facts->str, 4 * TOOLTIP_CHARS);
}

static void add_weight_row(GtkGrid *grid, int row, const HlSnapshot *snapshot, const char *title,
                           int64_t weight)
{
    int64_t count = hl_snapshot_get_unit(snapshot) == HL_UNIT_COUNT
                        ? -1
                        : hl_snapshot_count_samples(snapshot, weight);
    g_autofree char *samples = count < 0
                                   ? NULL
                                   : g_strdup_printf(ngettext("%s sample", "%s samples", count),
                                                     hl_format_count(count).text);
    GtkWidget *cells[] = {
        gui_add_label(NULL, title, "secondary"),
        gui_add_label(NULL, hl_format_weight(hl_snapshot_get_unit(snapshot), weight).text,
                      "numeric strong"),
        gui_add_label(NULL, hl_format_share(weight, hl_snapshot_get_total(snapshot)).text,
                      "numeric"),
        gui_add_label(NULL, samples, "numeric secondary"),
    };
    for (int column = 0; column < (int)G_N_ELEMENTS(cells); column++) {
        gtk_label_set_xalign(GTK_LABEL(cells[column]), column > 0);
        gtk_grid_attach(grid, cells[column], column, row, 1, 1);
    }
}

static void add_difference_row(GtkGrid *grid, int row, HlUnit unit, const char *title,
                               HlDifference difference)
{
    g_autofree char *both =
        g_strdup_printf(_("%s to %s"), hl_format_weight(unit, difference.before).text,
                        hl_format_weight(unit, difference.after).text);
    GtkWidget *cells[] = {
        gui_add_label(NULL, title, "secondary"),
        gui_add_label(NULL, both, "numeric"),
        gui_add_label(NULL, hl_format_growth(difference.before, difference.after).text,
                      "numeric strong"),
        gui_add_label(NULL, difference.is_significant ? NULL : _("not significant"), "secondary"),
    };
    for (int column = 0; column < (int)G_N_ELEMENTS(cells); column++) {
        gtk_label_set_xalign(GTK_LABEL(cells[column]), column > 0);
        gtk_grid_attach(grid, cells[column], column, row, 1, 1);
    }
}

static void add_separator(GtkWidget *box)
{
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_SEPARATOR, "margin-top", 3, "margin-bottom", 3, NULL));
}

static void add_fields(GtkWidget *box, const HlMarker *marker)
{
    if (marker->n_fields == 0)
        return;
    GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 16, "row-spacing", 2, NULL);
    for (int row = 0; row < (int)MIN(marker->n_fields, MOST_FIELDS); row++) {
        g_autofree char *key = gui_clip_text(marker->fields[row].key, KEY_CHARS);
        g_autofree char *value = gui_clip_text(marker->fields[row].value, TOOLTIP_CHARS);
        gtk_grid_attach(grid, gui_add_label(NULL, key, "secondary"), 0, row, 1, 1);
        gtk_grid_attach(grid, gui_add_label(NULL, value, "numeric"), 1, row, 1, 1);
    }
    add_separator(box);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(grid));
}

GtkWidget *gui_subject_tooltip_new(HlAnalysis *analysis, const HlHit *hit)
{
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    g_autofree char *name = gui_subject_dup_name(analysis, hit->subject);
    g_autofree char *range = gui_hit_dup_range(hit);
    if (!name && !hit->detail && !range)
        return NULL;
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 2, "subject-tooltip");
    g_autofree char *facts = gui_subject_list_facts(snapshot, hit->subject);
    if (name)
        gui_add_paragraph(box, name, "strong", TOOLTIP_CHARS);
    HlFunctionId id = gui_subject_get_function(snapshot, hit->subject);
    const HlFunction *function = id == HL_NONE ? NULL : hl_snapshot_get_function(snapshot, id);
    if (function && !g_str_has_prefix(function->label, function->name)) {
        g_autofree char *whole = gui_clip_text(function->name, MOST_NAME_CHARS);
        gui_add_paragraph(box, whole, "secondary", TOOLTIP_CHARS);
    }
    if (*facts)
        gui_add_paragraph(box, facts, "secondary", TOOLTIP_CHARS);
    if (range)
        gui_add_label(box, range, "numeric");
    if (hit->subject.kind == HL_SUBJECT_MARKER) {
        add_fields(box, hl_profile_get_marker(hl_snapshot_get_profile(snapshot), hit->subject.id));
    } else if (hit->subject.kind == HL_SUBJECT_EVENT) {
        g_autofree HlMarker *event = hl_event_log_dup_marker(
            hl_profile_get_events(hl_snapshot_get_profile(snapshot)), hit->subject.id);
        add_fields(box, event);
    } else if (name && hit->subject.kind <= HL_SUBJECT_THREAD) {
        int64_t total = 0;
        int64_t self = 0;
        gui_subject_weigh(snapshot, hit->subject, &total, &self);
        GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 16, "row-spacing", 2, NULL);
        for (int row = 0; row < 1 + (self >= 0); row++) {
            HlDifference difference;
            const char *title = row ? _("Self") : _("Total");
            if (gui_subject_compare(snapshot, hit->subject, row, &difference))
                add_difference_row(grid, row, hl_snapshot_get_unit(snapshot), title, difference);
            else
                add_weight_row(grid, row, snapshot, title, row ? self : total);
        }
        add_separator(box);
        gtk_box_append(GTK_BOX(box), GTK_WIDGET(grid));
    }
    if (name && hit->detail)
        add_separator(box);
    if (hit->detail)
        g_object_set(gui_add_label(box, hit->detail, NULL), "ellipsize", PANGO_ELLIPSIZE_END,
                     "max-width-chars", TOOLTIP_CHARS, NULL);
    return box;
}
