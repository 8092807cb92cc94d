/* Writes the call tree as the tables that all threads share: a stack for each call path, a frame
 * for each function, line and depth of inlining, and a library and a resource for each module. */
#include "export.h"

enum {
    RESOURCE_LIBRARY = 1,
    MAX_INLINE_DEPTH = UINT8_MAX,
};

typedef struct {
    uint32_t func;
    uint32_t line;
    uint32_t inline_depth;
} Frame;

typedef struct {
    const HlFunction *function;
    uint32_t library;
} Func;

typedef struct {
    uint32_t frame;
    uint32_t prefix_offset;
} Stack;

typedef struct {
    const FfExport *export;
    GArray *stacks;
    GArray *frames;
    GArray *funcs;
    GPtrArray *libraries;   /* HlModule */
    uint32_t *func_rows;    /* by function, plus 1 */
    uint32_t *library_rows; /* by module, plus 1 */
    GHashTable *frame_rows; /* by a Frame as GBytes, plus 1 */
} Tables;

#define STACK(tables, row) (&g_array_index((tables)->stacks, Stack, row))
#define FRAME(tables, row) (&g_array_index((tables)->frames, Frame, row))
#define FUNC(tables, row) (&g_array_index((tables)->funcs, Func, row))

/* --- Collecting --- */

static uint32_t add_library(Tables *tables, HlModuleId id)
{
    if (id == HL_NONE)
        return HL_NONE;
    if (!tables->library_rows[id]) {
        g_ptr_array_add(tables->libraries,
                        (void *)hl_profile_get_module(tables->export->profile, id));
        tables->library_rows[id] = tables->libraries->len;
    }
    return tables->library_rows[id] - 1;
}

static uint32_t add_func(Tables *tables, HlFunctionId id)
{
    if (!tables->func_rows[id]) {
        const HlFunction *function = hl_snapshot_get_function(tables->export->snapshot, id);
        Func func = {function, add_library(tables, function->module)};
        tables->func_rows[id] = g_array_append_val(tables->funcs, func)->len;
    }
    return tables->func_rows[id] - 1;
}

static uint32_t add_frame(Tables *tables, Frame frame)
{
    g_autoptr(GBytes) key = g_bytes_new(&frame, sizeof frame);
    uint32_t row = GPOINTER_TO_UINT(g_hash_table_lookup(tables->frame_rows, key));
    if (row == 0) {
        row = g_array_append_val(tables->frames, frame)->len;
        g_hash_table_insert(tables->frame_rows, g_steal_pointer(&key), GUINT_TO_POINTER(row));
    }
    return row - 1;
}

static void add_stacks(Tables *tables)
{
    const GArray *paths = tables->export->paths;
    for (guint row = 0; row < paths->len; row++) {
        const HlLinePath *path = &g_array_index(paths, HlLinePath, row);
        uint32_t caller = path->parent;
        uint32_t depth = 0;
        if (path->flags & HL_NODE_INLINED)
            depth =
                1 +
                (caller == HL_NONE ? 0 : FRAME(tables, STACK(tables, caller)->frame)->inline_depth);
        Frame frame = {add_func(tables, path->function), path->line, MIN(depth, MAX_INLINE_DEPTH)};
        Stack stack = {add_frame(tables, frame), caller == HL_NONE ? 0 : row - caller};
        g_array_append_val(tables->stacks, stack);
    }
}

/* --- Writing --- */

static void write_library(FfWriter *writer, const HlModule *module)
{
    g_autofree char *guessed_pdb =
        module->debug_id ? g_strconcat(module->name, ".pdb", NULL) : NULL;
    const char *debug_path = module->debug_path ? module->debug_path : guessed_pdb;
    const char *debug_name = debug_path ? debug_path : module->name;
    while (debug_path && strpbrk(debug_name, "/\\"))
        debug_name = strpbrk(debug_name, "/\\") + 1;

    ff_write(writer, "{");
    ff_write_member(writer, "name", module->name);
    ff_write_member(writer, "path", module->path);
    ff_write_member(writer, "debugName", debug_name);
    ff_write_member(writer, "debugPath", debug_path ? debug_path : module->path);
    ff_write_member(writer, "breakpadId", module->debug_id ? module->debug_id : "");
    ff_write_member(writer, "codeId", module->build_id);
    ff_write(writer, "\"arch\":");
    ff_write_string(writer, module->architecture ? module->architecture : "");
    ff_write(writer, "}");
}

/* A line or a column, of which 0 is none. */
static void write_position(FfWriter *writer, uint32_t number)
{
    ff_write_index(writer, number > 0 ? number : HL_NONE, "null");
}

static void write_stacks(FfWriter *writer, const Tables *tables)
{
    uint32_t count = tables->stacks->len;
    ff_write_table_start(writer, "stackTable");
    FF_WRITE_COLUMN (writer, "frame", row, count)
        ff_write_integer(writer, STACK(tables, row)->frame);
    FF_WRITE_COLUMN (writer, "prefixOffset", row, count)
        ff_write_integer(writer, STACK(tables, row)->prefix_offset);
    ff_write_table_end(writer, count);
}

