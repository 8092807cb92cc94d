/* Tracepoints as metrics and as markers with fields. */
#include "perf-writer.h"
#include "spell.h"

static const char layout_text[] =
    "name: open\nID: 42\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
    "\tfield:short result;\toffset:2;\tsize:2;\tsigned:1;\n"
    "\tfield:char comm[NAME + 1];\toffset:4;\tsize:4;\tsigned:1;\n"
    "\tfield:const char * buffer;\toffset:8;\tsize:8;\tsigned:0;\n"
    "\tfield:unsigned int pair[2];\toffset:16;\tsize:8;\tsigned:0;\n"
    "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:1;\n"
    "\tfield:__rel_loc u8[] key;\toffset:28;\tsize:4;\tsigned:0;\n"
    "\tfield:int beyond;\toffset:400;\tsize:4;\tsigned:1;\n\n"
    "print fmt: \"%d\", REC->result\n";

static GByteArray *write_tracing_data(bool big_endian)
{
    GByteArray *data = g_byte_array_new();
    bytes_add_string(data, "\027\010Dtracing0.6");
    bytes_add_number(data, big_endian, 1, big_endian);
    bytes_add_number(data, 8, 1, big_endian);
    bytes_add_number(data, 4096, 4, big_endian);
    for (int i = 0; i < 2; i++) {
        bytes_add_string(data, i == 0 ? "header_page" : "header_event");
        bytes_add_number(data, 4, 8, big_endian);
        bytes_add_string(data, "any");
    }
    bytes_add_number(data, 0, 4, big_endian);
    bytes_add_number(data, 1, 4, big_endian);
    bytes_add_string(data, "files");
    bytes_add_number(data, 1, 4, big_endian);
    bytes_add_number(data, strlen(layout_text), 8, big_endian);
    bytes_add_string(data, layout_text);
    return data;
}

static GByteArray *write_raw(bool big_endian)
{
    GByteArray *raw = g_byte_array_new();
    bytes_add_number(raw, 42, 2, big_endian);
    bytes_add_number(raw, (uint16_t)-2, 2, big_endian);
    g_byte_array_append(raw, (const uint8_t *)"full", 4);
    bytes_add_number(raw, 0xffff0000beef, 8, big_endian);
    bytes_add_number(raw, UINT32_MAX, 4, big_endian);
    bytes_add_number(raw, 7, 4, big_endian);
    bytes_add_number(raw, 10 << 16 | 32, 4, big_endian);
    bytes_add_number(raw, 2 << 16 | 10, 4, big_endian);
    bytes_add_string(raw, "/etc/motd");
    bytes_add_number(raw, 0xab01, 2, true);
    return raw;
}

/* The second tracepoint has no layout. */
static HlProfile *load(const Layout *layout, const GByteArray *data, const GByteArray *raw)
{
    g_autoptr(Writer) writer = writer_new(layout);
    writer_event(writer, (Event){2, 42, 1, USUAL_FIELDS | HAS_ID | HAS_RAW});
    writer_event(writer, (Event){2, 43, 1, USUAL_FIELDS | HAS_ID | HAS_RAW});
    writer_feature(writer, 1, data);
    writer_sample(writer, (Sample){0, 7, .time = 100, .raw = raw});
    writer_sample(writer, (Sample){1, 7, 8, .time = 105, .raw = raw});
    return writer_load(writer);
}

