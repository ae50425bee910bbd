/*
 * A decoder reads its header, calls rbir_begin_pixels (plan.h) and hands its rows to layers
 * (layer.h).
 */
#ifndef RBIR_IMAGE_DECODERS_H
#define RBIR_IMAGE_DECODERS_H

#include "image/layer.h"

rbir_status rbir_decode_jpeg(rbir_decoding *decoding);
rbir_status rbir_decode_png(rbir_decoding *decoding);
rbir_status rbir_decode_webp(rbir_decoding *decoding);
rbir_status rbir_decode_gif(rbir_decoding *decoding);
rbir_status rbir_decode_pixels(rbir_decoding *decoding);

#endif
