/* The kernel, its loadable modules and the vdso. */
#include "binaries.h"

#include <link.h>
#include <sys/auxv.h>

#define KERNEL_ID "00112233445566778899aabbccddeeff00112233"
#define LIST "mine/.build-id/00/112233445566778899aabbccddeeff00112233/kallsyms"

static const HlModule kernel = {.path = "[kernel.kallsyms]",
                                .kind = HL_MODULE_KERNEL,
                                .address_kind = HL_ADDRESS_RELATIVE,
                                .anchor = "_text",
                                .build_id = KERNEL_ID};

static void test_list_from_any_boot(void)
{
    for (unsigned boot = 0x81; boot < 0xc0; boot += 0x1d) {
        g_autofree char *list = g_strdup_printf("0000000000001000 A cpu_number\n"
                                                "ffffffff%x000000 T _text\n"
                                                "ffffffff%x000100 T _stext\n"
                                                "ffffffff%x000100 T startup\n"
                                                "not a symbol\n"
                                                "ffffffff%x000300 W idle\n"
                                                "ffffffff%x000200 t schedule\n"
                                                "ffffffff%x000400 T _etext\n"
                                                "ffffffff%x000500 D jiffies\n"
                                                "ffffffffc0000000 t ext4_read\t[ext4]\n"
                                                "ffffffffc00",
                                                boot, boot, boot, boot, boot, boot, boot);
        g_free(test_write_file(LIST, list, -1));
        HlModule module = kernel;
        assert_names(module, path_of("mine"), "startup schedule idle", 0x1ff, 0x200, 0x3ff);
        assert_names(module, path_of("mine"), "[kernel.kallsyms] [kernel.kallsyms]", 0x400, 0x500);
        module.anchor = "_stext";
        assert_names(module, path_of("mine"), "startup schedule", 0, 0x100);
    }
}

static void test_hidden_addresses(void)
{
    g_free(test_write_file(LIST, "0000000000000000 T _text\n0000000000000000 t schedule\n", -1));
    g_autoptr(HlSymbols) symbols = look_up(kernel, path_of("mine"), (uint64_t[]){0x10}, 1);
    g_assert_nonnull(
        strstr(expect_place(symbols, LIST, HL_PLACE_UNUSABLE)->reason, "kptr_restrict"));
    /* Nor may the running kernel, which is another build, stand in. */
    g_assert_cmpint(hl_symbols_get_state(symbols, 0), !=, HL_SYMBOLS_LOADED);

    HlModule unknown = kernel;
    unknown.build_id = NULL;
    assert_names(unknown, NULL, "[kernel.kallsyms]", 0x10);
}

static void test_vmlinux(void)
{
    if (!need_tools("gcc readelf"))
        return;
    run("mkdir traces; gcc -O2 -g -no-pie -Wl,--defsym=_text=_start,--build-id=0x" KERNEL_ID
        " -o traces/vmlinux " C_SOURCES);
    Extent churn = find_symbol("traces/vmlinux", "churn");
    churn.offset = churn.address - find_symbol("traces/vmlinux", "_text").address;
    g_autoptr(HlSymbols) symbols = look_up_extent(kernel, NULL, churn);
    g_autofree char *names = spell_frames(symbols);
    g_assert_nonnull(strstr(names, "churn>stir>mix>rotate"));
}

static void test_loadable_module(void)
{
    if (!need_tools("gcc readelf xz"))
        return;
    g_free(test_write_file("disk.s",
                           ".text; disk_read: .skip 20\n"
                           ".section .init.text, \"ax\"; disk_init: .skip 100\n"
                           ".section .text.unlikely, \"ax\"; .balign 32; disk_fail: .skip 8\n",
                           -1));
    run("gcc -c disk.s; ld -r --build-id -o disk.ko disk.o");
    HlModule module = describe_binary("disk.ko");
    module.name = "[disk]";
    module.kind = HL_MODULE_KERNEL;
    module.address_kind = HL_ADDRESS_RELATIVE;
    assert_names(module, NULL, "disk_read [disk] disk_fail", 19, 20, 32);
    run("xz disk.ko");
    module.path = path_of("disk.ko.xz");
    assert_names(module, NULL, "disk_read disk_fail", 0, 39);
    module.build_id = KERNEL_ID;
    assert_names(module, NULL, "[disk]", 0);
}

static void test_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header) {
        g_test_skip("this process has no vdso");
        return;
    }
    if (!need_tools("readelf"))
        return;
    g_free(test_write_file("image", header,
                           (gssize)header->e_shoff + header->e_shnum * header->e_shentsize));
    g_autofree char *row = run_for_output("nm -D image | grep '_clock_getres'");
    uint64_t offset = g_ascii_strtoull(row, NULL, 16);
    HlModule module = describe_binary("image");
    module.path = "[vdso]";
    g_autoptr(HlSymbols) symbols = look_up(module, NULL, &offset, 1);
    g_autofree char *name = spell_frames(symbols);
    g_assert_true(g_str_has_suffix(name, "_clock_getres"));

    module.build_id = KERNEL_ID;
    assert_names(module, NULL, "[vdso]", offset);
    module.build_id = NULL;
    assert_names(module, NULL, "[vdso]", offset);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/kernel/list-from-any-boot", test_list_from_any_boot);
    g_test_add_func("/kernel/hidden-addresses", test_hidden_addresses);
    g_test_add_func("/kernel/vmlinux", test_vmlinux);
    g_test_add_func("/kernel/loadable-module", test_loadable_module);
    g_test_add_func("/kernel/vdso", test_vdso);
    return g_test_run();
}
