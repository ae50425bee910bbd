/* Loops over samples, written for the compiler to vectorize. */
#include "image/pipeline/samples.h"

#include <string.h>

#include "image/pipeline/shrink.h"

#define OPAQUE (UINT32_C(255) << RBIR_CANVAS_BITS)

static inline uint8_t times_alpha(uint8_t color, uint8_t alpha) {
    uint16_t product = (uint16_t)(color * alpha + 128);

    return (uint8_t)((uint16_t)(product + (product >> 8)) >> 8);
}

static inline void split_opaque(const uint8_t *restrict pixels, size_t count, size_t channels,
                                uint8_t *restrict red, uint8_t *restrict green,
                                uint8_t *restrict blue) {
    for (size_t x = 0; x < count; x++) {
        red[x] = pixels[channels * x];
        green[x] = pixels[channels * x + 1];
        blue[x] = pixels[channels * x + 2];
    }
}

static void split_with_alpha(const uint8_t *restrict pixels, size_t count, uint8_t *restrict red,
                             uint8_t *restrict green, uint8_t *restrict blue,
                             uint8_t *restrict alpha) {
    for (size_t x = 0; x < count; x++) {
        alpha[x] = pixels[4 * x + 3];
        red[x] = times_alpha(pixels[4 * x], alpha[x]);
        green[x] = times_alpha(pixels[4 * x + 1], alpha[x]);
        blue[x] = times_alpha(pixels[4 * x + 2], alpha[x]);
    }
}

static void split_gray_with_alpha(const uint8_t *restrict pixels, size_t count,
                                  uint8_t *restrict red, uint8_t *restrict green,
                                  uint8_t *restrict blue, uint8_t *restrict alpha) {
    for (size_t x = 0; x < count; x++) {
        alpha[x] = pixels[2 * x + 1];
        red[x] = green[x] = blue[x] = times_alpha(pixels[2 * x], alpha[x]);
    }
}

static void split_inks(const uint8_t *restrict pixels, size_t count, uint8_t *restrict cyan,
                       uint8_t *restrict magenta, uint8_t *restrict yellow,
                       uint8_t *restrict black) {
    split_opaque(pixels, count, 4, cyan, magenta, yellow);
    for (size_t x = 0; x < count; x++)
        black[x] = pixels[4 * x + 3];
}

void RBIR_THIS_PATH(rbir_split_pixels)(const uint8_t *pixels, size_t count, int channels,
                                       rbir_color_model model, uint8_t *samples,
                                       size_t plane_bytes) {
    uint8_t *green = samples + plane_bytes;

    if (channels == 1)
        memcpy(samples, pixels, count);
    else if (channels == 2)
        split_gray_with_alpha(pixels, count, samples, green, green + plane_bytes,
                              green + 2 * plane_bytes);
    else if (channels == 3)
        split_opaque(pixels, count, 3, samples, green, green + plane_bytes);
    else if (model == RBIR_MODEL_RGB)
        split_opaque(pixels, count, 4, samples, green, green + plane_bytes);
    else if (model >= RBIR_MODEL_CMYK)
        split_inks(pixels, count, samples, green, green + plane_bytes, green + 2 * plane_bytes);
    else
        split_with_alpha(pixels, count, samples, green, green + plane_bytes,
                         green + 2 * plane_bytes);
}

static inline uint8_t rounded(uint32_t sum) {
    return (uint8_t)((sum + (UINT32_C(1) << (RBIR_CANVAS_BITS - 1))) >> RBIR_CANVAS_BITS);
}

static void round_row(const uint32_t *restrict sums, size_t count, uint8_t *restrict out) {
    for (size_t x = 0; x < count; x++)
        out[x] = rounded(sums[x]);
}

static void round_row_over_white(const uint32_t *restrict sums, const uint32_t *restrict alpha,
                                 size_t count, uint8_t *restrict out) {
    for (size_t x = 0; x < count; x++)
        out[x] = rounded(sums[x] + (OPAQUE - alpha[x]));
}

static void invert_row(uint8_t *row, size_t count) {
    for (size_t x = 0; x < count; x++)
        row[x] = 255 - row[x];
}

/* The conversion from YCbCr works in 16 bits, of which these are fractional. */
#define YCC_BITS 6

static inline int16_t ycc_sample(uint32_t sum) {
    return (int16_t)(sum >> (RBIR_CANVAS_BITS - YCC_BITS));
}

/* The factor is in 1/65536. */
static inline int16_t scaled(int16_t value, int16_t factor) {
    return (int16_t)((value * factor) >> 16);
}

static inline uint8_t clamped(int16_t value) {
    int16_t whole = (int16_t)(value >> YCC_BITS);
    int16_t positive = (int16_t)(whole < 0 ? 0 : whole);

    return (uint8_t)(positive > 255 ? 255 : positive);
}

