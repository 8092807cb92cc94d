/* Reads the binary CPU profiles of gperftools. They consist of words of the recording machine:
 *
 *     0  3  0  period in microseconds  0
 *     count  depth  address...             for each stack, leaf first
 *     0  1  0
 *
 * The text of /proc/PID/maps follows. */
#include "pprof.h"

#include <glib/gi18n-lib.h>

/* "start-end r-xp offset device inode path", or the brief "start-end: path". */
#define MAPPING_PATTERN                                                                            \
    "^\\s*([[:xdigit:]]{1,16})-([[:xdigit:]]{1,16})"                                               \
    "(?::|\\s+..x.\\s+([[:xdigit:]]{1,16})\\s+\\S+\\s+(\\d+))\\s+(\\S.*)"

enum {
    HEADER_WORDS_AFTER_LENGTH = 3,
    MAX_HANDLER_FRAMES = 2,
    STACKS_FOR_EACH_EXCEPTION = 32, /* that lacks the frame of the signal handler */
    MAX_BUILD_PATH_BYTES = 4096,
};

typedef struct {
    HlCursor cursor;
    size_t word_bytes;
    uint64_t period_us;
} Words;

typedef struct {
    uint64_t count;
    uint64_t *addresses;
    size_t depth;
} Stack;

static uint64_t read_word(Words *words)
{
    return words->word_bytes == 8 ? hl_cursor_u64(&words->cursor) : hl_cursor_u32(&words->cursor);
}

/* Only the header tells the size and the byte order of a word. */
static bool read_header(const uint8_t *bytes, size_t length, Words *words)
{
    for (int form = 0; form < 4; form++) {
        *words = (Words){hl_cursor(bytes, length), form < 2 ? 8 : 4};
        words->cursor.big_endian = form % 2;
        uint64_t header[5];
        for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
            header[i] = read_word(words);
        words->period_us = header[3];
        if (!words->cursor.failed && header[0] == 0 && header[1] == HEADER_WORDS_AFTER_LENGTH &&
            header[2] == 0 && header[3] > 0 && header[4] == 0)
            return true;
    }
    return false;
}

HlProbeScore gperftools_probe(const uint8_t *head, size_t length)
{
    return read_header(head, length, &(Words){0}) || gperftools_is_heap(head, length)
               ? HL_PROBE_CERTAIN
               : HL_PROBE_NO;
}

/* `addresses` has room for all words. Returns whether the stacks end as they should. */
static bool read_stacks(Words *words, uint64_t *addresses, GArray *stacks)
{
    for (;;) {
        uint64_t count = read_word(words);
        uint64_t depth = read_word(words);
        if (words->cursor.failed || depth > words->cursor.left / words->word_bytes)
            return false;
        for (size_t i = 0; i < depth; i++)
            addresses[i] = read_word(words);
        if (count == 0 && depth == 1 && addresses[0] == 0)
            return true;
        if (count > 0)
            g_array_append_vals(stacks, &(Stack){count, addresses, (size_t)depth}, 1);
        addresses += depth;
    }
}

/* --- Mappings --- */

static uint64_t fetch_number(const GMatchInfo *match, int group, guint base)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_ascii_strtoull(text, NULL, base);
}

static void add_mapping(HlBuilder *builder, HlProcessId process, const GMatchInfo *match,
                        const char *build)
{
    g_autofree char *text = g_match_info_fetch(match, 5);
    if (g_str_has_suffix(text, " (deleted)"))
        *strrchr(text, ' ') = '\0';
    g_autofree char *path = g_str_has_prefix(text, "$build")
                                ? g_strconcat(build, text + strlen("$build"), NULL)
                                : g_strdup(text);
    HlModule module = {.size = sizeof module,
                       .path = path,
                       .address_kind = HL_ADDRESS_FILE_OFFSET,
                       .inode = fetch_number(match, 4, 10)};
    uint64_t start = fetch_number(match, 1, 16);
    uint64_t end = fetch_number(match, 2, 16);
    hl_builder_map(builder, &(HlMapping){.size = sizeof(HlMapping),
                                         .space = process,
                                         .start = start,
                                         .length = end > start ? end - start : 0,
                                         .module = hl_builder_add_module(builder, &module),
                                         .offset = fetch_number(match, 3, 16)});
}

char *gperftools_take_line(HlCursor *text)
{
    const uint8_t *end = memchr(text->at, '\n', text->left);
    size_t length = end ? (size_t)(end - text->at) + 1 : text->left;
    return g_strstrip(g_strndup((const char *)hl_cursor_take(text, length), length));
}

/* A line "build=PATH" says what "$build" stands for in later paths. */
void gperftools_add_mappings(HlBuilder *builder, HlProcessId process, HlCursor *text)
{
    if (!text) {
        hl_builder_add_note(
            builder, &(HlNote){sizeof(HlNote), "cut-short", _("The file is cut short"),
                               _("It ends before its list of modules, so no function has a name."),
                               _("Copy the file again, or record again.")});
        return;
    }
    g_autoptr(GRegex) pattern = g_regex_new(MAPPING_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) build = g_string_new("$build");
    while (text->left > 0) {
        g_autofree char *line = gperftools_take_line(text);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_str_has_prefix(line, "build=") && strlen(line) < MAX_BUILD_PATH_BYTES)
            g_string_assign(build, line + strlen("build="));
        else if (g_regex_match(pattern, line, 0, &match))
            add_mapping(builder, process, match, build->str);
    }
}

