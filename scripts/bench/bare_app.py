"""The baseline: a minimal Textual app that shows the lines written to a FIFO."""

import sys
import threading

from textual.app import App, ComposeResult
from textual.widgets import Log


class BareApp(App[None]):
    def compose(self) -> ComposeResult:
        yield Log()

    def on_mount(self) -> None:
        self.query_one(Log).write_line("ready")
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with open(sys.argv[1], "r+b", buffering=0) as fifo:
            while data := fifo.read(65536):
                self.call_from_thread(self.query_one(Log).write_line, data.decode())


if __name__ == "__main__":
    BareApp().run()
