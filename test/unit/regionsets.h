/* Sets of regions made without pictures, and what must hold for any two sets. */
#ifndef RBIR_TEST_REGIONSETS_H
#define RBIR_TEST_REGIONSETS_H

#include <string.h>

#include "image_files.h"
#include "regions/match.h"
#include "seeded.h"

typedef struct test_set {
    size_t size;
    uint8_t bytes[RBIR_REGIONSET_BYTES(RBIR_MAX_REGION_ENTRIES)];
} test_set;

static inline rbir_regionset test_view(const test_set *set) {
    return rbir_view_regionset(set->bytes, set->size);
}

static inline int test_compare_entries(const void *first, const void *second) {
    const rbir_region_entry *a = first, *b = second;

    return rbir_entry_precedes(*b, *a) - rbir_entry_precedes(*a, *b);
}

/* Sorts the entries, and leaves out those that a set may not hold. */
static inline void test_write_set(rbir_box frame, rbir_region_entry *entries, int count,
                                  test_set *set) {
    int kept = 0;

    qsort(entries, count, sizeof *entries, test_compare_entries);
    for (int index = 0; index < count; index++)
        if ((kept == 0 || rbir_entry_precedes(entries[kept - 1], entries[index])) &&
            (kept < RBIR_MAX_ENTRIES_PER_WORD ||
             entries[kept - RBIR_MAX_ENTRIES_PER_WORD].word != entries[index].word))
            entries[kept++] = entries[index];
    set->size = rbir_write_regionset(frame, entries, kept, set->bytes);
}

static inline rbir_region_entry test_random_entry(uint64_t *seed, int words, int spread) {
    rbir_region_pose pose = {0};
    rbir_region_entry entry = {.word = seeded_below(seed, words)};

    pose.x = seeded_below(seed, spread);
    pose.y = seeded_below(seed, spread);
    pose.size = 6 + seeded_below(seed, 10);
    pose.angle = seeded_below(seed, RBIR_POSE_ANGLES);
    pose.flipped = seeded_below(seed, 2);
    entry.pose = rbir_pack_pose(pose);
    for (int byte = 0; byte < 8; byte++)
        entry.signature = entry.signature << 8 | seeded_below(seed, 256);
    return entry;
}

/* The same region at half the size, with some noise, and if asked mirrored from left to right. */
static inline rbir_region_entry test_halved_entry(rbir_region_entry entry, bool mirror, int noise,
                                                  uint64_t *seed) {
    rbir_region_pose pose = rbir_unpack_pose(entry.pose);

    pose.x = 100 + (mirror ? RBIR_POSE_UNITS - pose.x : pose.x) / 2;
    pose.x += seeded_below(seed, 1 + noise / 2);
    pose.y = 300 + pose.y / 2 + seeded_below(seed, 1 + noise / 2);
    pose.size -= RBIR_SIZES_PER_OCTAVE;
    pose.angle = (mirror ? RBIR_POSE_ANGLES * 3 / 2 - pose.angle : pose.angle) % RBIR_POSE_ANGLES;
    pose.flipped ^= mirror;
    entry.pose = rbir_pack_pose(pose);
    for (int bit = 0; bit < noise; bit++)
        entry.signature ^= UINT64_C(1) << seeded_below(seed, 64);
    return entry;
}

/* Two sets that share anything from no region to all, among few words or many. */
static inline void test_related_sets(uint64_t *seed, int most, test_set *a, test_set *b) {
    static rbir_region_entry first[RBIR_MAX_REGION_ENTRIES], second[RBIR_MAX_REGION_ENTRIES];
    int count = seeded_below(seed, most + 1), shared = seeded_below(seed, 24);
    int words = 1 << (2 + seeded_below(seed, 23)), spread = 1024 >> seeded_below(seed, 4);
    int noise = seeded_below(seed, 20), mirror = seeded_below(seed, 2);

    for (int index = 0; index < count; index++) {
        first[index] = test_random_entry(seed, words, spread);
        second[index] = index < shared ? test_halved_entry(first[index], mirror, noise, seed)
                                       : test_random_entry(seed, words, spread);
    }
    test_write_set((rbir_box){0, 0, 800, 800}, first, count, a);
    test_write_set((rbir_box){10, 20, 610, 620}, second, count, b);
}

/* The first check, as an index runs it, on pairs found the slow way. */
static inline bool test_first_check(const rbir_regionset *a, const rbir_regionset *b) {
    rbir_region_pair pairs[RBIR_MANY_REGION_PAIRS];
    int count = 0;

    for (int in_a = a->count - 1; in_a >= 0; in_a--) {
        rbir_region_entry first = rbir_regionset_entry(a, in_a);

        for (int in_b = 0; in_b < b->count && count < RBIR_MANY_REGION_PAIRS; in_b++) {
            if (rbir_regionset_word(b, in_b) != first.word)
                continue;

            rbir_region_entry second = rbir_regionset_entry(b, in_b);
            int distance = rbir_signature_distance(first.signature, second.signature);

            if (distance <= RBIR_AGREEING_BITS)
                pairs[count++] = (rbir_region_pair){first.pose, second.pose, distance};
        }
    }

    bool passes = rbir_pairs_may_match(pairs, count);

    test_require(!passes || count >= RBIR_MIN_REGION_PAIRS);
    return passes;
}

static inline bool test_box_is_within(rbir_box box, rbir_box frame) {
    return frame.left <= box.left && box.left <= box.right && box.right <= frame.right &&
           frame.top <= box.top && box.top <= box.bottom && box.bottom <= frame.bottom;
}

/*
 * Matches two checked sets both ways, and aborts if a promise of match.h is broken. One way has a
 * workspace that remembers earlier sets, and the other a fresh one.
 */
static inline rbir_shared_part test_match(const rbir_regionset *a, const rbir_regionset *b) {
    static void *workspace, *fresh;
    rbir_shared_part part, swapped;
    bool passes = test_first_check(a, b);

    if (!workspace) {
        workspace = calloc(1, rbir_match_workspace_bytes());
        fresh = calloc(1, rbir_match_workspace_bytes());
        test_require(workspace != NULL && fresh != NULL);
    }
    test_require(passes == test_first_check(b, a));

    bool is_shared = rbir_match(a, b, workspace, &part);

    test_require(is_shared == rbir_match(b, a, fresh, &swapped) && is_shared == part.is_shared);
    if (passes)
        memset(fresh, 0, rbir_match_workspace_bytes());
    test_require(part.matches == swapped.matches && part.mirrored == swapped.mirrored);
    test_require(memcmp(&part.a_box, &swapped.b_box, sizeof part.a_box) == 0);
    test_require(memcmp(&part.b_box, &swapped.a_box, sizeof part.b_box) == 0);
    test_require(is_shared ? passes && test_box_is_within(part.a_box, a->frame) &&
                                 test_box_is_within(part.b_box, b->frame)
                           : part.matches == 0);
    return part;
}

#endif
