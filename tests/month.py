"""A made-up month of Claude Code's logs, for the Usage tab. It is the same each time, but for its dates."""

import random

from tests.ledger.transcripts import Transcript

DAY = 86_400
PROJECTS = {"api": 8, "web": 5, "billing": 3, "infra": 2, "docs": 1}  # by how often they are worked on
PROMPTS = [
    "Add refresh tokens",
    "Find out why the nightly build fails",
    "Page the orders endpoint",
    "Move the settings to one file",
    "Review the open pull request",
    "Now cover that with tests",
]
# Each tool's input, and the least and most tokens of its results.
TOOLS = {
    "Read": ({"file_path": "src/orders.py"}, 500, 9000),
    "Bash": ({"command": "pytest -q"}, 100, 4000),
    "Grep": ({"pattern": "refresh_token"}, 100, 2500),
    "Edit": ({"file_path": "src/session.py"}, 80, 300),
}


class Conversation(Transcript):
    """Its counts are those that a cache of five minutes would give."""

    cached = 0
    pending = 20_000
    _requests = 0

    def ask(self, text, after=0):
        self.now += after
        if after > 300:
            self.pending += self.cached
            self.cached = 0
        self.pending += 50
        self.prompt(text, uuid=f"{self.session}-prompt-{self._requests}")

    def call(self, tool, tokens, output=100, **how):
        id = f"{self.session}-call-{self._requests}"
        block = {"type": "tool_use", "id": id, "name": tool, "input": TOOLS[tool][0]}
        self._respond(block, "tool_use", output, **how)
        result = {"type": "tool_result", "tool_use_id": id, "content": f"what {tool} gave"}
        self.prompt([result])
        self.pending += tokens

    def reply(self, output=100, **how):
        self._respond({"type": "text", "text": "Done."}, "end_turn", output, **how)

    def _respond(self, block, reason, output, **how):
        self._requests += 1
        usage = {"cache_read_input_tokens": self.cached, "cache_creation_input_tokens": self.pending}
        message = {"role": "assistant", "content": [block], "stop_reason": reason}
        self.respond(f"{self.session}-{self._requests}", 0, output, usage=usage, message=message, **how)
        self.cached += self.pending
        self.pending = output


def write_month(folder, now, days=30):
    """Into the home folder, with the projects said to be in `folder`."""
    dice = random.Random(16)
    for age in range(days):
        for number in range(dice.choice([0, 1, 2, 2, 3, 4])):
            [project] = dice.choices(list(PROJECTS), list(PROJECTS.values()))
            began = now - age * DAY - 3600 * (number + 2)
            log = Conversation(f"{dice.getrandbits(64):016x}", cwd=folder / project, now=began)
            for prompt in dice.sample(PROMPTS, dice.randint(1, 4)):
                log.ask(prompt, after=dice.choice([20, 60, 120, 900]))
                for tool in dice.choices(list(TOOLS), k=dice.randint(2, 14)):
                    log.call(tool, dice.randint(*TOOLS[tool][1:]), dice.randint(80, 700))
                log.reply(dice.randint(100, 900))
