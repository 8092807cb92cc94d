/* See saved-sources.h. */
#include "symbols/saved-sources.h"

#include "model/profile-private.h"
#include "symbols/symbols-private.h"

#include <hotloupe-host/saved.h>

HlSourceFile *hl_source_file_ref(HlSourceFile *file)
{
    return g_atomic_rc_box_acquire(file);
}

static void file_clear(void *data)
{
    HlSourceFile *file = data;
    g_free((char *)file->path);
    g_clear_pointer(&file->text, g_bytes_unref);
    g_strfreev((GStrv)file->places);
    g_free((char *)file->unasked_host);
}

void hl_source_file_unref(HlSourceFile *file)
{
    g_atomic_rc_box_release_full(file, file_clear);
}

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

/* Without a build id, a recording is known by its length in nanoseconds. */
char *hl_kept_source_dup_path(const HlProfile *profile, HlModuleId module, const char *recorded)
{
    const char *build_id =
        module == HL_NONE ? NULL : hl_profile_get_module(profile, module)->build_id;
    g_autofree char *key = build_id ? g_strjoin(" ", build_id, recorded, NULL)
                                    : g_strdup_printf("%" G_GINT64_FORMAT " ns %s",
                                                      hl_profile_get_duration(profile), recorded);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *folder = hl_cache_dup_folder("sources");
    return g_build_filename(folder, name, NULL);
}

uint32_t hl_profile_count_saved_sources(const HlProfile *profile)
{
    GHashTable *sources = profile->saved_sources.data;
    return sources ? g_hash_table_size(sources) : 0;
}
