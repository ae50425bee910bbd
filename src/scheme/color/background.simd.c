/*
 * The background has the color of the picture's rim, and spreads from there through everything
 * smooth that is only lighter or darker: gradients and soft shadows. An outline stops it.
 */
#include "scheme/color/background.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define SIDE RBIR_SUBJECT_SIDE
#define PIXELS ((ptrdiff_t)RBIR_SUBJECT_PIXELS)

/* The rim lies inside any thin frame. */
#define INSET 3
#define RIM_SIDE (SIDE - 2 * INSET - 1)
#define RIM_PIXELS (4 * RIM_SIDE)

/* All in levels of a channel. */
#define ALPHA_SLACK 16
#define PLAIN_SLACK 4
#define MOST_NOISE 6
#define SMOOTH_STEP 5
#define MOST_SHADING 80
#define MOST_TINT 20

/* Around a subject, JPEG leaves ripples in the background; and within, the two colors mix. */
#define HALO_PIXELS 8
#define MIXED_PIXELS 2

/* With fewer pixels than this, there is no subject. */
#define LEAST_SUBJECT 12

static inline uint8_t *pixels_of(rbir_mask *mask) {
    return mask->padded + SIDE;
}

static inline uint8_t larger(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

static inline uint8_t apart(uint8_t a, uint8_t b) {
    return a > b ? a - b : b - a;
}

static int count_of(const uint8_t *mask) {
    int count = 0;

    for (ptrdiff_t at = 0; at < PIXELS; at++)
        count += mask[at];
    return count;
}

/* Clockwise from the top left corner. */
static int rim_pixel(int place) {
    static const int steps[] = {1, SIDE, -1, -SIDE};
    int side = place / RIM_SIDE;
    int x = side == 1 || side == 2 ? INSET + RIM_SIDE : INSET;
    int y = side >= 2 ? INSET + RIM_SIDE : INSET;

    return y * SIDE + x + place % RIM_SIDE * steps[side];
}

/* A subject may reach past one edge, or past the middle of any. */
static bool surrounds(const uint8_t *mask) {
    int rim = 0, corners = 0;

    for (int place = 0; place < RIM_PIXELS; place++) {
        rim += mask[rim_pixel(place)];
        corners += place % RIM_SIDE == 0 && mask[rim_pixel(place)];
    }
    return 3 * rim >= (corners == 4 ? 1 : 2) * RIM_PIXELS;
}

static uint8_t median_of(const int counts[256]) {
    int level = 0;

    for (int seen = counts[0]; 2 * seen < RIM_PIXELS; seen += counts[level])
        level++;
    return (uint8_t)level;
}

typedef struct ground {
    uint8_t color[3];
    uint8_t noise; /* the usual step between neighbors */
} ground;

/* The corners count most, since a subject may cover half of the rim. */
static ground ground_of(const uint8_t *planes) {
    int levels[3][256] = {0}, steps[256] = {0};
    ground found;

    for (int place = 0; place < RIM_PIXELS; place++) {
        int along = place % RIM_SIDE;
        int at = rim_pixel(place);
        uint8_t step = 0;

        for (int plane = 0; plane < 3; plane++) {
            const uint8_t *pixels = planes + plane * PIXELS;

            if (4 * along < RIM_SIDE || 4 * along >= 3 * RIM_SIDE)
                levels[plane][pixels[at]] += 2;
            step = larger(step, apart(pixels[at], pixels[at + SIDE + 1]));
        }
        steps[step]++;
    }
    for (int plane = 0; plane < 3; plane++)
        found.color[plane] = median_of(levels[plane]);
    found.noise = median_of(steps);
    return found;
}

/* Marks the pixels of the ground's own color, those not far from it, and those that the background
 * may spread through. */
static void compare_with_ground(const uint8_t *restrict planes, ground of, uint8_t *restrict plain,
                                uint8_t *restrict faint, uint8_t *restrict open) {
    uint8_t slack = PLAIN_SLACK + 2 * of.noise, smooth = SMOOTH_STEP + 2 * of.noise;

    memset(open, 0, PIXELS);
    for (const uint8_t *plane = planes; plane < planes + 3 * PIXELS; plane += PIXELS)
        for (ptrdiff_t at = SIDE; at < PIXELS - SIDE; at++)
            open[at] = larger(open[at], larger(apart(plane[at - 1], plane[at + 1]),
                                               apart(plane[at - SIDE], plane[at + SIDE])));
    for (ptrdiff_t at = 0; at < PIXELS; at++) {
        int16_t red = (int16_t)(planes[at] - of.color[0]);
        int16_t green = (int16_t)(planes[PIXELS + at] - of.color[1]);
        int16_t blue = (int16_t)(planes[2 * PIXELS + at] - of.color[2]);
        uint8_t shading = larger(apart(planes[at], of.color[0]),
                                 larger(apart(planes[PIXELS + at], of.color[1]),
                                        apart(planes[2 * PIXELS + at], of.color[2])));
        bool is_tinted = ((uint16_t)(red - green + MOST_TINT) > 2 * MOST_TINT) |
                         ((uint16_t)(blue - green + MOST_TINT) > 2 * MOST_TINT);

        plain[at] = shading <= slack;
        faint[at] = shading <= MOST_SHADING;
        open[at] =
            (shading <= slack) | ((open[at] <= smooth) & (shading <= MOST_SHADING) & !is_tinted);
    }
}

/* Moves a run of open pixels, and all that it touches, from one mask to the other. */
static void flood(uint8_t *open, uint8_t *reached, uint16_t *stack, int start) {
    int waiting = 0;

    /* Two runs that touch cause one wait at most, and there are fewer such pairs than pixels. */
    for (stack[waiting++] = (uint16_t)start; waiting > 0;) {
        int first = stack[--waiting], row = first - first % SIDE;

        if (!open[first])
            continue;

        const uint8_t *closed = memchr(open + first, 0, row + SIDE - first);
        int end = closed ? (int)(closed - open) : row + SIDE;

        while (first > row && open[first - 1])
            first--;
        memset(open + first, 0, end - first);
        memset(reached + first, 1, end - first);
        for (int step = -SIDE; step <= SIDE; step += 2 * SIDE) {
            const uint8_t *at = open + first + step, *stop = open + end + step;

            while (at && (at = memchr(at, 1, stop - at))) {
                stack[waiting++] = (uint16_t)(at - open);
                at = memchr(at, 0, stop - at);
            }
        }
    }
}

/* Takes a plain background from the subject, if there is one. */
static bool remove_background(const uint8_t *planes, rbir_background_workspace *space) {
    uint8_t *plain = pixels_of(&space->plain), *open = pixels_of(&space->open);
    uint8_t *background = pixels_of(&space->background), *subject = pixels_of(&space->subject);
    ground found = ground_of(planes);
    int inside = 0, enclosed = 0;

    if (found.noise > MOST_NOISE)
        return false;
    compare_with_ground(planes, found, plain, pixels_of(&space->faint), open);
    for (int place = 0; place < RIM_PIXELS; place++)
        if (plain[rim_pixel(place)])
            flood(open, background, space->stack, rim_pixel(place));
    if (!surrounds(background))
        return false;

    for (ptrdiff_t y = 0; y < SIDE; y++) {
        uint8_t *row = background + y * SIDE;

        /* The frame outside the rim goes with the rim. */
        if (y < INSET || y >= SIDE - INSET)
            memset(row, 1, SIDE);
        memset(row, 1, INSET);
        memset(row + SIDE - INSET, 1, INSET);
    }
    for (ptrdiff_t at = 0; at < PIXELS; at++) {
        subject[at] &= !background[at];
        inside += subject[at];
        enclosed += subject[at] & plain[at];
    }
    /* A little of the ground's color inside is a print or a highlight. Much is a hole, as in a
     * ring. */
    if (3 * enclosed > inside)
        for (ptrdiff_t at = 0; at < PIXELS; at++)
            subject[at] &= !plain[at];
    return true;
}

/* A subject that is translucent all over has its densest parts. */
static void mark_opaque(const uint8_t *restrict alpha, uint8_t *restrict opaque,
                        uint8_t *restrict clear) {
    uint8_t densest = 0;

    for (ptrdiff_t at = 0; at < PIXELS; at++)
        densest = larger(densest, alpha[at]);

    uint8_t least = densest > ALPHA_SLACK ? densest - ALPHA_SLACK : 0;

    for (ptrdiff_t at = 0; at < PIXELS; at++) {
        opaque[at] = alpha[at] >= least;
        clear[at] = alpha[at] < least;
    }
}

static void erode(const uint8_t *mask, const uint8_t *may_go, uint8_t *restrict core) {
    for (ptrdiff_t at = 0; at < PIXELS; at++)
        core[at] = mask[at] & ((may_go[at] ^ 1) |
                               (mask[at - 1] & mask[at + 1] & mask[at - SIDE] & mask[at + SIDE]));
}

/* Takes marked pixels from the outline again and again, while a thin subject keeps a fair part. */
static void peel(rbir_background_workspace *space, const uint8_t *may_go, int rounds) {
    uint8_t *subject = pixels_of(&space->subject), *core = pixels_of(&space->core);
    int count = count_of(subject);

    for (int round = 0; round < rounds; round++) {
        erode(subject, may_go, core);
        if (4 * count_of(core) < count)
            return;
        memcpy(subject, core, PIXELS);
    }
}

const uint8_t *RBIR_THIS_PATH(rbir_find_subject)(const uint8_t *planes,
                                                 rbir_background_workspace *space) {
    uint8_t *subject = pixels_of(&space->subject), *core = pixels_of(&space->core);

    memset(space, 0, offsetof(rbir_background_workspace, stack));
    mark_opaque(planes + 3 * PIXELS, subject, core);
    if (surrounds(core) || !remove_background(planes, space))
        return subject;
    if (count_of(subject) < LEAST_SUBJECT) {
        mark_opaque(planes + 3 * PIXELS, subject, core);
        return subject;
    }
    peel(space, pixels_of(&space->faint), HALO_PIXELS);
    peel(space, subject, MIXED_PIXELS);
    return subject;
}
