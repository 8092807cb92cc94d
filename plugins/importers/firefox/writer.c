/* See writer.h. */
#include "writer.h"

#include <hotloupe/json.h>

enum {
    FLUSH_BYTES = 256 << 10,
    MILLISECOND_DECIMALS = 6,
};

struct FfWriter {
    GOutputStream *stream;
    GCancellable *cancellable;
    GString *out;
    GError *error;
};

FfWriter *ff_writer_new(GOutputStream *stream, GCancellable *cancellable)
{
    FfWriter *writer = g_new(FfWriter, 1);
    *writer = (FfWriter){stream, cancellable, g_string_new(NULL)};
    return writer;
}

void ff_writer_free(FfWriter *writer)
{
    g_string_free(writer->out, TRUE);
    g_clear_error(&writer->error);
    g_free(writer);
}

static void flush(FfWriter *writer)
{
    if (!writer->error)
        g_output_stream_write_all(writer->stream, writer->out->str, writer->out->len, NULL,
                                  writer->cancellable, &writer->error);
    g_string_truncate(writer->out, 0);
}

bool ff_writer_finish(FfWriter *writer, GError **error)
{
    flush(writer);
    if (writer->error)
        g_propagate_error(error, g_error_copy(writer->error));
    return !writer->error;
}

void ff_write(FfWriter *writer, const char *json)
{
    g_string_append(writer->out, json);
}

void ff_write_format(FfWriter *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(writer->out, format, arguments);
    va_end(arguments);
}

void ff_write_string(FfWriter *writer, const char *text)
{
    if (text)
        hl_json_append_string(writer->out, text);
    else
        ff_write(writer, "null");
}

void ff_write_member(FfWriter *writer, const char *key, const char *text)
{
    ff_write_format(writer, "\"%s\":", key);
    ff_write_string(writer, text);
    ff_write(writer, ",");
}

/* Millions of numbers are written, for which printf is too slow. */
static void write_decimal(FfWriter *writer, int64_t number, int decimals)
{
    char text[32];
    char *at = text + sizeof text;
    uint64_t digits = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    do {
        *--at = (char)('0' + digits % 10);
        digits /= 10;
        if (--decimals == 0)
            *--at = '.';
    } while (digits > 0 || decimals >= 0);
    if (number < 0)
        *--at = '-';
    g_string_append_len(writer->out, at, text + sizeof text - at);
}

void ff_write_integer(FfWriter *writer, int64_t number)
{
    write_decimal(writer, number, 0);
}

void ff_write_milliseconds(FfWriter *writer, int64_t time_ns)
{
    write_decimal(writer, time_ns, MILLISECOND_DECIMALS);
}

void ff_write_index(FfWriter *writer, uint32_t index, const char *none)
{
    if (index == HL_NONE)
        ff_write(writer, none);
    else
        ff_write_integer(writer, index);
}

bool ff_write_before_cell(FfWriter *writer, const char *key, uint32_t row, uint32_t count)
{
    if (writer->out->len >= FLUSH_BYTES)
        flush(writer);
    if (row == 0)
        ff_write_format(writer, "\"%s\":[", key);
    if (row == count)
        ff_write(writer, "],");
    else if (row > 0)
        g_string_append_c(writer->out, ',');
    return row < count && !writer->error;
}

void ff_write_constant_column(FfWriter *writer, const char *key, const char *json, uint32_t count)
{
    FF_WRITE_COLUMN (writer, key, row, count)
        ff_write(writer, json);
}

void ff_write_table_start(FfWriter *writer, const char *key)
{
    ff_write_format(writer, "\"%s\":{", key);
}

void ff_write_table_end(FfWriter *writer, uint32_t count)
{
    ff_write_format(writer, "\"length\":%u},", count);
}
