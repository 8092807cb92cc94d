/* The names by which requests know the traces of a server: the files that it was given, and those
 * under its folders. A name becomes a path only here, and only by the rules that make the list. So
 * whatever is not listed cannot be opened: nothing hidden, nothing outside, and no link. */
#include "trace-set.h"

#include <glib/gi18n.h>

#define ATTRIBUTES                                                                                 \
    "standard::name,standard::type,standard::is-symlink,standard::size,time::modified,"            \
    "time::modified-usec,id::file,dos::reparse-point-tag"

void cli_trace_file_free(CliTraceFile *file)
{
    g_free(file->name);
    g_free(file->path);
    g_free(file->stamp);
    g_free(file);
}

static CliTraceFile *trace_file_new(const char *name, const char *path, GFileInfo *info)
{
    CliTraceFile *file = g_new0(CliTraceFile, 1);
    file->name = g_utf8_make_valid(name, -1);
    file->path = g_strdup(path);
    if (info) {
        file->size = g_file_info_get_size(info);
        file->modified_s = (int64_t)g_file_info_get_attribute_uint64(info, "time::modified");
        file->stamp = g_strdup_printf(
            "%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT ".%u",
            g_file_info_get_attribute_string(info, "id::file"), file->size, file->modified_s,
            g_file_info_get_attribute_uint32(info, "time::modified-usec"));
    }
    return file;
}

static GFileInfo *query_file(const char *path, GFileQueryInfoFlags flags)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    return g_file_query_info(file, ATTRIBUTES, flags, NULL, NULL);
}

/* For what the user named, which may be a link, or lie inside an archive. */
static CliTraceFile *describe_operand(const char *location)
{
    g_autofree char *path = hl_location_dup_file(location);
    g_autoptr(GFileInfo) info = query_file(path, G_FILE_QUERY_INFO_NONE);
    return trace_file_new(location, location, info);
}

/* A dot starts ".." and hidden names. On Windows the other two lead to another folder or stream. */
static bool is_plain_name(const char *name)
{
    return *name && *name != '.' && !strpbrk(name, "\\:") && g_utf8_validate(name, -1, NULL);
}

static bool is_of_type(GFileInfo *info, GFileType type)
{
    return info && g_file_info_get_file_type(info) == type &&
           !g_file_info_get_attribute_boolean(info, "standard::is-symlink") &&
           g_file_info_get_attribute_uint32(info, "dos::reparse-point-tag") == 0;
}

static bool starts_like(const HlImporter *importer, const char *path)
{
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    g_autofree uint8_t *head = g_malloc0(HL_PROBE_BYTES + 1);
    int64_t length = source ? hl_source_read(source, 0, head, HL_PROBE_BYTES, NULL) : 0;
    /* Any JSON object is a possible trace, as long as the keys that would tell may come later. */
    bool is_whole_object = length < HL_PROBE_BYTES && *head == '{';
    return length > 0 && importer->probe(head, (size_t)length) >
                             (is_whole_object ? HL_PROBE_POSSIBLE : HL_PROBE_NO);
}

/* Its name must be one that traces have. As many other files end in .txt, .json or .html, the
 * first bytes must then fit some importer too. What is packed is taken at its name. */
static bool is_trace(const HlRegistry *registry, const char *path, const char *name)
{
    static const char *const archives[] = {"*.zip", "*.tar", "*.tgz", "*.diagsession", NULL};
    static const char *const packed[] = {"*.gz", "*.xz", "*.zst", "*.bz2", NULL};
    bool is_packed = hl_patterns_match(packed, name);
    g_autofree char *stem =
        g_strndup(name, is_packed ? (size_t)(strrchr(name, '.') - name) : strlen(name));
    if (hl_patterns_match(archives, stem))
        return true;
    const GPtrArray *parts = hl_registry_get_components(registry, HL_COMPONENT_IMPORTER);
    bool is_named_so = false;
    for (guint i = 0; i < parts->len && !is_named_so; i++) {
        const char *const *patterns = ((const HlComponent *)parts->pdata[i])->importer->patterns;
        is_named_so = hl_patterns_match(patterns, name) || hl_patterns_match(patterns, stem);
    }
    for (guint i = 0; i < parts->len && is_named_so; i++) {
        if (is_packed || starts_like(((const HlComponent *)parts->pdata[i])->importer, path))
            return true;
    }
    return false;
}

