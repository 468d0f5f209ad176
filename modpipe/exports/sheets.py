"""Contact sheets: every exported image, small and labelled."""

from collections.abc import Sequence
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from modpipe.exports import listing
from modpipe.exports.images import ImageWriter
from modpipe.exports.items import Item
from modpipe.files.workers import each
from modpipe.images import png
from modpipe.images.picture import Picture
from modpipe.problems.diagnostics import Diagnostic
from modpipe.problems.errors import BadData

COLUMNS, ROWS = 12, 10
_SIDE, _GAP, _LINE, _CHECK = 128, 10, 14, 8
_PAPER, _INK, _FAINT, _GLOWING, _CHECKS = "#202226", "#eeeeee", "#9aa0a8", "#ffd24a", (b"\x48", b"\x60")

_Cell = tuple[Item, int, listing.ExportedImage]  # the number is the image's place among the item's frames


def write_sheets(
    exported: Sequence[tuple[Item, list[listing.ExportedImage]]], writer: ImageWriter
) -> tuple[list[str], list[Diagnostic]]:
    by_file = sorted(exported, key=lambda pair: pair[1][0].file)
    cells = [(item, place, image) for item, images in by_file for place, image in enumerate(images)]
    pages = [cells[start : start + COLUMNS * ROWS] for start in range(0, len(cells), COLUMNS * ROWS)]
    files = [f"sheet-{number + 1}.png" if number else "sheet.png" for number in range(len(pages))]

    def write(number: int) -> list[Diagnostic]:
        page, problems = _draw(pages[number], writer)
        return problems + writer.folder.write_png(files[number], png.encode(page))

    outcomes = each(write, range(len(pages)), writer.progress, "Drawing contact sheets")
    return files, [problem for problems in outcomes for problem in problems]


def _draw(cells: Sequence[_Cell], writer: ImageWriter) -> tuple[Picture, list[Diagnostic]]:
    across, down = _SIDE + _GAP, _SIDE + 2 * _LINE + _GAP
    size = min(len(cells), COLUMNS) * across + _GAP, -(-len(cells) // COLUMNS) * down + _GAP
    page = Image.new("RGB", size, _PAPER)
    pen, font, checks = ImageDraw.Draw(page), ImageFont.load_default(12), _checks()
    problems = []

    def label(left: int, top: int, text: str, colour: str) -> None:
        text = "".join(letter if letter.isprintable() else "?" for letter in text[-40:])
        while font.getlength(text) > _SIDE + _GAP // 2:
            text = "..." + text[4:]  # names tend to differ at their ends
        pen.text((left + _SIDE // 2, top), text, colour, font, anchor="ma")

    for item, group in groupby(enumerate(cells), key=lambda numbered: numbered[1][0]):
        try:
            pictures = writer.shown(item)
        except BadData as error:  # it has changed since it was exported
            problems.append(item.blame(error))
            continue
        for number, (_, place, entry) in group:
            left, top = _GAP + number % COLUMNS * across, _GAP + number // COLUMNS * down
            small = _fitted(pictures[place])
            ground = Image.alpha_composite(checks.crop((0, 0, *small.size)), small)
            page.paste(ground, (left + (_SIDE - small.width) // 2, top + (_SIDE - small.height) // 2))
            label(left, top + _SIDE, entry.name, _GLOWING if entry.emissive else _INK)
            label(
                left, top + _SIDE + _LINE, f"{entry.level or entry.kind} {entry.width}x{entry.height}", _FAINT
            )
    return Picture.of(page), problems


def _fitted(picture: Picture) -> Image.Image:
    """Pixels stay square blocks when enlarged."""
    image, longest = picture.image("RGBA"), max(picture.size)
    if longest <= _SIDE:
        zoom = min(_SIDE // longest, 4)
        return image.resize((picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST)
    width, height = (max(1, side * _SIDE // longest) for side in picture.size)
    return image.resize((width, height), Image.Resampling.BOX)


def _checks() -> Image.Image:
    count = _SIDE // _CHECK
    squares = b"".join(_CHECKS[(x + y) % 2] for y in range(count) for x in range(count))
    board = Image.frombytes("L", (count, count), squares)
    return board.resize((_SIDE, _SIDE), Image.Resampling.NEAREST).convert("RGBA")
