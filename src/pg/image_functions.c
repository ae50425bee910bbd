/* The SQL functions that take an image. */
#include "pg/image_memo.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "pg/pdq.h"
#include "pg/signature.h"

/* A fault of the image is raised, or else gives NULL. */
static const uint8_t *signature_of(const bytea *image, const rbir_box *region,
                                   const rbir_scheme *scheme, bool allow_fault) {
    if (scheme == &rbir_pdq_scheme) {
        const rbir_pdq *pdq = rbir_pdq_of(image, region, allow_fault);

        return pdq ? pdq->hashes[0] : NULL;
    }

    rbir_memo *memo = rbir_memo_of(image, region, allow_fault);
    uint8_t *signature = memo->signatures[scheme->number];

    if (memo->status != RBIR_OK)
        return NULL;
    if (!memo->has_signature[scheme->number]) {
        scheme->extract(&memo->picture, rbir_workspace(scheme->workspace_bytes), signature);
        memo->has_signature[scheme->number] = true;
    }
    return signature;
}

static Datum extract_whole(FunctionCallInfo fcinfo, bool null_on_fault) {
    const rbir_scheme *scheme = rbir_scheme_named(PG_GETARG_TEXT_PP(1));
    bytea *image = PG_GETARG_BYTEA_PP(0);
    const uint8_t *signature = signature_of(image, NULL, scheme, null_on_fault);

    PG_FREE_IF_COPY(image, 0);
    if (!signature)
        PG_RETURN_NULL();
    return rbir_signature_datum(scheme, signature);
}

PG_FUNCTION_INFO_V1(rbir_extract_signature);
Datum rbir_extract_signature(PG_FUNCTION_ARGS) {
    return extract_whole(fcinfo, false);
}

PG_FUNCTION_INFO_V1(rbir_try_extract_signature);
Datum rbir_try_extract_signature(PG_FUNCTION_ARGS) {
    return extract_whole(fcinfo, true);
}

PG_FUNCTION_INFO_V1(rbir_extract_region_signature);
Datum rbir_extract_region_signature(PG_FUNCTION_ARGS) {
    const rbir_scheme *scheme = rbir_scheme_named(PG_GETARG_TEXT_PP(2));
    rbir_box region = rbir_covered_pixels(PG_GETARG_BOX_P(1));

    return rbir_signature_datum(scheme,
                                signature_of(PG_GETARG_BYTEA_PP(0), &region, scheme, false));
}

PG_FUNCTION_INFO_V1(rbir_image_info);
Datum rbir_image_info(PG_FUNCTION_ARGS) {
    TupleDesc descriptor;

    if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE)
        elog(ERROR, "return type must be a row type");

    /* Only decoding all of it shows that no pixel is missing. */
    const rbir_memo *memo = rbir_memo_of(PG_GETARG_BYTEA_PP(0), NULL, true);
    const rbir_reading *reading = &memo->reading;
    Datum values[] = {CStringGetTextDatum(reading->format ? reading->format : ""),
                      Int32GetDatum(reading->width), Int32GetDatum(reading->height),
                      CStringGetTextDatum(reading->message)};
    bool nulls[] = {!reading->format, reading->width == 0, reading->height == 0,
                    memo->status == RBIR_OK};

    PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls)));
}

PG_FUNCTION_INFO_V1(rbir_image_thumbnail);
Datum rbir_image_thumbnail(PG_FUNCTION_ARGS) {
    int32 size = PG_GETARG_INT32(1);

    if (size < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("thumbnail size must be at least 1"));

    PG_RETURN_BYTEA_P(rbir_thumbnail_of(PG_GETARG_BYTEA_PP(0), size));
}
