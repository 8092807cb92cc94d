/* The layouts that say how to read an event's bytes. */
#include "support.h"

static char *decode(const char *text, const void *bytes, size_t size, uint32_t pointer_size)
{
    g_autoptr(HlLayout) layout = hl_layout_new(text, pointer_size);
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    uint32_t count = 0;
    const HlValue *values = hl_event_reader_decode(reader, layout, hl_cursor(bytes, size), &count);
    GString *spelled = g_string_new(hl_layout_is_whole(layout) ? "" : "WRONG ");
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(spelled, "%s%s=%s", i ? "|" : "", values[i].key, values[i].text);
    return g_string_free(spelled, FALSE);
}

#define BYTES(text) text, sizeof(text) - 1

static void test_examples(void)
{
    static const struct {
        const char *layout;
        const char *bytes;
        size_t size;
        const char *expected;
    } examples[] = {
        {"a:u8 b:i8 c:x16 d:port", BYTES("\xff\xff\x34\x12\x01\xbb"), "a=255|b=-1|c=0x1234|d=443"},
        {"a:i64 b:u64", BYTES("\0\0\0\0\0\0\0\x80\xff\xff\xff\xff\xff\xff\xff\xff"),
         "a=-9223372036854775808|b=18446744073709551615"},
        {"a:ptr b:size", BYTES("\1\0\0\0\2\0\0\0"), "a=0x1|b=2"},
        {"a:f32 b:bool32", BYTES("\xcd\xcc\xcc\x3d\0\1\0\0"), "a=0.1|b=true"},
        {"a:varuint b:varint", BYTES("\xac\x02\x03"), "a=300|b=-2"},
        {"a:str b:wstr c:cwstr", BYTES("hi\0\xe9\0\0\0\2\0z\0"), "a=hi|b=é|c=z"},
        {"a:char[4] b:byte[*]", BYTES("ab\0d\x01\xfe"), "a=ab|b=01fe"},
        {"a:guid", BYTES("\1\2\3\4\5\6\7\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10"),
         "a=04030201-0605-0807-090a-0b0c0d0e0f10"},
        {"a:ipv4 b:ipv6", BYTES("\x0a\0\0\1\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\1"),
         "a=10.0.0.1|b=fe80::1"},
        {"a:sockaddr[8]", BYTES("\2\0\0\x50\xc0\0\2\7"), "a=192.0.2.7:80"},
        {"a:sid", BYTES("\1\2\0\0\0\0\0\5\x20\0\0\0\x20\2\0\0"), "a=S-1-5-32-544"},
        {"a:u8<2=Two,1=One> b:u8<1=One>", BYTES("\1\7"), "a=One|b=7"},
        {"a:u8<|1=R,2=W,8=X> b:u8<|0=None,1=R>", BYTES("\x17\0"), "a=R|W|0x14|b=None"},
        {"n:u8 _:u8 p:{x:u8 _:u8 y:i8}[$n] z:u8[#]", BYTES("\2\0\1\0\xff\3\0\4\1\0\x09"),
         "n=2|p=[{x: 1, y: -1}, {x: 3, y: 4}]|z=[9]"},
        {"a:char[@@] b:char[@]", BYTES("\x08\0\2\0\2\0\1\0hi!"), "a=hi|b=!"},
        {"a%20b%3A:u8 %5F:u8", BYTES("\1\2"), "a b:=1|_=2"},
        /* An older version of an event, and a count that the bytes do not bear out. */
        {"a:u8 b:u32 c:u8", BYTES("\1\2\3"), "a=1"},
        {"n:u32 a:u8[$n]", BYTES("\xff\xff\xff\xff\1"), "n=4294967295"},
        {"a:u8 b:nonsense c:u8", BYTES("\1\2\3"), "WRONG a=1"},
        {"a:u8 b:u8[$later] later:u8", BYTES("\1\2\3"), "WRONG a=1"},
        {"a:u8 b:{c:u8", BYTES("\1\2"), "WRONG a=1"},
        {"a:u8/miles", BYTES("\1"), "WRONG "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *spelled =
            decode(examples[i].layout, examples[i].bytes, examples[i].size, 4);
        g_assert_cmpstr(spelled, ==, examples[i].expected);
    }
}

/* Any name survives, and any numbers read as printf spells them. */
static void test_random_records(void)
{
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) layout = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        for (int i = 0; i < 12; i++) {
            char name[4] = {0};
            for (int j = g_rand_int_range(random, 0, 3); j >= 0; j--)
                name[j] = "_a :{}[]<>/=,%$"[g_rand_int_range(random, 0, 15)];
            int bits = 8 << g_rand_int_range(random, 0, 4);
            char type = "uix"[g_rand_int_range(random, 0, 3)];
            uint64_t top = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
            uint64_t number = top >> (64 - bits);
            hl_layout_append_name(layout, name);
            g_string_append_printf(layout, ":%c%d ", type, bits);
            for (int shift = 0; shift < bits; shift += 8)
                g_byte_array_append(bytes, &(uint8_t){(uint8_t)(number >> shift)}, 1);
            g_string_append_printf(expected, "%s%s=", i ? "|" : "", name);
            if (type == 'i')
                g_string_append_printf(expected, "%" G_GINT64_FORMAT, (int64_t)top >> (64 - bits));
            else
                g_string_append_printf(
                    expected, type == 'x' ? "0x%" G_GINT64_MODIFIER "x" : "%" G_GUINT64_FORMAT,
                    number);
        }
        g_autofree char *spelled = decode(layout->str, bytes->data, bytes->len, 8);
        g_assert_cmpstr(spelled, ==, expected->str);
    }
}

/* Elements that take no bytes would make text without end. */
static void test_limits(void)
{
    g_autofree char *empty = decode("a:u8 b:{c:{}}[65535][65535][65535]", "\1", 1, 8);
    g_assert_cmpstr(empty, ==, "a=1");
    g_autoptr(GString) deep = g_string_new("a:u8");
    for (int i = 0; i < 20000; i++)
        g_string_append(deep, " b:{");
    g_autofree char *spelled = decode(deep->str, "\1", 1, 8);
    g_assert_cmpstr(spelled, ==, "WRONG a=1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layouts/examples", test_examples);
    g_test_add_func("/layouts/random-records", test_random_records);
    g_test_add_func("/layouts/limits", test_limits);
    return g_test_run();
}
