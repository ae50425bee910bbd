/* The filters' weights. */
#include "compare/pixels/resize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

/* Filters grow no wider than at this step, which only a sliver of a picture exceeds. */
#define MOST_FILTER_STEP 16
#define MOST_TAPS (6 * MOST_FILTER_STEP + (2 << RBIR_MOST_HALVINGS) + RBIR_RESIZE_LANES)

rbir_resize_method rbir_stretching(rbir_filter filter, const rbir_raster *source,
                                   const rbir_raster *target) {
    return (rbir_resize_method){
        .filter = filter,
        .step = {(double)source->width / target->width, (double)source->height / target->height}};
}

/* In pixels of the source, from the output's center. */
static double reach_of(rbir_filter filter, double step) {
    switch (filter) {
    case RBIR_FILTER_CUBIC:
    case RBIR_FILTER_MITCHELL:
        return 2 * step;
    case RBIR_FILTER_BICUBIC:
        return 2;
    case RBIR_FILTER_LANCZOS_4:
        return 4;
    case RBIR_FILTER_LANCZOS:
        return 3 * step;
    case RBIR_FILTER_TENT:
    case RBIR_FILTER_HAMMING:
        return step;
    case RBIR_FILTER_BOX:
        return step / 2;
    default:
        return (step + 1) / 2;
    }
}

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double lanczos(double x, int lobes) {
    return x < lobes ? sinc(x) * sinc(x / lobes) : 0;
}

/* Mitchell and Netravali's family. */
static double cubic(double x, double b, double c) {
    if (x < 1)
        return ((2 - 1.5 * b - c) * x + 2 * b + c - 3) * x * x + 1 - b / 3;
    return x < 2 ? (2 - x) * (2 - x) * ((2 - x) * b / 6 - (x - 1) * c) : 0;
}

static double weight_of(rbir_filter filter, double offset, double step) {
    double distance = fabs(offset) / step;

    switch (filter) {
    case RBIR_FILTER_CUBIC:
        return cubic(distance, 0, 0.5);
    case RBIR_FILTER_MITCHELL:
        return cubic(distance, 1.0 / 3, 1.0 / 3);
    case RBIR_FILTER_BICUBIC:
        return cubic(fabs(offset), 0, 0.75);
    case RBIR_FILTER_LANCZOS:
        return lanczos(distance, 3);
    case RBIR_FILTER_LANCZOS_4:
        return lanczos(fabs(offset), 4);
    case RBIR_FILTER_HAMMING:
        return distance < 1 ? sinc(distance) * (0.54 + 0.46 * cos(M_PI * distance)) : 0;
    case RBIR_FILTER_TENT:
        return fmax(0, 1 - distance);
    case RBIR_FILTER_AREA:
        return fmax(0, fmin(1, (step + 1) / 2 - fabs(offset)));
    case RBIR_FILTER_BOX:
        return offset * (1 / step) > -0.5 && offset * (1 / step) <= 0.5;
    case RBIR_FILTER_BILINEAR:
        return fmax(0, 1 - fabs(offset));
    default:
        return fabs(offset) < 0.5;
    }
}

/* The filter works on samples that are each the mean of `run` pixels. */
static void weigh_output(rbir_resize_axis *axis, int32_t output, rbir_filter filter, double center,
                         double step, int32_t run, int32_t pixels) {
    double reach = reach_of(filter, step), running[MOST_TAPS], total = 0, weight = 0;
    int32_t first = run * rbir_clamp((int32_t)floor(center - reach + 0.5), 0, (pixels - 1) / run);
    int32_t end = rbir_clamp(run * (int32_t)floor(center + reach + 0.5), first + 1, pixels);
    int32_t count = rbir_min(end - first, axis->span);
    int16_t *weights = axis->weights + (size_t)output * axis->span;

    axis->first[output] = first;
    axis->count[output] = count;
    for (int32_t k = 0, sample = first / run; k < count; k++) {
        if (k % run == 0)
            weight = weight_of(filter, sample++ - center + 0.5, step);
        running[k] = total += weight;
    }
    /* Rounding the running total makes the weights sum to one exactly. */
    for (int32_t k = 0, given = 0; k < count; k++) {
        int32_t due =
            (int32_t)lrint((total == 0 ? 1 : running[k] / total) * (1 << RBIR_RESIZE_WEIGHT_BITS));

        weights[k] = (int16_t)(due - given);
        given = due;
    }
}

static bool make_axis(rbir_resize_axis *axis, const rbir_resize_method *method, int direction,
                      int32_t samples, int32_t outputs) {
    int32_t run = 1 << method->halvings;
    double step = method->step[direction] / run;
    double width = fmax(1, fmin(method->step[direction], MOST_FILTER_STEP) / run);
    double origin = method->origin[direction] / run, stepped = origin + step / 2;

    axis->span = rbir_round_up(run * ((int32_t)(2 * reach_of(method->filter, width)) + 2),
                               RBIR_RESIZE_LANES);
    axis->first = calloc(outputs, 2 * sizeof(int32_t) + axis->span * sizeof(int16_t));
    if (!axis->first)
        return false;
    axis->count = axis->first + outputs;
    axis->weights = (int16_t *)(axis->count + outputs);
    /* Where a center falls between two pixels, the order of this arithmetic picks one. */
    for (int32_t output = 0; output < outputs; output++, stepped += step)
        weigh_output(axis, output, method->filter,
                     method->filter == RBIR_FILTER_NEAREST ? floor(stepped) + 0.5
                                                           : origin + (output + 0.5) * step,
                     width, run, samples);
    return true;
}

/* sRGB's curve, both ways. */
static void make_light_tables(rbir_resizer *resizer) {
    for (int level = 0; level < 256; level++) {
        double value = level / 255.0;
        double light = value < 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);

        resizer->to_linear[level] = (int16_t)lround(light * (255 << RBIR_RESIZE_SAMPLE_BITS));
    }
    for (int light = 0, level = 0; light < RBIR_RESIZE_LEVELS; light++) {
        if (level < 255 && 2 * light > resizer->to_linear[level] + resizer->to_linear[level + 1])
            level++;
        resizer->from_linear[light] = (uint8_t)level;
    }
}

bool rbir_open_resizer(rbir_resizer *resizer, const rbir_resize_method *method,
                       const rbir_raster *source, rbir_raster *target) {
    resizer->source = source;
    resizer->target = target;
    resizer->in_linear_light = method->in_linear_light;
    resizer->axes[0].first = resizer->axes[1].first = resizer->sums = NULL;
    resizer->ring = NULL;
    resizer->passes = method->passes;
    if (method->in_linear_light)
        make_light_tables(resizer);
    if (!make_axis(&resizer->axes[0], method, 0, source->width, target->width) ||
        !make_axis(&resizer->axes[1], method, 1, source->height, target->height))
        return false;

    size_t length = rbir_max(source->width, target->width) + resizer->axes[0].span;

    resizer->sums = calloc(length, sizeof *resizer->sums + sizeof *resizer->row);
    if (resizer->sums)
        resizer->row = (int16_t *)(resizer->sums + length);
    if (method->passes == RBIR_ACROSS_FIRST)
        resizer->ring = calloc(resizer->axes[1].span, target->width);
    return resizer->sums && (resizer->ring || method->passes != RBIR_ACROSS_FIRST);
}

void rbir_close_resizer(rbir_resizer *resizer) {
    free(resizer->axes[0].first);
    free(resizer->axes[1].first);
    free(resizer->sums);
    free(resizer->ring);
}
