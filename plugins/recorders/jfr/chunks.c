/* Makes one file of the recordings of several JVMs. A recording is a row of chunks, so they are
 * just put end to end.
 *
 * A JVM writes its chunks into its repository, the folder DATE_PID. When the recording stops, it
 * copies them into the file hotspot-pid-PID-….jfr and deletes them. So if there are any left, it
 * was killed, and that file is missing or not whole. */
#include "jfr.h"

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* The paths, in order. */
static GPtrArray *list_folder(const char *folder, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static GPtrArray *list_parts(const char *folder)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) killed = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) repositories = list_folder(folder, "*_*");
    for (guint i = 0; i < repositories->len; i++) {
        const char *repository = repositories->pdata[i];
        GPtrArray *chunks = list_folder(repository, "*.jfr");
        if (chunks->len > 0)
            g_hash_table_add(killed, GINT_TO_POINTER(atoi(strrchr(repository, '_') + 1)));
        g_ptr_array_extend_and_steal(parts, chunks);
    }
    g_autoptr(GPtrArray) files = list_folder(folder, JFR_FILE_PREFIX "*.jfr");
    for (guint i = 0; i < files->len; i++) {
        const char *pid = strrchr(files->pdata[i], '/') + strlen("/" JFR_FILE_PREFIX);
        if (!g_hash_table_contains(killed, GINT_TO_POINTER(atoi(pid))))
            g_ptr_array_add(parts, g_strdup(files->pdata[i]));
    }
    return parts;
}

int64_t jfr_join_chunks(const char *folder, const char *path, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) whole = g_file_append_to(file, G_FILE_CREATE_PRIVATE, NULL, error);
    if (!whole)
        return -1;
    g_autoptr(GPtrArray) parts = list_parts(folder);
    int64_t total = 0;
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GFile) part = g_file_new_for_path(parts->pdata[i]);
        g_autoptr(GFileInputStream) bytes = g_file_read(part, NULL, error);
        gssize size = bytes ? g_output_stream_splice(G_OUTPUT_STREAM(whole), G_INPUT_STREAM(bytes),
                                                     G_OUTPUT_STREAM_SPLICE_NONE, NULL, error)
                            : -1;
        if (size < 0)
            return -1;
        total += size;
    }
    return g_output_stream_close(G_OUTPUT_STREAM(whole), NULL, error) ? total : -1;
}
