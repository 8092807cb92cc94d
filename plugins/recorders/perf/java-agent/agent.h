/* The parts of the JVMTI agent. It runs inside the user's JVM, so it needs only the C library,
 * prints nothing, and runs no bytecode. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* --- hotspot.c: where HotSpot keeps a method, which JVMTI does not tell --- */

void hotspot_learn_layout(jvmtiEnv *jvmti);

/* What an interpreter's frame points to. Both are 0 in a JVM whose layout is unknown. */
typedef struct {
    uintptr_t method;
    uintptr_t bytecode;
} HotspotPlace;

HotspotPlace hotspot_find_method(jmethodID id);

/* --- homes.c: where a class came from --- */

void homes_find_fields(JNIEnv *jni);

/* Spells the URL of its jar, folder or module, or nothing if that is unknown. */
void homes_spell(JNIEnv *jni, jclass class, char *url, size_t size);
