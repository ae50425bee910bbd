/* Turns a picture gray and peels off frames, letterbox bars and plain backgrounds. */
#include "scheme/copy/content.h"

#include <stdbool.h>
#include <string.h>

/* Gray levels by which a plain margin may vary, as after JPEG compression. */
#define MARGIN_TOLERANCE 10

/* A smaller box holds too few pixels to describe. */
#define LEAST_SIDE 24

static uint8_t pixel_of_line(const rbir_content *content, int axis, int line, int along) {
    return axis == 0 ? content->gray[along][line] : content->gray[line][along];
}

static bool line_is_plain(const rbir_content *content, int axis, int line, int level) {
    for (int along = content->first[!axis]; along < content->end[!axis]; along++) {
        int difference = pixel_of_line(content, axis, line, along) - level;

        if (difference < -MARGIN_TOLERANCE || difference > MARGIN_TOLERANCE)
            return false;
    }
    return true;
}

static int sum_of_line(const rbir_content *content, int axis, int line) {
    int sum = 0;

    for (int along = content->first[!axis]; along < content->end[!axis]; along++)
        sum += pixel_of_line(content, axis, line, along);
    return sum;
}

/* A margin counts only if the opposite side has one of the same level: a clear sky is content. */
static void peel(const rbir_content *content, int axis, int *new_first, int *new_end) {
    int first = content->first[axis];
    int end = content->end[axis];
    int level = (sum_of_line(content, axis, first) + sum_of_line(content, axis, end - 1)) /
                (2 * (content->end[!axis] - content->first[!axis]));
    int inset;

    *new_first = first;
    *new_end = end;
    while (first < end && line_is_plain(content, axis, first, level))
        first++;
    while (first < end && line_is_plain(content, axis, end - 1, level))
        end--;
    if (first == *new_first || end == *new_end)
        return;

    /* The next line blends the margin with the content, but a thin content keeps some margin. */
    inset = end - first >= LEAST_SIDE + 2 ? 1 : (end - first - LEAST_SIDE) / 2;
    if (first + inset > *new_first)
        *new_first = first + inset;
    if (end - inset < *new_end)
        *new_end = end - inset;
}

static void repeat_edges(rbir_content *content) {
    int left = content->first[0], right = content->end[0];
    int top = content->first[1], bottom = content->end[1];

    for (int y = top; y < bottom; y++) {
        uint8_t *row = content->gray[y];

        memset(row, row[left], left);
        memset(row + right, row[right - 1], RBIR_SIDE - right);
    }
    for (int y = 0; y < top; y++)
        memcpy(content->gray[y], content->gray[top], RBIR_SIDE);
    for (int y = bottom; y < RBIR_SIDE; y++)
        memcpy(content->gray[y], content->gray[bottom - 1], RBIR_SIDE);
}

void RBIR_THIS_PATH(rbir_find_content)(const rbir_picture *picture, rbir_content *content) {
    uint8_t *restrict gray = (uint8_t *)content->gray;
    bool peeled = true;

    for (int i = 0; i < RBIR_PIXELS; i++)
        gray[i] = (uint16_t)(77 * picture->planes[0][i] + 150 * picture->planes[1][i] +
                             29 * picture->planes[2][i] + 128) >>
                  8;
    for (int axis = 0; axis < 2; axis++) {
        content->first[axis] = 0;
        content->end[axis] = RBIR_SIDE;
    }
    while (peeled) {
        int first[2], end[2];

        /* Both axes are judged on the same box, so that a quarter turn changes nothing. */
        for (int axis = 0; axis < 2; axis++)
            peel(content, axis, &first[axis], &end[axis]);
        peeled = memcmp(content->first, first, sizeof first) != 0 ||
                 memcmp(content->end, end, sizeof end) != 0;
        memcpy(content->first, first, sizeof first);
        memcpy(content->end, end, sizeof end);
    }
    repeat_edges(content);
}
