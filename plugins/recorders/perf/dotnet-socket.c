/* See dotnet-socket.h. The protocol is in documentation/design-docs/ipc-protocol.md of .NET's
 * repository "diagnostics". Each order has a connection of its own. */
#include "dotnet-socket.h"

#include <gio/gio.h>
#include <gio/gunixsocketaddress.h>
#include <stdint.h>

#define MAGIC "DOTNET_IPC_V1"

enum {
    PATIENCE_S = 10,
    HEADER_BYTES = 20,

    /* The set of a command, and above it the command. */
    STOP_TRACING = 0x0102,
    COLLECT_TRACING = 0x0302,
    ENABLE_PERF_MAP = 0x0504,
    DISABLE_PERF_MAP = 0x0604,
    SUCCESS = 0x00ff,

    MAP_AND_JITDUMP = 1,
    BUFFER_MB = 64,
    FORMAT_NETTRACE = 1,
};

struct DotnetSession {
    char *socket;
    uint64_t id;
    GSocketConnection *connection;
    GOutputStream *file;
    GThread *copier;
};

/* Of several, those but the newest are of earlier processes with the same id. */
char *dotnet_find_socket(int pid)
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

static void put(GByteArray *bytes, uint64_t value, guint size)
{
    g_byte_array_append(bytes, (const guint8 *)&(uint64_t){GUINT64_TO_LE(value)}, size);
}

/* Returns the connection if the order is accepted. `result` gets the number that it answers. */
static GSocketConnection *order(const char *socket, uint16_t command, const GByteArray *arguments,
                                uint64_t *result)
{
    g_autoptr(GByteArray) message =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)MAGIC, sizeof MAGIC);
    put(message, HEADER_BYTES + arguments->len, sizeof(uint16_t));
    put(message, command, sizeof(uint32_t));
    g_byte_array_append(message, arguments->data, arguments->len);

    g_autoptr(GSocketClient) client = g_socket_client_new();
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(socket);
    g_socket_client_set_timeout(client, PATIENCE_S);
    g_autoptr(GSocketConnection) connection =
        g_socket_client_connect(client, G_SOCKET_CONNECTABLE(address), NULL, NULL);
    GIOStream *stream = G_IO_STREAM(connection);
    struct {
        char magic[sizeof MAGIC];
        uint16_t size;
        uint16_t command;
        uint16_t reserved;
    } answer = {0};
    if (!stream || !g_output_stream_write_all(g_io_stream_get_output_stream(stream), message->data,
                                              message->len, NULL, NULL, NULL))
        return NULL;
    GInputStream *input = g_io_stream_get_input_stream(stream);
    g_input_stream_read_all(input, &answer, sizeof answer, &(gsize){0}, NULL, NULL);
    size_t size = (size_t)GUINT16_FROM_LE(answer.size) - HEADER_BYTES;
    uint64_t number = 0;
    if (GUINT16_FROM_LE(answer.command) != SUCCESS || size > sizeof number ||
        !g_input_stream_read_all(input, &number, size, &(gsize){0}, NULL, NULL))
        return NULL;
    *result = GUINT64_FROM_LE(number);
    return g_steal_pointer(&connection);
}

bool dotnet_list_code(const char *socket, bool is_wanted)
{
    g_autoptr(GByteArray) arguments = g_byte_array_new();
    put(arguments, MAP_AND_JITDUMP, sizeof(uint32_t));
    uint64_t status = 0;
    g_autoptr(GSocketConnection) connection =
        order(socket, is_wanted ? ENABLE_PERF_MAP : DISABLE_PERF_MAP, arguments, &status);
    return connection && status == 0;
}

/* If the disk is full, the runtime must not be left waiting to write. */
static void *copy_events(void *data)
{
    DotnetSession *self = data;
    g_output_stream_splice(self->file, g_io_stream_get_input_stream(G_IO_STREAM(self->connection)),
                           G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, NULL);
    g_socket_shutdown(g_socket_connection_get_socket(self->connection), TRUE, TRUE, NULL);
    return NULL;
}

DotnetSession *dotnet_session_start(const char *socket, const char *path, bool is_rundown)
{
    g_autoptr(GByteArray) arguments = g_byte_array_new();
    put(arguments, BUFFER_MB, sizeof(uint32_t));
    put(arguments, FORMAT_NETTRACE, sizeof(uint32_t));
    put(arguments, is_rundown, 1);
    put(arguments, 1, sizeof(uint32_t)); /* providers */
    put(arguments, DOTNET_KEYWORDS, sizeof(uint64_t));
    put(arguments, is_rundown ? 1 : DOTNET_LEVEL, sizeof(uint32_t));
    put(arguments, sizeof DOTNET_PROVIDER, sizeof(uint32_t));
    for (size_t i = 0; i < sizeof DOTNET_PROVIDER; i++)
        put(arguments, (uint8_t)DOTNET_PROVIDER[i], sizeof(gunichar2));
    put(arguments, 0, sizeof(uint32_t)); /* the length of its filter */

    g_autoptr(GFile) target = g_file_new_for_path(path);
    DotnetSession self = {
        .file = G_OUTPUT_STREAM(g_file_create(target, G_FILE_CREATE_PRIVATE, NULL, NULL))};
    if (!self.file)
        return NULL;
    self.connection = order(socket, COLLECT_TRACING, arguments, &self.id);
    if (!self.connection) {
        g_object_unref(self.file);
        g_file_delete(target, NULL, NULL);
        return NULL;
    }
    g_socket_set_timeout(g_socket_connection_get_socket(self.connection), 0);
    self.socket = g_strdup(socket);
    DotnetSession *session = g_memdup2(&self, sizeof self);
    session->copier = g_thread_new("dotnet-events", copy_events, session);
    return session;
}

/* It answers once it has sent everything, and what has been sent can be read after a shutdown. */
void dotnet_session_stop(DotnetSession *self)
{
    g_autoptr(GByteArray) arguments = g_byte_array_new();
    put(arguments, self->id, sizeof self->id);
    G_GNUC_UNUSED g_autoptr(GSocketConnection) answered =
        order(self->socket, STOP_TRACING, arguments, &(uint64_t){0});
    g_socket_shutdown(g_socket_connection_get_socket(self->connection), TRUE, FALSE, NULL);
    g_thread_join(self->copier);
    g_object_unref(self->connection);
    g_object_unref(self->file);
    g_free(self->socket);
    g_free(self);
}
