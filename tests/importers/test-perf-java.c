/* Names for Java's code from the list that our agent writes. */
#include "perf-writer.h"
#include "spell.h"

#include <hotloupe/hotloupe.h>

#define SECOND UINT64_C(1000000000)

enum {
    CODE_AT = 0x20000,
};

static void put(GByteArray *bytes, size_t size, Words words)
{
    for (size_t i = 0; i < words.count; i++)
        bytes_add_number(bytes, words.at[i], size, false);
}

static void put_record(GByteArray *list, uint32_t type, uint64_t time, const GByteArray *body)
{
    put(list, 4, WORDS(type, 16 + body->len));
    put(list, 8, WORDS(time));
    g_byte_array_append(list, body->data, body->len);
}

static void put_class(GByteArray *list, uint64_t time, const char *signature, const char *url)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    bytes_add_string(body, signature);
    bytes_add_string(body, "Cart.java");
    bytes_add_string(body, url);
    put_record(list, 1, time, body);
}

/* Line 10 starts at 0 in its bytecode, and line 11 at 5. */
static void put_method(GByteArray *list, uint64_t id, const char *name)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    put(body, 8, WORDS(id, 0x1000 * id, 0x1000 * id + 64));
    put(body, 4, WORDS(20));
    bytes_add_string(body, name);
    bytes_add_string(body, "()V");
    put(body, 4, WORDS(5, 11, 0, 10));
    put_record(list, 2, 2 * SECOND, body);
}

/* Its 16 bytes are its line 10 and then, in its line 11, line 10 of the method `inlined`. */
static void put_code(GByteArray *list, uint64_t time, uint64_t id, uint64_t inlined)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    put(body, 8, WORDS(id, CODE_AT));
    put(body, 4, WORDS(16));
    bytes_add_string(body, "");
    put(body, 8, WORDS(0, 0));
    put(body, 4, WORDS(8, 1, id, 0, 0));
    put(body, 4, WORDS(16, 2, inlined, 0, 4, id, 0, 5));
    put_record(list, 3, time, body);
}

static GByteArray *write_list(uint64_t time, const char *signature, const char *url)
{
    GByteArray *list = g_byte_array_new();
    bytes_add_string(list, "HLjava1");
    put_class(list, time, signature, url);
    put_method(list, 1, "add");
    put_method(list, 2, "total");
    put_code(list, 3 * SECOND, 1, 2);
    put_code(list, 5 * SECOND, 2, 1);
    return list;
}

/* The first sample comes before its code is listed, and the last just before the next code is. */
static HlProfile *load(const GByteArray *list)
{
    g_autoptr(Writer) writer = writer_new(&(Layout){.attribute_size = 128});
    writer_event(writer, (Event){1, 0, 1, USUAL_FIELDS, .flags = HAS_TRAILERS | IS_MONOTONIC});
    writer_start_app(writer);
    writer_map(writer, (Mapping){7, SECOND, 0x10000, 0x1000, 0, "/absent/libjvm.so"});
    writer_map(writer, (Mapping){7, SECOND, CODE_AT, 0x1000, 0, "//anon"});
    writer_map(writer, (Mapping){7, 4 * SECOND - 1, CODE_AT, 0x2000, 0, "//anon"});
    writer_sample(writer, (Sample){0, 7, .time = 2 * SECOND, .ip = CODE_AT + 7});
    writer_sample(writer, (Sample){0, 7, .time = 4 * SECOND, .ip = CODE_AT + 8});
    writer_sample(writer, (Sample){0, 7, .time = 5 * SECOND - 1000, .ip = CODE_AT});
    g_autoptr(GByteArray) file = writer_finish(writer, NULL);
    g_autofree char *trace = test_write_file("perf.data", file->data, file->len);
    g_free(test_write_file("hotloupe-java-7.code", list->data, list->len));
    HlProfile *profile =
        hl_load_profile_with(test_registry(), trace, &(HlLoadOptions){0}, NULL, NULL, NULL);
    g_assert_nonnull(profile);
    return profile;
}

