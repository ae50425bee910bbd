/* The names that desktops, NAS boxes and photo programs give their bins and caches. */
#include "cli/files/skipped.h"

#include <glib.h>

/* Words that could name an album, such as Trash or Recycled, count only in their usual place. */
/* clang-format off */
static const char places[] = "/(?:"
    /* Windows */
    "\\$recycle\\.bin|(?-i:RECYCLE[RD])|system volume information"
    /* macOS, Linux desktops and Android */
    "|\\.trash(?:es|-\\d+)?|\\.local/share/trash|network trash folder|\\.appledouble"
    "|\\.(?:sh_)?thumbnails|\\.cache/thumbnails|\\.trashed-\\d+-[^/]*"
    "|\\.d?thumbs?|\\.cache/(?:shotwell/thumbs|sxiv|nsxiv)|\\.mobilebackups|backups\\.backupdb"
    /* Synology, QNAP, Western Digital and Samba */
    "|[#@.]recycle|\\.recycle\\.?bin|network recycle bin(?: \\d+)?|@eadir|\\.?@__thumb|\\.wdmc"
    /* Buffalo */
    "|(?-i:trashbox)|\\.webaxs"
    /* Snapshots */
    "|[#~.]snapshots?|@recently-snapshot|@sharesnap|\\.zfs|\\.stversions"
    "|\\.sync/archive|timeshift(?:-btrfs)?/snapshots[^/]*"
    /* digiKam, Nextcloud, Dropbox, Lightroom, Capture One, and Apple's Photos and iPhoto */
    "|\\.dtrash|files_trashbin|\\.dropbox\\.cache|[^/]*\\.lrdata"
    "|appdata_[a-z0-9]+/preview|captureone/cache"
    "|[^/]*\\.photos?library/(?:resources/(?:derivatives|proxies)|thumbnails)"
    ")";
/* clang-format on */

static void *compile(void *ending) {
    g_autofree char *pattern = g_strconcat(places, ending, NULL);

    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}

bool cli_is_trash(const char *path) {
    static GOnce once = G_ONCE_INIT;

    return g_regex_match(g_once(&once, compile, "\\z"), path, 0, NULL);
}

bool cli_is_in_trash(const char *path) {
    static GOnce once = G_ONCE_INIT;

    return g_regex_match(g_once(&once, compile, "(?:/|\\z)"), path, 0, NULL);
}
