/* The signatures that a picture would have if it were cropped, extended or stretched. */
#include "scheme/copy/copy.h"

#define SLOPE RBIR_COPY_SLOPE

/* A variant this near to an earlier one would find the same rows. */
#define REDUNDANT_DISTANCE 0.1

/*
 * Where else a copy's window may lie: around the picture if that was cropped from the copy, and
 * inside it if the copy was cropped from it. The flat window suits a watermark in the middle.
 */
static const rbir_window other_windows[] = {
    {{50, 50}, {135, 135}, SLOPE}, {{65, 50}, {130, 130}, SLOPE}, {{35, 50}, {130, 130}, SLOPE},
    {{50, 65}, {130, 130}, SLOPE}, {{50, 35}, {130, 130}, SLOPE}, {{62, 50}, {76, 88}, SLOPE},
    {{38, 50}, {76, 88}, SLOPE},   {{50, 62}, {88, 76}, SLOPE},   {{50, 38}, {88, 76}, SLOPE},
    {{50, 50}, {100, 100}, 0},
};
#define WINDOWS (sizeof other_windows / sizeof *other_windows)

/* The common shapes and some between them, as a signature bears a stretch of only about 5%. */
static const int32_t other_shapes[][2] = {{1, 2},   {9, 16},  {8, 13}, {2, 3},   {12, 17}, {3, 4},
                                          {14, 17}, {10, 11}, {1, 1},  {11, 10}, {17, 14}, {4, 3},
                                          {17, 12}, {3, 2},   {13, 8}, {16, 9},  {2, 1}};
#define SHAPES (sizeof other_shapes / sizeof *other_shapes)

_Static_assert(1 + SHAPES + WINDOWS == RBIR_MAX_COPY_VARIANTS, "one variant for each view");

static int add_variant(const rbir_picture *picture, void *workspace, const rbir_view *view,
                       uint8_t signatures[][RBIR_COPY_BYTES], int count) {
    rbir_copy_describe(picture, workspace, view, signatures[count]);
    for (int i = 0; i < count; i++)
        if (rbir_copy_scheme.distance(signatures[i], signatures[count]) < REDUNDANT_DISTANCE)
            return count;
    return count + 1;
}

int rbir_copy_variants(const rbir_picture *picture, void *workspace,
                       uint8_t signatures[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES]) {
    int count = 1;

    rbir_copy_scheme.extract(picture, workspace, signatures[0]);
    for (size_t i = 0; i < SHAPES; i++) {
        rbir_view view = rbir_copy_view(other_shapes[i][0], other_shapes[i][1]);

        count = add_variant(picture, workspace, &view, signatures, count);
    }
    for (size_t i = 0; i < WINDOWS; i++) {
        rbir_view view = {other_windows[i], {picture->width, picture->height}};

        count = add_variant(picture, workspace, &view, signatures, count);
    }
    return count;
}
