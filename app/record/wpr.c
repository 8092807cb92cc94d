/* Drives wpr.exe, as Microsoft's "WPR Command-Line Options" describes it.
 *
 * wpr records the whole system, and goes on between its calls: `-start` returns at once, and
 * `-stop` merges what was recorded into one file. Its texts are translated, so only its exit codes
 * are read. */
#include "program.h"

#ifdef G_OS_WIN32
#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <windows.h>

/* Keeps ours apart from any recording of the user's own. It must be the last parameter. */
#define INSTANCE "Hotloupe"
#define INSTANCE_WORDS "-instancename", INSTANCE, NULL

#define WPR_ALREADY_RUNNING 0xc5583001
#define WPR_COLLECTOR_IN_USE 0xc5583014
#define WPR_NO_PRIVILEGE 0xc5585011
#define WPR_ACCESS_DENIED 0x80070005

enum {
    INTERVALS_PER_SECOND = 10000000, /* it counts in 100 ns */
    MIN_INTERVAL = 1221,
};

const char recorder_ending[] = ".etl";

struct Recorder {
    const RecordOptions *options;
    const char *path;
    char *wpr;
    char *command; /* its file */
    char *folder;  /* beside the trace, for what wpr writes meanwhile */
    bool is_recording;
    Program *program;
};

