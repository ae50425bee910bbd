/* Converts signatures from and to text, bytes and bit strings. */
#include "pg/signature.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"
#include "utils/varbit.h"

#include "pg/bitsignature/type_modifier.h"
#include "scheme/input.h"

/*
 * COPY applies no cast, and leaves the column's modifier to the input functions. The server passes
 * it to those declared with one argument too; only a call by name comes without it.
 */
static Datum checked_input(FunctionCallInfo fcinfo, const rbir_scheme *scheme,
                           const uint8_t *bytes) {
    if (PG_NARGS() > 2 && !rbir_fits_modifier(scheme, PG_GETARG_INT32(2), fcinfo->context))
        return (Datum)0;
    return rbir_signature_datum(scheme, bytes);
}

PG_FUNCTION_INFO_V1(bitsignature_in);
Datum bitsignature_in(PG_FUNCTION_ARGS) {
    const char *literal = PG_GETARG_CSTRING(0);
    rbir_input input = {0};
    const char *digits;
    uint8_t bytes[RBIR_MAX_SIGNATURE_BYTES];

    if (rbir_split_text(&input, literal, &digits)) {
        hex_decode(digits, 2 * (size_t)input.scheme->bytes, (char *)bytes);
        if (rbir_check_bytes(&input, bytes))
            return checked_input(fcinfo, input.scheme, bytes);
    }
    ereturn(fcinfo->context, (Datum)0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("invalid input syntax for type bitsignature: \"%s\"",
                   rbir_excerpt(literal, strlen(literal))),
            errdetail("%s", input.fault), input.scheme ? 0 : errhint(RBIR_SCHEMES_HINT));
}

PG_FUNCTION_INFO_V1(bitsignature_out);
Datum bitsignature_out(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    size_t size = value.scheme->bytes;
    char *literal = palloc(strlen(value.scheme->name) + 1 + 2 * size + 1);
    char *end = stpcpy(literal, value.scheme->name);

    *end++ = ':';
    end += hex_encode((const char *)value.bytes, size, end);
    *end = '\0';
    PG_RETURN_CSTRING(literal);
}

PG_FUNCTION_INFO_V1(bitsignature_recv);
Datum bitsignature_recv(PG_FUNCTION_ARGS) {
    StringInfo message = (StringInfo)PG_GETARG_POINTER(0);
    int size = message->len - message->cursor;
    const uint8_t *data = (const uint8_t *)pq_getmsgbytes(message, size);
    rbir_input input = {0};

    if (!rbir_check_binary(&input, data, size))
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("invalid binary value for type bitsignature"), errdetail("%s", input.fault));
    return checked_input(fcinfo, input.scheme, data + 1);
}

/* The stored form is the binary form, and is laid out like a bytea. */
PG_FUNCTION_INFO_V1(bitsignature_send);
Datum bitsignature_send(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);

    return rbir_signature_datum(value.scheme, value.bytes);
}

PG_FUNCTION_INFO_V1(bitsignature_to_varbit);
Datum bitsignature_to_varbit(PG_FUNCTION_ARGS) {
    rbir_value value = PG_GETARG_SIGNATURE(0);
    size_t size = VARBITTOTALLEN(value.scheme->bits);
    VarBit *bits = palloc(size);

    SET_VARSIZE(bits, size);
    VARBITLEN(bits) = value.scheme->bits;
    memcpy(VARBITS(bits), value.bytes, value.scheme->bytes);
    PG_RETURN_VARBIT_P(bits);
}

PG_FUNCTION_INFO_V1(rbir_make_signature);
Datum rbir_make_signature(PG_FUNCTION_ARGS) {
    VarBit *bits = PG_GETARG_VARBIT_P(0);
    const rbir_scheme *scheme = rbir_scheme_named(PG_GETARG_TEXT_PP(1));
    rbir_input input = {.scheme = scheme};

    if (VARBITLEN(bits) != scheme->bits)
        ereport(ERROR, errcode(ERRCODE_STRING_DATA_LENGTH_MISMATCH),
                errmsg("a signature of scheme \"%s\" has %d bits, not %d", scheme->name,
                       scheme->bits, VARBITLEN(bits)));
    if (!rbir_check_bytes(&input, VARBITS(bits)))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("bit string is not a signature of scheme \"%s\"", scheme->name),
                errdetail("%s", input.fault));
    return rbir_signature_datum(scheme, VARBITS(bits));
}

PG_FUNCTION_INFO_V1(rbir_signature_scheme);
Datum rbir_signature_scheme(PG_FUNCTION_ARGS) {
    PG_RETURN_TEXT_P(cstring_to_text(PG_GETARG_SIGNATURE(0).scheme->name));
}
