/* The modifier in bitsignature(SCHEME). It is the scheme's number, or -1 for any scheme. */
#ifndef RBIR_PG_TYPE_MODIFIER_H
#define RBIR_PG_TYPE_MODIFIER_H

#include "pg/signature.h"

/* If not, raises an error, or saves it in an input function's context and returns false. */
bool rbir_fits_modifier(const rbir_scheme *scheme, int32 modifier, struct Node *context);

#endif
