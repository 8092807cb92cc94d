/* See places.h. */
#include "io/source-private.h"
#include "symbols/symbols-private.h"

static void add_trace_folders(GStrvBuilder *folders, const char *trace)
{
    g_autofree char *own = g_path_get_dirname(trace);
    g_autofree char *of_wpr = g_strconcat(trace, ".NGENPDB", NULL);
    g_autofree char *of_runtimes = g_strconcat(trace, HL_RUNTIMES_ENDING, NULL);
    g_autofree char *of_perfview = g_build_filename(own, "symbols", NULL);
    if (g_file_test(of_runtimes, G_FILE_TEST_IS_DIR))
        g_strv_builder_add(folders, of_runtimes);
    g_strv_builder_add(folders, own);
    if (g_file_test(of_wpr, G_FILE_TEST_IS_DIR))
        g_strv_builder_add(folders, of_wpr);
    if (g_file_test(of_perfview, G_FILE_TEST_IS_DIR))
        g_strv_builder_add(folders, of_perfview);
}

GStrv hl_folders_list(const char *const *chosen, const GPtrArray *located, const char *trace)
{
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (; chosen && *chosen; chosen++) {
        g_autofree char *reachable = hl_path_dup_reachable(*chosen);
        g_strv_builder_add(folders, reachable);
    }
    for (guint i = 0; located && i < located->len; i++)
        g_strv_builder_add(folders, located->pdata[i]);
    if (trace)
        add_trace_folders(folders, trace);
    hl_folders_add_from_environment(folders);
    return g_strv_builder_end(folders);
}

void hl_folders_add_located(GPtrArray *located, const char *file)
{
    g_autofree char *folder = g_path_get_dirname(file);
    if (!g_ptr_array_find_with_equal_func(located, folder, g_str_equal, NULL))
        g_ptr_array_add(located, g_steal_pointer(&folder));
}

void hl_archive_open(HlArchive *archive)
{
    if (!g_once_init_enter(&archive->is_known))
        return;
    g_autoptr(HlSource) file = archive->trace ? hl_source_open(archive->trace, NULL, NULL) : NULL;
    archive->source = file ? hl_source_unwrap(file, NULL) : NULL;
    if (archive->source && hl_container_detect(archive->source))
        archive->members = hl_container_list(archive->source, NULL);
    else
        g_clear_pointer(&archive->source, hl_source_unref);
    g_once_init_leave(&archive->is_known, 1);
}

void hl_archive_clear(HlArchive *archive)
{
    g_clear_pointer(&archive->source, hl_source_unref);
    g_strfreev(archive->members);
}

GArray *hl_symbols_list_stack(const HlSymbols *symbols, HlStackId stack)
{
    const HlStack *stacks = hl_profile_get_stacks(hl_symbols_get_profile(symbols));
    GArray *places = g_array_new(FALSE, FALSE, sizeof(HlLocation));
    for (; stack != HL_NONE; stack = stacks[stack].parent) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, stacks[stack].frame, &count);
        while (count-- > 0)
            g_array_append_val(places, chain[count]);
    }
    return places;
}
