/* Scheme photo: four facets of 64 one-byte bins, each the leaves of a tree. */
#ifndef RBIR_SCHEME_PHOTO_PHOTO_H
#define RBIR_SCHEME_PHOTO_PHOTO_H

#include "scheme/photo/cells.h"
#include "scheme/scheme.h"
#include "feature/palette.h"
#include "feature/regions.h"

#define RBIR_PHOTO_FACETS 4
#define RBIR_PHOTO_FACET_BINS 64
#define RBIR_PHOTO_BINS (RBIR_PHOTO_FACETS * RBIR_PHOTO_FACET_BINS)

/* The weights of every facet add up to this. */
#define RBIR_PHOTO_TOTAL 255

/* A leaf joins each bin to its group of this many, and a branch each group to the root. */
#define RBIR_PHOTO_GROUP 8

typedef struct rbir_photo_tree {
    const char *facet;
    uint8_t leaf; /* the lengths of the two kinds of edge */
    uint8_t branch;
} rbir_photo_tree;

static const rbir_photo_tree rbir_photo_trees[RBIR_PHOTO_FACETS] = {
    {"color", 4, 1},
    {"region color", 4, 1},
    {"pattern", 13, 1},
    {"theme", 38, 2},
};

/* The distance of 1: all the weight crosses all the trees, whose edges add up to 64. */
#define RBIR_PHOTO_SCALE (2 * 64 * RBIR_PHOTO_TOTAL)

#define RBIR_PHOTO_TERMS (RBIR_PHOTO_BINS + RBIR_PHOTO_BINS / RBIR_PHOTO_GROUP)

/*
 * Writes one term per edge, leaves first: the edge's length times the weight below it. The
 * distance of two signatures is exactly the sum of |difference of terms| over RBIR_PHOTO_SCALE.
 */
void rbir_photo_embed(const uint8_t *signature, int32_t *terms);

/* The color facet: the square root of each color's share of the picture, scaled to total 255. */
void rbir_photo_colors(const uint8_t *signature, uint8_t *weights);

typedef union rbir_photo_workspace {
    rbir_regions_workspace regions;
    struct {
        rbir_photo_pyramid pyramid;
        rbir_cells cells;
    };
} rbir_photo_workspace;

#define RBIR_PHOTO_WORKSPACE_BYTES sizeof(rbir_photo_workspace)

RBIR_DECLARE_KERNEL(double, rbir_photo_distance, const uint8_t *a, const uint8_t *b);

extern const rbir_sketcher rbir_photo_sketcher, rbir_released_photo_sketcher;

#endif
