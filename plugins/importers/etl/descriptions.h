/* What a trace says about its own events: the descriptions that a merge adds, and the manifests
 * that EventSource logs. They are parsed only for the events that are asked about. */
#pragma once

#include "identity.h"
#include "journal.h"

typedef struct EtlDescriptions EtlDescriptions;

/* The journal must outlive it. */
EtlDescriptions *etl_descriptions_new(EtlJournal *journal);
void etl_descriptions_free(EtlDescriptions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EtlDescriptions, etl_descriptions_free)

/* Each is NULL if it is unknown. */
typedef struct {
    char *provider;
    char *name;
    char *layout;
} EtlDescription;

EtlDescription etl_descriptions_find(EtlDescriptions *self, const EtlIdentity *identity,
                                     uint8_t version);
void etl_description_clear(EtlDescription *description);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EtlDescription, etl_description_clear)
