/* See pdb-managed.h. */
#include "pdb-managed.h"

#include "codeview.h"
#include "pdb-layout.h"

enum {
    MAX_HIDDEN_BYTES = 1024 /* of IL without a line, past which no line is borrowed */
};

typedef struct {
    Span token; /* of size 1 */
    Span il;
    PdbLines *lines;
} Method;

struct PdbManaged {
    PdbFile *file;
    GArray *methods;   /* settled; NULL until they are needed */
    GHashTable *lines; /* by a module's stream */
};

PdbManaged *pdb_managed_open(HlSource *source, GError **error)
{
    PdbFile *file = pdb_file_open_for_il(source, error);
    if (!file)
        return NULL;
    PdbManaged *self = g_new(PdbManaged, 1);
    *self = (PdbManaged){file, NULL,
                         g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)pdb_lines_free)};
    return self;
}

void pdb_managed_free(PdbManaged *pdb)
{
    g_clear_pointer(&pdb->methods, g_array_unref);
    g_hash_table_unref(pdb->lines);
    pdb_file_free(pdb->file);
    g_free(pdb);
}

const PdbFile *pdb_managed_get_file(const PdbManaged *pdb)
{
    return pdb->file;
}

const char *pdb_managed_get_debug_id(const PdbManaged *pdb)
{
    return pdb->file->debug_id;
}

static void add_methods(PdbManaged *self, const Contribution *module)
{
    if (g_hash_table_contains(self->lines, GUINT_TO_POINTER(module->stream)))
        return;
    MsfStream *stream = msf_get_stream(self->file->msf, module->stream);
    PdbLines *lines = pdb_lines_new(
        self->file, msf_stream_read(stream, module->subsections_offset, module->subsections_size));
    g_hash_table_insert(self->lines, GUINT_TO_POINTER(module->stream), lines);
    HlCursor records =
        bytes_from(msf_stream_read(stream, 0, module->symbols_size), MODULE_SIGNATURE_BYTES);
    while (records.left > 0) {
        Record record = record_take(&records);
        if (record.kind != S_GMANPROC && record.kind != S_LMANPROC)
            continue;
        Method method = {
            {u32_at(record.body, PROCEDURE_TOKEN), 1},
            {pdb_file_locate(self->file, record.body, PROCEDURE_SECTION, PROCEDURE_OFFSET),
             u32_at(record.body, PROCEDURE_SIZE)},
            lines,
        };
        if (method.il.start && method.il.size)
            g_array_append_val(self->methods, method);
    }
}

static Position find_position(const Method *method, uint32_t il_offset)
{
    uint32_t offset = MIN(il_offset, method->il.size - 1);
    Position position = {0};
    for (uint32_t back = 0; back <= MIN(offset, MAX_HIDDEN_BYTES) && !position.line; back++)
        position = pdb_lines_find(method->lines, method->il.start + offset - back);
    uint32_t end = MIN(method->il.size, MAX_HIDDEN_BYTES);
    for (uint32_t later = offset; later < end && !position.line; later++)
        position = pdb_lines_find(method->lines, method->il.start + later);
    return position;
}

uint32_t pdb_managed_find_line(PdbManaged *pdb, uint32_t token, uint32_t il_offset,
                               SourceFile *file)
{
    if (!pdb->methods) {
        pdb->methods = g_array_new(FALSE, FALSE, sizeof(Method));
        for (guint i = 0; i < pdb->file->modules->len; i++)
            add_methods(pdb, &g_array_index(pdb->file->modules, Contribution, i));
        spans_settle(pdb->methods);
    }
    const Method *method = spans_find(pdb->methods, token);
    if (!method)
        return 0;
    Position position = find_position(method, il_offset);
    *file = pdb_lines_get_file(method->lines, position);
    return file->path ? position.line : 0;
}
