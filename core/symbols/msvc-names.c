/* See msvc-private.h. A name's parts come innermost first, each ending in @, and one more @ ends
 * them all: ?area@?$Square@H@shapes@@ is shapes::Square<int>::area. */
#include "symbols/msvc-private.h"

static const struct {
    const char *code;
    const char *text;
} operators[] = {
    {"2", "operator new"},
    {"3", "operator delete"},
    {"4", "operator="},
    {"5", "operator>>"},
    {"6", "operator<<"},
    {"7", "operator!"},
    {"8", "operator=="},
    {"9", "operator!="},
    {"A", "operator[]"},
    {"C", "operator->"},
    {"D", "operator*"},
    {"E", "operator++"},
    {"F", "operator--"},
    {"G", "operator-"},
    {"H", "operator+"},
    {"I", "operator&"},
    {"J", "operator->*"},
    {"K", "operator/"},
    {"L", "operator%"},
    {"M", "operator<"},
    {"N", "operator<="},
    {"O", "operator>"},
    {"P", "operator>="},
    {"Q", "operator,"},
    {"R", "operator()"},
    {"S", "operator~"},
    {"T", "operator^"},
    {"U", "operator|"},
    {"V", "operator&&"},
    {"W", "operator||"},
    {"X", "operator*="},
    {"Y", "operator+="},
    {"Z", "operator-="},
    {"_0", "operator/="},
    {"_1", "operator%="},
    {"_2", "operator>>="},
    {"_3", "operator<<="},
    {"_4", "operator&="},
    {"_5", "operator|="},
    {"_6", "operator^="},
    {"_7", "`vftable'"},
    {"_8", "`vbtable'"},
    {"_9", "`vcall'"},
    {"_D", "`vbase destructor'"},
    {"_E", "`vector deleting destructor'"},
    {"_F", "`default constructor closure'"},
    {"_G", "`scalar deleting destructor'"},
    {"_H", "`vector constructor iterator'"},
    {"_I", "`vector destructor iterator'"},
    {"_J", "`vector vbase constructor iterator'"},
    {"_L", "`eh vector constructor iterator'"},
    {"_M", "`eh vector destructor iterator'"},
    {"_N", "`eh vector vbase constructor iterator'"},
    {"_O", "`copy constructor closure'"},
    {"_T", "`local vftable constructor closure'"},
    {"_U", "operator new[]"},
    {"_V", "operator delete[]"},
    {"_X", "`placement delete closure'"},
    {"_Y", "`placement delete[] closure'"},
    {"__C", "`eh vector copy constructor iterator'"},
    {"__D", "`eh vector vbase copy constructor iterator'"},
    {"__G", "`vector copy constructor iterator'"},
    {"__H", "`vector vbase copy constructor iterator'"},
    {"__L", "operator co_await"},
    {"__M", "operator<=>"},
};

/* Some functions are named after what comes later in the input. */
typedef enum {
    PIECE_PLAIN,
    PIECE_CONSTRUCTOR,
    PIECE_DESTRUCTOR,
    PIECE_CONVERSION,
} PieceKind;

typedef struct {
    const char *text;
    const char *arguments; /* a template's, with their brackets; or "" */
    PieceKind kind;
} NamePiece;

static const char *parse_inner_symbol(MsvcParser *parser);

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and hl_msvc_enter() bounds it. */

/* --- Parts --- */

/* Notes that the input since `start` means `text`, unless that is already known. */
static const char *remember(MsvcParser *parser, const char *start, const char *text)
{
    MsvcReferences *known = &parser->references;
    if (parser->failed || known->n_names == MSVC_MAX_REFERENCES)
        return text;
    size_t length = (size_t)(parser->at - start);
    for (int i = 0; i < known->n_names; i++) {
        if (known->names[i].length == length && !memcmp(known->names[i].decorated, start, length))
            return text;
    }
    known->names[known->n_names].decorated = start;
    known->names[known->n_names].length = length;
    known->names[known->n_names++].text = text;
    return text;
}