static char *spell_frames(const HlProfile *profile)
{
    GString *text = g_string_new(NULL);
    const HlMetric *metric = hl_profile_get_metric(profile, 0);
    const HlStack *stacks = hl_profile_get_stacks(profile);
    for (uint32_t i = 0; i < metric->count; i++) {
        for (HlStackId id = metric->stack[i]; id != HL_NONE; id = stacks[id].parent) {
            const HlFrame *frame = hl_profile_get_frame(profile, stacks[id].frame);
            g_string_append_printf(text, "%s %s:%u%s", frame->name ? frame->name : "?",
                                   frame->file ? frame->file : "?", frame->line,
                                   frame->flags & HL_FRAME_INLINED ? " in " : "\n");
        }
    }
    return g_string_free(text, FALSE);
}

static void test_lines_and_inlining(void)
{
    g_autoptr(GByteArray) list = write_list(SECOND, "Lshop/Cart$Item;", "file:/shop.jar");
    g_autoptr(HlProfile) profile = load(list);
    assert_spelled(spell_frames(profile), "Lshop/Cart$Item;add()V shop/Cart.java:10\n"
                                          "Lshop/Cart$Item;total()V shop/Cart.java:10 in "
                                          "Lshop/Cart$Item;add()V shop/Cart.java:11\n"
                                          "Lshop/Cart$Item;total()V shop/Cart.java:10\n");
}

static void test_names_and_homes(void)
{
    static const char *const cases[][4] = {
        {"Ljava/sql/Date;", "jrt:/java.sql", "Ljava/sql/Date;add()V", "jrt:/java.sql"},
        {"LMain;", "file:/app/classes/", "LMain;add()V", "/app/classes"},
        {"LA$$Lambda$1.0x7f00;", "file:/my%20shop.jar", "LA$$Lambda;add()V", "/my shop.jar"},
        {"LForm$MH.0x7f00;", "jar:file:/all.jar!/pool.jar!/", "LForm$MH;add()V",
         "/all.jar!/pool.jar"},
        {"LMade;", "", "LMade;add()V", "[java]"},
        {"LBad;", "file:/%zz", "LBad;add()V", "[java]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) list = write_list(SECOND, cases[i][0], cases[i][1]);
        g_autoptr(HlProfile) profile = load(list);
        const HlFrame *frame = hl_profile_get_frame(profile, 0);
        g_assert_cmpstr(frame->name, ==, cases[i][2]);
        g_assert_cmpstr(hl_profile_get_module(profile, frame->module)->path, ==, cases[i][3]);
    }
}

static void test_list_of_an_earlier_process(void)
{
    g_autoptr(GByteArray) list = write_list(SECOND - 1, "LMain;", "");
    g_autoptr(HlProfile) profile = load(list);
    assert_spelled(spell_frames(profile), "? ?:0\n? ?:0\n? ?:0\n");
}

static void test_damage(void)
{
    g_autoptr(GByteArray) ending_badly = write_list(SECOND, "LMain;", "");
    put(ending_badly, 4, WORDS(3, 15, 0, 0));
    g_autoptr(HlProfile) partial = load(ending_badly);
    g_assert_cmpstr(hl_profile_get_frame(partial, 0)->name, ==, "LMain;add()V");
    g_assert_nonnull(strstr(test_find_note(partial, "jitdump")->title, "damaged"));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GByteArray) list = write_list(SECOND, "Lshop/Cart;", "file:/shop.jar");
        bytes_mutate(random, list->data, 0, list->len);
        g_autoptr(HlProfile) profile = load(list);
        g_assert_cmpuint(count_samples(profile), ==, 3);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/perf/java/lines-and-inlining", test_lines_and_inlining);
    g_test_add_func("/perf/java/names-and-homes", test_names_and_homes);
    g_test_add_func("/perf/java/earlier-process", test_list_of_an_earlier_process);
    g_test_add_func("/perf/java/damage", test_damage);
    return g_test_run();
}
