/* Splits a source into lines in place, in a buffer that grows to fit the longest. */
#include <hotloupe/source.h>

#include <glib/gi18n-lib.h>
#include <string.h>

enum {
    PIECE = 256 << 10
};

struct HlLineReader {
    HlSource *source;
    uint64_t offset; /* in the source, of the byte after the buffer's last */
    GString *buffer;
    size_t start;   /* of the next line */
    size_t scanned; /* no line end lies between `start` and here */
    uint64_t number;
    bool unterminated;
};

HlLineReader *hl_line_reader_new(HlSource *source)
{
    HlLineReader *reader = g_new0(HlLineReader, 1);
    reader->source = hl_source_ref(source);
    reader->buffer = g_string_new(NULL);
    return reader;
}

void hl_line_reader_free(HlLineReader *reader)
{
    hl_source_unref(reader->source);
    g_string_free(reader->buffer, TRUE);
    g_free(reader);
}

static int64_t read_more(HlLineReader *reader, GError **error)
{
    GString *buffer = g_string_erase(reader->buffer, 0, (gssize)reader->start);
    size_t kept = buffer->len;
    reader->start = 0;
    reader->scanned = kept;
    if (kept > HL_MAX_LINE_BYTES) {
        g_autofree char *number = g_strdup_printf("%" G_GUINT64_FORMAT, reader->number + 1);
        g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                    _("Line %s is longer than %d MB, which is the limit."), number,
                    HL_MAX_LINE_BYTES >> 20);
        return -1;
    }
    g_string_set_size(buffer, kept + PIECE);
    int64_t got = hl_source_read(reader->source, reader->offset, buffer->str + kept, PIECE, error);
    g_string_truncate(buffer, kept + (size_t)MAX(got, 0));
    reader->offset += (uint64_t)MAX(got, 0);
    return got;
}

char *hl_line_reader_next(HlLineReader *reader, size_t *length, GError **error)
{
    GString *buffer = reader->buffer;
    char *end = NULL;
    while (!(end = memchr(buffer->str + reader->scanned, '\n', buffer->len - reader->scanned))) {
        int64_t got = read_more(reader, error);
        if (got < 0 || buffer->len == 0)
            return NULL;
        if (got == 0) {
            reader->unterminated = true;
            g_string_append_c(buffer, '\n');
        }
    }
    char *line = buffer->str + reader->start;
    reader->start = reader->scanned = (size_t)(end + 1 - buffer->str);
    reader->number++;
    if (end > line && end[-1] == '\r')
        end--;
    *end = '\0';
    if (length)
        *length = (size_t)(end - line);
    return line;
}

uint64_t hl_line_reader_get_number(const HlLineReader *reader)
{
    return reader->number;
}

bool hl_line_reader_is_unterminated(const HlLineReader *reader)
{
    return reader->unterminated;
}
