/*
 * The formats that the server does not read are decoded in a process of their own. A library that
 * crashes or runs out of memory then costs one file and not the load, and other files do not pay
 * for starting those libraries.
 */
#include "cli/files/decoder_process.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/files/decoded.h"

static void *find_program(G_GNUC_UNUSED void *argument) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : NULL;

    return folder ? g_build_filename(folder, "rbir-decode", NULL) : g_strdup("rbir-decode");
}

static bool write_all(int descriptor, GBytes *file) {
    size_t size;
    const char *bytes = g_bytes_get_data(file, &size);

    for (size_t written = 0; written < size;) {
        ssize_t count = write(descriptor, bytes + written, size - written);

        if (count < 0)
            return false;
        written += count;
    }
    return true;
}

static bool is_whole(const char *answer, size_t size) {
    const cli_decoded *header = (const cli_decoded *)answer;

    return size >= sizeof *header && header->width > 0 && header->height > 0 &&
           header->channels >= 1 && header->channels <= 4 &&
           size == sizeof *header + header->profile_size + header->exif_size +
                       (guint64)header->width * header->height * header->channels;
}

static char *run(const char *format, int input, int output, GBytes **answer) {
    static GOnce once = G_ONCE_INIT;
    char *arguments[] = {g_once(&once, find_program, NULL), (char *)format, NULL};
    g_autoptr(GError) error = NULL;
    GPid child;
    int status;

    /* Every descriptor of the client closes on exec. Saying so spares a fork of all its memory. */
    if (!g_spawn_async_with_fds(NULL, arguments, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                                    G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_SEARCH_PATH,
                                NULL, NULL, &child, input, output, -1, &error))
        return g_strdup_printf("cannot run %s, which is installed with rbir: %s", arguments[0],
                               error->message);
    if (waitpid(child, &status, 0) < 0)
        return g_strdup(g_strerror(errno));
    if (WIFSIGNALED(status))
        return g_strdup_printf("the decoder died on this file: %s", g_strsignal(WTERMSIG(status)));

    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(output, false, NULL);

    if (!mapped)
        return g_strdup("out of memory");

    const char *bytes = g_mapped_file_get_contents(mapped);
    size_t size = g_mapped_file_get_length(mapped);

    if (WEXITSTATUS(status) == 1 && size > 0)
        return g_utf8_make_valid(bytes, (gssize)MIN(size, 500));
    if (WEXITSTATUS(status) != 0 || !is_whole(bytes, size))
        return g_strdup_printf("%s failed with status %d: it may lack memory or a library",
                               arguments[0], WEXITSTATUS(status));
    *answer = g_mapped_file_get_bytes(mapped);
    return NULL;
}

char *cli_run_decoder(const char *format, GBytes *file, GBytes **answer) {
    int input = memfd_create("file", MFD_CLOEXEC), output = memfd_create("pixels", MFD_CLOEXEC);
    char *reason = input >= 0 && output >= 0 && write_all(input, file)
                       ? run(format, input, output, answer)
                       : g_strdup(g_strerror(errno));

    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    return reason;
}