static const char *parse_identifier(MsvcParser *parser)
{
    int digit = hl_msvc_accept_range(parser, '0', '9');
    if (digit >= 0)
        return digit < parser->references.n_names ? parser->references.names[digit].text
                                                  : hl_msvc_fail(parser);
    const char *start = parser->at;
    size_t length = strcspn(start, "@");
    bool is_anonymous = hl_msvc_accept(parser, "?A");
    if (length == 0 || (start[0] == '?' && !is_anonymous))
        return hl_msvc_fail(parser);
    parser->at = start + length;
    hl_msvc_expect(parser, "@");
    return remember(parser, start,
                    is_anonymous ? "(anonymous namespace)"
                                 : hl_msvc_keep(parser, g_strndup(start, length)));
}

static NamePiece parse_operator(MsvcParser *parser)
{
    if (hl_msvc_accept(parser, "0"))
        return (NamePiece){"", "", PIECE_CONSTRUCTOR};
    if (hl_msvc_accept(parser, "1"))
        return (NamePiece){"~", "", PIECE_DESTRUCTOR};
    if (hl_msvc_accept(parser, "B"))
        return (NamePiece){"operator ", "", PIECE_CONVERSION};
    if (hl_msvc_accept(parser, "__K"))
        return (NamePiece){hl_msvc_join(parser, "operator \"\"", parse_identifier(parser)), ""};
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (hl_msvc_accept(parser, operators[i].code))
            return (NamePiece){operators[i].text, ""};
    }
    return (NamePiece){hl_msvc_fail(parser), ""};
}

/* A pointer to a member: perhaps a function, and then offsets. */
static const char *parse_member_value(MsvcParser *parser, bool has_function, int n_offsets)
{
    const char *list = has_function ? parse_inner_symbol(parser) : "";
    for (int i = 0; i < n_offsets; i++)
        list = hl_msvc_append(parser, list, hl_msvc_parse_number(parser));
    return hl_msvc_join(parser, "{", list, "}");
}

static const char *parse_value(MsvcParser *parser)
{
    if (hl_msvc_accept(parser, "0"))
        return hl_msvc_parse_number(parser);
    if (hl_msvc_accept(parser, "1"))
        return hl_msvc_join(parser, "&", parse_inner_symbol(parser));
    if (hl_msvc_accept(parser, "E"))
        return parse_inner_symbol(parser);
    int kind = hl_msvc_accept_range(parser, 'F', 'G');
    if (kind >= 0)
        return parse_member_value(parser, false, kind + 2);
    kind = hl_msvc_accept_range(parser, 'H', 'J');
    return kind >= 0 ? parse_member_value(parser, true, kind + 1) : hl_msvc_fail(parser);
}

static const char *parse_argument(MsvcParser *parser)
{
    static const char *const pack_marks[] = {"$S", "$$V", "$$$V", "$$Z"};
    for (size_t i = 0; i < G_N_ELEMENTS(pack_marks); i++) {
        if (hl_msvc_accept(parser, pack_marks[i]))
            return "";
    }
    if (hl_msvc_accept(parser, "$$Y")) /* an alias template */
        return hl_msvc_parse_type_name(parser);
    if (hl_msvc_accept(parser, "$M")) { /* a value for `auto`, after its type */
        hl_msvc_parse_type(parser);
        return parse_value(parser);
    }
    if (!g_str_has_prefix(parser->at, "$$") && hl_msvc_accept(parser, "$"))
        return parse_value(parser);
    return hl_msvc_parse_type(parser);
}

static NamePiece parse_template(MsvcParser *parser)
{
    MsvcReferences outer = parser->references;
    parser->references = (MsvcReferences){0};
    NamePiece part = hl_msvc_accept(parser, "?") ? parse_operator(parser)
                                                 : (NamePiece){parse_identifier(parser)};
    const char *list = "";
    while (!hl_msvc_accept(parser, "@") && hl_msvc_enter(parser)) {
        list = hl_msvc_append(parser, list, parse_argument(parser));
        hl_msvc_leave(parser);
    }
    part.arguments = hl_msvc_join(parser, "<", list, g_str_has_suffix(list, ">") ? " >" : ">");
    parser->references = outer;
    return part;
}

