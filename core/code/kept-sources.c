/* Copies the user's source as it is when a run is recorded. The copies stay in the cache on this
 * machine, so a trace shows the right text after an edit, though it holds none itself. */
#include "symbols/saved-sources.h"
#include "symbols/symbols-private.h"

#include <hotloupe-host/saved.h>
#include <hotloupe/keyed-table.h>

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
            if (!link->file || !needs_source(function) || hl_keyed_table_find(tried, key))
                continue;
            hl_keyed_table_ensure(tried, key, sizeof key);
            keep(symbols, function->module, link->file, cancellable);
        }
    }
    if (g_hash_table_size(tried) > 0)
        hl_cache_trim("");
}
