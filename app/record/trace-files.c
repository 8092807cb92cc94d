/* See trace-files.h. */
#define _GNU_SOURCE
#include "trace-files.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <hotloupe-host/load.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/runtimes.h>

static const char *const companion_endings[] = {".NGENPDB", ".EmbeddedPdbs", HL_RUNTIMES_ENDING};

char *trace_file_make_temporary(const char *path, const char *ending, GError **error)
{
    g_autofree char *temporary = g_strconcat(path, ".part-XXXXXX", ending, NULL);
    int fd = g_mkstemp(temporary);
    if (fd < 0) {
        record_fail_to_write(error, path, errno);
        return NULL;
    }
    g_close(fd, NULL);
    return g_steal_pointer(&temporary);
}

static char *spell_numbered(const char *stem, int number, const char *ending)
{
    return number == 1 ? g_strconcat(stem, ending, NULL)
                       : g_strdup_printf("%s-%d%s", stem, number, ending);
}

char *trace_file_find_free(const char *stem, const char *ending)
{
    for (int number = 1;; number++) {
        g_autofree char *path = spell_numbered(stem, number, ending);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
}

/* It follows no link. */
static void remove_tree(GFile *file) // NOLINT(misc-no-recursion): as deep as a folder of PDBs
{
    GFileQueryInfoFlags flags = G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS;
    if (g_file_delete(file, NULL, NULL) ||
        g_file_query_file_type(file, flags, NULL) != G_FILE_TYPE_DIRECTORY)
        return;
    g_autoptr(GFileEnumerator) children =
        g_file_enumerate_children(file, G_FILE_ATTRIBUTE_STANDARD_NAME, flags, NULL, NULL);
    for (GFile *child = NULL;
         children && g_file_enumerator_iterate(children, NULL, &child, NULL, NULL) && child;)
        remove_tree(child);
    g_clear_object(&children);
    g_file_delete(file, NULL, NULL);
}

static void remove_companions(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(companion_endings); i++) {
        g_autofree char *name = g_strconcat(path, companion_endings[i], NULL);
        g_autoptr(GFile) folder = g_file_new_for_path(name);
        remove_tree(folder);
    }
}

void trace_file_move_companions(const char *from, const char *to)
{
    for (size_t i = 0; i < G_N_ELEMENTS(companion_endings); i++) {
        g_autofree char *old_name = g_strconcat(from, companion_endings[i], NULL);
        g_autofree char *new_name = g_strconcat(to, companion_endings[i], NULL);
        g_rename(old_name, new_name);
    }
}

bool trace_file_move(const char *from, const char *to)
{
    bool replaces = g_file_test(to, G_FILE_TEST_EXISTS);
    if (g_rename(from, to) != 0)
        return false;
    if (replaces)
        remove_companions(to);
    trace_file_move_companions(from, to);
    return true;
}

void trace_file_remove(const char *path)
{
    g_unlink(path);
    remove_companions(path);
}

void trace_file_give_to_user(const char *path)
{
#ifdef G_OS_UNIX
    guint64 user = 0;
    if (geteuid() == 0 && g_getenv("SUDO_UID") &&
        g_ascii_string_to_unsigned(g_getenv("SUDO_UID"), 10, 0, G_MAXINT32, &user, NULL) &&
        lchown(path, (uid_t)user, (gid_t)-1) != 0)
        g_debug("The trace stays root's: %s", g_strerror(errno));
#endif
}

/* --- The trace's place --- */

typedef enum {
    HOLDS_NOTHING, /* or is empty, as mktemp leaves it */
    HOLDS_FAILED_RUN,
    HOLDS_TRACE,
    HOLDS_NOTES, /* a trace with the user's own */
    HOLDS_OTHER,
} Content;

struct TracePlace {
    const HlRegistry *registry;
    char *path;
    const char *format;
    Content content;
    char *version; /* of the file that had this content, or NULL */
};

