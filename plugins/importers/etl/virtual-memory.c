/* See virtual-memory.h. */
#include "virtual-memory.h"

#include "tasks.h"

#include <glib/gi18n-lib.h>

static void list_kinds(HlSnapshot *snapshot, HlChoices *choices)
{
    hl_choices_add(choices, "heap", _("Heap Blocks"));
    hl_choices_add(choices, "virtual", _("Committed Pages"));
}

const HlOption etl_memory_option = {
    .size = sizeof etl_memory_option,
    .key = "memory",
    .label = N_("Memory"),
    .type = HL_OPTION_CHOICE,
    .initial = "heap",
    .list_choices = list_kinds,
    .description = N_("What the metrics of memory count if the trace has both"),
};

void etl_survey_memory(EtlSurvey *survey, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    EtlMemory row = {.frees = record->phase == ETL_ENDS};
    row.address = win_read_pointer(payload, record->pointer_size);
    row.bytes = win_read_pointer(payload, record->pointer_size);
    row.pid = hl_cursor_u32(payload);
    row.flags = hl_cursor_u32(payload);
    if (payload->failed)
        return;
    EtlLane *lane = etl_lanes_get(&survey->lanes, record->tid, record->cpu);
    if (lane->pid < 0 && record->pid != UINT32_MAX)
        lane->pid = record->pid;
    etl_lane_add(lane, (EtlEvent){.kind = ETL_EVENT_MEMORY,
                                  .ticks = record->ticks,
                                  .cpu = record->cpu,
                                  .detail = survey->memory->len,
                                  .flags = ETL_EVENT_IN_KERNEL});
    g_array_append_val(survey->memory, row);
}

void etl_choose_memory(EtlSurvey *survey, HlBuilder *builder)
{
    if (survey->memory->len == 0 || survey->heap_calls->len == 0)
        return;
    const char *choice = hl_options_get_text(hl_builder_get_options(builder), "memory");
    survey->ignores_heaps = g_str_equal(choice, "virtual");
    if (!survey->ignores_heaps)
        survey->commits = g_array_new(FALSE, FALSE, sizeof(HlMemoryEvent));
}

void etl_add_memory_event(const EtlSurvey *survey, const EtlEvent *event, int64_t time_ns,
                          HlThreadId thread, HlStackHandle stack, HlBuilder *builder)
{
    /* What was committed any earlier would count as live if its release was dropped. */
    if (time_ns < survey->coverage.kernel.start_ns)
        return;
    EtlMemory row = g_array_index(survey->memory, EtlMemory, event->detail);
    const bool applies[] = {[HL_MEMORY_COMMIT] = !row.frees && row.flags & ETL_MEMORY_COMMIT,
                            [HL_MEMORY_RESERVE] = !row.frees && row.flags & ETL_MEMORY_RESERVE,
                            [HL_MEMORY_FREE] = row.frees};
    for (HlMemoryKind kind = HL_MEMORY_COMMIT; kind <= HL_MEMORY_FREE; kind++) {
        if (!applies[kind])
            continue;
        HlMemoryEvent call = {sizeof call,
                              kind,
                              time_ns,
                              thread,
                              etl_ensure_process(builder, row.pid, time_ns),
                              stack,
                              row.address,
                              row.bytes};
        if (!survey->commits)
            hl_builder_add_memory_event(builder, &call);
        else if (kind == HL_MEMORY_COMMIT && row.bytes <= ETL_MAX_MEMORY_BYTES)
            g_array_append_val(survey->commits, call);
    }
}

void etl_add_commits(const EtlSurvey *survey, HlBuilder *builder)
{
    if (!survey->commits)
        return;
    HlMetricId metric = hl_builder_add_metric(builder, "virtual-commits", HL_UNIT_BYTES, false);
    for (guint i = 0; i < survey->commits->len; i++) {
        const HlMemoryEvent *call = &g_array_index(survey->commits, HlMemoryEvent, i);
        hl_builder_add_sample(builder, metric, call->time_ns, call->thread, HL_CPU_UNKNOWN,
                              call->stack, (int64_t)call->bytes);
    }
}
