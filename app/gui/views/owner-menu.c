/* See owner-menu.h. */
#include "views/owner-menu.h"

#include "widgets/menus.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    NAME_CHARS = 30
};

/* The parameter is a choice for hl_document_choose_owner(), or "" to forget them all. */
static void choose_owner(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiTraceBox *box = data;
    const char *choice = g_variant_get_string(parameter, NULL);
    g_autoptr(GError) error = NULL;
    if (!hl_document_choose_owner(box->document, *choice ? choice : NULL, &error))
        gui_alert(GTK_WIDGET(box), _("The Choice Was Not Saved"), error->message);
}

void gui_add_owner_actions(GActionMap *actions, GuiTraceBox *box)
{
    static const GActionEntry entries[] = {{"choose-owner", choose_owner, "s"}};
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), box);
}

/* `whole` is what is chosen, and its last part is shown. Without it there is no item. */
static void append_choice(GMenu *menu, const char *kind, const char *whole, bool is_mine)
{
    if (!whole || !*whole)
        return;
    g_autofree char *name = gui_clip_text(hl_path_get_last_part(whole), NAME_CHARS);
    g_autofree char *label = g_strdup_printf("%s %s", kind, name);
    g_autofree char *choice = g_strconcat(is_mine ? "+" : "-", whole, NULL);
    gui_menu_append(menu, label, "trace.choose-owner", g_variant_new_string(choice));
}

void gui_append_owner_menu(GMenu *menu, const HlSnapshot *snapshot, HlFunctionId id)
{
    const HlFunction *function = hl_snapshot_get_function(snapshot, id);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool becomes_mine = !(function->flags & HL_FUNCTION_MINE);
    g_autofree char *folder = hl_function_dup_folder(function);
    g_autofree char *scope = hl_function_dup_namespace(function);
    g_autoptr(GMenu) choices = g_menu_new();
    append_choice(choices, _("Folder"), folder, becomes_mine);
    append_choice(choices, _("Namespace"), scope, becomes_mine);
    if (function->module != HL_NONE)
        append_choice(choices, _("Module"), hl_profile_get_module(profile, function->module)->path,
                      becomes_mine);
    gui_menu_append(gui_menu_add_section(choices), _("Forget All Choices"), "trace.choose-owner",
                    g_variant_new_string(""));
    g_menu_append_submenu(menu, becomes_mine ? _("This Is M_y Code") : _("This Is Not M_y Code"),
                          G_MENU_MODEL(choices));
}
