/* See runtimes.h. A command may be a script that starts any runtime, so each gets its variables.
 * perf's records then tell which have run. */
#define _GNU_SOURCE
#include "runtimes.h"
#include "attaching.h"
#include "dotnet-socket.h"
#include "java-list.h"
#include "java-loader.h"
#include "node-buffer.h"
#include "probe/link.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <hotloupe/keyed-table.h>
#include <hotloupe/runtimes.h>

enum {
    N_RUNTIMES = HL_RUNTIME_PYTHON + 1,
    RECORD_MMAP = 1,
    RECORD_EXIT = 4,
    RECORD_FORK = 7,
    RECORD_MMAP2 = 10,
    MMAP_NAME_AT = 32,
    MMAP2_NAME_AT = 64,
    MOST_MOVED = 200, /* by one command */
};

typedef enum {
    SETTING_PLAIN,
    SETTING_LIST,      /* of flags, in which the user's own come last, and so win */
    SETTING_IN_FOLDER, /* the value follows the folder's path */
} SettingKind;

typedef struct {
    HlRuntime runtime;
    const char *name;
    const char *value;
    SettingKind kind;
    bool is_detail; /* which the user is not told */
} Setting;

static const Setting settings[] = {
    {HL_RUNTIME_DOTNET, "DOTNET_PerfMapEnabled", "2"},
    {HL_RUNTIME_DOTNET, "DOTNET_PerfMapJitDumpPath", "", SETTING_IN_FOLDER, true},
    /* Or .NET 10 tries to copy a whole block of stubs, fails, and writes nothing more. */
    {HL_RUNTIME_DOTNET, "DOTNET_PerfMapStubGranularity", "2", .is_detail = true},
    {HL_RUNTIME_DOTNET, "DOTNET_EnableEventPipe", "1"},
    {HL_RUNTIME_DOTNET, "DOTNET_EventPipeConfig",
     DOTNET_PROVIDER ":" G_STRINGIFY(DOTNET_KEYWORDS) ":" G_STRINGIFY(DOTNET_LEVEL),
     .is_detail = true},
    {HL_RUNTIME_DOTNET, "DOTNET_EventPipeOutputPath", "/hotloupe-events-{pid}.nettrace",
     SETTING_IN_FOLDER, true},
    {HL_RUNTIME_DOTNET, "DOTNET_EventPipeOutputStreaming", "1", .is_detail = true},
    {HL_RUNTIME_DOTNET, "DOTNET_EventPipeRundown", "0", .is_detail = true},
    {HL_RUNTIME_DOTNET, "DOTNET_EventPipeCircularMB", "40", .is_detail = true}, /* in hex */
    /* None of these can keep a JVM from starting. The map is for one that our agent does not reach,
     * and -Xlog keeps it from printing that it could not write the map. */
    {HL_RUNTIME_JAVA, "JAVA_TOOL_OPTIONS",
     "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
     "-XX:+DebugNonSafepoints -XX:+DumpPerfMapAtExit -Xlog:codecache=off " JAVA_LOADER_FLAG,
     SETTING_LIST},
    /* Java 21 and later warn of our agent unless this is on the command line, as here it is. */
    {HL_RUNTIME_JAVA, "JDK_JAVA_OPTIONS", "-XX:+EnableDynamicAgentLoading", SETTING_LIST},
    {HL_RUNTIME_NODE, "NODE_OPTIONS",
     "--perf-prof --perf-basic-prof --interpreted-frames-native-stack", SETTING_LIST},
    {HL_RUNTIME_PYTHON, "PYTHONPERFSUPPORT", "1"},
};

/* In the command or its environment, these show that the user has asked for the files already. */
static const char *const own_signs[N_RUNTIMES] = {
    [HL_RUNTIME_DOTNET] = "^(DOTNET|COMPlus)_PerfMap(Enabled|JitDumpPath)=",
    [HL_RUNTIME_JAVA] = "DumpPerfMapAtExit|perf-?(jvmti|map)\\.so",
    [HL_RUNTIME_NODE] = "--perf[-_](basic[-_])?prof",
    [HL_RUNTIME_PYTHON] = "^PYTHON_?PERF_?(JIT_)?SUPPORT=|-X ?perf",
};

