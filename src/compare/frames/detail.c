/*
 * Neither pixels nor bytes measure detail: an enlargement or a PNG export has more of both. So each
 * frame is predicted from the other. A file that was made from the other holds nothing that the
 * prediction lacks, once its own quantizer's rounding is allowed for.
 */
#include "compare/frames/detail.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"
#include "compare/difference/legibility.h"
#include "compare/difference/resampling.h"
#include "compare/pixels/resize.h"
#include "compare/frames/judge.h"
#include "compare/frames/predict.h"
#include "compare/frames/surplus.h"
#include "compare/frames/tones.h"

enum { LARGER, SMALLER };

#define TILES 6
#define TILE_BLOCKS (RBIR_TILE_SIDE / RBIR_BLOCK_SIDE)

/* For WebP, HEIC and their like. */
#define UNNAMED_STEP 12

/* Coefficients to a block. */
#define LEAST_SURPLUS 0.015F
#define FAINT_SURPLUS 0.1F

/* Mean squares. */
#define ROUNDING_ERROR 0.15F
#define EXPORT_ERROR 0.02F
#define DECODER_ERROR 0.25F /* by which two decoders of JPEG XL or HEIC may differ */

/* As a share of what rounding leaves. */
#define EXPORT_ROUNDING 0.65F
#define FINER_EXPORT_ROUNDING 0.25F /* in a JPEG of half the steps or less */

/* A surplus leads if it is this many times the other, or where noise may count, that many. */
#define LEAD_FACTOR 1.3F
#define CLEAR_FACTOR 3.0F

/* Shares of a block's variation by which a prediction may be off. */
#define CLIPPING_MARGIN 0.003F
#define RESIZING_MARGIN 0.007F

/* Below this mean square, even the smaller frame has pixels to spare. */
#define LEAST_SHARPNESS 1.5F

/* The tiles of a frame that are looked at, laid on the grid of its JPEG blocks. */
typedef struct survey {
    const rbir_reading *reading;
    const rbir_raster *raster;
    int count;
    rbir_box tiles[TILES];
    float steps[RBIR_BLOCK_AREA];
    float margin_share;
    bool doubts_steps;
} survey;

static survey survey_of(rbir_frame frame, bool is_resized) {
    const rbir_reading *reading = frame.reading;
    const rbir_raster *raster = frame.raster;
    rbir_pair pair = rbir_pair_of(raster, raster, 0, 1);
    rbir_tile_sample sample = rbir_sample_tiles(&pair);
    survey self = {.reading = reading,
                   .raster = raster,
                   .margin_share = is_resized ? RESIZING_MARGIN : CLIPPING_MARGIN};
    rbir_blocks blocks = rbir_blocks_of(reading, raster);
    int32_t left = (blocks.left + RBIR_BLOCK_SIDE) % RBIR_BLOCK_SIDE;
    int32_t top = (blocks.top + RBIR_BLOCK_SIDE) % RBIR_BLOCK_SIDE;

    for (int i = 0; i < sample.count && self.count < TILES; i++) {
        rbir_box tile = {sample.left[i] + left, sample.top[i] + top, 0, 0};

        tile.right = rbir_min(tile.left + RBIR_TILE_SIDE, raster->width);
        tile.bottom = rbir_min(tile.top + RBIR_TILE_SIDE, raster->height);
        if (rbir_min(tile.right - tile.left, tile.bottom - tile.top) >= RBIR_BLOCK_SIDE)
            self.tiles[self.count++] = tile;
    }
    for (int i = 0; i < RBIR_BLOCK_AREA; i++)
        self.steps[i] =
            rbir_is_lossy(reading) && !rbir_names_steps(reading) ? UNNAMED_STEP : blocks.steps[i];
    return self;
}

