/* See crash.h. Nothing is written until a crash, so a kill, a power cut or another running instance
 * leaves nothing that could be taken for one. */
#define _GNU_SOURCE /* dladdr(), sigaltstack() */

#include "base/crash.h"

#include "base/base.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <hotloupe-host/escape.h>
#include <hotloupe-host/plugins.h>
#include <signal.h>
#include <unistd.h>
#include <unwind.h>

#ifdef G_OS_WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

enum {
    MOST_FRAMES = 256,
    HANDLER_STACK_BYTES = 128 << 10,
    HANDLER_SECONDS = 5,
};

/* All text is made beforehand, since a handler cannot allocate. */
struct HlSuspect {
    HlSuspect *next;
    char *file;
    const void *module;
    char *record; /* NULL if it is bundled */
    char *message;
};

static HlSuspect *suspects;
static char *record_file; /* NULL unless crashes are watched for */
static _Thread_local const HlSuspect *marked;

/* --- The record --- */

static char *dup_record_file(void)
{
    return g_build_filename(g_get_user_data_dir(), "hotloupe", "plugin-crash.ini", NULL);
}

static void prepare_record(HlSuspect *suspect, const char *name)
{
    g_autofree char *uri = g_filename_to_uri(suspect->file, NULL, NULL);
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_key_file_set_string(record, "Crash", "file", uri ? uri : "");
    g_key_file_set_string(record, "Crash", "name", name);
    g_free(suspect->record);
    suspect->record = g_key_file_to_data(record, NULL, NULL);

    g_autofree char *sentence = g_strdup_printf(
        _("The plugin “%s” crashed. --safe-mode loads only the bundled plugins."), name);
    GString *message = g_string_new(NULL);
    hl_append_escaped(message, HL_FORMAT_TEXT, sentence);
    g_free(suspect->message);
    suspect->message = g_string_free(g_string_append_c(message, '\n'), FALSE);
}

char *hl_crash_recall(const char *file)
{
    g_autofree char *path = dup_record_file();
    g_autoptr(GKeyFile) record = g_key_file_new();
    if (!g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL))
        return NULL;
    g_autofree char *uri = g_filename_to_uri(file, NULL, NULL);
    g_autofree char *blamed = g_key_file_get_string(record, "Crash", "file", NULL);
    return g_strcmp0(uri, blamed) == 0 ? g_key_file_get_string(record, "Crash", "name", NULL)
                                       : NULL;
}

void hl_crash_forget(const char *file)
{
    g_autofree char *name = hl_crash_recall(file);
    g_autofree char *path = dup_record_file();
    if (name)
        g_remove(path);
}

/* --- Suspects --- */

static const void *find_module(const void *address)
{
#ifdef G_OS_WIN32
    MEMORY_BASIC_INFORMATION info;
    return VirtualQuery(address, &info, sizeof info) ? info.AllocationBase : NULL;
#else
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
#endif
}

HlSuspect *hl_suspect_new(const char *file, bool is_bundled)
{
    HlSuspect *suspect = g_new0(HlSuspect, 1);
    suspect->file = g_strdup(file);
    if (!is_bundled) {
        g_autofree char *name = g_filename_display_basename(file);
        g_autofree char *folder = record_file ? g_path_get_dirname(record_file) : NULL;
        prepare_record(suspect, name);
        if (folder)
            g_mkdir_with_parents(folder, 0700);
    }
    do
        suspect->next = g_atomic_pointer_get(&suspects);
    while (!g_atomic_pointer_compare_and_exchange(&suspects, suspect->next, suspect));
    return suspect;
}

void hl_suspect_identify(HlSuspect *suspect, const void *code, const char *name)
{
    if (name && suspect->record)
        prepare_record(suspect, name);
    g_atomic_pointer_set(&suspect->module, find_module(code));
}

/* --- At the crash --- */

typedef struct {
    const HlSuspect *found;
    int n_frames;
} Walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *data)
{
    Walk *walk = data;
    const void *module = find_module((const void *)_Unwind_GetIP(frame));
    for (const HlSuspect *suspect = suspects; suspect && module; suspect = suspect->next) {
        if (suspect->module == module) {
            walk->found = suspect;
            return _URC_END_OF_STACK;
        }
    }
    return ++walk->n_frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool write_text(int descriptor, const char *text)
{
    return descriptor >= 0 && write(descriptor, text, strlen(text)) >= 0;
}

static void write_record(const HlSuspect *suspect)
{
    int descriptor = g_open(record_file, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (write_text(descriptor, suspect->record))
        close(descriptor);
}

static void blame(void)
{
    /* The mark goes first, because walking a wrecked stack can end the process. */
    if (marked)
        write_record(marked);
    Walk walk = {marked, 0};
    _Unwind_Backtrace(visit_frame, &walk);
    if (walk.found && walk.found->record) {
        write_record(walk.found);
        write_text(STDERR_FILENO, walk.found->message);
    } else if (marked) {
        g_unlink(record_file);
    }
}

#ifdef G_OS_WIN32

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    blame();
    return EXCEPTION_CONTINUE_SEARCH;
}

static void on_abort(int number)
{
    hl_memory_explain_abort();
    blame();
}

static void prepare_thread(void)
{
    SetThreadStackGuarantee(&(ULONG){HANDLER_STACK_BYTES});
}

static void install_handlers(void)
{
    SetUnhandledExceptionFilter(on_exception);
    signal(SIGABRT, on_abort);
}

#else

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[NSIG];

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGABRT || number == SIGSEGV)
        hl_memory_explain_abort();
    sigaction(number, &earlier_actions[number], NULL);
    bool was_sent = info->si_code <= 0;
    if (!was_sent || info->si_pid == getpid()) {
        alarm(
            HANDLER_SECONDS); /* the walk needs the loader's lock, which another thread may hold */
        blame();
    }
    if (was_sent || number == SIGTRAP) /* a fault comes again by itself */
        raise(number);
}

static void free_handler_stack(void *memory)
{
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    g_free(memory);
}

/* After endless recursion, the thread's own stack has no room for the handler. */
static void prepare_thread(void)
{
    static GPrivate owned = G_PRIVATE_INIT(free_handler_stack);
    stack_t stack;
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = g_malloc(HANDLER_STACK_BYTES), .ss_size = HANDLER_STACK_BYTES};
    g_private_set(&owned, stack.ss_sp);
    sigaltstack(&stack, NULL);
}

static void install_handlers(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

#endif

void hl_plugins_watch_for_crashes(void)
{
    record_file = dup_record_file();
    install_handlers();
}

/* --- Marks --- */

const HlSuspect *hl_suspect_enter(const HlSuspect *suspect)
{
    static _Thread_local bool is_prepared;
    if (suspect && record_file && !is_prepared) {
        is_prepared = true;
        prepare_thread();
    }
    const HlSuspect *outer = marked;
    marked = suspect;
    return outer;
}

void hl_suspect_leave(const HlSuspect *const *outer)
{
    marked = *outer;
}
