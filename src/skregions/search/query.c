/* A regionset, laid out for looking up its words. */
#include "skregions/search/query.h"

skregions_query *skregions_prepare_query(const rbir_regionset *set) {
    skregions_query *query = palloc0(sizeof(skregions_query));

    query->entries = palloc(set->count * sizeof(rbir_region_entry));
    query->words = palloc(set->count * sizeof(uint32));
    query->starts = palloc((set->count + 1) * sizeof(int));
    for (int i = 0; i < set->count; i++) {
        rbir_region_entry entry = rbir_regionset_entry(set, i);
        uint32 hash = skregions_hash_word(entry.word);

        query->entries[i] = entry;
        query->filter[hash / 64] |= UINT64CONST(1) << hash % 64;
        if (i == 0 || entry.word != query->entries[i - 1].word) {
            query->words[query->word_count] = entry.word;
            query->starts[query->word_count++] = i;
        }
    }
    query->starts[query->word_count] = set->count;
    return query;
}

static int compare_words(const void *a, const void *b) {
    return (int)*(const uint32 *)a - (int)*(const uint32 *)b;
}

int skregions_find_word(const skregions_query *query, uint32 word) {
    const uint32 *found =
        bsearch(&word, query->words, query->word_count, sizeof(uint32), compare_words);

    return found ? (int)(found - query->words) : -1;
}
