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

static inline HlProfile *load_with_events(EtlWriter *writer, const char *metric)
{
    GByteArray *file = etl_flush(writer);
    return test_load_events(file->data, file->len, metric);
}

static inline EtlWriter *at(EtlWriter *writer, int64_t ticks)
{
    writer->ticks = ticks;
    return writer;
}

/* The metric with that name, which must exist. */
static inline HlMetricId find_metric(const HlProfile *profile, const char *name)
{
    HlMetricId id = 0;
    while (id < hl_profile_count_metrics(profile) &&
           !g_str_equal(hl_profile_get_metric(profile, id)->name, name))
        id++;
    g_assert_cmpuint(id, <, hl_profile_count_metrics(profile));
    return id;
}

/* A sample of thread 7 at that time, and its stack in one record. */
static inline void write_stacked_sample(EtlWriter *writer, int64_t ticks, Addresses stack)
{
    writer->ticks = ticks;
    etl_write_sample(writer, 7, stack.values[0]);
    etl_write_stack(writer, ticks, 7, stack);
}
