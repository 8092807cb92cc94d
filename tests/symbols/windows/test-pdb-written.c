/* What MSVC, NGEN and Microsoft's optimisers put in PDBs, and clang does not. */
#include "../../importers/etl-support.h"
#include "pdb-writer.h"

enum {
    S_END = 0x6,
    S_GPROC32 = 0x1110,
    S_GMANPROC = 0x112a,
    S_TRAMPOLINE = 0x112c,
    S_SEPCODE = 0x1132,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
    LF_CLASS = 0x1504,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
};

static void begin_procedure(PdbWriter *pdb, uint32_t offset, uint32_t size, const char *name)
{
    add_contribution(pdb, offset, size);
    put_record(pdb->symbols, S_GPROC32, "4444444421z", 0, 0, 0, size, 0, 0, 0, offset, 1, 0, name);
}

/* `inner_bytes` is the size of the records that it will hold. */
static void begin_part(PdbWriter *pdb, uint32_t offset, uint32_t size, uint32_t parent,
                       uint32_t inner_bytes)
{
    add_contribution(pdb, offset, size);
    uint32_t end = pdb->symbols->len + 32 + inner_bytes;
    put_record(pdb->symbols, S_SEPCODE, "44444422", 0, end, size, 0, offset, parent, 1, 1);
}

static void end_scope(PdbWriter *pdb)
{
    put_record(pdb->symbols, S_END, "");
}

static void add_site(PdbWriter *pdb, uint32_t id, const char *annotations)
{
    put_record(pdb->symbols, S_INLINESITE, "444s", 0, 0, id, annotations);
    put_record(pdb->symbols, S_INLINESITE_END, "");
}

/* An address's chain as "outer:line>inner:line". */
static void assert_chain(HlModule module, uint64_t address, const char *expected)
{
    g_autoptr(HlSymbols) symbols = look_up(module, test_folder(), &address, 1);
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(symbols, 0, &count);
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%s:%u", i ? ">" : "",
                               get_function(symbols, &chain[i])->name, chain[i].line);
        g_assert_cmpstr(chain[i].file, ==, chain[i].line ? "C:\\src\\a.cpp" : NULL);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

/* The image has the second half of `first`, code that the tool added, `second`, and the rest. */
static void test_omap(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    begin_procedure(&pdb, 0, 0x20, "first");
    end_scope(&pdb);
    add_line(&pdb, 0, 0x10, 10);
    add_line(&pdb, 0x10, 0x10, 11);
    add_contribution(&pdb, 0x20, 0x10);
    add_public(&pdb, 0x20, "second");
    put(pdb.omap, "4444", 0x8000, 0x1010, 0x8010, 0);
    put(pdb.omap, "444444", 0x8018, 0x1020, 0x8028, 0x1000, 0x8038, 0);
    HlModule module = pdb_writer_finish(&pdb);

    assert_chain(module, 0x800f, "first:11");
    assert_chain(module, 0x8028, "first:10");
    assert_names(module, test_folder(), "[w.dll] first [w.dll] second second first [w.dll]", 0x1000,
                 0x8000, 0x8010, 0x8018, 0x8027, 0x8037, 0x8038);
}

static void test_split_functions(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    put_record(pdb.ids, LF_FUNC_ID, "44z", 0, 0, "helper");
    add_inlinee(&pdb, 0x1000, 50);
    begin_procedure(&pdb, 0x100, 0x20, "work");
    /* Two bytes at 4; then, a line further, three at 1 in the second part. */
    add_site(&pdb, 0x1000, "\x0c\x02\x04\x02\x02\x06\x02\x0c\x03\x01");
    end_scope(&pdb);
    begin_part(&pdb, 0x800, 0x10, 0x100, 24);
    add_site(&pdb, 0x1000, "\x0c\x02\x08");
    end_scope(&pdb);
    begin_part(&pdb, 0x900, 0x10, 0x800, 0);
    end_scope(&pdb);
    add_line(&pdb, 0x100, 0x20, 10);
    add_line(&pdb, 0x800, 0x10, 20);
    add_line(&pdb, 0x900, 0x10, 30);
    /* In a stripped PDB, the parent has only a public symbol. */
    add_contribution(&pdb, 0x200, 0x10);
    add_public(&pdb, 0x200, "?run@Engine@@QEAAXXZ");
    begin_part(&pdb, 0xa00, 0x10, 0x200, 0);
    end_scope(&pdb);
    begin_part(&pdb, 0xb00, 0x10, 0xb00, 0); /* its own parent */
    end_scope(&pdb);
    HlModule module = pdb_writer_finish(&pdb);

    assert_chain(module, 0x1105, "work:10>helper:50");
    assert_chain(module, 0x1108, "work:10");
    assert_chain(module, 0x1801, "work:20");
    assert_chain(module, 0x1809, "work:20>helper:50");
    assert_chain(module, 0x1903, "work:30>helper:51");
    assert_chain(module, 0x1904, "work:30");
    assert_names(module, test_folder(), "Engine::run [w.dll] [w.dll]", 0x1a0f, 0x1a10, 0x1b00);
}

