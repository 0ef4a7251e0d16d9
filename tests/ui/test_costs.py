"""The live tab's costs: the header, the cache's countdown, and Output sizes."""

import re

import pytest

from hud.ui.sources import Live
from tests.billing import PRICES, begin, respond, step
from tests.driver.scenes import panel
from tests.support import write_config


class Clock(Live):
    def __init__(self, now):
        super().__init__()
        self.time = now

    def now(self):
        return self.time


@pytest.fixture
def claude(claude):
    begin(claude)
    return claude


@pytest.mark.slow
async def test_output_sizes_has_the_parts_the_largest_and_their_costs(opened, claude):
    step(claude, "cat big", written=10_000)
    respond(claude, read=10_000, written=1100)
    rows = (r"start-up.* 10k +~\$21.00", r"results.* 1.0k +~\$2.00", r"└ Bash +cat big.* 1.0k +~\$2.00")
    async with opened(60, 45) as screen:
        await screen.until(lambda: all(re.search(row, panel(screen.text, "Output sizes")) for row in rows))
        await screen.shows("~$25.20")
        await screen.click("start-up")
        await screen.press("enter")
        await screen.shows("In its context", "conversation")


async def test_an_unpriced_model_says_so_until_it_gets_a_price(opened, claude):
    respond(claude, written=1000, output=0, model="unheard-of")
    async with opened(200) as screen:
        await screen.shows("cost unpriced", without=["$"])
        write_config("[[prices.models]]\nname = 7")
        screen.app.look_again()
        await screen.shows("prices", without=["$"])
        write_config(PRICES.replace('"priced"', '"unheard-of"'))
        screen.app.look_again()
        await screen.shows("~$2.00", without=["unpriced"])


@pytest.mark.slow
@pytest.mark.parametrize(("for_an_hour", "lifetime"), [(False, 300), (True, 3600)])
async def test_the_cache_counts_down_from_the_request_while_the_client_waits(
    opened, claude, for_an_hour, lifetime
):
    sent_at = claude.now
    claude.now += 20
    respond(claude, written=1000, for_an_hour=for_an_hour)
    claude.send("Stop")
    clock = Clock(sent_at + 70)
    async with opened(80, source=clock) as screen:
        await screen.shows(f"cache {lifetime // 60 - 2}m")
        assert not screen.app.hud.snapshot.ticks
        for late, words in ((-1, "cache <1m"), (1, "cache expired")):
            clock.time = sent_at + lifetime + late
            screen.app.look_again()
            await screen.shows(words)
        claude.prompt()
        await screen.shows("WORKING", without=["cache"])
