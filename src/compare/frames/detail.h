/* Which of two files of one picture holds more of it. */
#ifndef RBIR_COMPARE_DETAIL_H
#define RBIR_COMPARE_DETAIL_H

#include "compare/frames/overlay.h"

/* For frames found to be the same: 1 if the larger has more real detail, -1 if less, else 0.
 * May set the overlay's status. */
int rbir_detail_lead(rbir_overlay *overlay);

#endif
