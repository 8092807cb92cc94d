/* perf.data: processes, threads, mappings and modules. */
#include "perf-writer.h"
#include "spell.h"

#define TEXT UINT64_C(0xffffffff81000000)
#define DRIVER UINT64_C(0xffffffffc0000000)

static void sample(Writer *writer, int pid, int tid, uint64_t time, uint64_t ip)
{
    writer_sample(writer, (Sample){0, pid, tid, time, ip >= TEXT ? IN_KERNEL : IN_USER, ip});
}

static void test_records_apply_in_order_of_time(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    sample(writer, 8, 8, 50, 0x2010);
    sample(writer, 7, 7, 15, 0x2010);
    sample(writer, 7, 7, 25, 0x2010);
    sample(writer, 7, 7, 26, 0x3010);
    writer_fork(writer, 8, 8, 7, 40, 0);
    writer_name(writer, 7, 7, 30, 0, "renamed");
    writer_map(writer, (Mapping){7, 20, .start = 0x2000, .length = 0x1000, .path = "/first"});
    writer_map(writer, (Mapping){7, 20, .start = 0x2000, .length = 0x1000, .offset = 0x500,
                                 .path = "/second"});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "renamed app+1010 1\n"
                                              "renamed second+510 1\n"
                                              "renamed app+2010 1\n"
                                              "renamed second+510 1\n");
}

static void test_without_times_file_order_holds(const void *layout)
{
    /* Samples have no time; or they have, but nothing else does. */
    const Event events[] = {{.fields = HAS_IP | HAS_TID, .flags = HAS_TRAILERS},
                            {.fields = HAS_IP | HAS_TID | HAS_TIME}};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autoptr(Writer) writer = writer_new(layout);
        writer_event(writer, events[i]);
        writer_start_app(writer);
        sample(writer, 7, 7, 1000, 0x1010);
        writer_map(writer, (Mapping){7, .start = 0x1000, .length = 0x1000, .path = "/later"});
        sample(writer, 7, 7, 2000, 0x1010);
        g_autoptr(HlProfile) profile = writer_load(writer);
        assert_spelled(spell_samples(profile, 0), "app app+10 1\napp later+10 1\n");
        g_assert_cmpint(hl_profile_get_duration(profile), ==, i ? 1001 : 0);
    }
}

static void test_fork_and_exec(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_fork(writer, 7, 8, 7, 10, 0);
    writer_name(writer, 7, 8, 11, 0, "worker \xff");
    writer_fork(writer, 9, 9, 7, 20, 0);
    writer_map(writer, (Mapping){7, 21, .start = 0x1000, .length = 0x1000, .path = "/parents"});
    sample(writer, 7, 8, 22, 0x1010);
    sample(writer, 9, 9, 23, 0x1010);
    writer_name(writer, 9, 9, 30, MISC_13, "gzip");
    writer_map(writer, (Mapping){9, 31, .start = 0x5000, .length = 0x1000, .path = "/gzip"});
    sample(writer, 9, 9, 32, 0x1010);
    sample(writer, 9, 9, 33, 0x5010);
    writer_fork(writer, 10, 10, 7, 34, MISC_13);
    sample(writer, 10, 10, 35, 0x1010);
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "worker � parents+10 1\n"
                                              "gzip app+10 1\n"
                                              "gzip ? 1\n"
                                              "gzip gzip+10 1\n"
                                              " ? 1\n");
    assert_spelled(spell_threads(profile), "7 app / 7 app\n"
                                           "7 app / 8 worker �\n"
                                           "9 gzip / 9 gzip\n"
                                           "10  / 10 \n");
}

static void test_reused_ids(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_fork(writer, 9, 9, 7, 10, 0);
    writer_name(writer, 9, 9, 11, MISC_13, "one");
    writer_map(writer, (Mapping){9, 12, .start = 0x1000, .length = 0x1000, .path = "/one"});
    writer_exit(writer, 9, 9, 20);
    writer_fork(writer, 9, 9, 7, 30, 0);
    sample(writer, 9, 9, 31, 0x1010);
    sample(writer, 9, 9, 21, 0x1010); /* after its exit */
    sample(writer, 9, 9, 13, 0x1010);
    for (uint64_t time = 40; time < 44; time++)
        sample(writer, time % 2 ? 9 : 7, -1, time, 0x1010); /* tasks that are nearly gone */
    sample(writer, 0, 0, 50, 0x1010);
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "one one+10 1\none one+10 1\napp app+10 1\n"
                                              " app+10 1\n app+10 1\n app+10 1\n app+10 1\n"
                                              "swapper ? 1\n");
    assert_spelled(spell_threads(profile), "7 app / 7 app\n9 one / 9 one\n9 app / 9 app\n"
                                           "7 app / -1 \n9 app / -1 \n0 swapper / 0 swapper\n");
    g_assert_cmpint(hl_profile_get_process(profile, 1)->lifetime.end_ns, ==, 20 - 13);
    g_assert_cmpint(hl_profile_get_thread(profile, 2)->lifetime.start_ns, ==, 30 - 13);
}

