"""Copilot CLI's tools. Its transcript has their own names, and hooks get Claude Code's where there is one."""

CLAUDES = {
    "bash": "Bash",
    "edit": "Edit",
    "create": "Write",
    "view": "Read",
    "grep": "Grep",
    "glob": "Glob",
    "task": "Agent",
    "apply_patch": "Edit",
    "str_replace_editor": "Edit",
    "rg": "Grep",
    "powershell": "Bash",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "ask_user": "AskUserQuestion",
    "update_todo": "TodoWrite",
}
OTHERS = (
    *("read_bash", "stop_bash", "list_bash", "read_agent", "write_agent", "list_agents", "skill", "sql"),
    *("session_store_sql", "fetch_copilot_cli_documentation", "lsp", "exit_plan_mode", "task_complete"),
)


def in_hooks(own_name: str) -> str:
    return CLAUDES.get(own_name, own_name)


def own_names(name: str) -> list[str]:
    """Of the tools that hooks know by this name, the usual one first."""
    return [own for own, claudes in CLAUDES.items() if claudes == name] or [name]
