/* The text by which an export says that the recorded command failed. It is one word, since some
 * tools take any line that ends in a space and a number for a folded stack. */
#pragma once

#include <hotloupe/builder.h>

#define FAILURE_COMMENT_PREFIX "hotloupe-exit-status="

/* NULL unless the command failed. */
static inline char *failure_comment_dup(const HlProfile *profile)
{
    int64_t status = 0;
    return hl_profile_get_exit_status(profile, &status) && status != 0
               ? g_strdup_printf(FAILURE_COMMENT_PREFIX "%" G_GINT64_FORMAT, status)
               : NULL;
}

/* Sets the exit status if the text is such a comment, and returns whether it is. */
static inline bool failure_comment_read(HlBuilder *builder, const char *text)
{
    gint64 status = 0;
    if (!g_str_has_prefix(text, FAILURE_COMMENT_PREFIX) ||
        !g_ascii_string_to_signed(text + strlen(FAILURE_COMMENT_PREFIX), 10, INT64_MIN, INT64_MAX,
                                  &status, NULL))
        return false;
    hl_builder_set_exit_status(builder, status);
    return true;
}
