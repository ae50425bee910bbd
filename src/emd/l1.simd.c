/* L1 distances between short byte vectors. */
#include "emd/l1.h"

#include "emd/words.h"

int RBIR_THIS_PATH(rbir_l1)(const uint8_t *a, const uint8_t *b, int bytes) {
    int sum = 0, at = 0;

    for (; at + 64 <= bytes; at += 64)
        sum += rbir_block_l1(a + at, b + at, 64);
    for (; at < bytes; at += 16)
        sum += rbir_block_l1(a + at, b + at, 16);
    return sum;
}

/* Four L1 distances share a word, so that they are added up across the vector together. */
static inline void find_distances(const uint8_t *restrict point, const uint8_t *vectors,
                                  size_t bytes, int count, uint16_t *restrict distances) {
    for (int first = 0; first < count; first += RBIR_L1_MANY_COUNT) {
        rbir_words packed = {0};

        for (int i = 0; i < RBIR_L1_MANY_COUNT; i++, vectors += bytes) {
            rbir_words sums = {0};

            for (size_t at = 0; at < bytes; at += sizeof sums)
                sums += rbir_word_l1(rbir_load_words(point + at), rbir_load_words(vectors + at));
            packed |= sums << 16 * i;
        }

        uint64_t totals = rbir_sum_of_words(packed);
        for (int i = 0; i < RBIR_L1_MANY_COUNT; i++)
            distances[first + i] = (uint16_t)(totals >> 16 * i);
    }
}

void RBIR_THIS_PATH(rbir_l1_to_many)(const uint8_t *point, const uint8_t *vectors, int bytes,
                                     int count, uint16_t *distances) {
    /* With the usual length as a constant, the point stays in registers. */
    if (bytes == 64)
        find_distances(point, vectors, 64, count, distances);
    else
        find_distances(point, vectors, bytes, count, distances);
}

int RBIR_THIS_PATH(rbir_place_of_least)(const uint16_t *distances, const uint16_t *prices,
                                        int count) {
    int32_t least = INT32_MAX;

    for (int i = 0; i < count; i++) {
        int32_t key = (distances[i] + prices[i]) << 15 | i;

        least = key < least ? key : least;
    }
    return least & INT16_MAX;
}

int RBIR_THIS_PATH(rbir_l1_to_box)(const uint8_t *point, const uint8_t *low, const uint8_t *high,
                                   int bytes) {
    int twice = 0;

    /* On a line, the distances to both ends add up to the length plus twice the way outside. */
    for (int at = 0; at < bytes; at += 16)
        twice += rbir_block_l1(point + at, low + at, 16) +
                 rbir_block_l1(point + at, high + at, 16) - rbir_block_l1(low + at, high + at, 16);
    return twice / 2;
}

void RBIR_THIS_PATH(rbir_widen_box)(uint8_t *restrict low, uint8_t *restrict high,
                                    const uint8_t *restrict point, int bytes) {
    for (int at = 0; at < bytes; at += 16, low += 16, high += 16, point += 16) {
#pragma GCC unroll 1
        for (int i = 0; i < 16; i++) {
            low[i] = point[i] < low[i] ? point[i] : low[i];
            high[i] = point[i] > high[i] ? point[i] : high[i];
        }
    }
}

void RBIR_THIS_PATH(rbir_add_up)(uint32_t *restrict sums, const uint8_t *restrict vector,
                                 int bytes) {
    for (int at = 0; at < bytes; at += 16, sums += 16, vector += 16)
#pragma GCC unroll 1
        for (int i = 0; i < 16; i++)
            sums[i] += vector[i];
}
