/* See frames.h. */
#include "frames.h"

#include "locations.h"

FfFrames *ff_frames_new(const FfContext *context, const FfThread *thread, FfModules *modules)
{
    const FfTables *tables = thread ? &thread->tables : &context->profile->shared;
    uint32_t count =
        ff_count_cells(tables->frames, context->import->is_gecko ? FF_LOCATION : FF_FUNC);
    FfFrames *frames = g_new(FfFrames, 1);
    *frames = (FfFrames){context,
                         thread,
                         tables,
                         modules,
                         count,
                         {g_new(HlFrameId, count), g_new(HlFrameId, count)},
                         g_new0(HlCategoryId, count)};
    for (uint32_t row = 0; row < count; row++)
        frames->ids[false][row] = frames->ids[true][row] = HL_NONE;
    return frames;
}

void ff_frames_free(FfFrames *frames)
{
    g_free(frames->ids[false]);
    g_free(frames->ids[true]);
    g_free(frames->categories);
    g_free(frames);
}

static const char *get_string(const FfFrames *frames, const FfTable *table, FfColumnId column,
                              uint32_t row)
{
    return ff_get_string(frames->context, frames->thread, ff_get_index(table, column, row));
}

/* A line or a column; 0 for none. */
static uint32_t get_position(const FfTable *table, FfColumnId column, uint32_t row)
{
    uint32_t position = ff_get_index(table, column, row);
    return position < FF_BAD_INDEX ? position : 0;
}

/* --- Gecko --- */

/* Cuts up `text`, and points the frame into it. */
static void describe_location(const FfFrames *frames, char *text, HlFrame *frame)
{
    uint64_t address = 0;
    if (ff_parse_address(text, &address)) {
        frame->module = ff_modules_find_address(frames->modules, &address);
        if (frame->module != HL_NONE) {
            frame->flags |= HL_FRAME_HAS_ADDRESS;
            frame->address = address;
        }
        return;
    }
    FfLocation location = ff_split_location(text);
    frame->name = location.name;
    frame->file = frame->definition_file = location.file;
    frame->definition_line = location.line;
    frame->definition_column = location.column;
    frame->module =
        ff_modules_find_name(frames->modules, location.library ? location.library : location.file);
}

/* --- Processed --- */

static const char *get_file(const FfFrames *frames, uint32_t func)
{
    const FfTable *funcs = frames->tables->funcs;
    uint32_t source = ff_get_index(funcs, FF_SOURCE, func);
    return source == HL_NONE ? get_string(frames, funcs, FF_FILE_NAME, func)
                             : get_string(frames, frames->context->profile->shared.sources,
                                          FF_SOURCE_NAME, source);
}

/* A script serves as the module of its functions, to keep equal names in two scripts apart. */
static HlModuleId find_module(const FfFrames *frames, uint32_t row, uint32_t func, const char *file)
{
    const FfTables *tables = frames->tables;
    uint32_t resource = ff_get_index(tables->funcs, FF_RESOURCE, func);
    uint32_t library = ff_get_index(tables->frames, FF_LIB, row);
    if (library == HL_NONE)
        library = ff_get_index(tables->resources, FF_LIB, resource);
    if (library != HL_NONE)
        return ff_modules_get(frames->modules, library);
    if (file && ff_get_index(tables->funcs, FF_IS_JS, func) == true)
        return ff_modules_find_name(frames->modules, file);
    return ff_modules_find_name(frames->modules,
                                get_string(frames, tables->resources, FF_NAME, resource));
}

/* A function without a symbol is named "0x1a2b", or by ultra "module!0x00007FF812341A2B". */
static void drop_made_up_name(const FfFrames *frames, HlFrame *frame)
{
    const char *bang = strrchr(frame->name, '!');
    uint64_t address = 0;
    if (!ff_parse_address(bang ? bang + 1 : frame->name, &address))
        return;
    if (bang && frame->module == HL_NONE) {
        g_autofree char *module = g_strndup(frame->name, (gsize)(bang - frame->name));
        frame->module = ff_modules_find_name(frames->modules, module);
    }
    frame->name = NULL;
}

/* An export has written the stand-ins under the names that core gives them. */
static void restore_stand_in(HlFrame *frame)
{
    if (g_str_equal(frame->name, "[cut stack]"))
        frame->flags = HL_FRAME_CUT;
    else if (g_str_equal(frame->name, "[no stack]"))
        frame->flags = HL_FRAME_NO_STACK;
    else if (!g_str_equal(frame->name, "[unknown]"))
        return;
    frame->name = NULL;
}

static void describe_function(const FfFrames *frames, uint32_t row, HlFrame *frame)
{
    const FfTables *tables = frames->tables;
    uint32_t func = ff_get_index(tables->frames, FF_FUNC, row);
    if (!ff_check_index(frames->context, func, ff_count_cells(tables->funcs, FF_NAME)))
        return;
    frame->name = get_string(frames, tables->funcs, FF_NAME, func);
    frame->file = frame->definition_file = get_file(frames, func);
    frame->definition_line = get_position(tables->funcs, FF_FUNC_LINE, func);
    frame->definition_column = get_position(tables->funcs, FF_FUNC_COLUMN, func);
    frame->module = find_module(frames, row, func, frame->file);

    double address = ff_get_number(tables->frames, FF_ADDRESS, row);
    if (frame->module != HL_NONE && address >= 0 && address < 0x1p64) {
        frame->flags |= HL_FRAME_HAS_ADDRESS;
        frame->address = (uint64_t)address;
    }
    uint32_t depth = ff_get_index(tables->frames, FF_INLINE_DEPTH, row);
    if (depth > 0 && depth != HL_NONE)
        frame->flags |= HL_FRAME_INLINED;

    if (frame->name && !frames->context->import->is_export)
        drop_made_up_name(frames, frame);
    else if (frame->name && frame->module == HL_NONE)
        restore_stand_in(frame);
}

/* --- Both --- */

HlFrameId ff_frames_add(FfFrames *frames, uint32_t row, uint32_t caller, bool is_return)
{
    FfImport *import = frames->context->import;
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE};
    if (row >= frames->count) {
        import->n_bad_indices++;
        return hl_builder_add_frame(import->builder, &frame);
    }

    g_autofree char *location =
        g_strdup(get_string(frames, frames->tables->frames, FF_LOCATION, row));
    if (location)
        describe_location(frames, location, &frame);
    else
        describe_function(frames, row, &frame);
    if (is_return && (frame.flags & HL_FRAME_HAS_ADDRESS))
        frame.flags |= HL_FRAME_RETURN_ADDRESS;
    frame.line = get_position(frames->tables->frames, FF_LINE, row);

    uint32_t category = ff_get_index(frames->tables->frames, FF_CATEGORY, row);
    frames->categories[row] = category == HL_NONE && caller < frames->count
                                  ? frames->categories[caller]
                                  : ff_get_category(frames->context, category);
    /* Bare addresses gather into one function for a module, which serves callers of every kind. */
    if (frame.name || category != HL_NONE)
        frame.category = frames->categories[row];
    return frames->ids[is_return][row] = hl_builder_add_frame(import->builder, &frame);
}
