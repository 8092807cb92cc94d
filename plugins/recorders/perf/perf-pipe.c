/* See perf-pipe.h. The records were written on this machine, and so have its byte order. */
#define _GNU_SOURCE
#include "perf-pipe.h"

#include <glib-unix.h>
#include <hotloupe/runtimes.h>
#include <poll.h>

enum {
    PIPE_BYTES = 1 << 20,
    WAIT_MS = 100,
    STREAM_HEADER_BYTES = 16,
    RECORD_HEADER_BYTES = 8,

    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_SAMPLE = 9,
    RECORD_SWITCH = 14,
    RECORD_SWITCH_CPU_WIDE = 15,
    RECORD_TRACING_DATA = 66,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
};

/* If Hotloupe dies, perf is told to end, and passes that on to the command. A broken pipe would
 * kill it before it could. So this stands by, and reads the pipe once descriptor 3 has lost its
 * writer. Then it removes the runtimes' folder if that is empty.
 */
#define STANDBY_SCRIPT "trap '' INT TERM; read -r _ <&3 || { cat; rmdir -- \"$1\"; }"

typedef struct {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
    uint32_t words[PERF_VISITED_BYTES / sizeof(uint32_t)]; /* the first of its body */
} Head;

struct PerfPipe {
    int ends[2];
    int lifeline;
    HostChild *standby;
    PerfVisit visit;
    void *data;
    PerfSleepers *sleepers;

    /* The reading thread's own. */
    uint64_t to_skip;
    Head head;
    size_t n_head_bytes;
    GByteArray *extra; /* records that are to go out before perf's next */
    guint n_extra_sent;

    GMutex lock; /* guards the members below */
    GCond ended;
    bool has_ended;
    PerfProgress progress;
    uint64_t n_switches;
    uint32_t perf;      /* its process id */
    uint32_t child;     /* the same, once that has ended */
    GHashTable *starts; /* for each process id, how many programs it has run */
};

PerfPipe *perf_pipe_new(const char *path, PerfVisit visit, void *data, PerfSleepers *sleepers,
                        GError **error)
{
    PerfPipe *self = g_new(PerfPipe, 1);
    *self = (PerfPipe){{-1, -1},
                       -1,
                       NULL,
                       visit,
                       data,
                       sleepers,
                       .to_skip = STREAM_HEADER_BYTES,
                       .extra = g_byte_array_new(),
                       .starts = g_hash_table_new(NULL, NULL)};
    g_mutex_init(&self->lock);
    g_cond_init(&self->ended);
    int line[2];
    if (g_unix_open_pipe(self->ends, FD_CLOEXEC, error) &&
        g_unix_open_pipe(line, FD_CLOEXEC, error)) {
        g_autofree char *folder = g_strconcat(path, HL_RUNTIMES_ENDING, NULL);
        int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
        self->standby =
            host_spawn((const char *const[]){"/bin/sh", "-c", STANDBY_SCRIPT, "sh", folder, NULL},
                       "/", NULL, (int[]){self->ends[0], nothing, nothing, line[0]}, 4, error);
        self->lifeline = line[1];
        close(line[0]);
        close(nothing);
    }
    if (!self->standby) {
        perf_pipe_free(self);
        return NULL;
    }
#ifdef F_SETPIPE_SZ
    fcntl(self->ends[0], F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return self;
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void perf_pipe_abandon(PerfPipe *self)
{
    close_end(&self->lifeline);
}

void perf_pipe_free(PerfPipe *self)
{
    close_end(&self->lifeline);
    close_end(&self->ends[0]);
    close_end(&self->ends[1]);
    if (self->standby) {
        host_child_signal(self->standby, SIGKILL);
        while (!host_child_has_ended(self->standby, NULL))
            g_usleep(1000);
        host_child_free(self->standby);
    }
    g_byte_array_unref(self->extra);
    g_hash_table_unref(self->starts);
    g_cond_clear(&self->ended);
    g_mutex_clear(&self->lock);
    g_free(self);
}

int perf_pipe_take_input(PerfPipe *self)
{
    int fd = self->ends[1];
    self->ends[1] = -1;
    return fd;
}

void perf_pipe_set_writer(PerfPipe *self, HostChild *perf)
{
    host_child_set_companion(perf, self->standby);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->perf = (uint32_t)host_child_get_pid(perf);
}

static unsigned count_starts(const PerfPipe *self, uint32_t pid)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->starts, GUINT_TO_POINTER(pid)));
}

