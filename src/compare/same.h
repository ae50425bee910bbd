/* Whether two files hold the same picture, and which of them holds more of it. */
#ifndef RBIR_COMPARE_SAME_H
#define RBIR_COMPARE_SAME_H

#include "compare/misfit/misfit_map.h"
#include "image/image.h"

/* Larger pairs are compared at this size, which bounds the memory. */
#define RBIR_MAX_COMPARED_PIXELS (1 << 25)

/* The caller zeroes it and sets the first part. Both readings take the same should_stop. */
typedef struct rbir_comparison {
    rbir_reading *readings[2];
    bool wants_detail;
    rbir_misfit_map
        *map; /* NULL, or a zeroed one, which is filled if the first is taken for the copy */

    bool is_same;
    bool is_exact; /* if the same: saving one, shrunk or not, gives the very luma of the other */
    int detail;    /* if wanted and the same: positive if the first has more, 0 if neither has */
    const rbir_reading *failed; /* which has the message, when the status is not RBIR_OK */
} rbir_comparison;

/*
 * The same picture is one that was only saved again, converted, resized or turned upright, with all
 * its frames or pages. The order of the two does not matter. Pictures that cannot be the same by
 * their headers are not decoded, so a fault further into a file may go unreported.
 */
rbir_status rbir_compare_images(rbir_comparison *comparison);

/* Whether one upright size can come from resizing the other. */
bool rbir_sizes_agree(int32_t width_a, int32_t height_a, int32_t width_b, int32_t height_b);

#endif
