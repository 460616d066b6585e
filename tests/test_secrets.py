"""Redaction. Every secret is made up at run time, so that no scanner finds one in this file."""

import json
import random
import string

import pytest

from prov_memory.ingest.secrets import MARKER, redacted


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


def edge(which, kind="RSA "):
    return f"-----{which} {kind}PRIVATE " + "KEY-----"


TOKENS = [
    *(
        prefix + noise(48)
        for prefix in ("sk-", "sk-proj-", "sk-ant-api03-", "github_pat_", "pypi-AgE", "ya29.", "gsk_")
    ),
    *(prefix + noise(36) for prefix in ("ghp_", "ghs_", "npm_", "hf_", "glpat-", "sk_live_", "whsec_", "xoxb-12-")),
    "AKIA" + noise(16, string.ascii_uppercase),
    "AIza" + noise(35),
    f"eyJ{noise(20)}.eyJ{noise(40)}.{noise(43)}",
    f"SG.{noise(22)}.{noise(43)}",
]
PLACES = [
    "postgres://app:§@db.example:5432/app",
    "redis://:§@localhost",
    "https://example.org/x?access_token=§&page=2",
    "Authorization: Bearer §",
    "curl -H 'Authorization: Basic §' localhost",
    '{"Authorization": "token §"}',
    "Cookie: §\nAccept: */*",
    "export DB_PASSWORD=§ && run",
    "DB_PASS=§\nDB_HOST=localhost",
    "AWS_SECRET_ACCESS_KEY='§'",
    "aws_secret_access_key = §",
    "db:\n  password: §\n  port: 5432",
    '{"apiKey": "§", "n": 1}',
    'client = Client(api_key="§")',
    'SECRET_KEY: str = "§"',
    'os.environ["API_TOKEN"] = "§"',
    "X-Api-Key: §",
    "login(password=b'§')",
    "- name: DB_PASSWORD\n  value: §\n- name: PORT",
    "Server=db;Pwd=§;Database=app",
    "//registry.example/:_authToken=§",
    "deploy --token § --force",
    "deploy --db-password=§ --force",
    "curl -s -u admin:§ localhost",
    "mysql -u root -p§ app",
    "docker login -u me -p § localhost",
    "CREATE USER app WITH PASSWORD '§';",
    "<password>§</password>",
    "My password is §.",
    "the password for the staging database is §, keep it safe",
    "The API key is `§`",
]
ORDINARY = [
    "max_tokens=100",
    "first_pass = 1",
    "auth = (url.username, url.password)",
    'CACHE_KEY = "user_profile_by_name"',
    "TOKEN=get_token()",
    "token = get_token()",
    "self.token = token",
    "connect(user=user, password=password)",
    "Client(api_key=settings.api_key)",
    'api_key = os.environ["API_KEY"]',
    "def login(password: str, token: Optional[str] = None):",
    'password = input("Password: ") or ask("again")',
    "if token == expected_token_2:",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "PASSWORD=$DB_PASSWORD",
    "API_KEY=<your key>",
    "PWD=/home/me/project",
    '{"token": "the", "input_tokens": 12345678, "password": null}',
    "Authorization: Bearer $TOKEN",
    "postgres://app:${PASSWORD}@db/app",
    "https://example.org:8080/a@b ssh://git@example.org/x",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 123e4567-e89b-12d3-a456-426614174000",
    "the password is wrong",
    "My password is not working.",
    "The token is expired, and the secret is patience.",
    "password: must be at least eight characters",
    "Use the --password flag, or --token-file x.",
    "task-management-for-the-whole-team and sk-learn-compatible-estimators",
    f'if "{edge("BEGIN")}" in text: refuse()',
    "",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_token_is_known_by_its_shape(token):
    assert redacted(f"Use {token}, please.") == f"Use {MARKER}, please."
    assert redacted(json.dumps(f"a\n{token}\nb")) == json.dumps(f"a\n{MARKER}\nb")


@pytest.mark.parametrize("place", PLACES)
def test_a_secret_is_known_by_its_place_also_inside_json(place):
    secret = ("id=" if place.startswith("Cookie") else "") + noise(14)
    text, expected = place.replace("§", secret), place.replace("§", MARKER)
    for _ in range(3):
        assert redacted(text) == expected
        assert redacted(expected) == expected
        text, expected = json.dumps(text), json.dumps(expected)


@pytest.mark.parametrize("place", ["my password is §", "PASSWORD=§", "password: §\n", 'password = "§ §"'])
def test_a_password_may_be_a_plain_word(place):
    assert "swordfish" not in redacted(place.replace("§", "swordfish"))


@pytest.mark.parametrize(
    ("name", "secret"), [("MAPS_KEY", "4" + noise(24)), ("PASSWORD", "Tr0ub(4dor"), ("PASSWORD", "!" + noise(8))]
)
def test_an_environment_file(name, secret):
    assert redacted(f"A=1\n{name}={secret}\nB=2") == f"A=1\n{name}={MARKER}\nB=2"


@pytest.mark.parametrize("unit", ['token="', "token=$a", "eyJaaaaaaaaa.", "://a:", "\\", "curl ", edge("END")])
def test_hostile_input_comes_to_an_end(unit):
    assert redacted(unit * (50_000 // len(unit)) + f"\n\n{TOKENS[0]}").endswith(MARKER)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_prose_stay(text):
    assert redacted(text) == text


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\n    12\t", '\\n"\n    "'])
def test_a_private_key_goes_whole_or_cut_off(joint):
    body = joint.join([noise(64), noise(65), noise(66)])
    begin, end = f"Here: {edge('BEGIN')}{joint}", f"{joint}{edge('END')} Done."
    assert redacted(f"{begin}{body}{joint}Qw=={end}") == f"Here: {MARKER} Done."
    assert redacted(f"{begin}{body} [cut] and so on") == f"Here: {MARKER} [cut] and so on"
    assert redacted(f"[cut] {body}{end}") == f"[cut] {MARKER} Done."


def test_redacting_twice_changes_nothing():
    dice = random.Random(1)
    parts = [*TOKENS, *ORDINARY, *(place.replace("§", noise(14)) for place in PLACES), edge("BEGIN"), edge("END")]
    parts += ["password=", "token: ", '"', "'", "\\", "@", "://", ":", "my password is ", noise(40), MARKER]
    for _ in range(2000):
        once = redacted("".join(part + dice.choice(["", " ", "\n"]) for part in dice.choices(parts, k=4)))
        assert redacted(once) == once
