/* The command `serve`: listens on loopback, lets in only requests with the token, and has workers
 * answer them. The main loop never waits for a client or for an answer. */
#define _CRT_RAND_S /* for rand_s() */
#include "serve.h"

#include "../page/page.h"

#include <glib/gi18n.h>
#include <stdlib.h>

#ifndef G_OS_WIN32
#include <glib-unix.h>
#include <sys/random.h>
#endif

enum {
    MAX_TARGET_BYTES = 16 << 10,
    MAX_CONNECTIONS = 200,
    MAX_WORKERS = 16,
    MAX_NOTE_CHARACTERS = 500,
    MAX_NOTES = 20,
    SILENCE_S = 60,
    PATIENCE_MS = 500, /* between two looks at whether a client still waits */
};

struct Server {
    const Cli *cli;
    CliTraceSet *traces;
    ServeLive *live; /* in place of those two */
    GThread *thread; /* for that */
    GSocketService *service;
    guint16 port;
    char *token;
    GBytes *page;
    char *page_policy;
    SoupServer *http;
    GQueue clients; /* GSocket, not owned; the one that has gone longest without a request first */
    GThreadPool *workers;
    GPtrArray *requests; /* those that are not answered yet */
    bool is_stopping;
};

typedef struct {
    Server *server;
    SoupServerMessage *message;
    GSocket *socket;
    GUri *uri;
    GCancellable *cancellable;
    guint watch;
    bool is_finished; /* libsoup is done with the message */
    ServeAnswer answer;
} Request;

/* --- Answers --- */

static void send_answer(SoupServerMessage *message, ServeAnswer *answer)
{
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(message);
    soup_server_message_set_status(message, answer->status, NULL);
    soup_message_headers_replace(headers, "Content-Type", answer->type);
    soup_message_headers_replace(headers, "Cache-Control", "no-store");
    soup_message_headers_replace(headers, "Referrer-Policy", "no-referrer");
    soup_message_headers_replace(headers, "X-Content-Type-Options", "nosniff");
    if (!soup_message_headers_get_one(headers, "Content-Security-Policy"))
        soup_message_headers_replace(headers, "Content-Security-Policy", "default-src 'none'");
    if (answer->status == SOUP_STATUS_UNAUTHORIZED)
        soup_message_headers_replace(headers, "WWW-Authenticate", "Bearer");
    if (answer->status == SOUP_STATUS_METHOD_NOT_ALLOWED)
        soup_message_headers_replace(headers, "Allow", "GET, HEAD");
    if (answer->n_rows >= 0) {
        g_autofree char *count = g_strdup_printf("%" G_GINT64_FORMAT, answer->n_rows);
        soup_message_headers_replace(headers, "Hotloupe-Rows", count);
    }
    for (guint i = 0; answer->remarks && i < MIN(answer->remarks->len, MAX_NOTES); i++) {
        g_autofree char *note = g_utf8_make_valid(answer->remarks->pdata[i], -1);
        if (g_utf8_strlen(note, -1) > MAX_NOTE_CHARACTERS)
            *g_utf8_offset_to_pointer(note, MAX_NOTE_CHARACTERS) = '\0';
        g_autofree char *escaped = g_uri_escape_string(note, " ", FALSE);
        soup_message_headers_append(headers, "Hotloupe-Note", escaped);
    }
    soup_message_body_append_bytes(soup_server_message_get_response_body(message), answer->body);
    serve_answer_clear(answer);
}

static void refuse(SoupServerMessage *message, SoupStatus status, const char *reason)
{
    const char *accepted =
        soup_message_headers_get_list(soup_server_message_get_request_headers(message), "Accept");
    bool is_for_person = accepted && g_str_has_prefix(accepted, "text/html"); /* a browser's tab */
    ServeAnswer answer = is_for_person
                             ? (ServeAnswer){status, "text/plain; charset=utf-8",
                                             g_bytes_new(reason, strlen(reason)), .n_rows = -1}
                             : serve_refusal(status, reason);
    send_answer(message, &answer);
}

static gboolean finish_request(void *data)
{
    Request *request = data;
    g_source_remove(request->watch);
    g_signal_handlers_disconnect_by_data(request->message, request);
    if (!request->is_finished) {
        send_answer(request->message, &request->answer);
        soup_server_message_unpause(request->message);
    }
    g_ptr_array_remove_fast(request->server->requests, request);
    serve_answer_clear(&request->answer);
    g_object_unref(request->message);
    g_object_unref(request->socket);
    g_object_unref(request->cancellable);
    g_uri_unref(request->uri);
    g_free(request);
    return G_SOURCE_REMOVE;
}

