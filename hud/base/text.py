"""Foreign text made safe to show, and figures worded for people."""

# Control characters become their visible pictures (ESC is ␛), so that none reaches a terminal.
_VISIBLE = (
    {code: 0x2400 + code for code in range(0x20) if code != 0x0A}
    | {0x09: ord(" "), 0x7F: 0x2421}
    | dict.fromkeys((*range(0x80, 0xA0), *range(0xD800, 0xE000), 0x2028, 0x2029), 0xFFFD)
    | dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), 0xFFFD)  # these reorder a line
)


def printable(text: str) -> str:
    """`text` with its lines kept and everything that could steer a terminal made visible."""
    return text.replace("\r\n", "\n").replace("\t", "    ").translate(_VISIBLE)


def one_line(text: str) -> str:
    return " ".join(text.split()).translate(_VISIBLE)


def storable(text: str) -> str:
    """A file name or an argument may hold bytes that are not UTF-8, which SQLite and JSON refuse."""
    return text.encode(errors="replace").decode()


def cut_middle(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


def estimate_tokens(characters: int) -> int:
    return -(-characters // 4)


def count(number: float | None) -> str:
    """950, 1.2k, 28k, 1.5M; "?" for unknown."""
    if number is None:
        return "?"
    if number < 1000:
        return str(round(number))
    scaled, unit = (number / 1e3, "k") if number < 999_500 else (number / 1e6, "M")
    return f"{scaled:.1f}{unit}" if scaled < 9.95 else f"{scaled:.0f}{unit}"


def size(octets: float) -> str:
    return f"{round(octets)} B" if octets < 1000 else f"{count(octets)[:-1]} {count(octets)[-1]}B"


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
    return f"{minutes}m{seconds:02}s" if minutes < 60 else f"{minutes // 60}h{minutes % 60:02}m"


def age(seconds: float) -> str:
    """now, 40s, 9m, 3h, 12d."""
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "now"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
