/* See frames.h. Frames get no addresses: with no binary to explain them, those would only keep
 * equal stacks apart. */
#include "frames.h"

#include "entries.h"

#define DELETED_SUFFIX " (deleted)"

enum {
    DEFAULT_MAX_STACK = 127,
    MAX_DEPTH = 1 << 20,
    MAX_CACHED_BYTES = 128 << 20,
    STRING_BLOCK_BYTES = 64 << 10,
};

/* What one distinct line says. */
typedef struct {
    Text text;
    uint64_t address;
    uint64_t start; /* of its function, where that tells it from namesakes; or 0 */
    uint64_t entry; /* the start that stands for it, once that is known; or 0 */
    uint32_t name_hash;
    const char *name; /* or NULL; equal names are one pointer */
    HlModuleId module;
    bool is_inlined;
    bool was_root;

    /* The frame that it last stood for, which depends on the lines around it. */
    HlFrame last;
    HlFrameId last_id;
} Line;

typedef struct {
    Line *line;
    const char *file;
    uint32_t line_number;
    bool is_inlined;
} Pending;

struct ScriptFrames {
    HlBuilder *builder;
    GHashTable *lines;
    GStringChunk *strings;
    GHashTable *root_names;
    ScriptEntries *entries;
    uint64_t n_stacks;
    size_t cached_bytes;
    bool exceeds_default;

    Pending *pending; /* leaf first */
    HlFrameId *ids;   /* with room for the cut frame */
    size_t count;
    size_t capacity;
};

/* By words, since hashing is most of the work on a large file. */
static guint hash_text(const void *data)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const Text *text = data;
    uint64_t hash = text->length;
    uint64_t word = 0;
    size_t at = 0;
    for (; at + sizeof word <= text->length; at += sizeof word) {
        memcpy(&word, text->at + at, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * golden_ratio;
    }
    for (; at < text->length; at++)
        word = word << 8 | (uint8_t)text->at[at];
    return (guint)(((hash << 23 | hash >> 41) ^ word) * golden_ratio >> 32);
}

static gboolean equal_texts(const void *left, const void *right)
{
    const Text *a = left;
    const Text *b = right;
    return a->length == b->length && memcmp(a->at, b->at, a->length) == 0;
}

ScriptFrames *script_frames_new(HlBuilder *builder)
{
    ScriptFrames *frames = g_new0(ScriptFrames, 1);
    frames->builder = builder;
    frames->lines = g_hash_table_new_full(hash_text, equal_texts, g_free, NULL);
    frames->strings = g_string_chunk_new(STRING_BLOCK_BYTES);
    frames->root_names = g_hash_table_new(NULL, NULL);
    frames->entries = script_entries_new();
    frames->ids = g_new(HlFrameId, 1);
    return frames;
}

void script_frames_free(ScriptFrames *frames)
{
    g_hash_table_unref(frames->lines);
    g_hash_table_unref(frames->root_names);
    script_entries_free(frames->entries);
    g_string_chunk_free(frames->strings);
    g_free(frames->pending);
    g_free(frames->ids);
    g_free(frames);
}

static bool fits_any(const char *const *patterns, const char *text)
{
    while (*patterns && !g_pattern_match_simple(*patterns, text))
        patterns++;
    return *patterns != NULL;
}

static HlModuleKind judge_module(const char *recorded)
{
    static const char *const jit[] = {
        "*perf-*.map", "*/jitted-*.so", "//anon*", "/memfd:*", "[anon:*", "[JIT*", NULL,
    };
    static const char *const user[] = {
        "[vdso*]",   "[vsyscall]", "[stack*]", "[heap]", "[vectors]",
        "[sigpage]", "[uprobes]",  "[vvar*]",  "[anon]", NULL,
    };
    static const char *const kernel[] = {
        "[*]", "*vmlinux*", "*.ko", "*.ko.*", "bpf_prog_*", "bpf_trampoline_*", "/proc/kcore", NULL,
    };
    g_autofree char *path = g_utf8_make_valid(recorded, -1); /* or else matching may abort */
    if (fits_any(jit, path))
        return HL_MODULE_JIT;
    return !fits_any(user, path) && fits_any(kernel, path) ? HL_MODULE_KERNEL : HL_MODULE_USER;
}

