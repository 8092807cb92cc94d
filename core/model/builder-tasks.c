/* The builder's processes and threads, and which row had an OS id at a given time. */
#include "model/builder-private.h"

#include <hotloupe/profile.h>
#include <string.h>

/* The rows that had one OS id, in order of their start. */
typedef struct {
    int64_t os_id;
    GArray *starts_ns;
    GArray *rows;
} Owners;

static void owners_free(void *data)
{
    Owners *owners = data;
    g_array_unref(owners->starts_ns);
    g_array_unref(owners->rows);
    g_free(owners);
}

GHashTable *hl_owners_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, owners_free);
}

static uint32_t count_started(const Owners *owners, int64_t time_ns)
{
    if (time_ns == HL_TIME_MAX)
        return owners->rows->len;
    return hl_times_bisect(&g_array_index(owners->starts_ns, int64_t, 0), owners->rows->len,
                           time_ns + 1);
}

static void add_owner(GHashTable *table, int64_t os_id, int64_t start_ns, uint32_t row)
{
    Owners *owners = g_hash_table_lookup(table, &os_id);
    if (!owners) {
        owners = g_new(Owners, 1);
        *owners = (Owners){os_id, g_array_sized_new(FALSE, FALSE, sizeof start_ns, 1),
                           g_array_sized_new(FALSE, FALSE, sizeof row, 1)};
        g_hash_table_insert(table, &owners->os_id, owners);
    }
    uint32_t at = count_started(owners, start_ns);
    g_array_insert_val(owners->starts_ns, at, start_ns);
    g_array_insert_val(owners->rows, at, row);
}

static uint32_t find_owner(GHashTable *table, int64_t os_id, int64_t time_ns)
{
    const Owners *owners = g_hash_table_lookup(table, &os_id);
    if (!owners)
        return HL_NONE;
    uint32_t started = count_started(owners, time_ns);
    return g_array_index(owners->rows, uint32_t, started > 0 ? started - 1 : 0);
}

HlProcessId hl_builder_add_process(HlBuilder *builder, int64_t pid, int64_t start_ns)
{
    HlAddressSpace space = {0};
    HlProcess row = {.size = sizeof row,
                     .pid = pid,
                     .name = "",
                     .lifetime = {start_ns, HL_TIME_MAX},
                     .parent_pid = -1};
    if (hl_builder_append(builder, &builder->spaces, &space, sizeof space) == HL_NONE)
        return HL_NONE;
    HlProcessId id = hl_builder_append(builder, &builder->profile->processes, &row, sizeof row);
    add_owner(builder->process_owners, pid, start_ns, id);
    return id;
}

HlThreadId hl_builder_add_thread(HlBuilder *builder, HlProcessId process, int64_t tid,
                                 int64_t start_ns)
{
    if (!hl_builder_check_id(builder, process, builder->profile->processes.count))
        return HL_NONE;
    HlThread row = {.size = sizeof row,
                    .tid = tid,
                    .name = "",
                    .process = process,
                    .lifetime = {start_ns, HL_TIME_MAX}};
    HlThreadId id = hl_builder_append(builder, &builder->profile->threads, &row, sizeof row);
    add_owner(builder->thread_owners, tid, start_ns, id);
    return id;
}

HlProcessId hl_builder_find_process(HlBuilder *builder, int64_t pid, int64_t time_ns)
{
    return find_owner(builder->process_owners, pid, time_ns);
}

HlThreadId hl_builder_find_thread(HlBuilder *builder, int64_t tid, int64_t time_ns)
{
    return find_owner(builder->thread_owners, tid, time_ns);
}

const HlProcess *hl_builder_get_process(HlBuilder *builder, HlProcessId process)
{
    HlVector *table = &builder->profile->processes;
    return process < table->count ? &HL_AT(table, HlProcess, process) : NULL;
}

const HlThread *hl_builder_get_thread(HlBuilder *builder, HlThreadId thread)
{
    HlVector *table = &builder->profile->threads;
    return thread < table->count ? &HL_AT(table, HlThread, thread) : NULL;
}

static HlProcess *edit_process(HlBuilder *builder, HlProcessId id)
{
    HlVector *table = &builder->profile->processes;
    return hl_builder_check_id(builder, id, table->count) ? &HL_AT(table, HlProcess, id) : NULL;
}

static HlThread *edit_thread(HlBuilder *builder, HlThreadId id)
{
    HlVector *table = &builder->profile->threads;
    return hl_builder_check_id(builder, id, table->count) ? &HL_AT(table, HlThread, id) : NULL;
}

void hl_builder_name_process(HlBuilder *builder, HlProcessId process, const char *name)
{
    HlProcess *row = edit_process(builder, process);
    if (row && name)
        row->name = hl_builder_intern(builder, name);
}

void hl_builder_set_command_line(HlBuilder *builder, HlProcessId process, const char *line)
{
    HlProcess *row = edit_process(builder, process);
    if (row)
        row->command_line = hl_builder_intern(builder, line);
}

void hl_builder_set_parent(HlBuilder *builder, HlProcessId process, int64_t parent_pid)
{
    HlProcess *row = edit_process(builder, process);
    if (row)
        row->parent_pid = MAX(parent_pid, -1);
}

void hl_builder_end_process(HlBuilder *builder, HlProcessId process, int64_t end_ns)
{
    HlProcess *row = edit_process(builder, process);
    if (row)
        row->lifetime.end_ns = end_ns;
}

void hl_builder_name_thread(HlBuilder *builder, HlThreadId thread, const char *name)
{
    HlThread *row = edit_thread(builder, thread);
    if (row && name)
        row->name = hl_builder_intern(builder, name);
}

void hl_builder_end_thread(HlBuilder *builder, HlThreadId thread, int64_t end_ns)
{
    HlThread *row = edit_thread(builder, thread);
    if (row)
        row->lifetime.end_ns = end_ns;
}
