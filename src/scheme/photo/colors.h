/* How much of a picture, and of its regions, each color of the palette covers. */
#ifndef RBIR_SCHEME_PHOTO_COLORS_H
#define RBIR_SCHEME_PHOTO_COLORS_H

#include "feature/palette.h"
#include "feature/regions.h"

/* Each histogram's total is at most UINT16_MAX, and not far below it. */
RBIR_DECLARE_KERNEL(void, rbir_count_colors, const rbir_picture *picture,
                    const rbir_regions *regions, uint16_t *in_picture, uint16_t *in_regions);

#endif
