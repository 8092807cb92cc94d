/* A module's saved names and code, to and from the file. */
#include "saved/modules.h"

enum {
    /* A chain is stored once however many addresses have it, so a small file could stand for more
     * links than fit in memory. Real code averages under ten. */
    MAX_MEAN_LINKS = 64,
    LINK_ALLOWANCE = 1 << 20,
};

enum {
    HAS_NAMES = 1 << 0,
    HAS_CODE = 1 << 1,
};

static const GChecksumType checksum_types[] = {G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256,
                                               G_CHECKSUM_SHA512, G_CHECKSUM_SHA384};

/* Each table's addresses ascend, and are stored as steps. */
static void pack_address(HlPacker *out, uint64_t address, uint64_t *last)
{
    hl_pack_number(out, address - *last);
    *last = address;
}

static uint64_t unpack_address(HlUnpacker *in, uint64_t *last)
{
    uint64_t step = hl_unpack_number(in);
    return *last += hl_unpacker_require(in, step <= UINT64_MAX - *last) ? step : 0;
}

/* --- Writing --- */

static void pack_places(HlPacker *out, const HlSavedModule *module)
{
    hl_pack_number(out, module->chain_ends.count);
    for (uint32_t chain = 0; chain < module->chain_ends.count; chain++) {
        uint32_t count = 0;
        const HlSymbol *links = hl_saved_module_get_chain(module, chain, &count);
        hl_pack_number(out, count);
        for (const HlSymbol *link = links; link < links + count; link++) {
            hl_pack_text(out, link->name);
            hl_pack_number(out, link->start);
            hl_pack_text(out, link->file);
            hl_pack_number(out, link->line);
            hl_pack_text(out, link->definition_file);
            hl_pack_number(out, link->definition_line);
            hl_pack_number(out, (uint64_t)link->is_generated << 32 | link->definition_column);
            hl_pack_number(out, link->entry);
        }
    }
    uint64_t last = 0;
    uint32_t last_chain = 0;
    hl_pack_number(out, module->places.count);
    for (uint32_t i = 0; i < module->places.count; i++) {
        const HlSavedPlace *place = &HL_AT(&module->places, HlSavedPlace, i);
        pack_address(out, place->address, &last);
        hl_pack_signed(out, (int64_t)(uint32_t)(place->chain + 1) - last_chain);
        last_chain = place->chain + 1;
    }
}

static void pack_names(HlPacker *out, const HlSavedModule *module)
{
    uint64_t last = 0;
    hl_pack_signed(out, module->built_at);
    hl_pack_number(out, module->frameless.count);
    for (uint32_t i = 0; i < module->frameless.count; i++)
        pack_address(out, HL_AT(&module->frameless, uint64_t, i), &last);
    hl_pack_number(out, module->checksums.count);
    for (uint32_t i = 0; i < module->checksums.count; i++) {
        const HlSavedChecksum *row = &HL_AT(&module->checksums, HlSavedChecksum, i);
        size_t type = G_N_ELEMENTS(checksum_types) - 1;
        while (type > 0 && checksum_types[type] != row->checksum.type)
            type--;
        hl_pack_text(out, row->file);
        hl_pack_number(out, type);
        hl_pack_text(out, row->checksum.digest);
        hl_pack_text(out, row->checksum.url);
    }
}

static void pack_code(HlPacker *out, const HlSavedModule *module)
{
    uint64_t last[3] = {0};
    hl_pack_text(out, module->architecture);
    hl_pack_number(out, module->segments.count);
    for (uint32_t i = 0; i < module->segments.count; i++) {
        const HlSegment *segment = &HL_AT(&module->segments, HlSegment, i);
        hl_pack_number(out, segment->recorded);
        hl_pack_number(out, segment->linked);
        hl_pack_number(out, segment->length);
    }
    hl_pack_number(out, module->bytes.count);
    for (uint32_t i = 0; i < module->bytes.count; i++) {
        const HlSavedBytes *row = &HL_AT(&module->bytes, HlSavedBytes, i);
        pack_address(out, row->address, &last[0]);
        hl_pack_bytes(out, g_bytes_get_data(row->bytes, NULL), g_bytes_get_size(row->bytes));
    }
    hl_pack_number(out, module->bounds.count);
    for (uint32_t i = 0; i < module->bounds.count; i++) {
        const HlSavedBounds *row = &HL_AT(&module->bounds, HlSavedBounds, i);
        pack_address(out, row->address, &last[1]);
        hl_pack_number(out, row->start);
        hl_pack_number(out, row->end - row->start);
    }
    hl_pack_number(out, module->imports.count);
    for (uint32_t i = 0; i < module->imports.count; i++) {
        const HlSavedImport *row = &HL_AT(&module->imports, HlSavedImport, i);
        pack_address(out, row->address, &last[2]);
        hl_pack_text(out, row->name);
    }
}

