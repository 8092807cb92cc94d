/* The symbol tables inside simpleperf's files, in both of their forms, and --trace-offcpu. */
#include "perf-writer.h"
#include "spell.h"

enum {
    OLD_FORM = 128,
    NEW_FORM = 132,
};

typedef struct {
    const char *path;
    unsigned type;
    uint64_t code_address;
    uint64_t code_offset; /* 0 leaves it out */
    uint64_t start;       /* of its one symbol, which has 16 bytes */
    const char *name;
} File;

static const Layout plain_file = {.attribute_size = 128};

static const File files[] = {
    {"[kernel.kallsyms]", 0, 0, 0, 0xf00010, "sys_read"},
    {"/lib/wifi.ko", 1, 0x40, 0x100, 0x50, "wifi_poll"},
    {"/lib/new.so", 2, 0x5000, 0x4000, 0x6010, "by_offset"},
    {"/lib/old.so", 2, 0x5000, 0, 0x5010, "by_mapping"},
    {"/app/base.vdex", 3, 0, 0, 0x2010, "Main.run"},
    {"perf-7.map", 4, 0, 0, 0x60010, "from_map"},
    {"jit_cache:1-2", 2, 0, 0, 0x50010, "Main.hot"},
};

static void add(GByteArray *bytes, uint64_t value, size_t size)
{
    bytes_add_number(bytes, value, size, false);
}

static void add_struct(GByteArray *entry, const File *file)
{
    bytes_add_string(entry, file->path);
    add(entry, file->type, 4);
    add(entry, file->code_address, 8);
    add(entry, 1, 4);
    add(entry, file->start, 8);
    add(entry, 16, 4);
    bytes_add_string(entry, file->name);
    if (file->code_offset)
        add(entry, file->code_offset, 8);
}

static void add_number_field(GByteArray *message, unsigned number, uint64_t value)
{
    add(message, number << 3, 1);
    for (; value >= 0x80; value >>= 7)
        add(message, value | 0x80, 1);
    add(message, value, 1);
}

static void add_bytes_field(GByteArray *message, unsigned number, const void *bytes, size_t size)
{
    add(message, number << 3 | 2, 1);
    add(message, size, 1);
    g_byte_array_append(message, bytes, (guint)size);
}

static void add_message(GByteArray *entry, const File *file)
{
    g_autoptr(GByteArray) symbol = g_byte_array_new();
    g_autoptr(GByteArray) offset = g_byte_array_new();
    add_number_field(symbol, 1, file->start);
    add_number_field(symbol, 2, 16);
    add_bytes_field(symbol, 3, file->name, strlen(file->name));
    add_number_field(offset, 1, file->code_offset);

    add_bytes_field(entry, 1, file->path, strlen(file->path));
    add_number_field(entry, 2, file->type);
    add_number_field(entry, 3, file->code_address);
    add_bytes_field(entry, 4, symbol->data, symbol->len);
    if (file->code_offset)
        add_bytes_field(entry, file->type == 1 ? 7 : 6, offset->data, offset->len);
}

static GByteArray *write_tables(unsigned form)
{
    GByteArray *content = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GByteArray) entry = g_byte_array_new();
        (form == OLD_FORM ? add_struct : add_message)(entry, &files[i]);
        add(content, entry->len, 4);
        g_byte_array_append(content, entry->data, entry->len);
    }
    return content;
}

static HlProfile *load(unsigned form, const GByteArray *tables)
{
    g_autoptr(Writer) writer = writer_new_usual(&plain_file);
    writer_map(writer, (Mapping){-1, 0, 0xe00000, 0x1000, 0, "/lib/wifi.ko"});
    writer_map(writer, (Mapping){7, 0, 0x20000, 0x1000, 0x5000, "/lib/new.so"});
    writer_map(writer, (Mapping){7, 0, 0x30000, 0x1000, 0x4000, "/lib/old.so"});
    writer_map(writer, (Mapping){7, 0, 0x40000, 0x1000, 0x2000, "/app/base.vdex"});
    writer_map(writer,
               (Mapping){7, 0, 0x50000, 0x1000, 0x77, "jit_cache:1-2", 1, .protection = 0x4000});
    writer_sample(writer, (Sample){0, 7, .time = 1, .mode = IN_KERNEL, .ip = 0xe00110,
                                   .chain = WORDS(KERNEL_CHAIN, 0xe00110, 0xf00020, USER_CHAIN,
                                                  0x2001f, 0x20021, 0x30011, 0x40018, 0x50018)});
    writer_feature(writer, form, tables);
    return writer_load(writer);
}

