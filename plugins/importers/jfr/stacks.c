/* Makes frames and stacks of a chunk's constants, each when an event first needs it. */
#include "import.h"

enum {
    CACHE_BITS = 16,
};

/* async-profiler gives these to code that is not Java, and puts its library in place of the class.
 */
#define NATIVE_DESCRIPTOR "()L;"
#define KERNEL_DESCRIPTOR "(Lk;)L;"

#define UNNAMED_MODULE "[java]"

typedef struct {
    const char *name; /* as in "com/shop/Main$Cart", without the id of a hidden class */
    const char *file; /* or NULL */
    HlModuleId module;

    /* These are made when an event is about an object of the class. */
    const char *readable_name;
    HlFrameId new_object;
} Class;

/* By the bytes that spell it, so that most frames need not be decoded. */
typedef struct {
    uint64_t bytes[JFR_ITEM_SLACK / sizeof(uint64_t)];
    uint32_t chunk_number;
    HlFrameId frame;
} CachedFrame;

struct JfrStacks {
    uint32_t chunk_number; /* from 1 */
    GStringChunk *texts;
    GArray *classes; /* Class */
    GArray *methods; /* HlFrame, without a line */
    GArray *frames;  /* HlFrameId, of the stack that is being made */
    CachedFrame cache[1 << CACHE_BITS];
};

JfrStacks *jfr_stacks_new(void)
{
    JfrStacks *stacks = g_new0(JfrStacks, 1);
    stacks->texts = g_string_chunk_new(1 << 16);
    stacks->classes = g_array_new(FALSE, FALSE, sizeof(Class));
    stacks->methods = g_array_new(FALSE, FALSE, sizeof(HlFrame));
    stacks->frames = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    return stacks;
}

void jfr_stacks_free(JfrStacks *stacks)
{
    g_string_chunk_free(stacks->texts);
    g_array_unref(stacks->classes);
    g_array_unref(stacks->methods);
    g_array_unref(stacks->frames);
    g_free(stacks);
}

void jfr_stacks_forget(JfrStacks *stacks)
{
    stacks->chunk_number++;
    g_string_chunk_clear(stacks->texts);
    g_array_set_size(stacks->classes, 0);
    g_array_set_size(stacks->methods, 0);
}

/* Takes over `text`, and keeps it for as long as the chunk. */
static const char *keep(JfrImport *import, char *text)
{
    const char *kept = g_string_chunk_insert(import->stacks->texts, text);
    import->chunk.allowance -= (int64_t)strlen(text);
    g_free(text);
    return kept;
}

/* --- Classes --- */

static HlModuleId add_module(JfrImport *import, HlModule module)
{
    module.size = sizeof module;
    return hl_builder_add_module(import->builder, &module);
}

static HlModuleId add_java_module(JfrImport *import, const char *name, const char *place)
{
    bool is_jdk = g_str_has_prefix(name, "java.") || g_str_has_prefix(name, "jdk.");
    return add_module(import, (HlModule){
                                  .path = *place ? place : name,
                                  .name = g_str_has_suffix(place, ".jar") ? NULL : name,
                                  .kind = HL_MODULE_JIT,
                                  .category = is_jdk ? HL_CATEGORY_SYSTEM : HL_CATEGORY_MANAGED,
                              });
}

/* The file knows the place of a named module only, and not that of a jar on the class path. */
static HlModuleId find_java_module(JfrImport *import, const JfrRecord *class)
{
    JfrChunk *chunk = &import->chunk;
    JfrRecord package;
    JfrRecord record;
    JfrConstant *module = jfr_get_record(chunk, class, JFR_PACKAGE, &package)
                              ? jfr_find_constant(chunk, &package, JFR_MODULE)
                              : NULL;
    if (module && module->made_as == JFR_MODULE)
        return module->made;
    if (!module || !jfr_open_constant(chunk, module, &record))
        return add_java_module(import, UNNAMED_MODULE, "");
    g_autofree char *name = jfr_dup_text(chunk, &record, JFR_NAME);
    g_autofree char *place = jfr_dup_text(chunk, &record, JFR_LOCATION);
    module->made_as = JFR_MODULE;
    return module->made = add_java_module(import, *name ? name : UNNAMED_MODULE, place);
}

/* A class that is made at run time has an id after its name, which differs from run to run:
 * "Main$$Lambda$7+0x7f45b806d1c0/1029991479", "LambdaForm$MH.0x800c3a1a0". */
static bool strip_hidden_id(char *name)
{
    char *lambda = strstr(name, "$$Lambda");
    if (lambda) {
        lambda[strlen("$$Lambda")] = '\0';
        return true;
    }
    for (char *id = name; (id = strstr(id, "0x0")); id++) {
        if (id > name && strchr("+./", id[-1])) {
            id[-1] = '\0';
            return true;
        }
    }
    return false;
}

/* "com/shop/Main$Cart" is in "com/shop/Main.java". */
static char *dup_source_path(const char *name)
{
    const char *folder_end = strrchr(name, '/');
    const char *own = folder_end ? folder_end + 1 : name;
    own += strspn(own, "$");
    return g_strdup_printf("%.*s.java", (int)(own + strcspn(own, "$") - name), name);
}

