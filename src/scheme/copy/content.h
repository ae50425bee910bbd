/* What a picture shows inside its margins, in gray: the start of all copy detection. */
#ifndef RBIR_SCHEME_COPY_CONTENT_H
#define RBIR_SCHEME_COPY_CONTENT_H

#include "base/vector.h"
#include "image/picture.h"

typedef struct rbir_content {
    /* Beyond the box, the box's outermost pixels repeat, so that a frame leaves no edge. */
    uint8_t gray[RBIR_SIDE][RBIR_SIDE];
    /* The box: first[axis] <= position < end[axis], with x as axis 0. */
    int first[2];
    int end[2];
} rbir_content;

RBIR_DECLARE_KERNEL(void, rbir_find_content, const rbir_picture *picture, rbir_content *content);

#endif
