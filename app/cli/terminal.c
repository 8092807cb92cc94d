/* See terminal.h. */
#define _GNU_SOURCE
#include "terminal.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>

#ifdef G_OS_WIN32
#include <conio.h>
#include <io.h>
#include <windows.h>
#else
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>
#endif

static int is_interrupted;
static int is_told_to_end;
static int plain_width;  /* of a status on the cursor's line */
static int reserved_row; /* for one below the lines that scroll, or 0 */

bool terminal_take_interrupt(void)
{
    return g_atomic_int_exchange(&is_interrupted, 0);
}

bool terminal_is_told_to_end(void)
{
    return g_atomic_int_get(&is_told_to_end);
}

#ifdef G_OS_WIN32

static BOOL WINAPI on_interrupt(DWORD event)
{
    if (event != CTRL_C_EVENT)
        g_atomic_int_set(&is_told_to_end, 1);
    g_atomic_int_set(&is_interrupted, 1);
    if (event ==
        CTRL_CLOSE_EVENT) /* after which Windows ends the process as soon as this returns */
        Sleep(INFINITE);
    return TRUE;
}

void terminal_catch_interrupts(void)
{
    SetConsoleCtrlHandler(on_interrupt, TRUE);
}

static DWORD WINAPI await_byte(void *input)
{
    char byte;
    DWORD count = 0;
    return ReadFile(input, &byte, 1, &count, NULL);
}

/* Of a pipe or a file, only a read tells whether a read would wait. */
bool terminal_take_key(void)
{
    static HANDLE reader;
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode = 0;
    if (!reader && GetConsoleMode(input, &mode))
        return _kbhit() && _getwch() != WEOF;
    if (!reader)
        reader = CreateThread(NULL, 0, await_byte, input, 0, NULL);
    return WaitForSingleObject(reader, 0) != WAIT_TIMEOUT;
}

static void release_keys(void)
{
}

/* Not every console of Windows can keep a row from scrolling. */
static void measure(int *rows, int *columns)
{
    CONSOLE_SCREEN_BUFFER_INFO console;
    if (GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &console))
        *columns = console.dwSize.X;
}

#else

static struct termios earlier_modes;
static bool holds_keys;

static void on_interrupt(int number)
{
    if (number != SIGINT)
        g_atomic_int_set(&is_told_to_end, 1);
    g_atomic_int_set(&is_interrupted, 1);
}

void terminal_catch_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction earlier;
        sigaction(numbers[i], NULL, &earlier);
        if (numbers[i] != SIGHUP || earlier.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &action, NULL);
    }
}

static void release_keys(void)
{
    if (holds_keys)
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &earlier_modes);
    holds_keys = false;
}

bool terminal_take_key(void)
{
    if (!holds_keys && tcgetattr(STDIN_FILENO, &earlier_modes) == 0) {
        struct termios modes = earlier_modes;
        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_cc[VMIN] = 1;
        holds_keys = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    }
    bool has_key = poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0) > 0;
    if (has_key)
        release_keys(); /* which discards it */
    return has_key;
}

static void measure(int *rows, int *columns)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    *rows = g_strcmp0(g_getenv("TERM"), "dumb") == 0 ? 0 : size.ws_row;
    *columns = size.ws_col ? size.ws_col : 80;
}

#endif

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

bool terminal_show_status(const char *text, bool is_shared)
{
    int rows = 0;
    int columns = 0;
    measure(&rows, &columns);
    if (columns == 0)
        return false;
    int width = (int)MIN(g_utf8_strlen(text, -1), columns - 1);
    g_autofree char *line = g_utf8_substring(text, 0, width);
    if (is_shared && rows > 2) {
        /* Down and up again makes room, if the cursor is in the last row. */
        if (rows != reserved_row)
            fprintf(stderr, "\033D\033M" SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR, rows - 1);
        reserved_row = rows;
        fprintf(stderr, SAVE_CURSOR "\033[%d;1H\033[0;7m%s\033[0m\033[K" RESTORE_CURSOR, rows,
                line);
    } else {
        fprintf(stderr, "\r%s%*s\r", line, MAX(plain_width - width, 0), "");
        plain_width = width;
    }
    fflush(stderr);
    return true;
}

void terminal_restore(void)
{
    release_keys();
    if (reserved_row)
        fprintf(stderr, SAVE_CURSOR "\033[r\033[%d;1H\033[K" RESTORE_CURSOR, reserved_row);
    if (plain_width)
        fprintf(stderr, "\r%*s\r", plain_width, "");
    fflush(stderr);
}
