/* See documents.h. */
#include "settings/documents.h"

#include "settings/plugins.h"
#include "settings/servers.h"
#include "settings/settings.h"

static void apply_servers(HlDocument *document)
{
    g_autoptr(GPtrArray) allowed = gui_servers_list_by_consent(GUI_CONSENT_GIVEN);
    hl_document_set_servers(document, allowed);
}

static void apply_folders(HlDocument *document)
{
    g_auto(GStrv) folders = gui_list_symbol_folders();
    hl_document_set_folders(document, (const char *const *)folders);
}

static void apply_source_map(HlDocument *document)
{
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    hl_document_set_source_map(document, map);
}

static void apply_inlines(HlDocument *document)
{
    hl_document_set_inlines(document, g_settings_get_boolean(gui_get_settings(), "inlined-frames"));
}

static void on_owners_changed(HlDocument *document, GFile *file, GFile *other,
                              GFileMonitorEvent event)
{
    if (event == G_FILE_MONITOR_EVENT_CHANGES_DONE_HINT || event == G_FILE_MONITOR_EVENT_DELETED)
        hl_document_reread_owners(document);
}

static void watch_owners(HlDocument *document)
{
    static GFileMonitor *monitor;
    if (!monitor) {
        /* A folder that is missing would be looked for only every few seconds. */
        g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "hotloupe", NULL);
        g_mkdir_with_parents(folder, 0700);
        g_autoptr(GFile) file = g_file_new_build_filename(folder, "owners.ini", NULL);
        monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    }
    if (monitor)
        g_signal_connect_object(monitor, "changed", G_CALLBACK(on_owners_changed), document,
                                G_CONNECT_SWAPPED);
}

HlDocument *gui_document_new(void)
{
    /* Views look for their source again with each new map, so new servers bring one too. */
    static const struct {
        const char *signal;
        void (*apply)(HlDocument *document);
    } keys[] = {
        {"changed::inlined-frames", apply_inlines},
        {"changed::symbol-folders", apply_folders},
        {"changed::symbol-servers", apply_servers},
        {"changed::server-consent", apply_servers},
        {"changed::source-map", apply_source_map},
        {"changed::symbol-servers", apply_source_map},
        {"changed::server-consent", apply_source_map},
    };
    HlDocument *document = hl_document_new(gui_get_registry(), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        keys[i].apply(document);
        g_signal_connect_object(gui_get_settings(), keys[i].signal, G_CALLBACK(keys[i].apply),
                                document, G_CONNECT_SWAPPED);
    }
    watch_owners(document);
    return document;
}
