/* Lays the edit on the first picture, matches their tones, and looks for cells that stand out. */
#include "cli/duplicates/marks.h"

#include <math.h>

/* Previews are read at this share of their size, which smooths away their codec's noise. */
#define SMOOTHING 0.6

#define ALIGNMENT_SAMPLES 64
#define COARSEST_STEP (1.0 / 64)
#define FINEST_STEP (1.0 / 2048)
#define MOST_MOVES 200

/* In levels. A difference beyond the first is a change, and says no more about the alignment. */
#define OUTLIER 32
#define MOST_MISFIT 18
#define LEAST_MARKED 20
#define USUAL_FACTOR 3
#define EDGE_SHARE 0.2

/* Below this, a cell is flat, and says nothing of how well edges agree. */
#define LEAST_RANGE 24

typedef struct fitting {
    rbir_raster rasters[2];
    double gain, offset; /* from the first's luma to the edit's */
} fitting;

typedef struct color {
    double luma, blue, red;
} color;

/* Interpolates. Returns false outside the picture. */
static bool color_at(const rbir_raster *raster, double across, double down, color *found) {
    if (across < 0 || across > 1 || down < 0 || down > 1)
        return false;

    double x = fmax(0, across * raster->width - 0.5), y = fmax(0, down * raster->height - 0.5),
           rgb[3];
    int left = (int)x, top = (int)y;
    int right = left + 1 < raster->width, below = top + 1 < raster->height ? raster->width : 0;

    for (int i = 0; i < 3; i++) {
        const uint8_t *at =
            raster->planes + ((size_t)i * raster->height + top) * raster->width + left;
        double upper = at[0] + (x - left) * (at[right] - at[0]);
        double lower = at[below] + (x - left) * (at[below + right] - at[below]);

        rgb[i] = upper + (y - top) * (lower - upper);
    }
    found->luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
    found->blue = 0.564 * (rgb[2] - found->luma);
    found->red = 0.713 * (rgb[0] - found->luma);
    return true;
}

static bool colors_at(const fitting *self, const cli_marks *marks, double across, double down,
                      color *colors) {
    return color_at(&self->rasters[0], marks->origin[0] + across * marks->scale[0],
                    marks->origin[1] + down * marks->scale[1], &colors[0]) &&
           color_at(&self->rasters[1], across, down, &colors[1]);
}

/* Returns the mean difference that is left once the tones are matched. */
static double misfit(fitting *self, const cli_marks *marks) {
    double lumas[ALIGNMENT_SAMPLES * ALIGNMENT_SAMPLES][2], sums[2] = {0}, squares[2] = {0};
    int count = 0;
    double total = 0;

    for (int row = 0; row < ALIGNMENT_SAMPLES; row++)
        for (int column = 0; column < ALIGNMENT_SAMPLES; column++) {
            color colors[2];

            if (!colors_at(self, marks, (column + 0.5) / ALIGNMENT_SAMPLES,
                           (row + 0.5) / ALIGNMENT_SAMPLES, colors))
                continue;
            for (int i = 0; i < 2; i++) {
                sums[i] += lumas[count][i] = colors[i].luma;
                squares[i] += colors[i].luma * colors[i].luma;
            }
            count++;
        }
    if (count < ALIGNMENT_SAMPLES)
        return INFINITY;

    double gain = sqrt((squares[1] - sums[1] * sums[1] / count + count) /
                       (squares[0] - sums[0] * sums[0] / count + count));
    double offset = (sums[1] - gain * sums[0]) / count, as_they_are = 0;

    for (int i = 0; i < count; i++) {
        total += fmin(OUTLIER, fabs(lumas[i][1] - gain * lumas[i][0] - offset));
        as_they_are += fmin(OUTLIER, fabs(lumas[i][1] - lumas[i][0]));
    }
    /* A large caption shifts the mean, although the tones are untouched. */
    self->gain = total < as_they_are ? gain : 1;
    self->offset = total < as_they_are ? offset : 0;
    return fmin(total, as_they_are) / count;
}

/* Moves each edge of the edit in turn, by ever smaller steps. */
static double refine(fitting *self, cli_marks *marks, double best) {
    double step = COARSEST_STEP;

    for (int moves = 0; step >= FINEST_STEP && moves < MOST_MOVES; moves++) {
        double before = best;

        for (int way = 0; way < 8; way++) {
            cli_marks moved = *marks;
            int axis = way / 4;
            double by = way % 2 ? step : -step;

            moved.origin[axis] += way % 4 < 2 ? by : 0;
            moved.scale[axis] += way % 4 < 2 ? -by : by;

            double tried = misfit(self, &moved);

            if (tried < best) {
                best = tried;
                *marks = moved;
            }
        }
        if (best == before)
            step /= 2;
    }
    return misfit(self, marks);
}

