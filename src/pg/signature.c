/* Makes signature datums, and reports the errors that all users of the type share. */
#include "pg/signature.h"

#include "funcapi.h"
#include "mb/pg_wchar.h"
#include "utils/tuplestore.h"

#define EXCERPT_BYTES 40

void rbir_report_corrupt_signature(int number, size_t size) {
    ereport(
        ERROR, errcode(ERRCODE_DATA_CORRUPTED),
        errmsg("stored bitsignature of scheme number %d and %zu bytes is not valid", number, size));
}

void rbir_report_scheme_mismatch(const rbir_scheme *a, const rbir_scheme *b) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("cannot compare signatures of schemes \"%s\" and \"%s\"", a->name, b->name),
            errhint("Extract both signatures with the same scheme."));
}

void rbir_require_scheme(rbir_value value, rbir_scheme_number number, const char *operation) {
    if (value.scheme->number != number)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("%s is not defined for scheme \"%s\"", operation, value.scheme->name),
                errhint("Use signatures of scheme \"%s\".", rbir_scheme_by_number(number)->name));
}

Datum rbir_signature_datum(const rbir_scheme *scheme, const uint8_t *bytes) {
    size_t size = VARHDRSZ + 1 + scheme->bytes;
    rbir_signature *stored = palloc(size);

    SET_VARSIZE(stored, size);
    VARDATA(stored)[0] = (char)scheme->number;
    memcpy(VARDATA(stored) + 1, bytes, scheme->bytes);
    return PointerGetDatum(stored);
}

Datum rbir_return_signatures(FunctionCallInfo fcinfo, const rbir_scheme *scheme,
                             const uint8_t *bytes, int count) {
    ReturnSetInfo *result = (ReturnSetInfo *)fcinfo->resultinfo;

    InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
    for (int i = 0; i < count; i++, bytes += scheme->bytes) {
        Datum signature = rbir_signature_datum(scheme, bytes);
        bool is_null = false;

        tuplestore_putvalues(result->setResult, result->setDesc, &signature, &is_null);
    }
    return (Datum)0;
}

const char *rbir_excerpt(const char *text, size_t length) {
    if (length <= EXCERPT_BYTES)
        return pnstrdup(text, length);
    return psprintf("%.*s...", pg_mbcliplen(text, (int)length, EXCERPT_BYTES), text);
}

const rbir_scheme *rbir_scheme_named(const text *name) {
    int length = VARSIZE_ANY_EXHDR(name);
    const rbir_scheme *scheme = rbir_scheme_by_name(VARDATA_ANY(name), length);

    if (!scheme)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("unknown signature scheme \"%s\"", rbir_excerpt(VARDATA_ANY(name), length)),
                errhint(RBIR_SCHEMES_HINT));
    return scheme;
}
