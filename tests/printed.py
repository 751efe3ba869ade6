"""Comparing what an example prints with what the manual shows."""

import doctest
import re

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
DECIMAL = r"(-?\d+\.\d*(?:e[-+]\d+)?)"


class Checker(doctest.OutputChecker):
    """A decimal may be off by one in its last place, since processors round differently."""

    def check_output(self, want, got, optionflags=FLAGS):
        if super().check_output(want, got, optionflags):
            return True
        parts = [re.split(DECIMAL, " ".join(part.split())) for part in want.split("...")]
        texts = (
            r"\s*(-?[\d.]+(?:e[-+]\d+)?)\s*".join(re.escape(t.strip()) for t in part[::2])
            for part in parts
        )
        found = re.fullmatch(".*?".join(texts), " ".join(got.split()))
        shown = [number for part in parts for number in part[1::2]]
        return bool(found) and all(map(_is_close, shown, found.groups()))


def _is_close(shown, printed):
    def last_place(number):
        digits, _, exponent = number.rstrip(".").partition("e")
        return 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))

    unit = min(last_place(shown), last_place(printed))
    return abs(float(shown) - float(printed.rstrip("."))) < 1.01 * unit < 1


def run_examples(text, name, names=None):
    test = doctest.DocTestParser().get_doctest(text, dict(names or {}), name, None, 0)
    return doctest.DocTestRunner(Checker(), optionflags=FLAGS).run(test)
