/* The command `mcp`: the Model Context Protocol on standard input and output, which is JSON-RPC
 * with one message a line. Workers run the tools, so that a call can be cancelled.
 *
 * Since the revision 2026-07-28, each request states its revision. A client of an earlier one
 * starts with `initialize`, and states none afterwards. The server keeps no state for either. */
#include "mcp.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#ifdef G_OS_WIN32
#include <fcntl.h>
#include <io.h>
#endif

#define REVISION "2026-07-28"
#define META_PREFIX "io.modelcontextprotocol/"
#define IDENTITY "{\"name\":\"hotloupe\",\"title\":\"Hotloupe\",\"version\":\"" HL_VERSION "\"}"

static const char *const handshake_revisions[] = {"2025-11-25", "2025-06-18", "2024-11-05", NULL};

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    UNSUPPORTED_REVISION = -32022,
};

enum {
    MAX_MESSAGE_BYTES = 1 << 20,
    MAX_WORKERS = 4,
};

typedef struct {
    const Cli *cli;
    CliTraceSet *traces;
    GThreadPool *workers;
    GMutex lock; /* of the rest */
    FILE *output;
    GPtrArray *calls; /* Message, of those that are not answered yet */
} Server;

typedef struct {
    bool is_json_rpc;
    bool is_response;
    bool has_id;
    char *id; /* as JSON; NULL unless it is a string or a number */
    char *method;
    char *revision;
    bool has_capabilities;

    /* The parameters of one method or another. */
    char *wanted_revision;
    char *cancelled_id;
    char *tool;
    bool has_bad_arguments;
    GPtrArray *arguments;
    GCancellable *cancellable;
} Message;

static void message_free(Message *message)
{
    g_free(message->id);
    g_free(message->method);
    g_free(message->revision);
    g_free(message->wanted_revision);
    g_free(message->cancelled_id);
    g_free(message->tool);
    g_ptr_array_unref(message->arguments);
    g_object_unref(message->cancellable);
    g_free(message);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* --- Reading --- */

static void read_string(HlJson *json, char **text)
{
    const char *read = hl_json_read_string(json);
    g_free(*text);
    *text = read ? g_utf8_make_valid(read, -1) : NULL;
}

static void read_id(HlJson *json, char **id)
{
    HlJsonType type = hl_json_peek(json);
    const char *text = hl_json_read_text(json);
    g_clear_pointer(id, g_free);
    if (text && type == HL_JSON_NUMBER) {
        *id = g_strdup(text);
    } else if (text && type == HL_JSON_STRING) {
        GString *quoted = g_string_new(NULL);
        hl_append_escaped(quoted, HL_FORMAT_JSON, text);
        *id = g_string_free(quoted, FALSE);
    }
}

static void read_meta(HlJson *json, Message *message)
{
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, META_PREFIX "protocolVersion"))
            read_string(json, &message->revision);
        else if (g_str_equal(key, META_PREFIX "clientCapabilities"))
            message->has_capabilities = hl_json_peek(json) == HL_JSON_OBJECT;
    }
}

static void read_params(HlJson *json, Message *message)
{
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "protocolVersion")) {
            read_string(json, &message->wanted_revision);
        } else if (g_str_equal(key, "requestId")) {
            read_id(json, &message->cancelled_id);
        } else if (g_str_equal(key, "name")) {
            read_string(json, &message->tool);
        } else if (g_str_equal(key, "arguments")) {
            HlJsonType type = hl_json_peek(json);
            message->has_bad_arguments = type != HL_JSON_OBJECT && type != HL_JSON_NULL;
            mcp_read_arguments(json, message->arguments);
        } else if (g_str_equal(key, "_meta") && hl_json_enter_object(json)) {
            read_meta(json, message);
        }
    }
}

