import itertools
import re
from collections import defaultdict

import numpy as np
import pytest

from textsr import InputError
from textsr.recognition.decoding import Decoder, Piece
from textsr.text.alphabet import LATIN, UNREADABLE
from textsr.text.language import load_language
from textsr.text.lexicon import Lexicon
from textsr.text.pattern import Pattern


def decoder(alphabet=LATIN, language="en"):
    return Decoder(alphabet, load_language(language))


def read(probabilities, alphabet=LATIN, language="en"):
    return " ".join(piece.text for piece in decoder(alphabet, language).words(probabilities))


def unsure_of(written, meant, chance=0.01, likeliest=0.8):
    """Probabilities that say `written`, with a faint chance of `meant` where that differs. A ~ is a blank."""
    steps = np.eye(len(LATIN) + 1)
    rows = [[steps[0 if mark == "~" else LATIN.index(mark) + 1] for mark in text] for text in (written, meant)]
    rest = (1 - likeliest - chance) * steps[LATIN.index("7") + 1]
    mixed = likeliest * np.array(rows[0]) + chance * np.array(rows[1]) + rest
    mixed = np.where([[a == b] for a, b in zip(written, meant, strict=True)], rows[0], mixed)
    return np.insert(mixed, range(len(mixed)), steps[0], 0)


def close_call(written, meant):
    return unsure_of(written, meant, 0.4, 0.6)


@pytest.mark.parametrize(
    ("chance", "language", "text"), [(0.4, "none", "cqt"), (0.4, "en", "cat"), (0.03, "en", "cqt")]
)
def test_english_settles_close_calls_only(chance, language, text):
    probabilities = np.array([[0, 1, 0, 0, 0], [0, 0, chance, 1 - chance, 0], [0, 0, 0, 0, 1]])
    assert read(probabilities, "caqt", language) == text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("HAADWARE", "HARDWARE"),
        ("Bardware", "Hardware"),
        ("(hardwaie),", "(hardware),"),
        ("~ardware", "hardware"),
        ("HARDWAR~!", "HARDWARE!"),
        ("Hardwqare", "Hardw~are"),
        ("Chi1dren's", "Children's"),
    ],
)
def test_a_word_too_faint_for_the_beam_is_found_and_keeps_case_and_punctuation(written, meant):
    probabilities = unsure_of(written, meant)
    assert read(probabilities, language="none") == written.replace("~", "")
    assert read(probabilities) == meant.replace("~", "")


def test_a_dictionary_word_that_the_crop_does_not_show_is_not_chosen():
    assert read(unsure_of("HAADWARE", "HARDWARE", chance=0)) == "HAADWARE"


@pytest.mark.parametrize("seed", range(20))
def test_english_never_changes_a_clear_reading_or_lowers_its_confidence(seed):
    rng = np.random.default_rng(seed)
    meant = rng.choice(["hardware", "station", "restaurant", "information"])
    written = meant[: (place := rng.integers(len(meant)))] + "q" + meant[place + 1 :]
    chance = rng.uniform(0, 0.099)
    probabilities = (1 - chance) * unsure_of(written, written) + chance * unsure_of(meant, meant)
    assert decoder().words(probabilities)[0][:2] == (written, pytest.approx(1 - chance))


@pytest.mark.parametrize(
    ("written", "meant"),
    [("5ALE5", "SALES"), ("B00K", "BOOK"), ("100K", "lOOK"), ("x~76", "x 76"), ("12 50", "12~50"), ("XQ ZT", "XQ~ZT")],
)
def test_english_spares_numbers_and_codes(written, meant):
    assert read(close_call(written, meant)) == written.replace("~", "")


@pytest.mark.parametrize(("written", "meant"), [("0. 00", "0.~00"), ("3 ,45", "3~,45"), ("docs. org", "docs.~org")])
def test_a_doubtful_space_does_not_break_a_number_or_an_address(written, meant):
    assert read(close_call(written, meant), language="none") == meant.replace("~", "")


