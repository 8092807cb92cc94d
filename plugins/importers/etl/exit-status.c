/* See exit-status.h. It stands at the end of the first buffer, in the padding after the records. */
#include "exit-status.h"

#include "bytes.h"
#include "format.h"

enum {
    EXIT_STATUS_TAG = 0x78654c48, /* "HLex" */
};

void etl_read_exit_status(HlSource *source, HlBuilder *builder)
{
    uint8_t header[ETL_BUFFER_HEADER_BYTES];
    uint8_t tail[sizeof(uint64_t)];
    if (hl_source_read(source, 0, header, sizeof header, NULL) != sizeof header)
        return;
    uint64_t size = etl_u32_at(header, ETL_BUFFER_SIZE_AT);
    if (size >= (uint64_t)etl_u32_at(header, ETL_BUFFER_FILLED_AT) + sizeof tail &&
        hl_source_read(source, size - sizeof tail, tail, sizeof tail, NULL) == sizeof tail &&
        etl_u32_at(tail, sizeof(uint32_t)) == EXIT_STATUS_TAG)
        hl_builder_set_exit_status(builder, etl_u32_at(tail, 0));
}
