"""The signs, codes and names of currencies. One that several countries share stays a sign."""

# Stands for the `dollar` setting.
DOLLAR = "$"


def _table(rows: str) -> dict[str, str]:
    """Each row is a currency, a colon, and its spellings with commas between."""
    return {
        spelling.strip(): currency.strip()
        for currency, _, spellings in (row.partition(":") for row in rows.strip().splitlines())
        for spelling in spellings.split(",")
    }


SIGNS = _table("""
    $: $, ＄
    EUR: €
    GBP: £, ￡
    ¥: ¥, ￥
    INR: ₹
    KRW: ₩
    RUB: ₽
    TRY: ₺
    ILS: ₪
    VND: ₫
    THB: ฿
    PHP: ₱
    NGN: ₦
    UAH: ₴
    BTC: ₿
""")
# What comes before "$", besides an ISO code.
DOLLAR_PREFIXES = _table("""
    USD: us, u.s, u.s.
    CAD: c, ca, can
    AUD: a, au
    NZD: nz
    HKD: hk
    SGD: s, sg
    TWD: nt
    MXN: mx, mex
    BRL: r
""")
# These are read in any case.
COMMON_CODES = _table("""
    CNY: rmb
    kr: kr, kr.
    INR: rs, rs.
""") | {
    code.lower(): code
    for code in "USD EUR GBP JPY CNY CHF CAD AUD NZD HKD SGD INR KRW MXN BRL SEK NOK DKK PLN CZK "  # noqa: SIM905
    "HUF ZAR AED BTC".split()
}
# These are read only in capitals, as several are words too.
OTHER_CODES = frozenset(
    "ARS BDT BGN CLP COP EGP GHS IDR ILS ISK KES KWD LKR MYR NGN PEN PHP PKR QAR RON RUB SAR THB "  # noqa: SIM905
    "TRY TWD UAH VND".split()
)
# Each may also take an "s".
NAMES = _table("""
    $: dollar, buck
    USD: us dollar, u.s. dollar, u.s dollar, american dollar, united states dollar
    CAD: canadian dollar
    AUD: australian dollar, aussie dollar
    NZD: new zealand dollar
    HKD: hong kong dollar, hk dollar
    SGD: singapore dollar
    TWD: taiwan dollar, new taiwan dollar
    EUR: euro
    GBP: pound, quid, sterling, pound sterling, pounds sterling, british pound
    JPY: yen, japanese yen, 円
    CNY: yuan, chinese yuan, renminbi, 元
    INR: rupee, indian rupee
    PKR: pakistani rupee
    KRW: won, korean won, south korean won, 원
    RUB: rouble, ruble, russian rouble, russian ruble
    CHF: swiss franc
    FRF: french franc
    BEF: belgian franc
    Fr: franc
    DEM: deutsche mark, deutschmark, german mark
    MXN: mexican peso
    PHP: philippine peso
    peso: peso
    SEK: swedish krona, swedish kronor
    NOK: norwegian krone, norwegian kroner
    DKK: danish krone, danish kroner
    kr: krona, kronor, krone, kroner
    FIM: markka, finnish markka
    ESP: peseta
    NLG: guilder
    ITL: lire, italian lire
    TRY: lira, turkish lira
    BRL: reais, brazilian real, brazilian reais
    ZAR: rand
    PLN: zloty, złoty, zł
    CZK: koruna, kč
    HUF: forint
    ILS: shekel
    THB: baht
    IDR: rupiah
    MYR: ringgit
    VND: dong
    NGN: naira
    UAH: hryvnia
    dirham: dirham
    riyal: riyal
    dinar: dinar
    BTC: bitcoin
""")
HUNDREDTHS = _table("""
    $: cent, cents, ¢, us cents
    EUR: euro cent, euro cents, eurocents
    GBP: pence, penny
    INR: paise
""")
# Where these are used, 1.200 is a fraction and not twelve hundred.
WITH_A_DECIMAL_POINT = frozenset({DOLLAR, "USD", "GBP", "CAD", "AUD", "NZD", "KWD", "BTC"})
