/* Looks for a file that a symbol reader wants, in the order that docs/symbols.md gives, and keeps
 * the record of every place. Names and keys come from a trace, so only harmless ones are used. */
#include "io/source-private.h"
#include "symbols/symbols-private.h"

#include <glib/gi18n-lib.h>

const HlModule *hl_symbol_search_get_module(HlSymbolSearch *search)
{
    return search->module;
}

HlSymbolNeeds hl_symbol_search_get_needs(HlSymbolSearch *search)
{
    return search->needs;
}

const char *const *hl_symbol_search_get_folders(HlSymbolSearch *search)
{
    return (const char *const *)search->folders;
}

GCancellable *hl_symbol_search_get_cancellable(HlSymbolSearch *search)
{
    return search->cancellable;
}

void hl_symbol_search_report(HlSymbolSearch *search, const char *place, HlPlaceOutcome outcome,
                             const char *reason)
{
    HlFindings *findings = search->findings;
    HlPlace row = {hl_strings_add(findings->strings, place), outcome,
                   hl_strings_add(findings->strings, reason)};
    g_array_append_val(findings->places, row);
    if (outcome == HL_PLACE_MISMATCH)
        findings->state = HL_SYMBOLS_MISMATCH;
}

/* --- Offering what is found --- */

static bool offer(HlSymbolSearch *search, const HlWantedFile *wanted, HlSource *file,
                  const GError *error, const char *place)
{
    if (file)
        return wanted->accept(file, place, wanted->data);
    bool is_absent = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) ||
                     g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_DIRECTORY);
    hl_symbol_search_report(search, place, is_absent ? HL_PLACE_ABSENT : HL_PLACE_UNUSABLE,
                            is_absent ? NULL : error->message);
    return false;
}

bool hl_search_offer_path(HlSymbolSearch *search, const HlWantedFile *wanted, const char *path,
                          const char *place)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlSource) file = hl_source_open(path, search->cancellable, &error);
    if (file && hl_cabinet_detect(file)) {
        g_autoptr(HlSource) cabinet = g_steal_pointer(&file);
        file = hl_cabinet_open(cabinet, &error);
    }
    return offer(search, wanted, file, error, place);
}

typedef struct {
    HlSymbolSearch *search;
    const HlWantedFile *wanted;
    GHashTable *tried; /* paths */
} Hunt;

static bool try_path(Hunt *hunt, const char *path)
{
    g_autofree char *place = g_filename_display_name(path);
    return !g_cancellable_is_cancelled(hunt->search->cancellable) &&
           g_hash_table_add(hunt->tried, g_strdup(path)) &&
           hl_search_offer_path(hunt->search, hunt->wanted, path, place);
}

/* --- Folders and stores, whose names are Windows' and so ignore case --- */

bool hl_names_match_in_any_case(const char *a, const char *b)
{
    if (g_str_is_ascii(a) || !g_utf8_validate(a, -1, NULL) || !g_utf8_validate(b, -1, NULL))
        return g_ascii_strcasecmp(a, b) == 0;
    g_autofree char *folded_a = g_utf8_casefold(a, -1);
    g_autofree char *folded_b = g_utf8_casefold(b, -1);
    return g_str_equal(folded_a, folded_b);
}

char *hl_folder_dup_child(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GDir) listing =
        g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        if (hl_names_match_in_any_case(entry, name)) {
            g_free(path);
            return g_build_filename(folder, entry, NULL);
        }
    }
    return path;
}

/* The folder may be a root, inside which its links lead. If not, they lead where they say. */
static bool try_in_folder(Hunt *hunt, const char *folder, const char *path)
{
    g_autofree char *rooted = g_str_has_prefix(path, folder)
                                  ? hl_path_dup_under_root(folder, path + strlen(folder))
                                  : NULL;
    return try_path(hunt, rooted && g_file_test(rooted, G_FILE_TEST_EXISTS) ? rooted : path);
}

/* A store with the file index2.txt sorts names into folders by their first two letters. */
static char *dup_store_root(const char *store, const char *name)
{
    g_autofree char *index = g_build_filename(store, "index2.txt", NULL);
    g_autofree char *letters = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 2));
    return name[0] != '.' && g_file_test(index, G_FILE_TEST_EXISTS)
               ? hl_folder_dup_child(store, letters)
               : g_strdup(store);
}

static bool try_store(Hunt *hunt, const char *store)
{
    const HlWantedFile *wanted = hunt->wanted;
    g_autofree char *root = dup_store_root(store, wanted->name);
    g_autofree char *name_folder = hl_folder_dup_child(root, wanted->name);
    g_autofree char *key_folder = hl_folder_dup_child(name_folder, wanted->key);
    g_autofree char *path = hl_folder_dup_child(key_folder, wanted->name);
    g_autofree char *cabinet_name = hl_store_dup_cabinet_name(wanted->name);
    g_autofree char *cabinet = hl_folder_dup_child(key_folder, cabinet_name);
    return try_in_folder(hunt, store, path) ||
           (g_file_test(cabinet, G_FILE_TEST_EXISTS) && try_path(hunt, cabinet));
}

