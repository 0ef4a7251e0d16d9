"""The rules. Their ids stand in users' settings and logs, so an id never changes."""

from typing import Literal, NamedTuple


class Rule:  # not a NamedTuple: defining one costs every run of the hook a tenth of a millisecond
    def __init__(self, decision: Literal["deny", "ask"], harm: str, safer: str) -> None:
        self.decision = decision
        self.harm = harm  # "{}" is the path or command in question
        self.safer = safer  # what the agent should do instead


_NAME_IT = "Delete only the folder you mean, by its path inside the project."
_BY_USER = "If it is really needed, ask the user to do it."
_SPLIT = "Split it into smaller, simpler steps."

RULES = {
    "secret-read": Rule(
        "deny",
        "{} holds secrets, and this would read them",
        "Read a template such as .env.example, or ask the user for what you need.",
    ),
    "secret-use": Rule(
        "ask",
        "{} holds secrets, and this may expose them",
        "Let the program load the file itself, as with --env-file, and keep it out of git.",
    ),
    "secret-search": Rule(
        "ask",
        "{} holds secrets, and this search would print some of its lines",
        "Search a narrower folder, leave the file out with --exclude, or use git grep.",
    ),
    "secret-change": Rule(
        "ask",
        "{} holds secrets that no checkpoint keeps, and this would change it",
        "Change a template such as .env.example, and tell the user what to set.",
    ),
    "secret-content": Rule(
        "ask",
        "the text to be written holds {}",
        "Read it from an environment variable, or use a placeholder.",
    ),
    "guard-settings": Rule(
        "ask", "{} controls the guard or the hooks that run it", "Tell the user which change you need."
    ),
    "write-outside": Rule(
        "deny", "{} is outside the folders that writes are confined to", "Write inside one of write_folders."
    ),
    "delete-root": Rule("deny", "this would delete {}, which the system needs", _NAME_IT),
    "delete-home": Rule("deny", "this would delete the home folder ({})", _NAME_IT),
    "delete-project": Rule("deny", "this would delete the whole project ({})", _NAME_IT),
    "delete-git": Rule(
        "deny", "this would destroy the repository's history ({})", "Use git's own commands to change it."
    ),
    "delete-source": Rule("ask", "this would delete all of the project's {} folder", _NAME_IT),
    "delete-unsaved": Rule(
        "ask",
        "no checkpoint could bring back {}, and this would destroy it",
        "Move it aside with mv, or ask the user whether it is still needed.",
    ),
    "delete-outside": Rule("ask", "this would delete {}, which is not this project's", _BY_USER),
    "delete-unknown": Rule(
        "ask",
        "this deletes recursively at a path that may be empty or anything ({})",
        "Spell the path out, or set the variable in the same command.",
    ),
    "device-write": Rule("deny", "this would overwrite the device {}", "Write to an image file instead."),
    "disk-format": Rule("deny", "{} would erase or repartition a disk", _BY_USER),
    "system-write": Rule("ask", "this would change {}, a file of the system or the login shell", _BY_USER),
    "system-halt": Rule("ask", "{} would stop the machine, its processes or its scheduled jobs", _BY_USER),
    "permissions": Rule(
        "ask",
        "this is a sweeping or unsafe change of permissions or owner ({})",
        "Give only the files that need it the least they need, as with chmod u+x FILE.",
    ),
    "git-discard": Rule(
        "ask", "{} discards uncommitted work", "Keep it with git stash -u, or commit it, first."
    ),
    "git-forget": Rule(
        "ask",
        "{} drops commits or stashes that may exist nowhere else",
        "Leave them, or use a form that refuses to lose work, such as git branch -d or git stash pop.",
    ),
    "git-rewrite": Rule(
        "ask",
        "{} rewrites shared history",
        "Add a commit with git revert, or use --force-with-lease on a branch of your own.",
    ),
    "download-run": Rule(
        "ask", "this runs a download unseen, with {}", "Save it to a file, read it, and then run it."
    ),
    "database-wipe": Rule(
        "ask",
        "{} would destroy stored data that no checkpoint holds",
        "Name the rows with a condition, use a scratch database, or dump the data first.",
    ),
    "database-reset": Rule(
        "ask",
        "{} would drop or empty the database's tables",
        "Add a migration that goes forward, or use a scratch database.",
    ),
    "queue-purge": Rule(
        "ask",
        "{} would discard messages that may not have been handled",
        "Look at the messages first, or try it on a queue made for the purpose.",
    ),
    "volume-delete": Rule(
        "ask",
        "{} would delete volumes or a machine's disk, with the data there",
        "Stop or remove only the containers, as docker compose down does without -v.",
    ),
    "infra-destroy": Rule(
        "ask",
        "{} would tear down deployed resources, or lose track of them",
        "Show the user a plan or a dry run, and let them apply it.",
    ),
    "cloud-delete": Rule(
        "ask",
        "{} would delete hosted data or a hosted service",
        "List what would go, or do a dry run, and show the user. Copy instead of mirroring.",
    ),
    "backup-delete": Rule(
        "ask", "{} would delete backups or snapshots, or all that came after one", "Show the user a dry run."
    ),
    "unpublish": Rule(
        "ask", "{} would withdraw a release that others may depend on", "Publish a corrected version instead."
    ),
    "remote-delete": Rule(
        "ask",
        "this would delete {}, where no checkpoint reaches",
        "Move it aside with mv, or ask the user whether it is still needed.",
    ),
    "keychain": Rule(
        "ask", "{} would show or delete secrets in the keychain", "Ask the user for what you need."
    ),
    "launch-agent": Rule(
        "ask",
        "this changes what macOS runs at every login ({})",
        "Run the program in the foreground, or ask the user to set it up.",
    ),
    "listed-command": Rule("ask", "{} is among ask_commands", _BY_USER),
    "not-allowed": Rule(
        "deny", "{} is not among allowed_programs", "Use a listed program, or ask the user to add this one."
    ),
    "unclear-command": Rule(
        "ask", "this can't be understood and looks risky ({})", "Write the command out plainly."
    ),
    "too-big": Rule("ask", "this is past what the guard can check ({})", _SPLIT),
    "deadline": Rule("ask", "checking this took longer than {}", _SPLIT),
    "bad-settings": Rule("ask", "the guard's settings are broken: {}", "Ask the user to correct them."),
    "bad-input": Rule("ask", "this call could not be checked: {}", "Try again; if it lasts, run hud doctor."),
}


class Finding(NamedTuple):
    rule: str
    subject: str

    @property
    def decision(self) -> Literal["deny", "ask"]:
        return RULES[self.rule].decision

    @property
    def reason(self) -> str:
        rule = RULES[self.rule]
        return f"hud guard [{self.rule}]: {rule.harm.format(self.subject)}. {rule.safer}"
