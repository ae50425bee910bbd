/* Small arithmetic that C lacks. */
#ifndef RBIR_BASE_INTEGERS_H
#define RBIR_BASE_INTEGERS_H

#include <stdint.h>

static inline int32_t rbir_min(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t rbir_max(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline int32_t rbir_round_up(int32_t value, int32_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline int32_t rbir_clamp(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : value > high ? high : value;
}

#endif
