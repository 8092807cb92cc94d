/* Operations on disks, files and the network in ETL files. */
#include "etl-support.h"

enum {
    TICK_NS = 100,
    NAMED = 32,
    DELETED = 35,
    LISTED = 36,
};

/* A line for each: "KIND OPERATION PATH START-END BYTES PID/TID", in ticks. */
static char *spell_transfers(const HlProfile *profile)
{
    static const char *const kinds[] = {"disk", "file", "network", "fault"};
    uint32_t count = 0;
    const HlTransfer *all = hl_profile_get_transfers(profile, &count);
    GString *text = g_string_new(NULL);
    for (const HlTransfer *one = all; one < all + count; one++)
        g_string_append_printf(
            text, "%s %s %s %d-%d %d %d/%d\n", kinds[one->kind], one->operation, one->path,
            (int)(one->time.start_ns / TICK_NS), (int)(one->time.end_ns / TICK_NS), (int)one->bytes,
            (int)hl_profile_get_process(profile, one->process)->pid,
            one->thread == HL_NONE ? 0 : (int)hl_profile_get_thread(profile, one->thread)->tid);
    return g_string_free(text, FALSE);
}

static void name_file(EtlWriter *writer, int opcode, int key, const char *path)
{
    etl_write_kernel(writer, FILE_GROUP, opcode, 2, "pt", U64(key), path);
}

static void end_disk_read(EtlWriter *writer, int irp, int key, int bytes, int elapsed)
{
    etl_write_kernel(writer, DISK_GROUP, 10, 3, "wwwwqppqw", 0, 0, bytes, 0, U64(0), U64(key),
                     U64(irp), U64(elapsed), 7);
}

static void test_each_kind(const void *layout)
{
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(layout);
    write_stacked_sample(writer, 0, ADDRESSES(0x10001));
    etl_write_kernel(at(writer, 1), FILE_GROUP, 64, 3, "ppwwwwt", U64(1), U64(50), 7, 0, 0, 0,
                     "C:\\a");
    etl_write_kernel(at(writer, 3), FILE_GROUP, 76, 3, "ppw", U64(1), U64(1), 0);
    /* It asks for more than the file has. */
    etl_write_kernel(at(writer, 10), FILE_GROUP, 67, 3, "qpppwww", U64(0), U64(1), U64(50), U64(60),
                     7, 4096, 0);
    etl_write_kernel(at(writer, 11), DISK_GROUP, 12, 3, "pw", U64(1), 7);
    etl_write_stack(writer, 11, 7, ADDRESSES(0x10020));
    end_disk_read(at(writer, 18), 1, 60, 512, 7);
    etl_write_kernel(at(writer, 19), FILE_GROUP, 76, 3, "ppw", U64(1), U64(100), 0);
    etl_write_kernel(at(writer, 30), MEMORY_GROUP, 32, 2, "qqppww", U64(24), U64(0), U64(0),
                     U64(60), 7, 8192);
    etl_write_kernel(at(writer, 40), TCP_GROUP, 10, 2, "wwrr", 4000, 300, 8, "\xc0\0\2\7\x0a\0\0\1",
                     4, "\1\xbb\xc0\0");
    etl_write_kernel(at(writer, 41), UDP_GROUP, 27, 2, "wwzbzbr", 4000, 20, 15, 1, 15, 2, 4,
                     "\xc0\0\0\x35");
    name_file(at(writer, 50), LISTED, 60, "C:\\a");
    write_stacked_sample(writer, 60, ADDRESSES(0x10001));

    g_autoptr(HlProfile) profile = load_with_events(writer, NULL);
    assert_spelled(spell_transfers(profile), "file open C:\\a 1-3 0 4000/7\n"
                                             "file read C:\\a 10-19 100 4000/7\n"
                                             "disk read C:\\a 11-18 512 4000/7\n"
                                             "fault read C:\\a 24-30 8192 4000/7\n"
                                             "network send 192.0.2.7:443 40-40 300 4000/0\n"
                                             "network receive [::2]:53 41-41 20 4000/0\n");
    const HlTransfer *disk = hl_profile_get_transfers(profile, &(uint32_t){0}) + 2;
    HlStackId stack =
        hl_profile_get_events(profile)->stack[hl_profile_find_transfer_event(profile, disk)];
    g_assert_cmpuint(
        hl_profile_get_frame(profile, hl_profile_get_stacks(profile)[stack].frame)->address, ==,
        0x20);
    g_assert_cmpuint(hl_profile_count_counters(profile), ==, 3);
}

