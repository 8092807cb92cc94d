/* See msf.h. */
#include "msf.h"

#include "pdb-layout.h"

#include <glib/gi18n-lib.h>

struct MsfStream {
    const Msf *msf;
    uint32_t size;
    HlCursor pages; /* 32-bit numbers */
    uint8_t *bytes; /* room for all of it, which costs memory only where it is filled */
    bool *is_read;  /* for each page */
};

struct Msf {
    HlSource *source;
    uint32_t page_size;
    uint32_t n_pages;
    MsfStream directory;
    MsfStream *streams;
    uint32_t n_streams;
    MsfStream empty;
};

/* --- Streams --- */

static uint32_t count_pages(const Msf *msf, uint64_t size)
{
    return (uint32_t)((size + msf->page_size - 1) / msf->page_size);
}

static uint32_t get_page(const MsfStream *stream, uint32_t index)
{
    return u32_at(stream->pages, index * sizeof(uint32_t));
}

/* Takes the stream's page numbers from `pages`, and returns whether they are in the file. */
static bool stream_init(MsfStream *stream, const Msf *msf, uint32_t size, HlCursor *pages)
{
    uint32_t count = count_pages(msf, size);
    *stream = (MsfStream){msf, size, hl_cursor_slice(pages, count * sizeof(uint32_t))};
    bool is_sound = !pages->failed && count <= msf->n_pages;
    for (uint32_t i = 0; is_sound && i < count; i++)
        is_sound = get_page(stream, i) < msf->n_pages;
    return is_sound;
}

static void stream_clear(MsfStream *stream)
{
    g_free(stream->bytes);
    g_free(stream->is_read);
}

/* Pages that are neighbours in the file are read together. */
static bool read_pages(MsfStream *stream, uint32_t first, uint32_t end)
{
    const Msf *msf = stream->msf;
    for (uint32_t next; first < end; first = next) {
        next = first + 1;
        if (stream->is_read[first])
            continue;
        uint64_t page = get_page(stream, first);
        while (next < end && !stream->is_read[next] &&
               get_page(stream, next) == page + (next - first))
            next++;
        uint64_t offset = (uint64_t)first * msf->page_size;
        size_t size = MIN((uint64_t)next * msf->page_size, stream->size) - offset;
        if (hl_source_read(msf->source, page * msf->page_size, stream->bytes + offset, size,
                           NULL) != (int64_t)size)
            return false;
        memset(stream->is_read + first, true, next - first);
    }
    return true;
}

HlCursor msf_stream_read(MsfStream *stream, uint64_t offset, uint64_t size)
{
    const Msf *msf = stream->msf;
    const HlCursor missing = {.failed = true};
    if (offset > stream->size || size > stream->size - offset)
        return missing;
    if (size == 0)
        return hl_cursor(NULL, 0);
    if (!stream->is_read) {
        stream->bytes = g_try_malloc(stream->size);
        stream->is_read = g_new0(bool, count_pages(msf, stream->size));
    }
    if (!stream->bytes ||
        !read_pages(stream, offset / msf->page_size, count_pages(msf, offset + size)))
        return missing;
    return hl_cursor(stream->bytes + offset, size);
}

HlCursor msf_stream_read_all(MsfStream *stream)
{
    return msf_stream_read(stream, 0, stream->size);
}

uint32_t msf_stream_get_size(const MsfStream *stream)
{
    return stream->size;
}

MsfStream *msf_get_stream(Msf *msf, uint32_t number)
{
    return number < msf->n_streams && number != STREAM_NONE ? &msf->streams[number] : &msf->empty;
}

/* --- The container --- */

/* Why a kind of PDB is not read, or NULL. */
static const char *explain_other_kind(HlCursor head)
{
    if (has_magic(head, PORTABLE_PDB_MAGIC))
        return _("It is a portable PDB, which describes .NET's IL and no machine code.");
    if (has_magic(head, MSFZ_MAGIC))
        return _("It is a compressed PDB (MSFZ), which cannot be read. Use the uncompressed one.");
    if (has_magic(head, OLD_MSF_MAGIC))
        return _("It is in the format of Visual C++ 6 or older, which cannot be read.");
    return NULL;
}

