/* The command `record`: its flags, and what it says while the recording runs. */
#include "record.h"
#include "cli.h"
#include "terminal.h"

#include <glib/gi18n.h>
#include <hotloupe-host/query.h>
#include <hotloupe-host/saved.h>
#include <hotloupe/format.h>

enum {
    POLL_US = 20000,
    STATUS_US = 200000,
};

static gboolean take_time(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    bool is_delay = g_str_equal(flag, "--delay");
    int64_t *time_ns = is_delay ? &options->delay_ns : &options->duration_ns;
    return (hl_parse_time(value, time_ns) && *time_ns >= (is_delay ? 0 : 1)) ||
           cli_fail_usage(error,
                          _("--%s takes a time with its unit, such as 1.5s or 200ms, not “%s”."),
                          flag + 2, value);
}

static gboolean take_number(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    bool is_rate = g_str_equal(flag, "--rate");
    int most = is_rate ? RECORD_MAX_RATE : RECORD_MAX_STACK_KB;
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, 1, most, &number, NULL))
        return cli_fail_usage(error, _("%s takes a number from 1 to %d, not “%s”."), flag, most,
                              value);
    *(is_rate ? &options->rate : &options->stack_kb) = (int)number;
    return TRUE;
}

static gboolean take_stacks(const char *flag, const char *value, void *data, GError **error)
{
    bool is_dwarf = g_str_equal(value, "dwarf");
    ((RecordOptions *)data)->stacks = is_dwarf ? RECORD_STACKS_DWARF : RECORD_STACKS_FRAME_POINTERS;
    return is_dwarf || g_str_equal(value, "frame-pointers") ||
           cli_fail_usage(error, _("--stacks takes dwarf or frame-pointers, not “%s”."), value);
}

static gboolean take_switch(const char *flag, const char *value, void *data, GError **error)
{
    RecordOptions *options = data;
    options->is_paused |= g_str_equal(flag, "--paused");
    options->has_waits |= g_str_equal(flag, "--waits");
    options->is_system_wide |= g_str_equal(flag, "--system");
    options->hides_output |= g_str_equal(flag, "--hide-output");
    options->waits_for_children |= g_str_equal(flag, "--wait-for-children");
    return TRUE;
}

static bool parse_flags(RecordOptions *options, GStrv *words, GError **error)
{
    const GOptionArg callback = G_OPTION_ARG_CALLBACK;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         _("The file to write (default: a .hotloupe file named after the program and the time)"),
         _("FILE")},
        {"rate", 0, 0, callback, take_number, _("Samples a second (default: 1000)"), "N"},
        {"delay", 0, 0, callback, take_time, _("Begin after this time, such as 1.5s or 200ms"),
         _("TIME")},
        {"duration", 0, 0, callback, take_time, _("Stop after recording for this time"), _("TIME")},
        {"paused", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch, _("Begin when a key is pressed"),
         NULL},
        {"stacks", 0, 0, callback, take_stacks,
         _("On Linux: dwarf (default), or frame-pointers for a small file"), _("KIND")},
        {"stack-size", 0, 0, callback, take_number,
         _("For dwarf: how much of each stack is copied (default: 16)"), "KB"},
        {"waits", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch,
         _("Record where threads wait too"), NULL},
        {"system", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch, _("Record the whole system"),
         NULL},
        {"wait-for-children", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch,
         _("Go on until all that the command started has ended"), NULL},
        {"hide-output", 0, G_OPTION_FLAG_NO_ARG, callback, take_switch,
         _("Discard what the command prints"), NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(_("[PID | -- COMMAND…]"));
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    g_option_group_add_entries(group, entries);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, _("Records a command, a process or the whole system"));
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, words, &cause) ||
           cli_fail_usage(error, "%s", cause->message);
}

static bool parse(RecordOptions *options, GStrv arguments, GError **error)
{
    g_auto(GStrv) words = g_new0(char *, g_strv_length(arguments) + 1);
    size_t count = 0;
    for (; arguments[count] && !g_str_equal(arguments[count], "--"); count++)
        words[count] = g_strdup(arguments[count]);
    if (arguments[count] && arguments[count + 1])
        options->command = g_strdupv(arguments + count + 1);
    if (!parse_flags(options, &words, error))
        return false;

    gint64 pid = 0;
    if (words[1] && !g_ascii_string_to_signed(words[1], 10, 1, G_MAXINT32, &pid, NULL))
        return cli_fail_usage(
            error, _("“%s” is no process id. A command comes after --, as in: record -- %s"),
            words[1], words[1]);
    options->pid = (int)pid;
    if (pid ? words[2] || options->command : !options->command && !options->is_system_wide)
        return cli_fail_usage(
            error, _("“record” takes one process id, or -- and a command, or --system."));
    if (options->waits_for_children && !options->command)
        return cli_fail_usage(error, _("--wait-for-children needs a command."));
    if (options->output && (!*options->output || g_str_equal(options->output, "-")))
        return cli_fail_usage(error, _("“record” writes to a file, so -o needs a name."));
    return true;
}

static char *describe(RecordStatus status, bool has_numbers)
{
    g_autofree char *clock = record_spell_clock(status);
    switch (status.phase) {
    case RECORD_PAUSED:
        return g_strdup(_("Paused. Press any key to record."));
    case RECORD_DELAYED:
        return has_numbers ? g_strdup_printf(_("Recording begins in %s"), clock) : NULL;
    case RECORD_RUNNING:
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

/* Without a terminal, a line tells when the pause and the recording begin, for scripts to await. */
static RecordStatus follow(Recording *recording, bool is_shared)
{
    RecordPhase shown = RECORD_DONE;
    bool is_resumed = false;
    for (int64_t due_us = 0;; g_usleep(POLL_US)) {
        RecordStatus status = recording_get_status(recording);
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
        cli_tell(hl_save_get_warning());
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

bool cli_run_record(const HlRegistry *registry, GStrv arguments, GError **error)
{
    g_auto(RecordOptions) options = {.adopts_orphans = true};
    g_set_prgname("hotloupe-cli record");
    if (!parse(&options, arguments, error))
        return false;
    options.hides_input = options.is_paused; /* or the command might take the key */
    bool is_shared = options.command && !options.hides_output;

    terminal_catch_interrupts();
    Recording *recording = recording_start(registry, &options);
    RecordStatus status = follow(recording, is_shared);
    terminal_restore();
    g_auto(RecordResult) result = {0};
    recording_finish(recording, &result, error);
    tell_result(&result, status);
    return judge_result(&result, error);
}
