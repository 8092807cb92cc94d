/* See binaries.h. */
#include "binaries.h"

#include <glib/gstdio.h>

#ifdef G_OS_WIN32
#include <windows.h>
#endif

static GStrv tool_environment;

#ifdef G_OS_WIN32
static bool is_under_wine(void)
{
    return GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != NULL;
}

/* The tools are those of the Linux around it, which Wine can start but not wait for. */
static char *run_outside_wine(const char *command)
{
    g_autofree char *script = g_strdup_printf(
        "export FIXTURES='%s'; sh -e .command >.output; echo $? >.ending; mv .ending .status",
        FIXTURES);
    g_assert_true(g_file_set_contents(path_of(".script"), script, -1, NULL));
    g_assert_true(g_file_set_contents(path_of(".command"), command, -1, NULL));
    char line[] = "Z:\\bin\\sh .script";
    g_assert_true(CreateProcessA("Z:\\bin\\sh", line, NULL, NULL, FALSE, 0, NULL, test_folder(),
                                 &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)},
                                 &(PROCESS_INFORMATION){0}));
    g_autofree char *status = NULL;
    while (!g_file_get_contents(path_of(".status"), &status, NULL, NULL))
        g_usleep(5000);
    if (!g_str_equal(status, "0\n"))
        g_error("%s: status %s", command, status);
    char *output = NULL;
    g_assert_true(g_file_get_contents(path_of(".output"), &output, NULL, NULL));
    g_remove(path_of(".status"));
    return output;
}
#endif

void binaries_init(int *argc, char ***argv)
{
    /* Taken while HOME is still the real one, which rustup needs. */
    tool_environment = g_environ_setenv(g_get_environ(), "FIXTURES", FIXTURES, TRUE);
    /* Or else MSYS2's shell takes a linker's "/debug" for a path. */
    tool_environment = g_environ_setenv(tool_environment, "MSYS2_ARG_CONV_EXCL", "*", TRUE);
    g_unsetenv("PERF_BUILDID_DIR");
    test_init(argc, argv);
}

static bool has_program(const char *name)
{
#ifdef G_OS_WIN32
    if (is_under_wine()) {
        g_autofree char *found = run_for_output("command -v %s || true", name);
        return *found;
    }
#endif
    g_autofree char *path = g_find_program_in_path(name);
    return path != NULL;
}

bool need_tools(const char *programs)
{
    test_registry(); /* even a test that is skipped must call this, to pass LeakSanitizer */
    g_auto(GStrv) names = g_strsplit(programs, " ", -1);
    for (char **name = names; *name; name++) {
        if (!has_program(*name)) {
            g_test_skip_printf("%s is not installed", *name);
            return false;
        }
    }
    return true;
}

G_GNUC_PRINTF(1, 0) static char *run_list(const char *format, va_list arguments)
{
    g_autofree char *command = g_strdup_vprintf(format, arguments);
#ifdef G_OS_WIN32
    if (is_under_wine())
        return run_outside_wine(command);
#endif
    const char *words[] = {"sh", "-ec", command, NULL};
    char *output = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (!g_spawn_sync(test_folder(), (char **)words, tool_environment, G_SPAWN_SEARCH_PATH, NULL,
                      NULL, &output, NULL, &status, &error) ||
        !g_spawn_check_wait_status(status, &error))
        g_error("%s: %s", command, error->message);
    return output;
}

void run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(run_list(format, arguments));
    va_end(arguments);
}

char *run_for_output(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *output = run_list(format, arguments);
    va_end(arguments);
    return output;
}

const char *path_of(const char *name)
{
    g_autofree char *path = g_build_filename(test_folder(), name, NULL);
    return g_intern_string(path);
}

HlModule describe_binary(const char *name)
{
    g_autofree char *id = run_for_output("readelf -n %s | sed -n 's/.*Build ID: //p'", name);
    return (HlModule){.path = path_of(name),
                      .address_kind = HL_ADDRESS_FILE_OFFSET,
                      .build_id = *g_strstrip(id) ? g_intern_string(id) : NULL};
}

Extent find_section(const char *name, const char *section)
{
    g_autofree char *row =
        run_for_output("readelf -SW %s | sed -n 's/.*] %s  *[A-Z_0-9]*//p'", name, section);
    char *at = row;
    Extent extent;
    extent.address = g_ascii_strtoull(at, &at, 16);
    extent.offset = g_ascii_strtoull(at, &at, 16);
    extent.size = g_ascii_strtoull(at, &at, 16);
    g_assert_cmpuint(extent.size, >, 0);
    return extent;
}

Extent find_symbol(const char *name, const char *symbol)
{
    g_autofree char *row = run_for_output("nm -P %s | sed -n 's/^%s . //p'", name, symbol);
    g_assert_cmpstr(row, !=, "");
    Extent text = find_section(name, ".text");
    char *at = row;
    Extent extent;
    extent.address = g_ascii_strtoull(at, &at, 16);
    extent.size = g_ascii_strtoull(at, &at, 16);
    extent.offset = extent.address - text.address + text.offset;
    return extent;
}

HlSymbols *look_up_extent(HlModule module, const char *folder, Extent extent)
{
    g_autofree uint64_t *offsets = g_new(uint64_t, extent.size);
    for (uint64_t i = 0; i < extent.size; i++)
        offsets[i] = extent.offset + i;
    return look_up(module, folder, offsets, extent.size);
}
