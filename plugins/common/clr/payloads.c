/* See payloads.h. */
#include "payloads.h"

#include "windows-values.h"

/* What an IL map has in place of an offset. One more than these means that there is none. */
#define IL_PROLOGUE UINT32_C(0xfffffffe)
#define IL_EPILOGUE UINT32_C(0xfffffffd)

enum {
    METHOD_TABLE = 0x06, /* the top byte of a method's token */
    TIER_SHIFT = 7,
    TIER_MASK = 0x07,
};

bool clr_parse_method(ClrKind kind, HlCursor *payload, ClrMethod *method)
{
    *method = (ClrMethod){0};
    method->id = hl_cursor_u64(payload);
    method->module_id = hl_cursor_u64(payload);
    if (kind == CLR_METHOD) {
        method->address = hl_cursor_u64(payload);
        method->size = hl_cursor_u32(payload);
        method->token = hl_cursor_u32(payload);
        method->flags = hl_cursor_u32(payload);
    } else {
        method->token = hl_cursor_u32(payload);
        method->size = hl_cursor_u32(payload);
    }
    method->class_name = hl_cursor_utf16(payload);
    method->name = hl_cursor_utf16(payload);
    method->signature = hl_cursor_utf16(payload);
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

char *clr_spell_method(const ClrMethod *method)
{
    g_autofree char *class_name = hl_utf16_decode(method->class_name);
    g_autofree char *name = hl_utf16_decode(method->name);
    g_autofree char *signature = hl_utf16_decode(method->signature);
    GString *text = g_string_new(NULL);
    /* The runtime's stubs have the class "NULL". */
    if (*class_name && !(method->flags & CLR_METHOD_STUB))
        g_string_printf(text, "%s.", class_name);
    g_string_append(text, name);
    append_parameters(text, signature);
    return g_string_free(text, FALSE);
}

const char *clr_get_tier(const ClrMethod *method)
{
    static const char *const tiers[TIER_MASK + 1] = {
        NULL,
        "unoptimized",
        "optimized",
        "tier 0",
        "tier 1",
        "on-stack replacement",
        "tier 0, instrumented",
        "tier 1, instrumented",
    };
    return tiers[method->flags >> TIER_SHIFT & TIER_MASK];
}

uint32_t clr_get_il_token(const ClrMethod *method)
{
    bool has_il = method->token >> 24 == METHOD_TABLE &&
                  !(method->flags & (CLR_METHOD_DYNAMIC | CLR_METHOD_STUB));
    return has_il ? method->token : 0;
}

static void read_pdb(HlCursor *rest, ClrFile *file)
{
    file->debug_id = win_read_debug_id(rest);
    file->debug_path = win_read_text(rest);
    if (rest->failed)
        g_clear_pointer(&file->debug_id, g_free);
    if (!file->debug_id)
        g_clear_pointer(&file->debug_path, g_free);
}

bool clr_parse_module(HlCursor *payload, ClrModule *module)
{
    *module = (ClrModule){hl_cursor_u64(payload)};
    hl_cursor_u64(payload); /* the assembly */
    hl_cursor_u64(payload); /* flags, and a reserved word */
    module->il.path = win_read_text(payload);
    module->native.path = win_read_text(payload);

    HlCursor rest = *payload;
    hl_cursor_u16(&rest); /* the runtime's instance */
    read_pdb(&rest, &module->il);
    read_pdb(&rest, &module->native);
    return !payload->failed;
}

static void clear_file(ClrFile *file)
{
    g_free(file->path);
    g_free(file->debug_id);
    g_free(file->debug_path);
}

void clr_module_clear(ClrModule *module)
{
    clear_file(&module->il);
    clear_file(&module->native);
}

HlModule clr_describe_assembly(const ClrModule *module)
{
    return (HlModule){
        .size = sizeof(HlModule),
        .path = module->il.path,
        .address_kind = HL_ADDRESS_BYTECODE,
        .category = HL_CATEGORY_MANAGED,
        .debug_path = module->il.debug_path,
        .debug_id = module->il.debug_id,
    };
}

bool clr_parse_il_map(HlCursor *payload, ClrIlMap *map)
{
    map->method_id = hl_cursor_u64(payload);
    hl_cursor_u64(payload); /* the version of the IL, which all tiers share */
    bool is_of_cold_part = hl_cursor_u8(payload) != 0;
    size_t size = hl_cursor_u16(payload) * sizeof(uint32_t);
    size = is_of_cold_part ? 0 : size;
    map->il_offsets = hl_cursor_slice(payload, size);
    map->native_offsets = hl_cursor_slice(payload, size);
    return !payload->failed;
}

/* A reader gives the largest offset no line, and the epilogue's the method's last. */
void clr_append_places(ClrIlMap map, uint32_t size, bool wants_statements, GArray *places)
{
    while (map.il_offsets.left > 0) {
        uint32_t il_offset = hl_cursor_u32(&map.il_offsets);
        HlBodyPlace place = {hl_cursor_u32(&map.native_offsets),
                             il_offset == IL_PROLOGUE ? 0 : il_offset};
        if ((il_offset < IL_EPILOGUE) == wants_statements && place.offset < size)
            g_array_append_val(places, place);
    }
}
