/* See sleepers.h. The layouts are those of perf_event_open(2), and the files those of proc(5). */
#define _GNU_SOURCE
#include "sleepers.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    RECORD_SAMPLE = 9,
    RECORD_ATTRIBUTE = 64,
    MISC_USER = 2,
    TYPE_SOFTWARE = 1,
    CONTEXT_SWITCHES = 3,
    REGISTERS_AT = 80, /* in an attribute */
    ABI_64 = 2,
    MOST_STACK_BYTES = 60 << 10, /* which leave room for the rest of a record */
    MOST_THREADS = 2000,

#ifdef __aarch64__
    STACK_REGISTER = 31,
#else
    STACK_REGISTER = 7,
#endif
    CODE_REGISTER = STACK_REGISTER + 1,
};

/* The bits of an attribute's sample_type. */
enum {
    IP,
    TID,
    TIME,
    ADDRESS,
    CALLCHAIN = 5,
    ID,
    CPU,
    PERIOD,
    STREAM_ID,
    RAW,
    REGISTERS = 12,
    STACK,
    DATA_SOURCE = 15,
    IDENTIFIER,
};

#define CONTEXT_USER ((uint64_t)-512)

typedef struct {
    int tid;
    char *switches;  /* its counts of them, as text */
    int64_t time_ns; /* at which it is still to be written, or 0 */
    uint64_t stack_pointer;
    uint64_t address; /* 0 if this user may not see it */
    GBytes *stack;
} Sleeper;

struct PerfSleepers {
    int pid;
    int stack_bytes;
    GMutex lock; /* guards the members below */
    GArray *all; /* Sleeper; NULL before the first look */
    bool is_due;
    uint64_t sample_type; /* 0 until it is known */
    uint64_t registers;
    uint64_t id;
};

static void sleeper_clear(void *data)
{
    g_free(((Sleeper *)data)->switches);
    g_bytes_unref(((Sleeper *)data)->stack);
}

PerfSleepers *perf_sleepers_new(int pid, int stack_bytes)
{
    PerfSleepers *self = g_new(PerfSleepers, 1);
    *self = (PerfSleepers){pid, MIN(stack_bytes, MOST_STACK_BYTES)};
    g_mutex_init(&self->lock);
    return self;
}

void perf_sleepers_free(PerfSleepers *self)
{
    g_clear_pointer(&self->all, g_array_unref);
    g_mutex_clear(&self->lock);
    g_free(self);
}

/* --- Looking --- */

static char *read_file(int pid, int tid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", pid, tid, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* NULL unless the thread is blocked. */
static char *read_switches(int pid, int tid)
{
    g_autofree char *status = read_file(pid, tid, "status");
    const char *state = status ? strstr(status, "\nState:\t") : NULL;
    if (!state || !strchr("SDT", state[strlen("\nState:\t")]))
        return NULL;
    return g_strdup(strstr(state, "\nvoluntary_ctxt_switches"));
}

static bool has_slept_on(const PerfSleepers *self, const Sleeper *sleeper)
{
    g_autofree char *switches = read_switches(self->pid, sleeper->tid);
    return switches && g_str_equal(switches, sleeper->switches);
}

/* The file ends with the stack pointer and the address. */
static void read_stack(const PerfSleepers *self, Sleeper *sleeper, int memory)
{
    g_autofree char *text = read_file(self->pid, sleeper->tid, "syscall");
    g_auto(GStrv) words = g_strsplit(text ? text : "", " ", -1);
    guint count = g_strv_length(words);
    if (count < 3)
        return;
    sleeper->stack_pointer = g_ascii_strtoull(words[count - 2], NULL, 16);
    sleeper->address = g_ascii_strtoull(words[count - 1], NULL, 16);
    g_autofree void *bytes = g_malloc((size_t)self->stack_bytes);
    ssize_t got = pread(memory, bytes, (size_t)self->stack_bytes, (off_t)sleeper->stack_pointer);
    sleeper->stack = g_bytes_new(bytes, (size_t)MAX(got, 0) / 8 * 8);
}

static GArray *list_sleepers(const PerfSleepers *self)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Sleeper));
    g_array_set_clear_func(all, sleeper_clear);
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", self->pid);
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", self->pid);
    g_autoptr(GDir) listing = g_dir_open(tasks, 0, NULL);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    for (const char *name;
         listing && all->len < MOST_THREADS && (name = g_dir_read_name(listing));) {
        Sleeper sleeper = {(int)g_ascii_strtoll(name, NULL, 10)};
        if (!(sleeper.switches = read_switches(self->pid, sleeper.tid)))
            continue;
        read_stack(self, &sleeper, memory);
        g_array_append_val(all, sleeper);
    }
    if (memory >= 0)
        close(memory);
    return all;
}

