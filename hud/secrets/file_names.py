"""Which files hold secrets, by name alone: the built-in list."""

import os
import re
from collections.abc import Sequence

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
    ".copilot/mcp-oauth-config .copilot/mcp-secrets "
    ".oci .config/github-copilot .local/share/keyrings library/keychains etc/ssl/private".split()
)
_FILES = tuple(
    f"/{file}"
    for file in ".kube/config .docker/config.json .config/gh/hosts.yml .config/hub "
    ".config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl/config.yaml "
    ".codex/auth.json .composer/auth.json .pi/agent/auth.json .pi/agent/mcp-auth.json "
    ".gemini/mcp-oauth-tokens.json .gemini/a2a-oauth-tokens.json "
    ".qwen/mcp-oauth-tokens.json .qwen/mcp-oauth-tokens-v2.json "
    ".local/share/opencode/auth.json .local/share/opencode/mcp-auth.json .local/share/opencode/opencode.db "
    ".copilot/config.json "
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
_SECRET_WORDS = frozenset(("secret", "secrets", "credentials", "creds"))
_SECRET_TEXT_FILE = r"(?:\w+[-_])?(?:token|passwords?|api[-_]?key|private[-_]?key)"
_FOLDERS_WITHOUT_SECRETS = frozenset(("i18n", "locales", "templates", "workflows", "node_modules"))
# Every built-in secret's path has one of these in it.
_HINTS = (
    *"/. env key secr cred token. password account adminsdk kubeconfig _netrc etc/".split(),
    *".pem .p12 .pfx .p8 .ppk .jks .kdbx .tfstate".split(),
    *_SSH_KEYS,
)


def is_secret(path: str, in_project: str) -> bool:
    """`path` is absolute and in lower case. `in_project` is its part below the project, if it lies there."""
    folder, _, name = (in_project or path).rpartition("/")
    stem, extension = _split_extension(name)
    if extension == "pub" or name.startswith("known_hosts"):
        return False
    if _is_in_secret_folder(f"{folder}/{name}/") or path.endswith(_FILES):
        return True
    if extension in _SOURCE or is_template(name):
        return False
    if name in _NAMES or _is_environment_file(name):
        return True
    if extension == "pem":
        return _is_private_pem(name, stem)
    if name.endswith(_ENDINGS):
        return "public" not in _words(name)
    return _is_login_or_data(path, folder, name)


def is_template(name: str) -> bool:
    return not _TEMPLATE_WORDS.isdisjoint(_words(name.lower()))


def candidates(names: Sequence[str]) -> list[str]:
    """Those that may be secret. A few searches of one long string cost far less than a look at each name."""
    text = ("/" + "\0/".join(names)).lower()
    offsets = []
    for hint in _HINTS:
        at = text.find(hint)
        while at >= 0:
            offsets.append(at)
            at = text.find(hint, at + 1)
    found = []
    index = 0
    counted_to = 0
    for at in sorted(offsets):
        index += text.count("\0", counted_to, at)
        counted_to = at
        found.append(names[index])
    return found


def _words(name: str) -> list[str]:
    return name.replace("-", ".").replace("_", ".").replace(" ", ".").split(".")


def _split_extension(name: str) -> tuple[str, str]:
    stem, _, extension = name.lstrip(".").rpartition(".")
    if not stem:
        return extension, ""
    return stem, extension


def _is_in_secret_folder(path: str) -> bool:
    return any(map(path.__contains__, _FOLDERS))


def _is_environment_file(name: str) -> bool:
    return name.startswith((".env.", ".env-", ".env_", ".env~")) or name.endswith(".env")


def _is_private_pem(name: str, stem: str) -> bool:
    without_public_key = stem.replace("public", "pub").replace("pubkey", "").replace("pub_key", "")
    if "key" in without_public_key:
        return True
    words = _words(name)
    return _CERTIFICATE_WORDS.isdisjoint(words) and "pubkey" not in words


def _is_login_or_data(path: str, folder: str, name: str) -> bool:
    if name.startswith(("id_", "ssh_host_")) and any(kind in name for kind in _SSH_KEYS):
        return True
    if path.endswith(_IN_HOME):
        home = os.path.expanduser("~").lower().rstrip("/")
        return path.removeprefix(home) in _IN_HOME
    if path.startswith("/proc/"):
        return name == "environ"
    return name.endswith(_SSH_KEYS) or _is_secret_data(folder.split("/"), name)


def _is_secret_data(folders: list[str], name: str) -> bool:
    stem, extension = _split_extension(name)
    if extension not in _DATA or not _FOLDERS_WITHOUT_SECRETS.isdisjoint(folders):
        return False
    if folders[-1] in ("secrets", ".secrets"):
        return True
    words = _words(name)
    if ".config" in folders and not _LOGIN_WORDS.isdisjoint(words):
        return True
    return _is_named_as_secret(stem, extension, words)


def _is_named_as_secret(stem: str, extension: str, words: list[str]) -> bool:
    if extension == "json":
        return not _SECRET_WORDS.isdisjoint(words) or bool(re.search(_KEY_JSON, stem))
    if not extension:
        return stem in ("credentials", "creds")
    if extension == "txt" and re.fullmatch(_SECRET_TEXT_FILE, stem):
        return True
    if "sealed" in words or "external" in words:  # Kubernetes keeps these encrypted, or elsewhere
        return False
    last_before_extension = words[-2]
    return words[0] in _SECRET_WORDS or last_before_extension in _SECRET_WORDS
