/* Drives wpr.exe, as Microsoft's "WPR Command-Line Options" describes it.
 *
 * wpr records the whole system, and goes on between its calls: `-start` returns at once, and
 * `-stop` merges what was recorded into one file. Its texts are translated, so only its exit codes
 * are read. */
#include "wpr.h"
#include "program.h"

#ifdef G_OS_WIN32
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <windows.h>

/* Keeps ours apart from any recording of the user's own. It must be the last parameter. */
#define INSTANCE "Hotloupe"
#define INSTANCE_WORDS "-instancename", INSTANCE, NULL

#define WPR_NOT_RUNNING 0xc5583000
#define WPR_ALREADY_RUNNING 0xc5583001
#define WPR_COLLECTOR_IN_USE 0xc5583014
#define WPR_NO_PRIVILEGE 0xc5585011
#define WPR_ACCESS_DENIED 0x80070005

#define STOP_BY_HAND "wpr -stop rescued.etl -skipPdbGen -instancename " INSTANCE
#define EXIT_STATUS_TAG UINT64_C(0x78654c48) /* "HLex" */

enum {
    INTERVALS_PER_SECOND = 10000000, /* it counts in 100 ns */
    MIN_INTERVAL = 1221,
    CTRL_C_US = 200000, /* for the console's Ctrl+C to reach us after it has ended the command */

    /* In the header of an ETL buffer, counted in words of 32 bits. */
    BUFFER_SIZE_WORD = 0,
    BUFFER_FILLED_WORD = 12,
};

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    char *wpr;
    char *command; /* its file */
    char *folder;  /* beside the trace, for what wpr writes meanwhile */
    bool is_recording;
    uint32_t code; /* of wpr's last call */

    Program *program;
    int64_t exited_us; /* when the command was first seen to have ended, or 0 */
    bool has_status;
    uint32_t status;
    int64_t next_census_us;
} Recorder;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recorder, wpr_destroy)

const char *wpr_describe_privacy(const HlRecordTarget *target, const HlOptions *options)
{
    return _("wpr’s own file holds the command lines and paths of all processes, and a "
             "description of this machine.");
}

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
    const char *name = self->target->command[0];
    self->command = strpbrk(name, "/\\") ? NULL : search_path(name);
    if (!self->command)
        self->command = find_program(self->target->working_folder, name);
    if (!self->command)
        return record_fail_without_command(error, self->target);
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
            error, STOP_BY_HAND,
            _("Another recording of Hotloupe’s still runs. Stop it there, or save it by hand:"));
    if (code == WPR_COLLECTOR_IN_USE)
        return record_fail(error, "logman query -ets",
                           _("Another tool is recording. Stop it; this lists what runs:"));
    return record_fail(error, NULL, _("wpr failed with 0x%08x: %.400s"), code, said);
}

/* Returns what wpr printed. */
static char *call(Recorder *self, const char *const *words, GError **error)
{
    g_autofree char *log = g_build_filename(self->folder, "wpr.txt", NULL);
    ProgramOptions options = {.output = log, .hides_input = true, .is_helper = true};
    g_autoptr(Program) wpr = program_start(self->wpr, words, &options, error);
    uint32_t code = 0;
    if (!wpr)
        return NULL;
    program_wait(wpr, -1, &code);
    self->code = code;
    g_autofree char *bytes = NULL;
    g_file_get_contents(log, &bytes, NULL, NULL);
    g_unlink(log);
    g_autofree char *said = g_strstrip(g_utf8_make_valid(bytes ? bytes : "", -1));
    g_strdelimit(said, "\r\t", ' ');
    return code == 0 || explain_refusal(code, said, error) ? g_steal_pointer(&said) : NULL;
}

static bool run(Recorder *self, const char *const *words, GError **error)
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
static bool check_rate(Recorder *self, int rate, GError **error)
{
    int wanted = INTERVALS_PER_SECOND / rate;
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

void *wpr_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                 GError **error)
{
    g_autoptr(Recorder) self = g_new(Recorder, 1);
    *self = (Recorder){target, path, search_path("wpr")};
    if (!self->wpr) {
        record_fail(error, "winget install Microsoft.WindowsADK",
                    _("Recording needs wpr.exe, which is missing. It is part of the Windows "
                      "Performance Toolkit:"));
        return NULL;
    }
    if (target->command && !find_command(self, error))
        return NULL;
    g_autofree char *folder = g_strconcat(path, "-XXXXXX", NULL);
    if (!g_mkdtemp(folder)) {
        record_fail_to_write(error, path, errno);
        return NULL;
    }
    self->folder = g_steal_pointer(&folder);
    self->program = target->pid ? program_watch(target->pid) : NULL;
    int rate = (int)hl_options_get_number(options, "rate"); /* 0 unless it is given */
    if (rate && !check_rate(self, rate, error))
        return NULL;
    /* A refusal should not have to wait for the key or the delay. */
    if (target->starts_early && !start(self, error))
        return NULL;
    cancel(self);
    return g_steal_pointer(&self);
}

