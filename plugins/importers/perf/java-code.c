/* See java-code.h.
 *
 * The JVM tells of code some time after that has begun to run, and the agent comes late to what was
 * there before it. So an address means the newest code that was listed there by a little after the
 * sample, or else the first. The builder cannot look addresses up like that. It gets each body at a
 * time of its own, far beyond the recording's, and is asked about that time. */
#include "java-code.h"

#include "java-list.h"
#include <hotloupe/keyed-table.h>

#define LATENESS_NS INT64_C(50000000)
#define FIRST_BODY_NS (INT64_C(1) << 61)

enum {
    PAGE_BYTES = 1024,
    SCOPE_BYTES = 12, /* in the file */
};

typedef struct {
    uint32_t place; /* in the bytecode */
    uint32_t line;
} Line;

typedef struct {
    const char *signature; /* such as "Lshop/Cart$Item;" */
    const char *file;      /* or NULL */
    HlModuleId module;
} Class;

typedef struct {
    Class class;
    const char *name; /* with its descriptor */
    uint64_t bytecode;
    uint32_t length;
    uint32_t n_lines;
    Line lines[]; /* in order of place */
} Method;

/* A method that is inlined, and the line in it. */
typedef struct {
    const Method *method;
    uint32_t line;
    HlFrameId frame; /* HL_NONE until it is needed */
} Scope;

typedef struct {
    uint32_t end;
    guint first_scope; /* the next stretch's ends them */
} Stretch;

typedef struct {
    HlExtent place;
    int64_t body_ns;
    bool is_interpreter;
    guint first_stretch;
    guint n_stretches; /* without one that only ends the last */
} Code;

/* One of the things that have been at an address, or in a page. */
typedef struct Use {
    int64_t time_ns;
    const void *thing;
    const struct Use *older;
} Use;

typedef struct {
    HlRowKey key;
    const Use *newest;
} History;

struct PerfJavaCode {
    HlBuilder *builder;
    HlProcessId process;
    const char *architecture;
    GStringChunk *texts;
    GPtrArray *owned; /* each Method, Code and Use */
    Class class;      /* of the methods that come next; without a signature before the first */

    /* History. */
    GHashTable *methods_by_id;
    GHashTable *methods_by_address;
    GHashTable *code_by_page;

    GArray *stretches;
    GArray *scopes;
    GHashTable *interpreted; /* Interpreted */
};

typedef struct {
    HlRowKey method_and_line;
    bool is_made;
    HlFrameId frame;
} Interpreted;

PerfJavaCode *perf_java_code_new(HlBuilder *builder, HlProcessId process, const char *architecture)
{
    PerfJavaCode *self = g_new(PerfJavaCode, 1);
    *self = (PerfJavaCode){builder,
                           process,
                           architecture,
                           g_string_chunk_new(64 << 10),
                           g_ptr_array_new_with_free_func(g_free),
                           .methods_by_id = hl_keyed_table_new(NULL),
                           .methods_by_address = hl_keyed_table_new(NULL),
                           .code_by_page = hl_keyed_table_new(NULL),
                           .stretches = g_array_new(FALSE, FALSE, sizeof(Stretch)),
                           .scopes = g_array_new(FALSE, FALSE, sizeof(Scope)),
                           .interpreted = hl_keyed_table_new(NULL)};
    return self;
}

void perf_java_code_free(PerfJavaCode *self)
{
    g_string_chunk_free(self->texts);
    g_ptr_array_unref(self->owned);
    g_hash_table_unref(self->methods_by_id);
    g_hash_table_unref(self->methods_by_address);
    g_hash_table_unref(self->code_by_page);
    g_array_unref(self->stretches);
    g_array_unref(self->scopes);
    g_hash_table_unref(self->interpreted);
    g_free(self);
}

static void *allocate(PerfJavaCode *self, size_t size)
{
    void *memory = g_malloc(size);
    g_ptr_array_add(self->owned, memory);
    return memory;
}

