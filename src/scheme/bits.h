/*
 * What schemes of plain bits share. Each bit is a facet of two bins, a unit apart, with a unit of
 * weight in the bin that the bit names. So the distance is the share of bits that differ.
 */
#ifndef RBIR_SCHEME_BITS_H
#define RBIR_SCHEME_BITS_H

#include <string.h>

#include "scheme/scheme.h"

const char *rbir_accept_any_bits(const uint8_t *signature);
rbir_facet rbir_facet_of_bit(int index);
void rbir_weights_of_bits(const uint8_t *signature, int bits, int32_t *weights);
int32_t rbir_ground_of_bits(int from_bin, int to_bin);

/* For kernels. The number of bytes is a multiple of 8. */
static inline int rbir_differing_bits(const uint8_t *a, const uint8_t *b, size_t bytes) {
    int count = 0;

    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word_a, word_b;

        memcpy(&word_a, a + at, sizeof word_a);
        memcpy(&word_b, b + at, sizeof word_b);
        count += __builtin_popcountll(word_a ^ word_b);
    }
    return count;
}

/* The most bits that may differ within this distance, which may be negative or infinite. */
static inline int rbir_bits_within(double limit, int bits) {
    return limit < 0 ? -1 : limit < 1 ? (int)(limit * bits) : bits;
}

#endif
