/* A report as the page of `serve`, with the data that app/page/embedded.js describes. */
#include "../page/page.h"
#include "report-private.h"

#include <hotloupe-host/profile.h>

static bool is_tree(const char *id)
{
    return g_strv_contains((const char *const[]){"functions", "call-tree", "inverted", NULL}, id);
}

static bool is_terse(const char *id)
{
    return is_tree(id) || g_str_equal(id, "callers");
}

void report_fit_html(const char *id, HlGrid *grid, size_t bytes)
{
    g_autoptr(GString) json = g_string_new(NULL);
    page_print_grid(grid, is_terse(id), json);
    size_t size = 0;
    uint32_t n_started = 0; /* each row starts a line */
    for (const char *at = json->str; *at && size <= bytes; at++) {
        size += *at == '<' ? strlen("\\u003c") : 1;
        n_started += *at == '\n';
    }
    if (size > bytes)
        grid->n_rows = n_started > 0 ? n_started - 1 : 0;
}

static void add_text(GString *out, const char *before, const char *text)
{
    hl_append_escaped(g_string_append(out, before), HL_FORMAT_JSON, text);
}

static void add_texts(GString *out, const char *before, const GPtrArray *texts)
{
    g_string_append_c(g_string_append(out, before), '[');
    for (guint i = 0; i < texts->len; i++)
        add_text(out, i ? "," : "", texts->pdata[i]);
    g_string_append_c(out, ']');
}

static const char *get_group(const ReportPart *part)
{
    return part->function ? part->id : is_tree(part->id) ? "trees" : "grids";
}

static void add_group(GString *out, const Report *report, const char *group)
{
    g_string_append_printf(out, ",\n\"%s\":{", group);
    const char *separator = "";
    for (guint i = 0; i < report->parts->len; i++) {
        const ReportPart *part = report->parts->pdata[i];
        if (!g_str_equal(get_group(part), group))
            continue;
        add_text(out, separator, part->function ? part->function : part->id);
        page_print_grid(part->grid, is_terse(part->id), g_string_append_c(out, ':'));
        separator = ",\n";
    }
    g_string_append_c(out, '}');
}

/* The page has tabs of its own for the others. */
static void add_views(GString *out, const Report *report)
{
    static const char *const ids[] = {"compare", "threads", "processes", "markers"};
    g_string_append(out, ",\"views\":[");
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        const ReportPart *part = report_find_part(report, ids[i]);
        if (!part)
            continue;
        add_text(out, out->str[out->len - 1] == '[' ? "{\"id\":" : ",{\"id\":", part->id);
        add_text(out, ",\"name\":", part->title);
        g_string_append(out, ",\"has_table\":true,\"options\":[]}");
    }
    g_string_append_c(out, ']');
}

GBytes *report_make_html(const Report *report)
{
    const HlSnapshot *snapshot = report->snapshot;
    g_autoptr(GString) out = g_string_new(NULL);
    add_text(out, "{\"metric\":", hl_snapshot_get_metric(snapshot)->name);
    add_text(out, ",\"unit\":", hl_unit_get_key(hl_snapshot_get_unit(snapshot)));
    g_string_append_printf(out, ",\"total\":%" G_GINT64_FORMAT ",\"duration\":%" G_GINT64_FORMAT,
                           hl_snapshot_get_total(snapshot),
                           hl_profile_get_duration(hl_snapshot_get_profile(snapshot)));
    add_text(out, ",\"steps\":", report->scope);
    add_text(out, ",\"user_notes\":", report->user_notes);
    add_texts(out, ",\"notes\":", report->notes);
    add_texts(out, ",\"remarks\":", report->omissions);
    add_views(out, report);
    static const char *const groups[] = {"grids", "trees", "source", "callers"};
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        add_group(out, report, groups[i]);
    return page_make(PAGE_OF_REPORT, report->title, g_string_append_c(out, '}')->str, NULL);
}