/* Valid until the next call; or NULL. */
static Class *find_class(JfrImport *import, const JfrRecord *owner, JfrRole role)
{
    GArray *classes = import->stacks->classes;
    JfrConstant *constant = jfr_find_constant(&import->chunk, owner, role);
    if (!constant)
        return NULL;
    if (constant->made_as != JFR_CLASS) {
        JfrRecord record;
        if (!jfr_open_constant(&import->chunk, constant, &record))
            return NULL;
        char *name = jfr_dup_text(&import->chunk, &record, JFR_NAME);
        bool is_hidden = strip_hidden_id(name) || jfr_get_number(&record, JFR_HIDDEN);
        Class class = {keep(import, name), NULL, find_java_module(import, &record), NULL, HL_NONE};
        class.file = is_hidden || !*class.name ? NULL : keep(import, dup_source_path(class.name));
        constant->made_as = JFR_CLASS;
        constant->made = classes->len;
        g_array_append_val(classes, class);
    }
    return &g_array_index(classes, Class, constant->made);
}

/* An array's name is a descriptor, such as "[[I" or "[Ljava/lang/String;". */
static char *spell_class(const char *name)
{
    static const char *const primitives[] = {"Bbyte", "Cchar", "Ddouble", "Ffloat",
                                             "Iint",  "Jlong", "Sshort",  "Zboolean"};
    size_t n_dimensions = strspn(name, "[");
    name += n_dimensions;
    for (size_t i = 0; n_dimensions > 0 && *name && i < G_N_ELEMENTS(primitives); i++)
        name = *name == *primitives[i] ? primitives[i] : name;
    name += n_dimensions > 0 && *name;
    GString *text = g_string_new_len(name, (gssize)strcspn(name, ";"));
    while (n_dimensions-- > 0)
        g_string_append(text, "[]");
    return g_strdelimit(g_string_free(text, FALSE), "/", '.');
}

const char *jfr_get_class_name(JfrImport *import, const JfrRecord *event)
{
    Class *class = find_class(import, event, JFR_CLASS);
    if (class && !class->readable_name)
        class->readable_name = keep(import, spell_class(class->name));
    return class && *class->readable_name ? class->readable_name : "?";
}

HlStackHandle jfr_add_new_object(JfrImport *import, const JfrRecord *event, HlStackHandle stack)
{
    Class *class = find_class(import, event, JFR_CLASS);
    if (!class)
        return stack;
    if (class->new_object == HL_NONE) {
        g_autofree char *name = g_strdup_printf("[new %s]", jfr_get_class_name(import, event));
        HlFrame frame = {sizeof frame, HL_NONE, .name = name, .category = HL_CATEGORY_GC};
        class->new_object = hl_builder_add_frame(import->builder, &frame);
    }
    return hl_builder_add_stack(import->builder, stack, &class->new_object, 1, HL_ROOT_FIRST);
}

/* --- Methods --- */

/* Only the library's name is known, so none is taken for the user's. The JVM's stubs have none. */
static HlModuleId add_native_module(JfrImport *import, const char *library, bool is_kernel)
{
    if (is_kernel)
        return add_module(import, (HlModule){.path = "[kernel]",
                                             .kind = HL_MODULE_KERNEL,
                                             .category = HL_CATEGORY_KERNEL});
    bool is_jvm = !*library || g_str_has_prefix(library, "libjvm.");
    return add_module(import,
                      (HlModule){.path = *library ? library : "[jvm]",
                                 .category = is_jvm ? HL_CATEGORY_RUNTIME : HL_CATEGORY_SYSTEM});
}

/* Core makes a readable name of a descriptor, as it does for other tools. */
static HlFrame describe_method(JfrImport *import, const JfrRecord *method)
{
    const Class *class = find_class(import, method, JFR_TYPE);
    const char *owner = class ? class->name : "";
    g_autofree char *name = jfr_dup_text(&import->chunk, method, JFR_NAME);
    g_autofree char *descriptor = jfr_dup_text(&import->chunk, method, JFR_DESCRIPTOR);
    HlFrame frame = {sizeof frame, HL_NONE};
    bool is_kernel = g_str_equal(descriptor, KERNEL_DESCRIPTOR);
    if (!*name)
        return frame;
    if (is_kernel || !*owner || g_str_equal(descriptor, NATIVE_DESCRIPTOR)) {
        frame.module = add_native_module(import, owner, is_kernel);
        frame.name = keep(import, g_steal_pointer(&name));
        return frame;
    }
    descriptor[strcspn(descriptor, ")")] = '\0'; /* the result is no part of a name */
    frame.name =
        keep(import, g_strconcat("L", owner, ";", name, descriptor, *descriptor ? ")V" : "", NULL));
    frame.module = class->module;
    frame.definition_file = class->file;
    return frame;
}

