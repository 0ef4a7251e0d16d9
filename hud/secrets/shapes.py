"""Secrets that their own form gives away, or the words just before them. A new kind is one more row."""

from collections.abc import Iterator

from hud.secrets import values
from hud.secrets.spans import CREDENTIAL, PASSWORD, PRIVATE_KEY, Span, compiled

QUOTED = r"""\\"[^"\\\n]{1,256}+|"(?:[^"\\\n]|\\.){1,256}|'(?:[^'\n]|'\\''){1,256}+"""

_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # the start of a word, also in JSON-escaped text
_VALUE = rf"""(?P<secret>{QUOTED}|[^\s"'\\]++)"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?\s"
_TAKE_P = ("cqlsh", "cypher-shell", "rabbitmqadmin", "beeline", "mongosh")  # their -p is a password


class Shape:
    def __init__(self, what: str, hints: tuple[str, ...], pattern: str) -> None:
        self.what = what
        self.hints = hints  # in lower case; the pattern is tried only on text that has one
        self.pattern = pattern  # its group "secret" is the part to mask, where that is not the whole


_SHAPES = (
    Shape(PRIVATE_KEY, ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    Shape("an AWS key", ("akia", "asia"), _EDGE + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    Shape("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    Shape("a GitHub token", ("github_pat_",), r"github_pat_\w{20,}"),
    Shape("a GitLab token", ("glpat-", "glrt-"), r"gl(?:pat|rt)-[\w.-]{20,}"),
    Shape(
        "an API key",
        ("sk-",),
        _EDGE + r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*)",
    ),
    Shape(
        "a Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"
    ),
    Shape("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}"),
    Shape(
        "a webhook address",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{24,})",
    ),
    Shape("a Google key", ("aiza", "ya29.", "gocspx-"), r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"),
    Shape(
        "a registry token",
        ("npm_", "pypi-", "dckr_"),
        r"npm_[A-Za-z0-9]{30,}|(?:pypi-Ag|dckr_pat_)[\w-]{24,}",
    ),
    Shape("a SendGrid key", ("sg.",), _EDGE + r"SG\.[\w-]{16,32}\.[\w-]{16,}"),
    Shape("a Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    Shape(
        "a provider's token",
        ("hf_", "gsk_", "xai-", "_v1_", "shpat_", "lin_api_"),
        _EDGE + r"(?:hf_|gsk_|xai-|do[opr]_v1_|shpat_|lin_api_)[A-Za-z0-9]{30,}",
    ),
    Shape(
        "a JSON web token",
        ("eyj",),
        r"(?<![\w-])(?:(?<=\\)[nrt])?(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+[\w.-]*)",
    ),
    Shape(
        CREDENTIAL,
        ("authorization",),
        r"""(?i)authorization(?:\\?["']?\]?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?|["']?, ?["'](?!content-))"""
        r"(?:[a-z-]{3,16} )?(?P<secret>(?!bearer|basic|https?:|(?-i:[A-Z]+_[A-Z_]+\b))[\w.~+/=:-]{6,}+)"
        r"(?![(\[])",
    ),
    Shape(CREDENTIAL, ("bearer ",), r"(?i)bearer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{12,})"),
    Shape(CREDENTIAL, ("cookie:",), r"""(?i)cookie: ?[\w.-]{1,64}=(?P<secret>[^\n"']++)"""),
    Shape(
        CREDENTIAL,
        ("sig=", "signature="),
        r"(?i)[?&](?:sig|[\w-]{0,12}signature)=(?P<secret>[\w%+/=-]{16,})",
    ),
    Shape(
        PASSWORD,
        ("-pass", "-secret", "-token", "-api", "-access"),
        r"(?i)--(?:[a-z]{1,16}-){0,3}(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret)-?key)"
        rf"(?<!no-password)[ \t]{{1,8}}(?![-<>|&;]){_VALUE}",
    ),
    Shape(PASSWORD, ("mysql", "mariadb"), rf"(?:mysql|mariadb)[a-z]{{0,8}}{_ARGUMENTS}-p{_VALUE}"),
    Shape(PASSWORD, ("sshpass", " login "), rf"(?:sshpass| login){_ARGUMENTS}-p ?{_VALUE}"),
    Shape(
        PASSWORD,
        ("redis-cli", "valkey-cli", "keydb-cli"),
        rf"(?:redis|valkey|keydb)-cli{_ARGUMENTS}-a {_VALUE}",
    ),
    Shape(PASSWORD, _TAKE_P, rf"(?:{'|'.join(_TAKE_P)}){_ARGUMENTS}-p (?!\d+:\d){_VALUE}"),
    Shape(PASSWORD, ("influx",), rf"influx{_ARGUMENTS}-password {_VALUE}"),
    Shape(PASSWORD, ("sqlplus ",), rf"sqlplus (?:-\w+ )?\w{{1,64}}/(?![^\s@]*@){_VALUE}"),
    Shape(
        PASSWORD,
        ("etcdctl ", "http -", "https -", "xh -"),
        rf"""\b(?:etcdctl|https?(?= )|xh){_ARGUMENTS}(?:-a|--auth|--user)[ =]["']?[^\s:]{{1,128}}:{_VALUE}""",
    ),
    Shape(PASSWORD, ("curl",), rf"""curl{_ARGUMENTS}(?:-u ?|--user[ =])["']?[^\s:]{{0,128}}:{_VALUE}"""),
    Shape(
        PASSWORD,
        ("password ", "identified by", "access_key ", "token "),
        r"(?:(?i:password|identified by)(?= ')|login \S{1,64}\s{1,8}password"
        r"|(?:config|configure|npm|yarn) set \S{0,80}(?:_key|[tT]oken|password))"
        rf" {_VALUE}",
    ),
    Shape(PASSWORD, ("ssh-keygen",), rf"""ssh-keygen{_ARGUMENTS}-N (?!""|''){_VALUE}"""),
    Shape(PASSWORD, ("ssh-keygen",), rf"""ssh-keygen{_ARGUMENTS}-P (?!""|''){_VALUE}"""),
    Shape(PASSWORD, ("pass:",), r"""-pass(?:in|out|word)? ["']?pass:(?P<secret>[^\s"']++)"""),
    Shape(PASSWORD, ("storepass", "-keypass"), rf"-(?:src|dest)?(?:store|key)pass {_VALUE}"),
    Shape(
        PASSWORD,
        ("mongo",),
        rf"\bmongo(?:sh|dump|restore|export|import)? (?:-[^\n|;&]{{0,200}}? )?-p {_VALUE}",
    ),
    Shape(PASSWORD, ("sqlcmd", "zip -"), rf"(?:sqlcmd|zip){_ARGUMENTS}-P ?{_VALUE}"),
    Shape(
        PASSWORD,
        ("htpasswd -",),
        rf"htpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} (?:\S{{1,200}} ){{1,2}}{_VALUE}",
    ),
    Shape(
        PASSWORD,
        ("-stdin", "sudo -s"),
        rf"echo (?:-n )?{_VALUE}.? ?\| ?(?:sudo -S|[^\n|]{{0,200}}word-stdin)",
    ),
    Shape(PASSWORD, ('--password",', "--password',"), rf"""--password["'], ?(?=["']){_VALUE}"""),
    Shape(
        PASSWORD,
        ("password is", "passphrase is"),
        r"""(?i)pass(?:word|phrase) is:? (?=\S{0,40}[a-z]\d|\S{0,40}\d[a-z])["'`]?"""
        r"""(?P<secret>[^\s"'`]{6,}+)""",
    ),
    Shape(
        CREDENTIAL, ('"auth"',), r'"auth": ?"(?=\w{0,60}[A-Z]\w{0,60}[A-Z])(?P<secret>[A-Za-z0-9+/]{12,}+=*)"'
    ),
    Shape(PRIVATE_KEY, ('"kty"',), r'"(?:[dpqk]|d[pq]|qi)": ?"(?P<secret>[\w-]{22,}+)'),
)
_HINTS = tuple((hint, index) for index, shape in enumerate(_SHAPES) for hint in shape.hints)


def find(text: str, lowered: str) -> Iterator[Span]:
    hinted = {index for hint, index in _HINTS if hint in lowered}
    for index in sorted(hinted):
        shape = _SHAPES[index]
        pattern = compiled(shape.pattern)
        group = pattern.groupindex.get("secret", 0)
        for found in pattern.finditer(text):
            start, end = found.span(group)
            start = past_quote(text, start)
            if not values.is_reference(text[start:end]):
                yield Span(start, end, shape.what)


def past_quote(text: str, start: int) -> int:
    if text.startswith('\\"', start):
        return start + 2
    if text[start] in "\"'":
        return start + 1
    return start
