/* Takes an image that is decoded already. */
#include "image/formats/decoders.h"

rbir_status rbir_decode_pixels(rbir_decoding *decoding) {
    const rbir_pixels *pixels = decoding->reading->pixels;
    rbir_layer layer = {0};

    decoding->format_title = "decoded";
    decoding->model = pixels->channels == 1   ? RBIR_MODEL_GRAY
                      : pixels->channels == 3 ? RBIR_MODEL_RGB
                                              : RBIR_MODEL_RGBA;
    decoding->orientation =
        pixels->orientation >= 1 && pixels->orientation <= 8 ? pixels->orientation : 1;

    rbir_status status =
        rbir_append_profile(decoding, (rbir_span){pixels->profile, pixels->profile_size});

    if (status == RBIR_OK)
        status = rbir_begin_pixels(decoding, pixels->width, pixels->height, 0);
    if (status == RBIR_OK)
        status = rbir_open_pixel_layer(&layer, decoding, rbir_pixel_grid(0, 1, pixels->width),
                                       rbir_pixel_grid(0, 1, pixels->height));
    for (int32_t row = 0; row < pixels->height && status == RBIR_OK; row++)
        status = rbir_add_pixels(&layer, pixels->bytes + row * pixels->stride, pixels->channels);
    rbir_close_layer(&layer);
    return status;
}
