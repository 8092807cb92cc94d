/* See record-again.h. */
#include "record-again.h"

#include "record.h"
#include "settings/plugins.h"
#include "settings/recordings.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <hotloupe-host/escape.h>

enum {
    MOST_SHOWN_BYTES = 4096, /* nobody would read more before agreeing */
};

/* That of the busiest process which has one; or NULL. */
static const char *find_command(const HlSnapshot *snapshot)
{
    g_autoptr(GArray) ranked = hl_snapshot_rank_tasks(snapshot, HL_STEP_PROCESSES);
    for (guint i = 0; i < ranked->len; i++) {
        const char *line = hl_profile_get_process(hl_snapshot_get_profile(snapshot),
                                                  g_array_index(ranked, HlRankedTask, i).id)
                               ->command_line;
        if (line && *line)
            return strlen(line) <= MOST_SHOWN_BYTES ? line : NULL;
    }
    return NULL;
}

/* No trace holds its working folder. But if "./bin/app" was the module "/src/bin/app", it was
 * "/src". Otherwise NULL. */
static char *guess_working_folder(const HlProfile *profile, const char *command)
{
    g_auto(GStrv) words = record_split_command(command, NULL);
    if (!words || g_path_is_absolute(words[0]) || !strchr(words[0], '/'))
        return NULL;
    g_autofree char *ending =
        g_strconcat("/", words[0] + (g_str_has_prefix(words[0], "./") ? 2 : 0), NULL);
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        const char *path = hl_profile_get_module(profile, id)->path;
        if (g_str_has_suffix(path, ending) && strlen(path) <= MOST_SHOWN_BYTES)
            return g_strndup(path, MAX(strlen(path) - strlen(ending), 1));
    }
    return NULL;
}

/* The folder of the trace, if new files can go there; or NULL. */
static char *dup_own_folder(const HlProfile *profile)
{
    const char *path = hl_profile_get_path(profile);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    return folder && g_access(folder, W_OK) == 0 ? g_filename_to_utf8(folder, -1, NULL, NULL, NULL)
                                                 : NULL;
}

/* The choices that the trace suggests, and what the user must be told of them. */
static GVariant *guess_choices(const HlSnapshot *snapshot, GString *notice)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const char *command = find_command(snapshot);
    g_autofree char *own_folder = dup_own_folder(profile);
    g_autofree char *guess = command ? guess_working_folder(profile, command) : NULL;
    const char *const texts[][2] = {{"command", command},
                                    {"working-folder", guess ? guess : own_folder},
                                    {"output-folder", own_folder}};
    g_autoptr(GVariantDict) known = g_variant_dict_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i][1])
            g_variant_dict_insert(known, texts[i][0], "s", texts[i][1]);
    }
    g_string_assign(
        notice,
        command ? _("This command comes from the trace. Record only if you trust it, and check the "
                    "folder and the options, which the trace does not hold.")
                : _("The trace does not hold its command. Type it here."));
    if (command)
        hl_append_escaped(g_string_append(notice, "\n\n"), HL_FORMAT_TEXT, command);
    return g_variant_ref_sink(g_variant_dict_end(known));
}

static GVariant *find_choices(const HlSnapshot *snapshot, GString *notice, bool *is_of_this_process)
{
    const char *path = hl_profile_get_path(hl_snapshot_get_profile(snapshot));
    GVariant *choices = path ? gui_recordings_dup_choices(path, is_of_this_process) : NULL;
    *is_of_this_process &= choices != NULL;
    return choices ? choices : guess_choices(snapshot, notice);
}

void gui_record_again(GtkWidget *window, const HlSnapshot *snapshot, bool asks)
{
    g_autoptr(GString) notice = g_string_new(NULL);
    bool is_of_this_process = false;
    g_autoptr(GVariant) choices = find_choices(snapshot, notice, &is_of_this_process);
    gui_record_repeat(window, choices, notice->len ? notice->str : NULL,
                      is_of_this_process && !asks);
}

void gui_record_with_waits(GtkWidget *window, const HlSnapshot *snapshot, GuiPlaceBar place_bar)
{
    g_autoptr(GString) notice = g_string_new(NULL);
    g_autoptr(GVariant) before = find_choices(snapshot, notice, &(bool){false});
    g_autoptr(GVariantDict) changed = g_variant_dict_new(before);
    const HlComponent *recorder = record_find_default_recorder(gui_get_registry(), NULL);
    g_autofree char *key = g_strconcat(recorder ? recorder->id : "", "." RECORD_WAITS_KEY, NULL);
    g_variant_dict_remove(changed, "recorder");
    g_variant_dict_insert(changed, key, "s", "true");
    g_autoptr(GVariant) choices = g_variant_ref_sink(g_variant_dict_end(changed));
    gui_record_show(window, place_bar, choices, notice->len ? notice->str : NULL);
}