bool msf_is_pdb(HlCursor head)
{
    return has_magic(head, MSF_MAGIC) || explain_other_kind(head);
}

static bool read_streams(Msf *self, HlCursor directory)
{
    uint32_t count = hl_cursor_u32(&directory);
    HlCursor sizes = hl_cursor_slice(&directory, (uint64_t)count * sizeof(uint32_t));
    if (directory.failed)
        return false;
    self->n_streams = MIN(count, STREAM_NONE); /* nothing can refer to the others */
    self->streams = g_new0(MsfStream, self->n_streams);
    uint64_t n_used = 0;
    for (uint32_t i = 0; i < self->n_streams; i++) {
        uint32_t size = hl_cursor_u32(&sizes);
        if (!stream_init(&self->streams[i], self, size == MSF_NIL_SIZE ? 0 : size, &directory))
            return false;
        n_used += count_pages(self, self->streams[i].size);
    }
    return n_used <= self->n_pages; /* so memory is bounded by the file's size */
}

static bool read_directory(Msf *self, HlCursor superblock)
{
    uint32_t size = u32_at(superblock, MSF_DIRECTORY_SIZE);
    HlCursor map_pages = bytes_from(superblock, MSF_MAP_PAGES);
    MsfStream map;
    bool is_sound = stream_init(&map, self, count_pages(self, size) * sizeof(uint32_t), &map_pages);
    if (is_sound) {
        HlCursor pages = msf_stream_read_all(&map);
        is_sound = stream_init(&self->directory, self, size, &pages) &&
                   read_streams(self, msf_stream_read_all(&self->directory));
    }
    stream_clear(&map);
    return is_sound;
}

static bool check_length(HlSource *source, uint64_t needed, GError **error)
{
    int64_t length = hl_source_measure(source, error);
    if (length >= 0 && (uint64_t)length < needed) {
        g_autofree char *present = g_format_size_full(length, G_FORMAT_SIZE_LONG_FORMAT);
        g_autofree char *whole = g_format_size_full(needed, G_FORMAT_SIZE_LONG_FORMAT);
        g_set_error(error, HL_ERROR, HL_ERROR_DAMAGED, _("It is cut short: it has %s of %s."),
                    present, whole);
        return false;
    }
    return length >= 0;
}

Msf *msf_open(HlSource *source, GError **error)
{
    g_autofree uint8_t *head = g_malloc(MSF_MAX_PAGE_BYTES);
    int64_t length = hl_source_read(source, 0, head, MSF_MAX_PAGE_BYTES, error);
    if (length < 0)
        return NULL;
    HlCursor superblock = hl_cursor(head, length);
    if (!has_magic(superblock, MSF_MAGIC)) {
        const char *reason = explain_other_kind(superblock);
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNSUPPORTED,
                            reason ? reason : _("It is not a PDB."));
        return NULL;
    }
    uint32_t page_size = u32_at(superblock, MSF_PAGE_SIZE);
    uint32_t n_pages = u32_at(superblock, MSF_PAGE_COUNT);
    bool has_page_size = page_size >= MSF_MIN_PAGE_BYTES && page_size <= MSF_MAX_PAGE_BYTES &&
                         (page_size & (page_size - 1)) == 0;
    if (has_page_size && !check_length(source, (uint64_t)n_pages * page_size, error))
        return NULL;

    Msf *self = g_new(Msf, 1);
    *self = (Msf){hl_source_ref(source), page_size, n_pages, .empty.msf = self};
    if (!has_page_size || !read_directory(self, bytes_at(superblock, 0, page_size))) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("Its directory of streams is damaged."));
        g_clear_pointer(&self, msf_free);
    }
    return self;
}

void msf_free(Msf *msf)
{
    for (uint32_t i = 0; i < msf->n_streams; i++)
        stream_clear(&msf->streams[i]);
    g_free(msf->streams);
    stream_clear(&msf->directory);
    hl_source_unref(msf->source);
    g_free(msf);
}
