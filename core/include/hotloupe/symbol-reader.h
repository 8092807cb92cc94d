/* How a plugin gives names to a module's addresses, and what it serves through an HlBinary.
 *
 * Core offers each module that has unnamed frames to the readers in turn, on worker threads and
 * several modules at once. One opened module is used by one thread at a time. */
#pragma once

#include <hotloupe/binary.h>
#include <hotloupe/profile.h>
#include <hotloupe/source.h>

G_BEGIN_DECLS

/* The search for one module's files, and the record of where it looked. */
typedef struct HlSymbolSearch HlSymbolSearch;

typedef enum {
    HL_PLACE_USED,
    HL_PLACE_ABSENT,
    HL_PLACE_MISMATCH, /* it belongs to another build */
    HL_PLACE_UNUSABLE, /* unreadable, damaged, or without names */
} HlPlaceOutcome;

HL_API const HlModule *hl_symbol_search_get_module(HlSymbolSearch *search);

typedef enum {
    HL_NEEDS_NAMES = 1 << 0,        /* `resolve` may be called */
    HL_NEEDS_UNWIND_RULES = 1 << 1, /* `get_unwind_rule` may be called */
    HL_NEEDS_CODE = 1 << 2,         /* so may those that read code; it comes with HL_NEEDS_NAMES */
} HlSymbolNeeds;

/* What the module is opened for, so that a reader can skip the rest. A reader is never opened for
 * something that it has no callback for. */
HL_API HlSymbolNeeds hl_symbol_search_get_needs(HlSymbolSearch *search);

/* Folders to search besides a format's usual places: the user's, the trace's own, and those of
 * _NT_SYMBOL_PATH. Any may be the root of the recording machine's files. */
HL_API const char *const *hl_symbol_search_get_folders(HlSymbolSearch *search);

/* Where this process can open a path of the machine that it runs on. A Flatpak's /usr is its
 * runtime's, and the machine's is /run/host/usr. Without a sandbox, this gives a copy. */
HL_API char *hl_path_dup_reachable(const char *path);

/* Where `path` leads if the folder `root` is taken for the root of all files, as chroot does:
 * neither a symbolic link to an absolute path nor ".." leads out of it. This is just the two joined
 * if there are none of those, and "" if such links go round in a circle. */
HL_API char *hl_path_dup_under_root(const char *root, const char *path);

HL_API GCancellable *hl_symbol_search_get_cancellable(HlSymbolSearch *search);

/* Records a place that was tried. `reason` is a translated sentence, or NULL if the outcome says
 * it all. For a mismatch it gives both ids. */
HL_API void hl_symbol_search_report(HlSymbolSearch *search, const char *place,
                                    HlPlaceOutcome outcome, const char *reason);

typedef enum {
    HL_STORE_MICROSOFT,  /* NAME/KEY/NAME, as in Windows' symbol stores and servers */
    HL_STORE_DEBUGINFOD, /* KEY is a build id; NAME is "debuginfo" or "executable" */
    HL_STORE_SOURCE,     /* a host of source files. No reader asks it; see hl_lookup_add_source() */
} HlStoreKind;

typedef struct {
    size_t size;
    HlStoreKind store;
    const char *name; /* any folders in it are ignored */
    const char *key;  /* hex digits, in the case that servers expect; NULL if unknown */
    const char *const *recorded_paths; /* where the trace says it was, ending in NULL; or NULL */

    /* Judges one candidate, reports it under `place`, and returns whether it is the file. To keep
     * it, take a reference. A download that is refused is deleted. */
    bool (*accept)(HlSource *file, const char *place, void *data);
    void *data;
} HlWantedFile;

/* Offers `accept` the candidates until it takes one: files that the user picked for the module;
 * for HL_STORE_MICROSOFT, the trace's archive, the recorded paths and the folders, flat or as
 * stores; then the cache, and servers if the user allows them. Cabinet files are unpacked. Names,
 * keys and paths may come straight from a trace.
 *
 * Ask only for what would add to the module's names: a miss makes it a candidate for downloads. */
