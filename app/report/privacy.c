/* Finds what is private in a report's text, and either strips it or notes that it is there. */
#include "report-private.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

/* The folders of an absolute path or an address, and then its last part. A folder's name may hold
 * spaces, but does not end as the start of a path does, so the words between two paths stay. A path
 * may stick to a flag, as in -I/usr/include. */
#define PATH_PATTERN                                                                                 \
    "(?:(?<![\\w.)\\]>*/\\\\])|(?<=\\s-[A-Za-z]))(?:[A-Za-z][\\w+-]*+:[/\\\\]++|~?/|\\\\++)"         \
    "(?:[A-Za-z]:[/\\\\]++|[^\\s/\\\\\"<>|“”](?:[^\\n/\\\\\"<>|“”]*+(?<![\\s:])(?<!\\s~))[/" \
    "\\\\]++)++([^\\s\"<>|“”()]*+)"

struct ReportPrivacy {
    const HlProfile *profile;
    bool has_scopes; /* its functions are markers */
    bool strips[REPORT_N_PRIVATE_KINDS];
    GHashTable *found[REPORT_N_PRIVATE_KINDS];
    GRegex *paths;
    GRegex *quotes;
    GHashTable *marker_names; /* made when it is first needed */
};

const char *report_private_kind_get_name(ReportPrivateKind kind)
{
    static const char *const names[] = {N_("Paths"), N_("Command lines"), N_("Source code"),
                                        N_("Machine code"), N_("Text of markers")};
    return _(names[kind]);
}

ReportPrivacy *report_privacy_new(const HlSnapshot *snapshot, const bool *strips)
{
    ReportPrivacy *self = g_new0(ReportPrivacy, 1);
    self->profile = hl_snapshot_get_profile(snapshot);
    self->has_scopes = g_str_equal(hl_snapshot_get_metric(snapshot)->name, HL_METRIC_SCOPES);
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++) {
        self->strips[kind] = strips[kind];
        self->found[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    self->paths = g_regex_new(PATH_PATTERN, 0, 0, NULL);
    self->quotes = g_regex_new("“([^“”]*+)”", 0, 0, NULL);
    return self;
}

void report_privacy_free(ReportPrivacy *self)
{
    for (ReportPrivateKind kind = 0; kind < REPORT_N_PRIVATE_KINDS; kind++)
        g_hash_table_unref(self->found[kind]);
    g_regex_unref(self->paths);
    g_regex_unref(self->quotes);
    g_clear_pointer(&self->marker_names, g_hash_table_unref);
    g_free(self);
}

bool report_privacy_strips(const ReportPrivacy *self, ReportPrivateKind kind)
{
    return self->strips[kind];
}

void report_privacy_note(ReportPrivacy *self, ReportPrivateKind kind, const char *text)
{
    if (text && *text && !self->strips[kind])
        g_hash_table_add(self->found[kind], g_strdup(text));
}

GStrv report_list_private(const Report *report, ReportPrivateKind kind)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    g_autoptr(GList) sorted =
        g_list_sort(g_hash_table_get_keys(report->privacy->found[kind]), (GCompareFunc)strcmp);
    for (const GList *each = sorted; each; each = each->next)
        g_strv_builder_add(texts, each->data);
    return g_strv_builder_end(texts);
}

static gboolean pass_path(const GMatchInfo *match, GString *out, void *data)
{
    ReportPrivacy *self = data;
    g_autofree char *kept = g_match_info_fetch(match, self->strips[REPORT_PATHS] ? 1 : 0);
    report_privacy_note(self, REPORT_PATHS, kept);
    g_string_append(out, kept);
    return FALSE;
}

/* What cannot be searched is dropped. */
static char *replace(ReportPrivacy *self, GRegex *pattern, const char *text,
                     GRegexEvalCallback pass)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *passed = g_regex_replace_eval(pattern, valid, -1, 0, 0, pass, self, NULL);
    return passed ? passed : g_strdup("…");
}

char *report_privacy_pass_name(ReportPrivacy *self, const char *name)
{
    return replace(self, self->paths, name, pass_path);
}

static bool is_marker_name(ReportPrivacy *self, const char *text)
{
    if (!self->marker_names) {
        self->marker_names = g_hash_table_new(g_str_hash, g_str_equal);
        for (HlMarkerId id = 0; id < hl_profile_count_markers(self->profile); id++)
            g_hash_table_add(self->marker_names,
                             (char *)hl_profile_get_marker(self->profile, id)->name);
    }
    return g_hash_table_contains(self->marker_names, text);
}

