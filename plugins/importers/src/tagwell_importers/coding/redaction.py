"""Remove keys, tokens and passwords from text.

The rules are our own because a hook runs on every prompt: loading detect-secrets or Betterleaks
takes about as long as the rest of the hook, or longer.
"""

import re
from itertools import pairwise

REDACTED = "[REDACTED]"

# Secrets that their issuer's prefix or layout gives away.
ISSUED = re.compile(
    r"""
    -----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY[ A-Z]{0,10}-----.*?(?:-----END[ A-Z0-9]+-----|\Z)
    | (?<![A-Za-z0-9_-]) (?:
        (?: sk-(?:ant|proj|svcacct|admin|or)- | gh[pousr]_ | github_pat_ | gl(?:pat|rt|dt|ptt)-
          | xox[a-z]- | xapp- | [sr]k_(?:live|test)_ | whsec_ | AIza | GOCSPX- | dckr_pat_
          | do[por]_v1_ | shp(?:at|ca|pa|ss)_ | lin_api_ | sq0(?:atp|csp)- | AGE-SECRET-KEY-
        ) [A-Za-z0-9_-]{12,}
        # These prefixes also start ordinary names, so a long unbroken run must follow.
        | (?: sk- | xai- | pplx- | tvly- | pypi- | (?:gsk|hf|npm|ntn|r8|sbp)_ | (?:hvs|ya29)\. )
          (?=[A-Za-z0-9_-]{0,40}?[A-Za-z0-9]{16}) [A-Za-z0-9_-]+
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b                             # AWS
        | tw_[A-Za-z0-9_-]{43}(?![A-Za-z0-9_-])                   # Tagwell's server
        | SG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}              # SendGrid
        | SK[0-9a-f]{32}\b | [0-9a-f]{32}-us\d\d?\b               # Twilio, Mailchimp
        | (?:bot)?\d{8,10}:[A-Za-z0-9_-]{35}                      # Telegram
        | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{4,}\.[A-Za-z0-9_-]* # JSON web token
    )
    | (?: (?<=hooks\.slack\.com/services/) | (?<=discord\.com/api/webhooks/) ) [A-Za-z0-9/_-]+
    """,
    re.VERBOSE | re.DOTALL,
)

