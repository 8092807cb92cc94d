/* See program.h. GLib can start neither a suspended process nor one without a console. */
#include "program.h"

#ifdef G_OS_WIN32
#include <glib/gi18n-lib.h>
#include <windows.h>

#include <tlhelp32.h>

struct Program {
    HANDLE process;
    HANDLE job; /* or NULL */
};

/* By the rules of CommandLineToArgvW(), where backslashes count only before a quote. */
static void append_word(GString *line, const char *word)
{
    bool is_plain = *word && !strpbrk(word, " \t\n\v\"");
    g_string_append(line, line->len ? " " : "");
    g_string_append(line, is_plain ? word : "\"");
    for (const char *at = word; !is_plain; at++) {
        size_t n_backslashes = strspn(at, "\\");
        at += n_backslashes;
        if (*at == '"' || !*at)
            n_backslashes = 2 * n_backslashes + (*at == '"');
        while (n_backslashes--)
            g_string_append_c(line, '\\');
        g_string_append_c(line, *at ? *at : '"');
        if (!*at)
            break;
    }
}

static wchar_t *widen(const char *text)
{
    return text ? g_utf8_to_utf16(text, -1, NULL, NULL, NULL) : NULL;
}

/* A handle for the child to inherit: of the file, or without one, a copy of our own stream. */
static HANDLE open_stream(const char *path, DWORD own)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE copy = NULL;
    if (!path && DuplicateHandle(GetCurrentProcess(), GetStdHandle(own), GetCurrentProcess(), &copy,
                                 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    g_autofree wchar_t *name = widen(path ? path : "NUL");
    return CreateFileW(name, own == STD_INPUT_HANDLE ? GENERIC_READ : FILE_APPEND_DATA,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherited,
                       OPEN_ALWAYS, 0, NULL);
}

/* Each variable ends in a zero, and so does the whole. */
static GArray *pack_environment(const char *const *variables)
{
    GArray *block = g_array_new(TRUE, FALSE, sizeof(wchar_t));
    for (; variables && *variables; variables++) {
        g_autofree wchar_t *wide = widen(*variables);
        if (wide)
            g_array_append_vals(block, wide, (guint)wcslen(wide) + 1);
    }
    return block;
}

Program *program_start(const char *path, const char *const *words, const ProgramOptions *options,
                       GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *const *word = words; *word; word++)
        append_word(line, *word);
    g_autofree wchar_t *wide_path = widen(path);
    g_autofree wchar_t *wide_line = widen(line->str);
    g_autofree wchar_t *folder = widen(options->folder);
    STARTUPINFOW startup = {
        sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = open_stream(options->hides_input ? "NUL" : NULL, STD_INPUT_HANDLE),
        .hStdOutput = open_stream(options->output, STD_OUTPUT_HANDLE),
        .hStdError = open_stream(options->output, STD_ERROR_HANDLE),
    };
    bool needs_no_console = options->is_helper || (options->output && !GetConsoleWindow());
    g_autoptr(GArray) environment = pack_environment(options->environment);
    PROCESS_INFORMATION started;
    BOOL has_started = CreateProcessW(
        wide_path, wide_line, NULL, NULL, TRUE,
        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | (needs_no_console ? CREATE_NO_WINDOW : 0),
        environment->len ? environment->data : NULL, folder, &startup, &started);
    DWORD code = GetLastError();
    CloseHandle(startup.hStdInput);
    CloseHandle(startup.hStdOutput);
    CloseHandle(startup.hStdError);
    if (!has_started) {
        g_autofree char *cause = g_win32_error_message((int)code);
        record_fail(error, NULL, _("Cannot start “%s”: %s"), path, cause);
        return NULL;
    }

    Program program = {started.hProcess, CreateJobObjectW(NULL, NULL)};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(program.job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(program.job, program.process);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return g_memdup2(&program, sizeof program);
}

Program *program_watch(int pid)
{
    Program program = {OpenProcess(SYNCHRONIZE, FALSE, (DWORD)pid)};
    return program.process ? g_memdup2(&program, sizeof program) : NULL;
}

bool program_wait(Program *program, int64_t limit_us, uint32_t *status)
{
    DWORD code = 0;
    if (WaitForSingleObject(program->process, limit_us < 0 ? INFINITE : (DWORD)(limit_us / 1000)))
        return false;
    if (status && GetExitCodeProcess(program->process, &code))
        *status = code;
    return true;
}

/* A console's host is in the job of the program that needed it, and ends by itself. */
static bool is_member(const Program *program, const PROCESSENTRY32W *process)
{
    HANDLE handle =
        OpenProcess(PROCESS_QUERY_INFORMATION | SYNCHRONIZE, FALSE, process->th32ProcessID);
    BOOL is_in_job = FALSE;
    if (!handle)
        return false;
    bool is_alive = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
    IsProcessInJob(handle, program->job, &is_in_job);
    CloseHandle(handle);
    return is_alive && is_in_job && lstrcmpiW(process->szExeFile, L"conhost.exe") != 0;
}

/* Without an owner it takes all processes. */
static guint list_processes(const Program *owner, HlProcessList *list)
{
    guint count = 0;
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = {sizeof entry};
    for (BOOL has_more = Process32FirstW(snapshot, &entry); has_more;
         has_more = Process32NextW(snapshot, &entry)) {
        if (owner && !is_member(owner, &entry))
            continue;
        g_autofree char *name = g_utf16_to_utf8(entry.szExeFile, -1, NULL, NULL, NULL);
        if (list)
            hl_process_list_add(list, (int)entry.th32ProcessID, name ? name : "?", NULL, true);
        count++;
    }
    CloseHandle(snapshot);
    return count;
}

bool program_list_all(HlProcessList *list, GError **error)
{
    list_processes(NULL, list);
    return true;
}

guint program_list_members(Program *program, HlProcessList *list)
{
    return program->job ? list_processes(program, list) : 0;
}

void program_let_go(Program *program)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION none = {0};
    SetInformationJobObject(program->job, JobObjectExtendedLimitInformation, &none, sizeof none);
    CloseHandle(g_steal_pointer(&program->job));
}

typedef struct {
    DWORD pid;
    bool has_windows;
} Closing;

static BOOL CALLBACK close_window(HWND window, LPARAM data)
{
    Closing *closing = (Closing *)data;
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    if (owner == closing->pid && IsWindowVisible(window) && window != GetConsoleWindow())
        closing->has_windows |= PostMessageW(window, WM_CLOSE, 0, 0);
    return TRUE;
}

void program_free(Program *program)
{
    if (program->job) {
        Closing closing = {GetProcessId(program->process)};
        if (!program_wait(program, 0, NULL))
            EnumWindows(close_window, (LPARAM)&closing);
        program_wait(program, closing.has_windows ? RECORD_GRACE_US : 0, NULL);
        TerminateJobObject(program->job, 1);
        program_wait(program, RECORD_GRACE_US, NULL);
        CloseHandle(program->job);
    }
    CloseHandle(program->process);
    g_free(program);
}
#endif
