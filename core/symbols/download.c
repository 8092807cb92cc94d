/* Brings one wanted file from a server into the cache.
 *
 * A download has a temporary name until it is whole, and stays only if the reader takes it. That a
 * server lacks a file is remembered by an empty file, named by the hash of the URL. */
#include "io/source-private.h"
#include "symbols/http.h"
#include "symbols/symbols-private.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <hotloupe/source-file.h>

enum {
    MISS_LIFETIME_S = 24 * 60 * 60,
    MAX_FAILURES = 3, /* in a row, after which a server is left alone for this trace */
    PIECE = 256 << 10,
    MICROSOFT_TIMEOUT_S = 30,
    DEBUGINFOD_TIMEOUT_S = 90, /* it may first have to unpack a package */
};

typedef struct {
    HlSymbolSearch *search;
    const HlWantedFile *wanted;
    const HlServer *server;
    const char *request; /* for a source file: what is asked for in place of the name; else NULL */
    char *cache;
    char *path; /* of the file in the cache */
} Download;

char *hl_store_dup_path(const char *store, const HlWantedFile *wanted)
{
    return wanted->store == HL_STORE_MICROSOFT
               ? g_build_filename(store, wanted->name, wanted->key, wanted->name, NULL)
               : g_build_filename(store, wanted->key, wanted->name, NULL);
}

char *hl_store_dup_cabinet_name(const char *name)
{
    g_autofree char *stem = g_utf8_substring(name, 0, g_utf8_strlen(name, -1) - 1);
    return g_strconcat(stem, "_", NULL);
}

static char *dup_url(const char *base, const Download *download, bool as_cabinet)
{
    const HlWantedFile *wanted = download->wanted;
    if (wanted->store == HL_STORE_SOURCE)
        return g_strconcat(base, download->request, NULL);
    g_autofree char *name = g_uri_escape_string(wanted->name, NULL, FALSE);
    if (wanted->store == HL_STORE_DEBUGINFOD)
        return g_strjoin("/", base, "buildid", wanted->key,
                         download->request ? download->request : name, NULL);
    g_autofree char *cabinet = hl_store_dup_cabinet_name(wanted->name);
    g_autofree char *file = g_uri_escape_string(as_cabinet ? cabinet : wanted->name, NULL, FALSE);
    return g_strjoin("/", base, name, wanted->key, file, NULL);
}

/* --- Remembered misses and failures --- */

static char *dup_miss_path(const Download *download)
{
    g_autofree char *url = dup_url(download->server->url, download, false);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, -1);
    return g_build_filename(g_get_user_cache_dir(), "hotloupe", "misses", hash, NULL);
}

static bool is_known_miss(const Download *download)
{
    g_autofree char *path = dup_miss_path(download);
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return false;
    int64_t age_s = g_get_real_time() / G_USEC_PER_SEC - status.st_mtime;
    if (ABS(age_s) < MISS_LIFETIME_S)
        return true;
    g_unlink(path);
    return false;
}

static void remember_miss(const Download *download)
{
    g_autofree char *path = dup_miss_path(download);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static guint get_failures(const Download *download)
{
    HlSymbolizer *symbolizer = download->search->symbolizer;
    HL_LOCK(&symbolizer->lock);
    return GPOINTER_TO_UINT(g_hash_table_lookup(symbolizer->failures, download->server->url));
}

static void count_failure(const Download *download, bool failed)
{
    HlSymbolizer *symbolizer = download->search->symbolizer;
    HL_LOCK(&symbolizer->lock);
    guint count =
        GPOINTER_TO_UINT(g_hash_table_lookup(symbolizer->failures, download->server->url));
    g_hash_table_insert(symbolizer->failures, g_strdup(download->server->url),
                        GUINT_TO_POINTER(failed ? count + 1 : 0));
}

/* --- Temporary files --- */

typedef struct {
    char *path;
    GOutputStream *stream;
} Partial;

static void partial_clear(Partial *partial)
{
    g_clear_object(&partial->stream);
    if (partial->path)
        g_unlink(partial->path);
    g_clear_pointer(&partial->path, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Partial, partial_clear)

static bool fail_to_store(const char *path, GError **error)
{
    const char *cause = g_strerror(errno);
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, _("Cannot write “%s”: %s"), name, cause);
    return false;
}

static bool partial_open(Partial *partial, const char *cache, GError **error)
{
    if (g_mkdir_with_parents(cache, 0700) != 0)
        return fail_to_store(cache, error);
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *name = g_strconcat(id, ".partial", NULL);
    partial->path = g_build_filename(cache, name, NULL);
    g_autoptr(GFile) file = g_file_new_for_path(partial->path);
    partial->stream = G_OUTPUT_STREAM(g_file_create(file, G_FILE_CREATE_NONE, NULL, error));
    return partial->stream != NULL;
}

static bool partial_keep(Partial *partial, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_output_stream_close(partial->stream, NULL, error))
        return false;
    if (g_mkdir_with_parents(folder, 0700) != 0 || g_rename(partial->path, path) != 0)
        return fail_to_store(path, error);
    return true;
}

/* --- Fetching --- */

