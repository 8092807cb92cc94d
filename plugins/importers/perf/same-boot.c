/* See same-boot.h. A release alone proves nothing, since distributions rebuild under the same one.
 * So nothing may speak against this boot, and one of these must speak for it:
 *
 *     the kernel's build id
 *     the release, and the addresses at which the kernel starts and ends
 *     the clock, and either those addresses or the release and the host name
 */
#include "same-boot.h"

#include "this-machine.h"

enum {
    /* Between a recording's last record and the last write to its file. */
    CLOCK_TOLERANCE_SECONDS = 5,
};

/* The times of records count from the boot, so the end of a recording tells when that was. */
static bool has_same_clock(const PerfSurvey *survey, const RunningKernel *running)
{
    int64_t booted_at = survey->ended_at - survey->last_ns / 1000000000;
    return survey->ended_at != 0 && booted_at >= running->booted_at - CLOCK_TOLERANCE_SECONDS &&
           booted_at <= running->booted_at + running->suspended_seconds + CLOCK_TOLERANCE_SECONDS;
}

/* Which symbol ends the mapping depends on perf's version. */
static bool has_same_end(const PerfChange *kernel)
{
    uint64_t end = kernel->start + kernel->length;
    return running_kernel_find_symbol("_etext") == end ||
           running_kernel_find_symbol("_edata") == end;
}

static bool is_from_this_boot(const PerfRecording *recording, const PerfSurvey *survey,
                              const PerfChange *kernel, const RunningKernel *running)
{
    bool has_release = recording->release != NULL;
    if ((has_release && !g_str_equal(recording->release, running->release)) ||
        (survey->ended_at != 0 && survey->ended_at < running->booted_at))
        return false;
    uint64_t anchor =
        kernel ? running_kernel_find_symbol(kernel->name + strlen(PERF_KERNEL_NAME)) : 0;
    if (anchor != 0 && anchor != kernel->file_offset)
        return false;

    /* The kernel takes long to list its symbols up to the end, so that comes last. */
    bool has_clock = has_same_clock(survey, running);
    if (has_clock && has_release && g_strcmp0(recording->host_name, g_get_host_name()) == 0)
        return true;
    return (has_release || has_clock) && anchor != 0 && has_same_end(kernel);
}

GHashTable *perf_list_running_ids(const PerfRecording *recording, const PerfSurvey *survey,
                                  const PerfChange *kernel)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const char *recorded_id = kernel && kernel->build_id
                                  ? kernel->build_id
                                  : g_hash_table_lookup(recording->build_ids, PERF_KERNEL_NAME);
    RunningKernel running;
    if ((recorded_id && g_hash_table_contains(recording->build_ids, "[vdso]")) ||
        !running_kernel_describe(&running))
        return ids;
    g_autofree char *running_id = running_kernel_dup_build_id(NULL);
    if (recorded_id ? g_strcmp0(recorded_id, running_id) == 0
                    : is_from_this_boot(recording, survey, kernel, &running)) {
        g_hash_table_insert(ids, (void *)PERF_KERNEL_NAME, g_steal_pointer(&running_id));
        g_hash_table_insert(ids, (void *)"[vdso]", running_kernel_dup_vdso_id());
    }
    return ids;
}
