/*
 * What the decoders of the program rbir-decode share. It decodes one file and ends, so they free
 * nothing.
 */
#ifndef RBIR_CLI_DECODE_DECODER_H
#define RBIR_CLI_DECODE_DECODER_H

#include <glib.h>

#include "cli/files/decoded.h"

typedef struct decoder_image {
    cli_decoded header;
    const uint8_t *profile, *exif, *pixels;
    size_t stride; /* 0 if the rows have no gaps */
} decoder_image;

/* Each fills a zeroed image, or refuses. It may write to the file's bytes. */
void decoder_read_heif(uint8_t *bytes, size_t size, decoder_image *image);
void decoder_read_jxl(uint8_t *bytes, size_t size, decoder_image *image);
void decoder_read_bmp(uint8_t *bytes, size_t size, decoder_image *image);
void decoder_read_tiff(uint8_t *bytes, size_t size, decoder_image *image);
void decoder_read_raw(uint8_t *bytes, size_t size, decoder_image *image);

G_GNUC_NORETURN void decoder_refuse(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Refuses what the image layer would, before memory is spent on it. */
void decoder_check_size(int64_t width, int64_t height);

#endif
