"""Which files hold secrets, by name alone. The guard keeps agents from them; checkpoints leave them out."""

import os
import re
from collections.abc import Callable, Sequence

from hud.base import guard_settings
from hud.base.errors import ConfigError
from hud.base.guard_settings import GuardSettings

_NAMES = frozenset(
    ".envrc .netrc _netrc .pgpass .pypirc .my.cnf .mylogin.cnf .git-credentials .vault-token .htpasswd "
    ".s3cfg .boto .dockercfg .dev.vars .secrets .secret .vault_pass .vault-pass kubeconfig token.json "
    "keystore.properties secring.gpg .terraformrc .authinfo".split()
)
_ENDINGS = tuple(
    ".key .p12 .pfx .p8 .ppk .jks .keystore .kdbx .tfstate .tfstate.backup .secret .secrets".split()
)
_SSH_KEYS = ("_rsa", "_dsa", "_ecdsa", "_ed25519")
_FOLDERS = tuple(
    f"/{folder}/"
    for folder in ".ssh .aws .gnupg .password-store .config/gcloud .config/op .config/sops/age "
    ".config/stripe .config/netlify .config/configstore .config/.wrangler .config/hcloud .config/ngrok "
    ".oci .config/github-copilot .local/share/keyrings library/keychains etc/ssl/private".split()
)
_FILES = tuple(
    f"/{file}"
    for file in ".kube/config .docker/config.json .config/gh/hosts.yml .config/hub "
    ".config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl/config.yaml "
    ".codex/auth.json .composer/auth.json "
    ".cache/huggingface/token .azure/msal_token_cache.json .azure/accesstokens.json etc/shadow etc/gshadow "
    "etc/master.passwd".split()
)
# A project's file of the same name holds plain settings.
_IN_HOME = ("/.npmrc", "/.yarnrc.yml", "/.m2/settings.xml", "/.gradle/gradle.properties")
_TEMPLATE_WORDS = frozenset("example examples sample template tmpl tpl dist defaults schema j2".split())
_DATA = frozenset(("", "json", "yml", "yaml", "toml", "ini", "txt", "csv", "conf", "properties", "tfvars"))
_SOURCE = frozenset("md rst py pyi js mjs cjs ts mts tsx jsx go rs rb java html pub".split())
_CERTIFICATE_WORDS = frozenset("cert certificate crt cacert ca chain fullchain bundle pub public csr".split())
_LOGIN_WORDS = frozenset("token tokens auth credential key apikey password secret".split())
_KEY_JSON = (
    r"(?:^|[-_. ])key(?:file)?$|^keys$|service[-_]?account|adminsdk"
    r"|(?:api|private|access|secret|signing|ssh|gcp|aws)[-_.]?keys?(?![a-z])"
)
# Every built-in secret's path has one of these in it.
_HINTS: tuple[str, ...] = (
    "/.",
    "env",
    "key",
    "secr",
    "cred",
    "token.",
    "password",
    "account",
    "adminsdk",
    "kubeconfig",
    "_netrc",
    "etc/",
)
_HINTS += (".pem", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".kdbx", ".tfstate", *_SSH_KEYS)


class SecretPaths:
    """The built-in list with the user's `[guard]` additions and exemptions. Raises ConfigError."""

    def __init__(
        self, project: str | None = None, settings: tuple[GuardSettings, GuardSettings] | None = None
    ) -> None:
        self.settings, self.untrusted = settings or guard_settings.load(project)
        self._project = (project or "").lower().rstrip("/")
        # Apart, so that a "!" in an untrusted file can't undo a pattern of the user's.
        self._added = [_matcher(s.secret_paths) for s in (self.settings, self.untrusted) if s.secret_paths]
        self._exempt = _matcher(self.settings.exempt_paths) if self.settings.exempt_paths else None

    def holds(self, path: str) -> bool:
        """`path` is normalised, and absolute or relative to the project. No link is followed."""
        path = path.lower()
        if not path.startswith("/"):
            path = f"{self._project}/{path}"
        inside = path.removeprefix(self._project) if path.startswith(self._project + "/") else ""
        if self._exempt and self._exempt(path, inside):
            return False
        return _is_built_in(path, inside) or any(added(path, inside) for added in self._added)

    def among(self, names: Sequence[str]) -> set[str]:
        """Those of many project-relative names that are secret."""
        return set(filter(self.holds, names if self._added else _with_hints(names)))


