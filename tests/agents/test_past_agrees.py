"""On what the real clients wrote, the quick readers of usage agree with the readers of events."""

import shutil

import pytest

from hud import agents, events
from hud.agents.decoding import Context, ReaderMemory, Source
from hud.agents.withholding import Sites
from hud.base.privacy import Privacy
from tests.agents.past_logs import read
from tests.support import ROOT

FOLDERS = {"codex": ".codex/sessions", "gemini": ".gemini/tmp/demo/chats"}
RECORDINGS = {
    str(hooks.parent.relative_to(ROOT / "tests")): client
    for client in FOLDERS
    for hooks in sorted(ROOT.glob(f"tests/*recordings/{client}*/*/hooks.jsonl"))
}


def tokens_used(client, path):
    source = Source(
        Context(Privacy(), Sites(lambda _: "")), str(path), "", "/", "", ReaderMemory(), lambda _: iter(())
    )
    for line in path.read_bytes().splitlines():
        for event in agents.client(client).transcript.translate(line, source):
            if isinstance(event, events.TokensUsed):
                yield event


@pytest.mark.parametrize("recording", RECORDINGS)
def test_keys_times_models_and_counts_are_the_same(recording, home):
    client = RECORDINGS[recording]
    source = ROOT / "tests" / recording
    hooks = (source / "hooks.jsonl").read_text().replace(" ", "")
    if (source / "transcripts").exists():
        source /= "transcripts"
    folder = shutil.copytree(source, home / FOLDERS[client], ignore=shutil.ignore_patterns("hooks.jsonl"))
    compared = 0
    for path in folder.rglob("*.jsonl"):
        found = read(client, path)
        quick = {
            key: (one.at, one.model, one.context, one.fresh, one.cache_write, one.cache_read, one.output)
            for key, one in found.requests.items()
        }
        slow = {}
        for one in tokens_used(client, path):
            counts = (one.kinds.fresh, one.kinds.cache_write_5m, one.kinds.cache_read, one.kinds.output)
            slow[one.key] = (one.at, one.model, one.context, *counts)
        assert quick == slow
        is_out_of_place = recording == "recordings/gemini/subagent" and not found.is_main  # kept flat
        assert f'"session_id":"{found.session}"' in hooks or is_out_of_place
        compared += len(quick)
    assert compared or "api-error" in recording
