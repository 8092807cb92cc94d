/* Finds a source file, in the order that docs/code.md gives.
 *
 * The search ends at the first file that nothing speaks against. One that differs from the build,
 * or may, is kept in case there is no better. */
#include "code/source-paths.h"
#include "io/source-private.h"
#include "symbols/saved-sources.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/install.h>
#include <hotloupe/source-file.h>

enum {
    MAX_BYTES = HL_MAX_SOURCE_MB << 20,
    MAX_PATH_BYTES = 4096,
};

typedef struct {
    HlSymbolSearch search;
    HlWantedFile wanted;
    HlRecordedPath path;
    GHashTable *tried;
    const char *checksum; /* or NULL */
    GChecksumType checksum_type;
    const HlChecksum *stated; /* by the debug file, or NULL */
    int64_t built_at;         /* Unix seconds, or 0 */
    const char *kept_copy;    /* or NULL; see kept-sources.h */
    bool is_guess;            /* the file on offer counts only if its checksum fits */
    bool is_served;           /* it is a server's or a kept file for this very build */
    HlSourceFile *found;
} Hunt;

/* --- Reading and judging --- */

static GBytes *read_whole(HlSource *source, GError **error)
{
    char past_limit = 0;
    int64_t excess = hl_source_read(source, MAX_BYTES, &past_limit, 1, error);
    if (excess > 0)
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It is larger than %d MB, which is the limit."), HL_MAX_SOURCE_MB);
    int64_t size = excess == 0 ? hl_source_measure(source, error) : -1;
    if (size < 0)
        return NULL;
    g_autofree char *bytes = g_malloc((size_t)size + 1);
    if (hl_source_read(source, 0, bytes, (size_t)size, error) < 0)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&bytes), (size_t)size);
}

/* With `line_end`, as if each line ended in that: a checkout on another system changes them. */
static bool has_checksum(const Hunt *hunt, GBytes *bytes, const char *line_end)
{
    g_autoptr(GChecksum) sum = g_checksum_new(hunt->checksum_type);
    size_t left = 0;
    const guchar *next = g_bytes_get_data(bytes, &left);
    for (const guchar *end; line_end && left > 0 && (end = memchr(next, '\n', left));) {
        g_checksum_update(sum, next, end - next - (end > next && end[-1] == '\r'));
        g_checksum_update(sum, (const guchar *)line_end, -1);
        left -= (size_t)(end + 1 - next);
        next = end + 1;
    }
    g_checksum_update(sum, next, (gssize)left);
    return g_str_equal(g_checksum_get_string(sum), hunt->checksum);
}

static HlSourceFit judge(const Hunt *hunt, const HlSource *source, GBytes *bytes)
{
    if (hunt->checksum)
        return has_checksum(hunt, bytes, NULL) || has_checksum(hunt, bytes, "\r\n") ||
                       has_checksum(hunt, bytes, "\n")
                   ? HL_SOURCE_MATCHES
                   : HL_SOURCE_DIFFERS;
    if (hunt->is_served)
        return HL_SOURCE_MATCHES;
    return hunt->built_at && source->modified_at > hunt->built_at ? HL_SOURCE_NEWER
                                                                  : HL_SOURCE_UNCHECKED;
}

static bool accept_file(HlSource *source, const char *place, void *data)
{
    Hunt *hunt = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = read_whole(source, &error);
    g_autoptr(HlSource) plain = bytes ? hl_source_unwrap(source, &error) : NULL;
    g_autoptr(GBytes) text = !plain            ? NULL
                             : plain == source ? g_bytes_ref(bytes)
                                               : read_whole(plain, &error);
    if (!text || (!source->path && !hunt->is_guess)) {
        hl_symbol_search_report(&hunt->search, place, HL_PLACE_UNUSABLE,
                                error ? error->message : _("It is not text."));
        return false;
    }
    HlSourceFit fit = judge(hunt, source, bytes);
    bool is_doubtful = fit == HL_SOURCE_DIFFERS || fit == HL_SOURCE_NEWER;
    HlSourceFile *found = hunt->found;
    if (is_doubtful && (found->text || hunt->is_guess)) {
        hl_symbol_search_report(&hunt->search, place, HL_PLACE_MISMATCH,
                                _("It is not the file that was built."));
        return false;
    }
    g_free((char *)found->path);
    g_clear_pointer(&found->text, g_bytes_unref);
    found->path = g_strdup(source->path);
    found->is_download = hunt->is_served;
    found->text = g_steal_pointer(&text);
    found->fit = fit;
    return !is_doubtful || hunt->is_served;
}

