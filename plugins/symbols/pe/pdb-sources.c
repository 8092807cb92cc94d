/* See pdb-sources.h. Paths match in any case. */
#include "pdb-sources.h"
#include "srcsrv.h"

#include <hotloupe/json.h>
#include <hotloupe/source-file.h>

enum {
    MOST_DEFLATE_RATIO = 1032,
    MOST_EMBEDDED_BYTES = 256 << 20, /* of all files together */
    MOST_LINK_STREAMS = 1000,
};

struct PdbSources {
    const PdbFile *file; /* or NULL */
    bool is_managed;
    GHashTable *links; /* Source Link's: a path or its start with "*", in lower case -> a URL */
    Srcsrv *srcsrv;    /* or NULL */
    GHashTable *known; /* a path -> Origin */
    size_t n_embedded_bytes;
};

typedef struct {
    char *url;
    GBytes *text;
} Origin;

GBytes *inflate_bytes(HlCursor packed, size_t size, size_t limit)
{
    g_autofree void *content =
        size <= limit && size / MOST_DEFLATE_RATIO < packed.left ? g_try_malloc(size) : NULL;
    g_autoptr(GZlibDecompressor) inflater = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_RAW);
    gsize n_read = 0;
    gsize n_written = 0;
    if (!content || g_converter_convert(G_CONVERTER(inflater), packed.at, packed.left, content,
                                        size, G_CONVERTER_INPUT_AT_END, &n_read, &n_written,
                                        NULL) != G_CONVERTER_FINISHED)
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&content), n_written);
}

/* --- Source Link --- */

static void add_links(PdbSources *self, HlCursor text)
{
    if (text.left == 0)
        return;
    if (has_magic(text, "\xef\xbb\xbf"))
        text = bytes_from(text, 3);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text.at, text.left);
    g_autoptr(HlSource) source = hl_source_new_for_bytes("-", bytes, NULL);
    g_autoptr(HlJson) json = hl_json_new(source, 0, text.left);
    for (const char *key = hl_json_enter_object(json) ? hl_json_next_key(json) : NULL; key;
         key = hl_json_next_key(json)) {
        if (!g_str_equal(key, "documents") || !hl_json_enter_object(json))
            continue;
        while ((key = hl_json_next_key(json))) {
            char *path = g_ascii_strdown(key, -1);
            g_hash_table_insert(self->links, path, g_strdup(hl_json_read_text(json)));
        }
    }
}

/* The whole path, or else its longest start. */
static char *dup_link(const PdbSources *self, const char *path)
{
    g_autoptr(GString) key = g_string_ascii_down(g_string_new(path));
    const char *url = g_hash_table_lookup(self->links, key->str);
    if (url || g_hash_table_size(self->links) == 0)
        return g_strdup(url);
    size_t length = key->len + 1;
    while (!url && length-- > 0)
        url = g_hash_table_lookup(self->links,
                                  g_string_append_c(g_string_truncate(key, length), '*')->str);
    if (!url)
        return NULL;
    g_autofree char *rest = g_strdelimit(g_strdup(path + length), "\\", '/');
    g_autofree char *escaped = g_uri_escape_string(rest, "/", FALSE);
    GString *whole = g_string_new(url);
    g_string_replace(whole, "*", escaped, 1);
    return g_string_free(whole, FALSE);
}

/* --- Embedded files --- */

/* That of a .NET compiler starts with its size if it is compressed, and else with 0. */
static GBytes *unpack(PdbSources *self, SourceFile file)
{
    HlCursor content = file.embedded;
    if (self->file) {
        g_autofree char *lower = g_ascii_strdown(file.path, -1);
        g_autofree char *name = g_strconcat("/src/files/", lower, NULL);
        content = pdb_file_read_named_stream(self->file, name);
    }
    size_t limit = MIN(HL_MAX_SOURCE_MB << 20, MOST_EMBEDDED_BYTES - self->n_embedded_bytes);
    uint32_t size = self->is_managed ? hl_cursor_u32(&content) : 0;
    GBytes *text = size > 0 ? inflate_bytes(content, size, limit)
                   : content.left > 0 && content.left <= limit
                       ? g_bytes_new(content.at, content.left)
                       : NULL;
    self->n_embedded_bytes += text ? g_bytes_get_size(text) : 0;
    return text;
}

/* --- Either --- */

static void origin_free(void *data)
{
    Origin *origin = data;
    g_free(origin->url);
    g_bytes_unref(origin->text);
    g_free(origin);
}

PdbSources *pdb_sources_new(HlCursor source_link)
{
    PdbSources *self = g_new(PdbSources, 1);
    *self = (PdbSources){NULL, true, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         NULL, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free)};
    add_links(self, source_link);
    return self;
}

/* A linker that is given several lists numbers their streams. */
PdbSources *pdb_sources_new_for_file(const PdbFile *file, bool is_managed)
{
    PdbSources *self = pdb_sources_new(pdb_file_read_named_stream(file, "sourcelink"));
    self->file = file;
    self->is_managed = is_managed;
    for (int number = 1; number <= MOST_LINK_STREAMS; number++) {
        g_autofree char *name = g_strdup_printf("sourcelink$%d", number);
        HlCursor text = pdb_file_read_named_stream(file, name);
        if (text.left == 0)
            break;
        add_links(self, text);
    }
    self->srcsrv = srcsrv_new(pdb_file_read_named_stream(file, "srcsrv"));
    return self;
}

void pdb_sources_free(PdbSources *self)
{
    g_hash_table_unref(self->links);
    g_hash_table_unref(self->known);
    g_clear_pointer(&self->srcsrv, srcsrv_free);
    g_free(self);
}

void pdb_sources_announce(PdbSources *self, HlLookup *lookup, SourceFile file)
{
    if (!file.digest || !file.path)
        return;
    hl_lookup_add_checksum(lookup, file.path, file.digest_type, file.digest);
    Origin *origin = g_hash_table_lookup(self->known, file.path);
    if (!origin) {
        origin = g_new(Origin, 1);
        *origin = (Origin){dup_link(self, file.path), unpack(self, file)};
        if (!origin->url && self->srcsrv)
            origin->url = srcsrv_dup_target(self->srcsrv, file.path);
        g_hash_table_insert(self->known, g_strdup(file.path), origin);
    }
    if (origin->url || origin->text)
        hl_lookup_add_source(lookup, file.path, origin->url, origin->text);
}
