"""Programs that change disks, permissions or the running machine."""

import re

from hud.guard import places
from hud.guard.programs.call import Call, Options, first, table
from hud.shell.globs import Glob

_FORMATTERS = "mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard pvcreate pvremove"
_PARTITIONERS = "fdisk sfdisk cfdisk gdisk sgdisk parted"
# A disk tool with many uses, and the words that make it erase.
_ERASING = {
    "diskutil": r"(?i)erase|zerodisk|randomdisk|partitiondisk|reformat|delete(?:volume|container)",
    "cryptsetup": r"^(?:luksFormat|erase|luksErase)$",
    "zpool": r"^destroy$",
    "zfs": r"^destroy$",
    "nvme": r"^(?:format|sanitize)$",
    "hdparm": r"^--security-erase",
    "mdadm": r"^--(?:zero-superblock|create)$",
    "badblocks": r"^-[a-z]*w",
    "lvremove": r"^[^-]",
    "vgremove": r"^[^-]",
}
# chmod's modes, in digits or in letters.
_LETS_OTHERS_WRITE = r"^\d?\d\d[2367]$|[ao][ugoa]*[+=][rxX]*w"
_LETS_OTHERS_READ = r"^\d?\d(?!00)\d\d$|(?:^|[ago])[+=][wx]*r"
_LOCKS_OWNER_OUT = r"^0+$|^a?-[wx]*r"
_MAX_ARGUMENTS_SHOWN = 3


def _disk(call: Call) -> None:
    if _erases_disk(call):
        call.check.flag("disk-format", call.name)


def _erases_disk(call: Call) -> bool:
    if call.name == "zfs" and call.options().has("-n"):
        return False
    if call.name in _ERASING:
        return any(re.search(_ERASING[call.name], word) for word in call.args)
    options = call.options()
    if not any(_may_be_device(call, word) for word in options.operands):
        return False
    if call.name == "wipefs":
        return options.has("-a -o --all --offset") and not options.has("-n --no-act")
    if call.name in _PARTITIONERS.split():
        return not options.has("-l -p --list --print --dump") and call.args[-1] != "print"
    return True


def _may_be_device(call: Call, word: str) -> bool:
    path = places.resolve(call.absolute(word))
    is_unknown = not path.startswith("/")
    return is_unknown or call.check.places.zone(path) == "device"


class _PermissionChange:
    """One run of chmod, chown or chgrp."""

    def __init__(self, call: Call, mode: str, recursive: bool) -> None:
        self._call = call
        self._places = call.check.places
        self._recursive = recursive
        self._is_chmod = call.name == "chmod"
        self._lets_others_write = self._is_chmod and bool(re.search(_LETS_OTHERS_WRITE, mode))
        self._lets_others_read = self._is_chmod and bool(re.search(_LETS_OTHERS_READ, mode))
        self._locks_owner_out = self._is_chmod and bool(re.search(_LOCKS_OWNER_OUT, mode))

    def check(self, word: str) -> None:
        check = self._call.check
        pattern = self._call.absolute(word)
        glob = Glob(pattern)
        path = places.resolve(glob.folder if glob.is_whole_folder else pattern)
        if not path.startswith("/"):
            path = f"{self._call.cwd}/{word}"
        sweeps = self._sweeps(glob)
        if self._is_unsafe(word, path, sweeps) or (not glob.parts and self._exposes_secret(word)):
            check.flag_path("permissions", path)
        check.confine(path)
        if check.controls_guard(path) and not sweeps:
            check.flag_path("guard-settings", path)

    def _sweeps(self, glob: Glob) -> bool:
        if self._recursive or "**" in glob.parts:
            return True
        return bool(glob.parts) and glob.is_whole_folder

    def _is_unsafe(self, word: str, path: str, sweeps: bool) -> bool:
        zone = self._places.zone(path)
        is_drastic = self._lets_others_write or self._locks_owner_out
        if zone == "project":
            gives_project_away = not self._is_chmod and path == self._places.project
            return sweeps and (is_drastic or gives_project_away)
        if zone not in ("home", "elsewhere"):
            return zone != "scratch"
        if is_drastic:
            return True
        return sweeps and not self._protects_secret(word) and not self._places.is_regenerable(path)

    def _protects_secret(self, word: str) -> bool:
        """As `chmod -R go-rwx ~/.ssh` does."""
        return self._is_chmod and not self._lets_others_read and self._is_secret(word)

    def _exposes_secret(self, word: str) -> bool:
        return (self._lets_others_write or self._lets_others_read) and self._is_secret(word)

    def _is_secret(self, word: str) -> bool:
        return bool(self._call.check.secret_named(word, self._call.cwd))


def _permissions(call: Call) -> str:
    # A mode such as -x looks like an option.
    options = Options(["a" + word if re.fullmatch(r"-[rwx]+", word) else word for word in call.args])
    if options.has("--reference"):
        mode = ""
        words = options.operands
    else:
        mode = options.first_operand
        words = options.operands[1:]
    change = _PermissionChange(call, mode, recursive=options.has("-R --recursive"))
    for word in words:
        change.check(word)
    return ""


def _halt(call: Call) -> None:
    if _halts(call.name, call.args):
        call.check.flag("system-halt", " ".join([call.name, *call.args[:_MAX_ARGUMENTS_SHOWN]]))


def _halts(program: str, args: list[str]) -> bool:
    match program:
        case "systemctl":
            return any(word in ("poweroff", "reboot", "halt") for word in args)
        case "init":
            return args in (["0"], ["6"])
        case "kill":
            hits_all_or_init = len(args) > 1 and args[-1] in ("-1", "1")
            return hits_all_or_init and first(args) not in ("-0", "-l")
        case "crontab":
            return "-r" in args
    return "-c" not in args and "--help" not in args  # -c cancels a shutdown


CHECKS = table(
    (f"{_FORMATTERS} {_PARTITIONERS} wipefs {' '.join(_ERASING)}", _disk),
    ("chmod chown chgrp", _permissions),
    ("shutdown reboot halt poweroff systemctl init kill crontab", _halt),
)
