/* Finds the addresses at which a function has no frame of its own. A walk along frame pointers that
 * starts there takes the caller's frame for the function's, and so leaves the caller out. */
#include "model/profile-private.h"
#include "symbols/symbols-private.h"

/* DWARF's numbers for the stack pointers. */
enum {
    X86_64_SP = 7,
    X86_SP = 4,
};

static bool lacks_frame(const char *architecture, const HlUnwindRule *rule)
{
    if (rule->is_signal_frame || rule->return_address.kind == HL_UNWIND_UNDEFINED)
        return false;
    /* There the rules may count from the stack pointer even when there is a frame. */
    if (g_str_equal(architecture, "arm64"))
        return rule->return_address.kind != HL_UNWIND_SAVED;
    return rule->frame_address.n_operations == 0 &&
           rule->frame_address.base == (g_str_equal(architecture, "x86") ? X86_SP : X86_64_SP);
}

bool hl_module_may_hide_callers(const HlProfile *profile, const HlModule *module)
{
    static const char *const known[] = {"x86_64", "x86", "arm64", NULL};
    return profile->walks_frame_pointers && module->kind == HL_MODULE_USER &&
           module->architecture && g_strv_contains(known, module->architecture);
}

void hl_findings_find_frameless(HlFindings *findings, const HlModule *module, const GArray *leaves,
                                const HlSymbolReader *reader, void *state)
{
    HlUnwindRule rule = {0};
    bool is_frameless = false;
    for (guint i = 0; i < leaves->len; i++) {
        uint64_t address = g_array_index(leaves, uint64_t, i);
        if (address < rule.start || address >= rule.end) {
            rule = (HlUnwindRule){.size = sizeof rule};
            is_frameless = reader->get_unwind_rule(state, address, &rule) &&
                           lacks_frame(module->architecture, &rule);
        }
        if (is_frameless)
            g_array_append_val(findings->frameless, address);
    }
}
