/* Sines for tables, computed in integers, since the last bits of libm's vary. */
#ifndef RBIR_FEATURE_SINE_H
#define RBIR_FEATURE_SINE_H

#include <stdint.h>

/* Angles are given in parts of a turn. */
#define RBIR_SINE_TURN 512

/* The sine of an angle that is not negative, times `one`, which is below 2^30, and rounded. */
int32_t rbir_rounded_sine(int angle, int32_t one);

static inline int32_t rbir_rounded_cosine(int angle, int32_t one) {
    return rbir_rounded_sine(angle + RBIR_SINE_TURN / 4, one);
}

#endif
