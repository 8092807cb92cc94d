/* The parser of MSVC's decorated names. Names and types hold each other, so msvc-names.c and
 * msvc-types.c call each other.
 *
 * Every function returns text that the parser owns, and never NULL. After a failure the input is
 * empty, so loops end; depth and the total of text are bounded. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum {
    MSVC_MAX_REFERENCES = 10, /* they are single digits */
};

/* What a digit may refer back to. Each list of template arguments starts afresh. */
typedef struct {
    struct {
        const char *decorated; /* not terminated */
        size_t length;
        const char *text;
    } names[MSVC_MAX_REFERENCES];
    const char *parameters[MSVC_MAX_REFERENCES];
    int n_names;
    int n_parameters;
} MsvcReferences;

typedef struct {
    const char *at;
    bool failed;
    int depth;
    GPtrArray *texts;
    size_t text_bytes;
    MsvcReferences references;
} MsvcParser;

/* --- msvc-parser.c --- */

/* Returns "", for a caller to return in turn. */
const char *hl_msvc_fail(MsvcParser *parser);

/* Steps over `code` if it comes next. */
bool hl_msvc_accept(MsvcParser *parser, const char *code);
void hl_msvc_expect(MsvcParser *parser, const char *code);

/* Steps over a character from `first` to `last`, and returns its distance from `first`; or -1. */
int hl_msvc_accept_range(MsvcParser *parser, char first, char last);

/* Brackets a recursive step. If it returns false the parser has failed: do not leave. */
bool hl_msvc_enter(MsvcParser *parser);
void hl_msvc_leave(MsvcParser *parser);

/* Takes over allocated text. */
const char *hl_msvc_keep(MsvcParser *parser, char *text);
#define hl_msvc_join(parser, ...) hl_msvc_keep(parser, g_strconcat(__VA_ARGS__, NULL))

/* Adds an item to a list that commas separate. An empty item is left out. */
const char *hl_msvc_append(MsvcParser *parser, const char *list, const char *item);

/* In decimal. */
const char *hl_msvc_parse_number(MsvcParser *parser);

/* --- msvc-names.c --- */

/* The qualified name of a type. */
const char *hl_msvc_parse_type_name(MsvcParser *parser);

/* The name of the symbol that the input begins with. What follows the name is not read. */
const char *hl_msvc_parse_outermost_symbol(MsvcParser *parser);

/* --- msvc-types.c --- */

const char *hl_msvc_parse_type(MsvcParser *parser);

/* Steps over what follows a symbol's name, and returns its type or its function's result. */
const char *hl_msvc_parse_signature(MsvcParser *parser);
