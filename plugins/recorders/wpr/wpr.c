/* Drives wpr.exe, as Microsoft's "WPR Command-Line Options" describes it.
 *
 * wpr records the whole system, and goes on between its calls: `-start` returns at once, and
 * `-stop` merges what was recorded into one file. Its texts are translated, so only its exit codes
 * are read. */
#include "wpr.h"
#include "probe/link.h"
#include "program.h"
#include "settings.h"

#ifdef G_OS_WIN32
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <hotloupe/runtimes.h>
#include <windows.h>

#define EXIT_STATUS_TAG UINT64_C(0x78654c48) /* "HLex" */

enum {
    CTRL_C_US = 200000, /* for the console's Ctrl+C to reach us after it has ended the command */

    /* In the header of an ETL buffer, counted in words of 32 bits. */
    BUFFER_SIZE_WORD = 0,
    BUFFER_FILLED_WORD = 12,
};

typedef struct {
    const HlRecordTarget *target;
    const char *path;
    Tool tool;
    Settings settings;
    bool traces_heap; /* in place of time */
    bool traces_io;
    bool traces_pages;
    int rate;      /* or 0 to keep the system's */
    char *command; /* its file */
    char *folder;  /* beside the trace, for what wpr writes meanwhile */
    bool is_recording;

    char *of_probes;  /* the folder for their files */
    ProbeLink *probe; /* of a process that runs already; or NULL */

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

/* Each profile has stacks. "CPU" has samples and context switches, and "DotNET" names methods. */
static bool start(Recorder *self, GError **error)
{
    const struct {
        const char *name;
        bool is_wanted;
    } profiles[] = {
        {"CPU", !self->traces_heap},
        {"Heap", self->traces_heap},
        {"DotNET", true},
        {"DiskIO", self->traces_io},
        {"FileIO", self->traces_io},
        {"Network", self->traces_io},
        {"VirtualAllocation", self->traces_pages},
    };
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "wpr");
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        if (profiles[i].is_wanted)
            g_strv_builder_add_many(builder, "-start", profiles[i].name, NULL);
    }
    g_strv_builder_add_many(builder, "-filemode", "-recordtempto", self->folder, INSTANCE_WORDS);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    self->is_recording = tool_run(&self->tool, (const char *const *)words, error);
    return self->is_recording;
}

static void cancel(Recorder *self)
{
    if (self->is_recording)
        tool_run(&self->tool, (const char *const[]){"wpr", "-cancel", INSTANCE_WORDS}, NULL);
    self->is_recording = false;
}

/* `wishes` has the target, the path, and what to record. */
static void *create(const Recorder *wishes, GError **error)
{
    const HlRecordTarget *target = wishes->target;
    const char *path = wishes->path;
    g_autoptr(Recorder) self = g_memdup2(wishes, sizeof *wishes);
    self->tool.path = search_path("wpr");
    if (!self->tool.path) {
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
    self->tool.log = g_strconcat(self->folder, ".txt", NULL);
    self->of_probes = g_strconcat(path, HL_RUNTIMES_ENDING, NULL);
    self->program = target->pid ? program_watch(target->pid) : NULL;
    /* A refusal should not have to wait for the key or the delay. */
    if (target->starts_early && !start(self, error))
        return NULL;
    cancel(self);
    return g_steal_pointer(&self);
}

void *wpr_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                 GError **error)
{
    return create(&(Recorder){target, path, .traces_io = hl_options_get_switch(options, "io"),
                              .traces_pages = hl_options_get_switch(options, "virtual-memory"),
                              .rate = (int)hl_options_get_number(options, "rate")},
                  error);
}

void *wpr_create_for_heap(const HlRecordTarget *target, const HlOptions *options, const char *path,
                          GError **error)
{
    if (!target->command) {
        record_fail(error, "hotloupe-cli record --virtual-memory --system",
                    _("Windows traces the heap only of a command that Hotloupe starts. Of programs "
                      "that run already, you can record the pages:"));
        return NULL;
    }
    return create(&(Recorder){target, path, .traces_heap = true,
                              .traces_pages = hl_options_get_switch(options, "virtual-memory")},
                  error);
}

static bool prepare_heap(Recorder *self, GError **error)
{
    return !self->traces_heap ||
           settings_trace_heap(&self->settings, &self->tool, self->command, error);
}

static char *name_probe_file(const Recorder *self)
{
    g_mkdir(self->of_probes, 0700);
    return g_build_filename(self->of_probes, PROBE_FILE, NULL);
}

bool wpr_launch(void *state, GError **error)
{
    Recorder *self = state;
    const HlRecordTarget *target = self->target;
    if (!prepare_heap(self, error))
        return false;
    g_autofree char *of_probe = name_probe_file(self);
    g_auto(GStrv) variables =
        g_environ_setenv(g_get_environ(), PROBE_RECORDER_VARIABLE, of_probe, TRUE);
    ProgramOptions streams = {target->working_folder, target->hides_output ? "NUL" : target->log,
                              target->hides_input, false, (const char *const *)variables};
    self->program = program_start(self->command, target->command, &streams, error);
    return self->program != NULL;
}

bool wpr_begin(void *state, GError **error)
{
    Recorder *self = state;
    if (!prepare_heap(self, error) ||
        (self->rate && !settings_remember_rate(&self->settings, &self->tool, error)))
        return false;
    self->probe = self->target->pid ? probe_link_new_to_process(self->target->pid) : NULL;
    g_autofree char *of_probe = self->probe ? name_probe_file(self) : NULL;
    if (self->probe)
        probe_link_copy_to(self->probe, of_probe, NULL);
    return start(self, error) &&
           (!self->rate || settings_set_rate(&self->settings, &self->tool, self->rate, error)) &&
           (!self->command || self->program || wpr_launch(self, error));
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
    if (tool_run(&self->tool, words, &cause) || tool_run(&self->tool, without_pdbs, NULL))
        return true;
    /* The first call may have failed only after it had written the trace. */
    bool is_over = self->tool.code == WPR_NOT_RUNNING;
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
    g_clear_pointer(&self->probe, probe_link_free);
    if (!stop(self, error))
        return false;
    outcome->remark = settings_restore(&self->settings, &self->tool);
    if (self->has_status)
        store_exit_status(self->path, self->status);
    return true;
}

void wpr_destroy(void *state)
{
    Recorder *self = state;
    g_clear_pointer(&self->program, program_free);
    cancel(self);
    g_autofree char *remark = settings_restore(&self->settings, &self->tool);
    if (remark)
        g_printerr("%s\n", remark);
    if (self->folder)
        g_rmdir(self->folder); /* unless wpr has failed, and left its parts there */
    g_clear_pointer(&self->probe, probe_link_free);
    if (self->of_probes)
        g_rmdir(self->of_probes); /* if it is empty */
    g_free(self->of_probes);
    g_free(self->folder);
    g_free(self->command);
    g_free(self->tool.path);
    g_free(self->tool.log);
    g_free(self);
}
#endif