QUOTED = r""" "[^"\n]{1,500}" | '[^'\n]{1,500}' | `[^`\n]{1,500}` | “[^”\n]{1,500}” """
# Secrets in a place that only a secret can fill.
PLACED = re.compile(
    rf"""
    (?P<before>
        ://[^\s/:@]{{0,100}}: (?=[^\s/]{{1,200}}@)
        | \bAuthorization["']?[ ]?[:=][ ]?["']?(?:Bearer|Basic|Token)[ ]
        | \bBearer[ ](?=[\w.~+/-]{{16}})
        | \bcurl\b[^\n]{{0,200}}?[ ](?:-u|--user)[ ]["']?[^\s:]{{1,100}}:
        | \bmysql(?:dump)?[ ][^\n]{{0,200}}?(?<=[ ])-p
        | \bsshpass[ ]-p[ ]?
        | \bIDENTIFIED[ ]BY[ ](?=['"])
    )
    (?P<value> {QUOTED} | [^\s/]{{1,200}}(?=@) | [^\s"'`]+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)

# A value after a name such as `DB_PASSWORD=`, `"apiKey":`, `--token` or "the password is".
NAMED = re.compile(
    rf"""
    (?:
        (?P<password> pass(?:word|wd|phrase) | (?<![a-z])pwd | (?<=_)pass )
        | secret | token | credentials? | (?<=[?&])(?:key|sig)
        | (?:api|access|account|auth|encryption|license|master|private|secret|signing)[ _-]?key
        | (?<=_)(?-i:KEY)
    )
    (?:
        (?P<assigned> (?:\\?["']|\*\*)?[ \t]{{0,20}}(?:=>|:=|[:=])(?![:=])(?:\*\*)?[ \t]{{0,20}} )
        | (?P<stated> (?:[ ](?:for|of|on|to)(?:[ ][\w.@-]{{1,40}}){{1,4}}?)?[ ](?:is|was|to):?[ ] )
        | [ ]
    )
    (?= (?P<value> {QUOTED} | [^\s"'`]{{1,500}} ) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What stands where a secret would: a variable, a placeholder, a path, or code that fetches it.
REFERENCE = re.compile(
    r"""
    \[REDACTED | \$[{(] | \$[A-Z_]+\b | [{<] | %[(s] | [*.…]+$ | ~?/[a-z.]+/ | \./ | https?://
    | [A-Za-z_][A-Za-z_.]*[(\[] | [a-z_]+(?:\.[A-Za-z_]+)+$
    | (?i: none | null | nil | true | false | undefined | str | string | bytes | int
         | password | secret | token )$
    """,
    re.VERBOSE,
)
# What people say about a password, as against the password itself.
PREDICATE = re.compile(
    r"\w+(?:ed|ing)|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|optional|set"
    r"|reset|fine|ok|bad|gone|lost|hidden|secret|(?:in)?secure|null|it|this|that|there|here",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[.,;!]?[ \t]*(?:\r?\n|\Z)|[.,;!]\s")

LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{32,}={0,2}")
# In random letters and digits, 62% of neighbours differ in kind; in camelCase names, about 30%.
RANDOM_CHANGES = 0.45


def redact(text: str) -> str:
    """Return `text` with each secret that the rules find replaced by `[REDACTED]`.

    Args:
        text: Any text, such as a prompt.
    """
    text = ISSUED.sub(REDACTED, text)
    text = PLACED.sub(_redact_placed, text)
    text = _redact_named(text)
    return LONG_RUN.sub(lambda run: REDACTED if _is_random(run[0]) else run[0], text)


def _redact_placed(match: re.Match[str]) -> str:
    is_variable = match["value"].lstrip("\"'").startswith(("$", "{", "<"))
    return match[0] if is_variable else match["before"] + REDACTED


def _redact_named(text: str) -> str:
    kept, position = [], 0
    for match in NAMED.finditer(text):
        start, end = _value_span(match)
        if start >= position and _is_secret(match, start, end):
            kept += [text[position:start], REDACTED]
            position = end
    return "".join([*kept, text[position:]])


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    """Where the value is, without its quotes or the punctuation that follows it."""
    start, end = match.span("value")
    if match["value"][0] in "\"'`“":
        return start + 1, end - 1
    value = re.split(r"[&;]\w+=", match["value"], maxsplit=1)[0]
    return start, start + len(value.rstrip(".,;:?)]}\\"))


def _is_secret(match: re.Match[str], start: int, end: int) -> bool:
    value = match.string[start:end]
    if not value or REFERENCE.match(value):
        return False
    quoted = start > match.start("value")
    shortest = 4 if match["password"] else 8
    # Not a word or a name: it has a digit or a symbol.
    if len(value) >= shortest and re.search(r"[\d!@#$%^&*+=~]", value.rstrip("!*")):
        return bool(match["assigned"] or match["stated"] or re.search(r"[A-Za-z]", value))
    if match["assigned"]:
        ends_clause = CLAUSE_END.match(match.string, end)
        is_setting = not match["assigned"].endswith(" ")
        return len(value) >= shortest and bool(quoted or is_setting or ends_clause)
    if match["password"] and match["stated"] and CLAUSE_END.match(match.string, end):
        return not PREDICATE.fullmatch(value)
    is_flag = match.string.endswith("--", 0, match.start()) and not value.startswith("-")
    return bool(match["password"] and (quoted or is_flag)) or _is_random(value)


def _is_random(run: str) -> bool:
    """Whether it mixes cases and digits as a generated key does. Hashes and UUIDs do not."""
    kinds = [(c.isupper(), c.isdigit()) for c in run if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return len(kinds) >= 16 and len(set(kinds)) == 3 and changes >= RANDOM_CHANGES * len(kinds)
