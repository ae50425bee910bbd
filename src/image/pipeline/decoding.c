/* The messages and the polling that all decoders share. */
#include "image/pipeline/decoding.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No profile that describes a color space comes near this; a larger one is passed over. */
#define MAX_PROFILE_BYTES (8 << 20)

rbir_status rbir_fail(rbir_decoding *decoding, rbir_status status, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(decoding->reading->message, sizeof decoding->reading->message, format,
                    arguments);
    va_end(arguments);
    return status;
}

rbir_status rbir_fail_no_memory(rbir_decoding *decoding) {
    return rbir_fail(decoding, RBIR_NO_MEMORY, "out of memory");
}

rbir_status rbir_fail_cut_short(rbir_decoding *decoding) {
    return rbir_fail(decoding, RBIR_IMAGE_CUT_SHORT, "%s image is cut short",
                     decoding->format_title);
}

rbir_status rbir_fail_unsupported(rbir_decoding *decoding, const char *kind) {
    return rbir_fail(decoding, RBIR_IMAGE_UNSUPPORTED, "%s is not supported", kind);
}

rbir_status rbir_fail_damaged(rbir_decoding *decoding, const char *cause) {
    return rbir_fail(decoding, RBIR_IMAGE_DAMAGED, "%s image is damaged: %s",
                     decoding->format_title, cause);
}

rbir_status rbir_poll(rbir_decoding *decoding) {
    bool (*should_stop)(void) = decoding->reading->should_stop;
    int error = errno;
    bool stops = should_stop && should_stop();

    errno = error;
    return stops ? rbir_fail(decoding, RBIR_CANCELLED, "reading the image was canceled") : RBIR_OK;
}

rbir_status rbir_append_profile(rbir_decoding *decoding, rbir_span part) {
    size_t size = decoding->profile_size + part.size;

    if (part.size == 0 || size > MAX_PROFILE_BYTES)
        return RBIR_OK;

    uint8_t *profile = realloc(decoding->profile, size);

    if (!profile)
        return rbir_fail_no_memory(decoding);
    memcpy(profile + decoding->profile_size, part.bytes, part.size);
    decoding->profile = profile;
    decoding->profile_size = size;
    return RBIR_OK;
}
