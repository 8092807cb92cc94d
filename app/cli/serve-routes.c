/* Answers a request to /api/ as the command of the same name would. */
#include "serve.h"

#include <glib/gi18n.h>
#include <hotloupe/json.h>

enum {
    MOST_CHOICES = 500
};

#define WORKBOOK_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

static const char *const table_types[] = {
    [HL_FORMAT_TEXT] = "text/plain; charset=utf-8",
    [HL_FORMAT_JSON] = SERVE_JSON_TYPE,
    [HL_FORMAT_CSV] = "text/csv; charset=utf-8",
    [HL_FORMAT_MARKDOWN] = "text/markdown; charset=utf-8",
    [HL_FORMAT_HTML] = "text/html; charset=utf-8",
};

static const char *find_picture_type(const char *ending)
{
    return g_str_equal(ending, "png")   ? "image/png"
           : g_str_equal(ending, "svg") ? "image/svg+xml"
           : g_str_equal(ending, "pdf") ? "application/pdf"
                                        : NULL;
}

/* Appends `before`, and then the text as a string or null. */
static void append_json(GString *out, const char *before, const char *text)
{
    g_string_append(out, before);
    if (text)
        hl_append_escaped(out, HL_FORMAT_JSON, text);
    else
        g_string_append(out, "null");
}

ServeAnswer serve_refusal(SoupStatus status, const char *message)
{
    GString *out = g_string_new(NULL);
    append_json(out, "{\"error\": ", message);
    return (ServeAnswer){status, SERVE_JSON_TYPE,
                         g_string_free_to_bytes(g_string_append(out, "}\n")), .n_rows = -1};
}

void serve_answer_clear(ServeAnswer *answer)
{
    g_clear_pointer(&answer->body, g_bytes_unref);
    g_clear_pointer(&answer->remarks, g_ptr_array_unref);
}

static void list_choices(const HlOption *option, HlSnapshot *snapshot, GString *out)
{
    g_autoptr(HlChoices) choices = option->list_choices ? cli_list_choices(option, snapshot) : NULL;
    append_json(out, ", \"initial\": ", hl_option_get_initial(option));
    g_string_append(out, ", \"choices\": [");
    for (guint i = 0; choices && i < MIN(choices->values->len, MOST_CHOICES); i++) {
        append_json(out, i ? ", [" : "[", choices->values->pdata[i]);
        append_json(out, ", ", choices->labels->pdata[i]);
        g_string_append_c(out, ']');
    }
    g_string_append_c(out, ']');
}

static void list_options(const HlComponent *part, HlSnapshot *snapshot, GString *out)
{
    static const char *const types[] = {"switch", "choice", "number", "text", "list"};
    g_autoptr(GArray) options = hl_component_list_options(part);
    bool is_first = true;
    for (guint i = 0; i < options->len; i++) {
        const HlOption *option = &g_array_index(options, HlOption, i);
        if (!hl_option_is_served(option) || option->type >= G_N_ELEMENTS(types))
            continue;
        append_json(out, is_first ? "{\"key\": " : ", {\"key\": ", option->key);
        append_json(out, ", \"type\": ", types[option->type]);
        append_json(out, ", \"label\": ", hl_plugin_translate(part->plugin, option->label));
        if (snapshot)
            list_choices(option, snapshot, out);
        g_string_append_c(out, '}');
        is_first = false;
    }
}

static void append_flag(GString *out, const char *key, bool value)
{
    g_string_append_printf(out, ", \"%s\": %s", key, value ? "true" : "false");
}

/* With a snapshot, options have their choices in it. */
static ServeAnswer list_views(const HlRegistry *registry, bool has_details, HlSnapshot *snapshot)
{
    GString *out = g_string_new("{\"views\": [");
    const GPtrArray *views = hl_registry_get_components(registry, HL_COMPONENT_VIEW);
    for (guint i = 0; i < views->len; i++) {
        const HlComponent *part = views->pdata[i];
        append_json(out, i ? ",\n  {\"id\": " : "\n  {\"id\": ", part->id);
        append_json(out, ", \"name\": ", hl_plugin_translate(part->plugin, part->view->name));
        append_flag(out, "has_table", part->view->make_table);
        if (has_details) {
            append_flag(out, "has_picture", part->view->draw);
            append_flag(out, "follows_function", part->view->flags & HL_VIEW_FOLLOWS_SELECTION);
            append_flag(out, "needs_function", cli_needs_function(part));
        }
        list_options(part, snapshot, g_string_append(out, ", \"options\": ["));
        g_string_append(out, "]}");
    }
    return (ServeAnswer){SOUP_STATUS_OK, SERVE_JSON_TYPE,
                         g_string_free_to_bytes(g_string_append(out, "\n]}\n")), .n_rows = -1};
}

