/* See file.h. */
#include "file.h"

#include "bytes.h"

#include <glib/gi18n-lib.h>

/* Above this, a second's ticks times a second's nanoseconds would overflow. */
#define MAX_TICKS_PER_SECOND INT64_C(9000000000)

bool etl_file_detect(const uint8_t *head, size_t length)
{
    if (length < ETL_LOGFILE_AT + ETL_LOGFILE_POINTER_SIZE_AT + sizeof(uint32_t))
        return false;
    const uint8_t *record = head + ETL_BUFFER_HEADER_BYTES;
    uint8_t kind = record[ETL_RECORD_KIND_AT];
    uint32_t pointer_size = etl_u32_at(head + ETL_LOGFILE_AT, ETL_LOGFILE_POINTER_SIZE_AT);
    return (kind == ETL_KIND_SYSTEM_32 || kind == ETL_KIND_SYSTEM_64) &&
           record[ETL_RECORD_MARKER_AT] == ETL_MARKER_HEADER &&
           record[ETL_KERNEL_GROUP_AT] == ETL_GROUP_TRACE && record[ETL_KERNEL_OPCODE_AT] == 0 &&
           (pointer_size == 4 || pointer_size == 8);
}

static void parse_header(EtlFile *file, const uint8_t *head)
{
    const uint8_t *record = head + ETL_BUFFER_HEADER_BYTES;
    const uint8_t *header = head + ETL_LOGFILE_AT;
    const uint8_t *tail = record[ETL_RECORD_KIND_AT] == ETL_KIND_SYSTEM_32 ? header - 8 : header;
    file->buffer_size = etl_u32_at(header, ETL_LOGFILE_BUFFER_SIZE_AT);
    file->major_version = header[ETL_LOGFILE_VERSION_AT];
    file->minor_version = header[ETL_LOGFILE_VERSION_AT + 1];
    file->n_processors = etl_u32_at(header, ETL_LOGFILE_N_PROCESSORS_AT);
    file->windows_build = etl_u32_at(header, ETL_LOGFILE_BUILD_AT);
    file->mode = etl_u32_at(header, ETL_LOGFILE_MODE_AT);
    file->n_buffers = etl_u32_at(header, ETL_LOGFILE_N_BUFFERS_AT);
    file->n_lost_events = etl_u32_at(header, ETL_LOGFILE_LOST_EVENTS_AT);
    file->n_lost_buffers = etl_u32_at(tail, ETL_LOGFILE_LOST_BUFFERS_AT);
    file->start_ticks = etl_u64_at(record, ETL_TICKS_AT);
    file->start_filetime = etl_u64_at(tail, ETL_LOGFILE_START_AT);
    file->end_filetime = etl_u64_at(header, ETL_LOGFILE_END_AT);

    switch (etl_u32_at(tail, ETL_LOGFILE_CLOCK_AT)) {
    case ETL_CLOCK_SYSTEM_TIME:
        file->ticks_per_second = ETL_FILETIME_PER_SECOND;
        break;
    case ETL_CLOCK_CPU_CYCLES:
        file->ticks_per_second = INT64_C(1000000) * etl_u32_at(header, ETL_LOGFILE_CPU_MHZ_AT);
        break;
    default:
        file->ticks_per_second = (int64_t)etl_u64_at(tail, ETL_LOGFILE_FREQUENCY_AT);
    }
}

static bool check_header(const EtlFile *file, uint32_t compression, GError **error)
{
    if (file->buffer_size < ETL_BUFFER_HEADER_BYTES || file->buffer_size > ETL_MAX_BUFFER_BYTES) {
        g_set_error(
            error, HL_ERROR, HL_ERROR_DAMAGED,
            _("Its header gives an impossible size of buffer (%u bytes; the limit is %d MB)."),
            file->buffer_size, ETL_MAX_BUFFER_BYTES >> 20);
        return false;
    }
    if (file->ticks_per_second <= 0 || file->ticks_per_second > MAX_TICKS_PER_SECOND) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("Its header gives an impossible rate for its clock."));
        return false;
    }
    if (file->mode & ETL_MODE_COMPRESSED &&
        (compression == ETL_COMPRESSION_LZNT1 || compression == ETL_COMPRESSION_XPRESS_HUFFMAN)) {
        g_set_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It is compressed with %s, and only plain XPRESS is read."),
                    compression == ETL_COMPRESSION_LZNT1 ? "LZNT1" : "XPRESS Huffman");
        return false;
    }
    return true;
}

EtlFile *etl_file_open(HlSource *source, GError **error)
{
    uint8_t head[ETL_LOGFILE_AT + ETL_LOGFILE_BYTES];
    int64_t length = hl_source_read(source, 0, head, sizeof head, error);
    if (length < 0)
        return NULL;
    if (length < (int64_t)sizeof head || !etl_file_detect(head, sizeof head)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It ends, or is damaged, before it says what was recorded."));
        return NULL;
    }

    g_autoptr(EtlFile) file = g_new0(EtlFile, 1);
    file->source = hl_source_ref(source);
    parse_header(file, head);
    if (!check_header(file, etl_u32_at(head, ETL_BUFFER_STATE_AT), error))
        return NULL;
    int64_t size = hl_source_measure(source, error);
    file->size = (uint64_t)size;
    return size < 0 ? NULL : g_steal_pointer(&file);
}

void etl_file_free(EtlFile *file)
{
    hl_source_unref(file->source);
    g_free(file);
}
