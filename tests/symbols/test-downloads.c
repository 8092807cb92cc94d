/* Downloads, from a server that each test starts on loopback. The name of a file says how the
 * server treats it. */
#include "keyed-reader.h"

#include <hotloupe-host/analysis.h>

enum {
    PATIENCE_S = 30
};

typedef struct {
    GSocketListener *listener;
    GCancellable *stop;
    GThread *acceptor;
    GThreadPool *handlers;
    GPtrArray *servers;
    GMutex lock;
    GCond arrival;
    GString *log; /* the paths asked for, each followed by a space */
    int n_gathered;
} Server;

static void send_text(GOutputStream *output, const char *text)
{
    g_output_stream_write_all(output, text, strlen(text), NULL, NULL, NULL);
}

static void send_body(GOutputStream *output, const void *body, size_t size, size_t claimed)
{
    g_autofree char *head =
        g_strdup_printf("HTTP/1.1 200 OK\r\nContent-Length: %u\r\n\r\n", (guint)claimed);
    send_text(output, head);
    g_output_stream_write_all(output, body, size, NULL, NULL, NULL);
}

/* Holds each request back until four have come. */
static bool gather(Server *server)
{
    int64_t deadline = g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND;
    g_mutex_lock(&server->lock);
    server->n_gathered++;
    g_cond_broadcast(&server->arrival);
    while (server->n_gathered < 4 && g_cond_wait_until(&server->arrival, &server->lock, deadline))
        continue;
    bool is_complete = server->n_gathered >= 4;
    g_mutex_unlock(&server->lock);
    return is_complete;
}

static void reply(Server *server, const char *path, GOutputStream *output)
{
    static const char good[] = "A1=found.";
    size_t size = strlen(good);
    g_autoptr(GBytes) cabinet = make_cabinet(good);
    if (strstr(path, "/good") || (strstr(path, "/together") && gather(server)))
        send_body(output, good, size, size);
    else if (g_str_equal(path, "/s/buildid/db01/debuginfo"))
        send_body(output, "db01=linux.", 11, 11);
    else if (g_str_has_suffix(path, "/packed.pd_") || g_str_has_suffix(path, "/torn.pd_")) {
        size = g_bytes_get_size(cabinet) - (strstr(path, "torn") ? 4 : 0);
        send_body(output, g_bytes_get_data(cabinet, NULL), size, size);
    } else if (strstr(path, "/moved"))
        send_text(output, "HTTP/1.1 302 Found\r\nLocation: /good\r\nContent-Length: 0\r\n\r\n");
    else if (strstr(path, "/circle"))
        send_text(output, "HTTP/1.1 302 Found\r\nLocation: /circle\r\nConnection: close\r\n\r\n");
    else if (strstr(path, "/cut") || strstr(path, "/stall-late"))
        send_body(output, good, size, size + 1);
    else if (strstr(path, "/wrong"))
        send_body(output, "99=other.", size, size);
    else if (strstr(path, "/broken"))
        send_text(output, "HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n");
    else if (!strstr(path, "/stall"))
        send_text(output, "HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n");
}

static void handle(void *item, void *data)
{
    Server *server = data;
    g_autoptr(GIOStream) connection = item;
    g_autoptr(GDataInputStream) input =
        g_data_input_stream_new(g_io_stream_get_input_stream(connection));
    g_data_input_stream_set_newline_type(input, G_DATA_STREAM_NEWLINE_TYPE_CR_LF);
    g_autofree char *path = NULL;
    for (char *line; (line = g_data_input_stream_read_line(input, NULL, server->stop, NULL));
         g_free(line)) {
        if (g_str_has_prefix(line, "GET ")) {
            g_free(path);
            path = g_strndup(line + 4, strcspn(line + 4, " "));
        }
        if (*line || !path)
            continue;
        g_mutex_lock(&server->lock);
        g_string_append_printf(server->log, "%s ", path);
        g_mutex_unlock(&server->lock);
        reply(server, path, g_io_stream_get_output_stream(connection));
        if (strstr(path, "/cut") || strstr(path, "/circle"))
            g_io_stream_close(connection, NULL, NULL);
    }
}

