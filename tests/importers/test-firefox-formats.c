/* The Firefox importer on sound files: each format, and the versions at which it changed. */
#include "firefox-support.h"

#include <locale.h>

#define META(version) "'meta':{'preprocessedProfileVersion':" #version ",'interval':1}"
#define STRINGS "'stringArray':['main','work','a.c']"
#define LIBS "'libs':[{'name':'app'}]"
#define FUNCS(file) "'funcTable':{'name':[0,1],'resource':[0,0]," file "}"
#define FRAMES "'frameTable':{'func':[0,1],'line':[null,7]},'resourceTable':{'lib':[0]}"
#define STACKS "'stackTable':{'prefix':[null,0],'frame':[0,1]}"
#define OFFSETS "'stackTable':{'prefixOffset':[0,1],'frame':[0,1]}"
#define SOURCES "'sources':{'filename':[2]}"
#define OLD_TABLES FUNCS("'fileName':[null,2]") "," FRAMES "," STACKS
#define NEW_FUNCS FUNCS("'source':[null,0]")
#define SAMPLES "'name':'t','samples':{'stack':[1,0],'time':[5,7]}"

static void test_versions(void)
{
    static const char *const files[] = {
        "{" META(12) ",'threads':[{" LIBS "," STRINGS "," OLD_TABLES "," SAMPLES "}]}",
        "{" META(41) "," LIBS ",'threads':[{" STRINGS "," OLD_TABLES "," SAMPLES "}]}",
        "{" META(50) "," LIBS ",'threads':[{" STRINGS "," OLD_TABLES
                     ",'name':'t','samples':{'stack':[1,0],'timeDeltas':[5,2],'weight':null}}]}",
        "{" META(56) "," LIBS ",'shared':{" STRINGS "},'threads':[{" OLD_TABLES "," SAMPLES "}]}",
        "{" META(58) "," LIBS ",'shared':{" STRINGS "," SOURCES "},'threads':[{" NEW_FUNCS
                     "," FRAMES "," STACKS "," SAMPLES "}]}",
        "{" META(60) "," LIBS ",'shared':{" STRINGS "," SOURCES "," NEW_FUNCS "," FRAMES "," STACKS
                     "},'threads':[{" SAMPLES "}]}",
        "{" META(66) "," LIBS ",'shared':{" STRINGS "," SOURCES "," NEW_FUNCS "," FRAMES "," OFFSETS
                     "},'threads':[{" SAMPLES "}]}",
        "{" META(70) "," LIBS ",'shared':{" STRINGS "," SOURCES "," NEW_FUNCS "," OFFSETS
                     ",'frameTable':{'func':[0,1],'line':[null,7],'lib':[0,0]}},"
                     "'threads':[{" SAMPLES "}]}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(HlProfile) profile = load_json("%s", files[i]);
        assert_spelled(spell_samples(profile, 0),
                       "t app!main;app!work@a.c:7 1000000\nt app!main 1000000\n");
        assert_spelled(spell_notes(profile), "");
        g_assert_cmpint(hl_profile_get_duration(profile), ==, 2000001);
    }
}

static HlProfile *load_thread(const char *meta, const char *members)
{
    return load_json("{'meta':{'preprocessedProfileVersion':48,%s}," LIBS
                     ",'threads':[{'name':'t'," STRINGS "," OLD_TABLES ",%s}]}",
                     meta, members);
}

