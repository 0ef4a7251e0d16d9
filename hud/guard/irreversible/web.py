"""Web requests that wipe a database or delete a hosted project. A DELETE to any other address passes."""

import re

from hud.guard.programs.call import Call, Options, first
from hud.shell import marks

_METHOD = "-X --request --method"
_BODY = "-d --data --data-raw --data-binary --data-urlencode --json --post-data --body-data --raw"
_FIELDS = "-f -F --field --raw-field"
_OTHER_VALUED = "-H -u -o -w -A -m -a --header --user --output --cacert --auth --max-time"
_MAX_ADDRESS = 400  # no index or project has a longer one, and the patterns below are slow on long text

# Each is matched against the whole address, without its scheme, login and query.
_SEARCH_SERVER = r"(?:[^/]*(?::92(?:00|43)|elastic|opensearch|\.es\.)[^/]*|es(?::\d+)?|…)"
_DELETED_DATA = (
    rf"{_SEARCH_SERVER}/(?:_all|_data_stream/[^/]+|_snapshot/.+|[^_/][^/]*)",  # an index
    r"[^/]*:5984/[^_/][^/]*",  # CouchDB
    r"[^/]*(?::6333|:8108|qdrant|typesense)[^/]*/collections/[^/]+",
    r"[^/]*(?::7700|meili)[^/]*/indexes/[^/]+(?:/documents)?",
    r"[^/]*\.(?:firebaseio\.com|firebasedatabase\.app)/[^/]*\.json",
)
_DELETED_SERVICES = (
    r"api\.github\.com/(?:repos/[^/]+|orgs)/[^/]+",
    r"[^/]*/api/v4/(?:projects|groups)/[^/]+",  # GitLab
    r"api\.(?:digitalocean|vercel|netlify|heroku|supabase|render|linode)\.com/(?:api/)?(?:v\d+/)?\w+/[^/]+",
    r"api\.(?:hetzner\.cloud|machines\.dev)/v1/.+",
    r"api\.cloudflare\.com/client/v4/(?:zones/[^/]+|accounts/[^/]+/(?:d1|r2|storage|workers|pages)/.+)",
    r"console\.neon\.tech/api/v2/projects/.+",
)
_DELETED_RELEASES = r"api\.github\.com/(?:repos/[^/]+/[^/]+/(?:releases|git/refs/tags)/.+|.*/packages/.+)"
_DELETING_MUTATION = (
    r"\bmutation\b[^{]{0,200}\{\s*((?:volume|project|service|environment)Delete)\b"  # Railway
)
_TAKES_SQL = r"[^/]*(?::8123|clickhouse)[^/]*(?:/.*)?"
_SEARCH_VARIABLE = r"\$\{?(?:ES|ELASTIC|OPENSEARCH)"


def inspect(call: Call) -> None:
    options = call.options(f"{_METHOD} {_BODY} {_FIELDS} {_OTHER_VALUED}")
    body = "\n".join([*options.values(f"{_BODY} {_FIELDS}"), call.stdin])
    deletes = first(options.values(_METHOD) or options.operands).upper() == "DELETE"
    for word in _addresses(call, options):
        address, _, query = marks.shown(word).partition("?")
        address = re.sub(r"^\w+://(?:[^/]*@)?", "", address).rstrip("/").lower()
        if len(address) > _MAX_ADDRESS:
            continue
        if deletes:
            _inspect_deletion(call, address)
        _inspect_body(call, address, query, body)
    if mutation := re.search(_DELETING_MUTATION, body):
        call.check.flag("cloud-delete", f"the mutation {mutation[1]}")


def _addresses(call: Call, options: Options) -> list[str]:
    if call.name == "gh":
        return [f"api.github.com/{word.lstrip('/')}" for word in options.operands[1:2]]
    if call.name == "glab":
        return [f"/api/v4/{word.lstrip('/')}" for word in options.operands[1:2]]
    return options.operands + options.values("--url")


def _inspect_deletion(call: Call, address: str) -> None:
    subject = f"{call.name} DELETE /{address.partition('/')[2]}"
    if address.startswith("…/") and not _names_search_server(call):
        return
    if re.fullmatch("|".join(_DELETED_DATA), address):
        call.check.flag("database-wipe", subject)
    elif re.fullmatch("|".join(_DELETED_SERVICES), address):
        call.check.flag("cloud-delete", subject)
    elif re.fullmatch(_DELETED_RELEASES, address):
        call.check.flag("unpublish", subject)


def _names_search_server(call: Call) -> bool:
    """For an address in a variable, whose name is all that tells what it is."""
    script = call.shell.words.script
    return bool(re.search(_SEARCH_VARIABLE, script.text(script.root)))


def _inspect_body(call: Call, address: str, query: str, body: str) -> None:
    if address.endswith("/_delete_by_query") and ("match_all" in body or query in ("q=*", "q=*:*")):
        call.check.flag("database-wipe", "_delete_by_query of every document")
    elif "/solr/" in address and "delete" in body and "*:*" in body:
        call.check.flag("database-wipe", "a Solr delete of every document")
    elif ("8123" in address or "clickhouse" in address) and re.fullmatch(_TAKES_SQL, address):
        _inspect_sql(call, query, body)


def _inspect_sql(call: Call, query: str, body: str) -> None:
    from urllib.parse import parse_qs

    from hud.guard.irreversible import sql

    texts = [*parse_qs(query).get("query", []), body.removeprefix("query=")]
    if loss := sql.first_loss("\n;\n".join(texts), is_mysql=True):
        call.check.flag("database-wipe", loss.what)