void perf_sleepers_look(PerfSleepers *self)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    self->all = self->all ? self->all : list_sleepers(self);
    int64_t now_ns = g_get_monotonic_time() * 1000;
    for (guint i = 0; i < self->all->len; i++) {
        Sleeper *sleeper = &g_array_index(self->all, Sleeper, i);
        if (has_slept_on(self, sleeper))
            sleeper->time_ns = now_ns;
    }
    self->is_due = true;
}

/* --- Writing --- */

void perf_sleepers_note_record(PerfSleepers *self, uint32_t type, HlCursor body)
{
    HlCursor fields = body;
    if (type != RECORD_ATTRIBUTE || hl_cursor_u32(&fields) != TYPE_SOFTWARE)
        return;
    uint32_t size = hl_cursor_u32(&fields);
    if (hl_cursor_u64(&fields) != CONTEXT_SWITCHES || size < REGISTERS_AT + sizeof(uint64_t))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    hl_cursor_u64(&fields); /* the period */
    hl_cursor_take(&body, REGISTERS_AT);
    self->registers = hl_cursor_u64(&body);
    hl_cursor_take(&body, size - REGISTERS_AT - sizeof(uint64_t));
    self->id = hl_cursor_u64(&body);
    self->sample_type = body.failed ? 0 : hl_cursor_u64(&fields);
}

static void put(GByteArray *out, uint64_t word)
{
    g_byte_array_append(out, (const void *)&word, sizeof word);
}

static void put_pair(GByteArray *out, uint32_t first, uint32_t second)
{
    g_byte_array_append(out, (const void *)(uint32_t[]){first, second}, 2 * sizeof first);
}

static void put_registers(const PerfSleepers *self, const Sleeper *sleeper, GByteArray *out)
{
    put(out, sleeper->address ? ABI_64 : 0);
    for (int number = 0; sleeper->address && number < 64; number++) {
        if (self->registers >> number & 1)
            put(out, number == STACK_REGISTER  ? sleeper->stack_pointer
                     : number == CODE_REGISTER ? sleeper->address
                                               : 0);
    }
}

static void put_field(const PerfSleepers *self, const Sleeper *sleeper, int field, GByteArray *out)
{
    gsize size = 0;
    const void *stack = sleeper->stack ? g_bytes_get_data(sleeper->stack, &size) : NULL;
    if (field == TID) {
        put_pair(out, (uint32_t)self->pid, (uint32_t)sleeper->tid);
    } else if (field == CPU) {
        put_pair(out, UINT32_MAX, 0);
    } else if (field == RAW) {
        put_pair(out, sizeof(uint32_t), 0);
    } else if (field == REGISTERS) {
        put_registers(self, sleeper, out);
    } else if (field == CALLCHAIN && sleeper->address && !(self->sample_type >> STACK & 1)) {
        put(out, 2);
        put(out, CONTEXT_USER);
        put(out, sleeper->address);
    } else if (field == STACK && size > 0) {
        put(out, size);
        put(g_byte_array_append(out, stack, (guint)size), size);
    } else {
        put(out, field == IP                          ? sleeper->address
                 : field == TIME                      ? (uint64_t)sleeper->time_ns
                 : field == ID || field == IDENTIFIER ? self->id
                                                      : 0);
    }
}

static void put_sample(const PerfSleepers *self, const Sleeper *sleeper, GByteArray *out)
{
    static const int in_order[] = {IDENTIFIER, IP,        TID,   TIME,       ADDRESS,
                                   ID,         STREAM_ID, CPU,   PERIOD,     CALLCHAIN,
                                   RAW,        REGISTERS, STACK, DATA_SOURCE};
    guint start = out->len;
    put(out, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(in_order); i++) {
        if (self->sample_type >> in_order[i] & 1)
            put_field(self, sleeper, in_order[i], out);
    }
    const struct {
        uint32_t type;
        uint16_t misc;
        uint16_t size;
    } header = {RECORD_SAMPLE, MISC_USER, (uint16_t)(out->len - start)};
    memcpy(out->data + start, &header, sizeof header);
}

void perf_sleepers_write(PerfSleepers *self, GByteArray *records)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (guint i = 0; self->is_due && self->sample_type && i < self->all->len; i++) {
        Sleeper *sleeper = &g_array_index(self->all, Sleeper, i);
        if (sleeper->time_ns)
            put_sample(self, sleeper, records);
        sleeper->time_ns = 0;
    }
    self->is_due &= !self->sample_type;
}
