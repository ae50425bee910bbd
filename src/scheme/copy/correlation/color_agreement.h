/* The two cases in which color, which edits change freely, still tells pictures apart. */
#ifndef RBIR_SCHEME_COPY_CORRELATION_COLOR_AGREEMENT_H
#define RBIR_SCHEME_COPY_CORRELATION_COLOR_AGREEMENT_H

#include "scheme/copy/correlation/alignment.h"

/* From 0 to 1, for pictures without detail: flat colors and smooth gradients have only tone. */
float rbir_plain_agreement(const rbir_picture *const pictures[2], const rbir_pyramid pyramids[2]);

/* From 0 to 1: of the places that are vivid in both pictures, the share with like hues. */
float rbir_hue_agreement(const rbir_picture *const pictures[2], const rbir_pyramid pyramids[2],
                         const rbir_pose *pose);

#endif
