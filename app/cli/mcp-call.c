/* Turns a call of a tool into a request, and its reply into content for an assistant. */
#include "mcp.h"

#include <glib/gi18n.h>

bool mcp_has_tool(const HlRegistry *registry, const char *name)
{
    return g_strv_contains(
               (const char *const[]){MCP_LIST_TOOL, MCP_OPEN_TOOL, MCP_PICTURE_TOOL, NULL}, name) ||
           hl_registry_find(registry, HL_COMPONENT_VIEW, name);
}

static void read_value(HlJson *json, const char *key, GPtrArray *parameters)
{
    const char *text = hl_json_peek(json) == HL_JSON_NULL ? NULL : hl_json_read_text(json);
    if (text && g_str_equal(key, "more_arguments")) {
        g_autofree char *own_key = g_strndup(text, strcspn(text, "="));
        cli_parameters_add(parameters, own_key, strchr(text, '=') ? strchr(text, '=') + 1 : "");
    } else if (text) {
        cli_parameters_add(parameters, key, text);
    }
}

/* An array repeats its argument. */
void mcp_read_arguments(HlJson *json, GPtrArray *parameters)
{
    if (!hl_json_enter_object(json))
        return;
    for (const char *key; (key = hl_json_next_key(json));) {
        g_autofree char *kept_key = g_strdup(key);
        if (hl_json_peek(json) != HL_JSON_ARRAY) {
            read_value(json, kept_key, parameters);
        } else if (hl_json_enter_array(json)) {
            while (hl_json_next_item(json))
                read_value(json, kept_key, parameters);
        }
    }
}

/* Removes it from the parameters. */
static char *take_parameter(GPtrArray *parameters, const char *key, const char *otherwise)
{
    for (guint i = 0; i < parameters->len; i++) {
        CliParameter *parameter = parameters->pdata[i];
        if (g_str_equal(parameter->flag, key)) {
            char *value = g_steal_pointer(&parameter->value);
            g_ptr_array_remove_index(parameters, i);
            return value;
        }
    }
    return g_strdup(otherwise);
}

static void set_default(GPtrArray *parameters, const char *key, const char *otherwise)
{
    g_autofree char *value = take_parameter(parameters, key, otherwise);
    cli_parameters_add(parameters, key, value);
}

static void add_text(GString *out, const char *text)
{
    g_string_append(out, out->str[out->len - 1] == '[' ? "" : ",");
    hl_append_escaped(g_string_append(out, "{\"type\":\"text\",\"text\":"), HL_FORMAT_JSON, text);
    g_string_append_c(out, '}');
}

/* Messages are written for the command line, where an argument is a flag. */
static void add_message(GString *out, const char *message, const HlComponent *view)
{
    g_autoptr(GArray) flags = cli_list_request_flags(view, false);
    g_autoptr(GString) pattern = g_string_new("(?<![\\w-])--(baseline|size");
    for (guint i = 0; i < flags->len; i++)
        g_string_append_printf(pattern, "|\\Q%s\\E",
                               g_array_index(flags, GOptionEntry, i).long_name);
    g_autoptr(GRegex) flag = g_regex_new(g_string_append(pattern, ")(?![\\w-])")->str, 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *text = flag ? g_regex_replace(flag, valid, -1, 0, "“\\1”", 0, NULL) : NULL;
    add_text(out, text ? text : valid);
}

static bool list_traces(const CliRequest *request, GString *out, GError **error)
{
    g_autofree char *search = take_parameter(request->parameters, "search", NULL);
    Cli cli = {request->server->registry, MCP_LIST_TOOL, .is_tool_call = true};
    bool is_sound = cli_parse_request(&cli, false, request->parameters, error);
    if (is_sound) {
        g_autoptr(HlTable) table = cli_trace_set_list(request->traces, search);
        g_autoptr(GString) text = g_string_new(NULL);
        hl_table_print(table, cli.format, cli.limit, text);
        cli_mention_rest(&cli, table, text);
        add_text(out, text->str);
    }
    cli_clear(&cli);
    return is_sound;
}

static void add_reply(const CliRequest *request, const CliReply *reply, GString *out)
{
    gsize size = 0;
    const void *body = g_bytes_get_data(reply->body, &size);
    g_autofree char *text =
        request->picture_format ? g_base64_encode(body, size) : g_strndup(body, size);
    if (request->picture_format)
        g_string_append_printf(
            out, "{\"type\":\"image\",\"mimeType\":\"image/png\",\"data\":\"%s\"}", text);
    else
        add_text(out, text ? text : "");
    for (guint i = 0; i < reply->remarks->len; i++)
        add_message(out, reply->remarks->pdata[i], request->view);
}

static bool call(const char *name, CliRequest *request, GString *out, GError **error)
{
    bool draws = g_str_equal(name, MCP_PICTURE_TOOL);
    g_autofree char *id =
        draws ? take_parameter(request->parameters, "view", "flame-graph") : g_strdup(name);
    request->view = hl_registry_find(request->server->registry, HL_COMPONENT_VIEW, id);
    if (draws && !request->view)
        return cli_fail_usage(error, _("There is no view “%s”. Each view has a tool of its name."),
                              id);
    if (draws || (request->view && !request->view->view->make_table)) {
        request->picture_format = "png";
        set_default(request->parameters, "size", "1200x700");
    } else {
        set_default(request->parameters, "format", "text");
        set_default(request->parameters, "limit", "30");
    }
    if (g_str_equal(name, MCP_LIST_TOOL))
        return list_traces(request, out, error);
    g_auto(CliReply) reply = {0};
    if (!cli_answer(request, &reply, error))
        return false;
    add_reply(request, &reply, out);
    return true;
}

void mcp_call_tool(const char *name, CliRequest request, GString *out)
{
    g_autoptr(GError) error = NULL;
    g_string_append(out, "\"content\":[");
    if (!call(name, &request, out, &error))
        add_message(out, error->message, request.view);
    g_string_append_printf(out, "],\"isError\":%s", error ? "true" : "false");
}
