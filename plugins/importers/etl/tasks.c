/* See tasks.h. What is known only from a rundown or from its end has existed from the start. */
#include "tasks.h"

enum {
    SID_REVISION = 1,
    THREAD_POINTERS = 7,   /* the ends of two stacks, the affinity, the start address and the TEB */
    THREAD_TAIL_BYTES = 8, /* a service tag, three priorities and flags */
};

HlProcessId etl_ensure_process(HlBuilder *builder, int64_t pid, int64_t time_ns)
{
    HlProcessId process = hl_builder_find_process(builder, pid, time_ns);
    return process != HL_NONE ? process : hl_builder_add_process(builder, pid, HL_TIME_MIN);
}

HlThreadId etl_ensure_thread(HlBuilder *builder, int64_t pid, uint32_t tid, int64_t time_ns)
{
    HlThreadId thread = hl_builder_find_thread(builder, tid, time_ns);
    if (thread != HL_NONE)
        return thread;
    return hl_builder_add_thread(builder, etl_ensure_process(builder, pid, time_ns), tid,
                                 HL_TIME_MIN);
}

HlThreadId etl_ensure_writer(HlBuilder *builder, const EtlRecord *record, int64_t time_ns)
{
    HlThreadId thread = etl_ensure_thread(builder, record->pid, record->tid, time_ns);
    const HlThread *row = hl_builder_get_thread(builder, thread);
    if (!row)
        return thread;
    /* A listed thread that still runs can write for another process, to which it is attached. */
    const HlProcess *process = hl_builder_get_process(builder, row->process);
    bool is_listed_and_alive = *process->name && time_ns <= row->lifetime.end_ns;
    if (process->pid == record->pid || is_listed_and_alive || record->tid == ETL_IDLE_THREAD)
        return thread;
    return hl_builder_add_thread(builder, etl_ensure_process(builder, record->pid, time_ns),
                                 record->tid, time_ns);
}

void etl_find_task(HlBuilder *builder, EtlSubject subject, int64_t time_ns, HlProcessId *process,
                   HlThreadId *thread)
{
    int64_t pid = subject.pid == ETL_NOBODY ? -1 : (int64_t)subject.pid;
    *thread =
        subject.tid == ETL_NOBODY ? HL_NONE : etl_ensure_thread(builder, pid, subject.tid, time_ns);
    const HlThread *row = hl_builder_get_thread(builder, *thread);
    /* What is about one process may have been written by a thread of another. */
    if (row && pid >= 0 && hl_builder_get_process(builder, row->process)->pid != pid)
        *thread = HL_NONE;
    *process = *thread == HL_NONE && pid >= 0 ? etl_ensure_process(builder, pid, time_ns) : HL_NONE;
}

/* Two pointers and a SID, or else four zeros. The pointers can be zero as well. */
static void skip_user(HlCursor *payload, size_t pointer_size)
{
    size_t sid_at = 2 * pointer_size;
    bool has_sid = payload->left > sid_at &&
                   (etl_u32_at(payload->at, 0) != 0 || payload->at[sid_at] == SID_REVISION);
    if (!has_sid) {
        hl_cursor_u32(payload);
        return;
    }
    hl_cursor_take(payload, sid_at + 1);
    uint8_t n_parts = hl_cursor_u8(payload);
    hl_cursor_take(payload, ETL_SID_AUTHORITY_BYTES + n_parts * sizeof(uint32_t));
}

