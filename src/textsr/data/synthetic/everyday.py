"""Strings with no language in them: amounts, dates, codes, addresses, formulas and source code."""

import random
import re
import string
from collections.abc import Callable

# In a form, 9 is a digit, A a capital, a a small letter, X either a digit or a capital, h a hexadecimal digit,
# N a number, M an amount, w a word, W one in capitals and R a repeated character. A backslash escapes the next.
_FORMS = {
    "amount": (
        *["M"] * 12, "$M", "$M", "$M", "£M", "€M", "M€", "M €", "-M", "-M", "−M", "M-", "+M", "(M)", "-$M", "$-M",
        "\\R\\MM", "\\R\\M M", "M A", "MA", "@M", "*M", "¥N", "£N", "€N", "$N", "N¢", "$ M", "M%", ".99", "$.99", "M*",
    ),
    "number": (
        "N", "N", "9", "9", "99", "-N", "-9", "+N", "–N", "N.9", "0.999", "N,999", "9,999,999", "N.999,99", "N 999",
        "N%", "N.9%", "N°C", "-N°", "N°F", "±N", "±9.9", "NxN", "N×N", "9 x M", "9X", "Nm²", "Ncm³", "Nµm", "9½", "9¼",
        "9¾", "Nkg", "Nml", "N mm", "9.99kg", "#N", "(#N)", "§N", "9.9.9", "v9.99", "9)", "9.", "(9)", "[N]", "9/9",
        "91st", "92nd", "93rd", "9th", "99th", "1st", "2nd", "3rd", "©2099", "w®", "w™", "<N", ">N", "~N", "N-N",
    ),
    "date": (
        "99/99/2099", "99/99/99", "9/9/99", "99.99.2099", "2099-99-99", "99-99-99", "99:99", "99:99:99", "9:99 P\\M",
        "9:99p\\m", "99/99", "99-AAA-99", "(999) 999-9999", "+99 999 99 999", "999-9999", "9999 9999 9999",
    ),
    "code": (
        "XXX", "XXXX", "XXXXX", "XXXXXX", "XXXXXXXX", "XXXXXXXXXX", "AA999999", "A9A 9A9", "XXX-XXXX", "AA-9999/A",
        "999999", "99999999", "9999999999999", "hhhhhhhh", "#hhhhhh", "hh:hh:hh", "999.99.9.99", "aA9aAa9", "AA99 XXXX",
        "RR", "9R", "R9", "RRR", "XRX", "****9999", "\\X\\X\\X\\X9999", "A", "A", "a", "A.", "A9", "A.A.",
    ),
    "address": (
        "\\http://w.org/w", "\\https://\\w\\w\\w.w.com", "\\w\\w\\w.w.co.uk/w?w=N", "w.w@w.com", "w_w@w.net",
        "/w/w/w.aa", "/w/w9.9/w-w", "A:\\\\w\\\\w.aaa", "~/w/.w", "w_w_N.aaa", "W_W", "W_W_W", "w-w.aaa", "@w", "#w",
        "../w", "A<AAAW<<W<<<<", "99999999<9AAA9999999A9", "W<<<<<<<<<<", "<<<<<<<99", "w&w=N",
    ),
    "formula": (
        "w = w(N);", "if (w[9] != w) {", "}", "{", "w.w(\"w\", N)", "w * N;", "w += 9", "w->w", "N + N = a", "N - 9",
        "w && !w", "w <= N:", "{'w': N}", "<w>", "</w>", "w | w", "// w", "a^9", "N ÷ 9", "`w`", "w == N", "w / 9",
        "w & w", "w : N", ": XXXXX", "w - w", "w — w", "• w", "☐ w", "☐ W", "☑ w", "« w »", "“w”", "w’s", "¿w?", "¡w!",
        "* w", "w();",
    ),
}  # fmt: skip
_ODDS = {"amount": 30, "number": 22, "date": 9, "code": 20, "address": 8, "formula": 11}
_CONFUSABLE = "0O1I8B5S2Z"
_SYMBOL = re.compile(r"\\.|.")


def everyday(rng: random.Random, word: Callable[[], str], kind: str | None = None) -> str:
    """A string of this kind, or of any. `word` gives the words in it."""
    kind = kind or rng.choices(list(_ODDS), list(_ODDS.values()))[0]
    return fill(rng.choice(_FORMS[kind]), rng, word)


def fill(form: str, rng: random.Random, word: Callable[[], str] = str) -> str:
    makers: dict[str, Callable[[], str]] = {
        "9": lambda: rng.choice(string.digits),
        "A": lambda: rng.choice(string.ascii_uppercase),
        "a": lambda: rng.choice(string.ascii_lowercase),
        "X": lambda: rng.choice(string.ascii_uppercase + string.digits + _CONFUSABLE),
        "h": lambda: rng.choice("0123456789abcdef"),
        "N": lambda: str(int(10 ** rng.uniform(0, 3))),
        "M": lambda: _amount(rng),
        "w": word,
        "W": lambda: word().upper(),
        "R": lambda: rng.choice(string.ascii_uppercase + 3 * string.digits + "000000111") * rng.randint(2, 6),
    }
    return _SYMBOL.sub(lambda symbol: makers[symbol[0]]() if symbol[0] in makers else symbol[0][-1], form)


def _amount(rng: random.Random) -> str:
    value = rng.choice((0, *[10 ** rng.uniform(-1, 2.6)] * 12, 10 ** rng.uniform(3, 5.5)))
    text = f"{round(value, rng.choice((0, 1, 2, 2, 2))):,.2f}"
    return text.translate(str.maketrans(",.", ".,")) if rng.random() < 0.2 else text
