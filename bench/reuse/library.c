/* Gives bench/regions the extraction and the matching, and an inverted file in memory. */
#include <stdlib.h>
#include <string.h>

#include "regions/extract.h"
#include "regions/match.h"
#include "scheme/pdq/pdq.h"

#define WORDS (1 << RBIR_WORD_BITS)

typedef struct posting {
    uint64_t signature;
    uint32_t pose;
    int32_t row;
} posting;

typedef struct row_pairs {
    int count;
    rbir_region_pair pairs[RBIR_MANY_REGION_PAIRS];
} row_pairs;

typedef struct search_counts {
    int64_t postings, pairs, candidates;
} search_counts;

static rbir_raster raster;
static uint32_t word_starts[WORDS + 2];
static posting *postings;
static row_pairs *rows;

static void *resized(void *memory, size_t size) {
    memory = realloc(memory, size + 1);
    if (!memory)
        abort();
    return memory;
}

static void *workspace(size_t size) {
    static void *memory;
    static size_t capacity;

    if (size > capacity) {
        memory = resized(memory, size);
        capacity = size;
    }
    return memory;
}

#pragma GCC visibility push(default)

bool bench_read(const uint8_t *bytes, size_t size, rbir_region_purpose purpose) {
    rbir_reading reading = {.bytes = bytes, .size = size};

    raster.kind = RBIR_RASTER_GRAY;
    raster.choose_size =
        purpose == RBIR_REGIONS_TO_ASK ? rbir_choose_size_to_ask : rbir_choose_size_to_store;
    return rbir_read_raster(&reading, NULL, &raster) == RBIR_OK;
}

/* Works on the raster that was read last. */
int bench_extract(rbir_region_purpose purpose, uint8_t *output) {
    size_t needed = rbir_extract_workspace_bytes((rbir_raster_size){raster.width, raster.height});

    return (int)rbir_extract_regionset(raster.planes, raster.box, purpose, workspace(needed),
                                       output);
}

bool bench_match(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size,
                 rbir_shared_part *part) {
    rbir_regionset first = rbir_view_regionset(a, a_size), second = rbir_view_regionset(b, b_size);
    static void *memory;

    if (!memory)
        memory =
            memset(resized(NULL, rbir_match_workspace_bytes()), 0, rbir_match_workspace_bytes());
    return rbir_match(&first, &second, memory, part);
}

bool bench_pdq(const uint8_t *bytes, size_t size, uint8_t *hashes) {
    rbir_reading reading = {.bytes = bytes, .size = size};
    rbir_pdq pdq = {0};
    rbir_status status = rbir_read_pdq(&reading, NULL, &pdq);

    memcpy(hashes, pdq.hashes, sizeof pdq.hashes);
    return status == RBIR_OK;
}

void bench_index(const uint8_t *const *sets, const size_t *sizes, int count) {
    memset(word_starts, 0, sizeof word_starts);
    for (int row = 0; row < count; row++) {
        rbir_regionset set = rbir_view_regionset(sets[row], sizes[row]);

        for (int index = 0; index < set.count; index++)
            word_starts[rbir_regionset_word(&set, index) + 2]++;
    }
    for (int word = 2; word < WORDS + 2; word++)
        word_starts[word] += word_starts[word - 1];
    postings = resized(postings, word_starts[WORDS + 1] * sizeof *postings);
    rows = resized(rows, count * sizeof *rows);
    for (int row = 0; row < count; row++) {
        rbir_regionset set = rbir_view_regionset(sets[row], sizes[row]);

        rows[row].count = 0;
        for (int index = 0; index < set.count; index++) {
            rbir_region_entry entry = rbir_regionset_entry(&set, index);

            postings[word_starts[entry.word + 1]++] = (posting){entry.signature, entry.pose, row};
        }
    }
}

/* Lists the rows that pass the first check. The list has room for all rows. */
int bench_search(const uint8_t *bytes, size_t size, int32_t *found, search_counts *counts) {
    rbir_regionset query = rbir_view_regionset(bytes, size);
    int touched = 0, passed = 0;

    for (int index = 0; index < query.count; index++) {
        rbir_region_entry entry = rbir_regionset_entry(&query, index);
        const posting *end = postings + word_starts[entry.word + 1];

        for (const posting *other = postings + word_starts[entry.word]; other < end; other++) {
            int distance = rbir_signature_distance(entry.signature, other->signature);
            row_pairs *row = &rows[other->row];

            counts->postings++;
            if (distance > RBIR_AGREEING_BITS)
                continue;
            counts->pairs++;
            if (row->count == 0)
                found[touched++] = other->row;
            if (row->count < RBIR_MANY_REGION_PAIRS)
                row->pairs[row->count++] = (rbir_region_pair){entry.pose, other->pose, distance};
        }
    }
    for (int index = 0; index < touched; index++) {
        row_pairs *row = &rows[found[index]];

        if (rbir_pairs_may_match(row->pairs, row->count))
            found[passed++] = found[index];
        row->count = 0;
    }
    counts->candidates += passed;
    return passed;
}

#pragma GCC visibility pop
