/* The table of frames that a file's profiles share. */
#include "speedscope.h"

#include <glib/gi18n-lib.h>

static uint32_t read_position(HlJson *json)
{
    int64_t number = hl_json_read_integer(json, 0);
    return (uint32_t)CLAMP(number, 0, INT32_MAX);
}

void read_frames(Reader *reader, HlJson *json)
{
    while (hl_json_next_item(json)) {
        Frame frame = {.name = ""};
        bool is_object = hl_json_enter_object(json);
        for (const char *key; is_object && (key = hl_json_next_key(json));) {
            if (g_str_equal(key, "name"))
                frame.name = g_string_chunk_insert_const(reader->strings, hl_json_read_text(json));
            else if (g_str_equal(key, "file") && hl_json_peek(json) == HL_JSON_STRING)
                frame.file = g_string_chunk_insert_const(reader->strings, hl_json_read_text(json));
            else if (g_str_equal(key, "line"))
                frame.line = read_position(json);
            else if (g_str_equal(key, "col"))
                frame.column = read_position(json);
        }
        frame.file = frame.file && *frame.file ? frame.file : NULL;
        g_array_append_val(reader->frames, frame);
    }
}

/* Early versions name no exporter, and speedscope puts its own name on a file that it saves. */
static bool is_from_perfview(const Reader *reader, const char *exporter)
{
    if (*exporter && !g_str_has_prefix(exporter, "speedscope"))
        return g_str_has_prefix(exporter, "Microsoft.Diagnostics.");
    for (guint i = 0; i < reader->frames->len; i++) {
        const Frame *frame = &g_array_index(reader->frames, Frame, i);
        if (!frame->file &&
            (perfview_is_qualified(frame->name) || g_str_equal(frame->name, "(Non-Activities)")))
            return true;
    }
    return false;
}

/* The format does not say what a line is. py-spy, rbspy and Austin give the running line, and no
 * column. JavaScript's profilers and pyinstrument give the place of the definition. */
static HlFrameId add_function(HlBuilder *builder, const Frame *frame, const char *exporter)
{
    bool is_definition = frame->column > 0 || g_str_has_prefix(exporter, "pyinstrument");
    HlFrame row = {.size = sizeof row,
                   .module = HL_NONE,
                   .name = frame->name,
                   .file = frame->file,
                   .line = is_definition ? 0 : frame->line,
                   .definition_file = frame->file,
                   .definition_line = is_definition ? frame->line : 0,
                   .definition_column = frame->column};
    /* For native code without debug information, py-spy's file is the library. */
    if (g_str_has_prefix(exporter, "py-spy@") && frame->line == 0 && frame->file &&
        (g_str_has_suffix(frame->file, ".so") || strstr(frame->file, ".so.")))
        row.file = row.definition_file = NULL;
    if (frame->file)
        row.module = hl_builder_add_module(
            builder, &(HlModule){.size = sizeof(HlModule), .path = frame->file});
    return hl_builder_add_frame(builder, &row);
}

void add_frames(Reader *reader, const char *exporter)
{
    HlFrameId n_ids = 0;
    bool has_roles = is_from_perfview(reader, exporter);
    reader->is_from_py_spy = g_str_has_prefix(exporter, "py-spy@");
    for (guint i = 0; i < reader->frames->len; i++) {
        Frame *frame = &g_array_index(reader->frames, Frame, i);
        frame->role =
            has_roles && !frame->file ? perfview_get_role(frame->name) : PERFVIEW_FUNCTION;
        if (reader->is_from_py_spy && py_spy_is_process(frame))
            frame->role = PERFVIEW_PROCESS;
        frame->id = frame->role == PERFVIEW_FUNCTION
                        ? add_function(reader->builder, frame, exporter)
                        : HL_NONE;
        n_ids = frame->id == HL_NONE ? n_ids : MAX(n_ids, frame->id + 1);
    }
    reader->depths = g_new0(guint, n_ids);
}

void update_setting(Setting *setting, const Frame *frame)
{
    if (frame->role == PERFVIEW_PROCESS)
        setting->process = frame->name;
    else if (frame->role == PERFVIEW_THREAD)
        setting->thread = frame->name;
    else if (frame->role == PERFVIEW_STATE)
        setting->state = frame->name;
}
