/* Where binaries and debug files are found, and which ones are refused. */
#include "binaries.h"

#include <glib/gstdio.h>

#define SPLIT_OFF                                                                                  \
    "objcopy --only-keep-debug --compress-debug-sections program program.debug; strip program;"

typedef struct {
    HlModule module;
    Extent churn;
} Recorded;

/* Builds "program", and leaves shell variables for its build id and perf's cache in "id". */
static bool record(Recorded *recorded, const char *options)
{
    if (!need_tools("gcc readelf"))
        return false;
    run("gcc -O2 -g %s -o program " C_SOURCES "; mkdir traces mine", options);
    *recorded = (Recorded){describe_binary("program"), find_symbol("program", "churn")};
    const char *id = recorded->module.build_id;
    if (id)
        run("echo 'AB=%.2s REST=%s CACHE=%s/.debug' > id", id, id + 2, g_get_home_dir());
    return true;
}

static HlSymbols *look_up_churn(const Recorded *recorded)
{
    return look_up_extent(recorded->module, path_of("mine"), recorded->churn);
}

static bool has_names(const HlSymbols *symbols, const char *part)
{
    g_autofree char *names = spell_frames(symbols);
    return strstr(names, part) != NULL;
}

static void expect_found(const Recorded *recorded)
{
    g_autoptr(HlSymbols) symbols = look_up_churn(recorded);
    g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_LOADED);
    g_assert_true(has_names(symbols, "churn>stir>mix>rotate"));
}

/* Returns the reason, interned. */
static const char *expect_refused(const Recorded *recorded, const char *place,
                                  HlPlaceOutcome outcome)
{
    g_autoptr(HlSymbols) symbols = look_up_churn(recorded);
    g_assert_false(has_names(symbols, "churn"));
    return g_intern_string(expect_place(symbols, place, outcome)->reason);
}

static const char *const moves[][2] = {
    {"flat", "mv program mine"},
    {"beside-trace", "mv program traces"},
    {"root", "mkdir -p mine/$PWD; mv program mine/$PWD"},
    {"build-id-binary", "mkdir -p mine/.build-id/$AB; mv program mine/.build-id/$AB/$REST"},
    {"unstripped-copy", "cp program mine; strip program"},
    {"debug-by-name", SPLIT_OFF "mv program.debug mine"},
    {"debug-by-id",
     SPLIT_OFF "mkdir -p mine/.build-id/$AB; mv program.debug mine/.build-id/$AB/$REST.debug"},
    {"debug-in-root", SPLIT_OFF "to=mine/usr/lib/debug/.build-id/$AB; mkdir -p $to;"
                                "mv program.debug $to/$REST.debug"},
    {"debug-link", SPLIT_OFF "mkdir .debug; mv program.debug .debug/other.dbg;"
                             "objcopy --add-gnu-debuglink=.debug/other.dbg program"},
    {"perf-cache", SPLIT_OFF "to=$CACHE/.build-id/$AB/$REST; mkdir -p $to;"
                             "mv program $to/elf; mv program.debug $to/debug; echo new > program"},
    {"link-in-root",
     "mkdir -p mine/$PWD mine/real; mv program mine/real; ln -s /real/program mine/$PWD"},
    {"link-in-root-to-debug-folder", SPLIT_OFF
     "to=mine/real/debug/.build-id/$AB; mkdir -p $to mine/usr;"
     "mv program.debug mine/real/it; ln -s /real/it $to/$REST.debug; ln -s /real mine/usr/lib"},
    {"link-in-root-to-cache",
     "mkdir -p mine/root/.debug/.build-id/$AB mine/real; mv program mine/real/elf;"
     "ln -s /real mine/root/.debug/.build-id/$AB/$REST"},
    {"link-out-of-folder", "mv program away; ln -s $PWD/away mine/program"},
    {"link-out-of-tree", "mkdir -p mine/$PWD; mv program away; ln -s $PWD/away mine/$PWD/program"},
    {"link-out-of-cache", "mkdir -p away $CACHE/.build-id/$AB; mv program away/elf;"
                          "ln -s $PWD/away $CACHE/.build-id/$AB/$REST"},
    {"old-perf-cache", "to=$CACHE/.build-id/$AB; mkdir -p $to; mv program $to/$REST"},
};

