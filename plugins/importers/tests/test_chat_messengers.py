"""The exports of Slack, Telegram and WhatsApp."""

import json

import pytest
from support.exports import Read, write, write_zip


def slack(ts, text, **more):
    return {"type": "message", "user": "U1", "text": text, "ts": ts, **more}


WORKSPACE = {
    "users.json": [{"id": "U1", "name": "ana", "profile": {"real_name": "Ana Lima"}}],
    "channels.json": [{"id": "C1", "name": "café", "members": ["U1"]}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "integration_logs.json": [{"user_id": "U1"}],
    "D1/2026-03-01.json": [slack("1772359200.000100", "psst", user="U2")],
    "café/2026-02-27.json": [slack("1772200000.000100", "joined", subtype="channel_join")],
    "café/2026-02-28.json": [
        slack(
            "1772359200.000100", "<!here> <@U1> in <#C1|old>: &lt;b&gt; &amp;lt; <https://a.test|A>"
        ),
        slack("1772359201.000000", "Lunch?", thread_ts="1772359201.000000"),
        slack("1772359202.000000", "<mailto:a@b.test|a@b.test>", thread_ts="1772359201.000000"),
        slack(
            "1772359203.0", "", user=None, bot_id="B1", username="ci", attachments=[{"text": "Red"}]
        ),
        slack("1772359204.0", "", blocks=[{"type": "section", "text": {"text": "From a block"}}]),
    ],
}


def test_slack_resolves_names_markup_and_threads(tmp_path):
    files = {f"Acme/{name}": content for name, content in WORKSPACE.items()}

    got = Read(write_zip(tmp_path / "slack.zip", files | {"__MACOSX/Acme/._users.json": b"\0"}))

    assert got.texts == [
        "psst",
        "@here @Ana Lima in #café: <b> &lt; A (https://a.test)",
        "Lunch?",
        "a@b.test",
        "Red",
        "From a block",
    ]
    assert got.speakers == ["U2", "Ana Lima", "Ana Lima", "Ana Lima", "ci", "Ana Lima"]
    assert got.ids[:2] == ["slack:D1:1772359200.000100", "slack:C1:1772359200.000100"]
    assert got.threads[1:5] == ["slack:C1", *["slack:C1:1772359201.000000"] * 2, "slack:C1"]
    assert got.times[1] == "2026-03-01T10:00:00.000100+00:00"
    assert got.skipped["notices"] == 1
    assert not any(problem.refused for problem in got.problems)


def test_a_renamed_slack_channel_keeps_its_ids_and_needs_no_user_list(tmp_path):
    day = [slack("1772359200.0", "Hi", user_profile={"real_name": "Ana Lima"})]
    reads = []
    for name in ("old", "new"):
        write(tmp_path / name / "channels.json", [{"id": "C1", "name": name}])
        reads.append(Read(write(tmp_path / name / name / "2026-03-01.json", day)))

    assert reads[0].ids == reads[1].ids == ["slack:C1:1772359200.0"]
    assert reads[0].speakers == ["Ana Lima"]


def test_a_file_whose_columns_the_user_maps_is_read_as_a_table(tmp_path):
    day = write(tmp_path / "day.json", [slack("1772359200.0", "<@U1>")])

    assert Read(day, map={"content": "text"}, extra="ignore").texts == ["<@U1>"]


def telegram(id, text, **more):
    times = {"date": "2026-03-01T13:00:00", "date_unixtime": "1772359200"}
    return {"id": id, "type": "message", **times, "from": "Ana", "text": text, **more}


RICH = {"type": "paragraph", "text": {"type": "bold", "text": {"type": "plain", "text": "Rich"}}}
CHAT = {
    "name": "Family",
    "id": 42,
    "messages": [
        telegram(1, "", type="service"),
        {"id": 2, "type": "unsupported"},
        telegram(3, ["See ", {"type": "bold", "text": "this"}]),
        telegram(4, "", photo="photos/1.jpg"),
        telegram(5, "", rich_message={"blocks": [RICH]}, from_id="user7", **{"from": None}),
    ],
}


@pytest.mark.parametrize("keys", [("name", "id", "messages"), ("messages", "name", "id")])
def test_a_telegram_chat(tmp_path, keys):
    write(tmp_path / "result.json", {key: CHAT[key] for key in keys})
    write(tmp_path / "files/shared.txt", "a shared file")

    got = Read(tmp_path)

    assert (got.texts, got.speakers) == (["See this", "Rich"], ["Ana", "user7"])
    assert (got.ids, set(got.threads)) == (["telegram:42:3", "telegram:42:5"], {"telegram:42"})
    assert got.times[0] == "2026-03-01T10:00:00+00:00"
    assert (got.skipped["notices"], got.skipped["messages without text"]) == (2, 1)


def test_a_telegram_account_whose_contacts_fill_the_head(tmp_path):
    def chats(*ids):
        return {"list": [{"id": each, "messages": [telegram(1, f"in {each}")]} for each in ids]}

    account = {
        "about": "Here is the data you requested.",
        "contacts": {"list": [{"first_name": "Ana"}] * 4000},
        "chats": chats(1, 2),
        "left_chats": chats(3),
    }

    got = Read(write(tmp_path / "result.json", json.dumps(account, indent=1)))

    assert got.ids == ["telegram:1:1", "telegram:2:1", "telegram:3:1"]


def whatsapp(tmp_path, *lines, name="WhatsApp Chat with Ana.txt", **options):
    return Read(write(tmp_path / name, "\n".join(lines) + "\n"), **options)


@pytest.mark.parametrize(
    "header",
    [
        "[14.03.26, 22:35:00] ",
        "\u200e[3/14/26, 10:35:00\u202fPM] ",
        "3/14/26, 10:35\u2009PM - ",
        "14/03/2026, 22:35 - ",
        "14/3/2026 10:35 p.\xa0m. - ",
        "14-03-2026 22:35 - ",
        "2026-03-14, 10:35 p.m. - ",
        "14.3.2026 klo 22.35 - ",
        "14.03.26, 10:35 abends - ",
        "14/03/2026 à 22:35 - ",
        "14/03/2026 10:35 da noite - ",
        "2026/3/14 晚上10:35 - ",
        "2026. 3. 14. 오후 10:35 - ",
        "[22:35, 14/03/2026] ",
        "14/3/2569 22:35 - ",
        "١٤\u200f/٣\u200f/٢٠٢٦، ١٠:٣٥ م - ",
    ],
)
def test_whatsapp_headers_in_each_locale(tmp_path, header):
    got = whatsapp(tmp_path, f"{header}Ana Lima: Plan: go", "", "on foot", name="chat.txt")

    assert (got.texts, got.speakers) == (["Plan: go\n\non foot"], ["Ana Lima"])
    assert (got.times, got.problems) == (["2026-03-14T22:35:00+00:00"], [])


@pytest.mark.parametrize(("clock", "hour"), [("12:05 AM", "00"), ("12:05 PM", "12")])
def test_whatsapp_midnight_and_noon(tmp_path, clock, hour):
    got = whatsapp(tmp_path, f"3/14/26, {clock} - Ana: Hi")

    assert got.times == [f"2026-03-14T{hour}:05:00+00:00"]


@pytest.mark.parametrize(
    ("days", "options", "first", "warned"),
    [
        (["2/4/23", "13/4/23"], {}, "2023-04-02", False),
        (["2/4/23", "2/13/23"], {}, "2023-02-04", False),
        (["2/4/23", "3/1/23"], {}, "2023-02-04", False),
        (["23/02/04", "23/02/05"], {}, "2023-02-04", False),
        (["2/4/23"], {}, "2023-04-02", True),
        (["2/4/23"], {"date_order": "mdy"}, "2023-02-04", False),
    ],
)
def test_whatsapp_day_order_is_decided_for_the_file(tmp_path, days, options, first, warned):
    got = whatsapp(tmp_path, *(f"{day}, 10:00 - Ana: Hi" for day in days), **options)

    assert got.times[0].startswith(first)
    assert ["--date-order" in problem.cause for problem in got.problems] == [True] * warned


def test_whatsapp_times_take_the_imports_zone(tmp_path):
    got = whatsapp(tmp_path, "14.03.26, 10:00 - Ana: Hi", timezone="Europe/Berlin")

    assert got.times == ["2026-03-14T10:00:00+01:00"]


def test_android_notices_and_media_are_counted(tmp_path):
    lines = [
        'Ana changed the subject to "Trip: May"',
        "Ana left",
        "Ana: <Medien ausgeschlossen>",
        "Ana: IMG-20260314-WA0001.jpg (archivo adjunto)\nThe view",
        "Ana: This message was deleted",
        "Ana: <br>",
        "Ana: Ten <This message was edited>",
    ]

    got = whatsapp(tmp_path, *(f"14/03/2026, 10:00 - {line}" for line in lines))

    assert got.texts == ["The view", "<br>", "Ten"]
    assert got.skipped == {"notices": 2, "media and deleted messages": 2}


def test_an_ios_zip(tmp_path):
    chat = (
        "[14.03.26, 10:00:00] Family: \u200eNachrichten sind verschlüsselt.\r\n"
        "\u200e[14.03.26, 10:00:01] Ana: \u200eBild weggelassen\r\n"
        "\u200e[14.03.26, 10:00:02] ~\u202fRui: The view \u200e<Anhang: 1.jpg>\r\n"
        "[14.03.26, 10:00:03] \u202a+351\xa0912\u202c: Nice\r\n"
    )
    files = {"_chat.txt": chat, "1.jpg": b"\xff\xd8\xff\0", "list.txt": "an attachment"}

    got = Read(write_zip(tmp_path / "WhatsApp Chat - Family.zip", files))

    assert (got.texts, got.speakers) == (["The view", "Nice"], ["Rui", "+351 912"])
    assert (set(got.threads), got.problems) == ({"WhatsApp Chat - Family"}, [])


@pytest.mark.parametrize(
    "names", [("WhatsApp Chat with Ana.txt", "WhatsApp Chat with Ana (1).txt"), ("a.txt", "b.txt")]
)
def test_a_later_whatsapp_export_keeps_each_id_though_it_settles_the_day_order(tmp_path, names):
    lines = ["2/4/23, 10:00 - Ana: ok", "2/4/23, 10:00 - Ana: ok", "2/13/23, 10:00 - Ana: new"]

    first = whatsapp(tmp_path, *lines[:2], name=names[0])
    later = whatsapp(tmp_path, *lines, name=names[1])
    other = whatsapp(tmp_path, *lines, name="WhatsApp Chat with Rui.txt")

    assert later.ids[:2] == first.ids
    assert len({*later.ids, *other.ids}) == 6


def test_a_log_is_not_taken_for_a_chat(tmp_path):
    lines = ["[2026-03-14 10:00:00] app.INFO: started", "[2026-03-14 10:00:01] ERROR: failed"]

    assert whatsapp(tmp_path, *lines, name="server.txt").speakers == []
