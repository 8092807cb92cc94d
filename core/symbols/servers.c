/* Lists of symbol servers, and the environment variables that name servers and folders.
 *
 * _NT_SYMBOL_PATH is a list separated by ';'. An element is a folder, "cache*FOLDER", or a chain of
 * stores, "srv*FOLDER*URL", in which a folder keeps what comes from those to its right.
 * "symsrv*DLL*" stands for "srv*". */
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>

static void server_free(void *data)
{
    HlServer *server = data;
    g_free(server->url);
    g_free(server->label);
    g_free(server->cache);
    g_free(server);
}

GPtrArray *hl_servers_new(void)
{
    return g_ptr_array_new_with_free_func(server_free);
}

char *hl_url_dup_origin(const char *url, char **rest)
{
    g_autoptr(GUri) uri =
        g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);
    if (!uri || !g_uri_get_host(uri) || g_uri_get_userinfo(uri) ||
        !g_regex_match_simple("\\A[a-z0-9.:_-]+\\z", g_uri_get_host(uri), G_REGEX_CASELESS, 0) ||
        !g_strv_contains((const char *const[]){"http", "https", NULL}, g_uri_get_scheme(uri)))
        return NULL;
    const char *query = g_uri_get_query(uri);
    if (rest)
        *rest = g_strconcat(g_uri_get_path(uri), query ? "?" : NULL, query, NULL);
    g_autofree char *host = g_ascii_strdown(g_uri_get_host(uri), -1);
    int usual_port = g_str_equal(g_uri_get_scheme(uri), "http") ? 80 : 443;
    return g_uri_join(0, g_uri_get_scheme(uri), NULL, host,
                      g_uri_get_port(uri) == usual_port ? -1 : g_uri_get_port(uri), "", NULL, NULL);
}

static bool add_server(GPtrArray *servers, HlStoreKind kind, const char *text, const char *cache)
{
    g_autofree char *given = g_strstrip(g_strdup(text));
    /* debuginfod's own client takes "localhost:8002" too. */
    bool lacks_scheme =
        kind == HL_STORE_DEBUGINFOD && g_regex_match_simple("\\A[\\w.-]+:\\d+/?\\z", given, 0, 0);
    g_autofree char *url = kind == HL_STORE_SOURCE
                               ? hl_url_dup_origin(given, NULL)
                               : g_strconcat(lacks_scheme ? "http://" : "", given, NULL);
    if (!url)
        return false;
    for (size_t length = strlen(url); length > 0 && url[length - 1] == '/';)
        url[--length] = '\0';
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED, NULL);
    if (!uri || g_uri_get_query(uri) || g_uri_get_fragment(uri))
        return false;
    bool has_host = g_uri_get_host(uri) && *g_uri_get_host(uri);
    if (has_host
            ? !g_strv_contains((const char *const[]){"http", "https", NULL}, g_uri_get_scheme(uri))
            : kind != HL_STORE_DEBUGINFOD || !g_str_has_prefix(url, "file:///"))
        return false;
    for (guint i = 0; i < servers->len; i++) {
        const HlServer *listed = servers->pdata[i];
        if (listed->kind == kind && g_str_equal(listed->url, url))
            return true;
    }
    HlServer server = {kind, g_steal_pointer(&url),
                       g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO), g_strdup(cache)};
    g_ptr_array_add(servers, g_memdup2(&server, sizeof server));
    return true;
}

bool hl_servers_add(GPtrArray *servers, HlStoreKind kind, const char *url, GError **error)
{
    if (add_server(servers, kind, url, NULL))
        return true;
    g_set_error(error, HL_ERROR, HL_ERROR_USAGE,
                _("“%s” is no server’s address. Give one such as https://example.org/symbols."),
                url);
    return false;
}

static GStrv split_variable(const char *name, const char *separators)
{
    return g_strsplit_set(g_getenv(name) ? g_getenv(name) : "", separators, -1);
}

static void read_symbol_path(GPtrArray *servers, GStrvBuilder *folders)
{
    g_auto(GStrv) elements = split_variable("_NT_SYMBOL_PATH", ";");
    g_autofree char *shared_cache = NULL;
    for (char **element = elements; *element; element++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*element), "*", -1);
        guint count = g_strv_length(words);
        bool is_cache = count > 1 && g_ascii_strcasecmp(words[0], "cache") == 0;
        guint first = count < 2 ? 0 : g_ascii_strcasecmp(words[0], "symsrv") == 0 ? 2 : 1;
        const char *cache = NULL;
        for (guint i = first; i < count; i++) {
            if (strstr(words[i], "://")) {
                add_server(servers, HL_STORE_MICROSOFT, words[i], cache ? cache : shared_cache);
            } else if (*words[i]) {
                g_strv_builder_add(folders, words[i]);
                /* A Windows path would become a folder of that name here. */
                cache = !cache && g_path_is_absolute(words[i]) ? words[i] : cache;
            }
        }
        if (is_cache) {
            g_free(shared_cache);
            shared_cache = g_strdup(cache);
        }
    }
}

void hl_servers_add_from_environment(GPtrArray *servers)
{
    g_autoptr(GStrvBuilder) unused = g_strv_builder_new();
    read_symbol_path(servers, unused);
    g_auto(GStrv) urls = split_variable("DEBUGINFOD_URLS", " \t\n");
    for (char **url = urls; *url; url++)
        add_server(servers, HL_STORE_DEBUGINFOD, *url, NULL);
}

void hl_folders_add_from_environment(GStrvBuilder *folders)
{
    g_autoptr(GPtrArray) unused = hl_servers_new();
    read_symbol_path(unused, folders);
}
