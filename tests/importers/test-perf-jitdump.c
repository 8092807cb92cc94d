/* Names for JIT code from jit-PID.dump files. */
#define _POSIX_C_SOURCE 200809L

#include "perf-writer.h"
#include "spell.h"

#include <glib/gstdio.h>
#include <hotloupe-host/document.h>
#include <hotloupe-host/live.h>
#include <hotloupe-host/saved.h>
#include <hotloupe-host/view.h>
#include <hotloupe/hotloupe.h>
#ifdef G_OS_WIN32
#include <sys/utime.h>
#else
#include <unistd.h>
#include <utime.h>
#endif

#define RECORDED_PATH "/absent/jit-7.dump"

static const Layout plain_file = {.attribute_size = 128};

typedef struct {
    GByteArray *bytes;
    bool big_endian;
} Dump;

static void put(Dump *dump, size_t size, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        bytes_add_number(dump->bytes, words.at[i], size, dump->big_endian);
}

/* The runtime's own pid is 1, as in a container. */
static void put_load(Dump *dump, uint64_t time, uint64_t start, uint64_t size, uint64_t index,
                     const char *name)
{
    put(dump, 4, WORDS(0, 56 + strlen(name) + 1 + size));
    put(dump, 8, WORDS(time));
    put(dump, 4, WORDS(1, 1));
    put(dump, 8, WORDS(start, start, size, index));
    bytes_add_string(dump->bytes, name);
    for (uint64_t i = 0; i < size / 8; i++)
        put(dump, 8, WORDS(0));
}

static GByteArray *write_dump(bool big_endian, uint64_t large_size)
{
    Dump dump = {g_byte_array_new(), big_endian};
    put(&dump, 4, WORDS(0x4a695444, 1, 48, 62, 0, 1));
    put(&dump, 8, WORDS(0, 0, UINT64_MAX)); /* the header is longer than the known one */
    put_load(&dump, 10, 0x20000, 16, 1, "first");
    put_load(&dump, 11, 0x80000, large_size, 2, "large one");
    put(&dump, 4, WORDS(2, 24)); /* lines */
    put(&dump, 8, WORDS(20, 0));
    put(&dump, 4, WORDS(1, 64)); /* "first" moves */
    put(&dump, 8, WORDS(20, 0, 0x20100, 0x20000, 0x20100, 16, 1));
    put_load(&dump, 30, 0x20000, 16, 3, "second");
    return dump.bytes;
}

static Writer *write_recording(const Layout *layout, int pid, uint64_t flags)
{
    Writer *writer = writer_new(layout);
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS | flags});
    writer_architecture(writer, "x86_64");
    writer_start_app(writer);
    writer_map(writer, (Mapping){pid, 1, 0x10000, 0x1000, 0, RECORDED_PATH});
    writer_map(writer, (Mapping){7, 2, 0x20000, 0x1000, 0, "//anon"});
    writer_map(writer,
               (Mapping){7, 12, 0x20000, 0x1000, 0, "//anon", .misc = MISC_13}); /* mprotect */
    writer_map(writer, (Mapping){7, 13, 0x20000, 0x1000, 0, "//anon"});
    const uint64_t samples[][2] = {
        {5, 0x20008}, {15, 0x20008}, {16, 0x80004}, {25, 0x20108}, {35, 0x20008}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
        writer_sample(writer, (Sample){0, 7, .time = samples[i][0], .ip = samples[i][1]});
    return writer;
}

/* `dump` is put under a sysroot, unless it is NULL. */
static HlProfile *load_for(int pid, const GByteArray *dump, uint64_t flags)
{
    g_autoptr(Writer) writer = write_recording(&plain_file, pid, flags);
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("perf.data", file->data, file->len);
    if (dump)
        g_free(test_write_file("root" RECORDED_PATH, dump->data, dump->len));

    g_autofree char *folder = g_path_get_dirname(trace);
    g_autofree char *root = g_build_filename(folder, "root", NULL);
    HlLoadOptions options = {.folders = (const char *const[]){root, NULL}};
    HlProfile *profile = hl_load_profile_with(test_registry(), trace, &options, NULL, NULL, NULL);
    g_assert_nonnull(profile);
    return profile;
}

static HlProfile *load(const GByteArray *dump, uint64_t flags)
{
    return load_for(7, dump, flags);
}