/* An exit has the ids of the process, of its parent, and of the thread. */
static void note_record(PerfPipe *self, const Head *head)
{
    uint32_t pid = head->words[0];
    self->progress.has_sample |= head->type == RECORD_SAMPLE;
    self->n_switches += (head->type == RECORD_SWITCH || head->type == RECORD_SWITCH_CPU_WIDE) &&
                        (head->misc & MISC_SWITCH_OUT);
    if (head->type == RECORD_COMM && (head->misc & MISC_COMM_EXEC))
        g_hash_table_insert(self->starts, GUINT_TO_POINTER(pid),
                            GUINT_TO_POINTER(count_starts(self, pid) + 1));
    if (head->type == RECORD_EXIT && head->words[1] == self->perf && head->words[2] == pid)
        self->child = pid;
    HlCursor body = hl_cursor(head->words, self->n_head_bytes - RECORD_HEADER_BYTES);
    if (self->visit && head->type != RECORD_SAMPLE)
        self->visit(self->data, head->type, body);
    if (self->sleepers)
        perf_sleepers_note_record(self->sleepers, head->type, body);
}

static size_t count_wanted_bytes(const PerfPipe *self)
{
    return self->n_head_bytes < RECORD_HEADER_BYTES || self->head.type == RECORD_SAMPLE
               ? RECORD_HEADER_BYTES
               : CLAMP(self->head.size, RECORD_HEADER_BYTES, sizeof self->head);
}

/* Goes from the start of one record to that of the next, through bytes that may end anywhere. */
static void follow(PerfPipe *self, const uint8_t *bytes, size_t size)
{
    Head *head = &self->head;
    for (const uint8_t *end = bytes + size; bytes < end;) {
        size_t skipped = (size_t)MIN(self->to_skip, (uint64_t)(end - bytes));
        self->to_skip -= skipped;
        bytes += skipped;
        size_t taken = MIN(count_wanted_bytes(self) - self->n_head_bytes, (size_t)(end - bytes));
        memcpy((uint8_t *)head + self->n_head_bytes, bytes, taken);
        bytes += taken;
        self->n_head_bytes += taken;
        if (self->n_head_bytes < count_wanted_bytes(self))
            continue;
        note_record(self, head);
        self->to_skip = MAX(head->size, self->n_head_bytes) - self->n_head_bytes +
                        (head->type == RECORD_TRACING_DATA ? head->words[0] : 0);
        self->n_head_bytes = 0;
        memset(head->words, 0, 3 * sizeof *head->words);
    }
}

/* Once the pipe is empty, the mappings that they need have been read. */
static size_t read_extra(PerfPipe *self, void *buffer, size_t size)
{
    struct pollfd state = {self->ends[0], POLLIN};
    if (self->sleepers && self->to_skip == 0 && self->n_head_bytes == 0 && self->extra->len == 0 &&
        poll(&state, 1, 0) >= 0 && !(state.revents & POLLIN))
        perf_sleepers_write(self->sleepers, self->extra);
    size = MIN(size, self->extra->len - self->n_extra_sent);
    if (size > 0)
        memcpy(buffer, self->extra->data + self->n_extra_sent, size);
    self->n_extra_sent += (guint)size;
    if (self->n_extra_sent == self->extra->len)
        self->n_extra_sent = g_byte_array_set_size(self->extra, 0)->len;
    return size;
}

int64_t perf_pipe_read(PerfPipe *self, void *buffer, size_t size)
{
    size_t n_extra = read_extra(self, buffer, size);
    if (n_extra > 0)
        return (int64_t)n_extra;
    if (poll(&(struct pollfd){self->ends[0], POLLIN}, 1, WAIT_MS) <= 0)
        return 0;
    ssize_t got = read(self->ends[0], buffer, size);
    if (got < 0 && errno == EINTR)
        return 0;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    if (got > 0) {
        follow(self, buffer, (size_t)got);
        return got;
    }
    if ((n_extra = read_extra(self, buffer, size)) > 0)
        return (int64_t)n_extra;
    self->has_ended = true;
    g_cond_signal(&self->ended);
    return -1;
}

uint64_t perf_pipe_count_switches(PerfPipe *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    return self->n_switches;
}

PerfProgress perf_pipe_get_progress(PerfPipe *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (!self->has_ended)
        g_cond_wait(&self->ended, &self->lock);
    self->progress.has_start = g_hash_table_size(self->starts) > 0;
    self->progress.has_exit = self->child != 0;
    self->progress.n_starts = count_starts(self, self->child);
    return self->progress;
}
