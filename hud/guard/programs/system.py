"""Programs that change disks, permissions or the running machine."""

import re

from hud.guard import places
from hud.guard.programs.call import Call, table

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


def _disk(call: Call) -> None:
    options = call.options()
    if call.name in _ERASING:
        erases = any(re.search(_ERASING[call.name], word) for word in call.args)
    else:
        paths = (places.resolve(places.absolute(word, call.cwd)) for word in options.operands)
        erases = any(not path.startswith("/") or call.check.places.zone(path) == "device" for path in paths)
        if call.name == "wipefs":
            erases &= options.has("-a -o --all --offset") and not options.has("-n --no-act")
        elif call.name in _PARTITIONERS.split():
            erases &= not options.has("-l -p --list --print --dump") and call.args[-1:] != ["print"]
    if erases:
        call.check.flag("disk-format", call.name)


def _permissions(call: Call) -> str:
    # A mode such as -x looks like an option.
    args = ["a" + word if re.fullmatch(r"-[rwx]+", word) else word for word in call.args]
    options = call._replace(args=args).options()
    mode, *words = [""] * options.has("--reference") + options.operands or [""]
    is_mode = call.name == "chmod"
    opens = is_mode and re.search(r"^\d?\d\d[2367]$|[ao][ugoa]*[+=][rxX]*w", mode)
    locks = is_mode and re.search(r"^0+$|^a?-[wx]*r", mode)
    shares = is_mode and re.search(r"^\d?\d(?!00)\d\d$|(?:^|[ago])[+=][wx]*r", mode)
    for word in words:
        pattern = places.absolute(word, call.cwd)
        folder, parts = places.split_pattern(pattern)
        path = places.resolve(folder if places.is_everything(parts) else pattern)
        if not path.startswith("/"):
            path = call.cwd + "/" + word
        where, zone = call.check.places, call.check.places.zone(path)
        sweeps = options.has("-R --recursive") or "**" in parts or (parts and places.is_everything(parts))
        if zone == "project":
            unsafe = sweeps and (opens or locks or (not is_mode and path == where.project))
        elif zone in ("home", "elsewhere"):
            closes = is_mode and not shares and call.check.secret(word, call.cwd)
            unsafe = opens or locks or (sweeps and not closes and not where.is_regenerable(path))
        else:
            unsafe = zone != "scratch"
        if unsafe or ((opens or shares) and not parts and call.check.secret(word, call.cwd)):
            call.check.flag_path("permissions", path)
        call.check.confine(path)
        if call.check.controls_guard(path) and not sweeps:
            call.check.flag_path("guard-settings", path)
    return ""


def _halt(call: Call) -> None:
    halts = {
        "systemctl": not {"poweroff", "reboot", "halt"}.isdisjoint(call.args),
        "init": call.args in (["0"], ["6"]),
        "kill": call.args[-1:] in (["-1"], ["1"]) and len(call.args) > 1 and call.args[0] not in ("-0", "-l"),
        "crontab": "-r" in call.args,
    }
    if halts.get(call.name, not {"-c", "--help"} & set(call.args)):
        call.check.flag("system-halt", " ".join([call.name, *call.args[:3]]))


CHECKS = table(
    (f"{_FORMATTERS} {_PARTITIONERS} wipefs {' '.join(_ERASING)}", _disk),
    ("chmod chown chgrp", _permissions),
    ("shutdown reboot halt poweroff systemctl init kill crontab", _halt),
)