/* Valid until the next call; or NULL. */
static const HlFrame *find_method(JfrImport *import, const JfrRecord *frame)
{
    GArray *methods = import->stacks->methods;
    JfrConstant *constant = jfr_find_constant(&import->chunk, frame, JFR_METHOD);
    if (!constant)
        return NULL;
    if (constant->made_as != JFR_METHOD) {
        JfrRecord record;
        if (!jfr_open_constant(&import->chunk, constant, &record))
            return NULL;
        HlFrame method = describe_method(import, &record);
        constant->made_as = JFR_METHOD;
        constant->made = methods->len;
        g_array_append_val(methods, method);
    }
    return &g_array_index(methods, HlFrame, constant->made);
}

/* --- Frames and stacks --- */

static bool is_inlined(JfrImport *import, const JfrRecord *frame)
{
    JfrConstant *tier = jfr_find_constant(&import->chunk, frame, JFR_TYPE);
    if (tier && tier->made_as != JFR_TYPE) {
        g_autofree char *name = jfr_dup_text(&import->chunk, frame, JFR_TYPE);
        tier->made_as = JFR_TYPE;
        tier->made = g_str_equal(name, "Inlined");
    }
    return tier && tier->made;
}

/* HL_NONE if its method was lost with the end of the chunk. */
static HlFrameId add_frame(JfrImport *import, const JfrRecord *record)
{
    const HlFrame *method = find_method(import, record);
    if (!method && import->chunk.lacks_constants)
        return HL_NONE;
    HlFrame frame = method ? *method : (HlFrame){sizeof frame, HL_NONE};
    int32_t line = (int32_t)jfr_get_number(record, JFR_LINE);
    if (line > 0 && frame.definition_file) {
        frame.file = frame.definition_file;
        frame.line = (uint32_t)line;
    }
    frame.flags = is_inlined(import, record) ? HL_FRAME_INLINED : 0;
    return hl_builder_add_frame(import->builder, &frame);
}

static HlFrameId take_frame(JfrImport *import, JfrItems *items)
{
    JfrStacks *stacks = import->stacks;
    HlCursor item = jfr_take_item(&import->chunk, items);
    HlCursor words = hl_cursor(item.at, JFR_ITEM_SLACK);
    uint64_t low = hl_cursor_u64(&words);
    uint64_t high = hl_cursor_u64(&words);
    low &= item.left < 8 ? (UINT64_C(1) << 8 * item.left) - 1 : UINT64_MAX;
    high &= item.left <= 8 ? 0 : (UINT64_C(1) << 8 * (item.left % 8)) - 1;
    bool fits = item.left < JFR_ITEM_SLACK;
    CachedFrame *cached =
        &stacks->cache[hl_row_key_hash(&HL_ROW_KEY(low, high)) >> (32 - CACHE_BITS)];
    if (fits && cached->chunk_number == stacks->chunk_number && cached->bytes[0] == low &&
        cached->bytes[1] == high)
        return cached->frame;

    JfrRecord record;
    HlFrameId frame =
        jfr_open_item(&import->chunk, items, item, &record) ? add_frame(import, &record) : HL_NONE;
    if (fits)
        *cached = (CachedFrame){{low, high}, stacks->chunk_number, frame};
    return frame;
}

static bool add_stack(JfrImport *import, const JfrRecord *record, HlStackHandle *stack)
{
    JfrItems items = jfr_get_items(&import->chunk, record, JFR_FRAMES);
    size_t count =
        (size_t)MIN(items.count, HL_MAX_STACK_FRAMES + 1); /* which the builder refuses */
    g_array_set_size(import->stacks->frames, (guint)count + 1);
    HlFrameId *frames = &g_array_index(import->stacks->frames, HlFrameId, 0);
    for (size_t i = 0; i < count; i++) {
        frames[i] = take_frame(import, &items);
        if (frames[i] == HL_NONE)
            return false;
    }
    if (count > 0 && jfr_get_number(record, JFR_TRUNCATED)) {
        frames[count++] = hl_builder_add_cut_frame(import->builder);
        import->has_cut_stacks = true;
    }
    *stack = hl_builder_add_stack(import->builder, HL_NONE, frames, count, HL_LEAF_FIRST);
    return true;
}

/* A stack that has lost a method is remembered as JFR_TRUNCATED. */
bool jfr_get_stack(JfrImport *import, const JfrRecord *event, HlStackHandle *stack)
{
    JfrConstant *constant = jfr_find_constant(&import->chunk, event, JFR_STACK);
    *stack = HL_NONE;
    if (!constant)
        return !import->chunk.lacks_constants || jfr_get_number(event, JFR_STACK) == 0;
    if (constant->made_as != JFR_STACK && constant->made_as != JFR_TRUNCATED) {
        JfrRecord record;
        bool is_whole = jfr_open_constant(&import->chunk, constant, &record) &&
                        add_stack(import, &record, stack);
        constant->made_as = is_whole ? JFR_STACK : JFR_TRUNCATED;
        constant->made = *stack;
    }
    *stack = constant->made;
    return constant->made_as == JFR_STACK;
}