def is_secret(path: str, project: str | None = None) -> bool:
    """For one path. It reads the settings each time: keep a SecretPaths for more."""
    return SecretPaths(project).holds(os.path.normpath(os.path.expanduser(path)))


def is_template(name: str) -> bool:
    return not _TEMPLATE_WORDS.isdisjoint(_words(name.lower()))


def _words(name: str) -> list[str]:
    return name.replace("-", ".").replace("_", ".").replace(" ", ".").split(".")


def _with_hints(names: Sequence[str]) -> list[str]:
    """A few searches of one long string cost far less than a look at each name."""
    text = ("/" + "\0/".join(names)).lower()
    offsets = []
    for hint in _HINTS:
        at = text.find(hint)
        while at >= 0:
            offsets.append(at)
            at = text.find(hint, at + 1)
    found, index, done = [], 0, 0
    for at in sorted(offsets):
        index += text.count("\0", done, at)
        done = at
        found.append(names[index])
    return found


def _matcher(patterns: Sequence[str]) -> Callable[[str, str], bool]:
    from pathspec import GitIgnoreSpec  # slow to load, so only for those who have patterns

    home = os.path.expanduser("~").rstrip("/")
    lines = [re.sub(r"^(!?)~(?=/)", lambda found: found[1] + home, line.strip()) for line in patterns]
    try:
        spec = GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./", r"\1/", line).lower() for line in lines])
    except (ValueError, re.error) as error:
        raise ConfigError(f"[guard] has a path pattern that is not in gitignore form: {error}") from None
    anchored = [line for line in lines if line.lstrip("!").startswith("/")]
    absolute = GitIgnoreSpec.from_lines([line.lower() for line in anchored])
    # The folders above the project must not match a pattern such as "private/".
    return lambda path, inside: spec.match_file(inside or path) or absolute.match_file(path)


def _is_built_in(path: str, inside: str) -> bool:
    folder, _, name = (inside or path).rpartition("/")
    stem, _, extension = name.lstrip(".").rpartition(".")
    if not stem:
        stem, extension = extension, ""
    words = _words(name)
    if extension == "pub" or name.startswith("known_hosts"):
        return False
    if any(map(f"{folder}/{name}/".__contains__, _FOLDERS)) or path.endswith(_FILES):
        return True
    if extension in _SOURCE or is_template(name):
        return False
    if name in _NAMES or name.startswith((".env.", ".env-", ".env_", ".env~")) or name.endswith(".env"):
        return True
    if extension == "pem":
        return "key" in stem.replace("public", "pub").replace("pubkey", "").replace("pub_key", "") or (
            _CERTIFICATE_WORDS.isdisjoint(words) and "pubkey" not in words
        )
    if name.endswith(_ENDINGS):
        return "public" not in words
    if name.startswith(("id_", "ssh_host_")) and any(map(name.__contains__, _SSH_KEYS)):
        return True
    if path.endswith(_IN_HOME):
        return path.removeprefix(os.path.expanduser("~").lower().rstrip("/")) in _IN_HOME
    if path.startswith("/proc/"):
        return name == "environ"
    return name.endswith(_SSH_KEYS) or (
        extension in _DATA and _is_secret_data(folder, stem, extension, words)
    )


def _is_secret_data(folder: str, stem: str, extension: str, words: list[str]) -> bool:
    folders = folder.split("/")
    if not {"i18n", "locales", "templates", "workflows", "node_modules"}.isdisjoint(folders):
        return False
    if folders[-1] in ("secrets", ".secrets"):
        return True
    if ".config" in folders and not _LOGIN_WORDS.isdisjoint(words):
        return True
    named = {"secret", "secrets", "credentials", "creds"}
    if extension == "json":
        return not named.isdisjoint(words) or re.search(_KEY_JSON, stem) is not None
    if not extension:
        return stem in ("credentials", "creds")
    if extension == "txt" and re.fullmatch(
        r"(?:\w+[-_])?(?:token|passwords?|api[-_]?key|private[-_]?key)", stem
    ):
        return True
    return not named.isdisjoint((words[0], words[-2])) and {"sealed", "external"}.isdisjoint(words)