/* MSVC leaves a row's end to the next row, and counts on from the start of one that has a length.
 */
static void test_msvc_annotations(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    put_record(pdb.ids, LF_FUNC_ID, "44z", 0, 0, "helper");
    add_inlinee(&pdb, 0x1000, 50);
    begin_procedure(&pdb, 0, 0x200, "work");
    put_record(pdb.symbols, S_INLINESITE2, "4444s", 0, 0, 0x1000, 99,
               "\x06\x04\x0c\x03\x80\xc2\x0b\x36\x06\x02\x0c\x07\x04");
    put_record(pdb.symbols, S_INLINESITE_END, "");
    end_scope(&pdb);
    add_line(&pdb, 0, 0x200, 0xfeefee);
    HlModule module = pdb_writer_finish(&pdb);

    assert_chain(module, 0x10c4, "work:0>helper:52");
    assert_chain(module, 0x10c5, "work:0");
    assert_chain(module, 0x10c8, "work:0>helper:51");
    assert_chain(module, 0x10d2, "work:0>helper:52");
    assert_chain(module, 0x10d3, "work:0");
}

/* Each function is a procedure at 0x10.., a public symbol at 0x11.., and inlined at 0x120.. */
static void test_one_name(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    const char *procedures[] = {"Box<Box<int> >::Box<Box<int> >", "Box<Box<int> >::~Box<Box<int> >",
                                "io::`anonymous namespace'::put<char>"};
    const char *publics[] = {"??0?$Box@V?$Box@H@@@@QEAA@XZ", "??1?$Box@V?$Box@H@@@@QEAA@XZ",
                             "??$put@D@?A0x1f2e3d4c@io@@YAXD@Z"};
    for (uint32_t i = 0; i < G_N_ELEMENTS(procedures); i++) {
        begin_procedure(&pdb, i, 1, procedures[i]);
        end_scope(&pdb);
        add_contribution(&pdb, 0x100 + i, 1);
        add_public(&pdb, 0x100 + i, publics[i]);
    }
    put_record(pdb.types, LF_CLASS, "2244424z", 0, 0, 0, 0, 0, 0x8004, 1 << 20, "Box<Box<int> >");
    put_record(pdb.ids, LF_MFUNC_ID, "44z", 0x1000, 0, "{ctor}");
    put_record(pdb.ids, LF_MFUNC_ID, "44z", 0x1000, 0, "{dtor}");
    put_record(pdb.ids, LF_STRING_ID, "4z", 0, "io::");
    put_record(pdb.ids, LF_SUBSTR_LIST, "44", 1, 0x1002);
    put_record(pdb.ids, LF_STRING_ID, "4z", 0x1003, "?A0x1f2e3d4c");
    put_record(pdb.ids, LF_FUNC_ID, "44z", 0x1004, 0, "put");
    begin_procedure(&pdb, 0x200, 4, "f");
    add_site(&pdb, 0x1000, "\x0c\x01\x01");
    add_site(&pdb, 0x1001, "\x0c\x01\x02");
    add_site(&pdb, 0x1005, "\x0c\x01\x03");
    end_scope(&pdb);
    HlModule module = pdb_writer_finish(&pdb);

    const char *names[] = {"Box<Box<int> >::Box", "Box<Box<int> >::~Box",
                           "io::(anonymous namespace)::put"};
    for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *expected = g_strdup_printf("%s %s f>%s", names[i], names[i], names[i]);
        assert_names(module, test_folder(), expected, 0x1000 + i, 0x1100 + i, 0x1201 + i);
    }
}

