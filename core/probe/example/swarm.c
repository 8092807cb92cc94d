/* A swarm that a pool of threads moves and OpenGL draws, with the probe's overlay on top. Every
 * ninetieth frame stutters. Can you find out why?
 *
 * Usage: swarm [FRAMES] */
#define _POSIX_C_SOURCE 200809L
#include <hotloupe-probe.h>

#include <GL/glx.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    WIDTH = 900,
    HEIGHT = 500,
    N_BIRDS = 6000,
    N_WORKERS = 3,
    N_LEADERS = 12,
};

typedef struct {
    float x, y, speed_x, speed_y;
} Bird;

static Bird birds[N_BIRDS];
static int frame;
static pthread_barrier_t barrier;

/* --- The world --- */

static void steer(Bird *bird, int leader)
{
    float angle = (float)frame / 80 + (float)leader * 0.52F;
    float x = WIDTH * (0.62F + 0.25F * cosf(angle)) - bird->x;
    float y = HEIGHT * (0.55F + 0.3F * sinf(2 * angle)) - bird->y;
    float pull = 0.25F / sqrtf(x * x + y * y + 400);
    bird->speed_x = 0.998F * bird->speed_x + x * pull;
    bird->speed_y = 0.998F * bird->speed_y + y * pull;
    bird->x += bird->speed_x;
    bird->y += bird->speed_y;
}

static void *work(void *first)
{
    hlp_name_thread("worker");
    for (;;) {
        pthread_barrier_wait(&barrier);
        HLP_BEGIN("physics", "steer");
        for (Bird *bird = first; bird < (Bird *)first + N_BIRDS / N_WORKERS; bird++)
            steer(bird, (int)(bird - birds) % N_LEADERS);
        HLP_END();
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void step(void)
{
    HLP_SCOPE("physics", "step");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static int count_collisions(void)
{
    HLP_SCOPE_COLOR("physics", "collisions", 0xff7850);
    HLP_LABEL("%d birds", N_BIRDS);
    int count = 0;
    for (const Bird *a = birds; a < birds + N_BIRDS; a++) {
        for (const Bird *b = birds; b < birds + N_BIRDS; b++)
            count += a != b && fabsf(a->x - b->x) + fabsf(a->y - b->y) < 1;
    }
    return count / 2;
}

static void draw_birds(HlpGpu *gpu)
{
    HLP_SCOPE("render", "birds");
    HLP_GPU_SCOPE(gpu, NULL, "render", "birds");
    glClear(GL_COLOR_BUFFER_BIT);
    glBegin(GL_LINES);
    for (const Bird *bird = birds; bird < birds + N_BIRDS; bird++) {
        glColor3f(0.3F + (float)((bird - birds) % N_LEADERS) / 18, 0.7F, 0.9F);
        glVertex2f(bird->x, bird->y);
        glVertex2f(bird->x - bird->speed_x, bird->y - bird->speed_y);
    }
    glEnd();
}

/* --- The overlay's three callbacks --- */

static void set_color(uint32_t color)
{
    glColor4ub((GLubyte)(color >> 24), (GLubyte)(color >> 16), (GLubyte)(color >> 8),
               (GLubyte)color);
}

static void draw_box(void *font, float x, float y, float width, float height, uint32_t color)
{
    set_color(color);
    glRectf(x, y, x + width, y + height);
}

static void draw_line(void *font, float x1, float y1, float x2, float y2, uint32_t color)
{
    set_color(color);
    glBegin(GL_LINES);
    glVertex2f(x1, y1);
    glVertex2f(x2, y2);
    glEnd();
}

static void draw_text(void *font, float left, float top, const char *text, uint32_t color)
{
    set_color(color);
    const XFontStruct *letters = font;
    for (int i = 0; text[i]; i++) {
        glRasterPos2f(left + (float)(i * letters->max_bounds.width), top + (float)letters->ascent);
        glCallLists(1, GL_UNSIGNED_BYTE, text + i);
    }
}

/* --- The window --- */

static HlpFunction find_function(const char *name)
{
    return glXGetProcAddress((const GLubyte *)name);
}

static Window open_window(Display *display)
{
    XVisualInfo *visual =
        glXChooseVisual(display, DefaultScreen(display), (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    if (!visual)
        return None;
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {
        .colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, WIDTH, HEIGHT, 0, visual->depth, InputOutput,
                                  visual->visual, CWColormap, &attributes);
    XStoreName(display, window, "Swarm");
    XMapWindow(display, window);
    glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
    XFree(visual);
    glOrtho(0, WIDTH, HEIGHT, 0, -1, 1);
    glClearColor(0.11F, 0.14F, 0.2F, 1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return window;
}

static void start_swarm(void)
{
    for (int i = 0; i < N_BIRDS; i++)
        birds[i] = (Bird){(float)(i * 37 % WIDTH), (float)(i * 101 % HEIGHT), sinf((float)i),
                          cosf((float)i)};
    pthread_barrier_init(&barrier, NULL, N_WORKERS + 1);
    for (int i = 0; i < N_WORKERS; i++)
        pthread_create(&(pthread_t){0}, NULL, work, birds + i * N_BIRDS / N_WORKERS);
}

int main(int argc, char **argv)
{
    Display *display = XOpenDisplay(NULL);
    Window window = display ? open_window(display) : None;
    XFontStruct *font = window ? XLoadQueryFont(display, "fixed") : NULL;
    if (!font) {
        puts("swarm needs an X display with OpenGL.");
        return EXIT_FAILURE;
    }
    GLuint letters = glGenLists(256);
    glXUseXFont(font->fid, 0, 256, (int)letters);
    glListBase(letters);
    HlpCanvas canvas = {font, draw_box, draw_line, draw_text, font->max_bounds.width, 16, 0};
    HlpGpu *gpu = hlp_gpu_new_opengl("GPU", find_function);
    hlp_name_thread("main");
    hlp_listen();
    start_swarm();

    for (long last = argc > 1 ? strtol(argv[1], NULL, 10) : -1; frame != last;) {
        frame++;
        step();
        if (frame % 90 == 0) {
            int count = count_collisions(); /* a macro's arguments run only while capturing */
            HLP_COUNTER("close pairs", count);
        }
        draw_birds(gpu);
        HLP_BEGIN("render", "overlay");
        hlp_draw(&canvas, 10, 10, 460, 300);
        HLP_END();
        HLP_BEGIN("render", "swap");
        glXSwapBuffers(display, window);
        nanosleep(&(struct timespec){0, 5000000}, NULL);
        HLP_END();
        hlp_gpu_collect(gpu);
        HLP_FRAME();
    }
    glFinish();
    hlp_gpu_free(gpu);
    return EXIT_SUCCESS;
}
