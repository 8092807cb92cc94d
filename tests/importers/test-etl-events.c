/* The list of an ETL file's events, and the descriptions that the file gives of them. */
#include "etl-support.h"

#define SHOP_GUID "00000001-0000-0000-0000-000000000000"

enum {
    MANIFEST_ID = 65534,
    START = 1,
    STOP = 2,
};

static void write_manifest(EtlWriter *writer, const char *text, int n_pieces)
{
    int size = (int)strlen(text);
    for (int i = 0; i < n_pieces; i++) {
        int from = size * i / n_pieces;
        etl_write_event(writer, SHOP_GUID, MANIFEST_ID, 0, "bbbbhhr", 1, 1, 0, 0x5b, n_pieces, i,
                        size * (i + 1) / n_pieces - from, text + from);
    }
}

/* Without the events that carry the manifest. */
static char *spell_own(EtlWriter *writer, const char *provider)
{
    g_autoptr(HlProfile) profile = load_with_events(writer, NULL);
    g_autofree char *all = test_spell_events(profile, provider);
    g_autoptr(GRegex) carriers = g_regex_new(".*/ManifestData .*\n", 0, 0, NULL);
    return g_regex_replace_literal(carriers, all, -1, 0, "", 0, NULL);
}

static const char manifest[] =
    "\xef\xbb\xbf<instrumentationManifest><instrumentation><events>"
    "<provider name='Shop &amp; Co'>"
    "<events><event value='1' version='0' task='Order' opcode='win:Start' template='old'/>"
    "<event value='1' version='1' task='Order' opcode='win:Start' template='new'/>"
    "<event value='2' task='Order' opcode='win:Stop'/>"
    "<event value='3' symbol='Broken' template='absent'/></events>"
    "<maps><valueMap name='Size'><map value='0x2' message='$(string.large)'/></valueMap>"
    "<bitMap name='Extras'><map value='1' message='Milk'/><map value='4' message='Ice'/></bitMap>"
    "</maps><templates><template tid='old'><data name='item' "
    "inType='win:UnicodeString'/></template>"
    "<template tid='new'><data name='size' inType='win:UInt32' map='Size'/>"
    "<data name='extras' inType='win:UInt8' map='Extras'/><data name='n' inType='win:UInt16'/>"
    "<struct name='cups' count='n'><data name='ml' inType='win:Int16'/></struct>"
    "<data name='raw' inType='win:Binary' length='n'/>"
    "<data name='till' inType='win:Pointer'/></template></templates>"
    "</provider></events></instrumentation><localization><resources><stringTable>"
    "<string id='large' value='Very large'/></stringTable></resources></localization>"
    "</instrumentationManifest>";

/* A manifest may come after the events that it describes. */
static void test_manifest(const void *layout)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(layout);
    etl_write_event(at(writer, 0), SHOP_GUID, 1, 0, "t", "tea");
    etl_write_event(at(writer, 1), SHOP_GUID, 1, 1, "wbhhhbbp", 2, 5, 2, 250, -1, 0xab, 0xcd,
                    U64(16));
    etl_write_event(at(writer, 2), SHOP_GUID, 3, 0, "b", 7);
    etl_write_event(at(writer, 3), SHOP_GUID, 9, 0, "h", 7);
    write_manifest(at(writer, 4), manifest, 3);
    assert_spelled(spell_own(writer, "Shop"),
                   "0 Shop & Co/Order/Start item=tea\n"
                   "100 Shop & Co/Order/Start size=Very large|extras=Milk|Ice|n=2|"
                   "cups=[{ml: 250}, {ml: -1}]|raw=abcd|till=0x10\n"
                   "200 Shop & Co/Broken bytes=07\n"
                   "300 Shop & Co/EventID(9) bytes=0700\n");
}

/* They are markers also when the events are not asked for. */
static void test_spans(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_manifest(writer, manifest, 1);
    etl_write_thread(writer, STARTS, 4000, 8, "worker");
    writer->opcode = START;
    for (uint32_t order = 1; order <= 2; order++) {
        writer->activity = order;
        etl_write_event(at(writer, order - 1), SHOP_GUID, 1, 0, "t", order == 1 ? "tea" : "soup");
    }
    writer->opcode = STOP;
    writer->tid = 8;
    for (uint32_t order = 1; order <= 2; order++) {
        writer->activity = order;
        etl_write_event(at(writer, (int64_t)10 * order), SHOP_GUID, 2, 0, "");
    }
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(hl_profile_count_markers(profile), ==, 2);
    const HlMarker *soup = hl_profile_get_marker(profile, 1);
    g_assert_cmpstr(soup->name, ==, "Order");
    g_assert_cmpstr(soup->fields[0].value, ==, "soup");
    g_assert_cmpint(soup->time.start_ns, ==, 100);
    g_assert_cmpint(soup->time.end_ns, ==, 2000);
}

