/* See settings.h. */
#include "settings/settings.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>

static GSettings *settings;

GSettings *gui_get_settings(void)
{
    return settings;
}

bool gui_settings_open(GError **error)
{
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_SCHEMAS);
    g_autoptr(GSettingsSchemaSource) source =
        g_settings_schema_source_new_from_directory(folder, NULL, FALSE, error);
    g_autoptr(GSettingsSchema) schema =
        source ? g_settings_schema_source_lookup(source, APP_ID, FALSE) : NULL;
    if (source && !schema)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("%s lacks the settings schema."),
                    folder);
    settings = schema ? g_settings_new_full(schema, NULL, NULL) : NULL;
    return settings != NULL;
}

GStrv gui_list_symbol_folders(void)
{
    g_autoptr(GVariant) folders = g_settings_get_value(gui_get_settings(), "symbol-folders");
    return g_variant_dup_bytestring_array(folders, NULL);
}
