/* See byte-heap.h. */
#include "model/byte-heap.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdio.h>

enum {
    BYTES_IN_MEMORY = 32 << 20
};

typedef struct {
    char *path; /* NULL once it has no name */
    FILE *stream;
    GMappedFile *mapping;
} Spill;

struct HlByteHeap {
    GByteArray *latest;
    uint64_t size;
    Spill *spill; /* or NULL */
    GError *error;
};

static void spill_free(void *data)
{
    Spill *spill = data;
    g_clear_pointer(&spill->mapping, g_mapped_file_unref);
    g_clear_pointer(&spill->stream, fclose);
    if (spill->path)
        g_unlink(spill->path);
    g_free(spill->path);
    g_free(spill);
}

HlByteHeap *hl_byte_heap_new(void)
{
    return g_memdup2(&(HlByteHeap){g_byte_array_new()}, sizeof(HlByteHeap));
}

void hl_byte_heap_free(HlByteHeap *heap)
{
    g_clear_pointer(&heap->latest, g_byte_array_unref);
    g_clear_pointer(&heap->spill, spill_free);
    g_clear_error(&heap->error);
    g_free(heap);
}

static void start_spill(HlByteHeap *heap)
{
    Spill *spill = heap->spill = g_new0(Spill, 1);
    int descriptor = g_file_open_tmp("hotloupe-XXXXXX", &spill->path, &heap->error);
    spill->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    /* Where an open file can lose its name, not even a crash leaves it behind. */
    if (spill->path && g_unlink(spill->path) == 0)
        g_clear_pointer(&spill->path, g_free);
}

static void flush(HlByteHeap *heap)
{
    if (!heap->spill)
        start_spill(heap);
    FILE *stream = heap->spill->stream;
    if (!heap->error &&
        (!stream || fwrite(heap->latest->data, 1, heap->latest->len, stream) < heap->latest->len ||
         fflush(stream) != 0))
        g_set_error(&heap->error, HL_ERROR, HL_ERROR_LIMIT,
                    _("Its events do not fit into the temporary folder %s (%s)."), g_get_tmp_dir(),
                    g_strerror(errno));
    g_byte_array_set_size(heap->latest, 0);
}

uint64_t hl_byte_heap_append(HlByteHeap *heap, const void *bytes, uint32_t size)
{
    if (heap->latest->len > BYTES_IN_MEMORY)
        flush(heap);
    g_byte_array_append(heap->latest, bytes, size);
    heap->size += size;
    return heap->size - size;
}

GBytes *hl_byte_heap_seal(HlByteHeap *heap, GError **error)
{
    Spill *spill = heap->spill;
    if (!spill)
        return g_byte_array_free_to_bytes(g_steal_pointer(&heap->latest));
    flush(heap);
    if (!heap->error)
        spill->mapping = g_mapped_file_new_from_fd(fileno(spill->stream), FALSE, &heap->error);
    if (heap->error) {
        g_propagate_error(error, g_steal_pointer(&heap->error));
        return NULL;
    }
    return g_bytes_new_with_free_func(g_mapped_file_get_contents(spill->mapping),
                                      g_mapped_file_get_length(spill->mapping), spill_free,
                                      g_steal_pointer(&heap->spill));
}
