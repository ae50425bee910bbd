/* An allocator for lcms2 that knows all its blocks. */
#include "image/pipeline/color_memory.h"

#include <setjmp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <lcms2_plugin.h>

/* The library's own allocator has this limit, and takes a profile that asks for more for damaged.
 */
#define MOST_BLOCK_BYTES (512U << 20)

#define FIRST_VERSION_WITH_CONTEXTS 2060

/* Precedes each block, in a ring. */
typedef struct block {
    _Alignas(max_align_t) struct block *previous;
    struct block *next;
    size_t size;
} block;

struct rbir_color_memory {
    block ring;
    cmsContext context;
    bool has_run_out;
    jmp_buf escape; /* valid once there is a context */
};

static void *allocate(cmsContext context, cmsUInt32Number size) {
    rbir_color_memory *memory = cmsGetContextUserData(context);

    if (size > MOST_BLOCK_BYTES)
        return NULL;

    block *added = malloc(sizeof *added + size);

    memory->has_run_out |= !added;
    if (!added && memory->context)
        longjmp(memory->escape, 1);
    if (!added)
        return NULL;
    *added = (block){&memory->ring, memory->ring.next, size};
    added->next->previous = added;
    memory->ring.next = added;
    return added + 1;
}

static void release(cmsContext context, void *bytes) {
    (void)context;
    if (!bytes)
        return;

    block *removed = (block *)bytes - 1;

    removed->previous->next = removed->next;
    removed->next->previous = removed->previous;
    free(removed);
}

static void *reallocate(cmsContext context, void *bytes, cmsUInt32Number size) {
    void *moved = allocate(context, size);

    if (moved && bytes) {
        size_t old_size = ((block *)bytes - 1)->size;

        memcpy(moved, bytes, old_size < size ? old_size : size);
        release(context, bytes);
    }
    return moved;
}

static void run(rbir_color_memory *memory, void (*function)(cmsContext, void *), void *argument) {
    if (setjmp(memory->escape) == 0)
        function(memory->context, argument);
}

rbir_color_memory *rbir_run_in_color_memory(void (*function)(cmsContext, void *), void *argument) {
    cmsPluginMemHandler plugin = {
        .base = {cmsPluginMagicNumber, FIRST_VERSION_WITH_CONTEXTS, cmsPluginMemHandlerSig, NULL},
        .MallocPtr = allocate,
        .FreePtr = release,
        .ReallocPtr = reallocate};
    rbir_color_memory *memory = calloc(1, sizeof *memory);

    if (!memory)
        return NULL;
    memory->ring.previous = memory->ring.next = &memory->ring;
    memory->context = cmsCreateContext(&plugin, memory);
    if (memory->context && !memory->has_run_out)
        run(memory, function, argument);
    if (memory->context && !memory->has_run_out)
        return memory;
    rbir_free_color_memory(memory);
    return NULL;
}

void rbir_free_color_memory(rbir_color_memory *memory) {
    if (!memory)
        return;
    if (memory->context)
        cmsDeleteContext(memory->context);
    for (block *left = memory->ring.next, *next; left != &memory->ring; left = next) {
        next = left->next;
        free(left);
    }
    free(memory);
}
