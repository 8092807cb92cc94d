/* The formats of numbers that only core needs. */
#pragma once

#include <hotloupe/format.h>

/* As hl_format_share(), without the percent sign. */
HlLabel hl_format_percent(int64_t part, int64_t whole);

/* As hl_format_growth(), from the change over what was before. */
HlLabel hl_format_relative(double ratio);