static rbir_surplus surplus_over(survey *self, const rbir_raster *prediction, rbir_block *blocks) {
    rbir_pair pair = rbir_pair_of(prediction, self->raster, 0, 1);
    int count = 0;

    for (const rbir_box *tile = self->tiles; tile < self->tiles + self->count; tile++)
        for (int32_t y = tile->top; y + RBIR_BLOCK_SIDE <= tile->bottom; y += RBIR_BLOCK_SIDE)
            for (int32_t x = tile->left; x + RBIR_BLOCK_SIDE <= tile->right; x += RBIR_BLOCK_SIDE)
                RBIR_KERNEL(rbir_transform_block)(&pair, x, y, &blocks[count++]);
    if (self->doubts_steps)
        RBIR_KERNEL(rbir_find_earlier_steps)(blocks, count, self->steps);
    self->doubts_steps = false;
    return RBIR_KERNEL(rbir_count_surplus)(blocks, count, self->steps, self->margin_share);
}

static bool resize_tiles(rbir_overlay *overlay, const survey *self, rbir_filter filter,
                         const rbir_raster *source, rbir_raster *target) {
    rbir_resize_method method = rbir_stretching(filter, source, target);
    rbir_resizer resizer;

    rbir_got_memory(overlay,
                    rbir_open_resizer(&resizer, &method, source, target) && target->planes);
    for (int tile = 0; tile < self->count && overlay->status == RBIR_OK; tile++)
        for (int plane = 0; plane < RBIR_RASTER_RGB; plane++)
            RBIR_KERNEL(rbir_resize)(&resizer, plane, self->tiles[tile]);
    rbir_close_resizer(&resizer);
    return overlay->status == RBIR_OK;
}

/* Over the enlargement of the smaller frame that comes closest. */
static rbir_surplus surplus_over_enlarged(rbir_overlay *overlay, survey *self, rbir_block *blocks) {
    static const rbir_filter filters[] = {RBIR_FILTER_CUBIC, RBIR_FILTER_LANCZOS, RBIR_FILTER_TENT,
                                          RBIR_FILTER_NEAREST};
    rbir_raster enlarged = {.width = self->raster->width, .height = self->raster->height};
    rbir_surplus closest = {.error = INFINITY};

    enlarged.planes = malloc((size_t)RBIR_RASTER_RGB * enlarged.width * enlarged.height);
    for (size_t i = 0; i < sizeof filters / sizeof *filters &&
                       resize_tiles(overlay, self, filters[i], overlay->smaller.raster, &enlarged);
         i++) {
        rbir_surplus surplus = surplus_over(self, &enlarged, blocks);

        if (surplus.error < closest.error)
            closest = surplus;
    }
    free(enlarged.planes);
    return closest;
}

static void measure(rbir_overlay *overlay, survey *surveys, rbir_block *blocks,
                    rbir_surplus *surpluses) {
    surpluses[SMALLER] = surplus_over(&surveys[SMALLER], overlay->shrunk, blocks);
    surpluses[LARGER] = overlay->shrunk == overlay->larger.raster
                            ? surplus_over(&surveys[LARGER], overlay->smaller.raster, blocks)
                            : surplus_over_enlarged(overlay, &surveys[LARGER], blocks);
}

static bool adds_detail(rbir_surplus surplus) {
    return surplus.count > LEAST_SURPLUS && surplus.error > ROUNDING_ERROR;
}

static bool is_larger_rounded(rbir_overlay *overlay) {
    const rbir_raster *larger = overlay->larger.raster, *smaller = overlay->smaller.raster;
    rbir_raster *enlarged = &overlay->buffers[RBIR_ENLARGED];
    rbir_resize_method method = rbir_stretching(RBIR_FILTER_CUBIC, smaller, larger);

    return !overlay->larger.reading->is_lossy &&
           rbir_size_buffer(overlay, enlarged, larger->width, larger->height) &&
           rbir_resize_whole(overlay, &method, smaller, enlarged) &&
           rbir_tones_of(overlay, &overlay->larger, enlarged) == RBIR_TONES_ROUNDED;
}

