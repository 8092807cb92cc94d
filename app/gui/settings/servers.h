/* The symbol servers of the settings and the environment, and the user's consent to each.
 * No server is contacted before it has been allowed. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/servers.h>

typedef enum {
    GUI_CONSENT_UNASKED,
    GUI_CONSENT_GIVEN,
    GUI_CONSENT_REFUSED,
} GuiConsent;

/* The servers of the settings, then those of the environment. `n_in_settings` may be NULL. */
GPtrArray *gui_servers_list(guint *n_in_settings);
GPtrArray *gui_servers_list_by_consent(GuiConsent consent);
void gui_servers_store(const GPtrArray *servers, guint count);
GuiConsent gui_server_get_consent(const char *label);
void gui_server_set_consent(const char *label, bool is_allowed);

/* Adds a server to the settings, with consent. */
bool gui_servers_allow(HlStoreKind kind, const char *url, GError **error);
