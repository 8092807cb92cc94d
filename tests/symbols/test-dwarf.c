/* Functions, lines and inlined calls must equal llvm-symbolizer's at every byte of code. */
#include "binaries.h"

typedef struct {
    const char *name;
    const char *tools;
    const char *command;  /* makes "program" */
    const char *expected; /* part of some chain */
} Build;

#define C_CHAIN "churn>stir>mix>rotate"
#define CPP_SOURCE "$FIXTURES/shapes.cpp"
#define RUSTC "rustc -g -O --crate-type=lib --emit=obj -o tally.o $FIXTURES/tally.rs "
#define LINK_RUST "; gcc -shared -nostdlib -o program tally.o"

static const Build builds[] = {
    {"gcc-5", "gcc", "gcc -O2 -gdwarf-5 -fPIE -pie -o program " C_SOURCES, C_CHAIN},
    {"gcc-4-fixed", "gcc", "gcc -O2 -gdwarf-4 -fno-pie -no-pie -o program " C_SOURCES, C_CHAIN},
    {"gcc-3-relative", "gcc", "cp $FIXTURES/* .; gcc -O1 -gdwarf-3 -o program program.c digest.c",
     C_CHAIN},
    {"gcc-64-bit", "gcc", "gcc -O2 -g -gdwarf64 -o program " C_SOURCES, C_CHAIN},
    {"gcc-compressed", "gcc", "gcc -O2 -g -gz -o program " C_SOURCES, C_CHAIN},
    {"gcc-compressed-gnu", "gcc", "gcc -O2 -g -gz=zlib-gnu -o program " C_SOURCES, C_CHAIN},
    {"clang-5-lld", "clang ld.lld",
     "clang -O2 -gdwarf-5 -fuse-ld=lld -fPIE -pie -o program " C_SOURCES, C_CHAIN},
    {"clang-4-fixed", "clang", "clang -O2 -gdwarf-4 -fno-pie -no-pie -o program " C_SOURCES,
     C_CHAIN},
    {"clang-split", "clang", "clang -O2 -g -gsplit-dwarf -c " C_SOURCES "; clang -o program *.o",
     C_CHAIN},
    {"g++-5", "g++", "g++ -O2 -gdwarf-5 -o program " CPP_SOURCE,
     ">shapes::total::{lambda}::operator()>shapes::Square<int>::area() const"
     ">shapes::(anonymous namespace)::Ruler::measure "},
    {"g++-4", "g++", "g++ -O1 -gdwarf-4 -o program " CPP_SOURCE,
     "area() const>shapes::twice(int) "},
    {"g++-plain", "g++", "g++ -O0 -g -o program " CPP_SOURCE, "area() const>shapes::twice(int) "},
    {"clang++-5-lld", "clang++ ld.lld", "clang++ -O2 -gdwarf-5 -fuse-ld=lld -o program " CPP_SOURCE,
     "area() const>shapes::(anonymous namespace)::Ruler::measure(int) "},
    {"clang++-4", "clang++", "clang++ -O2 -gdwarf-4 -o program " CPP_SOURCE,
     "area() const>shapes::twice(int) "},
    {"rust", "rustc gcc", RUSTC LINK_RUST, "tally::counting::count>"},
    {"rust-v0", "rustc gcc", RUSTC "-C symbol-mangling-version=v0" LINK_RUST,
     "tally::counting::count><tally::counting::Tally>::add"},
};

typedef struct {
    const char *name;
    const char *file;
    uint32_t line;
    const char *definition_file;
    uint32_t definition_line;
} Link;

/* Reads one address's answer, innermost first: each name is followed by indented fields. */
static GArray *take_links(char ***lines)
{
    GArray *links = g_array_new(FALSE, TRUE, sizeof(Link));
    for (char *line; *(line = *(*lines)++);) {
        if (line[0] != ' ') {
            g_array_append_val(links, ((Link){.name = line}));
            continue;
        }
        Link *link = &g_array_index(links, Link, links->len - 1);
        const char *value = strchr(line, ':') + 2;
        if (g_str_has_prefix(line, "  Filename:"))
            link->file = value;
        else if (g_str_has_prefix(line, "  Line:"))
            link->line = g_ascii_strtoull(value, NULL, 10);
        else if (g_str_has_prefix(line, "  Function start filename:"))
            link->definition_file = value;
        else if (g_str_has_prefix(line, "  Function start line:"))
            link->definition_line = g_ascii_strtoull(value, NULL, 10);
    }
    return links;
}

/* Demanglers differ in their spelling, so llvm-symbolizer's names go through the same one. */
static const char *demangle(GHashTable *known, const char *name)
{
    if (!g_hash_table_contains(known, name)) {
        g_autoptr(HlBuilder) builder = hl_builder_new("test", NULL);
        hl_builder_add_frame(builder,
                             &(HlFrame){.size = sizeof(HlFrame), .module = HL_NONE, .name = name});
        g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
        g_autoptr(HlSymbols) symbols = test_symbolize(profile, false);
        g_hash_table_insert(known, (void *)name, spell_frames(symbols));
    }
    return g_hash_table_lookup(known, name);
}

