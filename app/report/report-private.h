/* What a report holds, whatever its format. All text in it has passed through privacy.c. */
#pragma once

#include "report.h"

/* A table. One that is about a function has that function's name, as MODULE!LABEL. */
typedef struct {
    const char *id; /* of its view, or "inverted", "threads" or "processes" */
    char *title;
    char *function;
    HlGrid *grid;
} ReportPart;

typedef struct ReportPrivacy ReportPrivacy;

struct Report {
    ReportFormat format;
    HlSnapshot *snapshot;
    ReportPrivacy *privacy;
    char *title;
    char *total;      /* a sentence */
    char *scope;      /* sentences on the filter and the baseline; "" for neither */
    char *user_notes; /* "" for none */
    GPtrArray *notes;
    GPtrArray *omissions; /* sentences */
    GPtrArray *parts;     /* ReportPart */
};

/* report.c */
const ReportPart *report_find_part(const Report *report, const char *id);
G_GNUC_PRINTF(2, 3) void report_add_omission(Report *report, const char *format, ...);

/* parts.c */
bool report_gather_parts(Report *report, const HlRegistry *registry, GCancellable *cancellable,
                         GError **error);

/* privacy.c. Each kind is either stripped from what passes, or noted. */
ReportPrivacy *report_privacy_new(const HlSnapshot *snapshot, const bool *strips);
void report_privacy_free(ReportPrivacy *self);
bool report_privacy_strips(const ReportPrivacy *self, ReportPrivateKind kind);
void report_privacy_note(ReportPrivacy *self, ReportPrivateKind kind, const char *text);
char *report_privacy_pass_sentences(ReportPrivacy *self, const char *text);
char *report_privacy_pass_name(ReportPrivacy *self, const char *name);
void report_privacy_pass_grid(ReportPrivacy *self, const char *id, HlGrid *grid);

/* html.c. Cuts the grid's rows until its part of the page is no larger than this. */
void report_fit_html(const char *id, HlGrid *grid, size_t bytes);
GBytes *report_make_html(const Report *report);

GBytes *report_make_markdown(const Report *report);

/* workbook.c, if the build has libxlsxwriter. Parts that have the same id share a sheet, and
 * `about` is the lines of a first one, or NULL. */
bool report_write_workbook(const GPtrArray *about, const GPtrArray *parts, GOutputStream *stream,
                           GError **error);
