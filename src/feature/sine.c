/* Sines by Taylor's series. */
#include "feature/sine.h"

#define TURN RBIR_SINE_TURN
#define ONE (INT64_C(1) << 30)
#define PI INT64_C(3373259426) /* times ONE */

/* For an angle of up to a quarter turn. */
static int64_t sine_of(int angle) {
    int64_t x = PI * angle / (TURN / 2);
    int64_t term = x;
    int64_t sum = 0;

    for (int power = 1; term != 0; power += 2) {
        sum += term;
        term = -(term * x / ONE) * x / ONE / ((int64_t)(power + 1) * (power + 2));
    }
    return sum;
}

static int32_t quarter[TURN / 4 + 1];

/* Before the constructors that fill tables from it. */
__attribute__((constructor(101))) static void fill_quarter(void) {
    for (int angle = 0; angle <= TURN / 4; angle++)
        quarter[angle] = (int32_t)sine_of(angle);
}

int32_t rbir_rounded_sine(int angle, int32_t one) {
    int within = angle % (TURN / 2);
    int64_t size =
        ((int64_t)quarter[within <= TURN / 4 ? within : TURN / 2 - within] * one + ONE / 2) / ONE;

    return (int32_t)(angle % TURN < TURN / 2 ? size : -size);
}
