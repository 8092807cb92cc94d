/* What the tests of the ETL importer share. */
#pragma once

#include "etl-writer.h"
#include "spell.h"

/* Loads what has been written so far, which must succeed. */
static inline HlProfile *load_written(EtlWriter *writer)
{
    GByteArray *file = etl_flush(writer);
    g_autoptr(GError) error = NULL;
    HlProfile *profile = test_load(file->data, file->len, &error);
    g_assert_no_error(error);
    return profile;
}

/* A sample of thread 7 at that time, and its stack in one record. */
static inline void write_stacked_sample(EtlWriter *writer, int64_t ticks, Addresses stack)
{
    writer->ticks = ticks;
    etl_write_sample(writer, 7, stack.values[0]);
    etl_write_stack(writer, ticks, 7, stack);
}
