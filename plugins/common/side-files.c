/* See this-machine.h. */
#include "this-machine.h"

#include <glib/gstdio.h>

#ifdef __linux__
#include <fcntl.h>
#include <unistd.h>
#endif

enum {
    /* Some runtimes write their file only when they are asked to, or as they exit. */
    GRACE_SECONDS = 600,

    /* In /proc/PID/stat, counted from the field after the name. It is in hundredths of a second. */
    START_TIME_FIELD = 19,
    START_TIME_PER_SECOND = 100,
};

/* A program that outlives its recording goes on adding to its file. */
static bool has_run_since(int64_t pid, int64_t recorded_at)
{
    g_autofree char *path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/stat", pid);
    g_autofree char *line = NULL;
    RunningKernel kernel;
    if (!running_kernel_describe(&kernel) || !g_file_get_contents(path, &line, NULL, NULL))
        return false;
    const char *end_of_name = g_strrstr(line, ") ");
    g_auto(GStrv) fields = g_strsplit(end_of_name ? end_of_name + 2 : "", " ", 0);
    if (g_strv_length(fields) <= START_TIME_FIELD)
        return false;
    int64_t since_boot =
        g_ascii_strtoll(fields[START_TIME_FIELD], NULL, 10) / START_TIME_PER_SECOND;
    return kernel.booted_at + since_boot - 1 <= recorded_at; /* both were rounded */
}

bool side_file_is_stale(const char *path, int64_t pid, int64_t recorded_at)
{
    GStatBuf status;
    return recorded_at != 0 && g_stat(path, &status) == 0 &&
           status.st_mtime - GRACE_SECONDS > recorded_at && !has_run_since(pid, recorded_at);
}

GBytes *process_read_memory(int64_t pid, uint64_t address, size_t size)
{
#ifdef __linux__
    g_autofree char *path = g_strdup_printf("/proc/%" G_GINT64_FORMAT "/mem", pid);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return NULL;
    g_autofree void *bytes = g_malloc(size);
    bool is_whole = size > 0 && pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
    close(memory);
    return is_whole ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
#else
    return NULL;
#endif
}

bool paths_are_one_file(const char *a, const char *b)
{
    g_autofree char *plain_a = g_canonicalize_filename(a, NULL);
    g_autofree char *plain_b = g_canonicalize_filename(b, NULL);
    return g_str_equal(plain_a, plain_b);
}

/* Reads a number, with or without "0x", and the blanks that must follow it. */
static bool take_number(char **text, uint64_t *value)
{
    if (!g_ascii_isxdigit(**text))
        return false;
    *value = g_ascii_strtoull(*text, text, 16);
    size_t blanks = strspn(*text, " \t");
    *text += blanks;
    return blanks > 0;
}

const char *perf_map_parse_line(char *line, uint64_t *start, uint64_t *size)
{
    return take_number(&line, start) && take_number(&line, size) && *line ? line : NULL;
}
