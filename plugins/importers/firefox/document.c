/* See document.h. There is a function for each kind of object, which picks out its members. */
#include "document.h"

#include "meta.h"

typedef struct {
    FfDocument *document;
    FfProfile *profile;
} Reading;

static void append(GArray **array, const void *item, guint size)
{
    if (!*array)
        *array = g_array_new(FALSE, FALSE, size);
    g_array_append_vals(*array, item, 1);
}

/* --- Libraries --- */

static void read_library_member(FfParser *parser, const char *key, void *data)
{
    FfLibrary *library = data;
    if (g_str_equal(key, "name"))
        library->name = ff_read_text(parser);
    else if (g_str_equal(key, "path"))
        library->path = ff_read_text(parser);
    else if (g_str_equal(key, "debugName"))
        library->debug_name = ff_read_text(parser);
    else if (g_str_equal(key, "debugPath"))
        library->debug_path = ff_read_text(parser);
    else if (g_str_equal(key, "breakpadId"))
        library->breakpad_id = ff_read_text(parser);
    else if (g_str_equal(key, "codeId"))
        library->code_id = ff_read_text(parser);
    else if (g_str_equal(key, "arch"))
        library->architecture = ff_read_text(parser);
    else if (g_str_equal(key, "start"))
        library->start = (uint64_t)hl_json_read_integer(parser->json, 0);
    else if (g_str_equal(key, "end"))
        library->end = (uint64_t)hl_json_read_integer(parser->json, 0);
    else if (g_str_equal(key, "offset"))
        library->offset = (uint64_t)hl_json_read_integer(parser->json, 0);
}

static void read_library(FfParser *parser, void *libraries)
{
    FfLibrary library = {0};
    ff_read_object(parser, read_library_member, &library);
    append(libraries, &library, sizeof library);
}

/* --- Threads --- */

static void read_string(FfParser *parser, void *data)
{
    FfTables *tables = data;
    const char *text = ff_read_text(parser);
    if (!tables->strings)
        tables->strings = g_ptr_array_new();
    g_ptr_array_add(tables->strings, (void *)(text ? text : ""));
}

/* A profile that was saved straight from the web app's memory has its strings in an object. */
static void read_wrapped_strings(FfParser *parser, const char *key, void *tables)
{
    if (g_str_equal(key, "_array"))
        ff_read_array(parser, read_string, tables);
}

static void read_tables_member(FfParser *parser, const char *key, void *data)
{
    FfTables *tables = data;
    if (g_str_equal(key, "stringTable") && hl_json_peek(parser->json) == HL_JSON_OBJECT)
        ff_read_object(parser, read_wrapped_strings, tables);
    else if (g_str_equal(key, "stringArray") || g_str_equal(key, "stringTable"))
        ff_read_array(parser, read_string, tables);
    else if (g_str_equal(key, "stackTable"))
        ff_table_read(parser, &tables->stacks, FF_CATEGORY); /* it follows from the frames' */
    else if (g_str_equal(key, "frameTable"))
        ff_table_read(parser, &tables->frames, FF_N_COLUMNS);
    else if (g_str_equal(key, "funcTable"))
        ff_table_read(parser, &tables->funcs, FF_N_COLUMNS);
    else if (g_str_equal(key, "resourceTable"))
        ff_table_read(parser, &tables->resources, FF_N_COLUMNS);
    else if (g_str_equal(key, "sources"))
        ff_table_read(parser, &tables->sources, FF_N_COLUMNS);
}

static void read_thread_member(FfParser *parser, const char *key, void *data)
{
    FfThread *thread = data;
    if (g_str_equal(key, "name"))
        thread->name = ff_read_text(parser);
    else if (g_str_equal(key, "tid"))
        thread->tid = ff_read_text(parser);
    else if (g_str_equal(key, "pid"))
        thread->pid = ff_read_text(parser);
    else if (g_str_equal(key, "processName"))
        thread->process_name = ff_read_text(parser);
    else if (g_str_equal(key, "registerTime"))
        thread->start_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "unregisterTime"))
        thread->end_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "processStartupTime"))
        thread->process_start_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "processShutdownTime"))
        thread->process_end_time = hl_json_read_number(parser->json);
    else if (g_str_equal(key, "libs"))
        ff_read_array(parser, read_library, (void *)&thread->libraries);
    else if (g_str_equal(key, "samples"))
        ff_table_read(parser, &thread->samples, FF_N_COLUMNS);
    else if (g_str_equal(key, "markers"))
        ff_table_read(parser, &thread->markers, FF_N_COLUMNS);
    else if (g_str_equal(key, "jsAllocations"))
        ff_table_read(parser, &thread->js_allocations, FF_N_COLUMNS);
    else if (g_str_equal(key, "nativeAllocations"))
        ff_table_read(parser, &thread->native_allocations, FF_N_COLUMNS);
    else
        read_tables_member(parser, key, &thread->tables);
}

static void read_thread(FfParser *parser, void *threads)
{
    FfThread thread = {
        .start_time = NAN, .end_time = NAN, .process_start_time = NAN, .process_end_time = NAN};
    ff_read_object(parser, read_thread_member, &thread);
    append(threads, &thread, sizeof thread);
}

/* --- Counters --- */

