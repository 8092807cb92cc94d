/* See java.h. No record announces such a file, so it is looked for whenever a process loads a JVM.
 * Without it, the JVM's perf-PID.map may still name the compiled methods. */
#include "java.h"

#include "java-list.h"
#include "side-files.h"

#include <glib/gi18n-lib.h>

#define AGENT_DUE_NS INT64_C(10000000000) /* after the JVM has started */
#define LISTING_NS INT64_C(500000000)     /* code has been listed when it has run for this long */

enum {
    WINDOW_BYTES = 256 << 10,
};

typedef struct {
    PerfChange file; /* the JVM's mapping, with the list's path */
    HlProcessId process;
    PerfJavaCode *code; /* NULL for a file that has no list */
    uint64_t offset;    /* of the next record; 0 before the magic has been read */
    bool has_caught_up;
    bool is_done;
    int64_t ready_ns;
} Jvm;

struct PerfJava {
    const PerfRecording *recording;
    const PerfSurvey *survey;
    PerfTasks *tasks;
    HlBuilder *builder;
    GHashTable *jvms;    /* by process */
    const char *damaged; /* the path of such a list, or NULL */
};

static void jvm_free(void *data)
{
    Jvm *jvm = data;
    g_clear_pointer(&jvm->code, perf_java_code_free);
    g_free(jvm);
}

PerfJava *perf_java_new(const PerfRecording *recording, const PerfSurvey *survey, PerfTasks *tasks,
                        HlBuilder *builder)
{
    PerfJava *self = g_new(PerfJava, 1);
    *self = (PerfJava){recording, survey, tasks, builder,
                       g_hash_table_new_full(NULL, NULL, NULL, jvm_free)};
    return self;
}

void perf_java_free(PerfJava *self)
{
    g_hash_table_unref(self->jvms);
    g_free(self);
}

static const Jvm *find_jvm(const PerfJava *self, HlProcessId process)
{
    return g_hash_table_size(self->jvms) > 0
               ? g_hash_table_lookup(self->jvms, GUINT_TO_POINTER(process))
               : NULL;
}

/* A JVM that ran before the recording has no time, and no agent. If perf has lost the mapping of a
 * JVM, that of the agent serves. */
void perf_java_note_mapping(PerfJava *self, const PerfChange *mapping)
{
    bool is_jvm = hl_runtime_find(mapping->name) == HL_RUNTIME_JAVA ||
                  g_str_has_suffix(mapping->name, "/" JAVA_AGENT_NAME);
    if (mapping->time_ns <= 0 || !is_jvm ||
        !perf_events_get(self->recording->events, 0)->has_monotonic_times)
        return;
    HlProcessId process = perf_tasks_find_process(self->tasks, mapping->pid, mapping->time_ns);
    if (find_jvm(self, process))
        return;
    g_autofree char *path = g_strdup_printf(JAVA_LIST_PATH, mapping->pid);
    Jvm jvm = {*mapping, process,
               perf_java_code_new(self->builder, process, self->recording->architecture)};
    jvm.file.name = g_string_chunk_insert_const(self->survey->changes.strings, path);
    g_hash_table_insert(self->jvms, GUINT_TO_POINTER(process), g_memdup2(&jvm, sizeof jvm));
}

/* Whether the file is this JVM's, and not that of an earlier process with its id. */
static bool read_magic(Jvm *jvm, HlSource *source)
{
    uint8_t start[sizeof JAVA_LIST_MAGIC + JAVA_LIST_HEADER_BYTES];
    HlCursor time = hl_cursor(start + sizeof start - sizeof(uint64_t), sizeof(uint64_t));
    if (hl_source_read(source, 0, start, sizeof start, NULL) == sizeof start &&
        memcmp(start, JAVA_LIST_MAGIC, sizeof JAVA_LIST_MAGIC) == 0 &&
        hl_cursor_u64(&time) >= (uint64_t)jvm->file.time_ns)
        jvm->offset = sizeof JAVA_LIST_MAGIC;
    return jvm->offset > 0;
}

