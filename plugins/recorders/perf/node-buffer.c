/* See node-buffer.h. glibc's FILE is public and the same in all its versions. Node opens the
 * jitdump as it starts, so that FILE lies near the start of its heap. The files are those of
 * proc(5), which a process may read of its own descendants. */
#define _GNU_SOURCE
#include "node-buffer.h"

#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __GLIBC__

enum {
    FILE_MAGIC = 0xfbad, /* the upper half of its flags */
    MALLOC_ALIGNMENT = 16,
    WINDOW_BYTES = 256 << 10,
    MOST_SEARCHED_BYTES = 32 << 20,
    MOST_BUFFER_BYTES = 16 << 20,
};

typedef struct _IO_FILE Stream; // NOLINT(bugprone-reserved-identifier)

/* The number that the first group of `pattern` matches in one of the process's files, or -1. */
static int64_t find_number(int pid, const char *name, const char *pattern, guint base)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *text = NULL;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_regex_match(regex, text, 0, &match))
        return -1;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return g_ascii_strtoll(digits, NULL, base);
}

/* The process's descriptor for it, or -1. */
static int find_dump(int pid)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_autofree char *ending = g_strdup_printf("/jit-%d.dump", pid);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *link = g_build_filename(folder, name, NULL);
        g_autofree char *path = g_file_read_link(link, NULL);
        if (path && g_str_has_suffix(path, ending) && g_file_test(link, G_FILE_TEST_IS_REGULAR))
            return (int)g_ascii_strtoll(name, NULL, 10);
    }
    return -1;
}

/* A buffer that is full is being written out at this moment. */
static bool has_unwritten_bytes(const Stream *stream, int fd)
{
    uintptr_t start = (uintptr_t)stream->_IO_buf_base;
    uintptr_t used = (uintptr_t)stream->_IO_write_ptr - start;
    uintptr_t room = (uintptr_t)stream->_IO_buf_end - start;
    return (unsigned)stream->_flags >> 16 == FILE_MAGIC && stream->_fileno == fd &&
           stream->_IO_write_base == stream->_IO_buf_base && used > 0 && used < room &&
           room <= MOST_BUFFER_BYTES;
}

/* Returns its address, or -1. */
static int64_t find_stream(int pid, int memory, int fd)
{
    int64_t heap = find_number(pid, "maps", "^([0-9a-f]+)-.* \\[heap\\]$", 16);
    g_autofree uint8_t *window = g_malloc(WINDOW_BYTES + sizeof(Stream));
    for (int64_t start = heap; heap > 0 && start - heap < MOST_SEARCHED_BYTES;
         start += WINDOW_BYTES) {
        ssize_t got = pread(memory, window, WINDOW_BYTES + sizeof(Stream), start);
        for (ssize_t at = 0; at + (ssize_t)sizeof(Stream) <= got; at += MALLOC_ALIGNMENT) {
            if (has_unwritten_bytes((const void *)(window + at), fd))
                return start + at;
        }
        if (got < WINDOW_BYTES)
            break;
    }
    return -1;
}

static int64_t find_position(int pid, int fd)
{
    g_autofree char *name = g_strdup_printf("fdinfo/%d", fd);
    return find_number(pid, name, "^pos:\\s*([0-9]+)", 10);
}

/* The process runs on. While its position in the file stays, its buffer only grows. */
static void copy_buffer(int pid, int memory, int fd, int64_t address)
{
    int64_t position = find_position(pid, fd);
    _Alignas(Stream) uint8_t copy[sizeof(Stream)];
    const Stream *stream = (const void *)copy;
    if (position < 0 || pread(memory, copy, sizeof copy, address) != sizeof copy ||
        !has_unwritten_bytes(stream, fd))
        return;
    size_t size = (uintptr_t)stream->_IO_write_ptr - (uintptr_t)stream->_IO_write_base;
    g_autofree void *bytes = g_malloc(size);
    if (pread(memory, bytes, size, (off_t)(uintptr_t)stream->_IO_write_base) != (ssize_t)size ||
        find_position(pid, fd) != position)
        return;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", pid, fd);
    int dump = open(path, O_WRONLY | O_CLOEXEC);
    if (dump < 0)
        return;
    G_GNUC_UNUSED ssize_t written = pwrite(dump, bytes, size, position);
    close(dump);
}

void node_buffer_rescue(int pid)
{
    int fd = find_dump(pid);
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", pid);
    int memory = fd >= 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (memory < 0)
        return;
    int64_t address = find_stream(pid, memory, fd);
    if (address > 0)
        copy_buffer(pid, memory, fd, address);
    close(memory);
}

#else

void node_buffer_rescue(int pid)
{
}

#endif
