/* See stored-layouts.h. */
#include "settings/stored-layouts.h"

#include "settings/settings.h"

GVariant *gui_layouts_dup_stored(const char *id)
{
    g_autoptr(GVariant) all = g_settings_get_value(gui_get_settings(), "layouts");
    return g_variant_lookup_value(all, id, NULL);
}

void gui_layouts_store(const char *id, const GuiLayout *layout)
{
    g_autoptr(GVariant) stored = gui_layouts_dup_stored(id);
    if (layout && stored && gui_layout_is_of_later_version(stored))
        return;
    g_autoptr(GVariant) all = g_settings_get_value(gui_get_settings(), "layouts");
    GVariantDict changed = G_VARIANT_DICT_INIT(all);
    if (layout)
        g_variant_dict_insert_value(&changed, id, gui_layout_write(layout));
    else
        g_variant_dict_remove(&changed, id);
    g_settings_set_value(gui_get_settings(), "layouts", g_variant_dict_end(&changed));
}
