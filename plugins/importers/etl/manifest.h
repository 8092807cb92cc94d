/* A provider's manifest, which is XML. It comes from the trace, so its nesting is bounded, and it
 * can define no entities. Of one that is damaged, the part before the damage is used. */
#pragma once

#include "descriptions.h"

typedef struct EtlManifest EtlManifest;

EtlManifest *etl_manifest_new(GBytes *text);
void etl_manifest_free(EtlManifest *manifest);

/* Fills in the provider unless `found` has one, and the rest if the manifest has the event. */
void etl_manifest_describe(const EtlManifest *manifest, uint16_t id, uint8_t version,
                           EtlDescription *found);
