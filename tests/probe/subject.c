/* A program with the probe in it: subject CASE [ARGUMENT…]. test-probe.py says what each is for. */
#define _GNU_SOURCE
#include <hotloupe-probe.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef _WIN32
#include <windows.h>
typedef HANDLE Thread;
#define THREAD_FUNCTION(name) static DWORD WINAPI name(void *data)
#define START(thread, function, data) ((thread) = CreateThread(NULL, 0, function, data, 0, NULL))
#define OWN_ID ((int)GetCurrentProcessId())
#define JOIN(thread) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
typedef pthread_t Thread;
#define THREAD_FUNCTION(name) static void *name(void *data)
#define START(thread, function, data) pthread_create(&(thread), NULL, function, data)
#define OWN_ID getpid()
#define JOIN(thread) pthread_join(thread, NULL)
#endif

static double now_ms(void)
{
#ifdef _WIN32
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return 1e3 * (double)count.QuadPart / (double)rate.QuadPart;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + (double)now.tv_nsec / 1e6;
#endif
}

static void nap(int ms)
{
#ifdef _WIN32
    Sleep((DWORD)ms);
#else
    usleep(1000 * (unsigned)ms);
#endif
}

#define DEFINE_SPIN(name, step)                                                                    \
    __attribute__((noinline)) static void name(double ms)                                          \
    {                                                                                              \
        for (double end = now_ms() + ms; now_ms() < end;)                                          \
            for (volatile int i = 0; i < 20000; i += step)                                         \
                ;                                                                                  \
    }
DEFINE_SPIN(usual_work, 1)
DEFINE_SPIN(rare_work, 2)

THREAD_FUNCTION(end_loading)
{
    hlp_name_thread("loader");
    hlp_span_end(*(HlpSpan *)data);
    return 0;
}

/* For each frame it prints the times just outside and just inside its scope `step`. */
static void play(int n_frames)
{
    HlpSpan loading = hlp_span_begin(hlp_name("world", "load", 0));
    hlp_name_thread("game <b>");
    for (int frame = 1; n_frames == 0 || frame <= n_frames; frame++) {
        double times[4] = {now_ms()};
        {
            HLP_SCOPE("physics", "step");
            times[1] = now_ms();
            HLP_LABEL("level %d", frame);
            HLP_BEGIN_COLOR("physics", "solve", 0x102030);
            usual_work(2);
            HLP_END();
            hlp_enable_group("sound", frame % 2);
            HLP_SCOPE("sound", "mix");
            times[2] = now_ms();
        }
        times[3] = now_ms();
        if (frame == 12) {
            HLP_SCOPE("world", "stutter");
            rare_work(300);
        }
        if (frame == 3) {
            Thread thread;
            START(thread, end_loading, &loading);
            JOIN(thread);
        }
        HLP_COUNTER("enemies", frame - 2.5);
        HLP_END();
        HLP_FRAME();
        if (n_frames)
            printf("%f %f %f %f\n", times[0], times[1], times[2], times[3]);
    }
}

/* It opens and closes scopes at random, and prints the same as brackets. */
static void nest(unsigned seed)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    int depth = 0;
    for (int i = 0; i < 3000 || depth > 0; i++) {
        seed = seed * 1103515245 + 12345;
        if (i < 3000 && depth < 20 && seed >> 16 & 1) {
            hlp_begin(hlp_name("", names[seed >> 20 & 3], 0));
            printf("%s", names[seed >> 20 & 3]);
            depth++;
        } else {
            hlp_end();
            printf("%s", depth > 0 ? ")" : "");
            depth -= depth > 0;
        }
        if (i % 500 == 0)
            nap(5);
        for (double start = now_ms();
             now_ms() < start + 0.0002;) /* so that no two times are equal */
            ;
    }
}

THREAD_FUNCTION(do_job)
{
    for (int i = 0; i < *(int *)data; i++) {
        HLP_SCOPE("jobs", "job");
        HLP_SCOPE("jobs", "part");
    }
    return 0;
}

static void run_jobs(int n_rounds, int n_each)
{
    for (int round = 0; round < n_rounds; round++) {
        Thread threads[4];
        for (int i = 0; i < 4; i++)
            START(threads[i], do_job, &n_each);
        HLP_FRAME();
        for (int i = 0; i < 4; i++)
            JOIN(threads[i]);
    }
    printf("%.0f\n", (double)hlp_count_dropped());
}

static void print_text(void *data, float left, float top, const char *text, uint32_t color)
{
    if (*(bool *)data)
        printf("%.0f %s\n", top, text);
}

static void check_box(void *data, float x, float y, float width, float height, uint32_t color)
{
    if (!(x >= 10 && y >= 20 && width >= 0 && height >= 0 && x + width <= 611 && y + height <= 421))
        abort();
}

