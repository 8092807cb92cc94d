/* See agent.h. HotSpot describes its structures to debuggers in tables that it exports. Further
 * symbols say how the rows of those tables are laid out. */
#define _GNU_SOURCE
#include "agent.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum {
    LAST_KNOWN_VERSION = 25, /* in later ones, a method's id is no pointer */
};

static uint64_t constants_at; /* in a Method, the pointer to its ConstMethod */
static uint64_t bytecode_at;  /* in that; 0 if the layout is unknown */

static uint64_t read_word(uintptr_t address)
{
    return *(const uint64_t *)address; // NOLINT(performance-no-int-to-ptr)
}

static const char *read_text(uintptr_t address)
{
    return *(const char *const *)address; // NOLINT(performance-no-int-to-ptr)
}

static uint64_t read_symbol(void *jvm, const char *table, const char *ending)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, ending);
    const uint64_t *value = dlsym(jvm, name);
    return value ? *value : 0;
}

/* A column of the row for `type`, and for its `field` unless that is NULL. 0 if there is none. */
static uint64_t look_up(void *jvm, const char *table, const char *type, const char *field,
                        const char *column)
{
    uint64_t stride = read_symbol(jvm, table, "EntryArrayStride");
    uint64_t type_at = read_symbol(jvm, table, "EntryTypeNameOffset");
    uint64_t field_at = read_symbol(jvm, table, "EntryFieldNameOffset");
    for (uintptr_t row = read_symbol(jvm, table, "s"); row && stride && read_text(row + type_at);
         row += stride) {
        if (strcmp(read_text(row + type_at), type) == 0 &&
            (!field || strcmp(read_text(row + field_at), field) == 0))
            return read_word(row + read_symbol(jvm, table, column));
    }
    return 0;
}

/* From Java 9 on, JVMTI has the version of its JDK. The bytecode follows its ConstMethod. */
void hotspot_learn_layout(jvmtiEnv *jvmti)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    void *jvm = major <= LAST_KNOWN_VERSION && sizeof(void *) == sizeof(uint64_t)
                    ? dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD)
                    : NULL;
    if (!jvm)
        return;
    constants_at = look_up(jvm, "Struct", "Method", "_constMethod", "EntryOffsetOffset");
    if (constants_at)
        bytecode_at = look_up(jvm, "Type", "ConstMethod", NULL, "EntrySizeOffset");
    dlclose(jvm);
}

HotspotPlace hotspot_find_method(jmethodID id)
{
    const uintptr_t first_page_end = 4096; /* the id of an unloaded method points to a small mark */
    uintptr_t method = bytecode_at && id ? read_word((uintptr_t)id) : 0;
    return method < first_page_end
               ? (HotspotPlace){0}
               : (HotspotPlace){method, read_word(method + constants_at) + bytecode_at};
}
