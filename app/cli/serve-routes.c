/* Answers a request to /api/ as the command of the same name would. */
#include "serve.h"

#include <glib/gi18n.h>
#include <hotloupe/json.h>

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

static void list_options(const HlComponent *part, GString *out)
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
        g_string_append_c(out, '}');
        is_first = false;
    }
}

static ServeAnswer list_views(const HlRegistry *registry)
{
    GString *out = g_string_new("{\"views\": [");
    const GPtrArray *views = hl_registry_get_components(registry, HL_COMPONENT_VIEW);
    for (guint i = 0; i < views->len; i++) {
        const HlComponent *part = views->pdata[i];
        append_json(out, i ? ",\n  {\"id\": " : "\n  {\"id\": ", part->id);
        append_json(out, ", \"name\": ", hl_plugin_translate(part->plugin, part->view->name));
        g_string_append_printf(out, ", \"has_table\": %s, \"options\": [",
                               part->view->make_table ? "true" : "false");
        list_options(part, out);
        g_string_append(out, "]}");
    }
    return (ServeAnswer){SOUP_STATUS_OK, SERVE_JSON_TYPE,
                         g_string_free_to_bytes(g_string_append(out, "\n]}\n")), .n_rows = -1};
}

static bool draw(const Cli *cli, const char *format, ServeAnswer *answer, GError **error)
{
    g_autoptr(HlPicture) picture = cli_draw(cli, error);
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    if (!picture || !hl_picture_write(picture, format, stream, error) ||
        !g_output_stream_close(stream, NULL, error))
        return false;
    answer->type = find_picture_type(format);
    answer->body = g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream));
    return true;
}

static bool print(const Cli *cli, ServeAnswer *answer, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    uint32_t n_rows = 0;
    if (!(cli->view ? cli_spell_table(cli, out, &n_rows, error) : cli_spell_info(cli, out, error)))
        return false;
    answer->type = table_types[cli->format];
    answer->body = g_string_free_to_bytes(g_steal_pointer(&out));
    answer->n_rows = cli->view ? (int64_t)n_rows : -1;
    return true;
}

ServeAnswer serve_answer(const Cli *server, CliServedTrace *trace, const char *route,
                         const char *query, GCancellable *cancellable)
{
    if (g_str_equal(route, "help"))
        return list_views(server->registry);
    const char *dot = strchr(route, '.');
    g_autofree char *id = g_strndup(route, strcspn(route, "."));
    const HlComponent *view = hl_registry_find(server->registry, HL_COMPONENT_VIEW, id);
    if (view ? dot && !find_picture_type(dot + 1) : !g_str_equal(route, "info"))
        return serve_refusal(SOUP_STATUS_NOT_FOUND,
                             _("There is no such route. /api/help lists the views."));

    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    Cli cli = {server->registry,  id, view, .served = trace, .cancellable = cancellable,
               .remarks = remarks};
    ServeAnswer answer = {SOUP_STATUS_OK, .n_rows = -1};
    g_autoptr(GError) error = NULL;
    if (cli_parse_request(&cli, dot != NULL, query, &error)) {
        cli.function = cli.function ? cli.function : g_strdup(server->function);
        if (dot ? draw(&cli, dot + 1, &answer, &error) : print(&cli, &answer, &error))
            answer.remarks = g_ptr_array_ref(remarks);
    }
    cli_clear(&cli);
    if (!error)
        return answer;
    bool is_theirs = g_error_matches(error, HL_ERROR, HL_ERROR_USAGE) ||
                     g_error_matches(error, HL_ERROR, HL_ERROR_LIMIT);
    return serve_refusal(is_theirs ? SOUP_STATUS_BAD_REQUEST : SOUP_STATUS_INTERNAL_SERVER_ERROR,
                         error->message);
}
