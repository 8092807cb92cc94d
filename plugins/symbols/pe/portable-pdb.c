/* See portable-pdb.h. The container is that of ECMA-335, II.24, and the tables are described in
 * "Portable PDB v1.0: Format Specification". Rows count from 1. */
#include "portable-pdb.h"

#include "names.h"
#include "pdb-layout.h"

#include <glib/gi18n-lib.h>

enum {
    ROOT_VERSION_LENGTH = 12,
    ID_BYTES = 20,
    GUID_BYTES = 16,

    TABLES_WIDE_HEAPS = 6,
    TABLES_PRESENT = 8,
    WIDE_STRINGS = 1,
    WIDE_GUIDS = 2,
    WIDE_BLOBS = 4,
    TABLE_DEFINITIONS = 0x06, /* of methods, in the assembly */
    TABLE_DOCUMENTS = 0x30,
    TABLE_METHODS,
    TABLE_SCOPES,
    TABLE_VARIABLES,
    TABLE_CONSTANTS,
    TABLE_IMPORTS,
    TABLE_STATE_MACHINES,
    TABLE_EXTRAS,
    N_TABLES = 64,

    /* An extra belongs to a row of one of many tables, which its lowest bits tell. */
    OWNER_BITS = 5,
    OWNER_DOCUMENT = 22,

    METHOD_TOKEN = 0x06, /* its top byte; the rest is its row */
    MAX_PATH_BYTES = 4096,
};

/* Where a statement starts. */
typedef struct {
    Span il;
    uint32_t document;
    uint32_t line;
} Point;

struct PortablePdb {
    GBytes *bytes;
    char *debug_id;
    HlCursor guids;
    HlCursor blobs;
    HlCursor documents;
    HlCursor methods;
    size_t guid_width; /* of an index */
    size_t blob_width;
    size_t document_width;
    HlCursor source_link;
    GHashTable *texts; /* a document -> the blob of its embedded source */

    /* Addresses come in order, so the last of each is kept. */
    uint32_t token;
    GArray *points;
    uint32_t document;
    GString *path;
};

static HlCursor find_stream(HlCursor file, const char *name)
{
    HlCursor headers = bytes_from(file, ROOT_VERSION_LENGTH);
    hl_cursor_take(&headers, hl_cursor_u32(&headers));
    hl_cursor_u16(&headers); /* flags */
    for (uint32_t left = hl_cursor_u16(&headers); left > 0 && !headers.failed; left--) {
        uint32_t offset = hl_cursor_u32(&headers);
        uint32_t size = hl_cursor_u32(&headers);
        const char *own_name = hl_cursor_string(&headers);
        skip_padding(&headers, strlen(own_name) + 1);
        if (g_str_equal(own_name, name))
            return bytes_at(file, offset, size);
    }
    return (HlCursor){.failed = headers.failed};
}

static size_t measure_document(const PortablePdb *self)
{
    return 2 * (self->blob_width + self->guid_width);
}

static size_t measure_method(const PortablePdb *self)
{
    return self->document_width + self->blob_width;
}

static void read_counts(HlCursor *bytes, uint64_t present, uint32_t *counts)
{
    for (size_t i = 0; i < N_TABLES; i++)
        counts[i] = present >> i & 1 ? hl_cursor_u32(bytes) : counts[i];
}

static void read_extras(PortablePdb *self, HlCursor tables, const uint32_t *counts,
                        size_t string_width);

/* `id` is the stream that has the sizes of the assembly's own tables. */
static bool read_tables(PortablePdb *self, HlCursor tables, HlCursor id)
{
    uint8_t wide = u8_at(tables, TABLES_WIDE_HEAPS);
    tables = bytes_from(tables, TABLES_PRESENT);
    uint64_t present = hl_cursor_u64(&tables);
    hl_cursor_u64(&tables); /* which are sorted */
    uint32_t counts[N_TABLES] = {0};
    id = bytes_from(id, ID_BYTES + sizeof(uint32_t)); /* and the entry point */
    read_counts(&id, hl_cursor_u64(&id), counts);
    read_counts(&tables, present, counts);
    self->guid_width = wide & WIDE_GUIDS ? 4 : 2;
    self->blob_width = wide & WIDE_BLOBS ? 4 : 2;
    self->document_width = counts[TABLE_DOCUMENTS] > UINT16_MAX ? 4 : 2;
    self->documents =
        hl_cursor_slice(&tables, (uint64_t)counts[TABLE_DOCUMENTS] * measure_document(self));
    self->methods =
        hl_cursor_slice(&tables, (uint64_t)counts[TABLE_METHODS] * measure_method(self));
    read_extras(self, tables, counts, wide & WIDE_STRINGS ? 4 : 2);
    /* The tables of an assembly would come first, but a PDB has none. */
    return !tables.failed && (present & ((UINT64_C(1) << TABLE_DOCUMENTS) - 1)) == 0;
}

