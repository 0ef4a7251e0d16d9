"""Textual's scroll bar, drawn as a thin line."""

from typing import Any

from rich.segment import Segment, Segments
from rich.style import Style
from textual.scrollbar import ScrollBarRender


class ThinBar(ScrollBarRender):
    @classmethod
    def render_bar(cls, *args: Any, **options: Any) -> Segments:
        bar = super().render_bar(*args, **options)
        thumb = Style(color=options["bar_color"], bgcolor=options["back_color"], reverse=False)

        def thinned(segment: Segment) -> Segment:
            if segment.style and segment.style.meta.get("@mouse.down") == "grab":
                return Segment("│", segment.style + thumb)
            return segment._replace(text=" ")

        return Segments(map(thinned, bar.segments), new_lines=bar.new_lines)
