/* Follows a path inside a folder that holds another machine's files. */
#include <hotloupe/symbol-reader.h>

enum {
    MAX_LINKS = 40, /* as in Linux */
};

/* Puts the parts of `path` before those that are still to follow. */
static void push_parts(GQueue *parts, const char *path)
{
    g_auto(GStrv) names = g_strsplit_set(path, "/" G_DIR_SEPARATOR_S, -1);
    for (guint i = g_strv_length(names); i-- > 0;) {
        if (*names[i] && !g_str_equal(names[i], "."))
            g_queue_push_head(parts, g_strdup(names[i]));
    }
}

/* A link that was made on this machine spells out the root's own place. */
static const char *skip_own_place(const char *target, const char *root)
{
    g_autofree char *place = g_canonicalize_filename(root, NULL);
    size_t length = strlen(place);
    return strncmp(target, place, length) == 0 && G_IS_DIR_SEPARATOR(target[length])
               ? target + length
               : target;
}

char *hl_path_dup_under_root(const char *root, const char *path)
{
    GQueue parts = G_QUEUE_INIT;
    push_parts(&parts, path);
    g_autoptr(GString) place = g_string_new(root);
    while (place->len > 0 && G_IS_DIR_SEPARATOR(place->str[place->len - 1]))
        g_string_truncate(place, place->len - 1);
    size_t root_length = place->len;
    bool would_leave = false;
    int n_links = 0;
    while (!g_queue_is_empty(&parts) && n_links <= MAX_LINKS) {
        g_autofree char *name = g_queue_pop_head(&parts);
        size_t parent_length = place->len;
        if (g_str_equal(name, "..")) {
            would_leave |= parent_length == root_length;
            if (parent_length > root_length)
                g_string_truncate(place,
                                  (size_t)(strrchr(place->str, G_DIR_SEPARATOR) - place->str));
            continue;
        }
        g_string_append(g_string_append_c(place, G_DIR_SEPARATOR), name);
        if (!g_file_test(place->str, G_FILE_TEST_IS_SYMLINK))
            continue;
        g_autofree char *target = g_file_read_link(place->str, NULL);
        if (!target)
            continue;
        bool is_absolute = g_path_is_absolute(target);
        would_leave |= is_absolute;
        g_string_truncate(place, is_absolute ? root_length : parent_length);
        push_parts(&parts, is_absolute ? skip_own_place(target, root) : target);
        n_links++;
    }
    g_queue_clear_full(&parts, g_free);
    if (!would_leave)
        return g_build_filename(root, path, NULL);
    return g_strdup(n_links > MAX_LINKS ? "" : place->str);
}
