/* What core's own trees and lanes need of chains. */
#pragma once

#include <hotloupe/chains.h>

enum {
    HL_LONGEST_CHAIN = 1000
};

bool hl_options_allow_chains(const HlOptions *options);

/* Whether a function is one that chains may hold, unless the user wants to see it. */
bool hl_function_is_of_chains(const HlFunction *function);

bool hl_chains_may_hold(const HlChains *chains, HlFunctionId function);

/* The functions of the chain that starts at a node of the snapshot, or NULL if none does. */
GArray *hl_chains_follow(const HlChains *chains, HlNodeId node);

/* "_start › … › std::rt::lang_start · 18 frames" */
char *hl_chain_dup_title(const HlSnapshot *snapshot, const GArray *functions, bool has_qualifiers);
