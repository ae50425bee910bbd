/* Reads the EXIF orientation and undoes it. */
#include "image/pipeline/orientation.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <libexif/exif-data.h>

#include "image/pipeline/samples.h"

#define EXIF_PREFIX "Exif\0"
/* libexif looks no further than a JPEG segment reaches. */
#define MAX_EXIF_BYTES 65535

/* Whether the upright x and y run backward in the file, along whichever stored axis they follow. */

static int orientation_tag(ExifData *data) {
    const ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);

    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < sizeof(ExifShort))
        return 1;

    int value = exif_get_short(entry->data, exif_data_get_byte_order(data));

    return value >= 1 && value <= 8 ? value : 1;
}

bool rbir_exif_orientation(rbir_span exif, int *orientation) {
    *orientation = 1;

    /* libexif wants the prefix exactly once; PNG and WebP files come with and without it. */
    while (exif.size >= sizeof EXIF_PREFIX &&
           memcmp(exif.bytes, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0)
        exif = (rbir_span){exif.bytes + sizeof EXIF_PREFIX, exif.size - sizeof EXIF_PREFIX};
    if (exif.size == 0)
        return true;

    size_t size = exif.size < MAX_EXIF_BYTES ? exif.size : MAX_EXIF_BYTES;
    uint8_t *block = malloc(sizeof EXIF_PREFIX + size);
    ExifData *data = NULL;

    /* The library drops an entry that it has no memory for, and goes on. */
    errno = 0;
    if (block) {
        memcpy(block, EXIF_PREFIX, sizeof EXIF_PREFIX);
        memcpy(block + sizeof EXIF_PREFIX, exif.bytes, size);
        data = exif_data_new_from_data(block, (unsigned)(sizeof EXIF_PREFIX + size));
        free(block);
    }

    bool is_whole = data && errno != ENOMEM;

    if (is_whole)
        *orientation = orientation_tag(data);
    exif_data_unref(data);
    return is_whole;
}

rbir_box rbir_stored_box(int orientation, rbir_box box, int32_t width, int32_t height) {
    if (rbir_reverses_x(orientation))
        box = (rbir_box){width - box.right, box.top, width - box.left, box.bottom};
    if (rbir_reverses_y(orientation))
        box = (rbir_box){box.left, height - box.bottom, box.right, height - box.top};
    if (rbir_is_transposed(orientation))
        box = (rbir_box){box.top, box.left, box.bottom, box.right};
    return box;
}

void rbir_turn_upright(int orientation, const uint8_t *rows, int32_t width, int32_t height,
                       int32_t top, int32_t count, uint8_t *upright) {
    bool transposed = rbir_is_transposed(orientation);
    ptrdiff_t upright_width = transposed ? height : width;
    ptrdiff_t upright_height = transposed ? width : height;
    ptrdiff_t x_step = rbir_reverses_x(orientation) ? -1 : 1;
    ptrdiff_t y_step = rbir_reverses_y(orientation) ? -upright_width : upright_width;

    if (orientation == 1) {
        memcpy(upright + (size_t)top * width, rows, (size_t)count * width);
        return;
    }
    upright += x_step < 0 ? upright_width - 1 : 0;
    upright += y_step < 0 ? (upright_height - 1) * upright_width : 0;
    if (!transposed) {
        for (ptrdiff_t row = 0; row < count; row++)
            for (ptrdiff_t column = 0; column < width; column++)
                upright[(top + row) * y_step + column * x_step] = rows[row * width + column];
        return;
    }

    /* The row that goes furthest to the left. */
    ptrdiff_t first = x_step < 0 ? count - 1 : 0;

    RBIR_KERNEL(rbir_transpose)
    (rows + first * width, x_step * width, width, count, upright + (top + first) * x_step, y_step);
}
