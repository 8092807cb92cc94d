/* The view of I/O, its finding in the summary, and the file that a wait names. */
#include "driver.h"

static HlBuilder *start_profile(void)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_add_metric(builder, "cpu", HL_UNIT_NANOSECONDS, true);
    for (int i = 0; i < 2; i++) {
        HlProcessId process = hl_builder_add_process(builder, 7 + i, HL_TIME_MIN);
        hl_builder_name_process(builder, process, i ? "db" : "shop");
        hl_builder_add_thread(builder, process, 7 + i, HL_TIME_MIN);
    }
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, 1000 * MS - 1);
    return builder;
}

static void add_read(HlBuilder *builder, HlThreadId thread, int64_t start_ms, int64_t end_ms,
                     const char *path)
{
    hl_builder_add_transfer(
        builder,
        &(HlTransfer){
            {start_ms * MS, end_ms * MS}, 1000, "read", path, HL_NONE, thread, HL_TRANSFER_DISK});
}

static void test_table_and_finding(void)
{
    HlBuilder *builder = start_profile();
    add_read(builder, 0, 100, 300, "C:\\big");
    add_read(builder, 0, 200, 400, "C:\\big");
    add_read(builder, 1, 500, 501, "C:\\big");
    hl_builder_add_transfer(
        builder,
        &(HlTransfer){{0, 0}, 30, "send", "192.0.2.7:80", 1, HL_NONE, HL_TRANSFER_NETWORK});
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "io", 1000, 400);
    g_autoptr(HlTable) table = hl_view_make_table_to_depth(view, 2);
    g_autoptr(GString) csv = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, csv);
    g_assert_cmpstr(csv->str, ==,
                    "depth,path,kind,operation,process,pid,count,bytes,total,start,tid,function\n"
                    "0,C:\\big,disk,read,shop,7,2,2000,400000000,100000000,,\n"
                    "1,C:\\big,disk,read,shop,7,1,1000,200000000,100000000,7,\n"
                    "1,C:\\big,disk,read,shop,7,1,1000,200000000,200000000,7,\n"
                    "0,C:\\big,disk,read,db,8,1,1000,1000000,500000000,,\n"
                    "1,C:\\big,disk,read,db,8,1,1000,1000000,500000000,8,\n"
                    "0,192.0.2.7:80,network,send,db,8,1,30,0,0,,\n"
                    "1,192.0.2.7:80,network,send,db,8,1,30,0,0,,\n");

    /* The two reads overlap, so they keep the disk busy for 300 ms. */
    g_autoptr(HlView) summary = open_view(analysis, "summary", 1000, 400);
    g_autofree char *findings = print_table(summary, HL_FORMAT_CSV);
    g_assert_nonnull(strstr(findings, "shop has a disk or a file busy for 30.0% of the time, and "
                                      "moves 2.00 kB. Most time goes to big."));
    keep_time(view, 450 * MS, 900 * MS);
    hl_view_settle(summary);
    g_autofree char *later = print_table(summary, HL_FORMAT_CSV);
    g_assert_null(strstr(later, "heavy-io"));
    g_assert_cmpstr(hl_view_get_status(view), ==, "1 operation");
}

/* A counter's area is the bytes that were moved. */
static void test_rates(void)
{
    for (guint32 seed = 0; seed < 10; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        HlBuilder *builder = start_profile();
        int count = g_rand_int_range(random, 1, 3000);
        for (int i = 0; i < count; i++)
            add_read(builder, 0, 0, g_rand_int_range(random, 0, 1000), "");
        g_autoptr(HlAnalysis) analysis = analyze_built(builder);
        const HlCounter *rate =
            hl_profile_get_counter(hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis)), 0);
        double bytes = 0;
        for (uint32_t i = 0; i < rate->count; i++) {
            int64_t end_ns = i + 1 < rate->count ? rate->time_ns[i + 1] : 1000 * MS;
            bytes += (double)rate->value[i] * (double)(end_ns - rate->time_ns[i]) / 1e9;
        }
        g_assert_cmpstr(rate->name, ==, "Disk Read Rate");
        g_assert_cmpfloat_with_epsilon(bytes, 1000.0 * count, 1);
    }
}

static void add_switch(HlBuilder *builder, HlSwitchKind kind, int64_t time_ms)
{
    hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), kind, time_ms * MS, 0, 0, HL_NONE,
                                               HL_NONE, "Executive"});
}

/* The second wait falls in a read too, but that is another thread's. */
static void test_a_wait_names_its_file(void)
{
    HlBuilder *builder = start_profile();
    add_switch(builder, HL_SWITCH_IN, 0);
    add_read(builder, 0, 99, 300, "C:\\own");
    add_switch(builder, HL_SWITCH_BLOCK, 100);
    add_switch(builder, HL_SWITCH_IN, 300);
    add_read(builder, 1, 499, 600, "C:\\other");
    add_switch(builder, HL_SWITCH_BLOCK, 500);
    add_switch(builder, HL_SWITCH_IN, 600);
    g_autoptr(HlAnalysis) analysis = analyze_built(builder);
    g_autoptr(HlView) view = open_view(analysis, "waits", 1000, 400);
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_true(g_regex_match_simple("\n0,io,.*,200000000,.*C:.own", csv, 0, 0));
    g_assert_null(strstr(csv, "C:\\other"));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/io/table-and-finding", test_table_and_finding);
    g_test_add_func("/io/rates", test_rates);
    g_test_add_func("/io/a-wait-names-its-file", test_a_wait_names_its_file);
    return g_test_run();
}
