/*
 * Reads each input as one set of regions, and as two, cut where its first two bytes say. Checked
 * sets must match as match.h promises, and any others must at least be safe to match.
 */
#include <assert.h>

#include "../unit/regionsets.h"

/* Mutation alone would seldom make sets that match, so one input in this many is made anew. */
#define FRESH_ONE_IN 200
#define FRESH_ENTRIES 60

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static bool is_checked(const uint8_t *bytes, size_t size) {
    const char *fault = rbir_regionset_fault(bytes, size);

    assert(!fault || fault[strlen(fault) - 1] == '.');
    return !fault;
}

static void match(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size) {
    static void *workspace;
    bool a_is_checked = is_checked(a, a_size), b_is_checked = is_checked(b, b_size);

    if (a_size < RBIR_REGIONSET_HEADER_BYTES || b_size < RBIR_REGIONSET_HEADER_BYTES)
        return;

    rbir_regionset first = rbir_view_regionset(a, a_size), second = rbir_view_regionset(b, b_size);

    if (a_is_checked && b_is_checked) {
        test_match(&first, &second);
        return;
    }
    if (!workspace)
        workspace = calloc(1, rbir_match_workspace_bytes());
    rbir_match(&first, &second, workspace, &(rbir_shared_part){0});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    match(data, size, data, size);
    if (size < 3)
        return 0;

    size_t cut = (data[0] | data[1] << 8) % (size - 2);
    /* A copy ends where the set ends, so that ASan sees any read past it. */
    uint8_t *first = malloc(cut + 1);

    assert(first);
    match(memcpy(first + 1, data + 2, cut), cut, data + 2 + cut, size - 2 - cut);
    free(first);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int random) {
    static test_set a, b;
    uint64_t seed = random;

    if (max_size < 2 + 2 * RBIR_REGIONSET_BYTES(FRESH_ENTRIES) ||
        seeded_below(&seed, FRESH_ONE_IN) > 0)
        return LLVMFuzzerMutate(data, size, max_size);
    test_related_sets(&seed, FRESH_ENTRIES, &a, &b);
    data[0] = (uint8_t)a.size;
    data[1] = (uint8_t)(a.size >> 8);
    memcpy(data + 2, a.bytes, a.size);
    memcpy(data + 2 + a.size, b.bytes, b.size);
    return 2 + a.size + b.size;
}
