"""Which module of this package knows each program, so that a call loads no other.

A module's line names the same programs as its CHECKS table.
"""

from hud.base import paths

_PROGRAMS = {
    "code": "python pypy node nodejs deno bun ruby perl php",
    "files": (
        "rm unlink shred srm rimraf trash trash-put cp mv ln install rsync scp mkdir touch rmdir tee sponge "
        "truncate dd tar zip unzip 7z curl wget fetch http https xh apply_patch applypatch "
        "grm trash-cli del-cli rmtrash"
    ),
    "find": "find gfind fd fdfind",
    "git": "git",
    "printers": "echo printf pwd whoami which mktemp realpath readlink dirname basename ls",
    "readers": (
        "cat tac nl less more most bat batcat strings xxd od hexdump hd base32 rev paste join comm diff "
        "sdiff colordiff cmp column fold fmt expand pr iconv zcat zless bzcat xzcat gzip bzip2 xz zstd split "
        "vi vim nvim view nano emacs ed ex code open xdg-open pbcopy xclip envsubst head tail sort uniq shuf "
        "cut stat file du df wc tree lsof md5sum sha1sum sha256sum sha512sum shasum cksum ssh ssh-add "
        "ssh-copy-id direnv virtualenv tr alias base64 sed gsed awk gawk mawk nawk jq yq openssl ssh-keygen "
        "gpg gpg2"
    ),
    "search": "grep egrep fgrep zgrep ggrep rg ag ack",
    "system": (
        "mkfs mke2fs mkswap mkdosfs mkntfs blkdiscard pvcreate pvremove fdisk sfdisk cfdisk gdisk sgdisk "
        "parted wipefs diskutil cryptsetup zpool zfs nvme hdparm mdadm badblocks lvremove vgremove chmod "
        "chown chgrp shutdown reboot halt poweroff systemctl init kill crontab"
    ),
    "wrappers": (
        "sudo doas env timeout gtimeout nice ionice time stdbuf exec flock strace caffeinate npx dotenv "
        "chroot taskset command builtin nohup setsid busybox pkexec unbuffer bunx uvx cross-env uv poetry "
        "pipenv pdm hatch pipx pip bundle conda npm pnpm yarn sh bash zsh dash ksh ash fish csh tcsh source "
        ". eval trap su runuser script watch xargs parallel hud " + " ".join(paths.client_names())
    ),
}

MODULE_OF = {program: module for module, programs in _PROGRAMS.items() for program in programs.split()}
