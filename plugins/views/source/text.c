/* See text.h. */
#include "text.h"

enum {
    N_KEPT = 8,
    KEPT_BYTES = 16 << 20, /* the newest is kept whatever its size */
};

static GMutex lock;
static GQueue kept; /* Text, newest first */

static void text_clear(void *data)
{
    Text *text = data;
    g_bytes_unref(text->bytes);
    g_array_unref(text->starts);
    g_array_unref(text->functions);
    g_array_unref(text->constructs);
    g_free(text->colors);
}

Text *text_ref(Text *text)
{
    return g_atomic_rc_box_acquire(text);
}

void text_unref(Text *text)
{
    g_atomic_rc_box_release_full(text, text_clear);
}

static GArray *list_starts(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    GArray *starts = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_array_set_size(starts, 1);
    for (uint32_t start = 0; start < size;) {
        const char *end = memchr(data + start, '\n', size - start);
        start = end ? (uint32_t)(end + 1 - data) : (uint32_t)size;
        g_array_append_val(starts, start);
    }
    return starts;
}

static Text *take_kept(GBytes *bytes, const Language *language, bool wants_colors)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (GList *link = kept.head; link; link = link->next) {
        Text *text = link->data;
        if (text->language == language && (text->wants_colors || !wants_colors) &&
            (text->bytes == bytes || g_bytes_equal(text->bytes, bytes))) {
            g_queue_unlink(&kept, link);
            g_queue_push_head_link(&kept, link);
            return text_ref(text);
        }
    }
    return NULL;
}

static void keep(Text *text)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    size_t bytes = 0;
    guint count = 0;
    for (GList *link = kept.head; link && count < N_KEPT - 1; link = link->next) {
        bytes += g_bytes_get_size(((Text *)link->data)->bytes);
        count += bytes <= KEPT_BYTES;
    }
    while (kept.length > count)
        text_unref(g_queue_pop_tail(&kept));
    g_queue_push_head(&kept, text_ref(text));
}

Text *text_get(const HlSourceFile *file, const char *recorded, bool wants_colors,
               GCancellable *cancellable)
{
    Language *language = language_find(recorded);
    Text *text = take_kept(file->text, language, wants_colors);
    if (text)
        return text;
    text = g_atomic_rc_box_new(Text);
    *text = (Text){
        .bytes = g_bytes_ref(file->text),
        .language = language,
        .wants_colors = wants_colors,
        .starts = list_starts(file->text),
        .functions = g_array_new(FALSE, FALSE, sizeof(Span)),
        .constructs = g_array_new(FALSE, FALSE, sizeof(Construct)),
    };
    if (language)
        text_parse(text, cancellable);
    if (!g_cancellable_is_cancelled(cancellable))
        keep(text);
    return text;
}

uint32_t text_count_lines(const Text *text)
{
    return text->starts->len - 1;
}

const char *text_get_line(const Text *text, uint32_t number, size_t *length)
{
    if (number == 0 || number > text_count_lines(text))
        return NULL;
    const uint32_t *starts = &g_array_index(text->starts, uint32_t, number - 1);
    const char *line = (const char *)g_bytes_get_data(text->bytes, NULL) + starts[0];
    *length = starts[1] - starts[0];
    *length -= *length > 0 && line[*length - 1] == '\n';
    *length -= *length > 0 && line[*length - 1] == '\r';
    return line;
}

void text_write_line(const Text *text, uint32_t number, HlAppendFunc append, void *data)
{
    size_t length = 0;
    const char *line = text_get_line(text, number, &length);
    if (!line)
        return;
    if (!text->colors) {
        append(data, line, length, HL_COLOR_TEXT);
        return;
    }
    const uint8_t *colors = text->colors + g_array_index(text->starts, uint32_t, number - 1);
    for (size_t start = 0, end = 0; start < length; start = end) {
        while (end < length && colors[end] == colors[start])
            end++;
        append(data, line + start, end - start, colors[start] ? colors[start] : HL_COLOR_TEXT);
    }
}