static bool unpack_cabinet(const Download *download, const char *path, GError **error)
{
    g_auto(Partial) partial = {0};
    g_autoptr(HlSource) cabinet = hl_source_open(path, download->search->cancellable, error);
    g_autoptr(HlSource) member = cabinet ? hl_cabinet_open(cabinet, error) : NULL;
    if (!member || !partial_open(&partial, download->cache, error))
        return false;
    g_autofree uint8_t *piece = g_malloc(PIECE);
    for (int64_t offset = 0, got = PIECE; got == PIECE; offset += got) {
        got = hl_source_read(member, (uint64_t)offset, piece, PIECE, error);
        if (got < 0 ||
            !g_output_stream_write_all(partial.stream, piece, (gsize)got, NULL, NULL, error))
            return false;
    }
    return partial_keep(&partial, download->path, error);
}

/* As in debuginfod's own client, 0 or less means none. */
static guint get_timeout_s(HlStoreKind kind)
{
    const char *text = kind == HL_STORE_DEBUGINFOD ? g_getenv("DEBUGINFOD_TIMEOUT") : NULL;
    gint64 seconds = kind == HL_STORE_DEBUGINFOD ? DEBUGINFOD_TIMEOUT_S : MICROSOFT_TIMEOUT_S;
    text = text && *text ? text : g_getenv("HOTLOUPE_SYMBOL_TIMEOUT");
    if (text)
        g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &seconds, NULL);
    return (guint)CLAMP(seconds, 0, G_MAXUINT16);
}

static bool fetch(const Download *download, bool as_cabinet, GError **error)
{
    g_auto(Partial) partial = {0};
    g_autofree char *url = dup_url(download->server->url, download, as_cabinet);
    uint32_t limit_mb = download->request ? HL_MAX_SOURCE_MB : HL_MAX_DOWNLOAD_GB << 10;
    if (!partial_open(&partial, download->cache, error) ||
        !hl_http_get(url, get_timeout_s(download->server->kind), limit_mb, partial.stream,
                     download->search->cancellable, error))
        return false;
    if (!as_cabinet)
        return partial_keep(&partial, download->path, error);
    return g_output_stream_close(partial.stream, NULL, error) &&
           unpack_cabinet(download, partial.path, error);
}

static bool fetch_either_form(const Download *download, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (fetch(download, false, &cause))
        return true;
    if (download->wanted->store == HL_STORE_MICROSOFT &&
        g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
        return fetch(download, true, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static void remove_with_empty_folders(const Download *download)
{
    g_autofree char *key_folder = g_path_get_dirname(download->path);
    g_autofree char *name_folder = g_path_get_dirname(key_folder);
    g_unlink(download->path);
    g_rmdir(key_folder);
    if (download->wanted->store == HL_STORE_MICROSOFT)
        g_rmdir(name_folder);
}

static void report_failure(HlSymbolSearch *search, const char *place, const char *reason)
{
    HlFindings *findings = search->findings;
    g_autofree char *failure = g_strjoin(": ", place, reason, NULL);
    hl_symbol_search_report(search, place, HL_PLACE_UNUSABLE, reason);
    if (!findings->download_failure)
        findings->download_failure = hl_strings_add(findings->strings, failure);
}

static bool run(const Download *download, const char *place)
{
    HlSymbolSearch *search = download->search;
    g_autofree char *local = g_filename_from_uri(place, NULL, NULL);
    if (local)
        return hl_search_offer_path(search, download->wanted, local, local);
    if (is_known_miss(download)) {
        hl_symbol_search_report(
            search, place, HL_PLACE_ABSENT,
            _("The server lacked it less than a day ago, and was not asked again."));
        return false;
    }
    if (get_failures(download) >= MAX_FAILURES) {
        report_failure(search, place, _("The server was not asked, because it kept failing."));
        return false;
    }

    g_autoptr(GError) error = NULL;
    bool is_fetched = fetch_either_form(download, &error);
    bool is_absent = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
    count_failure(download, !is_fetched && !is_absent);
    if (is_fetched && hl_search_offer_path(search, download->wanted, download->path, place)) {
        hl_cache_trim(download->path);
        return true;
    }

    if (is_fetched) {
        remove_with_empty_folders(download);
    } else if (is_absent) {
        remember_miss(download);
        hl_symbol_search_report(search, place, HL_PLACE_ABSENT, NULL);
    } else {
        g_autofree char *reason = g_strdup_printf(_("The download failed: %s"), error->message);
        report_failure(search, place, reason);
    }
    return false;
}

bool hl_search_download_as(HlSymbolSearch *search, const HlWantedFile *wanted,
                           const HlServer *server, const char *request)
{
    g_autofree char *cache =
        server->cache ? g_strdup(server->cache) : hl_store_dup_cache(server->kind);
    g_autofree char *path = hl_store_dup_path(cache, wanted);
    Download download = {search, wanted, server, request, cache, path};
    g_autofree char *place = dup_url(server->label, &download, false);
    return run(&download, place);
}

bool hl_search_download(HlSymbolSearch *search, const HlWantedFile *wanted, const HlServer *server)
{
    return hl_search_download_as(search, wanted, server, NULL);
}
