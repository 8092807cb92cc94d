/* See status-bar.h. */
#include "bars/status-bar.h"

#include "views/subject.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    POLL_MS = 100,
    NAME_CHARS = 70,
};

struct _GuiStatusBar {
    GuiTraceBox parent;
    guint timer;
    GtkWidget *name;
    GtkWidget *sums;
    GtkWidget *symbols;
    GtkWidget *progress;
};

G_DEFINE_FINAL_TYPE(GuiStatusBar, gui_status_bar, GUI_TYPE_TRACE_BOX)

static void append_weight(GString *sums, const HlSnapshot *snapshot, const char *title,
                          HlSubject subject, bool self_only)
{
    int64_t weights[2];
    HlDifference difference;
    gui_subject_weigh(snapshot, subject, &weights[0], &weights[1]);
    bool is_compared = gui_subject_compare(snapshot, subject, self_only, &difference);
    int64_t weight = is_compared ? difference.after : weights[self_only];
    g_string_append_printf(sums, "%s %s (%s)    ", title,
                           hl_format_weight(hl_snapshot_get_unit(snapshot), weight).text,
                           is_compared
                               ? hl_format_growth(difference.before, weight).text
                               : hl_format_share(weight, hl_snapshot_get_total(snapshot)).text);
}

static void append_time(GString *sums, int64_t start_ns, int64_t duration_ns)
{
    g_string_append_printf(sums, "%s    ",
                           duration_ns > 0 ? hl_format_weight(HL_UNIT_NANOSECONDS, duration_ns).text
                                           : hl_format_time(start_ns, 1000).text);
}

static void show_selection(GuiStatusBar *self)
{
    HlAnalysis *analysis = self->parent.analysis;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(analysis);
    HlFunctionId function = hl_analysis_get_selected_function(analysis);
    HlNodeId node = hl_analysis_get_selected_node(analysis);
    g_autoptr(GString) sums = g_string_new(NULL);
    g_autofree char *name = NULL;
    if (function != HL_NONE) {
        HlSubject subject = node != HL_NONE ? (HlSubject){HL_SUBJECT_NODE, node}
                                            : (HlSubject){HL_SUBJECT_FUNCTION, function};
        const char *shortened = hl_snapshot_get_function(snapshot, function)->label;
        name = gui_clip_text(shortened, NAME_CHARS);
        append_weight(sums, snapshot, node != HL_NONE ? _("Total on this path") : _("Total"),
                      subject, false);
        append_weight(sums, snapshot, _("Self"), subject, true);
    }
    HlMarkerId id = hl_analysis_get_selected_marker(analysis);
    if (id != HL_NONE && !name) {
        HlTimeRange time = hl_profile_get_marker(hl_snapshot_get_profile(snapshot), id)->time;
        name = gui_subject_dup_name(analysis, (HlSubject){HL_SUBJECT_MARKER, id});
        append_time(sums, time.start_ns, time.end_ns - time.start_ns);
    }
    HlEventId event = hl_analysis_get_selected_event(analysis);
    if (event != HL_NONE && !name) {
        const HlEventLog *log = hl_profile_get_events(hl_snapshot_get_profile(snapshot));
        name = gui_subject_dup_name(analysis, (HlSubject){HL_SUBJECT_EVENT, event});
        append_time(sums, log->time_ns[event], log->duration_ns[event]);
    }
    HlTimeRange range = hl_analysis_get_selected_range(analysis);
    if (range.start_ns < range.end_ns)
        g_string_append_printf(sums, _("Range %s"), hl_format_range(range).text);
    g_object_set(self->name, "label", name, "visible", name != NULL, NULL);
    gtk_label_set_text(GTK_LABEL(self->sums), sums->len ? sums->str : _("Nothing selected"));
}

static void show_symbols(GuiStatusBar *self)
{
    const HlSymbols *symbols =
        hl_snapshot_get_symbols(hl_analysis_get_snapshot(self->parent.analysis));
    HlSymbolProgress progress = hl_document_get_symbol_progress(self->parent.document);
    uint32_t counts[HL_SYMBOLS_MISMATCH + 1] = {0};
    for (HlModuleId id = 0; id < hl_profile_count_modules(hl_symbols_get_profile(symbols)); id++)
        counts[hl_symbols_get_state(symbols, id)]++;

    bool is_loading = counts[HL_SYMBOLS_PENDING] > 0 || progress.done < progress.total;
    g_autofree char *module =
        gui_clip_text(progress.in_hand ? progress.in_hand : "", NAME_CHARS / 2);
    g_autofree char *text = NULL;
    if (progress.in_hand)
        text = g_strdup_printf(progress.is_downloading ? _("Downloading symbols: %s · %u of %u")
                                                       : _("Loading symbols: %s · %u of %u"),
                               module, progress.done + 1, progress.total);
    else if (is_loading)
        text = g_strdup(_("Loading symbols"));
    else if (counts[HL_SYMBOLS_LOADED] > 0)
        text = g_strdup_printf(ngettext("Symbols loaded for %u module",
                                        "Symbols loaded for %u modules", counts[HL_SYMBOLS_LOADED]),
                               counts[HL_SYMBOLS_LOADED]);
    gtk_label_set_text(GTK_LABEL(self->symbols), text);
    g_object_set(self->progress, "visible", is_loading, "fraction",
                 (double)progress.done / MAX(progress.total, 1), NULL);
}

static gboolean poll_symbols(void *data)
{
    GuiStatusBar *self = data;
    show_symbols(self);
    self->timer = gtk_widget_get_visible(self->progress) ? self->timer : 0;
    return self->timer != 0;
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiStatusBar *self = GUI_STATUS_BAR(box);
    if (changes & (HL_CHANGE_WEIGHTS | HL_CHANGE_SELECTION | HL_CHANGE_RANGE))
        show_selection(self);
    if (!self->timer)
        self->timer = g_timeout_add(POLL_MS, poll_symbols, self);
}

static void gui_status_bar_finalize(GObject *object)
{
    g_clear_handle_id(&GUI_STATUS_BAR(object)->timer, g_source_remove);
    G_OBJECT_CLASS(gui_status_bar_parent_class)->finalize(object);
}

static void gui_status_bar_class_init(GuiStatusBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_status_bar_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/status-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiStatusBar, name);
    gtk_widget_class_bind_template_child(widget_class, GuiStatusBar, sums);
    gtk_widget_class_bind_template_child(widget_class, GuiStatusBar, symbols);
    gtk_widget_class_bind_template_child(widget_class, GuiStatusBar, progress);
}

static void gui_status_bar_init(GuiStatusBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
