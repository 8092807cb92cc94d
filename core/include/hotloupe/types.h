/* Ids, errors and conventions that every other header shares.
 *
 * Conventions:
 *  - Text is UTF-8. Times are nanoseconds. Ranges include their start and exclude their end.
 *  - What a `get` function returns, and any pointer to const, still belongs to its object. Other
 *    results are the caller's: objects to their own `free` or `unref`, text to g_free(). Arguments
 *    stay the caller's unless a function says that it takes them over.
 *  - Enumerations may gain values, and flags bits: ignore those that you do not know.
 *  - A struct whose first member is `size` may grow at its end in a later release. Whoever fills
 *    one in sets `size` to its sizeof; members that an older plugin lacks read as zero. Such
 *    structs are passed by pointer and never stored in arrays. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

G_BEGIN_DECLS

#ifdef _WIN32
#define HL_EXPORT __declspec(dllexport)
#else
#define HL_EXPORT __attribute__((visibility("default")))
#endif

#if defined(_WIN32) && !defined(HL_BUILDING_CORE)
#define HL_API __declspec(dllimport)
#else
#define HL_API HL_EXPORT
#endif

/* Row numbers. Each table counts from 0; HL_NONE is "no row" in all of them. */
typedef uint32_t HlProcessId;
typedef uint32_t HlThreadId;
typedef uint32_t HlModuleId;
typedef uint32_t HlFrameId;
typedef uint32_t HlStackId;
typedef uint32_t HlMetricId;
typedef uint32_t HlMarkerId;
typedef uint32_t HlCounterId;
typedef uint32_t HlCategoryId;
typedef uint32_t HlLabelsId;
typedef uint32_t HlFunctionId;
typedef uint32_t HlNodeId;

#define HL_NONE UINT32_MAX

/* Before and after everything: the ends of a lifetime that the trace does not state. */
#define HL_TIME_MIN INT64_MIN
#define HL_TIME_MAX INT64_MAX

typedef struct {
    int64_t start_ns;
    int64_t end_ns;
} HlTimeRange;

typedef enum {
    HL_UNIT_COUNT,
    HL_UNIT_NANOSECONDS,
    HL_UNIT_BYTES,
    HL_UNIT_MILLIONTHS,     /* of a count: the builder makes it of counts that have fractions */
    HL_UNIT_BYTES_A_SECOND, /* of counters only */
} HlUnit;

/* The categories that every profile has. Those of the rule files, and a trace's own, come after
 * them. */
enum {
    HL_CATEGORY_DEFAULT, /* on a frame: use the module's; on a module: judge by its path */
    HL_CATEGORY_APPLICATION,
    HL_CATEGORY_LIBRARY,
    HL_CATEGORY_SYSTEM,
    HL_CATEGORY_KERNEL,
    HL_CATEGORY_MANAGED,
    HL_CATEGORY_GC,
    HL_CATEGORY_JIT,
    HL_CATEGORY_RUNTIME,
    HL_CATEGORY_FIRST_MARK, /* the colours with which the user marks functions */
    HL_CATEGORY_FIRST_OWN = 16,
};

#define HL_ERROR (hl_error_quark())

typedef enum {
    HL_ERROR_UNKNOWN_FORMAT, /* no importer recognises the content */
    HL_ERROR_DAMAGED,        /* the format is known, but the content breaks its rules */
    HL_ERROR_UNSUPPORTED,    /* valid, but of a version or kind that is not read */
    HL_ERROR_LIMIT,          /* past a stated limit, or out of memory */
    HL_ERROR_USAGE,          /* a wrong option, name or pattern from the user */
    HL_ERROR_PLUGIN,         /* a plugin broke the rules of these headers */
} HlError;

HL_API GQuark hl_error_quark(void);

G_END_DECLS
