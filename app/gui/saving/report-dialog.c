/* See report-dialog.h. The report is made anew for each choice, so what is listed is what is
 * written.
 */
#include "saving/report-dialog.h"

#include "report.h"
#include "saving/export.h"
#include "settings/plugins.h"
#include "widgets/trace-box.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/table.h>

static const char *const endings[] = {
    [REPORT_HTML] = ".html", [REPORT_MARKDOWN] = ".md", [REPORT_XLSX] = ".xlsx"};

struct _GuiReportDialog {
    AdwMessageDialog parent;
    GuiTraceBox *choices;
    GtkListBox *rows;
    AdwComboRow *format;
    AdwExpanderRow *kinds[REPORT_N_PRIVATE_KINDS];
    GtkLabel *lists[REPORT_N_PRIVATE_KINDS];
    char *notes;
    GCancellable *cancellable; /* of the report that is being made or is ready; or NULL */
    Report *report;            /* once it is ready */
};

G_DEFINE_FINAL_TYPE(GuiReportDialog, gui_report_dialog, ADW_TYPE_MESSAGE_DIALOG)

typedef struct {
    HlSnapshot *snapshot;
    ReportOptions options;
} Order;

static void order_free(void *data)
{
    Order *order = data;
    hl_snapshot_unref(order->snapshot);
    g_free((char *)order->options.notes);
    g_free(order);
}

static void make_in_thread(GTask *task, void *dialog, void *data, GCancellable *cancellable)
{
    Order *order = data;
    GError *error = NULL;
    Report *report =
        report_find_format(endings[order->options.format], &order->options.format, &error)
            ? report_new(gui_get_registry(), order->snapshot, &order->options, cancellable, &error)
            : NULL;
    if (report)
        g_task_return_pointer(task, report, (GDestroyNotify)report_free);
    else
        g_task_return_error(task, error);
}

static void show_private(GuiReportDialog *self, ReportPrivateKind kind)
{
    g_auto(GStrv) texts = report_list_private(self->report, kind);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (char **text = texts; *text; text++)
        hl_append_escaped(g_string_append(lines, lines->len ? "\n" : ""), HL_FORMAT_TEXT, *text);
    g_autofree char *count = g_strdup_printf(_("In the report: %u"), g_strv_length(texts));
    gtk_label_set_text(self->lists[kind], *texts ? lines->str : _("None"));
    adw_expander_row_set_subtitle(self->kinds[kind], count);
}

static void on_made(GObject *source, GAsyncResult *result, void *data)
{
    GuiReportDialog *self = data;
    g_autoptr(GError) error = NULL;
    Report *report = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) /* the dialog may be gone */
        return;
    self->report = report;
    adw_message_dialog_set_body(
        ADW_MESSAGE_DIALOG(self),
        error ? error->message
              : _("It holds what the filter keeps. Switch off what is not to leave this machine."));
    adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(self), "export", report != NULL);
    for (ReportPrivateKind kind = 0; report && kind < REPORT_N_PRIVATE_KINDS; kind++)
        show_private(self, kind);
}

/* A report that was made too early would lack names for good. */
static void refresh(GuiReportDialog *self, HlChanges changes)
{
    HlAnalysis *analysis = self->choices->analysis;
    if (self->cancellable || gui_awaits_symbols(analysis) || hl_analysis_is_busy(analysis))
        return;
    Order order = {hl_snapshot_ref(hl_analysis_get_snapshot(analysis)),
                   {adw_combo_row_get_selected(self->format), .notes = g_strdup(self->notes)}};
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++)
        order.options.strips[kind] = !adw_expander_row_get_enable_expansion(self->kinds[kind]);
    self->cancellable = g_cancellable_new();
    g_autoptr(GTask) task = g_task_new(NULL, self->cancellable, on_made, self);
    g_task_set_task_data(task, g_memdup2(&order, sizeof order), order_free);
    g_task_run_in_thread(task, make_in_thread);
}

static void abandon(GuiReportDialog *self)
{
    g_cancellable_cancel(self->cancellable);
    g_clear_pointer(&self->report, report_free);
}

static void start_again(GuiReportDialog *self)
{
    abandon(self);
    g_clear_object(&self->cancellable);
    adw_message_dialog_set_body(ADW_MESSAGE_DIALOG(self), _("Making the report…"));
    adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(self), "export", false);
    gui_trace_box_queue_refresh(self->choices, 0);
}

static void on_response(GuiReportDialog *self, const char *response)
{
    if (!g_str_equal(response, "export") || !self->report)
        return;
    gui_export(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self))),
               hl_analysis_get_snapshot(self->choices->analysis),
               &(GuiExport){_("Export Report"), endings[adw_combo_row_get_selected(self->format)],
                            report_write, g_steal_pointer(&self->report),
                            (GDestroyNotify)report_free});
}

static void gui_report_dialog_finalize(GObject *object)
{
    GuiReportDialog *self = GUI_REPORT_DIALOG(object);
    abandon(self);
    g_clear_object(&self->cancellable);
    g_free(self->notes);
    G_OBJECT_CLASS(gui_report_dialog_parent_class)->finalize(object);
}

static void gui_report_dialog_class_init(GuiReportDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_report_dialog_finalize;
    g_type_ensure(GUI_TYPE_TRACE_BOX);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "saving/report-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiReportDialog, choices);
    gtk_widget_class_bind_template_child(widget_class, GuiReportDialog, rows);
    gtk_widget_class_bind_template_child(widget_class, GuiReportDialog, format);
    gtk_widget_class_bind_template_callback(widget_class, on_response);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, start_again);
}

static void on_unmapped(GuiReportDialog *self)
{
    g_cancellable_cancel(self->cancellable);
}

static void gui_report_dialog_init(GuiReportDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++) {
        self->kinds[kind] =
            g_object_new(ADW_TYPE_EXPANDER_ROW, "title", report_private_kind_get_name(kind),
                         "show-enable-switch", TRUE, NULL);
        self->lists[kind] = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                         PANGO_ELLIPSIZE_START, "margin-start", 12, "margin-end",
                                         12, "margin-top", 6, "margin-bottom", 6, NULL);
        adw_expander_row_add_row(self->kinds[kind], GTK_WIDGET(self->lists[kind]));
        adw_expander_row_set_expanded(self->kinds[kind], FALSE);
        gtk_list_box_append(self->rows, GTK_WIDGET(self->kinds[kind]));
        g_signal_connect_object(self->kinds[kind], "notify::enable-expansion",
                                G_CALLBACK(start_again), self, G_CONNECT_SWAPPED);
    }
    g_signal_connect(self, "unmap", G_CALLBACK(on_unmapped), NULL);
}

void gui_report_dialog_show(GtkWidget *widget, HlAnalysis *analysis, const char *notes)
{
    GuiReportDialog *self =
        g_object_new(GUI_TYPE_REPORT_DIALOG, "transient-for", gtk_widget_get_root(widget), NULL);
    self->notes = g_strdup(notes);
    g_object_set(self->choices, "analysis", analysis, NULL);
    gui_hold_while_shown(self, analysis);
    start_again(self);
    gtk_window_present(GTK_WINDOW(self));
}
