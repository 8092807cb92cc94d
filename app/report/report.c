/* Puts a report together, and hands it to the writer of its format. */
#include "report-private.h"

#include <glib/gi18n.h>
#include <hotloupe-host/profile.h>
#include <hotloupe/format.h>

#define LEAST_TOLD_SHARE 0.0005

static bool check_workbooks(GError **error)
{
#ifdef HL_HAVE_XLSX
    return true;
#else
    g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                        _("Hotloupe was built without libxlsxwriter, so it cannot write .xlsx."));
    return false;
#endif
}

bool report_find_format(const char *path, ReportFormat *format, GError **error)
{
    static const char *const endings[] = {".html", ".md", ".xlsx"};
    g_autofree char *name = g_ascii_strdown(path, -1);
    for (*format = REPORT_HTML; *format <= REPORT_XLSX; ++*format) {
        if (g_str_has_suffix(name, endings[*format]))
            return *format != REPORT_XLSX || check_workbooks(error);
    }
    g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE,
                        _("The report’s name must end in .html, .md or .xlsx."));
    return false;
}

char *report_name_note(const HlNote *note)
{
    return note->share >= LEAST_TOLD_SHARE
               ? g_strdup_printf("%s (%.1f%%)", note->title, 100 * note->share)
               : g_strdup(note->title);
}

char *report_spell_note(const HlNote *note)
{
    g_autofree char *name = report_name_note(note);
    return g_strconcat(name, ". ", note->cause, note->remedy ? " " : NULL, note->remedy, NULL);
}

void report_add_omission(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(report->omissions, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const ReportPart *report_find_part(const Report *report, const char *id)
{
    for (guint i = 0; i < report->parts->len; i++) {
        const ReportPart *part = report->parts->pdata[i];
        if (g_str_equal(part->id, id))
            return part;
    }
    return NULL;
}

static void append_step(Report *report, const HlStep *step, GString *steps)
{
    bool names_marker = step->kind == HL_STEP_DURING || step->kind == HL_STEP_SLOWEST;
    bool hides = names_marker && report_privacy_strips(report->privacy, REPORT_MARKER_TEXT);
    HlStep told = *step;
    told.pattern = hides ? "…" : step->pattern;
    told.label = hides ? NULL : step->label;
    if (names_marker)
        report_privacy_note(report->privacy, REPORT_MARKER_TEXT, step->pattern);
    g_autofree char *text = hl_step_describe(&told, hl_snapshot_get_profile(report->snapshot));
    g_string_append_printf(steps, "%s%s", steps->len ? "; " : "", text);
}

static char *describe_scope(Report *report)
{
    const HlQuery *query = hl_snapshot_get_query(report->snapshot);
    g_autoptr(GString) steps = g_string_new(NULL);
    for (guint i = 0; query->filter && i < query->filter->len; i++) {
        if (!((const HlStep *)query->filter->pdata[i])->disabled)
            append_step(report, query->filter->pdata[i], steps);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    if (steps->len > 0)
        g_string_printf(out, _("Filter: %s."), steps->str);
    if (hl_snapshot_get_baseline(report->snapshot)) {
        g_autofree char *baseline = hl_comparison_describe_baseline(query->comparison);
        g_autofree char *change = hl_snapshot_describe_change(report->snapshot);
        g_string_append_printf(g_string_append(out, out->len ? " " : ""),
                               _("Compared with %s: %s."), baseline, change);
    }
    return report_privacy_pass_sentences(report->privacy, out->str);
}

static void gather_words(Report *report, const ReportOptions *options)
{
    const HlSnapshot *snapshot = report->snapshot;
    g_autofree char *name = hl_profile_dup_name(hl_snapshot_get_profile(snapshot));
    report->title = report_privacy_pass_name(report->privacy, name);
    report->total = g_strdup_printf(
        _("%s: %s."), hl_snapshot_get_metric_label(snapshot),
        hl_format_weight(hl_snapshot_get_unit(snapshot), hl_snapshot_get_total(snapshot)).text);
    report->scope = describe_scope(report);
    report->user_notes =
        report_privacy_pass_sentences(report->privacy, options->notes ? options->notes : "");
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    for (guint i = 0; i < notes->len; i++) {
        g_autofree char *text = report->format == REPORT_MARKDOWN
                                    ? report_name_note(notes->pdata[i])
                                    : report_spell_note(notes->pdata[i]);
        g_ptr_array_add(report->notes, report_privacy_pass_sentences(report->privacy, text));
    }
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++) {
        if (options->strips[kind])
            report_add_omission(report, _("Left out on request: %s."),
                                report_private_kind_get_name(kind));
    }
}

static void part_free(void *data)
{
    ReportPart *part = data;
    g_free(part->title);
    g_free(part->function);
    hl_grid_free(part->grid);
    g_free(part);
}

Report *report_new(const HlRegistry *registry, HlSnapshot *snapshot, const ReportOptions *options,
                   GCancellable *cancellable, GError **error)
{
    bool is_of_markers = g_str_equal(hl_snapshot_get_metric(snapshot)->name, HL_METRIC_SCOPES);
    if (is_of_markers && options->strips[REPORT_MARKER_TEXT]) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE,
                            _("In this metric all functions are markers, so the text of markers "
                              "cannot be left out."));
        return NULL;
    }
    g_autoptr(Report) report = g_new0(Report, 1);
    report->format = options->format;
    report->snapshot = hl_snapshot_ref(snapshot);
    report->privacy = report_privacy_new(snapshot, options->strips);
    report->notes = g_ptr_array_new_with_free_func(g_free);
    report->omissions = g_ptr_array_new_with_free_func(g_free);
    report->parts = g_ptr_array_new_with_free_func(part_free);
    gather_words(report, options);
    return report_gather_parts(report, registry, cancellable, error) ? g_steal_pointer(&report)
                                                                     : NULL;
}

void report_free(Report *report)
{
    g_ptr_array_unref(report->parts);
    g_ptr_array_unref(report->omissions);
    g_ptr_array_unref(report->notes);
    g_free(report->title);
    g_free(report->total);
    g_free(report->scope);
    g_free(report->user_notes);
    report_privacy_free(report->privacy);
    hl_snapshot_unref(report->snapshot);
    g_free(report);
}

static bool write_workbook(const GPtrArray *about, const GPtrArray *parts, GOutputStream *stream,
                           GError **error)
{
#ifdef HL_HAVE_XLSX
    return report_write_workbook(about, parts, stream, error);
#else
    return check_workbooks(error);
#endif
}

bool report_write_sheet(const HlGrid *grid, const char *title, GOutputStream *stream,
                        GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    ReportPart part = {"", (char *)title, NULL, (HlGrid *)grid};
    g_ptr_array_add(parts, &part);
    return write_workbook(NULL, parts, stream, error);
}

bool report_write(GOutputStream *stream, void *data, GError **error)
{
    const Report *report = data;
    if (report->format == REPORT_XLSX) {
        g_autoptr(GPtrArray) about = g_ptr_array_new();
        char *const lines[] = {report->title, report->total, report->scope, report->user_notes};
        for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
            if (*lines[i])
                g_ptr_array_add(about, lines[i]);
        }
        g_ptr_array_extend(about, report->notes, NULL, NULL);
        g_ptr_array_extend(about, report->omissions, NULL, NULL);
        return write_workbook(about, report->parts, stream, error);
    }
    g_autoptr(GBytes) bytes =
        report->format == REPORT_HTML ? report_make_html(report) : report_make_markdown(report);
    return g_output_stream_write_all(stream, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                                     NULL, NULL, error);
}
