/* Has a view or a table say why an HlCode has no instructions. */
#include "code/code-private.h"

#include <glib/gi18n-lib.h>

static char *dup_advice(const HlCode *code, const char **title)
{
    const HlModule *module =
        code->module == HL_NONE
            ? NULL
            : hl_profile_get_module(hl_snapshot_get_profile(code->snapshot), code->module);
    switch (code->fault) {
    case HL_FAULT_NO_FUNCTION:
        *title = _("No function is selected");
        return g_strdup(_("Select one in any view to see its code."));
    case HL_FAULT_NO_ADDRESSES:
        *title = _("This function has no machine code here");
        return g_strdup(_("The trace leads to no binary for it. It is interpreted, made at run "
                          "time, a group, or recorded by name alone."));
    case HL_FAULT_NO_SYMBOLS_YET:
        *title = _("Symbols are not loaded");
        return g_strdup(_("The code is shown once its module has been looked up."));
    case HL_FAULT_NO_BINARY:
        *title = _("The binary is missing");
        return g_strdup_printf(
            _("The instructions are in “%s”, and no file of that build was found."),
            module ? module->path : "");
    case HL_FAULT_PROCESSOR:
        *title = _("This processor’s code cannot be shown");
        return g_strdup(_("Hotloupe disassembles x86-64, x86 and ARM64."));
    default:
        *title = _("The function’s bounds are unknown");
        return g_strdup_printf(_("“%s” has neither a symbol nor unwind rules for it. Its debug "
                                 "file would tell."),
                               module ? module->name : "");
    }
}

bool hl_view_explain_code(HlView *view, const HlCode *code)
{
    const char *title = NULL;
    g_autofree char *advice = code->fault == HL_FAULT_NONE ? NULL : dup_advice(code, &title);
    hl_view_set_message(view, title, advice);
    if (code->fault == HL_FAULT_NO_BINARY || code->fault == HL_FAULT_NO_BOUNDS)
        hl_view_set_message_button(
            view, _("Locate…"),
            &(HlRequest){sizeof(HlRequest), HL_REQUEST_LOCATE_BINARY, code->module});
    return code->fault != HL_FAULT_NONE;
}

void hl_table_explain_code(HlTable *table, const HlCode *code)
{
    const char *title = NULL;
    g_autofree char *advice = code->fault == HL_FAULT_NONE ? NULL : dup_advice(code, &title);
    hl_table_set_empty_message(table, title, advice);
}