static Message *parse_message(const GString *line, GError **error)
{
    Message *message = g_new0(Message, 1);
    message->arguments = cli_parameters_new();
    message->cancellable = g_cancellable_new();
    g_autoptr(GBytes) bytes = g_bytes_new_static(line->str, line->len);
    g_autoptr(HlSource) source = hl_source_new_for_bytes("", bytes, NULL);
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    bool is_object = hl_json_enter_object(json);
    for (const char *key; is_object && (key = hl_json_next_key(json));) {
        message->is_response |= g_str_equal(key, "result") || g_str_equal(key, "error");
        message->has_id |= g_str_equal(key, "id");
        if (g_str_equal(key, "jsonrpc"))
            message->is_json_rpc = g_strcmp0(hl_json_read_string(json), "2.0") == 0;
        else if (g_str_equal(key, "id"))
            read_id(json, &message->id);
        else if (g_str_equal(key, "method"))
            read_string(json, &message->method);
        else if (g_str_equal(key, "params") && hl_json_enter_object(json))
            read_params(json, message);
    }
    if (!hl_json_finish(json, error))
        g_clear_pointer(&message->id, g_free);
    return message;
}

/* Of a line that is too long, it keeps one byte more than the limit. */
static bool read_line(GString *line)
{
    g_string_truncate(line, 0);
    int byte = 0;
    while ((byte = getchar()) != EOF && byte != '\n') {
        if (line->len <= MAX_MESSAGE_BYTES)
            g_string_append_c(line, (char)byte);
    }
    return byte != EOF || line->len > 0;
}

/* --- Writing --- */

static void send_line(Server *server, const GString *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    fwrite(text->str, 1, text->len, server->output);
    fputc('\n', server->output);
    fflush(server->output);
}

static GString *start_response(const Message *message)
{
    GString *out = g_string_new("{\"jsonrpc\":\"2.0\",");
    if (message && message->id)
        g_string_append_printf(out, "\"id\":%s,", message->id);
    return out;
}

static void send_error(Server *server, const Message *message, int code, const char *text)
{
    g_autoptr(GString) out = start_response(message);
    g_string_append_printf(out, "\"error\":{\"code\":%d,\"message\":", code);
    hl_append_escaped(out, HL_FORMAT_JSON, text);
    if (code == UNSUPPORTED_REVISION) {
        g_string_append(out, ",\"data\":{\"supported\":[\"" REVISION "\"],\"requested\":");
        hl_append_escaped(out, HL_FORMAT_JSON, message->revision);
        g_string_append_c(out, '}');
    }
    send_line(server, g_string_append(out, "}}"));
}

static void send_result(Server *server, const Message *message, const char *members)
{
    g_autoptr(GString) out = start_response(message);
    g_string_append(g_string_append(out, "\"result\":{"), members);
    if (message->revision)
        g_string_append_printf(
            out, "%s\"resultType\":\"complete\",\"_meta\":{\"" META_PREFIX "serverInfo\":%s}",
            *members ? "," : "", IDENTITY);
    send_line(server, g_string_append(out, "}}"));
}

/* --- Methods --- */

static void run_call(void *data, void *server_data)
{
    g_autoptr(Message) message = data;
    Server *server = server_data;
    g_autoptr(GString) result = g_string_new(NULL);
    mcp_call_tool(message->tool,
                  (CliRequest){server->cli, server->traces, .cancellable = message->cancellable,
                               .is_tool_call = true, .parameters = message->arguments},
                  result);
    g_mutex_lock(&server->lock);
    g_ptr_array_remove_fast(server->calls, message);
    g_mutex_unlock(&server->lock);
    if (!g_cancellable_is_cancelled(message->cancellable))
        send_result(server, message, result->str);
}

static void start_call(Server *server, Message *message)
{
    if (message->tool && !message->has_bad_arguments &&
        mcp_has_tool(server->cli->registry, message->tool)) {
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
        g_ptr_array_add(server->calls, message);
        g_thread_pool_push(server->workers, message, NULL);
        return;
    }
    g_autofree char *text =
        g_strdup_printf(_("There is no tool “%s”."), message->tool ? message->tool : "");
    send_error(server, message, INVALID_PARAMS,
               message->has_bad_arguments ? _("The arguments must be an object.") : text);
    message_free(message);
}

static void cancel_call(Server *server, const char *id)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    for (guint i = 0; i < server->calls->len; i++) {
        const Message *call = server->calls->pdata[i];
        if (g_strcmp0(call->id, id) == 0)
            g_cancellable_cancel(call->cancellable);
    }
}

