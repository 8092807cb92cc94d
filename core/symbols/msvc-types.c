/* See msvc-private.h. Types are spelled as MSVC spells them in a PDB's own names. */
#include "symbols/msvc-private.h"

/* C writes a type around the place of a name: `int (*` and `)[3]`. */
typedef struct {
    const char *before;
    const char *after;
    const char *convention; /* a function's, which goes inside a pointer's brackets; or NULL */
} Type;

static const struct {
    const char *code;
    const char *text;
} basic_types[] = {
    {"C", "signed char"},
    {"D", "char"},
    {"E", "unsigned char"},
    {"F", "short"},
    {"G", "unsigned short"},
    {"H", "int"},
    {"I", "unsigned int"},
    {"J", "long"},
    {"K", "unsigned long"},
    {"M", "float"},
    {"N", "double"},
    {"O", "long double"},
    {"X", "void"},
    {"_J", "__int64"},
    {"_K", "unsigned __int64"},
    {"_L", "__int128"},
    {"_M", "unsigned __int128"},
    {"_N", "bool"},
    {"_P", "auto"},
    {"_Q", "char8_t"},
    {"_S", "char16_t"},
    {"_T", "decltype(auto)"},
    {"_U", "char32_t"},
    {"_W", "wchar_t"},
    {"$$T", "std::nullptr_t"},
};

/* Four letters in a row stand for these, wherever they occur. */
static const char *const qualifiers[] = {"", " const", " volatile", " const volatile"};

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and hl_msvc_enter() bounds it. */

static Type parse_type(MsvcParser *parser);

static const char *spell(MsvcParser *parser, Type type)
{
    if (type.convention)
        return hl_msvc_join(parser, type.before, " ", type.convention, type.after);
    return hl_msvc_join(parser, type.before, type.after[0] == '[' ? " " : "", type.after);
}

static Type qualify(MsvcParser *parser, Type type, const char *qualifier)
{
    if (!g_str_has_suffix(type.before, qualifier))
        type.before = hl_msvc_join(parser, type.before, qualifier);
    return type;
}

static const char *parse_qualifier(MsvcParser *parser)
{
    int index = hl_msvc_accept_range(parser, 'A', 'D');
    return index >= 0 ? qualifiers[index] : hl_msvc_fail(parser);
}

static Type parse_qualified_type(MsvcParser *parser)
{
    const char *qualifier = parse_qualifier(parser);
    return qualify(parser, parse_type(parser), qualifier);
}

/* __ptr64, __restrict and __unaligned. */
static void skip_pointer_traits(MsvcParser *parser)
{
    parser->at += strspn(parser->at, "EIF");
}

/* --- Functions --- */

static const char *parse_convention(MsvcParser *parser)
{
    /* Each has two letters. */
    static const char *const conventions[] = {"__cdecl",   "__pascal",   "__thiscall",
                                              "__stdcall", "__fastcall", "",
                                              "__clrcall", "__eabi",     "__vectorcall"};
    int index = hl_msvc_accept_range(parser, 'A', 'Q');
    return index >= 0 ? conventions[index / 2] : hl_msvc_fail(parser);
}

static const char *parse_parameter(MsvcParser *parser)
{
    MsvcReferences *known = &parser->references;
    int digit = hl_msvc_accept_range(parser, '0', '9');
    if (digit >= 0)
        return digit < known->n_parameters ? known->parameters[digit] : hl_msvc_fail(parser);
    const char *start = parser->at;
    const char *type = hl_msvc_parse_type(parser);
    if (!parser->failed && parser->at - start > 1 && known->n_parameters < MSVC_MAX_REFERENCES)
        known->parameters[known->n_parameters++] = type;
    return type;
}

static const char *parse_parameters(MsvcParser *parser)
{
    if (hl_msvc_accept(parser, "X"))
        return "void";
    const char *list = "";
    while (!hl_msvc_accept(parser, "@") && !parser->failed) {
        if (hl_msvc_accept(parser, "Z"))
            return hl_msvc_append(parser, list, "...");
        list = hl_msvc_append(parser, list, parse_parameter(parser));
    }
    return list;
}

/* What a method says about `this`. */
static const char *parse_object(MsvcParser *parser)
{
    static const char *const references[] = {"", " &", " &&"};
    skip_pointer_traits(parser);
    const char *reference = references[hl_msvc_accept_range(parser, 'G', 'H') + 1];
    return hl_msvc_join(parser, parse_qualifier(parser), reference);
}

/* `result` may be NULL. */
static Type parse_function(MsvcParser *parser, bool is_method, Type *result)
{
    const char *object = is_method ? parse_object(parser) : "";
    const char *convention = parse_convention(parser);
    Type returned = {"", ""};
    if (!hl_msvc_accept(parser, "@"))
        returned = hl_msvc_accept(parser, "?") ? parse_qualified_type(parser) : parse_type(parser);
    const char *parameters = parse_parameters(parser);
    bool is_noexcept = hl_msvc_accept(parser, "_E");
    if (!is_noexcept)
        hl_msvc_expect(parser, "Z");
    if (result)
        *result = returned;
    return (Type){returned.before,
                  hl_msvc_join(parser, "(", parameters, ")", object, is_noexcept ? " noexcept" : "",
                               returned.after),
                  convention};
}