static void work(void *data, void *unused)
{
    Request *request = data;
    Server *server = request->server;
    const char *query = g_uri_get_query(request->uri);
    const char *route = g_uri_get_path(request->uri) + strlen("/api/");
    g_autoptr(GError) error = NULL;
    if (g_cancellable_set_error_if_cancelled(request->cancellable, &error))
        request->answer = serve_refusal(SOUP_STATUS_SERVICE_UNAVAILABLE, error->message);
    else if (server->live)
        request->answer =
            serve_live_answer(server->live, route, query ? query : "", request->cancellable);
    else
        request->answer = serve_answer(
            (CliRequest){server->cli, server->traces, .cancellable = request->cancellable}, route,
            query ? query : "");
    g_idle_add_full(G_PRIORITY_DEFAULT, finish_request, request, NULL);
}

/* libsoup does not read from a client while its answer is pending, so it cannot tell. */
static gboolean check_client(void *data)
{
    Request *request = data;
    if (g_socket_is_closed(request->socket) ||
        (g_socket_condition_check(request->socket, G_IO_IN) &&
         g_socket_get_available_bytes(request->socket) <= 0))
        g_cancellable_cancel(request->cancellable);
    return G_SOURCE_CONTINUE;
}

static void on_finished(Request *request)
{
    request->is_finished = true;
    g_cancellable_cancel(request->cancellable);
}

/* --- Guards --- */

