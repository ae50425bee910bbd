/*
 * The rule for transparency. Products are shown on white, so white is the ground, except for
 * artwork that is made for a dark page: one flat, nearly white tone makes up most of what is
 * visible and most of its outline. A white product is shaded, or has a darker edge, and so stays on
 * white.
 */
#include "image/pipeline/transparency.h"

#define NEARLY_WHITE 224
#define FLAT_TONES 5

typedef struct tone_counts {
    int64_t by_tone[256];
    int64_t total;
} tone_counts;

static void count_tone(tone_counts *counts, int tone, int amount) {
    counts->by_tone[tone] += amount;
    counts->total += amount;
}

static bool mostly_has_tone(const tone_counts *counts, int darkest) {
    int64_t sum = 0;

    for (int tone = darkest; tone < darkest + FLAT_TONES; tone++)
        sum += counts->by_tone[tone];
    return 2 * sum > counts->total;
}

static int alpha_at(const rbir_canvas *canvas, int32_t x, int32_t y) {
    return (int)(canvas->planes[3][(size_t)y * canvas->stride + x] >> RBIR_CANVAS_BITS);
}

/* The darkest channel of the pixel's own color. Its alpha must not be zero. */
static int tone_at(const rbir_canvas *canvas, int32_t x, int32_t y) {
    size_t at = (size_t)y * canvas->stride + x;
    uint64_t alpha = canvas->planes[3][at];
    uint64_t darkest = alpha;

    for (int plane = 0; plane < 3; plane++)
        if (canvas->planes[plane][at] < darkest)
            darkest = canvas->planes[plane][at];
    return (int)((255 * darkest + alpha / 2) / alpha);
}

/* How far alpha falls from a pixel to the clearest of its four neighbors. */
static int outline_at(const rbir_canvas *canvas, int32_t x, int32_t y) {
    int alpha = alpha_at(canvas, x, y);
    const int neighbors[] = {
        x > 0 ? alpha_at(canvas, x - 1, y) : alpha,
        y > 0 ? alpha_at(canvas, x, y - 1) : alpha,
        x + 1 < canvas->width ? alpha_at(canvas, x + 1, y) : alpha,
        y + 1 < canvas->height ? alpha_at(canvas, x, y + 1) : alpha,
    };
    int fall = 0;

    for (int i = 0; i < 4; i++)
        if (alpha - neighbors[i] > fall)
            fall = alpha - neighbors[i];
    return fall;
}

bool rbir_vanishes_on_white(const rbir_canvas *canvas) {
    tone_counts area = {0};
    tone_counts outline = {0};

    for (int32_t y = 0; y < canvas->height; y++)
        for (int32_t x = 0; x < canvas->width; x++) {
            int alpha = alpha_at(canvas, x, y);

            if (alpha > 0) {
                int tone = tone_at(canvas, x, y);

                count_tone(&area, tone, alpha);
                count_tone(&outline, tone, outline_at(canvas, x, y));
            }
        }
    for (int darkest = NEARLY_WHITE; darkest + FLAT_TONES <= 256; darkest++)
        if (mostly_has_tone(&area, darkest) && mostly_has_tone(&outline, darkest))
            return true;
    return false;
}