/* --- Pointers and arrays --- */

/* `sign` is *, & or &&, and `qualifier` is the pointer's own. */
static Type parse_pointer(MsvcParser *parser, const char *sign, const char *qualifier)
{
    const char *owner = NULL;
    Type target;
    if (hl_msvc_accept(parser, "6")) {
        target = parse_function(parser, false, NULL);
    } else if (hl_msvc_accept(parser, "8")) {
        owner = hl_msvc_parse_type_name(parser);
        target = parse_function(parser, true, NULL);
    } else {
        skip_pointer_traits(parser);
        int index = hl_msvc_accept_range(parser, 'Q', 'T');
        owner = index >= 0 ? hl_msvc_parse_type_name(parser) : NULL;
        target = owner ? qualify(parser, parse_type(parser), qualifiers[index])
                       : parse_qualified_type(parser);
    }
    if (owner)
        sign = hl_msvc_join(parser, target.convention ? " " : "", owner, "::", sign);
    if (!target.convention && target.after[0] != '[')
        return (Type){hl_msvc_join(parser, target.before, " ", sign, qualifier), target.after};
    return (Type){hl_msvc_join(parser, target.before, " (",
                               target.convention ? target.convention : "", sign, qualifier),
                  hl_msvc_join(parser, ")", target.after)};
}

static Type parse_array(MsvcParser *parser)
{
    const char *bounds = "";
    guint64 count = g_ascii_strtoull(hl_msvc_parse_number(parser), NULL, 10);
    for (; count > 0 && !parser->failed; count--) {
        const char *bound = hl_msvc_parse_number(parser);
        bounds = hl_msvc_join(parser, bounds, "[", g_str_equal(bound, "0") ? "" : bound, "]");
    }
    Type element = parse_type(parser);
    return (Type){element.before, hl_msvc_join(parser, bounds, element.after)};
}

/* --- Any type --- */

static Type choose_type(MsvcParser *parser)
{
    /* A union, a struct, a class, an enum, or a placeholder such as <auto>. */
    if (hl_msvc_accept_range(parser, 'T', 'V') >= 0 || hl_msvc_accept(parser, "W4") ||
        hl_msvc_accept(parser, "?"))
        return (Type){hl_msvc_parse_type_name(parser), ""};
    int index = hl_msvc_accept_range(parser, 'P', 'S');
    if (index >= 0)
        return parse_pointer(parser, "*", qualifiers[index]);
    if (hl_msvc_accept(parser, "A"))
        return parse_pointer(parser, "&", "");
    if (hl_msvc_accept(parser, "$$Q"))
        return parse_pointer(parser, "&&", "");
    if (hl_msvc_accept(parser, "Y") || hl_msvc_accept(parser, "$$BY"))
        return parse_array(parser);
    if (hl_msvc_accept(parser, "$$C"))
        return parse_qualified_type(parser);
    if (hl_msvc_accept(parser, "$$A6"))
        return parse_function(parser, false, NULL);
    if (hl_msvc_accept(parser, "$$A8@@"))
        return parse_function(parser, true, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(basic_types); i++) {
        if (hl_msvc_accept(parser, basic_types[i].code))
            return (Type){basic_types[i].text, ""};
    }
    return (Type){hl_msvc_fail(parser), ""};
}

static Type parse_type(MsvcParser *parser)
{
    if (!hl_msvc_enter(parser))
        return (Type){"", ""};
    Type type = choose_type(parser);
    hl_msvc_leave(parser);
    return type;
}

const char *hl_msvc_parse_type(MsvcParser *parser)
{
    return spell(parser, parse_type(parser));
}

/* --- Signatures --- */

static const char *parse_variable(MsvcParser *parser)
{
    const char *type = hl_msvc_parse_type(parser);
    skip_pointer_traits(parser);
    if (hl_msvc_accept_range(parser, 'Q', 'T') >= 0) /* a pointer to a member repeats its class */
        hl_msvc_parse_type_name(parser);
    else
        parse_qualifier(parser);
    return type;
}

const char *hl_msvc_parse_signature(MsvcParser *parser)
{
    /* Private, protected and public members have eight letters each, two for each of these. */
    enum {
        MEMBER_PLAIN,
        MEMBER_STATIC,
        MEMBER_VIRTUAL,
        MEMBER_THUNK
    };
    if (hl_msvc_accept_range(parser, '0', '4') >= 0)
        return parse_variable(parser);
    if (hl_msvc_accept(parser, "9")) /* a C function */
        return "";
    if (hl_msvc_accept(parser, "$B")) { /* a call through a slot of the virtual table */
        hl_msvc_parse_number(parser);
        hl_msvc_expect(parser, "A");
        parse_convention(parser);
        return "";
    }
    hl_msvc_accept(parser, "$$J0"); /* extern "C" */
    int letter = hl_msvc_accept_range(parser, 'A', 'X');
    int kind = letter % 8 / 2;
    if (letter < 0)
        hl_msvc_expect(parser, "Y");
    else if (kind == MEMBER_THUNK)
        hl_msvc_parse_number(parser);
    Type result;
    parse_function(parser, letter >= 0 && kind != MEMBER_STATIC, &result);
    return spell(parser, result);
}

/* NOLINTEND(misc-no-recursion) */
