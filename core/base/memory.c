/* See hotloupe-host/memory.h. */
#include "base/base.h"

#include <errno.h>
#include <hotloupe-host/memory.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 48 << 20 /* never touched, and freed so that there is room to tell the user */
};

static struct {
    char *last_words;
    GSourceFunc tell;
    void *data;
    GThread *main_thread;
    void *reserve;
} watch;

static G_NORETURN void give_up(void)
{
    static int is_said;
    if (g_atomic_int_compare_and_exchange(&is_said, false, true)) {
        G_GNUC_UNUSED gssize written =
            write(STDERR_FILENO, watch.last_words, strlen(watch.last_words));
        _Exit(EXIT_FAILURE);
    }
    for (;;)
        g_usleep(G_MAXLONG);
}

/* With no room even for a message, GLib aborts at once, or tries until its stack overflows. It may
 * hold a lock then. */
void hl_memory_explain_abort(void)
{
    if (watch.last_words && errno == ENOMEM)
        give_up();
}

static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                           void *data)
{
    if (!strstr(message, "failed to allocate") && !g_str_has_prefix(message, "creating thread")) {
        g_log_default_handler(domain, level, message, NULL);
        return;
    }
    void *reserve = g_atomic_pointer_exchange(&watch.reserve, NULL);
    if (!reserve || g_thread_self() == watch.main_thread)
        give_up();
    g_free(reserve);
    g_idle_add(watch.tell, watch.data);
    for (;;)
        g_usleep(G_MAXLONG);
}

void hl_watch_memory(const char *last_words, GSourceFunc tell, void *data)
{
    if (watch.last_words)
        return;
    watch.last_words = g_strconcat(last_words, "\n", NULL);
    watch.tell = tell;
    watch.data = data;
    watch.main_thread = g_thread_self();
    watch.reserve = tell ? g_try_malloc(RESERVE_BYTES) : NULL;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
}
