/* Makes a process of each JVM, and finds its threads again in each chunk. */
#include "import.h"

#include <hotloupe/format.h>

typedef struct {
    HlRowKey key; /* the process, the system's id and Java's */
    HlThreadId id;
} Thread;

static void choose_jvm(JfrImport *import, int64_t pid, uint64_t started)
{
    JfrJvm *jvm = import->jvm = hl_keyed_table_ensure(
        import->jvms_by_start, HL_ROW_KEY((uint64_t)pid, started), sizeof *jvm);
    if (jvm->collections)
        return;
    jvm->process = hl_builder_add_process(import->builder, pid, import->chunk.time.start_ns);
    hl_builder_name_process(import->builder, jvm->process, "java");
    jvm->time = (HlTimeRange){import->chunk.time.start_ns, import->chunk.time.start_ns};
    jvm->allocated = g_array_new(FALSE, FALSE, sizeof(JfrAllocation));
    jvm->sampled = g_array_new(FALSE, FALSE, sizeof(JfrAllocation));
    jvm->collections = hl_keyed_table_new(jfr_collection_clear);
    jvm->collector = jvm->unknown_thread = jvm->heap = HL_NONE;
    g_ptr_array_add(import->jvms, jvm);
}

void jfr_jvm_clear(void *jvm)
{
    g_array_unref(((JfrJvm *)jvm)->allocated);
    g_array_unref(((JfrJvm *)jvm)->sampled);
    g_hash_table_unref(((JfrJvm *)jvm)->collections);
}

void jfr_take_jvm(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    int64_t pid = jfr_get_amount(event, JFR_PID);
    choose_jvm(import, pid ? pid : -1, jfr_get_number(event, JFR_JVM_START));

    /* The first argument is the main class, or the jar. */
    g_autofree char *arguments = jfr_dup_text(&import->chunk, event, JFR_ARGUMENTS);
    g_autofree char *program = g_strndup(arguments, strcspn(arguments, " "));
    if (*hl_path_get_last_part(program)) {
        hl_builder_name_process(import->builder, import->jvm->process,
                                hl_path_get_last_part(program));
        hl_builder_set_command_line(import->builder, import->jvm->process, arguments);
    }
}

void jfr_enter_chunk(JfrImport *import)
{
    const JfrChunk *chunk = &import->chunk;
    if (!import->jvm)
        choose_jvm(import, -1, 0);
    HlTimeRange *time = &import->jvm->time;
    time->start_ns = MIN(time->start_ns, chunk->time.start_ns);
    hl_builder_include_time(import->builder, chunk->time.start_ns);
    /* What a chunk has lost must not look like time in which nothing happened. */
    if (!chunk->is_cut) {
        time->end_ns = MAX(time->end_ns, chunk->time.end_ns);
        hl_builder_include_time(import->builder, chunk->time.end_ns);
    }
}

static HlThreadId add_thread(JfrImport *import, const JfrJvm *jvm, int64_t tid, const char *name)
{
    HlThreadId thread = hl_builder_add_thread(import->builder, jvm->process, tid, HL_TIME_MIN);
    hl_builder_name_thread(import->builder, thread, name);
    return thread;
}

HlThreadId jfr_get_collector(JfrImport *import, JfrJvm *jvm)
{
    if (jvm->collector == HL_NONE)
        jvm->collector = add_thread(import, jvm, -1, "GC");
    return jvm->collector;
}

/* A virtual thread has only Java's id, and one of the JVM's own only the system's. */
static HlThreadId find_thread(JfrImport *import, const JfrRecord *record)
{
    int64_t tid = jfr_get_amount(record, JFR_OS_ID);
    HlRowKey key =
        HL_ROW_KEY(import->jvm->process, (uint64_t)tid, jfr_get_number(record, JFR_JAVA_ID));
    Thread *thread = hl_keyed_table_find(import->threads, key);
    if (!thread) {
        g_autofree char *java_name = jfr_dup_text(&import->chunk, record, JFR_JAVA_NAME);
        g_autofree char *os_name = jfr_dup_text(&import->chunk, record, JFR_OS_NAME);
        thread = hl_keyed_table_ensure(import->threads, key, sizeof *thread);
        thread->id =
            add_thread(import, import->jvm, tid ? tid : -1, *java_name ? java_name : os_name);
    }
    return thread->id;
}

HlThreadId jfr_get_thread(JfrImport *import, const JfrRecord *event, JfrRole role)
{
    JfrConstant *constant = jfr_find_constant(&import->chunk, event, role);
    if (constant && constant->made_as == JFR_THREAD)
        return constant->made;
    JfrRecord record;
    if (constant && jfr_open_constant(&import->chunk, constant, &record)) {
        constant->made_as = JFR_THREAD;
        return constant->made = find_thread(import, &record);
    }
    if (import->jvm->unknown_thread == HL_NONE)
        import->jvm->unknown_thread = add_thread(import, import->jvm, -1, "");
    return import->jvm->unknown_thread;
}
