/* perf.data that is cut, unfinished, damaged or hostile. */
#include "perf-writer.h"
#include "spell.h"

#include <string.h>
#include <zstd.h>

enum {
    DATA_OFFSET_AT = 40,
    DATA_SIZE_AT = 48,
    N_SAMPLES = 4,
};

static const Layout plain_file = {.attribute_size = 128};
static const Layout plain_pipe = {.is_pipe = true, .attribute_size = 128};
static const Layout zstd_file = {.compression = 81, .attribute_size = 128};

static size_t get_word(const GByteArray *file, size_t offset)
{
    HlCursor cursor = hl_cursor(file->data + offset, 8);
    return (size_t)hl_cursor_u64(&cursor);
}

static Writer *write_small(const Layout *layout)
{
    Writer *writer = writer_new_usual(layout);
    for (uint64_t i = 1; i <= N_SAMPLES; i++)
        writer_sample(writer, (Sample){0, 7, .time = i, .ip = 0x1010, .period = i,
                                       .chain = WORDS(USER_CHAIN, 0x1010)});
    return writer;
}

static char *spell_first_samples(uint64_t count)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 1; i <= count; i++)
        g_string_append_printf(text, "app app+10 %u\n", i);
    return g_string_free(text, FALSE);
}

static void test_every_cut_keeps_the_whole_samples(const void *data)
{
    const Layout *layout = data;
    g_autoptr(Writer) writer = write_small(layout);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GByteArray) file = writer_finish(writer, ends);
    size_t header = layout->is_pipe ? 16 + 8 + 128 + 16 : get_word(file, DATA_OFFSET_AT);
    for (size_t length = 0, whole = 0; length < file->len; length++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(file->data, (gssize)length, &error);
        if (length < header) {
            g_assert_error(error, HL_ERROR,
                           (length < 8 ? HL_ERROR_UNKNOWN_FORMAT : HL_ERROR_DAMAGED));
            continue;
        }
        g_assert_no_error(error);
        bool is_at_boundary = whole < ends->len && length == g_array_index(ends, size_t, whole);
        whole += is_at_boundary;
        g_autofree char *expected = spell_first_samples(whole);
        assert_spelled(spell_samples(profile, 0), expected);
        g_assert_cmpstr(hl_profile_get_metric(profile, 0)->name, ==, "cpu-clock");
        /* A pipe that ends between two records looks whole. */
        if (!layout->is_pipe || whole > 0)
            assert_spelled(spell_notes(profile), layout->is_pipe && is_at_boundary ? ""
                                                 : whole > 0                       ? "cut-short"
                                                             : "cut-short no-samples");
    }
}

static void test_every_cut_of_compressed_data(void)
{
    g_autoptr(Writer) writer = write_small(&zstd_file);
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    uint64_t most = 0;
    for (size_t length = get_word(file, DATA_OFFSET_AT); length < file->len; length++) {
        g_autoptr(HlProfile) profile = test_load(file->data, (gssize)length, NULL);
        g_assert_cmpuint(count_samples(profile), >=, most);
        g_assert_cmpuint(count_samples(profile), <=, most + 1);
        most = count_samples(profile);
        g_autofree char *expected = spell_first_samples(most);
        assert_spelled(spell_samples(profile, 0), expected);
        assert_spelled(spell_notes(profile), most > 0 ? "cut-short" : "cut-short no-samples");
    }
    g_assert_cmpuint(most, ==, N_SAMPLES);
}

static void test_killed_recorder(const void *layout)
{
    g_autoptr(Writer) writer = write_small(layout);
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    size_t end = get_word(file, DATA_OFFSET_AT) + get_word(file, DATA_SIZE_AT);
    memset(file->data + DATA_SIZE_AT, 0, 8);
    g_autoptr(HlProfile) profile = test_load(file->data, (gssize)end, NULL);
    assert_spelled(spell_metrics(profile), "cpu-clock=4");
    assert_spelled(spell_notes(profile), "cut-short");
}

