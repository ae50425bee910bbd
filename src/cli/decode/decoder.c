/* How a decoder gives up. */
#include "cli/decode/decoder.h"

#include <stdio.h>

#include "image/image.h"

void decoder_refuse(const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    fputs(g_strchomp(g_strdup_vprintf(format, arguments)), stdout);
    va_end(arguments);
    fflush(stdout);
    _Exit(1);
}

void decoder_check_size(int64_t width, int64_t height) {
    if (MAX(width, height) > RBIR_MAX_IMAGE_SIDE || width * height > RBIR_MAX_IMAGE_PIXELS)
        decoder_refuse("image of %" G_GINT64_FORMAT " x %" G_GINT64_FORMAT
                       " pixels is over the limit",
                       width, height);
}