/* What the names of a folder's traces start with. It tells several operands apart. */
static char *dup_prefix(const Cli *server, const char *folder)
{
    if (!server->operands[1])
        return g_strdup("");
    g_autofree char *name = g_utf8_make_valid(folder, -1);
    return g_strconcat(name, g_str_has_suffix(name, "/") ? "" : "/", NULL);
}

static void list_folder(const Cli *server, const char *root, GPtrArray *files)
{
    g_autofree char *prefix = dup_prefix(server, root);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    for (guint i = 0; i < folders->len; i++) {
        const char *within = folders->pdata[i];
        g_autoptr(GFile) folder = g_file_new_build_filename(root, within, NULL);
        g_autoptr(GFileEnumerator) children = g_file_enumerate_children(
            folder, ATTRIBUTES, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL, NULL);
        GFileInfo *info = NULL;
        while (children && g_file_enumerator_iterate(children, &info, NULL, NULL, NULL) && info) {
            const char *name = g_file_info_get_name(info);
            if (!is_plain_name(name))
                continue;
            g_autofree char *path = g_build_filename(root, within, name, NULL);
            g_autofree char *whole_name = g_strconcat(prefix, within, name, NULL);
            if (is_of_type(info, G_FILE_TYPE_DIRECTORY))
                g_ptr_array_add(folders, g_strconcat(within, name, "/", NULL));
            else if (is_of_type(info, G_FILE_TYPE_REGULAR) &&
                     is_trace(server->registry, path, name))
                g_ptr_array_add(files, trace_file_new(whole_name, path, info));
        }
    }
}

static int compare_newest_first(const void *a, const void *b)
{
    const CliTraceFile *first = *(CliTraceFile *const *)a;
    const CliTraceFile *second = *(CliTraceFile *const *)b;
    if (first->modified_s != second->modified_s)
        return first->modified_s > second->modified_s ? -1 : 1;
    return strcmp(first->name, second->name);
}

GPtrArray *cli_list_trace_files(const Cli *server)
{
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)cli_trace_file_free);
    for (char **operand = server->operands; operand && *operand; operand++) {
        if (g_file_test(*operand, G_FILE_TEST_IS_DIR))
            list_folder(server, *operand, files);
        else
            g_ptr_array_add(files, describe_operand(*operand));
    }
    g_ptr_array_sort(files, compare_newest_first);
    return files;
}

static CliTraceFile *find_in_folder(const Cli *server, const char *root, const char *name)
{
    g_autofree char *prefix = dup_prefix(server, root);
    if (!g_str_has_prefix(name, prefix))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(name + strlen(prefix), "/", -1);
    g_autoptr(GString) path = g_string_new(root);
    for (char **part = parts; *part && is_plain_name(*part); part++) {
        g_string_append_printf(path, G_DIR_SEPARATOR_S "%s", *part);
        g_autoptr(GFileInfo) info = query_file(path->str, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS);
        if (!is_of_type(info, part[1] ? G_FILE_TYPE_DIRECTORY : G_FILE_TYPE_REGULAR))
            return NULL;
        if (!part[1] && is_trace(server->registry, path->str, *part))
            return trace_file_new(name, path->str, info);
    }
    return NULL;
}

static CliTraceFile *find_only_file(const Cli *server, GError **error)
{
    g_autoptr(GPtrArray) files = cli_list_trace_files(server);
    if (files->len == 1)
        return g_ptr_array_steal_index(files, 0);
    if (files->len == 0)
        cli_fail_usage(error, _("The server was given no trace, and no folder that holds one."));
    else
        cli_fail_usage(error, _("There are several traces. Name one with “trace”, such as “%s”."),
                       ((const CliTraceFile *)files->pdata[0])->name);
    return NULL;
}

CliTraceFile *cli_find_trace_file(const Cli *server, const char *name, GError **error)
{
    if (!name)
        return find_only_file(server, error);
    for (char **operand = server->operands; operand && *operand; operand++) {
        g_autoptr(CliTraceFile) file = g_file_test(*operand, G_FILE_TEST_IS_DIR)
                                           ? find_in_folder(server, *operand, name)
                                           : describe_operand(*operand);
        if (file && g_str_equal(file->name, name))
            return g_steal_pointer(&file);
    }
    g_set_error(error, CLI_NO_TRACE_ERROR, 0, _("“%s” is not among the listed traces."), name);
    return NULL;
}
