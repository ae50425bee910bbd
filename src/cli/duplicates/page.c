/* Shows the groups, the largest gain first. */
#include "cli/duplicates/page.h"

#include <math.h>

#include "cli/duplicates/previews.h"
#include "cli/output/page.h"

/* Beyond this, a browser is slow to open the page, and is left to show the files themselves. */
#define MOST_EMBEDDED_BYTES (32 << 20)

#define FILES_AT_ONCE 128
#define GROUPS_PER_LINK 250

/* The browser lays out only the sections in view. */
static const char style[] =
    "section { content-visibility: auto; contain-intrinsic-size: auto 520px;"
    " border-top: 1px solid #8888; margin-top: 20px }\n"
    "section h2 { margin: 12px 0 }\n"
    "section h2 span { font-weight: 400 }\n"
    "nav a { margin-right: 8px }\n"
    ".cards { display: flex; flex-wrap: wrap; gap: 20px }\n"
    ".cards figure { width: 400px; max-width: 100% }\n"
    ".cards figure.pair { width: 820px }\n"
    ".views { display: flex; gap: 20px; margin: 6px 0 }\n"
    ".view { position: relative; flex: 1; height: 360px; background: #8882 }\n"
    ".view img, .view svg { position: absolute; width: 100%; height: 100%; object-fit: contain }\n"
    ".view svg { pointer-events: none }\n"
    ".view path { vector-effect: non-scaling-stroke }\n"
    ".unshared { fill: #f0f6; fill-rule: evenodd }\n"
    ".changed { fill: none; stroke: #f0f; stroke-width: 2.5px; stroke-linecap: square }\n"
    ".kind b { padding: 1px 8px; border-radius: 4px; color: #fff; background: #666 }\n"
    ".keep b { background: #1a7f37 }\n"
    ".edited b { background: #a3009e }\n";

static const struct {
    const char *title, *meaning;
} kinds[] = {
    [CLI_KEEP] = {"Keep", ""},
    [CLI_IDENTICAL] = {"Identical", "A spare: the same bytes."},
    [CLI_SAME] = {"Same picture", "A spare: saved again or resized."},
    [CLI_EDITED] = {"Edited", "A spare of the edited picture before it."},
};

/* Deleting one of a file's names frees nothing. */
static gint64 gain_of(const GArray *group) {
    gint64 bytes = 0;

    for (guint i = 1; i < group->len; i++) {
        const cli_member *member = cli_member_at(group, i);

        if (member->spare_of && !member->entry->has_other_names)
            bytes += member->entry->row.file.size;
    }
    return bytes;
}

typedef struct ranked {
    GArray *group;
    gint64 gain;
} ranked;

static int compare_larger_gain_first(const void *a, const void *b) {
    gint64 first = ((const ranked *)a)->gain, second = ((const ranked *)b)->gain;

    return (first < second) - (first > second);
}

static void write_summary(FILE *page, const GArray *order) {
    gint64 gain = 0;
    size_t spares = 0;

    for (guint i = 0; i < order->len; i++) {
        const ranked *one = &g_array_index(order, ranked, i);

        gain += one->gain;
        for (guint j = 0; j < one->group->len; j++)
            spares += cli_member_at(one->group, j)->spare_of != NULL;
    }

    g_autofree char *size = g_format_size((guint64)gain);

    if (order->len == 0)
        fputs("<p class=\"summary\">None found.</p>\n", page);
    else
        fprintf(page,
                "<p class=\"summary\">%u group%s with %zu spare file%s. Deleting the spares frees "
                "<b>%s</b>.</p>\n"
                "<p class=\"note\">The largest gain comes first. A name opens its file. Nothing "
                "has been deleted.</p>\n",
                order->len, order->len == 1 ? "" : "s", spares, spares == 1 ? "" : "s", size);
    if (order->len <= GROUPS_PER_LINK)
        return;
    fputs("<nav>Go to group ", page);
    for (guint number = GROUPS_PER_LINK; number <= order->len; number += GROUPS_PER_LINK)
        fprintf(page, "<a href=\"#group-%u\">%u</a> ", number, number);
    fputs("</nav>\n", page);
}

/* The outline of the marked cells, in cells. */
static void write_outline(FILE *page, const cli_marks *marks) {
    for (int y = 0; y <= CLI_MARK_GRID; y++)
        for (int x = 0; x <= CLI_MARK_GRID; x++) {
            bool own = x < CLI_MARK_GRID && y < CLI_MARK_GRID && marks->cells[y][x];

            if (own != (x < CLI_MARK_GRID && y > 0 && marks->cells[y - 1][x]))
                fprintf(page, "M%d %dh1", x, y);
            if (own != (x > 0 && y < CLI_MARK_GRID && marks->cells[y][x - 1]))
                fprintf(page, "M%d %dv1", x, y);
        }
}

/* What the other picture shows too, in this one's pixels. */
static rbir_box shared_box(const cli_row *row, const cli_member *edit, const cli_marks *marks,
                           bool of_first) {
    int32_t sides[2][2];

    if (!marks->is_aligned)
        return edit->boxes[!of_first];
    for (int axis = 0; axis < 2; axis++) {
        double origin = marks->origin[axis], scale = marks->scale[axis];
        double from = of_first ? origin : -origin / scale,
               to = from + (of_first ? scale : 1 / scale);
        int length = axis == 0 ? row->width : row->height;

        sides[axis][0] = (int32_t)lround(CLAMP(fmin(from, to), 0, 1) * length);
        sides[axis][1] = (int32_t)lround(CLAMP(fmax(from, to), 0, 1) * length);
    }
    return (rbir_box){sides[0][0], sides[1][0], sides[0][1], sides[1][1]};
}