/* A block of a function is ?NUMBER? and the function's whole symbol. */
static bool is_at_block(const MsvcParser *parser)
{
    const char *at = parser->at;
    if (*at++ != '?')
        return false;
    if (g_ascii_isdigit(*at))
        return at[1] == '?';
    return g_str_has_prefix(at + strspn(at, "ABCDEFGHIJKLMNOP"), "@??");
}

/* A namespace, a class or a block. */
static const char *parse_scope(MsvcParser *parser)
{
    const char *start = parser->at;
    if (hl_msvc_accept(parser, "?$")) {
        NamePiece part = parse_template(parser);
        return remember(parser, start, hl_msvc_join(parser, part.text, part.arguments));
    }
    if (!is_at_block(parser))
        return parse_identifier(parser);
    hl_msvc_expect(parser, "?");
    const char *number = hl_msvc_parse_number(parser);
    hl_msvc_expect(parser, "?");
    return hl_msvc_join(parser, "`", parse_inner_symbol(parser), "'::`", number, "'");
}

/* --- Whole names --- */

/* Returns the scopes with "::" after each. `innermost` may be NULL. */
static const char *parse_scopes(MsvcParser *parser, const char **innermost)
{
    const char *scopes = "";
    while (!hl_msvc_accept(parser, "@") && !parser->failed) {
        const char *scope = parse_scope(parser);
        if (innermost && !*scopes)
            *innermost = scope;
        scopes = hl_msvc_join(parser, scope, "::", scopes);
    }
    return scopes;
}

const char *hl_msvc_parse_type_name(MsvcParser *parser)
{
    const char *name = parse_scope(parser);
    return hl_msvc_join(parser, parse_scopes(parser, NULL), name);
}

/* The function that makes or destroys a global variable. A static member has its whole symbol. */
static NamePiece parse_variable_helper(MsvcParser *parser, const char *job)
{
    const char *variable = NULL;
    if (parser->at[0] == '?' && parser->at[1] != '$') {
        variable = parse_inner_symbol(parser);
        hl_msvc_expect(parser, "@");
    } else {
        variable = parse_scope(parser);
    }
    return (NamePiece){hl_msvc_join(parser, "`dynamic ", job, " for '", variable, "''"), ""};
}

static NamePiece parse_own_part(MsvcParser *parser)
{
    if (hl_msvc_accept(parser, "?$"))
        return parse_template(parser);
    if (hl_msvc_accept(parser, "?__E"))
        return parse_variable_helper(parser, "initializer");
    if (hl_msvc_accept(parser, "?__F"))
        return parse_variable_helper(parser, "atexit destructor");
    if (hl_msvc_accept(parser, "?"))
        return parse_operator(parser);
    return (NamePiece){parse_identifier(parser), ""};
}

/* Without a template's arguments. A lambda's class is called <lambda_1>, and has none. */
static const char *get_bare_name(MsvcParser *parser, const char *class_name)
{
    if (!*class_name)
        return hl_msvc_fail(parser);
    return hl_msvc_keep(parser, g_strndup(class_name, 1 + strcspn(class_name + 1, "<")));
}

/* An inner symbol keeps its template arguments, and its signature must be stepped over. */
static const char *parse_symbol(MsvcParser *parser, bool is_inner)
{
    hl_msvc_expect(parser, "?");
    NamePiece own = parse_own_part(parser);
    const char *class_name = "";
    const char *scopes = parse_scopes(parser, &class_name);
    const char *type =
        is_inner || own.kind == PIECE_CONVERSION ? hl_msvc_parse_signature(parser) : "";
    const char *rest = "";
    if (own.kind != PIECE_PLAIN)
        rest = own.kind == PIECE_CONVERSION ? type : get_bare_name(parser, class_name);
    return hl_msvc_join(parser, scopes, own.text, rest, is_inner ? own.arguments : "");
}

static const char *parse_inner_symbol(MsvcParser *parser)
{
    if (!hl_msvc_enter(parser))
        return "";
    const char *name = parse_symbol(parser, true);
    hl_msvc_leave(parser);
    return name;
}

const char *hl_msvc_parse_outermost_symbol(MsvcParser *parser)
{
    return parse_symbol(parser, false);
}

/* NOLINTEND(misc-no-recursion) */