static void write_frames(FfWriter *writer, const Tables *tables)
{
    static const char *const null_keys[] = {"nativeSymbol", "column", "originalLocation"};
    uint32_t count = tables->frames->len;
    ff_write_table_start(writer, "frameTable");
    FF_WRITE_COLUMN (writer, "func", row, count)
        ff_write_integer(writer, FRAME(tables, row)->func);
    FF_WRITE_COLUMN (writer, "inlineDepth", row, count)
        ff_write_integer(writer, FRAME(tables, row)->inline_depth);
    FF_WRITE_COLUMN (writer, "line", row, count)
        write_position(writer, FRAME(tables, row)->line);
    FF_WRITE_COLUMN (writer, "lib", row, count)
        ff_write_index(writer, FUNC(tables, FRAME(tables, row)->func)->library, "-1");
    FF_WRITE_COLUMN (writer, "category", row, count)
        ff_write_integer(writer, FUNC(tables, FRAME(tables, row)->func)->function->category);
    ff_write_constant_column(writer, "subcategory", "0", count);
    ff_write_constant_column(writer, "address", "-1", count);
    ff_write_constant_column(writer, "innerWindowID", "0", count);
    for (size_t i = 0; i < G_N_ELEMENTS(null_keys); i++)
        ff_write_constant_column(writer, null_keys[i], "null", count);
    ff_write_table_end(writer, count);
}

static void write_funcs(FfWriter *writer, const Tables *tables, FfNumbering *files)
{
    FfNumbering *strings = tables->export->strings;
    uint32_t count = tables->funcs->len;
    ff_write_table_start(writer, "funcTable");
    FF_WRITE_COLUMN (writer, "name", row, count)
        ff_write_integer(writer,
                         ff_numbering_add(strings, FUNC(tables, row)->function->unique_name));
    FF_WRITE_COLUMN (writer, "resource", row, count)
        ff_write_index(writer, FUNC(tables, row)->library, "-1");
    FF_WRITE_COLUMN (writer, "source", row, count)
        ff_write_index(writer, ff_numbering_add(files, FUNC(tables, row)->function->file), "null");
    FF_WRITE_COLUMN (writer, "lineNumber", row, count)
        write_position(writer, FUNC(tables, row)->function->line);
    FF_WRITE_COLUMN (writer, "columnNumber", row, count)
        write_position(writer, FUNC(tables, row)->function->column);
    ff_write_constant_column(writer, "originalLocation", "null", count);
    ff_write_constant_column(writer, "isJS", "false", count);
    ff_write_constant_column(writer, "relevantForJS", "false", count);
    ff_write_table_end(writer, count);
}

static void write_resources(FfWriter *writer, const Tables *tables)
{
    uint32_t count = tables->libraries->len;
    ff_write_table_start(writer, "resourceTable");
    FF_WRITE_COLUMN (writer, "name", row, count) {
        const HlModule *module = tables->libraries->pdata[row];
        ff_write_integer(writer, ff_numbering_add(tables->export->strings, module->name));
    }
    FF_WRITE_COLUMN (writer, "type", row, count)
        ff_write_integer(writer, RESOURCE_LIBRARY);
    ff_write_constant_column(writer, "host", "null", count);
    ff_write_table_end(writer, count);
}

static void write_sources(FfWriter *writer, const GPtrArray *files, FfNumbering *strings)
{
    ff_write_table_start(writer, "sources");
    FF_WRITE_COLUMN (writer, "filename", row, files->len)
        ff_write_integer(writer, ff_numbering_add(strings, files->pdata[row]));
    ff_write_constant_column(writer, "id", "null", files->len);
    ff_write_constant_column(writer, "startLine", "1", files->len);
    ff_write_constant_column(writer, "startColumn", "1", files->len);
    ff_write_constant_column(writer, "sourceMapURL", "null", files->len);
    ff_write_constant_column(writer, "content", "null", files->len);
    ff_write_table_end(writer, files->len);
}

void ff_write_shared(const FfExport *export)
{
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_autoptr(GArray) funcs = g_array_new(FALSE, FALSE, sizeof(Func));
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    g_autoptr(FfNumbering) files = ff_numbering_new();
    g_autofree uint32_t *func_rows =
        g_new0(uint32_t, hl_symbols_count_functions(hl_snapshot_get_symbols(export->snapshot)));
    g_autofree uint32_t *library_rows = g_new0(uint32_t, hl_profile_count_modules(export->profile));
    g_autoptr(GHashTable) frame_rows =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Tables tables = {export, stacks, frames, funcs, libraries, func_rows, library_rows, frame_rows};
    add_stacks(&tables);

    FfWriter *writer = export->writer;
    FF_WRITE_COLUMN (writer, "libs", row, libraries->len)
        write_library(writer, libraries->pdata[row]);
    ff_write(writer, "\"shared\":{");
    write_stacks(writer, &tables);
    write_frames(writer, &tables);
    write_funcs(writer, &tables, files);
    write_resources(writer, &tables);
    write_sources(writer, files->strings, export->strings);
    FF_WRITE_COLUMN (writer, "stringArray", row, export->strings->strings->len)
        ff_write_string(writer, export->strings->strings->pdata[row]);
    ff_write(writer, "\"nativeSymbols\":{\"libIndex\":[],\"address\":[],\"name\":[],"
                     "\"functionSize\":[],\"length\":0},\"sourceLocationTable\":{\"source\":[],"
                     "\"line\":[],\"column\":[],\"length\":0}},");
}
