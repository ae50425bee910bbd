/* Decides whether saving and resizing can account for every difference in a pair. */
#ifndef RBIR_COMPARE_TOLERANCE_H
#define RBIR_COMPARE_TOLERANCE_H

#include "compare/difference/difference.h"

/* What the pictures are known to have lost. Luma, then chroma, in levels at the pair's size. */
typedef struct rbir_loss {
    float step[2];   /* of the quantizers, at low frequencies */
    float offset[2]; /* the most by which they move a flat color */
    bool is_resized;
    bool is_unnamed;   /* some of it is by no table, and grows with the contrast */
    bool drops_detail; /* see pair.h */
    bool is_one_gray;  /* and the other is not */
    float print_kept;  /* see legibility.h */
    /* As in outliers.h. */
    bool is_exact[2], is_certain;
    float hidden_multiple;
} rbir_loss;

/* Adds what the header admits to, of a file that has `scale` pixels along each of the pair's. */
void rbir_add_loss(rbir_loss *loss, const rbir_reading *reading, float scale);

/* A greater peak of luma is a difference wherever it lies, so measuring may stop at it. */
float rbir_most_luma_peak(const rbir_loss *loss);

/* Takes the mean squares of two pictures' finest variation, and the mean product. */
bool rbir_is_independent_grain(double first, double second, double shared, bool is_blank);

typedef struct rbir_cells {
    rbir_cell *all; /* row by row */
    int32_t across;
    int32_t down;
} rbir_cells;

/* Overwrites the cells. */
bool rbir_cells_agree(rbir_cells cells, rbir_loss loss);

#endif
