/* A regionset, laid out for looking up its words. */
#ifndef RBIR_SKREGIONS_QUERY_H
#define RBIR_SKREGIONS_QUERY_H

#include "postgres.h"

#include "regions/regionset.h"

#define SKREGIONS_FILTER_BITS 18

typedef struct skregions_query {
    rbir_region_entry *entries;
    int word_count;
    uint32 *words; /* each once, rising */
    int *starts;   /* of each word's entries, and the end of the last's */
    /* A bit for each word's hash. It turns away 99 in 100 other words. */
    uint64 filter[(1 << SKREGIONS_FILTER_BITS) / 64];
} skregions_query;

skregions_query *skregions_prepare_query(const rbir_regionset *set);

static inline uint32 skregions_hash_word(uint32 word) {
    return word * 0x9E3779B1U >> (32 - SKREGIONS_FILTER_BITS);
}

static inline bool skregions_may_have_word(const skregions_query *query, uint32 word) {
    uint32 hash = skregions_hash_word(word);

    return query->filter[hash / 64] >> hash % 64 & 1;
}

/* The word's place among the words, or -1. */
int skregions_find_word(const skregions_query *query, uint32 word);

#endif
