/* Gives orders to a running .NET through its diagnostics socket. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The events that a recording asks for: the collector, modules, methods, contention, IL maps and
 * throws. The last have the keyword "monitoring", since that of exceptions adds three dearer events
 * to each. Allocations and IL maps need the highest level. */
#define DOTNET_PROVIDER "Microsoft-Windows-DotNETRuntime"
#define DOTNET_KEYWORDS 0x200024019
#define DOTNET_LEVEL 5

/* The path of a process's socket, or NULL. */
char *dotnet_find_socket(int pid);

/* Starts or ends its perf map and jitdump. */
bool dotnet_list_code(const char *socket, bool is_wanted);

typedef struct DotnetSession DotnetSession;

/* Copies its events into a new file from now on. With `is_rundown` those are only a list of what it
 * has loaded and compiled, which comes at the end. NULL if it refuses. */
DotnetSession *dotnet_session_start(const char *socket, const char *path, bool is_rundown);

/* Returns when the file is complete, and frees the session. */
void dotnet_session_stop(DotnetSession *self);
