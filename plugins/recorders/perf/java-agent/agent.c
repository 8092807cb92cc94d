/* A JVMTI agent that lists a JVM's methods and compiled code as java-list.h describes. It is loaded
 * into a JVM that runs already, so it first lists what is there.
 *
 * Each event's records are written with one call, which keeps those of several threads apart. */
#define _GNU_SOURCE
#include "agent.h"
#include "java-list.h"

#include <fcntl.h>
#include <jvmticmlr.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LISTED_SLOTS = 65521,
    MOST_URL_BYTES = 4096,
};

static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                                    JVMTI_EVENT_COMPILED_METHOD_LOAD};

static JavaVM *machine;
static int list = -1;
static atomic_bool has_stopped;

/* For most ids, the method that was last listed under it. */
static atomic_uintptr_t listed[LISTED_SLOTS];

/* --- Records --- */

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t room;
    size_t record_at;
    bool has_failed;
} Records;

static void put(Records *records, const void *bytes, size_t size)
{
    if (size > records->room - records->size && !records->has_failed) {
        records->room = 2 * (records->size + size);
        uint8_t *larger = realloc(records->bytes, records->room);
        records->has_failed = !larger;
        records->bytes = larger ? larger : records->bytes;
    }
    if (records->has_failed || size == 0)
        return;
    memcpy(records->bytes + records->size, bytes, size);
    records->size += size;
}

static void put_u32(Records *records, uint32_t number)
{
    put(records, &number, sizeof number);
}

static void put_u64(Records *records, uint64_t number)
{
    put(records, &number, sizeof number);
}

static void put_text(Records *records, const char *text)
{
    text = text ? text : "";
    put(records, text, strlen(text) + 1);
}

static void begin_record(Records *records, uint32_t type)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    records->record_at = records->size;
    put_u32(records, type);
    put_u32(records, 0);
    put_u64(records, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

static void end_record(Records *records)
{
    uint32_t size = (uint32_t)(records->size - records->record_at);
    if (!records->has_failed)
        memcpy(records->bytes + records->record_at + sizeof(uint32_t), &size, sizeof size);
}

/* The agent stops for good once the disk is full, or the recorder has deleted the file. */
static void write_records(jvmtiEnv *jvmti, Records *records)
{
    struct stat file;
    if (!has_stopped && !records->has_failed &&
        (fstat(list, &file) != 0 || file.st_nlink == 0 ||
         write(list, records->bytes, records->size) != (ssize_t)records->size)) {
        has_stopped = true;
        for (size_t i = 0; i < sizeof events / sizeof *events; i++)
            (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, events[i], NULL);
    }
    free(records->bytes);
}

/* --- Classes and methods --- */

static void release(jvmtiEnv *jvmti, void *memory)
{
    (*jvmti)->Deallocate(jvmti, memory);
}

static void put_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, Records *records)
{
    char *signature = NULL;
    char *file = NULL;
    char url[MOST_URL_BYTES];
    (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
    (*jvmti)->GetSourceFileName(jvmti, class, &file);
    homes_spell(jni, class, url, sizeof url);
    begin_record(records, JAVA_LIST_CLASS);
    put_text(records, signature);
    put_text(records, file);
    put_text(records, url);
    end_record(records);
    release(jvmti, signature);
    release(jvmti, file);
}

static atomic_uintptr_t *find_slot(jmethodID id)
{
    return &listed[(uintptr_t)id / sizeof(void *) % LISTED_SLOTS];
}

/* What stands for a method in its slot. */
static uintptr_t identify(jmethodID id)
{
    uintptr_t method = hotspot_find_method(id).method;
    return method ? method : (uintptr_t)id;
}

static void put_method(jvmtiEnv *jvmti, jmethodID id, Records *records)
{
    char *name = NULL;
    char *descriptor = NULL;
    if ((*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL) != JVMTI_ERROR_NONE)
        return;
    jlocation first = 0;
    jlocation last = -1; /* which a native method keeps */
    jint n_lines = 0;
    jvmtiLineNumberEntry *lines = NULL;
    (*jvmti)->GetMethodLocation(jvmti, id, &first, &last);
    (*jvmti)->GetLineNumberTable(jvmti, id, &n_lines, &lines);
    HotspotPlace place = hotspot_find_method(id);
    *find_slot(id) = identify(id);

    begin_record(records, JAVA_LIST_METHOD);
    put_u64(records, (uintptr_t)id);
    put_u64(records, place.method);
    put_u64(records, place.bytecode);
    put_u32(records, (uint32_t)(last + 1));
    put_text(records, name);
    put_text(records, descriptor);
    for (jint i = 0; lines && i < n_lines; i++) {
        put_u32(records, (uint32_t)lines[i].start_location);
        put_u32(records, (uint32_t)lines[i].line_number);
    }
    end_record(records);
    release(jvmti, name);
    release(jvmti, descriptor);
    release(jvmti, lines);
}

static void JNICALL list_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    jint count = 0;
    jmethodID *methods = NULL;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) != JVMTI_ERROR_NONE)
        return;
    Records records = {0};
    if (count > 0)
        put_class(jvmti, jni, class, &records);
    for (jint i = 0; i < count; i++)
        put_method(jvmti, methods[i], &records);
    write_records(jvmti, &records);
    release(jvmti, methods);
}

