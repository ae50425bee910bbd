/* Arranges regions in a grid, and links those that a map lays on each other. */
#include "regions/layout.h"

#include <stdlib.h>

#include "regions/fixed.h"

#include "regions/pairs.h"

#define CELL_UNITS (RBIR_POSE_UNITS / RBIR_LAYOUT_CELLS)
#define CELL_STEPS (CELL_UNITS * RBIR_POINT_STEPS)
#define MAX_SIZE_ERROR (RBIR_OCTAVE * 7 / 16)
#define MAX_ANGLE_ERROR 4
/* A place may be off by a sigma, and by a step more for this many from the center of the map. */
#define STEPS_PER_SLACK 36
/* Regions past these two are ignored, which bounds the time that any set can take. */
#define MAX_VIEWS 8
#define MAX_CELL_REGIONS 64

static int cell_of(rbir_region_pose pose) {
    return pose.y / CELL_UNITS * RBIR_LAYOUT_CELLS + pose.x / CELL_UNITS;
}

/* Equal for equal poses only. Orders them by cell, place and size. */
static uint32_t key_of(rbir_region_pose pose) {
    uint32_t place =
        (cell_of(pose) * CELL_UNITS + pose.y % CELL_UNITS) * CELL_UNITS + pose.x % CELL_UNITS;

    return ((place * RBIR_POSE_SIZES + pose.size) * RBIR_POSE_ANGLES + pose.angle) * 2 +
           pose.flipped;
}

static rbir_frame_point corner_of(rbir_box frame) {
    int64_t width = llabs((int64_t)frame.right - frame.left);
    int64_t height = llabs((int64_t)frame.bottom - frame.top);
    int64_t longer = width > height ? width : height > 0 ? height : 1;

    return (rbir_frame_point){(int32_t)(width * RBIR_POSE_UNITS * RBIR_POINT_STEPS / longer),
                              (int32_t)(height * RBIR_POSE_UNITS * RBIR_POINT_STEPS / longer)};
}

void rbir_lay_out_regions(const rbir_regionset *set, rbir_keyed *scratch, rbir_layout *layout) {
    int count = 0, views = 0, cell = -1;

    layout->least_size = RBIR_POSE_SIZES;
    for (int index = 0; index < set->count; index++)
        scratch[index] =
            (rbir_keyed){key_of(rbir_unpack_pose(rbir_regionset_entry(set, index).pose)), index};
    rbir_sort_keyed(scratch, set->count, scratch + set->count);
    for (int index = 0; index < set->count; index++) {
        rbir_region_entry entry = rbir_regionset_entry(set, scratch[index].item);
        rbir_region_pose pose = rbir_unpack_pose(entry.pose);
        uint32_t change = index > 0 ? scratch[index].key ^ scratch[index - 1].key : UINT32_MAX;

        while (cell < cell_of(pose))
            layout->cell_starts[++cell] = (int16_t)count;
        if (change == 0 || count - layout->cell_starts[cell] == MAX_CELL_REGIONS)
            continue;
        if (change >= 2 * RBIR_POSE_ANGLES) {
            rbir_frame_point center = rbir_center_of(pose);

            layout->regions[count++] = (rbir_placed_region){(int16_t)center.x, (int16_t)center.y,
                                                            (int16_t)pose.size, (int16_t)views};
            layout->least_size = rbir_min(layout->least_size, pose.size);
        }
        if (views - layout->regions[count - 1].first_view < MAX_VIEWS)
            layout->views[views++] = (rbir_region_view){entry.signature, entry.pose};
    }
    while (cell < RBIR_LAYOUT_CELLS * RBIR_LAYOUT_CELLS)
        layout->cell_starts[++cell] = (int16_t)count;
    layout->regions[count].first_view = (int16_t)views;
    layout->count = count;
    layout->corner = corner_of(set->frame);
}

/* The angle, in those of poses, by which a map turns things on the whole. */
static int turn_of(const rbir_affine *map) {
    int64_t x = map->mirrors ? map->xx - map->yy : map->xx + map->yy;
    int64_t y = map->mirrors ? map->yx + map->xy : map->yx - map->xy;
    int64_t most = 0;
    int turn = 0;

    for (int angle = 0; angle < RBIR_POSE_ANGLES; angle++) {
        int32_t fine = angle * RBIR_ANGLE_STEP;
        int64_t along = x * rbir_cosine(fine) + y * rbir_sine(fine);

        if (along > most) {
            most = along;
            turn = angle;
        }
    }
    return turn;
}

/* Improves the link if two views of these regions fit the map and agree better. */
static void compare_views(const rbir_layout *a, const rbir_placed_region *from,
                          const rbir_layout *b, const rbir_placed_region *to, bool mirrors,
                          int turn, rbir_link *link) {
    for (int first = from->first_view; first < from[1].first_view; first++)
        for (int second = to->first_view; second < to[1].first_view; second++) {
            rbir_proposal proposal = rbir_propose(rbir_unpack_pose(a->views[first].pose),
                                                  rbir_unpack_pose(b->views[second].pose));

            if (proposal.mirrors != mirrors ||
                abs(rbir_wrap_angle(proposal.turn - turn)) > MAX_ANGLE_ERROR)
                continue;

            int distance =
                rbir_signature_distance(a->views[first].signature, b->views[second].signature);

            if (distance < link->distance)
                *link = (rbir_link){proposal.a, proposal.b, distance,
                                    a->views[first].signature |
                                        (b->views[second].signature & RBIR_LETTERING_BIT)};
        }
}

static int cell_at(int32_t steps) {
    return rbir_clamp(steps / CELL_STEPS, 0, RBIR_LAYOUT_CELLS - 1);
}

int rbir_link_regions(const rbir_layout *a, const rbir_layout *b, const rbir_affine *map,
                      rbir_link *links) {
    int turn = turn_of(map), count = 0;

    for (const rbir_placed_region *from = a->regions; from < a->regions + a->count; from++) {
        rbir_frame_point at = rbir_map_point(map, (rbir_frame_point){from->x, from->y});
        int32_t scale = from->size * RBIR_SIZE_STEP + map->growth;
        int32_t reach = rbir_sigma_of(rbir_clamp(scale / RBIR_SIZE_STEP, 2, RBIR_POSE_SIZES - 1)) +
                        (abs(at.x - map->to.x) + abs(at.y - map->to.y)) / STEPS_PER_SLACK;
        rbir_link link = {.distance = RBIR_LINKING_BITS + 1};

        reach = rbir_clamp(reach, 0, 2 * CELL_STEPS);
        if (at.x < -reach || at.y < -reach || at.x > b->corner.x + reach ||
            at.y > b->corner.y + reach)
            continue;
        for (int row = cell_at(at.y - reach); row <= cell_at(at.y + reach); row++) {
            const int16_t *starts = b->cell_starts + row * RBIR_LAYOUT_CELLS;
            const rbir_placed_region *end = b->regions + starts[cell_at(at.x + reach) + 1];

            for (const rbir_placed_region *to = b->regions + starts[cell_at(at.x - reach)];
                 to < end; to++) {
                int32_t dx = to->x - at.x, dy = to->y - at.y;

                if ((dx * dx + dy * dy <= reach * reach) &
                    (abs(to->size * RBIR_SIZE_STEP - scale) <= MAX_SIZE_ERROR))
                    compare_views(a, from, b, to, map->mirrors, turn, &link);
            }
        }
        if (link.distance <= RBIR_LINKING_BITS)
            links[count++] = link;
    }
    return count;
}
