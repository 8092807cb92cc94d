/* See methods.h. */
#include "methods.h"

bool etl_parse_method(EtlRecord *record, EtlMethod *method)
{
    HlCursor *payload = &record->payload;
    *method = (EtlMethod){0};
    method->id = hl_cursor_u64(payload);
    method->module_id = hl_cursor_u64(payload);
    if (record->type == ETL_METHOD) {
        method->address = hl_cursor_u64(payload);
        method->size = hl_cursor_u32(payload);
        hl_cursor_u32(payload); /* the metadata token */
        method->flags = hl_cursor_u32(payload);
    } else {
        hl_cursor_u32(payload); /* the metadata token */
        method->size = hl_cursor_u32(payload);
    }
    method->class_name = etl_skip_text(payload);
    method->name = etl_skip_text(payload);
    method->signature = etl_skip_text(payload);
    return !payload->failed;
}

/* A signature reads "instance void  (value class System.Guid,class System.String)". */
static void append_parameters(GString *text, const char *signature)
{
    static const char *const noise[] = {"value class ", "class "};
    const char *start = strstr(signature, "  (");
    for (const char *at = start ? start + 2 : ""; *at;) {
        g_string_append_c(text, *at);
        bool starts_type = strchr("(,<", *at++) != NULL;
        for (size_t i = 0; starts_type && i < G_N_ELEMENTS(noise); i++) {
            if (strncmp(at, noise[i], strlen(noise[i])) == 0)
                at += strlen(noise[i]);
        }
    }
}

char *etl_spell_method(const EtlMethod *method)
{
    g_autofree char *class_name = etl_decode_text(method->class_name);
    g_autofree char *name = etl_decode_text(method->name);
    g_autofree char *signature = etl_decode_text(method->signature);
    GString *text = g_string_new(NULL);
    /* The runtime's stubs have the class "NULL". */
    if (*class_name && !(method->flags & ETL_METHOD_STUB))
        g_string_printf(text, "%s.", class_name);
    g_string_append(text, name);
    append_parameters(text, signature);
    return g_string_free(text, FALSE);
}
