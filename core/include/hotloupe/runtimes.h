/* The runtimes that compile or interpret a program as it runs, and the names that they give its
 * code in a perf map or a jitdump. Any thread. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

typedef enum {
    HL_RUNTIME_NONE,
    HL_RUNTIME_DOTNET,
    HL_RUNTIME_JAVA,
    HL_RUNTIME_NODE,
    HL_RUNTIME_PYTHON,
} HlRuntime;

/* The runtime whose main library or program this is, by the last part of a path. */
HL_API HlRuntime hl_runtime_find(const char *path);

/* Such as ".NET". NULL for HL_RUNTIME_NONE. */
HL_API const char *hl_runtime_get_name(HlRuntime runtime);

/* Translated sentences on how to start it, so that perf gets names and whole stacks. */
HL_API const char *hl_runtime_advise(HlRuntime runtime);

/* A trace's path with this ending is a folder for the files that runtimes wrote while it was
 * recorded. It is searched with the trace's own folder, and the host moves it with the trace. */
#define HL_RUNTIMES_ENDING ".runtimes"

/* The parts of a name such as "JS:*render /app/page.js:12:7". All but the first two may be NULL. */
typedef struct {
    HlRuntime runtime;
    const char *name;
    const char *module; /* the script or assembly; NULL for the runtime's own code */
    const char *tier;
    const char *file; /* where the function is defined */
    uint32_t line;
    uint32_t column;
} HlJitName;

/* NULL if no runtime is known to write such a name. It is one block, for g_free(). */
HL_API HlJitName *hl_jit_name_parse(const char *text);

G_END_DECLS
