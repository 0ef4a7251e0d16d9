"""Looks one run of a program up in the tables and in `ask_commands`, and follows what it runs."""

from collections.abc import Sequence

from hud.guard import tables
from hud.guard.irreversible import launchers
from hud.guard.patterns import Arguments, Match, Pattern, program_name
from hud.guard.programs.call import Call

_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "finch", "docker-compose", "podman-compose")
_CLUSTER_TOOLS = ("kubectl", "oc", "k")
_SSH = ("ssh", "autossh")
_WEB_CLIENTS = ("curl", "wget", "http", "https", "xh")
_REDIS_CLIENTS = ("redis-cli", "valkey-cli", "keydb-cli")


def inspect(call: Call) -> None:
    call = call._replace(name=program_name(call.name))
    _look_up(call)
    _inspect_by_name(call)
    if launched := launchers.launched_by(call.name, call.args):
        name, *args = launched
        with call.shell.nested():
            inspect(call._replace(name=name, args=args))


def may_be_stopped(words: Sequence[str], ask_commands: Sequence[str]) -> bool:
    """Whether some more arguments could make this a command of the tables, or a listed one."""
    while words:
        program, *args = words
        name = program_name(program)
        if any(row.pattern.could_match(Arguments(args)) for row in _rows_for(name, ask_commands)):
            return True
        words = launchers.launched_by(name, args)
    return False


def _look_up(call: Call) -> None:
    rows = _rows_for(call.name, call.check.listed_commands)
    if not rows:
        return
    arguments = Arguments(call.args, call.check.assignments)
    if arguments.is_rehearsal:
        return
    for row in rows:
        if found := row.pattern.match(arguments):
            _act_on(call, row, found, arguments)


def _rows_for(program: str, ask_commands: Sequence[str]) -> list[tables.Row]:
    rows = list(tables.rows_for(program))
    for line in ask_commands:
        pattern = Pattern(line)
        if program in map(program_name, pattern.programs):
            rows.append(tables.Row("listed-command", pattern))
    return rows


def _act_on(call: Call, row: tables.Row, found: Match, arguments: Arguments) -> None:
    """Each part is loaded only by the programs that need it."""
    match row.table:
        case "takes-sql":
            from hud.guard.irreversible import databases

            databases.inspect_sql_client(call)
        case "takes-code":
            from hud.guard.irreversible import inline

            inline.inspect_console(call)
        case "runs-here":
            call.run(launchers.command_in(call.args[found.end :]))
        case "runs-elsewhere":
            from hud.guard.irreversible import hosts

            scripts = [value for names in row.pattern.options for value in arguments.values(names)]
            hosts.follow(call, " ".join(scripts or launchers.command_in(call.args[found.end :])))
        case rule:
            call.check.flag(rule, " ".join([call.name, *found.words]).rstrip(" …"))


def _inspect_by_name(call: Call) -> None:
    """Programs whose arguments take more reading than a pattern can do."""
    if call.name in _CONTAINER_TOOLS:
        from hud.guard.irreversible import containers

        containers.inspect_docker(call)
    elif call.name in _CLUSTER_TOOLS:
        from hud.guard.irreversible import containers

        containers.inspect_kubectl(call)
    elif call.name in _SSH:
        from hud.guard.irreversible import hosts

        hosts.inspect_ssh(call)
    elif call.name == "rsync":
        from hud.guard.irreversible import hosts

        hosts.inspect_rsync(call)
    elif call.name in _WEB_CLIENTS or (call.name in ("gh", "glab") and call.args[:1] == ["api"]):
        from hud.guard.irreversible import web

        web.inspect(call)
    elif call.name in _REDIS_CLIENTS:
        from hud.guard.irreversible import databases

        databases.inspect_redis(call)
