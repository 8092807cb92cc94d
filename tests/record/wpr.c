/* Stands in for wpr.exe, as far as Microsoft's "WPR Command-Line Options" describes it.
 *
 * It keeps its state in the working folder. "calls" gets a line for each call, "running" exists
 * while it records, "-stop" delivers a copy of "canned.etl", and if there is a file "refusal",
 * "-start" fails with the code in it. With a file "trouble", "-stop" fails as that says: "pdbs"
 * unless it skips them, "always", or "fatal", which also ends the recording. "interval" holds
 * the sampling interval, and "heap-NAME" exists while a program's heap is traced. With a file
 * "stuck", neither can be changed once the recording has stopped. */
#include <glib.h>
#include <glib/gstdio.h>
#include <stdbool.h>
#include <stdio.h>

#define NOT_RUNNING 0xc5583000
#define ALREADY_RUNNING 0xc5583001
#define CHANGED_MODE 0x80010106
#define BAD_SYNTAX 0xc5600602

enum {
    PART_BYTES = 3000,
};

static unsigned start(GStrv words)
{
    g_autofree char *refusal = NULL;
    if (g_file_get_contents("refusal", &refusal, NULL, NULL))
        return (unsigned)g_ascii_strtoull(refusal, NULL, 16);
    if (g_file_test("running", G_FILE_TEST_EXISTS))
        return ALREADY_RUNNING;
    static const char *const profiles[] = {
        "CPU", "DiskIO", "DotNET", "FileIO", "Heap", "Network", "VirtualAllocation", NULL};
    for (; *words && !g_str_equal(*words, "-recordtempto"); words++) {
        if (g_str_equal(*words, "-start") && !(words[1] && g_strv_contains(profiles, words[1])))
            return BAD_SYNTAX;
    }
    if (!*words || !g_file_test(words[1], G_FILE_TEST_IS_DIR))
        return BAD_SYNTAX;
    static const char zeroes[PART_BYTES];
    g_autofree char *part = g_build_filename(words[1], "collector.etl", NULL);
    return !g_file_set_contents(part, zeroes, sizeof zeroes, NULL) ||
           !g_file_set_contents("running", part, -1, NULL);
}

static unsigned stop(const char *path)
{
    g_autofree char *part = NULL;
    g_autofree char *trace = NULL;
    gsize length = 0;
    if (!g_file_get_contents("running", &part, NULL, NULL))
        return NOT_RUNNING;
    g_unlink(part);
    g_unlink("running");
    return path && !(g_file_get_contents("canned.etl", &trace, &length, NULL) &&
                     g_file_set_contents(path, trace, (gssize)length, NULL));
}

static unsigned save(GStrv words)
{
    g_autofree char *trouble = NULL;
    bool skips_pdbs = g_strv_contains((const char *const *)words, "-skipPdbGen");
    if (!g_file_test("running", G_FILE_TEST_EXISTS))
        return NOT_RUNNING;
    if (g_file_get_contents("trouble", &trouble, NULL, NULL) &&
        !(skips_pdbs && g_str_equal(trouble, "pdbs"))) {
        if (g_str_equal(trouble, "fatal"))
            g_unlink("running");
        return CHANGED_MODE;
    }
    g_autofree char *pdbs = g_strconcat(words[2], ".NGENPDB/System.ni.pdb", NULL);
    if (!skips_pdbs)
        g_mkdir_with_parents(pdbs, 0700);
    return stop(words[2]);
}

static bool is_stuck(void)
{
    return g_file_test("stuck", G_FILE_TEST_EXISTS) && !g_file_test("running", G_FILE_TEST_EXISTS);
}

static unsigned print_interval(void)
{
    g_autofree char *interval = NULL;
    g_file_get_contents("interval", &interval, NULL, NULL);
    return printf("Current Profile Interval = %s [1.0000ms]\n", interval ? interval : "10000") < 0;
}

static unsigned set_interval(const char *interval)
{
    if (is_stuck() || !g_ascii_string_to_unsigned(interval, 10, 1221, 10000000, NULL, NULL))
        return BAD_SYNTAX;
    return !g_file_set_contents("interval", interval, -1, NULL);
}

static unsigned configure_heap(const char *program, const char *verb)
{
    g_autofree char *path = g_strconcat("heap-", program, NULL);
    if (g_str_equal(verb, "enable"))
        return !g_file_set_contents(path, "", 0, NULL);
    return g_str_equal(verb, "disable") && !is_stuck() ? g_unlink(path) != 0 : BAD_SYNTAX;
}

int main(int argc, char **argv)
{
#ifdef G_OS_WIN32
    argv = g_win32_get_command_line();
#endif
    g_autofree char *line = g_strjoinv("|", argv + 1);
    FILE *calls = g_fopen("calls", "ab");
    if (!calls || argc < 2)
        return (int)BAD_SYNTAX;
    fprintf(calls, "%s\n", line);
    fclose(calls);

    unsigned code = BAD_SYNTAX;
    if (g_str_equal(argv[1], "-profint"))
        code = print_interval();
    else if (g_str_equal(argv[1], "-setprofint") && argc == 3)
        code = set_interval(argv[2]);
    else if (g_str_equal(argv[1], "-HeapTracingConfig") && argc == 4)
        code = configure_heap(argv[2], argv[3]);
    else if (g_str_equal(argv[1], "-start"))
        code = start(argv);
    else if (g_str_equal(argv[1], "-stop"))
        code = save(argv);
    else if (g_str_equal(argv[1], "-cancel"))
        code = stop(NULL);
    if (code)
        fprintf(stderr, "\n\tThe stand-in refuses.\n\tError code: 0x%x\n", code);
    return (int)code;
}