@pytest.mark.parametrize(("written", "meant"), [("3.45", "3~45"), ("-5", "~5"), ("1,200", "1.200")])
def test_doubt_about_a_point_or_a_sign_is_doubt_about_the_number(written, meant):
    assert decoder().words(close_call(written, meant))[0][:2] == (written, pytest.approx(0.6))


def test_doubt_about_case_is_not_doubt_about_the_word():
    assert decoder("oO").words(np.array([[0, 0.55, 0.45]]))[0][:2] == ("o", pytest.approx(1))


@pytest.mark.parametrize(
    ("written", "meant", "chance", "text"),
    [
        ("HALF~MARATHON", "HALF MARATHON", 0.1, "HALF MARATHON"),
        ("HALF~MARATHON", "HALF MARATHON", 0.01, "HALFMARATHON"),
        ("XQZ~MARATHON", "XQZ MARATHON", 0.1, "XQZMARATHON"),
        ("CAR~PET", "CAR PET", 0.1, "CARPET"),
        ("HAADWARE STORE", "HARDWARE STORE", 0.01, "HARDWARE STORE"),
        *((text, text, 0, text) for text in ("CAR PET", "St Louis", "any one", "Los Angeles", "Dr Pepper", "A WAY")),
        ("CALI FORN IA", "CALI FORN IA", 0, "CALIFORNIA"),
        ("T O W E R", "T O W E R", 0, "TOWER"),
    ],
)
def test_english_in_a_crop_of_several_words(written, meant, chance, text):
    assert read(unsure_of(written, meant, chance)) == text


@pytest.mark.parametrize(
    ("written", "language", "text"),
    [
        ("of?the", "en", "of the"),
        ("of?the", "none", "ofthe"),
        ("ver!sion", "en", "version"),
        ("ver sion", "en", "ver sion"),
        ("ofthe", "en", "ofthe"),
        (" ", "en", ""),
    ],
)
def test_english_settles_doubtful_spaces_only(written, language, text):
    alphabet = " .67cdefghinorstvx"
    steps = np.eye(len(alphabet) + 1)
    doubts = {"?": 0.9 * steps[0] + 0.1 * steps[1], "!": 0.4 * steps[0] + 0.6 * steps[1]}
    line = np.array([doubts[mark] if mark in doubts else steps[alphabet.index(mark) + 1] for mark in written])
    assert read(line, alphabet, language) == text


def test_a_line_is_decoded_word_by_word_with_places():
    pieces = decoder(" ab", "none").words(np.eye(4)[[1, 0, 2, 2, 0, 1, 1, 0, 3, 0, 2, 1]])
    assert [(*piece[:2], 12 * piece.start, 12 * piece.stop) for piece in pieces] == [
        ("a", 1, 2.5, 3.5),
        ("ba", 1, 8.5, 10.5),
    ]


def test_a_language_settles_doubtful_accents_and_keeps_clear_ones():
    assert read(close_call("fenetre", "fenêtre"), language="fr") == "fenêtre"
    assert read(close_call("statïon", "station")) == "station"
    assert read(unsure_of("côté", "cote", 0.05, 0.95)) == "côté"


def test_a_users_own_list_is_a_language(tmp_path):
    (tmp_path / "drugs.txt").write_bytes(b"\xef\xbb\xbfZolpidex\r\n")
    assert read(close_call("Zolpldex", "Zolpidex"), language=tmp_path / "drugs.txt") == "Zolpidex"
    with pytest.raises(InputError, match="no language 'klingon'"):
        load_language("klingon")


