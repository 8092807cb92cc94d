/* Writing a file: what a failure says, and what it leaves. */
#define _POSIX_C_SOURCE 200809L /* for symlink() */

#include "support.h"

#include <hotloupe-host/files.h>

#ifdef G_OS_UNIX
#include <unistd.h>
#endif

static bool write_new(GOutputStream *stream, void *fails, GError **error)
{
    g_assert_true(g_output_stream_write_all(stream, "new", 3, NULL, NULL, NULL));
    g_assert_true(g_output_stream_flush(stream, NULL, NULL));
    if (fails)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "No room: none at all");
    return !fails;
}

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

static void fail_then_succeed(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(hl_write_file(path, NULL, write_new, GINT_TO_POINTER(true), &error));
    g_assert_true(g_str_has_suffix(error->message, "”: No room: none at all"));
    assert_holds(path, "old");
    g_assert_true(hl_write_file(path, NULL, write_new, NULL, NULL));
    assert_holds(path, "new");
}

static void test_failure_keeps_the_file(void)
{
    g_autofree char *path = test_write_file("plain", "old", -1);
    fail_then_succeed(path);
}

#ifdef G_OS_UNIX
static void test_failure_keeps_a_linked_file(void)
{
    g_autofree char *target = test_write_file("target", "old", -1);
    g_autofree char *soft = g_strconcat(target, "-soft", NULL);
    g_assert_cmpint(symlink("target", soft), ==, 0);
    fail_then_succeed(soft);
    assert_holds(target, "new");

    g_autofree char *twin = test_write_file("twin", "old", -1);
    g_autofree char *hard = g_strconcat(twin, "-hard", NULL);
    g_assert_cmpint(link(twin, hard), ==, 0);
    fail_then_succeed(hard);
}
#endif

static void test_the_file_is_named_once(void)
{
    g_autofree char *plain = test_write_file("plain", "old", -1);
    g_autofree char *absent = g_strconcat(plain, "-absent", NULL);
    g_autofree char *path = g_build_filename(absent, "report", NULL);
    g_autofree char *expected = g_strdup_printf("Cannot write “%s”: %s", path, g_strerror(ENOENT));
    g_autoptr(GError) error = NULL;
    g_assert_false(hl_write_file(path, NULL, write_new, NULL, &error));
    g_assert_cmpstr(error->message, ==, expected);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/writing/failure-keeps-the-file", test_failure_keeps_the_file);
#ifdef G_OS_UNIX
    g_test_add_func("/writing/failure-keeps-a-linked-file", test_failure_keeps_a_linked_file);
#endif
    g_test_add_func("/writing/the-file-is-named-once", test_the_file_is_named_once);
    return g_test_run();
}