static void compare_link(const HlSymbols *symbols, const HlLocation *ours, const Link *theirs,
                         GHashTable *demangled)
{
    const HlFunction *function = get_function(symbols, ours);
    /* Where C++ has no mangled name, llvm-symbolizer gives a bare one and the reader a full one. */
    g_autofree char *bare = g_strndup(theirs->name, strcspn(theirs->name, "<"));
    g_autofree char *last_part = g_strconcat("::", bare, NULL);
    bool is_qualified = strstr(function->name, last_part);
    if (!is_qualified)
        g_assert_cmpstr(function->name, ==, demangle(demangled, theirs->name));
    g_assert_cmpuint(ours->line, ==, theirs->line);
    if (theirs->line)
        g_assert_cmpstr(ours->file, ==, theirs->file);
    if (theirs->definition_line) {
        g_assert_cmpuint(function->line, ==, theirs->definition_line);
        /* llvm-symbolizer 14 cannot read a file number that is stored in the abbreviation. */
        if (theirs->definition_file && *theirs->definition_file)
            g_assert_cmpstr(function->file, ==, theirs->definition_file);
    }
}

static void test_build(const void *data)
{
    const Build *build = data;
    if (!need_tools("llvm-symbolizer readelf") || !need_tools(build->tools))
        return;
    run("%s", build->command);
    Extent text = find_section("program", ".text");
    g_autoptr(HlSymbols) symbols = look_up_extent(describe_binary("program"), NULL, text);
    g_autofree char *output =
        run_for_output("seq %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT
                       " | llvm-symbolizer --obj=program --verbose --no-demangle",
                       text.address, text.address + text.size - 1);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (char *at = output; *at;)
        g_ptr_array_add(lines, strsep(&at, "\n"));
    char **next_line = (char **)lines->pdata;
    g_autoptr(GHashTable) demangled = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (HlFrameId frame = 0; frame < text.size; frame++) {
        g_autoptr(GArray) links = take_links(&next_line);
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &count);
        g_assert_cmpuint(count, ==, links->len);
        if (g_str_equal(g_array_index(links, Link, count - 1).name, "??")) {
            g_assert_true(get_function(symbols, chain)->flags & HL_FUNCTION_UNNAMED);
            continue;
        }
        for (uint32_t i = 0; i < count; i++)
            compare_link(symbols, &chain[i], &g_array_index(links, Link, count - 1 - i), demangled);
    }
    g_autofree char *names = spell_frames(symbols);
    g_assert_nonnull(strstr(names, build->expected));
}

/* The chains of a function, with their lines. */
static char *spell_function(const char *binary, const char *function)
{
    Extent extent = find_symbol(binary, function);
    g_autoptr(HlSymbols) symbols = look_up_extent(describe_binary(binary), NULL, extent);
    g_autofree char *names = spell_frames(symbols);
    GString *text = g_string_new(names);
    for (HlFrameId frame = 0; frame < extent.size; frame++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &count);
        for (uint32_t i = 0; i < count; i++)
            g_string_append_printf(text, " %s:%u", chain[i].file ? chain[i].file : "",
                                   chain[i].line);
    }
    return g_string_free(text, FALSE);
}

/* These must equal a plain build of the same code. llvm-symbolizer cannot judge the first: it
 * takes a dropped function at address 0 for real. */
static void test_like_plain(const void *options)
{
    if (!need_tools("gcc readelf"))
        return;
    run("gcc -O2 -g -ffunction-sections -o plain " C_SOURCES
        "; gcc -O2 -g -ffunction-sections %s -o other " C_SOURCES,
        (const char *)options);
    const char *functions[] = {"main", "churn", "digest"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_autofree char *plain = spell_function("plain", functions[i]);
        g_autofree char *other = spell_function("other", functions[i]);
        g_assert_cmpstr(other, ==, plain);
    }
}

/* Such a build describes its functions in units apart from those that hold their code. */
static void test_link_time_optimisation(void)
{
    if (!need_tools("gcc readelf"))
        return;
    run("gcc -O2 -g -flto -o program " C_SOURCES);
    g_autoptr(HlSymbols) symbols =
        look_up_extent(describe_binary("program"), NULL, find_section("program", ".text"));
    g_autofree char *names = spell_frames(symbols);
    g_assert_nonnull(strstr(names, C_CHAIN));
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(symbols); id++) {
        const HlFunction *function = hl_symbols_get_function(symbols, id);
        if (g_str_equal(function->name, "rotate"))
            g_assert_cmpstr(function->file, ==, FIXTURES "/mix.h");
    }
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        g_autofree char *path = g_strconcat("/dwarf/", builds[i].name, NULL);
        g_test_add_data_func(path, &builds[i], test_build);
    }
    g_test_add_data_func("/dwarf/dropped-function", "-Wl,--gc-sections", test_like_plain);
    g_test_add_data_func("/dwarf/gcc-split-5", "-gsplit-dwarf", test_like_plain);
    g_test_add_data_func("/dwarf/gcc-split-4", "-gsplit-dwarf -gdwarf-4", test_like_plain);
    g_test_add_func("/dwarf/link-time-optimisation", test_link_time_optimisation);
    return g_test_run();
}
