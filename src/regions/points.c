/* Chooses the keypoints of a raster and gives them directions. */
#include "regions/points.h"

#include <string.h>

#include "regions/sort.h"

#define ALIGNMENT 64
/* Photos have about one in 100 pixels. Past this, only the finest are lost. */
#define MAX_KEYPOINTS 16384
/* A larger query may hold the stored picture in a smaller part: 600 to 800 for most rasters. */
#define LEAST_ASKED_KEYPOINTS 480
#define PIXELS_PER_FURTHER_KEYPOINT 1250
/* A query also takes the directions that have four fifths of the best one's votes. */
#define MAX_ASKED_DOUBT 50

/* The grid that spreads the keypoints has about this many cells. A thin raster's has more. */
#define CELLS 144
#define MAX_CELLS 1024
#define SCALE_CLASSES 3
/* The logarithm of 3.2 pixels. */
#define FIRST_COARSE_SCALE 430
/* A stored set has so many of 5 pixels or more, since a thumbnail keeps no finer ones. */
#define RESERVED_COARSE 24
#define RESERVED_SCALE 600

/* Demerits are logarithms: RBIR_OCTAVE of them is as bad as half the contrast. */
#define SECOND_IN_CELL 520
#define LATER_IN_CELL 720
/* The logarithm of 4 sigmas. Nearer to the border than that, much of a patch is made up. */
#define FULL_MARGIN 520

typedef struct candidates {
    rbir_keypoint keypoints[MAX_KEYPOINTS];
    rbir_keyed order[MAX_KEYPOINTS], spare[MAX_KEYPOINTS];
} candidates;

/* Returns the number of samples. */
static size_t lay_out(rbir_raster_size size, rbir_scale_space *space) {
    int32_t samples = RBIR_ROW_BLOCK;

    for (space->count = 0; space->count < RBIR_MAX_OCTAVES && size.width >= RBIR_MIN_OCTAVE_SIDE &&
                           size.height >= RBIR_MIN_OCTAVE_SIDE;
         space->count++) {
        rbir_octave *octave = &space->octaves[space->count];

        octave->width = size.width;
        octave->height = size.height;
        octave->stride = rbir_round_up(size.width, RBIR_ROW_BLOCK);
        for (int level = 0; level < RBIR_BLUR_LEVELS; level++) {
            octave->levels[level] = samples;
            samples += octave->stride * octave->height;
        }
        size = (rbir_raster_size){(size.width + 1) / 2, (size.height + 1) / 2};
    }
    return (size_t)samples + RBIR_ROW_BLOCK;
}

size_t rbir_points_workspace_bytes(rbir_raster_size size) {
    rbir_scale_space space;

    return ALIGNMENT + sizeof(candidates) + lay_out(size, &space) * sizeof(uint16_t) +
           rbir_scale_space_scratch_bytes(size.width + RBIR_ROW_BLOCK);
}

/*
 * Strong keypoints come first. A stored set also leans to fine ones, which fit into a small crop or
 * a logo, and shuns the border more than a query, which may be such a crop, can afford to.
 */
static uint32_t own_demerit(rbir_keypoint point, rbir_raster_size size, bool asks) {
    int32_t margin = rbir_min(rbir_min(point.x, ((size.width - 1) << RBIR_PLACE_BITS) - point.x),
                              rbir_min(point.y, ((size.height - 1) << RBIR_PLACE_BITS) - point.y));
    int32_t sigmas = rbir_log2(margin) - RBIR_PLACE_BITS * RBIR_OCTAVE - point.scale;
    int32_t cut_off = FULL_MARGIN - rbir_min(sigmas, FULL_MARGIN);

    return (INT16_MAX - point.strength) / 2 + (asks ? cut_off / 2 : 3 * cut_off + point.scale / 4);
}

/*
 * A keypoint loses for each better one in its cell, so that every part of a picture has some. In a
 * stored set the loss stops growing, so that a logo, which fills few cells, can have many.
 */
static uint32_t crowding_demerit(int rank, bool asks) {
    if (asks)
        return 2 * rbir_log2(rank);
    return rank == 1 ? 0 : rank == 2 ? SECOND_IN_CELL : LATER_IN_CELL;
}

/*
 * A stored picture may show the query's at any size. So in a query, fine, coarse and coarser
 * keypoints crowd only their like, or print and gravel would leave no room for the coarse ones.
 */
static int class_of(rbir_keypoint point) {
    return (point.scale >= FIRST_COARSE_SCALE) + (point.scale >= FIRST_COARSE_SCALE + RBIR_OCTAVE);
}

