/* See survey.h. */
#include "survey.h"

#include "fields.h"
#include <hotloupe/keyed-table.h>

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#define NS_PER_SECOND UINT64_C(1000000000)

enum {
    FIRST_ATTRIBUTE_BYTES = 64, /* what an attribute's size of 0 stands for */

    /* Throttling ends at the next timer tick, unless the task has stopped running by then. */
    LONGEST_TICK_NS = 10000000,

    MAX_JOINED_BYTES = 64 << 20,
};

typedef struct {
    HlRowKey stream;
    uint64_t since_ns; /* 0 while it is not throttled */
} Throttle;

typedef struct PerfSurveyPass {
    PerfRecording *recording;
    PerfSurvey *survey;
    PerfClock clock;
    GHashTable *throttles;
    GByteArray *pieces; /* of a record that simpleperf cut up */

    double n_overflowed;       /* by the kernel's reports of a full buffer */
    double n_overflowed_total; /* by the totals that perf appends, which repeat those */
    double n_dropped;          /* by the hardware */
} Pass;

static size_t count_frames(HlCursor chain)
{
    size_t count = 0;
    for (bool is_cookie = false; chain.left > 0;) {
        uint64_t word = hl_cursor_u64(&chain);
        count += word < PERF_CONTEXT_LOWEST && !is_cookie;
        is_cookie = word == PERF_CONTEXT_USER_DEFERRED;
    }
    return count;
}

static bool survey_sample(Pass *pass, const PerfRecord *record)
{
    PerfSurvey *survey = pass->survey;
    PerfSample sample;
    if (!perf_parse_sample(pass->recording->events, record, &pass->clock, &sample))
        return false;
    PerfEvent *event = sample.event;
    survey->n_samples++;
    survey->n_wait_totals += sample.is_wait_total;
    if (sample.origin.is_backward)
        perf_rings_add(&survey->rings, record, sample.origin);
    if (sample.origin.has_time) {
        survey->first_sample_ns = MIN(survey->first_sample_ns, sample.origin.time_ns);
        survey->last_sample_ns = MAX(survey->last_sample_ns, sample.origin.time_ns);
        survey->last_ns = MAX(survey->last_ns, sample.origin.time_ns);
    }
    survey->is_system_wide |= sample.origin.tid == 0;
    survey->has_kernel_samples |= sample.mode == PERF_MODE_KERNEL;
    survey->has_hardware_trace |= (event->sample_type & PERF_SAMPLE_AUX) != 0;
    survey->n_without_chain += !(event->sample_type & PERF_SAMPLE_CALLCHAIN) && !event->is_off_cpu;
    survey->has_stack_copies |= (event->sample_type & PERF_SAMPLE_STACK_USER) != 0;
    survey->n_with_branch_stack += event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
                                   event->branch_sample_type & PERF_BRANCH_CALL_STACK;
    if (sample.chain.left / PERF_WORD_BYTES > PERF_DEFAULT_MAX_STACK && !event->exceeds_default)
        event->exceeds_default = count_frames(sample.chain) > PERF_DEFAULT_MAX_STACK;
    return true;
}

static bool survey_change(Pass *pass, const PerfRecord *record)
{
    PerfSurvey *survey = pass->survey;
    PerfOrigin origin = perf_parse_trailer(pass->recording->events, record, &pass->clock);
    survey->last_ns = MAX(survey->last_ns, origin.time_ns);
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        survey->has_partial_mappings |= (record->misc & PERF_MISC_MMAP_TIMED_OUT) != 0;
    HlCursor body = record->body;
    survey->is_system_wide |= record->type == PERF_RECORD_COMM && hl_cursor_u32(&body) == 1;
    return perf_changes_add(&survey->changes, record, origin.time_ns);
}

static bool survey_loss(Pass *pass, const PerfRecord *record)
{
    HlCursor body = record->body;
    if (record->type == PERF_RECORD_LOST) {
        hl_cursor_u64(&body); /* the event's id */
        pass->n_overflowed += (double)hl_cursor_u64(&body);
    } else if (!(record->misc & PERF_MISC_LOST_TO_FILTER)) {
        PerfOrigin origin = perf_parse_trailer(pass->recording->events, record, &pass->clock);
        bool is_from_kernel = origin.has_time && origin.time_ns != HL_TIME_MIN;
        *(is_from_kernel ? &pass->n_dropped : &pass->n_overflowed_total) +=
            (double)hl_cursor_u64(&body);
    }
    return !body.failed;
}

