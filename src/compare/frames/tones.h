/* Why a lossless frame has fewer colors than another file of its picture. */
#ifndef RBIR_COMPARE_TONES_H
#define RBIR_COMPARE_TONES_H

#include "compare/frames/overlay.h"

typedef enum rbir_tones {
    RBIR_TONES_FULL,    /* it has not, or they are as fine as the other's */
    RBIR_TONES_ROUNDED, /* it was reduced to fewer bits, or to a palette */
    RBIR_TONES_DRAWN,   /* it is a drawing, and the other's further colors are a codec's noise */
} rbir_tones;

/* The prediction is the other frame at this one's size. May set the overlay's status. */
rbir_tones rbir_tones_of(rbir_overlay *overlay, const rbir_frame *frame,
                         const rbir_raster *prediction);

#endif
