/* A connection to the probe of a running program. */
#pragma once

#include "format.h"

#include <hotloupe/types.h>

typedef struct ProbeLink ProbeLink;

/* Each is NULL if nothing listens. The first also makes sure that this very process answers. */
ProbeLink *probe_link_new_to_process(int pid);
ProbeLink *probe_link_new_to_port(int port, const char *token);

/* Before reading, if at all. False if the probe hangs up, or is silent for some seconds. */
bool probe_link_await_answer(ProbeLink *link);

/* As HlRecorder's `read`. */
int64_t probe_link_read(ProbeLink *link, void *buffer, size_t size);

/* In place of reading: has a thread write the stream to a file. */
bool probe_link_copy_to(ProbeLink *link, const char *path, GError **error);

/* Any thread. The stream goes on to the end of a block, and then ends as if the program had. */
void probe_link_stop(ProbeLink *link);

/* Any thread. */
bool probe_link_has_ended(ProbeLink *link);

/* Stops it, and waits for the copy. Returns false with an error if that could not be written. */
bool probe_link_finish(ProbeLink *link, GError **error);

void probe_link_free(ProbeLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProbeLink, probe_link_free)