static void *accept_connections(void *data)
{
    Server *server = data;
    for (GSocketConnection *connection;
         (connection = g_socket_listener_accept(server->listener, NULL, server->stop, NULL));)
        g_thread_pool_push(server->handlers, connection, NULL);
    return NULL;
}

static void start_server(Server *server, const void *unused)
{
    test_registry(); /* which keeps GLib's folder names from counting as leaks */
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    g_autoptr(GSocketAddress) bound = NULL;
    *server = (Server){.listener = g_socket_listener_new(),
                       .stop = g_cancellable_new(),
                       .servers = hl_servers_new(),
                       .log = g_string_new(NULL)};
    g_assert_true(g_socket_listener_add_address(server->listener, any, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, &bound, NULL));
    server->handlers = g_thread_pool_new(handle, server, -1, FALSE, NULL);
    server->acceptor = g_thread_new("server", accept_connections, server);
    g_autofree char *url = g_strdup_printf(
        "http://127.0.0.1:%u/s/", g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    g_assert_true(hl_servers_add(server->servers, HL_STORE_MICROSOFT, url, NULL));
    g_assert_true(hl_servers_add(server->servers, HL_STORE_DEBUGINFOD, url, NULL));
    g_unsetenv("HOTLOUPE_SYMBOL_TIMEOUT");
}

static void stop_server(Server *server, const void *unused)
{
    g_cancellable_cancel(server->stop);
    g_thread_join(server->acceptor);
    g_thread_pool_free(server->handlers, FALSE, TRUE);
    g_object_unref(server->listener);
    g_object_unref(server->stop);
    g_ptr_array_unref(server->servers);
    g_string_free(server->log, TRUE);
}

/* --- Helpers --- */

static HlSnapshot *take_snapshot(HlSymbolizer *symbolizer)
{
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    return hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
}

static HlSymbolizer *download(Server *server, const char *modules, const char *expected)
{
    HlSymbolizer *symbolizer = keyed_symbolizer_new(modules, NULL, NULL);
    g_string_truncate(server->log, 0);
    hl_symbolizer_run(symbolizer, NULL);
    g_assert_cmpstr(server->log->str, ==, "");
    g_autoptr(HlSnapshot) snapshot = take_snapshot(symbolizer);
    g_autoptr(GArray) ranked = hl_snapshot_rank_modules(snapshot);
    hl_symbolizer_queue_downloads(symbolizer, server->servers, ranked);
    hl_symbolizer_download(symbolizer, NULL);
    assert_run_names(symbolizer, expected);
    g_assert_false(hl_symbolizer_queue_downloads(symbolizer, server->servers, ranked));
    return symbolizer;
}

static int count_entries(const char *folder)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "hotloupe", folder, NULL);
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    int count = 0;
    while (listing && g_dir_read_name(listing))
        count++;
    return count;
}

/* --- Tests --- */

static void test_protocols_and_cache(Server *server, const void *unused)
{
    const char *modules =
        "C:\\obj\\good #1.pdb A1,moved.pdb A1,packed.pdb A1,/lib/libx.so db01,absent.pdb A1";
    hl_symbolizer_unref(download(server, modules, "found found found linux ?"));
    g_assert_nonnull(strstr(server->log->str, "/s/good%20%231.pdb/A1/good%20%231.pdb "));
    g_assert_nonnull(strstr(server->log->str, "/s/absent.pdb/A1/absent.pd_ "));
    g_assert_cmpint(count_entries("symbols"), ==, 3);
    g_assert_cmpint(count_entries("symbols/packed.pdb/A1"), ==, 1);

    g_autoptr(HlSymbolizer) again = download(server, modules, "found found found linux ?");
    g_assert_cmpstr(server->log->str, ==, "");
    g_autofree char *places = spell_places(again, 4);
    g_assert_nonnull(strstr(places, "not asked again"));
}

