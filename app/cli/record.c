/* The command `record`, and what it says while the recording runs. */
#include "cli.h"
#include "record-flags.h"
#include "terminal.h"

#include <glib/gi18n.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/format.h>

#ifdef HL_HAVE_HTTP
#include "serve.h"
#endif

enum {
    POLL_US = 20000,
    STATUS_US = 200000,
};

static char *describe(RecordStatus status, bool has_numbers)
{
    g_autofree char *clock = record_spell_clock(status);
    switch (status.phase) {
    case RECORD_PAUSED:
        return g_strdup(_("Paused. Press any key to record."));
    case RECORD_DELAYED:
        return has_numbers ? g_strdup_printf(_("Recording begins in %s"), clock) : NULL;
    case RECORD_RUNNING:
        if (has_numbers && status.is_behind)
            return g_strdup_printf(_("Recording: %s. Unwinding is falling behind."), clock);
        return has_numbers ? g_strdup_printf(_("Recording: %s, %s. Ctrl+C stops."), clock,
                                             hl_format_weight(HL_UNIT_BYTES, status.size).text)
                           : g_strdup(_("Recording. Ctrl+C stops."));
    case RECORD_SAVING:
        return has_numbers ? g_strdup(_("Saving…")) : NULL;
    case RECORD_CONVERTING:
        return has_numbers ? g_strdup(_("Converting…")) : NULL;
    default:
        return has_numbers ? g_strdup(_("Starting…")) : NULL;
    }
}

/* Who else is told of the recording as it goes. */
typedef struct {
    void (*follow)(void *data, Recording *recording);
    void *data;
} Listener;

/* Without a terminal, a line tells when the pause and the recording begin, for scripts to await. */
static RecordStatus follow(Recording *recording, bool is_shared, Listener listener)
{
    RecordPhase shown = RECORD_DONE;
    bool is_resumed = false;
    for (int64_t due_us = 0;; g_usleep(POLL_US)) {
        RecordStatus status = recording_get_status(recording);
        if (listener.follow)
            listener.follow(listener.data, recording);
        if (status.phase == RECORD_DONE)
            return status;
        bool is_interrupted = terminal_take_interrupt();
        if (is_interrupted && status.phase == RECORD_CONVERTING)
            recording_cancel_conversion(recording);
        else if (is_interrupted)
            recording_stop(recording);
        if (status.phase == RECORD_PAUSED && !is_resumed && (is_resumed = terminal_take_key()))
            recording_resume(recording);
        if (status.phase == shown && g_get_monotonic_time() < due_us)
            continue;
        g_autofree char *text = describe(status, true);
        g_autofree char *plain = describe(status, false);
        if (!terminal_show_status(text, is_shared) && status.phase != shown && plain)
            cli_tell(plain);
        shown = status.phase;
        due_us = g_get_monotonic_time() + STATUS_US;
    }
}

static void tell_result(const RecordResult *result, RecordStatus status)
{
    if (result->remark)
        cli_tell(result->remark);
    if (result->left_running) {
        cli_tell(result->left_running);
        cli_tell(_("To go on recording such children, add --wait-for-children."));
    }
    if (result->older)
        cli_tell(result->older);
    if (result->path) {
        g_autofree char *name = g_filename_display_name(result->path);
        g_autofree char *message =
            g_strdup_printf(_("Recorded %s into “%s” (%s)."),
                            hl_format_weight(HL_UNIT_NANOSECONDS, status.time_ns).text, name,
                            hl_format_weight(HL_UNIT_BYTES, status.size).text);
        cli_tell(message);
    }
    if (result->privacy)
        cli_tell(result->privacy);
    else if (result->path && g_str_has_suffix(result->path, HL_SAVED_ENDING))
        cli_tell(_("It holds command lines, the paths of binaries and sources, and the sampled "
                   "functions’ names and machine code."));
}

/* The gravest problem becomes the error, and the others are told before it. */
static bool judge_result(const RecordResult *result, GError **error)
{
    const char *problems[] = {result->cut_short, result->failure};
    const GQuark domains[] = {G_IO_ERROR, CLI_COMMAND_ERROR};
    if (*error)
        g_strdelimit((*error)->message, "\n", ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
        if (problems[i] && *error)
            cli_tell(problems[i]);
        else if (problems[i])
            g_set_error_literal(error, domains[i], 0, problems[i]);
    }
    return !*error;
}

static bool record(const HlRegistry *registry, RecordOptions *options, Listener listener,
                   RecordResult *result, GError **error)
{
    options->hides_input = options->is_paused; /* or the command might take the key */
    bool is_shared = options->command && !options->hides_output;
    Recording *recording = recording_start(registry, options);
    RecordStatus status = follow(recording, is_shared, listener);
    terminal_restore();
    recording_finish(recording, result, error);
    tell_result(result, status);
    return judge_result(result, error);
}

#ifdef HL_HAVE_HTTP
static void tell_server(void *live, Recording *recording)
{
    serve_live_follow(live, recording);
}

/* `error` may hold how the recording went, which is the outcome of the whole command. */
static void serve_saved(ServeLive *live, const char *path, GError **error)
{
    terminal_take_interrupt();
    if (terminal_is_told_to_end() || !serve_live_take_saved(live, path, *error ? NULL : error))
        return;
    if (*error)
        cli_tell((*error)->message);
    cli_tell(_("Serving the trace. Ctrl+C ends that."));
    while (!terminal_take_interrupt())
        g_usleep(STATUS_US);
}

static bool record_and_serve(const HlRegistry *registry, RecordOptions *options, int port,
                             RecordResult *result, GError **error)
{
    ServeLive *live = serve_live_new(registry);
    Server *server = serve_start(live, port, error);
    if (server) {
        record(registry, options, (Listener){tell_server, live}, result, error);
        if (result->path)
            serve_saved(live, result->path, error);
        serve_stop(server);
    }
    serve_live_free(live);
    return !*error;
}
#endif

bool cli_run_record(const HlRegistry *registry, GStrv arguments, GError **error)
{
    g_auto(RecordOptions) options = {.adopts_orphans = true};
    RecordServing serving = {0};
    g_set_prgname("hotloupe-cli record");
    if (!cli_parse_record_flags(registry, &options, &serving, arguments, error))
        return false;
    terminal_catch_interrupts();
    g_auto(RecordResult) result = {0};
#ifdef HL_HAVE_HTTP
    if (serving.is_wanted)
        return record_and_serve(registry, &options, serving.port, &result, error);
#endif
    return record(registry, &options, (Listener){0}, &result, error);
}
