/* See frames.h. */
#include "frames.h"

V8Frames *v8_frames_new(HlBuilder *builder)
{
    V8Frames frames = {builder, g_string_chunk_new(1 << 16),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return g_memdup2(&frames, sizeof frames);
}

void v8_frames_free(V8Frames *frames)
{
    g_string_chunk_free(frames->strings);
    g_hash_table_unref(frames->functions);
    g_free(frames);
}

static uint32_t as_position(double number)
{
    return number >= 1 && number <= INT32_MAX ? (uint32_t)number : 0;
}

static HlModuleId add_script(HlBuilder *builder, const char *url, const char *path)
{
    return hl_builder_add_module(builder, &(HlModule){.size = sizeof(HlModule),
                                                      .path = path,
                                                      .kind = HL_MODULE_JIT,
                                                      .category = g_str_has_prefix(url, "node:")
                                                                      ? HL_CATEGORY_SYSTEM
                                                                  : strstr(url, "/node_modules/")
                                                                      ? HL_CATEGORY_LIBRARY
                                                                      : HL_CATEGORY_APPLICATION});
}

HlFrameId v8_frames_add_function(V8Frames *frames, const char *name, const char *url, int64_t line,
                                 int64_t column)
{
    if (g_str_equal(name, "(root)"))
        return HL_NONE;
    HlFrame frame = {.size = sizeof frame,
                     .module = HL_NONE,
                     .name = name,
                     .definition_line = as_position((double)line),
                     .definition_column = as_position((double)column)};
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    g_autofree char *anonymous = NULL;
    if (*url) {
        frame.file = frame.definition_file = path ? path : url;
        frame.module = add_script(frames->builder, url, frame.file);
    } else {
        frame.category = g_str_equal(name, "(garbage collector)") ? HL_CATEGORY_GC
                         : g_str_equal(name, "(idle)")            ? HL_CATEGORY_SYSTEM
                                                                  : HL_CATEGORY_RUNTIME;
    }
    if (!*name) {
        anonymous = frame.file && frame.definition_line
                        ? g_strdup_printf("(anonymous:%u)", frame.definition_line)
                        : g_strdup("(anonymous)");
        frame.name = anonymous;
    }
    HlFrameId id = hl_builder_add_frame(frames->builder, &frame);
    if (frame.file && !g_hash_table_contains(frames->functions, GUINT_TO_POINTER(id))) {
        frame.name = g_string_chunk_insert_const(frames->strings, frame.name);
        frame.file = frame.definition_file =
            g_string_chunk_insert_const(frames->strings, frame.file);
        g_hash_table_insert(frames->functions, GUINT_TO_POINTER(id),
                            g_memdup2(&frame, sizeof frame));
    }
    return id;
}

HlFrameId v8_frames_add_line(V8Frames *frames, HlFrameId function, double line)
{
    HlFrame *frame = g_hash_table_lookup(frames->functions, GUINT_TO_POINTER(function));
    if (!frame)
        return function;
    frame->line = as_position(line);
    return hl_builder_add_frame(frames->builder, frame);
}