static void test_reach_of_publics(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    pdb.machine = 0x14c;
    add_contribution(&pdb, 0, 0x40);
    add_public(&pdb, 0, "_one@8");
    add_public(&pdb, 0x10, "_two");
    put_record(pdb.symbols, S_GPROC32, "4444444421z", 0, 0, 0, 8, 0, 0, 0, 0x10, 1, 0, "two");
    add_public(&pdb, 0x20, "@_three@4");
    add_contribution(&pdb, 0x40, 0x10); /* a static function */
    add_contribution(&pdb, 0x50, 5);
    put_record(pdb.symbols, S_TRAMPOLINE, "224422", 0, 5, 0x50, 0x10, 1, 1);
    assert_names(pdb_writer_finish(&pdb), test_folder(), "one two [w.dll] _three [w.dll] two",
                 0x100f, 0x1017, 0x1018, 0x103f, 0x1040, 0x1054);
}

static void test_lines_without_function(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    add_contribution(&pdb, 0x40, 0x40);
    add_line(&pdb, 0x40, 0x40, 7);
    add_public(&pdb, 0x60, "global");
    HlModule module = pdb_writer_finish(&pdb);
    assert_chain(module, 0x105f, "[w.dll+0x1040]:7");
    assert_chain(module, 0x1060, "global:7");
}

static void test_ngen(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    pdb.lacks_section_headers = true;
    add_public(&pdb, 0x10, "System.String.Concat(System.String)$##6000123");
    add_public(&pdb, 0x20, "System.Lazy`1[System.__Canon].get_Value(){shared}{requires-mt-arg}");
    add_public(&pdb, 0x30, "[COLD] System.String.Concat(System.String)$##6000123");
    assert_names(pdb_writer_finish(&pdb), test_folder(),
                 "[w.dll] System.String.Concat(System.String) "
                 "System.Lazy`1[System.__Canon].get_Value() System.String.Concat(System.String) "
                 "[w.dll] [w.dll]",
                 0x100f, 0x1010, 0x102f, 0x27ff, 0x2800, 0x3010);
}

static void test_endless_nesting(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    put_record(pdb.ids, LF_FUNC_ID, "44z", 0, 0, "spin");
    begin_procedure(&pdb, 0, 4, "spin");
    for (int i = 0; i < 2000; i++)
        put_record(pdb.symbols, S_INLINESITE, "444s", 0, 0, 0x1000, "\x0c\x01\x01");
    g_autoptr(HlSymbols) symbols =
        look_up(pdb_writer_finish(&pdb), test_folder(), (uint64_t[]){0x1001}, 1);
    uint32_t count = 0;
    hl_symbols_get_chain(symbols, 0, &count);
    g_assert_cmpuint(count, ==, 256);
}

#define IL(row, offset) ((UINT64_C(0x06000000) + (row)) << 32 | (offset))

/* Hidden code takes the line before it, or else the first. */
static void test_managed(void)
{
    const uint32_t hidden = 0xfeefee;
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    put_record(pdb.symbols, S_GMANPROC, "44444444212z", 0, 0, 0, 16, 0, 0, 0x06000002, 0, 1, 0, 0,
               "A");
    put_record(pdb.symbols, S_GMANPROC, "44444444212z", 0, 0, 0, 8, 0, 0, 0x06000001, 16, 1, 0, 0,
               "B");
    const uint32_t lines[] = {hidden, 10, hidden, 12, 30, 31};
    for (uint32_t i = 0; i < G_N_ELEMENTS(lines); i++)
        add_line(&pdb, 4 * i, 4, lines[i]);

    const uint64_t places[] = {IL(2, 0), IL(2, 4), IL(2, 11),         IL(2, 12), IL(2, 0xfffffffd),
                               IL(1, 0), IL(1, 4), IL(1, 0xffffffff), IL(3, 0)};
    const uint32_t expected[] = {10, 10, 10, 12, 12, 30, 31, 0, 0};
    g_autoptr(HlSymbols) symbols =
        look_up_il(pdb_writer_finish(&pdb), test_folder(), places, G_N_ELEMENTS(places));
    for (HlFrameId id = 0; id < G_N_ELEMENTS(places); id++) {
        uint32_t count = 0;
        const HlLocation *link = hl_symbols_get_chain(symbols, id, &count);
        g_assert_cmpuint(link->line, ==, expected[id]);
        g_assert_cmpstr(link->file, ==, expected[id] ? "C:\\src\\a.cpp" : NULL);
    }
}