static void test_names_follow_time(void)
{
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        g_autoptr(GByteArray) dump = write_dump(big_endian, 300000);
        g_autoptr(HlProfile) profile = load(dump, IS_MONOTONIC);
        assert_spelled(
            spell_samples(profile, 0),
            "app perf-7.map+20008 1\napp perf-7.map!first 1\napp perf-7.map!large one 1\n"
            "app perf-7.map!first 1\napp perf-7.map!second 1\n");
        assert_spelled(spell_notes(profile), "");
    }
}

/* As Node 20 writes it: lines lie 64 bytes too far, and the start of a file's name is spoilt. */
static GByteArray *write_dump_of_v8(void)
{
    static const char spoilt[] = "\1\2\3\4\5\6\0\0\1\2\3\4\5\6\7\10page.js";
    Dump dump = {g_byte_array_new(), false};
    put(&dump, 4, WORDS(0x4a695444, 1, 40, 62, 0xdeadbeef, 1));
    put(&dump, 8, WORDS(0, 0));
    put_load(&dump, 9, 0x20000, 16, 1, "JS:~draw /absent/project/page.js:3:14");
    put(&dump, 4, WORDS(2, 32 + 2 * (16 + sizeof spoilt) + 16 + sizeof "node:util"));
    put(&dump, 8, WORDS(20, 0x20100, 3));
    for (uint64_t i = 0; i < 3; i++) {
        put(&dump, 8, WORDS(0x20100 + 64 + 6 * i));
        put(&dump, 4, WORDS(4 + i, 1));
        g_byte_array_append(dump.bytes, (const uint8_t *)(i < 2 ? spoilt : "node:util"),
                            i < 2 ? sizeof spoilt : sizeof "node:util");
    }
    put_load(&dump, 20, 0x20100, 16, 2, "JS:*draw /absent/project/page.js:3:14");
    return dump.bytes;
}

static char *spell_code(HlSnapshot *snapshot, const char *tier)
{
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    hl_analysis_select_function(analysis, hl_snapshot_find_function(snapshot, "draw"));
    g_autoptr(HlView) view = hl_view_new(
        hl_registry_find(test_registry(), HL_COMPONENT_VIEW, "assembly"), analysis, NULL, NULL);
    g_assert_true(hl_view_set_option(view, "tier", tier, NULL));
    g_autoptr(HlCode) code = hl_code_new(snapshot, hl_view_get_options(view), 0, NULL);
    GString *text = g_string_new(hl_code_get_tier(code));
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++) {
        const HlCodeLink *link = hl_code_get_instruction(code, i)->links;
        g_string_append_printf(text, " %s%u%s", link->file ? hl_path_get_last_part(link->file) : "",
                               link->line, hl_code_get_instruction_cost(code, i).self ? "*" : "");
    }
    return g_string_free(text, FALSE);
}

static void test_tiers_are_one_function_with_lines_and_code(void)
{
    g_autoptr(GByteArray) dump = write_dump_of_v8();
    g_autoptr(HlProfile) profile = load(dump, IS_MONOTONIC);
    for (int n_saved = 0; n_saved < 2; n_saved++) {
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
        HlFunctionId draw = hl_snapshot_find_function(snapshot, "draw");
        g_assert_cmpint(hl_snapshot_get_function_self(snapshot, draw), ==, 3);
        g_assert_cmpstr(hl_snapshot_get_module_name(snapshot, draw), ==, "page.js");
        assert_spelled(spell_code(snapshot, "heaviest"), "interpreted 0 0 0 0 0* 0 0 0");
        assert_spelled(spell_code(snapshot, "TurboFan"),
                       "TurboFan page.js4 page.js4 page.js4 page.js5 page.js5* page.js5 node:util6 "
                       "node:util6");

        g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
        GMemoryOutputStream *saved = G_MEMORY_OUTPUT_STREAM(stream);
        g_assert_true(hl_save(snapshot, &(HlSaveOptions){0}, stream, NULL, NULL));
        hl_profile_unref(profile);
        profile = test_load(g_memory_output_stream_get_data(saved),
                            (gssize)g_memory_output_stream_get_data_size(saved), NULL);
    }
}