/* --- Places --- */

static bool try_path(Hunt *hunt, const char *wanted)
{
    g_autofree char *path = hl_path_dup_reachable(wanted);
    g_autofree char *place = g_filename_display_name(path);
    return !g_cancellable_is_cancelled(hunt->search.cancellable) &&
           g_hash_table_add(hunt->tried, g_strdup(path)) &&
           hl_search_offer_path(&hunt->search, &hunt->wanted, path, place);
}

static bool try_recorded_path(Hunt *hunt)
{
    const HlRecordedPath *path = &hunt->path;
    if (hl_path_is_local(path->text))
        return try_path(hunt, path->text);
    if (path->is_url || strspn(path->text, "/\\") > 1)
        hl_symbol_search_report(&hunt->search, path->text, HL_PLACE_UNUSABLE,
                                _("A network address in a trace is never opened."));
    return false;
}

/* A folder that has the whole of an absolute path is a root, and its links stay inside it. One
 * that leads out is still followed if a checksum can tell whether it leads to the right file. */
static char *dup_in_folder(const Hunt *hunt, guint first, const char *folder)
{
    g_autofree char *path = hl_recorded_path_dup_under(&hunt->path, first, folder);
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    if (first > 0 || hunt->path.is_relative)
        return g_steal_pointer(&path);
    g_autofree char *rooted = hl_path_dup_under_root(root, path + strlen(root));
    bool may_leave = hunt->checksum && !g_file_test(rooted, G_FILE_TEST_EXISTS);
    return may_leave ? g_steal_pointer(&path) : g_steal_pointer(&rooted);
}

/* The whole path under the folder, and with `by_ends`, ever shorter ends of it. */
static bool try_folder(Hunt *hunt, const char *folder, bool by_ends)
{
    for (guint first = 0; first < hunt->path.parts->len && (first == 0 || by_ends); first++) {
        g_autofree char *path = dup_in_folder(hunt, first, folder);
        bool is_whole = first == 0 && !hunt->path.is_url && !strchr(hunt->path.text, ':');
        if ((is_whole || g_file_test(path, G_FILE_TEST_EXISTS)) && try_path(hunt, path))
            return true;
    }
    return false;
}

/* A file that just happens to lie beside the trace under the same name proves nothing. */
static bool try_folders(Hunt *hunt, char **chosen, const char *trace)
{
    for (char **folder = chosen; folder && *folder; folder++) {
        if (try_folder(hunt, *folder, true))
            return true;
    }
    g_autofree char *beside = trace ? g_path_get_dirname(trace) : NULL;
    if (beside && hunt->path.is_relative && try_folder(hunt, beside, false))
        return true;
    hunt->is_guess = true;
    bool is_found = beside && hunt->checksum && try_folder(hunt, beside, true);
    hunt->is_guess = false;
    return is_found;
}

static bool try_map(Hunt *hunt, GVariant *map)
{
    for (gsize i = 0; map && i < g_variant_n_children(map); i++) {
        g_autofree char *from = NULL;
        g_autofree char *to = NULL;
        g_variant_get_child(map, i, "(s^ay)", &from, &to);
        g_auto(HlRecordedPath) start = {0};
        hl_recorded_path_init(&start, from);
        if (!hl_recorded_path_starts_with(&hunt->path, &start))
            continue;
        g_autofree char *path = hl_recorded_path_dup_under(&hunt->path, start.parts->len, to);
        if (try_path(hunt, path))
            return true;
    }
    return false;
}

