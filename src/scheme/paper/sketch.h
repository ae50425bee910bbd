/*
 * The sketch of scheme paper: a head that holds each block's weight, in tenths, in one byte, and
 * then their total. The total is split into eights and ones, so that like totals have like bytes.
 */
#ifndef RBIR_SCHEME_PAPER_SKETCH_H
#define RBIR_SCHEME_PAPER_SKETCH_H

#include "emd/bound.h"
#include "scheme/paper/paper.h"
#include "scheme/sketch.h"

#define RBIR_PAPER_EIGHTS RBIR_PAPER_COLORS
#define RBIR_PAPER_ONES (RBIR_PAPER_COLORS + 1)

typedef struct rbir_paper_query {
    const rbir_coarse_ground *ground;
    uint8_t tenths[RBIR_PAPER_WIDTH];
    int32_t total;
    int32_t least_step; /* the ground distance between the two closest colors */
} rbir_paper_query;

RBIR_DECLARE_KERNEL(int, rbir_paper_filter, const rbir_paper_query *prepared,
                    const rbir_sketch_run *run, double limit, rbir_candidate *candidates);

#endif
