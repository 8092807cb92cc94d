/* Installs, removes and switches plugins. */
#include "plugin/plugin-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

struct HlCandidate {
    char *source; /* for people */
    char *staged; /* in the user's folder, under a name that is never loaded */
    HlTrial *trial;
};

static void remember(GKeyFile *store, const char *group, const char *id, const char *name,
                     const char *version)
{
    g_key_file_set_string(store, group, "id", id);
    g_key_file_set_string(store, group, "name", name);
    if (version)
        g_key_file_set_string(store, group, "version", version);
    else
        g_key_file_remove_key(store, group, "version", NULL);
}

/* --- Installing --- */

static bool stage(HlCandidate *candidate, const char *file, GError **error)
{
    g_autoptr(HlSource) regular = hl_source_open(file, NULL, error);
    if (!regular)
        return false;
    g_autofree char *folder = hl_store_dup_folder();
    g_autofree char *unique = g_uuid_string_random();
    candidate->staged = g_strconcat(folder, G_DIR_SEPARATOR_S, unique, ".staged", NULL);
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(GFile) from = g_file_new_for_path(file);
    g_autoptr(GFile) to = g_file_new_for_path(candidate->staged);
    if (!g_file_copy(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error))
        return false;

    /* It is the copy that is tried, since it may not find libraries that lie beside the file. */
    candidate->trial = hl_trial_run(candidate->staged, NULL, NULL, HL_TRIAL_SECONDS, error);
    if (candidate->trial && candidate->trial->detail)
        g_set_error_literal(error, HL_ERROR, HL_ERROR_PLUGIN, candidate->trial->detail);
    return candidate->trial && !candidate->trial->detail;
}

HlCandidate *hl_candidate_new(const char *file, GError **error)
{
    g_autoptr(HlCandidate) candidate = g_new0(HlCandidate, 1);
    candidate->source = g_filename_display_name(file);
    if (stage(candidate, file, error))
        return g_steal_pointer(&candidate);
    g_prefix_error(error, _("Cannot install “%s”: "), candidate->source);
    return NULL;
}

void hl_candidate_free(HlCandidate *candidate)
{
    if (candidate->staged)
        g_remove(candidate->staged);
    g_clear_pointer(&candidate->trial, hl_trial_free);
    g_free(candidate->staged);
    g_free(candidate->source);
    g_free(candidate);
}

static bool check_room(const HlRegistry *registry, const HlTrial *trial, const char *file,
                       GError **error)
{
    const char *id = hl_trial_get(trial, "id");
    g_auto(GStrv) wanted = g_strsplit(hl_trial_get(trial, "parts"), " ", -1);
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        if (g_str_equal(row->id, id)) {
            if (row->origin != HL_ORIGIN_BUNDLED)
                continue;
            g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN,
                        _("Its id “%s” is that of a bundled plugin."), id);
            return false;
        }
        if (g_str_equal(row->file, file)) {
            g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN,
                        _("Its place, %s, holds the plugin “%s”."), row->path, row->id);
            return false;
        }
        g_autofree char *spelled = hl_registry_spell_components(registry, row->plugin);
        g_auto(GStrv) taken = g_strsplit(spelled, " ", -1);
        for (char **component = taken; *component; component++) {
            if (g_strv_contains((const char *const *)wanted, *component)) {
                g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN,
                            _("The plugin “%s” already provides “%s”."), row->id,
                            strchr(*component, ':') + 1);
                return false;
            }
        }
    }
    return true;
}

static bool discard(GKeyFile *store, const HlPluginRow *row, GError **error)
{
    g_autofree char *group = hl_store_dup_group(row->origin, row->file);
    if (!hl_store_discard(row->file, error))
        return false;
    g_key_file_remove_group(store, group, NULL);
    hl_crash_forget(row->file);
    return true;
}

static bool put_in_place(const HlRegistry *registry, const HlCandidate *candidate, const char *file,
                         GError **error)
{
    const HlTrial *trial = candidate->trial;
    const char *id = hl_trial_get(trial, "id");
    g_autoptr(GKeyFile) store = hl_store_read(error);
    /* Writing it unchanged shows that it can be written, before anything is lost. */
    if (!store || !check_room(registry, trial, file, error) || !hl_store_write(store, error))
        return false;
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        if (row->origin == HL_ORIGIN_USER && g_str_equal(row->id, id) &&
            !discard(store, row, error))
            return false;
    }
    g_autoptr(GFile) from = g_file_new_for_path(candidate->staged);
    g_autoptr(GFile) to = g_file_new_for_path(file);
    if (!g_file_move(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, error))
        return false;
    g_autofree char *group = hl_store_dup_group(HL_ORIGIN_USER, file);
    g_key_file_set_boolean(store, group, "enabled", TRUE);
    remember(store, group, id, hl_trial_get(trial, "name"), hl_trial_get(trial, "version"));
    return hl_store_write(store, error);
}

const HlPluginRow *hl_registry_install(HlRegistry *registry, HlCandidate *candidate, GError **error)
{
    g_autofree char *folder = hl_store_dup_folder();
    g_autofree char *name =
        g_strconcat(hl_trial_get(candidate->trial, "id"), HL_MODULE_ENDING, NULL);
    g_autofree char *file = g_build_filename(folder, name, NULL);
    hl_registry_load_all(registry);
    bool is_placed = put_in_place(registry, candidate, file, error);
    hl_registry_load_all(registry);
    const GPtrArray *rows = hl_registry_get_rows(registry);
    for (guint i = 0; is_placed && i < rows->len; i++) {
        const HlPluginRow *row = rows->pdata[i];
        if (g_str_equal(row->file, file))
            return row;
    }
    if (is_placed)
        g_set_error(error, HL_ERROR, HL_ERROR_PLUGIN, _("Plugins are not loaded from %s."), folder);
    g_prefix_error(error, _("Cannot install “%s”: "), candidate->source);
    return NULL;
}

/* --- Removing and switching --- */

bool hl_registry_remove(HlRegistry *registry, const HlPluginRow *row, GError **error)
{
    if (row->origin != HL_ORIGIN_USER)
        g_set_error_literal(
            error, HL_ERROR, HL_ERROR_PLUGIN,
            row->origin == HL_ORIGIN_BUNDLED ? _("It is bundled, and can only be switched off.")
            : row->origin == HL_ORIGIN_EXTENSION
                ? _("It is an extension. Uninstall its package, or switch it off.")
                : _("It is in HOTLOUPE_PLUGIN_PATH, and can only be switched off."));
    g_autoptr(GKeyFile) store = row->origin == HL_ORIGIN_USER ? hl_store_read(error) : NULL;
    bool is_done = store && discard(store, row, error) && hl_store_write(store, error);
    if (!is_done)
        g_prefix_error(error, _("Cannot remove “%s”: "), row->id);
    hl_registry_load_all(registry);
    return is_done;
}

bool hl_registry_switch(HlRegistry *registry, const HlPluginRow *row, bool is_on, GError **error)
{
    g_autoptr(GKeyFile) store = hl_store_read(error);
    g_autofree char *group = hl_store_dup_group(row->origin, row->file);
    if (store) {
        g_key_file_set_boolean(store, group, "enabled", is_on);
        if (!row->needs_restart)
            remember(store, group, row->id, row->name, row->version);
    }
    if (!store || !hl_store_write(store, error)) {
        g_prefix_error(error, _("Cannot switch “%s”: "), row->id);
        return false;
    }
    hl_crash_forget(row->file);
    hl_registry_load_all(registry);
    return true;
}
