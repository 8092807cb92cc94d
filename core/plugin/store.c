/* The user's plugin folder, and the key file that says which plugins are switched off.
 *
 *     [user treemap]     the origin, and the file's name without its ending, escaped as in a URI
 *     enabled=false      true if it is missing
 *     id=treemap         with `name` and `version`: for its row while it is not loaded
 *
 * A plugin is known by its file, since one that is off must not be run to learn its id. Groups,
 * keys and comments that this release does not know are kept. */
#include "plugin/plugin-private.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define DISCARDED_ENDING ".discarded"

char *hl_store_dup_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "hotloupe", "plugins", NULL);
}

char *hl_plugins_dup_state_file(void)
{
    return g_build_filename(g_get_user_config_dir(), "hotloupe", "plugins.ini", NULL);
}

char *hl_store_dup_stem(const char *file)
{
    char *name = g_filename_display_basename(file);
    if (g_str_has_suffix(name, HL_MODULE_ENDING))
        name[strlen(name) - strlen(HL_MODULE_ENDING)] = '\0';
    return name;
}

char *hl_store_dup_group(HlPluginOrigin origin, const char *file)
{
    g_autofree char *stem = hl_store_dup_stem(file);
    g_autofree char *escaped = g_uri_escape_string(stem, NULL, FALSE);
    return g_strconcat(hl_plugin_origin_get_key(origin), " ", escaped, NULL);
}

GKeyFile *hl_store_read(GError **error)
{
    g_autofree char *path = hl_plugins_dup_state_file();
    g_autoptr(GKeyFile) store = g_key_file_new();
    g_autoptr(GError) cause = NULL;
    if (g_key_file_load_from_file(
            store, path, G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS, &cause) ||
        g_error_matches(cause, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        return g_steal_pointer(&store);
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, cause->domain, cause->code, _("%s cannot be read: %s"), name,
                cause->message);
    return NULL;
}

bool hl_store_write(GKeyFile *store, GError **error)
{
    g_autofree char *path = hl_plugins_dup_state_file();
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_key_file_save_to_file(store, path, error);
}

/* Windows cannot delete or replace a loaded DLL, but it can rename one. */
bool hl_store_discard(const char *file, GError **error)
{
    g_autofree char *folder = hl_store_dup_folder();
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *aside = g_strconcat(folder, G_DIR_SEPARATOR_S, unique, DISCARDED_ENDING, NULL);
    if (g_rename(file, aside) != 0 && errno != ENOENT) {
        int code = errno;
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(code), g_strerror(code));
        return false;
    }
    g_remove(aside);
    return true;
}

void hl_store_sweep(void)
{
    g_autofree char *folder = hl_store_dup_folder();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, DISCARDED_ENDING))
            g_remove(file);
    }
}