static Content judge(const TracePlace *self, const char *path)
{
    GStatBuf file;
    if (g_stat(path, &file) != 0)
        return errno == ENOENT ? HOLDS_NOTHING : HOLDS_OTHER;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return HOLDS_OTHER;
    if (file.st_size == 0)
        return HOLDS_NOTHING;
    g_autoptr(HlProfile) profile = hl_load_profile_with(
        self->registry, path, &(HlLoadOptions){.no_binaries = true}, &(HlProgress){0}, NULL, NULL);
    if (!profile || hl_profile_is_program(profile))
        return HOLDS_OTHER;
    /* Any text whose lines end in numbers, such as a script, passes for folded stacks. */
    if (g_str_equal(hl_profile_get_format(profile), "folded") &&
        g_strcmp0(self->format, "folded") != 0)
        return HOLDS_OTHER;
    const HlSavedWork *work = hl_profile_get_saved_work(profile);
    int64_t status = 0;
    if (work && *work->notes)
        return HOLDS_NOTES;
    if (hl_profile_get_exit_status(profile, &status))
        return status != 0 ? HOLDS_FAILED_RUN : HOLDS_TRACE;
    return hl_profile_find_note(profile, "cut-short") ? HOLDS_FAILED_RUN : HOLDS_TRACE;
}

/* The command may write the file, so this is asked again at the end. A trace can be large, so it is
 * read again only if it has changed. */
static bool check_content(TracePlace *self, GError **error)
{
    g_autoptr(GFile) file = g_file_new_for_path(self->path);
    g_autoptr(GFileInfo) info = g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE, 0, NULL, NULL);
    const char *version = info ? g_file_info_get_etag(info) : NULL;
    if (!version || g_strcmp0(version, self->version) != 0)
        self->content = judge(self, self->path);
    g_free(self->version);
    self->version = g_strdup(version);
    if (self->content != HOLDS_OTHER)
        return true;
    if (info && !g_file_test(self->path, G_FILE_TEST_IS_REGULAR))
        return record_fail(error, NULL, _("“%s” is not an ordinary file. Choose another name."),
                           self->path);
    if (!info)
        return true; /* its folder is out of reach, which the first write will tell */
    return record_fail(error, NULL,
                       _("“%s” does not open as a trace, so it is not replaced. Choose another "
                         "name."),
                       self->path);
}

TracePlace *trace_place_new(const HlRegistry *registry, const char *path, const char *format,
                            GError **error)
{
    g_autoptr(TracePlace) self = g_new(TracePlace, 1);
    *self = (TracePlace){registry, g_strdup(path), format};
    return check_content(self, error) ? g_steal_pointer(&self) : NULL;
}

void trace_place_free(TracePlace *place)
{
    g_free(place->path);
    g_free(place->version);
    g_free(place);
}

/* FILE.old, or FILE.old-2 and so on where that holds what must stay. NULL if the present file is
 * not worth keeping: a failed run does not push a good one out. */
static char *choose_older_path(const TracePlace *self, const char *trace, bool has_failed)
{
    g_autofree char *stem = g_strconcat(self->path, ".old", NULL);
    /* If the new trace does not tell of its failure, the present file may hide one too. */
    bool leaves_good_trace =
        !has_failed || self->content == HOLDS_NOTHING || judge(self, trace) == HOLDS_FAILED_RUN;
    for (int number = 1; self->content != HOLDS_NOTHING; number++) {
        g_autofree char *path = spell_numbered(stem, number, "");
        Content older = judge(self, path);
        if (self->content == HOLDS_FAILED_RUN && (older == HOLDS_TRACE || older == HOLDS_NOTES))
            break;
        if (older == HOLDS_FAILED_RUN || (older == HOLDS_TRACE && leaves_good_trace) ||
            older == HOLDS_NOTHING || !g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool trace_place_fill(TracePlace *place, const char *trace, bool has_failed, char **older,
                      GError **error)
{
    if (!check_content(place, error))
        return false;
    g_autofree char *aside = choose_older_path(place, trace, has_failed);
    if (aside && !trace_file_move(place->path, aside))
        return record_fail_to_write(error, aside, errno);
    if (!trace_file_move(trace, place->path)) {
        record_fail_to_write(error, place->path, errno);
        if (aside)
            trace_file_move(aside, place->path);
        return false;
    }
    *older = g_steal_pointer(&aside);
    return true;
}
