/* See tasks.h. */
#include "tasks.h"

/* An id is any text. Where a system reused one, samply and Hotloupe write "123", then "123.1". */
static int64_t parse_id(const char *text)
{
    return text && g_ascii_isdigit(*text) ? g_ascii_strtoll(text, NULL, 10) : -1;
}

/* Ultra names a process "name (pid)" and a thread "rank - name (tid)". Views show ids anyway. */
static char *trim_name(const FfContext *context, const char *name, const char *id)
{
    g_autofree char *suffix = g_strdup_printf(" (%s)", id ? id : "");
    if (!name || context->import->is_export || !g_str_has_suffix(name, suffix))
        return g_strdup(name);
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen(suffix));
    const char *after_rank = stem + strspn(stem, "0123456789");
    bool has_rank = after_rank > stem && g_str_has_prefix(after_rank, " - ");
    return g_strdup(has_rank ? after_rank + strlen(" - ") : stem);
}

static HlTimeRange convert_lifetime(const FfContext *context, double start, double end)
{
    HlTimeRange lifetime = {HL_TIME_MIN, HL_TIME_MAX};
    ff_convert_time(context, start, &lifetime.start_ns);
    ff_convert_time(context, end, &lifetime.end_ns);
    return lifetime;
}

HlProcessId ff_find_process(const FfContext *context, const char *pid)
{
    void *process = NULL;
    if (pid)
        return g_hash_table_lookup_extended(context->import->processes, pid, NULL, &process)
                   ? GPOINTER_TO_UINT(process)
                   : HL_NONE;
    const HlThread *first = FF_LENGTH(context->profile->threads) > 0
                                ? hl_builder_get_thread(context->import->builder, *context->threads)
                                : NULL;
    return first ? first->process : HL_NONE;
}

static HlProcessId add_process(const FfContext *context, const FfThread *thread)
{
    FfImport *import = context->import;
    HlTimeRange lifetime =
        convert_lifetime(context, thread->process_start_time, thread->process_end_time);
    HlProcessId process =
        hl_builder_add_process(import->builder, parse_id(thread->pid), lifetime.start_ns);
    hl_builder_end_process(import->builder, process, lifetime.end_ns);
    if (thread->pid)
        g_hash_table_insert(import->processes, (void *)thread->pid, GUINT_TO_POINTER(process));
    return process;
}

/* A process that has no name goes by that of its main thread. */
static void name_process(const FfContext *context, const FfThread *thread, HlProcessId process)
{
    HlBuilder *builder = context->import->builder;
    const HlProcess *row = hl_builder_get_process(builder, process);
    g_autofree char *name = trim_name(context, thread->process_name, thread->pid);
    if (name)
        hl_builder_name_process(builder, process, name);
    else if (row && !*row->name && !context->import->is_export &&
             g_strcmp0(thread->pid, thread->tid) == 0)
        hl_builder_name_process(builder, process, thread->name);
}

void ff_add_tasks(FfContext *context)
{
    HlBuilder *builder = context->import->builder;
    for (guint i = 0; i < FF_LENGTH(context->profile->threads); i++) {
        const FfThread *thread = ff_get_thread(context, i);
        HlProcessId process =
            thread->pid || i > 0 ? ff_find_process(context, thread->pid) : HL_NONE;
        if (process == HL_NONE)
            process = add_process(context, thread);
        name_process(context, thread, process);

        HlTimeRange lifetime = convert_lifetime(context, thread->start_time, thread->end_time);
        g_autofree char *name = trim_name(context, thread->name, thread->tid);
        HlThreadId id =
            hl_builder_add_thread(builder, process, parse_id(thread->tid), lifetime.start_ns);
        hl_builder_end_thread(builder, id, lifetime.end_ns);
        hl_builder_name_thread(builder, id, name);
        context->threads[i] = id;
    }
}
