/* See reader.h. This file has the header and finds the blocks. Before version 6, each block is
 * wrapped in an object that has a name:
 *
 *     5 5 1, version, oldest reader, length, name, 6, size, padding, content, 6 */
#include "reader.h"

#include "blocks.h"

#include <glib/gi18n-lib.h>

#define MAGIC "Nettrace"
#define SERIALIZER "!FastSerialization.1"

enum {
    NEWEST_VERSION = 6,
    PIECE_BYTES = 512 << 10,
    MAX_BLOCK_BYTES = 256 << 20,
    MAX_FRAME_BYTES = 128, /* of all that precedes a block's content */
    OLD_TRACE_BYTES = 48,
    LAST_TICKS_AT = 12, /* in a block of events */

    TAG_END_OF_FILE = 1,
    TAG_OBJECT = 5,
    TAG_END_OF_OBJECT = 6,
};

typedef struct {
    HlSource *source;
    GError *error;
    uint64_t offset; /* of the next block */
    bool is_old;

    GByteArray *window;
    uint64_t window_offset;
} File;

typedef struct {
    NettraceBlockKind kind;
    uint32_t version; /* of an old object */
    HlCursor content;
    bool is_cut;
} Block;

bool nettrace_detect(const uint8_t *head, size_t length)
{
    /* A text may begin with the word too, but has no zero after it. */
    return length >= strlen(MAGIC) + sizeof(uint32_t) && memcmp(head, MAGIC, strlen(MAGIC)) == 0 &&
           head[strlen(MAGIC) + 1] == 0;
}

/* Up to `size` bytes, which last until the next call. */
static HlCursor peek(File *file, uint64_t offset, size_t size)
{
    GByteArray *window = file->window;
    if (offset - file->window_offset + size > window->len) {
        g_byte_array_set_size(window, (guint)MAX(size, PIECE_BYTES));
        int64_t got = file->error ? 0
                                  : hl_source_read(file->source, offset, window->data, window->len,
                                                   &file->error);
        g_byte_array_set_size(window, (guint)MAX(got, 0));
        file->window_offset = offset;
    }
    size_t skipped = offset - file->window_offset;
    return hl_cursor(window->data + skipped, MIN(size, window->len - skipped));
}

static NettraceBlockKind find_kind(HlCursor name)
{
    static const char *const names[] = {
        [NETTRACE_BLOCK_TRACE] = "Trace",         [NETTRACE_BLOCK_EVENTS] = "EventBlock",
        [NETTRACE_BLOCK_TYPES] = "MetadataBlock", [NETTRACE_BLOCK_SEQUENCE_POINT] = "SPBlock",
        [NETTRACE_BLOCK_STACKS] = "StackBlock",
    };
    for (size_t kind = NETTRACE_BLOCK_TRACE; kind < G_N_ELEMENTS(names); kind++) {
        if (name.left == strlen(names[kind]) && memcmp(name.at, names[kind], name.left) == 0)
            return (NettraceBlockKind)kind;
    }
    return NETTRACE_BLOCK_UNKNOWN;
}

/* Returns the size of the content, or more than any has. */
static uint32_t read_old_frame(HlCursor *frame, Block *block)
{
    uint8_t tag = hl_cursor_u8(frame);
    if (tag == TAG_END_OF_FILE)
        return 0;
    hl_cursor_u16(frame);
    block->version = hl_cursor_u32(frame);
    hl_cursor_u32(frame);
    uint32_t length = hl_cursor_u32(frame);
    if (length > MAX_FRAME_BYTES / 2)
        return UINT32_MAX;
    block->kind = find_kind(hl_cursor_slice(frame, length));
    if (hl_cursor_u8(frame) != TAG_END_OF_OBJECT || tag != TAG_OBJECT)
        return UINT32_MAX;
    return block->kind == NETTRACE_BLOCK_TRACE ? OLD_TRACE_BYTES : hl_cursor_u32(frame);
}

