/*
 * Memory for lcms2, which goes on after some failed allocations and then crashes. Here a failed one
 * ends the work at once, and whatever the library held is freed in one go.
 */
#ifndef RBIR_IMAGE_COLOR_MEMORY_H
#define RBIR_IMAGE_COLOR_MEMORY_H

#include <stdbool.h>

#include <lcms2.h>

typedef struct rbir_color_memory rbir_color_memory;

/*
 * Calls the function with a new context of the library. Returns the memory of all that it has left
 * in that context, or NULL if memory ran out. Nothing may allocate in the context afterwards.
 */
rbir_color_memory *rbir_run_in_color_memory(void (*function)(cmsContext, void *), void *argument);

/* Takes NULL too. */
void rbir_free_color_memory(rbir_color_memory *memory);

#endif
