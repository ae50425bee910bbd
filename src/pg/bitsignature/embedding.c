/* The SQL function that turns a signature of scheme photo into a vector. */
#include "pg/signature.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "scheme/photo/photo.h"

PG_FUNCTION_INFO_V1(rbir_signature_embedding);
Datum rbir_signature_embedding(PG_FUNCTION_ARGS) {
    rbir_value photo = PG_GETARG_SIGNATURE(0);
    int32_t terms[RBIR_PHOTO_TERMS];
    Datum elements[RBIR_PHOTO_TERMS];

    rbir_require_scheme(photo, RBIR_SCHEME_PHOTO, "signature_embedding");
    rbir_photo_embed(photo.bytes, terms);
    for (int i = 0; i < RBIR_PHOTO_TERMS; i++)
        elements[i] = Float4GetDatum((float4)terms[i] / RBIR_PHOTO_SCALE);
    PG_RETURN_ARRAYTYPE_P(
        construct_array(elements, RBIR_PHOTO_TERMS, FLOAT4OID, sizeof(float4), true, TYPALIGN_INT));
}
