/*
 * Even steps of frames would miss a picture that hides among many others. So the steps are of time,
 * which finds what a viewer sees for long, and the rest of the sample goes to what is unlike it.
 */
#include "image/frame_sample.h"

#include <stdlib.h>
#include <string.h>

#include "image/pipeline/decoding.h"

#define MINIATURE_SIDE 16
#define MINIATURE_BYTES (RBIR_RASTER_RGB * MINIATURE_SIDE * MINIATURE_SIDE)

/* Browsers show a frame that asks for no more than the first for as long as the second. */
#define TOO_SHORT_MILLISECONDS 10
#define DEFAULT_MILLISECONDS 100

/* Each choice looks at every frame. */
#define MOST_CHOICES 1000

typedef struct frame {
    uint8_t miniature[MINIATURE_BYTES];
    int64_t end;     /* in milliseconds from the start */
    int32_t nearest; /* the L1 distance to the nearest frame chosen */
} frame;

typedef struct sample {
    frame *frames;
    int32_t count;
    bool *is_chosen;
    int32_t chosen;
} sample;

static rbir_status read_miniatures(rbir_reading *reading, sample *self) {
    rbir_raster raster = {
        .kind = RBIR_RASTER_RGB, .width = MINIATURE_SIDE, .height = MINIATURE_SIDE};
    rbir_frames frames;
    rbir_status status = rbir_open_frames(reading, &frames);
    int64_t time = 0;

    for (frame *next = self->frames; status == RBIR_OK && next < self->frames + self->count;
         next++) {
        status = rbir_read_next_frame(&frames, &raster);
        if (status != RBIR_OK)
            break;
        time += frames.milliseconds > TOO_SHORT_MILLISECONDS ? frames.milliseconds
                                                             : DEFAULT_MILLISECONDS;
        *next = (frame){.end = time, .nearest = INT32_MAX};
        memcpy(next->miniature, raster.planes, sizeof next->miniature);
    }
    rbir_close_frames(&frames);
    free(raster.planes);
    return status;
}

static void choose_unless_repeated(sample *self, int32_t place) {
    const frame *chosen = &self->frames[place];

    if (chosen->nearest == 0)
        return;
    self->is_chosen[place] = true;
    self->chosen++;
    for (frame *other = self->frames; other < self->frames + self->count; other++) {
        int32_t distance = 0;

        for (int i = 0; i < MINIATURE_BYTES; i++)
            distance += abs(chosen->miniature[i] - other->miniature[i]);
        other->nearest = distance < other->nearest ? distance : other->nearest;
    }
}

static int32_t farthest_frame(const sample *self) {
    int32_t farthest = 0;

    for (int32_t place = 1; place < self->count; place++)
        if (self->frames[place].nearest > self->frames[farthest].nearest)
            farthest = place;
    return farthest;
}

static rbir_status choose_frames(rbir_decoding *decoding, sample *self, int32_t most) {
    int64_t last_moment = self->frames[self->count - 1].end - 1;
    int32_t steps = most / 2 - 1;
    rbir_status status = RBIR_OK;

    choose_unless_repeated(self, 0);
    for (int32_t step = 1, place = 0; step <= steps && status == RBIR_OK; step++) {
        while (self->frames[place].end <= last_moment * step / steps)
            place++;
        choose_unless_repeated(self, place);
        status = rbir_poll(decoding);
    }
    for (int32_t left = most - self->chosen; left > 0 && status == RBIR_OK; left--) {
        choose_unless_repeated(self, farthest_frame(self));
        status = rbir_poll(decoding);
    }
    return status;
}

rbir_status rbir_sample_frames(rbir_reading *reading, int32_t count, int32_t most,
                               bool *is_chosen) {
    if (count <= most) {
        memset(is_chosen, true, count);
        return RBIR_OK;
    }

    rbir_decoding decoding = {.reading = reading};
    sample self = {calloc(count, sizeof(frame)), count, is_chosen, 0};
    rbir_status status =
        self.frames ? read_miniatures(reading, &self) : rbir_fail_no_memory(&decoding);

    if (self.frames && status == RBIR_OK)
        status = choose_frames(&decoding, &self, most < MOST_CHOICES ? most : MOST_CHOICES);
    free(self.frames);
    return status;
}