static void test_names_of_runtimes(void)
{
    g_assert_nonnull(test_registry());
    static const char *const cases[][2] = {
        {"JS:^get size /my app/a.js:2:9", "get size|/my app/a.js|Sparkplug|2"},
        {"JS:+' file:///my%20app/a.mjs:7:1", "(anonymous:7)|/my app/a.mjs|Maglev|7"},
        {"LazyCompile:*join node:path:12", "join|node:path|TurboFan|12"},
        {"Builtin:ArrayMap", "Builtin:ArrayMap|||0"},
        {"py::Cart.total:/app/cart.py", "Cart.total|/app/cart.py||0"},
        {"instance class [System.Runtime]System.String [shop] Shop.Box`1[System.__Canon]::Show("
         "valuetype [System.Runtime]System.Guid,int32[])[OptimizedTier1]",
         "Shop.Box`1[System.__Canon].Show(System.Guid,int32[])|shop.dll|OptimizedTier1|0"},
        {"void [shop] Shop.Cart::.ctor()", "Shop.Cart..ctor()|shop.dll||0"},
        {"void Slow.main(java.lang.String[])", NULL},
        {"std::vector<int>::operator[](unsigned long)", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree HlJitName *name = hl_jit_name_parse(cases[i][0]);
        g_autofree char *parts =
            name ? g_strdup_printf("%s|%s|%s|%u", name->name, name->module ? name->module : "",
                                   name->tier ? name->tier : "", name->line)
                 : NULL;
        g_assert_cmpstr(parts, ==, cases[i][1]);
    }
}

typedef struct {
    GByteArray *recording;
    GByteArray *dump;
    char *dump_path;
    HlLiveTrace *live; /* atomic */
    size_t sent;
} Recorder;

/* The runtime flushes its list only after the importer has published all else. */
static int64_t read_recorder(void *data, void *buffer, size_t size)
{
    Recorder *self = data;
    HlLiveTrace *live = g_atomic_pointer_get(&self->live);
    size = MIN(size, self->recording->len - self->sent);
    memcpy(buffer, self->recording->data + self->sent, size);
    self->sent += size;
    g_usleep(1000);
    if (size > 0 || !live || hl_live_trace_get_status(live).version == 0)
        return (int64_t)size;
    g_assert_true(
        g_file_set_contents(self->dump_path, (char *)self->dump->data, self->dump->len, NULL));
    return -1;
}

static void test_live_samples_wait_for_their_names(void)
{
    g_autoptr(Writer) writer =
        write_recording(&(Layout){.is_pipe = true, .attribute_size = 128}, 7, IS_MONOTONIC);
    writer_sample(writer, (Sample){0, 8, .time = 40});
    writer_record(writer, 68, 0, 0, (Words){0});
    g_autoptr(GByteArray) recording = writer_finish(writer, NULL);
    g_autoptr(GByteArray) dump = write_dump(false, 300000);
    for (gssize flushed = 0; flushed <= 4096; flushed += 4096) {
        g_autofree char *path = test_write_file("jit-7.dump", dump->data, flushed);
        g_autofree char *folder = g_path_get_dirname(path);
        Recorder recorder = {recording, dump, path};
        g_autoptr(HlLiveTrace) live = hl_live_trace_new(
            test_registry(), &(HlLiveOptions){"perf", read_recorder, &recorder,
                                              .folders = (const char *const[]){folder, NULL}});
        g_atomic_pointer_set(&recorder.live, live);
        g_assert_true(hl_live_trace_finish(live, NULL));
        g_autoptr(HlProfile) profile = hl_live_trace_dup_profile(live, 0, NULL, NULL);
        assert_spelled(
            spell_samples(profile, 0),
            "app perf-7.map+20008 1\napp perf-7.map!first 1\napp perf-7.map!large one 1\n"
            "app perf-7.map!first 1\napp perf-7.map!second 1\n ? 1\n");
        assert_spelled(spell_notes(profile), "");
    }
}

static void test_other_clock(void)
{
    g_autoptr(GByteArray) dump = write_dump(false, 8);
    g_autoptr(HlProfile) profile = load(dump, 0);
    assert_spelled(spell_samples(profile, 0),
                   "app perf-7.map!second 1\napp perf-7.map!second 1\napp perf-7.map!large one 1\n"
                   "app perf-7.map!first 1\napp perf-7.map!second 1\n");
    g_assert_nonnull(strstr(test_find_note(profile, "jitdump")->remedy, "-k mono"));
}

static void test_missing_then_beside_the_trace(void)
{
    g_autoptr(HlProfile) without = load(NULL, IS_MONOTONIC);
    g_assert_nonnull(strstr(test_find_note(without, "jitdump")->cause, RECORDED_PATH));

    g_autoptr(GByteArray) dump = write_dump(false, 8);
    g_free(test_write_file("jit-7.dump", dump->data, dump->len));
    g_autoptr(HlProfile) with = load(NULL, IS_MONOTONIC);
    assert_spelled(spell_notes(with), "");
}

/* When perf attaches, it lists a process's files by address, and .NET has listed no code yet. */
static void test_assemblies_need_no_symbols(void)
{
    g_autoptr(Writer) writer = writer_new(&plain_file);
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS});
    writer_start_app(writer);
    writer_map(writer, (Mapping){7, 0, 0x30000, 0x1000, 0, "/absent/Shop.dll"});
    writer_map(writer, (Mapping){7, 0, 0x40000, 0x1000, 0, "/absent/libcoreclr.so"});
    writer_sample(writer, (Sample){0, 7, .time = 5, .ip = 0x30008});
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("perf.data", file->data, file->len);
    g_autoptr(HlProfile) profile =
        hl_load_profile_with(test_registry(), trace, &(HlLoadOptions){0}, NULL, NULL, NULL);
    assert_spelled(spell_samples(profile, 0), "app Shop.dll![precompiled code] 1\n");
}

