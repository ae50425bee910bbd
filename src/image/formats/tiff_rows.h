/* Turns the samples of a TIFF row into pixels that a layer takes. */
#ifndef RBIR_IMAGE_TIFF_ROWS_H
#define RBIR_IMAGE_TIFF_ROWS_H

#include "base/vector.h"
#include "image/reading.h"

#define RBIR_MAX_TIFF_PLANES 5 /* inks and alpha */

typedef struct rbir_tiff_layout {
    int32_t width;
    int bits;        /* of a sample, up to 16 */
    int interleaved; /* the samples that a pixel has in each plane */
    int planes;      /* those that are read: 1, or one for each color and for alpha */
    int colors;      /* 1, 3 or 4 */
    int alpha;       /* which sample of a pixel it is, or 0 */
    bool is_premultiplied;
    bool is_inverted; /* white is zero */
    bool has_palette;
    uint8_t palette[256][3];
} rbir_tiff_layout;

/* Of the pixels. Inks with alpha are laid over white, and so lose it. */
static inline int rbir_tiff_channels(const rbir_tiff_layout *layout) {
    return layout->colors == 4 ? 4
                               : (layout->has_palette ? 3 : layout->colors) + (layout->alpha > 0);
}

/* The memory that rbir_convert_tiff_row needs. */
static inline size_t rbir_tiff_scratch_bytes(const rbir_tiff_layout *layout) {
    return ((size_t)layout->width + 8) * (layout->interleaved + 2 * RBIR_MAX_TIFF_PLANES);
}

/* Takes a row of each plane. The pixels lie in the first of these or in the scratch memory. */
RBIR_DECLARE_KERNEL(const uint8_t *, rbir_convert_tiff_row, const rbir_tiff_layout *layout,
                    const uint8_t *const *rows, uint8_t *scratch);

#endif
