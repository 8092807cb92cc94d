/* See categories.h. */
#include "categories.h"

/* The names that are written, then those of other writers. "Other", "User" and "Native" say less
 * than a frame's module does, so they leave the choice to it. */
static const struct {
    FfCategory written;
    const char *aliases[3];
} built_in[] = {
    [HL_CATEGORY_DEFAULT] = {{"Other", "grey"}, {"User", "Native", "Native User"}},
    [HL_CATEGORY_APPLICATION] = {{"Application", "yellow"}},
    [HL_CATEGORY_LIBRARY] = {{"Library", "blue"}},
    [HL_CATEGORY_SYSTEM] = {{"System", "lightblue"}},
    [HL_CATEGORY_KERNEL] = {{"Kernel", "orange"}},
    [HL_CATEGORY_MANAGED] = {{"Managed", "green"}, {".NET"}},
    [HL_CATEGORY_GC] = {{"GC", "red"}, {".NET GC", "GC / CC"}},
    [HL_CATEGORY_JIT] = {{"JIT", "purple"}, {".NET JIT"}},
    [HL_CATEGORY_RUNTIME] = {{"Runtime", "brown"}, {".NET CLR"}},
};

HlCategoryId ff_import_category(HlBuilder *builder, const char *name)
{
    if (!name)
        return HL_CATEGORY_DEFAULT;
    for (HlCategoryId id = 0; id < G_N_ELEMENTS(built_in); id++) {
        bool is_it = g_str_equal(name, built_in[id].written.name);
        for (size_t i = 0; i < G_N_ELEMENTS(built_in[id].aliases); i++)
            is_it |= g_strcmp0(name, built_in[id].aliases[i]) == 0;
        if (is_it)
            return id;
    }
    return hl_builder_add_category(builder, name);
}

FfCategory ff_export_category(const HlProfile *profile, HlCategoryId id)
{
    static const char *const colors[] = {"magenta", "lightgreen", "darkgrey", "blue", "green"};
    if (id < G_N_ELEMENTS(built_in))
        return built_in[id].written;
    return (FfCategory){hl_profile_get_category_key(profile, id),
                        colors[id % G_N_ELEMENTS(colors)]};
}