static void test_names(const void *data)
{
    g_autoptr(GByteArray) tables = write_tables(GPOINTER_TO_UINT(data));
    g_autoptr(HlProfile) profile = load(GPOINTER_TO_UINT(data), tables);
    assert_spelled(
        spell_samples(profile, 0),
        "app jit_cache:1-2!Main.hot^;base.vdex!Main.run^;old.so!by_mapping^;new.so+5021^;"
        "new.so!by_offset;[kernel.kallsyms]!sys_read^;[wifi]!wifi_poll 1\n");
    assert_spelled(spell_notes(profile), "");
    g_assert_cmpint(find_module(profile, "jit_cache:1-2")->kind, ==, HL_MODULE_JIT);
}

/* No mapping names the map. Its code lies in anonymous memory, or in none that was recorded. */
static void test_jit_map(const void *data)
{
    g_autoptr(GByteArray) tables = write_tables(GPOINTER_TO_UINT(data));
    g_autoptr(Writer) writer = writer_new_usual(&plain_file);
    writer_feature(writer, GPOINTER_TO_UINT(data), tables);
    writer_name(writer, 8, 8, 0, 0, "other");
    writer_map(writer, (Mapping){7, 2, 0x60000, 0x1000, 0, "//anon"});
    writer_name(writer, 7, 7, 4, MISC_13, "app");
    for (uint64_t time = 1; time <= 5; time += 2)
        writer_sample(writer, (Sample){0, 7, .time = time, .ip = 0x60018});
    writer_sample(writer, (Sample){0, 8, .time = 6, .ip = 0x60018});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0),
                   "app perf-7.map!from_map 1\napp perf-7.map!from_map 1\n"
                   "app perf-7.map!from_map 1\nother ? 1\n");
}

/* An older simpleperf records no switches, and a wait ends with the thread's next sample. */
static void test_off_cpu(void)
{
    for (int has_switches = 0; has_switches < 2; has_switches++) {
        g_autoptr(Writer) writer = writer_new(&plain_file);
        writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS | HAS_ID, .flags = HAS_TRAILERS});
        writer_event(writer, (Event){2, 91, 1, USUAL_FIELDS | HAS_ID});
        g_autoptr(GByteArray) facts = g_byte_array_new();
        bytes_add_string(facts, "event_type_info");
        bytes_add_string(facts, "cpu-clock,1,0\nsched:sched_switch,2,91");
        bytes_add_string(facts, "trace_offcpu");
        bytes_add_string(facts, "true");
        writer_feature(writer, 129, facts);
        writer_start_app(writer);
        writer_sample(writer, (Sample){0, 7, .time = 100, .ip = 0x1010});
        writer_sample(writer, (Sample){1, 7, .time = 200, .ip = 0x1020});
        if (has_switches) {
            writer_switch(writer, 7, 210, true);
            writer_switch(writer, 7, 710, false);
        }
        writer_sample(writer, (Sample){0, 7, .time = 900, .ip = 0x1010});
        g_autoptr(HlProfile) profile = writer_load(writer);
        g_assert_cmpstr(hl_profile_get_metric(profile, 1)->name, ==, "sched:sched_switch");
        assert_spelled(spell_samples(profile, 2),
                       has_switches ? "app app+20 500\n" : "app app+20 700\n");
        assert_spelled(spell_notes(profile), "");
    }
}

static void test_damage(const void *data)
{
    unsigned form = GPOINTER_TO_UINT(data);
    g_autoptr(GByteArray) cut = write_tables(form);
    g_byte_array_set_size(cut, cut->len - 1);
    g_autoptr(HlProfile) partial = load(form, cut);
    g_autofree char *samples = spell_samples(partial, 0);
    g_assert_true(g_str_has_prefix(samples, "app jit_cache:1-2+50018^;base.vdex!Main.run^;"));
    assert_spelled(spell_notes(partial), "embedded-symbols");

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50; round++) {
        g_autoptr(GByteArray) tables = write_tables(form);
        bytes_mutate(random, tables->data, 0, tables->len);
        g_autoptr(HlProfile) profile = load(form, tables);
        g_assert_cmpuint(count_samples(profile), ==, 1);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/perf/simpleperf/file/names", GUINT_TO_POINTER(OLD_FORM), test_names);
    g_test_add_data_func("/perf/simpleperf/file/damage", GUINT_TO_POINTER(OLD_FORM), test_damage);
    g_test_add_data_func("/perf/simpleperf/file2/names", GUINT_TO_POINTER(NEW_FORM), test_names);
    g_test_add_data_func("/perf/simpleperf/file2/damage", GUINT_TO_POINTER(NEW_FORM), test_damage);
    g_test_add_data_func("/perf/simpleperf/file/jit-map", GUINT_TO_POINTER(OLD_FORM), test_jit_map);
    g_test_add_data_func("/perf/simpleperf/file2/jit-map", GUINT_TO_POINTER(NEW_FORM),
                         test_jit_map);
    g_test_add_func("/perf/simpleperf/off-cpu", test_off_cpu);
    return g_test_run();
}