static void test_damage_keeps_what_came_before(const void *layout)
{
    const uint8_t fillers[] = {0, 0xff};
    for (size_t i = 0; i < G_N_ELEMENTS(fillers); i++) {
        uint8_t garbage[64];
        memset(garbage, fillers[i], sizeof garbage);
        g_autoptr(Writer) writer = write_small(layout);
        writer_bytes(writer, garbage, sizeof garbage);
        writer_sample(writer, (Sample){0, 7, .time = 9, .ip = 0x1010});
        g_autoptr(HlProfile) profile = writer_load(writer);
        assert_spelled(spell_metrics(profile), "cpu-clock=4");
        assert_spelled(spell_notes(profile), "damaged");
    }
}

static void test_impossible_samples_are_left_out(const void *layout)
{
    g_autoptr(Writer) writer = write_small(layout);
    writer_record(writer, 9, 7, 5, WORDS(0x1010, 7, 5, 1, UINT64_C(1) << 61)); /* its depth */
    writer_sample(writer, (Sample){0, 7, .time = UINT64_MAX, .ip = 0x1010});
    writer_sample(writer, (Sample){0, 7, .time = 6, .ip = 0x1010, .period = UINT64_MAX});
    writer_sample(writer, (Sample){0, 7, .time = 7, .ip = 0x1010});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_metrics(profile), "cpu-clock=5");
    g_assert_cmpfloat(test_find_note(profile, "damaged")->share, ==, 3.0 / 8);
}

static void test_obsolete_version(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(test_load("PERFFILE and more", -1, &error));
    g_assert_error(error, HL_ERROR, HL_ERROR_UNSUPPORTED);
    g_assert_nonnull(strstr(error->message, "PERFFILE"));
}

/* 32 MB of the smallest record, in a few kilobytes. */
static void test_compression_bomb(void)
{
    const size_t size = 32 << 20;
    g_autofree uint64_t *records = g_malloc(size);
    for (size_t i = 0; i < size / 8; i++)
        records[i] = GUINT64_TO_LE(UINT64_C(8) << 48 | 68);
    uint8_t record[16384] = {81};
    size_t length = 8 + ZSTD_compress(record + 8, sizeof record - 8, records, size, 1);
    g_assert_false(ZSTD_isError(length - 8));
    record[6] = (uint8_t)length;
    record[7] = (uint8_t)(length >> 8);

    g_autoptr(Writer) writer = writer_new_usual(&plain_file);
    writer_bytes(writer, record, length);
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(test_load(file->data, file->len, &error));
    g_assert_error(error, HL_ERROR, HL_ERROR_LIMIT);
}

static Writer *write_everything(const Layout *layout)
{
    Writer *writer = writer_new(layout);
    uint64_t fields = USUAL_FIELDS | HAS_IDENTIFIER | HAS_CPU;
    writer_event(writer, (Event){1, 0, 99, fields | HAS_READ, READS_GROUP | READS_ID, HAS_TRAILERS,
                                 .name = "a"});
    writer_event(writer,
                 (Event){2, 5, 1, fields | HAS_RAW | HAS_BRANCHES | HAS_REGISTERS | HAS_STACK_COPY,
                         .flags = HAS_TRAILERS});
    writer_start_app(writer);
    writer_name(writer, 8, 8, 0, 0, "perf-exec");
    writer_name(writer, 8, 8, 1, MISC_13, "ls");
    writer_map(writer, (Mapping){-1, 0, 0x9000, 0x1000, 0x9000, "[kernel.kallsyms]_text"});
    writer_map(writer, (Mapping){-1, 0, 0xa000, 0x1000, 0, "/a.ko", .build_id = "abcd"});
    writer_map(writer, (Mapping){8, 2, 0x1000, 0x1000, 0, "//anon", .inode = 1});
    writer_fork(writer, 9, 9, 7, 3, 0);
    writer_kernel_symbol(writer, 4, 0xb000, 16, false, "bpf");
    writer_sample(writer, (Sample){0, 9, 9, 5, IN_KERNEL, 0x9010, .counts = WORDS(5, 100, 6, 110),
                                   .chain = WORDS(KERNEL_CHAIN, 0x9010, DEFERRED_CHAIN, 1)});
    writer_sample(writer, (Sample){1, 8, 8, 6, IN_USER, 0x1010,
                                   .chain = WORDS(USER_CHAIN, 0x1010, 0x1020), .stack_bytes = 8});
    writer_record(writer, 22, 9, 7, WORDS(1, 1, 0x1010));
    writer_record(writer, 2, 9, 8, WORDS(100, 1));
    writer_record(writer, 5, 9, 9, WORDS(9, 100, 100));
    writer_record(writer, 6, 9, 10, WORDS(10, 100, 100));
    writer_record(writer, 71, 0, 0, WORDS(0));
    writer_exit(writer, 9, 9, 11);
    writer_build_id(writer, IN_USER, "/bin/app", "1234", true);
    writer_architecture(writer, "i686");
    writer_arguments(writer, (const char *const[]){"perf", "record", "ls", NULL});
    writer_wall_clock(writer, 1, 1);
    return writer;
}

