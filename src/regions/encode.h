/* From a region's features to its words and its signature. */
#ifndef RBIR_REGIONS_ENCODE_H
#define RBIR_REGIONS_ENCODE_H

#include "regions/describe.h"

/* A word has a byte from each codebook: the nearest centroid in that codebook's dimensions. */
#define RBIR_CODEBOOKS 3
#define RBIR_CENTROIDS 256
#define RBIR_ALL_CENTROIDS (RBIR_CODEBOOKS * RBIR_CENTROIDS)
#define RBIR_CODEBOOK_DIMENSIONS 6
#define RBIR_NEAREST_CENTROIDS 4

/* The rows of the projection: the codebooks' dimensions, the signature's bits, and the lean. */
#define RBIR_FIRST_BIT_ROW (RBIR_CODEBOOKS * RBIR_CODEBOOK_DIMENSIONS)
#define RBIR_LEAN_ROW (RBIR_FIRST_BIT_ROW + 64)
#define RBIR_PROJECTION_ROWS (RBIR_LEAN_ROW + 1)
#define RBIR_PROJECTION_SHIFT 10
/* The row of the last bit, which tells lettering, also weighs the strength of the keypoint. */
#define RBIR_LETTERING_ROW (RBIR_LEAN_ROW - 1)
#define RBIR_LETTERING_STRENGTH_WEIGHT (-4)

/*
 * Mirroring a patch swaps each feature of its upper half with one of its lower half. A row weighs
 * the 64 sums of these twins and then their 64 differences, so one product serves both flips.
 */
extern const int16_t rbir_region_projection[RBIR_PROJECTION_ROWS][RBIR_FEATURES];
extern const int32_t rbir_region_offsets[RBIR_PROJECTION_ROWS];
extern const int16_t rbir_region_centroids[RBIR_ALL_CENTROIDS][RBIR_CODEBOOK_DIMENSIONS];
/* The sum for a word's centroids grows with the logarithm of how many regions have that word. */
extern const uint8_t rbir_region_commonness[RBIR_ALL_CENTROIDS];

/* The codes of a batch of regions under one flip each. */
typedef struct rbir_codes {
    /* Nearest first: the squared distance x RBIR_CENTROIDS + the centroid. */
    int32_t nearest[RBIR_CODEBOOKS][RBIR_NEAREST_CENTROIDS][RBIR_BATCH];
    uint32_t signature[2][RBIR_BATCH]; /* the low half first */
    /* It changes sign with the flip. The flip with the positive lean is the usual one. */
    int32_t lean[RBIR_BATCH];
    int32_t flipped[RBIR_BATCH];
} rbir_codes;

/* Fills codes[0] for the usual flips and, if flips is 2, codes[1] for the others. */
RBIR_DECLARE_KERNEL(void, rbir_encode_features, const rbir_features *features, int flips,
                    rbir_codes *codes);

#endif
