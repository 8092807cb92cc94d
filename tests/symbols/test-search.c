/* Where core looks for a reader's files on this machine. */
#include "keyed-reader.h"
#include "lookup.h"

#include <archive.h>
#include <archive_entry.h>

static const char *at(const char *name)
{
    g_autofree char *path = g_build_filename(test_folder(), name, NULL);
    return g_intern_string(path);
}

static void put(const char *name, const char *content)
{
    g_free(test_write_file(name, content, -1));
}

static void test_folders(void)
{
    g_autoptr(GBytes) cabinet = make_cabinet("D4=packed.");
    put("user/FLAT.pdb", "A1=flat.");
    put("user/Store.PDB/b2/store.pdb", "B2=stored.");
    put("user/store.pdb/B3/store.pdb", "B3=other.");
    put("traces/beside.pdb", "C3=beside.");
    g_free(test_write_file("user/cab.pdb/D4/cab.pd_", g_bytes_get_data(cabinet, NULL),
                           (gssize)g_bytes_get_size(cabinet)));
    put("traces/x.etl.NGENPDB/ngen.pdb/E5/ngen.pdb", "E5=ngen.");
    put("traces/symbols/index2.txt", "");
    put("traces/symbols/ti/tiers.pdb/F6/tiers.pdb", "F6=tiers.");
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("C:\\build\\flat.pdb A1,Store.PDB B2,beside.pdb C3,cab.pdb "
                             "D4,ngen.pdb E5,tiers.pdb F6,none.pdb 07",
                             at("traces/x.etl"), at("user"));
    assert_run_names(symbolizer, "flat stored beside packed ngen tiers ?");
}

static void test_another_build_does_not_end_the_search(void)
{
    put("user/a.pdb", "99=old.");
    put("user/b.pdb", "99=old.");
    put("traces/a.pdb", "A1=right.");
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("a.pdb A1,b.pdb B2", at("traces/x.etl"), at("user"));
    assert_run_names(symbolizer, "right ?");
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_assert_cmpint(hl_symbols_get_state(symbols, 0), ==, HL_SYMBOLS_LOADED);
    g_assert_cmpint(hl_symbols_get_state(symbols, 1), ==, HL_SYMBOLS_MISMATCH);
}

static void test_symbol_path(void)
{
    put("plain/a.pdb", "A1=plain.");
    put("cache/b.pdb/B2/b.pdb", "B2=cached.");
    put("down/c.pdb/C3/c.pdb", "C3=downstream.");
    g_autofree char *value =
        g_strdup_printf("%s;SRV*%s*http://127.0.0.1:1/one/;;cache*%s;symsrv*symsrv.dll**http://"
                        "127.0.0.1:1/two;srv*ftp://127.0.0.1",
                        at("plain"), at("down"), at("cache"));
    g_setenv("_NT_SYMBOL_PATH", value, TRUE);
    g_setenv("DEBUGINFOD_URLS", " http://me:secret@127.0.0.1:1  nonsense", TRUE);
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("a.pdb A1,b.pdb B2,c.pdb C3", NULL, NULL);
    assert_run_names(symbolizer, "plain cached downstream");

    g_autoptr(GPtrArray) servers = hl_servers_new();
    hl_servers_add_from_environment(servers);
    HlServer **list = (HlServer **)servers->pdata;
    g_assert_cmpuint(servers->len, ==, 3);
    g_assert_cmpstr(list[0]->url, ==, "http://127.0.0.1:1/one");
    g_assert_cmpstr(list[0]->cache, ==, at("down"));
    g_assert_cmpstr(list[1]->cache, ==, at("cache"));
    g_assert_cmpint(list[2]->kind, ==, HL_STORE_DEBUGINFOD);
    g_assert_cmpstr(list[2]->label, ==, "http://127.0.0.1:1");
    g_setenv("_NT_SYMBOL_PATH", "", TRUE);
    g_setenv("DEBUGINFOD_URLS", "", TRUE);
}

static void test_archive(void)
{
    static const char *const members[][2] = {
        {"symbols\\a.pdb\\99\\a.pdb", "99=old."},
        {"symbols\\a.pdb\\a1\\A.PDB", "A1=zipped."},
        {"..\\..\\b.pdb", "B2=climber."},
        {"notc.pdb", "C3=wrong."},
    };
    put("traces/x.etl.zip", "");
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_filename(zip, at("traces/x.etl.zip"));
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members[i][0]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_write_header(zip, entry);
        archive_write_data(zip, members[i][1], strlen(members[i][1]));
        archive_entry_free(entry);
    }
    archive_write_free(zip);

    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("a.pdb A1,b.pdb B2,c.pdb C3", at("traces/x.etl.zip"), NULL);
    assert_run_names(symbolizer, "zipped climber ?");
    g_autofree char *places = spell_places(symbolizer, 0);
    g_assert_cmpstr(places, ==, "used symbols/a.pdb/a1/A.PDB in x.etl.zip \n");
    g_assert_false(g_file_test(at("b.pdb"), G_FILE_TEST_EXISTS));
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "hotloupe", NULL);
    g_assert_false(g_file_test(cache, G_FILE_TEST_EXISTS));
}

static void test_names_stay_inside_the_folder(void)
{
    put("outside.pdb", "A1=outside.");
    put("user/b.pdb/x", "");
    put("b.pdb", "../..=outside.");
    g_autofree char *modules =
        g_strdup_printf("../outside.pdb A1,..\\outside.pdb A1,.. A1,NUL.pdb A1,b.pdb ../..,/%s A1",
                        at("outside.pdb"));
    g_autoptr(HlSymbolizer) symbolizer = keyed_symbolizer_new(modules, NULL, at("user"));
    assert_run_names(symbolizer, "? ? ? ? ? ?");
    for (HlModuleId id = 0; id < 6; id++) {
        g_autofree char *places = spell_places(symbolizer, id);
        g_assert_true(id == 2 || id == 3 ? strstr(places, "not a name") != NULL : !*places);
    }
}

static void test_locate(void)
{
    put("elsewhere/renamed.bin", "A1=located.");
    put("elsewhere/b.pdb", "B2=neighbour.");
    put("later/c.pdb", "C3=later.");
    g_autoptr(HlSymbolizer) symbolizer =
        keyed_symbolizer_new("a.pdb A1,b.pdb B2,c.pdb C3", NULL, NULL);
    assert_run_names(symbolizer, "? ? ?");
    g_autoptr(HlSymbols) before = hl_symbolizer_dup_symbols(symbolizer);
    hl_symbolizer_locate(symbolizer, 0, at("elsewhere/renamed.bin"));
    assert_run_names(symbolizer, "located neighbour ?");
    hl_symbolizer_set_folders(symbolizer, (const char *const[]){at("later"), NULL});
    assert_run_names(symbolizer, "located neighbour later");
    g_assert_cmpint(hl_symbols_get_state(before, 0), ==, HL_SYMBOLS_MISSING);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/search/folders", test_folders);
    g_test_add_func("/search/another-build-does-not-end-the-search",
                    test_another_build_does_not_end_the_search);
    g_test_add_func("/search/symbol-path", test_symbol_path);
    g_test_add_func("/search/archive", test_archive);
    g_test_add_func("/search/names-stay-inside-the-folder", test_names_stay_inside_the_folder);
    g_test_add_func("/search/locate", test_locate);
    return g_test_run();
}
