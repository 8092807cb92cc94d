/* A program to record. It writes its id to the file "pid", and prints its arguments in brackets.
 *
 * With the arguments "exit STATUS" it works for a moment, naps and ends. Otherwise it is busy in
 * early() until there is a file "go", and then in late() for ever. Each round of either makes the
 * file of that name a byte longer. With "launch" it starts a copy that is busy, and ends. */
#include <glib.h>
#include <glib/gstdio.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

enum {
    ROUNDS_BEFORE_EXIT = 10,
    NAP_US = 50000,
};

/* A round is 10 ms of CPU time. */
NOT_INLINED static void spin(const char *name)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 100;) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
    FILE *rounds = g_fopen(name, "ab");
    if (rounds) {
        fputc('.', rounds);
        fclose(rounds);
    }
}

NOT_INLINED static void early(void)
{
    spin("early");
}

NOT_INLINED static void late(void)
{
    spin("late");
}

NOT_INLINED static void nap(void)
{
    g_usleep(NAP_US);
}

int main(int argc, char **argv)
{
#ifdef G_OS_WIN32
    argv = g_win32_get_command_line();
#else
    /* A gap of random size lies below the arguments and the environment. perf stops copying a stack
     * at a page that was never touched, so the gap is read. */
    for (const volatile char *byte = (const char *)argv; (uintptr_t)byte < (uintptr_t)argv[0];
         byte++)
        (void)*byte;
#endif
    if (argc > 1 && g_str_equal(argv[1], "launch"))
        return !g_spawn_async(NULL, (char *[]){argv[0], NULL}, NULL,
                              G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                                  G_SPAWN_CHILD_INHERITS_STDIN,
                              NULL, NULL, &(GPid){0}, NULL);
    g_autofree char *pid = g_strdup_printf("%d", (int)getpid());
    g_file_set_contents_full("pid", pid, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL);
    for (int i = 1; i < argc; i++)
        printf("[%s]", argv[i]);
    fflush(stdout);
    if (argc > 2 && g_str_equal(argv[1], "exit")) {
        for (int i = 0; i < ROUNDS_BEFORE_EXIT; i++)
            early();
        nap();
        return (int)g_ascii_strtoll(argv[2], NULL, 10);
    }
    while (!g_file_test("go", G_FILE_TEST_EXISTS))
        early();
    for (;;)
        late();
}
