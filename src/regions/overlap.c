/* Surveys the part that two frames have in common under a placing. */
#include "regions/overlap.h"

#include "regions/fixed.h"

#define REGIONS_PER_CELL 4
#define MAX_CELLS 64
#define MAX_GRID_SIDE 16
/* A box takes in this many sigmas around each region. */
#define RADIUS 2

static const rbir_box NO_BOX = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};

typedef struct grid {
    rbir_box box;
    int columns, rows;
} grid;

static void include(rbir_box *box, rbir_frame_point point, int32_t radius) {
    box->left = rbir_min(box->left, point.x - radius);
    box->top = rbir_min(box->top, point.y - radius);
    box->right = rbir_max(box->right, point.x + radius);
    box->bottom = rbir_max(box->bottom, point.y + radius);
}

static rbir_region_pose own_pose(const rbir_placed_side *side, const rbir_link *link) {
    return side->is_b ? link->b : link->a;
}

static rbir_frame_point place_of(const rbir_placed_region *region) {
    return (rbir_frame_point){region->x, region->y};
}

static bool lies_in(rbir_box box, const rbir_placed_region *region) {
    return region->x >= box.left && region->x <= box.right && region->y >= box.top &&
           region->y <= box.bottom;
}

static bool is_inside(const rbir_placed_side *side, const rbir_placed_region *region) {
    rbir_frame_point at = rbir_map_point(&side->map, place_of(region));

    return at.x >= 0 && at.y >= 0 && at.x <= side->other->corner.x && at.y <= side->other->corner.y;
}

static bool is_coarse_enough(const rbir_placed_side *side, const rbir_placed_region *region) {
    return region->size + side->map.growth / RBIR_SIZE_STEP >= side->other->least_size;
}

/* About square cells, each with a few of the regions that the box holds. */
static grid grid_over(rbir_box box, int regions) {
    int64_t width = box.right - box.left + 1, height = box.bottom - box.top + 1;
    int cells = rbir_clamp(regions / REGIONS_PER_CELL, 1, MAX_CELLS);
    int columns =
        rbir_clamp(((int)rbir_square_root(4 * cells * width / height) + 1) / 2, 1, MAX_GRID_SIDE);

    return (grid){box, columns, rbir_clamp((cells + columns / 2) / columns, 1, MAX_GRID_SIDE)};
}

static int cell_of(const grid *cells, rbir_frame_point point) {
    rbir_box box = cells->box;
    int column = (point.x - box.left) * cells->columns / (box.right - box.left + 1);
    int row = (point.y - box.top) * cells->rows / (box.bottom - box.top + 1);

    return rbir_clamp(row, 0, cells->rows - 1) * cells->columns +
           rbir_clamp(column, 0, cells->columns - 1);
}

rbir_overlap rbir_survey_overlap(const rbir_placed_side *side, const rbir_link *links, int count) {
    const rbir_placed_region *first = side->own->regions, *end = first + side->own->count;
    bool is_linked[MAX_GRID_SIDE * MAX_GRID_SIDE] = {0},
                                   is_seen[MAX_GRID_SIDE * MAX_GRID_SIDE] = {0};
    rbir_overlap overlap = {0};
    rbir_box box = NO_BOX;

    for (const rbir_placed_region *region = first; region < end; region++) {
        if (!is_inside(side, region))
            continue;
        overlap.inside++;
        if (is_coarse_enough(side, region)) {
            overlap.expected++;
            include(&box, place_of(region), 0);
        }
    }
    if (overlap.expected == 0)
        return overlap;

    grid cells = grid_over(box, overlap.expected);
    rbir_box linked = rbir_box_of_links(side, links, count);

    for (int index = 0; index < count; index++)
        is_linked[cell_of(&cells, rbir_center_of(own_pose(side, &links[index])))] = true;
    for (const rbir_placed_region *region = first; region < end; region++) {
        if (!is_coarse_enough(side, region) || !is_inside(side, region))
            continue;

        int cell = cell_of(&cells, place_of(region));
        bool is_contrary = !is_linked[cell] &&
                           !(side->own->views[region->first_view].signature & RBIR_LETTERING_BIT);

        overlap.cells += !is_seen[cell];
        overlap.linked_cells += !is_seen[cell] && is_linked[cell];
        overlap.contrary += is_contrary;
        overlap.enclosed += is_contrary && lies_in(linked, region);
        is_seen[cell] = true;
    }
    return overlap;
}

rbir_box rbir_box_of_links(const rbir_placed_side *side, const rbir_link *links, int count) {
    rbir_box box = NO_BOX;

    for (int index = 0; index < count; index++) {
        rbir_region_pose pose = own_pose(side, &links[index]);

        include(&box, rbir_center_of(pose), RADIUS * rbir_sigma_of(pose.size));
    }
    return box;
}

rbir_box rbir_box_of_other_frame(const rbir_placed_side *side) {
    rbir_affine back = rbir_invert_affine(&side->map);
    rbir_frame_point far = side->other->corner;
    rbir_box box = NO_BOX;

    for (int corner = 0; corner < 4; corner++)
        include(&box,
                rbir_map_point(&back, (rbir_frame_point){corner % 2 * far.x, corner / 2 * far.y}),
                0);
    return box;
}

int rbir_regions_among_links(const rbir_placed_side *side, const rbir_link *links, int count) {
    rbir_box box = rbir_box_of_links(side, links, count);
    int least = RBIR_POSE_SIZES, most = 0, among = 0;

    for (int index = 0; index < count; index++) {
        int size = own_pose(side, &links[index]).size;

        least = rbir_min(least, size);
        most = rbir_max(most, size);
    }
    for (int index = 0; index < side->own->count; index++) {
        const rbir_placed_region *region = &side->own->regions[index];

        among += lies_in(box, region) && region->size >= least && region->size <= most;
    }
    return among;
}
