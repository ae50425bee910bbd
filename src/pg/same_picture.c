/* The SQL function same_picture. */
#include "pg/image.h"

#include "compare/same.h"

PG_FUNCTION_INFO_V1(rbir_same_picture);
Datum rbir_same_picture(PG_FUNCTION_ARGS) {
    bytea *a = PG_GETARG_BYTEA_PP(0), *b = PG_GETARG_BYTEA_PP(1);
    rbir_reading readings[] = {rbir_reading_of(a), rbir_reading_of(b)};
    rbir_comparison comparison = {.readings = {&readings[0], &readings[1]}};
    rbir_status status = rbir_compare_images(&comparison);

    if (status != RBIR_OK)
        rbir_report_reading(status, comparison.failed);
    PG_FREE_IF_COPY(a, 0);
    PG_FREE_IF_COPY(b, 1);
    PG_RETURN_BOOL(comparison.is_same);
}
