/* Cancels a reading at a chosen poll, and sees to it that no poll follows. Include cmocka first. */
#ifndef RBIR_TEST_COUNTDOWN_H
#define RBIR_TEST_COUNTDOWN_H

#include <stdbool.h>

static int polls_left; /* negative once it has cancelled */

static inline bool should_stop(void) {
    assert_true(polls_left >= 0);
    return polls_left-- == 0;
}

#endif