bool wpr_launch(void *state, GError **error)
{
    Recorder *self = state;
    const HlRecordTarget *target = self->target;
    ProgramOptions streams = {target->working_folder, target->hides_output ? "NUL" : target->log,
                              target->hides_input};
    self->program = program_start(self->command, target->command, &streams, error);
    return self->program != NULL;
}

bool wpr_begin(void *state, GError **error)
{
    Recorder *self = state;
    return start(self, error) && (!self->command || self->program || wpr_launch(self, error));
}

bool wpr_has_ended(void *state)
{
    Recorder *self = state;
    if (!self->program || !program_wait(self->program, 0, &self->status))
        return false;
    if (!self->command)
        return true;
    /* A program may answer Ctrl+C with any status, so a failure counts only if no stop follows. */
    int64_t now_us = g_get_monotonic_time();
    self->exited_us = self->exited_us ? self->exited_us : now_us;
    if (self->status != 0 && now_us - self->exited_us < CTRL_C_US)
        return false;
    self->has_status = self->status != STATUS_CONTROL_C_EXIT;
    if (!self->target->waits_for_children)
        return true;
    if (now_us < self->next_census_us)
        return false;
    self->next_census_us = now_us + RECORD_CENSUS_US;
    return program_list_members(self->program, NULL) == 0;
}

int64_t wpr_measure(void *state)
{
    Recorder *self = state;
    int64_t size = 0;
    g_autoptr(GDir) folder = g_dir_open(self->folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(self->folder, name, NULL);
        GStatBuf file;
        size += g_stat(path, &file) == 0 ? file.st_size : 0;
    }
    return size;
}

/* docs/recording.md says where. A file without that padding stays as it is. */
static void store_exit_status(const char *path, uint32_t status)
{
    uint32_t header[BUFFER_FILLED_WORD + 1];
    uint64_t word = EXIT_STATUS_TAG << 32 | status;
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileIOStream) stream = g_file_open_readwrite(file, NULL, NULL);
    if (stream &&
        g_input_stream_read(g_io_stream_get_input_stream(G_IO_STREAM(stream)), header,
                            sizeof header, NULL, NULL) == sizeof header &&
        header[BUFFER_SIZE_WORD] >= header[BUFFER_FILLED_WORD] + sizeof word &&
        g_seekable_seek(G_SEEKABLE(stream), (goffset)(header[BUFFER_SIZE_WORD] - sizeof word),
                        G_SEEK_SET, NULL, NULL))
        g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(stream)), &word,
                                  sizeof word, NULL, NULL, NULL);
}

/* Making the PDBs of precompiled .NET code is known to fail, with 0x80010106, and a trace is of use
 * without them. Whatever happens, the recording is never cancelled after this. */
static bool stop(Recorder *self, GError **error)
{
    const char *title = "Recorded by Hotloupe";
    const char *const words[] = {"wpr", "-stop", self->path, title, INSTANCE_WORDS};
    const char *const without_pdbs[] = {"wpr", "-stop",       self->path,
                                        title, "-skipPdbGen", INSTANCE_WORDS};
    g_autoptr(GError) cause = NULL;
    self->is_recording = false;
    g_unlink(self->path);
    if (run(self, words, &cause) || run(self, without_pdbs, NULL))
        return true;
    /* The first call may have failed only after it had written the trace. */
    bool is_over = self->code == WPR_NOT_RUNNING;
    if (is_over && g_file_test(self->path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autofree char *folder = g_steal_pointer(&self->folder);
    if (!is_over)
        return record_fail(error, STOP_BY_HAND, "%s %s", cause->message,
                           _("The recording still runs. Save it by hand:"));
    if (g_rmdir(folder) == 0)
        return record_fail(error, NULL, "%s", cause->message);
    g_autofree char *advice = g_strdup_printf(
        _("The parts of the recording are kept in “%s”. Join them by hand:"), folder);
    return record_fail(error, "wpr -merge PART.etl … rescued.etl", "%s %s", cause->message, advice);
}

/* The program outlives the recording, because .NET names its methods as that stops. */
bool wpr_save(void *state, HlRecordOutcome *outcome, GError **error)
{
    Recorder *self = state;
    outcome->has_status = self->has_status;
    outcome->status = self->status;
    if (self->has_status && !self->target->waits_for_children) {
        program_list_members(self->program, outcome->left_running);
        program_let_go(self->program);
    }
    if (!stop(self, error))
        return false;
    if (self->has_status)
        store_exit_status(self->path, self->status);
    return true;
}

void wpr_destroy(void *state)
{
    Recorder *self = state;
    g_clear_pointer(&self->program, program_free);
    cancel(self);
    if (self->folder)
        g_rmdir(self->folder); /* unless wpr has failed, and left its parts there */
    g_free(self->folder);
    g_free(self->command);
    g_free(self->wpr);
    g_free(self);
}
#endif
