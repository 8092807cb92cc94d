/* Numbers distinct texts from 0, in the order in which they first come. It is for the inner loop of
 * an importer: a text needs no NUL after it, and no file can be made to slow the table down. It is
 * not locked. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

typedef struct HlTexts HlTexts;

HL_API HlTexts *hl_texts_new(void);
HL_API void hl_texts_free(HlTexts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlTexts, hl_texts_free)

/* The number of a text, which is copied if it is new. */
HL_API uint32_t hl_texts_add(HlTexts *texts, const char *text, size_t length);

/* HL_NONE unless it has been added. */
HL_API uint32_t hl_texts_find(const HlTexts *texts, const char *text, size_t length);

/* The copy, with a NUL after it. It lasts as long as the table. */
HL_API const char *hl_texts_get(const HlTexts *texts, uint32_t number);

G_END_DECLS