static void test_failures_leave_nothing(Server *server, const void *unused)
{
    static const char *const cases[][2] = {
        {"cut.pdb A1", "The download failed"},
        {"stall.pdb A1", "timed out"},
        {"stall-late.pdb A1", "timed out"},
        {"circle.pdb A1", "redirects"},
        {"broken.pdb A1", "503"},
        {"torn.pdb A1", "damaged or cut short"},
        {"wrong.pdb A1", "mismatch http://"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_setenv("HOTLOUPE_SYMBOL_TIMEOUT", g_str_has_prefix(cases[i][0], "stall") ? "1" : "30",
                 TRUE);
        g_autoptr(HlSymbolizer) symbolizer = download(server, cases[i][0], "?");
        g_autofree char *places = spell_places(symbolizer, 0);
        g_test_message("%s", places);
        g_assert_nonnull(strstr(places, cases[i][1]));
        g_assert_cmpint(count_entries("symbols") + count_entries("misses"), ==, 0);
    }
}

static void test_a_failing_server_is_left_alone(Server *server, const void *unused)
{
    g_autoptr(HlSymbolizer) symbolizer = download(
        server, "good A1,broken1 A1,broken2 A1,broken3 A1,broken4 A1,broken5 A1,broken6 A1",
        "? ? ? ? ? ? ?");
    g_autofree char *places = spell_places(symbolizer, 0);
    g_assert_nonnull(strstr(places, "kept failing"));
}

static void test_heaviest_first_and_in_parallel(Server *server, const void *unused)
{
    hl_symbolizer_unref(download(server,
                                 "good A1,together1 A1,together2 A1,together3 A1,together4 A1",
                                 "found found found found found"));
    g_assert_true(g_str_has_suffix(server->log->str, "/s/good/A1/good "));
}

static void test_hostile_names_are_not_asked_for(Server *server, const void *unused)
{
    hl_symbolizer_unref(
        download(server, ".. A1,good.pdb ../A1,good:stream A1,good?x A1", "? ? ? ?"));
    g_assert_cmpstr(server->log->str, ==, "");
}

static void wait_for_names(HlAnalysis *analysis, const char *expected)
{
    for (int64_t deadline = g_get_monotonic_time() + PATIENCE_S * G_TIME_SPAN_SECOND;;) {
        g_autofree char *names =
            spell_names(hl_snapshot_get_symbols(hl_analysis_get_snapshot(analysis)));
        if (g_str_equal(names, expected))
            return;
        g_assert_cmpint(g_get_monotonic_time(), <, deadline);
        if (!g_main_context_iteration(NULL, FALSE))
            g_usleep(1000);
    }
}

static void test_analysis_follows_the_filter(Server *server, const void *unused)
{
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("good0 A1,good1 A1,stall A1", NULL, NULL);
    g_autoptr(HlSnapshot) snapshot = take_snapshot(symbolizer);
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    hl_analysis_add_step(analysis, &(HlStep){sizeof(HlStep), HL_STEP_THREADS, .hides = true,
                                             .n_ids = 1, .ids = &(uint32_t){1}});
    /* Downloads could start at once, before the step has reached the snapshot. */
    hl_symbolizer_run(symbolizer, NULL);
    hl_analysis_load_symbols(analysis, symbolizer);
    hl_analysis_set_servers(analysis, server->servers);
    g_assert_false(hl_symbolizer_get_progress(symbolizer).is_downloading);
    wait_for_names(analysis, "found ? ?");
    g_mutex_lock(&server->lock);
    g_assert_null(strstr(server->log->str, "good1"));
    g_mutex_unlock(&server->lock);

    /* The stalled download holds up neither the filter nor the next download. */
    hl_analysis_travel(analysis, HL_HISTORY_FILTER, -1);
    wait_for_names(analysis, "found found ?");
    g_assert_true(hl_symbolizer_get_progress(symbolizer).is_downloading);

    g_clear_object(&analysis);
    while (hl_symbolizer_get_progress(symbolizer).is_downloading)
        g_usleep(1000);
    while (g_main_context_iteration(NULL, FALSE))
        continue;
    g_assert_cmpint(count_entries("symbols"), ==, 2);
}

#define ADD(name, function)                                                                        \
    g_test_add("/downloads/" name, Server, NULL, start_server, function, stop_server)

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    ADD("protocols-and-cache", test_protocols_and_cache);
    ADD("failures-leave-nothing", test_failures_leave_nothing);
    ADD("a-failing-server-is-left-alone", test_a_failing_server_is_left_alone);
    ADD("heaviest-first-and-in-parallel", test_heaviest_first_and_in_parallel);
    ADD("hostile-names-are-not-asked-for", test_hostile_names_are_not_asked_for);
    ADD("analysis-follows-the-filter", test_analysis_follows_the_filter);
    return g_test_run();
}
