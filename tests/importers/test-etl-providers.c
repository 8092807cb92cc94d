/* The events of .NET and of TraceLogging providers in ETL files. */
#include "etl-support.h"

/* A line for each marker: "NAME START-END KEY=VALUE|...", in ticks. */
static char *spell_markers(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        g_string_append_printf(text, "%s %d-%d", marker->name, (int)marker->time.start_ns / 100,
                               (int)marker->time.end_ns / 100);
        for (uint32_t i = 0; i < marker->n_fields; i++)
            g_string_append_printf(text, "%c%s=%s", i ? '|' : ' ', marker->fields[i].key,
                                   marker->fields[i].value);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static void test_method_names(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_stacked_sample(writer, 10, ADDRESSES(0x50001, 0x60001, 0x10101));
    etl_write_method(at(writer, 20), STARTS, 0x50000, 0x100, "New");
    write_stacked_sample(writer, 30, ADDRESSES(0x50001, 0x60001, 0x10101));
    etl_write_method(at(writer, 40), AT_CLOSING, 0x50000, 0x100, "New");
    etl_write_method(writer, AT_CLOSING, 0x60000, 0x100, "Old");
    etl_write_event(writer, RUNDOWN_GUID, 144, 1, "qqqwwwttth", U64(9), U64(1), U64(0x10100), 16, 0,
                    0, "N.C", "Precompiled",
                    "instance class X  (value class N.V,class N.L`1<class N.Subclass >)", 0);
    etl_write_event(writer, RUNDOWN_GUID, 154, 1, "qqwwtth", U64(1), U64(0), 0, 0, "C:\\APP", "",
                    0);

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0),
                   "main app!N.C.Precompiled(N.V,N.L`1<N.Subclass >)^;app!App.Old()^;? 1000000\n"
                   "main app!N.C.Precompiled(N.V,N.L`1<N.Subclass >)^;app!App.Old()^;app"
                   "!App.New() 1000000\n");
    g_assert_cmpuint(find_module(profile, "app")->category, ==, HL_CATEGORY_MANAGED);
    const HlModule *jitted = hl_profile_get_module(profile, hl_profile_count_modules(profile) - 1);
    g_assert_cmpuint(jitted->address_kind, ==, HL_ADDRESS_BYTECODE);
}

static void test_the_runtime_names_a_pdb(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_event(writer, RUNTIME_GUID, 152, 2,
                    "qqwwtth"
                    "wzwt"
                    "wzwt",
                    U64(1), U64(0), 0, 0, "C:\\app", "", 0, 1, 12, 1, "app.pdb", 2, 12, 1,
                    "app.ni.pdb");
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpstr(find_module(profile, "app")->debug_path, ==, "app.ni.pdb");
    g_assert_cmpstr(find_module(profile, "app")->debug_id, ==, "000000020000000000000000000000001");
}

static void test_runtime_activity(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_event(at(writer, 0), RUNTIME_GUID, 9, 1, "wwh", 1, 0, 0);
    etl_write_event(at(writer, 2), RUNTIME_GUID, 1, 1, "wwwwh", 5, 2, 1, 0, 0);
    etl_write_event(at(writer, 3), RUNTIME_GUID, 1, 2, "wwwwhq", 5, 2, 1, 0, 0, U64(0));
    etl_write_event(at(writer, 7), RUNTIME_GUID, 2, 1, "wwh", 5, 2, 0);
    etl_write_event(at(writer, 8), RUNTIME_GUID, 4, 2, "qqqqqqqqzqq", U64(1), U64(99), U64(20),
                    U64(99), U64(300), U64(99), U64(4000), U64(99), 30, U64(50000), U64(99));
    writer->tid = 8;
    etl_write_event(at(writer, 9), RUNTIME_GUID, 3, 1, "h", 0);
    /* A pause for the debugger. */
    etl_write_event(at(writer, 10), RUNTIME_GUID, 9, 1, "wwh", 5, 0, 0);
    etl_write_event(at(writer, 11), RUNTIME_GUID, 3, 1, "h", 0);
    etl_write_event(at(writer, 20), RUNTIME_GUID, 145, 1, "qqwwttth", U64(0x50000), U64(1), 0, 12,
                    "App", "Run", "", 0);
    etl_write_method(at(writer, 25), STARTS, 0x50000, 64, "Run");

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_markers(profile),
                   "GC Pause 0-9 reason=collection\n"
                   "GC 2-7 generation=2|reason=induced|type=blocking|number=5"
                   "|heap after=54321|promoted=495\n"
                   "JIT 20-25 method=App.Run()|il bytes=12|code bytes=64\n");
    g_assert_cmpuint(hl_profile_get_marker(profile, 1)->category, ==, HL_CATEGORY_GC);
    g_assert_cmpuint(hl_profile_get_marker(profile, 2)->category, ==, HL_CATEGORY_JIT);
    assert_spelled(spell_threads(profile), "4000 app.exe / 7 main\n4000 app.exe / 8 \n");
    g_assert_cmpint(hl_profile_get_counter(profile, 0)->value[0], ==, 54321);
}

