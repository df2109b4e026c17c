"""Mail in mbox and eml files."""

from email.message import EmailMessage

import pytest
from support.exports import Read, write

HEADERS = {
    "From": "Ana <ana@example.org>",
    "Date": "Sun, 1 Mar 2026 11:00:00 +0100",
    "Subject": "Hi",
}
ENVELOPE = "From ana@example.org Sun Mar  1 09:00:00 2026\n"


def mail(body="Text", **headers):
    named = HEADERS | {name.replace("_", "-"): value for name, value in headers.items()}
    return "".join(f"{name}: {value}\n" for name, value in named.items() if value) + f"\n{body}\n"


def mbox(tmp_path, *mails, newline="\n"):
    text = "\n".join(ENVELOPE + each for each in mails)
    return Read(write(tmp_path / "Inbox", text.replace("\n", newline)))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mailbox_has_threads_speakers_and_times(tmp_path, newline):
    body = ">From the top.\n\nFrom here on\nNote: unescaped"
    reply = "Yes.\n\nOn Sunday, Ana wrote:\n> From the top.\n>"
    got = mbox(
        tmp_path,
        mail(body, Message_ID="<1@x>", Subject="=?utf-8?q?Caf=C3=A9?=\n time"),
        mail(reply, Message_ID="<2@x>", References="<1@x>\n <9@x>", From="rui@example.org"),
        mail(X_GM_THRID="77", From='"Müller, Jo" <jo@example.org>', Date="1 Mar 2026 10:00 -0000"),
        newline=newline,
    )

    assert got.texts == [
        "Café time\n\nFrom the top.\n\nFrom here on\nNote: unescaped",
        "Hi\n\nYes.",
        "Hi\n\nText",
    ]
    assert got.speakers == ["Ana", "rui@example.org", "Müller, Jo"]
    assert got.threads == ["mail:1@x", "mail:1@x", "mail:77"]
    assert got.times == ["2026-03-01T11:00:00+01:00"] * 2 + ["2026-03-01T10:00:00+00:00"]


@pytest.mark.parametrize(
    "header",
    [
        {"From": '"'},
        {"From": "a@"},
        {"To": "<>, :;, (" + "(" * 3000},
        {"Message_ID": "<>"},
        {"Message_ID": "<" + "x" * 2000 + ">"},
        {"Date": "someday"},
        {"Date": "1 Mar 99999999999 10:00 +0000"},
        {"Content_Type": "text/plain; charset=unknown-8bit"},
        {"Content_Type": "text/plain; charset=hex; name*"},
        {"Content_Type": "multipart/mixed; boundary=absent"},
        {"From": "=?nonsense?q?Ana?= <a@b>"},
    ],
    ids=lambda header: str(header)[:30],
)
def test_a_malformed_header_loses_nothing(tmp_path, header):
    got = mbox(tmp_path, mail("Café", **header), mail("Next"))

    assert (got.texts, got.problems) == (["Hi\n\nCafé", "Hi\n\nNext"], [])
    assert all(time.startswith("2026-03-01") for time in got.times)


def test_plain_text_is_preferred_and_attachments_are_counted(tmp_path):
    message = EmailMessage()
    for name, value in HEADERS.items():
        message[name] = value
    message.set_content("Grüße", charset="latin-1", cte="base64")
    message.add_alternative("<p>markup</p>", subtype="html")
    message.add_attachment("a list", filename="list.txt")
    message.add_attachment(b"%PDF", "application", "pdf")

    got = Read(write(tmp_path / "saved", bytes(message)))

    assert (got.texts, got.skipped) == (["Hi\n\nGrüße"], {"attachments": 2})


def test_a_message_that_is_forwarded_inline_is_read(tmp_path):
    forward = mail(mail("The original"), Subject="Fwd: Hi", Content_Type="message/rfc822")

    assert mbox(tmp_path, forward).texts == ["Fwd: Hi\n\nThe original"]


def test_html_mail_loses_its_markup(tmp_path):
    html = "<title>t</title><style>p{}</style><p>Fish &amp;\n<b>ch</b>ips</p>at six<br>sharp"

    got = Read(write(tmp_path / "a.eml", mail(html, Content_Type="text/html")))

    assert got.texts == ["Hi\n\nFish & chips\nat six\nsharp"]


def test_mail_without_an_id_is_the_same_record_in_either_format(tmp_path):
    saved = Read(write(tmp_path / "a.eml", mail().replace("\n", "\r\n")))

    first, other = mbox(tmp_path, mail(), mail("Other")).ids

    assert saved.ids == [first] != [other]


def test_a_note_that_starts_like_mail_is_a_note(tmp_path):
    assert Read(write(tmp_path / "memo.txt", mail())).speakers == []


@pytest.mark.parametrize(("name", "cause"), [("a.mbox", "not an mbox"), ("a.eml", "not mail")])
def test_a_file_that_is_not_mail_says_so(tmp_path, name, cause):
    assert cause in Read(write(tmp_path / name, "Dear diary")).problems[0].cause


def test_gmail_s_labels_and_all_recipients_are_kept_and_spam_is_not(tmp_path):
    labels = 'Inbox,Unread,"House, old",=?utf-8?q?Caf=C3=A9?='
    got = mbox(
        tmp_path,
        mail("Claim a yacht", X_Gmail_Labels="Spam,Unread"),
        mail("Slates", X_Gmail_Labels=labels, Cc="Omar <o@example.org>"),
    )

    assert (got.texts, got.skipped) == (["Hi\n\nSlates"], {"spam and trash": 1})
    assert got.values("label") == ["Inbox", "House, old", "Café"]
    assert got.values("cc") == ["o@example.org", "Omar"]


@pytest.mark.parametrize("line", range(3))
def test_a_damaged_header_line_costs_nothing_else(tmp_path, line):
    lines = mail().split("\n")
    damaged = "\n".join([*lines[:line], "a line with no colon", *lines[line:]])

    for got in mbox(tmp_path, damaged, damaged), Read(write(tmp_path / "a.eml", damaged)):
        assert (set(got.texts), set(got.speakers), got.problems) == ({"Hi\n\nText"}, {"Ana"}, [])


def test_a_forward_keeps_its_quotation(tmp_path):
    forward = mail("Look:\n> The roof leaks", Subject="Fwd: Roof", References="<1@x>")

    assert mbox(tmp_path, forward).texts[0].endswith("The roof leaks")


def test_a_plain_part_that_only_points_to_the_html_gives_way(tmp_path):
    message = EmailMessage()
    message["From"] = HEADERS["From"]
    message.set_content("View this in a browser.")
    message.add_alternative("<p>The timetable. " * 30, subtype="html")

    assert Read(write(tmp_path / "a.eml", bytes(message))).texts[0].startswith("The timetable.")
