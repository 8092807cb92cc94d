/* Has the system's loader open a plugin's file, and words its refusal. */
#include "plugin/plugin-private.h"

#include <glib/gi18n-lib.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

static char *dup_loader_message(const char *file)
{
    const char *message = g_module_error();
    const char *named = strstr(message, file);
    if (named && named - message <= 1) /* on Windows, it is in quotes */
        message = named + strlen(file) + strspn(named + strlen(file), "': ");
    return g_utf8_make_valid(message, -1);
}

#ifdef G_OS_WIN32

static char *find_missing_import(const char *image, const IMAGE_IMPORT_DESCRIPTOR *import)
{
    HMODULE provider = LoadLibraryA(image + import->Name);
    if (!provider)
        return g_utf8_make_valid(image + import->Name, -1);
    char *missing = NULL;
    const ULONG_PTR *entry = (const void *)(image + import->OriginalFirstThunk);
    for (; import->OriginalFirstThunk && *entry && !missing; entry++) {
        const char *name = image + *entry + offsetof(IMAGE_IMPORT_BY_NAME, Name);
        if (!IMAGE_SNAP_BY_ORDINAL(*entry) && !GetProcAddress(provider, name))
            missing = g_utf8_make_valid(name, -1);
    }
    FreeLibrary(provider);
    return missing;
}

/* Windows says that a DLL or a function is missing, but not which. */
static char *find_missing(const wchar_t *file)
{
    HMODULE mapped = LoadLibraryExW(file, NULL, DONT_RESOLVE_DLL_REFERENCES);
    if (!mapped)
        return NULL;
    const char *image = (const char *)mapped;
    const IMAGE_NT_HEADERS *headers =
        (const void *)(image + ((IMAGE_DOS_HEADER *)mapped)->e_lfanew);
    DWORD start =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    char *missing = NULL;
    for (const IMAGE_IMPORT_DESCRIPTOR *import = (const void *)(image + start);
         start && import->Name && !missing; import++)
        missing = find_missing_import(image, import);
    FreeLibrary(mapped);
    return missing;
}

GModule *hl_library_open(const char *file, char **cause)
{
    g_autofree char *absolute = g_canonicalize_filename(file, NULL);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree wchar_t *wide_file = g_utf8_to_utf16(absolute, -1, NULL, NULL, NULL);
    g_autofree wchar_t *wide_folder = g_utf8_to_utf16(folder, -1, NULL, NULL, NULL);
    /* The plugin's folder takes the working folder's place in the search for what it imports. */
    SetDllDirectoryW(wide_folder);
    GModule *library = g_module_open(absolute, G_MODULE_BIND_LOCAL);
    if (!library) {
        g_autofree char *message = dup_loader_message(absolute);
        g_autofree char *needs_dll = g_win32_error_message(ERROR_MOD_NOT_FOUND);
        g_autofree char *needs_function = g_win32_error_message(ERROR_PROC_NOT_FOUND);
        g_autofree char *missing =
            g_str_equal(message, needs_dll) || g_str_equal(message, needs_function)
                ? find_missing(wide_file)
                : NULL;
        *cause = missing ? g_strdup_printf(_("%s is missing."), missing) : g_strdup(message);
    }
    SetDllDirectoryW(L"");
    return library;
}

#else

GModule *hl_library_open(const char *file, char **cause)
{
    GModule *library = g_module_open(file, G_MODULE_BIND_LOCAL);
    if (!library)
        *cause = dup_loader_message(file);
    return library;
}

#endif
