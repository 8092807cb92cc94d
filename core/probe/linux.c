/* What the probe needs of Linux. */
#include "internal.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

static pthread_key_t ring_key;
static bool has_ring_key;
static pthread_t collector;

/* Before the program's own, whose scopes are to be recorded. */
__attribute__((constructor(101))) static void load_probe(void)
{
    hlp_obey_environment();
}

/* Other threads may still write if the process is ending. So the rings give up only their pages. */
__attribute__((destructor(101))) static void unload_probe(void)
{
    if (!has_ring_key)
        return;
    hlp_stop();
    pthread_key_delete(ring_key);
    for (uint32_t i = 0; i < HLP_MAX_THREADS; i++) {
        HlpRing *ring = hlp_get_ring(i);
        if (HLP_LOAD(&ring->state) >= HLP_RING_TAKEN)
            madvise(ring->records, HLP_RING_RECORDS * sizeof(HlpRecord), MADV_DONTNEED);
    }
}

static void enter_child(void)
{
    pthread_setspecific(ring_key, NULL);
    hlp_reset_in_child();
}

bool hlp_prepare_system(void)
{
    has_ring_key = pthread_key_create(&ring_key, hlp_leave_ring) == 0;
    return has_ring_key && pthread_atfork(NULL, NULL, enter_child) == 0;
}

/* A program that has more rights than its user ignores the environment. */
bool hlp_get_variable(const char *name, char value[HLP_PATH_BYTES])
{
    hlp_copy_text(value, HLP_PATH_BYTES, secure_getenv(name));
    return *value != '\0';
}

uint64_t hlp_read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void hlp_sleep(unsigned ms)
{
    nanosleep(&(struct timespec){0, (long)ms * 1000000}, NULL);
}

/* Not malloc(), which may itself have scopes in it. */
void *hlp_allocate(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void hlp_release(void *memory, size_t size)
{
    munmap(memory, size);
}

/* --- Threads --- */

uint32_t hlp_describe_process(char name[HLP_NAME_BYTES])
{
    hlp_copy_text(name, HLP_NAME_BYTES, program_invocation_short_name);
    return (uint32_t)getpid();
}

uint32_t hlp_describe_thread(char name[HLP_THREAD_NAME_BYTES])
{
    prctl(PR_GET_NAME, name);
    return (uint32_t)syscall(SYS_gettid);
}

void hlp_watch_thread(HlpRing *ring)
{
    pthread_setspecific(ring_key, ring);
}

bool hlp_has_thread_ended(HlpRing *ring)
{
    (void)ring;
    return false;
}

static void *run_collector(void *unused)
{
    prctl(PR_SET_NAME, "hotloupe-probe");
    hlp_run_collector();
    return unused;
}

bool hlp_start_collector(void)
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    bool has_started = pthread_create(&collector, NULL, run_collector, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return has_started;
}

void hlp_join_collector(void)
{
    pthread_join(collector, NULL);
}

/* --- Files and sockets --- */

static HlpChannel keep_if(bool is_well, HlpChannel channel)
{
    if (channel.handle >= 0 && !is_well)
        close((int)channel.handle);
    return channel.handle >= 0 && is_well ? channel : (HlpChannel){0, HLP_CLOSED};
}

HlpChannel hlp_create_file(const char *path, bool *is_busy)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
    *is_busy = file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* A pipe or a device cannot be cut. */
    return keep_if(file >= 0 && !*is_busy && (ftruncate(file, 0) == 0 || errno == EINVAL),
                   (HlpChannel){file, HLP_FILE});
}

bool hlp_write_file(void *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            write((int)((HlpChannel *)file)->handle, (const char *)bytes + done, size - done);
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* The name is abstract, so it leaves no file behind. */
HlpChannel hlp_listen_locally(void)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    int length = snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "hotloupe-probe-%d",
                          (int)getpid());
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return keep_if(
        listener >= 0 &&
            bind(listener, (struct sockaddr *)&address,
                 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length)) == 0 &&
            listen(listener, 8) == 0,
        (HlpChannel){listener, HLP_LOCAL});
}

HlpChannel hlp_listen_on_loopback(int *port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)*port), {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_well = listener >= 0 &&
                   setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                   bind(listener, (struct sockaddr *)&address, size) == 0 &&
                   listen(listener, 64) == 0 &&
                   getsockname(listener, (struct sockaddr *)&address, &size) == 0;
    *port = ntohs(address.sin_port);
    return keep_if(is_well, (HlpChannel){listener, HLP_TCP});
}

HlpChannel hlp_accept(HlpChannel *listener)
{
    int peer = accept4((int)listener->handle, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct ucred other = {0, 0, 0};
    socklen_t size = sizeof other;
    return keep_if(listener->kind == HLP_TCP ||
                       (peer >= 0 &&
                        getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 &&
                        other.uid == geteuid()),
                   (HlpChannel){peer, listener->kind});
}

int hlp_send(HlpChannel channel, const void *bytes, int size)
{
    ssize_t count = send((int)channel.handle, bytes, (size_t)size, MSG_NOSIGNAL);
    return count >= 0 ? (int)count : errno == EAGAIN ? 0 : -1;
}

int hlp_receive(HlpChannel channel, void *bytes, int size)
{
    ssize_t count = recv((int)channel.handle, bytes, (size_t)size, 0);
    return count > 0 ? (int)count : count < 0 && errno == EAGAIN ? 0 : -1;
}

void hlp_close(HlpChannel *channel)
{
    if (channel->kind)
        close((int)channel->handle);
    channel->kind = HLP_CLOSED;
}

#endif
