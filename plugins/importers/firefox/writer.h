/* Writes JSON through a buffer, in any locale. After an error it drops what it is given. */
#pragma once

#include <hotloupe/types.h>

typedef struct FfWriter FfWriter;

FfWriter *ff_writer_new(GOutputStream *stream, GCancellable *cancellable);
void ff_writer_free(FfWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfWriter, ff_writer_free)

/* Writes what is left, and reports the first error. */
bool ff_writer_finish(FfWriter *writer, GError **error);

/* These two write the text as it is. */
void ff_write(FfWriter *writer, const char *json);
void ff_write_format(FfWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* In quotes, or null. */
void ff_write_string(FfWriter *writer, const char *text);

/* `"key":"text",` */
void ff_write_member(FfWriter *writer, const char *key, const char *text);

void ff_write_integer(FfWriter *writer, int64_t number);

/* With every nanosecond. It also turns millionths into counts. */
void ff_write_milliseconds(FfWriter *writer, int64_t time_ns);

/* `none` is how the column spells HL_NONE. */
void ff_write_index(FfWriter *writer, uint32_t index, const char *none);

/* A loop that writes `"key":[…],` around the cells that its body writes. */
#define FF_WRITE_COLUMN(writer, key, row, count)                                                   \
    for (uint32_t row = 0; ff_write_before_cell(writer, key, row, count); row++)

bool ff_write_before_cell(FfWriter *writer, const char *key, uint32_t row, uint32_t count);

/* A column whose cells are all the same. */
void ff_write_constant_column(FfWriter *writer, const char *key, const char *json, uint32_t count);

/* `"key":{` */
void ff_write_table_start(FfWriter *writer, const char *key);

/* `"length":count},` */
void ff_write_table_end(FfWriter *writer, uint32_t count);
