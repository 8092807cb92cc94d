/* MSVC's decorated names, as a trace may hold them. */
#include "../lookup.h"

/* llvm-undname reads each of these the same way, but for spelling. */
static const char *const examples[][2] = {
    {"?run@Engine@app@@QEAAXH@Z", "app::Engine::run"},
    {"??0?$vector@HV?$allocator@H@std@@@std@@QEAA@XZ",
     "std::vector<int,std::allocator<int> >::vector"},
    {"??1Engine@@UAE@XZ", "Engine::~Engine"},
    {"??_GEngine@@UEAAPEAXI@Z", "Engine::`scalar deleting destructor'"},
    {"??2@YAPEAX_K@Z", "operator new"},
    {"??$?6D@io@@YAXD@Z", "io::operator<<"},
    {"??BText@@QEBAPEBDXZ", "Text::operator char const *"},
    {"??$max@H@std@@YAAEBHAEBH0@Z", "std::max"},
    {"?f@?A0x1f2e3d4c@app@@YAXXZ", "app::(anonymous namespace)::f"},
    {"??R<lambda_1>@?1??run@app@@YAXPEAH0@Z@QEBA?A?<auto>@@XZ",
     "`app::run'::`2'::<lambda_1>::operator()"},
    {"??__Eclock@app@@YAXXZ", "app::`dynamic initializer for 'clock''"},
    {"??__F?all@Pool@@2V1@A@@YAXXZ", "`dynamic atexit destructor for 'Pool::all''"},
    {"?f@?$T@UA@n@@U12@@@SAXXZ", "T<n::A,n::A>::f"},
    {"?f@?$T@$0A@$0?6$0BCM@$$V@@SAXXZ", "T<0,-7,300>::f"},
    {"?f@?$T@$$A6AHPEBD0ZZ@@SAXXZ", "T<int __cdecl(char const *,char const *,...)>::f"},
    {"?f@?$T@P6GXXZ$$QEA_N@@SAXXZ", "T<void (__stdcall*)(void),bool &&>::f"},
    {"?f@?$T@P8A@@EBAHH@ZPEQ1@N@@SAXXZ", "T<int (__cdecl A::*)(int) const,double A::*>::f"},
    {"?f@?$T@AEAY112H$$CB_W@@SAXXZ", "T<int (&)[2][3],wchar_t const>::f"},
    {"?f@?$T@$1?g@@YAXXZ$H?h@A@@QEAAXXZ7@@SAXXZ", "T<&g,{A::h,8}>::f"},
};

static char *demangle(const char *name)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    hl_builder_add_frame(builder,
                         &(HlFrame){.size = sizeof(HlFrame), .module = HL_NONE, .name = name});
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    return spell_frames(symbols);
}

static void assert_demangled(const char *name, const char *expected)
{
    g_autofree char *text = demangle(name);
    g_assert_cmpstr(text, ==, expected);
}

static void test_examples(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++)
        assert_demangled(examples[i][0], examples[i][1]);
}

static void test_others_stay(void)
{
    const char *names[] = {"?", "??", "???", "?what", "?f@5@", "??0@QEAA@XZ", "??@0123abcd@"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_demangled(names[i], names[i]);
}

static void test_limits(void)
{
    /* Each is a start, an opening and a closing that are repeated around a middle, and an end. */
    static const struct {
        const char *start, *opening, *middle, *closing, *end;
        int count;
    } shapes[] = {
        {"?f@?$T@", "PEA", "H", "", "@@", 100000},
        {"?f@?$T@", "U?$T@", "H", "@@", "@@", 100000},
        {"?f@", "?1??f@", "", "@YAXXZ", "@", 100000},
        {"?f@", "a@", "", "", "@", 100000},
        {"?f@?$T@", "U?$T@", "H", "@@U1@U1@U1@", "@@", 40}, /* 4^40 bytes long */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(GString) name = g_string_new(shapes[i].start);
        for (int n = 0; n < shapes[i].count; n++)
            g_string_append(name, shapes[i].opening);
        g_string_append(name, shapes[i].middle);
        for (int n = 0; n < shapes[i].count; n++)
            g_string_append(name, shapes[i].closing);
        g_string_append(name, shapes[i].end);
        assert_demangled(name->str, name->str);
    }
}

/* The start of one name and the end of another, with a few characters changed. */
static void test_mutations(void)
{
    static const char letters[] = "?@$_0168ABEHPQUXYZ";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
    for (int round = 0; round < (g_test_thorough() ? 500000 : 10000); round++) {
        const char *first = examples[g_rand_int_range(random, 0, G_N_ELEMENTS(examples))][0];
        const char *second = examples[g_rand_int_range(random, 0, G_N_ELEMENTS(examples))][0];
        g_autoptr(GString) name =
            g_string_new_len(first, g_rand_int_range(random, 2, strlen(first)));
        g_string_append(name, second + g_rand_int_range(random, 0, strlen(second) + 1));
        for (int left = g_rand_int_range(random, 0, 3); left > 0; left--)
            name->str[g_rand_int_range(random, 1, name->len)] =
                letters[g_rand_int_range(random, 0, strlen(letters))];
        hl_builder_add_frame(
            builder, &(HlFrame){.size = sizeof(HlFrame), .module = HL_NONE, .name = name->str});
    }
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++)
        g_assert_cmpstr(hl_symbols_get_function(symbols, id)->name, !=, "");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/msvc-names/examples", test_examples);
    g_test_add_func("/msvc-names/others-stay", test_others_stay);
    g_test_add_func("/msvc-names/limits", test_limits);
    g_test_add_func("/msvc-names/mutations", test_mutations);
    return g_test_run();
}
