/* Words from a trace stay text in the command that the window copies. */
#include "support.h"

#include <hotloupe-host/query.h>

static void test_quotes(void)
{
    static const char *const cases[][3] = {
        /* A word, then as a POSIX shell and as PowerShell get it. */
        {"1.5s", "1.5s", "1.5s"},
        {"", "''", "''"},
        {"0,1", "0,1", "'0,1'"},
        {"C:\\a.etl", "'C:\\a.etl'", "C:\\a.etl"},
        {"$(x) & `y`", "'$(x) & `y`'", "'$(x) & `y`'"},
        {"a'b’c", "'a'\\''b’c'", "'a''b’’c'"},
        {"a\033\nb", "$'a\\033\\nb'", "('a'+[char]27+''+[char]10+'b')"},
    };
    g_autoptr(HlProfile) profile = test_load("main;work 1\n", -1, NULL);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_autofree char *start = hl_snapshot_spell_command(snapshot, "functions", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *line = hl_snapshot_spell_command(snapshot, "functions",
                                                          (const char *const[]){cases[i][0], NULL});
        g_assert_cmpstr(line + strlen(start) + 1, ==, cases[i][G_DIR_SEPARATOR == '/' ? 1 : 2]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/command/quotes", test_quotes);
    return g_test_run();
}
