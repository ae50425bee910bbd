/*
 * An inverted file like skregions, without its pages. Nearly every step waits for memory, so each
 * loop asks early for what it will need. A posting's key counts the sets from the last, so that a
 * search of the later ones ends early.
 */
#include "cli/duplicates/region_index.h"

#include <sys/mman.h>

#include "cli/base/report.h"
#include "regions/pairs.h"

#define WORDS (1 << RBIR_WORD_BITS)
#define STARTS_BYTES ((WORDS + 2) * sizeof(guint32))
#define AHEAD 8
#define POSTINGS_PER_LINE 4
/* The CPU fetches the rest of a longer list by itself. */
#define MOST_PREFETCHED 64
#define POSTINGS_AT_ONCE 1024

/* A pair, in the list of those with the same set. */
typedef struct listed_pair {
    rbir_region_pair pair;
    guint before;
} listed_pair;

typedef struct tally {
    guint count, last;
} tally;

struct cli_region_search {
    const cli_region_index *index;
    tally *tallies; /* by key; all zero between searches */
    GArray *pairs, *met, *candidates;
};

/* Zeroed. With small pages, translating the addresses would take longer than the work. */
static void *map_memory(size_t bytes) {
    void *memory =
        mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        cli_fail(CLI_FAILED, "out of memory");
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void add_postings(const rbir_regionset *set, guint key, guint32 *ends,
                         rbir_posting *postings) {
    for (int i = 0; i < set->count; i++) {
        rbir_region_entry entry = rbir_regionset_entry(set, i);

        if (i + AHEAD < set->count)
            __builtin_prefetch(&ends[rbir_regionset_word(set, i + AHEAD)]);
        postings[ends[entry.word]++] = (rbir_posting){key, entry.pose, entry.signature};
    }
}

cli_region_index cli_index_regions(const rbir_regionset *sets, guint count) {
    guint32 *starts = map_memory(STARTS_BYTES);

    /* Each word's count lies two places on, so its start comes to lie one on, and its end there. */
    for (guint place = 0; place < count; place++)
        for (int i = 0; i < sets[place].count; i++)
            starts[rbir_regionset_word(&sets[place], i) + 2]++;
    for (guint word = 2; word < WORDS + 2; word++)
        starts[word] += starts[word - 1];

    rbir_posting *postings = map_memory(starts[WORDS + 1] * sizeof(rbir_posting));

    for (guint key = 0; key < count; key++)
        add_postings(&sets[count - 1 - key], key, starts + 1, postings);
    return (cli_region_index){count, starts, postings};
}

void cli_clear_region_index(cli_region_index *index) {
    munmap(index->postings, MAX(index->starts[WORDS] * sizeof(rbir_posting), 1));
    munmap(index->starts, STARTS_BYTES);
}

cli_region_search *cli_new_region_search(const cli_region_index *index) {
    cli_region_search *search = g_new(cli_region_search, 1);

    *search = (cli_region_search){
        index, g_new0(tally, index->set_count), g_array_new(false, false, sizeof(listed_pair)),
        g_array_new(false, false, sizeof(guint)), g_array_new(false, false, sizeof(guint))};
    return search;
}

void cli_free_region_search(cli_region_search *search) {
    g_free(search->tallies);
    g_array_unref(search->pairs);
    g_array_unref(search->met);
    g_array_unref(search->candidates);
    g_free(search);
}

static void add_pair(cli_region_search *search, rbir_region_entry entry,
                     const rbir_posting *posting) {
    tally *own = &search->tallies[posting->key];
    listed_pair listed = {
        {entry.pose, posting->pose, rbir_signature_distance(entry.signature, posting->signature)},
        own->last};

    if (own->count == RBIR_MANY_REGION_PAIRS)
        return;
    if (own->count++ == 0)
        g_array_append_val(search->met, posting->key);
    own->last = search->pairs->len;
    g_array_append_val(search->pairs, listed);
}

static void look_up(cli_region_search *search, rbir_region_entry entry, guint last_key) {
    const cli_region_index *index = search->index;
    guint32 end = index->starts[entry.word + 1];

    for (guint32 start = index->starts[entry.word]; start < end; start += POSTINGS_AT_ONCE) {
        uint16_t places[POSTINGS_AT_ONCE];
        int count = RBIR_KERNEL(rbir_find_agreeing)(
            index->postings + start, (int)MIN(end - start, POSTINGS_AT_ONCE),
            &(rbir_posting_search){0, last_key, &entry, 1}, places);

        for (int i = 0; i < count; i++)
            add_pair(search, entry, &index->postings[start + places[i]]);
    }
}

static bool may_match(const cli_region_search *search, tally own) {
    rbir_region_pair pairs[RBIR_MANY_REGION_PAIRS];

    if (own.count < RBIR_MIN_REGION_PAIRS)
        return false;
    for (guint i = 0, at = own.last; i < own.count; i++) {
        const listed_pair *listed = &g_array_index(search->pairs, listed_pair, at);

        pairs[i] = listed->pair;
        at = listed->before;
    }
    return rbir_pairs_may_match(pairs, (int)own.count);
}

static void prefetch_postings(const cli_region_index *index, guint32 word, guint last_key) {
    guint32 start = index->starts[word];
    float likely =
        (float)(index->starts[word + 1] - start) * (float)last_key / (float)index->set_count;

    for (int i = 0; i < MIN((int)likely, MOST_PREFETCHED) + POSTINGS_PER_LINE;
         i += POSTINGS_PER_LINE)
        __builtin_prefetch((const char *)&index->postings[start] + i * sizeof(rbir_posting));
}

const GArray *cli_search_regions(cli_region_search *search, const rbir_regionset *query,
                                 guint first) {
    const cli_region_index *index = search->index;
    guint last_key = index->set_count - 1 - first;

    g_array_set_size(search->pairs, 0);
    g_array_set_size(search->met, 0);
    g_array_set_size(search->candidates, 0);
    for (int i = -2 * AHEAD; i < query->count && first < index->set_count; i++) {
        if (i + 2 * AHEAD < query->count)
            __builtin_prefetch(&index->starts[rbir_regionset_word(query, i + 2 * AHEAD)]);
        if (i + AHEAD >= 0 && i + AHEAD < query->count)
            prefetch_postings(index, rbir_regionset_word(query, i + AHEAD), last_key);
        if (i >= 0)
            look_up(search, rbir_regionset_entry(query, i), last_key);
    }
    for (guint i = 0; i < search->met->len; i++) {
        guint key = g_array_index(search->met, guint, i), place = index->set_count - 1 - key;

        if (may_match(search, search->tallies[key]))
            g_array_append_val(search->candidates, place);
        search->tallies[key] = (tally){0};
    }
    return search->candidates;
}
