/* See settings.h. */
#include "settings.h"

#ifdef G_OS_WIN32
#include <glib/gi18n-lib.h>
#include <windows.h>

#define PROGRAM_OPTIONS_KEY                                                                        \
    "SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Image File Execution Options\\"

enum {
    INTERVALS_PER_SECOND = 10000000, /* it counts in 100 ns */
    TRACES_HEAP = 0x1,               /* in a program's TracingFlags */
};

bool settings_remember_rate(Settings *self, Tool *tool, GError **error)
{
    /* "Current Profile Interval = 10000 [1.0000ms]" */
    g_autofree char *said = tool_call(tool, (const char *const[]){"wpr", "-profint", NULL}, error);
    const char *sign = said ? strrchr(said, '=') : NULL;
    self->old_interval = sign ? g_ascii_strtoll(sign + 1, NULL, 10) : 0;
    return said && (self->old_interval > 0 ||
                    record_fail(error, NULL,
                                _("wpr does not tell its sampling rate, so that could not be "
                                  "restored. Record without a rate.")));
}

bool settings_set_rate(Settings *self, Tool *tool, int rate, GError **error)
{
    g_autofree char *interval = g_strdup_printf("%d", INTERVALS_PER_SECOND / rate);
    self->has_set_interval =
        tool_run(tool, (const char *const[]){"wpr", "-setprofint", interval, NULL}, error);
    return self->has_set_interval;
}

/* wpr tells it only in translated words, so this reads the value that wpr sets. */
static bool is_heap_traced(const char *name)
{
    g_autofree char *key = g_strconcat(PROGRAM_OPTIONS_KEY, name, NULL);
    g_autofree wchar_t *wide_key = g_utf8_to_utf16(key, -1, NULL, NULL, NULL);
    DWORD flags = 0;
    return RegGetValueW(HKEY_LOCAL_MACHINE, wide_key, L"TracingFlags", RRF_RT_REG_DWORD, NULL,
                        &flags, &(DWORD){sizeof flags}) == ERROR_SUCCESS &&
           flags & TRACES_HEAP;
}

bool settings_trace_heap(Settings *self, Tool *tool, const char *path, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    if (self->traced_program || is_heap_traced(name))
        return true;
    if (!tool_run(tool, (const char *const[]){"wpr", "-HeapTracingConfig", name, "enable", NULL},
                  error))
        return false;
    self->traced_program = g_steal_pointer(&name);
    return true;
}

static void put_back(Tool *tool, const char *const *words, GString *remark)
{
    if (tool_run(tool, words, NULL))
        return;
    g_autofree char *command = g_strjoinv(" ", (char **)words);
    g_string_append(remark, remark->len > 0 ? " " : "");
    g_string_append_printf(
        remark, _("A setting of Windows could not be put back. Run “%s” as administrator."),
        command);
}

char *settings_restore(Settings *self, Tool *tool)
{
    GString *remark = g_string_new(NULL);
    g_autofree char *interval = g_strdup_printf("%" G_GINT64_FORMAT, self->old_interval);
    g_autofree char *program = g_steal_pointer(&self->traced_program);
    if (self->has_set_interval)
        put_back(tool, (const char *const[]){"wpr", "-setprofint", interval, NULL}, remark);
    if (program)
        put_back(tool, (const char *const[]){"wpr", "-HeapTracingConfig", program, "disable", NULL},
                 remark);
    self->has_set_interval = false;
    return g_string_free(remark, remark->len == 0);
}
#endif