static void write_marks(FILE *page, const cli_row *row, const cli_member *edit,
                        const cli_marks *marks) {
    bool of_first = row != &edit->entry->row;
    rbir_box box = shared_box(row, edit, marks, of_first);

    fprintf(page,
            "<svg viewBox=\"0 0 %d %d\"><svg width=\"%d\" height=\"%d\">"
            "<path class=\"unshared\" d=\"M0 0H%dV%dH0zM%d %dH%dV%dH%dz\"/>",
            row->width, row->height, row->width, row->height, row->width, row->height, box.left,
            box.top, box.right, box.bottom, box.left);
    if (marks->count > 0) {
        fprintf(page, "<path class=\"changed\" transform=\"scale(%d %d)", row->width, row->height);
        if (of_first)
            fprintf(page, " matrix(%.4f 0 0 %.4f %.4f %.4f)", marks->scale[0], marks->scale[1],
                    marks->origin[0], marks->origin[1]);
        fprintf(page, " scale(%g)\" d=\"", 1.0 / CLI_MARK_GRID);
        write_outline(page, marks);
        fputs("\"/>", page);
    }
    fputs("</svg></svg>", page);
}

/* Leaves the view open, for marks. */
static void start_view(FILE *page, const cli_row *row, GBytes *jpeg) {
    fputs("<div class=\"view\">", page);
    if (jpeg) {
        cli_write_jpeg(page, jpeg);
    } else {
        g_autofree char *escaped = g_uri_escape_string(row->file.path, "/", false);

        fprintf(page,
                "<img alt=\"The file is not there.\" loading=\"lazy\" decoding=\"async\" "
                "src=\"file://%s\">",
                escaped);
    }
}

static const char *meaning_of(const cli_member *member, const cli_marks *marks) {
    if (!marks)
        return kinds[member->kind].meaning;
    if (!marks->is_aligned)
        return "No spare. Beside the first picture: what they do not share is tinted.";
    return "No spare. Beside the first picture: changes are outlined, and what only one shows is "
           "tinted.";
}

static void write_card(FILE *page, const GArray *group, const GArray *previews, guint place) {
    const cli_member *member = cli_member_at(group, place);
    const cli_preview *preview = &g_array_index(previews, cli_preview, place);
    const cli_row *row = &member->entry->row, *first = &cli_member_at(group, 0)->entry->row;

    fprintf(page,
            "<figure class=\"%s%s\"><div class=\"kind\"><b>%s</b> %s</div><div class=\"views\">",
            cli_kind_name(member->kind), preview->marks ? " pair" : "", kinds[member->kind].title,
            meaning_of(member, preview->marks));
    start_view(page, row, preview->jpeg);
    if (preview->marks) {
        write_marks(page, row, member, preview->marks);
        fputs("</div>", page);
        start_view(page, first, g_array_index(previews, cli_preview, 0).jpeg);
        write_marks(page, first, member, preview->marks);
    }
    fputs("</div></div><figcaption>", page);
    cli_write_caption(page, row);
    if (member->entry->presence != CLI_FILE_SAME)
        fputs("<div class=\"note\">Not on this machine.</div>", page);
    else if (member->spare_of && member->entry->has_other_names)
        fputs("<div class=\"note\">It has other names, so deleting this one frees nothing.</div>",
              page);
    fputs("</figcaption></figure>\n", page);
}

static void write_section(FILE *page, guint number, const ranked *one, const GArray *previews) {
    g_autofree char *size = g_format_size((guint64)one->gain);

    fprintf(page, "<section id=\"group-%u\"><h2>Group %u <span>&middot; %u files", number, number,
            one->group->len);
    if (one->gain > 0)
        fprintf(page, " &middot; <span class=\"gain\">%s</span> to be freed", size);
    fputs("</span></h2>\n<div class=\"cards\">\n", page);
    for (guint i = 0; i < one->group->len; i++)
        write_card(page, one->group, previews, i);
    fputs("</div></section>\n", page);
}

void cli_write_groups_page(cli_library *library, const GPtrArray *groups, const char *path) {
    FILE *page = cli_open_page("Groups of copies", style);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(ranked));

    for (guint i = 0; i < groups->len; i++)
        g_array_append_vals(order, &(ranked){groups->pdata[i], gain_of(groups->pdata[i])}, 1);
    g_array_sort(order, compare_larger_gain_first);
    write_summary(page, order);
    cli_start_progress("drawing", order->len);
    for (guint start = 0, count; start < order->len; start += count) {
        const ranked *next = &g_array_index(order, ranked, start);
        GArray *some[FILES_AT_ONCE];
        guint files = 0;

        /* A group too large to embed whole goes alone. */
        for (count = 0; start + count < order->len &&
                        (count == 0 || files + next[count].group->len <= FILES_AT_ONCE);
             count++) {
            some[count] = next[count].group;
            files += some[count]->len;
        }

        g_autoptr(GPtrArray) previews = cli_make_previews(
            library, some, count, files <= FILES_AT_ONCE && ftell(page) < MOST_EMBEDDED_BYTES);

        for (guint i = 0; i < count; i++) {
            write_section(page, start + i + 1, &next[i], previews->pdata[i]);
            cli_advance_progress();
        }
    }
    cli_end_progress();
    cli_close_page(page, path);
}
