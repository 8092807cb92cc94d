/* Unwraps what a trace may come in: xz, zstd, bzip2, zip and tar through libarchive, and gzip and
 * text with a byte-order mark through GIO. Each is known by its magic number alone. */
#include "io/source-private.h"

#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n-lib.h>
#include <string.h>

enum {
    MAX_LAYERS = 4,
    MAX_MEMBERS = 100000,
    PIECE = 32 << 10, /* small, so that what has been read is close to what has been unpacked */
    TAR_MAGIC_OFFSET = 257,
};

/* Reads a source from front to back, for a decoder. */
typedef struct {
    HlSource *source;
    uint64_t offset;
    struct archive *archive;
    GError *error; /* of the source, which libarchive cannot carry */
    GConverter *gzip;
    bool after_member; /* of a gzip file, which may hold several in a row */
    size_t used;       /* of the bytes that `piece` holds for gzip */
    size_t held;
    uint8_t piece[PIECE];
} Reader;

static Reader *reader_new(HlSource *source, uint64_t offset)
{
    Reader *reader = g_new0(Reader, 1);
    reader->source = hl_source_ref(source);
    reader->offset = offset;
    return reader;
}

static void reader_free(void *data)
{
    Reader *reader = data;
    archive_read_free(reader->archive);
    g_clear_object(&reader->gzip);
    g_clear_error(&reader->error);
    hl_source_unref(reader->source);
    g_free(reader);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

static gssize read_plain(void *data, void *buffer, size_t size, GError **error)
{
    Reader *reader = data;
    int64_t got = hl_source_read(reader->source, reader->offset, buffer, size, error);
    reader->offset += (uint64_t)MAX(got, 0);
    return (gssize)got;
}

static la_ssize_t feed_archive(struct archive *archive, void *data, const void **buffer)
{
    Reader *reader = data;
    *buffer = reader->piece;
    return reader->error ? -1 : read_plain(reader, reader->piece, PIECE, &reader->error);
}

static la_int64_t seek_archive(struct archive *archive, void *data, la_int64_t offset, int whence)
{
    Reader *reader = data;
    int64_t base = whence == SEEK_CUR ? (int64_t)reader->offset : 0;
    if (whence == SEEK_END)
        base = reader->error ? -1 : hl_source_measure(reader->source, &reader->error);
    if (base < 0 || offset < -base || offset > INT64_MAX - base)
        return ARCHIVE_FATAL;
    reader->offset = (uint64_t)(base + offset);
    return base + offset;
}

static void fail_damaged(const char *detail, GError **error)
{
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("Its compressed data is damaged or cut short (%s)."),
                detail ? detail : _("no detail"));
}

static void *fail_archive(Reader *reader, GError **error)
{
    if (reader->error)
        g_propagate_error(error, g_error_copy(reader->error));
    else
        fail_damaged(archive_error_string(reader->archive), error);
    return NULL;
}

static gssize read_unpacked(void *data, void *buffer, size_t size, GError **error)
{
    Reader *reader = data;
    /* A read that fails drops what it had already decoded, so ask for one block at a time. */
    la_ssize_t got = archive_read_data(reader->archive, buffer, MIN(size, 64 << 10));
    if (got < 0)
        fail_archive(reader, error);
    return MAX(got, -1);
}

static HlSource *open_entry(Reader *reader, const char *name, GError **error)
{
    g_autoptr(GInputStream) feed = hl_callback_stream_new(read_unpacked, reader, reader_free);
    return hl_source_new_decoded(reader->source, name, feed, error);
}

static HlSource *decompress(HlSource *source, int (*add_filter)(struct archive *), GError **error)
{
    g_autoptr(Reader) reader = reader_new(source, 0);
    struct archive_entry *entry = NULL;
    reader->archive = archive_read_new();
    add_filter(reader->archive);
    archive_read_support_format_raw(reader->archive);
    archive_read_support_format_empty(reader->archive);
    if (archive_read_open(reader->archive, reader, NULL, feed_archive, NULL) != ARCHIVE_OK)
        return fail_archive(reader, error);
    if (archive_filter_code(reader->archive, 0) == ARCHIVE_FILTER_NONE)
        return fail_archive(reader, error); /* too little follows the magic number */
    int status = archive_read_next_header(reader->archive, &entry);
    if (status == ARCHIVE_EOF) {
        g_autoptr(GInputStream) nothing = g_memory_input_stream_new();
        return hl_source_new_decoded(source, source->name, nothing, error);
    }
    if (status != ARCHIVE_OK)
        return fail_archive(reader, error);
    return open_entry(g_steal_pointer(&reader), source->name, error);
}

