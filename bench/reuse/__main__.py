"""Measures search by regions. Each FOLDER is searched for JPEG and PNG files, at any depth."""

import argparse
from pathlib import Path

from reuse import catches, strangers
from reuse.photos import photos_in
from reuse.reuses import GROUPS

COMMANDS = {
    "reuses": "edit each photo, and count the edits that match it",
    "made": "the same for edits that another program wrote to EDITS/KIND/NAME.jpg",
    "unrelated": "store the photos, ask for others, and list what matches",
    "look-alikes": "set different photos in one template, and count the matches",
    "speed": "time extraction beside OpenCV's SIFT and ORB",
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/regions", description=__doc__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    commands = {name: subparsers.add_parser(name, help=job) for name, job in COMMANDS.items()}
    for command in commands.values():
        command.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
        command.add_argument("--every", type=int, default=1, metavar="N", help="thin the photos")
    commands["reuses"].add_argument("--others", type=Path, required=True, help="for collages")
    commands["reuses"].add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    commands["made"].add_argument("--edits", type=Path, required=True)
    commands["unrelated"].add_argument("--ask", type=Path, nargs="+", required=True)
    commands["unrelated"].add_argument("--sheet", type=Path, help="a picture of the matches")
    return parser.parse_args()


def main() -> None:
    options = parse()
    paths = photos_in(options.folders)[:: options.every]
    if not paths:
        raise SystemExit("the folders hold no JPEG or PNG file")
    if options.command == "reuses":
        others = photos_in([options.others])
        for group in options.groups:
            catches.report(group, catches.drawn_cases(group, paths, others))
    elif options.command == "made":
        catches.report(options.edits.name, catches.cases_in(options.edits, paths))
    elif options.command == "unrelated":
        strangers.report_unrelated(paths, photos_in(options.ask), options.sheet)
    elif options.command == "look-alikes":
        strangers.report_look_alikes(paths)
    else:
        from reuse import speed  # Only this needs OpenCV.

        speed.report(paths)


main()