/* Samples in a nanosecond, or 0 if the event's settings do not tell. */
static double get_rate(const PerfEvent *event)
{
    if (event->flags & PERF_FLAG_FREQUENCY)
        return (double)event->period / 1e9;
    return perf_event_is_clock(event) && event->period > 0 ? 1 / (double)event->period : 0;
}

static bool survey_throttle(Pass *pass, const PerfRecord *record)
{
    HlCursor body = record->body;
    uint64_t time_ns = hl_cursor_u64(&body);
    const PerfEvent *event = perf_events_find(pass->recording->events, hl_cursor_u64(&body));
    uint64_t stream = hl_cursor_u64(&body);
    if (body.failed)
        return false;

    Throttle *throttle =
        hl_keyed_table_ensure(pass->throttles, HL_ROW_KEY(stream), sizeof *throttle);
    bool starts = record->type == PERF_RECORD_THROTTLE;
    if (!starts && event && throttle->since_ns > 0 && time_ns > throttle->since_ns)
        pass->survey->n_throttled +=
            (double)MIN(time_ns - throttle->since_ns, LONGEST_TICK_NS) * get_rate(event);
    throttle->since_ns = starts ? time_ns : 0;
    pass->survey->n_throttles += starts;
    return true;
}

/* In a pipe, an attribute's ids fill the record after the size that it gives itself. */
static bool add_piped_event(PerfEvents *events, HlCursor body, GError **error)
{
    HlCursor start = body;
    hl_cursor_u32(&start); /* its type */
    uint32_t size = hl_cursor_u32(&start);
    HlCursor attribute = hl_cursor_slice(&body, MAX(size, FIRST_ATTRIBUTE_BYTES));
    return !body.failed && perf_events_add(events, attribute, body, error);
}

static void update_event(PerfEvents *events, HlCursor body)
{
    uint64_t what = hl_cursor_u64(&body);
    PerfEvent *event = perf_events_find(events, hl_cursor_u64(&body));
    g_autofree char *name = perf_dup_text(body);
    if (event && what == PERF_UPDATE_NAME && !body.failed)
        perf_event_set_name(event, name);
}

/* An old pipe names an event by its config alone, which is unique only among tracepoints. */
static void name_tracepoint(PerfEvents *events, HlCursor body)
{
    uint64_t config = hl_cursor_u64(&body);
    for (uint32_t i = 0; i < perf_events_count(events); i++) {
        PerfEvent *event = perf_events_get(events, i);
        if (event->type == PERF_TYPE_TRACEPOINT && event->config == config && !event->name) {
            g_autofree char *name = perf_dup_text(body);
            perf_event_set_name(event, name);
            return;
        }
    }
}

/* simpleperf's tracing data lies inside its record, after its length. */
static void read_inner_tracing_data(PerfRecording *recording, HlCursor body)
{
    hl_cursor_u32(&body);
    perf_recording_add_feature(recording, PERF_FEATURE_TRACING_DATA, body);
}

static void join_pieces(Pass *pass)
{
    HlCursor record = hl_cursor(pass->pieces->data, pass->pieces->len);
    uint32_t type = hl_cursor_u32(&record);
    hl_cursor_u32(&record); /* its size */
    if (type == PERF_RECORD_TRACING_DATA || type == PERF_RECORD_SIMPLEPERF_TRACING_DATA)
        read_inner_tracing_data(pass->recording, record);
    g_byte_array_set_size(pass->pieces, 0);
}

/* Samples tell their origin as they are parsed. */
static void survey_ring(Pass *pass, const PerfRecord *record)
{
    if (record->type == PERF_RECORD_SAMPLE || record->type >= PERF_RECORD_ATTR)
        return;
    PerfOrigin origin = perf_parse_trailer(pass->recording->events, record, &pass->clock);
    if (origin.is_backward)
        perf_rings_add(&pass->survey->rings, record, origin);
}

