/* See records.h. Records are cut from a window that slides over the file. The payloads of all
 * compressed records form one zstd stream, in which a record may straddle two payloads, so its
 * output has a second window. That one is drained before the file's window moves again. */
#include "records.h"

#include "format.h"

#include <glib/gi18n-lib.h>
#include <zstd.h>

enum {
    WINDOW_BYTES = 256 << 10,

    /* What compressed data may expand to. Copies of an idle stack pack a thousandfold, but every
     * real record costs some bits, since no two have the same time. */
    FREE_UNPACKED_BYTES = 256 << 20,
    MAX_BYTES_PER_PACKED_BYTE = 4096,
    FREE_UNPACKED_RECORDS = 1 << 20,
    MAX_RECORDS_PER_PACKED_BYTE = 8,
};

typedef struct {
    uint8_t bytes[WINDOW_BYTES];
    size_t start; /* of what is not used yet */
    size_t end;
} Window;

typedef enum {
    TAKEN,
    NEEDS_MORE,
    NO_RECORD,
} Outcome;

struct PerfRecords {
    const PerfRecording *recording;
    double progress_from;
    double progress_to;
    uint64_t n_records;

    bool has_ended;
    PerfEnd end;
    GError *error;

    uint64_t offset; /* in the file, of the byte after the window's last */
    uint64_t limit;  /* where the records or the file end */
    Window file;

    ZSTD_DStream *decoder; /* NULL until the first compressed record */
    ZSTD_inBuffer payload; /* within `file` */
    bool may_unpack_more;
    uint64_t packed_bytes;
    uint64_t unpacked_bytes;
    Window unpacked;
};

PerfRecords *perf_records_new(const PerfRecording *recording, double progress_from,
                              double progress_to)
{
    PerfRecords *records = g_new0(PerfRecords, 1);
    records->recording = recording;
    records->progress_from = progress_from;
    records->progress_to = progress_to;
    records->offset = recording->data_start;
    records->limit = MIN(recording->data_end, recording->file_size);
    return records;
}

void perf_records_free(PerfRecords *records)
{
    ZSTD_freeDStream(records->decoder);
    g_clear_error(&records->error);
    g_free(records);
}

static size_t count_unused(const Window *window)
{
    return window->end - window->start;
}

static void slide(Window *window)
{
    memmove(window->bytes, window->bytes + window->start, count_unused(window));
    window->end -= window->start;
    window->start = 0;
}

static void stop(PerfRecords *records, PerfEndKind kind)
{
    if (!records->has_ended)
        records->end = (PerfEnd){kind, records->offset - count_unused(&records->file)};
    records->has_ended = true;
}

/* With NEEDS_MORE, `record` holds as much as there is. */
static inline Outcome take_record(Window *window, bool big_endian, PerfRecord *record)
{
    HlCursor cursor = hl_cursor(window->bytes + window->start, count_unused(window));
    cursor.big_endian = big_endian;
    record->type = hl_cursor_u32(&cursor);
    record->misc = hl_cursor_u16(&cursor);
    size_t size = hl_cursor_u16(&cursor);
    record->body = cursor;
    if (cursor.failed)
        return NEEDS_MORE;
    if (size < PERF_RECORD_HEADER_BYTES || record->type == 0 ||
        record->type >= PERF_RECORD_IMPOSSIBLE)
        return NO_RECORD;
    if (size > count_unused(window))
        return NEEDS_MORE;
    record->body.left = size - PERF_RECORD_HEADER_BYTES;
    window->start += size;
    return TAKEN;
}

static bool is_compressed(const PerfRecord *record)
{
    return record->type == PERF_RECORD_COMPRESSED || record->type == PERF_RECORD_COMPRESSED2;
}

static void start_unpacking(PerfRecords *records, const PerfRecord *record)
{
    HlCursor body = record->body;
    /* The newer type pads its payload, and the padding must not reach the decoder. */
    uint64_t length = record->type == PERF_RECORD_COMPRESSED2 ? hl_cursor_u64(&body) : body.left;
    if (!records->decoder)
        records->decoder = ZSTD_createDStream();
    records->payload = (ZSTD_inBuffer){body.at, (size_t)MIN(length, body.left), 0};
    records->packed_bytes += PERF_RECORD_HEADER_BYTES + records->payload.size;
    records->may_unpack_more = true;
}

static void unpack_more(PerfRecords *records)
{
    Window *window = &records->unpacked;
    slide(window);
    ZSTD_outBuffer output = {window->bytes + window->end, WINDOW_BYTES - window->end, 0};
    records->may_unpack_more = false;
    if (!records->decoder ||
        ZSTD_isError(ZSTD_decompressStream(records->decoder, &output, &records->payload))) {
        stop(records, PERF_END_DAMAGED);
        return;
    }
    window->end += output.pos;
    records->unpacked_bytes += output.pos;

    uint64_t packed = records->packed_bytes;
    if (records->unpacked_bytes > FREE_UNPACKED_BYTES + packed * MAX_BYTES_PER_PACKED_BYTE ||
        records->n_records >
            FREE_UNPACKED_RECORDS + records->offset * MAX_RECORDS_PER_PACKED_BYTE) {
        g_set_error(&records->error, HL_ERROR, HL_ERROR_LIMIT,
                    _("It unpacks to more than %d times its size, or to more than %d records a "
                      "byte, which are the limits."),
                    MAX_BYTES_PER_PACKED_BYTE, MAX_RECORDS_PER_PACKED_BYTE);
        stop(records, PERF_END_DAMAGED);
        return;
    }
    records->may_unpack_more =
        records->payload.pos < records->payload.size || output.pos == output.size;
}

