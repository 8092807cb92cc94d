/* ETL files that are cut, unfinished, damaged or hostile. */
#include "etl-support.h"

enum {
    N_SAMPLES = 3,
    PROBED_BYTES = 152,
    HEADER_BYTES = 384,
    STATE_AT = 44,
    BUFFER_SIZE_AT = 104,
    FREQUENCY_AT = 360,
};

static const EtlLayout plain = {.buffer_size = 512};
static const EtlLayout compressed = {.buffer_size = 512, .is_compressed = true};

/* The last buffers hold one sample each. */
static EtlWriter *write_small(const EtlLayout *layout)
{
    EtlWriter *writer = etl_writer_new_usual(layout);
    for (int i = 1; i <= N_SAMPLES; i++) {
        etl_flush(writer);
        write_stacked_sample(writer, i, ADDRESSES(0x10000 + i));
    }
    etl_flush(writer);
    return writer;
}

/* Where the buffer of a sample starts. They count from 0. */
static guint locate_sample(const EtlWriter *writer, int index)
{
    return g_array_index(writer->buffer_ends, guint,
                         writer->buffer_ends->len - 1 - N_SAMPLES + index);
}

static void test_every_cut_keeps_the_whole_buffers(const void *layout)
{
    g_autoptr(EtlWriter) writer = write_small(layout);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (guint length = 1, whole = 0; length < writer->file->len; length++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(writer->file->data, length, &error);
        if (length < HEADER_BYTES) {
            g_assert_error(error, HL_ERROR,
                           (length < PROBED_BYTES ? HL_ERROR_UNKNOWN_FORMAT : HL_ERROR_DAMAGED));
            continue;
        }
        g_assert_no_error(error);
        if (length == locate_sample(writer, (int)whole + 1))
            g_string_append_printf(expected, "main app+%u 1000000\n", ++whole);
        assert_spelled(spell_samples(profile, 0), expected->str);
        assert_spelled(spell_notes(profile), whole ? "cut-short" : "cut-short no-samples");
    }
}

static void test_damage_costs_one_buffer(const void *layout)
{
    /* Its size, its end, and its first record or first flags. */
    static const guint places[] = {0, 48, 72};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autoptr(EtlWriter) writer = write_small(layout);
        memset(writer->file->data + locate_sample(writer, 1) + places[i], 0xee, 4);
        g_autoptr(HlProfile) profile = load_written(writer);
        assert_spelled(spell_samples(profile, 0), "main app+1 1000000\nmain app+3 1000000\n");
        assert_spelled(spell_notes(profile), "damaged");
    }
}

static void test_zeros_at_the_end_are_no_damage(const void *layout)
{
    static const uint8_t zeros[3000];
    g_autoptr(EtlWriter) writer = write_small(layout);
    g_byte_array_append(writer->file, zeros, sizeof zeros);
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(count_samples(profile), ==, N_SAMPLES);
    assert_spelled(spell_notes(profile), "");
}

static void test_an_unfinished_file(void)
{
    g_autoptr(EtlWriter) writer = write_small(&(EtlLayout){.is_unfinished = true});
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(count_samples(profile), ==, N_SAMPLES);
    assert_spelled(spell_notes(profile), "cut-short");
}

static void test_bad_records_are_counted(void)
{
    g_autoptr(EtlWriter) writer = write_small(&plain);
    etl_write_kernel(writer, PERFINFO_GROUP, 46, 2, "p", U64(0x10001));
    etl_write_kernel(writer, IMAGE_GROUP, AT_CLOSING, 3, "pp", U64(0x10000), U64(0x1000));
    writer->ticks = INT64_MAX;
    etl_write_sample(writer, 7, 0x10001);
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(count_samples(profile), ==, N_SAMPLES);
    g_assert_true(g_str_has_prefix(test_find_note(profile, "damaged")->cause, "3 records"));
}

static void test_impossible_headers(void)
{
    static const struct {
        guint offset;
        uint32_t value;
        HlError code;
        const char *cause;
    } cases[] = {
        {STATE_AT, 2, HL_ERROR_UNSUPPORTED, "LZNT1"},
        {BUFFER_SIZE_AT, 1 << 30, HL_ERROR_DAMAGED, "size of buffer"},
        {FREQUENCY_AT, 0, HL_ERROR_DAMAGED, "clock"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(EtlWriter) writer = write_small(&compressed);
        uint32_t value = GUINT32_TO_LE(cases[i].value);
        memcpy(writer->file->data + cases[i].offset, &value, sizeof value);
        g_autoptr(GError) error = NULL;
        g_assert_null(test_load(writer->file->data, writer->file->len, &error));
        g_assert_error(error, HL_ERROR, (int)cases[i].code);
        g_assert_nonnull(strstr(error->message, cases[i].cause));
    }
}

/* Each buffer is a few matches of the longest form. */
static void test_expansion_is_limited(void)
{
    g_autoptr(EtlWriter) writer =
        etl_writer_new_usual(&(EtlLayout){.buffer_size = 4 << 20, .is_compressed = true});
    etl_flush(writer);
    guint start = writer->file->len;
    for (int i = 0; i < 1000; i++)
        etl_write_kernel(writer, 1, 10, 2, "z", 4000);
    write_stacked_sample(writer, 10, ADDRESSES(0x10001));
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_samples(profile, 0), "main app+1 1000000\n");

    guint size = writer->file->len - start;
    g_autofree uint8_t *buffer = g_memdup2(writer->file->data + start, size);
    for (int i = 0; i < 1000; i++)
        g_byte_array_append(writer->file, buffer, size);
    g_autoptr(GError) error = NULL;
    g_assert_null(test_load(writer->file->data, writer->file->len, &error));
    g_assert_error(error, HL_ERROR, HL_ERROR_LIMIT);
}

