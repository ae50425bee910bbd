/* A picture's luma and chroma at the sides 128, 64, 32 and 16. */
#ifndef RBIR_SCHEME_PHOTO_PYRAMID_H
#define RBIR_SCHEME_PHOTO_PYRAMID_H

#include "feature/plane.h"
#include "image/picture.h"

#define RBIR_PYRAMID_LEVELS 4
#define RBIR_PYRAMID_SAMPLES                                                                       \
    (RBIR_PLANE_SAMPLES(RBIR_SIDE) + RBIR_PLANE_SAMPLES(RBIR_SIDE / 2) +                           \
     RBIR_PLANE_SAMPLES(RBIR_SIDE / 4) + RBIR_PLANE_SAMPLES(RBIR_SIDE / 8))

/* One of the 255 steps from black to white, at a level. The coarser, the more precise. */
#define RBIR_STEP(level) (4 << (level))

typedef enum rbir_component {
    RBIR_LUMA,
    RBIR_RED_GREEN,
    RBIR_YELLOW_BLUE,
    RBIR_COMPONENTS
} rbir_component;

typedef struct rbir_photo_pyramid {
    int16_t storage[RBIR_COMPONENTS][RBIR_PYRAMID_SAMPLES];
    int16_t *planes[RBIR_COMPONENTS][RBIR_PYRAMID_LEVELS]; /* extended, but for the finest chroma */
} rbir_photo_pyramid;

RBIR_DECLARE_KERNEL(void, rbir_build_photo_pyramid, const rbir_picture *picture,
                    rbir_photo_pyramid *pyramid);

#endif