/* False if the record cannot be read; with an error if the pass cannot go on. */
static bool survey_record(Pass *pass, const PerfRecord *record, GError **error)
{
    PerfRecording *recording = pass->recording;
    HlCursor body = record->body;
    if (perf_events_have_rings(recording->events))
        survey_ring(pass, record);
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        return survey_sample(pass, record);
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
    case PERF_RECORD_KSYMBOL:
        if (pass->survey->changes.list->len < PERF_MAX_CHANGES)
            return survey_change(pass, record);
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It has more than %d records of mappings and threads, which is the limit."),
                    PERF_MAX_CHANGES);
        return false;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        return survey_loss(pass, record);
    case PERF_RECORD_THROTTLE:
    case PERF_RECORD_UNTHROTTLE:
        return survey_throttle(pass, record);
    case PERF_RECORD_CALLCHAIN_DEFERRED:
        pass->survey->has_deferred_chains = true;
        return true;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        pass->survey->has_switches = true;
        return true;
    case PERF_RECORD_AUXTRACE:
        pass->survey->has_hardware_trace = true;
        return true;
    case PERF_RECORD_ATTR:
        return !recording->is_pipe || add_piped_event(recording->events, body, error);
    case PERF_RECORD_EVENT_TYPE:
        name_tracepoint(recording->events, body);
        return true;
    case PERF_RECORD_EVENT_UPDATE:
        update_event(recording->events, body);
        return true;
    case PERF_RECORD_SIMPLEPERF_PIECE:
        if (pass->pieces->len < MAX_JOINED_BYTES)
            g_byte_array_append(pass->pieces, body.at, (guint)body.left);
        return true;
    case PERF_RECORD_SIMPLEPERF_END_OF_PIECES:
        join_pieces(pass);
        return true;
    case PERF_RECORD_SIMPLEPERF_TRACING_DATA:
        read_inner_tracing_data(recording, body);
        return true;
    case PERF_RECORD_TRACING_DATA:
        return perf_recording_load_feature(recording, PERF_FEATURE_TRACING_DATA,
                                           record->payload_offset, hl_cursor_u32(&body), error);
    case PERF_RECORD_BUILD_ID:
        perf_recording_add_build_id(recording, record->misc, body);
        return true;
    case PERF_RECORD_FEATURE: {
        uint64_t feature = hl_cursor_u64(&body);
        perf_recording_add_feature(recording, feature, body);
        return true;
    }
    default:
        return true;
    }
}

/* By the recording's own wall clock, or else by when its file was last written. */
static int64_t find_end_of_recording(const PerfRecording *recording, const PerfSurvey *survey)
{
    if (recording->is_live)
        return g_get_real_time() / G_USEC_PER_SEC + 1;
    if (!recording->has_wall_clock) {
        const char *path = hl_source_get_path(recording->source);
        GStatBuf status;
        return path && g_stat(path, &status) == 0 ? status.st_mtime : 0;
    }
    uint64_t elapsed_ns =
        MAX((uint64_t)survey->last_ns, recording->own_clock_ns) - recording->own_clock_ns;
    return (int64_t)((recording->wall_clock_ns + elapsed_ns) / NS_PER_SECOND + 1);
}

PerfSurvey *perf_survey_new(PerfRecording *recording)
{
    PerfSurvey *survey = g_new0(PerfSurvey, 1);
    perf_changes_init(&survey->changes);
    survey->first_sample_ns = HL_TIME_MAX;
    survey->rings = PERF_RINGS_INIT;
    survey->pass = g_new(Pass, 1);
    *survey->pass = (Pass){recording, survey, .throttles = hl_keyed_table_new(NULL),
                           .pieces = g_byte_array_new()};
    return survey;
}

bool perf_survey_add(PerfSurvey *survey, const PerfRecord *record, GError **error)
{
    GError *failure = NULL;
    survey->n_unreadable += !survey_record(survey->pass, record, &failure);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

void perf_survey_settle(PerfSurvey *survey)
{
    const Pass *pass = survey->pass;
    survey->n_lost = MAX(pass->n_overflowed, pass->n_overflowed_total) + pass->n_dropped;
    survey->ended_at = find_end_of_recording(pass->recording, survey);
    perf_changes_sort(&survey->changes);
}

bool perf_survey_finish(PerfSurvey *survey, PerfRecords *records, GError **error)
{
    if (!perf_records_finish(records, &survey->end, error))
        return false;
    if (perf_events_count(survey->pass->recording->events) == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It ends, or is damaged, before it says what was recorded."));
        return false;
    }
    perf_rings_finish(&survey->rings);
    perf_survey_settle(survey);
    return true;
}

void perf_survey_free(PerfSurvey *survey)
{
    g_hash_table_unref(survey->pass->throttles);
    g_byte_array_unref(survey->pass->pieces);
    g_free(survey->pass);
    perf_changes_clear(&survey->changes);
    g_free(survey);
}
