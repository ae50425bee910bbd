/* Tells which of two different pictures a copy was made from, if it passes for both. */
#ifndef RBIR_COMPARE_MISFIT_MAP_H
#define RBIR_COMPARE_MISFIT_MAP_H

#include <stdbool.h>
#include <stdint.h>

/* How far each block of a copy is from what another picture predicts. Free the peaks. */
typedef struct rbir_misfit_map {
    int32_t count;
    float *peaks;
} rbir_misfit_map;

/* Of two maps of one copy: 1 if the first is clearly the better, -1 if the second is, else 0. */
int rbir_better_misfit_map(const rbir_misfit_map *first, const rbir_misfit_map *second);

#endif