static void test_weights(void)
{
    static const char *const cases[][4] = {
        {"'interval':0.25", "'weight':[3]", "wall-time=1", "t app!main 750000\n"},
        {"'interval':4", "'weight':[1.5],'weightType':'tracing-ms'", "wall-time=1",
         "t app!main 1500000\n"},
        {"'interval':4", "'duration':[1.5]", "wall-time=1", "t app!main 1500000\n"},
        {"'interval':4", "'weight':[9],'weightType':'bytes'", "bytes=1", "t app!main 9\n"},
        {"'interval':0", "'weight':[2]", "samples=1", "t app!main 2\n"},
        {"'interval':1,'sampleUnits':{'threadCPUDelta':'µs'}", "'threadCPUDelta':[30]",
         "wall-time=1 cpu-time=1", "t app!main 30000\n"},
        {"'interval':1,'sampleUnits':{'threadCPUDelta':'ns'}", "'threadCPUDelta':[0]",
         "wall-time=1", "t app!main 1000000\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *samples = make_json("'samples':{'stack':[0],'time':[1],%s}", cases[i][1]);
        g_autoptr(HlProfile) profile = load_thread(cases[i][0], samples);
        assert_spelled(spell_metrics(profile), cases[i][2]);
        assert_spelled(spell_samples(profile, hl_profile_get_default_metric(profile)), cases[i][3]);
    }
}

static void test_allocations(void)
{
    g_autoptr(HlProfile) profile = load_thread(
        "'interval':1", "'jsAllocations':{'time':[1],'stack':[0],'weight':[16]},"
                        "'nativeAllocations':{'time':[1,2],'stack':[0,0],'weight':[32,-32]}");
    assert_spelled(spell_metrics(profile),
                   "js-allocations=1 native-allocations=1 native-allocations-negative=1");
    assert_spelled(spell_samples(profile, 1), "t app!main 32\n");
    assert_spelled(spell_notes(profile), "negative-weights");

    g_autoptr(HlProfile) paired = load_thread(
        "'interval':1", "'nativeAllocations':{'time':[1,2,3],'stack':[0,0,0],'weight':[32,64,-32],"
                        "'memoryAddress':[4096,4112,4096]}");
    assert_spelled(spell_metrics(paired), "allocated=2 live=1 peak=2 temporary=0 held=2");
    assert_spelled(spell_samples(paired, 1), "t app!main 64\n");
    assert_spelled(spell_counters(paired), "Live memory of -1 in bytes: 0=32 1000=96 2000=64\n");
}

static void test_nanosecond_times(void)
{
    g_autoptr(HlProfile) profile = load_thread(
        "'interval':1", "'samples':{'stack':[0,0],'time':[38623894771186,38623895021186]}");
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 250001);
    assert_spelled(spell_notes(profile), "time-unit");
}

static void test_addresses(void)
{
    static const char file[] =
        "{'meta':{'preprocessedProfileVersion':%d,'interval':1},'libs':["
        "{'name':'a.so','path':'/a.so','debugName':'a.so','codeId':'00AABBCCDD',"
        " 'breakpadId':'0123456789abcdef0123456789abcdef0'},"
        "{'name':'b.dll','debugName':'b.pdb','debugPath':'D:/b.pdb','codeId':'5F3A12BC1f000',"
        " 'breakpadId':'0123456789abcdef0123456789abcdefa'}],"
        "'threads':[{'name':'t','stringArray':['0x10','0x20','f','g'],'resourceTable':{'lib':[0,1]}"
        ","
        "'funcTable':{'name':[0,1,2,3],'resource':[0,1,1,1]},"
        "'frameTable':{'func':[0,1,2,3],'address':[16,32,48,48],'inlineDepth':[0,0,0,1]},"
        "'stackTable':{'prefix':[null,0,null,2],'frame':[0,1,2,3]},"
        "'samples':{'stack':[1,3],'time':[1,2]}}]}";
    g_autoptr(HlProfile) old = load_json(file, 37);
    g_assert_true(hl_profile_get_frame(old, 0)->flags & HL_FRAME_RETURN_ADDRESS);
    g_autoptr(HlProfile) profile = load_json(file, 40);
    assert_spelled(spell_samples(profile, 0),
                   "t a.so+10;b.dll+20 1000000\nt b.dll!f;b.dll!g* 1000000\n");

    const HlModule *elf = find_module(profile, "a.so");
    g_assert_cmpint(elf->address_kind, ==, HL_ADDRESS_RELATIVE);
    g_assert_cmpstr(elf->build_id, ==, "00aabbccdd");
    g_assert_null(elf->debug_id);
    g_assert_null(elf->debug_path);
    const HlModule *pe = find_module(profile, "b.dll");
    g_assert_cmpstr(pe->build_id, ==, "5f3a12bc1f000");
    g_assert_cmpstr(pe->debug_id, ==, "0123456789ABCDEF0123456789ABCDEFA");
    g_assert_cmpstr(pe->debug_path, ==, "D:/b.pdb");
}

static void test_markers_without_phases(void)
{
    g_autoptr(HlProfile) profile = load_thread(
        "'interval':1", "'markers':{'name':[0,1,1,2],'time':[0,1,2,9],'data':[null,"
                        "{'type':'tracing','interval':'start'},{'type':'tracing','interval':'end'},"
                        "{'type':'GC','startTime':3,'endTime':4,'why':'full'}]}");
    assert_spelled(spell_markers(profile),
                   "main 0-0 Other {}\nwork 1000-2000 Other {}\na.c 3000-4000 Other {why: full}\n");
}