static void test_hostile_manifests(void)
{
    g_autoptr(GString) deep = g_string_new("<provider name='Shop'><event value='1' symbol='E' "
                                           "template='t'/><template tid='t'>");
    for (int i = 0; i < 3000; i++)
        g_string_append(deep, "<struct name='s'>");
    const char *texts[][2] = {
        {deep->str, "0 Shop/E bytes=07\n"},
        {"<!DOCTYPE a [<!ENTITY x 'Shop'>]><provider name='&x;'/>",
         "0 " SHOP_GUID "/EventID(1) bytes=07\n"},
        {"<provider name='Shop'><event value='1' symbol='E' template='t'/><template tid='t'>"
         "<data name='a' inType='win:UInt8'/><struct name='b' count='4000000000'/></template>",
         "0 Shop/E a=7\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        write_manifest(writer, texts[i][0], 20);
        etl_write_event(writer, SHOP_GUID, 1, 0, "b", 7);
        assert_spelled(spell_own(writer, i == 1 ? SHOP_GUID : "Shop"), texts[i][1]);
    }
}

/* TRACE_EVENT_INFO and EVENT_MAP_INFO, as tdh.h declares them. */
static void test_merged_descriptions(void)
{
    enum {
        TEXTS = 112 + 3 * 24, /* each of these takes 10 bytes */
        UINT16 = 6,
        UINT32 = 8,
        PORT = 22,
        COUNT_IS_INDEX = 4,
    };
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){.is_merged = true});
    etl_write_event(writer, SHOP_GUID, 5, 2, "whhh", 3, 2, 0x5000, 0xbb01);
    etl_write_classic(writer, DESCRIPTIONS_GUID, 32,
                      "wz"
                      "hbzbz"
                      "wwzwwz"
                      "www"
                      "wwhhwhhz"
                      "wwhhwhhz"
                      "wwhhwhhz"
                      "ttttttt",
                      1, 28, 5, 2, 2, 11, 10, 0, TEXTS, 12, TEXTS + 10, TEXTS + 20, 24, 3, 3, 0, 0,
                      TEXTS + 30, UINT32, 0, TEXTS + 60, 1, 0, 4, 0, TEXTS + 40, UINT16, 0, 0, 1, 0,
                      4, COUNT_IS_INDEX, TEXTS + 50, UINT16, PORT, 0, 1, 0, 4, "Shop", "Till",
                      "Open", "Mode", "Many", "Port", "Maps");
    etl_write_classic(writer, DESCRIPTIONS_GUID, 33,
                      "wz"
                      "wwww"
                      "ww"
                      "tt",
                      1, 12, 24, 1, 1, 0, 34, 3, "Maps", "Fast ");
    assert_spelled(spell_own(writer, "Shop"), "0 Shop/Till/Open Mode=Fast|Many=2|Port=[80, 443]\n");
}

static void test_stacks_and_metric(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_manifest(writer, manifest, 1);
    write_stacked_sample(writer, 0, ADDRESSES(0x10001));
    etl_write_event(at(writer, 5), SHOP_GUID, 1, 1, "wbh", 2, 0, 30);
    etl_write_stack(writer, 5, 7, ADDRESSES(0x10020, 0x10031));
    etl_write_event(at(writer, 8), SHOP_GUID, 1, 1, "wbh", 2, 0, 12);
    write_stacked_sample(writer, 10, ADDRESSES(0x10001));
    g_autoptr(HlProfile) profile = load_with_events(writer, "event:Order/Start:n");
    assert_spelled(spell_samples(profile, find_metric(profile, "event:Order/Start:n")),
                   "main app+31^;app+20 30\nmain NONE 12\n");
    g_assert_cmpuint(hl_profile_get_metric(profile, 0)->count, ==, 2);
}

static void test_machine(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){.windows_build = 22631});
    etl_write_kernel(writer, HARDWARE_GROUP, 10, 2, "zt", 20, "DESK");
    etl_write_classic(writer, SYSTEM_GUID, 32, "qtt", U64(0), "22631.1", "Windows 11 Pro");
    write_stacked_sample(writer, 25, ADDRESSES(0x10001));
    g_autoptr(HlProfile) profile = load_written(writer);
    const HlMachine *machine = hl_profile_get_machine(profile);
    g_assert_cmpstr(machine->name, ==, "DESK");
    g_assert_true(g_pattern_match_simple("Windows 11 Pro (*.22631)", machine->system));
}

int main(int argc, char **argv)
{
    static const EtlLayout wide = {0};
    static const EtlLayout narrow = {.pointer_size = 4, .is_compressed = true};
    test_init(&argc, &argv);
    g_test_add_data_func("/etl/events/manifest", &wide, test_manifest);
    g_test_add_data_func("/etl/events/manifest-32", &narrow, test_manifest);
    g_test_add_func("/etl/events/spans", test_spans);
    g_test_add_func("/etl/events/hostile-manifests", test_hostile_manifests);
    g_test_add_func("/etl/events/merged-descriptions", test_merged_descriptions);
    g_test_add_func("/etl/events/stacks-and-metric", test_stacks_and_metric);
    g_test_add_func("/etl/events/machine", test_machine);
    return g_test_run();
}
