/* Sorts functions into categories by the rules of categories.ini. */
#include "model/builder-private.h"
#include "model/name-rules.h"

#include <glib/gi18n-lib.h>

static const HlNameRules *get_rules(void)
{
    static HlNameRules *kept;
    return hl_name_rules_get(&kept, "categories.ini");
}

void hl_builder_add_rule_categories(HlBuilder *builder)
{
    const HlNameRules *all = get_rules();
    HlProfile *profile = builder->profile;
    profile->rule_categories = g_new(HlCategoryId, all->groups->len + 1);
    for (guint i = 0; i < all->groups->len; i++) {
        const char *name = all->groups->pdata[i];
        HlCategoryId id = HL_CATEGORY_APPLICATION;
        while (id < HL_CATEGORY_FIRST_OWN &&
               g_ascii_strcasecmp(name, hl_profile_get_category_key(profile, id)) != 0)
            id++;
        profile->rule_categories[i] =
            id < HL_CATEGORY_FIRST_OWN ? id : hl_builder_add_category(builder, name);
    }
    if (all->fault)
        hl_builder_add_note(builder,
                            &(HlNote){sizeof(HlNote), "category-rules",
                                      _("Category rules were not read"), all->fault, NULL, 0});
}

HlCategoryId hl_function_judge_category(const HlProfile *profile, const char *name,
                                        HlModuleId module, HlCategoryId fallback)
{
    uint32_t rule = hl_name_rules_find(
        get_rules(), name, module == HL_NONE ? NULL : hl_profile_get_module(profile, module)->name);
    return rule == HL_NONE ? fallback : profile->rule_categories[rule];
}