HL_API bool hl_symbol_search_find(HlSymbolSearch *search, const HlWantedFile *file);

/* A batch of addresses to name. */
typedef struct HlLookup HlLookup;

typedef struct {
    size_t size;
    const char *name; /* mangled or not; NULL if only the function's bounds are known */
    uint64_t start;   /* the address of a function that has no name */
    const char *file; /* the place in this function that is running, or that makes */
    uint32_t line;    /*   the call which was inlined; NULL and 0 if unknown */

    /* Where the function is defined; 0 and NULL if unknown. */
    uint32_t definition_line;
    const char *definition_file;

    /* Functions of one name are told apart by their definition, with this column if it is not 0.
     * Where that is unknown, `entry` does it: the address of the first instruction. Leave it 0 if
     * all code of that name is one function, as with the tiers of a JIT. */
    uint64_t entry;
    uint32_t definition_column;

    bool is_generated; /* the compiler wrote it, as it does a copy constructor */
} HlSymbol;

/* Ascending and distinct, of the module's HlAddressKind. Return addresses are already moved back
 * into their call instruction. For HL_ADDRESS_BYTECODE, the upper 32 bits are a method's token and
 * the lower ones an offset in its bytecode. */
HL_API const uint64_t *hl_lookup_get_addresses(HlLookup *lookup, uint32_t *count);

/* Appends a link to the chain of the address at `index`: first the function that holds the code,
 * then each inlined one, innermost last. Addresses may be served in any order. Text is copied. */
HL_API void hl_lookup_add(HlLookup *lookup, uint32_t index, const HlSymbol *symbol);

/* States the checksum that a source file had when the module was built. */
HL_API void hl_lookup_add_checksum(HlLookup *lookup, const char *file, GChecksumType type,
                                   const uint8_t *digest);

/* After that, says where the file's text is to be had: at an HTTP or HTTPS address, or in the debug
 * file itself. Either may be NULL. A host is asked only once the user has allowed it, and a text
 * counts only if it has the checksum. */
HL_API void hl_lookup_add_source(HlLookup *lookup, const char *file, const char *url, GBytes *text);

/* A part of a binary that is loaded in one piece. */
typedef struct {
    uint64_t recorded; /* where it starts, as an address of the module's HlAddressKind */
    uint64_t linked;   /* the same place, as the binary's own instructions see it */
    uint64_t length;
} HlSegment;

typedef struct {
    size_t size;
    const char *architecture; /* as in HlModule */
    uint32_t n_segments;
    const HlSegment *segments; /* they last until the module is closed */
} HlCodeMap;

typedef struct {
    size_t size;
    const char *id;

    /* Finds the module's files and returns the reader's own state, or NULL if it found none or the
     * module is not of its kind. It must never accept a file of another build. */
    void *(*open)(HlSymbolSearch *search);

    /* Names the addresses that it can, and leaves the rest. */
    void (*resolve)(void *state, HlLookup *lookup, GCancellable *cancellable);

    void (*close)(void *state);

    /* Optional. Serves hl_binary_get_unwind_rule(). `rule` comes zeroed, with its `size` set. */
    bool (*get_unwind_rule)(void *state, uint64_t address, HlUnwindRule *rule);

    /* Optional, but these three go together. Their addresses are linked ones. `map_code` returns
     * false if the binary itself was not found. `read_code` returns how many bytes it could read,
     * of code or data. `find_bounds` gives the function, or the part of one, that holds an address.
     */
    bool (*map_code)(void *state, HlCodeMap *map);
    size_t (*read_code)(void *state, uint64_t address, void *buffer, size_t size);
    bool (*find_bounds)(void *state, uint64_t address, uint64_t *start, uint64_t *end);

    /* Optional. The imported function whose address the loader stores at `address`, or NULL. The
     * name lasts until the next call. */
    const char *(*name_import)(void *state, uint64_t address);

    /* It is offered the modules of HL_ADDRESS_BYTECODE, and no others. The trace names their
     * functions, so `resolve` gives each address one link, with just its file and line. */
    bool reads_bytecode;
} HlSymbolReader;

G_END_DECLS
