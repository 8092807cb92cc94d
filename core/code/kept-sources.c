/* See kept-sources.h. */
#include "code/kept-sources.h"

#include "symbols/symbols-private.h"

#include <hotloupe-host/saved.h>
#include <hotloupe/keyed-table.h>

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

/* A copy that cannot be made is only missed later, and the view then says so. */
static void keep(const HlSymbols *symbols, HlModuleId module, const char *recorded,
                 GCancellable *cancellable)
{
    g_autofree char *path =
        hl_kept_source_dup_path(hl_symbols_get_profile(symbols), module, recorded);
    g_autoptr(HlSourceFile) file = hl_source_file_find(symbols, module, recorded, cancellable);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (file->path && !file->is_download && file->fit <= HL_SOURCE_MATCHES &&
        g_file_get_contents(file->path, &bytes, &size, NULL) &&
        g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 NULL);
}

/* Only the source tells which of Rust's functions are derived. */
static bool needs_source(const HlFunction *function)
{
    return (function->flags & HL_FUNCTION_MINE) ||
           ((function->flags & HL_FUNCTION_GENERATED) && function->file &&
            g_str_has_suffix(function->file, ".rs"));
}

void hl_symbols_keep_own_sources(const HlSymbols *symbols, GCancellable *cancellable)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    g_autoptr(GHashTable) tried = hl_keyed_table_new(NULL);
    for (HlFrameId id = 0;
         id < hl_profile_count_frames(profile) && !g_cancellable_is_cancelled(cancellable); id++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
        for (const HlLocation *link = chain; link < chain + count; link++) {
            const HlFunction *function = hl_symbols_get_function(symbols, link->function);
            HlRowKey key = HL_ROW_KEY(function->module, (uintptr_t)link->file);
            if (!link->file || !needs_source(function) ||
                hl_keyed_table_find(tried, key))
                continue;
            hl_keyed_table_ensure(tried, key, sizeof key);
            keep(symbols, function->module, link->file, cancellable);
        }
    }
    if (g_hash_table_size(tried) > 0)
        hl_cache_trim("");
}
