/* See saved-sources.h. */
#include "code/saved-sources.h"

#include "model/profile-private.h"

#include <hotloupe-host/saved.h>

static char *dup_key(HlModuleId module, const char *recorded)
{
    return g_strdup_printf("%u %s", module, recorded);
}

void hl_profile_add_saved_source(HlProfile *profile, HlModuleId module, const char *recorded,
                                 HlSourceFile *file)
{
    if (!profile->saved_sources.data)
        profile->saved_sources =
            (HlAttachment){g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                 (GDestroyNotify)hl_source_file_unref),
                           (GDestroyNotify)g_hash_table_unref};
    g_hash_table_insert(profile->saved_sources.data, dup_key(module, recorded), file);
}

HlSourceFile *hl_source_file_find_saved(const HlProfile *profile, HlModuleId module,
                                        const char *recorded)
{
    GHashTable *sources = profile->saved_sources.data;
    g_autofree char *key = dup_key(module, recorded);
    HlSourceFile *file = sources ? g_hash_table_lookup(sources, key) : NULL;
    HlModuleId first = hl_profile_get_first_copy(profile, module);
    for (HlModuleId id = first; sources && !file && id < profile->modules.count; id++) {
        g_autofree char *of_copy =
            hl_profile_get_first_copy(profile, id) == first ? dup_key(id, recorded) : NULL;
        file = of_copy ? g_hash_table_lookup(sources, of_copy) : NULL;
    }
    return file ? hl_source_file_ref(file) : NULL;
}

uint32_t hl_profile_count_saved_sources(const HlProfile *profile)
{
    GHashTable *sources = profile->saved_sources.data;
    return sources ? g_hash_table_size(sources) : 0;
}
