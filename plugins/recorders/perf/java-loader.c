/* See java-loader.h. A request to HotSpot's listener is five texts that each end with a NUL: the
 * protocol's version, a command and three arguments. */
#define _GNU_SOURCE
#include "java-loader.h"
#include "java-list.h"

#include <dlfcn.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MOST_THREADS = 8,
    FIRST_PAUSE_MS = 4,
    LAST_PAUSE_MS = 1000,
    ANSWER_MS = 30000,
};

struct JavaLoader {
    char *agent;
    int news; /* of files in /tmp */
    int stop; /* readable once it is to stop */
    char *family;
    GArray *pids; /* the watcher's own */
    GThread *watcher;
    GThreadPool *senders;
};

/* Whether `fd`, which may be -1, has something to read in time. */
static bool await(const JavaLoader *self, int fd, int timeout_ms)
{
    struct pollfd both[] = {{fd, POLLIN}, {self->stop, POLLIN}};
    while (poll(both, G_N_ELEMENTS(both), timeout_ms) < 0 && errno == EINTR)
        ;
    return both[0].revents && !both[1].revents;
}

/* A script may have taken our flag away, and then the JVM listens for somebody else. */
static bool expects_agent(const JavaLoader *self, int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", pid);
    g_autofree char *variables = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &variables, &size, NULL) &&
           memmem(variables, size, self->family, strlen(self->family) + 1) &&
           memmem(variables, size, JAVA_LOADER_FLAG, strlen(JAVA_LOADER_FLAG));
}

/* Returns whether the JVM answered, and did not take the agent. */
static bool is_refused(const JavaLoader *self, int pid)
{
    struct sockaddr_un address = {AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/tmp/" JAVA_SOCKET_PREFIX "%d", pid);
    g_autoptr(GString) request = g_string_new(NULL);
    const char *words[] = {"1", "load", self->agent, "true" /* the path is whole */, ""};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_append_c(g_string_append(request, words[i]), '\0');

    char answer[256] = "";
    size_t length = 0;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        send(fd, request->str, request->len, MSG_NOSIGNAL) > 0) {
        for (ssize_t got; await(self, fd, ANSWER_MS) &&
                          (got = read(fd, answer + length, sizeof answer - 1 - length)) > 0;)
            length += (size_t)got;
    }
    close(fd);
    return length > 0 && !g_regex_match_simple("\\A0\n(return code: )?0$", answer, G_REGEX_RAW, 0);
}

/* A JVM listens some time before it takes agents. */
static void send_agent(void *job, void *data)
{
    const JavaLoader *self = data;
    int pid = GPOINTER_TO_INT(job);
    for (int pause_ms = FIRST_PAUSE_MS; pause_ms < LAST_PAUSE_MS && is_refused(self, pid);
         pause_ms += pause_ms / 4)
        await(self, -1, pause_ms);
}

/* The JVM gives its socket this name once it listens. */
static void *watch(void *data)
{
    const JavaLoader *self = data;
    _Alignas(struct inotify_event) char news[4096];
    for (ssize_t size;
         await(self, self->news, -1) && (size = read(self->news, news, sizeof news)) > 0;) {
        const struct inotify_event *event;
        for (const char *at = news; at < news + size; at += sizeof *event + event->len) {
            event = (const void *)at;
            guint64 pid = 0;
            if (event->len > 0 && g_str_has_prefix(event->name, JAVA_SOCKET_PREFIX) &&
                g_ascii_string_to_unsigned(event->name + strlen(JAVA_SOCKET_PREFIX), 10, 1,
                                           G_MAXINT, &pid, NULL) &&
                expects_agent(self, (int)pid)) {
                g_array_append_vals(self->pids, &(int){(int)pid}, 1);
                g_thread_pool_push(self->senders, GINT_TO_POINTER((int)pid), NULL);
            }
        }
    }
    return NULL;
}

static char *find_agent(void)
{
    static const char anchor = 0;
    Dl_info plugin = {0};
    dladdr(&anchor, &plugin);
    g_autofree char *folder = g_path_get_dirname(plugin.dli_fname);
    g_autofree char *path = g_build_filename(folder, JAVA_AGENT_NAME, NULL);
    return realpath(path, NULL);
}

JavaLoader *java_loader_new(void)
{
    JavaLoader *self = g_new(JavaLoader, 1);
    *self = (JavaLoader){find_agent(), inotify_init1(IN_CLOEXEC), eventfd(0, EFD_CLOEXEC),
                         .pids = g_array_new(FALSE, FALSE, sizeof(int))};
    if (!self->agent || self->stop < 0 || host_is_outside() ||
        inotify_add_watch(self->news, "/tmp", IN_MOVED_TO) < 0)
        g_clear_pointer(&self, java_loader_free);
    return self;
}

void java_loader_start(JavaLoader *self, const HostChild *perf)
{
    self->family = g_strconcat(HOST_FAMILY_VARIABLE "=", host_child_get_family(perf), NULL);
    self->senders = g_thread_pool_new(send_agent, self, MOST_THREADS, FALSE, NULL);
    self->watcher = g_thread_new("java-loader", watch, self);
}

const GArray *java_loader_stop(JavaLoader *self)
{
    if (self->watcher) {
        eventfd_write(self->stop, 1);
        g_thread_join(g_steal_pointer(&self->watcher));
        g_thread_pool_free(self->senders, TRUE, TRUE);
    }
    return self->pids;
}

void java_loader_free(JavaLoader *self)
{
    java_loader_stop(self);
    g_array_unref(self->pids);
    if (self->news >= 0)
        close(self->news);
    if (self->stop >= 0)
        close(self->stop);
    free(self->agent);
    g_free(self->family);
    g_free(self);
}
