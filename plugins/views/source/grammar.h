/* The languages that have a tree-sitter grammar. Each is loaded when it is first needed and then
 * stays, unchanged, for any thread. */
#pragma once

#include <hotloupe/hotloupe.h>
#include <tree_sitter/api.h>

typedef enum {
    NODE_OTHER,
    NODE_FUNCTION,
    NODE_LOOP,
    NODE_IF,
    NODE_ELIF,
    NODE_ELSE,
    NODE_SWITCH,
    NODE_CASE,
} NodeRole;

typedef struct Language Language;

typedef struct {
    const TSLanguage *parser; /* NULL if the grammar is missing or incompatible */
    char *problem;            /* which of the two, for the user */
    uint8_t *roles;           /* a NodeRole for each symbol */
    uint32_t n_symbols;
} Grammar;

typedef struct {
    TSQuery *query;  /* NULL if there is none that fits the grammar */
    uint8_t *colors; /* an HlColorRole for each capture, or 0 for none */
} Highlights;

/* By the file's name; NULL for a language that has no grammar. */
Language *language_find(const char *path);

const Grammar *language_get_grammar(Language *language);

/* Only for a grammar that has a parser. The first call is slow. */
const Highlights *language_get_highlights(Language *language);
