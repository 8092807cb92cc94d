/* Writes ETL files for tests and benchmarks. It shares no definitions with the importer.
 *
 * A payload is given as a text of one letter for each argument:
 *     b h w   an int, as 1, 2 or 4 bytes        q p   a uint64_t, as 8 bytes or as a pointer
 *     s t     a string, as 8-bit or UTF-16      z     an int: that many zero bytes
 *     a       Addresses, as pointers            r     an int and a pointer: that many raw bytes
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int pointer_size;     /* 0 means 8 */
    uint32_t buffer_size; /* 0 means 4096 */
    bool is_compressed;
    bool is_merged;
    bool is_unfinished;
    uint32_t clock;         /* 0 means the performance counter, at 10 MHz; cycles run at 2 GHz */
    uint32_t windows_build; /* 0 means 19041 */
    uint32_t n_lost_events;
    int64_t start_seconds; /* since boot; a file spans a minute */
    int64_t boot_seconds;
} EtlLayout;

/* Set these members before writing a record. */
typedef struct {
    int64_t ticks; /* since boot */
    int cpu;
    uint32_t pid; /* of a provider's event */
    uint32_t tid;
    int opcode; /* of such an event too, as are the next two */
    int task;
    uint32_t activity;
    int n_counters; /* values between a kernel header and its payload */
    uint64_t counters[7];

    EtlLayout layout;
    GByteArray *file;
    GByteArray *items;
    GPtrArray *buffers;  /* the open one of each CPU */
    GArray *buffer_ends; /* guint offsets in `file` */
} EtlWriter;

typedef struct {
    const uint64_t *values;
    size_t count;
} Addresses;

#define ADDRESSES(...)                                                                             \
    ((Addresses){(const uint64_t[]){__VA_ARGS__}, G_N_ELEMENTS(((const uint64_t[]){__VA_ARGS__}))})
#define U64(value) ((uint64_t)(value))

enum {
    DISK_GROUP = 0x01,
    MEMORY_GROUP = 0x02,
    PROCESS_GROUP = 0x03,
    FILE_GROUP = 0x04,
    THREAD_GROUP = 0x05,
    TCP_GROUP = 0x06,
    UDP_GROUP = 0x08,
    HARDWARE_GROUP = 0x0b,
    PERFINFO_GROUP = 0x0f,
    HEAP_GROUP = 0x10,
    IMAGE_GROUP = 0x14,
    STACK_GROUP = 0x18
};
enum {
    STARTS = 1,
    ENDS = 2,
    AT_OPENING = 3,
    AT_CLOSING = 4
};

#define IMAGE_ID_GUID "b3e675d7-2554-4f18-830b-2762732560de"
#define SYSTEM_GUID "9b79ee91-b5fd-41c0-a243-4248e266e9d0"
#define DESCRIPTIONS_GUID "bbccf6c1-6cd1-48c4-80ff-839482e37671"
#define RUNTIME_GUID "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"
#define RUNDOWN_GUID "a669021c-c450-4609-a035-5af59af4df18"

EtlWriter *etl_writer_new(const EtlLayout *layout);
void etl_writer_free(EtlWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlWriter, etl_writer_free)

/* Ends every open buffer, and returns the file so far. */
GByteArray *etl_flush(EtlWriter *writer);

void etl_write_kernel(EtlWriter *writer, int group, int opcode, int version, const char *letters,
                      ...);
void etl_write_classic(EtlWriter *writer, const char *guid, int opcode, const char *letters, ...);
void etl_write_event(EtlWriter *writer, const char *guid, int id, int version, const char *letters,
                     ...);

/* An extended item for the next etl_write_event(). */
void etl_add_item(EtlWriter *writer, int type, const char *letters, ...);

void etl_write_process(EtlWriter *writer, int opcode, uint32_t pid, const char *name);
void etl_write_thread(EtlWriter *writer, int opcode, uint32_t pid, uint32_t tid, const char *name);
void etl_write_image(EtlWriter *writer, int opcode, uint32_t pid, uint64_t base, uint64_t size,
                     const char *path);
void etl_write_sample(EtlWriter *writer, uint32_t tid, uint64_t address);
void etl_write_stack(EtlWriter *writer, int64_t event_ticks, uint32_t tid, Addresses addresses);
void etl_write_key_use(EtlWriter *writer, int64_t event_ticks, uint32_t tid, bool is_kernel,
                       uint64_t key);
void etl_write_key_definition(EtlWriter *writer, uint64_t key, Addresses addresses);

/* `opcode` is STARTS or AT_CLOSING. The method is in the CLR's module 1, and its id is its address.
 */
void etl_write_method(EtlWriter *writer, int opcode, uint64_t address, uint32_t size,
                      const char *name);

/* Where the kernel's image starts, for the writer's size of pointer. */
uint64_t etl_get_kernel_base(const EtlWriter *writer);

/* A writer whose rundown has listed the kernel "nt" and process 4000 "app.exe", with its thread 7
 * "main" and its image "app" at 0x10000. Both images are 0x10000 long. Events come from thread 7.
 */
EtlWriter *etl_writer_new_usual(const EtlLayout *layout);