static gboolean pass_quote(const GMatchInfo *match, GString *out, void *data)
{
    ReportPrivacy *self = data;
    g_autofree char *text = g_match_info_fetch(match, 1);
    bool is_marker = is_marker_name(self, text);
    report_privacy_note(self, REPORT_MARKER_TEXT, is_marker ? text : NULL);
    g_string_append_printf(out, "“%s”", is_marker && self->strips[REPORT_MARKER_TEXT] ? "…" : text);
    return FALSE;
}

/* A command without arguments is just the name of its process. */
char *report_privacy_pass_sentences(ReportPrivacy *self, const char *text)
{
    g_autoptr(GString) out = g_string_new(text);
    for (HlProcessId id = 0; id < hl_profile_count_processes(self->profile); id++) {
        const char *command = hl_profile_get_process(self->profile, id)->command_line;
        if (!command || !strchr(command, ' ') || !strstr(out->str, command))
            continue;
        report_privacy_note(self, REPORT_COMMAND_LINES, command);
        if (self->strips[REPORT_COMMAND_LINES])
            g_string_replace(out, command, "…", 0);
    }
    g_autofree char *unquoted = replace(self, self->quotes, out->str, pass_quote);
    return report_privacy_pass_name(self, unquoted);
}

/* Returns what stands in its place, which lasts as long as the grid. */
static const char *pass_cell(ReportPrivacy *self, HlGrid *grid, const char *key, const char *text)
{
    if (!text)
        return NULL;
    if (g_str_equal(key, "file") && *hl_path_get_last_part(text)) { /* which may be relative */
        const char *name = hl_path_get_last_part(text);
        report_privacy_note(self, REPORT_PATHS, name == text ? NULL : text);
        return self->strips[REPORT_PATHS] ? name : text;
    }
    bool is_prose = g_str_equal(key, "message") || g_str_equal(key, "warning");
    if (!is_prose && !strpbrk(text, "/\\"))
        return text;
    g_autofree char *passed =
        is_prose ? report_privacy_pass_sentences(self, text) : report_privacy_pass_name(self, text);
    return g_string_chunk_insert_const(grid->texts, passed);
}

/* The column "text" is code, which is never changed: it is there or it is not. */
static void pass_code(ReportPrivacy *self, HlGrid *grid, uint32_t column)
{
    uint32_t file = hl_grid_find_column(grid, "file");
    grid->columns[column].is_omitted |= file != HL_NONE && self->strips[REPORT_SOURCE];
    for (uint32_t row = 0; row < grid->n_rows && file != HL_NONE; row++) {
        HlGridCell *cell = hl_grid_get_cell(grid, row, column);
        if (self->strips[REPORT_SOURCE])
            *cell = (HlGridCell){.number = cell->number};
        else if (cell->text)
            report_privacy_note(self, REPORT_SOURCE, hl_grid_get_cell(grid, row, file)->text);
    }
}

/* Of a function, only its short name stays. */
void report_privacy_pass_grid(ReportPrivacy *self, const char *id, HlGrid *grid)
{
    uint32_t code = hl_grid_find_column(grid, "text");
    for (uint32_t column = 0; column < grid->n_columns; column++) {
        const HlGridColumn *about = &grid->columns[column];
        for (uint32_t row = 0; row < grid->n_rows && about->is_text && column != code; row++) {
            HlGridCell *cell = hl_grid_get_cell(grid, row, column);
            cell->shown = pass_cell(self, grid, about->key, cell->shown);
            cell->module = pass_cell(self, grid, "module", cell->module);
            cell->text = about->type == HL_COLUMN_FUNCTION
                             ? cell->shown
                             : pass_cell(self, grid, about->key, cell->text);
            if (g_str_equal(about->key, "command_line"))
                report_privacy_note(self, REPORT_COMMAND_LINES, cell->text);
            else if (g_str_equal(id, "markers") ||
                     (about->type == HL_COLUMN_FUNCTION && self->has_scopes))
                report_privacy_note(self, REPORT_MARKER_TEXT, cell->text);
        }
    }
    if (code != HL_NONE)
        pass_code(self, grid, code);
}
