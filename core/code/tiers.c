/* The tiers of code that was made at run time, for the views that let one choose. */
#include "code/code-private.h"
#include "model/profile-private.h"

#include <glib/gi18n-lib.h>

enum {
    MAX_TIERS = 32 /* a runtime has a few, but a trace could name any number */
};

/* Those of the bodies that can be listed, in the order in which they first ran. */
static GPtrArray *list_tiers(HlSnapshot *snapshot)
{
    const GPtrArray *bodies = hl_snapshot_get_profile(snapshot)->bodies;
    GPtrArray *tiers = g_ptr_array_new();
    for (guint i = 0; i < bodies->len && tiers->len < MAX_TIERS; i++) {
        const HlBody *body = &((const HlStoredBody *)bodies->pdata[i])->body;
        if (body->code && body->tier && !g_ptr_array_find(tiers, body->tier, NULL))
            g_ptr_array_add(tiers, (void *)body->tier);
    }
    return tiers;
}

void hl_code_list_tiers(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "heaviest", _("Heaviest Tier"));
    g_autoptr(GPtrArray) tiers = snapshot ? list_tiers(snapshot) : g_ptr_array_new();
    for (guint i = 0; i < tiers->len; i++)
        hl_choices_add(choices, tiers->pdata[i], tiers->pdata[i]);
}

bool hl_code_has_tiers(HlSnapshot *snapshot)
{
    g_autoptr(GPtrArray) tiers = list_tiers(snapshot);
    return tiers->len > 1;
}

const char *hl_code_get_tier(const HlCode *code)
{
    const GPtrArray *bodies = hl_snapshot_get_profile(code->snapshot)->bodies;
    return code->body ? ((const HlStoredBody *)bodies->pdata[code->body - 1])->body.tier : NULL;
}
