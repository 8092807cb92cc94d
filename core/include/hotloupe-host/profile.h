/* What hosts, and core itself, read from a profile and its names beyond what plugins do. */
#pragma once

#include <hotloupe/events.h>
#include <hotloupe/snapshot.h>

HL_API HlProfile *hl_profile_ref(HlProfile *profile);
HL_API void hl_profile_unref(HlProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlProfile, hl_profile_unref)

/* The id of the importer that read it. */
HL_API const char *hl_profile_get_format(const HlProfile *profile);

/* Whether it lists the functions of a program that was opened without a trace. */
HL_API bool hl_profile_is_program(const HlProfile *profile);

/* The file that it was read from, or NULL. */
HL_API const char *hl_profile_get_path(const HlProfile *profile);

/* The name of that file, for people. */
HL_API char *hl_profile_dup_name(const HlProfile *profile);

/* What opens it again: its path or "-", followed by the archive's member if the user chose that. */
HL_API char *hl_profile_dup_location(const HlProfile *profile);

/* Its name in the archive that it came in, or NULL; and the names of the other traces there. */
HL_API const char *hl_profile_get_member(const HlProfile *profile);
HL_API const GPtrArray *hl_profile_get_other_members(const HlProfile *profile);

/* Modules of one name, kind and category are copies of each other, such as the 32-bit and 64-bit
 * ntdll.dll, and share their functions. This is the lowest id among a module and its copies. */
HL_API HlModuleId hl_profile_get_first_copy(const HlProfile *profile, HlModuleId module);

/* HL_NONE if it has none of this name. */
HL_API HlMetricId hl_profile_find_metric(const HlProfile *profile, const char *name);

/* Whether it has events other than its markers, and whether those are still to be read. */
HL_API bool hl_profile_has_event_log(const HlProfile *profile);
HL_API bool hl_profile_has_unread_events(const HlProfile *profile);

/* Its markers as events, with the same ids, even if it has a log of its own. */
HL_API const HlEventLog *hl_profile_get_marker_events(const HlProfile *profile);

HL_API uint32_t hl_profile_count_notes(const HlProfile *profile);
HL_API const HlNote *hl_profile_get_note(const HlProfile *profile, uint32_t index);

/* The first note of this kind, or NULL. */
HL_API const HlNote *hl_profile_find_note(const HlProfile *profile, const char *kind);

typedef enum {
    HL_SYMBOLS_PENDING, /* not looked for, or not yet */
    HL_SYMBOLS_LOADED,  /* from a file, or named by the trace itself */
    HL_SYMBOLS_MISSING,
    HL_SYMBOLS_MISMATCH, /* only files of another build were found */
} HlSymbolState;

HL_API HlSymbolState hl_symbols_get_state(const HlSymbols *symbols, HlModuleId module);

/* The checksum, in lower-case hex, that one of a module's source files had when it was built; or
 * NULL. */
HL_API const char *hl_symbols_get_checksum(const HlSymbols *symbols, HlModuleId module,
                                           const char *file, GChecksumType *type);

/* A marker's fields as "KEY: VALUE", joined by `separator`. */
HL_API char *hl_marker_describe_fields(const HlMarker *marker, const char *separator);