static bool try_debuginfod(Hunt *hunt, const GPtrArray *servers)
{
    const HlModule *module = hunt->search.module;
    const HlRecordedPath *path = &hunt->path;
    if (!module || !module->build_id || path->is_windows || path->is_url || path->is_relative ||
        !g_regex_match_simple("\\A[[:xdigit:]]{1,128}\\z", module->build_id, G_REGEX_RAW, 0))
        return false;
    g_autoptr(GString) request = g_string_new("source");
    for (guint i = 0; i < path->parts->len; i++)
        g_string_append_uri_escaped(g_string_append_c(request, '/'), path->parts->pdata[i], NULL,
                                    FALSE);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, request->str, -1);
    g_autofree char *name = g_strconcat("source-", hash, NULL);
    hunt->wanted.name = name;
    hunt->wanted.key = module->build_id;
    hunt->is_served = true;

    g_autoptr(GString) client_name = g_string_new("source");
    for (guint i = 0; i < path->parts->len; i++)
        g_string_append_printf(client_name, "##%s", (const char *)path->parts->pdata[i]);
    g_auto(GStrv) copies = hl_cache_list_copies(&hunt->wanted, client_name->str);
    bool is_found = false;
    for (char **copy = copies; *copy && !is_found; copy++)
        is_found = try_path(hunt, *copy);
    for (guint i = 0; !is_found && servers && i < servers->len; i++) {
        const HlServer *server = servers->pdata[i];
        is_found = server->kind == HL_STORE_DEBUGINFOD &&
                   !g_cancellable_is_cancelled(hunt->search.cancellable) &&
                   hl_search_download_as(&hunt->search, &hunt->wanted, server, request->str);
    }
    hunt->wanted.name = NULL;
    return is_found;
}

static bool try_embedded(Hunt *hunt)
{
    if (!hunt->stated || !hunt->stated->text)
        return false;
    g_autoptr(HlSource) source = hl_source_new_for_bytes("-", hunt->stated->text, NULL);
    hunt->is_guess = true;
    hunt->is_served = false;
    bool is_found = accept_file(source, _("The copy in the debug file"), hunt);
    hunt->is_guess = false;
    return is_found;
}

/* The debug file chooses the host, so it must be one that the user has allowed. Any host's file
 * that has the checksum is the right one, so the cache needs no more than that for a key. */
static bool try_link(Hunt *hunt, const GPtrArray *servers)
{
    g_autofree char *request = NULL;
    g_autofree char *host =
        hunt->stated && hunt->stated->url ? hl_url_dup_origin(hunt->stated->url, &request) : NULL;
    if (!host ||
        !g_regex_match_simple("\\A[[:xdigit:]]{32,128}\\z", hunt->checksum, G_REGEX_RAW, 0))
        return false;
    hunt->wanted = (HlWantedFile){sizeof hunt->wanted, HL_STORE_SOURCE,       "source",
                                  hunt->checksum,      .accept = accept_file, .data = hunt};
    hunt->is_guess = hunt->is_served = true;
    g_auto(GStrv) copies = hl_cache_list_copies(&hunt->wanted, NULL);
    if (*copies && try_path(hunt, *copies))
        return true;
    for (guint i = 0; servers && i < servers->len; i++) {
        const HlServer *server = servers->pdata[i];
        if (server->kind == HL_STORE_SOURCE && g_str_equal(server->url, host))
            return hl_search_download_as(&hunt->search, &hunt->wanted, server, request);
    }
    hl_symbol_search_report(&hunt->search, hunt->stated->url, HL_PLACE_UNUSABLE,
                            _("Its host has not been allowed."));
    if (!hunt->found->text && hl_servers_are_supported())
        hunt->found->unasked_host = g_steal_pointer(&host);
    return false;
}

/* Several views ask for one file at once. The first downloads it, and the others find it cached. */
static bool try_servers(Hunt *hunt, const GPtrArray *servers)
{
    static GMutex lock;
    g_mutex_lock(&lock);
    bool is_found = try_debuginfod(hunt, servers) || try_link(hunt, servers);
    g_mutex_unlock(&lock);
    return is_found;
}

static bool try_kept_copy(Hunt *hunt)
{
    hunt->is_served = hunt->kept_copy != NULL;
    return hunt->kept_copy && try_path(hunt, hunt->kept_copy);
}

