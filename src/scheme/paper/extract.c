/* The union of the signatures of a picture's feature circles (Definition 1 and section III.C). */
#include "scheme/paper/extract.h"

#include <string.h>

#include "scheme/paper/palette.h"

/* A circle that holds the whole picture, which is the one region where there is no other. */
static const rbir_region whole_picture = {.radius = 2 * RBIR_SIDE * RBIR_REGION_UNIT};

static int first_pixel_from(int position) {
    return position < 0 ? 0 : position / RBIR_REGION_UNIT;
}

static int last_pixel_to(int position) {
    return position / RBIR_REGION_UNIT < RBIR_SIDE ? position / RBIR_REGION_UNIT : RBIR_SIDE - 1;
}

static int squared_offset(int pixel, int position) {
    int offset = pixel * RBIR_REGION_UNIT + RBIR_REGION_UNIT / 2 - position;

    return offset * offset;
}

/* Counts the colors of the pixels whose centers lie in the circle, and returns their number. */
static int count_colors(const uint8_t *colors, const rbir_region *circle, int *counts) {
    int total = 0;

    for (int y = first_pixel_from(circle->y - circle->radius);
         y <= last_pixel_to(circle->y + circle->radius); y++) {
        int room = circle->radius * circle->radius - squared_offset(y, circle->y);
        int left = first_pixel_from(circle->x - circle->radius);
        int right = last_pixel_to(circle->x + circle->radius);

        while (left <= right && squared_offset(left, circle->x) > room)
            left++;
        while (left <= right && squared_offset(right, circle->x) > room)
            right--;
        for (int x = left; x <= right; x++)
            counts[colors[y * RBIR_SIDE + x]]++;
        total += right - left + 1;
    }
    return total;
}

static void add_region(const uint8_t *colors, const rbir_region *circle, uint8_t *signature) {
    int counts[RBIR_PAPER_COLORS] = {0};
    int total = count_colors(colors, circle, counts);

    for (int color = 0; total > 0 && color < RBIR_PAPER_COLORS; color++) {
        /* ceil((count / total + 0.05) m), from 1 to m */
        int place =
            ((20 * counts[color] + total) * RBIR_PAPER_BLOCK_BITS + 20 * total - 1) / (20 * total);
        int bit = color * RBIR_PAPER_BLOCK_BITS +
                  (place < RBIR_PAPER_BLOCK_BITS ? place : RBIR_PAPER_BLOCK_BITS) - 1;

        signature[bit / 8] |= 0x80 >> bit % 8;
    }
}

void rbir_paper_extract(const rbir_picture *picture, void *workspace, uint8_t *signature) {
    rbir_paper_workspace *space = workspace;
    rbir_regions found;

    RBIR_KERNEL(rbir_find_regions)(picture, &space->regions, &found);
    RBIR_KERNEL(rbir_paper_classify)(picture, space->colors);
    memset(signature, 0, RBIR_PAPER_BYTES);
    if (found.count == 0)
        add_region(space->colors, &whole_picture, signature);
    for (int i = 0; i < found.count; i++)
        add_region(space->colors, &found.regions[i], signature);
}
