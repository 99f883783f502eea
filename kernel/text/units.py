"""The vocabulary of values: units, number words and months, each under all of its spellings."""

from decimal import Decimal


def _by_spelling(table: str) -> dict[str, str]:
    """Each group's first word is the name of all the words in it."""
    return {word: group.split()[0] for group in table.split("|") for word in group.split()}


#: Units of measure. Any other noun after a number is what it counts.
MEASURES = _by_spelling("""
    nanosecond nanoseconds ns | microsecond microseconds µs μs | millisecond milliseconds ms msec millis 毫秒 ミリ秒 |
    second seconds s sec secs 秒 秒钟 秒間 초 | minute minutes min mins 分钟 分鐘 分間 分 분 |
    hour hours h hr hrs 小时 小時 个小时 時間 시간 | day days d 天 日 日間 일 | week weeks wk wks 周 週 週間 星期 주 |
    month months mo 个月 個月 ヶ月 か月 개월 | year years yr yrs 年 年間 년 |
    byte bytes 字节 | kb kib kilobyte kilobytes | mb mib megabyte megabytes 兆 | gb gib gigabyte gigabytes |
    tb tib terabyte terabytes | bit bits | kbps | mbps | gbps | hz hertz | khz | mhz | ghz | rps qps | rpm | fps |
    px pixel pixels 像素 | dpi ppi | pt | mm millimetre millimetres millimeter millimeters 毫米 |
    cm centimetre centimetres centimeter centimeters 厘米 | m metre metres meter meters 米 |
    km kilometre kilometres kilometer kilometers 公里 千米 | inch inches | foot feet ft | mile miles | mph |
    mg milligram milligrams 毫克 | g gram grams 克 | kg kilo kilos kilogram kilograms 公斤 千克 |
    lb lbs | oz ounce ounces | ml millilitre millilitres milliliter milliliters 毫升 | l litre litres liter liters 升 |
    degree degrees ° °c ℃ celsius 度 | °f ℉ fahrenheit | volt volts | watt watts | kw | kwh | psi |
    % percent pct ％ パーセント 퍼센트 | times x × 倍 |
    usd $ dollar dollars 美元 ドル 달러 | eur € euro euros 欧元 | gbp £ pound pounds 英镑 | chf |
    ¥ yen jpy yuan cny rmb 元 块 円 | krw ₩ 원 | inr ₹ rupee rupees | cent cents
""")
COUNTERS = "个個条條次台行人名位件张張页頁份项項层层岁歲回本枚号號개명번회건대"

#: Nouns whose number names a thing instead of counting one: "port 5432 serves staging".
NUMBERED_THINGS = frozenset(
    "port version release build room floor gate ticket issue form step rule code extension id number".split()  # noqa: SIM905
)
#: Words that often follow a number without being its unit.
NOT_UNITS = frozenset(
    """
    today tomorrow yesterday instead first next last per via since unless within without every anymore
    still already always never right rather plus minus onto upon across along like otherwise though else
    """.split()  # noqa: SIM905
)

MONTHS = (
    {
        spelling: number
        for number, name in enumerate(
            "january february march april may june july august september october november december".split(),  # noqa: SIM905
            start=1,
        )
        for spelling in (name, name[:3])
    }
    | {"sept": 9}
)

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), start=2)
}
CJK_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
SCALES = {
    **{"十": 10, "百": 100, "hundred": 100, "千": 10**3, "천": 10**3, "thousand": 10**3, "k": 10**3},
    **{"万": 10**4, "萬": 10**4, "만": 10**4, "million": 10**6, "亿": 10**8, "億": 10**8, "billion": 10**9},
}


def spelled_number(parts: list[str]) -> Decimal:
    """Add up ["two", "hundred", "five"], or the characters of 二百零五."""
    total = group = digit = 0
    for part in parts:
        scale = SCALES.get(part)
        if scale is None:
            digit = digit * 10 + CJK_DIGITS[part] if part in CJK_DIGITS else digit + NUMBER_WORDS[part]
        elif scale >= 10**4 or part == "thousand":
            total, group, digit = total + ((group + digit) or 1) * scale, 0, 0
        else:
            group, digit = group + (digit or 1) * scale, 0
    return Decimal(total + group + digit)