typedef struct {
    HlRowKey pid;
    uint32_t parent;
    uint32_t runtimes; /* a bit for each that it has loaded */
    char *dump;        /* its jitdump, or NULL */
} Process;

struct PerfRuntimes {
    const HlRecordTarget *target;
    char *folder;
    bool is_set_up[N_RUNTIMES];
    GStrv variables;
    GHashTable *processes;
    GPtrArray *files; /* to gather */
    PerfAttachment *attachment;
    JavaLoader *java_loader; /* or NULL */
    ProbeLink *probe;        /* of a process that runs already; or NULL */
};

static void process_clear(void *data)
{
    g_free(((Process *)data)->dump);
}

/* --- Before --- */

static void choose_variables(PerfRuntimes *self)
{
    g_auto(GStrv) environment = g_get_environ();
    for (const char *const *own = self->target->environment; own && *own; own++) {
        g_auto(GStrv) parts = g_strsplit(*own, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ? parts[1] : "", TRUE);
    }
    g_autofree char *command = g_strjoinv(" ", (char **)self->target->command);
    g_autofree char *variables = g_strjoinv("\n", environment);
    g_autofree char *all = g_strjoin("\n", command, variables, NULL);
    for (HlRuntime runtime = HL_RUNTIME_NONE + 1; runtime < (HlRuntime)N_RUNTIMES; runtime++)
        self->is_set_up[runtime] =
            !g_regex_match_simple(own_signs[runtime], all, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    bool has_folder = g_mkdir(self->folder, 0700) == 0;
    self->is_set_up[HL_RUNTIME_DOTNET] &= has_folder;
    g_autofree char *of_probes = g_build_filename(self->folder, PROBE_FILE, NULL);
    if (has_folder)
        self->variables = g_environ_setenv(NULL, PROBE_RECORDER_VARIABLE, of_probes, TRUE);
    bool has_own_events = g_regex_match_simple(
        "\\b(DOTNET|COMPlus)_(EnableEventPipe|EventPipe(Config|OutputPath))=", all, G_REGEX_RAW, 0);
    bool forbids_agents = strstr(all, "-XX:-EnableDynamicAgentLoading");

    for (const Setting *at = settings; at < settings + G_N_ELEMENTS(settings); at++) {
        const char *own = g_environ_getenv(environment, at->name);
        if (!self->is_set_up[at->runtime] || (own && at->kind != SETTING_LIST) ||
            (has_own_events && strstr(at->name, "EventPipe")) ||
            (forbids_agents && strstr(at->value, "AgentLoading")))
            continue;
        g_autofree char *value = at->kind == SETTING_IN_FOLDER
                                     ? g_strconcat(self->folder, at->value, NULL)
                                     : g_strjoin(" ", at->value, own, NULL);
        self->variables = g_environ_setenv(self->variables, at->name, value, TRUE);
    }
}

PerfRuntimes *perf_runtimes_new(const HlRecordTarget *target, const char *path)
{
    PerfRuntimes *self = g_new(PerfRuntimes, 1);
    *self = (PerfRuntimes){target, g_strconcat(path, HL_RUNTIMES_ENDING, NULL),
                           .processes = hl_keyed_table_new(process_clear),
                           .files = g_ptr_array_new_with_free_func(g_free)};
    if (target->command)
        choose_variables(self);
    if (self->is_set_up[HL_RUNTIME_JAVA])
        self->java_loader = java_loader_new();
    return self;
}

const char *const *perf_runtimes_get_variables(const PerfRuntimes *self)
{
    return (const char *const *)self->variables;
}

void perf_runtimes_serve(PerfRuntimes *self, const HostChild *perf)
{
    if (self->java_loader)
        java_loader_start(self->java_loader, perf);
}

void perf_runtimes_rescue(const PerfRuntimes *self, const HostChild *perf)
{
    if (!self->target->command)
        return;
    g_autoptr(GArray) all = host_list_descendants(perf, self->target->adopts_orphans);
    for (guint i = 0; i < all->len && !host_is_outside(); i++)
        node_buffer_rescue(g_array_index(all, HostProcess, i).pid);
}

void perf_runtimes_attach(PerfRuntimes *self)
{
    if (!self->target->pid)
        return;
    self->attachment = perf_attach(self->target->pid);
    self->probe = probe_link_new_to_process(self->target->pid);
    g_autofree char *path = g_build_filename(self->folder, PROBE_FILE, NULL);
    if (self->probe && g_mkdir_with_parents(self->folder, 0700) == 0)
        probe_link_copy_to(self->probe, path, NULL);
}

void perf_runtimes_detach(PerfRuntimes *self)
{
    g_clear_pointer(&self->probe, probe_link_free);
    if (self->attachment)
        perf_detach(g_steal_pointer(&self->attachment), self->files);
}

/* --- Meanwhile --- */

void perf_runtimes_note_record(void *data, uint32_t type, HlCursor body)
{
    PerfRuntimes *self = data;
    bool is_mapping = type == RECORD_MMAP || type == RECORD_MMAP2;
    size_t name_at = type == RECORD_MMAP ? MMAP_NAME_AT : MMAP2_NAME_AT;
    HlCursor ids = body;
    uint32_t pid = hl_cursor_u32(&ids);
    uint32_t parent = hl_cursor_u32(&ids);
    g_autofree char *path = is_mapping && body.left > name_at
                                ? g_strndup((const char *)body.at + name_at, body.left - name_at)
                                : NULL;
    HlRuntime runtime = path ? hl_runtime_find(path) : HL_RUNTIME_NONE;
    bool is_dump = path && *path == '/' && g_pattern_match_simple("*/jit-*.dump", path);
    bool has_parent = (type == RECORD_FORK || type == RECORD_EXIT) && parent != pid;
    if (!self->target->command || (!has_parent && !is_dump && runtime == HL_RUNTIME_NONE))
        return;
    Process *process = hl_keyed_table_ensure(self->processes, HL_ROW_KEY(pid), sizeof *process);
    process->runtimes |= runtime == HL_RUNTIME_NONE ? 0 : 1U << runtime;
    if (has_parent && (type == RECORD_FORK || process->parent == 0))
        process->parent = parent;
    if (is_dump && !process->dump)
        process->dump = g_steal_pointer(&path);
}

/* --- Afterwards --- */

/* Its own and those that it may have inherited, or none if it is not the command's. */
static uint32_t list_runtimes(const PerfRuntimes *self, const Process *process, int perf)
{
    uint32_t runtimes = 0;
    for (guint left = g_hash_table_size(self->processes); process && left > 0; left--) {
        runtimes |= process->runtimes;
        if (process->parent == (uint32_t)perf)
            return runtimes;
        process = hl_keyed_table_find(self->processes, HL_ROW_KEY(process->parent));
    }
    return self->target->is_system_wide ? 0 : runtimes;
}

/* V8 leaves its jitdump in the working folder, and beside it a log for each isolate. Returns
 * whether it is V8's. */
static bool add_files_of_v8(PerfRuntimes *self, const Process *process)
{
    g_autofree char *folder = g_path_get_dirname(process->dump);
    g_autofree char *pattern =
        g_strdup_printf("isolate-0x*-%u-v8.log", (unsigned)process->pid.numbers[0]);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    guint known = self->files->len;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(self->files, g_build_filename(folder, name, NULL));
    }
    if (self->files->len > known)
        g_ptr_array_add(self->files, g_strdup(process->dump));
    return self->files->len > known;
}

