/* From sRGB to a pyramid. */
#include "scheme/photo/pyramid.h"

static void convert(const rbir_picture *restrict picture, int16_t *restrict luma,
                    int16_t *restrict red_green, int16_t *restrict yellow_blue) {
    for (ptrdiff_t y = 0; y < RBIR_SIDE; y++)
        for (ptrdiff_t x = 0; x < RBIR_SIDE; x++) {
            ptrdiff_t from = y * RBIR_SIDE + x, to = y * RBIR_STRIDE(RBIR_SIDE) + x;
            int red = picture->planes[0][from];
            int green = picture->planes[1][from];
            int blue = picture->planes[2][from];

            luma[to] = (int16_t)((uint16_t)(77 * red + 150 * green + 29 * blue) >> 6);
            red_green[to] = (int16_t)(2 * (red - green));
            yellow_blue[to] = (int16_t)(red + green - 2 * blue);
        }
}

void RBIR_THIS_PATH(rbir_build_photo_pyramid)(const rbir_picture *picture,
                                              rbir_photo_pyramid *pyramid) {
    for (int component = 0; component < RBIR_COMPONENTS; component++) {
        int16_t *storage = pyramid->storage[component];

        for (int level = 0; level < RBIR_PYRAMID_LEVELS; level++) {
            pyramid->planes[component][level] = RBIR_ORIGIN(storage, RBIR_SIDE >> level);
            storage += RBIR_PLANE_SAMPLES(RBIR_SIDE >> level);
        }
    }
    convert(picture, pyramid->planes[RBIR_LUMA][0], pyramid->planes[RBIR_RED_GREEN][0],
            pyramid->planes[RBIR_YELLOW_BLUE][0]);
    RBIR_THIS_PATH(rbir_extend)(pyramid->planes[RBIR_LUMA][0], RBIR_SIDE);
    for (int component = 0; component < RBIR_COMPONENTS; component++)
        for (int level = 1; level < RBIR_PYRAMID_LEVELS; level++) {
            int16_t **planes = pyramid->planes[component];
            int side = RBIR_SIDE >> level;

            RBIR_THIS_PATH(rbir_halve)(planes[level - 1], 2 * side, planes[level]);
            RBIR_THIS_PATH(rbir_extend)(planes[level], side);
        }
}
