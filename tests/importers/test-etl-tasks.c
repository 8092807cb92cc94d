/* ETL processes, threads and images over time, and recordings of several files. */
#include "etl-support.h"

#include <archive.h>
#include <archive_entry.h>

static void test_reused_ids(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    write_stacked_sample(writer, 10, ADDRESSES(0x10001));
    writer->ticks = 20;
    etl_write_thread(writer, ENDS, 4000, 7, NULL);
    etl_write_process(writer, ENDS, 4000, "app.exe");
    write_stacked_sample(writer, 40, ADDRESSES(0x10002));

    /* Another CPU's buffer comes later in the file. */
    writer->cpu = 1;
    writer->ticks = 30;
    etl_write_process(writer, STARTS, 4000, "next.exe");
    etl_write_thread(writer, STARTS, 4000, 7, NULL);
    etl_write_kernel(writer, THREAD_GROUP, 72, 2, "wwt", 4000, 7, "named 😀");
    etl_write_image(writer, STARTS, 4000, 0x10000, 0x1000, "C:\\next");

    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_threads(profile), "4000 app.exe / 7 main\n4000 next.exe / 7 named 😀\n");
    assert_spelled(spell_samples(profile, 0), "main app+1 1000000\nnamed 😀 next+2 1000000\n");
    g_assert_cmpstr(hl_profile_get_process(profile, 0)->command_line, ==, "run --fast");
    g_assert_cmpint(hl_profile_get_process(profile, 0)->lifetime.end_ns, ==, 1000);
}

static void test_half_a_surrogate_pair(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_kernel(writer, THREAD_GROUP, 72, 2, "wwhhhh", 4000, 7, 'a', 0xd83d, 'b', 0);
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_threads(profile), "4000 app.exe / 7 a\uFFFDb\n");
}

static void test_an_unlisted_thread_takes_its_stacks_process(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){0});
    writer->pid = 12;
    write_stacked_sample(writer, 10, ADDRESSES(0x10001));
    etl_write_image(writer, AT_CLOSING, 12, 0x10000, 0x1000, "C:\\Tool.EXE");
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(spell_threads(profile), "12 Tool.EXE / 7 \n");
    assert_spelled(spell_samples(profile, 0), " Tool.EXE+1 1000000\n");
}

static void test_images_over_time(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    for (int64_t ticks = 10; ticks <= 70; ticks += 20)
        write_stacked_sample(writer, ticks, ADDRESSES(0x50001));
    writer->cpu = 1;
    writer->ticks = 20;
    etl_write_image(writer, ENDS, 4000, 0x50000, 0x1000, "C:\\first");
    writer->ticks = 40;
    etl_write_image(writer, STARTS, 4000, 0x50000, 0x1000, "C:\\second");
    writer->ticks = 60;
    etl_write_image(writer, ENDS, 4000, 0x50000, 0x1000, "C:\\second");
    writer->ticks = 9000;
    etl_write_image(writer, AT_CLOSING, 4000, 0x50000, 0x1000, "C:\\third");
    g_autoptr(HlProfile) profile = load_written(writer);
    assert_spelled(
        spell_samples(profile, 0),
        "main first+1 1000000\nmain ? 1000000\nmain second+1 1000000\nmain third+1 1000000\n");
    g_assert_cmpint(hl_profile_get_duration(profile), ==, 6001);
}

static void test_module_identity(void)
{
    static const uint8_t guid[] = {0x41, 0x93, 0xe2, 0x01, 0xba, 0x44, 0x62, 0x15,
                                   0x8b, 0xa5, 0xa3, 0x1b, 0xe2, 0xda, 0xe7, 0xdc};
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
    etl_write_image(writer, AT_OPENING, 1, 0x70000, 0x2000, "\\Device\\HarddiskVolume12\\Lib.dll");
    etl_write_image(writer, AT_OPENING, 2, 0x70000, 0x2000, "\\LIB.DLL");
    etl_write_image(writer, AT_OPENING, 2, 0x90000, 0x2000, "\\??\\E:\\coreclr.dll");
    writer->ticks = 5;
    etl_write_classic(writer, IMAGE_ID_GUID, 0, "ppwwt", U64(0x80000), U64(0x2000), 3, 0xabc, "");
    etl_write_classic(writer, IMAGE_ID_GUID, 36, "pwrws", U64(0x80000), 3, 16, guid, 1, "il.pdb");
    etl_write_classic(writer, IMAGE_ID_GUID, 36, "pwrws", U64(0x80000), 3, 16, guid, 26,
                      "x\\Lib.ni.pdb");
    etl_write_image(writer, STARTS, 3, 0x80000, 0x2000, "\\device\\harddiskvolume12\\lib.dll");
    etl_write_classic(writer, SYSTEM_GUID, 35, "tt", "\\Device\\HarddiskVolume1\\", "C:\\");
    etl_write_classic(writer, SYSTEM_GUID, 35, "tt", "\\Device\\HarddiskVolume12\\", "D:\\");
    etl_write_classic(writer, SYSTEM_GUID, 33, "tt", "C:\\Windows\\System32", "C:\\Windows");

    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(hl_profile_count_modules(profile), ==, 4);
    const HlModule *library = find_module(profile, "Lib.dll");
    g_assert_cmpstr(library->path, ==, "D:\\Lib.dll");
    g_assert_cmpstr(library->build_id, ==, "00000abc2000");
    g_assert_cmpstr(library->debug_id, ==, "01E2934144BA15628BA5A31BE2DAE7DC1A");
    g_assert_cmpstr(library->debug_path, ==, "x\\Lib.ni.pdb");
    g_assert_cmpuint(library->category, ==, HL_CATEGORY_MANAGED);
    g_assert_cmpuint(library->address_kind, ==, HL_ADDRESS_RELATIVE);
    const HlModule *runtime = find_module(profile, "coreclr.dll");
    g_assert_cmpstr(runtime->path, ==, "E:\\coreclr.dll");
    g_assert_null(runtime->build_id);
    g_assert_cmpuint(runtime->category, ==, HL_CATEGORY_RUNTIME);
    g_assert_cmpstr(find_module(profile, "nt")->path, ==, "C:\\Windows\\nt");
    g_assert_cmpuint(find_module(profile, "nt")->kind, ==, HL_MODULE_KERNEL);
}

