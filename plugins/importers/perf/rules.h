/* Finds the unwind rule for an address in a process. The threads that unwind share the binaries and
 * the rules read from them, and each has a cache of its own that needs no lock. */
#pragma once

#include "replacements.h"

typedef struct PerfRules PerfRules;
typedef struct PerfRuleCache PerfRuleCache;

/* What lies at an address. */
typedef struct {
    const HlUnwindRule *rule; /* or NULL; it lasts as long as the PerfRules, and has no range */
    HlModuleId module;        /* HL_NONE if nothing is mapped */
    bool lacks_binary;
    bool is_jit;
    bool is_python; /* its interpreter */
    PerfTierFrame tier;
} PerfCode;

/* The builder is used only with `builder_lock` held. `replacements` are those of PerfMappings. */
PerfRules *perf_rules_new(HlBuilder *builder, GMutex *builder_lock, GTree *replacements);
void perf_rules_free(PerfRules *rules);

/* Says that mappings have changed. No thread may be unwinding meanwhile. */
void perf_rules_outdate_caches(PerfRules *rules);

PerfRuleCache *perf_rule_cache_new(PerfRules *rules);
void perf_rule_cache_free(PerfRuleCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfRuleCache, perf_rule_cache_free)

PerfCode perf_rule_cache_find(PerfRuleCache *cache, HlProcessId process, int64_t time_ns,
                              uint64_t address);
