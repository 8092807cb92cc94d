/* Runs a plugin in a child process, and makes sense of how that ended. The child reports through a
 * file, since the plugin may print anything. */
#include "plugin/plugin-private.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <hotloupe-host/install.h>

typedef struct {
    GSubprocess *child;
    bool has_ended;
    bool is_late;
} Wait;

static void on_ended(GObject *child, GAsyncResult *result, void *data)
{
    ((Wait *)data)->has_ended = true;
}

static gboolean on_late(void *data)
{
    Wait *wait = data;
    wait->is_late = true;
    g_subprocess_force_exit(wait->child);
    return G_SOURCE_REMOVE;
}

/* Returns whether it ended by itself. */
static bool wait_for(GSubprocess *child, int seconds)
{
    Wait wait = {child};
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_push_thread_default(context);
    g_autoptr(GSource) timer = g_timeout_source_new((guint)seconds * 1000);
    g_source_set_callback(timer, on_late, &wait, NULL);
    g_source_attach(timer, context);
    g_subprocess_wait_async(child, NULL, on_ended, &wait);
    while (!wait.has_ended)
        g_main_context_iteration(context, TRUE);
    g_source_destroy(timer);
    g_main_context_pop_thread_default(context);
    return !wait.is_late;
}

static GHashTable *read_facts(const char *report)
{
    GHashTable *facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents(report, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        g_autofree char *value = space ? g_strcompress(space + 1) : NULL;
        if (value)
            g_hash_table_insert(facts, g_strndup(*line, space - *line),
                                g_utf8_make_valid(value, -1));
    }
    return facts;
}

static char *describe_end(GSubprocess *child)
{
    if (g_subprocess_get_if_signaled(child))
        return g_strdup_printf(_("It crashed: %s."), g_strsignal(g_subprocess_get_term_sig(child)));
    int status = g_subprocess_get_exit_status(child);
    /* On Windows, the status after a crash is the exception's code, which has its top bit set. */
    return status < 0 ? g_strdup_printf(_("It crashed with the exception 0x%X."), (unsigned)status)
                      : g_strdup_printf(_("It ended the program with status %d."), status);
}

static HlTrial *judge(GSubprocess *child, const char *report, int seconds)
{
    bool is_in_time = wait_for(child, seconds);
    HlTrial *trial = g_new(HlTrial, 1);
    trial->facts = read_facts(report);
    trial->result = hl_trial_get(trial, "result");
    if (trial->result) {
        trial->detail = g_strdup(hl_trial_get(trial, "detail"));
    } else if (!is_in_time) {
        trial->result = "hang";
        trial->detail = g_strdup_printf(_("It had not finished after %d s."), seconds);
    } else {
        trial->result = "crash";
        trial->detail = describe_end(child);
    }
    return trial;
}

HlTrial *hl_trial_run(const char *file, const char *component, const char *test_case, int seconds,
                      GError **error)
{
    g_autofree char *scratch = g_dir_make_tmp("hotloupe-XXXXXX", error);
    if (!scratch)
        return NULL;
    g_autofree char *report = g_build_filename(scratch, "report", NULL);
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_CLI);
    g_autofree char *program = g_build_filename(folder, "hotloupe-cli", NULL);
    g_autofree char *absolute = g_canonicalize_filename(file, NULL);
    g_autoptr(GSubprocess) child =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE, error, program, HL_TRIAL_FLAG, report,
                         absolute, component, test_case, NULL);
    HlTrial *trial = child ? judge(child, report, seconds) : NULL;

    GDir *listing = g_dir_open(scratch, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *left = g_build_filename(scratch, name, NULL);
        g_remove(left);
    }
    g_clear_pointer(&listing, g_dir_close);
    g_rmdir(scratch);
    return trial;
}

const char *hl_trial_get(const HlTrial *trial, const char *key)
{
    return g_hash_table_lookup(trial->facts, key);
}

void hl_trial_free(HlTrial *trial)
{
    g_hash_table_unref(trial->facts);
    g_free(trial->detail);
    g_free(trial);
}
