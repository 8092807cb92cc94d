/* Weighs the lines and brackets of a listing by a walk through all stacks. */
#pragma once

#include "listing.h"

/* With `of_all`, the samples of every function count, and else those of the listing's own. What
 * was found for `before`, which may be NULL, saves the walk for other functions of a file. It
 * changes no weight and returns false if the listing's code is narrowed to some of the function's
 * samples, or if memory runs out. */
bool heat_weigh(Listing *listing, bool of_all, const Listing *before, GCancellable *cancellable);

/* The same for the listing's code in another metric. It puts each line's cost into `costs`. */
bool heat_weigh_other(const Listing *listing, const HlCode *code, bool of_all, HlCost *costs,
                      GCancellable *cancellable);
