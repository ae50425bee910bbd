/* Gives the training program the very pixels and measures that extraction works on. */
#include "scheme/photo/theme.h"
#include "image/image.h"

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

#pragma GCC visibility pop