static int lead_when_resized(rbir_overlay *overlay, rbir_surplus larger, rbir_surplus smaller) {
    /* Enlarging a copy would bring all its error along. So this surplus is only from rounding. */
    if (adds_detail(larger) && larger.error < smaller.error && is_larger_rounded(overlay))
        return -1;
    /* If shrinking gives the one, the other is its source, unless enlarging gives that too, and
     * shrinking needs help. */
    if (overlay->is_exact && adds_detail(larger) &&
        (larger.count < FAINT_SURPLUS || larger.error > smaller.error))
        return smaller.error > ROUNDING_ERROR && rbir_is_exact_enlargement(overlay) ? -1 : 1;
    /* An enlargement is predicted much more closely than its source is. */
    if (2 * larger.error < smaller.error &&
        larger.count < rbir_greater(FAINT_SURPLUS, smaller.count))
        return -1;
    if (adds_detail(larger))
        return smaller.count > CLEAR_FACTOR * larger.count ? -1 : 1;
    /* A soft picture has little to lose, but shrinking it is still predicted more closely. */
    if (overlay->is_exact && larger.error > smaller.error && !adds_detail(smaller) &&
        ((smaller.error <= ROUNDING_ERROR && larger.error > ROUNDING_ERROR) ||
         !rbir_is_exact_enlargement(overlay)))
        return 1;
    /* If the smaller is soft as well, either may have come first. */
    return adds_detail(smaller) || smaller.sharpness > LEAST_SHARPNESS ? -1 : 0;
}

/* What the smaller has beyond the larger is only its rounding. An enlargement has that too. */
static int lead_over_rounded(rbir_overlay *overlay, rbir_surplus larger, rbir_surplus smaller) {
    if (adds_detail(larger))
        return 1;
    return 2 * larger.error < smaller.error || rbir_is_exact_enlargement(overlay) ? -1 : 1;
}

/* Whether a JPEG's values are nearer to the other's than saving leaves them. Clipping takes much of
 * the rounding out of print. */
static bool is_unrounded(rbir_surplus surplus, const survey *other) {
    return surplus.rounding < FINER_EXPORT_ROUNDING ||
           (surplus.rounding < EXPORT_ROUNDING && !RBIR_KERNEL(rbir_is_plain)(other->raster));
}

/*
 * A JPEG's values were moved by rounding, unless the other file has them from that JPEG. An export
 * of another lossy file has its very pixels.
 */
static bool is_source(const survey *self, const survey *other, rbir_surplus surplus) {
    if (rbir_names_steps(self->reading) && rbir_names_steps(other->reading))
        return self->reading->quantization[0][1] >= 2 * other->reading->quantization[0][1] &&
               surplus.rounding < FINER_EXPORT_ROUNDING;
    if (rbir_names_steps(self->reading))
        return rbir_is_lossy(other->reading) ? surplus.rounding < EXPORT_ROUNDING
                                             : is_unrounded(surplus, other);
    return self->reading->is_lossy && !rbir_is_lossy(other->reading) &&
           surplus.error < EXPORT_ERROR;
}

/* A codec may keep all of a drawing's detail, and only add faint noise. */
static bool is_truer(const survey *self, const survey *other, float error) {
    if (rbir_is_lossy(self->reading) || !rbir_is_lossy(other->reading))
        return false;
    return other->reading->is_lossy
               ? error > EXPORT_ERROR && RBIR_KERNEL(rbir_is_plain)(self->raster)
               : error > 0;
}

static bool is_codec_and_lossless(const survey *a, const survey *b) {
    return rbir_drops_detail(a->reading) && !rbir_is_lossy(b->reading);
}

static bool leads(const survey *self, const survey *other, rbir_surplus own,
                  rbir_surplus of_other) {
    if (own.error < DECODER_ERROR &&
        (is_codec_and_lossless(self, other) || is_codec_and_lossless(other, self)))
        return false;
    /* A codec's step is only a guess, so some of its noise counts. */
    return (adds_detail(own) || adds_detail(of_other)) &&
           own.count >
               of_other.count * (rbir_drops_detail(self->reading) ? CLEAR_FACTOR : LEAD_FACTOR);
}

