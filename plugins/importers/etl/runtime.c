/* See runtime.h. */
#include "runtime.h"

#include "tasks.h"

typedef struct {
    ClrActivity *activity;
    HlBuilder *builder;
} Replay;

ClrEvent etl_make_clr_event(HlBuilder *builder, const EtlRecord *record, int64_t time_ns)
{
    return (ClrEvent){
        .meaning = {record->clr_kind, record->phase},
        .version = record->version,
        .pointer_size = record->pointer_size,
        .payload = record->payload,
        .time_ns = time_ns,
        .process = etl_ensure_process(builder, record->pid, time_ns),
        .thread = HL_NONE,
        .cpu = record->cpu,
        .stack = HL_NONE,
    };
}

void etl_add_activity(ClrActivity *activity, HlBuilder *builder, EtlRecord *record, int64_t time_ns,
                      HlStackHandle stack)
{
    if (!clr_activity_uses((ClrMeaning){record->clr_kind, record->phase}))
        return;
    ClrEvent event = etl_make_clr_event(builder, record, time_ns);
    event.thread = etl_ensure_writer(builder, record, time_ns);
    event.stack = stack;
    clr_activity_add(activity, &event);
    record->payload = event.payload;
}

static void apply_activity(void *data, EtlRecord *record, int64_t time_ns)
{
    const Replay *replay = data;
    etl_add_activity(replay->activity, replay->builder, record, time_ns, HL_NONE);
}

static bool may_hide_events(const void *coverage, HlTimeRange time)
{
    return etl_coverage_may_hide_events(coverage, time);
}

ClrActivity *etl_start_activity(EtlJournal *journal, const EtlCoverage *coverage, ClrPauses *pauses,
                                HlBuilder *builder)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_MANAGED_CODE] = apply_activity,
        [ETL_ACTIVITY] = apply_activity,
    };
    /* In these traces, HL_METRIC_ALLOCATED is native memory. */
    ClrActivityOptions options = {"allocations", may_hide_events, coverage, .pauses = pauses};
    Replay replay = {clr_activity_new(builder, &options), builder};
    etl_journal_replay(journal, handlers, &replay);
    clr_activity_flush_collections(replay.activity, HL_TIME_MAX);
    return replay.activity;
}
