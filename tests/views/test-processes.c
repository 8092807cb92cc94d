/* The tree of processes: reused pids, parents that form a circle, and sums of descendants. */
#include "driver.h"

#define HEADER "name,pid,parent_pid,parent,start,end,lifetime,threads,weight,total,command_line\n"

typedef struct {
    const char *name;
    int64_t pid;
    int64_t parent_pid;
    HlTimeRange life;
    int64_t weight;
} Process;

static HlAnalysis *analyze_processes(const Process *processes, size_t count)
{
    HlBuilder *builder = hl_builder_new("test", NULL);
    HlMetricId metric = hl_builder_add_metric(builder, "work", HL_UNIT_COUNT, false);
    hl_builder_include_time(builder, 0);
    hl_builder_include_time(builder, 1000);
    for (const Process *each = processes; each < processes + count; each++) {
        HlProcessId id = hl_builder_add_process(builder, each->pid, each->life.start_ns);
        hl_builder_name_process(builder, id, each->name);
        hl_builder_set_parent(builder, id, each->parent_pid);
        hl_builder_end_process(builder, id, each->life.end_ns);
        HlThreadId thread = hl_builder_add_thread(builder, id, each->pid, each->life.start_ns);
        if (each->weight > 0)
            hl_builder_add_sample(builder, metric, each->life.start_ns, thread, 0, HL_NONE,
                                  each->weight);
    }
    return analyze_built(builder);
}

static const Process reused[] = {
    {"make", 1, -1, {0, 100}, 1},    {"cc", 2, 1, {10, 900}, 2},  {"as", 3, 2, {20, 30}, 4},
    {"orphan", 4, 1, {150, 160}, 0}, {"sh", 1, 2, {200, 300}, 8}, {"ls", 5, 1, {210, 220}, 16},
};

static void test_a_parent_had_the_pid_when_its_child_started(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_processes(reused, G_N_ELEMENTS(reused));
    g_autoptr(HlView) view = open_view(analysis, "processes", 1000, 400);
    set_option(view, "flat", "true");
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_cmpstr(csv, ==,
                    HEADER "ls,5,1,sh,210,220,10,1,16,16,\n"
                           "sh,1,2,cc,200,300,100,1,8,24,\n"
                           "as,3,2,cc,20,30,10,1,4,4,\n"
                           "cc,2,1,make,10,900,890,1,2,30,\n"
                           "make,1,,,0,100,100,1,1,31,\n"
                           "orphan,4,1,,150,160,10,1,0,0,\n");
}

static void test_a_row_filters_to_one_owner_of_a_pid(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_processes(reused, G_N_ELEMENTS(reused));
    g_autoptr(HlView) view = open_view(analysis, "processes", 1000, 400);
    for (int i = 0; i < 3; i++)
        press(view, i ? HL_KEY_DOWN : HL_KEY_HOME); /* make, cc, sh */
    g_assert_true(press(view, 'o'));
    g_assert_cmpint(hl_snapshot_get_total(hl_view_get_snapshot(view)), ==, 8);
}

/* All start together, so any may be any other's parent. */
static void test_random_parents_lose_no_process(void)
{
    enum {
        COUNT = 12
    };
    for (guint32 seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        Process processes[COUNT];
        for (int i = 0; i < COUNT; i++)
            processes[i] = (Process){"p", i, g_rand_int_range(dice, 0, COUNT), {0, 500}, 1 << i};
        g_autoptr(HlAnalysis) analysis = analyze_processes(processes, COUNT);
        g_autoptr(HlView) view = open_view(analysis, "processes", 1000, 400);
        g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
        g_auto(GStrv) lines = g_strsplit(g_strchomp(csv), "\n", -1);
        g_assert_cmpuint(g_strv_length(lines), ==, COUNT + 1);
        int64_t of_roots = 0;
        for (char **line = lines + 1; *line; line++) {
            g_auto(GStrv) cells = g_strsplit(*line, ",", -1);
            if (g_str_equal(cells[0], "0"))
                of_roots += g_ascii_strtoll(cells[g_strv_length(cells) - 2], NULL, 10);
        }
        g_assert_cmpint(of_roots, ==, (1 << COUNT) - 1);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/processes/parents", test_a_parent_had_the_pid_when_its_child_started);
    g_test_add_func("/processes/filter", test_a_row_filters_to_one_owner_of_a_pid);
    g_test_add_func("/processes/circles", test_random_parents_lose_no_process);
    return g_test_run();
}