static void write_body(EtlWriter *etl, const char *provider, int id, uint64_t address)
{
    etl_write_event(etl, provider, id, 1, "qqqwwwttth", U64(5), U64(1), address, 0x20, 0x06000001,
                    8, "App", "Run", "void  ()", 0);
}

static void write_map(EtlWriter *etl, const char *provider, int id, uint32_t second_statement)
{
    etl_write_event(etl, provider, id, 0, "qqbhwwwwwwh", U64(5), U64(0), 0, 3, -2, 0, 4, 0, 2,
                    second_statement, 0);
}

/* One method has two bodies. The map of the second comes only with the closing rundown. */
static void test_from_etl_to_line(void)
{
    PdbWriter pdb;
    pdb_writer_init(&pdb);
    put_record(pdb.symbols, S_GMANPROC, "44444444212z", 0, 0, 0, 8, 0, 0, 0x06000001, 0, 1, 0, 0,
               "Run");
    add_line(&pdb, 0, 4, 10);
    add_line(&pdb, 4, 4, 11);
    pdb_writer_finish(&pdb);

    g_autoptr(EtlWriter) etl = etl_writer_new_usual(&(EtlLayout){0});
    write_body(etl, RUNTIME_GUID, 143, 0x50000);
    write_map(etl, RUNTIME_GUID, 190, 0x10);
    write_body(etl, RUNTIME_GUID, 143, 0x60000);
    write_stacked_sample(etl, 10, ADDRESSES(0x50010, 0x50010, 0x60008, 0x60009));
    write_map(etl, RUNDOWN_GUID, 150, 0x8);
    write_body(etl, RUNDOWN_GUID, 144, 0x60000);
    g_autofree char *path = g_build_filename(test_folder(), "written.pdb", NULL);
    etl_write_event(etl, RUNDOWN_GUID, 154, 2, "qqwwtthwhhqwt", U64(1), U64(0), 0, 0, "C:\\app.dll",
                    "", 0, 0x01234567, 0x89ab, 0xcdef, U64(0x4847464544434241), 0x1a, path);

    g_autoptr(HlProfile) profile = load_written(etl);
    g_autoptr(HlSymbols) symbols = test_symbolize(profile, true);
    HlStackId stack = hl_profile_get_metric(profile, 0)->stack[0];
    const uint32_t from_leaf[] = {11, 10, 10, 11}; /* a return address follows its call */
    for (size_t i = 0; i < G_N_ELEMENTS(from_leaf); i++) {
        HlStack row = hl_profile_get_stacks(profile)[stack];
        uint32_t count = 0;
        g_assert_cmpuint(hl_symbols_get_chain(symbols, row.frame, &count)->line, ==, from_leaf[i]);
        stack = row.parent;
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/pdb/omap", test_omap);
    g_test_add_func("/pdb/split-functions", test_split_functions);
    g_test_add_func("/pdb/msvc-annotations", test_msvc_annotations);
    g_test_add_func("/pdb/one-name", test_one_name);
    g_test_add_func("/pdb/reach-of-publics", test_reach_of_publics);
    g_test_add_func("/pdb/lines-without-function", test_lines_without_function);
    g_test_add_func("/pdb/managed", test_managed);
    g_test_add_func("/pdb/from-etl-to-line", test_from_etl_to_line);
    g_test_add_func("/pdb/ngen", test_ngen);
    g_test_add_func("/pdb/endless-nesting", test_endless_nesting);
    return g_test_run();
}