static bool try_folder(Hunt *hunt, const char *folder)
{
    g_autofree char *flat = hl_folder_dup_child(folder, hunt->wanted->name);
    return (!g_file_test(flat, G_FILE_TEST_IS_DIR) && try_in_folder(hunt, folder, flat)) ||
           (hunt->wanted->key && try_store(hunt, folder));
}

/* --- The archive that held the trace --- */

static bool ends_in_part(const char *path, const char *end)
{
    size_t length = strlen(path);
    size_t end_length = strlen(end);
    return length >= end_length && g_ascii_strcasecmp(path + length - end_length, end) == 0 &&
           (length == end_length || path[length - end_length - 1] == '/');
}

static bool try_archive(Hunt *hunt, const char *ending)
{
    HlArchive *archive = hunt->search->archive;
    hl_archive_open(archive);
    for (char **member = archive->members; member && *member; member++) {
        if (!ends_in_part(*member, ending))
            continue;
        /* Translators: a file inside an archive, then the archive. */
        g_autofree char *place =
            g_strdup_printf(_("%s in %s"), *member, hl_source_get_name(archive->source));
        if (!g_hash_table_add(hunt->tried, g_strdup(place)))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(HlSource) file = hl_container_open(archive->source, *member, &error);
        if (offer(hunt->search, hunt->wanted, file, error, place))
            return true;
    }
    return false;
}

/* --- The search --- */

/* Opening a network path would hand the user's credentials to a host that the trace chose. */
bool hl_path_is_local(const char *path)
{
#ifdef G_OS_WIN32
    return g_ascii_isalpha(path[0]) && path[1] == ':' && G_IS_DIR_SEPARATOR(path[2]);
#else
    return path[0] == '/' && path[1] != '/';
#endif
}

/* One part of a path on any system: no separator, no "..", no drive, stream or device. */
static bool is_plain_name(const char *name)
{
    return g_utf8_validate(name, -1, NULL) &&
           g_regex_match_simple("\\A(?!(con|prn|aux|nul|com.|lpt.) *(\\.|\\z))"
                                "[^\\x00-\\x1f/\\\\:*?\"<>|]{1,200}(?<![. ])\\z",
                                name, G_REGEX_CASELESS, 0);
}

static bool try_windows_places(Hunt *hunt)
{
    const HlWantedFile *wanted = hunt->wanted;
    g_autofree char *keyed = g_strjoin("/", wanted->key ? wanted->key : "", wanted->name, NULL);
    if ((wanted->key && try_archive(hunt, keyed)) || try_archive(hunt, wanted->name))
        return true;
    for (const char *const *path = wanted->recorded_paths; path && *path; path++) {
        if (hl_path_is_local(*path) && try_path(hunt, *path))
            return true;
    }
    for (char **folder = hunt->search->folders; *folder; folder++) {
        if (try_folder(hunt, *folder))
            return true;
    }
    return false;
}

static bool try_cache_and_servers(Hunt *hunt)
{
    HlSymbolSearch *search = hunt->search;
    g_auto(GStrv) copies = hl_cache_list_copies(hunt->wanted, hunt->wanted->name);
    for (char **path = copies; *path; path++) {
        if (try_path(hunt, *path))
            return true;
    }
    for (guint i = 0; search->servers && i < search->servers->len; i++) {
        const HlServer *server = search->servers->pdata[i];
        if (server->kind == hunt->wanted->store &&
            !g_cancellable_is_cancelled(search->cancellable) &&
            hl_search_download(search, hunt->wanted, server))
            return true;
    }
    search->findings->wanted_stores |= 1U << hunt->wanted->store;
    return false;
}

bool hl_symbol_search_find(HlSymbolSearch *search, const HlWantedFile *file)
{
    HlWantedFile wanted;
    hl_struct_copy(&wanted, sizeof wanted, file);
    g_return_val_if_fail(wanted.name && wanted.accept && wanted.store <= HL_STORE_DEBUGINFOD,
                         false);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Hunt hunt = {search, &wanted, tried};
    for (char **path = search->located; path && *path; path++) {
        if (try_path(&hunt, *path))
            return true;
    }

    wanted.name = hl_path_get_last_part(wanted.name);
    if (!is_plain_name(wanted.name)) {
        hl_symbol_search_report(search, file->name, HL_PLACE_UNUSABLE,
                                _("It is not a name that a file can have."));
        return false;
    }
    if (wanted.key &&
        !g_regex_match_simple("\\A[[:xdigit:]]{1,128}\\z", wanted.key, G_REGEX_RAW, 0))
        wanted.key = NULL;
    return (wanted.store == HL_STORE_MICROSOFT && try_windows_places(&hunt)) ||
           (wanted.key && try_cache_and_servers(&hunt));
}
