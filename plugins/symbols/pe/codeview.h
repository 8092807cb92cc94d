/* Takes CodeView's records out of a stream. */
#pragma once

#include "codeview-layout.h"
#include "msf.h"

typedef struct {
    uint16_t kind; /* 0 if there is no record */
    HlCursor body;
} Record;

static inline Record record_take(HlCursor *records)
{
    HlCursor body = hl_cursor_slice(records, hl_cursor_u16(records));
    uint16_t kind = hl_cursor_u16(&body);
    return (Record){kind, body};
}

/* The length of the whole record at an offset. */
static inline uint32_t record_measure(MsfStream *stream, uint64_t offset)
{
    return RECORD_KIND + u16_at(msf_stream_read(stream, offset, RECORD_KIND), RECORD_SIZE);
}

static inline Record record_read(MsfStream *stream, uint64_t offset)
{
    HlCursor bytes = msf_stream_read(stream, offset, record_measure(stream, offset));
    return record_take(&bytes);
}

static inline bool record_is_procedure(Record record)
{
    return record.kind == S_GPROC32 || record.kind == S_LPROC32 || record.kind == S_GPROC32_ID ||
           record.kind == S_LPROC32_ID;
}
