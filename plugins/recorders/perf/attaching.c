/* See attaching.h. .NET's protocol is in documentation/design-docs/ipc-protocol.md of its
 * repository "diagnostics". */
#define _GNU_SOURCE
#include "attaching.h"
#include "host.h"

#include <hotloupe/runtimes.h>

enum {
    PATIENCE_S = 10,
    COMMANDS_OF_PROCESS = 4,
    ENABLE_PERF_MAP = 5,
    DISABLE_PERF_MAP = 6,
    MAP_AND_JITDUMP = 1,
    ANSWER = 0xff,
};

struct PerfAttachment {
    int pid;
    HlRuntime runtime;
    char *map;
    bool had_map;
    char *contact; /* .NET's socket, or the JDK's jcmd */
};

/* The runtime that the process has loaded, if it is one that can be asked. */
static HlRuntime find_runtime(int pid, bool *has_dump)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    HlRuntime found = HL_RUNTIME_NONE;
    for (char **line = lines; *line; line++) {
        const char *file = strchr(*line, '/');
        HlRuntime runtime = file ? hl_runtime_find(file) : HL_RUNTIME_NONE;
        *has_dump |= file && g_pattern_match_simple("*/jit-*.dump*", file);
        if (runtime == HL_RUNTIME_DOTNET || runtime == HL_RUNTIME_JAVA)
            found = runtime;
    }
    return found;
}

/* Of several, those but the newest are of earlier processes with the same id. */
static char *find_socket(int pid)
{
    g_autofree char *prefix = g_strdup_printf("dotnet-diagnostic-%d-", pid);
    g_autoptr(GDir) listing = g_dir_open(g_get_tmp_dir(), 0, NULL);
    char *found = NULL;
    guint64 latest = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        guint64 started =
            g_str_has_prefix(name, prefix) ? g_ascii_strtoull(name + strlen(prefix), NULL, 10) : 0;
        if (started > latest) {
            latest = started;
            g_free(found);
            found = g_build_filename(g_get_tmp_dir(), name, NULL);
        }
    }
    return found;
}

static bool tell_dotnet(const char *path, uint8_t command)
{
    struct {
        char magic[14];
        uint16_t size;
        uint8_t set;
        uint8_t command;
        uint16_t reserved;
        uint32_t argument;
    } message = {"DOTNET_IPC_V1",
                 GUINT16_TO_LE(sizeof message),
                 COMMANDS_OF_PROCESS,
                 command,
                 0,
                 GUINT32_TO_LE(MAP_AND_JITDUMP)};
    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);
    g_socket_client_set_timeout(client, PATIENCE_S);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
    GIOStream *stream = G_IO_STREAM(connection);
    return stream &&
           g_output_stream_write_all(g_io_stream_get_output_stream(stream), &message,
                                     sizeof message, NULL, NULL, NULL) &&
           g_input_stream_read_all(g_io_stream_get_input_stream(stream), &message, sizeof message,
                                   &(gsize){0}, NULL, NULL) &&
           message.set == ANSWER && message.command == 0 && message.argument == 0;
}

PerfAttachment *perf_attach(int pid)
{
    bool has_dump = false;
    PerfAttachment self = {pid, host_is_outside() ? HL_RUNTIME_NONE : find_runtime(pid, &has_dump),
                           g_strdup_printf("/tmp/perf-%d.map", pid)};
    self.had_map = g_file_test(self.map, G_FILE_TEST_EXISTS);
    if (self.runtime == HL_RUNTIME_JAVA && !has_dump)
        self.contact = g_find_program_in_path("jcmd");
    else if (self.runtime == HL_RUNTIME_DOTNET && !has_dump && !self.had_map)
        self.contact = find_socket(pid);
    if (self.contact &&
        (self.runtime == HL_RUNTIME_JAVA || tell_dotnet(self.contact, ENABLE_PERF_MAP)))
        return g_memdup2(&self, sizeof self);
    g_free(self.contact);
    g_free(self.map);
    return NULL;
}

void perf_detach(PerfAttachment *self, GPtrArray *files)
{
    g_autofree char *pid = g_strdup_printf("%d", self->pid);
    if (self->runtime == HL_RUNTIME_DOTNET) {
        tell_dotnet(self->contact, DISABLE_PERF_MAP);
        g_ptr_array_add(files, g_strdup_printf("/tmp/jit-%d.dump", self->pid));
    } else if (find_runtime(self->pid, &(bool){false}) == HL_RUNTIME_JAVA) {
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