static void add_use(PerfJavaCode *self, GHashTable *table, uint64_t key, int64_t time_ns,
                    const void *thing)
{
    History *history = hl_keyed_table_ensure(table, HL_ROW_KEY(key), sizeof *history);
    Use *use = allocate(self, sizeof *use);
    *use = (Use){time_ns, thing, history->newest};
    history->newest = use;
}

static const Use *get_newest_use(GHashTable *table, uint64_t key)
{
    const History *history = hl_keyed_table_find(table, HL_ROW_KEY(key));
    return history ? history->newest : NULL;
}

/* --- Classes and methods --- */

static HlModuleId add_module(const PerfJavaCode *self, const char *path, HlCategoryId category)
{
    return hl_builder_add_module(self->builder, &(HlModule){.size = sizeof(HlModule),
                                                            .path = path,
                                                            .kind = HL_MODULE_JIT,
                                                            .architecture = self->architecture,
                                                            .category = category});
}

/* From "jrt:/java.sql", "file:/app/shop%201.jar" or "jar:file:/app/all.jar!/lib/pool.jar!/". */
static HlModuleId add_home(const PerfJavaCode *self, const char *url)
{
    if (g_str_has_prefix(url, "jrt:/"))
        return add_module(self, url, HL_CATEGORY_SYSTEM);
    const char *start = strchr(url, '/');
    g_autofree char *path = start ? g_uri_unescape_string(start, NULL) : NULL;
    for (size_t end = path ? strlen(path) : 0; end > 1 && strchr("/!", path[end - 1]);)
        path[--end] = '\0';
    return add_module(self, path ? path : "[java]", HL_CATEGORY_MANAGED);
}

/* A class that is made at run time has an id that differs from run to run, as in
 * "LMain$$Lambda$7.0x00007f45b806d1c0;". */
static const char *keep_signature(PerfJavaCode *self, const char *signature)
{
    const char *lambda = strstr(signature, "$$Lambda");
    size_t length =
        lambda ? (size_t)(lambda - signature) + strlen("$$Lambda") : strcspn(signature, ".;");
    g_autofree char *plain = g_strdup_printf("%.*s;", (int)length, signature);
    return g_string_chunk_insert(self->texts, plain);
}