static void test_written_long_after(void)
{
    g_autoptr(GByteArray) dump = write_dump(false, 8);
    g_autofree char *path = test_write_file("root" RECORDED_PATH, dump->data, dump->len);
    time_t tomorrow = time(NULL) + 86400;
    g_assert_no_errno(g_utime(path, &(struct utimbuf){tomorrow, tomorrow}));
    g_autoptr(HlProfile) profile = load_for(INT32_MAX, NULL, IS_MONOTONIC); /* which never runs */
    g_assert_nonnull(strstr(test_find_note(profile, "jitdump")->cause, "long after"));
}

#ifdef G_OS_UNIX
static void test_link_in_the_root(void)
{
    g_autoptr(GByteArray) dump = write_dump(false, 8);
    g_free(test_write_file("root/real/jit-7.dump", dump->data, dump->len));
    g_autofree char *link = g_build_filename(g_get_user_cache_dir(), "root", "absent", NULL);
    g_assert_no_errno(symlink("/real", link));
    g_autoptr(HlProfile) profile = load(NULL, IS_MONOTONIC);
    assert_spelled(spell_notes(profile), "");
}
#endif

static void test_damage(void)
{
    g_autoptr(GByteArray) cut = write_dump(false, 8);
    g_byte_array_set_size(cut, cut->len - 40);
    g_autoptr(HlProfile) partial = load(cut, IS_MONOTONIC);
    g_autofree char *samples = spell_samples(partial, 0);
    g_assert_true(g_str_has_suffix(samples, "!first 1\napp perf-7.map!first 1\n"));
    g_assert_nonnull(strstr(test_find_note(partial, "jitdump")->title, "damaged"));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autoptr(GByteArray) dump = write_dump(false, 8);
        bytes_mutate(random, dump->data, 0, dump->len);
        g_autoptr(HlProfile) profile = load(dump, IS_MONOTONIC);
        g_assert_cmpuint(count_samples(profile), ==, 5);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/perf/jitdump/names-follow-time", test_names_follow_time);
    g_test_add_func("/perf/jitdump/tiers", test_tiers_are_one_function_with_lines_and_code);
    g_test_add_func("/perf/jitdump/names-of-runtimes", test_names_of_runtimes);
    g_test_add_func("/perf/jitdump/live", test_live_samples_wait_for_their_names);
    g_test_add_func("/perf/jitdump/other-clock", test_other_clock);
    g_test_add_func("/perf/jitdump/missing", test_missing_then_beside_the_trace);
    g_test_add_func("/perf/jitdump/assemblies", test_assemblies_need_no_symbols);
    g_test_add_func("/perf/jitdump/damage", test_damage);
    g_test_add_func("/perf/jitdump/written-long-after", test_written_long_after);
#ifdef G_OS_UNIX
    g_test_add_func("/perf/jitdump/link-in-the-root", test_link_in_the_root);
#endif
    return g_test_run();
}
