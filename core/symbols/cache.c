/* The folders that keep downloaded files: our own, which have a size limit, and that of
 * debuginfod's own client, which is only read. */
#include "symbols/symbols-private.h"

#include <glib/gstdio.h>

enum {
    DEFAULT_LIMIT_MB = 10000,
    ABANDONED_AFTER_S = 24 * 60 * 60, /* for a partial download, or the memory of a miss */
};

char *hl_cache_dup_folder(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), "hotloupe", name, NULL);
}

char *hl_store_dup_cache(HlStoreKind kind)
{
    return hl_cache_dup_folder(kind == HL_STORE_MICROSOFT ? "symbols"
                               : kind == HL_STORE_SOURCE  ? "sources"
                                                          : "debuginfod");
}

/* --- Finding --- */

/* The order is that of debuginfod-client-config(7). */
static char *dup_client_cache(void)
{
    const char *chosen = g_getenv("DEBUGINFOD_CACHE_PATH");
    g_autofree char *old = g_build_filename(g_get_home_dir(), ".debuginfod_client_cache", NULL);
    return chosen && *chosen ? g_strdup(chosen)
           : g_file_test(old, G_FILE_TEST_IS_DIR)
               ? g_steal_pointer(&old)
               : g_build_filename(g_get_user_cache_dir(), "debuginfod_client", NULL);
}

GStrv hl_cache_list_copies(const HlWantedFile *wanted, const char *client_name)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autofree char *cache = hl_store_dup_cache(wanted->store);
    g_autofree char *own = hl_store_dup_path(cache, wanted);
    g_autoptr(GFile) file = g_file_new_for_path(own);
    if (g_file_test(own, G_FILE_TEST_EXISTS)) {
        g_strv_builder_add(paths, own);
        /* Many systems do not note each use by themselves. */
        g_file_set_attribute_uint64(file, G_FILE_ATTRIBUTE_TIME_ACCESS,
                                    (guint64)(g_get_real_time() / G_USEC_PER_SEC), 0, NULL, NULL);
    }
    g_autofree char *client = wanted->store == HL_STORE_DEBUGINFOD ? dup_client_cache() : NULL;
    g_autofree char *theirs =
        client ? g_build_filename(client, wanted->key, client_name, NULL) : NULL;
    GStatBuf status;
    if (theirs && g_stat(theirs, &status) == 0 && status.st_size > 0) /* an empty one is a miss */
        g_strv_builder_add(paths, theirs);
    return g_strv_builder_end(paths);
}

/* --- Trimming --- */

typedef struct {
    char *path;
    uint64_t size;
    int64_t used_at;
} CachedFile;

static void cached_file_clear(void *data)
{
    g_free(((CachedFile *)data)->path);
}

static void list_files(const char *top, GArray *files)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(top));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GDir) listing = g_dir_open(folders->pdata[i], 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            GStatBuf status;
            if (g_file_test(path, G_FILE_TEST_IS_SYMLINK) || g_stat(path, &status) != 0)
                continue;
            CachedFile file = {g_steal_pointer(&path), (uint64_t)status.st_size,
                               MAX(status.st_atime, status.st_mtime)};
            if (g_file_test(file.path, G_FILE_TEST_IS_DIR))
                g_ptr_array_add(folders, file.path);
            else
                g_array_append_val(files, file);
        }
    }
}

static int compare_uses(const void *a, const void *b)
{
    return HL_COMPARE(((const CachedFile *)b)->used_at, ((const CachedFile *)a)->used_at);
}

void hl_cache_trim(const char *newest)
{
    static const char *const names[] = {"symbols", "debuginfod", "misses", "sources"};
    guint64 limit_mb = DEFAULT_LIMIT_MB;
    const char *chosen = g_getenv("HOTLOUPE_SYMBOL_CACHE_MB");
    if (chosen)
        g_ascii_string_to_unsigned(chosen, 10, 0, G_MAXUINT32, &limit_mb, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(CachedFile));
    g_array_set_clear_func(files, cached_file_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folder = hl_cache_dup_folder(names[i]);
        list_files(folder, files);
    }
    g_array_sort(files, compare_uses);
    uint64_t size = 0;
    for (guint i = 0; i < files->len; i++) {
        const CachedFile *file = &g_array_index(files, CachedFile, i);
        bool is_passing = file->size == 0 || g_str_has_suffix(file->path, ".partial");
        size += is_passing ? 0 : file->size;
        bool goes = is_passing
                        ? g_get_real_time() / G_USEC_PER_SEC - file->used_at > ABANDONED_AFTER_S
                        : size > limit_mb * 1000000 && !g_str_equal(file->path, newest);
        g_autofree char *folder = goes ? g_path_get_dirname(file->path) : NULL;
        if (goes && g_unlink(file->path) == 0 && !is_passing)
            g_rmdir(folder);
    }
}
