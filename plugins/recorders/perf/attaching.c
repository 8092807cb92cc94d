/* See attaching.h. */
#define _GNU_SOURCE
#include "attaching.h"
#include "dotnet-socket.h"
#include "host.h"

struct PerfAttachment {
    int pid;
    HlRuntime runtime;
    char *map;
    bool had_map;
    char *contact;         /* .NET's socket, or the JDK's jcmd */
    DotnetSession *events; /* or NULL */
};

/* The importer looks for these beside the jitdump. */
static char *name_events(int pid, const char *kind)
{
    return g_strdup_printf("/tmp/hotloupe-%s-%d.nettrace", kind, pid);
}

/* The events start before the rundown, so that each method is in at least one of them. */
static bool attach_to_dotnet(PerfAttachment *self)
{
    g_autofree char *events = name_events(self->pid, "events");
    g_autofree char *rundown = name_events(self->pid, "rundown");
    if (!dotnet_list_code(self->contact, true))
        return false;
    self->events = dotnet_session_start(self->contact, events, false);
    DotnetSession *listing =
        self->events ? dotnet_session_start(self->contact, rundown, true) : NULL;
    g_clear_pointer(&listing, dotnet_session_stop);
    return true;
}

PerfAttachment *perf_attach(int pid)
{
    bool has_dump = false;
    PerfAttachment self = {pid, host_find_runtime(pid, &has_dump),
                           g_strdup_printf("/tmp/perf-%d.map", pid)};
    self.had_map = g_file_test(self.map, G_FILE_TEST_EXISTS);
    if (self.runtime == HL_RUNTIME_JAVA && !has_dump)
        self.contact = g_find_program_in_path("jcmd");
    else if (self.runtime == HL_RUNTIME_DOTNET && !has_dump && !self.had_map)
        self.contact = dotnet_find_socket(pid);
    if (self.contact && (self.runtime == HL_RUNTIME_JAVA || attach_to_dotnet(&self)))
        return g_memdup2(&self, sizeof self);
    g_free(self.contact);
    g_free(self.map);
    return NULL;
}

void perf_detach(PerfAttachment *self, GPtrArray *files)
{
    g_autofree char *pid = g_strdup_printf("%d", self->pid);
    if (self->runtime == HL_RUNTIME_DOTNET) {
        if (self->events) {
            g_ptr_array_add(files, name_events(self->pid, "events"));
            g_ptr_array_add(files, name_events(self->pid, "rundown"));
        }
        g_clear_pointer(&self->events, dotnet_session_stop);
        dotnet_list_code(self->contact, false);
        g_ptr_array_add(files, g_strdup_printf("/tmp/jit-%d.dump", self->pid));
    } else if (host_find_runtime(self->pid, &(bool){false}) == HL_RUNTIME_JAVA) {
        /* jcmd sends a signal that would end any other program. */
        g_free(host_run((const char *const[]){self->contact, pid, "Compiler.perfmap", NULL},
                        &(int){0}, NULL));
    }
    if (!self->had_map)
        g_ptr_array_add(files, g_strdup(self->map));
    g_free(self->contact);
    g_free(self->map);
    g_free(self);
}
