/* The kernel halves of stacks. One cannot go to the builder before the user half that called it,
 * which is written later, so they wait here. Few are distinct, and each of those is kept once. */
#pragma once

#include "events.h"

#include <hotloupe/types.h>

typedef struct EtlHalves EtlHalves;

EtlHalves *etl_halves_new(void);
void etl_halves_free(EtlHalves *halves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlHalves, etl_halves_free)

/* Returns an id. */
uint32_t etl_halves_add(EtlHalves *halves, const HlFrameId *frames, size_t count);

const HlFrameId *etl_halves_get(const EtlHalves *halves, uint32_t id, size_t *count);

/* The whole stack of an event. */
HlStackHandle etl_halves_join(const EtlHalves *halves, const EtlEvent *event, HlBuilder *builder);