def test_another_script_is_marked_whole():
    text = f"BX{UNREADABLE}O 24"
    assert read(unsure_of(text, text)) == f"{UNREADABLE} 24"


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("pattern", ["a+b", "[bc]{3}", "(ab|ca)c?"])
def test_a_pattern_finds_what_summing_every_path_does(seed, pattern):
    probabilities, exact = np.random.default_rng(seed).dirichlet([0.7] * 4, 5), defaultdict(float)
    for path in itertools.product(range(4), repeat=5):
        exact["".join(" abc"[c] for c, _ in itertools.groupby(path) if c)] += probabilities[range(5), path].prod()
    text, *_ = decoder("abc", "none").match([Piece("", 1, steps=probabilities)], Pattern(pattern))
    assert text == max((text for text in exact if re.fullmatch(pattern, text)), key=exact.get)


def match(written, meant, constraint):
    return decoder().match(decoder().words(unsure_of(written, meant)), constraint)[:2]


@pytest.mark.parametrize(
    ("written", "meant", "pattern", "text"),
    [
        ("AB-123 cd", "AB-123 cd", "[A-Z0-9]{5,8}", "AB123CD"),
        ("AB-123", "AB-123", r"^[A-Z]+-\d+$", "AB-123"),
        ("1O5", "105", r"\d0\d", "105"),
        ("3.45", "3.45", r"\d+", ""),
        ("-5", "-5", r"\d+", ""),
        ("12 kg", "12 kg", re.compile(r"\d+ KG", re.I | re.A), "12 kg"),
    ],
)
def test_a_pattern_passes_over_separators_but_not_a_point_or_a_sign(written, meant, pattern, text):
    assert match(written, meant, Pattern(pattern))[0] == text


@pytest.mark.parametrize("pattern", ["[A-", "", b"a", "a{99999999}"])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="pattern"):
        Pattern(pattern)


def test_a_lexicon_goes_by_the_probabilities_and_not_by_edit_distance():
    assert match("rivet", "rover", Lexicon(["rivets", "Rover"]))[0] == "Rover"
    assert match("AB123", "AB123", Lexicon(["AB128"])) == ("", 0)
    assert match("1.50", "1.50", Lexicon(["150"])) == ("", 0)
    assert match("ST LOUIS,", "ST LOUIS,", Lexicon(["St. Louis"])) == ("St. Louis", pytest.approx(1))


@pytest.mark.parametrize("seed", range(10))
def test_the_quick_search_loses_no_match_that_would_be_given(seed):
    steps = np.random.default_rng(seed).dirichlet([0.08] * 4, 6)
    full, quick = (
        decoder("abc", "none").match([Piece("", 1, steps=steps)], Pattern("a?[bc]+a?"), least) for least in (0, 0.25)
    )
    assert quick.chance == pytest.approx(full.chance, abs=0.02)
    assert quick.text == full.text or full.chance < 0.25


@pytest.mark.parametrize(("written", "read"), [("xq zv", "xq zv"), ("xq) ;", "xq);")])
def test_a_spotted_gap_settles_a_doubtful_space_between_letters_only(written, read):
    steps, space = np.zeros((len(written), len(decoder().alphabet) + 1)), written.index(" ")
    steps[range(len(written)), [decoder().alphabet.index(character) + 1 for character in written]] = 1
    steps[space] *= 0.4
    steps[space, 0] = 0.6
    alone, helped = (decoder().words(steps, gaps) for gaps in ([], [(space + 0.5) / len(written)]))
    assert [" ".join(piece.text for piece in pieces) for pieces in (alone, helped)] == [written.replace(" ", ""), read]


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_pages_other_amounts_settle_only_a_doubtful_decimal_mark(mark, other):
    sure = [f"1{mark}50", f"$2{mark}75", f"9{mark}10", f"4{other}20", f"1{other}250", f"12{other}03{other}24"]
    rows = [unsure_of(text, text) for text in sure] + [close_call(f"3{other}40", f"3{mark}40")]
    pieces = [piece for row in rows for piece in decoder().words(row)]
    assert [piece.text for piece in decoder().in_agreement(pieces)] == [*sure, f"3{mark}40"]
    assert decoder().in_agreement(pieces[-1:])[0].text == f"3{other}40"
