/* Compares the colors of two pictures at the points of a grid. */
#include "scheme/copy/correlation/color_agreement.h"

#define GRID 24

/* Plain pictures that differ by this many levels in a channel do not agree at all. */
#define PLAIN_DIFFERENCE 12

/* Further from gray than a tint like sepia. */
#define VIVID_CHROMA 38
#define LIKE_HUE_COSINE 0.8F
/* So many points agree in any case, so that a few stray ones decide nothing. */
#define GRANTED_POINTS 24

static float grid_place(int index) {
    return ((float)index + 0.5F) / GRID - 0.5F;
}

static void color_at(const rbir_picture *picture, const rbir_pyramid *pyramid, float x, float y,
                     float color[3]) {
    int column = (int)((pyramid->middle[0] + x * pyramid->share[0]) * RBIR_SIDE);
    int row = (int)((pyramid->middle[1] + y * pyramid->share[1]) * RBIR_SIDE);

    for (int channel = 0; channel < 3; channel++)
        color[channel] = picture->planes[channel][row * RBIR_SIDE + column];
}

float rbir_plain_agreement(const rbir_picture *const pictures[2], const rbir_pyramid pyramids[2]) {
    float sums[3] = {0};

    for (int point = 0; point < GRID * GRID; point++) {
        float colors[2][3];

        for (int which = 0; which < 2; which++)
            color_at(pictures[which], &pyramids[which], grid_place(point % GRID),
                     grid_place(point / GRID), colors[which]);
        for (int channel = 0; channel < 3; channel++)
            sums[channel] += fabsf(colors[0][channel] - colors[1][channel]);
    }
    return fmaxf(0, 1 - fmaxf(sums[0], fmaxf(sums[1], sums[2])) / (PLAIN_DIFFERENCE * GRID * GRID));
}

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Fills the color less its gray. Returns false where that is not vivid, and off the content. */
static bool hue_at(const rbir_picture *picture, const rbir_pyramid *pyramid, float x, float y,
                   float hue[3]) {
    float gray;

    if (fabsf(x) > 0.49F || fabsf(y) > 0.49F)
        return false;
    color_at(picture, pyramid, x, y, hue);
    gray = (hue[0] + hue[1] + hue[2]) / 3;
    for (int channel = 0; channel < 3; channel++)
        hue[channel] -= gray;
    return dot(hue, hue) > VIVID_CHROMA * VIVID_CHROMA;
}

float rbir_hue_agreement(const rbir_picture *const pictures[2], const rbir_pyramid pyramids[2],
                         const rbir_pose *pose) {
    int frame = pose->frame;
    int vivid = GRANTED_POINTS, alike = GRANTED_POINTS;

    for (int point = 0; point < GRID * GRID; point++) {
        float x = grid_place(point % GRID), y = grid_place(point / GRID);
        float a[3], b[3];

        if (hue_at(pictures[frame], &pyramids[frame], x, y, a) &&
            hue_at(pictures[!frame], &pyramids[!frame], rbir_map_point(&pose->map, 0, x, y),
                   rbir_map_point(&pose->map, 1, x, y), b)) {
            vivid++;
            alike += dot(a, b) >= LIKE_HUE_COSINE * sqrtf(dot(a, a) * dot(b, b));
        }
    }
    return (float)alike / (float)vivid;
}