static void mutate(GRand *random, GByteArray *file)
{
    const uint8_t edges[] = {0, 1, 7, 8, 9, 0x7f, 0x80, 0xff};
    for (int count = g_rand_int_range(random, 1, 6); count > 0; count--) {
        size_t at = (size_t)g_rand_int_range(random, 8, (int)file->len - 8);
        uint8_t edge = edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))];
        int kind = g_rand_int_range(random, 0, 4);
        if (kind == 0)
            file->data[at] ^= 1 << g_rand_int_range(random, 0, 8);
        else if (kind == 1)
            memmove(file->data + at, file->data + g_rand_int_range(random, 0, (int)at), 8);
        else
            memset(file->data + at, edge, kind == 2 ? 1 : 8);
    }
}

/* Each mutant opens with stacks that can be walked, or is refused with a cause. */
static void test_mutants(const void *layout)
{
    g_autoptr(Writer) writer = write_everything(layout);
    g_autoptr(GByteArray) original = writer_finish(writer, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(original->len);
    int n_mutants = g_test_thorough() ? 5000 : 120;
    int n_opened = 0;
    for (int i = 0; i < n_mutants; i++) {
        g_autoptr(GByteArray) file =
            g_byte_array_append(g_byte_array_new(), original->data, original->len);
        mutate(random, file);
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(file->data, file->len, &error);
        if (!profile) {
            g_assert_true(g_error_matches(error, HL_ERROR, HL_ERROR_DAMAGED) ||
                          g_error_matches(error, HL_ERROR, HL_ERROR_LIMIT));
            continue;
        }
        n_opened++;
        g_autofree char *samples = spell_samples(profile, 0);
        g_assert_true(g_utf8_validate(samples, -1, NULL));
    }
    g_assert_cmpint(n_opened, >, n_mutants / 2);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/perf/every-cut/file", &plain_file,
                         test_every_cut_keeps_the_whole_samples);
    g_test_add_data_func("/perf/every-cut/pipe", &plain_pipe,
                         test_every_cut_keeps_the_whole_samples);
    g_test_add_func("/perf/every-cut/zstd", test_every_cut_of_compressed_data);
    g_test_add_data_func("/perf/killed-recorder/file", &plain_file, test_killed_recorder);
    g_test_add_data_func("/perf/killed-recorder/zstd", &zstd_file, test_killed_recorder);
    writer_add_test("/perf/damage-in-the-middle", test_damage_keeps_what_came_before);
    writer_add_test("/perf/impossible-samples", test_impossible_samples_are_left_out);
    g_test_add_func("/perf/obsolete-version", test_obsolete_version);
    g_test_add_func("/perf/compression-bomb", test_compression_bomb);
    writer_add_test("/perf/mutants", test_mutants);
    return g_test_run();
}