static void draw(bool prints)
{
    hlp_draw(&(HlpCanvas){&prints, check_box, NULL, print_text, 6, 10, 0}, 10, 20, 600, 400);
}

static void show_overlay(void)
{
    for (int frame = 0; frame < 40; frame++) {
        draw(false);
        for (int i = 0; i < 3; i++) {
            HLP_SCOPE("physics", "thrice");
            usual_work(1);
        }
        HLP_BEGIN("physics", "tree");
        for (int i = 0; i < 4; i++) {
            HLP_SCOPE("physics", "tree");
            HLP_SCOPE("physics", "tree");
            usual_work(1);
        }
        HLP_END();
        HLP_COUNTER("seven", 7);
        HLP_FRAME();
    }
    nap(300);
    draw(true);
}

/* Everything at once, for ThreadSanitizer. */
THREAD_FUNCTION(toggle)
{
    for (int i = 0; i < 10; i++) {
        hlp_start("toggled.hlprobe");
        hlp_keep_frames(4, 0.001, "slow");
        hlp_listen();
        hlp_enable_group("jobs", i % 3);
        draw(false);
        hlp_write_frames("asked.hlprobe");
        nap(8);
        hlp_stop();
    }
    return 0;
}

/* A GPU whose clock is a day ahead, and which finishes each scope two frames late. */
static int fake_frame;
static struct {
    int frame;
    uint64_t ns;
} fake_queries[HLP_GPU_QUERIES];

static bool fake_now(void *data, uint64_t *ns)
{
    *ns = (uint64_t)(now_ms() * 1e6 + 86400e9);
    return true;
}

static void fake_stamp(void *data, void *commands, uint32_t query)
{
    fake_now(data, &fake_queries[query].ns);
    fake_queries[query].frame = fake_frame;
}

static bool fake_read(void *data, uint32_t first, uint64_t ns[2])
{
    ns[0] = fake_queries[first].ns;
    ns[1] = fake_queries[first + 1].ns;
    return fake_frame >= fake_queries[first].frame + 2;
}

static void use_fake_gpu(bool tells_time)
{
    HlpGpu *gpu = hlp_gpu_new(
        "fake", &(HlpGpuBackend){NULL, fake_stamp, fake_read, tells_time ? fake_now : NULL, NULL});
    for (; fake_frame < 22; fake_frame++) {
        if (fake_frame < 20) {
            HLP_SCOPE("render", "submit");
            usual_work(1);
            HLP_GPU_SCOPE(gpu, NULL, "render", "pass");
            usual_work(2);
        }
        hlp_gpu_collect(gpu);
    }
    hlp_gpu_free(gpu);
}

#ifndef _WIN32
static int fork_child(void)
{
    HLP_SCOPE("family", "parent");
    pid_t child = fork();
    if (child == 0) {
        {
            HLP_SCOPE("family", "unasked");
        }
        hlp_start(getenv("HOTLOUPE_PROBE_OUTPUT"));
        HLP_SCOPE("family", "child");
        return 0;
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status != 0;
}

/* Its thread ends after the library has gone. */
THREAD_FUNCTION(use_library)
{
    void *library = dlopen(data, RTLD_NOW);
    void (*function)(void) = NULL;
    *(void **)&function = dlsym(library, "run");
    function();
    dlclose(library);
    return 0;
}
#endif

int main(int argc, char **argv)
{
    const char *name = argv[1];
    int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
    Thread thread;
    if (strcmp(name, "keep") == 0)
        hlp_keep_frames(5, 250, "slow");
    if (strcmp(name, "serve") == 0) {
        printf("%d\n", argc > 2 ? hlp_listen_on_port(0, argv[2]) : hlp_listen() * OWN_ID);
        (void)fflush(stdout);
        play(0);
    }
    if (strstr("play keep crash", name))
        play(number);
    if (strcmp(name, "keep") == 0)
        return !hlp_write_frames("last.hlprobe");
    if (strcmp(name, "crash") == 0) {
        nap(500);
        _Exit(3);
    }
    if (strcmp(name, "nest") == 0)
        nest((unsigned)number);
    if (strcmp(name, "jobs") == 0)
        run_jobs(number, (int)strtol(argv[3], NULL, 10));
    if (strcmp(name, "overlay") == 0)
        show_overlay();
    if (strcmp(name, "gpu") == 0)
        use_fake_gpu(number);
    if (strcmp(name, "toggle") == 0) {
        START(thread, toggle, NULL);
        run_jobs(60, 200);
        play(4);
        JOIN(thread);
    }
#ifndef _WIN32
    if (strcmp(name, "fork") == 0)
        return fork_child();
    for (int i = 0; strcmp(name, "unload") == 0 && i < 2; i++) {
        START(thread, use_library, argv[2]);
        JOIN(thread);
    }
#endif
    return 0;
}
