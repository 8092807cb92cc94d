/* See survey.h. */
#include "survey.h"

#include "compact-switches.h"
#include "heaps.h"
#include "switch-counters.h"
#include "switches.h"
#include "virtual-memory.h"

static void add_sample(EtlSurvey *survey, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    uint64_t address = etl_strip_address(win_read_pointer(payload, record->pointer_size));
    uint32_t tid = hl_cursor_u32(payload);
    uint16_t source = hl_cursor_u16(payload); /* in a timer sample, a count that is always 1 */
    uint8_t flags = hl_cursor_u8(payload);
    if (payload->failed)
        return;
    survey->first_sample_ticks = MIN(survey->first_sample_ticks, record->ticks);
    survey->last_sample_ticks = MAX(survey->last_sample_ticks, record->ticks);

    if (record->type == ETL_TIMER_SAMPLE) {
        if (tid == ETL_IDLE_THREAD && !(flags & (ETL_SAMPLE_IN_DPC | ETL_SAMPLE_IN_INTERRUPT)))
            return;
        source = ETL_TIMER_SOURCE;
    }
    bool is_in_kernel = etl_is_kernel_address(address, record->pointer_size);
    survey->n_samples++;
    etl_lane_add(etl_lanes_get(&survey->lanes, tid, record->cpu),
                 (EtlEvent){
                     .kind = ETL_EVENT_SAMPLE,
                     .ticks = record->ticks,
                     .cpu = record->cpu,
                     .value = address,
                     .detail = source,
                     .flags = is_in_kernel ? ETL_EVENT_IN_KERNEL : 0,
                 });
}

static void add_managed_event(EtlSurvey *survey, const EtlRecord *record)
{
    bool holds_stack = etl_record_holds_stack(record);
    etl_lane_add(etl_lanes_get(&survey->lanes, record->tid, record->cpu),
                 (EtlEvent){
                     .kind = ETL_EVENT_MANAGED,
                     .ticks = record->ticks,
                     .cpu = record->cpu,
                     .detail = survey->managed.records->len,
                     .flags = holds_stack ? ETL_EVENT_HOLDS_STACK : 0,
                 });
    EtlRecord bare = *record;
    bare.items.left = 0;
    etl_journal_add(&survey->managed, &bare);
    survey->has_stacks |= holds_stack;
}

static void note_stack(EtlSurvey *survey, EtlRecord *record)
{
    HlCursor *payload = &record->payload;
    int64_t ticks = etl_recording_to_ticks(survey->journal.recording, hl_cursor_u64(payload));
    uint32_t pid = hl_cursor_u32(payload);
    uint32_t tid = hl_cursor_u32(payload);
    if (payload->failed)
        return;
    EtlLane *lane = etl_lanes_get(&survey->lanes, tid, record->cpu);
    if (lane->pid < 0 && pid != UINT32_MAX)
        lane->pid = pid;
    if (survey->logs_all && etl_recording_allows(survey->journal.recording, ticks))
        g_array_append_val(lane->logged_ticks, ticks);
    survey->has_stacks = true;
}

static void note_key_definition(EtlSurvey *survey, EtlRecord *record)
{
    uint64_t key = win_read_pointer(&record->payload, record->pointer_size);
    if (!record->payload.failed)
        etl_keys_announce(survey->keys, key, record->ticks);
}

static void note_runtime_event(EtlSurvey *survey, const EtlRecord *record)
{
    EtlLane *lane = etl_lanes_get(&survey->lanes, record->tid, record->cpu);
    lane->pid = record->pid;
    if (record->type != ETL_MANAGED_STACK)
        g_array_append_val(lane->runtime_ticks, record->ticks);
}

/* The runtime writes a stack in a record of its own, and any provider may hold one in an item. */
static void expect_stack(EtlSurvey *survey, const EtlRecord *record)
{
    bool holds_stack = etl_record_holds_stack(record);
    if (!holds_stack && (!record->is_from_runtime || record->type == ETL_MANAGED_STACK))
        return;
    EtlLane *lane = etl_lanes_get(&survey->lanes, record->tid, record->cpu);
    lane->pid = lane->pid < 0 && record->pid != ETL_NOBODY ? record->pid : lane->pid;
    g_array_append_val(lane->logged_ticks, record->ticks);
    survey->has_stacks |= holds_stack;
}