static bool next_unpacked(PerfRecords *records, PerfRecord *record)
{
    for (;;) {
        Outcome outcome = take_record(&records->unpacked, records->recording->big_endian, record);
        if (outcome == NO_RECORD)
            stop(records, PERF_END_DAMAGED);
        if (outcome != NEEDS_MORE || !records->may_unpack_more)
            return outcome == TAKEN;
        unpack_more(records);
    }
}

static void read_more(PerfRecords *records)
{
    HlSource *source = records->recording->source;
    Window *window = &records->file;
    slide(window);
    size_t wanted = (size_t)MIN(WINDOW_BYTES - window->end, records->limit - records->offset);
    int64_t got = hl_source_read(source, records->offset, window->bytes + window->end, wanted,
                                 &records->error);
    if (got == 0 && records->recording->is_live) {
        records->limit = records->offset;
        return;
    }
    if (got <= 0) {
        stop(records, PERF_END_CUT);
        return;
    }
    window->end += (size_t)got;
    records->offset += (uint64_t)got;
    double done = (double)records->offset / (double)records->limit;
    hl_source_set_progress(source, records->progress_from +
                                       done * (records->progress_to - records->progress_from));
}

/* The records were to go on past the limit. */
static void stop_early(PerfRecords *records)
{
    const PerfRecording *recording = records->recording;
    stop(records, recording->data_end < recording->file_size ? PERF_END_DAMAGED : PERF_END_CUT);
}

static void reach_limit(PerfRecords *records, const PerfRecord *partial)
{
    const PerfRecording *recording = records->recording;
    if (count_unused(&records->file) > 0 || count_unused(&records->unpacked) > 0 ||
        recording->data_end > recording->file_size)
        stop_early(records);
    else
        stop(records, PERF_END_WHOLE);

    /* The start of a compressed record can hold whole records. */
    if (!partial->body.failed && is_compressed(partial))
        start_unpacking(records, partial);
}

/* Two types are followed by bytes that their size does not cover. */
static void skip_payload(PerfRecords *records, PerfRecord *record)
{
    record->payload_offset = records->offset - count_unused(&records->file);
    HlCursor body = record->body;
    uint64_t length =
        record->type == PERF_RECORD_AUXTRACE ? hl_cursor_u64(&body) : hl_cursor_u32(&body);
    size_t in_window = (size_t)MIN(length, count_unused(&records->file));
    if (length - in_window > records->limit - records->offset) {
        stop_early(records);
        return;
    }
    records->file.start += in_window;
    records->offset += length - in_window;
}

/* An older simpleperf gives perf's type to a record that has its data inside. */
static void recognize_inner_tracing_data(PerfRecord *record)
{
    HlCursor body = record->body;
    uint32_t length = hl_cursor_u32(&body);
    if (length > sizeof(uint32_t) && length <= body.left)
        record->type = PERF_RECORD_SIMPLEPERF_TRACING_DATA;
}

bool perf_records_next(PerfRecords *records, PerfRecord *record)
{
    record->number = ++records->n_records;
    record->payload_offset = UINT64_MAX;
    for (;;) {
        if (records->packed_bytes > 0 && !records->error && next_unpacked(records, record))
            return true;
        if (records->has_ended)
            return false;

        Outcome outcome = take_record(&records->file, records->recording->big_endian, record);
        if (outcome == NO_RECORD) {
            stop(records, PERF_END_DAMAGED);
        } else if (outcome == NEEDS_MORE && records->offset < records->limit) {
            read_more(records);
        } else if (outcome == NEEDS_MORE) {
            reach_limit(records, record);
        } else if (is_compressed(record)) {
            start_unpacking(records, record);
        } else {
            if (record->type == PERF_RECORD_TRACING_DATA)
                recognize_inner_tracing_data(record);
            if (record->type == PERF_RECORD_AUXTRACE || record->type == PERF_RECORD_TRACING_DATA)
                skip_payload(records, record);
            return true;
        }
    }
}

bool perf_records_are_quiet(const PerfRecords *records, int64_t timeout_us)
{
    return count_unused(&records->file) + count_unused(&records->unpacked) == 0 &&
           !hl_source_wait(records->recording->source, records->offset + 1, timeout_us);
}

bool perf_records_finish(PerfRecords *records, PerfEnd *end, GError **error)
{
    if (end)
        *end = records->end;
    if (!records->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&records->error));
    return false;
}
