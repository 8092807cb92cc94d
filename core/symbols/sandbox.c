/* Reaches the machine's files from inside a Flatpak.
 *
 * Its runtime has a libc.so.6 and more at the very paths that a trace names. Those must never be
 * tried: where a trace has no build ids, they would pass for the recorded files. */
#include <hotloupe/symbol-reader.h>

static bool is_in_flatpak(void)
{
    static gsize answer; /* 0 until it is known */
    if (g_once_init_enter(&answer))
        g_once_init_leave(&answer, 1 + g_file_test("/.flatpak-info", G_FILE_TEST_EXISTS));
    return answer > 1;
}

char *hl_path_dup_reachable(const char *path)
{
    /* The folders that flatpak-metadata(5) lists under "host-os" and "host-etc". */
    bool is_moved =
        is_in_flatpak() &&
        g_regex_match_simple("\\A/+(usr|s?bin|lib(32|64)?|etc)(/|\\z)", path, G_REGEX_RAW, 0);
    return g_strconcat(is_moved ? "/run/host" : "", path, NULL);
}