static void visit(EtlRecord *record, void *data)
{
    EtlSurvey *survey = data;
    etl_coverage_add(&survey->coverage, record);
    if (record->is_from_runtime)
        note_runtime_event(survey, record);
    if (survey->logs_all)
        expect_stack(survey, record);
    switch (record->type) {
    case ETL_UNREAD:
    case ETL_FILE_HEADER:
    case ETL_ABOUT_TRACE:
        break;
    case ETL_TRANSFER:
        if (!survey->wants_only_samples)
            etl_transfers_survey(survey->transfers, record);
        break;
    case ETL_TRACELOGGING:
    case ETL_SPAN_EDGE: /* if all are logged, they are read again */
        if (!survey->logs_all && (record->type == ETL_TRACELOGGING || !survey->wants_only_samples))
            etl_journal_add(&survey->journal, record);
        break;
    case ETL_TIMER_SAMPLE:
    case ETL_COUNTER_SAMPLE:
        add_sample(survey, record);
        break;
    case ETL_STACKED_ACTIVITY:
        add_managed_event(survey, record);
        break;
    case ETL_SWITCH:
        etl_survey_switch(survey, record);
        break;
    case ETL_COMPACT_SWITCHES:
        etl_survey_compact_switches(survey, record);
        break;
    case ETL_WAKE_UP:
        etl_survey_wake_up(survey, record);
        break;
    case ETL_VIRTUAL_MEMORY:
        etl_survey_memory(survey, record);
        break;
    case ETL_HEAP_ALLOCATION:
    case ETL_HEAP_REALLOCATION:
    case ETL_HEAP_FREE:
    case ETL_HEAP_DESTRUCTION:
        etl_survey_heap(survey, record);
        break;
    case ETL_STACK:
    case ETL_KERNEL_KEY:
    case ETL_USER_KEY:
        note_stack(survey, record);
        break;
    case ETL_MANAGED_STACK:
        survey->has_stacks = true;
        break;
    case ETL_KEY_DEFINITION:
        note_key_definition(survey, record);
        break;
    default:
        etl_journal_add(&survey->journal, record);
    }
}

EtlSurvey *etl_survey_new(const EtlRecording *recording, HlBuilder *builder, double progress,
                          GError **error)
{
    g_autoptr(EtlSurvey) survey = g_new0(EtlSurvey, 1);
    etl_journal_init(&survey->journal, recording);
    etl_lanes_init(&survey->lanes);
    etl_coverage_init(&survey->coverage);
    survey->keys = etl_keys_new();
    etl_journal_init(&survey->managed, recording);
    survey->switches = g_array_new(FALSE, FALSE, sizeof(EtlSwitch));
    survey->memory = g_array_new(FALSE, FALSE, sizeof(EtlMemory));
    survey->compact_switches = etl_compact_switches_new();
    survey->readings = etl_readings_new();
    survey->heap_calls = etl_heap_calls_new();
    survey->commits_metric = HL_NONE;
    survey->first_sample_ticks = INT64_MAX;
    survey->last_sample_ticks = INT64_MIN;

    survey->wake_ups = g_array_new(FALSE, FALSE, sizeof(EtlSwitch));
    survey->logs_all = hl_builder_offer_events(builder);
    survey->transfers = etl_transfers_new(recording, survey->logs_all);
    survey->wants_only_samples = hl_builder_wants_only_samples(builder);

    EtlPass pass = {visit, survey, 0, progress, survey->logs_all};
    if (!etl_recording_read(recording, &pass, error))
        return NULL;
    survey->damage = pass.damage;
    survey->first_ticks = pass.first_ticks;
    survey->last_ticks = pass.last_ticks;
    etl_journal_sort(&survey->journal);
    etl_expand_compact_switches(survey);
    etl_find_wakers(survey);
    etl_lanes_sort(&survey->lanes);
    etl_coverage_settle(&survey->coverage, recording);
    return g_steal_pointer(&survey);
}

void etl_survey_free(EtlSurvey *survey)
{
    etl_journal_clear(&survey->journal);
    etl_lanes_clear(&survey->lanes);
    etl_coverage_clear(&survey->coverage);
    g_clear_pointer(&survey->keys, etl_keys_free);
    etl_journal_clear(&survey->managed);
    g_array_unref(survey->switches);
    g_array_unref(survey->memory);
    g_array_unref(survey->compact_switches);
    etl_readings_free(survey->readings);
    g_array_unref(survey->heap_calls);
    g_array_unref(survey->wake_ups);
    etl_transfers_free(survey->transfers);
    g_free(survey);
}