static char *find_program(const char *folder, const char *name)
{
    static const char *const endings[] = {".exe", ".com", "", ".bat", ".cmd"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *file = g_strconcat(name, endings[i], NULL);
        g_autofree char *path = g_canonicalize_filename(file, folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Never in the working folder, as Windows would: this runs as administrator. */
static char *search_path(const char *name)
{
    g_autofree char *list =
        g_strdup_printf("%s;%s\\System32", g_getenv("PATH") ? g_getenv("PATH") : "",
                        g_getenv("SystemRoot") ? g_getenv("SystemRoot") : "C:\\Windows");
    g_auto(GStrv) folders = g_strsplit(list, ";", -1);
    char *path = NULL;
    for (char **folder = folders; *folder && !path; folder++)
        path = g_path_is_absolute(*folder) ? find_program(*folder, name) : NULL;
    return path;
}

static bool find_command(Recorder *self, GError **error)
{
    const char *name = self->options->command[0];
    self->command = strpbrk(name, "/\\") ? NULL : search_path(name);
    if (!self->command)
        self->command = find_program(self->options->working_folder, name);
    if (!self->command)
        return record_fail_without_command(error, self->options);
    g_autofree char *lower = g_ascii_strdown(self->command, -1);
    g_autofree char *remedy = g_strconcat("cmd /c ", name, NULL);
    return !(g_str_has_suffix(lower, ".bat") || g_str_has_suffix(lower, ".cmd")) ||
           record_fail(error, remedy, _("A batch file needs a shell. Record this command:"));
}

static bool explain_refusal(uint32_t code, const char *said, GError **error)
{
    if (code == WPR_NO_PRIVILEGE || code == WPR_ACCESS_DENIED)
        return record_fail(error, NULL,
                           _("Windows lets only administrators record. Start Hotloupe or its "
                             "terminal with “Run as administrator”."));
    if (code == WPR_ALREADY_RUNNING)
        return record_fail(
            error, "wpr -cancel -instancename " INSTANCE,
            _("Another recording of Hotloupe’s still runs. Stop it, or discard it:"));
    if (code == WPR_COLLECTOR_IN_USE)
        return record_fail(error, "logman query -ets",
                           _("Another tool is recording. Stop it; this lists what runs:"));
    return record_fail(error, NULL, _("wpr failed with 0x%08x: %.400s"), code, said);
}

/* Returns what wpr printed. */
static char *call(const Recorder *self, const char *const *words, GError **error)
{
    g_autofree char *log = g_build_filename(self->folder, "wpr.txt", NULL);
    ProgramOptions options = {.output = log, .hides_input = true, .is_helper = true};
    g_autoptr(Program) wpr = program_start(self->wpr, words, &options, error);
    uint32_t code = 0;
    if (!wpr)
        return NULL;
    program_wait(wpr, -1, &code);
    g_autofree char *bytes = NULL;
    g_file_get_contents(log, &bytes, NULL, NULL);
    g_unlink(log);
    g_autofree char *said = g_strstrip(g_utf8_make_valid(bytes ? bytes : "", -1));
    g_strdelimit(said, "\r\t", ' ');
    return code == 0 || explain_refusal(code, said, error) ? g_steal_pointer(&said) : NULL;
}

static bool run(const Recorder *self, const char *const *words, GError **error)
{
    g_autofree char *said = call(self, words, error);
    return said != NULL;
}

/* The profile "CPU" has samples and context switches, each with stacks. "DotNET" names methods. */
static bool start(Recorder *self, GError **error)
{
    const char *const words[] = {"wpr",           "-start",     "CPU",
                                 "-start",        "DotNET",     "-filemode",
                                 "-recordtempto", self->folder, INSTANCE_WORDS};
    self->is_recording = run(self, words, error);
    return self->is_recording;
}

static void cancel(Recorder *self)
{
    if (self->is_recording)
        run(self, (const char *const[]){"wpr", "-cancel", INSTANCE_WORDS}, NULL);
    self->is_recording = false;
}

/* The rate is a setting of the whole system, so it is the user's to change. */
static bool check_rate(const Recorder *self, GError **error)
{
    int wanted = INTERVALS_PER_SECOND / self->options->rate;
    if (wanted < MIN_INTERVAL)
        return record_fail(error, NULL, _("Windows takes at most %d samples a second."),
                           INTERVALS_PER_SECOND / MIN_INTERVAL);
    /* "Current Profile Interval = 10000 [1.0000ms]" */
    g_autofree char *said = call(self, (const char *const[]){"wpr", "-profint", NULL}, error);
    const char *sign = said ? strrchr(said, '=') : NULL;
    g_autofree char *remedy = g_strdup_printf("wpr -setprofint %d", wanted);
    return said && ((sign && g_ascii_strtoll(sign + 1, NULL, 10) == wanted) ||
                    record_fail(error, remedy,
                                _("Windows has one sampling rate for the whole system, which “wpr "
                                  "-resetprofint” restores. Set it first:")));
}

Recorder *recorder_new(const RecordOptions *options, const char *path, GError **error)
{
    g_autoptr(Recorder) self = g_new(Recorder, 1);
    *self = (Recorder){options, path, search_path("wpr")};
    if (!self->wpr) {
        record_fail(error, "winget install Microsoft.WindowsADK",
                    _("Recording needs wpr.exe, which is missing. It is part of the Windows "
                      "Performance Toolkit:"));
        return NULL;
    }
    if (options->command && !find_command(self, error))
        return NULL;
    g_autofree char *folder = g_strconcat(path, ".part-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        record_fail_to_write(error, path, errno);
        return NULL;
    }
    self->folder = g_steal_pointer(&folder);
    self->program = options->pid ? program_watch(options->pid) : NULL;
    if (options->rate && !check_rate(self, error))
        return NULL;
    /* A refusal should not have to wait for the key or the delay. */
    if ((options->is_paused || options->delay_ns > 0) && !start(self, error))
        return NULL;
    cancel(self);
    return g_steal_pointer(&self);
}

bool recorder_launch(Recorder *recorder, GError **error)
{
    const RecordOptions *options = recorder->options;
    ProgramOptions streams = {options->working_folder, options->hides_output ? "NUL" : options->log,
                              options->hides_input};
    recorder->program =
        program_start(recorder->command, (const char *const *)options->command, &streams, error);
    return recorder->program != NULL;
}

bool recorder_begin(Recorder *recorder, GError **error)
{
    return start(recorder, error) &&
           (!recorder->command || recorder->program || recorder_launch(recorder, error));
}

bool recorder_has_ended(Recorder *recorder)
{
    return recorder->program && program_wait(recorder->program, 0, NULL);
}

int64_t recorder_measure(Recorder *recorder)
{
    int64_t size = 0;
    g_autoptr(GDir) folder = g_dir_open(recorder->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(recorder->folder, name, NULL);
        GStatBuf file;
        size += g_stat(path, &file) == 0 ? file.st_size : 0;
    }
    return size;
}

/* The program outlives the recording, because .NET names its methods as that stops. */
bool recorder_save(Recorder *recorder, char **warning, GError **error)
{
    uint32_t status = 0;
    if (recorder->command && program_wait(recorder->program, 0, &status) && status != 0 &&
        status != STATUS_CONTROL_C_EXIT)
        *warning = g_strdup_printf(_("The program ended with status %d."), (int)status);
    const char *const words[] = {"wpr", "-stop", recorder->path, "Recorded by Hotloupe",
                                 INSTANCE_WORDS};
    recorder->is_recording = !run(recorder, words, error);
    return !recorder->is_recording;
}

void recorder_free(Recorder *recorder)
{
    g_clear_pointer(&recorder->program, program_free);
    cancel(recorder);
    if (recorder->folder)
        g_rmdir(recorder->folder); /* unless wpr has failed, and left its parts there */
    g_free(recorder->folder);
    g_free(recorder->command);
    g_free(recorder->wpr);
    g_free(recorder);
}
#endif
