/* Loads our agent into each JVM that a command starts.
 *
 * A JVM does not start if it cannot load an agent that a flag names, as in a sandbox or on another
 * C library. So our flag only makes it listen at a socket in /tmp, and the agent is sent there. */
#pragma once

#include "host.h"

#define JAVA_LOADER_FLAG "-XX:+StartAttachListener"
#define JAVA_SOCKET_PREFIX ".java_pid" /* in /tmp, and before the process id */

typedef struct JavaLoader JavaLoader;

/* Call it before the command starts. NULL if there is no agent, or no way to reach a JVM. */
JavaLoader *java_loader_new(void);

/* Serves the descendants of `perf`, on threads of its own, until it is stopped. */
void java_loader_start(JavaLoader *self, const HostChild *perf);

/* Returns the process ids, as int, of the JVMs that it has met. They last until it is freed. */
const GArray *java_loader_stop(JavaLoader *self);
void java_loader_free(JavaLoader *self);