static void test_moved(const void *command)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id"))
        return;
    run(". ./id; %s", (const char *)command);
    expect_found(&recorded);
}

static void test_padded_id_in_chosen_cache(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id=md5"))
        return;
    g_autofree char *padded = g_strconcat(recorded.module.build_id, "00000000", NULL);
    recorded.module.build_id = padded;
    expect_found(&recorded);
    run(". ./id; to=chosen/.build-id/$AB/$REST; mkdir -p $to; mv program $to/elf");
    g_setenv("PERF_BUILDID_DIR", path_of("chosen"), TRUE);
    expect_found(&recorded);
    g_unsetenv("PERF_BUILDID_DIR");
}

static void test_rebuilt_and_deleted(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id"))
        return;
    run("gcc -O1 -g -Wl,--build-id -o program " C_SOURCES);
    const char *reason = expect_refused(&recorded, "/program", HL_PLACE_MISMATCH);
    g_assert_nonnull(strstr(reason, recorded.module.build_id));
    g_assert_nonnull(strstr(reason, describe_binary("program").build_id));
    run("rm program");
    expect_refused(&recorded, recorded.module.path, HL_PLACE_ABSENT);
}

static void test_no_id_stays_in_the_root(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id=none"))
        return;
    run("mkdir -p mine/$PWD; mv program away; ln -s $PWD/away mine/$PWD/program");
    expect_refused(&recorded, "/away", HL_PLACE_ABSENT);
    run("mv away mine/$PWD");
    expect_found(&recorded);
}

static void test_debug_file_alone(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id -fPIE -pie"))
        return;
    run(SPLIT_OFF "rm program");
    expect_refused(&recorded, "/program.debug", HL_PLACE_UNUSABLE);
    recorded.module.address_kind = HL_ADDRESS_RELATIVE;
    recorded.churn.offset = recorded.churn.address;
    expect_found(&recorded);
}

static void test_debug_link_checksum(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id=none"))
        return;
    run(SPLIT_OFF "objcopy --add-gnu-debuglink=program.debug program");
    expect_found(&recorded);
    run("echo >> program.debug");
    expect_refused(&recorded, "/program.debug", HL_PLACE_MISMATCH);
}

static void test_no_id_in_trace(void)
{
    Recorded recorded;
    if (!record(&recorded, "-Wl,--build-id"))
        return;
    GStatBuf status;
    g_assert_cmpint(g_stat(recorded.module.path, &status), ==, 0);
    recorded.module.build_id = NULL;
    recorded.module.inode = status.st_ino;
    recorded.module.recorded_at = status.st_mtime;
    expect_found(&recorded);

    Recorded other = recorded;
    other.module.recorded_at--;
    expect_refused(&other, "/program", HL_PLACE_MISMATCH);
    other = recorded;
    other.module.path = path_of("program (deleted)");
    expect_refused(&other, "/program", HL_PLACE_MISMATCH);
#ifdef __x86_64__
    other = recorded;
    other.module.architecture = "arm64";
    expect_refused(&other, "/program", HL_PLACE_MISMATCH);
#endif
}

/* As a package upgrade leaves it: an old time, but a new inode. */
static void test_replaced_with_old_time(void)
{
    Recorded recorded;
    if (!record(&recorded, ""))
        return;
    g_autofree char *system = run_for_output("touch -d @1000 program; stat -f -c %%T .");
    if (!g_regex_match_simple("^(ext|xfs|btrfs|tmpfs)", system, 0, 0)) {
        g_test_skip("inodes do not last on this file system");
        return;
    }
    recorded.module.build_id = NULL;
    recorded.module.inode = 1;
    recorded.module.recorded_at = 2000;
    expect_refused(&recorded, "/program", HL_PLACE_MISMATCH);
    run("cp -p program mine");
    expect_found(&recorded);
}