static void test_samples_in_a_pause(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_image(writer, AT_OPENING, 4000, 0x70000, 0x1000, "CoreCLR.dll");
    write_stacked_sample(writer, 5, ADDRESSES(0x70010));
    etl_write_event(at(writer, 10), RUNTIME_GUID, 9, 1, "wwh", 1, 0, 0);
    write_stacked_sample(writer, 12, ADDRESSES(0x70010));
    write_stacked_sample(writer, 14, ADDRESSES(0x10010, 0x70010));
    etl_write_event(at(writer, 20), RUNTIME_GUID, 3, 1, "h", 0);
    write_stacked_sample(writer, 25, ADDRESSES(0x70010));
    /* A pause for the debugger. */
    etl_write_event(at(writer, 30), RUNTIME_GUID, 9, 1, "wwh", 5, 0, 0);
    write_stacked_sample(writer, 35, ADDRESSES(0x70010));
    etl_write_event(at(writer, 40), RUNTIME_GUID, 3, 1, "h", 0);

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main CoreCLR.dll+10 1000000\n"
                                              "main CoreCLR.dll+10 1000000\n"
                                              "main CoreCLR.dll+10^;app+10 1000000\n"
                                              "main CoreCLR.dll+10 1000000\n"
                                              "main CoreCLR.dll+10 1000000\n");
    const HlMetric *samples = hl_profile_get_metric(profile, 0);
    for (uint32_t i = 0; i < samples->count; i++) {
        HlFrameId leaf = hl_profile_get_stacks(profile)[samples->stack[i]].frame;
        g_assert_cmpint(hl_profile_get_frame(profile, leaf)->flags & HL_FRAME_IN_PAUSE, ==,
                        i == 1 ? HL_FRAME_IN_PAUSE : 0);
    }
}

#define JAVASCRIPT_GUID "57277741-3638-4a4b-bdba-0ac6e45da56c"

static void write_script(EtlWriter *writer, int id, int context, int script, const char *url)
{
    etl_write_event(writer, JAVASCRIPT_GUID, id, 0, "qpwt", U64(script), U64(context), 0, url);
}

/* Its column is 9, and a function of Chakra's has the number 3. */
static void write_script_code(EtlWriter *writer, int id, int context, uint64_t address, int kind,
                              int script, int line, const char *name)
{
    etl_write_event(writer, JAVASCRIPT_GUID, id, 0, "ppqwhhqwwt", U64(context), address, U64(0x100),
                    kind ? 3 : 0, 0, kind, U64(script), line, line ? 9 : 0, name);
}

/* A line for the leaf of each sample: "MODULE NAME FILE:LINE:COLUMN". */
static char *spell_definitions(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    const HlMetric *metric = hl_profile_get_metric(profile, 0);
    for (uint32_t i = 0; i < metric->count; i++) {
        const HlFrame *frame =
            hl_profile_get_frame(profile, hl_profile_get_stacks(profile)[metric->stack[i]].frame);
        g_string_append_printf(text, "%s %s %s:%u:%u\n",
                               hl_profile_get_module(profile, frame->module)->name, frame->name,
                               frame->definition_file ? frame->definition_file : "",
                               frame->definition_line, frame->definition_column);
    }
    return g_string_free(text, FALSE);
}

