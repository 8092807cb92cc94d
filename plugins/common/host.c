/* Starts programs on the machine: directly, or from a Flatpak through its session helper. The
 * helper is called without flatpak-spawn, which keeps the process's id to itself. */
#define _GNU_SOURCE
#include "host.h"

#include <fcntl.h>
#include <gio/gunixfdlist.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/wait.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#define HELPER "org.freedesktop.Flatpak"
#define HELPER_PATH "/org/freedesktop/Flatpak/Development"
#define HELPER_INTERFACE "org.freedesktop.Flatpak.Development"

enum {
    HELPER_WATCHES_BUS = 1 << 1, /* and interrupts the program when this process is gone */
    MAX_FDS = 7,
};

struct HostChild {
    int pid;
    char *family;
    int companion;
    bool has_ended;
    int status;

    /* In a Flatpak. */
    GDBusConnection *bus;
    GMainContext *context;
    guint subscription;
};

bool host_is_outside(void)
{
    return g_file_test("/.flatpak-info", G_FILE_TEST_EXISTS);
}

static void on_exited(GDBusConnection *bus, const char *sender, const char *path,
                      const char *interface, const char *name, GVariant *values, void *data)
{
    HostChild *child = data;
    guint32 pid = 0;
    guint32 status = 0;
    g_variant_get(values, "(uu)", &pid, &status);
    if ((int)pid == child->pid) {
        child->has_ended = true;
        child->status = (int)status;
    }
}

static bool ask_for_permission(GError **error)
{
    g_autofree char *remedy = g_strconcat("flatpak override --user --talk-name=" HELPER " ",
                                          g_getenv("FLATPAK_ID"), NULL);
    return record_fail(
        error, remedy,
        _("The recorder runs outside the sandbox, where Hotloupe may not start programs. To "
          "allow that, run this and start Hotloupe again:"));
}

static bool spawn_outside(HostChild *child, const char *const *words, const char *folder,
                          const char *const *variables, const int *fds, int n_fds, GError **error)
{
    child->bus = g_bus_get_sync(G_BUS_TYPE_SESSION, NULL, NULL);
    if (!child->bus)
        return record_fail(
            error, "dbus-run-session flatpak run …",
            _("The sandbox reaches the recorder through the session bus, and there is none. "
              "Start one:"));
    child->context = g_main_context_new();
    g_main_context_push_thread_default(child->context);
    child->subscription = g_dbus_connection_signal_subscribe(child->bus, HELPER, HELPER_INTERFACE,
                                                             "HostCommandExited", HELPER_PATH, NULL,
                                                             0, on_exited, child, NULL);
    g_main_context_pop_thread_default(child->context);

    g_autoptr(GUnixFDList) list = g_unix_fd_list_new();
    g_autoptr(GVariantBuilder) places = g_variant_builder_new(G_VARIANT_TYPE("a{uh}"));
    for (int i = 0; i < n_fds; i++) {
        int handle = g_unix_fd_list_append(list, fds[i], error);
        if (handle < 0)
            return false;
        g_variant_builder_add(places, "{uh}", i, handle);
    }
    g_autoptr(GVariantBuilder) environment = g_variant_builder_new(G_VARIANT_TYPE("a{ss}"));
    for (; variables && *variables; variables++) {
        g_autofree char *valid = g_utf8_make_valid(*variables, -1);
        g_auto(GStrv) parts = g_strsplit(valid, "=", 2);
        g_variant_builder_add(environment, "{ss}", parts[0], parts[1]);
    }
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GError) cause = NULL;
    g_autoptr(GVariant) reply = g_dbus_connection_call_with_unix_fd_list_sync(
        child->bus, HELPER, HELPER_PATH, HELPER_INTERFACE, "HostCommand",
        g_variant_new("(^ay^aaya{uh}a{ss}u)", folder ? folder : here, words, places, environment,
                      HELPER_WATCHES_BUS),
        G_VARIANT_TYPE("(u)"), 0, -1, list, NULL, NULL, &cause);
    if (reply) {
        g_variant_get(reply, "(u)", &child->pid);
        return true;
    }
    if (g_error_matches(cause, G_DBUS_ERROR, G_DBUS_ERROR_SERVICE_UNKNOWN))
        return ask_for_permission(error);
    bool is_missing = g_error_matches(cause, G_DBUS_ERROR, G_DBUS_ERROR_FILE_NOT_FOUND);
    g_dbus_error_strip_remote_error(cause);
    g_set_error_literal(error, G_SPAWN_ERROR,
                        is_missing ? G_SPAWN_ERROR_NOENT : G_SPAWN_ERROR_FAILED, cause->message);
    return false;
}