void hl_pack_module(HlPacker *out, const HlSavedModule *module)
{
    hl_pack_number(out,
                   (module->has_names ? HAS_NAMES : 0) | (module->architecture ? HAS_CODE : 0));
    pack_places(out, module);
    if (module->has_names)
        pack_names(out, module);
    if (module->architecture)
        pack_code(out, module);
}

/* --- Reading --- */

static void unpack_places(HlUnpacker *in, HlSavedModule *module)
{
    HL_UNPACK_EACH (in, chain) {
        HL_UNPACK_EACH (in, i) {
            HlSymbol link = {sizeof link, hl_unpack_text(in)};
            link.start = hl_unpack_number(in);
            link.file = hl_unpack_text(in);
            link.line = hl_unpack_below(in, UINT64_C(1) << 32);
            link.definition_file = hl_unpack_text(in);
            link.definition_line = hl_unpack_below(in, UINT64_C(1) << 32);
            if (hl_unpacker_get_version(in) >= 2) {
                uint64_t column = hl_unpack_number(in);
                hl_unpacker_require(in, column >> 32 <= 1);
                link.definition_column = (uint32_t)column;
                link.is_generated = column >> 32;
                link.entry = hl_unpack_number(in);
            }
            HL_UNPACKER_APPEND(in, &module->links, link);
        }
        HL_UNPACKER_APPEND(in, &module->chain_ends, module->links.count);
    }
    uint64_t last = 0;
    uint64_t chain = 0;
    uint64_t n_links = 0;
    HL_UNPACK_EACH (in, i) {
        HlSavedPlace place = {unpack_address(in, &last)};
        chain += (uint64_t)hl_unpack_signed(in);
        if (!hl_unpacker_require(in, chain <= module->chain_ends.count))
            return;
        uint32_t count = 0;
        place.chain = (uint32_t)chain - 1;
        hl_saved_module_get_chain(module, place.chain, &count);
        n_links += count;
        HL_UNPACKER_APPEND(in, &module->places, place);
    }
    hl_unpacker_require(in, n_links <=
                                LINK_ALLOWANCE + (uint64_t)MAX_MEAN_LINKS * module->places.count);
}

static void unpack_names(HlUnpacker *in, HlSavedModule *module)
{
    uint64_t last = 0;
    module->has_names = true;
    module->built_at = hl_unpack_signed(in);
    HL_UNPACK_EACH (in, i) {
        uint64_t address = unpack_address(in, &last);
        HL_UNPACKER_APPEND(in, &module->frameless, address);
    }
    HL_UNPACK_EACH (in, i) {
        HlSavedChecksum row = {hl_unpack_name(in)};
        row.checksum.type = checksum_types[hl_unpack_below(in, G_N_ELEMENTS(checksum_types))];
        row.checksum.digest = hl_unpack_name(in);
        row.checksum.url = hl_unpacker_get_version(in) >= 2 ? hl_unpack_text(in) : NULL;
        HL_UNPACKER_APPEND(in, &module->checksums, row);
    }
}

static void unpack_code(HlUnpacker *in, HlSavedModule *module)
{
    uint64_t last[3] = {0};
    module->architecture = hl_unpack_name(in);
    HL_UNPACK_EACH (in, i) {
        HlSegment segment = {hl_unpack_number(in)};
        segment.linked = hl_unpack_number(in);
        segment.length = hl_unpack_number(in);
        if (hl_unpacker_require(in, i < UINT16_MAX))
            HL_UNPACKER_APPEND(in, &module->segments, segment);
    }
    HL_UNPACK_EACH (in, i) {
        HlSavedBytes row = {unpack_address(in, &last[0])};
        row.bytes = hl_unpack_bytes(in);
        if (!HL_UNPACKER_APPEND(in, &module->bytes, row))
            g_bytes_unref(row.bytes);
    }
    HL_UNPACK_EACH (in, i) {
        HlSavedBounds row = {unpack_address(in, &last[1])};
        row.end = row.start = hl_unpack_number(in);
        unpack_address(in, &row.end);
        HL_UNPACKER_APPEND(in, &module->bounds, row);
    }
    HL_UNPACK_EACH (in, i) {
        HlSavedImport row = {unpack_address(in, &last[2])};
        row.name = hl_unpack_name(in);
        HL_UNPACKER_APPEND(in, &module->imports, row);
    }
}

void hl_unpack_module(HlUnpacker *in, HlSavedModule *module)
{
    *module = (HlSavedModule){0};
    uint32_t flags = hl_unpack_below(in, HAS_CODE << 1);
    unpack_places(in, module);
    if (flags & HAS_NAMES)
        unpack_names(in, module);
    if (flags & HAS_CODE)
        unpack_code(in, module);
}
