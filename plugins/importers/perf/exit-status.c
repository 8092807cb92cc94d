/* See exit-status.h. It stands in the offset of the section of event types, which is empty. */
#include "exit-status.h"

enum {
    EVENT_TYPES_AT = 56,
    SECTION_BYTES = 16,
    EXIT_STATUS_TAG = 0x78654c48, /* "HLex" */
};

void perf_read_exit_status(const PerfRecording *recording, HlBuilder *builder)
{
    uint8_t bytes[SECTION_BYTES];
    if (recording->is_pipe || hl_source_read(recording->source, EVENT_TYPES_AT, bytes, sizeof bytes,
                                             NULL) != sizeof bytes)
        return;
    HlCursor section = hl_cursor(bytes, sizeof bytes);
    section.big_endian = recording->big_endian;
    uint64_t offset = hl_cursor_u64(&section);
    if (offset >> 32 == EXIT_STATUS_TAG && hl_cursor_u64(&section) == 0)
        hl_builder_set_exit_status(builder, (int32_t)(uint32_t)offset);
}
