/* The bytes of a live source. A thread of its own takes them as they come, so that the recorder
 * never waits while the importer is busy, and they are kept until the importer has passed them. */
#pragma once

#include <hotloupe-host/live.h>

typedef struct HlLiveFeed HlLiveFeed;

HlLiveFeed *hl_live_feed_new(HlLiveRead read, void *data);
void hl_live_feed_free(HlLiveFeed *self);

/* Nobody will read any more, so what comes is thrown away. */
void hl_live_feed_discard(HlLiveFeed *self);

/* Ends the data where it is, and returns once `read` is no longer called. */
void hl_live_feed_close(HlLiveFeed *self);

/* These serve the functions of source.h. */
bool hl_live_feed_wait(HlLiveFeed *self, uint64_t size, int64_t timeout_us);
uint64_t hl_live_feed_measure(HlLiveFeed *self);
int64_t hl_live_feed_read(HlLiveFeed *self, uint64_t offset, void *buffer, size_t size,
                          GError **error);

/* The bytes that have come and have not been read. */
uint64_t hl_live_feed_measure_backlog(HlLiveFeed *self);
