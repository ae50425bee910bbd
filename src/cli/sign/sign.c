/* rbir sign: its options, and its way through files and frames. */
#include "cli/sign/sign.h"

#include <stdatomic.h>
#include <unistd.h>

#include "cli/base/parallel.h"
#include "cli/base/path.h"
#include "cli/sign/rows.h"
#include "cli/sign/values.h"
#include "image/frame_files.h"

static struct {
    GArray *wanted; /* of cli_wanted_value */
    int frames;     /* 0 for the image alone, without a frame's number */
    bool json, copy;
} options;

typedef struct signing {
    char **paths;
    bool names_paths;
    cli_row_printer printer;
    atomic_bool has_failed;
} signing;

/* Here and below, a returned string says why the file is unreadable. */
static char *add_row(const signing *self, const char *path, const cli_image_file *file, int frame,
                     GString *text) {
    json_auto_t *values = frame > 0 ? json_pack("{si}", "frame", frame) : json_object();
    char *reason = cli_compute_values(file, options.wanted, values);

    if (!reason)
        cli_format_row(text, self->printer.form, self->names_paths ? path : NULL, values);
    return reason;
}

static char *add_frames(const signing *self, const char *path, const cli_image_file *file,
                        GString *text) {
    /* To sign the first alone would let through what the others show. */
    if (file->decoded && file->frames > 1)
        return g_strdup_printf("%s image has several frames, and only its first can be read",
                               file->format);
    if (file->decoded)
        return add_row(self, path, file, 1, text);

    rbir_reading reading = cli_reading_of(file);
    rbir_frame_files frames;
    rbir_status status = rbir_open_sampled_frames(&reading, options.frames, &frames);
    char *reason = NULL;

    while (status == RBIR_OK && !reason && frames.left > 0 &&
           (status = rbir_read_frame_file(&frames)) == RBIR_OK) {
        g_auto(cli_image_file) frame = {.original = g_bytes_new_static(frames.bytes, frames.size)};

        reason = add_row(self, path, &frame, frames.number, text);
    }
    rbir_close_frame_files(&frames);
    return status == RBIR_OK ? reason : g_strdup(reading.message);
}

static void sign_file(size_t number, void *context) {
    signing *self = context;
    const char *path = self->paths[number];
    GString *text = g_string_new(NULL);
    g_autoptr(GBytes) bytes = NULL;
    g_auto(cli_image_file) file = {0};
    g_autofree char *reason = cli_read_stream(path, &bytes);

    if (!reason)
        reason = cli_open_image_bytes(bytes, path, &file);
    if (!reason)
        reason = options.frames > 0 ? add_frames(self, path, &file, text)
                                    : add_row(self, path, &file, 0, text);
    if (reason) {
        cli_note_path(path, reason);
        g_string_truncate(text, 0);
        self->has_failed = true;
    }
    cli_print_rows(&self->printer, number, text);
}

static cli_status run(char **operands) {
    static char *input[] = {CLI_STANDARD_INPUT, NULL};
    signing self = {.paths = operands[0] ? operands : input, .names_paths = operands[0] != NULL};
    size_t count = g_strv_length(self.paths);

    cli_begin_rows(&self.printer,
                   options.json   ? CLI_AS_JSON
                   : options.copy ? CLI_AS_COPY
                                  : CLI_AS_LINES,
                   count);
    cli_run_parallel(NULL, count, sign_file, &self);
    cli_end_rows(&self.printer);
    return self.has_failed ? CLI_UNREADABLE : CLI_DONE;
}

static void want(cli_value_kind kind, const rbir_scheme *scheme, const char *name) {
    if (!options.wanted)
        options.wanted = g_array_new(false, false, sizeof(cli_wanted_value));
    for (guint i = 0; i < options.wanted->len; i++)
        if (g_str_equal(g_array_index(options.wanted, cli_wanted_value, i).name, name))
            cli_fail(CLI_USAGE, "%s is asked for twice", name);
    g_array_append_vals(options.wanted, &(cli_wanted_value){kind, scheme, name}, 1);
}

static void want_signatures(const char *text) {
    g_auto(GStrv) names = g_strsplit(text, ",", 0);

    for (char **name = names; name == names || *name; name++) {
        const rbir_scheme *scheme = *name ? rbir_scheme_by_name(*name, strlen(*name)) : NULL;

        if (!scheme)
            cli_fail(CLI_USAGE, "--scheme takes photo, copy, color, pdq or paper, not \"%s\"",
                     text);
        want(CLI_SIGNATURE, scheme, scheme->name);
    }
}

static void want_variants(const char *name) {
    if (g_str_equal(name, "copy"))
        want(CLI_VARIANTS, &rbir_copy_scheme, "copy_variants");
    else if (g_str_equal(name, "pdq"))
        want(CLI_VARIANTS, &rbir_pdq_scheme, "pdq_variants");
    else
        cli_fail(CLI_USAGE, "--variants takes copy or pdq, not \"%s\"", name);
}

static void want_regions(G_GNUC_UNUSED const char *none) {
    want(CLI_STORED_REGIONS, NULL, "regions");
}

static void want_region_query(G_GNUC_UNUSED const char *none) {
    want(CLI_REGION_QUERY, NULL, "region_query");
}

static void want_subject_colors(G_GNUC_UNUSED const char *none) {
    want(CLI_SUBJECT_COLORS, NULL, "subject_colors");
}

static void want_pdq_quality(G_GNUC_UNUSED const char *none) {
    want(CLI_PDQ_QUALITY, NULL, "pdq_quality");
}

static void parse_frames(const char *text) {
    options.frames = cli_parse_integer("--frames", text, 1, G_MAXINT);
}

static void check(char **operands) {
    int inputs = 0;

    for (char **path = operands; *path; path++)
        inputs += g_str_equal(*path, CLI_STANDARD_INPUT);
    if (inputs > 1)
        cli_fail(CLI_USAGE, "standard input holds only one image");
    if (!operands[0] && isatty(STDIN_FILENO))
        cli_fail(CLI_USAGE, "sign needs files, or an image on standard input");
    if (options.json && options.copy)
        cli_fail(CLI_USAGE, "give only one of --json and --copy");
    if (!options.wanted)
        want_signatures(rbir_photo_scheme.name);
}

static const cli_option sign_options[] = {
    {"scheme", 0, "NAME,...", "print these signatures (default: photo, unless others are asked)",
     .parse = want_signatures},
    {"regions", .help = "print the regions, to store", .parse = want_regions},
    {"region-query", .help = "print the regions, to search by", .parse = want_region_query},
    {"variants", 0, "NAME", "print the variants of scheme copy or pdq, to search by",
     .parse = want_variants},
    {"subject-colors", .help = "print the colors without a plain background",
     .parse = want_subject_colors},
    {"pdq-quality", .help = "print the quality of the PDQ hash", .parse = want_pdq_quality},
    {"frames", 0, "N", "print a row for each of at most N frames or pages", .parse = parse_frames},
    {"json", .help = "print JSON", .flag = &options.json},
    {"copy", .help = "print input for COPY, with the path first", .flag = &options.copy},
    {0},
};

const cli_command cli_sign_command = {
    "sign", "  rbir sign [OPTION]... [FILE]...    print signatures; needs no database\n",
    sign_options, check, run};
