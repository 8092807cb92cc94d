/* The source files in a saved profile. Each goes by its module and its recorded path. */
#include "saved/sections.h"
#include "symbols/saved-sources.h"

/* --- Choosing --- */

static void found_free(void *data)
{
    hl_source_file_unref(((HlFoundSource *)data)->file);
    g_free(((HlFoundSource *)data)->recorded);
    g_free(data);
}

char *hl_found_source_dup_name(const HlFoundSource *source)
{
    const HlSourceFile *file = source->file;
    return file->path && !file->is_download ? g_filename_display_name(file->path)
                                            : g_strdup(source->recorded);
}

static GPtrArray *list_sources(const HlSymbols *symbols, bool only_saved, GCancellable *cancellable)
{
    const HlProfile *profile = hl_symbols_get_profile(symbols);
    GPtrArray *sources = g_ptr_array_new_with_free_func(found_free);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (HlFrameId id = 0;
         id < hl_profile_count_frames(profile) && !g_cancellable_is_cancelled(cancellable); id++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, id, &count);
        for (uint32_t i = 0; i < 2 * count; i++) {
            const HlFunction *function = hl_symbols_get_function(symbols, chain[i / 2].function);
            const char *recorded = i % 2 ? function->file : chain[i / 2].file;
            if (!recorded ||
                !g_hash_table_add(tried, g_strdup_printf("%u %s", function->module, recorded)))
                continue;
            g_autoptr(HlSourceFile) file =
                only_saved ? hl_source_file_find_saved(profile, function->module, recorded)
                           : hl_source_file_find(symbols, function->module, recorded, cancellable);
            if (!file || !file->text)
                continue;
            HlFoundSource source = {function->module, g_strdup(recorded), g_steal_pointer(&file)};
            g_ptr_array_add(sources, g_memdup2(&source, sizeof source));
        }
    }
    return sources;
}

GPtrArray *hl_symbols_find_sources(const HlSymbols *symbols, GCancellable *cancellable)
{
    return list_sources(symbols, false, cancellable);
}

GPtrArray *hl_symbols_list_saved_sources(const HlSymbols *symbols)
{
    return hl_profile_count_saved_sources(hl_symbols_get_profile(symbols)) > 0
               ? list_sources(symbols, true, NULL)
               : NULL;
}

/* --- Writing and reading --- */

void hl_pack_sources(HlPacker *out, const GPtrArray *sources)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    hl_pack_number(out, sources ? sources->len : 0);
    for (guint i = 0; sources && i < sources->len; i++) {
        const HlFoundSource *source = sources->pdata[i];
        GBytes *text = source->file->text;
        guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(texts, text));
        hl_pack_id(out, source->module);
        hl_pack_text(out, source->recorded);
        hl_pack_number(out, source->file->fit);
        hl_pack_number(out, earlier);
        if (!earlier) {
            hl_pack_bytes(out, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
            g_hash_table_insert(texts, text, GUINT_TO_POINTER(g_hash_table_size(texts) + 1));
        }
    }
}

void hl_unpack_sources(HlUnpacker *in, HlProfile *profile)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    HL_UNPACK_EACH (in, i) {
        HlModuleId module = hl_unpack_id(in, profile->modules.count);
        const char *recorded = hl_unpack_name(in);
        HlSourceFit fit = hl_unpack_below(in, HL_SOURCE_NEWER + 1);
        uint32_t earlier = hl_unpack_below(in, texts->len + 1);
        if (!earlier)
            g_ptr_array_add(texts, hl_unpack_bytes(in));
        GBytes *text = texts->pdata[(earlier ? earlier : texts->len) - 1];
        hl_unpacker_require(in, g_bytes_get_size(text) <= HL_MAX_SOURCE_MB << 20);
        HlSourceFile *file = g_atomic_rc_box_new(HlSourceFile);
        *file = (HlSourceFile){.size = sizeof *file,
                               .text = g_bytes_ref(text),
                               .fit = fit,
                               .places = g_new0(const char *, 1)};
        hl_profile_add_saved_source(profile, module, recorded, file);
    }
}