/* A JVM that is killed leaves its socket behind. */
static void add_files_of_jvm(PerfRuntimes *self, int pid)
{
    g_ptr_array_add(self->files, g_strdup_printf(JAVA_LIST_PATH, pid));
    g_autofree char *socket = g_strdup_printf("/tmp/" JAVA_SOCKET_PREFIX "%d", pid);
    if (!host_is_outside() && host_find_runtime(pid, &(bool){false}) != HL_RUNTIME_JAVA)
        g_unlink(socket);
}

/* NULL unless it lies in the command's working folder. */
static char *guess_dump(const PerfRuntimes *self, const Process *process)
{
    g_autofree char *name = g_strdup_printf("jit-%u.dump", (unsigned)process->pid.numbers[0]);
    g_autofree char *path = g_build_filename(
        self->target->working_folder ? self->target->working_folder : ".", name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_canonicalize_filename(path, NULL) : NULL;
}

static char *describe(const PerfRuntimes *self, uint32_t runtimes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (HlRuntime runtime = HL_RUNTIME_NONE + 1; runtime < (HlRuntime)N_RUNTIMES; runtime++) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (const Setting *at = settings; at < settings + G_N_ELEMENTS(settings); at++) {
            if (at->runtime == runtime && (runtimes & 1U << runtime) && !at->is_detail &&
                g_environ_getenv(self->variables, at->name))
                g_string_append_printf(list, at->kind == SETTING_LIST ? "%s%s=\"%s\"" : "%s%s=%s",
                                       list->len ? ", " : "", at->name, at->value);
        }
        if (list->len > 0)
            /* Translators: a runtime, such as Java, and environment variables */
            g_string_append_printf(g_string_append(text, text->len ? " " : ""),
                                   _("%s ran with %s."), hl_runtime_get_name(runtime), list->str);
    }
    return text->len > 0 ? g_strdup(text->str) : NULL;
}

