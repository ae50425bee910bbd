/* Loops over the samples of a TIFF row, written for the compiler to vectorize. */
#include "image/formats/tiff_rows.h"

#include <string.h>

/* Rounds as libpng does. libtiff has put the bytes in the machine's order. */
static void narrow_words(const uint8_t *restrict row, size_t count, uint8_t *restrict out) {
    for (size_t i = 0; i < count; i++) {
        uint16_t word;

        memcpy(&word, row + 2 * i, sizeof word);
        out[i] = (uint8_t)((word * 255U + 32895) >> 16);
    }
}

/* Writes up to 7 bytes past the count. */
static void spread_bits(const uint8_t *restrict row, size_t count, uint8_t *restrict out) {
    for (size_t i = 0; i < (count + 7) / 8; i++)
        for (int bit = 0; bit < 8; bit++)
            out[8 * i + bit] = row[i] & 0x80 >> bit ? 255 : 0;
}

static void unpack(const uint8_t *restrict row, size_t count, int bits, bool scales,
                   uint8_t *restrict out) {
    uint32_t most = (1U << bits) - 1;
    uint32_t window = 0;
    int held = 0;

    for (size_t i = 0; i < count; i++) {
        for (; held < bits; held += 8)
            window = window << 8 | *row++;
        held -= bits;

        uint32_t sample = window >> held & most;

        out[i] = (uint8_t)(scales ? (sample * 255 + most / 2) / most : sample);
    }
}

/* Gives a byte for each sample. An index into the palette is not scaled. */
static const uint8_t *to_bytes(const rbir_tiff_layout *layout, const uint8_t *row, uint8_t *out) {
    size_t count = (size_t)layout->width * layout->interleaved;

    if (layout->bits == 8)
        return row;
    if (layout->bits == 16)
        narrow_words(row, count, out);
    else if (layout->bits == 1 && !layout->has_palette)
        spread_bits(row, count, out);
    else
        unpack(row, count, layout->bits, !layout->has_palette, out);
    return out;
}

static void copy_channel(const uint8_t *restrict from, size_t from_step, size_t count,
                         uint8_t *restrict to, size_t to_step) {
    for (size_t x = 0; x < count; x++)
        to[x * to_step] = from[x * from_step];
}

/* Leaves each pixel its colors and then its alpha. */
static void gather(const rbir_tiff_layout *layout, const uint8_t *const *rows, int channels,
                   uint8_t *bytes, uint8_t *out) {
    const uint8_t *samples = NULL;

    for (int channel = 0; channel < channels; channel++) {
        int place = layout->interleaved == 1   ? 0
                    : channel < layout->colors ? channel
                                               : layout->alpha;

        if (channel == 0 || layout->planes > 1)
            samples = to_bytes(layout, rows[channel], bytes);
        copy_channel(samples + place, layout->interleaved, layout->width, out + channel, channels);
    }
}

static void divide_by_alpha(uint8_t *pixel, size_t count, int colors) {
    for (; count > 0; count--, pixel += colors + 1)
        for (int color = 0, alpha = pixel[colors]; color < colors && alpha < 255; color++)
            pixel[color] =
                (uint8_t)(pixel[color] >= alpha ? 255 : (pixel[color] * 255 + alpha / 2) / alpha);
}

static void invert(const uint8_t *restrict pixels, size_t count, size_t channels,
                   uint8_t *restrict out) {
    for (size_t i = 0; i < count * channels; i++)
        out[i] = (uint8_t)~pixels[i];
    if (channels == 2)
        copy_channel(pixels + 1, 2, count, out + 1, 2);
}

static void look_up(const rbir_tiff_layout *layout, const uint8_t *restrict pixels,
                    uint8_t *restrict out) {
    size_t has_alpha = layout->alpha > 0;

    for (size_t x = 0; x < (size_t)layout->width; x++)
        memcpy(out + x * (3 + has_alpha), layout->palette[pixels[x * (1 + has_alpha)]], 3);
    if (has_alpha)
        copy_channel(pixels + 1, 2, layout->width, out + 3, 4);
}

static void thin_inks(const uint8_t *restrict pixels, size_t count, uint8_t *restrict out) {
    for (size_t x = 0; x < count; x++)
        for (size_t ink = 0; ink < 4; ink++)
            out[4 * x + ink] = (uint8_t)((pixels[5 * x + ink] * pixels[5 * x + 4] + 127) / 255);
}

const uint8_t *RBIR_THIS_PATH(rbir_convert_tiff_row)(const rbir_tiff_layout *layout,
                                                     const uint8_t *const *rows, uint8_t *scratch) {
    size_t width = layout->width;
    int channels = layout->colors + (layout->alpha > 0);
    uint8_t *gathered = scratch + (width + 8) * layout->interleaved;
    uint8_t *out = gathered + width * RBIR_MAX_TIFF_PLANES;
    const uint8_t *pixels = gathered;

    if (layout->interleaved == channels && !layout->is_premultiplied)
        pixels = to_bytes(layout, rows[0], scratch);
    else
        gather(layout, rows, channels, scratch, gathered);
    if (layout->is_premultiplied)
        divide_by_alpha(gathered, width, layout->colors);

    if (layout->has_palette)
        look_up(layout, pixels, out);
    else if (layout->is_inverted)
        invert(pixels, width, channels, out);
    else if (channels == RBIR_MAX_TIFF_PLANES)
        thin_inks(pixels, width, out);
    else
        return pixels;
    return out;
}