static void apply_process(void *data, EtlRecord *record, int64_t time_ns)
{
    HlBuilder *builder = data;
    HlCursor *payload = &record->payload;
    win_read_pointer(payload, record->pointer_size); /* the kernel's object */
    uint32_t pid = hl_cursor_u32(payload);
    uint32_t parent_pid = hl_cursor_u32(payload);
    hl_cursor_take(payload, 2 * sizeof(uint32_t)); /* the logon and the exit status */
    if (record->version >= 3)
        win_read_pointer(payload, record->pointer_size); /* the page directory */
    if (record->version >= 4)
        hl_cursor_u32(payload); /* flags */
    skip_user(payload, record->pointer_size);
    const char *name = hl_cursor_string(payload);
    g_autofree char *command_line = payload->left > 0 ? win_read_text(payload) : NULL;
    if (payload->failed)
        return;

    HlProcessId process = record->phase == ETL_BEGINS
                              ? hl_builder_add_process(builder, pid, time_ns)
                              : etl_ensure_process(builder, pid, time_ns);
    const HlProcess *row = hl_builder_get_process(builder, process);
    if (row && row->parent_pid < 0 && parent_pid != pid)
        hl_builder_set_parent(builder, process, parent_pid);
    if (row && !*row->name)
        hl_builder_name_process(builder, process, name);
    if (row && !row->command_line && command_line && *command_line)
        hl_builder_set_command_line(builder, process, command_line);
    if (record->phase == ETL_ENDS)
        hl_builder_end_process(builder, process, time_ns);
}

typedef struct {
    HlBuilder *builder;
    const EtlCoverage *coverage;
} ThreadReplay;

/* When a thread that is first seen at `time_ns` took over the id of `earlier`. If a ring dropped
 * its start, that was before the time of which all events are left. */
static int64_t guess_takeover(const HlThread *earlier, const EtlCoverage *coverage, int64_t time_ns)
{
    int64_t start_ns = MIN(earlier->lifetime.end_ns, time_ns - 1) + 1;
    bool was_dropped = coverage->may_have_wrapped &&
                       earlier->lifetime.start_ns < coverage->kernel.start_ns &&
                       earlier->lifetime.end_ns == HL_TIME_MAX;
    return was_dropped ? MIN(start_ns, coverage->kernel.start_ns) : start_ns;
}

static void apply_thread(void *data, EtlRecord *record, int64_t time_ns)
{
    const ThreadReplay *replay = data;
    HlBuilder *builder = replay->builder;
    HlCursor *payload = &record->payload;
    uint32_t pid = hl_cursor_u32(payload);
    uint32_t tid = hl_cursor_u32(payload);
    if (payload->failed)
        return;

    HlThreadId thread =
        record->phase == ETL_BEGINS ? HL_NONE : etl_ensure_thread(builder, pid, tid, time_ns);
    const HlThread *row = hl_builder_get_thread(builder, thread);
    /* An id that turns up in another process was reused, and the start was lost. */
    if (!row || hl_builder_get_process(builder, row->process)->pid != pid) {
        int64_t start_ns = row ? guess_takeover(row, replay->coverage, time_ns) : time_ns;
        thread = hl_builder_add_thread(builder, etl_ensure_process(builder, pid, time_ns), tid,
                                       start_ns);
    }
    if (record->phase == ETL_ENDS)
        hl_builder_end_thread(builder, thread, time_ns);

    /* Recent systems append a name, with no new version to say so. */
    HlCursor rest = *payload;
    if (record->type == ETL_THREAD)
        hl_cursor_take(&rest, THREAD_POINTERS * record->pointer_size + THREAD_TAIL_BYTES);
    g_autofree char *name = win_read_text(&rest);
    if (!rest.failed && *name)
        hl_builder_name_thread(builder, thread, name);
}

void etl_add_tasks(EtlJournal *journal, const EtlCoverage *coverage, HlBuilder *builder)
{
    static const EtlApply processes[ETL_N_TYPES] = {[ETL_PROCESS] = apply_process};
    static const EtlApply threads[ETL_N_TYPES] = {
        [ETL_THREAD] = apply_thread,
        [ETL_THREAD_NAME] = apply_thread,
    };
    etl_journal_replay(journal, processes, builder);
    etl_journal_replay(journal, threads, &(ThreadReplay){builder, coverage});
}