static void read_display_member(FfParser *parser, const char *key, void *data)
{
    FfCounter *counter = data;
    if (g_str_equal(key, "graphType"))
        counter->graph_type = ff_read_text(parser);
    else if (g_str_equal(key, "unit"))
        counter->unit = ff_read_text(parser);
}

static void read_group_member(FfParser *parser, const char *key, void *data)
{
    FfCounter *counter = data;
    if (g_str_equal(key, "samples") && !counter->samples)
        ff_table_read(parser, &counter->samples, FF_N_COLUMNS);
}

static void read_group(FfParser *parser, void *counter)
{
    ff_read_object(parser, read_group_member, counter);
}

/* Samples lay first in a group, then in an array of one group, and now lie in the counter. */
static void read_counter_member(FfParser *parser, const char *key, void *data)
{
    FfCounter *counter = data;
    if (g_str_equal(key, "name"))
        counter->name = ff_read_text(parser);
    else if (g_str_equal(key, "category"))
        counter->category = ff_read_text(parser);
    else if (g_str_equal(key, "pid"))
        counter->pid = ff_read_text(parser);
    else if (g_str_equal(key, "display"))
        ff_read_object(parser, read_display_member, counter);
    else if (!g_str_equal(key, "sampleGroups") && !g_str_equal(key, "sample_groups"))
        read_group_member(parser, key, counter);
    else if (hl_json_peek(parser->json) == HL_JSON_ARRAY)
        ff_read_array(parser, read_group, counter);
    else
        read_group(parser, counter);
}

static void read_counter(FfParser *parser, void *counters)
{
    FfCounter counter = {0};
    ff_read_object(parser, read_counter_member, &counter);
    append(counters, &counter, sizeof counter);
}

/* --- Profiles --- */

static void read_profile(FfParser *parser, void *data);

static void read_profile_member(FfParser *parser, const char *key, void *data)
{
    Reading *reading = data;
    FfProfile *profile = reading->profile;
    if (g_str_equal(key, "meta")) {
        ff_meta_read(parser, &profile->meta, reading->document->schemas);
    } else if (g_str_equal(key, "libs")) {
        ff_read_array(parser, read_library, (void *)&profile->libraries);
    } else if (g_str_equal(key, "shared")) {
        ff_read_object(parser, read_tables_member, &profile->shared);
    } else if (g_str_equal(key, "threads") && !profile->threads) {
        profile->threads = g_array_new(FALSE, FALSE, sizeof(FfThread));
        ff_read_array(parser, read_thread, (void *)&profile->threads);
    } else if (g_str_equal(key, "counters")) {
        ff_read_array(parser, read_counter, (void *)&profile->counters);
    } else if (g_str_equal(key, "processes")) {
        ff_read_array(parser, read_profile, reading->document);
    } else if (g_str_equal(key, "profile")) { /* a recording of the old DevTools wraps it */
        ff_read_object(parser, read_profile_member, reading);
    }
}

static void read_profile(FfParser *parser, void *data)
{
    FfDocument *document = data;
    FfProfile *profile = g_new0(FfProfile, 1);
    profile->meta = (FfMeta){NAN, NAN, NAN, NAN, NAN, NAN};
    g_ptr_array_add(document->profiles, profile);
    ff_read_object(parser, read_profile_member, &(Reading){document, profile});
}

/* --- Life --- */

static void clear_tables(FfTables *tables)
{
    g_clear_pointer(&tables->strings, g_ptr_array_unref);
    g_clear_pointer(&tables->stacks, ff_table_free);
    g_clear_pointer(&tables->frames, ff_table_free);
    g_clear_pointer(&tables->funcs, ff_table_free);
    g_clear_pointer(&tables->resources, ff_table_free);
    g_clear_pointer(&tables->sources, ff_table_free);
}

static void clear_thread(FfThread *thread)
{
    g_clear_pointer(&thread->libraries, g_array_unref);
    clear_tables(&thread->tables);
    ff_table_free(thread->samples);
    ff_table_free(thread->markers);
    ff_table_free(thread->js_allocations);
    ff_table_free(thread->native_allocations);
}

static void free_profile(void *data)
{
    FfProfile *profile = data;
    for (guint i = 0; i < FF_LENGTH(profile->threads); i++)
        clear_thread(&g_array_index(profile->threads, FfThread, i));
    for (guint i = 0; i < FF_LENGTH(profile->counters); i++)
        ff_table_free(g_array_index(profile->counters, FfCounter, i).samples);
    g_clear_pointer(&profile->meta.categories, g_ptr_array_unref);
    g_clear_pointer(&profile->libraries, g_array_unref);
    g_clear_pointer(&profile->threads, g_array_unref);
    g_clear_pointer(&profile->counters, g_array_unref);
    clear_tables(&profile->shared);
    g_free(profile);
}

FfDocument *ff_document_read(HlSource *source, GError **error)
{
    g_autoptr(FfDocument) document = g_new(FfDocument, 1);
    *document = (FfDocument){
        .text = g_string_chunk_new(64 << 10),
        .profiles = g_ptr_array_new_with_free_func(free_profile),
        .schemas =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
    };
    return ff_parse(source, document->text, read_profile, document, error)
               ? g_steal_pointer(&document)
               : NULL;
}

void ff_document_free(FfDocument *document)
{
    g_hash_table_unref(document->schemas);
    g_ptr_array_unref(document->profiles);
    g_string_chunk_free(document->text);
    g_free(document);
}
