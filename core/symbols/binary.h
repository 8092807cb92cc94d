/* Opens the binaries of one trace's modules, through the search that finds their names. It knows
 * nothing of builders, and contacts no server. */
#pragma once

#include <hotloupe-host/load.h>

typedef struct HlBinaryFinder HlBinaryFinder;

/* The arguments must outlive the finder. `trace` and `cancellable` may be NULL. */
HlBinaryFinder *hl_binary_finder_new(const HlRegistry *registry, const char *trace,
                                     const HlLoadOptions *options, GCancellable *cancellable);
void hl_binary_finder_free(HlBinaryFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlBinaryFinder, hl_binary_finder_free)

const char *const *hl_binary_finder_get_folders(const HlBinaryFinder *finder);

/* For HlOutsideFiles. If the options ask for it, the profile gets a cache in which the module's
 * reader is being opened. */
void hl_binary_finder_expect_names(void *data, HlProfile *profile, HlModuleId id);

/* NULL if no reader finds the module's files, or the options forbid it. */
HlBinary *hl_binary_finder_open(HlBinaryFinder *finder, const HlModule *module);
