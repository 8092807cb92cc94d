/* See paths.h. */
#include "paths.h"

#define DEVICE_PREFIX "\\Device\\"
#define DRIVES_PREFIX "\\??\\"
#define SYSTEM_ROOT "\\SystemRoot"

enum {
    DRIVE_LENGTH = 2, /* "C:" */
    MAX_VOLUMES = 1024,
};

typedef struct {
    char *device; /* neither ends in a backslash */
    char *drive;
} Volume;

struct EtlPaths {
    GArray *volumes;
    char *windows_folder;
    GHashTable *spellings; /* the first, by the path in one case */
    GHashTable *by_key;    /* the spellings that have a drive; NULL for a key that several have */
};

static bool has_drive(const char *path)
{
    return g_ascii_isalpha(path[0]) && path[1] == ':';
}

static bool has_prefix(const char *path, const char *prefix)
{
    return g_ascii_strncasecmp(path, prefix, strlen(prefix)) == 0;
}

static bool is_in_folder(const char *path, const char *folder)
{
    return *folder && has_prefix(path, folder) && path[strlen(folder)] == '\\';
}

static char *read_folder(HlCursor *payload)
{
    char *folder = win_read_text(payload);
    if (g_str_has_suffix(folder, "\\"))
        folder[strlen(folder) - 1] = '\0';
    return folder;
}

static void apply_volume(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlPaths *paths = data;
    g_autofree char *device = read_folder(&record->payload);
    g_autofree char *drive = read_folder(&record->payload);
    if (record->payload.failed || paths->volumes->len == MAX_VOLUMES)
        return;
    Volume volume = {g_steal_pointer(&device), g_steal_pointer(&drive)};
    g_array_append_val(paths->volumes, volume);
}

static void apply_system_folders(void *data, EtlRecord *record, int64_t time_ns)
{
    EtlPaths *paths = data;
    hl_cursor_utf16(&record->payload); /* System32 */
    g_autofree char *folder = read_folder(&record->payload);
    if (!record->payload.failed && !paths->windows_folder && has_drive(folder))
        paths->windows_folder = g_steal_pointer(&folder);
}

static void clear_volume(void *data)
{
    Volume *volume = data;
    g_free(volume->device);
    g_free(volume->drive);
}

EtlPaths *etl_paths_new(EtlJournal *journal)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_VOLUME] = apply_volume,
        [ETL_SYSTEM_FOLDERS] = apply_system_folders,
    };
    EtlPaths *paths = g_new0(EtlPaths, 1);
    paths->volumes = g_array_new(FALSE, FALSE, sizeof(Volume));
    g_array_set_clear_func(paths->volumes, clear_volume);
    paths->spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    paths->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    etl_journal_replay(journal, handlers, paths);
    return paths;
}

void etl_paths_free(EtlPaths *paths)
{
    g_array_unref(paths->volumes);
    g_hash_table_unref(paths->spellings);
    g_hash_table_unref(paths->by_key);
    g_free(paths->windows_folder);
    g_free(paths);
}

static char *add_drive(const EtlPaths *paths, const char *path)
{
    const char *windows = paths->windows_folder;
    if (has_prefix(path, DRIVES_PREFIX) && has_drive(path + strlen(DRIVES_PREFIX)))
        return g_strdup(path + strlen(DRIVES_PREFIX));
    if (windows && is_in_folder(path, SYSTEM_ROOT))
        return g_strconcat(windows, path + strlen(SYSTEM_ROOT), NULL);
    if (windows && is_in_folder(path, windows + DRIVE_LENGTH))
        return g_strconcat(windows, path + strlen(windows + DRIVE_LENGTH), NULL);
    for (guint i = 0; i < paths->volumes->len; i++) {
        const Volume *volume = &g_array_index(paths->volumes, Volume, i);
        if (is_in_folder(path, volume->device))
            return g_strconcat(volume->drive, path + strlen(volume->device), NULL);
    }
    return g_strdup(path);
}

const char *etl_paths_translate(EtlPaths *paths, const char *path)
{
    g_autofree char *spelling = add_drive(paths, path);
    g_autofree char *folded = g_utf8_casefold(spelling, -1);
    const char *known = g_hash_table_lookup(paths->by_key, folded);
    if (!known)
        known = g_hash_table_lookup(paths->spellings, folded);
    if (known)
        return known;

    char *first = g_steal_pointer(&spelling);
    g_hash_table_insert(paths->spellings, g_steal_pointer(&folded), first);
    if (has_drive(first)) {
        char *key = etl_path_to_key(first);
        g_hash_table_insert(paths->by_key, key,
                            g_hash_table_contains(paths->by_key, key) ? NULL : first);
    }
    return first;
}

char *etl_path_to_key(const char *path)
{
    const char *rest = has_drive(path) ? path + DRIVE_LENGTH : NULL;
    if (has_prefix(path, DEVICE_PREFIX))
        rest = strchr(path + strlen(DEVICE_PREFIX), '\\');
    return g_utf8_casefold(rest ? rest : path, -1);
}
