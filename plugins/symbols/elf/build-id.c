/* See build-id.h. */
#include "build-id.h"

#include <glib/gi18n-lib.h>

#define ROOT_CACHE "/root/.debug"

/* Lengths in hex digits. */
enum {
    PERF_ID_LENGTH = 40,
    MD5_ID_LENGTH = 32,
    FAST_ID_LENGTH = 16, /* lld's default */
};

char *build_id_from_bytes(const void *bytes, size_t size)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(text, FALSE);
}

bool build_id_is_valid(const char *id)
{
    return id && strlen(id) > 2 && id[strspn(id, "0123456789abcdef")] == '\0';
}

static bool is_padded_from(const char *id, size_t length)
{
    return strlen(id) == PERF_ID_LENGTH && length + strspn(id + length, "0") == PERF_ID_LENGTH;
}

bool build_id_matches(const char *recorded, const char *actual)
{
    if (!build_id_is_valid(actual))
        return false;
    size_t shared = MIN(strlen(actual), PERF_ID_LENGTH);
    return g_str_equal(recorded, actual) ||
           (is_padded_from(recorded, shared) && strncmp(recorded, actual, shared) == 0);
}

void build_id_report_mismatch(HlSymbolSearch *search, const char *place, const char *wanted,
                              const char *actual)
{
    g_autofree char *reason =
        actual ? g_strdup_printf(_("Its build id is %s, but %s is needed."), actual, wanted)
               : g_strdup_printf(_("It has no build id, but %s is needed."), wanted);
    hl_symbol_search_report(search, place, HL_PLACE_MISMATCH, reason);
}

char *build_id_dup_unpadded(const char *id)
{
    if (!build_id_is_valid(id))
        return NULL;
    return g_strndup(id, is_padded_from(id, FAST_ID_LENGTH)  ? FAST_ID_LENGTH
                         : is_padded_from(id, MD5_ID_LENGTH) ? MD5_ID_LENGTH
                                                             : strlen(id));
}

char *follow_links_in_folders(const char *const *folders, const char *path)
{
    for (; *folders; folders++) {
        size_t length = strlen(*folders);
        if (length == 0 || !g_str_has_prefix(path, *folders) ||
            (path[length] != '/' && path[length - 1] != '/'))
            continue;
        g_autofree char *rooted = hl_path_dup_under_root(*folders, path + length);
        if (g_file_test(rooted, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&rooted);
    }
    return g_strdup(path);
}

GStrv build_id_list_paths(const char *folder, const char *id)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    const size_t lengths[] = {id ? strlen(id) : 0, MD5_ID_LENGTH, FAST_ID_LENGTH};
    for (size_t i = 0; build_id_is_valid(id) && i < G_N_ELEMENTS(lengths); i++) {
        if (i > 0 && !is_padded_from(id, lengths[i]))
            continue;
        g_autofree char *name = g_strdup_printf("%.2s/%.*s", id, (int)lengths[i] - 2, id + 2);
        g_autofree char *path = g_build_filename(folder, ".build-id", name, NULL);
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static void add_if_folder(GStrvBuilder *caches, const char *root, const char *path)
{
    g_autofree char *plain = g_build_filename(root, path, NULL);
    g_autofree char *cache = follow_links_in_folders((const char *const[]){root, NULL}, plain);
    if (g_file_test(cache, G_FILE_TEST_IS_DIR))
        g_strv_builder_add(caches, cache);
}

GStrv build_id_list_caches(const char *const *folders)
{
    const char *chosen = g_getenv("PERF_BUILDID_DIR");
    g_autofree char *own =
        chosen && *chosen ? g_strdup(chosen) : g_build_filename(g_get_home_dir(), ".debug", NULL);
    g_autoptr(GStrvBuilder) caches = g_strv_builder_new();
    for (; *folders; folders++) {
        add_if_folder(caches, *folders, own);
        if (!g_str_equal(own, ROOT_CACHE))
            add_if_folder(caches, *folders, ROOT_CACHE);
    }
    g_strv_builder_add(caches, own);
    return g_strv_builder_end(caches);
}