static bool add_class(PerfJavaCode *self, HlCursor body)
{
    const char *signature = hl_cursor_string(&body);
    const char *file = hl_cursor_string(&body);
    const char *url = hl_cursor_string(&body);
    if (body.failed)
        return false;
    const char *package_end = strrchr(signature, '/');
    g_autofree char *path = g_strdup_printf(
        "%.*s%s", package_end ? (int)(package_end - signature) : 0, signature + !!*signature, file);
    self->class =
        (Class){keep_signature(self, signature),
                *file ? g_string_chunk_insert_const(self->texts, path) : NULL, add_home(self, url)};
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    const Line *a = left;
    const Line *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static bool add_method(PerfJavaCode *self, int64_t time_ns, HlCursor body)
{
    uint64_t id = hl_cursor_u64(&body);
    uint64_t address = hl_cursor_u64(&body);
    uint64_t bytecode = hl_cursor_u64(&body);
    uint32_t length = hl_cursor_u32(&body);
    const char *name = hl_cursor_string(&body);
    const char *descriptor = hl_cursor_string(&body);
    if (body.failed || !self->class.signature)
        return false;
    g_autofree char *whole = g_strconcat(name, descriptor, NULL);
    uint32_t n_lines = (uint32_t)(body.left / sizeof(Line));
    Method *method = allocate(self, sizeof *method + n_lines * sizeof(Line));
    *method =
        (Method){self->class, g_string_chunk_insert(self->texts, whole), bytecode, length, n_lines};
    for (uint32_t i = 0; i < n_lines; i++) {
        method->lines[i].place = hl_cursor_u32(&body);
        method->lines[i].line = hl_cursor_u32(&body);
    }
    qsort(method->lines, n_lines, sizeof(Line), compare_lines);
    add_use(self, self->methods_by_id, id, time_ns, method);
    if (address)
        add_use(self, self->methods_by_address, address, time_ns, method);
    return true;
}

static const Method *find_method(const PerfJavaCode *self, uint64_t id)
{
    const Use *use = get_newest_use(self->methods_by_id, id);
    return use ? use->thing : NULL;
}

/* A method's entry has a place before the bytecode, and gets the first line. 0 if it has none. */
static uint32_t find_line(const Method *method, uint32_t place)
{
    uint32_t low = 0;
    for (uint32_t high = place > INT32_MAX ? 0 : method->n_lines; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (method->lines[middle].place <= place)
            low = middle;
        else
            high = middle;
    }
    return method->n_lines > 0 && method->class.file ? method->lines[low].line : 0;
}

/* Core makes a readable name of this. */
static char *spell_method(const Method *method)
{
    return g_strconcat(method->class.signature, method->name, NULL);
}

static HlFrameId add_frame(const PerfJavaCode *self, const Method *method, uint32_t line,
                           HlFrameFlags flags)
{
    g_autofree char *name = spell_method(method);
    return hl_builder_add_frame(self->builder, &(HlFrame){.size = sizeof(HlFrame),
                                                          .module = method->class.module,
                                                          .flags = flags,
                                                          .name = name,
                                                          .file = line ? method->class.file : NULL,
                                                          .line = line,
                                                          .definition_file = method->class.file});
}

/* --- Machine code --- */

/* The outermost method of each stretch is the compiled one, whose line goes into `places`. */
static bool add_stretches(PerfJavaCode *self, Code *code, HlCursor body, GArray *places)
{
    uint32_t start = 0;
    code->first_stretch = self->stretches->len;
    while (body.left > 0) {
        Stretch stretch = {hl_cursor_u32(&body), self->scopes->len};
        uint32_t depth = hl_cursor_u32(&body);
        if (body.failed || depth > body.left / SCOPE_BYTES)
            return false;
        for (uint32_t i = 0; i < depth; i++) {
            const Method *method = find_method(self, hl_cursor_u64(&body));
            uint32_t place = hl_cursor_u32(&body);
            if (!method || stretch.end <= start)
                continue;
            uint32_t line = find_line(method, place);
            if (i + 1 < depth)
                g_array_append_vals(self->scopes, &(Scope){method, line, HL_NONE}, 1);
            else
                g_array_append_vals(
                    places, &(HlBodyPlace){start, line, line ? method->class.file : NULL}, 1);
        }
        if (stretch.end > start)
            g_array_append_val(self->stretches, stretch);
        start = MAX(start, stretch.end);
    }
    code->n_stretches = self->stretches->len - code->first_stretch;
    g_array_append_vals(self->stretches, &(Stretch){UINT32_MAX, self->scopes->len}, 1);
    g_array_append_vals(places, &(HlBodyPlace){start}, 1);
    return true;
}

static bool add_code(PerfJavaCode *self, int64_t time_ns, HlCursor body)
{
    uint64_t id = hl_cursor_u64(&body);
    Code code = {{hl_cursor_u64(&body)}, FIRST_BODY_NS + self->owned->len};
    code.place.length = hl_cursor_u32(&body);
    const char *stub = hl_cursor_string(&body);
    const uint8_t *bytes = hl_cursor_take(&body, code.place.length);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(HlBodyPlace));
    if (body.failed || code.place.address > INT64_MAX || !add_stretches(self, &code, body, places))
        return false;
    const Method *method = id ? find_method(self, id) : NULL;
    if ((id && !method) || code.place.length == 0)
        return true;
    code.is_interpreter = g_str_equal(stub, "Interpreter");

    g_autofree char *name = method ? spell_method(method) : g_strdup(stub);
    HlBody contents = {sizeof contents, .code = code.is_interpreter ? NULL : bytes,
                       .definition_file = method ? method->class.file : NULL,
                       .n_places = places->len, .places = (const void *)places->data};
    HlModuleId module =
        method ? method->class.module : add_module(self, "[Java]", HL_CATEGORY_RUNTIME);
    hl_builder_map(self->builder,
                   &(HlMapping){sizeof(HlMapping), self->process, code.body_ns, code.place.address,
                                code.place.length, module, code.place.address, name,
                                method ? HL_CATEGORY_DEFAULT : HL_CATEGORY_RUNTIME, &contents});
    Code *kept = allocate(self, sizeof code);
    *kept = code;
    uint64_t last = code.place.address + code.place.length - 1;
    for (uint64_t page = code.place.address / PAGE_BYTES; page <= last / PAGE_BYTES; page++)
        add_use(self, self->code_by_page, page, time_ns, kept);
    return true;
}

