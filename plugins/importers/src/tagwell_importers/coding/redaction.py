"""Remove keys, tokens, passwords and `<private>` parts from text.

The rules are our own because a hook runs on every prompt: loading detect-secrets or Betterleaks
takes about as long as the rest of the hook, or longer.
"""

import re
from itertools import pairwise

from tagwell_importers.coding.cells import replace_cells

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
# What may follow a secret's name, as in `DB_PASSWORD_PROD`. `PASSWORD_FILE` names no secret.
VARIANT = r"(?:[_-](?:base(?:64)?|prod(?:uction)?|dev|staging|test|live|old|new|value|\d\d?))?"
SECRET_NAME = rf"""(?: pass(?:word|wd|phrase) | [_-]pass | pwd | secret | token | credentials?
    | (?:[_-]|api)key | authorization | cookie | session_?id ) {VARIANT}"""
# Secrets in a place that only a secret can fill.
PLACED = re.compile(
    rf"""
    (?P<before>
        ://[^\s/:@]{{0,100}}: (?=[^\s/]{{1,200}}@)
        | \bAuthorization["']?[ ]?[:=][ ]?["']?(?:Bearer|Basic|Token)[ ]
        | \bAuthorization["']?[ ]?:[ ](?=["']?[A-Za-z_-]{{0,100}}\d)
        | \bBearer[ ](?=[\w.~+/-]{{16}})
        | \bcurl\b[^\n]{{0,200}}?[ ](?:-u|--user)[ ]["']?[^\s:]{{1,100}}:
        | \bmysql(?:dump)?[ ][^\n]{{0,200}}?(?<=[ ])-p
        | \bsshpass[ ]-p[ ]?
        | \b(?:redis-cli\b[^\n]{{0,200}}?[ ]-a | docker[ ]login\b[^\n]{{0,200}}?[ ]-p)[ ]
        | \bIDENTIFIED[ ]BY[ ](?=['"])
        | \bauth[ ]?=[ ]?\w{{0,20}}\((?:{QUOTED}),[ ]?(?=['"])
        | "auth":[ ]?(?="[A-Za-z0-9+/]{{14,}}={{0,2}}")            # Docker's config.json
        | \bcookies[ ]?=[ ]?\{{(?:{QUOTED}):[ ]?(?=['"])
        # As in headers.set("x-api-key", "…"). A value with no digit may be another name.
        | \(["'][\w.-]{{0,80}}?{SECRET_NAME}["'],[ ]?(?=["'][A-Za-z_-]{{0,100}}\d)
    )
    (?P<value> {QUOTED} | [^\s/]{{1,200}}(?=@) | [^\s"'`]+ )
    """,
    re.VERBOSE | re.IGNORECASE,
)

