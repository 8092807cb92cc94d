/* From a file to the bytes that an importer reads, and the sentence when that fails. */
#include "support.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gstdio.h>

#ifdef G_OS_UNIX
#include <sys/stat.h>
#endif

#define TRACE "TRACE caf\u00e9 \U0001f525\n"

/* --- An importer that keeps the source, for the test to read --- */

static HlSource *imported;

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return g_str_has_prefix((const char *)head, "TRACE") ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static bool keep_source(HlSource *source, HlBuilder *builder, GError **error)
{
    imported = hl_source_ref(source);
    return hl_source_measure(source, error) >= 0;
}

typedef struct {
    HlProfile *profile;
    HlSource *source;
    GError *error;
} Load;

static void load_clear(Load *load)
{
    g_clear_pointer(&load->profile, hl_profile_unref);
    g_clear_pointer(&load->source, hl_source_unref);
    g_clear_error(&load->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Load, load_clear)

static Load load_path(const char *path, GCancellable *cancellable)
{
    static const HlImporter importer = {sizeof importer, "trace",    "Trace", NULL,
                                        probe,           keep_source};
    static const HlImporter *const importers[] = {&importer, NULL};
    static const HlPlugin plugin = {sizeof plugin, HL_ABI_VERSION, "trace", "Trace",
                                    .importers = importers};
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_add(registry, &plugin, "test");
    Load load = {0};
    load.profile = hl_load_profile(registry, path, NULL, cancellable, &load.error);
    load.source = g_steal_pointer(&imported);
    return load;
}

static char *write_bytes(const GString *bytes)
{
    return test_write_file("trace", bytes->str, (gssize)bytes->len);
}

static Load load_bytes(const GString *bytes)
{
    g_autofree char *path = write_bytes(bytes);
    return load_path(path, NULL);
}

static char *read_all(HlSource *source)
{
    int64_t size = hl_source_measure(source, NULL);
    char *text = g_malloc0(size + 2);
    g_assert_cmpint(hl_source_read(source, 0, text, size + 1, NULL), ==, size);
    return text;
}

static void assert_reads_as(const GString *bytes, const char *expected)
{
    g_auto(Load) load = load_bytes(bytes);
    g_assert_no_error(load.error);
    g_assert_cmpuint(hl_profile_count_notes(load.profile), ==, 0);
    g_autofree char *text = read_all(load.source);
    g_assert_cmpmem(text, strlen(text), expected, strlen(expected));
}

static void assert_refused(const char *path, const char *cause)
{
    g_auto(Load) load = load_path(path, NULL);
    g_autofree char *sentence = g_strdup_printf("Cannot open “%s”: %s", path, cause);
    g_assert_null(load.profile);
    g_assert_cmpstr(load.error->message, ==, sentence);
}

static void assert_bytes_refused(const GString *bytes, const char *cause)
{
    g_autofree char *path = write_bytes(bytes);
    assert_refused(path, cause);
}

/* --- Packing --- */

static const char *const filters[] = {"gzip", "xz", "zstd", "bzip2"};

static la_ssize_t collect(struct archive *archive, void *out, const void *buffer, size_t length)
{
    g_string_append_len(out, buffer, (gssize)length);
    return (la_ssize_t)length;
}

static GString *open_archive(struct archive *archive)
{
    GString *out = g_string_new(NULL);
    archive_write_set_bytes_per_block(archive, 0);
    g_assert_cmpint(archive_write_open(archive, out, NULL, collect, NULL), ==, ARCHIVE_OK);
    return out;
}

static void add_member(struct archive *archive, const char *name, const char *data, size_t length)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    g_assert_cmpint(archive_write_header(archive, entry), ==, ARCHIVE_OK);
    archive_write_data(archive, data, length);
    archive_entry_free(entry);
}

static GString *compress(const GString *plain, const char *filter, const char *level)
{
    struct archive *archive = archive_write_new();
    archive_write_set_format_raw(archive);
    archive_write_add_filter_by_name(archive, filter);
    archive_write_set_filter_option(archive, NULL, "compression-level", level);
    GString *out = open_archive(archive);
    add_member(archive, "data", plain->str, plain->len);
    archive_write_free(archive);
    return out;
}

/* `members` are names and contents in turn. */
static GString *make_zip(const char *const *members)
{
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    GString *out = open_archive(archive);
    for (; *members; members += 2)
        add_member(archive, members[0], members[1], strlen(members[1]));
    archive_write_free(archive);
    return out;
}

