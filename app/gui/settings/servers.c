/* See servers.h. */
#include "settings/servers.h"

#include "settings/settings.h"

static const char *const protocols[] = {[HL_STORE_MICROSOFT] = "microsoft",
                                        [HL_STORE_DEBUGINFOD] = "debuginfod",
                                        [HL_STORE_SOURCE] = "source"};

static HlStoreKind find_kind(const char *protocol)
{
    HlStoreKind kind = HL_STORE_SOURCE;
    while (kind > HL_STORE_MICROSOFT && !g_str_equal(protocol, protocols[kind]))
        kind--;
    return kind;
}

GPtrArray *gui_servers_list(guint *n_in_settings)
{
    GPtrArray *servers = hl_servers_new();
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "symbol-servers");
    for (gsize i = 0; i < g_variant_n_children(stored); i++) {
        const char *protocol = NULL;
        const char *url = NULL;
        g_variant_get_child(stored, i, "(&s&s)", &protocol, &url);
        hl_servers_add(servers, find_kind(protocol), url, NULL);
    }
    if (n_in_settings)
        *n_in_settings = servers->len;
    hl_servers_add_from_environment(servers);
    return servers;
}

void gui_servers_store(const GPtrArray *servers, guint count)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(ss)"));
    for (guint i = 0; i < count; i++) {
        const HlServer *server = servers->pdata[i];
        g_variant_builder_add(&list, "(ss)", protocols[server->kind], server->url);
    }
    g_settings_set_value(gui_get_settings(), "symbol-servers", g_variant_builder_end(&list));
}

GuiConsent gui_server_get_consent(const char *label)
{
    g_autoptr(GVariant) answers = g_settings_get_value(gui_get_settings(), "server-consent");
    gboolean is_allowed = FALSE;
    if (!g_variant_lookup(answers, label, "b", &is_allowed))
        return GUI_CONSENT_UNASKED;
    return is_allowed ? GUI_CONSENT_GIVEN : GUI_CONSENT_REFUSED;
}

void gui_server_set_consent(const char *label, bool is_allowed)
{
    g_autoptr(GVariant) answers = g_settings_get_value(gui_get_settings(), "server-consent");
    g_autoptr(GVariantDict) changed = g_variant_dict_new(answers);
    g_variant_dict_insert(changed, label, "b", is_allowed);
    g_settings_set_value(gui_get_settings(), "server-consent", g_variant_dict_end(changed));
}

GPtrArray *gui_servers_list_by_consent(GuiConsent consent)
{
    GPtrArray *servers = gui_servers_list(NULL);
    for (guint i = servers->len; i-- > 0;) {
        if (!hl_servers_are_supported() ||
            gui_server_get_consent(((HlServer *)servers->pdata[i])->label) != consent)
            g_ptr_array_remove_index(servers, i);
    }
    return servers;
}

bool gui_servers_allow(HlStoreKind kind, const char *url, GError **error)
{
    g_autoptr(GPtrArray) alone = hl_servers_new();
    if (!hl_servers_add(alone, kind, url, error))
        return false;
    guint count = 0;
    g_autoptr(GPtrArray) servers = gui_servers_list(&count);
    g_ptr_array_set_size(servers, (int)count);
    hl_servers_add(servers, kind, url, NULL);
    gui_server_set_consent(((HlServer *)alone->pdata[0])->label, true);
    gui_servers_store(servers, servers->len);
    return true;
}