/* The kernel gives a key to one file after another, and may name a file only when it lets it go. */
static void test_reused_keys(void)
{
    for (guint32 seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){0});
        g_autoptr(GString) expected = g_string_new(NULL);
        write_stacked_sample(writer, 0, ADDRESSES(0x10001));
        int files[4] = {1, 2, 3, 4}; /* those from before the recording are not announced */
        int n_files = 4;
        for (int ticks = 10; ticks < 2000; ticks += 10) {
            int key = g_rand_int_range(random, 0, 4);
            g_autofree char *path = g_strdup_printf("C:\\%d", files[key]);
            writer->cpu = g_rand_int_range(random, 0, 3);
            if (g_rand_int_range(random, 0, 4) > 0) {
                end_disk_read(at(writer, ticks), 9, key + 1, ticks, 5);
                g_string_append_printf(expected, "disk read %s %d-%d %d 4000/7\n", path, ticks - 5,
                                       ticks, ticks);
                continue;
            }
            name_file(at(writer, ticks), DELETED, key + 1, path);
            files[key] = ++n_files;
            g_autofree char *next = g_strdup_printf("C:\\%d", files[key]);
            name_file(at(writer, ticks + 1), NAMED, key + 1, next);
        }
        for (int key = 0; key < 4; key++) {
            g_autofree char *path = g_strdup_printf("C:\\%d", files[key]);
            name_file(at(writer, 2000), LISTED, key + 1, path);
        }
        g_autoptr(HlProfile) profile = load_written(writer);
        assert_spelled(spell_transfers(profile), expected->str);
    }
}

static void test_very_many_file_operations(void)
{
    enum {
        COUNT = 60000
    };
    g_autoptr(EtlWriter) writer = etl_writer_new_usual(&(EtlLayout){.buffer_size = 64 << 10});
    name_file(writer, LISTED, 60, "C:\\a");
    end_disk_read(writer, 1, 60, 512, 0);
    for (int64_t i = 0; i < COUNT; i++) {
        etl_write_kernel(at(writer, 2 * i), FILE_GROUP, 73, 3, "pppw", U64(1), U64(50), U64(60), 7);
        etl_write_kernel(at(writer, 2 * i + 1), FILE_GROUP, 76, 3, "ppw", U64(1), U64(0), 0);
    }
    g_autoptr(HlProfile) usual = load_written(writer);
    assert_spelled(spell_transfers(usual), "disk read C:\\a 0-0 512 4000/7\n");
    g_assert_nonnull(test_find_note(usual, "unread-file-operations"));
    g_autoptr(HlProfile) whole = load_with_events(writer, NULL);
    uint32_t count = 0;
    hl_profile_get_transfers(whole, &count);
    g_assert_cmpuint(count, ==, COUNT + 1);
    g_assert_null(test_find_note(whole, "unread-file-operations"));
}

int main(int argc, char **argv)
{
    static const EtlLayout wide = {0};
    static const EtlLayout narrow = {.pointer_size = 4};
    test_init(&argc, &argv);
    g_test_add_data_func("/etl/transfers/each-kind", &wide, test_each_kind);
    g_test_add_data_func("/etl/transfers/each-kind-32", &narrow, test_each_kind);
    g_test_add_func("/etl/transfers/reused-keys", test_reused_keys);
    g_test_add_func("/etl/transfers/very-many", test_very_many_file_operations);
    return g_test_run();
}
