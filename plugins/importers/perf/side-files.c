/* See side-files.h. */
#include "side-files.h"

#include "format.h"

/* The pattern also keeps out paths that Windows would look for on the network. */
bool perf_side_file_is_announced(const PerfChange *change, const char *stem, const char *ending)
{
    if (change->type != PERF_RECORD_MMAP || !g_str_has_suffix(change->name, ending))
        return false;
    g_autofree char *pattern = g_strdup_printf("\\A(/[^/\\\\]+)*/%s\\Q%s\\E\\z", stem, ending);
    return g_regex_match_simple(pattern, change->name, G_REGEX_RAW, 0);
}

static HlSource *open_in_folder(const char *folder, const char *path)
{
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    return hl_source_open(joined, NULL, NULL);
}

/* The recorded path comes last: another process with that number may have written it since. */
HlSource *perf_side_file_open(const char *path, HlBuilder *builder)
{
    HlSource *source = NULL;
    for (const char *const *folder = hl_builder_get_folders(builder); *folder && !source;
         folder++) {
        source = open_in_folder(*folder, path);
        source = source ? source : open_in_folder(*folder, strrchr(path, '/'));
    }
    return source ? source : hl_source_open(path, NULL, NULL);
}
