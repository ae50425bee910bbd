/* Converts regionsets from and to text and bytes. The text is the version, a colon, and hex. */
#include "pg/regions/regionset.h"

#include "libpq/pqformat.h"
#include "utils/builtins.h"

#include "pg/signature.h"

#define MOST_BYTES RBIR_REGIONSET_BYTES(RBIR_MAX_REGION_ENTRIES)

rbir_regionset rbir_regionset_of(Datum datum) {
    const struct varlena *stored = PG_DETOAST_DATUM_PACKED(datum);
    const uint8_t *bytes = (const uint8_t *)VARDATA_ANY(stored);
    size_t size = VARSIZE_ANY_EXHDR(stored);

    if (unlikely(size < RBIR_REGIONSET_HEADER_BYTES || size > MOST_BYTES ||
                 bytes[0] != RBIR_REGIONSET_VERSION))
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("stored regionset is not valid"));
    return rbir_view_regionset(bytes, size);
}

/* Returns NULL, or a sentence that names the fault. */
static const char *parse_regionset(const char *literal, bytea **result) {
    size_t digits;

    if (!isdigit((unsigned char)literal[0]) || literal[1] != ':')
        return "It must start with a version and a colon.";
    digits = strspn(literal + 2, "0123456789abcdefABCDEF");
    if (literal[2 + digits] != '\0' || digits % 2 != 0)
        return "Pairs of hexadecimal digits must follow the colon.";
    *result = palloc(VARHDRSZ + 1 + digits / 2);
    SET_VARSIZE(*result, VARHDRSZ + 1 + digits / 2);
    VARDATA(*result)[0] = (char)(literal[0] - '0');
    hex_decode(literal + 2, digits, VARDATA(*result) + 1);
    return rbir_regionset_fault((const uint8_t *)VARDATA(*result), 1 + digits / 2);
}

PG_FUNCTION_INFO_V1(regionset_in);
Datum regionset_in(PG_FUNCTION_ARGS) {
    const char *literal = PG_GETARG_CSTRING(0);
    bytea *result = NULL;
    const char *fault = parse_regionset(literal, &result);

    if (!fault)
        PG_RETURN_BYTEA_P(result);
    ereturn(fcinfo->context, (Datum)0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("invalid input syntax for type regionset: \"%s\"",
                   rbir_excerpt(literal, strlen(literal))),
            errdetail("%s", fault), errhint("Make one with extract_regions() or region_query()."));
}

PG_FUNCTION_INFO_V1(regionset_out);
Datum regionset_out(PG_FUNCTION_ARGS) {
    rbir_regionset set = PG_GETARG_REGIONSET(0);
    size_t size = RBIR_REGIONSET_BYTES(set.count) - 1;
    char *literal = palloc(2 + 2 * size + 1);
    char *end = stpcpy(literal, CppAsString2(RBIR_REGIONSET_VERSION) ":");

    end += hex_encode((const char *)set.entries - (RBIR_REGIONSET_HEADER_BYTES - 1), size, end);
    *end = '\0';
    PG_RETURN_CSTRING(literal);
}

PG_FUNCTION_INFO_V1(regionset_recv);
Datum regionset_recv(PG_FUNCTION_ARGS) {
    StringInfo message = (StringInfo)PG_GETARG_POINTER(0);
    int size = message->len - message->cursor;
    const char *bytes = pq_getmsgbytes(message, size);
    const char *fault = rbir_regionset_fault((const uint8_t *)bytes, size);

    if (fault)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("invalid binary value for type regionset"), errdetail("%s", fault));
    PG_RETURN_BYTEA_P(cstring_to_text_with_len(bytes, size));
}

PG_FUNCTION_INFO_V1(rbir_region_count);
Datum rbir_region_count(PG_FUNCTION_ARGS) {
    PG_RETURN_INT32(PG_GETARG_REGIONSET(0).count);
}
