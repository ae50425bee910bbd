/* L1 distances between short byte vectors. */
#include "emd/l1.h"

#include "emd/words.h"

int RBIR_THIS_PATH(rbir_gap)(const uint8_t *a, const uint8_t *b, int bytes) {
    int sum = 0, at = 0;

    for (; at + 64 <= bytes; at += 64)
        sum += rbir_block_gap(a + at, b + at, 64);
    for (; at < bytes; at += 16)
        sum += rbir_block_gap(a + at, b + at, 16);
    return sum;
}

/* Four gaps share a word, so that they are added up across the vector together. */
static inline void find_gaps(const uint8_t *restrict point, const uint8_t *vectors, size_t bytes,
                             int count, uint16_t *restrict gaps) {
    for (int first = 0; first < count; first += RBIR_GAPS_COUNT) {
        rbir_words packed = {0};

        for (int i = 0; i < RBIR_GAPS_COUNT; i++, vectors += bytes) {
            rbir_words sums = {0};

            for (size_t at = 0; at < bytes; at += sizeof sums)
                sums += rbir_word_gaps(rbir_load_words(point + at), rbir_load_words(vectors + at));
            packed |= sums << 16 * i;
        }

        uint64_t totals = rbir_sum_of_words(packed);
        for (int i = 0; i < RBIR_GAPS_COUNT; i++)
            gaps[first + i] = (uint16_t)(totals >> 16 * i);
    }
}

void RBIR_THIS_PATH(rbir_gaps)(const uint8_t *point, const uint8_t *vectors, int bytes, int count,
                               uint16_t *gaps) {
    /* With the usual length as a constant, the point stays in registers. */
    if (bytes == 64)
        find_gaps(point, vectors, 64, count, gaps);
    else
        find_gaps(point, vectors, bytes, count, gaps);
}

int RBIR_THIS_PATH(rbir_place_of_least)(const uint16_t *gaps, int count) {
    int32_t least = INT32_MAX;

    for (int i = 0; i < count; i++) {
        int32_t key = gaps[i] << 15 | i;

        least = key < least ? key : least;
    }
    return least & INT16_MAX;
}

int RBIR_THIS_PATH(rbir_gap_to_box)(const uint8_t *point, const uint8_t *low, const uint8_t *high,
                                    int bytes) {
    int twice = 0;

    /* On a line, the distances to both ends add up to the length plus twice the way outside. */
    for (int at = 0; at < bytes; at += 16)
        twice += rbir_block_gap(point + at, low + at, 16) +
                 rbir_block_gap(point + at, high + at, 16) -
                 rbir_block_gap(low + at, high + at, 16);
    return twice / 2;
}

void RBIR_THIS_PATH(rbir_add_up)(uint32_t *restrict sums, const uint8_t *restrict vector,
                                 int bytes) {
    for (int at = 0; at < bytes; at += 16, sums += 16, vector += 16)
#pragma GCC unroll 1
        for (int i = 0; i < 16; i++)
            sums[i] += vector[i];
}
