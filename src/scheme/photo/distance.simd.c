/*
 * The earth mover's distance on photo's trees. The flow along an edge is the difference of the
 * weights below it, so the cost is a sum of absolute differences, bin by bin and group by group.
 */
#include "scheme/photo/photo.h"

#include <stddef.h>

#include "emd/words.h"

_Static_assert(RBIR_PHOTO_GROUP == sizeof(uint64_t), "a word holds the bins of a group");

double RBIR_THIS_PATH(rbir_photo_distance)(const uint8_t *a, const uint8_t *b) {
    rbir_words costs = {0};

#pragma GCC unroll 4
    for (ptrdiff_t facet = 0; facet < RBIR_PHOTO_FACETS; facet++) {
        rbir_words in_leaves = {0}, in_branches = {0};

        for (size_t bin = 0; bin < RBIR_PHOTO_FACET_BINS; bin += sizeof(rbir_words)) {
            rbir_words x = rbir_load_words(a + facet * RBIR_PHOTO_FACET_BINS + bin);
            rbir_words y = rbir_load_words(b + facet * RBIR_PHOTO_FACET_BINS + bin);

            in_leaves += rbir_word_l1(x, y);
            /* A group's total fits in one byte, as the whole facet's does. */
            in_branches +=
                rbir_word_l1(rbir_word_l1(x, (rbir_words){0}), rbir_word_l1(y, (rbir_words){0}));
        }
        costs += in_leaves * rbir_photo_trees[facet].leaf;
        costs += in_branches * rbir_photo_trees[facet].branch;
    }
    return (double)(int32_t)rbir_sum_of_words(costs) / RBIR_PHOTO_SCALE;
}
