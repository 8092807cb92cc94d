/* See pdb-module.h. */
#include "pdb-module.h"

#include "codeview.h"
#include "pdb-layout.h"

/* The code that a record describes. Its start is 0 if there is none. */
static Code describe_code(const PdbFile *file, Record record, uint32_t procedure)
{
    HlCursor body = record.body;
    Code code = {0};
    if (record_is_procedure(record)) {
        code.span.start = pdb_file_locate(file, body, PROCEDURE_SECTION, PROCEDURE_OFFSET);
        code.span.size = u32_at(body, PROCEDURE_SIZE);
        code.name = string_at(body, PROCEDURE_NAME);
        code.type = u32_at(body, PROCEDURE_TYPE);
        code.procedure = procedure;
    } else if (record.kind == S_SEPCODE) {
        code.span.start = pdb_file_locate(file, body, SEPCODE_SECTION, SEPCODE_OFFSET);
        code.span.size = u32_at(body, SEPCODE_SIZE);
        code.owner = pdb_file_locate(file, body, SEPCODE_PARENT_SECTION, SEPCODE_PARENT_OFFSET);
        code.procedure = procedure;
    } else if (record.kind == S_TRAMPOLINE) {
        code.span.start = pdb_file_locate(file, body, TRAMPOLINE_SECTION, TRAMPOLINE_OFFSET);
        code.span.size = u16_at(body, TRAMPOLINE_SIZE);
        code.owner =
            pdb_file_locate(file, body, TRAMPOLINE_TARGET_SECTION, TRAMPOLINE_TARGET_OFFSET);
    }
    return code;
}

static GArray *list_code(const PdbFile *file, HlCursor symbols)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Code));
    uint32_t procedure = 0;
    for (HlCursor records = bytes_from(symbols, MODULE_SIGNATURE_BYTES); records.left > 0;) {
        uint32_t offset = symbols.left - records.left;
        Record record = record_take(&records);
        if (record_is_procedure(record))
            procedure = offset;
        Code code = describe_code(file, record, procedure);
        if (code.span.start && code.span.size)
            g_array_append_val(list, code);
    }
    spans_settle(list);
    return list;
}

PdbModule *pdb_module_read(const PdbFile *file, const Contribution *contribution)
{
    MsfStream *stream = msf_get_stream(file->msf, contribution->stream);
    PdbModule *self = g_new(PdbModule, 1);
    self->file = file;
    self->symbols = msf_stream_read(stream, 0, contribution->symbols_size);
    self->code = list_code(file, self->symbols);
    self->lines = pdb_lines_new(file, msf_stream_read(stream, contribution->subsections_offset,
                                                      contribution->subsections_size));
    self->inlines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pdb_inlines_free);
    return self;
}

void pdb_module_free(PdbModule *module)
{
    g_hash_table_unref(module->inlines);
    pdb_lines_free(module->lines);
    g_array_unref(module->code);
    g_free(module);
}

const PdbInlines *pdb_module_get_inlines(PdbModule *module, const Code *code)
{
    void *key = GUINT_TO_POINTER(code->procedure);
    PdbInlines *inlines = g_hash_table_lookup(module->inlines, key);
    if (!inlines && code->procedure) {
        inlines = pdb_inlines_new(module->file, module->lines, module->symbols, code->procedure);
        g_hash_table_insert(module->inlines, key, inlines);
    }
    return inlines;
}
