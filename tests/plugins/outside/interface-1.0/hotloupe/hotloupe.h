/* Everything that a plugin may use. */
#pragma once

#include <hotloupe/analysis.h>
#include <hotloupe/binary.h>
#include <hotloupe/builder.h>
#include <hotloupe/bundle.h>
#include <hotloupe/canvas.h>
#include <hotloupe/code.h>
#include <hotloupe/compare.h>
#include <hotloupe/cursor.h>
#include <hotloupe/format.h>
#include <hotloupe/json.h>
#include <hotloupe/lanes.h>
#include <hotloupe/plugin.h>
#include <hotloupe/profile.h>
#include <hotloupe/sheet.h>
#include <hotloupe/snapshot.h>
#include <hotloupe/source-file.h>
#include <hotloupe/source.h>
#include <hotloupe/symbol-reader.h>
#include <hotloupe/symbols.h>
#include <hotloupe/table.h>
#include <hotloupe/time-axis.h>
#include <hotloupe/types.h>
#include <hotloupe/view.h>
