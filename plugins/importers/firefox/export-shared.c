/* Writes the call tree as the tables that all threads share: a stack for each node, a frame for
 * each function and depth of inlining, and a library and a resource for each module. */
#include "export.h"

enum {
    RESOURCE_LIBRARY = 1,
    MAX_INLINE_DEPTH = UINT8_MAX,
};

typedef struct {
    uint32_t func;
    uint8_t inline_depth;
    uint32_t next; /* another frame of the same function, or HL_NONE */
} Frame;

typedef struct {
    const HlFunction *function;
    uint32_t library;
    uint32_t last_frame;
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
        Func func = {function, add_library(tables, function->module), HL_NONE};
        tables->func_rows[id] = g_array_append_val(tables->funcs, func)->len;
    }
    return tables->func_rows[id] - 1;
}

static uint32_t add_frame(Tables *tables, uint32_t func, uint8_t inline_depth)
{
    uint32_t *last = &FUNC(tables, func)->last_frame;
    for (uint32_t row = *last; row != HL_NONE; row = FRAME(tables, row)->next)
        if (FRAME(tables, row)->inline_depth == inline_depth)
            return row;
    Frame frame = {func, inline_depth, *last};
    return *last = g_array_append_val(tables->frames, frame)->len - 1;
}

static void add_stacks(Tables *tables)
{
    const HlTree *tree = hl_snapshot_get_tree(tables->export->snapshot);
    const uint32_t *rows = tables->export->stack_rows;
    for (HlNodeId node = 0; node < tree->count; node++) {
        if (rows[node] == HL_NONE)
            continue;
        uint32_t caller = rows[tree->parent[node]];
        int depth = 0;
        if (tree->flags[node] & HL_NODE_INLINED)
            depth =
                1 +
                (caller == HL_NONE ? 0 : FRAME(tables, STACK(tables, caller)->frame)->inline_depth);
        Stack stack = {
            add_frame(tables, add_func(tables, tree->function[node]), MIN(depth, MAX_INLINE_DEPTH)),
            caller == HL_NONE ? 0 : rows[node] - caller};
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
    static const char *const null_keys[] = {"nativeSymbol", "line", "column", "originalLocation"};
    uint32_t count = tables->frames->len;
    ff_write_table_start(writer, "frameTable");
    FF_WRITE_COLUMN (writer, "func", row, count)
        ff_write_integer(writer, FRAME(tables, row)->func);
    FF_WRITE_COLUMN (writer, "inlineDepth", row, count)
        ff_write_integer(writer, FRAME(tables, row)->inline_depth);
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
        ff_write_integer(writer, ff_numbering_add(strings, FUNC(tables, row)->function->name));
    FF_WRITE_COLUMN (writer, "resource", row, count)
        ff_write_index(writer, FUNC(tables, row)->library, "-1");
    FF_WRITE_COLUMN (writer, "source", row, count)
        ff_write_index(writer, ff_numbering_add(files, FUNC(tables, row)->function->file), "null");
    FF_WRITE_COLUMN (writer, "lineNumber", row, count) {
        uint32_t line = FUNC(tables, row)->function->line;
        ff_write_index(writer, line > 0 ? line : HL_NONE, "null");
    }
    ff_write_constant_column(writer, "columnNumber", "null", count);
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
    Tables tables = {export, stacks, frames, funcs, libraries, func_rows, library_rows};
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
