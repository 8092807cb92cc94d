/* Spells a function's name as a programmer would say it. */
#pragma once

#include <hotloupe/types.h>

/* What a spelling keeps. With neither, it is the function's namespaces and its own name. */
typedef enum {
    HL_NAME_ARGUMENTS = 1 << 0,  /* of templates; also a trait, a variant and a compiler's suffix */
    HL_NAME_PARAMETERS = 1 << 1, /* of the function itself */
} HlNameParts;

typedef struct {
    char *text;       /* for code without a name, that of the function around it */
    const char *kind; /* then "lambda" or "closure"; else NULL */
    bool is_instance; /* of a template or a generic function */
    bool is_variant;  /* the C library has several names for it, as for `memcmp` */
    bool is_clone;    /* it has a compiler's suffix */
} HlShortName;

HlShortName hl_short_name_new(const char *name, HlNameParts parts);
void hl_short_name_clear(HlShortName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HlShortName, hl_short_name_clear)

/* Its text, or "lambda in main". */
char *hl_short_name_dup_phrase(const HlShortName *name);
