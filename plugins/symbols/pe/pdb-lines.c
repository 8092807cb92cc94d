/* See pdb-lines.h. */
#include "pdb-lines.h"

#include "codeview-layout.h"

/* The lines of one function, or of one part of a split one. */
typedef struct {
    Span span;
    HlCursor blocks;
} Run;

typedef struct {
    Span id; /* of size 1 */
    Position definition;
} Inlinee;

struct PdbLines {
    const PdbFile *file;
    GArray *runs;     /* Run, settled */
    GArray *inlinees; /* Inlinee, settled */
    HlCursor files;
};

static void add_run(PdbLines *self, HlCursor body)
{
    Run run = {
        {pdb_file_locate(self->file, body, LINES_SECTION, LINES_OFFSET), u32_at(body, LINES_SIZE)},
        bytes_from(body, LINES_HEADER_BYTES),
    };
    if (run.span.start && run.span.size)
        g_array_append_val(self->runs, run);
}

static void add_inlinees(PdbLines *self, HlCursor body)
{
    bool has_more_files = hl_cursor_u32(&body) == INLINEES_WITH_MORE_FILES;
    while (body.left >= INLINEE_BYTES) {
        HlCursor row = hl_cursor_slice(&body, INLINEE_BYTES);
        Inlinee inlinee = {{u32_at(row, INLINEE_ID), 1},
                           {u32_at(row, INLINEE_FILE), u32_at(row, INLINEE_LINE)}};
        g_array_append_val(self->inlinees, inlinee);
        if (has_more_files)
            hl_cursor_take_array(&body, hl_cursor_u32(&body), sizeof(uint32_t));
    }
}

PdbLines *pdb_lines_new(const PdbFile *file, HlCursor subsections)
{
    PdbLines *self = g_new(PdbLines, 1);
    *self = (PdbLines){file, g_array_new(FALSE, FALSE, sizeof(Run)),
                       g_array_new(FALSE, FALSE, sizeof(Inlinee))};
    while (subsections.left > 0) {
        uint32_t kind = hl_cursor_u32(&subsections);
        HlCursor body = hl_cursor_slice(&subsections, hl_cursor_u32(&subsections));
        skip_padding(&subsections, body.left);
        if (kind == SUBSECTION_LINES)
            add_run(self, body);
        else if (kind == SUBSECTION_INLINEES)
            add_inlinees(self, body);
        else if (kind == SUBSECTION_FILES)
            self->files = body;
    }
    spans_settle(self->runs);
    spans_settle(self->inlinees);
    return self;
}

void pdb_lines_free(PdbLines *lines)
{
    g_array_unref(lines->runs);
    g_array_unref(lines->inlinees);
    g_free(lines);
}

/* Of several rows at one offset, all but the last are lines that have no code. */
Position pdb_lines_find(PdbLines *lines, uint32_t address)
{
    Position found = {0};
    const Run *run = spans_find(lines->runs, address);
    if (!run)
        return found;
    /* clang may begin a function without a row, if it begins with inlined code. */
    uint32_t offset =
        MAX(address - run->span.start, u32_at(run->blocks, BLOCK_HEADER_BYTES + LINE_OFFSET));
    uint32_t found_offset = 0;
    for (HlCursor blocks = run->blocks; blocks.left >= BLOCK_HEADER_BYTES;) {
        uint32_t size = u32_at(blocks, BLOCK_SIZE);
        HlCursor block = hl_cursor_slice(&blocks, MAX(size, BLOCK_HEADER_BYTES));
        uint64_t rows_size = (uint64_t)u32_at(block, BLOCK_ROW_COUNT) * LINE_BYTES;
        HlCursor row = find_row(bytes_at(block, BLOCK_HEADER_BYTES, rows_size), LINE_BYTES, offset);
        if (row.left > 0 && u32_at(row, LINE_OFFSET) >= found_offset) {
            found_offset = u32_at(row, LINE_OFFSET);
            found.file = u32_at(block, BLOCK_FILE);
            found.line = u32_at(row, LINE_NUMBER) & LINE_NUMBER_MASK;
        }
    }
    if (found.line == LINE_ALWAYS_STEP_INTO || found.line == LINE_NEVER_STEP_INTO)
        found.line = 0;
    return found;
}

Position pdb_lines_find_inlinee(PdbLines *lines, uint32_t id)
{
    const Inlinee *inlinee = spans_find(lines->inlinees, id);
    return inlinee ? inlinee->definition : (Position){0};
}

SourceFile pdb_lines_get_file(const PdbLines *lines, Position position)
{
    static const GChecksumType types[] = {
        [CHECKSUM_MD5] = G_CHECKSUM_MD5,
        [CHECKSUM_SHA1] = G_CHECKSUM_SHA1,
        [CHECKSUM_SHA256] = G_CHECKSUM_SHA256,
    };
    SourceFile file = {0};
    HlCursor entry = bytes_from(lines->files, position.file);
    if (position.line == 0 || entry.left < FILE_CHECKSUM)
        return file;
    file.path = pdb_file_get_path(lines->file, u32_at(entry, FILE_NAME));
    uint8_t kind = u8_at(entry, FILE_CHECKSUM_KIND);
    uint8_t size = u8_at(entry, FILE_CHECKSUM_SIZE);
    if (file.path && kind >= CHECKSUM_MD5 && kind <= CHECKSUM_SHA256 &&
        size == g_checksum_type_get_length(types[kind])) {
        file.digest = bytes_at(entry, FILE_CHECKSUM, size).at;
        file.digest_type = types[kind];
    }
    return file;
}
