/* The list of schemes. */
#include "scheme/scheme.h"

#include <string.h>

const rbir_scheme *const rbir_schemes[RBIR_LAST_SCHEME + 1] = {
    [RBIR_SCHEME_PAPER] = &rbir_paper_scheme, [RBIR_SCHEME_PHOTO] = &rbir_photo_scheme,
    [RBIR_SCHEME_COPY] = &rbir_copy_scheme,   [RBIR_SCHEME_COLOR] = &rbir_color_scheme,
    [RBIR_SCHEME_PDQ] = &rbir_pdq_scheme,
};

const rbir_scheme *rbir_scheme_by_name(const char *name, size_t length) {
    for (int number = 1; number <= RBIR_LAST_SCHEME; number++) {
        const rbir_scheme *scheme = rbir_schemes[number];

        if (strlen(scheme->name) == length && memcmp(scheme->name, name, length) == 0)
            return scheme;
    }
    return NULL;
}