/* Takes the records that are whole. Returns false at a damaged one. */
static bool read_records(Jvm *jvm, HlSource *source)
{
    uint64_t end = (uint64_t)MAX(hl_source_measure(source, NULL), 0);
    for (uint64_t wanted = JAVA_LIST_HEADER_BYTES; jvm->offset + wanted <= end;) {
        size_t room = (size_t)MIN(MAX(wanted, WINDOW_BYTES), end - jvm->offset);
        g_autofree uint8_t *bytes = g_malloc(room);
        if (hl_source_read(source, jvm->offset, bytes, room, NULL) != (int64_t)room)
            return false;
        HlCursor window = hl_cursor(bytes, room);
        for (wanted = JAVA_LIST_HEADER_BYTES; window.left >= JAVA_LIST_HEADER_BYTES;) {
            uint32_t type = hl_cursor_u32(&window);
            uint32_t size = hl_cursor_u32(&window);
            uint64_t time_ns = hl_cursor_u64(&window);
            if (size < JAVA_LIST_HEADER_BYTES || size > HL_MAX_BODY_BYTES || time_ns > INT64_MAX)
                return false;
            HlCursor body = hl_cursor_slice(&window, size - JAVA_LIST_HEADER_BYTES);
            if (window.failed) {
                wanted = size;
                break;
            }
            if (!perf_java_code_add(jvm->code, type, (int64_t)time_ns, body))
                return false;
            jvm->has_caught_up |= type == JAVA_LIST_CAUGHT_UP;
            jvm->offset += size;
        }
    }
    return true;
}

static int64_t get_end(const PerfJava *self, const Jvm *jvm)
{
    const HlProcess *process = hl_builder_get_process(self->builder, jvm->process);
    return process ? process->lifetime.end_ns : HL_TIME_MAX;
}

static void read_list(PerfJava *self, Jvm *jvm, bool is_last)
{
    int64_t now_ns = g_get_monotonic_time() * 1000;
    g_autoptr(HlSource) source =
        perf_side_file_open(&jvm->file, self->survey, self->builder, &(bool){false});
    if (source && (jvm->offset > 0 || read_magic(jvm, source)) && !read_records(jvm, source)) {
        self->damaged = jvm->file.name;
        is_last = true;
    }
    bool is_overdue = now_ns - AGENT_DUE_NS > jvm->file.time_ns;
    jvm->is_done = is_last || get_end(self, jvm) < now_ns - LISTING_NS;
    jvm->ready_ns = jvm->is_done                       ? HL_TIME_MAX
                    : jvm->has_caught_up || is_overdue ? now_ns - LISTING_NS
                                                       : jvm->file.time_ns;
    if (!self->recording->is_live && jvm->offset == 0) /* else samples may wait, with hints */
        g_clear_pointer(&jvm->code, perf_java_code_free);
}

/* A build starts hundreds of JVMs, so each is let go when its last sample has passed. */
void perf_java_read(PerfJava *self, int64_t last_ns)
{
    GHashTableIter jvms;
    g_hash_table_iter_init(&jvms, self->jvms);
    for (void *data; g_hash_table_iter_next(&jvms, NULL, &data);) {
        Jvm *jvm = data;
        if (!jvm->is_done)
            read_list(self, jvm, last_ns == HL_TIME_MAX);
        else if (last_ns != HL_TIME_MAX && last_ns > LISTING_NS &&
                 get_end(self, jvm) < last_ns - LISTING_NS)
            g_hash_table_iter_remove(&jvms);
    }
}

PerfJavaCode *perf_java_get_code(const PerfJava *self, HlProcessId process)
{
    const Jvm *jvm = find_jvm(self, process);
    return jvm ? jvm->code : NULL;
}

int64_t perf_java_get_ready_time(const PerfJava *self, HlProcessId process)
{
    const Jvm *jvm = find_jvm(self, process);
    return jvm ? jvm->ready_ns : HL_TIME_MAX;
}

void perf_java_explain(const PerfJava *self)
{
    if (!self->damaged)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("%s could not be read to its end, so some functions may have no name."), self->damaged);
    hl_builder_add_note(self->builder,
                        &(HlNote){sizeof(HlNote), "jitdump", _("A list of JIT code is damaged"),
                                  cause,
                                  _("Let the program exit by itself, or copy the file again.")});
}
