/* A function's lines in all of its files, or the whole of its own file too, with their text and
 * their weights. It is made on a worker and never changes. */
#pragma once

#include "side-metrics.h"
#include "text.h"

typedef struct {
    const char *recorded;
    HlSourceFile *file;
    Text *text;    /* NULL if the file is missing */
    Span function; /* the lines that are taken to be the function's; none if `first` is 0 */
    bool is_exact; /* the grammar said so, and the others are known to lie outside */
} Part;

typedef struct {
    Construct construct;
    int64_t total;
    uint32_t first; /* indices of lines */
    uint32_t last;
    uint32_t
        outer; /* following this leads to every earlier bracket that holds `first`; or HL_NONE */
    uint32_t depth; /* how many brackets that are drawn lie around it */
} Bracket;

typedef struct {
    uint32_t part;
    uint32_t number;
    HlCost cost;
    HlFunctionId function;      /* the heaviest of those that have the line, or HL_NONE */
    uint32_t bracket;           /* that starts here, or HL_NONE */
    uint32_t inner;             /* the last bracket that holds it, or HL_NONE */
    uint32_t first_instruction; /* in the listing's `instructions` */
    uint32_t n_instructions;
    bool is_inside;        /* it is one of the function's */
    bool has_inlined;      /* code among its callees */
    uint32_t n_callees;    /* that were sampled */
    HlFunctionId heaviest; /* of those, or HL_NONE */
} Line;

typedef struct {
    HlCode *code;
    GArray *parts;        /* Part; the first is where the function is defined */
    GArray *lines;        /* Line, by part and then by number */
    GArray *brackets;     /* Bracket, by first line */
    GArray *instructions; /* uint32_t, line after line */
    uint32_t depth;       /* of the deepest bracket that is drawn, plus one */
    uint32_t hottest;     /* of the function's lines, or HL_NONE */
    int64_t whole;        /* what shares are of; 0 if no line has weight */
    GPtrArray *heats;     /* those of the last few files, for heat.c; or NULL */
    SideMetrics *sides;   /* its items are the lines, and then the code's instructions */
} Listing;

typedef enum {
    LISTING_FOR_FUNCTION, /* the function's lines alone, with its weights alone */
    LISTING_FOR_FILE,     /* its whole file, with the weights of all functions */
    LISTING_FOR_VIEW,     /* the same with colours, and the function's callees and instructions */
} ListingUse;

/* Of the function that the options follow. Where they still hold, it shares the files of `before`,
 * which may be NULL. It is NULL if it is cancelled, or if memory runs out. */
Listing *listing_new(HlSnapshot *snapshot, const HlOptions *options, ListingUse use,
                     const Listing *before, GCancellable *cancellable);
Listing *listing_ref(Listing *listing);
void listing_unref(Listing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listing, listing_unref)

static inline Part *listing_get_part(const Listing *listing, uint32_t index)
{
    return &g_array_index(listing->parts, Part, index);
}

static inline Line *listing_get_line(const Listing *listing, uint32_t index)
{
    return &g_array_index(listing->lines, Line, index);
}

static inline Bracket *listing_get_bracket(const Listing *listing, uint32_t index)
{
    return &g_array_index(listing->brackets, Bracket, index);
}

/* The index of a line, or HL_NONE. */
uint32_t listing_find_line(const Listing *listing, uint32_t part, uint32_t number);

/* Whether it is known where in its file the function is. */
bool listing_has_place(const Listing *listing);

/* Why a listing has no parts. */
void listing_explain(const Listing *listing, const char **title, const char **advice);

/* What is amiss with the file or with its grammar, or NULL. */
char *part_dup_warning(const Part *part);
