/* The terminal during a recording: Ctrl+C, a key, and one line of status. */
#pragma once

#include <stdbool.h>

/* From now on Ctrl+C and its kin no longer end the process, but are counted. */
void terminal_catch_interrupts(void);
bool terminal_take_interrupt(void);

/* Whether one of them was not Ctrl+C, but told the process to end. */
bool terminal_is_told_to_end(void);

/* Whether a key was pressed or standard input has ended. It does not wait. */
bool terminal_take_key(void);

/* Does nothing, and returns false, if standard error is no terminal. With `is_shared`, another
 * program writes there too. */
bool terminal_show_status(const char *text, bool is_shared);
void terminal_restore(void);
