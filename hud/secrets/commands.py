"""Commands whose job is to print a secret, or to take one as an argument. A new one is one more line.

A line is a program, then words that must follow in this order with anything between them. `a|b` is either,
`*` is any text, and `!a` must not be there. `NAME` is a secret-sounding name, such as GITHUB_TOKEN.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

from hud.secrets import names

_PRINT_A_SECRET = """
printenv NAME
gh auth token|git-credential
pi auth print-api-key|print-bearer-token
gh|glab auth status -t|--show-token
gh|glab config get *token
git credential|credential-* fill|get
git config NAME
git-credential-*|docker-credential-* get
npm|pnpm|yarn config get NAME
npm token create
aws configure export-credentials
aws configure get NAME
aws secretsmanager get-secret-value|batch-get-secret-value|get-random-password
aws ssm get-parameter* --with-decryption
aws sts get-session-token|get-federation-token|assume-role*
aws ecr|ecr-public get-login*
aws get-authorization-token|get-token|get-role-credentials|generate-db-auth-token|create-access-key
aws kms decrypt|generate-data-key*
aws ec2 create-key-pair|get-password-data
aws-vault export
gcloud print-access-token|print-identity-token|print-refresh-token|config-helper|get-key-string
gcloud secrets versions access
gcloud kms decrypt
az get-access-token|create-for-rbac|show-connection-string|list-keys|generate-sas
az keyvault secret show|download|set
az keys|credential|appsettings list|show|renew|reset
az acr login -t|--expose-token
doctl auth token
doctl databases connection
doctl registry docker-config
heroku auth:token|config|config:get|authorizations:create|pg:credentials:url|redis:credentials
fly|flyctl auth token
fly|flyctl tokens create
netlify env:get|env:list
railway variables
firebase login:ci|functions:secrets:access
wrangler auth token
supabase api-keys
hf|huggingface-cli auth token
vault|bao read|unwrap|login
vault|bao kv get
vault|bao print token
vault|bao token create|lookup
vault|bao operator init
kubectl|oc|k get secret|secrets|secret[/,]*|secrets[/,]* -o*|--output*|--template* !name !wide
kubectl|oc|k get *,secret* -o*|--output* !name !wide
kubectl|oc|k -o*|--output* get secret|secrets|secret/*|secrets/* !name !wide
kubectl|oc|k get -o*|--output* secret|secrets|secret/*|secrets/* !name !wide
kubectl|oc|k create secret -o*|--output*
kubectl|oc|k create token
kubectl|oc|k config view --raw*|--flatten*
kubectl|oc|k view-secret
oc whoami -t|--show-token
kubeadm token create|list
argocd generate-token|initial-password
helm get values
terraform|tofu|terragrunt output -raw|-json|--raw|--json
terraform|tofu|terragrunt state pull
pulumi --show-secrets
pulumi config get
security find-generic-password|find-internet-password -w|-g|-w?|-g?
security dump-keychain|export
secret-tool lookup|search
keyring get
kwallet-query -r|--read-password
keyctl print|pipe|read
systemd-creds decrypt|cat
op read|inject|signin
op item|document get
bw get|unlock|login|export
bw list items
bws secret get|list
rbw get|code
lpass show|export
pass|gopass|passage * !ls !list !find !search !init !git !rm !mv !cp !--help !--version
keepassxc-cli show|export
doppler secrets !--only-names
doppler configure get token
infisical secrets|export
chamber read|export|env
dotenvx|dotenv get|list
sops|age|rage|gpg|gpg2 -d|--decrypt|decrypt
gpg|gpg2 --export-secret*
ansible-vault view|decrypt
rails credentials:show|credentials:fetch|secret
openssl genrsa|genpkey|rand !-out
openssl rsa|pkey|ec|pkcs8|pkcs12 !-out !-pubout !-pubin !-noout !-nokeys
openssl rsa|pkey|ec -text !-pubin
openssl enc -d !-out
wg genkey|genpsk|showconf
age-keygen !-o !-y
oathtool --totp*
"""

_TAKE_A_SECRET = """
gh secret set -b*|--body*
kubectl|oc|k create secret --from-literal*
vault|bao kv put|patch *=*
vault|bao login *
aws secretsmanager --secret-string*
aws ssm put-parameter *SecureString
az keyvault secret set --value*
heroku config:set
fly|flyctl|doppler|infisical|supabase secrets set
pulumi config set --secret
security add-generic-password|add-internet-password -w
"""


_SECRET_ENDINGS = ("KEY", "PAT", "DSN", "AUTH", "PW", "EXTRAHEADER")
_MAX_NAME = 200


def prints_secret(program: str, arguments: Sequence[str]) -> bool:
    return any(_fits(words, arguments) for words in _rows(_PRINT_A_SECRET, program))


def takes_secret(program: str, arguments: Sequence[str]) -> bool:
    return any(_fits(words, arguments) for words in _rows(_TAKE_A_SECRET, program))


def knows(program: str) -> bool:
    return bool(_rows(_PRINT_A_SECRET, program) or _rows(_TAKE_A_SECRET, program))


def may_take_secret(command: str) -> bool:
    """Whether any word of it names a program that can take one. It needs no parser."""
    programs = (word.rpartition("/")[2] for word in command.split())
    return any(_rows(_TAKE_A_SECRET, program) for program in programs)


def is_secret_name(name: str) -> bool:
    """A variable's or a setting's name. Withholding an output takes less evidence than masking a value."""
    upper = name.upper().replace("-", "_").replace(".", "_")
    last_word = upper.rpartition("_")[2]
    return last_word in _SECRET_ENDINGS or names.names_a_secret(name) or "SECRET" in upper


def _rows(table: str, program: str) -> list[list[str]]:
    if "-credential-" in program:
        program = program.partition("-credential-")[0] + "-credential-*"
    return _rows_by_program(table).get(program, [])


@cache
def _rows_by_program(table: str) -> dict[str, list[list[str]]]:
    rows: dict[str, list[list[str]]] = {}
    for line in table.strip().split("\n"):
        programs, *words = line.split()
        for program in programs.split("|"):
            rows.setdefault(program, []).append(words)
    return rows


def _fits(words: list[str], arguments: Sequence[str]) -> bool:
    remaining = iter(arguments)
    for word in words:
        if word.startswith("!"):
            if word[1:] in arguments:
                return False
        elif not any(_is_one_of(argument, word) for argument in remaining):
            return False
    return True


def _is_one_of(argument: str, choices: str) -> bool:
    if choices == "NAME":
        return is_secret_name(argument[:_MAX_NAME])
    return any(fnmatchcase(argument, choice) for choice in choices.split("|"))