static GString *make_long_trace(size_t length)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    GString *text = g_string_new(TRACE);
    while (text->len < length)
        g_string_append_printf(text, "\u20ac%u\n", g_rand_int(rand));
    return text;
}

/* --- Tests --- */

static void test_compressed(const void *filter)
{
    g_autoptr(GString) plain = make_long_trace(300000);
    g_autoptr(GString) packed = compress(plain, filter, "1");
    assert_reads_as(packed, plain->str);

    g_autoptr(GString) line = g_string_new(TRACE);
    g_autoptr(GString) joined = compress(line, filter, "6");
    g_string_append_len(joined, packed->str, (gssize)packed->len);
    g_string_prepend(plain, TRACE);
    assert_reads_as(joined, plain->str);

    g_autoptr(GString) nothing = compress(g_string_truncate(line, 0), filter, "9");
    assert_bytes_refused(nothing, "The file is empty.");
}

static void test_padded_gzip(void)
{
    g_autoptr(GString) plain = g_string_new(TRACE);
    g_autoptr(GString) packed = compress(plain, "gzip", "1");
    assert_reads_as(g_string_append_len(packed, "\0\0\0", 3), TRACE);
}

/* pzstd starts a file with a frame that decoders skip. */
static void test_zstd_after_skippable_frame(void)
{
    g_autoptr(GString) plain = g_string_new(TRACE);
    g_autoptr(GString) packed = compress(plain, "zstd", "1");
    assert_reads_as(g_string_prepend_len(packed, "\x50\x2a\x4d\x18\4\0\0\0size", 12), TRACE);
}

static void test_cut_compressed(const void *filter)
{
    g_autoptr(GString) plain = make_long_trace(600000);
    g_autoptr(GString) packed = compress(plain, filter, "1");
    g_auto(Load) load = load_bytes(g_string_truncate(packed, packed->len * 3 / 4));
    g_assert_no_error(load.error);
    g_assert_nonnull(test_find_note(load.profile, "cut-short"));
    g_autofree char *text = read_all(load.source);
    g_assert_true(g_str_has_prefix(plain->str, text));
    g_assert_cmpuint(strlen(text), >, plain->len / 2);

    g_auto(Load) stump = load_bytes(g_string_truncate(packed, 12));
    g_assert_nonnull(strstr(stump.error->message, "damaged or cut short"));
}

static void test_flipped_bit_is_noticed(const void *filter)
{
    g_autoptr(GString) plain = make_long_trace(20000);
    g_autoptr(GString) packed = compress(plain, filter, "1");
    for (size_t at = 1000; at < packed->len - 100; at += 500) {
        packed->str[at] ^= 4;
        g_auto(Load) load = load_bytes(packed);
        g_assert_true(load.error || test_find_note(load.profile, "cut-short"));
        packed->str[at] ^= 4;
    }
}

static void test_byte_order_marks(const void *charset)
{
    g_autoptr(GString) plain = make_long_trace(300000);
    g_autofree char *marked = g_strconcat("\ufeff", plain->str, NULL);
    gsize length = 0;
    g_autofree char *encoded = g_convert(marked, -1, charset, "UTF-8", NULL, &length, NULL);
    g_autoptr(GString) bytes = g_string_new_len(encoded, (gssize)length);
    assert_reads_as(bytes, plain->str);
    g_autoptr(GString) packed = compress(bytes, "gzip", "1");
    assert_reads_as(packed, plain->str);

    /* Cut inside the last euro sign. */
    size_t kept = (size_t)(g_strrstr(plain->str, "\u20ac") - plain->str);
    size_t unit = g_str_equal(charset, "UTF-8") ? 1 : 2;
    size_t digits = plain->len - kept - strlen("\u20ac");
    g_auto(Load) cut = load_bytes(g_string_truncate(bytes, length - digits * unit - 1));
    g_assert_no_error(cut.error);
    g_autofree char *text = read_all(cut.source);
    g_assert_true(g_str_has_prefix(text, g_string_truncate(plain, kept)->str));
}

static void assert_siblings(HlSource *source, const char *name, const char *content)
{
    g_auto(GStrv) names = hl_source_list_siblings(source);
    g_assert_true(g_strv_contains((const char *const *)names, name));
    g_autoptr(HlSource) sibling = hl_source_open_sibling(source, name, NULL);
    g_autofree char *text = read_all(sibling);
    g_assert_cmpstr(text, ==, content);

    g_autofree char *outside = test_write_file("outside", "private", -1);
    const char *const strangers[] = {"../outside", outside, "..", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(strangers); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(hl_source_open_sibling(source, strangers[i], &error));
        g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
    }
}