static void test_command_line(const void *layout)
{
    const char *const *const commands[] = {
        (const char *const[]){"perf", "record", "-o", "a-very-long-program", "-g",
                              "./a-very-long-program", "two words", "--", "a-very-long-program",
                              NULL},
        (const char *const[]){"perf", "record", "-G", "a-very-long-program", "--",
                              "./a-very-long-program", "two words", "--", "a-very-long-program",
                              NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Writer) writer = writer_new_usual(layout);
        writer_arguments(writer, commands[i]);
        writer_name(writer, 8, 8, 0, 0, "perf-exec");
        writer_name(writer, 7, 7, 1, MISC_13, "a-very-long-pro");
        writer_name(writer, 8, 8, 2, MISC_13, "a-very-long-pro");
        g_autoptr(HlProfile) profile = writer_load(writer);
        g_assert_null(hl_profile_get_process(profile, 0)->command_line);
        g_assert_cmpstr(hl_profile_get_process(profile, 1)->command_line, ==,
                        "./a-very-long-program 'two words' -- a-very-long-program");
    }
}

static void test_user_modules(const void *layout)
{
    const Mapping mappings[] = {
        {.path = "/lib/gone.so (deleted)", .offset = 0x3000, .inode = 42},
        {.path = "/lib/own.so", .build_id = "0123abcd"},
        {.path = "/lib/padded.so"},
        {.path = "[vdso]", .offset = 0x7777},
        {.path = "[vsyscall]"},
        {.path = "//anon", .offset = 0x7777},
        {.path = "/memfd:doublemapper (deleted)"},
        {.path = "/data", .misc = MISC_13},
    };
    g_autoptr(Writer) writer = writer_new_usual(layout);
    for (size_t i = 0; i < G_N_ELEMENTS(mappings); i++) {
        Mapping mapping = mappings[i];
        mapping.pid = 7;
        mapping.start = (i + 1) << 32;
        mapping.length = 0x1000;
        writer_map(writer, mapping);
        sample(writer, 7, 7, 5000000000 + i, mapping.start + 0x10);
    }
    writer_build_id(writer, IN_USER, "/lib/gone.so (deleted)", "aabb00", true);
    writer_build_id(writer, IN_USER, "/lib/own.so", "ffff", true);
    writer_build_id(writer, IN_USER, "/lib/padded.so", "ccdd", false);
    writer_build_id(writer, IN_USER, "[vdso]", "ee", true);
    writer_build_id(writer, IN_GUEST, "/bin/app", "99", true);
    writer_architecture(writer, "aarch64");
    writer_wall_clock(writer, UINT64_C(1700000000500000000), 2000000000);
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0),
                   "app gone.so+3010 1\napp own.so+10 1\napp padded.so+10 1\napp [vdso]+10 1\n"
                   "app [vsyscall]+10 1\napp perf-7.map+600000010 1\napp perf-7.map+700000010 1\n"
                   "app ? 1\n");

    const HlModule *gone = find_module(profile, "gone.so");
    g_assert_cmpstr(gone->path, ==, "/lib/gone.so");
    g_assert_cmpstr(gone->build_id, ==, "aabb00");
    g_assert_cmpstr(gone->architecture, ==, "arm64");
    g_assert_cmpuint(gone->inode, ==, 42);
    g_assert_cmpint(gone->recorded_at, ==, 1700000004);
    g_assert_true(gone->kind == HL_MODULE_USER && gone->address_kind == HL_ADDRESS_FILE_OFFSET);
    g_assert_cmpstr(find_module(profile, "own.so")->build_id, ==, "0123abcd");
    g_assert_cmpstr(find_module(profile, "padded.so")->build_id, ==,
                    "ccdd000000000000000000000000000000000000");
    g_assert_cmpstr(find_module(profile, "[vdso]")->build_id, ==, "ee");
    g_assert_null(find_module(profile, "app")->build_id);
    g_assert_cmpint(find_module(profile, "[vsyscall]")->address_kind, ==, HL_ADDRESS_NONE);
    const HlModule *jit = find_module(profile, "perf-7.map");
    g_assert_cmpstr(jit->path, ==, "/tmp/perf-7.map");
    g_assert_true(jit->kind == HL_MODULE_JIT && jit->address_kind == HL_ADDRESS_ABSOLUTE);
}

