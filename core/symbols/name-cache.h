/* Readers that have been opened before a symbolizer needs them. Any thread may use it.
 *
 * For a file, the first modules are opened while the importer is still reading, and each serves
 * once. For a live trace, all stay open for its later profiles, and each is asked only about
 * addresses that it has not seen. */
#pragma once

#include "symbols/symbols-private.h"

typedef struct HlNameCache HlNameCache;

HlNameCache *hl_name_cache_new(const HlRegistry *registry, bool is_live);
HlNameCache *hl_name_cache_ref(HlNameCache *self);
void hl_name_cache_unref(HlNameCache *self);

/* May start to open a module of the trace at `path` on another thread. All is copied. */
void hl_name_cache_prepare(HlNameCache *self, HlModuleId id, const HlModule *module,
                           const char *path, const char *const *folders, bool checks_frames);

/* As hl_findings_gather(), but the findings may hold more addresses than these. */
HlFindings *hl_name_cache_gather(HlNameCache *self, HlModuleId module, HlSymbolSearch *search,
                                 GArray *addresses, const GArray *leaves);
