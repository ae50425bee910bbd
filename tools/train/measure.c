/* Gives the training programs the very pixels and measures that extraction works on. */
#include <stdlib.h>

#include "image/image.h"
#include "regions/points.h"
#include "scheme/photo/theme.h"

#pragma GCC visibility push(default)

int train_read(const uint8_t *bytes, size_t size, rbir_picture *picture) {
    rbir_reading reading = {.bytes = bytes, .size = size};

    return rbir_read_picture(&reading, NULL, picture);
}

void train_measure(const rbir_picture *picture, rbir_cells *cells, uint16_t *fine_patterns,
                   uint16_t *coarse_patterns) {
    static rbir_photo_pyramid pyramid;

    RBIR_KERNEL(rbir_build_photo_pyramid)(picture, &pyramid);
    RBIR_KERNEL(rbir_measure_cells)(&pyramid, cells);
    RBIR_KERNEL(rbir_measure_fine_patterns)(&pyramid, fine_patterns);
    RBIR_KERNEL(rbir_count_patterns)(&pyramid, RBIR_COARSE_PATTERN_LEVEL, coarse_patterns);
}

/* Gives the pose and strength of each point, and its features. Returns their number, or -1. */
int train_measure_regions(const uint8_t *pixels, int width, int height, rbir_region_purpose purpose,
                          int32_t (*poses)[5], uint8_t (*features)[RBIR_FEATURES]) {
    static rbir_points chosen;
    rbir_raster_size size = {width, height};
    void *workspace = malloc(rbir_points_workspace_bytes(size));
    rbir_features batch;

    if (!workspace)
        return -1;
    rbir_choose_points(pixels, size, purpose, workspace, &chosen);
    for (int index = 0; index < chosen.count; index++) {
        const rbir_oriented_point *point = &chosen.points[index];

        if (index % RBIR_BATCH == 0)
            RBIR_KERNEL(rbir_measure_features)(&chosen.space, point, &batch);
        for (int feature = 0; feature < RBIR_FEATURES; feature++)
            features[index][feature] = (uint8_t)batch.values[feature][index % RBIR_BATCH];
        poses[index][0] = point->keypoint.x;
        poses[index][1] = point->keypoint.y;
        poses[index][2] = point->keypoint.scale;
        poses[index][3] = point->angle;
        poses[index][4] = point->keypoint.strength;
    }
    free(workspace);
    return chosen.count;
}

#pragma GCC visibility pop