/* libarchive does not verify gzip's checksum, and GConverterInputStream stops after one member. */
static gssize read_gzip(void *data, void *buffer, size_t size, GError **error)
{
    Reader *reader = data;
    gsize written = 0;
    while (written == 0) {
        if (reader->used == reader->held) {
            gssize got = read_plain(reader, reader->piece, PIECE, error);
            if (got < 0)
                return -1;
            reader->used = 0;
            reader->held = (size_t)got;
        }
        const uint8_t *next = reader->piece + reader->used;
        size_t left = reader->held - reader->used;
        if (reader->after_member && (left == 0 || *next == 0)) /* zeros are padding */
            return 0;

        g_autoptr(GError) cause = NULL;
        gsize taken = 0;
        GConverterResult result = g_converter_convert(
            reader->gzip, next, left, buffer, size, G_CONVERTER_NO_FLAGS, &taken, &written, &cause);
        if (result == G_CONVERTER_ERROR) {
            fail_damaged(cause->message, error);
            return -1;
        }
        reader->used += taken;
        reader->after_member = result == G_CONVERTER_FINISHED;
        if (reader->after_member)
            g_converter_reset(reader->gzip);
    }
    return (gssize)written;
}

static HlSource *gunzip(HlSource *source, GError **error)
{
    Reader *reader = reader_new(source, 0);
    reader->gzip = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    g_autoptr(GInputStream) feed = hl_callback_stream_new(read_gzip, reader, reader_free);
    return hl_source_new_decoded(source, source->name, feed, error);
}

static HlSource *convert(HlSource *source, size_t mark_length, const char *charset, GError **error)
{
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", charset, error);
    if (!converter)
        return NULL;
    g_charset_converter_set_use_fallback(converter, TRUE);
    g_autoptr(GInputStream) raw =
        hl_callback_stream_new(read_plain, reader_new(source, mark_length), reader_free);
    g_autoptr(GInputStream) text = g_converter_input_stream_new(raw, G_CONVERTER(converter));
    return hl_source_new_decoded(source, source->name, text, error);
}

/* In `magic`, '?' stands for any byte. */
static bool has_magic(const char *head, size_t length, const char *magic)
{
    size_t i = 0;
    while (magic[i] && i < length && (magic[i] == '?' || magic[i] == head[i]))
        i++;
    return !magic[i];
}

/* Takes off one layer, or returns a reference to a source that has none. */
static HlSource *peel(HlSource *source, GError **error)
{
    char head[16];
    int64_t got = hl_source_read(source, 0, head, sizeof head, error);
    if (got < 0)
        return NULL;
    size_t length = (size_t)got;
    if (has_magic(head, length, "\x1f\x8b\x08"))
        return gunzip(source, error);
    if (has_magic(head, length, "\xfd\x37zXZ"))
        return decompress(source, archive_read_support_filter_xz, error);
    /* A frame of data, or one to skip. */
    if (has_magic(head, length, "\x28\xb5\x2f\xfd") || has_magic(head, length, "?\x2a\x4d\x18"))
        return decompress(source, archive_read_support_filter_zstd, error);
    /* The level, then a block or the end of the stream. */
    if (has_magic(head, length, "BZh?1AY&SY") || has_magic(head, length, "BZh?\x17rE8P\x90"))
        return decompress(source, archive_read_support_filter_bzip2, error);
    if (has_magic(head, length, "\xef\xbb\xbf"))
        return convert(source, 3, "UTF-8", error);
    if (has_magic(head, length, "\xff\xfe"))
        return convert(source, 2, "UTF-16LE", error);
    if (has_magic(head, length, "\xfe\xff"))
        return convert(source, 2, "UTF-16BE", error);
    return hl_source_ref(source);
}

HlSource *hl_source_unwrap(HlSource *source, GError **error)
{
    g_autoptr(HlSource) layer = hl_source_ref(source);
    for (int depth = 0; depth <= MAX_LAYERS; depth++) {
        g_autoptr(HlSource) outer = g_steal_pointer(&layer);
        layer = peel(outer, error);
        if (!layer || layer == outer)
            return g_steal_pointer(&layer);
    }
    g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                _("It is packed in more than %d layers, which is the limit."), MAX_LAYERS);
    return NULL;
}

