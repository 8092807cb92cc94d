/* Stack keys. With stack caching on, Windows writes a key in place of a stack. It defines the key
 * only when it drops the stack from its cache, and then uses the key for another. So a use means
 * the first definition at or after it:
 *
 *     use  use  DEFINITION  use  DEFINITION
 *      '----'------^         '------^
 */
#pragma once

#include "events.h"

/* Which stack a record is about. */
typedef struct {
    EtlLane *lane;
    int64_t event_ticks;
    int64_t written_ticks;
} EtlClaim;

typedef struct {
    EtlClaim claim;
    bool is_kernel;
    uint32_t next; /* the index of another use of the same definition, or HL_NONE */
} EtlKeyUse;

typedef struct EtlKeys EtlKeys;

EtlKeys *etl_keys_new(void);
void etl_keys_free(EtlKeys *keys);

/* First announce every definition. */
void etl_keys_announce(EtlKeys *keys, uint64_t key, int64_t ticks);
bool etl_keys_are_defined(const EtlKeys *keys);

/* Then add the uses. Returns false if no definition follows this one. */
bool etl_keys_add_use(EtlKeys *keys, uint64_t key, const EtlClaim *claim, bool is_kernel);

/* Then take the uses of each definition: the first, and the one after each. They end in NULL. */
const EtlKeyUse *etl_keys_take_uses(EtlKeys *keys, uint64_t key, int64_t ticks);
const EtlKeyUse *etl_keys_get_next_use(const EtlKeys *keys, const EtlKeyUse *use);
