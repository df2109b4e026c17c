"""Secrets are put together at run time, so that scanners do not flag this file."""

import random
import string

import pytest

from tagwell_importers.coding.redaction import REDACTED, redact


def key(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


HEX = "0123456789abcdef"
PEM = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{key(64)}\nabc=\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + key(48),
        "sk-" + "a" * 24,
        "sk-ant-" + "api03-" + key(90),
        "sk-proj-" + key(20) + "_" + key(30),
        "ghp_" + key(36),
        "github_pat_" + key(22) + "_" + key(59),
        "glpat-" + key(20),
        "xoxb-" + "1234567890-1234567890-" + key(24),
        "sk_live_" + key(24),
        "AKIA" + key(16, string.ascii_uppercase),
        "AIza" + key(35),
        "hf_" + key(34, string.ascii_letters),
        "tw_" + key(43, string.ascii_lowercase),
        "npm_" + key(36),
        "SG." + key(22) + "." + key(43),
        "123456789:" + key(35),
        "eyJ" + key(20) + ".eyJ" + key(30) + "." + key(43),
        key(19) + "/" + key(20),
        PEM,
    ],
    ids=lambda secret: secret[:8],
)
def test_a_key_is_known_by_its_shape(secret):
    assert redact(f"deploy with {secret}, please") == f"deploy with {REDACTED}, please"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("postgresql://app:@@@db.internal/shop", "hunter"),
        ("redis://:@@@cache:6379", "p@ss:w0rd"),
        ("DB_PASSWORD=@@ make run", "swordfish"),
        ("export STRIPE_KEY=@@", key(20, HEX)),
        ("password: @@", "swordfish"),
        ("**Password:** @@", "Tr0ub4dor&3"),
        ('{"apiKey": "@@", "region": "eu"}', "abcdefghijkl"),
        ("client_secret = '@@'", "correct horse battery"),
        ("aws_secret_access_key = @@", key(40)),
        ("Server=db;Pwd=@@;Database=shop", "s3cret"),
        ("https://api.test/v1?key=@@&page=2", key(20, HEX)),
        ("my password is @@ and it fails", "hunter2"),
        ("The password is @@.", "swordfish"),
        ("the password for the staging database is @@, ok?", "Blue-Heron-42"),
        ("change the password to `@@` please", "open sesame"),
        ("log in with password @@ as admin", "hunter2"),
        ("the API key is @@", key(32, HEX)),
        ("use token @@ for that", key(40, HEX)),
        ("psql --password @@ -h db", "swordfish"),
        ("gh auth login --token=@@", key(20, HEX)),
        ("curl -H 'Authorization: Bearer @@' localhost", "abc.def"),
        ("Authorization: Basic @@", "dXNlcjpwYXNz"),
        ("curl -s -u admin:@@ localhost", "swordfish"),
        ("mysql -u root -p@@ shop", "swordfish"),
        ("CREATE ROLE app PASSWORD '@@';", "swordfish"),
        ("- name: DB_PASSWORD\n  value: @@\n- name: DB_HOST\n  value: db", "swordfish"),
        ('+ - name: API_TOKEN\r\n+   value: "@@"', "open sesame"),
        ('{"name": "x-api-key", "value": "@@"}', "abcdef"),
        ('{"value": "@@", "key": "Authorization"}', "abcdef"),
        ('<add key="SmtpPassword" value="@@" />', "swordfish"),
        ("ParameterKey=DBPassword,ParameterValue=@@", "swordfish"),
        ("Cookie: sessionid=@@", key(26, HEX)),
        ("curl -H 'cookie: sid=@@' localhost", "s%3Aabc"),
        ("Set-Cookie: sid=@@; Path=/; HttpOnly", "abcdef"),
        ('Cookie: sessionid="@@"', "abcdef"),
        ('get(url, cookies={"sessionid": "@@"})', "abcdef"),
        ("- name: DB_PASSWORD # prod\n  value: @@", "swordfish"),
        ("- name: SECRET_KEY_BASE\n  value: @@", "swordfish"),
        ("- name: DB_PASSWORD\n  value: @@ # prod", "correct horse battery"),
        ('{"key": "X-Auth-Token", "type": "text", "value": "@@"}', "abcdef"),
        ('variable "db_password" {\n  type = string\n  default = "@@"\n}', "swordfish"),
        ("SECRET_KEY_BASE=@@", key(64, HEX)),
        ("DB_PASSWORD_PROD=@@", "swordfish"),
        ("GITHUB_TOKEN_2: @@", "abc123def"),
        ('os.environ["API_TOKEN"] = "@@"', "abcdefghi"),
        ('const password: string = "@@";', "swordfish"),
        ("password: |\n  @@\nhost: db", "swordfish"),
        ('headers.set("x-api-key", "@@")', "abc123def"),
        ("define('DB_PASSWORD', '@@');", "hunter2"),
        ('get(url, auth=("ana", "@@"))', "swordfish"),
        ("<password>@@</password>", "open sesame"),
        ('<property name="connection.password">@@</property>', "swordfish"),
        ("redis-cli -h cache -a @@ ping", "swordfish"),
        ("docker login -u ana -p @@ registry.test", "swordfish"),
        ('{"auths": {"registry.test": {"auth": "@@"}}}', "YW5hOnN3b3JkZmlzaA=="),
        ("Authorization: @@", "abc123def"),
        ("password: @@", "MySecretKey"),
        ("password: @@", "MySecretPassword"),
        ("https://docs.google.com/spreadsheets/d/1?key=@@", key(32)),
        ("https://hooks.slack.com/services/@@", "T000/B000/XXXXXXXX"),
        ("password:\n@@", "swordfish"),
        ("**Password:**\r\n\r\n@@\r\nthanks", "swordfish"),
        ("db:\n  password:\n    @@\n  host: db", "hunter2"),
        ("My API key is:\n\n```text\n@@\n```", key(20, HEX)),
        ("the password for staging is\n@@", "Blue-Heron-42"),
        ("| Setting | Value |\n|---|---|\n| DB_PASSWORD | @@ |\n| DB_HOST | db |", "swordfish"),
        ("| **API key** | `@@` | staging |", key(20, HEX)),
        ("| Name | Value |\n|-|-|\n| `GITHUB_TOKEN` | @@ |", "abc123def"),
        ("User | Password | Role\r\n:--|:-:|--\r\nana | @@ | admin\r\nbo | | none", "swordfish"),
        ("+------+----------+\n| user | password |\n+------+----------+\n| ana  | @@ |", "hunter2"),
        (" id | api_token\n----+-----------\n  1 | @@\n(1 row)", "abc123def"),
        ("│ user │ password │\n├──────┼──────────┤\n│ ana  │ @@ │", "hunter2"),
    ],
)
def test_a_secret_is_known_by_what_stands_before_it(template, secret):
    redacted = redact(template.replace("@@", secret, 1))

    assert redacted == template.replace("@@", REDACTED, 1)
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.",
        "The password is stored in the vault, and the token is refreshed hourly.",
        "Add a password reset page, and rotate the API key tomorrow.",
        "def login(user: str, password: str) -> Token:",
        "token = get_token(request)",
        "password = os.environ['DB_PASSWORD']",
        "api_key=settings.api_key, max_tokens=2000",
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=<your key>",
        "curl -H 'Authorization: Bearer $TOKEN' http://localhost:8470/v1",
        "if password == stored: pass",
        "Unexpected token: expected a comma",
        "PWD=/home/ana/shop",
        f"commit {key(40, HEX)} of 550e8400-e29b-41d4-a716-446655440000",
        "src/main/java/com/shop/OAuth2ClientRegistrationRepositoryTest.java",
        "pip install sk-learn-compatible-estimators; npm_config_registry; hf_hub_download",
        "accessToken: AccessToken",
        "interface Login {\n  token: SessionToken;\n  apiKey: ApiKey\n  password: SecretStr\n}",
        "connect(password=db_password, token=auth_token)",
        'fetch(url, {credentials: "same-origin"})',
        f'"integrity": "sha512-{key(86)}=="',
        f"https://docs.google.com/document/d/{key(44)}/edit",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {name: db, key: password}",
        "- name: DB_HOST\n  value: db\n- name: DB_PASSWORD\n  value: $(DB_PASSWORD)",
        "token: OAuth2Token\nsecret: Uint8Array\nprivateKey: CryptoKey\ntoken: JWTPayload",
        "token: Promise<string>",
        "fn login(password: &str, token: &String)",
        "func refresh(token *oauth2.Token)",
        "{\n  apiKey: process.env.API_KEY2,\n  password: hashedPassword\n}",
        'SORT_KEY = "created_at"\nPASSWORD_MIN_LENGTH=12\nTOKEN_TTL=86400000',
        'fields = ("token", "expires_at"); data.get("token", "missing")',
        "Set <password> to the one in the vault, or <token>your token</tok",
        'Authorization: required; {"auth": "none"}; docker login --password-stdin',
        f"https://colab.research.google.com/drive/{key(33)}",
        f"https://www.youtube.com/playlist?list=PL{key(32)}",
        "The Cookie: header is too long",
        "if not password:\n    return\nif token:\n    retries+=1",
        "password:\nusername: ana1\nsecret:\n  secretName: db1\ntoken:\n- expires",
        "| Password | Notes |\n|---|---|\n| See the vault | shared |\n\nls | sort",
        "| Field | Type |\n|---|---|\n| password | varchar(255) |\n| token | string |",
        "| DB_PASSWORD | The database's password |\n| max_tokens | 12345678 |",
        "| password | text |\n| test_password | PASSED |\n| Rotate API key | 2026-11-05 |",
        "| Token | Cost per token |\n|---|---|\n| `LEFT_PAREN` | $0.000015 |",
        "cat users \\\n  | grep password | sort",
        "These handle the token:\n\nsrc/auth/token2.py\nDB_PASSWORD:\nDB_PORT=5432",
        "cat password | base64; echo $TOKEN | sha256sum | head",
        "ssh://git@github.com:22/shop.git and http://localhost:3000/@ana",
    ],
)
def test_talk_and_code_about_secrets_are_kept(text):
    assert redact(text) == text


def test_a_private_key_that_was_pasted_in_part_is_removed_to_the_end():
    assert redact("here: " + PEM[:70]) == f"here: {REDACTED}"


def test_every_cookie_of_a_header_is_removed():
    assert redact("Cookie: a=1; sid=abc\nx=1") == f"Cookie: a={REDACTED}; sid={REDACTED}\nx=1"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b\nc</private>d <PRIVATE>e</Private>f", "a d f"),
        ("a <private>b <private>c</private> d</private>e", "a e"),
        ("a <private>never closed", "a "),
    ],
)
def test_private_parts_are_left_out(text, kept):
    assert redact(text) == kept
