/* Writes markers. Each distinct list of field names gets a schema, whose labels they are; the keys
 * are only numbered, so that no name can clash with a key that means something to a reader. */
#include "export.h"

#include <hotloupe/json.h>

enum {
    PHASE_INSTANT,
    PHASE_INTERVAL,
};

static uint32_t add_schema(const FfExport *export, const HlMarker *marker)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        g_string_append_printf(
            fields, "%s{\"key\":\"f%u\",\"format\":\"string\",\"label\":", i > 0 ? "," : "", i);
        hl_json_append_string(fields, marker->fields[i].key);
        g_string_append_c(fields, '}');
    }
    return ff_numbering_add(export->schemas, fields->str);
}

static void write_payload(const FfExport *export, const HlMarker *marker)
{
    FfWriter *writer = export->writer;
    if (marker->n_fields == 0) {
        ff_write(writer, "null");
        return;
    }
    ff_write_format(writer, "{\"type\":\"fields-%u\"", add_schema(export, marker));
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        ff_write_format(writer, ",\"f%u\":", i);
        ff_write_string(writer, marker->fields[i].value);
    }
    ff_write(writer, "}");
}

static const HlMarker *get_marker(const FfExport *export, const GArray *markers, uint32_t row)
{
    return hl_profile_get_marker(export->profile, g_array_index(markers, HlMarkerId, row));
}

void ff_write_markers(const FfExport *export, const GArray *markers)
{
    FfWriter *writer = export->writer;
    ff_write_table_start(writer, "markers");
    FF_WRITE_COLUMN (writer, "name", row, markers->len)
        ff_write_integer(writer,
                         ff_numbering_add(export->strings, get_marker(export, markers, row)->name));
    FF_WRITE_COLUMN (writer, "startTime", row, markers->len)
        ff_write_milliseconds(writer, get_marker(export, markers, row)->time.start_ns);
    FF_WRITE_COLUMN (writer, "endTime", row, markers->len)
        ff_write_milliseconds(writer, get_marker(export, markers, row)->time.end_ns);
    FF_WRITE_COLUMN (writer, "phase", row, markers->len) {
        HlTimeRange time = get_marker(export, markers, row)->time;
        ff_write_integer(writer, time.end_ns > time.start_ns ? PHASE_INTERVAL : PHASE_INSTANT);
    }
    FF_WRITE_COLUMN (writer, "category", row, markers->len)
        ff_write_integer(writer, get_marker(export, markers, row)->category);
    FF_WRITE_COLUMN (writer, "data", row, markers->len)
        write_payload(export, get_marker(export, markers, row));
    ff_write_table_end(writer, markers->len);
}

void ff_write_schemas(const FfExport *export)
{
    const GPtrArray *schemas = export->schemas->strings;
    FF_WRITE_COLUMN (export->writer, "markerSchema", number, schemas->len)
        ff_write_format(export->writer,
                        "{\"name\":\"fields-%u\",\"display\":[\"marker-chart\",\"marker-table\"],"
                        "\"tableLabel\":\"{marker.data.f0}\",\"fields\":[%s]}",
                        number, (const char *)schemas->pdata[number]);
}
