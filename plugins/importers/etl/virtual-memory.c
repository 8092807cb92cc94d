/* See virtual-memory.h. */
#include "virtual-memory.h"

#include "heaps.h"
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

void etl_start_memory(EtlSurvey *survey, const EtlHalves *halves, HlBuilder *builder)
{
    const char *choice = hl_options_get_text(hl_builder_get_options(builder), "memory");
    bool has_pages = survey->memory->len > 0;
    if (survey->heap_calls->len == 0 || (has_pages && g_str_equal(choice, "virtual")))
        return;
    etl_add_heap_calls(survey, halves, builder);
    if (has_pages)
        survey->commits_metric =
            hl_builder_add_metric(builder, "virtual-commits", HL_UNIT_BYTES, false);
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
    if (survey->commits_metric != HL_NONE) {
        if (applies[HL_MEMORY_COMMIT] && row.bytes <= ETL_MAX_MEMORY_BYTES)
            hl_builder_add_sample(builder, survey->commits_metric, time_ns, thread, event->cpu,
                                  stack, (int64_t)row.bytes);
        return;
    }
    for (HlMemoryKind kind = HL_MEMORY_COMMIT; kind <= HL_MEMORY_FREE; kind++) {
        if (applies[kind])
            hl_builder_add_memory_event(
                builder, &(HlMemoryEvent){sizeof(HlMemoryEvent), kind, time_ns, thread,
                                          etl_ensure_process(builder, row.pid, time_ns), stack,
                                          row.address, row.bytes});
    }
}
