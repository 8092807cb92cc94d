/* See pdb-inlines.h. Sites nest as the calls did, and those at one depth never share code, so each
 * depth is a table by address:
 *
 *     depth 1          [rotate:4]       [rotate:4]
 *     depth 0   [mix:9][mix:10         ][mix:11   ]      [mix:9]
 *     function  [stir ..............................................]
 *
 * A site describes its code in "annotations", a program for a small machine that writes rows. */
#include "pdb-inlines.h"

#include "codeview.h"

enum {
    MAX_DEPTH = 255
};

struct PdbInlines {
    GPtrArray *depths; /* of settled GArrays of InlinedCode */
};

typedef struct {
    GArray *rows;
    const GArray *parts; /* the address of each part of the function */
    uint32_t base;       /* that of the part that `offset` counts from */
    uint32_t offset;
    uint32_t inlinee;
    Position position;
    InlinedCode open; /* the row that lacks its size; its start is 0 if there is none */
} Machine;

/* One, two or four bytes, high ones first; the leading bits are 0, 10 or 110. */
static uint32_t take_unsigned(HlCursor *bytes)
{
    uint32_t first = hl_cursor_u8(bytes);
    int n_more = first < 0x80 ? 0 : first < 0xc0 ? 1 : 3;
    uint32_t value = n_more ? first & 0x3f : first;
    while (n_more-- > 0)
        value = value << 8 | hl_cursor_u8(bytes);
    return value;
}

/* The sign is in the lowest bit. */
static void add_lines(Machine *machine, uint32_t operand)
{
    machine->position.line += operand & 1 ? -(operand >> 1) : operand >> 1;
}

static void end_row(Machine *machine, uint32_t size)
{
    machine->open.span.size = size;
    if (machine->open.span.start && size)
        g_array_append_val(machine->rows, machine->open);
    machine->open.span.start = 0;
}

static void advance(Machine *machine, uint32_t distance)
{
    machine->offset += distance;
    uint32_t address = machine->base ? machine->base + machine->offset : 0;
    end_row(machine, address - MIN(address, machine->open.span.start));
    machine->open = (InlinedCode){{address}, machine->inlinee, machine->position};
}

static void enter_part(Machine *machine, uint32_t part)
{
    end_row(machine, 0);
    machine->base = part < machine->parts->len ? g_array_index(machine->parts, uint32_t, part) : 0;
    machine->offset = 0;
}

static void run(Machine *machine, HlCursor annotations)
{
    for (uint32_t opcode; (opcode = take_unsigned(&annotations)) != ANNOTATION_END;) {
        uint32_t operand = take_unsigned(&annotations);
        switch (opcode) {
        case ANNOTATION_SET_OFFSET:
            machine->offset = operand;
            break;
        case ANNOTATION_SET_PART:
            enter_part(machine, operand);
            break;
        case ANNOTATION_ADVANCE:
            advance(machine, operand);
            break;
        case ANNOTATION_SET_LENGTH:
            end_row(machine, operand);
            machine->offset += operand;
            break;
        case ANNOTATION_SET_FILE:
            machine->position.file = operand;
            break;
        case ANNOTATION_ADD_LINES:
            add_lines(machine, operand);
            break;
        case ANNOTATION_ADVANCE_AND_ADD_LINES:
            add_lines(machine, operand >> 4);
            advance(machine, operand & 0xf);
            break;
        case ANNOTATION_LENGTH_AND_ADVANCE: /* the offset stays at the row's start */
            advance(machine, take_unsigned(&annotations));
            end_row(machine, operand);
            break;
        default:
            break;
        }
    }
}

/* Takes the next record of the function, whose records end where another function's begin. */
static bool take_own_record(HlCursor *records, Record *record)
{
    *record = record_take(records);
    return record->kind != 0 && !record_is_procedure(*record);
}

static GArray *list_parts(const PdbFile *file, Record procedure, HlCursor records)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t start = pdb_file_locate(file, procedure.body, PROCEDURE_SECTION, PROCEDURE_OFFSET);
    g_array_append_val(parts, start);
    for (Record record; take_own_record(&records, &record);) {
        if (record.kind == S_SEPCODE) {
            start = pdb_file_locate(file, record.body, SEPCODE_SECTION, SEPCODE_OFFSET);
            g_array_append_val(parts, start);
        }
    }
    return parts;
}

static void add_site(PdbInlines *self, PdbLines *lines, Record site, uint32_t depth,
                     const GArray *parts, uint32_t part)
{
    if (depth >= MAX_DEPTH)
        return;
    if (depth == self->depths->len)
        g_ptr_array_add(self->depths, g_array_new(FALSE, FALSE, sizeof(InlinedCode)));
    Machine machine = {self->depths->pdata[depth], parts};
    machine.inlinee = u32_at(site.body, SITE_INLINEE);
    machine.position = pdb_lines_find_inlinee(lines, machine.inlinee);
    if (machine.position.line == 0)
        machine.position.file = HL_NONE;
    enter_part(&machine, part);
    run(&machine,
        bytes_from(site.body, site.kind == S_INLINESITE ? SITE_ANNOTATIONS : SITE2_ANNOTATIONS));
}

PdbInlines *pdb_inlines_new(const PdbFile *file, PdbLines *lines, HlCursor symbols, uint32_t offset)
{
    PdbInlines *self = g_new(PdbInlines, 1);
    self->depths = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    HlCursor records = bytes_from(symbols, offset);
    Record procedure = record_take(&records);
    g_autoptr(GArray) parts = list_parts(file, procedure, records);

    uint32_t depth = 0;
    uint32_t last_part = 0;
    uint32_t last_part_end = 0; /* sites among a split part's own records count from its start */
    for (Record record; take_own_record(&records, &record);) {
        if (record.kind == S_SEPCODE) {
            last_part++;
            last_part_end = u32_at(record.body, SEPCODE_END);
        } else if (record.kind == S_INLINESITE || record.kind == S_INLINESITE2) {
            bool is_in_part = symbols.left - records.left <= last_part_end;
            add_site(self, lines, record, depth++, parts, is_in_part ? last_part : 0);
        } else if (record.kind == S_INLINESITE_END && depth > 0) {
            depth--;
        }
    }
    for (guint i = 0; i < self->depths->len; i++)
        spans_settle(self->depths->pdata[i]);
    return self;
}

void pdb_inlines_free(PdbInlines *inlines)
{
    g_ptr_array_unref(inlines->depths);
    g_free(inlines);
}

const InlinedCode *pdb_inlines_find(const PdbInlines *inlines, uint32_t address, uint32_t depth)
{
    return depth < inlines->depths->len ? spans_find(inlines->depths->pdata[depth], address) : NULL;
}
