/* The modifier in bitsignature(SCHEME). */
#include "pg/bitsignature/type_modifier.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"

static const char *scheme_name_of(int32 modifier) {
    const rbir_scheme *scheme = rbir_scheme_by_number(modifier);

    if (!scheme)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("invalid modifier %d for type bitsignature", modifier));
    return scheme->name;
}

bool rbir_fits_modifier(const rbir_scheme *scheme, int32 modifier, struct Node *context) {
    const char *wanted;

    if (modifier < 0 || modifier == (int32)scheme->number)
        return true;
    wanted = scheme_name_of(modifier);
    ereturn(context, false, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("signature of scheme \"%s\" does not fit type bitsignature(%s)", scheme->name,
                   wanted),
            errhint("Extract it with extract_signature(image, '%s').", wanted));
}

PG_FUNCTION_INFO_V1(bitsignature_typmod_in);
Datum bitsignature_typmod_in(PG_FUNCTION_ARGS) {
    Datum *words;
    int count;

    deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), CSTRINGOID, -2, false, TYPALIGN_CHAR, &words, NULL,
                      &count);
    if (count != 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("type bitsignature takes one scheme as its modifier"),
                errhint(RBIR_SCHEMES_HINT));
    PG_RETURN_INT32(rbir_scheme_named(cstring_to_text(DatumGetCString(words[0])))->number);
}

PG_FUNCTION_INFO_V1(bitsignature_typmod_out);
Datum bitsignature_typmod_out(PG_FUNCTION_ARGS) {
    int32 modifier = PG_GETARG_INT32(0);

    PG_RETURN_CSTRING(modifier < 0 ? pstrdup("") : psprintf("(%s)", scheme_name_of(modifier)));
}

PG_FUNCTION_INFO_V1(bitsignature_of_scheme);
Datum bitsignature_of_scheme(PG_FUNCTION_ARGS) {
    rbir_fits_modifier(PG_GETARG_SIGNATURE(0).scheme, PG_GETARG_INT32(1), NULL);
    PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}
