/* Scans postings: the entries of many sets in order of their words, as an index keeps them. */
#ifndef RBIR_REGIONS_POSTINGS_H
#define RBIR_REGIONS_POSTINGS_H

#include "base/vector.h"
#include "regions/regionset.h"

typedef struct rbir_posting {
    uint32_t key;
    uint32_t pose;
    uint64_t signature;
} rbir_posting;

/* The postings of one word, and the entries that a query has for it. */
typedef struct rbir_posting_search {
    uint32_t first_key, last_key;
    const rbir_region_entry *entries;
    int entry_count;
} rbir_posting_search;

/*
 * Lists the places of the word's postings that agree with any of the entries, and returns their
 * number. Keys must rise. The list needs room for all the postings.
 */
RBIR_DECLARE_KERNEL(int, rbir_find_agreeing, const rbir_posting *postings, int count,
                    const rbir_posting_search *search, uint16_t *places);

#endif
