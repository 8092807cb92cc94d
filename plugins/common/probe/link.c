/* See link.h. It follows the lengths of the blocks, and leaves their content to the importer. */
#include "link.h"

#include <gio/gunixsocketaddress.h>
#include <hotloupe/cursor.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

enum {
    WAIT_US = 100000,
    PATIENCE_US = 1000000, /* for a connection, and after a stop for the rest of a block */
    ANSWER_US = 10000000,
};

struct ProbeLink {
    GSocket *socket;
    void *pipe; /* on Windows, in its place */

    /* The reading thread's. */
    size_t n_left; /* of the header or a block */
    uint8_t length[sizeof(uint32_t)];
    size_t n_of_length;
    int64_t limit_us;
    uint8_t answer; /* the first byte */
    bool holds_answer;

    int is_stopped; /* atomic, as is the next */
    int has_ended;

    GThread *thread;
    GOutputStream *copy;
    GError *error;
};

static ProbeLink *link_new(GSocket *socket, void *pipe)
{
    return g_memdup2(&(ProbeLink){socket, pipe, PROBE_HEADER_BYTES}, sizeof(ProbeLink));
}

static GSocket *connect_to(GSocketAddress *address)
{
    g_autoptr(GSocket) socket = g_socket_new(g_socket_address_get_family(address),
                                             G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, NULL);
    if (socket)
        g_socket_set_timeout(socket, PATIENCE_US / G_USEC_PER_SEC);
    if (!socket || !g_socket_connect(socket, address, NULL, NULL))
        return NULL;
    g_socket_set_timeout(socket, 0);
    return g_steal_pointer(&socket);
}

ProbeLink *probe_link_new_to_port(int port, const char *token)
{
    g_autoptr(GSocketAddress) address =
        g_inet_socket_address_new_from_string("127.0.0.1", (guint)port);
    g_autofree char *line = g_strconcat(token, "\n", NULL);
    GSocket *socket = connect_to(address);
    if (socket)
        g_socket_send(socket, line, strlen(line), NULL, NULL);
    return socket ? link_new(socket, NULL) : NULL;
}