static void test_siblings_in_folder(void)
{
    g_autofree char *path = test_write_file("run/trace", TRACE, -1);
    g_free(test_write_file("run/names.map", "names", -1));
    g_auto(Load) load = load_path(path, NULL);
    assert_siblings(load.source, "names.map", "names");
}

static void test_zip(void)
{
    g_autoptr(GString) zip = make_zip((const char *[]){"empty", "", "README", "Hello", "run/cpu",
                                                       TRACE, "run/names.map", "names", NULL});
    assert_reads_as(zip, TRACE);
    g_auto(Load) load = load_bytes(zip);
    g_assert_cmpstr(hl_source_get_name(load.source), ==, "cpu");
    assert_siblings(load.source, "run/names.map", "names");

    g_autoptr(GString) other = make_zip((const char *[]){"README", "Hello", NULL});
    assert_bytes_refused(other, "The archive holds no profile in a format that Hotloupe reads.");
}

static void test_zip_with_damaged_bystander(void)
{
    g_autoptr(GString) zip =
        make_zip((const char *[]){"log.zst", "\x28\xb5\x2f\xfdnot zstd", "cpu", TRACE, NULL});
    assert_reads_as(zip, TRACE);

    g_autoptr(GString) alone = make_zip((const char *[]){"cpu.gz", "\x1f\x8b\x08 not gzip", NULL});
    g_auto(Load) load = load_bytes(alone);
    g_assert_error(load.error, HL_ERROR, HL_ERROR_DAMAGED);
}

static void test_cut_zip(void)
{
    g_autoptr(GString) plain = make_long_trace(600000);
    g_autoptr(GString) zip = make_zip((const char *[]){"cpu", plain->str, NULL});
    g_auto(Load) load = load_bytes(g_string_truncate(zip, zip->len * 3 / 4));
    g_assert_no_error(load.error);
    g_assert_nonnull(test_find_note(load.profile, "cut-short"));

    g_auto(Load) stump = load_bytes(g_string_truncate(zip, 20));
    g_assert_nonnull(strstr(stump.error->message, "damaged or cut short"));
}

#ifdef G_OS_UNIX
static void *fill_pipe(void *path)
{
    g_autoptr(GString) plain = make_long_trace(300000);
    g_autoptr(GString) packed = compress(plain, "gzip", "1");
    FILE *pipe = fopen(path, "wb");
    g_assert_cmpuint(fwrite(packed->str, 1, packed->len, pipe), ==, packed->len);
    fclose(pipe);
    return NULL;
}

static void test_pipe(void)
{
    g_autofree char *path = test_write_file("pipe", "", 0);
    g_remove(path);
    g_assert_no_errno(mkfifo(path, 0600));
    g_autoptr(GError) error = NULL;
    g_assert_null(hl_source_open(path, NULL, &error)); /* a trace may have named it */
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE);

    GThread *writer = g_thread_new("writer", fill_pipe, path);
    g_auto(Load) load = load_path(path, NULL);
    g_thread_join(writer);
    g_assert_no_error(load.error);
    g_assert_null(hl_profile_get_path(load.profile));
    g_autoptr(GString) plain = make_long_trace(300000);
    g_autofree char *text = read_all(load.source);
    g_assert_true(g_str_equal(text, plain->str));
}
#endif

static void test_too_many_layers(void)
{
    g_autoptr(GString) bytes = g_string_new(TRACE);
    for (int layer = 0; layer < 5; layer++) {
        assert_reads_as(bytes, TRACE);
        g_autoptr(GString) inner = bytes;
        bytes = compress(inner, filters[layer % 4], "1");
    }
    assert_bytes_refused(bytes, "It is packed in more than 4 layers, which is the limit.");
}

static void test_too_much_expansion(void)
{
    g_autoptr(GString) plain = g_string_set_size(g_string_new(TRACE), 8 << 20);
    memset(plain->str + strlen(TRACE), ' ', plain->len - strlen(TRACE));
    g_autoptr(GString) frame = compress(plain, "zstd", "1");
    g_autoptr(GString) packed = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append_len(packed, frame->str, (gssize)frame->len);
    assert_bytes_refused(packed,
                         "It unpacks to more than 2000 times its size, which is the limit.");
}

