/* See recordings.h. */
#include "settings/recordings.h"

#include "settings/settings.h"

enum {
    MOST_RECORDINGS = 30
};

static const char *get_process_mark(void)
{
    static char *mark;
    mark = mark ? mark : g_uuid_string_random();
    return mark;
}

static char *dup_version(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE, 0, NULL, NULL);
    return info ? g_strdup(g_file_info_get_etag(info)) : NULL;
}

void gui_recordings_add(const char *path, GVariant *choices)
{
    g_autofree char *version = dup_version(path);
    if (!version)
        return;
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "recordings");
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("aa{sv}"));
    g_variant_builder_add_parsed(
        &entries, "{'path': <%^ay>, 'version': <%s>, 'process': <%s>, 'choices': %v}", path,
        version, get_process_mark(), choices);
    for (gsize i = 0; i < MIN(g_variant_n_children(stored), MOST_RECORDINGS - 1); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(stored, i);
        g_variant_builder_add_value(&entries, entry);
    }
    g_settings_set_value(gui_get_settings(), "recordings", g_variant_builder_end(&entries));
}

static bool holds(GVariant *entry, const char *key, const char *format, const char *wanted)
{
    const char *text = NULL;
    return g_variant_lookup(entry, key, format, &text) && g_strcmp0(text, wanted) == 0;
}

GVariant *gui_recordings_dup_choices(const char *path, bool *is_of_this_process)
{
    g_autofree char *version = dup_version(path);
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "recordings");
    for (gsize i = 0; i < g_variant_n_children(stored); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(stored, i);
        if (holds(entry, "path", "^&ay", path) && holds(entry, "version", "&s", version)) {
            *is_of_this_process = holds(entry, "process", "&s", get_process_mark());
            return g_variant_lookup_value(entry, "choices", G_VARIANT_TYPE_VARDICT);
        }
    }
    return NULL;
}

static gboolean has_command(const void *choices, const void *command)
{
    return holds((GVariant *)choices, "command", "&s", command);
}

GPtrArray *gui_recordings_list_commands(guint most)
{
    GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)g_variant_unref);
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "recordings");
    for (gsize i = 0; i < g_variant_n_children(stored) && list->len < most; i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(stored, i);
        g_autoptr(GVariant) choices =
            g_variant_lookup_value(entry, "choices", G_VARIANT_TYPE_VARDICT);
        const char *command = NULL;
        if (choices && g_variant_lookup(choices, "command", "&s", &command) && *command &&
            !g_ptr_array_find_with_equal_func(list, command, has_command, NULL))
            g_ptr_array_add(list, g_steal_pointer(&choices));
    }
    return list;
}
