/* See presets.h. */
#include "settings/presets.h"

#include "settings/settings.h"

#define KEY "presets"

static const char *get_member(GVariant *entry, const char *name)
{
    const char *text = "";
    g_variant_lookup(entry, name, "&s", &text);
    return text;
}

static bool belongs_to(GVariant *entry, const char *view, const char *option)
{
    return g_str_equal(get_member(entry, "view"), view) &&
           g_str_equal(get_member(entry, "option"), option);
}

void gui_presets_append(HlChoices *presets, const char *view, const char *option)
{
    g_autoptr(GVariant) all = g_settings_get_value(gui_get_settings(), KEY);
    for (gsize i = 0; i < g_variant_n_children(all); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(all, i);
        if (belongs_to(entry, view, option))
            hl_choices_add(presets, get_member(entry, "value"), get_member(entry, "name"));
    }
}

void gui_presets_store(const char *view, const char *option, const char *name, const char *value)
{
    g_autoptr(GVariant) all = g_settings_get_value(gui_get_settings(), KEY);
    g_autoptr(GVariantDict) changed = NULL;
    GVariantBuilder kept;
    g_variant_builder_init(&kept, G_VARIANT_TYPE("aa{sv}"));
    for (gsize i = 0; i < g_variant_n_children(all); i++) {
        g_autoptr(GVariant) entry = g_variant_get_child_value(all, i);
        if (!belongs_to(entry, view, option) || !g_str_equal(get_member(entry, "name"), name))
            g_variant_builder_add_value(&kept, entry);
        else if (!changed)
            changed = g_variant_dict_new(entry);
    }
    if (value) {
        changed = changed ? changed : g_variant_dict_new(NULL);
        g_variant_dict_insert(changed, "view", "s", view);
        g_variant_dict_insert(changed, "option", "s", option);
        g_variant_dict_insert(changed, "name", "s", name);
        g_variant_dict_insert(changed, "value", "s", value);
        g_variant_builder_add_value(&kept, g_variant_dict_end(changed));
    }
    g_settings_set_value(gui_get_settings(), KEY, g_variant_builder_end(&kept));
}
