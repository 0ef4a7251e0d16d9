"""Foreign text made safe to show, and figures worded for people."""

from functools import cache

_CHARACTERS_PER_TOKEN = 4


@cache  # most hooks never need it
def _visible() -> dict[int, int]:
    """Control characters become their visible pictures (ESC is ␛), so that none reaches a terminal."""
    return (
        {code: 0x2400 + code for code in range(0x20) if code != 0x0A}
        | {0x09: ord(" "), 0x7F: 0x2421}
        | dict.fromkeys((*range(0x80, 0xA0), *range(0xD800, 0xE000), 0x2028, 0x2029), 0xFFFD)
        | dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), 0xFFFD)  # these reorder a line
    )


def printable(text: str) -> str:
    """`text` with its lines kept and everything that could steer a terminal made visible."""
    return text.replace("\r\n", "\n").replace("\t", "    ").translate(_visible())


def one_line(text: str) -> str:
    return " ".join(text.split()).translate(_visible())


def storable(text: str) -> str:
    """A file name or an argument may hold bytes that are not UTF-8, which SQLite and JSON refuse."""
    return text.encode(errors="replace").decode()


def spreadsheet_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.startswith(tuple("=+-@＝＋－＠")) else cell


def cut_middle(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    head = width - 1 - tail
    return f"{text[:head]}…{text[len(text) - tail :]}"


def estimate_tokens(characters: int) -> int:
    """Rounded up."""
    return (characters + _CHARACTERS_PER_TOKEN - 1) // _CHARACTERS_PER_TOKEN


def count(number: float | None) -> str:
    """950, 1.2k, 28k, 1.5M; "?" for unknown."""
    if number is None:
        return "?"
    if number < 1000:
        return str(round(number))
    return _scaled(number, gap="")


def dollars(usd: float | None) -> str:
    """$0.004, $1.84, $1,429; "?" for unknown. What cost anything never shows as nothing."""
    if usd is None:
        return "?"
    if 0 < usd < 0.0005:
        return "<$0.001"
    if 0 < usd < 0.0095:
        return f"${usd:.3f}"
    if usd < 999.995:
        return f"${usd:.2f}"
    return f"${usd:,.0f}"


def size(octets: float) -> str:
    """950 B, 1.2 kB, 28 MB."""
    if octets < 1000:
        return f"{round(octets)} B"
    return _scaled(octets, gap=" ") + "B"


def _scaled(number: float, gap: str) -> str:
    # Here and in `duration`, a limit is where rounding would carry into the next form.
    if number < 999_500:
        return f"{_short(number / 1e3)}{gap}k"
    return f"{_short(number / 1e6)}{gap}M"


def _short(number: float) -> str:
    if number < 9.95:
        return f"{number:.1f}"
    return f"{number:.0f}"


def duration(ms: float | None) -> str:
    """85ms, 1.2s, 18s, 1m42s, 2h05m; "?" for unknown."""
    if ms is None:
        return "?"
    if ms < 999.5:
        return f"{ms:.0f}ms"
    if ms < 9950:
        return f"{ms / 1000:.1f}s"
    minutes, seconds = divmod(round(ms / 1000), 60)
    if not minutes:
        return f"{seconds}s"
    hours, minutes = divmod(minutes, 60)
    if not hours:
        return f"{minutes}m{seconds:02}s"
    return f"{hours}h{minutes:02}m"


def age(seconds: float) -> str:
    """now, 40s, 9m, 3h, 12d."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "now"


def plural(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"