/* Returns false if what lies here is no block. */
static bool read_block(File *file, Block *block)
{
    *block = (Block){NETTRACE_BLOCK_END};
    HlCursor frame = peek(file, file->offset, MAX_FRAME_BYTES);
    size_t available = frame.left;
    uint32_t size = 0;
    if (file->is_old) {
        size = read_old_frame(&frame, block);
    } else {
        size = hl_cursor_u32(&frame);
        block->kind = MIN(size >> 24, NETTRACE_BLOCK_UNKNOWN);
        size &= 0xffffff;
    }
    block->is_cut = frame.failed;
    if (block->is_cut)
        return true;
    /* A file that a crash left may end in zeros, which would read as the end. */
    if (size > MAX_BLOCK_BYTES || (block->kind == NETTRACE_BLOCK_END && frame.left > 0))
        return false;

    file->offset += available - frame.left;
    if (file->is_old && block->kind != NETTRACE_BLOCK_TRACE)
        file->offset += -file->offset % 4;
    block->content = peek(file, file->offset, size);
    block->is_cut = block->content.left < size;
    file->offset += size + file->is_old;
    return true;
}

/* --- The header --- */

static void read_settings(HlCursor *content, NettraceHeader *header)
{
    for (uint32_t left = hl_cursor_u32(content); left > 0 && !content->failed; left--) {
        g_autofree char *key = nettrace_read_text(content);
        g_autofree char *value = nettrace_read_text(content);
        int64_t number = (int64_t)MIN(g_ascii_strtoull(value, NULL, 10), UINT32_MAX);
        if (g_str_equal(key, "ProcessId"))
            header->pid = number;
        else if (g_str_equal(key, "ExpectedCPUSamplingRate"))
            header->interval_ns = number;
        else if (g_str_equal(key, "HardwareThreadCount"))
            header->n_processors = (uint32_t)number;
    }
}

/* Nanoseconds since 1970, or 0. */
static int64_t read_date(HlCursor *content)
{
    int parts[8]; /* year, month, weekday, day, hour, minute, second, millisecond */
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        parts[i] = hl_cursor_u16(content);
    g_autoptr(GDateTime) date =
        parts[0] > 1970 && parts[0] < 2100
            ? g_date_time_new_utc(parts[0], parts[1], parts[3], parts[4], parts[5], parts[6])
            : NULL;
    return date ? (g_date_time_to_unix(date) * 1000 + parts[7]) * 1000000 : 0;
}

static bool read_trace(HlCursor content, NettraceHeader *header)
{
    const double latest_start_ns = 2e18;
    header->start_unix_ns = read_date(&content);
    header->start_ticks = hl_cursor_u64(&content);
    uint64_t ticks_per_second = hl_cursor_u64(&content);
    uint32_t pointer_size = hl_cursor_u32(&content);
    header->pid = -1;
    if (header->version < NEWEST_VERSION) {
        header->pid = hl_cursor_u32(&content);
        header->n_processors = hl_cursor_u32(&content);
        header->interval_ns = hl_cursor_u32(&content);
    } else {
        read_settings(&content, header);
    }
    if (content.failed || ticks_per_second == 0 || (pointer_size != 4 && pointer_size != 8))
        return false;
    header->pointer_size = (uint8_t)pointer_size;
    header->ns_per_tick = 1e9 / (double)ticks_per_second;
    double start_ns = (double)header->start_ticks * header->ns_per_tick;
    header->start_ns = start_ns < latest_start_ns ? (int64_t)start_ns : 0;
    return true;
}

static void read_header(File *file, NettraceHeader *header)
{
    HlCursor start = peek(file, 0, MAX_FRAME_BYTES);
    size_t available = start.left;
    hl_cursor_take(&start, strlen(MAGIC));
    file->is_old = hl_cursor_u32(&start) != 0;
    if (file->is_old) {
        hl_cursor_take(&start, strlen(SERIALIZER));
    } else {
        header->version = hl_cursor_u32(&start);
        hl_cursor_u32(&start); /* a higher minor version only adds things */
    }
    file->offset = available - start.left;
    Block block = {.is_cut = start.failed};
    bool is_block = block.is_cut || read_block(file, &block);
    if (file->is_old)
        header->version = block.version;
    if (file->error)
        return;

    if (header->version > NEWEST_VERSION && (!file->is_old || block.kind == NETTRACE_BLOCK_TRACE))
        g_set_error(&file->error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                    _("It is a .nettrace file of version %u. Hotloupe reads versions 4 to 6."),
                    header->version);
    else if (block.is_cut)
        g_set_error_literal(&file->error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("The file ends within its header. The recorder may have been killed "
                              "before it wrote anything."));
    else if (!is_block || block.kind != NETTRACE_BLOCK_TRACE ||
             file->is_old != (header->version < NEWEST_VERSION) ||
             !read_trace(block.content, header))
        g_set_error_literal(&file->error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("The header of this .nettrace file is damaged."));
}

