/* See javascript.h. A script may be listed after its functions, so the journal is replayed twice.
 *
 * V8 gives a function's plain name, or in older versions its name as in a perf map. Chakra adds
 * "Simple" to the name for its first tier, and compiles a loop by itself, with a name such as
 * "renderLoop2" and no line. All of these have their function's number. */
#include "javascript.h"

#include "tasks.h"

enum {
    CHAKRA_INTERPRETED = 1,
    CHAKRA_COMPILED = 2, /* and above it, loops */
};

/* The payload of an ETL_SCRIPT_CODE record. */
typedef struct {
    uint64_t context;
    uint64_t address;
    uint64_t size;
    uint32_t number;
    uint16_t kind; /* 0 in V8 */
    uint64_t script;
    uint32_t line;
    uint32_t column;
    HlCursor name;
} Code;

/* By process, context and the engine's id. */
typedef struct {
    HlRowKey key;
    HlCursor url;
} Script;

/* By process, context and Chakra's number. */
typedef struct {
    HlRowKey key;
    Code plainest;
} Function;

typedef struct {
    HlBuilder *builder;
    EtlAdjustMapping adjust;
    void *data;
    GHashTable *scripts;
    GHashTable *functions;
    GHashTable *places;
    bool is_mapping; /* in the second replay */
} Reader;

static void apply_script(void *data, EtlRecord *record, int64_t time_ns)
{
    Reader *self = data;
    HlCursor *payload = &record->payload;
    uint64_t id = hl_cursor_u64(payload);
    uint64_t context = win_read_pointer(payload, record->pointer_size);
    hl_cursor_u32(payload); /* flags */
    HlCursor url = hl_cursor_utf16(payload);
    if (payload->failed)
        return;
    HlProcessId process = etl_ensure_process(self->builder, record->pid, time_ns);
    Script *script =
        hl_keyed_table_ensure(self->scripts, HL_ROW_KEY(process, context, id), sizeof *script);
    /* A new context may have the address of an old one, and counts its scripts anew. */
    if (self->is_mapping || !script->url.at)
        script->url = url;
}

static bool parse_code(EtlRecord *record, Code *code)
{
    HlCursor *payload = &record->payload;
    code->context = win_read_pointer(payload, record->pointer_size);
    code->address = win_read_pointer(payload, record->pointer_size);
    code->size = hl_cursor_u64(payload);
    code->number = hl_cursor_u32(payload);
    hl_cursor_u16(payload); /* flags */
    code->kind = hl_cursor_u16(payload);
    code->script = hl_cursor_u64(payload);
    code->line = hl_cursor_u32(payload);
    code->column = hl_cursor_u32(payload);
    code->name = hl_cursor_utf16(payload);
    if (code->line == UINT32_MAX)
        code->line = code->column = 0;
    return !payload->failed;
}

static bool is_part_of(const Code *code, const Code *function)
{
    return code->script == function->script && function->line > 0 &&
           (code->line == 0 ||
            (code->line == function->line && code->column == function->column)) &&
           code->name.left >= function->name.left &&
           memcmp(code->name.at, function->name.at, function->name.left) == 0;
}

/* The code that has the plain name and the place of the same function. */
static const Code *find_plainest(const Reader *self, HlProcessId process, const Code *code)
{
    if (code->kind == 0)
        return code;
    Function *function = hl_keyed_table_ensure(
        self->functions, HL_ROW_KEY(process, code->context, code->number), sizeof *function);
    if (is_part_of(code, &function->plainest))
        return &function->plainest;
    if (code->line > 0)
        function->plainest = *code;
    return code;
}

/* NULL if it has none. A file's URL becomes its path, whichever system reads the trace. */
static char *dup_path(const Script *script)
{
    if (!script || script->url.left == 0)
        return NULL;
    g_autofree char *url = hl_utf16_decode(script->url);
    char *path = g_pattern_match_simple("file:///?:/*", url)
                     ? g_uri_unescape_string(url + strlen("file:///"), NULL)
                     : NULL;
    return path ? g_strdelimit(path, "/", '\\') : g_steal_pointer(&url);
}

static const char *name_chakra_tier(uint16_t kind)
{
    return kind == CHAKRA_INTERPRETED ? "interpreted"
           : kind == CHAKRA_COMPILED  ? "compiled"
           : kind > CHAKRA_COMPILED   ? "loop"
                                      : NULL;
}

static void map_code(const Reader *self, HlMapping mapping, const Code *code, const Code *plainest,
                     int64_t time_ns)
{
    const Script *script =
        hl_keyed_table_find(self->scripts, HL_ROW_KEY(mapping.space, code->context, code->script));
    g_autofree char *path = dup_path(script);
    g_autofree char *text = hl_utf16_decode(plainest->name);
    g_autofree char *anonymous = g_strdup_printf("(anonymous:%u)", plainest->line);
    g_autofree HlJitName *parsed = hl_jit_name_parse(text);
    HlJitName name = {.name = *text ? text : anonymous, .tier = name_chakra_tier(code->kind)};
    if (parsed && parsed->runtime == HL_RUNTIME_NODE)
        name = *parsed;
    bool is_engines = code->script == 0 && code->kind == 0 && !script && !name.module;

    HlModule module = {sizeof module, path ? path : name.module, .kind = HL_MODULE_JIT,
                       .category = is_engines ? HL_CATEGORY_RUNTIME : HL_CATEGORY_DEFAULT};
    if (!module.path)
        module.path = script ? "[eval]" : is_engines ? "[V8]" : "[JavaScript]";
    HlBody body = {sizeof body,
                   name.tier,
                   NULL,
                   path ? path : name.file,
                   plainest->line ? plainest->line : name.line,
                   plainest->line ? plainest->column : name.column};
    mapping.module = hl_builder_add_module(self->builder, &module);
    mapping.function = name.name;
    mapping.category = module.category;
    mapping.body = &body;
    self->adjust(self->data, &mapping, !is_engines, time_ns);
    hl_builder_map(self->builder, &mapping);
}

static void apply_code(void *data, EtlRecord *record, int64_t time_ns)
{
    Reader *self = data;
    Code code;
    if (!parse_code(record, &code))
        return;
    HlProcessId process = etl_ensure_process(self->builder, record->pid, time_ns);
    const Code *plainest = find_plainest(self, process, &code);
    if (!self->is_mapping)
        return;
    CodePlace *place =
        hl_keyed_table_ensure(self->places, HL_ROW_KEY(process, code.address), sizeof *place);
    guint content = hl_row_key_hash(
        &HL_ROW_KEY(code.script, code.number, (uint64_t)code.line << 32 | code.column));
    if (code_place_occupy(place, record->phase, content, code.size, time_ns))
        map_code(self,
                 (HlMapping){sizeof(HlMapping), process, place->loaded_ns, code.address, code.size,
                             .offset = code.address},
                 &code, plainest, time_ns);
}

void etl_map_javascript(EtlJournal *journal, HlBuilder *builder, EtlAdjustMapping adjust,
                        void *data)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_SCRIPT] = apply_script,
        [ETL_SCRIPT_CODE] = apply_code,
    };
    g_autoptr(GHashTable) scripts = hl_keyed_table_new(NULL);
    g_autoptr(GHashTable) functions = hl_keyed_table_new(NULL);
    g_autoptr(GHashTable) places = hl_keyed_table_new(NULL);
    Reader self = {builder, adjust, data, scripts, functions, places};
    etl_journal_replay(journal, handlers, &self);
    self.is_mapping = true;
    etl_journal_replay(journal, handlers, &self);
}
