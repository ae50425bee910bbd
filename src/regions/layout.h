/* A set's regions by place, and the search for those that an affine map lays on each other. */
#ifndef RBIR_REGIONS_LAYOUT_H
#define RBIR_REGIONS_LAYOUT_H

#include "regions/affine.h"
#include "regions/regionset.h"
#include "regions/sort.h"

#define RBIR_LAYOUT_CELLS 32

/* A region under one of its directions and flips. */
typedef struct rbir_region_view {
    uint64_t signature;
    uint32_t pose;
} rbir_region_view;

typedef struct rbir_placed_region {
    int16_t x, y; /* as a point */
    int16_t size;
    int16_t first_view; /* the views end where the next region's begin */
} rbir_placed_region;

typedef struct rbir_layout {
    rbir_frame_point corner; /* the frame's bottom right */
    int count;
    int least_size;
    int16_t cell_starts[RBIR_LAYOUT_CELLS * RBIR_LAYOUT_CELLS + 1];
    rbir_placed_region regions[RBIR_MAX_REGION_ENTRIES + 1];
    rbir_region_view views[RBIR_MAX_REGION_ENTRIES];
} rbir_layout;

/* The scratch memory has room for twice the set's entries. */
void rbir_lay_out_regions(const rbir_regionset *set, rbir_keyed *scratch, rbir_layout *layout);

#define RBIR_LINKING_BITS 20

/* Links each region of a to the best one of b, if any. Returns the number of links. */
int rbir_link_regions(const rbir_layout *a, const rbir_layout *b, const rbir_affine *map,
                      rbir_link *links);

#endif