/* As perf's reports name it: from "/lib/modules/…/snd-pcm.ko.xz" to "[snd_pcm]". Or NULL. */
static char *name_kernel_module(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *ending = slash ? g_strrstr(slash, ".ko") : NULL;
    if (!ending)
        return NULL;
    return g_strdelimit(g_strdup_printf("[%.*s]", (int)(ending - slash - 1), slash + 1), "-", '_');
}

static HlModuleId add_module(HlBuilder *builder, Text text)
{
    if (text.length == 0 || text_equals(text, "[unknown]"))
        return HL_NONE;
    g_autofree char *path = text_dup(text);
    if (g_str_has_suffix(path, DELETED_SUFFIX))
        path[strlen(path) - strlen(DELETED_SUFFIX)] = '\0';
    HlModuleKind kind = judge_module(path);
    g_autofree char *name = kind == HL_MODULE_KERNEL ? name_kernel_module(path) : NULL;
    HlModule module = {.size = sizeof module, .path = path, .name = name, .kind = kind};
    return hl_builder_add_module(builder, &module);
}

static const char *intern(ScriptFrames *frames, Text text)
{
    g_autofree char *string = text_dup(text);
    return text.length > 0 ? g_string_chunk_insert_const(frames->strings, string) : NULL;
}

/* Code that is compiled while it runs may move anywhere, and an inlined frame has the offset of its
 * host. */
static bool has_fixed_start(const ScriptFrames *frames, const Line *line)
{
    const HlModule *module = hl_builder_get_module(frames->builder, line->module);
    return line->name && module && module->kind != HL_MODULE_JIT &&
           !g_str_has_prefix(line->name, "bpf_prog_");
}

static Line *add_line(ScriptFrames *frames, Text text)
{
    ScriptFrame parsed;
    if (!script_parse_frame(text, &parsed))
        return NULL;
    /* The text lies right after the struct, so that a hit touches little memory. */
    Line *line = g_malloc(sizeof *line + text.length);
    *line = (Line){
        .text = {memcpy(line + 1, text.at, text.length), text.length},
        .address = parsed.address,
        .name = intern(frames, parsed.symbol),
        .module = add_module(frames->builder, parsed.module),
        .is_inlined = parsed.is_inlined,
        .last_id = HL_NONE,
    };
    line->start = has_fixed_start(frames, line) ? parsed.start : 0;
    line->name_hash = hash_text(&parsed.symbol);
    g_hash_table_add(frames->lines, line);
    frames->cached_bytes += sizeof *line + text.length;
    return line;
}

bool script_frames_push(ScriptFrames *frames, Text text)
{
    if (frames->count == MAX_DEPTH)
        return false;
    Line *line = g_hash_table_lookup(frames->lines, &text);
    if (!line && !(line = add_line(frames, text)))
        return false;
    if (frames->count == frames->capacity) {
        frames->capacity = 2 * frames->capacity + DEFAULT_MAX_STACK;
        frames->pending = g_renew(Pending, frames->pending, frames->capacity);
        frames->ids = g_renew(HlFrameId, frames->ids, frames->capacity + 1);
    }
    frames->pending[frames->count++] = (Pending){.line = line, .is_inlined = line->is_inlined};
    return true;
}

bool script_frames_set_source(ScriptFrames *frames, const ScriptSource *source)
{
    if (frames->count == 0)
        return false;
    Pending *last = &frames->pending[frames->count - 1];
    last->file = intern(frames, source->file);
    last->line_number = last->file ? source->line : 0;
    last->is_inlined |= source->is_inlined;
    return true;
}

size_t script_frames_count(const ScriptFrames *frames)
{
    return frames->count;
}

