/* What an importer may see outside its trace: its options, and other files. */
#include "model/builder-private.h"

void hl_builder_set_options(HlBuilder *builder, const HlOptions *options)
{
    builder->options = options;
}

const HlOptions *hl_builder_get_options(HlBuilder *builder)
{
    return builder->options;
}

const char *const *hl_builder_get_folders(HlBuilder *builder)
{
    static const char *const none[] = {NULL};
    return builder->outside.folders ? builder->outside.folders : none;
}

HlBinary *hl_builder_open_binary(HlBuilder *builder, HlModuleId module)
{
    if (!hl_builder_check_id(builder, module, builder->profile->modules.count))
        return NULL;
    const HlModule *row = hl_builder_get_module(builder, module);
    const HlOutsideFiles *outside = &builder->outside;
    HlBinary *binary = outside->open_binary ? outside->open_binary(outside->finder, row) : NULL;
    if (!binary)
        hl_builder_append(builder, &builder->profile->missed_binaries, &module, sizeof module);
    return binary;
}

bool hl_profile_missed_binary(const HlProfile *profile, HlModuleId module)
{
    for (uint32_t i = 0; i < profile->missed_binaries.count; i++) {
        if (HL_AT(&profile->missed_binaries, HlModuleId, i) == module)
            return true;
    }
    return false;
}
