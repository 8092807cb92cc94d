/* The names that the profiles of one live trace share. Each module's reader stays open, and is
 * asked only about addresses that it has not seen. Any thread may use it. */
#pragma once

#include "symbols/symbols-private.h"

typedef struct HlNameCache HlNameCache;

HlNameCache *hl_name_cache_new(void);
HlNameCache *hl_name_cache_ref(HlNameCache *self);
void hl_name_cache_unref(HlNameCache *self);

/* As hl_findings_gather(), but the findings may hold more addresses than these. */
HlFindings *hl_name_cache_gather(HlNameCache *self, HlModuleId module, HlSymbolSearch *search,
                                 GArray *addresses, const GArray *leaves);
