/* See live.h. perf empties the buffers of all CPUs in turn, and marks the end of each such round.
 * Whatever is not later than the last record of one round has come by the end of the next. So
 * samples wait for one round, and then their tasks and mappings are known. */
#include "live.h"

#include "reading.h"

enum {
    QUIET_US = 250000,          /* after which perf has surely made a round that found nothing */
    MAX_ROUND_BYTES = 256 << 20 /* for a stream that marks none */
};

typedef struct {
    GByteArray *bytes; /* each PerfRecord, then its body */
    int64_t last_ns;   /* of the recording when the round ended */
} Round;

typedef struct {
    PerfRecording *recording;
    PerfSurvey *survey;
    HlBuilder *builder;
    PerfReading *reading; /* NULL until the events are known */
    Round earlier;
    Round current;
} Live;

/* Most of the room for a copy of the stack is empty. Returns how much comes before that part, or 0
 * if the record has none. */
static size_t measure_used_part(const Live *self, const PerfRecord *record, PerfStackCopy *copy)
{
    PerfSample sample;
    bool has_room = record->type == PERF_RECORD_SAMPLE && !record->body.big_endian &&
                    perf_parse_sample(self->recording->events, record, &(PerfClock){0}, &sample) &&
                    perf_find_stack_copy(&sample, copy) && !copy->is_full;
    return has_room ? (size_t)(copy->stack.at - record->body.at) + copy->stack.left : 0;
}

static void keep(Live *self, const PerfRecord *record)
{
    GByteArray *bytes = self->current.bytes;
    PerfStackCopy copy = {0};
    size_t used = measure_used_part(self, record, &copy);

    /* The room shrinks to one byte more than is filled. */
    uint8_t ending[1 + PERF_WORD_BYTES] = {0};
    PerfRecord kept = *record;
    kept.body.left = used ? used + sizeof ending : record->body.left;
    g_byte_array_append(bytes, (const uint8_t *)&kept, sizeof kept);
    g_byte_array_append(bytes, record->body.at, (guint)(used ? used : record->body.left));
    if (!used)
        return;
    memcpy(bytes->data + bytes->len - copy.stack.left - PERF_WORD_BYTES,
           &(uint64_t){GUINT64_TO_LE(copy.stack.left + 1)}, PERF_WORD_BYTES);
    memcpy(ending + 1, &(uint64_t){GUINT64_TO_LE(copy.stack.left)}, PERF_WORD_BYTES);
    g_byte_array_append(bytes, ending, sizeof ending);
}

static void add_earlier_round(Live *self)
{
    GByteArray *bytes = self->earlier.bytes;
    if (!self->reading)
        return;
    perf_reading_apply_changes(self->reading, self->earlier.last_ns);
    for (size_t at = 0; at < bytes->len;) {
        PerfRecord record;
        memcpy(&record, bytes->data + at, sizeof record);
        record.body.at = bytes->data + at + sizeof record;
        perf_samples_add(self->reading->samples, &record);
        at += sizeof record + record.body.left;
    }
    perf_samples_flush(self->reading->samples);
}

static void end_round(Live *self)
{
    perf_survey_settle(self->survey);
    if (!self->reading && perf_events_count(self->recording->events) > 0)
        self->reading = perf_reading_new(self->recording, self->survey, self->builder);
    add_earlier_round(self);
    GByteArray *emptied = g_byte_array_set_size(self->earlier.bytes, 0);
    self->earlier = (Round){self->current.bytes, self->survey->last_ns};
    self->current = (Round){emptied};
}

/* Ends a round, and then as many empty ones as pass before the next record. */
static bool end_rounds(Live *self, const PerfRecords *records, GError **error)
{
    do {
        end_round(self);
        if (self->reading && hl_builder_wants_to_publish(self->builder)) {
            perf_reading_explain(self->reading);
            hl_builder_publish(self->builder);
        }
        if (!hl_builder_check(self->builder, error))
            return false;
    } while (perf_records_are_quiet(records, QUIET_US));
    return true;
}

static bool read_rounds(Live *self, GError **error)
{
    g_autoptr(PerfRecords) records = perf_records_new(self->recording, 0, 0);
    for (PerfRecord record; perf_records_next(records, &record);) {
        if (!perf_survey_add(self->survey, &record, error))
            return false;
        if (record.type == PERF_RECORD_SAMPLE || record.type == PERF_RECORD_SWITCH ||
            record.type == PERF_RECORD_SWITCH_CPU_WIDE)
            keep(self, &record);
        if ((record.type == PERF_RECORD_FINISHED_ROUND ||
             self->current.bytes->len > MAX_ROUND_BYTES) &&
            !end_rounds(self, records, error))
            return false;
    }
    if (!perf_survey_finish(self->survey, records, error))
        return false;
    end_round(self);
    self->earlier.last_ns = HL_TIME_MAX;
    add_earlier_round(self);
    perf_reading_finish(self->reading);
    return true;
}

bool perf_read_live(PerfRecording *recording, PerfSurvey *survey, HlBuilder *builder,
                    GError **error)
{
    Live live = {recording,           survey, builder, NULL, {g_byte_array_new(), HL_TIME_MIN},
                 {g_byte_array_new()}};
    bool is_read = read_rounds(&live, error);
    g_clear_pointer(&live.reading, perf_reading_free);
    g_byte_array_unref(live.earlier.bytes);
    g_byte_array_unref(live.current.bytes);
    return is_read;
}
