/* See side-files.h. */
#define _GNU_SOURCE
#include "side-files.h"

#include "format.h"
#include "this-machine.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/symbol-reader.h>

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

enum {
    RELEASE_STEP_BYTES = 1 << 20
};

/* The pattern also keeps out paths that Windows would look for on the network. */
bool perf_side_file_is_announced(const PerfChange *change, const char *stem, const char *ending)
{
    if (change->type != PERF_RECORD_MMAP || !g_str_has_suffix(change->name, ending))
        return false;
    g_autofree char *pattern = g_strdup_printf("\\A(/[^/\\\\]+)*/%s\\Q%s\\E\\z", stem, ending);
    return g_regex_match_simple(pattern, change->name, G_REGEX_RAW, 0);
}

static HlSource *open_original(const char *path, const PerfChange *change, const PerfSurvey *survey,
                               bool *is_stale)
{
    if (!side_file_is_stale(path, change->pid, survey->ended_at))
        return hl_source_open(path, NULL, NULL);
    *is_stale = true;
    return NULL;
}

/* The recorded path comes last: another process with that number may have written it since. */
HlSource *perf_side_file_open(const PerfChange *change, const PerfSurvey *survey,
                              HlBuilder *builder, bool *is_stale)
{
    const char *path = change->name;
    HlSource *source = NULL;
    for (const char *const *folder = hl_builder_get_folders(builder); *folder && !source;
         folder++) {
        g_autofree char *rooted = hl_path_dup_under_root(*folder, path);
        g_autofree char *copy = g_build_filename(*folder, strrchr(path, '/'), NULL);
        source = open_original(rooted, change, survey, is_stale);
        if (!source && !paths_are_one_file(copy, path))
            source = hl_source_open(copy, NULL, NULL);
    }
    return source ? source : open_original(path, change, survey, is_stale);
}

char *perf_side_file_explain(const char *path, bool is_stale, const char **remedy)
{
    *remedy = is_stale ? _("If it is the right file, copy it and the trace into another folder.")
                       : _("Put it beside the trace, and open the trace again.");
    return g_strdup_printf(
        is_stale ? _("%s was written long after the recording, perhaps by another process.")
                 : _("%s was not found, nor a copy of it."),
        path);
}

/* The program goes on writing at its own position, so the file keeps its length and gets a hole. */
void perf_side_file_release(HlSource *source, uint64_t *n_released, uint64_t offset)
{
    const char *path = hl_source_get_path(source);
    offset -= offset % RELEASE_STEP_BYTES;
    if (offset <= *n_released || !path)
        return;
#ifdef __linux__
    int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)offset);
        close(fd);
    }
#endif
    *n_released = offset;
}