static void test_lines(void)
{
    g_autofree char *path = test_write_file("lines", "one\r\n\ntwo\nthree", -1);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    g_autoptr(HlLineReader) reader = hl_line_reader_new(source);
    const char *const lines[] = {"one", "", "two", "three"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_assert_cmpstr(hl_line_reader_next(reader, NULL, NULL), ==, lines[i]);
        g_assert_cmpuint(hl_line_reader_get_number(reader), ==, i + 1);
        g_assert_cmpint(hl_line_reader_is_unterminated(reader), ==, i == 3);
    }
    g_assert_null(hl_line_reader_next(reader, NULL, NULL));
}

static void test_too_long_line(void)
{
    g_autofree char *line = g_strnfill(HL_MAX_LINE_BYTES + 1, 'x');
    g_autofree char *path = test_write_file("line", line, -1);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    g_autoptr(HlLineReader) reader = hl_line_reader_new(source);
    g_autoptr(GError) error = NULL;
    g_assert_null(hl_line_reader_next(reader, NULL, &error));
    g_assert_cmpstr(error->message, ==, "Line 1 is longer than 64 MB, which is the limit.");
}

static void test_shrinking_file(void)
{
    g_autofree char *path = test_write_file("trace", TRACE, -1);
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    fclose(g_fopen(path, "wb"));
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(hl_source_read(source, 0, (char[4]){0}, 4, &error), ==, -1);
    g_assert_cmpstr(error->message, ==, "The file shrank while it was being read.");
}

static void test_cancelling(void)
{
    g_autofree char *path = test_write_file("trace", TRACE, -1);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_auto(Load) before = load_path(path, cancellable);
    g_cancellable_cancel(cancellable);
    g_assert_cmpint(hl_source_read(before.source, 0, (char[4]){0}, 4, &before.error), ==, -1);
    g_assert_error(before.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_auto(Load) after = load_path(path, cancellable);
    g_assert_error(after.error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_no_trace(void)
{
    g_autofree char *empty = test_write_file("empty", "", 0);
    g_autofree char *picture = test_write_file("picture", "\x89PNG\r\n", -1);
    g_autofree char *folder = g_path_get_dirname(empty);
    g_autofree char *missing = g_build_filename(folder, "missing", NULL);
    g_autofree char *below_file = g_build_filename(empty, "trace", NULL);
    assert_refused(empty, "The file is empty.");
    assert_refused(picture, "It is not a profile in a format that Hotloupe reads.");
    assert_refused(folder, "It is a folder, not a file.");
    assert_refused(missing, "There is no such file.");
    assert_refused(below_file, "There is no such file.");
}

static void test_no_permission(void)
{
    g_autofree char *path = test_write_file("trace", TRACE, -1);
    g_chmod(path, 0);
    if (g_access(path, R_OK) == 0)
        g_test_skip("this user may read any file");
    else
        assert_refused(path, "You have no permission to read it.");
}

static void add_for_each(const char *name, const char *const *cases, size_t count,
                         GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/loading/%s/%s", name, cases[i]);
        g_test_add_data_func(path, cases[i], test);
    }
}

int main(int argc, char **argv)
{
    static const char *const charsets[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    static const char *const with_checksums[] = {"gzip", "xz", "bzip2"};
    test_init(&argc, &argv);
    add_for_each("compressed", filters, G_N_ELEMENTS(filters), test_compressed);
    add_for_each("cut", filters, G_N_ELEMENTS(filters), test_cut_compressed);
    add_for_each("flipped-bit", with_checksums, G_N_ELEMENTS(with_checksums),
                 test_flipped_bit_is_noticed);
    add_for_each("marks", charsets, G_N_ELEMENTS(charsets), test_byte_order_marks);
    g_test_add_func("/loading/padded-gzip", test_padded_gzip);
    g_test_add_func("/loading/skippable-frame", test_zstd_after_skippable_frame);
    g_test_add_func("/loading/siblings", test_siblings_in_folder);
    g_test_add_func("/loading/zip/whole", test_zip);
    g_test_add_func("/loading/zip/damaged-bystander", test_zip_with_damaged_bystander);
    g_test_add_func("/loading/zip/cut", test_cut_zip);
#ifdef G_OS_UNIX
    g_test_add_func("/loading/pipe", test_pipe);
#endif
    g_test_add_func("/loading/limits/layers", test_too_many_layers);
    g_test_add_func("/loading/limits/expansion", test_too_much_expansion);
    g_test_add_func("/loading/limits/line", test_too_long_line);
    g_test_add_func("/loading/lines", test_lines);
    g_test_add_func("/loading/shrinking-file", test_shrinking_file);
    g_test_add_func("/loading/cancelling", test_cancelling);
    g_test_add_func("/loading/no-trace", test_no_trace);
    g_test_add_func("/loading/no-permission", test_no_permission);
    return g_test_run();
}
