/* The operators that look inside signatures: distance, union and containment. */
#include "pg/signature.h"

PG_FUNCTION_INFO_V1(bitsignature_distance);
Datum bitsignature_distance(PG_FUNCTION_ARGS) {
    rbir_value a = PG_GETARG_SIGNATURE(0);
    rbir_value b = PG_GETARG_SIGNATURE(1);

    PG_RETURN_FLOAT8(rbir_distance(a, b));
}

/* The blocks of the other schemes are binary numbers, whose single bits mean nothing. */
static void require_paper(rbir_value a, rbir_value b, const char *operation) {
    rbir_common_scheme(a, b);
    rbir_require_scheme(a, RBIR_SCHEME_PAPER, operation);
}

PG_FUNCTION_INFO_V1(bitsignature_union);
Datum bitsignature_union(PG_FUNCTION_ARGS) {
    rbir_value a = PG_GETARG_SIGNATURE(0);
    rbir_value b = PG_GETARG_SIGNATURE(1);
    uint8_t bytes[RBIR_MAX_SIGNATURE_BYTES];

    require_paper(a, b, "the union of signatures");
    for (int i = 0; i < a.scheme->bytes; i++)
        bytes[i] = a.bytes[i] | b.bytes[i];
    return rbir_signature_datum(a.scheme, bytes);
}

/* The paper's section II.A. */
static bool contains(rbir_value whole, rbir_value part) {
    uint8_t missing = 0;

    require_paper(whole, part, "containment of signatures");
    for (int i = 0; i < whole.scheme->bytes; i++)
        missing |= part.bytes[i] & ~whole.bytes[i];
    return missing == 0;
}

PG_FUNCTION_INFO_V1(bitsignature_contains);
Datum bitsignature_contains(PG_FUNCTION_ARGS) {
    PG_RETURN_BOOL(contains(PG_GETARG_SIGNATURE(0), PG_GETARG_SIGNATURE(1)));
}

PG_FUNCTION_INFO_V1(bitsignature_contained);
Datum bitsignature_contained(PG_FUNCTION_ARGS) {
    PG_RETURN_BOOL(contains(PG_GETARG_SIGNATURE(1), PG_GETARG_SIGNATURE(0)));
}