static void rank_keypoints(candidates *found, int count, rbir_raster_size size, bool asks) {
    int32_t side = (int32_t)rbir_square_root((uint64_t)size.width * size.height / CELLS) + 1;
    int32_t columns = (size.width + side - 1) / side, rows = (size.height + side - 1) / side;
    uint16_t taken[MAX_CELLS][SCALE_CLASSES];
    int coarse = 0;

    memset(taken, 0, sizeof taken[0] * columns * rows);
    for (int index = 0; index < count; index++)
        found->order[index] = (rbir_keyed){own_demerit(found->keypoints[index], size, asks), index};
    rbir_sort_keyed(found->order, count, found->spare);
    for (int index = 0; index < count; index++) {
        rbir_keypoint point = found->keypoints[found->order[index].item];
        int column = (point.x >> RBIR_PLACE_BITS) * columns / size.width;
        int row = (point.y >> RBIR_PLACE_BITS) * rows / size.height;

        found->order[index].key +=
            crowding_demerit(++taken[row * columns + column][asks ? class_of(point) : 0], asks);
        if (!asks && point.scale >= RESERVED_SCALE && coarse++ < RESERVED_COARSE)
            found->order[index].key = found->order[0].key;
    }
    rbir_sort_keyed(found->order, count, found->spare);
}

/* Adds the point once for each peak of its votes that is in little enough doubt. */
static void add_directions(rbir_oriented_point point, const rbir_direction_votes *votes, int lane,
                           int max_doubt, rbir_points *points) {
    int32_t ring[RBIR_DIRECTIONS + 2], top = 1;
    uint32_t peaks = 0;

    for (int index = 0; index < RBIR_DIRECTIONS; index++) {
        ring[index + 1] = votes->votes[index][lane];
        top = rbir_max(top, ring[index + 1]);
    }
    ring[0] = ring[RBIR_DIRECTIONS];
    ring[RBIR_DIRECTIONS + 1] = ring[1];
    for (int index = 0; index < RBIR_DIRECTIONS; index++)
        peaks |= (uint32_t)((ring[index + 1] > ring[index]) & (ring[index + 1] >= ring[index + 2]) &
                            (256 * (top - ring[index + 1]) <= max_doubt * top))
                 << index;
    for (; peaks && points->count < RBIR_MAX_POINTS; peaks &= peaks - 1) {
        int index = __builtin_ctz(peaks), step = RBIR_TURN / RBIR_DIRECTIONS;
        int32_t before = ring[index], at = ring[index + 1], after = ring[index + 2];
        int32_t angle = index * step + step * (after - before) / (2 * (2 * at - before - after));

        point.angle = (int16_t)(angle & (RBIR_TURN - 1));
        point.doubt = (int16_t)(256 * (top - at) / top);
        points->points[points->count++] = point;
        if (max_doubt == 0)
            break;
    }
}

static int asked_keypoints(rbir_raster_size size) {
    return LEAST_ASKED_KEYPOINTS + size.width * size.height / PIXELS_PER_FURTHER_KEYPOINT;
}

void rbir_choose_points(const uint8_t *pixels, rbir_raster_size size, rbir_region_purpose purpose,
                        void *workspace, rbir_points *points) {
    candidates *found = (candidates *)((char *)workspace + -(uintptr_t)workspace % ALIGNMENT);
    rbir_scale_space *space = &points->space;
    bool asks = purpose == RBIR_REGIONS_TO_ASK;

    space->samples = (uint16_t *)(found + 1);

    void *scratch = space->samples + lay_out(size, space);

    RBIR_KERNEL(rbir_blur_octaves)(pixels, space, scratch);

    int count =
        RBIR_KERNEL(rbir_find_keypoints)(space, asks, scratch, found->keypoints, MAX_KEYPOINTS);

    rank_keypoints(found, count, size, asks);
    count = rbir_min(count, asks ? asked_keypoints(size) : RBIR_STORED_ENTRIES);
    points->count = 0;
    for (int first = 0; first < count; first += RBIR_BATCH) {
        rbir_oriented_point batch[RBIR_BATCH];
        rbir_direction_votes votes;

        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            int rank = rbir_min(first + lane, count - 1);

            batch[lane] =
                (rbir_oriented_point){found->keypoints[found->order[rank].item], 0, 0, rank};
        }
        RBIR_KERNEL(rbir_vote_directions)(space, batch, &votes);
        for (int lane = 0; lane < rbir_min(RBIR_BATCH, count - first); lane++)
            add_directions(batch[lane], &votes, lane, asks ? MAX_ASKED_DOUBT : 0, points);
    }
    for (int index = points->count; index % RBIR_BATCH != 0; index++)
        points->points[index] = points->points[0];
}