/* In a session of its own, the terminal's Ctrl+C reaches it only through us, and its descendants
 * can be found after their parents have gone. */
static void set_up_child(void *unused)
{
    setsid();
    signal(SIGPIPE, SIG_DFL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

HostChild *host_spawn(const char *const *words, const char *folder, const char *const *variables,
                      const int *fds, int n_fds, GError **error)
{
    static const int places[MAX_FDS] = {0, 1, 2, 3, 4, 5, 6};
    g_autoptr(HostChild) child = g_new0(HostChild, 1);
    child->family = g_uuid_string_random();
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), HOST_FAMILY_VARIABLE, child->family, TRUE);
    for (const char *const *variable = variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    bool has_started = host_is_outside()
                           ? spawn_outside(child, words, folder, variables, fds, n_fds, error)
                           : g_spawn_async_with_pipes_and_fds(
                                 folder, words, (const char *const *)environment,
                                 G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_up_child,
                                 NULL, fds[0], fds[1], fds[2], fds + 3, places + 3,
                                 (gsize)n_fds - 3, &child->pid, NULL, NULL, NULL, error);
    return has_started ? g_steal_pointer(&child) : NULL;
}

int host_child_get_pid(const HostChild *child)
{
    return child->pid;
}

const char *host_child_get_family(const HostChild *child)
{
    return child->family;
}

void host_child_set_companion(HostChild *child, const HostChild *companion)
{
    child->companion = companion->pid;
}

int host_child_get_companion(const HostChild *child)
{
    return child->companion;
}

bool host_child_has_ended(HostChild *child, int *status)
{
    if (child->bus) {
        while (g_main_context_iteration(child->context, FALSE))
            continue;
        child->has_ended |= g_dbus_connection_is_closed(child->bus);
    } else if (!child->has_ended) {
        child->has_ended = waitpid(child->pid, &child->status, WNOHANG) != 0;
    }
    if (status)
        *status = child->status;
    return child->has_ended;
}

void host_child_signal(HostChild *child, int number)
{
    if (host_child_has_ended(child, NULL))
        return;
    if (child->bus)
        g_dbus_connection_call(
            child->bus, HELPER, HELPER_PATH, HELPER_INTERFACE, "HostCommandSignal",
            g_variant_new("(uub)", child->pid, number, FALSE), NULL, 0, -1, NULL, NULL, NULL);
    else
        kill(child->pid, number);
}

void host_child_free(HostChild *child)
{
    if (child->bus) {
        g_dbus_connection_signal_unsubscribe(child->bus, child->subscription);
        g_main_context_unref(child->context);
        g_object_unref(child->bus);
    }
    g_free(child->family);
    g_free(child);
}

char *host_run(const char *const *words, int *status, GError **error)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
        return NULL;
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    g_autoptr(HostChild) child =
        host_spawn(words, "/", NULL, (int[]){nothing, ends[1], ends[1]}, 3, error);
    close(nothing);
    close(ends[1]);

    g_autoptr(GString) text = g_string_new(NULL);
    char piece[4096];
    for (ssize_t n;
         child && ((n = read(ends[0], piece, sizeof piece)) > 0 || (n && errno == EINTR));)
        g_string_append_len(text, piece, MAX(n, 0));
    close(ends[0]);
    while (child && !host_child_has_ended(child, status))
        g_usleep(1000);
    return child ? g_utf8_make_valid(text->str, (gssize)text->len) : NULL;
}
