/* Counts the colors of a subject's pixels. */
#include "scheme/color/subject.h"

#include "scheme/color/background.h"
#include "scheme/color/color.h"

#define SIDE RBIR_SUBJECT_SIDE
#define PIXELS ((ptrdiff_t)RBIR_SUBJECT_PIXELS)

const size_t rbir_subject_workspace_bytes = sizeof(rbir_background_workspace);

void rbir_subject_choose_size(rbir_raster *raster) {
    raster->width = raster->height = SIDE;
}

void rbir_subject_colors(const rbir_raster *raster, void *workspace, uint8_t *signature) {
    const uint8_t *red = raster->planes;
    const uint8_t *counts = RBIR_KERNEL(rbir_find_subject)(red, workspace);
    rbir_color_mix mix = {0};

    for (int y = 0; y < SIDE; y++)
        for (int x = 0, at = y * SIDE; x < SIDE; x++, at++)
            if (counts[at])
                mix.amounts[rbir_dithered_color(red[at], red[PIXELS + at], red[2 * PIXELS + at],
                                                y % 8 * 8 + x % 8)]++;
    rbir_color_of_mix(&mix, signature);
}
