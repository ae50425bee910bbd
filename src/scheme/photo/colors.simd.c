/* Color histograms. */
#include "scheme/photo/colors.h"

#include "feature/weights.h"

/* Regions are drawn on a grid of tiles, within each of which all pixels count alike. */
#define TILES 16
#define TILE_SIDE (RBIR_SIDE / TILES)

/* Neighbors mostly have one color. Counting them apart spares each the wait for the last. */
#define TALLIES 4

/*
 * A region counts most at its center and fades out just beyond its edge, and weak regions count
 * less, so a region that comes or goes changes little. Every tile counts at least 1, which makes a
 * picture without regions one region.
 */
static void draw_regions(const rbir_regions *found, int32_t cover[TILES * TILES]) {
    const int tile = TILE_SIDE * RBIR_REGION_UNIT;
    uint16_t emphases[RBIR_MAX_REGIONS];

    for (int i = 0; i < TILES * TILES; i++)
        cover[i] = 1;
    for (int k = 0; k < found->count; k++)
        emphases[k] = (uint16_t)((int64_t)found->regions[k].strength * UINT16_MAX /
                                 found->regions[0].strength);
    RBIR_THIS_PATH(rbir_take_roots)(emphases, found->count);
    for (int k = 0; k < found->count; k++)
        emphases[k] <<= 8;
    RBIR_THIS_PATH(rbir_take_roots)(emphases, found->count);

    for (int k = 0; k < found->count; k++) {
        const rbir_region *region = &found->regions[k];
        int reach = region->radius + tile / 2;
        /* The emphasis is the fourth root of the strength: 64 for the weakest that is kept. */
        int height = emphases[k] > 64 ? emphases[k] - 64 : 0;
        int slope = (height << 20) / (reach * reach);
        int across[TILES];

        for (int x = 0; x < TILES; x++) {
            int offset = x * tile + tile / 2 - region->x;

            across[x] = offset * offset < reach * reach ? offset * offset * slope : height << 20;
        }
        for (int y = 0; y < TILES; y++) {
            int offset = y * tile + tile / 2 - region->y;
            int room = reach * reach - offset * offset;

            for (int x = 0; room > 0 && x < TILES; x++) {
                int here = (room * slope - across[x]) >> 20;

                cover[y * TILES + x] = here > cover[y * TILES + x] ? here : cover[y * TILES + x];
            }
        }
    }
}

/* Each tile gets each way of dithering once, and the right half mirrors the left. */
static void make_dither(int16_t dither[TILE_SIDE][3][RBIR_SIDE]) {
    for (int y = 0; y < TILE_SIDE; y++)
        for (int plane = 0; plane < 3; plane++)
            for (int x = 0; x < RBIR_SIDE; x++) {
                int place = y * TILE_SIDE + ((x < RBIR_SIDE / 2 ? x : ~x) & (TILE_SIDE - 1));

                dither[y][plane][x] = rbir_dither_offset(place, plane);
            }
}

void RBIR_THIS_PATH(rbir_count_colors)(const rbir_picture *picture, const rbir_regions *regions,
                                       uint16_t *in_picture, uint16_t *in_regions) {
    /* One addition counts a pixel in the upper half and its cover in the lower. */
    uint64_t tallies[TALLIES][RBIR_PHOTO_COLORS] = {0};
    int32_t cover[TILES * TILES];
    int16_t dither[TILE_SIDE][3][RBIR_SIDE];
    uint64_t whole_cover = 0;

    draw_regions(regions, cover);
    make_dither(dither);
    for (int y = 0; y < RBIR_SIDE; y++) {
        int16_t(*offsets)[RBIR_SIDE] = dither[y % TILE_SIDE];
        uint16_t cells[RBIR_SIDE];

        for (int x = 0, i = y * RBIR_SIDE; x < RBIR_SIDE; x++, i++)
            cells[x] = (uint16_t)(rbir_top_five_bits(picture->planes[0][i], offsets[0][x]) << 10 |
                                  rbir_top_five_bits(picture->planes[1][i], offsets[1][x]) << 5 |
                                  rbir_top_five_bits(picture->planes[2][i], offsets[2][x]));
        for (int tile = 0; tile < TILES; tile++) {
            uint64_t amount = (uint64_t)1 << 32 | (uint64_t)cover[y / TILE_SIDE * TILES + tile];

            for (int x = 0; x < TILE_SIDE; x++)
                tallies[x % TALLIES][rbir_nearest_color[cells[tile * TILE_SIDE + x]]] += amount;
        }
    }
    for (int i = 0; i < TILES * TILES; i++)
        whole_cover += (uint64_t)cover[i] * TILE_SIDE * TILE_SIDE;
    for (int color = 0; color < RBIR_PHOTO_COLORS; color++) {
        uint64_t sum = 0;

        for (int i = 0; i < TALLIES; i++)
            sum += tallies[i][color];
        in_picture[color] = (uint16_t)((sum >> 32) * UINT16_MAX / RBIR_PIXELS);
        in_regions[color] = (uint16_t)((sum & UINT32_MAX) * UINT16_MAX / whole_cover);
    }
}