static char *spell_markers(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        g_string_append_printf(text, "%s in %d at %d", marker->name,
                               (int)hl_profile_get_thread(profile, marker->thread)->tid,
                               (int)marker->time.start_ns);
        for (uint32_t i = 0; i < marker->n_fields; i++)
            g_string_append_printf(text, " %s=%s", marker->fields[i].key, marker->fields[i].value);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static void test_fields(const void *data)
{
    const Layout *layout = data;
    g_autoptr(GByteArray) tracing = write_tracing_data(layout->big_endian);
    g_autoptr(GByteArray) raw = write_raw(layout->big_endian);
    g_autoptr(HlProfile) profile = load(layout, tracing, raw);
    assert_spelled(spell_metrics(profile), "files:open=1 tracepoint-43=1");
    assert_spelled(spell_markers(profile),
                   "files:open in 7 at 0 result=-2 comm=full buffer=0xffff0000beef "
                   "pair=4294967295, 7 path=/etc/motd key=ab01\ntracepoint-43 in 8 at 5\n");
    const HlEventLog *log = hl_profile_get_events(profile);
    const HlEventKind *kind = log->kinds[log->kind[0]];
    g_assert_cmpuint(log->count, ==, 2);
    g_assert_cmpstr(kind->provider, ==, "files");
    g_assert_cmpstr(kind->fields[0].key, ==, "result");
    g_assert_true(hl_value_type_is_number(kind->fields[0].type));
}

static void write_header(GByteArray *bytes, uint32_t type, size_t body_size)
{
    bytes_add_number(bytes, type, 4, false);
    bytes_add_number(bytes, 0, 2, false);
    bytes_add_number(bytes, 8 + body_size, 2, false);
}

/* simpleperf has the data inside the record, under either of two types, and may cut that up. */
static void test_simpleperf(void)
{
    g_autoptr(GByteArray) tracing = write_tracing_data(false);
    g_autoptr(GByteArray) raw = write_raw(false);
    for (int form = 0; form < 4; form++) {
        g_autoptr(GByteArray) record = g_byte_array_new();
        write_header(record, form % 2 ? 66 : 32777, 4 + tracing->len);
        bytes_add_number(record, tracing->len, 4, false);
        g_byte_array_append(record, tracing->data, tracing->len);

        g_autoptr(GByteArray) pieces = g_byte_array_new();
        for (guint at = 0; at < record->len; at += 100) {
            write_header(pieces, 32772, MIN(100, record->len - at));
            g_byte_array_append(pieces, record->data + at, MIN(100, record->len - at));
        }
        write_header(pieces, 32773, 0);

        g_autoptr(Writer) writer = writer_new(&(Layout){.attribute_size = 128});
        const GByteArray *written = form < 2 ? record : pieces;
        writer_event(writer, (Event){2, 42, 1, USUAL_FIELDS | HAS_RAW});
        writer_bytes(writer, written->data, written->len);
        writer_sample(writer, (Sample){0, 7, .time = 100, .raw = raw});
        g_autoptr(HlProfile) profile = writer_load(writer);
        assert_spelled(spell_metrics(profile), "files:open=1");
        g_assert_cmpstr(hl_profile_get_marker(profile, 0)->fields[0].value, ==, "-2");
        assert_spelled(spell_notes(profile), "");
    }
}

static void test_damage(const void *layout)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autoptr(GByteArray) tracing = write_tracing_data(false);
        g_autoptr(GByteArray) raw = write_raw(false);
        bytes_mutate(random, tracing->data, 0, tracing->len);
        bytes_mutate(random, raw->data, 0, raw->len);
        g_autoptr(HlProfile) profile = load(layout, tracing, raw);
        g_assert_cmpuint(hl_profile_count_markers(profile), ==, 2);
    }
}

int main(int argc, char **argv)
{
    static const Layout layouts[] = {
        {.attribute_size = 128},
        {.is_pipe = true, .attribute_size = 128},
        {.is_pipe = true, .big_endian = true, .attribute_size = 128},
    };
    test_init(&argc, &argv);
    g_test_add_data_func("/perf/tracepoints/fields/file", &layouts[0], test_fields);
    g_test_add_data_func("/perf/tracepoints/fields/pipe", &layouts[1], test_fields);
    g_test_add_data_func("/perf/tracepoints/fields/big-endian", &layouts[2], test_fields);
    g_test_add_func("/perf/tracepoints/simpleperf", test_simpleperf);
    g_test_add_data_func("/perf/tracepoints/damage", &layouts[0], test_damage);
    return g_test_run();
}