bool perf_java_code_add(PerfJavaCode *self, uint32_t type, int64_t time_ns, HlCursor body)
{
    return type == JAVA_LIST_CLASS    ? add_class(self, body)
           : type == JAVA_LIST_METHOD ? add_method(self, time_ns, body)
           : type == JAVA_LIST_CODE   ? add_code(self, time_ns, body)
                                      : true;
}

/* --- Frames --- */

static const Code *find_code(const PerfJavaCode *self, int64_t time_ns, uint64_t address)
{
    const Code *found = NULL;
    for (const Use *use = get_newest_use(self->code_by_page, address / PAGE_BYTES); use;
         use = use->older) {
        const Code *code = use->thing;
        if (address - code->place.address >= code->place.length)
            continue;
        found = code;
        if (use->time_ns - LATENESS_NS <= time_ns)
            break;
    }
    return found;
}

/* While the interpreter enters or leaves a method, the frame may be a compiled caller's. So the
 * hints count only if they agree with each other. Else this returns HL_NONE. */
static HlFrameId find_interpreted(PerfJavaCode *self, int64_t time_ns, const PerfJavaHints *hints)
{
    const Use *use = get_newest_use(self->methods_by_address, hints->method);
    while (use && use->older && use->time_ns > time_ns)
        use = use->older;
    const Method *method = use ? use->thing : NULL;
    for (size_t i = 0; method && i < G_N_ELEMENTS(hints->bytecodes); i++) {
        uint64_t place = hints->bytecodes[i] - method->bytecode;
        if (place >= method->length && method->length > 0) /* a native method has no bytecode */
            continue;
        uint32_t line = find_line(method, (uint32_t)place);
        Interpreted *known = hl_keyed_table_ensure(
            self->interpreted, HL_ROW_KEY((uintptr_t)method, line), sizeof *known);
        if (!known->is_made)
            known->frame = add_frame(self, method, line, 0);
        known->is_made = true;
        return known->frame;
    }
    return HL_NONE;
}

static size_t list_inlined(const PerfJavaCode *self, const Code *code, uint64_t offset,
                           HlFrameId *frames, size_t room)
{
    const Stretch *stretches = &g_array_index(self->stretches, Stretch, code->first_stretch);
    guint low = 0;
    for (guint high = code->n_stretches; low < high;) {
        guint middle = low + (high - low) / 2;
        if (stretches[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    size_t count =
        low < code->n_stretches ? stretches[low + 1].first_scope - stretches[low].first_scope : 0;
    for (size_t i = 0; i < count && count <= room; i++) {
        Scope *scope = &g_array_index(self->scopes, Scope, stretches[low].first_scope + i);
        if (scope->frame == HL_NONE)
            scope->frame = add_frame(self, scope->method, scope->line, HL_FRAME_INLINED);
        frames[i] = scope->frame;
    }
    return count <= room ? count : 0;
}

size_t perf_java_code_resolve(PerfJavaCode *self, int64_t time_ns, uint64_t address, bool is_leaf,
                              const PerfJavaHints *hints, HlFrameId *frames, size_t room)
{
    uint64_t instruction = address - !is_leaf;
    const Code *code = find_code(self, time_ns, instruction);
    if (!code)
        return 0;
    *frames = code->is_interpreter ? find_interpreted(self, time_ns, hints) : HL_NONE;
    if (*frames != HL_NONE)
        return 1;
    size_t count = list_inlined(self, code, instruction - code->place.address, frames, room - 1);
    hl_builder_resolve(self->builder, self->process, code->body_ns, &address, 1, is_leaf,
                       frames + count);
    return count + 1;
}
