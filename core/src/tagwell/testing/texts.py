"""The texts that every plugin is tried on. None holds what a store would refuse, such as NUL."""

ORDINARY = (
    "Acme's contracts renew on 1 March 2027, and Dana signed two of them yesterday.",
    "Caroline: I painted a lake sunrise last week! Shall we meet next Friday at 3pm?",
    "Invoice 88412 for $1,250.50 (or €1.150) is due 2026-06-30T17:00+02:00; see PROJ-2021.",
    "Ask @dana or ops@example.com about #billing: https://example.com/docs?page=2#top",
    '{"level": "ERROR", "host": "192.0.2.7", "message": "retryCount exceeded in load_user()"}',
    "# Trip\n\n- Flights from 3 to 7 June 2026\n- Call +44 20 7946 0000\n- TODO: book the *hotel*",
)

EMPTY = ("", " ", "\n\t\r\n", ".", "?!...", "#", "@", "-", "0", "a")

ODD_UNICODE = (
    "café and cafe\u0301, Å and A\u030a",
    "İstanbul ıI Straße ΟΔΟΣ ǅ ﬁnal",
    "東京で2027年3月1日に会議。서울 ภาษาไทย",
    "مرحبا \u202eשלום\u202c ٢٠٢٧ ३ ２０２７ 2² ½ Ⅷ ①",
    "👩\u200d👩\u200d👧 🇬🇧 1\ufe0f\u20e3 𝕏 \U0010ffff",
    "\ufeffzero\u200bwidth soft\u00adhyphen no\u00a0break\u2028line\x85next \ufffd\uffff",
    "\x01\x1b[31mred\x1b[0m\x7f “curly” ‘it’s’ – — …",
    "\u0301\u0301 z" + "\u0336\u0301" * 100,
)

HUGE_LENGTH = 1_000_000


def huge(samples: list[str]) -> list[str]:
    """Long prose, and the unbroken runs on which careless patterns take quadratic time."""
    units = (" ".join(samples) + "\n", "a", "7", " ")
    return [(unit * (HUGE_LENGTH // len(unit) + 1))[:HUGE_LENGTH] + "!" for unit in units]
