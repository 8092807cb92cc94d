/* A file's lines and what its grammar says of them. It never changes; any thread may read it. */
#pragma once

#include "grammar.h"

typedef enum {
    CONSTRUCT_LOOP,
    CONSTRUCT_BRANCH,
    CONSTRUCT_CASE,
} ConstructKind;

/* Lines count from 1, and `last` is included. */
typedef struct {
    uint32_t first;
    uint32_t last;
} Span;

static inline bool span_holds(Span span, uint32_t number)
{
    return span.first <= number && number <= span.last;
}

typedef struct {
    Span span;
    ConstructKind kind;
    const char *keyword; /* static */
} Construct;

typedef struct {
    GBytes *bytes;
    Language *language; /* or NULL */
    bool wants_colors;
    GArray *starts;      /* uint32_t: the offset of each line, and then of the end */
    GArray *functions;   /* Span, outer ones before those inside */
    GArray *constructs;  /* Construct, by first line, of which no two have the same */
    uint8_t *colors;     /* for each byte an HlColorRole, or 0 for none; or NULL */
    const char *problem; /* why a language that has a grammar is shown without it, or NULL */
} Text;

/* The last few are kept, and are not parsed again while their bytes are the same. */
Text *text_get(const HlSourceFile *file, const char *recorded, bool wants_colors,
               GCancellable *cancellable);
Text *text_ref(Text *text);
void text_unref(Text *text);

uint32_t text_count_lines(const Text *text);

/* Without its line end, and not terminated. NULL if there is no such line. */
const char *text_get_line(const Text *text, uint32_t number, size_t *length);

/* Passes a line on in pieces of one colour. */
void text_write_line(const Text *text, uint32_t number, HlAppendFunc append, void *data);

/* syntax.c: fills in `functions`, `constructs` and `colors`, or `problem`. */
void text_parse(Text *text, GCancellable *cancellable);
