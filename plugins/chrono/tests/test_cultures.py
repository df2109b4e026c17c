"""The `recognizers` extra, against the real library."""

import os
import sys
from datetime import UTC, datetime
from importlib.util import find_spec

import pytest

import tagwell

NOW = datetime(2026, 6, 10, tzinfo=UTC)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        find_spec("recognizers_date_time") is None and not os.environ.get("CI"),
        reason="needs the recognizers extra: pip install -e 'plugins/chrono[recognizers]'",
    ),
]


@pytest.mark.parametrize(
    ("culture", "text", "expected"),
    [
        ("es-es", "El contrato vence el 1 de marzo de 2027.", "2027-03-01"),
        ("es-es", "Cerrado del 3 al 7 de junio de 2026.", "2026-06-03/2026-06-08"),
        ("es-es", "del 28 de diciembre de 2026 al 3 de enero de 2027", "2026-12-28/2027-01-04"),
        ("es-es", "Abrimos en marzo de 2027.", "2027-03"),
        ("es-es", "el 1 de marzo de 2027 a las 15:30", "2027-03-01T15:30"),
        ("es-es", "el 1 de marzo de 2027 a las 3 de la tarde", "2027-03-01T15"),
        ("es-es", "el 1 de marzo de 2027 de 14:00 a 16:00", "2027-03-01T14/2027-03-01T16"),
        ("es-es", "Llegó en 2019 y se fue el 5 de mayo de 2021.", "2019, 2021-05-05"),
        ("es-MX", "desde el 1 de marzo de 2027", "2027-03-01"),
        ("es", "Tenemos 2000 usuarios en 2000 tiendas.", ""),
        ("es", "el 31 de febrero de 2027", ""),
        ("es", "Nos vemos mañana o el 3 de junio.", ""),
        ("fr-fr", "Le contrat expire le 1 mars 2027.", "2027-03-01"),
        ("fr-fr", "le 1er mars 2027", "2027-03-01"),
        ("fr-fr", "Fermé du 3 au 7 juin 2026.", "2026-06-03/2026-06-08"),
        ("fr-fr", "le 14 juillet 2026 à 15h30", "2026-07-14T15:30"),
        ("fr-fr", "Le 15 août 2026, puis en décembre 2026.", "2026-08-15, 2026-12"),
        ("fr-fr", "Depuis 2019, nous avons 2000 clients.", "2019"),
        ("fr-fr", "Livré le 25/12/2026, vu 2027-03-01T10:00Z.", "2026-12-25, 2027-03-01T10:00"),
        ("zh-cn", "合同于2027年3月1日到期。", "2027-03-01"),
        ("zh-cn", "二〇二七年三月一日", "2027-03-01"),
        ("zh-cn", "2026年6月3日到7日", "2026-06-03/2026-06-08"),
        ("zh-cn", "2027年3月1日下午3点开会", "2027-03-01T15"),
        ("zh-cn", "他2019年入职，2027年3月离职。", "2019, 2027-03"),
        ("zh-cn", "2027年第一季度", "2027-01/2027-04"),
        ("zh-cn", "2015年到2018年", "2015/2019"),
        ("zh-cn", "我们昨天有2000个用户", ""),
        ("zh-cn", "2027年2月31日", ""),
        ("zh-cn", "The lease ends on 1 March 2027.", "2027-03-01"),
    ],
)
def test_reads_the_cultures_dates(tagged, bounds, culture, text, expected):
    assert tagged(text, culture=culture) == bounds(expected)


def test_the_profiles_zone_applies(tagged, bounds):
    found = tagged("le 14 juillet 2026 à 15h30", culture="fr", timezone="Europe/Paris")
    assert found == bounds("2026-07-14T13:30")


def test_reads_queries_and_when_arguments(chrono, bounds):
    spanish = chrono(culture="es")
    (asked,) = spanish.read_query("¿Qué vence en marzo de 2027?", NOW)
    given = spanish.read_when("marzo de 2027", NOW)
    assert [(asked.start, asked.end)] == [(given.start, given.end)] == bounds("2027-03")
    assert spanish.read_when("la fiesta de marzo de 2027", NOW) is None
    with pytest.raises(tagwell.InputError, match="no day 31"):
        spanish.read_when("31 de febrero de 2027", NOW)


def test_a_date_is_found_amid_what_would_stall_the_library(tagged, bounds):
    log = "10:15:00 12/13 worker 2031 4417-9 " * 3000
    assert tagged(f"{log} vence el 1 de marzo de 2027; {log}", culture="es") == bounds("2027-03-01")


def test_the_librarys_version_is_part_of_the_plugins(chrono):
    assert chrono().fingerprint() == ""
    assert chrono(culture="fr").fingerprint().startswith("recognizers 1.")


def test_without_the_extra_the_setting_says_what_to_install(chrono, monkeypatch):
    monkeypatch.setitem(sys.modules, "recognizers_date_time", None)
    with pytest.raises(ValueError, match="'recognizers' extra"):
        chrono(culture="fr")