static void test_v8_names(void)
{
    for (int pointer_size = 4; pointer_size <= 8; pointer_size += 4) {
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){pointer_size});
        write_script(at(writer, 1), 41, 1, 70, "file:///C:/my%20site/app.mjs");
        write_script(writer, 39, 2, 70, "https://example.org/worker.js");
        write_script(writer, 41, 1, 71, "");
        etl_add_item(writer, 11, "hbs", 0, 0, "MethodLoad");
        write_script_code(at(writer, 2), 9, 1, 0x50000, 0, 70, 12, "render");
        write_script_code(writer, 5, 2, 0x50100, 0, 70, 4, "");
        write_script_code(writer, 9, 1, 0x50200, 0, 71, 1, "once");
        write_script_code(writer, 9, 1, 0x50300, 0, 0, -1, "Builtin:ArrayMap");
        write_script_code(writer, 9, 1, 0x50400, 0, 70, 12,
                          "LazyCompile:*render file:///C:/my%20site/app.mjs:12:9");
        for (int i = 0; i < 5; i++)
            write_stacked_sample(writer, 10 + i, ADDRESSES(0x50001 + 0x100 * i));
        write_script_code(at(writer, 20), 9, 1, 0x50000, 0, 70, 30, "later");
        write_stacked_sample(writer, 21, ADDRESSES(0x50001));

        g_autoptr(HlProfile) profile = load_written(writer);
        assert_spelled(spell_definitions(profile),
                       "app.mjs render C:\\my site\\app.mjs:12:9\n"
                       "worker.js (anonymous:4) https://example.org/worker.js:4:9\n"
                       "[eval] once :1:9\n"
                       "[V8] Builtin:ArrayMap :0:0\n"
                       "app.mjs render C:\\my site\\app.mjs:12:9\n"
                       "app.mjs later C:\\my site\\app.mjs:30:9\n");
        g_assert_cmpuint(hl_profile_count_markers(profile), ==, 0);
    }
}

static void test_chakra_names(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    for (int i = 0; i < 3; i++)
        write_stacked_sample(writer, 10 + i, ADDRESSES(0x50001 + 0x100 * i));
    write_script_code(at(writer, 20), 6, 1, 0x50000, 5, 0, 0, "drawLoop3");
    write_script_code(writer, 6, 1, 0x50100, 2, 0, 7, "drawSimple");
    write_script_code(writer, 6, 1, 0x50200, 1, 0, 7, "draw");
    write_script(at(writer, 21), 40, 1, 0, "C:\\page.js");
    etl_write_event(writer, JAVASCRIPT_GUID, 9, 0, "pp", U64(1), U64(0x50000));

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_definitions(profile), "page.js draw C:\\page.js:7:9\n"
                                               "page.js draw C:\\page.js:7:9\n"
                                               "page.js draw C:\\page.js:7:9\n");
}

static void write_allocation(EtlWriter *writer, uint64_t size, const char *type)
{
    etl_write_event(writer, RUNTIME_GUID, 10, 2, "wwhqptw", 0, 0, 0, size, U64(0), type, 0);
}

static void write_managed_stack(EtlWriter *writer, uint64_t address)
{
    etl_write_event(writer, RUNTIME_GUID, 82, 0, "wwp", 0, 1, address);
}

static void test_allocations(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_allocation(at(writer, 10), 100, "A");
    writer->cpu = 1;
    write_managed_stack(at(writer, 11), 0x10001);

    etl_add_item(writer, 6, "qa", U64(0),
                 ADDRESSES(etl_get_kernel_base(writer) + 1, 0x10002, 0x10003));
    write_allocation(at(writer, 20), 200, "B[]");
    write_managed_stack(at(writer, 21), 0x10004);

    /* This stack is of an exception. */
    write_allocation(at(writer, 30), 300, "A");
    etl_write_event(at(writer, 31), RUNTIME_GUID, 80, 1, "tt", "Failure", "no stock");
    write_managed_stack(at(writer, 32), 0x10005);

    etl_write_event(at(writer, 40), RUNTIME_GUID, 81, 1, "bh", 0, 0);
    write_managed_stack(at(writer, 41), 0x10006);
    etl_write_event(at(writer, 50), RUNTIME_GUID, 91, 0, "bh", 0, 0);

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_metrics(profile), "cpu-time=0 allocations=3");
    assert_spelled(spell_samples(profile, 1), "main app+1^;[GC heap]![new A] 100\n"
                                              "main app+3^;app+2^;[GC heap]![new B[]] 200\n"
                                              "main [GC heap]![new A] 300\n");
    assert_spelled(spell_markers(profile), "Exception 21-21 type=Failure|message=no stock\n"
                                           "Contention 30-40 lock=managed\n");
    for (HlMarkerId id = 0; id < 2; id++) {
        HlStack leaf = hl_profile_get_stacks(profile)[hl_profile_get_marker(profile, id)->stack];
        g_assert_cmpuint(hl_profile_get_frame(profile, leaf.frame)->address, ==, 5 + id);
    }

    /* 500 bytes came in the 2 µs after the first allocation. */
    const HlCounter *rate = hl_profile_get_counter(profile, 0);
    g_assert_cmpstr(rate->name, ==, "Allocation Rate");
    g_assert_cmpint(rate->value[0], ==, 250000000);
}

