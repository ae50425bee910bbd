/* The sines and radii of the Fourier-Mellin transform, computed in integers at load time. */
#ifndef RBIR_SCHEME_COPY_MELLIN_TABLES_H
#define RBIR_SCHEME_COPY_MELLIN_TABLES_H

#include <stdlib.h>

#include "image/picture.h"

#define RBIR_HALF_SIDE (RBIR_SIDE / 2)
#define RBIR_FREQUENCIES 128 /* in steps of half a cycle per picture */
#define RBIR_RINGS 64
#define RBIR_SPOKES 128 /* over half a turn; the other half repeats it */
#define RBIR_RADIAL_WAVES 16
#define RBIR_ANGULAR_WAVES 32

#define RBIR_WAVE_ONE 2048
#define RBIR_DIRECTION_BITS 14

/*
 * Waves are indexed cosine first, then sine. A matrix on the right of a product has its rows
 * interleaved in pairs.
 */
typedef struct rbir_mellin_tables {
    /* By frequency and by pixels from the picture's middle. */
    _Alignas(64) int16_t down[2][RBIR_FREQUENCIES][RBIR_HALF_SIDE];
    int16_t across[2][RBIR_HALF_SIDE / 2][RBIR_FREQUENCIES][2];

    /* The waves of the second transform; the radial ones taper off at both ends. */
    int16_t radial[2][RBIR_RADIAL_WAVES][RBIR_RINGS];
    int16_t angular[RBIR_SPOKES / 2][2][RBIR_ANGULAR_WAVES][2];
    /* The same waves for the way back, with no taper. */
    int16_t radial_back[2][RBIR_RADIAL_WAVES / 2][RBIR_RINGS][2];
    int16_t angular_back[RBIR_SPOKES][2][RBIR_ANGULAR_WAVES];

    /* In 256ths of a frequency step, for a window as large as the picture. */
    int32_t ring_radius[RBIR_RINGS];
    /* The spokes of a quarter turn. */
    int32_t spoke[2][RBIR_SPOKES / 2];
    /* The rotations by whole numbers of spokes. */
    int16_t rotation[2][RBIR_SPOKES + 1];
} rbir_mellin_tables;

extern rbir_mellin_tables rbir_mellin;

/* Rounds down. */
static inline uint32_t rbir_root(uint32_t square) {
    uint32_t root = 0;

#pragma GCC unroll 16
    for (int bit = 15; bit >= 0; bit--) {
        uint32_t trial = root | 1U << bit;

        root = trial * trial <= square ? trial : root;
    }
    return root;
}

/* The length of a vector, to within 3%. */
static inline int32_t rbir_length_of(int32_t x, int32_t y) {
    int32_t longer = abs(x) > abs(y) ? abs(x) : abs(y);
    int32_t shorter = abs(x) > abs(y) ? abs(y) : abs(x);
    int32_t slanted = longer - (longer >> 3) + (shorter >> 1);

    return slanted > longer ? slanted : longer;
}

#endif