/* Another agent may have redefined it, and so have changed its lines. */
static void put_method_if_new(jvmtiEnv *jvmti, jmethodID id, Records *records)
{
    JNIEnv *jni = NULL;
    jclass class = NULL;
    if (!id || *find_slot(id) == identify(id) ||
        (*machine)->GetEnv(machine, (void **)&jni, JNI_VERSION_1_6) != JNI_OK ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, id, &class) != JVMTI_ERROR_NONE)
        return;
    put_class(jvmti, jni, class, records);
    put_method(jvmti, id, records);
    (*jni)->DeleteLocalRef(jni, class);
}

/* --- Machine code --- */

static void begin_code(Records *records, jmethodID id, const char *name, const void *code,
                       jint length)
{
    begin_record(records, JAVA_LIST_CODE);
    put_u64(records, (uintptr_t)id);
    put_u64(records, (uintptr_t)code);
    put_u32(records, (uint32_t)length);
    put_text(records, name);
    put(records, code, (size_t)length);
}

static void JNICALL list_stub(jvmtiEnv *jvmti, const char *name, const void *code, jint length)
{
    Records records = {0};
    begin_code(&records, NULL, name, code, length);
    end_record(&records);
    write_records(jvmti, &records);
}

static void JNICALL list_compiled(jvmtiEnv *jvmti, jmethodID id, jint length, const void *code,
                                  jint n_locations, const jvmtiAddrLocationMap *locations,
                                  const void *details)
{
    const jvmtiCompiledMethodLoadRecordHeader *header = details;
    while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
        header = header->next;
    const jvmtiCompiledMethodLoadInlineRecord *inlining = (const void *)header;
    jint n_stretches = inlining ? inlining->numpcs : 0;

    Records records = {0};
    put_method_if_new(jvmti, id, &records);
    for (jint i = 0; i < n_stretches; i++) {
        for (jint k = 0; k < inlining->pcinfo[i].numstackframes; k++)
            put_method_if_new(jvmti, inlining->pcinfo[i].methods[k], &records);
    }
    begin_code(&records, id, NULL, code, length);
    for (jint i = 0; i < n_stretches; i++) {
        const PCStackInfo *stretch = &inlining->pcinfo[i];
        put_u32(&records, (uint32_t)((uintptr_t)stretch->pc - (uintptr_t)code));
        put_u32(&records, (uint32_t)stretch->numstackframes);
        for (jint k = 0; k < stretch->numstackframes; k++) {
            put_u64(&records, (uintptr_t)stretch->methods[k]);
            put_u32(&records, (uint32_t)stretch->bcis[k]);
        }
    }
    end_record(&records);
    write_records(jvmti, &records);
}

/* --- Starting --- */

static bool open_list(void)
{
    char path[sizeof JAVA_LIST_PATH + 16];
    snprintf(path, sizeof path, JAVA_LIST_PATH, (int)getpid());
    unlink(path); /* that of an earlier process with this id */
    list = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
    return list >= 0 && write(list, JAVA_LIST_MAGIC, sizeof JAVA_LIST_MAGIC) > 0;
}

/* Each kind of event is switched on before its past is listed, so that nothing falls between. */
static void catch_up(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jclass *classes = NULL;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    if ((*jni)->EnsureLocalCapacity(jni, count) != JNI_OK) /* or -Xcheck:jni warns */
        (*jni)->ExceptionClear(jni);
    for (jint i = 0; classes && i < count; i++) {
        list_class(jvmti, jni, NULL, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    release(jvmti, classes);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
    Records records = {0};
    begin_record(&records, JAVA_LIST_CAUGHT_UP);
    end_record(&records);
    write_records(jvmti, &records);
}

/* It fails only while the JVM is still starting, and is then asked again. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    JNIEnv *jni = NULL;
    jvmtiEnv *jvmti = NULL;
    if (machine)
        return JNI_OK;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_6) != JNI_OK ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return JNI_ERR;
    machine = vm;
    jvmtiCapabilities wanted = {.can_get_source_file_name = 1,
                                .can_get_line_numbers = 1,
                                .can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.ClassPrepare = list_class,
                                     .CompiledMethodLoad = list_compiled,
                                     .DynamicCodeGenerated = list_stub};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE &&
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
        open_list()) {
        hotspot_learn_layout(jvmti);
        homes_find_fields(jni);
        catch_up(jvmti, jni);
    }
    return JNI_OK;
}
