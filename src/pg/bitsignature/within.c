/* emd_within, and the operator that stands for it in an index scan. */
#include "pg/bitsignature/within.h"

#include "executor/executor.h"

PG_FUNCTION_INFO_V1(emd_within);
Datum emd_within(PG_FUNCTION_ARGS) {
    rbir_value a = PG_GETARG_SIGNATURE(0), b = PG_GETARG_SIGNATURE(1);

    PG_RETURN_BOOL(rbir_distance(a, b) <= rbir_radius_of(PG_GETARG_DATUM(2)));
}

bool rbir_ball_of(Datum datum, rbir_ball *ball) {
    HeapTupleHeader tuple = DatumGetHeapTupleHeader(datum);
    bool lacks_center, lacks_radius;
    Datum center = GetAttributeByNum(tuple, 1, &lacks_center);
    Datum radius = GetAttributeByNum(tuple, 2, &lacks_radius);

    if (lacks_center || lacks_radius)
        return false;
    *ball = (rbir_ball){rbir_value_of(center), rbir_radius_of(radius)};
    return true;
}

/*
 * True for a signature of another scheme. That leaves the error to emd_within, which stays in the
 * plan as a filter and so runs after the query's cheaper ones, with or without an index.
 */
PG_FUNCTION_INFO_V1(bitsignature_may_be_within);
Datum bitsignature_may_be_within(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    rbir_ball ball;

    if (!rbir_ball_of(PG_GETARG_DATUM(1), &ball))
        PG_RETURN_NULL();
    PG_RETURN_BOOL(value.scheme != ball.center.scheme ||
                   value.scheme->distance(value.bytes, ball.center.bytes) <= ball.radius);
}
