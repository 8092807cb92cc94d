/* See pdb-writer.h. */
#include "pdb-writer.h"

enum {
    PAGE_BYTES = 512,
    SECTION_BYTES = 0x1800,
    NO_STREAM = 0xffff,
};

enum {
    INFO = 1,
    TYPES,
    DBI,
    IDS,
    MODULE,
    PUBLICS,
    GLOBAL_RECORDS,
    STRINGS,
    SECTIONS,
    ORIGINAL_SECTIONS,
    OMAP,
    N_STREAMS,
};

/* NOLINTBEGIN(clang-analyzer-valist.*): it misses va_start() in all but the first file of a run. */
static void put_list(GByteArray *bytes, const char *format, va_list fields)
{
    for (; *format; format++) {
        if (g_ascii_isdigit(*format)) {
            uint32_t value = GUINT32_TO_LE(va_arg(fields, uint32_t));
            g_byte_array_append(bytes, (const uint8_t *)&value, *format - '0');
        } else {
            const char *text = va_arg(fields, const char *);
            g_byte_array_append(bytes, (const uint8_t *)text, strlen(text) + (*format == 'z'));
        }
    }
}
/* NOLINTEND(clang-analyzer-valist.*) */

void put(GByteArray *bytes, const char *format, ...)
{
    va_list fields;
    va_start(fields, format);
    put_list(bytes, format, fields);
    va_end(fields);
}

static void put_bytes(GByteArray *bytes, const GByteArray *more)
{
    g_byte_array_append(bytes, more->data, more->len);
}

static void put_zeros(GByteArray *bytes, size_t count)
{
    while (count-- > 0)
        put(bytes, "1", 0);
}

void put_record(GByteArray *bytes, uint16_t kind, const char *format, ...)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    va_list fields;
    va_start(fields, format);
    put_list(body, format, fields);
    va_end(fields);
    put_zeros(body, -body->len % 4);
    put(bytes, "22", body->len + 2, kind);
    put_bytes(bytes, body);
}

void add_contribution(PdbWriter *writer, uint32_t offset, uint32_t size)
{
    put(writer->contributions, "44444444", 1, offset, size, 0x60000020, 0, 0, 0, 1);
}

void add_public(PdbWriter *writer, uint32_t offset, const char *name)
{
    put(writer->public_order, "4", writer->publics->len);
    put_record(writer->publics, 0x110e, "442z", 2, offset, 1, name);
}

void add_line(PdbWriter *writer, uint32_t offset, uint32_t size, uint32_t line)
{
    put(writer->subsections, "444224", 0xf2, 32, offset, 1, 0, size);
    put(writer->subsections, "44444", 0, 1, 20, 0, line | 0x80000000);
}

void add_inlinee(PdbWriter *writer, uint32_t id, uint32_t line)
{
    put(writer->subsections, "44444444", 0xf6, 24, 1, id, 0, line, 1, 0);
}

void pdb_writer_init(PdbWriter *writer)
{
    *writer = (PdbWriter){g_byte_array_new(), g_byte_array_new(), g_byte_array_new(),
                          g_byte_array_new(), g_byte_array_new(), g_byte_array_new(),
                          g_byte_array_new(), g_byte_array_new(), .machine = 0x8664};
    put(writer->symbols, "4", 4);
    put(writer->subsections, "4444", 0xf4, 8, 1, 0);
    put(writer->contributions, "4", 0xeffe0000 + 20140516);
}

/* --- Streams --- */

/* The PDB's own age is ahead of the binary's, as after a tool has added to it. */
static void write_info(GByteArray *stream)
{
    put(stream, "444422s", 20000404, 0, 27, 0x01234567, 0x89ab, 0xcdef, "ABCDEFGH");
    put(stream, "4z4444444", 7, "/names", 1, 1, 1, 1, 0, 0, STRINGS);
}

static void write_types(GByteArray *stream, const GByteArray *records)
{
    uint32_t end = 0x1000;
    for (guint at = 0; at < records->len; end++)
        at += 2 + (records->data[at] | records->data[at + 1] << 8);
    put(stream, "4444422", 20040203, 56, 0x1000, end, records->len, NO_STREAM, NO_STREAM);
    put_zeros(stream, 32);
    put_bytes(stream, records);
}

static void write_sections(GByteArray *stream, uint32_t code_address)
{
    put(stream, "z244444444", ".text", 0, SECTION_BYTES, code_address, 0, 0, 0, 0, 0, 0x60000020);
    put(stream, "z244444444", ".data", 0, SECTION_BYTES, code_address + 0x2000, 0, 0, 0, 0, 0,
        0xc0000040);
}

