/* A short stand-in for bytes that must never change. */
#ifndef RBIR_TEST_DIGEST_H
#define RBIR_TEST_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* FNV-1a. */
static inline uint64_t digest(const void *bytes, size_t size) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