XML_ELEMENT = re.compile(
    rf"""(?P<before> <(?:\w{{1,40}}[ ](?:name|key)=["'])?[\w.:-]{{0,80}}?{SECRET_NAME}["']?> )
    (?P<value> [^<\n]{{1,500}} ) (?=</[\w.:-]{{1,100}}>)""",
    re.VERBOSE | re.IGNORECASE,
)
# A name and its value as two fields, as in Kubernetes, HAR files, XML settings and Terraform.
PAIRED = re.compile(
    rf"""
    (?P<before>
        (?: (?:name|key)\\?["']?[ ]?[:=] | variable ) [ ]?\\?["']?
        [\w.-]{{0,80}}?{SECRET_NAME}\\?["']? (?: [ ]{{1,40}}\#[^\n]{{0,200}}+ | [ ]\{{ )?
        (?: [\s,+]{{1,80}}+ ["']?(?:type|description|sensitive)\b [^\n,]{{1,200}}+ ){{0,3}}
        [\s,+]{{1,80}}+ \\?["']?(?:(?:parameter)?value|default)\\?["']?[ ]{{0,20}}[:=][ ]{{0,20}}+
    )
    (?P<value>
        \\"[^"\n]{{1,500}}" | {QUOTED} | [|>][+-]?\s+\S+
        | (?<=:[ ]) [^\s"',}}]+ (?:[ ][^\s"',}}\#]+)* | [^\s"',}}]+
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
PAIRED_VALUE_FIRST = re.compile(
    rf"""
    (?P<before> \bvalue["']?[ ]?[:=][ ]{{0,20}} ) (?P<value> {QUOTED} | [^\s"',}}]{{1,500}} )
    (?= ,?\s{{0,80}} ["']?(?:name|key)["']?[ ]?[:=][ ]?["']?
        [\w.-]{{0,80}}?{SECRET_NAME}\b(?![.-]) )
    """,
    re.VERBOSE | re.IGNORECASE,
)
COOKIES = re.compile(
    r"""(?:\bCookie\\?["']?[ ]?[:=]|--cookie|\bcurl\b[^\n]{0,200}?[ ]-b)[ ]{0,20}\\?["']?
    (?:[\w.-]{1,100}=(?:"[^\s";]+"|[^\s;"'`]*)(?:;[ ]?(?:Secure;[ ]?|HttpOnly;[ ]?)*)?)+""",
    re.VERBOSE | re.IGNORECASE,
)
COOKIE = re.compile(
    r"""(?P<before>(?<![\w.-])(?!(?:path|domain|expires|max-age|samesite|cookie)=)[\w.-]+=)
    (?P<value>"[^\s";]+"|[^\s;"'`\\]+)""",
    re.VERBOSE | re.IGNORECASE,
)

# A break before a value that is alone on its line. An indented word is more likely code, as after
# `if not password:`.
BELOW = r"""[ ]{0,4}(?:\r?\n){1,2} (?:```\w{0,12}\r?\n)? (?:[ \t]{1,20}+(?=[A-Za-z-]{0,80}+[\d!@]))?
    (?!\w{1,80}+=[^=\s] | (?:[\w.-]{1,80}+/){1,9}+[\w-]{1,80}+\.)  # another setting, or a path
    (?=\S{1,500}+(?<!:)[ \r]{0,4}(?:\n|\Z))"""
# A value after a name such as `DB_PASSWORD=`, `"apiKey":`, `--token` or "the password is".
NAMED = re.compile(
    rf"""
    (?:
        (?P<password> pass(?:word|wd|phrase) | (?<![a-z])pwd | (?<=_)pass )
        | secret | token | credentials? | (?<=[?&])(?:key|sig)
        | (?:api|access|account|auth|encryption|license|master|private|secret|signing)[ _-]?key
        | (?<=_) (?<!SORT_)(?<!CACHE_)(?<!PUBLIC_)(?<!FOREIGN_) (?-i:KEY)
    ) {VARIANT}
    (?:
        (?P<assigned>
            :[ ]?[\w&]{{1,20}}[ ]=[ ](?=["'])      # after a type
            | :[ ][|>][+-]?\r?\n[ ]{{1,80}}        # a block of YAML
            | (?:\*\*)?:(?:\*\*)?{BELOW}
            | (?:\\?["']\]?|\*\*)?[ \t]{{0,20}}(?:=>|:=|[:=])(?![:=])(?:\*\*)?[ \t]{{0,20}}
        )
        | (?P<stated>
            (?:[ ](?:for|of|on|to)(?:[ ][\w.@-]{{1,40}}){{1,4}}?)?
            [ ](?:is|was|to):?(?:{BELOW}|[ ])
        )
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
    | [A-Za-z_][A-Za-z_.]*[(\[] | [a-z_]+(?:\.[A-Za-z_]+)+$ | (?:process|meta)\.env\.
    | (?i: none | null | nil | true | false | undefined | str | string | bytes | int
         | password | secret | token | same-origin | include | omit | required | optional )$
    """,
    re.VERBOSE,
)
# In a table, a price, a date or a constant's name is no secret, whatever its label.
DATUM = re.compile(r"`?(?:[$€£][\d.,]+|\d*\.\d+%?|\d{4}-\d\d-\d\d|[A-Z]+(?:_[A-Z]+)+)`?")
# What people say about a password, as against the password itself.
PREDICATE = re.compile(
    r"\w+(?:ed|ing)|wrong|right|(?:in)?correct|(?:in)?valid|empty|blank|weak|strong|optional|set"
    r"|reset|fine|ok|bad|gone|lost|hidden|secret|(?:in)?secure|null|it|this|that|there|here",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"[.,;!]?[ \t]*(?:\r?\n|\Z)|[.,;!]\s")

# The name of a type or a variable, such as `AccessToken`, `Optional` or `db_password`.
IDENTIFIER = re.compile(r"[A-Z]?[a-z]+(?:[A-Z][a-z]+|_[a-z]+)*|[A-Z]+(?:_[A-Z]+)+")
# Types and variables that no password looks like, though some have digits or symbols.
CODE = re.compile(
    r"""
    [&*]?(?:[a-z]+\d?\.)?(?:[A-Z]{1,4}[a-z]{0,12}\d{0,2}){0,3}
        (?:Token|Credentials?|String|Array|Buffer|Payload|(?:Crypto|Private|Public)Key)
    | &str | [A-Z][A-Za-z]+<\w+>? | (?:hashed|plain|raw|current|old|new)Password
    """,
    re.VERBOSE,
)
NAMES_A_SECRET = re.compile(r"token|secret|passw|key|credential|str(?:ing)?$", re.IGNORECASE)

# Checksums, and the ids in the addresses of documents, are random but open nothing.
LONG_RUN = re.compile(
    r"""(?P<public>
        \b(?:sha(?:1|256|384|512)-|h1:|SHA256:)[A-Za-z0-9+/]+
        | \b(?:(?:docs|drive|colab\.research)\.google\.com|figma\.com|notion\.so|github\.com)
          /[\w/.-]+ (?:\?id=[\w-]+)?
        | \byoutube\.com/\w+\?(?:v=[\w-]+&)?list=[\w-]+
    ) | [A-Za-z0-9+/_-]{32,}={0,2}""",
    re.VERBOSE,
)
PRIVATE_TAG = re.compile(r"<(/?)private\s*>", re.IGNORECASE)
WORD = re.compile(r"\w(?:[^\s\"'`<>=:;()\[\]{}@/]*\w)?")
# In random letters and digits, 62% of neighbours differ in kind; in camelCase names, about 30%.
RANDOM_CHANGES = 0.45


def redact(text: str) -> str:
    """Return `text` with each secret that the rules find replaced by `[REDACTED]`.

    What stands between `<private>` and `</private>`, or the end, is left out.

    Args:
        text: Any text, such as a prompt.
    """
    text = ISSUED.sub(REDACTED, _split_private(text)[0])
    for pattern in PLACED, XML_ELEMENT, PAIRED, PAIRED_VALUE_FIRST:
        text = pattern.sub(_redact_placed, text)
    text = COOKIES.sub(lambda header: COOKIE.sub(_redact_placed, header[0]), text)
    text = replace_cells(_redact_named(text), _redact_cell)
    return LONG_RUN.sub(
        lambda run: REDACTED if not run["public"] and _is_random(run[0]) else run[0], text
    )


class Secrets:
    """What was removed from a conversation's prompts, to remove where the agent repeats it."""

    def __init__(self) -> None:
        self._passages: set[str] = set()
        self._words: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._passages or self._words)

    def learn(self, text: str, redacted: str) -> None:
        """Note what `redact` took from `text`."""
        if text != redacted:
            self._passages.update(each for each in _split_private(text)[1] if len(each) >= 4)
            gone = set(WORD.findall(text)) - set(WORD.findall(redacted))
            # An ordinary word gives nothing away, and the agent needs it for other things.
            plain = re.compile(r"[A-Z]?[a-z']{,7}|.{,3}")
            self._words.update(word for word in gone if not plain.fullmatch(word))

    def hide(self, text: str) -> str:
        """`text` with each of those passages and words replaced."""
        if not self:
            return text
        for passage in sorted(self._passages, key=len, reverse=True):
            text = text.replace(passage, REDACTED)
        return WORD.sub(lambda word: REDACTED if word[0] in self._words else word[0], text)


def _split_private(text: str) -> tuple[str, list[str]]:
    """The text without its private parts, and those parts."""
    public, private, depth = [], [], 0
    for number, piece in enumerate(PRIVATE_TAG.split(text)):
        if number % 2:
            depth = max(depth - 1, 0) if piece == "/" else depth + 1
        elif depth:
            private.append(piece.strip())
        else:
            public.append(piece)
    return "".join(public), private


def _redact_placed(match: re.Match[str]) -> str:
    is_variable = match["value"].lstrip("\"'").startswith(("$", "{", "<", REDACTED))
    quote = match["value"][0] * (match["value"][0] in "\"'")
    return match[0] if is_variable else f"{match['before']}{quote}{REDACTED}{quote}"


def _redact_named(text: str) -> str:
    kept, position = [], 0
    for match in NAMED.finditer(text):
        start, end = _value_span(match)
        if start >= position and _is_secret(match, start, end):
            kept += [text[position:start], REDACTED]
            position = end
    return "".join([*kept, text[position:]])


def _redact_cell(cell: str, heading: str, left: str) -> str:
    """A cell that is one value is read as if it followed its label and a colon."""
    value = cell.strip()
    if not re.fullmatch(rf"{QUOTED} | \S+", value, re.VERBOSE) or DATUM.fullmatch(value):
        return cell
    # A plain word beside "password" is more often its type or its status.
    is_word = not left.isupper() and value.strip("`'\"").replace("_", "").isalpha()
    for label in (heading, "" if is_word else left):
        before = label[-80:] + ": "
        if (redacted := _redact_named(before + value)).startswith(before):
            value = redacted.removeprefix(before)
    return cell.replace(cell.strip(), value, 1)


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
    if not quoted and CODE.fullmatch(value):
        return False
    is_name = not quoted and IDENTIFIER.fullmatch(value) and NAMES_A_SECRET.search(value)
    if is_name and match["assigned"] and _is_code(match, value, end):
        return False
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


def _is_code(match: re.Match[str], name: str, end: int) -> bool:
    """Whether a name is a type or a variable, and not a password such as `MySecretPassword`."""
    label = re.split(r"\W", match.string[max(match.start() - 40, 0) : match.start("assigned")])[-1]
    label, name = (each.replace("_", "").lower() for each in (label, name))
    repeats_label = name.endswith(label) and not match["password"]
    is_type = name.endswith(("token", "credential", "credentials", "str", "string"))
    return name == label or repeats_label or is_type or match.string[end : end + 1] in set(",;)")


def _is_random(run: str) -> bool:
    """Whether it mixes cases and digits as a generated key does. Hashes and UUIDs do not."""
    kinds = [(c.isupper(), c.isdigit()) for c in run if c.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    return len(kinds) >= 16 and len(set(kinds)) == 3 and changes >= RANDOM_CHANGES * len(kinds)