PortablePdb *portable_pdb_open(GBytes *bytes, GError **error)
{
    PortablePdb *self = g_new0(PortablePdb, 1);
    self->bytes = g_bytes_ref(bytes);
    self->points = g_array_new(FALSE, FALSE, sizeof(Point));
    self->path = g_string_new(NULL);
    self->texts = g_hash_table_new(NULL, NULL);
    HlCursor file = hl_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    HlCursor id = find_stream(file, "#Pdb");
    self->guids = find_stream(file, "#GUID");
    self->blobs = find_stream(file, "#Blob");
    if (!has_magic(file, PORTABLE_PDB_MAGIC) || id.left < ID_BYTES || self->guids.failed ||
        self->blobs.failed || !read_tables(self, find_stream(file, "#~"), id)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It is a portable PDB that is damaged or cut short."));
        portable_pdb_free(self);
        return NULL;
    }
    self->debug_id = spell_debug_id(id, 1);
    return self;
}

void portable_pdb_free(PortablePdb *pdb)
{
    g_bytes_unref(pdb->bytes);
    g_free(pdb->debug_id);
    g_array_unref(pdb->points);
    g_string_free(pdb->path, TRUE);
    g_hash_table_unref(pdb->texts);
    g_free(pdb);
}

const char *portable_pdb_get_debug_id(const PortablePdb *pdb)
{
    return pdb->debug_id;
}

/* --- Numbers and blobs --- */

/* It has 7, 14 or 29 bits, high byte first, as its first bits say. */
static uint32_t read_packed(HlCursor *bytes, int *n_bits)
{
    uint32_t value = hl_cursor_u8(bytes);
    *n_bits = value < 0x80 ? 7 : value < 0xc0 ? 14 : 29;
    bytes->failed |= value >= 0xe0;
    for (int i = 0; i < *n_bits / 8; i++)
        value = value << 8 | hl_cursor_u8(bytes);
    return value & ((UINT32_C(1) << *n_bits) - 1);
}

static uint32_t read_unsigned(HlCursor *bytes)
{
    int n_bits = 0;
    return read_packed(bytes, &n_bits);
}

/* The sign is rotated into the lowest bit. The result is in two's complement. */
static uint32_t read_signed(HlCursor *bytes)
{
    int n_bits = 0;
    uint32_t value = read_packed(bytes, &n_bits);
    return (value >> 1) - ((value & 1) << (n_bits - 1));
}

static uint32_t read_index(HlCursor *row, size_t width)
{
    return width == 2 ? hl_cursor_u16(row) : hl_cursor_u32(row);
}

static HlCursor get_blob(const PortablePdb *self, uint32_t index)
{
    HlCursor rest = bytes_from(self->blobs, index);
    return hl_cursor_slice(&rest, read_unsigned(&rest));
}

static HlCursor get_row(HlCursor table, size_t size, uint32_t number)
{
    return bytes_at(table, (uint64_t)(number - 1) * size, size);
}

/* --- Extras, which the specification calls custom debug information --- */

/* `tables` starts after the methods. */
static void read_extras(PortablePdb *self, HlCursor tables, const uint32_t *counts,
                        size_t string_width)
{
    static const uint8_t owners[] = {0x00, 0x01, 0x02, 0x04, 0x06, 0x08, 0x09, 0x0a, 0x0e,
                                     0x11, 0x14, 0x17, 0x1a, 0x1b, 0x20, 0x23, 0x26, 0x27,
                                     0x28, 0x2a, 0x2b, 0x2c, 0x30, 0x32, 0x33, 0x34, 0x35};
    const uint32_t source_link = 0xcc110556; /* how the GUID of each kind starts */
    const uint32_t embedded_source = 0x0e8a571b;
    size_t widths[N_TABLES];
    size_t owner_width = 2;
    for (size_t i = 0; i < N_TABLES; i++)
        widths[i] = counts[i] > UINT16_MAX ? 4 : 2;
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++)
        owner_width = counts[owners[i]] > UINT16_MAX >> OWNER_BITS ? 4 : owner_width;
    const size_t sizes[TABLE_EXTRAS] = {
        [TABLE_SCOPES] = widths[TABLE_DEFINITIONS] + widths[TABLE_IMPORTS] +
                         widths[TABLE_VARIABLES] + widths[TABLE_CONSTANTS] + 8,
        [TABLE_VARIABLES] = 4 + string_width,
        [TABLE_CONSTANTS] = string_width + self->blob_width,
        [TABLE_IMPORTS] = widths[TABLE_IMPORTS] + self->blob_width,
        [TABLE_STATE_MACHINES] = 2 * widths[TABLE_DEFINITIONS],
    };
    for (int table = TABLE_SCOPES; table < TABLE_EXTRAS; table++)
        hl_cursor_take(&tables, (uint64_t)counts[table] * sizes[table]);
    for (uint32_t i = 0; i < counts[TABLE_EXTRAS] && !tables.failed; i++) {
        uint32_t owner = read_index(&tables, owner_width);
        uint32_t kind =
            u32_at(get_row(self->guids, GUID_BYTES, read_index(&tables, self->guid_width)), 0);
        uint32_t blob = read_index(&tables, self->blob_width);
        if (kind == source_link)
            self->source_link = get_blob(self, blob);
        else if (kind == embedded_source && owner % (1 << OWNER_BITS) == OWNER_DOCUMENT)
            g_hash_table_insert(self->texts, GUINT_TO_POINTER(owner >> OWNER_BITS),
                                GUINT_TO_POINTER(blob));
    }
}

