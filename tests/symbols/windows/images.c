/* See images.h. */
#include "images.h"

void build_program(const char *name, const char *processor, const char *options)
{
    run("clang --target=%s-pc-windows-msvc %s -gcodeview -w -fno-exceptions -funwind-tables "
        "-c $FIXTURES/windows.cpp -o %s.obj\n"
        "lld-link /debug /nodefaultlib /entry:mainCRTStartup /subsystem:console /Brepro "
        "/ignore:longsections "
        "'/pdbaltpath:D:\\build\\%%_PDB%%' %s.obj",
        processor, options, name, name);
}

void build_library(const char *processor, const char *options)
{
    run("clang --target=%s-w64-windows-gnu -O2 -ffunction-sections -funwind-tables -nostdlib "
        "-fuse-ld=lld -shared -Wl,--entry=last %s $FIXTURES/library.c -o library.dll",
        processor, options);
}

/* What follows "LABEL: " in llvm-readobj's output, or NULL. */
static const char *find_field(const char *output, const char *label)
{
    g_autofree char *needle = g_strconcat(" ", label, ": ", NULL);
    const char *found = strstr(output, needle);
    if (!found)
        return NULL;
    found += strlen(needle);
    g_autofree char *value = g_strndup(found, strcspn(found, "\n"));
    return g_intern_string(value);
}

static unsigned find_number(const char *output, const char *label)
{
    const char *text = find_field(output, label);
    const char *bracket = strchr(text, '(');
    return g_ascii_strtoull(bracket ? bracket + 1 : text, NULL, 0);
}

/* llvm-readobj prints either a GUID's bytes, or its usual form in braces. */
static const char *spell_debug_id(const char *guid, unsigned age)
{
    static const int byte_order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    g_autoptr(GString) id = g_string_new(NULL);
    for (size_t i = 0; guid[0] == '(' && i < G_N_ELEMENTS(byte_order); i++)
        g_string_append_len(id, guid + 1 + 3 * byte_order[i], 2);
    for (const char *at = guid; guid[0] == '{' && *at; at++)
        g_string_append_len(id, at, g_ascii_isxdigit(*at));
    g_string_append_printf(id, "%X", age);
    return g_intern_string(id->str);
}

HlModule describe_image(const char *name)
{
    g_autofree char *output =
        run_for_output("llvm-readobj --file-headers --coff-debug-directory %s", name);
    g_autofree char *path = g_strconcat("C:\\Program Files\\Shapes\\", name, NULL);
    g_autofree char *build_id = g_strdup_printf("%08x%x", find_number(output, "TimeDateStamp"),
                                                find_number(output, "SizeOfImage"));
    const char *guid = find_field(output, "PDBGUID");
    return (HlModule){
        .path = g_intern_string(path),
        .address_kind = HL_ADDRESS_RELATIVE,
        .build_id = g_intern_string(build_id),
        .debug_path = find_field(output, "PDBFileName"),
        .debug_id = guid ? spell_debug_id(guid, find_number(output, "PDBAge")) : NULL,
    };
}

Extent find_code(const char *name)
{
    g_autofree char *output = run_for_output("llvm-readobj --sections %s", name);
    const char *text = strstr(output, "Name: .text");
    return (Extent){.address = find_number(text, "VirtualAddress"),
                    .offset = find_number(text, "PointerToRawData"),
                    .size = find_number(text, "VirtualSize")};
}

HlSymbols *look_up_code(HlModule module, Extent code)
{
    code.offset = code.address;
    return look_up_extent(module, test_folder(), code);
}

char *list_functions(const HlSymbols *symbols)
{
    GString *list = g_string_new(NULL);
    const HlFunction *previous = NULL;
    for (HlFrameId id = 0; id < hl_profile_count_frames(hl_symbols_get_profile(symbols)); id++) {
        uint32_t count = 0;
        const HlFunction *function =
            get_function(symbols, hl_symbols_get_chain(symbols, id, &count));
        bool is_known = !(function->flags & HL_FUNCTION_UNNAMED) || strchr(function->name, '+');
        if (is_known && function != previous)
            g_string_append_printf(list, "%s%s", list->len ? " " : "", function->name);
        previous = function;
    }
    return g_string_free(list, FALSE);
}