static void test_dwz(void)
{
    Recorded recorded;
    if (!need_tools("dwz") || !record(&recorded, "-Wl,--build-id"))
        return;
    run("cp program twin; dwz -m shared.debug program twin");
    expect_found(&recorded);
    run("mv shared.debug mine; mkfifo shared.debug");
    expect_found(&recorded);
    run("cp twin mine/shared.debug");
    g_autoptr(HlSymbols) symbols = look_up_churn(&recorded);
    expect_place(symbols, "mine/shared.debug", HL_PLACE_MISMATCH);
    g_assert_true(has_names(symbols, "churn"));
    g_assert_false(has_names(symbols, "rotate"));
}

static void test_not_a_binary(void)
{
    Recorded recorded;
    if (!record(&recorded, "-gsplit-dwarf"))
        return;
    run("for file in *.dwo; do rm $file; mkfifo $file; done");
    g_autoptr(HlSymbols) symbols = look_up_churn(&recorded);
    g_assert_true(has_names(symbols, "churn"));

    const char *makers[] = {"truncate -s 3000 program", "rm program; mkfifo program",
                            "rm program; mkdir program", "rmdir program; touch program",
                            "echo text > program"};
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++) {
        run("%s", makers[i]);
        g_assert_nonnull(expect_refused(&recorded, "/program", HL_PLACE_UNUSABLE));
    }
}

static void test_windows_modules_are_left_alone(void)
{
    const HlModule modules[] = {
        {.path = "C:\\Windows\\System32\\ntdll.dll", .build_id = "5e2f1a001f0000"},
        {.path = "\\SystemRoot\\System32\\ntoskrnl.exe",
         .build_id = "5e2f1a00",
         .kind = HL_MODULE_KERNEL},
        {.path = "/opt/game",
         .build_id = "5e2f1a00",
         .debug_id = "0123456789ABCDEF0123456789ABCDEF1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        HlModule module = modules[i];
        module.address_kind = HL_ADDRESS_RELATIVE;
        g_autoptr(HlSymbols) symbols = look_up(module, NULL, (uint64_t[]){0x1000}, 1);
        uint32_t count = 0;
        const HlPlace *places = hl_symbols_get_places(symbols, 0, &count);
        /* A reader for Windows may report places of its own. */
        for (uint32_t place = 0; place < count; place++)
            g_assert_null(strstr(places[place].place, ".debug"));
        g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_MISSING);
    }
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(moves); i++) {
        g_autofree char *path = g_strconcat("/find-files/", moves[i][0], NULL);
        g_test_add_data_func(path, moves[i][1], test_moved);
    }
    g_test_add_func("/find-files/padded-id-in-chosen-cache", test_padded_id_in_chosen_cache);
    g_test_add_func("/find-files/rebuilt-and-deleted", test_rebuilt_and_deleted);
    g_test_add_func("/find-files/debug-file-alone", test_debug_file_alone);
    g_test_add_func("/find-files/debug-link-checksum", test_debug_link_checksum);
    g_test_add_func("/find-files/no-id-in-trace", test_no_id_in_trace);
    g_test_add_func("/find-files/replaced-with-old-time", test_replaced_with_old_time);
    g_test_add_func("/find-files/no-id-stays-in-the-root", test_no_id_stays_in_the_root);
    g_test_add_func("/find-files/dwz", test_dwz);
    g_test_add_func("/find-files/not-a-binary", test_not_a_binary);
    g_test_add_func("/find-files/windows-modules", test_windows_modules_are_left_alone);
    return g_test_run();
}
