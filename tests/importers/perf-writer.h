/* Writes perf.data files for tests. It shares no code and no constants with the importer. */
#pragma once

#include "support.h"

enum {
    HAS_IP = 1 << 0,
    HAS_TID = 1 << 1,
    HAS_TIME = 1 << 2,
    HAS_ADDR = 1 << 3,
    HAS_READ = 1 << 4,
    HAS_CHAIN = 1 << 5,
    HAS_ID = 1 << 6,
    HAS_CPU = 1 << 7,
    HAS_PERIOD = 1 << 8,
    HAS_STREAM_ID = 1 << 9,
    HAS_RAW = 1 << 10,
    HAS_BRANCHES = 1 << 11,
    HAS_REGISTERS = 1 << 12,
    HAS_STACK_COPY = 1 << 13,
    HAS_IDENTIFIER = 1 << 16,
    USUAL_FIELDS = HAS_IP | HAS_TID | HAS_TIME | HAS_CHAIN | HAS_PERIOD,

    READS_TIMES = 3,
    READS_ID = 4,
    READS_GROUP = 8,
    READS_LOST = 16,

    INHERITS = 1 << 1,
    BY_FREQUENCY = 1 << 10,
    IS_PRECISE = 1 << 16,
    HAS_TRAILERS = 1 << 18,
    IS_MONOTONIC = 1 << 25,
    WRITES_BACKWARD = 1 << 27,

    IN_KERNEL = 1,
    IN_USER = 2,
    IN_HYPERVISOR = 3,
    IN_GUEST_KERNEL = 4,
    IN_GUEST = 5,
    MISC_13 = 1 << 13, /* an exec, a data mapping or a made-up fork */
};

#define KERNEL_CHAIN ((uint64_t)-128)
#define USER_CHAIN ((uint64_t)-512)
#define DEFERRED_CHAIN ((uint64_t)-640)
#define GUEST_KERNEL_CHAIN ((uint64_t)-2176)
#define GUEST_CHAIN ((uint64_t)-2560)

typedef struct {
    const uint64_t *at;
    size_t count;
} Words;

#define WORDS(...)                                                                                 \
    ((Words){(const uint64_t[]){__VA_ARGS__}, G_N_ELEMENTS(((const uint64_t[]){__VA_ARGS__}))})

typedef struct {
    const char *label;
    bool is_pipe;
    bool big_endian;
    bool is_32_bit;
    uint32_t compression; /* the type of the compressed records, or 0 */
    size_t attribute_size;
} Layout;

/* The event with index N has the ids 100 + 10 N and 101 + 10 N. */
typedef struct {
    uint64_t type;
    uint64_t config;
    uint64_t period;
    uint64_t fields;
    uint64_t read_format;
    uint64_t flags;
    uint64_t branch_type;
    uint16_t max_stack;
    const char *name;
    uint64_t registers; /* a bit for each that is sampled; 0 means three */
} Event;

typedef struct {
    unsigned event;
    int pid;
    int tid; /* 0 means the pid */
    uint64_t time;
    uint16_t mode; /* 0 means IN_USER */
    uint64_t ip;
    uint32_t cpu;
    uint64_t period; /* 0 means 1 */
    Words counts;    /* pairs of a value and an id */
    Words chain;
    size_t stack_bytes; /* how much of the copy is filled */
    Words registers;    /* if there are any, the copy is `stack` */
    Words stack;
    const GByteArray *raw; /* or NULL */
} Sample;

typedef struct {
    int64_t pid;
    uint64_t time;
    uint64_t start;
    uint64_t length;
    uint64_t offset;
    const char *path;
    uint64_t inode;       /* either of these makes it an MMAP2 */
    const char *build_id; /* in hex */
    uint32_t protection;  /* bits besides those for reading and running */
    uint16_t misc;        /* the mode follows from the pid unless it is here */
} Mapping;

typedef struct Writer Writer;

/* Runs `test` once for each layout, which it gets as its argument. */
void writer_add_test(const char *path, GTestDataFunc test);

Writer *writer_new(const Layout *layout);
void writer_free(Writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)

/* A writer with one cpu-clock event that has the usual fields, and "/bin/app" at 0x1000 to 0x9000
 * in process 7, which is named "app". */
Writer *writer_new_usual(const Layout *layout);
void writer_start_app(Writer *writer);

void writer_event(Writer *writer, Event event);

/* The event whose trailer the next records have. */
void writer_use_event(Writer *writer, unsigned event);

void writer_sample(Writer *writer, Sample sample);
void writer_map(Writer *writer, Mapping mapping);
void writer_name(Writer *writer, int pid, int tid, uint64_t time, uint16_t misc, const char *name);
void writer_fork(Writer *writer, int pid, int tid, int parent, uint64_t time, uint16_t misc);
void writer_exit(Writer *writer, int pid, int tid, uint64_t time);
void writer_kernel_symbol(Writer *writer, uint64_t time, uint64_t start, uint32_t length,
                          bool is_removal, const char *name);

void writer_switch(Writer *writer, int pid, uint64_t time, bool is_out);

/* Any record that is made of words. Types below 64 get a trailer. */
void writer_record(Writer *writer, uint32_t type, int pid, uint64_t time, Words words);

/* Bytes among the records, with no header. */
void writer_bytes(Writer *writer, const void *bytes, size_t length);

/* With `states_length`, the id's length is given; without, it is padded to 20 bytes. */
void writer_build_id(Writer *writer, uint16_t mode, const char *path, const char *hex,
                     bool states_length);
void writer_architecture(Writer *writer, const char *machine);
void writer_text_feature(Writer *writer, unsigned feature, const char *text);
void writer_arguments(Writer *writer, const char *const *arguments);
void writer_wall_clock(Writer *writer, uint64_t wall_ns, uint64_t own_ns);
void writer_empty_feature(Writer *writer, unsigned feature);

/* Appends to a feature. In a pipe, tracing data (1) follows a record of its own. */
void writer_feature(Writer *writer, unsigned feature, const GByteArray *content);

/* For the contents of features and other files. */
void bytes_add_number(GByteArray *bytes, uint64_t value, size_t size, bool big_endian);
void bytes_add_string(GByteArray *bytes, const char *text); /* with its NUL */

/* Damages a few of the bytes from `start` to `end`. */
void bytes_mutate(GRand *random, uint8_t *bytes, size_t start, size_t end);

/* The file. If `sample_ends` is not NULL, it gets the offset after each sample as a size_t; the
 * layout must then have no compression. */
GByteArray *writer_finish(Writer *writer, GArray *sample_ends);

/* Loads the file, which must open. */
HlProfile *writer_load(Writer *writer);