static void parse_query(const char *query, GPtrArray *parameters, GError **error)
{
    g_auto(GStrv) pairs = g_strsplit(query, "&", -1);
    for (char **pair = pairs; *pair && !*error; pair++) {
        char *sign = strchr(g_strdelimit(*pair, "+", ' '), '=');
        g_autofree char *key = g_uri_unescape_segment(*pair, sign, NULL);
        g_autofree char *value = g_uri_unescape_string(sign ? sign + 1 : "", NULL);
        if (!key || !value || !g_utf8_validate(key, -1, NULL) || !g_utf8_validate(value, -1, NULL))
            cli_fail_usage(error, _("“%s” is not percent-encoded UTF-8 text."), *pair);
        else if (**pair)
            cli_parameters_add(parameters, key, value);
    }
}

static ServeAnswer list_traces(CliTraceSet *traces)
{
    g_autoptr(HlTable) table = cli_trace_set_list(traces, NULL);
    GString *out = g_string_new("{\"traces\": ");
    hl_table_print(table, HL_FORMAT_JSON, UINT32_MAX, out);
    return (ServeAnswer){SOUP_STATUS_OK, SERVE_JSON_TYPE,
                         g_string_free_to_bytes(g_string_append(out, "}\n")), .n_rows = -1};
}

static ServeAnswer explain_failure(const GError *error)
{
    bool is_theirs = g_error_matches(error, HL_ERROR, HL_ERROR_USAGE) ||
                     g_error_matches(error, HL_ERROR, HL_ERROR_LIMIT);
    return serve_refusal(error->domain == CLI_NO_TRACE_ERROR ? SOUP_STATUS_NOT_FOUND
                         : is_theirs                         ? SOUP_STATUS_BAD_REQUEST
                                                             : SOUP_STATUS_INTERNAL_SERVER_ERROR,
                         error->message);
}

static const char *find_parameter(const GPtrArray *parameters, const char *key)
{
    for (guint i = 0; i < parameters->len; i++) {
        if (g_str_equal(((const CliParameter *)parameters->pdata[i])->flag, key))
            return ((const CliParameter *)parameters->pdata[i])->value;
    }
    return NULL;
}

static ServeAnswer help(const CliRequest *request)
{
    bool has_details = find_parameter(request->parameters, "details") != NULL;
    if (!request->traces || !has_details)
        return list_views(request->server->registry, has_details, NULL);
    g_autoptr(GError) error = NULL;
    CliServedTrace *trace =
        cli_trace_set_acquire(request->traces, find_parameter(request->parameters, "trace"),
                              request->cancellable, &error);
    if (!trace)
        return explain_failure(error);
    ServeAnswer answer = list_views(request->server->registry, true, trace->first);
    cli_trace_set_release(trace);
    return answer;
}

ServeAnswer serve_answer(CliRequest request, const char *route, const char *query)
{
    const HlRegistry *registry = request.server->registry;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) parameters = cli_parameters_new();
    parse_query(query, parameters, &error);
    if (error)
        return explain_failure(error);
    request.parameters = parameters;
    if (g_str_equal(route, "help"))
        return help(&request);
    if (g_str_equal(route, "traces") && request.traces && !cli_trace_set_is_pinned(request.traces))
        return list_traces(request.traces);
    const char *dot = strchr(route, '.');
    g_autofree char *id = g_strndup(route, strcspn(route, "."));
    request.view = hl_registry_find(registry, HL_COMPONENT_VIEW, id);
    request.picture_format = dot ? dot + 1 : NULL;
    if (request.view ? dot && !find_picture_type(dot + 1) : !g_str_equal(route, "info"))
        return serve_refusal(SOUP_STATUS_NOT_FOUND,
                             _("There is no such route. /api/help lists the views."));

    g_auto(CliReply) reply = {0};
    if (!cli_answer(&request, &reply, &error))
        return explain_failure(error);
    return (ServeAnswer){SOUP_STATUS_OK,
                         dot                 ? find_picture_type(dot + 1)
                         : reply.is_workbook ? WORKBOOK_TYPE
                                             : table_types[reply.format],
                         g_bytes_ref(reply.body), g_ptr_array_ref(reply.remarks), reply.n_rows};
}
