/* Looks at files and reads them. */
#include "cli/files/file.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/sha.h>
#include <unistd.h>

#include "cli/files/disk.h"

static gint64 microseconds(struct timespec time) {
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

cli_file cli_file_of(char *path, const struct stat *status) {
    return (cli_file){.path = path,
                      .size = status->st_size,
                      .modified = microseconds(status->st_mtim),
                      .changed = microseconds(status->st_ctim),
                      .device = cli_identity_of_device(status->st_dev),
                      .inode = (gint64)status->st_ino};
}

bool cli_is_within(const char *path, const char *folder) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);

    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool cli_same_version(const cli_file *a, const cli_file *b) {
    return a->size == b->size && a->modified == b->modified && a->changed == b->changed;
}

cli_presence cli_look_for(const cli_file *file) {
    struct stat status;
    g_autofree char *resolved = realpath(file->path, NULL);

    if (!resolved || stat(resolved, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? CLI_FILE_GONE : CLI_FILE_CHANGED;
    /* A link has taken the place of the file, or of a folder above it. */
    if (!g_str_equal(resolved, file->path))
        return CLI_FILE_GONE;

    cli_file current = cli_file_of(resolved, &status);

    return cli_same_version(file, &current) ? CLI_FILE_SAME : CLI_FILE_CHANGED;
}

/* Returns NULL with the file open, or a reason that needs no freeing. */
static const char *open_file(const char *path, bool must_be_regular, int *descriptor,
                             size_t *size) {
    struct stat status;
    const char *reason = NULL;

    *descriptor =
        !must_be_regular && g_str_equal(path, CLI_STANDARD_INPUT)
            ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (must_be_regular ? O_NONBLOCK : 0));
    if (*descriptor < 0)
        return g_strerror(errno);
    if (fstat(*descriptor, &status) != 0)
        reason = g_strerror(errno);
    else if (must_be_regular && !S_ISREG(status.st_mode))
        reason = "not a regular file";
    else
        *size = MIN(status.st_size, CLI_MOST_FILE_BYTES + 1);
    if (reason)
        close(*descriptor);
    return reason;
}

/* Reads until the buffer is full or the file ends. */
static const char *fill(int descriptor, char *buffer, size_t capacity, size_t *filled) {
    while (*filled < capacity) {
        ssize_t count = read(descriptor, buffer + *filled, capacity - *filled);

        if (count < 0)
            return g_strerror(errno);
        if (count == 0)
            break;
        *filled += count;
    }
    return NULL;
}

char *cli_read_head(const char *path, void *head, size_t *size) {
    size_t capacity = *size, file_size;
    int descriptor;
    const char *reason = open_file(path, true, &descriptor, &file_size);

    *size = 0;
    if (!reason) {
        reason = fill(descriptor, head, capacity, size);
        close(descriptor);
    }
    return g_strdup(reason);
}

static char *read_whole(const char *path, bool must_be_regular, GBytes **bytes) {
    g_autofree char *buffer = NULL;
    size_t expected = 0, size = 0;
    int descriptor;
    const char *reason = open_file(path, must_be_regular, &descriptor, &expected);

    if (reason)
        return g_strdup(reason);
    /* The spare byte shows whether the file goes on, as a pipe or a growing file does. */
    for (size_t capacity = expected + 1; !reason;
         capacity = MIN(2 * capacity, CLI_MOST_FILE_BYTES + 1)) {
        if (MAX(expected, size) > CLI_MOST_FILE_BYTES) {
            reason = "file is larger than the limit of 1 GB";
            break;
        }

        char *larger = g_try_realloc(buffer, capacity);

        if (larger)
            buffer = larger;
        reason = larger ? fill(descriptor, buffer, capacity, &size) : "out of memory";
        if (size < capacity)
            break;
    }
    close(descriptor);
    if (!reason)
        *bytes = g_bytes_new_take(g_steal_pointer(&buffer), size);
    return g_strdup(reason);
}

char *cli_read_file(const char *path, GBytes **bytes) {
    return read_whole(path, true, bytes);
}

char *cli_read_stream(const char *path, GBytes **bytes) {
    return read_whole(path, false, bytes);
}

/* GLib's own is several times slower, and would take as long as decoding does. */
void cli_sha256(const void *bytes, size_t size, guint8 digest[CLI_SHA256_BYTES]) {
    if (!SHA256(bytes, size, digest))
        cli_fail(CLI_FAILED, "OpenSSL cannot compute SHA-256");
}
