/* Reads the image to search by. */
#include "cli/search/request.h"

#include "cli/base/parallel.h"
#include "cli/base/path.h"
#include "cli/files/description.h"

static void read_picture(cli_request *request) {
    rbir_reading reading = cli_cached_reading_of(&request->file);

    request->thumbnail = cli_thumbnail_of(&reading, CLI_THUMBNAIL_SIZE, &request->picture);
    if (!request->thumbnail)
        cli_fail_path(CLI_UNREADABLE, request->path, reading.message);
    request->width = reading.width;
    request->height = reading.height;
    if (request->region &&
        rbir_read_picture(&reading, request->region, &request->picture) != RBIR_OK)
        cli_fail(CLI_FAILED, "%s", reading.message);
}

typedef struct readings {
    cli_request *request;
    rbir_reading of_regions;
} readings;

/* A query's regions need a finer decoding of a large JPEG than its picture, so both run at once. */
static void read_part(size_t number, void *context) {
    readings *self = context;

    if (number == 0)
        read_picture(self->request);
    else
        self->request->regions =
            cli_regions_of(&self->of_regions, self->request->region, RBIR_REGIONS_TO_ASK);
}

void cli_read_query(cli_request *request) {
    g_autoptr(GBytes) bytes = NULL;
    char *reason = cli_read_stream(request->path, &bytes);

    if (!reason)
        reason = cli_open_image_bytes(bytes, request->path, &request->file);
    if (reason)
        cli_fail_path(CLI_UNREADABLE, request->path, reason);

    readings self = {request, cli_reading_of(&request->file)};

    cli_run_parallel(NULL, 2, read_part, &self);
    if (!request->regions)
        cli_fail_path(CLI_UNREADABLE, request->path, self.of_regions.message);
}

void cli_clear_request(cli_request *request) {
    if (request->colors)
        g_array_unref(request->colors);
    cli_clear_image_file(&request->file);
    g_bytes_unref(request->thumbnail);
    g_bytes_unref(request->regions);
}
