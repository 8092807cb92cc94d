/* See journal.h. */
#define _POSIX_C_SOURCE 200809L
#include "document/journal.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

#ifdef G_OS_WIN32
#define APPENDING (O_WRONLY | O_APPEND | O_BINARY | O_NOINHERIT)
#else
#define APPENDING (O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW)
#endif

enum {
    SYNC_US = 2 * G_USEC_PER_SEC,
    RETRY_US = 10 * G_USEC_PER_SEC,
    SLACK_BYTES = 256 << 10,
};

struct HlJournal {
    char *path;
    int fd; /* -1 at first, and after a failure */
    int64_t size;
    int64_t due_us; /* to be synced, or to be tried again */
};

HlJournal *hl_journal_new(const char *path)
{
    return g_memdup2(&(HlJournal){g_strdup(path), -1}, sizeof(HlJournal));
}

static void close_file(HlJournal *self)
{
    if (self->fd >= 0)
        g_close(self->fd, NULL);
    self->fd = -1;
    self->due_us = g_get_monotonic_time() + RETRY_US;
}

void hl_journal_free(HlJournal *self)
{
    close_file(self);
    g_free(self->path);
    g_free(self);
}

bool hl_journal_wants_all(const HlJournal *self, int64_t size)
{
    return self->fd < 0 ? g_get_monotonic_time() >= self->due_us
                        : self->size > 2 * size + SLACK_BYTES;
}

void hl_journal_replace(HlJournal *self, GBytes *all)
{
#ifdef SIGXFSZ
    /* A limit on the size of files is to fail this thread's writes, and not to end the program. */
    sigset_t size_signal;
    sigemptyset(&size_signal);
    sigaddset(&size_signal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &size_signal, NULL);
#endif
    close_file(self);
    self->size = (int64_t)g_bytes_get_size(all);
    if (g_file_set_contents_full(self->path, g_bytes_get_data(all, NULL), (gssize)self->size,
                                 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
        self->fd = g_open(self->path, APPENDING, 0);
    if (self->fd >= 0)
        self->due_us = 0;
}

void hl_journal_append(HlJournal *self, GBytes *more)
{
    gsize size = 0;
    const void *bytes = g_bytes_get_data(more, &size);
    if (self->fd < 0 || size == 0)
        return;
    self->size += (int64_t)size;
    if (write(self->fd, bytes, size) != (gssize)size) {
        close_file(self);
    } else if (g_get_monotonic_time() >= self->due_us) {
        g_fsync(self->fd);
        self->due_us = g_get_monotonic_time() + SYNC_US;
    }
}
