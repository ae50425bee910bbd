/* The SQL functions that find and confirm edited copies. */
#include "postgres.h"

#include "scheme/copy/correlation/correlation.h"
#include "pg/image_memo.h"
#include "pg/signature.h"
#include "scheme/copy/copy.h"

PG_FUNCTION_INFO_V1(rbir_copy_variants_of_image);
Datum rbir_copy_variants_of_image(PG_FUNCTION_ARGS) {
    const rbir_memo *memo = rbir_memo_of(PG_GETARG_BYTEA_PP(0), NULL, false);
    uint8_t signatures[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES];
    int count = rbir_copy_variants(&memo->picture, rbir_workspace(rbir_copy_scheme.workspace_bytes),
                                   signatures);

    return rbir_return_signatures(fcinfo, &rbir_copy_scheme, (const uint8_t *)signatures, count);
}

PG_FUNCTION_INFO_V1(rbir_image_correlation);
Datum rbir_image_correlation(PG_FUNCTION_ARGS) {
    const rbir_memo *a = rbir_memo_of(PG_GETARG_BYTEA_PP(0), NULL, false);
    const rbir_memo *b = rbir_memo_of(PG_GETARG_BYTEA_PP(1), NULL, false);

    PG_RETURN_FLOAT8(rbir_correlation(&a->picture, &b->picture,
                                      rbir_workspace(rbir_correlation_workspace_bytes)));
}