#ifdef G_OS_WIN32
ProbeLink *probe_link_new_to_process(int pid)
{
    g_autofree char *name = g_strdup_printf("\\\\.\\pipe\\hotloupe-probe-%d", pid);
    HANDLE pipe = CreateFileA(name, GENERIC_READ, 0, NULL, OPEN_EXISTING,
                              SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
    ULONG owner = 0;
    if (pipe == INVALID_HANDLE_VALUE)
        return NULL;
    if (GetNamedPipeServerProcessId(pipe, &owner) && owner == (ULONG)pid)
        return link_new(NULL, pipe);
    CloseHandle(pipe);
    return NULL;
}
#else
ProbeLink *probe_link_new_to_process(int pid)
{
    g_autofree char *name = g_strdup_printf("hotloupe-probe-%d", pid);
    g_autoptr(GSocketAddress) address =
        g_unix_socket_address_new_with_type(name, -1, G_UNIX_SOCKET_ADDRESS_ABSTRACT);
    g_autoptr(GSocket) socket = connect_to(address);
    g_autoptr(GCredentials) owner = socket ? g_socket_get_credentials(socket, NULL) : NULL;
    return owner && g_credentials_get_unix_pid(owner, NULL) == pid
               ? link_new(g_steal_pointer(&socket), NULL)
               : NULL;
}
#endif

/* 0 if nothing has come for a while, and -1 at the end. */
static int64_t receive(const ProbeLink *self, void *buffer, size_t size)
{
#ifdef G_OS_WIN32
    DWORD count = 0;
    if (self->pipe && !PeekNamedPipe(self->pipe, NULL, 0, NULL, &count, NULL))
        return -1;
    if (self->pipe && count == 0)
        Sleep(5);
    if (self->pipe)
        return count == 0 || ReadFile(self->pipe, buffer, (DWORD)MIN(size, count), &count, NULL)
                   ? (int64_t)count
                   : -1;
#endif
    if (!g_socket_condition_timed_wait(self->socket, G_IO_IN, WAIT_US, NULL, NULL))
        return 0;
    int64_t n_received = g_socket_receive(self->socket, buffer, size, NULL, NULL);
    return n_received > 0 ? n_received : -1;
}

static int64_t read_part(ProbeLink *self, uint8_t *buffer, size_t size)
{
    size_t wanted = self->n_left ? self->n_left : sizeof self->length - self->n_of_length;
    int64_t count = receive(self, buffer, MIN(size, wanted));
    if (count <= 0)
        return count;
    if (self->n_left > 0) {
        self->n_left -= (size_t)count;
        return count;
    }
    memcpy(self->length + self->n_of_length, buffer, (size_t)count);
    self->n_of_length = (self->n_of_length + (size_t)count) % sizeof self->length;
    if (self->n_of_length == 0)
        self->n_left = hl_cursor_u32(&(HlCursor){self->length, sizeof self->length});
    return count;
}

bool probe_link_await_answer(ProbeLink *link)
{
    int64_t limit_us = g_get_monotonic_time() + ANSWER_US;
    int64_t count = 0;
    while (count == 0 && g_get_monotonic_time() < limit_us)
        count = read_part(link, &link->answer, 1);
    link->holds_answer = count > 0;
    return link->holds_answer;
}

int64_t probe_link_read(ProbeLink *link, void *buffer, size_t size)
{
    static const uint8_t end[] = {2, 0, 0, 0, PROBE_END, 0};
    if (probe_link_has_ended(link))
        return -1;
    if (link->holds_answer) {
        link->holds_answer = false;
        *(uint8_t *)buffer = link->answer;
        return 1;
    }
    if (!link->limit_us && g_atomic_int_get(&link->is_stopped))
        link->limit_us = g_get_monotonic_time() + PATIENCE_US;
    if (link->limit_us && link->n_left == 0 && link->n_of_length == 0 && size >= sizeof end) {
        g_atomic_int_set(&link->has_ended, true);
        memcpy(buffer, end, sizeof end);
        return sizeof end;
    }
    int64_t count = link->limit_us && g_get_monotonic_time() > link->limit_us
                        ? -1
                        : read_part(link, buffer, size);
    g_atomic_int_set(&link->has_ended, count < 0);
    return count;
}

static void *copy(void *data)
{
    ProbeLink *self = data;
    uint8_t buffer[1 << 16];
    for (int64_t count;
         (count = probe_link_read(self, buffer, sizeof buffer)) >= 0 &&
         g_output_stream_write_all(self->copy, buffer, (size_t)count, NULL, NULL, &self->error);)
        ;
    g_atomic_int_set(&self->has_ended, true);
    return NULL;
}

bool probe_link_copy_to(ProbeLink *link, const char *path, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    link->copy = (GOutputStream *)g_file_append_to(file, G_FILE_CREATE_PRIVATE, NULL, error);
    link->thread = link->copy ? g_thread_new("hl-probe", copy, link) : NULL;
    return link->copy != NULL;
}

void probe_link_stop(ProbeLink *link)
{
    g_atomic_int_set(&link->is_stopped, true);
}

bool probe_link_has_ended(ProbeLink *link)
{
    return g_atomic_int_get(&link->has_ended);
}

bool probe_link_finish(ProbeLink *link, GError **error)
{
    probe_link_stop(link);
    if (link->thread)
        g_thread_join(g_steal_pointer(&link->thread));
    g_clear_object(&link->copy);
    bool is_written = !link->error;
    if (!is_written)
        g_propagate_error(error, g_steal_pointer(&link->error));
    return is_written;
}

void probe_link_free(ProbeLink *link)
{
    probe_link_finish(link, NULL);
    g_clear_object(&link->socket);
#ifdef G_OS_WIN32
    if (link->pipe)
        CloseHandle(link->pipe);
#endif
    g_free(link);
}