/* The copy is the frame that was predicted from the other. */
static int lead_of_copy(const survey *copy, const survey *other, rbir_surplus of_copy,
                        rbir_surplus of_other, bool is_exact) {
    int coarser = (copy->steps[1] > other->steps[1]) - (copy->steps[1] < other->steps[1]);
    int lead = leads(copy, other, of_copy, of_other) - leads(other, copy, of_other, of_copy);

    if (is_exact && coarser > 0 && of_copy.count < FAINT_SURPLUS)
        return -1;
    if (lead == 0)
        lead = is_truer(copy, other, of_copy.error) - is_truer(other, copy, of_copy.error);
    /* Print saved again has lost little, but the finer file is still nearer to the original. */
    if (lead == 0 && (coarser > 0 || (of_copy.error >= DECODER_ERROR &&
                                      (adds_detail(of_copy) || adds_detail(of_other)))))
        lead = -coarser;
    return lead;
}

static float count_at_steps_of(const survey *self, const survey *other, rbir_block *blocks) {
    survey coarser = *self;

    for (int i = 0; i < RBIR_BLOCK_AREA; i++)
        coarser.steps[i] = rbir_greater(self->steps[i], other->steps[i]);
    return surplus_over(&coarser, other->raster, blocks).count;
}

/*
 * A finer file counts more of any noise, as that of a codec which it has been through. So if the
 * trailing one is no plain copy, the lead must hold at equal steps.
 */
static int confirmed_lead(const survey *leading, const survey *trailing, rbir_block *blocks) {
    float own = count_at_steps_of(leading, trailing, blocks);
    float other = count_at_steps_of(trailing, leading, blocks);

    if (other < FAINT_SURPLUS)
        return 1;
    if (other > CLEAR_FACTOR * own)
        return -1;
    return rbir_drops_detail(trailing->reading) || own > LEAD_FACTOR * other;
}

/* A codec's step is only a guess, so the JPEG's values must tell. 0 if they do not. */
static int lead_over_codec(rbir_overlay *overlay, const rbir_frame *frame, const survey *jpeg,
                           const survey *codec, rbir_surplus surplus, rbir_block *blocks) {
    if (!rbir_names_steps(jpeg->reading) || !rbir_drops_detail(codec->reading))
        return 0;
    if (surplus.rounding >= EXPORT_ROUNDING)
        return -(surplus.count < FAINT_SURPLUS && rbir_is_saved_from_other(overlay, frame));
    return is_unrounded(surplus, codec) && count_at_steps_of(codec, jpeg, blocks) < FAINT_SURPLUS;
}

/*
 * A JPEG that got a caption, and was then saved with its first steps again, passes for the source
 * in all but a few blocks. So an export must have every block from it.
 */
static bool may_be_export(rbir_overlay *overlay, const rbir_frame *frame) {
    return !rbir_names_steps(rbir_other_frame(overlay, frame)->reading) ||
           (rbir_is_lossy(frame->reading) && !rbir_names_steps(frame->reading)) ||
           rbir_is_exact_export(overlay, frame);
}

static int lead_at_one_size(rbir_overlay *overlay, const survey *surveys,
                            const rbir_surplus *surpluses, rbir_block *blocks) {
    const rbir_frame *frames[] = {&overlay->larger, &overlay->smaller};
    int copy = overlay->copy == &overlay->smaller ? SMALLER : LARGER;
    int jpeg = rbir_names_steps(surveys[LARGER].reading) ? LARGER : SMALLER;
    int lead = lead_over_codec(overlay, frames[jpeg], &surveys[jpeg], &surveys[!jpeg],
                               surpluses[jpeg], blocks);
    int as_source = 0;

    if (lead != 0)
        return jpeg == LARGER ? lead : -lead;
    for (int side = LARGER; side <= SMALLER; side++)
        if (surpluses[!side].count < FAINT_SURPLUS &&
            is_source(&surveys[side], &surveys[!side], surpluses[side]))
            as_source += side == LARGER ? 1 : -1;
    if (as_source != 0 && may_be_export(overlay, frames[as_source > 0 ? SMALLER : LARGER]))
        return as_source;
    lead = lead_of_copy(&surveys[copy], &surveys[!copy], surpluses[copy], surpluses[!copy],
                        overlay->is_exact);
    if (lead == 0)
        return -as_source;
    if (lead > 0)
        lead = confirmed_lead(&surveys[copy], &surveys[!copy], blocks);
    else if (!overlay->is_exact)
        lead = -confirmed_lead(&surveys[!copy], &surveys[copy], blocks);
    return copy == LARGER ? lead : -lead;
}

