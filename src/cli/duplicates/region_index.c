/*
 * An inverted file like skregions, without its pages. Nearly every step waits for memory, so each
 * loop asks early for what it will need. A posting's key counts the sets from the last, so that a
 * search of the later ones ends early.
 */
#include "cli/duplicates/region_index.h"

#include <math.h>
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
/* Of the placings that pairs propose: sizes, angles, and units of the frame. */
#define SIZES_PER_BIN 3
#define ANGLES_PER_BIN 8
#define UNITS_PER_BIN 96
#define BIN_BITS 12
/* Of two pairs with each other, by first checks that fail in a row. */
#define MOST_VAIN_COMPARISONS 200000

/* A pair, in the list of those with the same set. */
typedef struct listed_pair {
    rbir_region_pair pair;
    guint before;
} listed_pair;

typedef struct tally {
    guint count, last;
} tally;

typedef struct candidate {
    guint key;
    tally pairs;
    int consensus;
} candidate;

struct cli_region_search {
    const cli_region_index *index;
    tally *tallies; /* by key; all zero between searches */
    GArray *pairs, *met, *candidates;
    guint next_candidate;
    float scales[2 * RBIR_POSE_SIZES], directions[RBIR_POSE_ANGLES][2];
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

    *search = (cli_region_search){.index = index,
                                  .tallies = g_new0(tally, index->set_count),
                                  .pairs = g_array_new(false, false, sizeof(listed_pair)),
                                  .met = g_array_new(false, false, sizeof(guint)),
                                  .candidates = g_array_new(false, false, sizeof(candidate))};
    for (int i = 0; i < 2 * RBIR_POSE_SIZES; i++)
        search->scales[i] = exp2f((float)(i - RBIR_POSE_SIZES) / RBIR_SIZES_PER_OCTAVE);
    for (int i = 0; i < RBIR_POSE_ANGLES; i++) {
        search->directions[i][0] = (float)cos(2 * G_PI * i / RBIR_POSE_ANGLES);
        search->directions[i][1] = (float)sin(2 * G_PI * i / RBIR_POSE_ANGLES);
    }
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

/* A hash of how the pair would scale and turn the query, and of where it would put its middle. */
static guint bin_of(const cli_region_search *search, rbir_region_pair pair) {
    rbir_proposal placing =
        rbir_propose(rbir_unpack_pose(pair.a_pose), rbir_unpack_pose(pair.b_pose));
    int turn = placing.turn & (RBIR_POSE_ANGLES - 1), growth = placing.growth + RBIR_POSE_SIZES;
    int x = RBIR_POSE_UNITS / 2 - placing.a.x;
    int y = (RBIR_POSE_UNITS / 2 - placing.a.y) * (placing.mirrors ? -1 : 1);
    const float *to = search->directions[turn];
    float scale = search->scales[growth];
    int parts[] = {
        (growth + 2) / SIZES_PER_BIN,
        (turn + ANGLES_PER_BIN / 2) % RBIR_POSE_ANGLES / ANGLES_PER_BIN,
        (int)(((float)placing.b.x + scale * (to[0] * (float)x - to[1] * (float)y)) / UNITS_PER_BIN +
              1000.5F),
        (int)(((float)placing.b.y + scale * (to[1] * (float)x + to[0] * (float)y)) / UNITS_PER_BIN +
              1000.5F)};
    guint32 hash = placing.mirrors;

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash + parts[i]) * 0x9E3779B1;
    return hash >> (32 - BIN_BITS);
}

/* The most pairs that propose about the same. Any two pages of text have more pairs than a copy. */
static int consensus_of(const cli_region_search *search, tally own) {
    guint8 votes[1 << BIN_BITS] = {0};
    int most = 0;

    for (guint i = 0, at = own.last; i < own.count; i++) {
        const listed_pair *listed = &g_array_index(search->pairs, listed_pair, at);
        guint8 *bin = &votes[bin_of(search, listed->pair)];

        *bin += *bin < G_MAXUINT8;
        most = MAX(most, *bin);
        at = listed->before;
    }
    return most;
}

static bool may_match(const cli_region_search *search, tally own) {
    rbir_region_pair pairs[RBIR_MANY_REGION_PAIRS];

    if (own.count >= RBIR_MANY_REGION_PAIRS)
        return true;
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

/* Of equal ones, that with fewer pairs owes less to chance. */
static int compare_likelier_first(const void *a, const void *b) {
    const candidate *first = a, *second = b;

    return first->consensus != second->consensus
               ? second->consensus - first->consensus
               : (int)first->pairs.count - (int)second->pairs.count;
}

guint cli_search_regions(cli_region_search *search, const rbir_regionset *query, guint first) {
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
        guint key = g_array_index(search->met, guint, i);

        if (search->tallies[key].count >= RBIR_MIN_REGION_PAIRS)
            g_array_append_vals(
                search->candidates,
                &(candidate){key, search->tallies[key], consensus_of(search, search->tallies[key])},
                1);
        search->tallies[key] = (tally){0};
    }
    g_array_sort(search->candidates, compare_likelier_first);
    search->next_candidate = 0;
    return search->candidates->len;
}

bool cli_next_candidate(cli_region_search *search, guint *place) {
    for (guint compared = 0;
         compared < MOST_VAIN_COMPARISONS && search->next_candidate < search->candidates->len;) {
        candidate next = g_array_index(search->candidates, candidate, search->next_candidate++);

        *place = search->index->set_count - 1 - next.key;
        if (may_match(search, next.pairs))
            return true;
        compared += next.pairs.count * (next.pairs.count - 1) / 2;
    }
    return false;
}
