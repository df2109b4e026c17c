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

    assert (got.texts, got.speakers) == (["See this", "Rich", "a shared file"], ["Ana", "user7"])
    assert (got.ids[:2], got.threads[0]) == (["telegram:42:3", "telegram:42:5"], "telegram:42")
    assert got.times[0] == "2026-03-01T13:00:00+03:00"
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

    assert (got.texts, got.speakers) == (["The view", "Nice", "an attachment"], ["Rui", "+351 912"])
    assert (got.threads[:2], got.problems) == (["WhatsApp Chat - Family"] * 2, [])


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


@pytest.mark.parametrize(
    "headers",
    [
        ("14.05.24, 18:00 - ", "\ufeff15.05.24, 09:12 - "),
        ("14.05.24, 18:00 - ", "\ufeff[15.05.24, 09:12:00] "),
        ("14/05/2024 18:00:10: ", "15/05/2024 09:12:00: "),
        ("5/14/24, 6:00:10 PM: ", "5/15/24, 9:12:00 AM: "),
        ("May 14, 2024, 6:00 PM - ", "15 May 2024, 09:12 - "),
    ],
)
def test_each_whatsapp_header_starts_a_message(tmp_path, headers):
    got = whatsapp(tmp_path, f"{headers[0]}Lea: Market?", f"{headers[1]}Paul: Yes", name="a.txt")

    assert (got.texts, got.speakers) == (["Market?", "Yes"], ["Lea", "Paul"])
    assert got.times[1] == "2024-05-15T09:12:00+00:00"


def test_ios_keeps_text_polls_and_places_that_start_with_its_mark(tmp_path):
    lines = [
        "Walks: \u200eMessages and calls are end-to-end encrypted. Tap to learn more.",
        "Walks: \u200eLea hat das Gruppenbild geändert",
        "Paul: \u200eLea added Paul",
        "Paul: \u200ePOLL:\nDinner?\n\u200eOPTION: Ramen (2 votes)",
        "Paul: \u200eLocation: https://maps.example/?q=1.0,2.0",
        "Lea: \u200esee you at eight",
        "Lea: \u200eMissed voice call",
        "Lea: \u200eimagen omitida",
        "Lea: \u200e<attached: 1.jpg>",
    ]

    got = whatsapp(tmp_path, *(f"[14/05/2024, 18:00:01] {line}" for line in lines))

    assert got.texts == [
        "POLL:\nDinner?\nOPTION: Ramen (2 votes)",
        "Location: https://maps.example/?q=1.0,2.0",
        "see you at eight",
    ]
    assert got.skipped == {"notices": 4, "media and deleted messages": 2}


def test_a_mark_inside_an_ios_message_cuts_nothing_off(tmp_path):
    got = whatsapp(tmp_path, "\u200e[14/05/2024, 18:00:01] Lea: call \u200e+351 912 today")

    assert got.texts == ["call +351 912 today"]


def test_mixed_date_orders_lose_no_message(tmp_path):
    days = ["25/03/24", "28/03/24", "02/04/24", "04/20/24", "05/03/24", "05/14/24", "45/45/24"]

    got = whatsapp(tmp_path, *(f"{day}, 10:00 - Ana: Hi" for day in days))

    expected = ["03-25", "03-28", "04-02", "04-20", "05-03", "05-14", "05-14"]
    assert [time[5:10] for time in got.times] == expected
    assert [problem.refused for problem in got.problems] == [False]


@pytest.mark.parametrize("step", [1, -1])
def test_an_ios_zip_and_its_own_chat_file_are_one_chat(tmp_path, memory, step):
    chat = "[14.03.26, 10:00:00] Ana: Hi\n[14.03.26, 10:01:00] Rui: Hello\n"
    zipped = write_zip(tmp_path / "WhatsApp Chat - Ana.zip", {"_chat.txt": chat})
    paths = [zipped, write(tmp_path / "_chat.txt", chat)][::step]

    reports = [memory.import_files(path) for path in paths * 2]

    assert [report.added for report in reports] == [2, 0, 0, 0]
    assert [report.unchanged for report in reports[2:]] == [2, 2]
    assert "Ana" not in str(memory.state("tagwell.chats").items())


def test_what_lies_beside_a_chat_in_a_zip_is_read(tmp_path):
    files = {
        "WhatsApp Chat with Ana.txt": "14/03/2026, 10:00 - Ana: Hi\n",
        "Notes/a.md": "A note",
        "Notes/rows.csv": "content\nA row\n",
    }

    assert Read(write_zip(tmp_path / "all.zip", files)).texts == ["Hi", "A note", "A row"]


def test_telegram_s_forwards_polls_checklists_places_and_links(tmp_path):
    link = {"type": "text_link", "text": "map", "href": "https://a.test"}
    messages = [
        telegram(1, "The bridge is closed", forwarded_from="Town Council"),
        telegram(2, "", poll={"question": "Dinner?", "answers": [{"text": "Ramen", "voters": 2}]}),
        telegram(3, "", todo_list={"title": "Pack", "answers": [{"text": ["Tent"], "id": 1}]}),
        telegram(4, "", place_name="Cafe Sol", address="1 Quay St"),
        telegram(5, "", contact_information={"first_name": "Rui", "phone_number": "+351 1"}),
        telegram(6, [link], file_name="lease.pdf"),
    ]

    got = Read(write(tmp_path / "result.json", {"id": 1, "messages": messages}))

    assert (got.speakers[:2], got.values("forwarded_by")) == (["Town Council", "Ana"], ["Ana"])
    assert got.texts[1:] == [
        "Dinner?\n- Ramen (2 voted)",
        "Pack\n- Tent",
        "Cafe Sol\n1 Quay St",
        "Rui +351 1",
        "map (https://a.test)\nlease.pdf",
    ]


def test_slack_s_bots_comments_snippets_and_shared_messages(tmp_path):
    comment = {"user": "U1", "comment": "Nice chart"}
    shared = {"is_share": True, "author_name": "Rui", "text": "We ship today"}
    day = [
        slack("1.0", "Deployed", user=None, bot_id="B1"),
        slack("2.0", "Built", user=None, bot_id="B2"),
        slack("3.0", "A comment", user=None, subtype="file_comment", comment=comment),
        slack("4.0", "", files=[{"title": "Query", "preview": "SELECT 1"}]),
        slack("5.0", "See this", attachments=[shared, {"text": "A link preview"}]),
        slack("6.0", "set the topic: Launch", subtype="channel_topic"),
    ]
    files = {
        **{name: WORKSPACE[name] for name in ("channels.json",)},
        "users.json": [*WORKSPACE["users.json"], {"name": "deployer", "profile": {"bot_id": "B1"}}],
        "integration_logs.json": [{"service_id": "B2", "service_type": "Jenkins"}],
        "café/2026-03-01.json": day,
    }

    got = Read(write_zip(tmp_path / "slack.zip", files))

    assert got.speakers == ["deployer", "Jenkins", *["Ana Lima"] * 4]
    assert got.texts[2:] == [
        "Nice chart",
        "Query\nSELECT 1",
        "See this\nRui\nWe ship today",
        "set the topic: Launch",
    ]