HlCursor portable_pdb_get_source_link(const PortablePdb *pdb)
{
    return pdb->source_link;
}

/* --- Lines --- */

/* Each point is a step from the last. One that covers no text is hidden, and is left out. */
static void read_points(PortablePdb *self, uint32_t number)
{
    HlCursor row = get_row(self->methods, measure_method(self), number);
    Point point = {.document = read_index(&row, self->document_width)};
    HlCursor steps = get_blob(self, read_index(&row, self->blob_width));
    if (row.failed)
        return;
    read_unsigned(&steps); /* the signature of its variables */
    if (point.document == 0)
        point.document = read_unsigned(&steps);
    for (bool is_first = true; steps.left > 0 && !steps.failed; is_first = false) {
        uint32_t distance = read_unsigned(&steps);
        if (distance == 0 && !is_first) {
            point.document = read_unsigned(&steps);
            continue;
        }
        steps.failed |= distance > UINT32_MAX - point.il.start;
        point.il.start += distance;
        uint32_t n_lines = read_unsigned(&steps);
        uint32_t n_columns = read_unsigned(&steps); /* signed or not, only 0 matters */
        if (n_lines == 0 && n_columns == 0)
            continue;
        point.line += self->points->len == 0 ? read_unsigned(&steps) : read_signed(&steps);
        read_unsigned(&steps); /* the column */
        steps.failed |= point.line > INT32_MAX;
        g_array_append_val(self->points, point);
    }
    if (steps.failed)
        g_array_set_size(self->points, 0);
}

/* A path is a separator, which may be none, and the blobs of its parts. */
static void read_path(PortablePdb *self, HlCursor name)
{
    char separator = (char)hl_cursor_u8(&name);
    g_string_truncate(self->path, 0);
    name.failed |= name.left > MAX_PATH_BYTES;
    for (bool is_first = true; name.left > 0 && !name.failed; is_first = false) {
        HlCursor part = get_blob(self, read_unsigned(&name));
        name.failed |= part.failed || self->path->len + part.left > MAX_PATH_BYTES;
        if (separator && !is_first)
            g_string_append_c(self->path, separator);
        if (part.left > 0 && !name.failed)
            g_string_append_len(self->path, (const char *)part.at, (gssize)part.left);
    }
    if (name.failed)
        g_string_truncate(self->path, 0);
}

static SourceFile get_document(PortablePdb *self, uint32_t number)
{
    static const struct {
        uint32_t guid_start;
        GChecksumType type;
    } hashes[] = {{0xff1816ec, G_CHECKSUM_SHA1}, {0x8829d00f, G_CHECKSUM_SHA256}};
    HlCursor row = get_row(self->documents, measure_document(self), number);
    HlCursor name = get_blob(self, read_index(&row, self->blob_width));
    HlCursor guid = get_row(self->guids, GUID_BYTES, read_index(&row, self->guid_width));
    HlCursor digest = get_blob(self, read_index(&row, self->blob_width));
    if (row.failed)
        return (SourceFile){0};
    if (number != self->document)
        read_path(self, name);
    self->document = number;

    SourceFile file = {*self->path->str ? self->path->str : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(hashes); i++) {
        if (u32_at(guid, 0) == hashes[i].guid_start &&
            digest.left == (size_t)g_checksum_type_get_length(hashes[i].type))
            file = (SourceFile){file.path, digest.at, hashes[i].type};
    }
    file.embedded = get_blob(
        self, GPOINTER_TO_UINT(g_hash_table_lookup(self->texts, GUINT_TO_POINTER(number))));
    return file;
}

uint32_t portable_pdb_find_line(PortablePdb *pdb, uint32_t token, uint32_t il_offset,
                                SourceFile *file)
{
    if (token != pdb->token) {
        g_array_set_size(pdb->points, 0);
        if (token >> 24 == METHOD_TOKEN)
            read_points(pdb, token & 0xffffff);
        pdb->token = token;
    }
    if (pdb->points->len == 0)
        return 0;
    const Point *point = spans_find_nearest(pdb->points, il_offset);
    point = point ? point : &g_array_index(pdb->points, Point, 0);
    *file = get_document(pdb, point->document);
    return file->path ? point->line : 0;
}
