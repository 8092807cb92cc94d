/* Paths under a folder that stands for another machine's root. */
#include "binaries.h"
#include "keyed-reader.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *make_path(GRand *random)
{
    static const char *const parts[] = {"in", "in", "file", "x", "y", "z", "..", "."};
    GString *path = g_string_new(g_rand_boolean(random) ? "/" : "");
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
        g_string_append_printf(path, "%s%s",
                               parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))],
                               count > 1 ? "/" : "");
    return g_string_free(path, FALSE);
}

static int open_in_root(int root, const char *path)
{
    struct open_how how = {.flags = O_PATH, .resolve = RESOLVE_IN_ROOT};
    long file = 0;
    do /* any rename on the machine makes the kernel give up */
        file = syscall(SYS_openat2, root, path, &how, sizeof how);
    while (file < 0 && errno == EAGAIN);
    return (int)file;
}

static void test_against_the_kernel(void)
{
    static const char *const links[] = {"root/x", "root/y", "root/in/x", "root/in/z",
                                        "root/in/in/y"};
    if (!need_tools("mkdir"))
        return;
    run("mkdir -p root/in/in; touch file root/file root/in/file root/in/in/file");
    int root = open(path_of("root"), O_PATH);
    int trial = open_in_root(root, "/");
    if (trial < 0) {
        g_test_skip("this kernel has no openat2");
        return;
    }
    close(trial);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int n_found = 0;
    for (int round = 0; round < 3000; round++) {
        g_autofree char *target = make_path(random);
        const char *link = path_of(links[round % G_N_ELEMENTS(links)]);
        unlink(link);
        g_assert_no_errno(symlink(target, link));

        g_autofree char *path = make_path(random);
        g_autofree char *ours = hl_path_dup_under_root(path_of("root"), path);
        g_autofree char *real = realpath(ours, NULL);
        g_autofree char *real_root = realpath(path_of("root"), NULL);
        g_assert_true(!real || g_str_has_prefix(real, real_root));
        int file = open_in_root(root, path);
        if (file < 0)
            continue;
        struct stat expected;
        struct stat found;
        g_assert_no_errno(fstat(file, &expected));
        g_assert_no_errno(stat(ours, &found));
        g_assert_cmpuint(found.st_ino, ==, expected.st_ino);
        close(file);
        n_found++;
    }
    g_assert_cmpint(n_found, >, 500);
    close(root);
}

static void test_a_link_that_spells_out_the_root(void)
{
    if (!need_tools("ln"))
        return;
    run("mkdir root; touch root/file; ln -s %s root/link", path_of("root/file"));
    g_autofree char *path = hl_path_dup_under_root(path_of("root"), "/link");
    g_assert_cmpstr(path, ==, path_of("root/file"));
}

static void test_source_files(void)
{
    if (!need_tools("ln"))
        return;
    run("mkdir -p away root/$PWD/away; echo outside > away/a.c; ln -s $PWD/away root/absent");
    g_autoptr(HlSymbols) symbols =
        look_up((HlModule){.path = "app"}, path_of("root"), (uint64_t[]){1}, 1);
    g_autoptr(HlSourceFile) outside = hl_source_file_find(symbols, 0, "/absent/a.c", NULL);
    g_assert_null(outside->text);
    run("echo inside > root/$PWD/away/a.c");
    g_autoptr(HlSourceFile) inside = hl_source_file_find(symbols, 0, "/absent/a.c", NULL);
    g_assert_cmpmem(g_bytes_get_data(inside->text, NULL), 6, "inside", 6);
}

static void test_pdb_files(void)
{
    if (!need_tools("ln"))
        return;
    run("mkdir -p root/real; echo A1=inside. > root/real/it; ln -s /real/it root/a.pdb;"
        "echo B2=outside. > it; ln -s $PWD/it root/b.pdb");
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("a.pdb A1,b.pdb B2", path_of("traces/x.etl"), path_of("root"));
    assert_run_names(symbolizer, "inside outside");
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/roots/against-the-kernel", test_against_the_kernel);
    g_test_add_func("/roots/spelled-out", test_a_link_that_spells_out_the_root);
    g_test_add_func("/roots/source-files", test_source_files);
    g_test_add_func("/roots/pdb-files", test_pdb_files);
    return g_test_run();
}
