/* The text of a source file that a profile names. docs/code.md lists the places searched. */
#pragma once

#include <hotloupe/symbols.h>

G_BEGIN_DECLS

#define HL_MAX_SOURCE_MB 32

typedef enum {
    HL_SOURCE_UNCHECKED,
    HL_SOURCE_MATCHES, /* by its checksum, or because a server gave it for this build */
    HL_SOURCE_DIFFERS,
    HL_SOURCE_NEWER, /* there is no checksum, and it was changed after the binary was made */
} HlSourceFit;

typedef struct {
    size_t size;
    const char *path; /* absolute, on this machine; NULL if it was not found, or is in the profile
                         or a debug file */
    GBytes *text;     /* NULL if it was not found. Meant as UTF-8, which it may fail to be; no
                         byte-order mark */
    HlSourceFit fit;
    const char *const *places; /* those tried in vain, each with any reason; ends in NULL */
    bool is_download;          /* so `path` is in the cache, under a name that says nothing */

    /* If it was not found: the host at which its debug file says it is, as "https://example.org",
     * which the user has not allowed. Else NULL. See HL_REQUEST_ALLOW_HOST. */
    const char *unasked_host;
} HlSourceFile;

/* Looks for the file that `module`, which may be HL_NONE, records as `recorded`: a path of any
 * system, or a URL. It may download, so call it on a worker. Never NULL. When the user changes
 * where to look, views get new symbols. */
HL_API HlSourceFile *hl_source_file_find(const HlSymbols *symbols, HlModuleId module,
                                         const char *recorded, GCancellable *cancellable);

/* Its lines as UTF-8 without their ends, the first at index 0. NULL if it was not found, or if it
 * may not be the text that was built. */
HL_API GPtrArray *hl_source_file_list_lines(const HlSourceFile *file);

HL_API HlSourceFile *hl_source_file_ref(HlSourceFile *file);
HL_API void hl_source_file_unref(HlSourceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSourceFile, hl_source_file_unref)

/* The folder of the tree-sitter grammars, which has a folder for each. */
HL_API char *hl_dup_grammar_folder(void);

G_END_DECLS
