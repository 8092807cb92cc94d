/* Where a JVM's classes came from. Its perf-PID.map does not tell, so the perf recorder has it log
 * each class that it loads, in a file beside the map. */
#pragma once

#include <hotloupe/source.h>

/* The log's path is the map's, and then this. */
#define JAVA_CLASSES_ENDING ".classes"

/* The home of what the JVM makes for itself, such as its interpreter and stubs. */
#define JAVA_OWN_HOME "[Java]"

/* A class's home is the path of its jar or folder, or for the JDK's own, such as "jrt:/java.base".
 */
typedef struct JavaClasses JavaClasses;

/* Lines that make no sense are passed over. */
JavaClasses *java_classes_read(HlSource *log);
void java_classes_free(JavaClasses *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JavaClasses, java_classes_free)

/* Each home once, as text. */
const GPtrArray *java_classes_get_homes(const JavaClasses *self);

/* For a method as the map has it, such as "int shop.Cart.total(long)". NULL if unknown. */
const char *java_classes_find_home(const JavaClasses *self, const char *method);
