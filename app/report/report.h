/* A report: one file that tells someone else what a snapshot shows. Both programs make them.
 *
 * report_new() gathers everything, and belongs on a worker. What is private in it can then be shown
 * to the user before it is written. To leave some of that out, make it again. */
#pragma once

#include <hotloupe-host/grid.h>
#include <hotloupe-host/query.h>
#include <hotloupe-host/registry.h>

typedef enum {
    REPORT_HTML,
    REPORT_MARKDOWN,
    REPORT_XLSX,
} ReportFormat;

/* By the ending of a file's name. It fails for one that this build cannot write. */
bool report_find_format(const char *path, ReportFormat *format, GError **error);

typedef enum {
    REPORT_PATHS,
    REPORT_COMMAND_LINES,
    REPORT_SOURCE,
    REPORT_MACHINE_CODE,
    REPORT_MARKER_TEXT,
    REPORT_N_PRIVATE_KINDS,
} ReportPrivateKind;

const char *report_private_kind_get_name(ReportPrivateKind kind); /* translated */

typedef struct {
    ReportFormat format;
    bool strips[REPORT_N_PRIVATE_KINDS];
    const char *notes; /* the user's own, or NULL */
} ReportOptions;

typedef struct Report Report;

Report *report_new(const HlRegistry *registry, HlSnapshot *snapshot, const ReportOptions *options,
                   GCancellable *cancellable, GError **error);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* What it holds of that kind, sorted: paths, command lines, the files that source is from, the
 * functions that machine code is from, or the names of markers. */
GStrv report_list_private(const Report *report, ReportPrivateKind kind);

/* An HlWriteFunc, for hl_write_file() with hl_snapshot_list_inputs(). */
bool report_write(GOutputStream *stream, void *report, GError **error);

/* Any table as a workbook of one sheet. */
bool report_write_sheet(const HlGrid *grid, const char *title, GOutputStream *stream,
                        GError **error);

/* A note with its share, cause and remedy, as sentences. */
char *report_spell_note(const HlNote *note);
char *report_name_note(const HlNote *note); /* just its title and share */