/* JFIF: R = Y + 1.402 Cr, G = Y - 0.344136 Cb - 0.714136 Cr, B = Y + 1.772 Cb. */
static void convert_ycc_row(const uint32_t *restrict luma, const uint32_t *restrict chroma_blue,
                            const uint32_t *restrict chroma_red, size_t count,
                            uint8_t *restrict red, uint8_t *restrict green,
                            uint8_t *restrict blue) {
    for (size_t x = 0; x < count; x++) {
        int16_t y = (int16_t)(ycc_sample(luma[x]) + (1 << (YCC_BITS - 1)));
        int16_t cb = (int16_t)(ycc_sample(chroma_blue[x]) - (128 << YCC_BITS));
        int16_t cr = (int16_t)(ycc_sample(chroma_red[x]) - (128 << YCC_BITS));

        red[x] = clamped((int16_t)(y + cr + scaled(cr, 26345)));
        green[x] = clamped((int16_t)(y - scaled(cb, 22553) - cr + scaled(cr, 18734)));
        blue[x] = clamped((int16_t)(y + 2 * cb - scaled(cb, 14942)));
    }
}

void RBIR_THIS_PATH(rbir_round_canvas)(const rbir_canvas *canvas, rbir_color_model model,
                                       bool over_white, uint8_t *planes) {
    bool is_ycc = model == RBIR_MODEL_YCC || model == RBIR_MODEL_YCCK;
    int plane_count = model >= RBIR_MODEL_CMYK ? 4 : 3;
    uint32_t *const *sums = canvas->planes;
    size_t width = canvas->width;
    size_t pixels = width * canvas->height;

    for (size_t y = 0; y < (size_t)canvas->height; y++) {
        size_t from = y * canvas->stride;
        uint8_t *row = planes + y * width;

        if (is_ycc)
            convert_ycc_row(sums[0] + from, sums[1] + from, sums[2] + from, width, row,
                            row + pixels, row + 2 * pixels);
        for (int plane = 0; plane < plane_count; plane++) {
            uint8_t *out = row + plane * pixels;

            if (model == RBIR_MODEL_RGBA && over_white)
                round_row_over_white(sums[plane] + from, sums[3] + from, width, out);
            else if (!is_ycc || plane == 3)
                round_row(sums[model == RBIR_MODEL_GRAY ? 0 : plane] + from, width, out);

            /* YCCK is YCbCr of the inverse of the first three planes of CMYK. */
            if (model == RBIR_MODEL_CMYK_COUNTING_UP || (model == RBIR_MODEL_YCCK && plane < 3))
                invert_row(out, width);
        }
    }
}

void RBIR_THIS_PATH(rbir_round_plane)(const rbir_canvas *canvas, int plane, uint8_t *out) {
    for (size_t y = 0; y < (size_t)canvas->height; y++)
        round_row(canvas->planes[plane] + y * canvas->stride, canvas->width,
                  out + y * canvas->width);
}

static void take_luma(uint8_t *restrict red, const uint8_t *restrict green,
                      const uint8_t *restrict blue, size_t count) {
    for (size_t x = 0; x < count; x++)
        red[x] = (uint8_t)((uint16_t)(77 * red[x] + 150 * green[x] + 29 * blue[x] + 128) >> 8);
}

void RBIR_THIS_PATH(rbir_take_luma)(uint8_t *planes, size_t pixels) {
    take_luma(planes, planes + pixels, planes + 2 * pixels, pixels);
}

#define SQUARE 16

typedef uint8_t square_row __attribute__((vector_size(SQUARE)));

/* Interleaving the two halves of a square, once per bit of an index, transposes it. */
static void transpose_square(const uint8_t *from, ptrdiff_t from_step, uint8_t *to,
                             ptrdiff_t to_step) {
    square_row square[SQUARE];

    for (int row = 0; row < SQUARE; row++)
        memcpy(&square[row], from + row * from_step, SQUARE);
    for (int round = 0; round < __builtin_ctz(SQUARE); round++) {
        square_row zipped[SQUARE];

        for (size_t i = 0; i < SQUARE / 2; i++) {
            zipped[2 * i] = RBIR_SHUFFLE(square[i], square[i + SQUARE / 2], 0, 16, 1, 17, 2, 18, 3,
                                         19, 4, 20, 5, 21, 6, 22, 7, 23);
            zipped[2 * i + 1] = RBIR_SHUFFLE(square[i], square[i + SQUARE / 2], 8, 24, 9, 25, 10,
                                             26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
        memcpy(square, zipped, sizeof square);
    }
    for (int row = 0; row < SQUARE; row++)
        memcpy(to + row * to_step, &square[row], SQUARE);
}

void RBIR_THIS_PATH(rbir_transpose)(const uint8_t *from, ptrdiff_t from_step, ptrdiff_t columns,
                                    ptrdiff_t rows, uint8_t *to, ptrdiff_t to_step) {
    ptrdiff_t squared_columns = columns - columns % SQUARE;
    ptrdiff_t squared_rows = rows - rows % SQUARE;

    for (ptrdiff_t column = 0; column < squared_columns; column += SQUARE)
        for (ptrdiff_t row = 0; row < squared_rows; row += SQUARE)
            transpose_square(from + row * from_step + column, from_step,
                             to + column * to_step + row, to_step);
    for (ptrdiff_t column = 0; column < columns; column++)
        for (ptrdiff_t row = column < squared_columns ? squared_rows : 0; row < rows; row++)
            to[column * to_step + row] = from[row * from_step + column];
}
