/* Phase correlation of two log-polar spectra: its peak is a shift by rings and by spokes. */
#include "scheme/copy/correlation/similarity.h"

#include "scheme/copy/mellin_tables.h"
#include "feature/pair_product.h"

/* Scales of up to 2.25 either way. */
#define MOST_RINGS 22

/* Small enough that neither product overflows. */
#define PHASE_ONE 256

/* Fills the left side of the way back: rows by angular wave, columns by radial wave. */
static void compare_phases(const rbir_waves *from, const rbir_waves *to, int mirrored,
                           int16_t terms[2][RBIR_ANGULAR_WAVES][2][RBIR_RADIAL_WAVES]) {
    for (int k = 0; k < RBIR_RADIAL_WAVES; k++) {
        /* Radial wave 0 is there with both signs. */
        float one = k == 0 ? PHASE_ONE / 2.0F : PHASE_ONE;
        int32_t real[2][RBIR_ANGULAR_WAVES], imaginary[2][RBIR_ANGULAR_WAVES];

        for (int sign = 0; sign < 2; sign++)
            for (int m = 0; m < RBIR_ANGULAR_WAVES; m++) {
                int32_t a = from->real[sign ^ mirrored][k][m];
                int32_t b = from->imaginary[sign ^ mirrored][k][m] * (mirrored ? 1 : -1);
                int32_t c = to->real[sign][k][m], d = to->imaginary[sign][k][m];
                float gain = one / ((float)rbir_length_of(a, b) * (float)rbir_length_of(c, d) + 1);

                real[sign][m] = (int32_t)(((float)a * (float)c - (float)b * (float)d) * gain);
                imaginary[sign][m] = (int32_t)(((float)a * (float)d + (float)b * (float)c) * gain);
            }
        for (int m = 0; m < RBIR_ANGULAR_WAVES; m++) {
            terms[0][m][0][k] = (int16_t)(real[0][m] + real[1][m]);
            terms[0][m][1][k] = (int16_t)(imaginary[1][m] - imaginary[0][m]);
            terms[1][m][0][k] = (int16_t)(-imaginary[0][m] - imaginary[1][m]);
            terms[1][m][1][k] = (int16_t)(real[1][m] - real[0][m]);
        }
    }
}

static rbir_similarity similarity_at(int rings, int spokes, int mirrored, int32_t strength) {
    float ratio = (float)rbir_mellin.ring_radius[abs(rings)] / (float)rbir_mellin.ring_radius[0];
    /* A larger picture has a smaller spectrum. */
    float scale = (rings > 0 ? 1 / ratio : ratio) / RBIR_WAVE_ONE;
    float cosine = scale * (float)rbir_mellin.rotation[0][spokes + mirrored];
    float sine = scale * (float)rbir_mellin.rotation[1][spokes + mirrored];
    float hand = mirrored ? -1 : 1;

    return (rbir_similarity){{{cosine, -sine * hand}, {sine, cosine * hand}}, strength};
}

static rbir_similarity find_peak(int32_t surface[RBIR_SPOKES][RBIR_RINGS], int mirrored) {
    int32_t highest[RBIR_RINGS];
    int rings = 0, spokes = 0, column;

    memcpy(highest, surface[0], sizeof highest);
    for (int spoke = 1; spoke < RBIR_SPOKES; spoke++)
        for (int ring = 0; ring < RBIR_RINGS; ring++)
            highest[ring] =
                surface[spoke][ring] > highest[ring] ? surface[spoke][ring] : highest[ring];
    for (int ring = -MOST_RINGS; ring <= MOST_RINGS; ring++)
        if (highest[(ring + RBIR_RINGS) % RBIR_RINGS] > highest[(rings + RBIR_RINGS) % RBIR_RINGS])
            rings = ring;
    column = (rings + RBIR_RINGS) % RBIR_RINGS;
    while (surface[spokes][column] < highest[column])
        spokes++;
    return similarity_at(rings, spokes, mirrored, highest[column]);
}

void RBIR_THIS_PATH(rbir_find_similarities)(const rbir_waves *from, const rbir_waves *to,
                                            rbir_similarity *found) {
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        int16_t terms[2][RBIR_ANGULAR_WAVES][2][RBIR_RADIAL_WAVES];
        int16_t halfway[2 * RBIR_ANGULAR_WAVES * RBIR_RINGS];
        int32_t surface[RBIR_SPOKES][RBIR_RINGS];

        compare_phases(from, to, mirrored, terms);
        rbir_transform_rows((const int16_t *)terms, (ptrdiff_t)2 * RBIR_RADIAL_WAVES,
                            (const int16_t *)rbir_mellin.radial_back, RBIR_RINGS, RBIR_RINGS, 11,
                            halfway);
        rbir_multiply((const int16_t *)rbir_mellin.angular_back, halfway, RBIR_SPOKES,
                      (ptrdiff_t)2 * RBIR_ANGULAR_WAVES, RBIR_RINGS, RBIR_RINGS,
                      (int32_t *)surface);
        found[mirrored] = find_peak(surface, mirrored);
    }
}
