/* The SQL functions that only scheme pdq has. */
#include "pg/pdq.h"

#include "pg/image_memo.h"
#include "pg/signature.h"

static bytea *describe(const rbir_raster *gray) {
    bytea *value = palloc(VARHDRSZ + sizeof(rbir_pdq));

    SET_VARSIZE(value, VARHDRSZ + sizeof(rbir_pdq));
    rbir_pdq_describe(gray, (rbir_pdq *)VARDATA(value));
    return value;
}

const rbir_pdq *rbir_pdq_of(const bytea *image, const rbir_box *region, bool allow_fault) {
    static const rbir_raster_function function = {
        .choose_size = rbir_pdq_choose_size, .compute = describe, .is_as_stored = true};
    bytea *value = rbir_value_of_raster(image, region, &function, allow_fault);

    return value ? (const rbir_pdq *)VARDATA(value) : NULL;
}

PG_FUNCTION_INFO_V1(rbir_pdq_quality);
Datum rbir_pdq_quality(PG_FUNCTION_ARGS) {
    PG_RETURN_INT32(rbir_pdq_of(PG_GETARG_BYTEA_PP(0), NULL, false)->quality);
}

PG_FUNCTION_INFO_V1(rbir_pdq_variants);
Datum rbir_pdq_variants(PG_FUNCTION_ARGS) {
    const rbir_pdq *pdq = rbir_pdq_of(PG_GETARG_BYTEA_PP(0), NULL, false);

    return rbir_return_signatures(fcinfo, &rbir_pdq_scheme, (const uint8_t *)pdq->hashes,
                                  RBIR_PDQ_ORIENTATIONS);
}
