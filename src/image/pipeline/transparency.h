/* What a transparent image is laid over. */
#ifndef RBIR_IMAGE_TRANSPARENCY_H
#define RBIR_IMAGE_TRANSPARENCY_H

#include "image/pipeline/canvas.h"

/* Whether a canvas with alpha would lose its shape over white, and so belongs over black. */
bool rbir_vanishes_on_white(const rbir_canvas *canvas);

#endif