static void add_introduction(GString *out)
{
    g_string_append(out, ",\"capabilities\":{\"tools\":{}},\"instructions\":");
    hl_append_escaped(out, HL_FORMAT_JSON, mcp_get_instructions());
}

/* All but tools/call. */
static void answer(Server *server, const Message *message)
{
    /* The next start may have other plugins. */
    static const char caching[] = ",\"ttlMs\":0,\"cacheScope\":\"private\"";
    g_autoptr(GString) result = g_string_new(NULL);
    if (g_str_equal(message->method, "tools/list")) {
        mcp_list_tools(server->cli->registry, g_string_append(result, "\"tools\":"));
        g_string_append(result, message->revision ? caching : "");
    } else if (g_str_equal(message->method, "server/discover")) {
        add_introduction(g_string_append(result, "\"supportedVersions\":[\"" REVISION "\"]"));
        g_string_append(result, caching);
    } else if (g_str_equal(message->method, "initialize") && !message->revision) {
        const char *wanted = message->wanted_revision;
        g_string_printf(
            result, "\"protocolVersion\":\"%s\",\"serverInfo\":%s",
            wanted && g_strv_contains(handshake_revisions, wanted) ? wanted : *handshake_revisions,
            IDENTITY);
        add_introduction(result);
    } else if (!g_str_equal(message->method, "ping") || message->revision) {
        g_autofree char *text = g_strdup_printf(_("There is no method “%s”."), message->method);
        send_error(server, message, METHOD_NOT_FOUND, text);
        return;
    }
    send_result(server, message, result->str);
}

static void handle(Server *server, const GString *line)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Message) message = parse_message(line, &error);
    bool is_discovery = g_strcmp0(message->method, "server/discover") == 0;
    if (error)
        send_error(server, message, PARSE_ERROR, error->message);
    else if (message->is_response && !message->method)
        return;
    else if (!message->is_json_rpc || !message->method || (message->has_id && !message->id))
        send_error(server, message, INVALID_REQUEST, _("That is no request of JSON-RPC 2.0."));
    else if (!message->id)
        cancel_call(server, g_str_equal(message->method, "notifications/cancelled")
                                ? message->cancelled_id
                                : NULL);
    else if (message->revision && !g_str_equal(message->revision, REVISION))
        send_error(server, message, UNSUPPORTED_REVISION,
                   _("The server does not speak that revision of the protocol."));
    else if (message->revision ? !message->has_capabilities : is_discovery)
        send_error(server, message, INVALID_PARAMS,
                   _("“_meta” must hold the protocol’s version and the client’s capabilities."));
    else if (g_str_equal(message->method, "tools/call"))
        start_call(server, g_steal_pointer(&message));
    else
        answer(server, message);
}

static bool check_operands(const Cli *cli, GError **error)
{
    for (char **operand = cli->operands; operand && *operand; operand++) {
        g_autofree char *file = hl_location_dup_file(*operand);
        if (!g_file_test(file, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
            return cli_fail_usage(error, _("“%s” is neither a file nor a folder."), *operand);
    }
    return true;
}

bool cli_run_mcp(const Cli *cli, GError **error)
{
    g_autoptr(CliTraceSet) traces =
        check_operands(cli, error) ? cli_trace_set_new(cli, error) : NULL;
    if (!traces)
        return false;
#ifdef G_OS_WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    /* What a plugin prints must not get among the messages. */
    Server server = {cli, traces, .output = fdopen(dup(STDOUT_FILENO), "wb")};
    if (!server.output || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, g_strerror(errno));
        return false;
    }
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    server.calls = calls;
    g_mutex_init(&server.lock);
    server.workers = g_thread_pool_new(run_call, &server, MAX_WORKERS, FALSE, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    while (read_line(line)) {
        if (line->len > MAX_MESSAGE_BYTES)
            send_error(&server, NULL, INVALID_REQUEST,
                       _("The message is longer than 1 MB, which is the limit."));
        else if (strspn(line->str, " \t\r") < line->len)
            handle(&server, line);
    }
    g_thread_pool_free(server.workers, FALSE, TRUE);
    g_mutex_clear(&server.lock);
    fclose(server.output);
    return true;
}
