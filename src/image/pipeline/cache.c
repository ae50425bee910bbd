/* The memory of a reading, and the decoded samples that it leaves for the next one. */
#include "image/pipeline/cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Faulting in a large image's samples page by page would take a quarter as long as decoding them.
 */
static void ask_for_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;

    if (memory && bytes >= 4 * HUGE_PAGE_BYTES)
        (void)madvise(memory + skipped, (bytes - skipped) & ~(HUGE_PAGE_BYTES - 1), MADV_HUGEPAGE);
#else
    (void)memory;
    (void)bytes;
#endif
}

void *rbir_reserve(rbir_buffer *buffer, size_t bytes) {
    if (bytes > buffer->capacity) {
        free(buffer->memory);
        buffer->memory = malloc(bytes + RBIR_VECTOR_BYTES);
        buffer->capacity = buffer->memory ? bytes : 0;
        ask_for_huge_pages(buffer->memory, bytes);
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