static bool try_everywhere(Hunt *hunt)
{
    HlSymbolizer *symbolizer = hunt->search.symbolizer;
    g_mutex_lock(&symbolizer->lock);
    g_auto(GStrv) folders = g_strdupv(symbolizer->user_folders);
    g_autoptr(GVariant) map = symbolizer->source_map ? g_variant_ref(symbolizer->source_map) : NULL;
    g_autoptr(GPtrArray) servers =
        symbolizer->servers ? g_ptr_array_ref(symbolizer->servers) : NULL;
    g_mutex_unlock(&symbolizer->lock);
    return try_recorded_path(hunt) ||
           try_folders(hunt, folders, hl_profile_get_path(symbolizer->profile)) ||
           try_map(hunt, map) || try_kept_copy(hunt) || try_embedded(hunt) ||
           try_servers(hunt, servers);
}

static GStrv spell_places(const GArray *places)
{
    GStrv lines = g_new0(char *, places->len + 1);
    for (guint i = 0; i < places->len; i++) {
        const HlPlace *place = &g_array_index(places, HlPlace, i);
        lines[i] = g_strconcat(place->place, place->reason ? ": " : NULL, place->reason, NULL);
    }
    return lines;
}

HlSourceFile *hl_source_file_find(const HlSymbols *symbols, HlModuleId module, const char *recorded,
                                  GCancellable *cancellable)
{
    HlSourceFile *saved =
        hl_source_file_find_saved(hl_symbols_get_profile(symbols), module, recorded);
    if (saved)
        return saved;
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Hunt hunt = {
        .search = {.symbolizer = hl_symbols_get_symbolizer(symbols),
                   .cancellable = cancellable,
                   .findings = hl_findings_new()},
        .wanted = {.size = sizeof hunt.wanted,
                   .store = HL_STORE_DEBUGINFOD,
                   .accept = accept_file,
                   .data = &hunt},
        .tried = tried,
        .found = g_atomic_rc_box_new0(HlSourceFile),
    };
    if (module != HL_NONE) {
        hunt.search.module = hl_profile_get_module(hl_symbols_get_profile(symbols), module);
        hunt.checksum = hl_symbols_get_checksum(symbols, module, recorded, &hunt.checksum_type);
        const HlFindings *findings = hl_symbols_get_findings(symbols, module);
        hunt.stated = findings ? g_hash_table_lookup(findings->checksums, recorded) : NULL;
        hunt.built_at = findings ? findings->built_at : 0;
    }
    /* The copy tells more surely than a date whether a file is still the one that was built. */
    g_autofree char *copy =
        hl_kept_source_dup_path(hl_symbols_get_profile(symbols), module, recorded);
    g_autoptr(GMappedFile) kept = g_mapped_file_new(copy, FALSE, NULL);
    g_autofree char *checksum =
        kept && !hunt.checksum
            ? g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                          (const guchar *)g_mapped_file_get_contents(kept),
                                          g_mapped_file_get_length(kept))
            : NULL;
    hunt.kept_copy = kept ? copy : NULL;
    hunt.checksum = checksum ? checksum : hunt.checksum;
    hunt.checksum_type = checksum ? G_CHECKSUM_SHA256 : hunt.checksum_type;
    if (strlen(recorded) <= MAX_PATH_BYTES) {
        hl_recorded_path_init(&hunt.path, recorded);
        try_everywhere(&hunt);
        hl_recorded_path_clear(&hunt.path);
    }
    hunt.found->size = sizeof *hunt.found;
    hunt.found->places = (const char *const *)spell_places(hunt.search.findings->places);
    hl_findings_unref(hunt.search.findings);
    return hunt.found;
}

GPtrArray *hl_source_file_list_lines(const HlSourceFile *file)
{
    if (!file->text || file->fit == HL_SOURCE_DIFFERS || file->fit == HL_SOURCE_NEWER)
        return NULL;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    size_t size = 0;
    const char *text = g_bytes_get_data(file->text, &size);
    for (size_t at = 0; at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        g_ptr_array_add(lines, g_strchomp(g_utf8_make_valid(text + at, (gssize)length)));
        at += length + 1;
    }
    return lines;
}

char *hl_dup_grammar_folder(void)
{
    const char *chosen = g_getenv("HOTLOUPE_GRAMMAR_DIR");
    return chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                             : hl_install_dup_folder(HL_FOLDER_GRAMMARS);
}