static void test_vdso_of_a_32_bit_process(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_map(writer, (Mapping){7, .start = 0xf7f00000, .length = 0x1000, .path = "[vdso]"});
    writer_build_id(writer, IN_USER, "[vdso]", "64", true);
    writer_build_id(writer, IN_USER, "[vdso32]", "32", true);
    writer_architecture(writer, "x86_64");
    g_autoptr(HlProfile) profile = writer_load(writer);
    g_assert_cmpstr(find_module(profile, "[vdso]")->build_id, ==, "32");
}

static void test_kernel_modules(const void *layout)
{
    const char *driver_path = "/lib/modules/6.1/snd-pcm.ko.xz";
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_map(writer, (Mapping){-1, .length = DRIVER, .offset = TEXT + 0x100,
                                 .path = "[kernel.kallsyms]_stext"});
    writer_map(writer, (Mapping){-1, .start = DRIVER, .length = 0x1000, .path = driver_path});
    writer_build_id(writer, IN_KERNEL, "/usr/lib/debug/boot/vmlinux-6.1", "11", true);
    writer_build_id(writer, IN_KERNEL, driver_path, "22", true);
    writer_kernel_symbol(writer, 10, DRIVER + 0x2000, 0x100, false, "bpf_prog_1");
    writer_kernel_symbol(writer, 20, DRIVER + 0x2000, 0x100, true, "bpf_prog_1");
    sample(writer, 7, 7, 1, TEXT + 0x110);
    sample(writer, 7, 7, 2, DRIVER + 0x10);
    for (uint64_t time = 5; time < 30; time += 10)
        sample(writer, 7, 7, time, DRIVER + 0x2010);
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app [kernel.kallsyms]+10 1\napp [snd_pcm]+10 1\n"
                                              "app ? 1\napp [bpf]!bpf_prog_1 1\napp ? 1\n");

    const HlModule *kernel = find_module(profile, "[kernel.kallsyms]");
    g_assert_true(kernel->kind == HL_MODULE_KERNEL && kernel->address_kind == HL_ADDRESS_RELATIVE);
    g_assert_cmpstr(kernel->anchor, ==, "_stext");
    g_assert_cmpstr(kernel->build_id, ==, "11");
    const HlModule *driver = find_module(profile, "[snd_pcm]");
    g_assert_true(driver->kind == HL_MODULE_KERNEL && driver->address_kind == HL_ADDRESS_RELATIVE);
    g_assert_null(driver->anchor);
    g_assert_cmpstr(driver->path, ==, driver_path);
    g_assert_cmpstr(driver->build_id, ==, "22");
}

static void test_hidden_kernel_addresses(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_map(writer, (Mapping){-1, .length = DRIVER, .path = "[kernel.kallsyms]_text"});
    writer_map(writer, (Mapping){-1, .length = UINT64_MAX, .path = "/lib/modules/ext4.ko"});
    /* The mode tells kernel from user, not the address. */
    writer_sample(writer, (Sample){0, 7, .time = 1, .mode = IN_KERNEL, .ip = 0x1010});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_samples(profile, 0), "app [kernel.kallsyms]+1010 1\n");
    const HlModule *kernel = find_module(profile, "[kernel.kallsyms]");
    g_assert_true(kernel->kind == HL_MODULE_KERNEL && kernel->address_kind == HL_ADDRESS_NONE);
}

static void test_partial_mappings(const void *layout)
{
    g_autoptr(Writer) writer = writer_new_usual(layout);
    writer_map(writer, (Mapping){7, .misc = 1 << 12, .length = 1, .path = "/last", .inode = 1});
    g_autoptr(HlProfile) profile = writer_load(writer);
    assert_spelled(spell_notes(profile), "partial-mappings");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    writer_add_test("/perf/order-of-time", test_records_apply_in_order_of_time);
    writer_add_test("/perf/file-order", test_without_times_file_order_holds);
    writer_add_test("/perf/fork-and-exec", test_fork_and_exec);
    writer_add_test("/perf/reused-ids", test_reused_ids);
    writer_add_test("/perf/command-line", test_command_line);
    writer_add_test("/perf/user-modules", test_user_modules);
    writer_add_test("/perf/vdso-of-a-32-bit-process", test_vdso_of_a_32_bit_process);
    writer_add_test("/perf/kernel-modules", test_kernel_modules);
    writer_add_test("/perf/hidden-kernel-addresses", test_hidden_kernel_addresses);
    writer_add_test("/perf/partial-mappings", test_partial_mappings);
    return g_test_run();
}
