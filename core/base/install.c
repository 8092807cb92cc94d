/* Finds the installation's folders from the place of this library.
 *
 * An installed tree has them at fixed relative paths. A build tree has another shape, which meson
 * describes in a key file beside the library. */
#define _GNU_SOURCE /* dladdr() */

#include <hotloupe-host/install.h>

#include <glib/gi18n-lib.h>
#include <locale.h>

#ifdef G_OS_WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

static const char anchor;

static char *dup_library_folder(void)
{
#ifdef G_OS_WIN32
    HMODULE module = NULL;
    wchar_t wide[32768];
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       (const wchar_t *)(const void *)&anchor, &module);
    DWORD length = GetModuleFileNameW(module, wide, G_N_ELEMENTS(wide));
    g_autofree char *library = g_utf16_to_utf8(wide, length, NULL, NULL, NULL);
#else
    Dl_info info = {0};
    dladdr(&anchor, &info);
    /* The loader's path may hold "..", which only the file system can undo across links. */
    g_autofree char *library = realpath(info.dli_fname, NULL);
#endif
    return g_path_get_dirname(library ? library : G_DIR_SEPARATOR_S);
}

static GStrv list_folders(const char *key, const char *installed)
{
    g_autofree char *home = dup_library_folder();
    g_autofree char *layout_path = g_build_filename(home, "uninstalled.ini", NULL);
    g_autoptr(GKeyFile) layout = g_key_file_new();
    if (!g_key_file_load_from_file(layout, layout_path, G_KEY_FILE_NONE, NULL))
        g_key_file_set_string(layout, "Folders", key, installed);

    GStrv folders = g_key_file_get_string_list(layout, "Folders", key, NULL, NULL);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = *folder;
        *folder = g_canonicalize_filename(relative, home);
    }
    return folders;
}

char *hl_install_dup_folder(HlFolder folder)
{
    static const char *const places[][2] = {
        [HL_FOLDER_DATA] = {"data", HL_LIBRARY_TO_DATA},
        [HL_FOLDER_SCHEMAS] = {"schemas", HL_LIBRARY_TO_DATA},
        [HL_FOLDER_LOCALE] = {"locale", HL_LIBRARY_TO_LOCALE},
        [HL_FOLDER_GRAMMARS] = {"grammars", HL_LIBRARY_TO_GRAMMARS},
        [HL_FOLDER_EXTENSIONS] = {"extensions", HL_LIBRARY_TO_EXTENSIONS},
        [HL_FOLDER_MANUAL] = {"manual", HL_LIBRARY_TO_MANUAL},
        [HL_FOLDER_CLI] = {"cli", HL_LIBRARY_TO_PROGRAMS},
    };
    g_auto(GStrv) folders = list_folders(places[folder][0], places[folder][1]);
    return g_strdup(folders[0]);
}

GStrv hl_install_list_plugin_folders(void)
{
    return list_folders("plugins", HL_LIBRARY_TO_PLUGINS);
}

void hl_install_set_up_locale(void)
{
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_LOCALE);
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, folder);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}