/* perf can lose the mapping that shows a JVM. */
static void note_served_jvms(PerfRuntimes *self)
{
    const GArray *pids = java_loader_stop(self->java_loader);
    for (guint i = 0; i < pids->len; i++) {
        Process *process = hl_keyed_table_ensure(
            self->processes, HL_ROW_KEY(g_array_index(pids, int, i)), sizeof *process);
        process->runtimes |= 1U << HL_RUNTIME_JAVA;
    }
}

char *perf_runtimes_finish(PerfRuntimes *self, int perf)
{
    if (self->java_loader)
        note_served_jvms(self);
    uint32_t set_up = 0;
    for (HlRuntime runtime = HL_RUNTIME_NONE + 1; runtime < (HlRuntime)N_RUNTIMES; runtime++)
        set_up |= (uint32_t)self->is_set_up[runtime] << runtime;
    uint32_t all = 0;
    GHashTableIter processes;
    g_hash_table_iter_init(&processes, self->processes);
    for (void *data; g_hash_table_iter_next(&processes, NULL, &data);) {
        Process *process = data;
        uint32_t runtimes = list_runtimes(self, process, perf);
        if (!process->dump &&
            (runtimes || !self->target->is_system_wide)) /* perf can lose its mapping */
            process->dump = guess_dump(self, process);
        bool may_be_ours = runtimes || !self->target->is_system_wide;
        if (may_be_ours && self->is_set_up[HL_RUNTIME_NODE] && process->dump &&
            add_files_of_v8(self, process))
            runtimes |= 1U << HL_RUNTIME_NODE;
        all |= runtimes & set_up;
        g_autofree char *map =
            g_strdup_printf("/tmp/perf-%u.map", (unsigned)process->pid.numbers[0]);
        if (runtimes & set_up & 1U << HL_RUNTIME_JAVA)
            add_files_of_jvm(self, (int)process->pid.numbers[0]);
        if (runtimes && !(runtimes & ~set_up))
            g_ptr_array_add(self->files, g_steal_pointer(&map));
    }
    return describe(self, all);
}

/* By a program of the machine, since a Flatpak may only read the files. */
static void gather_files(const PerfRuntimes *self)
{
    for (guint next = 0; next < self->files->len;) {
        g_autoptr(GPtrArray) words = g_ptr_array_new_null_terminated(0, NULL, TRUE);
        g_ptr_array_add(words, (void *)"mv");
        for (; next < self->files->len && words->len < MOST_MOVED; next++) {
            GStatBuf status;
            if (g_lstat(self->files->pdata[next], &status) == 0 && S_ISREG(status.st_mode))
                g_ptr_array_add(words, self->files->pdata[next]);
        }
        g_ptr_array_add(words, self->folder);
        if (words->len > 2 && g_mkdir_with_parents(self->folder, 0700) == 0)
            g_free(host_run((const char *const *)words->pdata, &(int){0}, NULL));
    }
}

void perf_runtimes_free(PerfRuntimes *self)
{
    g_clear_pointer(&self->java_loader, java_loader_free);
    perf_runtimes_detach(self);
    gather_files(self);
    g_rmdir(self->folder); /* if it is empty */
    g_ptr_array_unref(self->files);
    g_hash_table_unref(self->processes);
    g_strfreev(self->variables);
    g_free(self->folder);
    g_free(self);
}
