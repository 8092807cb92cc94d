/* Everything that a plugin may use. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>
#include <hotloupe/plugin.h>
#include <hotloupe/profile.h>
#include <hotloupe/source.h>
#include <hotloupe/symbol-reader.h>
#include <hotloupe/symbols.h>
#include <hotloupe/types.h>
