/* Lists of symbol servers. Nothing here contacts one. */
#pragma once

#include <hotloupe/symbol-reader.h>

#define HL_MICROSOFT_SERVER "https://msdl.microsoft.com/download/symbols"

typedef struct {
    HlStoreKind kind;
    char *url;   /* with no '/' at its end */
    char *label; /* the URL without any password */
    char *cache; /* the folder that the user chose for its files, or NULL */
} HlServer;

/* Whether this build can download. */
HL_API bool hl_servers_are_supported(void);

/* A GPtrArray of HlServer. It must not change once a symbolizer has it. */
HL_API GPtrArray *hl_servers_new(void);

/* Fails if the URL is not one of HTTP or HTTPS. A server that is listed already stays as it is.
 * For HL_STORE_SOURCE, only its scheme, host and port count. */
HL_API bool hl_servers_add(GPtrArray *servers, HlStoreKind kind, const char *url, GError **error);

/* Adds those of _NT_SYMBOL_PATH and DEBUGINFOD_URLS. */
HL_API void hl_servers_add_from_environment(GPtrArray *servers);