bool hl_container_detect(HlSource *source)
{
    char head[TAR_MAGIC_OFFSET + sizeof "ustar"] = {0};
    hl_source_read(source, 0, head, sizeof head, NULL);
    const char *tar_magic = head + TAR_MAGIC_OFFSET;
    /* The NULs that pad a tar's first name keep a text from passing for one. */
    return memcmp(head, "PK\x03\x04", 4) == 0 ||
           (memcmp(tar_magic, "ustar", 5) == 0 && memchr(head, 0, TAR_MAGIC_OFFSET));
}

static Reader *open_container(HlSource *container, GError **error)
{
    g_autoptr(Reader) reader = reader_new(container, 0);
    char head[2] = {0};
    hl_source_read(container, 0, head, sizeof head, NULL);
    reader->archive = archive_read_new();
    archive_read_support_format_tar(reader->archive);
    if (memcmp(head, "PK", sizeof head) == 0) /* it would look for its directory in any file */
        archive_read_support_format_zip(reader->archive);
    archive_read_set_seek_callback(reader->archive, seek_archive);
    if (archive_read_open(reader->archive, reader, NULL, feed_archive, NULL) != ARCHIVE_OK)
        return fail_archive(reader, error);
    return g_steal_pointer(&reader);
}

/* Steps to the next file and returns its name, or NULL at the end or at damage. */
static char *next_member(Reader *reader)
{
    struct archive_entry *entry = NULL;
    for (int status; (status = archive_read_next_header(reader->archive, &entry)) != ARCHIVE_EOF &&
                     status >= ARCHIVE_WARN;) {
        const char *name = archive_entry_pathname(entry);
        while (name && g_str_has_prefix(name, "./"))
            name += strlen("./");
        if (archive_entry_filetype(entry) == AE_IFREG)
            return g_strdelimit(g_utf8_make_valid(name ? name : "?", -1), "\\", '/');
    }
    return NULL;
}

GStrv hl_container_list(HlSource *container, GError **error)
{
    g_autoptr(Reader) reader = open_container(container, error);
    if (!reader)
        return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (int count = 0; count <= MAX_MEMBERS; count++) {
        g_autofree char *name = next_member(reader);
        if (!name) {
            bool is_unreadable = count == 0 && archive_error_string(reader->archive);
            return reader->error || is_unreadable ? fail_archive(reader, error)
                                                  : g_strv_builder_end(names);
        }
        g_strv_builder_add(names, name);
    }
    g_set_error(error, HL_ERROR, HL_ERROR_LIMIT,
                _("The archive holds more than %d files, which is the limit."), MAX_MEMBERS);
    return NULL;
}

HlSource *hl_container_open(HlSource *container, const char *member, GError **error)
{
    g_autoptr(Reader) reader = open_container(container, error);
    if (!reader)
        return NULL;
    for (;;) {
        g_autofree char *name = next_member(reader);
        if (!name)
            break;
        if (g_str_equal(name, member)) {
            HlSource *source = open_entry(g_steal_pointer(&reader), name, error);
            if (source)
                source->member = g_steal_pointer(&name);
            return source;
        }
    }
    if (reader->error)
        return fail_archive(reader, error);
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("There is no such file."));
    return NULL;
}

bool hl_cabinet_detect(HlSource *source)
{
    char head[8] = {0};
    return hl_source_read(source, 0, head, sizeof head, NULL) == sizeof head &&
           memcmp(head, "MSCF\0\0\0\0", sizeof head) == 0;
}

HlSource *hl_cabinet_open(HlSource *cabinet, GError **error)
{
    g_autoptr(Reader) reader = reader_new(cabinet, 0);
    reader->archive = archive_read_new();
    archive_read_support_format_cab(reader->archive);
    g_autofree char *name =
        archive_read_open(reader->archive, reader, NULL, feed_archive, NULL) == ARCHIVE_OK
            ? next_member(reader)
            : NULL;
    if (!name)
        return fail_archive(reader, error);
    g_autoptr(HlSource) member = open_entry(g_steal_pointer(&reader), name, error);
    if (!member || hl_source_measure(member, error) < 0)
        return NULL;
    if (!member->feed_damage)
        return g_steal_pointer(&member);
    g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, member->feed_damage);
    return NULL;
}
