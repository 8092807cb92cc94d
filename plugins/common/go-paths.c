/* See go-paths.h. */
#include "go-paths.h"

#include <hotloupe/source.h>

enum {
    HEAD_BYTES = 16 << 10, /* of a go.mod, which names its module first */
    MAX_PATH_BYTES = 4096,
};

struct GoPaths {
    char *binary;
    GHashTable *modules; /* its name -> its folder; read when first needed */
    GHashTable *files;   /* as recorded -> restored */
};

GoPaths *go_paths_new(const char *binary)
{
    GoPaths self = {g_strdup(binary), NULL,
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return g_memdup2(&self, sizeof self);
}

void go_paths_free(GoPaths *self)
{
    g_free(self->binary);
    g_clear_pointer(&self->modules, g_hash_table_unref);
    g_hash_table_unref(self->files);
    g_free(self);
}

static char *read_module_name(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "go.mod", NULL);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    g_autofree char *head = g_malloc0(HEAD_BYTES + 1);
    if (!source || hl_source_read(source, 0, head, HEAD_BYTES, NULL) < 0)
        return NULL;
    g_autoptr(GRegex) regex = g_regex_new("^[ \\t]*module[ \\t]+\"?([^\\s\"]+)",
                                          G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, head, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Adds the nearest one. A network path is never opened. */
static void add_module_above(GoPaths *self, const char *start)
{
    if (!g_path_is_absolute(start) || strspn(start, "/\\") > 1 || strlen(start) > MAX_PATH_BYTES)
        return;
    g_autofree char *folder = g_strdup(start);
    char *name = NULL;
    while (!(name = read_module_name(folder))) {
        g_autofree char *child = g_steal_pointer(&folder);
        folder = g_path_get_dirname(child);
        if (strlen(folder) >= strlen(child))
            return;
    }
    g_hash_table_insert(self->modules, name, g_steal_pointer(&folder));
}

static char *find_file(GoPaths *self, const char *file)
{
    if (!self->modules) {
        self->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_autofree char *here = g_get_current_dir();
        add_module_above(self, here);
        add_module_above(self, self->binary); /* last, so that it wins */
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->modules);
    for (void *name, *folder; g_hash_table_iter_next(&each, &name, &folder);) {
        if (!g_str_has_prefix(file, name) || file[strlen(name)] != '/')
            continue;
        g_autofree char *path = g_build_filename(folder, file + strlen(name), NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_strdup(file);
}

const char *go_paths_restore(GoPaths *self, const char *file)
{
    if (!file || g_path_is_absolute(file) ||
        !(g_str_has_suffix(file, ".go") || g_str_has_suffix(file, ".s")))
        return file;
    while (g_str_has_prefix(file, "./")) /* which is the build folder in Go's DWARF */
        file += strlen("./");
    char *path = g_hash_table_lookup(self->files, file);
    if (!path) {
        path = find_file(self, file);
        g_hash_table_insert(self->files, g_strdup(file), path);
    }
    return path;
}
