/* See perf-file.h. The file was written on this machine, and so has its byte order. */
#define _GNU_SOURCE
#include "perf-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_STATUS_TAG UINT64_C(0x78654c48) /* "HLex" */

enum {
    DATA_OFFSET_AT = 40,
    DATA_SIZE_AT = 48, /* it is 0 until perf has finished */
    EVENT_TYPES_OFFSET_AT = 56,
    RECORD_COMM = 3,
    RECORD_SAMPLE = 9,
    MISC_COMM_EXEC = 1 << 13,
    PROBE_BYTES = 1 << 20,
};

static uint64_t read_word(const char *path, off_t offset)
{
    uint64_t word = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    bool is_whole = pread(fd, &word, sizeof word, offset) == sizeof word;
    close(fd);
    return is_whole ? word : 0;
}

bool perf_file_is_finished(const char *path)
{
    return read_word(path, DATA_SIZE_AT) > 0;
}

typedef struct {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
} Header;

/* Up to the first record that has this type and these flags. `visit` may be NULL. */
static bool find_record(const char *path, Header wanted, PerfVisit visit, void *data)
{
    off_t offset = (off_t)read_word(path, DATA_OFFSET_AT);
    uint64_t size = read_word(path, DATA_SIZE_AT);
    FILE *file = offset > 0 ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    bool is_found = false;
    Header header;
    for (off_t end = size ? offset + (off_t)size : G_MAXINT64;
         !is_found && offset < end && fseeko(file, offset, SEEK_SET) == 0 &&
         fread(&header, sizeof header, 1, file) == 1 && header.size >= sizeof header;
         offset += header.size) {
        is_found = header.type == wanted.type && (header.misc & wanted.misc) == wanted.misc;
        uint8_t body[PERF_VISITED_BYTES];
        if (visit && header.type != RECORD_SAMPLE)
            visit(data, header.type,
                  hl_cursor(body,
                            fread(body, 1, MIN(header.size - sizeof header, sizeof body), file)));
    }
    fclose(file);
    return is_found;
}

void perf_file_visit(const char *path, PerfVisit visit, void *data)
{
    find_record(path, (Header){UINT32_MAX}, visit, data);
}

bool perf_file_has_start(const char *path)
{
    return find_record(path, (Header){RECORD_COMM, MISC_COMM_EXEC}, NULL, NULL);
}

bool perf_file_has_sample(const char *path)
{
    return find_record(path, (Header){RECORD_SAMPLE}, NULL, NULL);
}

int perf_file_find_write_error(const char *path)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct stat file = {0};
    struct rlimit limit = {0};
    int code = fstat(fd, &file) == 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 ? 0 : errno;
    if (code == 0 && (rlim_t)file.st_size >= limit.rlim_cur) {
        code = EFBIG;
    } else if (code == 0) {
        /* Going past the limit would raise SIGXFSZ. */
        off_t length = (off_t)MIN(limit.rlim_cur - (rlim_t)file.st_size, (rlim_t)PROBE_BYTES);
        code = posix_fallocate(fd, file.st_size, length);
        if (ftruncate(fd, file.st_size) != 0 && code == 0)
            code = errno;
    }
    close(fd);
    return code;
}

bool perf_file_store_exit_status(const char *path, int32_t status)
{
    uint64_t word = EXIT_STATUS_TAG << 32 | (uint32_t)status;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_written = pwrite(fd, &word, sizeof word, EVENT_TYPES_OFFSET_AT) == sizeof word;
    return close(fd) == 0 && is_written;
}
