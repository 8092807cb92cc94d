/* The view of events. */
#include "driver.h"

static const char *const paths[] = {"C:\\Tea Cup.dll", "C:\\größe.txt", "=1+1"};

typedef struct {
    int thread;
    int path; /* or -1 for an event that nobody can decode */
    int8_t size;
} Planted;

static HlAnalysis *analyze_planted(const Planted *events, int count)
{
    static const HlLoadOptions options = {.depth = HL_READ_EVENTS};
    HlBuilder *builder = hl_builder_new("test", NULL);
    hl_builder_set_load(builder, test_registry(), &options);
    hl_builder_offer_events(builder);
    for (int i = 0; i < 2; i++) {
        HlProcessId process = hl_builder_add_process(builder, 7 + i, HL_TIME_MIN);
        hl_builder_name_process(builder, process, i ? "db" : "shop");
        hl_builder_add_thread(builder, process, 70 + i, HL_TIME_MIN);
    }
    HlEventFormId unknown = hl_builder_add_event_form(
        builder, &(HlEventForm){sizeof(HlEventForm), "Other", "EventID(4)"});
    HlEventFormId known = hl_builder_add_event_form(
        builder, &(HlEventForm){sizeof(HlEventForm), "Files", "Read", "Size:i8 name:str"});
    for (int i = 0; i < count; i++) {
        char bytes[32] = {events[i].size};
        bool is_known = events[i].path >= 0;
        g_strlcpy(bytes + 1, is_known ? paths[events[i].path] : "", sizeof bytes - 1);
        hl_builder_add_event(builder,
                             &(HlLoggedEvent){sizeof(HlLoggedEvent), is_known ? known : unknown, i,
                                              0, HL_NONE, events[i].thread, HL_NONE, 0,
                                              hl_cursor(bytes, is_known ? sizeof bytes : 1)});
    }
    return analyze_built(builder);
}

static void assert_csv(HlView *view, const char *expected)
{
    g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
    g_assert_cmpstr(csv, ==, expected);
}

static void test_tables(void)
{
    static const Planted events[] = {{0, 0, 9}, {1, -1, 16}, {1, 1, -3}, {0, 2, 10}};
    g_autoptr(HlAnalysis) analysis = analyze_planted(events, G_N_ELEMENTS(events));
    g_autoptr(HlView) view = open_view(analysis, "events", 1000, 400);
    g_autofree char *json = print_table(view, HL_FORMAT_JSON);
    g_assert_nonnull(strstr(json, "\"fields\": {\"Size\": -3, \"name\": \"C:\\\\größe.txt\"}"));
    g_assert_nonnull(strstr(json, "\"fields\": {\"bytes\": \"10\"}"));

    set_option(view, "summary", "true");
    assert_csv(view, "provider,name,count\nFiles,Read,3\nOther,EventID(4),1\n");
    press(view, HL_KEY_HOME);
    press(view, HL_KEY_RETURN);
    assert_csv(view, "time,duration,provider,name,process,pid,tid,fields,Size,field:name\n"
                     "0,,Files,Read,shop,7,70,Size: 9 · name: C:\\Tea Cup.dll,9,C:\\Tea Cup.dll\n"
                     "2,,Files,Read,db,8,71,Size: -3 · name: C:\\größe.txt,-3,C:\\größe.txt\n"
                     "3,,Files,Read,shop,7,70,Size: 10 · name: =1+1,10,'=1+1\n");
    press(view, HL_KEY_END);
    g_assert_cmpuint(hl_analysis_get_selected_event(analysis), ==, 3);
    set_option(view, "where", "Weight>1");
    g_assert_cmpstr(hl_view_get_status(view), ==, "0 events");
}

static bool is_found(const Planted *event, int question)
{
    bool answers[] = {
        event->path == 1,
        event->thread == 1,
        event->path >= 0 && event->size >= -5 && event->size < 40,
        event->path == 0 && event->size != 7,
        event->path > 0 && event->thread == 0,
    };
    return answers[question];
}

/* With enough events for several blocks of work. */
static void test_random_searches(void)
{
    static const char *const questions[][2] = {{"GRÖ", ""},
                                               {"71", "Size<71"},
                                               {"", "Size>=-5 Size<0x28"},
                                               {"files/read", "name~\"tea cup\" Size!=7"},
                                               {"shop", "name!~.DLL"}};
    enum {
        COUNT = 70000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree Planted *events = g_new(Planted, COUNT);
    for (int i = 0; i < COUNT; i++)
        events[i] = (Planted){g_rand_int_range(random, 0, 2), g_rand_int_range(random, -1, 3),
                              (int8_t)g_rand_int_range(random, -60, 60)};
    g_autoptr(HlAnalysis) analysis = analyze_planted(events, COUNT);
    g_autoptr(HlView) view = open_view(analysis, "events", 1000, 400);
    keep_time(view, 100, COUNT - 100);
    for (int question = 0; question < (int)G_N_ELEMENTS(questions); question++) {
        set_option(view, "match", questions[question][0]);
        set_option(view, "where", questions[question][1]);
        g_autofree char *csv = print_table(view, HL_FORMAT_CSV);
        g_auto(GStrv) lines = g_strsplit(csv, "\n", -1);
        size_t row = 1;
        for (int i = 100; i < COUNT - 100; i++) {
            if (events[i].path >= 0 && is_found(&events[i], question))
                g_assert_cmpint(g_ascii_strtoll(lines[row++], NULL, 10), ==, i);
        }
        g_assert_cmpuint(row, >, 1000);
        g_assert_cmpstr(lines[row], ==, "");
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/event-list/tables", test_tables);
    g_test_add_func("/event-list/random-searches", test_random_searches);
    return g_test_run();
}