bool script_frames_end_at_known_root(const ScriptFrames *frames)
{
    const Line *last = frames->count > 0 ? frames->pending[frames->count - 1].line : NULL;
    return last && (last->was_root || g_hash_table_contains(frames->root_names, last->name));
}

bool script_frames_are_at_limit(ScriptFrames *frames)
{
    if (frames->count < DEFAULT_MAX_STACK)
        return false;
    size_t depth = 0;
    for (size_t i = 0; i < frames->count; i++)
        depth += !frames->pending[i].is_inlined;
    frames->exceeds_default |= depth > DEFAULT_MAX_STACK;
    return depth == DEFAULT_MAX_STACK && !frames->exceeds_default;
}

void script_frames_drop(ScriptFrames *frames)
{
    frames->count = 0;
    if (frames->cached_bytes > MAX_CACHED_BYTES) {
        g_hash_table_remove_all(frames->lines);
        g_hash_table_remove_all(frames->root_names);
        g_string_chunk_clear(frames->strings);
        frames->cached_bytes = 0;
    }
}

static HlFrameId get_frame(HlBuilder *builder, const Pending *pending, HlModuleId module,
                           HlFrameFlags flags)
{
    Line *line = pending->line;
    uint64_t entry = pending->is_inlined ? 0 : line->entry;
    if (line->last_id == HL_NONE || line->last.entry != entry || line->last.module != module ||
        line->last.flags != flags || line->last.file != pending->file ||
        line->last.line != pending->line_number) {
        line->last = (HlFrame){
            .size = sizeof(HlFrame),
            .module = module,
            .flags = flags,
            .name = line->name,
            .file = pending->file,
            .line = pending->line_number,
            .entry = entry,
        };
        line->last_id = hl_builder_add_frame(builder, &line->last);
    }
    return line->last_id;
}

static void remember_root(ScriptFrames *frames, Line *line)
{
    if (!line->was_root && line->name)
        g_hash_table_add(frames->root_names, (void *)line->name);
    line->was_root = true;
}

/* Known lines only show which load the thread has, so of a stack without new ones the leaf does.
 * Without a tid, each stack may be of another process. */
static void find_entries(ScriptFrames *frames, const ScriptHeader *header)
{
    size_t count = MIN(frames->count, 1);
    for (size_t i = 0; i < frames->count; i++)
        count = frames->pending[i].line->start && !frames->pending[i].line->entry ? frames->count
                                                                                  : count;
    script_entries_set_thread(frames->entries, header->tid,
                              header->tid == -1 ? frames->n_stacks++ : hash_text(&header->name));
    while (count-- > 0) {
        Line *line = frames->pending[count].line;
        if (line->start)
            line->entry =
                script_entries_find(frames->entries, line->module, line->name_hash, line->start);
    }
}

/* An inlined frame names no module. It has the address of its host: the real frame that follows.
 * But perf also says "inlined" of a real frame whose symbol and debug information spell its name
 * differently. Such a frame is the last at its address, and its module is not known. */
HlStackHandle script_frames_take_stack(ScriptFrames *frames, const ScriptHeader *header,
                                       bool is_cut)
{
    find_entries(frames, header);
    const Pending *host = NULL;
    for (size_t i = frames->count; i-- > 0;) {
        const Pending *pending = &frames->pending[i];
        if (!pending->is_inlined || !host || host->line->address != pending->line->address ||
            (host->is_inlined && host->line->name == pending->line->name))
            host = pending;
        frames->ids[i] = get_frame(frames->builder, pending, host->line->module,
                                   host == pending ? 0 : HL_FRAME_INLINED);
    }
    size_t count = frames->count;
    if (is_cut)
        frames->ids[count++] = hl_builder_add_cut_frame(frames->builder);
    else if (count > 0)
        remember_root(frames, frames->pending[count - 1].line);
    script_frames_drop(frames);
    return hl_builder_add_stack(frames->builder, HL_NONE, frames->ids, count, HL_LEAF_FIRST);
}
