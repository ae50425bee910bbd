/* A posting in memory: one entry of one row's regionset. */
#ifndef RBIR_SKREGIONS_POSTING_H
#define RBIR_SKREGIONS_POSTING_H

#include "skregions/storage/format.h"

/* Packed, since a build sorts and spills these by the million. */
typedef struct __attribute__((packed, aligned(4))) skregions_posting {
    uint32 word;
    uint32 row;
    uint32 pose;
    uint64 signature;
} skregions_posting;

static inline skregions_posting skregions_posting_of(rbir_region_entry entry, uint32 row) {
    return (skregions_posting){entry.word, row, entry.pose, entry.signature};
}

static inline uint32 skregions_row_of(const skregions_posting_page *page, uint32 key) {
    return key & ((1U << page->row_bits) - 1);
}

static inline skregions_posting skregions_posting_at(const skregions_posting_page *page, int at) {
    const rbir_posting *stored = &page->postings[at];

    return (skregions_posting){page->first_word + (stored->key >> page->row_bits),
                               skregions_row_of(page, stored->key), stored->pose,
                               stored->signature};
}

/* The key of row 0 under a word. It may need more than 32 bits, and then is not on the page. */
static inline uint64 skregions_first_key(const skregions_posting_page *page, uint32 word) {
    return (uint64)(word - page->first_word) << page->row_bits;
}

#endif
