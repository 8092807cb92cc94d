/* See journal.h. */
#define _POSIX_C_SOURCE 200809L
#include "document/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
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
    SLACK_BYTES = 256 << 10,
};

struct HlJournal {
    char *path;
    int fd; /* or -1 */
    int64_t size;
    int64_t due_us; /* to be synced */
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
}

void hl_journal_free(HlJournal *self)
{
    close_file(self);
    g_free(self->path);
    g_free(self);
}

bool hl_journal_wants_all(const HlJournal *self, int64_t size)
{
    return self->size == 0 || self->size > 2 * size + SLACK_BYTES;
}

static bool fail(const char *cause, GError **error)
{
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("It cannot be written (%s)."), cause);
    return false;
}

bool hl_journal_replace(HlJournal *self, GBytes *all, GError **error)
{
#ifdef SIGXFSZ
    /* A limit on the size of files is to fail this thread's writes, and not to end the program. */
    sigset_t size_signal;
    sigemptyset(&size_signal);
    sigaddset(&size_signal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &size_signal, NULL);
#endif
    close_file(self);
    gsize size = 0;
    const void *bytes = g_bytes_get_data(all, &size);
    g_autoptr(GError) cause = NULL;
    if (self->size > 0 && !g_file_set_contents_full(self->path, bytes, (gssize)size,
                                                    G_FILE_SET_CONTENTS_CONSISTENT, 0600, &cause))
        return fail(cause->message, error);
    self->fd = g_open(self->path, APPENDING, 0);
    if (self->fd < 0)
        return fail(g_strerror(errno), error);
    if (self->size == 0)
        return hl_journal_append(self, all, error);
    self->size = (int64_t)size;
    return true;
}

bool hl_journal_append(HlJournal *self, GBytes *more, GError **error)
{
    gsize left = 0;
    const char *bytes = g_bytes_get_data(more, &left);
    for (gssize written = 0; left > 0; left -= (gsize)written, bytes += written) {
        if ((written = write(self->fd, bytes, (unsigned)MIN(left, G_MAXINT))) < 0)
            return fail(g_strerror(errno), error);
        self->size += written;
    }
    if (g_get_monotonic_time() < self->due_us)
        return true;
    self->due_us = g_get_monotonic_time() + SYNC_US;
    return g_fsync(self->fd) == 0 || errno == EINVAL || fail(g_strerror(errno), error);
}
