/* Joins the files of this folder into one document, in the user's language. */
#include "page.h"

#include "page-resources.h"

#include <glib/gi18n.h>

#define FOLDER "/org/hotloupe/Hotloupe/page/"

/* Each comes after those that it imports. */
static const char *const modules[] = {
    "dom.js",       "numbers.js", "state.js",  "embedded.js", "requests.js", "filters.js",
    "selection.js", "panes.js",   "keys.js",   "tables.js",   "grids.js",    "flames.js",
    "views.js",     "lists.js",   "traces.js", "live.js",     "main.js",
};

static void append_part(GString *out, const char *name)
{
    g_autofree char *path = g_strconcat(FOLDER, name, NULL);
    g_autoptr(GBytes) bytes =
        g_resource_lookup_data(page_get_resource(), path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    g_autoptr(GString) text = g_string_new(g_bytes_get_data(bytes, NULL));
    g_string_replace(text, "\r\n", "\n", 0); /* as a browser does before it takes the hash */
    g_string_append(out, text->str);
}

static gboolean translate(const GMatchInfo *match, GString *out, void *unused)
{
    g_autofree char *text = g_match_info_fetch(match, 1);
    if (*text)
        hl_append_escaped(out, HL_FORMAT_JSON, _(text));
    return FALSE;
}

/* The modules become one, so imports and exports go, and no two may declare the same name. */
static char *dup_script(void)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++)
        append_part(joined, modules[i]);
    g_autoptr(GRegex) marks = g_regex_new("\\b_[(]\"([^\"]*)\"[)]|^import [^;]*;\n|^export ",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(marks, joined->str, -1, 0, 0, translate, NULL, NULL);
}

static char *dup_hash(const char *text)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)text, -1);
    g_checksum_get_digest(sum, digest, &length);
    return g_base64_encode(digest, length);
}

/* No text in it can then end the element. */
static void append_data(GString *page, const char *json)
{
    g_string_append(page, "<script type=\"application/json\" id=\"report\">");
    for (const char *at = json; *at; at++) {
        if (*at == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c(page, *at);
    }
    g_string_append(page, "</script>\n");
}

GBytes *page_make(PageKind kind, const char *title, const char *report, char **policy)
{
    static const char *const kinds[] = {"trace", "folder", "recording", "report"};
    g_autoptr(GString) style = g_string_new(NULL);
    append_part(style, "page.css");
    g_autofree char *script = dup_script();
    g_autofree char *style_hash = dup_hash(style->str);
    g_autofree char *script_hash = dup_hash(script);
    g_autofree char *rules =
        g_strdup_printf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; "
                        "img-src data:; base-uri 'none'; form-action 'none'",
                        style_hash, script_hash);
    if (policy)
        *policy = g_strconcat(rules, "; connect-src 'self'; frame-ancestors 'none'", NULL);

    GString *page = g_string_new("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n");
    if (!policy)
        g_string_append_printf(
            page, "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n", rules);
    hl_append_escaped(g_string_append(page, "<title>"), HL_FORMAT_HTML, title);
    g_string_append_printf(page,
                           "</title>\n<meta name=\"kind\" content=\"%s\">\n<style>%s</style>\n",
                           kinds[kind], style->str);
    append_part(page, "page.html");
    if (report)
        append_data(page, report);
    g_string_append_printf(page, "<script type=\"module\">%s</script>\n", script);
    return g_string_free_to_bytes(page);
}
