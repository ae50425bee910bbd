/* Pixels to the paper's standard colors. */
#include "scheme/paper/extract.h"

#include "scheme/paper/palette.h"

/* Every pixel has a color nearer than this, and three squares of it fit in 16 bits. */
#define FAR 147

/* Pixels classified together: enough to fill the vectors, few enough to stay in cache. */
#define BATCH 512

static inline uint16_t squared_difference(int16_t a, int16_t b) {
    int16_t apart = (int16_t)(a - b), opposite = (int16_t)(b - a);

    apart = (int16_t)(apart > opposite ? apart : opposite);
    apart = (int16_t)(apart < FAR ? apart : FAR);
    return (uint16_t)(apart * apart);
}

void RBIR_THIS_PATH(rbir_paper_classify)(const rbir_picture *restrict picture,
                                         uint8_t *restrict colors) {
    for (int first = 0; first < RBIR_PIXELS; first += BATCH) {
        int16_t red[BATCH], green[BATCH], blue[BATCH];
        uint16_t least[BATCH], nearest[BATCH];

        for (int i = 0; i < BATCH; i++) {
            red[i] = picture->planes[0][first + i];
            green[i] = picture->planes[1][first + i];
            blue[i] = picture->planes[2][first + i];
            least[i] = UINT16_MAX;
            nearest[i] = 0;
        }
        for (uint16_t color = 0; color < RBIR_PAPER_COLORS; color++) {
            const uint8_t *rgb = rbir_paper_palette[color];

            for (int i = 0; i < BATCH; i++) {
                uint16_t distance = squared_difference(red[i], rgb[0]) +
                                    squared_difference(green[i], rgb[1]) +
                                    squared_difference(blue[i], rgb[2]);
                uint16_t so_far = nearest[i];

                nearest[i] = distance < least[i] ? color : so_far;
                least[i] = distance < least[i] ? distance : least[i];
            }
        }
        for (int i = 0; i < BATCH; i++)
            colors[first + i] = (uint8_t)nearest[i];
    }
}
