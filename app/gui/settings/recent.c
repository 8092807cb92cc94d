/* See recent.h. */
#include "settings/recent.h"

#include "settings/settings.h"

enum {
    MAX_RECENT = 8
};

static void recent_clear(void *data)
{
    GuiRecent *recent = data;
    g_free(recent->path);
    g_free(recent->summary);
}

GArray *gui_recent_list(void)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(GuiRecent));
    g_array_set_clear_func(list, recent_clear);
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "recent-files");
    for (gsize i = 0; i < g_variant_n_children(stored); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(stored, i);
        GuiRecent recent = {0};
        if (!g_variant_lookup(entry, "path", "^ay", &recent.path))
            continue;
        g_variant_lookup(entry, "summary", "s", &recent.summary);
        g_variant_lookup(entry, "opened", "x", &recent.opened);
        g_array_append_val(list, recent);
    }
    return list;
}

/* Without a summary, the path is only taken out. */
static void store(const char *path, const char *summary)
{
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "recent-files");
    GVariantBuilder entries;
    g_variant_builder_init(&entries, G_VARIANT_TYPE("aa{sv}"));
    if (summary)
        g_variant_builder_add_parsed(&entries, "{'path': <%^ay>, 'summary': <%s>, 'opened': <%x>}",
                                     path, summary, g_get_real_time() / G_USEC_PER_SEC);
    for (gsize i = 0, count = summary != NULL;
         i < g_variant_n_children(stored) && count < MAX_RECENT; i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(stored, i);
        const char *other = NULL;
        if (g_variant_lookup(entry, "path", "^&ay", &other) && !g_str_equal(other, path)) {
            g_variant_builder_add_value(&entries, entry);
            count++;
        }
    }
    g_settings_set_value(gui_get_settings(), "recent-files", g_variant_builder_end(&entries));
}

void gui_recent_add(const char *path, const char *summary)
{
    store(path, summary);
}

void gui_recent_remove(const char *path)
{
    store(path, NULL);
}

char *gui_recent_name(const char *path)
{
    /* Most recordings are called perf.data, so the folder tells them apart. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *folder_name = g_filename_display_basename(folder);
    g_autofree char *name = g_filename_display_basename(path);
    return g_strdup_printf("%s — %s", name, folder_name);
}
