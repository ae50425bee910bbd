/* Polls, allocates and resizes for the steps of a comparison. */
#include "compare/frames/overlay.h"

#include <stdlib.h>

#include "base/integers.h"

#define ROWS_BETWEEN_POLLS 64

bool rbir_goes_on(rbir_overlay *self) {
    if (self->status == RBIR_OK && self->should_stop && self->should_stop())
        self->status = RBIR_CANCELLED;
    return self->status == RBIR_OK;
}

bool rbir_got_memory(rbir_overlay *self, bool got) {
    if (!got && self->status == RBIR_OK)
        self->status = RBIR_NO_MEMORY;
    return self->status == RBIR_OK;
}

bool rbir_size_buffer(rbir_overlay *self, rbir_raster *buffer, int32_t width, int32_t height) {
    size_t bytes = (size_t)self->smaller.raster->kind * width * height;

    if (bytes > buffer->capacity) {
        free(buffer->planes);
        buffer->planes = malloc(bytes);
        buffer->capacity = buffer->planes ? bytes : 0;
    }
    buffer->kind = self->smaller.raster->kind;
    buffer->width = width;
    buffer->height = height;
    return rbir_got_memory(self, buffer->planes);
}

bool rbir_resize_whole(rbir_overlay *self, const rbir_resize_method *method,
                       const rbir_raster *source, rbir_raster *target) {
    rbir_resizer resizer;

    rbir_got_memory(self, rbir_open_resizer(&resizer, method, source, target));
    for (int plane = 0; plane < (int)target->kind; plane++) {
        resizer.in_linear_light &= plane < RBIR_RASTER_RGB;
        for (int32_t top = 0; top < target->height && rbir_goes_on(self);
             top += ROWS_BETWEEN_POLLS) {
            rbir_box rows = {0, top, target->width,
                             rbir_min(top + ROWS_BETWEEN_POLLS, target->height)};

            RBIR_KERNEL(rbir_resize)(&resizer, plane, rows);
        }
    }
    rbir_close_resizer(&resizer);
    return self->status == RBIR_OK;
}

void rbir_close_overlay(rbir_overlay *self) {
    for (int i = 0; i < RBIR_OVERLAY_BUFFERS; i++)
        free(self->buffers[i].planes);
    rbir_free_blocks(self->blocks);
    free(self->workspace);
}
