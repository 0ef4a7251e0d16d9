"""The file that `hud install` puts in a client's plugin folder. It loads the plugin, if it can.

These files live in users' folders: every later release must recognise them and keep them working.
"""

import json
import os
import re
from collections.abc import Mapping
from string import Template

from hud.base import own_hooks, paths

Hooks = Mapping[str, int]  # the seconds that each of hud's hooks may take, by name

_MARK = "Written by `hud install`"
# A formatter may have broken the lines, and taken the quotes off a name.
_TABLE = re.compile(r"\bconst hooks = \{([^{}]*)\}")
_ENTRY = re.compile(r"""([\w-]+)["']?\s*:\s*(\d{1,6})\b""")

_TEXT = Template("""\
// $mark, and removed by `hud uninstall`. It does nothing where hud isn't installed.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { pathToFileURL } from "node:url";

// The hooks to run, and the seconds that each may take.
const hooks = $hooks;

export default async function (client) {
  let timer;
  try {
    const places = [process.env.XDG_DATA_HOME, `$${homedir()}/.local/share`];
    const folders = places.filter((place) => place?.startsWith("/")).map((place) => `$${place}/hud/hooks`);
    const folder = folders.find((each) => existsSync(`$${each}/$plugin`));
    if (!folder) return {};
    const loading = import(pathToFileURL(`$${folder}/$plugin`).href);
    const started = loading.then((plugin) => plugin.default(client, { folder, hooks }));
    const tooLate = new Promise((resolve) => (timer = setTimeout(resolve, 5000)));
    return (await Promise.race([started, tooLate])) ?? {};
  } catch {
    return {};
  } finally {
    clearTimeout(timer);
  }
}
""")


def plugin_name(agent: str) -> str:
    """Of the file in hooks/."""
    return f"{agent}.js"


def text(agent: str, hooks: Hooks) -> str:
    return _TEXT.substitute(mark=_MARK, plugin=plugin_name(agent), hooks=json.dumps(hooks, indent=2))


def hooks_in(content: str) -> Hooks | None:
    """None for a file that is not hud's."""
    table = _TABLE.search(content)
    if table is None or _MARK not in content[: table.start()]:
        return None
    known = (*own_hooks.SCRIPTS, *own_hooks.BUNDLED)
    return {name: int(seconds) for name, seconds in _ENTRY.findall(table[1]) if name in known}


def is_unedited(agent: str, content: str) -> bool:
    """Whether it has the words that this hud writes, however they are laid out."""
    expected = text(agent, hooks_in(content) or {})
    return re.findall(r"\w+", content) == re.findall(r"\w+", expected)


def launch_file(agent: str) -> str:
    """The loader that `hud run` names. It lies among the installed hooks."""
    return os.path.join(paths.installed_hooks(), f"{agent}.launch.js")
