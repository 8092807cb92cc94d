/* See replacement.h. */
#define _GNU_SOURCE /* for O_TMPFILE */

#include "io/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#ifdef G_OS_WIN32
#include <gio/gwin32outputstream.h>
#include <windows.h>
#else
#include <gio/gunixoutputstream.h>
#include <unistd.h>
#endif

struct HlReplacement {
    char *path;
    char *temporary; /* beside it */
    bool is_named;   /* the new file is at `temporary` */
    GOutputStream *stream;
};

static bool fail(int number, GError **error)
{
    g_set_error_literal(error, G_IO_ERROR, (int)g_io_error_from_errno(number), g_strerror(number));
    return false;
}

#ifdef G_OS_WIN32

static bool fail_on_windows(GError **error)
{
    int number = (int)GetLastError();
    if (number == ERROR_PATH_NOT_FOUND)
        return fail(ENOENT, error);
    g_autofree char *message = g_win32_error_message(number);
    g_set_error_literal(error, G_IO_ERROR, (int)g_io_error_from_win32_error(number), message);
    return false;
}

static bool set_doomed(HlReplacement *self, bool is_doomed)
{
    FILE_DISPOSITION_INFO disposition = {is_doomed};
    return SetFileInformationByHandle(
        g_win32_output_stream_get_handle(G_WIN32_OUTPUT_STREAM(self->stream)), FileDispositionInfo,
        &disposition, sizeof disposition);
}

/* Windows gives a new file the rights of its folder. It deletes a doomed one when it is closed. */
static bool create(HlReplacement *self, const char *const *inputs, GError **error)
{
    g_autofree wchar_t *name = g_utf8_to_utf16(self->temporary, -1, NULL, NULL, error);
    HANDLE file = name ? CreateFileW(name, GENERIC_WRITE | DELETE, 0, NULL, CREATE_NEW,
                                     FILE_ATTRIBUTE_NORMAL, NULL)
                       : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        return name && fail_on_windows(error);
    self->stream = g_win32_output_stream_new(file, TRUE);
    self->is_named = true;
    set_doomed(self, true);
    return true;
}

static bool settle(HlReplacement *self, GError **error)
{
    set_doomed(self, false);
    return FlushFileBuffers(
               g_win32_output_stream_get_handle(G_WIN32_OUTPUT_STREAM(self->stream))) ||
           fail_on_windows(error);
}

#else

/* What an input lets nobody of its group, or no other user, read, they may not read in the output.
 */
static mode_t restrict_mode(mode_t mode, gid_t group, const char *const *inputs)
{
    for (; inputs && *inputs; inputs++) {
        GStatBuf input;
        if (g_stat(g_str_equal(*inputs, "-") ? "/dev/stdin" : *inputs, &input) != 0 ||
            !S_ISREG(input.st_mode))
            continue;
        if (!(input.st_mode & (input.st_gid == group ? S_IRGRP : S_IROTH)))
            mode &= ~(mode_t)S_IRWXG;
        if (!(input.st_mode & S_IROTH))
            mode &= ~(mode_t)S_IRWXO;
    }
    return mode;
}

static int open_unnamed(const char *path, mode_t mode)
{
#ifdef O_TMPFILE
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)) /* through which it gets its name */
        return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
#endif
    return -1;
}

static bool create(HlReplacement *self, const char *const *inputs, GError **error)
{
    GStatBuf old;
    bool replaces = g_stat(self->path, &old) == 0;
    mode_t mode = replaces ? S_IRUSR | S_IWUSR : restrict_mode(0666, getegid(), inputs);
    int file = open_unnamed(self->path, mode);
    if (file < 0) {
        file = open(self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
        self->is_named = file >= 0;
    }
    if (file < 0)
        return fail(errno, error);
    self->stream = g_unix_output_stream_new(file, TRUE);

    /* Not every file system has owners, and not every user may give a file away. */
    bool has_old_group = replaces && (fchown(file, old.st_uid, old.st_gid) == 0 ||
                                      fchown(file, (uid_t)-1, old.st_gid) == 0);
    struct stat made;
    if (fstat(file, &made) != 0)
        return fail(errno, error);
    mode = !replaces ? made.st_mode : has_old_group ? old.st_mode : old.st_mode & ~(mode_t)S_IRWXG;
    fchmod(file, restrict_mode(mode & 0777, made.st_gid, inputs));
    return true;
}

static bool settle(HlReplacement *self, GError **error)
{
    int file = g_unix_output_stream_get_fd(G_UNIX_OUTPUT_STREAM(self->stream));
    if (g_file_test(self->path, G_FILE_TEST_EXISTS) && g_fsync(file) != 0 && errno != EINVAL)
        return fail(errno, error);
    g_autofree char *open_file = g_strdup_printf("/proc/self/fd/%d", file);
    self->is_named = self->is_named ||
                     linkat(AT_FDCWD, open_file, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) == 0;
    return self->is_named || fail(errno, error);
}

#endif

HlReplacement *hl_replacement_new(const char *path, const char *const *inputs, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && g_access(path, W_OK) != 0) {
        fail(errno, error);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *name = g_strconcat(id, ".partial", NULL);
    g_autoptr(HlReplacement) self = g_new(HlReplacement, 1);
    *self = (HlReplacement){g_strdup(path), g_build_filename(folder, name, NULL)};
    return create(self, inputs, error) ? g_steal_pointer(&self) : NULL;
}

GOutputStream *hl_replacement_get_stream(HlReplacement *self)
{
    return self->stream;
}

bool hl_replacement_commit(HlReplacement *self, GError **error)
{
    if (!settle(self, error) || !g_output_stream_close(self->stream, NULL, error))
        return false;
    if (g_rename(self->temporary, self->path) != 0)
        return fail(errno, error);
    self->is_named = false;
    return true;
}

void hl_replacement_free(HlReplacement *self)
{
    g_clear_object(&self->stream);
    if (self->is_named)
        g_unlink(self->temporary);
    g_free(self->temporary);
    g_free(self->path);
    g_free(self);
}