static void test_many_pieces(const void *layout)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(layout);
    for (int i = 0; i < 60000; i++)
        write_stacked_sample(writer, i, ADDRESSES(0x10001, 0x10001 + i));
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(count_samples(profile), ==, 60000);
    g_assert_cmpuint(hl_profile_count_stacks(profile), ==, 120000);
    assert_spelled(spell_notes(profile), "");
}

static void write_every_kind(EtlWriter *writer)
{
    uint64_t kernel = etl_get_kernel_base(writer);
    etl_write_classic(writer, SYSTEM_GUID, 35, "tt", "\\Device\\A\\", "C:\\");
    etl_write_classic(writer, SYSTEM_GUID, 33, "tt", "", "C:\\W");
    etl_write_classic(writer, IMAGE_ID_GUID, 36, "pwwzws", U64(0x10000), 4000, 1, 12, 1, "a.pdb");
    etl_write_kernel(writer, PERFINFO_GROUP, 73, 3, "wwwt", 0, 1000, 0, "Timer");
    write_stacked_sample(writer, 10, ADDRESSES(kernel + 1, 0x10001, 0x50001));
    writer->ticks++;
    etl_write_sample(writer, 7, kernel + 1);
    etl_write_key_use(writer, 11, 7, true, 5);
    etl_write_key_use(writer, 11, 7, false, 6);
    etl_write_key_definition(writer, 5, ADDRESSES(kernel + 1));
    etl_write_key_definition(writer, 6, ADDRESSES(0x10001));
    etl_write_event(writer, RUNTIME_GUID, 152, 2, "qqwwtthwzwt", U64(1), U64(0), 0, 0, "C:\\app",
                    "", 0, 1, 12, 1, "a");
    etl_write_event(writer, RUNTIME_GUID, 145, 1, "qqwwttth", U64(0x50000), U64(1), 0, 1, "", "",
                    "", 0);
    etl_write_method(writer, STARTS, 0x50000, 16, "Run");
    etl_write_event(writer, RUNTIME_GUID, 9, 1, "wwh", 1, 0, 0);
    etl_write_event(writer, RUNTIME_GUID, 1, 1, "wwwwh", 5, 2, 1, 0, 0);
    etl_write_event(writer, RUNTIME_GUID, 2, 1, "wwh", 5, 2, 0);
    etl_write_event(writer, RUNTIME_GUID, 4, 2, "z", 110);
    etl_write_event(writer, RUNTIME_GUID, 3, 1, "h", 0);
    writer->ticks++;
    etl_add_item(writer, 6, "qq", U64(0), U64(0x10001));
    etl_write_event(writer, RUNTIME_GUID, 10, 2, "wwhqptw", 0, 0, 0, U64(100), U64(0), "T", 0);
    etl_write_event(writer, RUNTIME_GUID, 82, 0, "wwp", 0, 1, U64(0x10001));
    etl_add_item(writer, 11, "hbssbbsbsb", 0, 0, "E", "a", 0xd8, 2, "x", 1, "y", 0x44);
    etl_write_event(writer, SYSTEM_GUID, 0, 0, "hthb", 1, "t", 1, 1);
    etl_write_image(writer, ENDS, 4000, 0x10000, 0x10000, "\\Device\\A\\app");
    etl_write_thread(writer, ENDS, 4000, 7, NULL);
}

static void test_mutations_open_or_explain(void)
{
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    for (guint32 seed = 0; seed < (g_test_thorough() ? 60000 : 600); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){
            .buffer_size = 512, .pointer_size = seed % 2 ? 4 : 8, .is_compressed = seed % 3 == 0});
        write_every_kind(writer);
        GByteArray *file = etl_flush(writer);
        for (guint n_left = seed % 12; n_left > 0; n_left--) {
            uint32_t dice = g_rand_int(random);
            file->data[g_rand_int_range(random, 0, (gint32)file->len)] =
                dice & 0x100 ? extremes[dice % sizeof extremes] : (uint8_t)dice;
        }

        g_autoptr(GError) error = NULL;
        g_autoptr(HlProfile) profile = test_load(file->data, file->len, &error);
        if (seed % 12 == 0) {
            assert_spelled(spell_notes(profile), "");
            g_assert_cmpuint(hl_profile_count_markers(profile), ==, 4);
        }
        if (profile)
            g_assert_cmpuint(count_samples(profile), <=, 8);
        else
            g_assert_true(error->domain == HL_ERROR && error->code != HL_ERROR_PLUGIN);
    }
}

static void add_for_both(const char *name, GTestDataFunc test)
{
    g_autofree char *plain_path = g_strdup_printf("/etl/damage/%s/plain", name);
    g_autofree char *compressed_path = g_strdup_printf("/etl/damage/%s/compressed", name);
    g_test_add_data_func(plain_path, &plain, test);
    g_test_add_data_func(compressed_path, &compressed, test);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    add_for_both("cuts", test_every_cut_keeps_the_whole_buffers);
    add_for_both("one-buffer", test_damage_costs_one_buffer);
    add_for_both("zeros", test_zeros_at_the_end_are_no_damage);
    add_for_both("many-pieces", test_many_pieces);
    g_test_add_func("/etl/damage/unfinished", test_an_unfinished_file);
    g_test_add_func("/etl/damage/records", test_bad_records_are_counted);
    g_test_add_func("/etl/damage/headers", test_impossible_headers);
    g_test_add_func("/etl/damage/expansion", test_expansion_is_limited);
    g_test_add_func("/etl/damage/mutations", test_mutations_open_or_explain);
    return g_test_run();
}