static void test_marker_halves(void)
{
    g_autoptr(HlProfile) profile = load_thread(
        "'interval':1", "'samples':{'stack':[0,0],'time':[0,9]},"
                        "'markers':{'name':[0,0,0,0,1,2],'phase':[3,2,2,3,3,2],"
                        "'startTime':[null,1,2,1e99,0,8],'endTime':[4,0,null,3,5,null]}");
    assert_spelled(spell_markers(profile), "work 0-5000 Other {}\nmain 1000-4000 Other {}\n"
                                           "main 2000-3000 Other {}\na.c 8000-9000 Other {}\n");
}

static void test_field_formats(void)
{
    g_autoptr(HlProfile) profile = load_thread(
        "'markerSchema':[{'name':'T','fields':[{'key':'d','label':'Took','format':'duration'},"
        "{'key':'p','format':'percentage'},{'key':'h','format':'string','hidden':true},"
        "{'key':'l','format':'list'},{'key':'x','format':'hexadecimal'},{'key':'missing'}]}]",
        "'markers':{'name':[0],'phase':[0],'startTime':[0],"
        "'data':[{'x':255,'l':[1, 2],'h':'no','p':0.125,'d':1.5,'type':'T'}]}");
    assert_spelled(spell_markers(profile),
                   "main 0-0 Other {Took: 1.5 ms, p: 12.5%, l: [1,2], x: 0xff}\n");
}

