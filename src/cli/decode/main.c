/* The program rbir-decode, which the client runs on a file that the image layer does not read. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/decode/decoder.h"

/* Ends a decoder that loops. The largest images take a tenth of this. */
#define MOST_CPU_SECONDS 600

static const struct {
    const char *format;
    void (*read)(uint8_t *bytes, size_t size, decoder_image *image);
} decoders[] = {
    {"heic", decoder_read_heif}, {"avif", decoder_read_heif}, {"jxl", decoder_read_jxl},
    {"bmp", decoder_read_bmp},   {"raw", decoder_read_raw},   {"tiff", decoder_read_tiff},
};

static void put(const void *bytes, size_t size) {
    if (size > 0)
        fwrite(bytes, 1, size, stdout);
}

static bool write_image(const decoder_image *image) {
    static char buffer[1 << 18];
    const cli_decoded *header = &image->header;
    size_t row_bytes = (size_t)header->width * header->channels;

    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    put(header, sizeof *header);
    put(image->profile, header->profile_size);
    put(image->exif, header->exif_size);
    for (int32_t y = 0; y < header->height; y++)
        put(image->pixels + y * MAX(image->stride, row_bytes), row_bytes);
    return fflush(stdout) == 0 && !ferror(stdout);
}

int main(int argc, char **argv) {
    setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_CPU_SECONDS, MOST_CPU_SECONDS + 1});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(decoders); i++)
        if (g_str_equal(argv[1], decoders[i].format)) {
            GMappedFile *file = g_mapped_file_new_from_fd(STDIN_FILENO, true, NULL);
            decoder_image image = {.header.frames = 1};

            if (!file)
                decoder_refuse("out of memory");
            decoders[i].read((uint8_t *)g_mapped_file_get_contents(file),
                             g_mapped_file_get_length(file), &image);
            _Exit(write_image(&image) ? 0 : 2);
        }
    fputs("rbir-decode is run by rbir, and of no use alone.\n", stderr);
    return 2;
}
