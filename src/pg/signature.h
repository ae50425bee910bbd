/* The type bitsignature as the server holds it. */
#ifndef RBIR_PG_SIGNATURE_H
#define RBIR_PG_SIGNATURE_H

#include "postgres.h"

#include "fmgr.h"

#include "pg/compat.h"
#include "scheme/scheme.h"

/* A varlena whose data is the scheme's number, in one byte, and then the signature's bytes. */
typedef struct varlena rbir_signature;

/* A signature taken apart. The bytes live as long as the datum or the current memory context. */
typedef struct rbir_value {
    const rbir_scheme *scheme;
    const uint8_t *bytes;
} rbir_value;

pg_attribute_cold void rbir_report_corrupt_signature(int number, size_t size)
    __attribute__((noreturn));

/* Raises the error for an operation between two different schemes. */
pg_attribute_cold void rbir_report_scheme_mismatch(const rbir_scheme *a, const rbir_scheme *b)
    __attribute__((noreturn));

/* The type's storage is plain, so the usual datum needs no call into the server. */
static inline rbir_signature *rbir_unpack_signature(Datum datum) {
    rbir_signature *stored = (rbir_signature *)DatumGetPointer(datum);

    return likely(!VARATT_IS_EXTENDED(stored)) ? stored : PG_DETOAST_DATUM(datum);
}

static inline rbir_value rbir_value_of(Datum datum) {
    rbir_signature *stored = rbir_unpack_signature(datum);
    const uint8_t *data = (const uint8_t *)VARDATA(stored);
    size_t size = VARSIZE(stored) - VARHDRSZ;
    int number = size > 0 ? data[0] : 0;
    const rbir_scheme *scheme = rbir_scheme_by_number(number);

    if (unlikely(!scheme || size != 1 + (size_t)scheme->bytes))
        rbir_report_corrupt_signature(number, size);
    return (rbir_value){scheme, data + 1};
}

#define PG_GETARG_SIGNATURE(n) rbir_value_of(PG_GETARG_DATUM(n))

/* The scheme of two signatures that must share one. */
static inline const rbir_scheme *rbir_common_scheme(rbir_value a, rbir_value b) {
    if (unlikely(a.scheme != b.scheme))
        rbir_report_scheme_mismatch(a.scheme, b.scheme);
    return a.scheme;
}

static inline double rbir_distance(rbir_value a, rbir_value b) {
    return rbir_common_scheme(a, b)->distance(a.bytes, b.bytes);
}

/* Raises an error unless the signature is of the one scheme that the operation is defined for. */
void rbir_require_scheme(rbir_value value, rbir_scheme_number number, const char *operation);

/* Copies the scheme's number of bytes into a new datum. */
Datum rbir_signature_datum(const rbir_scheme *scheme, const uint8_t *bytes);

/* Ends a function that returns a set of signatures. Their bytes lie back to back. */
Datum rbir_return_signatures(FunctionCallInfo fcinfo, const rbir_scheme *scheme,
                             const uint8_t *bytes, int count);

#define RBIR_SCHEMES_HINT "The schemes are \"photo\", \"copy\", \"color\", \"pdq\" and \"paper\"."

/* The start of a user's text, cut to a length that suits an error message. */
const char *rbir_excerpt(const char *text, size_t length);

/* Raises an error that lists the schemes if there is none of this name. */
const rbir_scheme *rbir_scheme_named(const text *name);

#endif
