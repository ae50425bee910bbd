/* Fills the tables of the Fourier-Mellin transform. */
#include "scheme/copy/mellin_tables.h"

#include "feature/sine.h"

#define TURN RBIR_SINE_TURN

/* The rings run from 5 to 51.5 cycles per window, each 3.77% wider than the last. */
#define FIRST_RADIUS (5 * 2 * 256)
#define RING_RATIO 68007 /* over 65536 */

rbir_mellin_tables rbir_mellin;

/* The cosine (phase 0) or the sine (phase 1), rounded to a fraction of one. */
static int16_t wave(int phase, int angle, int64_t one) {
    return (int16_t)(phase == 0 ? rbir_rounded_cosine : rbir_rounded_sine)(angle, (int32_t)one);
}

static void fill_phase(int phase) {
    for (int frequency = 0; frequency < RBIR_FREQUENCIES; frequency++)
        for (int x = 0; x < RBIR_HALF_SIDE; x++) {
            int16_t value = wave(phase, frequency * (2 * x + 1), RBIR_WAVE_ONE);

            rbir_mellin.down[phase][frequency][x] = value;
            rbir_mellin.across[phase][x / 2][frequency][x % 2] = value;
        }
    for (int ring = 0; ring < RBIR_RINGS; ring++) {
        int arch = wave(1, (2 * ring + 1) * (TURN / 4 / RBIR_RINGS), RBIR_WAVE_ONE);
        int64_t taper = rbir_root(arch * RBIR_WAVE_ONE);

        for (int k = 0; k < RBIR_RADIAL_WAVES; k++) {
            int angle = k * ring * (TURN / RBIR_RINGS);

            rbir_mellin.radial[phase][k][ring] = wave(phase, angle, taper);
            rbir_mellin.radial_back[phase][k / 2][ring][k % 2] = wave(phase, angle, RBIR_WAVE_ONE);
        }
    }
    /* Angular wave 0 is left out: whitening empties it. */
    for (int spoke = 0; spoke < RBIR_SPOKES; spoke++)
        for (int m = 0; m < RBIR_ANGULAR_WAVES; m++) {
            int16_t value = wave(phase, (m + 1) * spoke * (TURN / RBIR_SPOKES), RBIR_WAVE_ONE);

            rbir_mellin.angular[spoke / 2][phase][m][spoke % 2] = value;
            rbir_mellin.angular_back[spoke][phase][m] = value;
        }
    for (int spoke = 0; spoke <= RBIR_SPOKES; spoke++)
        rbir_mellin.rotation[phase][spoke] = wave(phase, 2 * spoke, RBIR_WAVE_ONE);
    for (int spoke = 0; spoke < RBIR_SPOKES / 2; spoke++)
        rbir_mellin.spoke[phase][spoke] = wave(phase, 2 * spoke + 1, 1 << RBIR_DIRECTION_BITS);
}

__attribute__((constructor)) static void fill_tables(void) {
    int64_t radius = (int64_t)FIRST_RADIUS << 16;

    fill_phase(0);
    fill_phase(1);
    for (int ring = 0; ring < RBIR_RINGS; ring++) {
        rbir_mellin.ring_radius[ring] = (int32_t)(radius >> 16);
        radius = radius * RING_RATIO >> 16;
    }
}
