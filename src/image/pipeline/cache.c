/* The memory of a reading, and the decoded samples that it leaves for the next one. */
#include "image/pipeline/cache.h"

#include <stdlib.h>
#include <string.h>

void *rbir_reserve(rbir_buffer *buffer, size_t bytes) {
    if (bytes > buffer->capacity) {
        free(buffer->memory);
        buffer->memory = malloc(bytes + RBIR_VECTOR_BYTES);
        buffer->capacity = buffer->memory ? bytes : 0;
    }

    char *start = buffer->memory;

    return start ? start + -(uintptr_t)start % RBIR_VECTOR_BYTES : NULL;
}

rbir_sample_cache *rbir_new_sample_cache(void) {
    return calloc(1, sizeof(rbir_sample_cache));
}

void rbir_clear_sample_cache(rbir_sample_cache *cache) {
    for (int scale = 0; scale < RBIR_SCALES; scale++)
        cache->scales[scale].is_complete = false;
}

void rbir_limit_sample_cache(rbir_sample_cache *cache, size_t most_bytes) {
    size_t bytes = 0;

    for (int i = 0; i < RBIR_BUFFERS; i++)
        bytes += cache->buffers[i].capacity;
    if (bytes <= most_bytes)
        return;
    for (int i = 0; i < RBIR_BUFFERS; i++)
        free(cache->buffers[i].memory);
    memset(cache, 0, sizeof *cache);
}

void rbir_free_sample_cache(rbir_sample_cache *cache) {
    if (cache)
        rbir_limit_sample_cache(cache, 0);
    free(cache);
}