static void write_dbi(GByteArray *stream, const PdbWriter *writer)
{
    put(stream, "444222222", UINT32_MAX, 19990903, 26, NO_STREAM, 0, PUBLICS, 0, GLOBAL_RECORDS, 0);
    put(stream, "44444444224", 76, writer->contributions->len, 64, 0, 0, 0, 22, 0, 0,
        writer->machine, 0);
    put_zeros(stream, 34);
    put(stream, "24444444zz", MODULE, writer->symbols->len, 0, writer->subsections->len, 0, 0, 0, 0,
        "a.obj", "a.obj");
    put_bytes(stream, writer->contributions);
    put(stream, "22", 3, 3);
    put(stream, "2222444", 0x10d, 0, 0, 1, UINT32_MAX, 0, SECTION_BYTES);
    put(stream, "2222444", 0x10b, 0, 0, 2, UINT32_MAX, 0, SECTION_BYTES);
    put(stream, "2222444", 0x208, 0, 0, 0, UINT32_MAX, 0, UINT32_MAX);
    bool has_omap = writer->omap->len > 0;
    const uint16_t extras[11] = {[3] = has_omap ? OMAP : 0,
                                 [5] = writer->lacks_section_headers ? 0 : SECTIONS,
                                 [10] = has_omap ? ORIGINAL_SECTIONS : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++)
        put(stream, "2", extras[i] ? extras[i] : NO_STREAM);
}

/* --- The container --- */

/* Adds the pages of `bytes` to the file, the last one first, and their numbers to `list`. */
static void store(GByteArray *file, GByteArray *bytes, GByteArray *list)
{
    put_zeros(bytes, -bytes->len % PAGE_BYTES);
    for (guint end = bytes->len; end > 0; end -= PAGE_BYTES)
        g_byte_array_append(file, bytes->data + end - PAGE_BYTES, PAGE_BYTES);
    for (guint i = 1; i <= bytes->len / PAGE_BYTES; i++)
        put(list, "4", file->len / PAGE_BYTES - i);
}

static void write_container(GByteArray **streams)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GByteArray) directory = g_byte_array_new();
    g_autoptr(GByteArray) map = g_byte_array_new();
    g_autoptr(GByteArray) superblock = g_byte_array_new();
    put_zeros(file, 3 * PAGE_BYTES);
    put(directory, "4", N_STREAMS);
    for (int i = 0; i < N_STREAMS; i++)
        put(directory, "4", streams[i]->len ? streams[i]->len : UINT32_MAX);
    for (int i = 0; i < N_STREAMS; i++)
        store(file, streams[i], directory);
    uint32_t directory_size = directory->len;
    store(file, directory, map);
    put(superblock, "z244444", "Microsoft C/C++ MSF 7.00\r\n\032DS", 0, PAGE_BYTES, 1,
        file->len / PAGE_BYTES + 1, directory_size, 0);
    store(file, map, superblock);
    memcpy(file->data, superblock->data, superblock->len);
    g_free(test_write_file("written.pdb", file->data, file->len));
}

HlModule pdb_writer_finish(PdbWriter *writer)
{
    GByteArray *streams[N_STREAMS];
    for (int i = 0; i < N_STREAMS; i++)
        streams[i] = g_byte_array_new();
    write_info(streams[INFO]);
    write_types(streams[TYPES], writer->types);
    write_dbi(streams[DBI], writer);
    write_types(streams[IDS], writer->ids);
    put_bytes(streams[MODULE], writer->symbols);
    put_bytes(streams[MODULE], writer->subsections);
    put(streams[PUBLICS], "4444444", 0, writer->public_order->len, 0, 0, 0, 0, 0);
    put_bytes(streams[PUBLICS], writer->public_order);
    put_bytes(streams[GLOBAL_RECORDS], writer->publics);
    put(streams[STRINGS], "444zz", 0xeffeeffe, 1, 14, "", "C:\\src\\a.cpp");
    write_sections(streams[SECTIONS], writer->omap->len ? 0x8000 : 0x1000);
    write_sections(streams[ORIGINAL_SECTIONS], 0x1000);
    put_bytes(streams[OMAP], writer->omap);
    write_container(streams);

    GByteArray *parts[] = {writer->symbols, writer->subsections, writer->contributions,
                           writer->ids,     writer->types,       writer->omap,
                           writer->publics, writer->public_order};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_byte_array_unref(parts[i]);
    for (int i = 0; i < N_STREAMS; i++)
        g_byte_array_unref(streams[i]);
    return (HlModule){.path = "w.dll",
                      .address_kind = HL_ADDRESS_RELATIVE,
                      .debug_path = "written.pdb",
                      .debug_id = "0123456789ABCDEF41424344454647481a"};
}