#define SOME_GUID "11111111-2222-3333-4444-555555555555"

static void test_tracelogging_values(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_add_item(writer, 12, "hs", 0, "My.Provider");
    etl_add_item(writer, 11,
                 "hbbs"
                 "sb"
                 "sb"
                 "sb"
                 "sbbb"
                 "sb"
                 "sb"
                 "sb"
                 "sb"
                 "sb"
                 "sb"
                 "sb"
                 "sb"
                 "sb",
                 0, 0x80, 0, "Load", "path", 1, "small", 3, "large", 9, "flag", 0x84, 0x83, 0,
                 "ratio", 12, "half", 11, "mask", 20, "blob", 14, "when", 17, "user", 19, "text",
                 23, "unknown", 31, "later", 4);
    etl_write_event(writer, SOME_GUID, 0, 0,
                    "tbqbqww"
                    "hbb"
                    "q"
                    "bbzbw"
                    "hbb"
                    "bb",
                    "é", -2, U64(-3), 1, U64(0x3ff8000000000000), 0x3f000000, 255, 2, 0xab, 1,
                    U64(116444736000000005), 1, 1, 5, 5, 18, 2, 'h', 'i', 0, 0);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_markers(profile),
                   "Load 0-0 "
                   "path=é|small=-2|large=-3|flag=true|ratio=1.5|half=0.5|mask=0xff|blob=ab01|when="
                   "1970-01-01T00:00:00.0000005Z|user=S-1-5-18|text=hi\n");
    g_assert_cmpstr(
        hl_profile_get_category_name(profile, hl_profile_get_marker(profile, 0)->category), ==,
        "My.Provider");
}

static void test_tracelogging_arrays_and_structs(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_add_item(writer, 11,
                 "hbs"
                 "sbh"
                 "sbb"
                 "sb"
                 "sb"
                 "sbb"
                 "sbb"
                 "sb"
                 "sb",
                 0, 0, "Draw", "pair", 0x24, 2, "points", 0xd8, 2, "x", 4, "tags", 0x44, "none",
                 0xd8, 1, "inner", 0x98, 1, "y", 4, "last", 4);
    etl_write_event(writer, SOME_GUID, 0, 0,
                    "bb"
                    "h"
                    "bhb"
                    "bh"
                    "h"
                    "b",
                    1, 2, 2, 3, 1, 4, 5, 0, 0, 6);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(
        spell_markers(profile),
        "Draw 0-0 pair=[1, 2]|points=[{x: 3, tags: [4]}, {x: 5, tags: []}]|none=[]|last=6\n");
}

/* Four such arrays, one in another, would have 2^64 elements and no payload. */
static void test_tracelogging_text_is_bounded(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_add_item(writer, 11,
                 "hbs"
                 "sbbh"
                 "sbbh"
                 "sbbh"
                 "sbbh",
                 0, 0, "Huge", "a", 0xb8, 1, 65535, "b", 0xb8, 1, 65535, "c", 0xb8, 1, 65535, "d",
                 0xb8, 0, 65535);
    etl_write_event(writer, SOME_GUID, 0, 0, "");
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_markers(profile), "Huge 0-0\n");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/dotnet/methods", test_method_names);
    g_test_add_func("/etl/dotnet/pdb", test_the_runtime_names_a_pdb);
    g_test_add_func("/etl/dotnet/activity", test_runtime_activity);
    g_test_add_func("/etl/dotnet/pauses", test_samples_in_a_pause);
    g_test_add_func("/etl/javascript/v8", test_v8_names);
    g_test_add_func("/etl/javascript/chakra", test_chakra_names);
    g_test_add_func("/etl/dotnet/allocations", test_allocations);
    g_test_add_func("/etl/tracelogging/values", test_tracelogging_values);
    g_test_add_func("/etl/tracelogging/shapes", test_tracelogging_arrays_and_structs);
    g_test_add_func("/etl/tracelogging/bounded", test_tracelogging_text_is_bounded);
    return g_test_run();
}
