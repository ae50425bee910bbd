/* Each side of the part votes. At a seam the detail ends, or the colors step all along it. */
#include "cli/duplicates/seams.h"

#include <math.h>

#include "image/image.h"

#define SIDE 128
/* In pixels: how far a seam may lie from its place, and how far from it lines are looked at. */
#define SLACK 1
#define APART 3
/* In levels, summed over the three colors. */
#define LEAST_STEP 24
#define MOST_PLAIN_DETAIL 2
#define LEAST_STEPPING_SHARE 0.6
#define LEAST_FALL_OF_DETAIL 3

/* A side of the part, in pixels. */
typedef struct side {
    const rbir_raster *raster;
    int axis; /* across it */
    int place, outward, from, to;
} side;

static int level_at(const side *self, int plane, int across, int along) {
    across = CLAMP(across, 0, SIDE - 1);
    return self->raster->planes[plane * SIDE * SIDE +
                                (self->axis == 0 ? along * SIDE + across : across * SIDE + along)];
}

static int step_at(const side *self, int across, int along) {
    int sum = 0;

    for (int plane = 0; plane < 3; plane++)
        sum += abs(level_at(self, plane, across + 1, along) -
                   level_at(self, plane, across - 1, along));
    return sum;
}

static bool has_step(const side *self) {
    for (int across = self->place - SLACK - 1; across <= self->place + SLACK; across++) {
        int count = 0;

        for (int along = self->from; along < self->to; along++)
            count += step_at(self, across, along) >
                     MAX(LEAST_STEP, 1.5 * step_at(self, across - self->outward * APART, along));
        if (count > LEAST_STEPPING_SHARE * (self->to - self->from))
            return true;
    }
    return false;
}

/* How far pixels are from the mean of their neighbors, on a line that far outside. */
static double detail_at(const side *self, int distance) {
    int across = self->place + self->outward * distance, sum = 0;

    for (int plane = 0; plane < 3; plane++)
        for (int along = self->from + 1; along + 1 < self->to; along++)
            sum += abs(2 * level_at(self, plane, across, along) -
                       level_at(self, plane, across, along - 1) -
                       level_at(self, plane, across, along + 1));
    return sum / 2.0 / MAX(1, self->to - self->from - 2);
}

static cli_surround vote_of(const side *self) {
    double inside = detail_at(self, -APART), outside = detail_at(self, APART);

    if (inside > LEAST_FALL_OF_DETAIL * outside + MOST_PLAIN_DETAIL || has_step(self))
        return CLI_SET_IN;
    return outside > MAX(MOST_PLAIN_DETAIL, inside / 2) ? CLI_GOES_ON : CLI_SURROUND_UNCLEAR;
}

static int pixel_at(double place) {
    return (int)CLAMP(lround(place * SIDE), 0, SIDE);
}

cli_surround cli_surround_of(GBytes *image, cli_extent part) {
    rbir_reading reading = {.bytes = g_bytes_get_data(image, NULL),
                            .size = g_bytes_get_size(image)};
    rbir_raster raster = {
        .kind = RBIR_RASTER_RGB, .detail = RBIR_DETAIL_FINE, .width = SIDE, .height = SIDE};
    bool is_read = rbir_read_raster(&reading, NULL, &raster) == RBIR_OK;
    int votes[3] = {0};

    for (int axis = 0; axis < 2 && is_read; axis++)
        for (int outward = -1; outward <= 1; outward += 2) {
            side one = {&raster,
                        axis,
                        pixel_at(outward < 0 ? part.from[axis] : part.to[axis]),
                        outward,
                        pixel_at(part.from[!axis]),
                        pixel_at(part.to[!axis])};

            if ((outward < 0 ? one.place : SIDE - one.place) >= APART)
                votes[vote_of(&one)]++;
        }
    free(raster.planes);
    if (votes[CLI_SET_IN] == votes[CLI_GOES_ON])
        return CLI_SURROUND_UNCLEAR;
    return votes[CLI_SET_IN] > votes[CLI_GOES_ON] ? CLI_SET_IN : CLI_GOES_ON;
}
