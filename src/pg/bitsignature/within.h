/* The type emd_ball, which carries emd_within's signature and radius to an index. */
#ifndef RBIR_PG_WITHIN_H
#define RBIR_PG_WITHIN_H

#include "pg/signature.h"

#include <math.h>

typedef struct rbir_ball {
    rbir_value center;
    double radius; /* never NaN */
} rbir_ball;

/* As in emd(a, b) <= radius: the server sorts NaN above every number. */
static inline double rbir_radius_of(Datum datum) {
    return isnan(DatumGetFloat8(datum)) ? INFINITY : DatumGetFloat8(datum);
}

/* False if a field is NULL. */
bool rbir_ball_of(Datum datum, rbir_ball *ball);

#endif