/* A tunnel may have another port at its other end, so only the name counts. */
static bool is_loopback_name(const char *host)
{
    return host && g_regex_match_simple("\\A(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]+)?\\z",
                                        host, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The time that comparing hashes takes tells nothing of the token. */
static bool is_token(const Server *server, const char *text)
{
    g_autofree char *given = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *wanted = g_compute_checksum_for_string(G_CHECKSUM_SHA256, server->token, -1);
    return g_str_equal(given, wanted);
}

static bool has_token(const Server *server, SoupServerMessage *message)
{
    static const char scheme[] = "Bearer ";
    GUri *uri = soup_server_message_get_uri(message);
    const char *header = soup_message_headers_get_one(
        soup_server_message_get_request_headers(message), "Authorization");
    if (header && g_ascii_strncasecmp(header, scheme, strlen(scheme)) == 0)
        return is_token(server, header + strlen(scheme));
    const char *query = g_uri_get_query(uri);
    return g_str_equal(g_uri_get_path(uri), "/") && query && g_str_has_prefix(query, "token=") &&
           is_token(server, query + strlen("token="));
}

static GSocket *get_socket(SoupServerMessage *message)
{
    return g_object_get_data(G_OBJECT(soup_server_message_get_remote_address(message)), "socket");
}

/* libsoup would read all of a body before it answered, and keep it. */
static void refuse_body(SoupServerMessage *message, void *unused)
{
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    if (!soup_message_headers_get_one(headers, "Transfer-Encoding") &&
        soup_message_headers_get_content_length(headers) == 0)
        return;
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
    ServeAnswer answer =
        serve_refusal(SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE, _("A request may have no body."));
    gsize size = 0;
    const char *body = g_bytes_get_data(answer.body, &size);
    g_autofree char *text =
        g_strdup_printf("HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %d\r\n"
                        "Connection: close\r\n\r\n%.*s",
                        answer.status, soup_status_get_phrase(answer.status), answer.type,
                        (int)size, (int)size, body);
    g_socket_send_with_blocking(get_socket(message), text, strlen(text), FALSE, NULL, NULL);
    g_socket_shutdown(get_socket(message), FALSE, TRUE, NULL);
    soup_server_message_set_status(message, answer.status, NULL);
    serve_answer_clear(&answer);
}

static void on_request_started(SoupServer *http, SoupServerMessage *message, void *unused)
{
    g_signal_connect(message, "got-headers", G_CALLBACK(refuse_body), NULL);
}

static bool admit(const Server *server, SoupServerMessage *message)
{
    const char *method = soup_server_message_get_method(message);
    g_autofree char *target = g_uri_to_string(soup_server_message_get_uri(message));
    g_autofree char *too_long = g_strdup_printf(
        _("The address is longer than %d KB, which is the limit."), MAX_TARGET_BYTES >> 10);
    if (!is_loopback_name(soup_message_headers_get_list(
            soup_server_message_get_request_headers(message), "Host")))
        refuse(message, SOUP_STATUS_FORBIDDEN, _("The host must be 127.0.0.1 or localhost."));
    else if (strlen(target) > MAX_TARGET_BYTES)
        refuse(message, SOUP_STATUS_REQUEST_URI_TOO_LONG, too_long);
    else if (!has_token(server, message))
        refuse(message, SOUP_STATUS_UNAUTHORIZED,
               _("The token is missing or wrong. Open the address that the server printed, or "
                 "send its token as “Authorization: Bearer TOKEN”."));
    else if (!g_str_equal(method, "GET") && !g_str_equal(method, "HEAD"))
        refuse(message, SOUP_STATUS_METHOD_NOT_ALLOWED, _("Only GET is served."));
    else
        return true;
    return false;
}

static void handle(SoupServer *http, SoupServerMessage *message, const char *decoded_path,
                   GHashTable *form, void *data)
{
    Server *server = data;
    if (!admit(server, message))
        return;
    GSocket *socket = get_socket(message);
    if (g_queue_remove(&server->clients, socket))
        g_queue_push_tail(&server->clients, socket);

    GUri *uri = soup_server_message_get_uri(message);
    if (g_str_equal(g_uri_get_path(uri), "/")) {
        soup_message_headers_replace(soup_server_message_get_response_headers(message),
                                     "Content-Security-Policy", server->page_policy);
        send_answer(message, &(ServeAnswer){SOUP_STATUS_OK, "text/html; charset=utf-8",
                                            g_bytes_ref(server->page), .n_rows = -1});
    } else if (g_str_has_prefix(g_uri_get_path(uri), "/api/") && !server->is_stopping) {
        Request *request = g_new(Request, 1);
        *request = (Request){server,
                             g_object_ref(message),
                             g_object_ref(socket),
                             g_uri_ref(uri),
                             g_cancellable_new(),
                             g_timeout_add(PATIENCE_MS, check_client, request)};
        g_signal_connect_swapped(message, "finished", G_CALLBACK(on_finished), request);
        soup_server_message_pause(message);
        g_ptr_array_add(server->requests, request);
        g_thread_pool_push(server->workers, request, NULL);
    } else {
        refuse(message, SOUP_STATUS_NOT_FOUND,
               _("There is no such route. /api/help lists the views."));
    }
}

/* --- Connections --- */

static void forget_client(void *data, GObject *socket)
{
    g_queue_remove(&((Server *)data)->clients, socket);
}

static GSocket *take_oldest_client(Server *server)
{
    GSocket *socket = g_queue_pop_head(&server->clients);
    g_object_weak_unref(G_OBJECT(socket), forget_client, server);
    return socket;
}

/* Silent clients must not use up the descriptors that others need. */
static gboolean on_incoming(Server *server, GSocketConnection *connection)
{
    GSocket *socket = g_socket_connection_get_socket(connection);
    g_autoptr(GSocketAddress) local = g_socket_get_local_address(socket, NULL);
    g_autoptr(GSocketAddress) remote = g_socket_get_remote_address(socket, NULL);
    if (!local || !remote)
        return TRUE;
    if (server->clients.length >= MAX_CONNECTIONS)
        g_socket_shutdown(take_oldest_client(server), TRUE, TRUE, NULL);
    g_queue_push_tail(&server->clients, socket);
    g_object_weak_ref(G_OBJECT(socket), forget_client, server);
    g_socket_set_timeout(socket, SILENCE_S);
    g_object_set_data(G_OBJECT(remote), "socket", socket);
    soup_server_accept_iostream(server->http, G_IO_STREAM(connection), local, remote, NULL);
    return TRUE;
}

/* Returns the port, or 0. */
static guint16 listen_on_loopback(GSocketService *service, int port, GError **error)
{
    if (port < 0 || port > G_MAXUINT16)
        return cli_fail_usage(error, _("--port takes a number from 0 to 65535."));
    g_autoptr(GSocketAddress) address = g_inet_socket_address_new_from_string("127.0.0.1", port);
    g_autoptr(GSocketAddress) bound = NULL;
    g_socket_listener_set_backlog(G_SOCKET_LISTENER(service), MAX_CONNECTIONS);
    if (g_socket_listener_add_address(G_SOCKET_LISTENER(service), address, G_SOCKET_TYPE_STREAM,
                                      G_SOCKET_PROTOCOL_TCP, NULL, &bound, error))
        return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound));
    g_prefix_error(error, _("Cannot listen on port %d: "), port);
    return 0;
}

