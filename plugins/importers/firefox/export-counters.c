/* Writes a counter as the changes of its level. Readers ignore the first change, so a row of 0 goes
 * before the values. */
#include "export.h"

static void write_display(FfWriter *writer, const HlCounter *counter)
{
    static const char *const units[] = {[HL_UNIT_COUNT] = "",
                                        [HL_UNIT_NANOSECONDS] = "ns",
                                        [HL_UNIT_BYTES] = "bytes",
                                        [HL_UNIT_MILLIONTHS] = "",
                                        [HL_UNIT_BYTES_A_SECOND] = "bytes/s"};
    ff_write(writer, "\"display\":{");
    ff_write_member(writer, "label", counter->name);
    ff_write_member(writer, "unit", units[counter->unit]);
    ff_write_format(
        writer,
        "\"graphType\":\"line-accumulated\",\"color\":\"orange\",\"sortWeight\":20,"
        "\"markerSchemaLocation\":null,\"tooltipRows\":[{\"type\":\"value\","
        "\"source\":\"accumulated\",\"format\":{\"unit\":\"%s\"},\"label\":\"Value\"}]}",
        g_str_has_prefix(units[counter->unit], "bytes") ? "bytes" : "number");
}

/* The values in the span, and the one that holds at its start. */
static void write_values(FfWriter *writer, const HlCounter *counter, HlTimeRange span)
{
    uint32_t first = hl_times_bisect(counter->time_ns, counter->count, span.start_ns);
    uint32_t end = hl_times_bisect(counter->time_ns, counter->count, span.end_ns);
    if (first > 0 && (first == counter->count || counter->time_ns[first] > span.start_ns))
        first--;
    uint32_t count = end > first ? end - first + 1 : 0;

    ff_write_table_start(writer, "samples");
    FF_WRITE_COLUMN (writer, "time", row, count)
        ff_write_milliseconds(writer,
                              MAX(counter->time_ns[first + MAX(row, 1) - 1], span.start_ns));
    uint64_t level = 0;
    FF_WRITE_COLUMN (writer, "count", row, count) {
        uint64_t next = row > 0 ? (uint64_t)counter->value[first + row - 1] : 0;
        (counter->unit == HL_UNIT_MILLIONTHS ? ff_write_milliseconds
                                             : ff_write_integer)(writer, (int64_t)(next - level));
        level = next;
    }
    ff_write_table_end(writer, count);
}

void ff_write_counter(const FfExport *export, const HlCounter *counter, const char *pid,
                      uint32_t thread_index)
{
    FfWriter *writer = export->writer;
    ff_write(writer, "{");
    ff_write_member(writer, "name", counter->name);
    ff_write_member(writer, "description", counter->name);
    ff_write_member(writer, "category", counter->unit == HL_UNIT_BYTES ? "Memory" : "Other");
    ff_write_member(writer, "pid", pid);
    ff_write_format(writer, "\"mainThreadIndex\":%u,", thread_index);
    write_values(writer, counter, hl_snapshot_get_samples(export->snapshot)->span);
    write_display(writer, counter);
    ff_write(writer, "}");
}
