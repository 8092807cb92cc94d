/* See http.h. libsoup does the work. */
#include "symbols/http.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/servers.h>

#ifdef HL_HAVE_HTTP
#include <libsoup/soup.h>

enum {
    PIECE = 256 << 10,
};

/* Some symbol servers answer only what looks like Microsoft's client. */
#define USER_AGENT "Microsoft-Symbol-Server/10.0.0.0 Hotloupe/" HL_VERSION

bool hl_servers_are_supported(void)
{
    return true;
}

static bool copy_body(GInputStream *body, uint32_t limit_mb, GOutputStream *output,
                      GCancellable *cancellable, GError **error)
{
    g_autofree uint8_t *piece = g_malloc(PIECE);
    for (uint64_t size = 0; size <= (uint64_t)limit_mb << 20;) {
        gssize got = g_input_stream_read(body, piece, PIECE, cancellable, error);
        if (got <= 0)
            return got == 0;
        if (!g_output_stream_write_all(output, piece, (gsize)got, NULL, NULL, error))
            return false;
        size += (uint64_t)got;
    }
    g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                limit_mb < 1024 ? _("It is larger than %d MB, which is the limit.")
                                : _("It is larger than %d GB, which is the limit."),
                (int)(limit_mb < 1024 ? limit_mb : limit_mb >> 10));
    return false;
}

static bool get(SoupSession *session, SoupMessage *message, uint32_t limit_mb,
                GOutputStream *output, GCancellable *cancellable, GError **error)
{
    g_autoptr(GInputStream) body = soup_session_send(session, message, cancellable, error);
    if (!body)
        return false;
    SoupStatus status = soup_message_get_status(message);
    bool is_whole =
        status == SOUP_STATUS_OK && copy_body(body, limit_mb, output, cancellable, error);
    if (status != SOUP_STATUS_OK)
        g_set_error(error, G_IO_ERROR,
                    status == SOUP_STATUS_NOT_FOUND || status == SOUP_STATUS_GONE ||
                            status == SOUP_STATUS_FORBIDDEN
                        ? G_IO_ERROR_NOT_FOUND
                        : G_IO_ERROR_FAILED,
                    _("The server answered “%u %s”."), status, soup_status_get_phrase(status));

    /* An ordinary close would wait for the rest of the body. */
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_cancellable_cancel(cancelled);
    g_input_stream_close(body, cancelled, NULL);
    return is_whole;
}

bool hl_http_get(const char *url, guint timeout_s, uint32_t limit_mb, GOutputStream *output,
                 GCancellable *cancellable, GError **error)
{
    g_autoptr(SoupMessage) message = soup_message_new("GET", url);
    if (!message) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                            _("The address is not valid."));
        return false;
    }
    /* A session leaves sources in its thread's main context, which must not be the window's. */
    g_autoptr(GMainContext) context = g_main_context_new();
    g_main_context_push_thread_default(context);
    SoupSession *session =
        soup_session_new_with_options("timeout", timeout_s, "user-agent", USER_AGENT, NULL);
    bool is_whole = get(session, message, limit_mb, output, cancellable, error);
    soup_session_abort(session);
    g_clear_object(&message);
    g_object_unref(session);
    while (g_main_context_iteration(context, FALSE))
        continue;
    g_main_context_pop_thread_default(context);
    return is_whole;
}

#else

bool hl_servers_are_supported(void)
{
    return false;
}

bool hl_http_get(const char *url, guint timeout_s, uint32_t limit_mb, GOutputStream *output,
                 GCancellable *cancellable, GError **error)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                        _("This build of Hotloupe cannot download: it was made without libsoup."));
    return false;
}

#endif