/* --- The frames of the profiler's signal handler --- */

/* The address that nearly all stacks have at this depth, or 0. A vote finds the only candidate. */
static uint64_t find_common_address(const GArray *array, size_t depth)
{
    const Stack *stacks = (const void *)array->data;
    uint64_t candidate = 0;
    int64_t lead = 0;
    for (guint i = 0; i < array->len; i++) {
        uint64_t address = depth < stacks[i].depth ? stacks[i].addresses[depth] : 0;
        candidate = lead == 0 ? address : candidate;
        lead += address == candidate ? 1 : -1;
    }
    guint n_others = 0;
    for (guint i = 0; i < array->len; i++)
        n_others += depth >= stacks[i].depth || stacks[i].addresses[depth] != candidate;
    return n_others <= array->len / STACKS_FOR_EACH_EXCEPTION ? candidate : 0;
}

/* False only if its binary is at hand, and says that no signal handler returns to it. */
static bool may_end_handler(HlBuilder *builder, HlProcessId process, uint64_t address)
{
    HlTimeRange steady;
    uint64_t own = 0;
    HlModuleId module = hl_builder_find_module(builder, process, 0, address, &own, &steady);
    g_autoptr(HlBinary) binary = module == HL_NONE ? NULL : hl_builder_open_binary(builder, module);
    HlUnwindRule rule = {.size = sizeof rule};
    return !binary || !hl_binary_get_unwind_rule(binary, own - 1, &rule) || rule.is_signal_frame;
}

static void drop_caller_if(Stack *stack, uint64_t address)
{
    if (stack->depth > 1 && stack->addresses[1] == address) {
        stack->addresses[1] = stack->addresses[0];
        stack->addresses++;
        stack->depth--;
    }
}

/* The leaf comes from the signal, and the rest from a walk that may start within its handler and
 * meet the leaf again. pprof takes callers that nearly all stacks share for the handler's. In a
 * small program they are often real, so the binaries have the last word. */
static void drop_handler_frames(HlBuilder *builder, HlProcessId process, GArray *stacks)
{
    uint64_t common[MAX_HANDLER_FRAMES];
    size_t n_dropped = 0;
    for (size_t i = 0; i < MAX_HANDLER_FRAMES; i++) {
        common[i] = find_common_address(stacks, i + 1);
        if (!common[i])
            break;
        if (may_end_handler(builder, process, common[i]))
            n_dropped = i + 1;
    }
    for (guint i = 0; i < stacks->len; i++) {
        Stack *stack = &g_array_index(stacks, Stack, i);
        for (size_t j = 0; j < n_dropped; j++)
            drop_caller_if(stack, common[j]);
        if (stack->depth > 0)
            drop_caller_if(stack, stack->addresses[0]);
    }
}

/* --- Samples --- */

static void add_samples(HlBuilder *builder, HlProcessId process, const GArray *stacks,
                        uint64_t period_us)
{
    HlThreadId thread = hl_builder_add_thread(builder, process, -1, HL_TIME_MIN);
    HlMetricId cpu = hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    HlMetricId samples = hl_builder_add_metric(builder, "samples", HL_UNIT_COUNT, false);
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(HlFrameId));
    for (guint i = 0; i < stacks->len && hl_builder_check(builder, NULL); i++) {
        const Stack *stack = &g_array_index(stacks, Stack, i);
        HlFrameId *frames = (void *)g_array_set_size(array, (guint)stack->depth)->data;
        hl_builder_resolve(builder, process, 0, stack->addresses, stack->depth, true, frames);
        HlStackHandle handle =
            hl_builder_add_stack(builder, HL_NONE, frames, stack->depth, HL_LEAF_FIRST);
        double count = (double)stack->count;
        hl_builder_add_real_sample(builder, cpu, 0, thread, HL_CPU_UNKNOWN, handle,
                                   count * (double)period_us * 1000);
        hl_builder_add_real_sample(builder, samples, 0, thread, HL_CPU_UNKNOWN, handle, count);
    }
}

bool gperftools_read(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(GBytes) bytes = pprof_read_whole(source, error);
    if (!bytes)
        return false;
    HlCursor all = hl_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (gperftools_is_heap(all.at, all.left))
        return gperftools_read_heap(all, builder, error);
    Words words;
    bool has_header = read_header(all.at, all.left, &words);
    g_autofree uint64_t *addresses = g_try_new(uint64_t, words.cursor.left / words.word_bytes + 1);
    if (!addresses) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_LIMIT,
                            _("One of its tables does not fit into memory."));
        return false;
    }
    g_autoptr(GArray) stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    bool is_whole = has_header && read_stacks(&words, addresses, stacks);
    if (!is_whole && stacks->len == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It is cut short, or is damaged."));
        return false;
    }

    HlProcessId process = hl_builder_add_process(builder, -1, HL_TIME_MIN);
    hl_builder_set_timeless(builder);
    gperftools_add_mappings(builder, process, is_whole ? &words.cursor : NULL);
    drop_handler_frames(builder, process, stacks);
    add_samples(builder, process, stacks, words.period_us);
    return true;
}