static cli_marks placed_by_boxes(const cli_row *first, const cli_member *edit) {
    const cli_row *second = &edit->entry->row;
    rbir_box a = edit->boxes[0], b = edit->boxes[1];
    double from[] = {(double)b.left / second->width, (double)b.top / second->height};
    double to[] = {(double)(edit->is_mirrored ? a.right : a.left) / first->width,
                   (double)a.top / first->height};
    cli_marks marks = {.scale = {(edit->is_mirrored ? -1.0 : 1.0) * (a.right - a.left) /
                                     first->width * second->width / MAX(1, b.right - b.left),
                                 (double)(a.bottom - a.top) / first->height * second->height /
                                     MAX(1, b.bottom - b.top)}};

    for (int axis = 0; axis < 2; axis++)
        marks.origin[axis] = to[axis] - from[axis] * marks.scale[axis];
    return marks;
}

typedef struct cell {
    double peaks[2]; /* of the difference in luma, and in chroma */
    double low, high;
} cell;

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double limit_for(const cell *cells, int kind) {
    double peaks[CLI_MARK_GRID * CLI_MARK_GRID];
    int count = 0;

    for (int i = 0; i < CLI_MARK_GRID * CLI_MARK_GRID; i++)
        if (cells[i].high - cells[i].low >= LEAST_RANGE)
            peaks[count++] = cells[i].peaks[kind];
    qsort(peaks, count, sizeof *peaks, compare_doubles);
    return fmax(LEAST_MARKED, count > 0 ? USUAL_FACTOR * peaks[count / 3] : 0);
}

static void mark_cells(const fitting *self, cli_marks *marks) {
    const rbir_raster *edit = &self->rasters[1];
    cell cells[CLI_MARK_GRID * CLI_MARK_GRID];

    for (int i = 0; i < CLI_MARK_GRID * CLI_MARK_GRID; i++)
        cells[i] = (cell){.low = UINT8_MAX};
    for (int y = 1; y < edit->height - 1; y++)
        for (int x = 1; x < edit->width - 1; x++) {
            cell *own = &cells[y * CLI_MARK_GRID / edit->height * CLI_MARK_GRID +
                               x * CLI_MARK_GRID / edit->width];
            color colors[2];

            if (!colors_at(self, marks, (x + 0.5) / edit->width, (y + 0.5) / edit->height, colors))
                continue;

            double expected = CLAMP(self->gain * colors[0].luma + self->offset, 0, UINT8_MAX);

            own->peaks[0] = fmax(own->peaks[0], fabs(colors[1].luma - expected));
            own->peaks[1] = fmax(own->peaks[1], fmax(fabs(colors[1].blue - colors[0].blue),
                                                     fabs(colors[1].red - colors[0].red)));
            own->low = fmin(own->low, colors[0].luma);
            own->high = fmax(own->high, colors[0].luma);
        }

    double limits[] = {limit_for(cells, 0), limit_for(cells, 1)};
    /* Interpolating softens edges, and the previews' chroma is coarse in any case. */
    bool is_interpolated = fabs(marks->scale[0]) != 1 || marks->scale[1] != 1;

    for (int i = 0; i < CLI_MARK_GRID * CLI_MARK_GRID; i++) {
        double at_edges = EDGE_SHARE * fmax(0, cells[i].high - cells[i].low);

        marks->count += marks->cells[i / CLI_MARK_GRID][i % CLI_MARK_GRID] =
            cells[i].peaks[0] > limits[0] + is_interpolated * at_edges ||
            cells[i].peaks[1] > limits[1] + at_edges;
    }
}

/* Reads both so that a pixel of one covers as much of the picture as a pixel of the other. */
static bool read_rasters(fitting *self, GBytes *const *previews, const cli_marks *marks) {
    rbir_reading readings[2];

    for (int i = 0; i < 2; i++) {
        readings[i] = (rbir_reading){.bytes = g_bytes_get_data(previews[i], NULL),
                                     .size = g_bytes_get_size(previews[i])};
        if (rbir_read_header(&readings[i]) != RBIR_OK)
            return false;
    }

    double coarser = readings[0].width * fabs(marks->scale[0]) / readings[1].width;

    for (int i = 0; i < 2; i++) {
        double scale = SMOOTHING * fmin(1, i == 0 ? 1 / coarser : coarser);

        self->rasters[i] = (rbir_raster){.kind = RBIR_RASTER_RGB,
                                         .detail = RBIR_DETAIL_FINE,
                                         .width = MAX(1, (int)(readings[i].width * scale)),
                                         .height = MAX(1, (int)(readings[i].height * scale))};
        if (rbir_read_raster(&readings[i], NULL, &self->rasters[i]) != RBIR_OK)
            return false;
    }
    return true;
}

void cli_find_marks(GBytes *const *previews, const cli_row *first, const cli_member *edit,
                    cli_marks *marks) {
    fitting self = {0};
    cli_marks whole = {.origin = {edit->is_mirrored, 0}, .scale = {edit->is_mirrored ? -1 : 1, 1}};

    *marks = placed_by_boxes(first, edit);
    if (previews[0] && previews[1] && read_rasters(&self, previews, marks)) {
        double left = refine(&self, marks, misfit(&self, marks));

        /* Most edits leave the frame as it is, and a search would only come close to that. */
        if (misfit(&self, &whole) <= 1.1 * left)
            *marks = whole;
        marks->is_aligned = misfit(&self, marks) < MOST_MISFIT;
    }
    if (marks->is_aligned)
        mark_cells(&self, marks);
    free(self.rasters[0].planes);
    free(self.rasters[1].planes);
}
