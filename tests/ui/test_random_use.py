"""Whatever is typed, clicked, scrolled or resized, and however fast, the app goes on."""

import random

import pytest
from textual import events
from textual.keys import key_to_character

from tests.month import write_month
from tests.support import hud

KEYS = """
1 2 3 4 5 6 7 left right up down j k g G home end pageup pagedown tab shift+tab enter enter enter
escape escape slash question_mark ctrl+p colon f F o p m u r n c t a w x backspace space plus
left_square_bracket d d v x X T N P e s y right_square_bracket
""".split()
SIZES = [(1, 1), (2, 30), (80, 1), (5, 3), (20, 8), (80, 5), (45, 40), (80, 24), (100, 14), (130, 35)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
async def test_random_use_finds_no_crash(opened, claude, project, seed):
    hud("checkpoint", "create")
    (project / "app.py").write_text("print('changed')\n")
    hud("checkpoint", "create")
    (project / "notes").mkdir()
    (project / "notes/long.txt").write_text("a line\n" * 90 + "日本語 " * 90)
    claude.prompt()
    claude.used("m1", 1000)
    claude.hook_ran("~/scan.sh", "hook_non_blocking_error", exitCode=127, stderr="not found")
    for number in range(40):
        claude.call(f"step {number}", output="out\n" * number, failed=number % 7 == 0)
    write_month(project.parent, claude.now, days=3)
    dice = random.Random(seed)
    async with opened() as screen:
        app = screen.app
        app.action_quit = lambda: None  # the palette has it
        if seed:  # chance seldom finds the way there
            await screen.press("4", "d")
        for step in range(200):
            x, y = dice.randrange(app.size.width), dice.randrange(app.size.height)
            match dice.choices(["key", "click", "drag", "wheel", "resize", "event"], [12, 3, 1, 2, 2, 1])[0]:
                case "key":
                    key = dice.choice(KEYS)
                    app.post_message(events.Key(key, key_to_character(key)))
                case "click":
                    screen.post_mouse(events.MouseDown, x, y)
                    screen.post_mouse(events.MouseUp, x, y)
                case "drag":
                    screen.post_mouse(events.MouseDown, x, y)
                    for kind in (events.MouseMove, events.MouseUp):
                        screen.post_mouse(kind, x // 2, y // 2)
                case "wheel":
                    screen.post_mouse(dice.choice([events.MouseScrollUp, events.MouseScrollDown]), x, y, 0)
                case "resize":
                    await screen.pilot.resize_terminal(*dice.choice(SIZES))
                case "event":
                    claude.call(f"later {step}")
            if dice.random() < 0.3:
                await screen.pilot.pause(0)
        await screen.resize(80, 24)
        await screen.press("escape", "escape", "1")
        await screen.shows("Hook timings")
        assert app.return_code is None
