/* See switches.h. */
#include "switches.h"

#include "switch-counters.h"
#include "tasks.h"

/* The kernel's KWAIT_REASON. */
static const char *const wait_reasons[] = {"Executive",
                                           "FreePage",
                                           "PageIn",
                                           "PoolAllocation",
                                           "DelayExecution",
                                           "Suspended",
                                           "UserRequest",
                                           "WrExecutive",
                                           "WrFreePage",
                                           "WrPageIn",
                                           "WrPoolAllocation",
                                           "WrDelayExecution",
                                           "WrSuspended",
                                           "WrUserRequest",
                                           "WrEventPair",
                                           "WrQueue",
                                           "WrLpcReceive",
                                           "WrLpcReply",
                                           "WrVirtualMemory",
                                           "WrPageOut",
                                           "WrRendezvous",
                                           "WrKeyedEvent",
                                           "WrTerminated",
                                           "WrProcessInSwap",
                                           "WrCpuRateControl",
                                           "WrCalloutStack",
                                           "WrKernel",
                                           "WrResource",
                                           "WrPushLock",
                                           "WrMutex",
                                           "WrQuantumEnd",
                                           "WrDispatchInt",
                                           "WrPreempted",
                                           "WrYieldExecution",
                                           "WrFastMutex",
                                           "WrGuardedMutex",
                                           "WrRundown",
                                           "WrAlertByThreadId",
                                           "WrDeferredPreempt",
                                           "WrPhysicalFault",
                                           "WrIoRing",
                                           "WrMdlCache",
                                           "WrRcu"};

void etl_survey_add_switch(EtlSurvey *survey, EtlSwitch row)
{
    g_array_append_val(survey->switches, row);
    if (row.new_tid != ETL_IDLE_THREAD)
        etl_lane_add(etl_lanes_get(&survey->lanes, row.new_tid, row.cpu),
                     (EtlEvent){.kind = ETL_EVENT_SWITCH_IN,
                                .ticks = row.ticks,
                                .cpu = row.cpu,
                                .flags = ETL_EVENT_IN_KERNEL});
}

void etl_survey_switch(EtlSurvey *survey, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    size_t counter_bytes = record->n_counters * sizeof(uint64_t);
    HlCursor counters = hl_cursor(payload->at - counter_bytes, counter_bytes);
    EtlSwitch row = {.ticks = record->ticks, .cpu = record->cpu};
    row.new_tid = hl_cursor_u32(payload);
    row.old_tid = hl_cursor_u32(payload);
    hl_cursor_take(payload, ETL_SWITCH_BYTES_BEFORE_REASON);
    row.reason = hl_cursor_u8(payload);
    hl_cursor_u8(payload); /* the mode of the wait */
    uint8_t state = hl_cursor_u8(payload);
    if (payload->failed)
        return;
    row.kind = state == ETL_STATE_TERMINATED ? HL_SWITCH_EXIT
               : state == ETL_STATE_READY || state == ETL_STATE_RUNNING ||
                       state == ETL_STATE_STANDBY || state == ETL_STATE_DEFERRED_READY
                   ? HL_SWITCH_PREEMPT
                   : HL_SWITCH_BLOCK;
    etl_coverage_add_switch(&survey->coverage, record, row.ticks, row.old_tid);
    etl_readings_add(survey->readings, &row, counters);
    etl_survey_add_switch(survey, row);
}

void etl_survey_wake_up(EtlSurvey *survey, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    EtlSwitch row = {.ticks = record->ticks, .cpu = record->cpu, .kind = HL_SWITCH_WAKE};
    row.new_tid = hl_cursor_u32(payload);
    hl_cursor_u16(payload); /* why and by how much its priority rises */
    row.is_from_interrupt = hl_cursor_u8(payload) & ETL_READY_FROM_DPC;
    if (!payload->failed)
        g_array_append_val(survey->switches, row);
}

HlThreadId etl_find_switched_thread(EtlSurvey *survey, uint32_t tid, int64_t time_ns,
                                    HlBuilder *builder)
{
    return tid == ETL_IDLE_THREAD
               ? HL_NONE
               : etl_ensure_thread(builder, etl_lanes_get(&survey->lanes, tid, 0)->pid, tid,
                                   time_ns);
}

/* A wake-up names no waker: that is the thread which runs on its CPU. */
void etl_find_wakers(EtlSurvey *survey)
{
    g_autofree uint32_t *running = g_new0(uint32_t, UINT16_MAX + 1);
    etl_sort_by_ticks(survey->switches);
    for (guint i = 0; i < survey->switches->len; i++) {
        EtlSwitch *row = &g_array_index(survey->switches, EtlSwitch, i);
        if (row->kind != HL_SWITCH_WAKE) {
            running[row->cpu] = row->new_tid;
        } else if (!row->is_from_interrupt && running[row->cpu] != ETL_IDLE_THREAD) {
            row->old_tid = running[row->cpu];
            g_array_append_vals(survey->wake_ups, row, survey->logs_all);
            etl_lane_add(etl_lanes_get(&survey->lanes, row->old_tid, row->cpu),
                         (EtlEvent){.kind = ETL_EVENT_WAKE,
                                    .ticks = row->ticks,
                                    .cpu = row->cpu,
                                    .flags = ETL_EVENT_IN_KERNEL});
        }
    }
}

uint32_t etl_get_waker(const EtlSurvey *survey, const EtlRecord *record)
{
    const EtlSwitch *rows = (const void *)survey->wake_ups->data;
    guint first = etl_bisect(survey->wake_ups, record->ticks);
    for (guint i = first; i < MIN(survey->wake_ups->len, first + ETL_MOST_ON_ONE_TICK); i++) {
        if (rows[i].ticks == record->ticks && rows[i].cpu == record->cpu)
            return rows[i].old_tid;
    }
    return ETL_NOBODY;
}

void etl_add_switches(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                      HlBuilder *builder)
{
    hl_builder_limit_switches(builder, survey->coverage.kernel);
    if (!survey->coverage.may_have_wrapped) /* or a thread may have ended unseen */
        hl_builder_expect_all_switches(builder);
    for (guint i = 0; i < survey->switches->len; i++) {
        EtlSwitch row = g_array_index(survey->switches, EtlSwitch, i);
        int64_t time_ns = etl_recording_to_ns(recording, row.ticks);
        bool wakes = row.kind == HL_SWITCH_WAKE;
        HlSwitch event = {
            sizeof event,
            row.kind,
            time_ns,
            etl_find_switched_thread(survey, wakes ? row.new_tid : row.old_tid, time_ns, builder),
            row.cpu,
            HL_NONE,
            HL_NONE};
        event.reason = row.reason < G_N_ELEMENTS(wait_reasons) ? wait_reasons[row.reason] : NULL;
        if (wakes && row.old_tid != ETL_IDLE_THREAD) {
            const EtlEvent *own =
                etl_lane_find(etl_lanes_get(&survey->lanes, row.old_tid, row.cpu), row.ticks);
            event.waker = etl_find_switched_thread(survey, row.old_tid, time_ns, builder);
            event.stack = etl_halves_join(halves, own, builder);
            event.is_stack_of_waker = true;
        }
        if (event.thread != HL_NONE)
            hl_builder_add_switch(builder, &event);
    }
    g_free(g_array_steal(survey->switches, NULL));
}