static int lead_by_surplus(rbir_overlay *overlay, survey *surveys, rbir_block *blocks) {
    bool is_resized = overlay->shrunk != overlay->larger.raster;
    bool is_rounded = is_resized && rbir_tones_of(overlay, &overlay->smaller, overlay->shrunk) ==
                                        RBIR_TONES_ROUNDED;
    rbir_surplus surpluses[2];

    /* A filter that was fitted to the smaller frame would undo an enlargement, and hide it. */
    if (is_resized)
        resize_tiles(overlay, &surveys[SMALLER], RBIR_FILTER_CUBIC, overlay->larger.raster,
                     &overlay->buffers[RBIR_SHRUNK]);
    measure(overlay, surveys, blocks, surpluses);
    if (is_rounded)
        return lead_over_rounded(overlay, surpluses[LARGER], surpluses[SMALLER]);
    /* Undecided. An earlier saving may have left noise that looks like detail, or show an export.
     */
    if (adds_detail(surpluses[LARGER]) == adds_detail(surpluses[SMALLER]) &&
        (!is_resized || adds_detail(surpluses[LARGER]))) {
        surveys[LARGER].doubts_steps = surveys[SMALLER].doubts_steps = true;
        measure(overlay, surveys, blocks, surpluses);
    }
    if (is_resized)
        return lead_when_resized(overlay, surpluses[LARGER], surpluses[SMALLER]);
    return lead_at_one_size(overlay, surveys, surpluses, blocks);
}

/*
 * Contours and dithering are no detail, so a rounded frame leads only a JPEG that was saved from
 * it. Other codecs leave no such proof, either way.
 */
static int lead_of_rounded(rbir_overlay *overlay, const rbir_frame *frame, rbir_block *blocks) {
    const rbir_frame *other = rbir_other_frame(overlay, frame);
    survey saved = survey_of(*other, false);

    if (rbir_drops_detail(other->reading))
        return -overlay->is_palette_full;
    if (!other->reading->is_lossy || !rbir_is_saved_from_other(overlay, other))
        return -1;
    return saved.count > 0 && surplus_over(&saved, frame->raster, blocks).rounding < EXPORT_ROUNDING
               ? -1
               : 1;
}

static int lead_with(rbir_overlay *overlay, rbir_block *blocks) {
    bool is_resized = overlay->shrunk != overlay->larger.raster;
    const rbir_frame *frames[] = {&overlay->larger, &overlay->smaller};
    survey surveys[] = {survey_of(overlay->larger, is_resized),
                        survey_of(overlay->smaller, is_resized)};

    for (int side = LARGER; side <= SMALLER && !is_resized; side++) {
        rbir_tones tones = rbir_tones_of(overlay, frames[side], frames[!side]->raster);

        if (tones != RBIR_TONES_FULL)
            return (side == LARGER ? 1 : -1) *
                   (tones == RBIR_TONES_DRAWN ? 1 : lead_of_rounded(overlay, frames[side], blocks));
    }
    /* A GIF has given up colors, however fine its steps. */
    if (overlay->is_palette_full && !is_resized && rbir_is_lossy(overlay->copy->reading))
        return overlay->copy == &overlay->smaller ? 1 : -1;
    /* Flat pictures have nothing to go by, and huge ones were shrunk alike. */
    if (surveys[LARGER].count == 0 || surveys[SMALLER].count == 0 ||
        overlay->smaller.raster->width < overlay->smaller.reading->width)
        return overlay->larger.reading->width > overlay->smaller.reading->width;
    return lead_by_surplus(overlay, surveys, blocks);
}

int rbir_detail_lead(rbir_overlay *overlay) {
    if (overlay->is_enlargement)
        return -1;
    if (overlay->is_one_blurred)
        return overlay->softening > 0 ? 1 : -1;

    rbir_block *blocks = malloc(sizeof *blocks * TILES * TILE_BLOCKS * TILE_BLOCKS);
    int lead = blocks ? lead_with(overlay, blocks) : 0;

    rbir_got_memory(overlay, blocks);
    free(blocks);
    return lead;
}
