/* Joins the files of page/ into one document, in the user's language. */
#include "serve.h"

#include <glib/gi18n.h>

static char *dup_part(const char *name)
{
    g_autofree char *path = g_strconcat("/org/hotloupe/Hotloupe/page/", name, NULL);
    g_autoptr(GBytes) bytes = g_resources_lookup_data(path, G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
    GString *text = g_string_new(g_bytes_get_data(bytes, NULL));
    g_string_replace(text, "\r\n", "\n", 0); /* as a browser does before it takes the hash */
    return g_string_free(text, FALSE);
}

static gboolean translate(const GMatchInfo *match, GString *out, void *unused)
{
    g_autofree char *text = g_match_info_fetch(match, 1);
    hl_append_escaped(out, HL_FORMAT_JSON, _(text));
    return FALSE;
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

GBytes *serve_make_page(const char *trace_path, char **policy)
{
    g_autofree char *style = dup_part("page.css");
    g_autofree char *marked = dup_part("page.js");
    g_autoptr(GRegex) mark = g_regex_new("\\b_[(]\"([^\"]*)\"[)]", 0, 0, NULL);
    g_autofree char *script = g_regex_replace_eval(mark, marked, -1, 0, 0, translate, NULL, NULL);
    g_autofree char *style_hash = dup_hash(style);
    g_autofree char *script_hash = dup_hash(script);
    *policy = g_strdup_printf("default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'; "
                              "connect-src 'self'; img-src data:; base-uri 'none'; "
                              "form-action 'none'; frame-ancestors 'none'",
                              style_hash, script_hash);

    g_autofree char *name =
        trace_path ? g_filename_display_basename(trace_path) : g_strdup(_("Recording"));
    g_autofree char *body = dup_part("page.html");
    GString *page = g_string_new("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>");
    hl_append_escaped(page, HL_FORMAT_HTML, name);
    g_string_append(page, trace_path ? "</title>\n" : "</title>\n<meta name=\"live\">\n");
    g_string_append_printf(page, "<style>%s</style>\n%s<script>%s</script>\n", style, body, script);
    return g_string_free_to_bytes(page);
}
