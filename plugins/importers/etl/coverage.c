/* See coverage.h. */
#include "coverage.h"

#include "ticks.h"

#define NEVER INT64_MAX

enum {
    /* A recorder takes this long to switch everything on. */
    START_UP_SECONDS = 1,
    /* Windows parks the cores that it does not need, and they write nothing. */
    USUAL_PARKING_SECONDS = 10,
    /* A shorter span is taken to be real wherever it lies. */
    DOUBTFUL_SPAN_NS = 1000000000,
};

/* The times are those of first records, or NEVER. */
typedef struct {
    int64_t kernel_ticks;
    int64_t second_buffer_ticks;
    int64_t switch_ticks;
    int64_t provider_ticks;
    uint64_t first_buffer;
    bool starts_busy; /* its first switch takes a thread off */
} Processor;

void etl_coverage_init(EtlCoverage *coverage)
{
    *coverage = (EtlCoverage){
        .kernel = {HL_TIME_MIN, HL_TIME_MAX},
        .processors = g_array_new(FALSE, FALSE, sizeof(Processor)),
        .provider_starts = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .last_kernel_ticks = INT64_MIN,
    };
}

void etl_coverage_clear(EtlCoverage *coverage)
{
    g_array_unref(coverage->processors);
    g_array_unref(coverage->provider_starts);
}

static Processor *get_processor(const EtlCoverage *coverage, guint cpu)
{
    while (coverage->processors->len <= cpu)
        g_array_append_vals(coverage->processors, &(Processor){NEVER, NEVER, NEVER, NEVER}, 1);
    return &g_array_index(coverage->processors, Processor, cpu);
}

static Processor *add_kernel_event(EtlCoverage *coverage, const EtlRecord *record, int64_t ticks)
{
    Processor *processor = get_processor(coverage, record->cpu);
    coverage->last_kernel_ticks = MAX(coverage->last_kernel_ticks, ticks);
    if (record->buffer != processor->first_buffer)
        processor->second_buffer_ticks =
            MIN(processor->second_buffer_ticks, MAX(ticks, processor->kernel_ticks));
    if (ticks < processor->kernel_ticks) {
        processor->kernel_ticks = ticks;
        processor->first_buffer = record->buffer;
    }
    return processor;
}

void etl_coverage_add_switch(EtlCoverage *coverage, const EtlRecord *record, int64_t ticks,
                             uint32_t old_tid)
{
    Processor *processor = add_kernel_event(coverage, record, ticks);
    if (ticks < processor->switch_ticks) {
        processor->starts_busy = old_tid != ETL_IDLE_THREAD;
        processor->switch_ticks = ticks;
    }
}

void etl_coverage_add(EtlCoverage *coverage, const EtlRecord *record)
{
    EtlType type = record->type;
    if (type == ETL_TIMER_SAMPLE || type == ETL_COUNTER_SAMPLE || type == ETL_WAKE_UP ||
        type == ETL_VIRTUAL_MEMORY) {
        add_kernel_event(coverage, record, record->ticks);
    } else if (record->is_from_runtime || type == ETL_TRACELOGGING) {
        Processor *processor = get_processor(coverage, record->cpu);
        processor->provider_ticks = MIN(processor->provider_ticks, record->ticks);
    } else if (type == ETL_THREAD) {
        coverage->lists_threads = true;
        coverage->has_opening_rundown |= record->is_from_opening_rundown;
    }
}

/* A CPU whose events start late has lost the earlier ones, or was parked. It was parked if the
 * trace has its beginning, and also a buffer that a ring would have dropped before this CPU's. */
static bool was_parked(const Processor *processor, const Processor *earliest, int64_t second)
{
    int64_t delay = processor->kernel_ticks - earliest->kernel_ticks;
    return delay <= START_UP_SECONDS * second ||
           (!processor->starts_busy && (delay <= USUAL_PARKING_SECONDS * second ||
                                        processor->kernel_ticks > earliest->second_buffer_ticks));
}

static void settle_kernel(EtlCoverage *coverage, const EtlRecording *recording,
                          const Processor *earliest)
{
    int64_t second = recording->ticks_per_second;
    bool has_beginning =
        coverage->has_opening_rundown && earliest->kernel_ticks <= USUAL_PARKING_SECONDS * second;
    int64_t start_ticks = earliest->kernel_ticks;
    for (guint cpu = 0; cpu < coverage->processors->len; cpu++) {
        const Processor *processor = get_processor(coverage, cpu);
        if (processor->kernel_ticks != NEVER &&
            !(has_beginning && was_parked(processor, earliest, second)))
            start_ticks = MAX(start_ticks, processor->kernel_ticks);
    }
    coverage->may_have_wrapped |= !has_beginning || start_ticks > earliest->kernel_ticks;
    coverage->kernel.start_ns = etl_recording_to_ns(recording, start_ticks);
    coverage->kernel.end_ns = etl_recording_to_ns(recording, coverage->last_kernel_ticks) + 1;
    coverage->incomplete_ns =
        coverage->kernel.start_ns -
        etl_recording_to_ns(recording, MIN(earliest->kernel_ticks, earliest->provider_ticks));
}

void etl_coverage_settle(EtlCoverage *coverage, const EtlRecording *recording)
{
    /* A ring in memory never has the opening rundown. */
    coverage->may_have_wrapped = coverage->lists_threads && !coverage->has_opening_rundown;
    for (guint i = 0; i < recording->files->len; i++) {
        const EtlFile *file = recording->files->pdata[i];
        coverage->may_have_wrapped |= (file->mode & (ETL_MODE_CIRCULAR | ETL_MODE_IN_MEMORY)) != 0;
    }

    Processor earliest = {NEVER, NEVER, NEVER, NEVER};
    for (guint cpu = 0; cpu < coverage->processors->len; cpu++) {
        const Processor *processor = get_processor(coverage, cpu);
        earliest.kernel_ticks = MIN(earliest.kernel_ticks, processor->kernel_ticks);
        earliest.provider_ticks = MIN(earliest.provider_ticks, processor->provider_ticks);
        earliest.second_buffer_ticks =
            MIN(earliest.second_buffer_ticks, processor->second_buffer_ticks);
        if (processor->provider_ticks != NEVER) {
            int64_t start_ns = etl_recording_to_ns(recording, processor->provider_ticks);
            g_array_append_val(coverage->provider_starts, start_ns);
        }
    }
    etl_sort_by_ticks(coverage->provider_starts);
    if (earliest.kernel_ticks != NEVER)
        settle_kernel(coverage, recording, &earliest);
}

bool etl_coverage_may_hide_events(const EtlCoverage *coverage, HlTimeRange time)
{
    return coverage->may_have_wrapped && time.end_ns - time.start_ns > DOUBTFUL_SPAN_NS &&
           etl_bisect(coverage->provider_starts, time.start_ns + DOUBTFUL_SPAN_NS) <
               etl_bisect(coverage->provider_starts, time.end_ns + 1);
}
