/*
 * The sketch of scheme color. Its head holds the distances to a few landmarks, each a picture of
 * one color, rounded down to whole steps. Its tail is the signature.
 */
#ifndef RBIR_SCHEME_COLOR_SKETCH_H
#define RBIR_SCHEME_COLOR_SKETCH_H

#include "emd/bound.h"
#include "scheme/color/color.h"
#include "scheme/sketch.h"

#define RBIR_COLOR_LANDMARKS 16

/* A prepared query measures in ticks, of which a step has this many. */
#define RBIR_COLOR_STEP_TICKS 256

typedef struct rbir_color_query {
    const rbir_coarse_ground *ground;
    uint8_t weights[RBIR_COLOR_BINS];
    int32_t landmarks[RBIR_COLOR_LANDMARKS]; /* in ticks, rounded down */
    double tick;                             /* as a distance */
} rbir_color_query;

RBIR_DECLARE_KERNEL(int, rbir_color_filter, const rbir_color_query *prepared,
                    const rbir_sketch_run *run, double limit, rbir_candidate *candidates);

#endif
