/* Elementary functions in integers, so that every machine gives the same bits. */
#ifndef RBIR_REGIONS_FIXED_H
#define RBIR_REGIONS_FIXED_H

#include <stdint.h>
#include <stdlib.h>

#include "base/integers.h"

/* Logarithms count this many steps to a doubling, and angles this many to a turn. */
#define RBIR_OCTAVE 256
#define RBIR_TURN 1024
/* Sines have this many fractional bits. */
#define RBIR_SINE_BITS 14

/* The value must be positive. Good to a hundredth of an octave. */
static inline int32_t rbir_log2(uint64_t value) {
    int zeros = __builtin_clzll(value);
    int32_t fraction = (int32_t)(value << zeros >> 55) - 256;

    return (63 - zeros) * RBIR_OCTAVE + fraction + (89 * fraction * (256 - fraction) >> 16);
}

/* The inverse, for a logarithm from 0 to 47 octaves. */
static inline int64_t rbir_exp2(int32_t logarithm) {
    int64_t fraction = logarithm % RBIR_OCTAVE;
    int64_t mantissa = 65536 + 256 * fraction - (88 * fraction * (256 - fraction) >> 8);

    return mantissa << logarithm / RBIR_OCTAVE >> 16;
}

/* Exactly odd, and good to 1 part in 5,000. */
static inline int32_t rbir_sine(int32_t angle) {
    int32_t half = angle & (RBIR_TURN / 2 - 1);
    int32_t x = half > RBIR_TURN / 4 ? RBIR_TURN / 2 - half : half;
    int32_t sine = x * (25729 - (x * x * (10523 - (x * x * 1178 >> 16)) >> 16)) >> 8;

    return angle & RBIR_TURN / 2 ? -sine : sine;
}

static inline int32_t rbir_cosine(int32_t angle) {
    return rbir_sine(angle + RBIR_TURN / 4);
}

/* Of a vector, to within 4%. */
static inline int32_t rbir_length(int32_t x, int32_t y) {
    int64_t longer = abs(x) > abs(y) ? abs(x) : abs(y), shorter = abs(x) > abs(y) ? abs(y) : abs(x);

    return (int32_t)((123 * longer + 51 * shorter) / 128);
}

/* Rounds down. */
static inline uint32_t rbir_square_root(uint64_t value) {
    uint64_t root = 0;

    for (uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(value | 1)) / 2; bit; bit >>= 1)
        if ((root | bit) * (root | bit) <= value)
            root |= bit;
    return (uint32_t)root;
}

#endif