static void test_counters(void)
{
    static const char *const wrappers[][2] = {
        {"'sampleGroups':{", "}"}, {"'sampleGroups':[{", "}]"}, {"", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        g_autoptr(HlProfile) profile = load_json(
            "{'meta':{'preprocessedProfileVersion':48,'sampleUnits':{'threadCPUDelta':'µs'}},"
            "'threads':[{'pid':5}],'counters':[{'name':'heap','category':'Memory','pid':'5',"
            "%s'samples':{'time':[0,1,2],'count':[7,10,-4]}%s},"
            "{'name':'cpu','category':'CPU','pid':5,'samples':{'time':[0,2],'count':[0,500]}}]}",
            wrappers[i][0], wrappers[i][1]);
        assert_spelled(spell_counters(profile),
                       "heap of 5 in bytes: 0=10 1000=6\ncpu (%) of 5 in count: 1000=25\n");
    }
}

static void check_gecko(const HlProfile *profile)
{
    assert_spelled(spell_threads(profile), "1 Parent / 1 Main\n2 Child / 2 Child\n");
    assert_spelled(spell_metrics(profile), "wall-time=4 cpu-time=2 native-allocations=1");
    assert_spelled(spell_samples(profile, 0),
                   "Main liba.so+110 2000000\n"
                   "Main liba.so+110^;libb.so+20 2000000\n"
                   "Main liba.so+110^;app.js!run@https://a.test/app.js:9 2000000\n"
                   "Child libc.so!f(int) 2000000\n");
    assert_spelled(spell_samples(profile, 2),
                   "Main liba.so+110^;app.js!run@https://a.test/app.js:9 64\n");
    g_assert_cmpint(hl_profile_get_metric(profile, 0)->time_ns[3], ==, 11000000);
    assert_spelled(spell_markers(profile), "Load 1000-3500 JavaScript {Text: hello, a: b, z: 1}\n");
    assert_spelled(spell_counters(profile), "malloc of 2 in bytes: 11000=100 12000=60\n");
    assert_spelled(spell_notes(profile), "");
}

static void test_gecko(void)
{
    g_autoptr(HlProfile) profile = load_json("%s", gecko_example);
    check_gecko(profile);
    g_autoptr(HlProfile) wrapped =
        load_json("{'label':'%*s','profile':%s}", 70000, "", gecko_example);
    check_gecko(wrapped);
}

static void test_gecko_locations(void)
{
    static const char *const cases[][2] = {
        {"(root)", "?!(root)"},
        {"0x99", "?"},
        {"Parse (slow)", "?!Parse (slow)"},
        {"f(a (in b)) (in libc.so)", "libc.so!f(a (in b))"},
        {"f (in libc.so) (f.c:12)", "libc.so!f@f.c:0"},
        {"f (in C:/Files (x86)/a.dll)", "a.dll!f"},
        {"get x (a.js -> http://h/b.js:1)", "b.js!get x@http://h/b.js:0"},
        {"http://h/b.js:1:2", "b.js!http://h/b.js@http://h/b.js:0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(HlProfile) profile =
            load_json("{'meta':{'version':9},'threads':[{'name':'t','stringTable':['%s'],"
                      "'frameTable':{'schema':{'location':0,'category':1},'data':[[0,16]]},"
                      "'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0]]},"
                      "'samples':{'schema':{'time':0,'stack':1},'data':[[1,0]]}}]}",
                      cases[i][0]);
        g_autofree char *expected = g_strdup_printf("t %s 1\n", cases[i][1]);
        assert_spelled(spell_samples(profile, 0), expected);
    }
}

/* Respells the value at `*at` with the members of every object reversed, and with much space. No
 * string in it may hold an escaped quote. */
static char *respell(const char **at) // NOLINT(misc-no-recursion): the examples are shallow
{
    *at += strspn(*at, " ");
    const char *start = *at;
    if (*start != '{' && *start != '[') {
        *at = *start == '\'' ? strchr(start + 1, '\'') + 1 : start + strcspn(start, ",]}");
        return g_strndup(start, (gsize)(*at - start));
    }
    GString *members = g_string_new(NULL);
    do {
        (*at)++;
        g_autofree char *key = *start == '{' ? respell(at) : NULL;
        *at += key != NULL;
        g_autofree char *value = respell(at);
        const char *comma = members->len ? " ,\r\n\r\n\t" : "";
        g_autofree char *member =
            key ? g_strconcat(key, " : ", value, comma, NULL) : g_strconcat(comma, value, NULL);
        g_string_insert(members, key ? 0 : -1, member);
    } while (**at == ',');
    g_string_append_c(g_string_prepend_c(members, *start), *(*at)++);
    return g_string_free(members, FALSE);
}

static void test_spelling(void)
{
    const char *at = gecko_example;
    g_autofree char *json = respell(&at);
    g_assert_true(g_str_has_prefix(json, "{'processes' : "));
    g_autofree char *locale = g_strdup(setlocale(LC_NUMERIC, NULL));
    if (!setlocale(LC_NUMERIC, "de_DE.UTF-8"))
        g_test_message("There is no German locale, so the decimal comma is not tried.");
    g_autoptr(HlProfile) profile = load_json("\xef\xbb\xbf\r\n%s\r\n", json);
    check_gecko(profile);
    test_field_formats();
    setlocale(LC_NUMERIC, locale);
}

static void test_ultra(void)
{
    g_autoptr(HlProfile) profile = load_json("%s", ultra_example);
    assert_spelled(spell_threads(profile), "7 App / 8 Worker\n");
    assert_spelled(spell_metrics(profile), "wall-time=2 cpu-time=2 allocations=1");
    assert_spelled(spell_samples(profile, hl_profile_get_default_metric(profile)),
                   "Worker App!Main() 100000\nWorker App!Main();coreclr 125000\n");
    assert_spelled(spell_samples(profile, 2), "Worker ?![new System.String] 102400\n");
    g_assert_cmpuint(hl_profile_get_frame(profile, 0)->category, ==, HL_CATEGORY_MANAGED);
    g_assert_cmpuint(hl_profile_get_frame(profile, 1)->category, ==, HL_CATEGORY_RUNTIME);
    assert_spelled(spell_markers(profile), "JitCompile 0-500 JIT {Method: Main(), IL: 20 B}\n"
                                           "0 - GC Alloc (8) 1000-1000 GC {Type: System.String}\n"
                                           "GC Restart EE 2000-2250 GC {}\n");
    assert_spelled(spell_counters(profile), "GCHeapStats of 7 in bytes: 1000=5000 2000=4000\n");
    g_assert_null(find_module(profile, "App")->debug_id);
}

static void test_slabs(void)
{
    g_autoptr(GByteArray) file = make_slabs(slabs_example);
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile = test_load(file->data, file->len, &error);
    g_assert_no_error(error);
    assert_spelled(spell_samples(profile, 0), "t ?!main;?!work 2000000\nt NONE 500000\n");
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 1000001);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/firefox/versions", test_versions);
    g_test_add_func("/firefox/weights", test_weights);
    g_test_add_func("/firefox/allocations", test_allocations);
    g_test_add_func("/firefox/nanosecond-times", test_nanosecond_times);
    g_test_add_func("/firefox/addresses", test_addresses);
    g_test_add_func("/firefox/markers-without-phases", test_markers_without_phases);
    g_test_add_func("/firefox/marker-halves", test_marker_halves);
    g_test_add_func("/firefox/field-formats", test_field_formats);
    g_test_add_func("/firefox/counters", test_counters);
    g_test_add_func("/firefox/gecko", test_gecko);
    g_test_add_func("/firefox/gecko-locations", test_gecko_locations);
    g_test_add_func("/firefox/spelling", test_spelling);
    g_test_add_func("/firefox/ultra", test_ultra);
    g_test_add_func("/firefox/slabs", test_slabs);
    return g_test_run();
}
