/* What one set has where a placing lays the other set's frame, and how much of it is linked. */
#ifndef RBIR_REGIONS_OVERLAP_H
#define RBIR_REGIONS_OVERLAP_H

#include "regions/layout.h"

/* One set's side of a placing. */
typedef struct rbir_placed_side {
    const rbir_layout *own, *other;
    rbir_affine map; /* to the other frame */
    bool is_b;
} rbir_placed_side;

typedef struct rbir_overlap {
    int inside;   /* regions within the other frame */
    int expected; /* those of them that are not too fine for the other set to have */
    /* Of the cells of a grid that hold expected regions: all, and those with a link. */
    int cells, linked_cells;
    int contrary; /* expected regions in cells without a link, lettering aside */
    int enclosed; /* those of the contrary ones that lie in the box of the links */
} rbir_overlap;

rbir_overlap rbir_survey_overlap(const rbir_placed_side *side, const rbir_link *links, int count);

/* The two boxes below are in the steps of points, and may reach past the frame. */
rbir_box rbir_box_of_links(const rbir_placed_side *side, const rbir_link *links, int count);
rbir_box rbir_box_of_other_frame(const rbir_placed_side *side);

/* The number of regions in the box of the links, within their range of sizes. */
int rbir_regions_among_links(const rbir_placed_side *side, const rbir_link *links, int count);

#endif