static void read_blocks(File *file, NettracePass *pass, uint64_t length)
{
    g_autoptr(NettraceBlocks) blocks = nettrace_blocks_new(pass);
    double progress_per_byte = (pass->progress_to - pass->progress_from) / (double)length;
    while (!file->error) {
        Block block;
        if (!read_block(file, &block)) {
            pass->n_damaged_bytes += length - MIN(file->offset, length);
            return;
        }
        size_t unread = nettrace_blocks_read(blocks, block.kind, block.content);
        pass->is_cut = block.is_cut;
        if (block.is_cut || block.kind == NETTRACE_BLOCK_END)
            return;
        pass->n_damaged_bytes += unread;
        hl_source_set_progress(file->source,
                               pass->progress_from + progress_per_byte * (double)file->offset);
    }
}

bool nettrace_read(HlSource *source, NettracePass *pass, GError **error)
{
    int64_t length = hl_source_measure(source, error);
    if (length < 0)
        return false;
    g_autoptr(GByteArray) window = g_byte_array_sized_new(PIECE_BYTES);
    File file = {source, .window = window};
    read_header(&file, &pass->header);
    if (!file.error)
        read_blocks(&file, pass, (uint64_t)length);
    if (!file.error)
        return true;
    g_propagate_error(error, file.error);
    return false;
}

/* --- A file that grows --- */

static bool lasts_beyond(const Block *block, const NettraceHeader *header, int64_t time_ns)
{
    HlCursor head = block->content;
    hl_cursor_take(&head, LAST_TICKS_AT);
    double ticks = (double)(int64_t)(hl_cursor_u64(&head) - header->start_ticks);
    return block->kind == NETTRACE_BLOCK_EVENTS && time_ns != HL_TIME_MAX &&
           (double)header->start_ns + ticks * header->ns_per_tick > (double)time_ns;
}

static bool follow_blocks(NettraceFollower *self, File *file, int64_t until_ns)
{
    NettracePass *pass = &self->pass;
    while (!self->has_ended) {
        self->offset = file->offset;
        Block block;
        if (!read_block(file, &block)) {
            uint64_t length = (uint64_t)MAX(hl_source_measure(file->source, NULL), 0);
            pass->n_damaged_bytes += length - MIN(self->offset, length);
            self->has_ended = true;
        } else if (block.is_cut || lasts_beyond(&block, &pass->header, until_ns)) {
            return block.is_cut;
        } else {
            pass->n_damaged_bytes += nettrace_blocks_read(self->blocks, block.kind, block.content);
            self->has_ended = block.kind == NETTRACE_BLOCK_END;
        }
    }
    return true;
}

bool nettrace_follow(NettraceFollower *follower, HlSource *source, int64_t until_ns)
{
    g_autoptr(GByteArray) window = g_byte_array_sized_new(PIECE_BYTES);
    NettraceHeader *header = &follower->pass.header;
    File file = {source,          NULL, follower->offset, header->version < NEWEST_VERSION, window,
                 follower->offset};
    if (!follower->blocks)
        read_header(&file, header);
    if (!follower->blocks && !file.error)
        follower->blocks = nettrace_blocks_new(&follower->pass);
    bool has_read_all = !follower->blocks || follow_blocks(follower, &file, until_ns);
    g_clear_error(&file.error);
    return has_read_all;
}

void nettrace_follower_clear(NettraceFollower *follower)
{
    g_clear_pointer(&follower->blocks, nettrace_blocks_free);
    follower->has_ended = true;
}
