/* See agent.h. This reads the JDK's private fields. Its public methods would load further classes
 * in the midst of preparing one, and ask a security manager. */
#include "agent.h"

#include <stdio.h>

enum {
    MOST_REFERENCES = 16,
    JNI_WITH_MODULES = 0x00090000,
};

/* Each is NULL where a JDK lacks it. */
static jfieldID domain_field;
static jmethodID domain_getter; /* a native method, in JDKs without that field */
static jfieldID source_field;
static jfieldID location_field;
static jfieldID protocol_field;
static jfieldID file_field;
static jfieldID module_name_field;

static jfieldID find_field(JNIEnv *jni, const char *class_name, const char *name, const char *type)
{
    jclass class = (*jni)->FindClass(jni, class_name);
    jfieldID field = class ? (*jni)->GetFieldID(jni, class, name, type) : NULL;
    (*jni)->ExceptionClear(jni);
    return field;
}

void homes_find_fields(JNIEnv *jni)
{
    const char *text = "Ljava/lang/String;";
    domain_getter =
        (*jni)->GetMethodID(jni, (*jni)->FindClass(jni, "java/lang/Class"), "getProtectionDomain0",
                            "()Ljava/security/ProtectionDomain;");
    (*jni)->ExceptionClear(jni);
    if (!domain_getter)
        domain_field = find_field(jni, "java/lang/Class", "protectionDomain",
                                  "Ljava/security/ProtectionDomain;");
    source_field = find_field(jni, "java/security/ProtectionDomain", "codesource",
                              "Ljava/security/CodeSource;");
    location_field = find_field(jni, "java/security/CodeSource", "location", "Ljava/net/URL;");
    protocol_field = find_field(jni, "java/net/URL", "protocol", text);
    file_field = find_field(jni, "java/net/URL", "file", text);
    if ((*jni)->GetVersion(jni) >= JNI_WITH_MODULES)
        module_name_field = find_field(jni, "java/lang/Module", "name", text);
}

static jobject get_field(JNIEnv *jni, jobject object, jfieldID field)
{
    return object && field ? (*jni)->GetObjectField(jni, object, field) : NULL;
}

/* Returns the length, without what does not fit. */
static size_t spell(JNIEnv *jni, const char *before, jstring string, char *text, size_t size)
{
    const char *letters = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    if (!letters)
        return 0;
    size_t length = (size_t)snprintf(text, size, "%s%s", before, letters);
    (*jni)->ReleaseStringUTFChars(jni, string, letters);
    return length < size ? length : size - 1;
}

void homes_spell(JNIEnv *jni, jclass class, char *url, size_t size)
{
    *url = '\0';
    if ((*jni)->ExceptionCheck(jni) || (*jni)->PushLocalFrame(jni, MOST_REFERENCES) != JNI_OK)
        return;
    jobject domain = domain_getter ? (*jni)->CallObjectMethod(jni, class, domain_getter)
                                   : get_field(jni, class, domain_field);
    (*jni)->ExceptionClear(jni); /* such as a stack that has overflowed */
    jobject location = get_field(jni, get_field(jni, domain, source_field), location_field);
    if (location) {
        size_t length = spell(jni, "", get_field(jni, location, protocol_field), url, size);
        spell(jni, ":", get_field(jni, location, file_field), url + length, size - length);
    } else if (module_name_field) {
        spell(jni, "jrt:/", get_field(jni, (*jni)->GetModule(jni, class), module_name_field), url,
              size);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}