static void test_a_rebuilt_binary_is_another_module(void)
{
    g_autoptr(EtlWriter) writer = etl_writer_new(&(EtlLayout){0});
    for (uint32_t pid = 1; pid <= 3; pid++) {
        etl_write_classic(writer, IMAGE_ID_GUID, 0, "ppwwt", U64(0x80000), U64(0x2000), pid,
                          MIN(pid, 2), "");
        etl_write_image(writer, STARTS, pid, 0x80000, 0x2000, "C:\\app.exe");
    }
    g_autoptr(HlProfile) profile = load_written(writer);
    g_assert_cmpuint(hl_profile_count_modules(profile), ==, 2);
    g_assert_cmpstr(hl_profile_get_module(profile, 1)->build_id, ==, "000000022000");
}

/* --- Several files. Each holds samples at addresses of its own, which tell what was read. --- */

typedef struct {
    const char *name;
    const char *samples; /* a digit for each */
    EtlLayout layout;
} Part;

static GByteArray *write_part(const Part *part)
{
    g_autoptr(EtlWriter) writer = etl_writer_new(&part->layout);
    for (const char *digit = part->samples; *digit; digit++) {
        writer->ticks = 20000000 + *digit;
        etl_write_sample(writer, *digit - '0', 0x10001);
    }
    return g_byte_array_ref(etl_flush(writer));
}

static char *spell_what_opens(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile = hl_load_profile(test_registry(), path, NULL, NULL, &error);
    g_assert_no_error(error);
    const HlMetric *samples = hl_profile_get_metric(profile, 0);
    GString *digits = g_string_new(NULL);
    for (uint32_t i = 0; i < samples->count; i++)
        g_string_append_c(digits, '0' + hl_profile_get_thread(profile, samples->thread[i])->tid);
    return g_string_free(digits, FALSE);
}

static void test_files_in_a_folder(void)
{
    static const struct {
        Part part;
        const char *expected;
    } cases[] = {
        {{"x.etl", "1"}, "123"},
        {{"x.kernel.etl", "2", {.start_seconds = 1}}, "123"},
        {{"X.clrRundown.ETL", "3", {.start_seconds = 65}}, "123"},
        {{"x.user.etl", "4", {.boot_seconds = 30}}, "4"},
        {{"x.userheap.etl", "5", {.start_seconds = 3600}}, "5"},
        {{"x.other.etl", "6", {.start_seconds = 2}}, "6"},
        {{"merged.etl", "78", {.is_merged = true}}, "789"},
        {{"merged.kernel.etl", "8", {.start_seconds = 1}}, "789"},
        {{"merged.clrRundown.etl", "9", {.start_seconds = 2}}, "789"},
    };
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) file = write_part(&cases[i].part);
        g_ptr_array_add(paths, test_write_file(cases[i].part.name, file->data, file->len));
    }
    g_free(test_write_file("x.kernel2.etl", "not a trace", -1));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_spelled(spell_what_opens(paths->pdata[i]), cases[i].expected);

    g_autoptr(HlProfile) profile =
        hl_load_profile(test_registry(), paths->pdata[0], NULL, NULL, NULL);
    g_assert_nonnull(strstr(test_find_note(profile, "unread-file")->cause, "x.kernel2.etl"));
}

static void test_files_in_an_archive(void)
{
    static const Part parts[] = {
        {"run/a.etl", "1"},
        {"run/b.etl", "2", {.start_seconds = 1}},
        {"copy/b.etl", "2", {.start_seconds = 1}},
        {"run/next.etl", "3", {.start_seconds = 70}},
        {"run/other-machine.etl", "4", {.boot_seconds = 30}},
    };
    g_autofree char *path = test_write_file("trace.zip", "", 0);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    g_assert_cmpint(archive_write_open_filename(zip, path), ==, ARCHIVE_OK);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(GByteArray) file = write_part(&parts[i]);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i].name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, file->len);
        archive_write_header(zip, entry);
        archive_write_data(zip, file->data, file->len);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
    assert_spelled(spell_what_opens(path), "12");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/etl/tasks/reused-ids", test_reused_ids);
    g_test_add_func("/etl/tasks/surrogate", test_half_a_surrogate_pair);
    g_test_add_func("/etl/tasks/unlisted", test_an_unlisted_thread_takes_its_stacks_process);
    g_test_add_func("/etl/images/over-time", test_images_over_time);
    g_test_add_func("/etl/images/identity", test_module_identity);
    g_test_add_func("/etl/images/rebuilt", test_a_rebuilt_binary_is_another_module);
    g_test_add_func("/etl/files/folder", test_files_in_a_folder);
    g_test_add_func("/etl/files/archive", test_files_in_an_archive);
    return g_test_run();
}