/* GLib's random numbers are not made for secrets. */
static char *make_token(void)
{
    unsigned words[4];
#ifdef G_OS_WIN32
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (rand_s(&words[i]) != 0)
            return NULL;
    }
#else
    if (getentropy(words, sizeof words) != 0)
        return NULL;
#endif
    return g_strdup_printf("%08x%08x%08x%08x", words[0], words[1], words[2], words[3]);
}

/* --- Life --- */

static void server_free(Server *server)
{
    g_clear_pointer(&server->traces, cli_trace_set_free);
    g_object_unref(server->service);
    g_free(server->token);
    g_clear_pointer(&server->page, g_bytes_unref);
    g_free(server->page_policy);
    g_free(server);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

static Server *server_new(int port, GError **error)
{
    g_autoptr(Server) server = g_new0(Server, 1);
    server->service = g_socket_service_new();
    server->token = make_token();
    if (!server->token) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            _("The system gave no random numbers for the token."));
        return NULL;
    }
    server->port = listen_on_loopback(server->service, port, error);
    return server->port ? g_steal_pointer(&server) : NULL;
}

static bool announce(const Server *server, GError **error)
{
    g_autoptr(GString) address = g_string_new(NULL);
    g_string_printf(address, "http://127.0.0.1:%u/?token=%s\n", server->port, server->token);
    return cli_print(address, error);
}

static gboolean stop(void *data)
{
    Server *server = data;
    server->is_stopping = true;
    for (guint i = 0; i < server->requests->len; i++)
        g_cancellable_cancel(((Request *)server->requests->pdata[i])->cancellable);
    return G_SOURCE_REMOVE;
}

static void *run(void *data)
{
    Server *server = data;
    g_autoptr(SoupServer) http = server->http = soup_server_new(NULL, NULL);
    g_autoptr(GPtrArray) requests = server->requests = g_ptr_array_new();
    server->workers = g_thread_pool_new(work, NULL, MAX_WORKERS, FALSE, NULL);
    soup_server_add_handler(http, NULL, handle, server, NULL);
    g_signal_connect(http, "request-started", G_CALLBACK(on_request_started), NULL);
    g_signal_connect_swapped(server->service, "incoming", G_CALLBACK(on_incoming), server);
    while (!server->is_stopping || requests->len > 0)
        g_main_context_iteration(NULL, TRUE);

    g_thread_pool_free(server->workers, FALSE, TRUE);
    while (server->clients.length > 0)
        take_oldest_client(server);
    return NULL;
}

bool cli_run_serve(const Cli *cli, GError **error)
{
    /* A port that is taken is told before the trace is read. */
    g_autoptr(Server) server = server_new(cli->port, error);
    bool is_folder = g_file_test(cli->operands[0], G_FILE_TEST_IS_DIR);
    if (!server || !(server->traces = cli_trace_set_new(cli, error)) ||
        (!is_folder && !cli_trace_set_pin(server->traces, error)))
        return false;
    server->cli = cli;
    g_autofree char *name = g_filename_display_basename(cli->operands[0]);
    server->page =
        page_make(is_folder ? PAGE_OF_FOLDER : PAGE_OF_TRACE, name, NULL, &server->page_policy);
#ifndef G_OS_WIN32
    /* A second signal ends the process at once. */
    g_unix_signal_add(SIGINT, stop, server);
    g_unix_signal_add(SIGTERM, stop, server);
#endif
    if (!announce(server, error))
        return false;
    run(server);
    return true;
}

Server *serve_start(ServeLive *live, int port, GError **error)
{
    g_autoptr(Server) server = server_new(port, error);
    if (!server || !announce(server, error))
        return NULL;
    server->live = live;
    server->page = page_make(PAGE_OF_RECORDING, _("Recording"), NULL, &server->page_policy);
    server->thread = g_thread_new("server", run, server);
    return g_steal_pointer(&server);
}

void serve_stop(Server *server)
{
    g_idle_add_full(G_PRIORITY_DEFAULT, stop, server, NULL);
    g_thread_join(server->thread);
    server_free(server);
}
