"""What several stages look for in a text that has not been cut into tokens.

`re` skips ahead only to a literal or a set. So a pattern for a whole text starts with one, then looks behind.
"""

import re

from prover.reading.notation.spellings import KINDS

# The opening of a term.
PROBABILITY = re.compile(
    r"[PpE](?<![a-zA-Z].)(?:(?<=P)r)?\}?(?:_\w{1,40}|_\{[^{}]{0,200}\})?(?:\\left|\\[bB]igg?l?)?[(\[]"
)
BLANK_LINE = r"\n[^\S\n]*\n"
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
INDEPENDENCE_SIGNS = "|".join(
    re.escape(sign) + "(?![a-zA-Z])" * sign[-1].isalpha()
    for sign, kind in KINDS.items()
    if kind == "INDEPENDENT"
)
INDEPENDENT = f"(?:{INDEPENDENCE_SIGNS})"
ACCENTED = r"\\(?:bar|overline|(?:wide)?tilde)(?: ?\{\\?\w+\}| ?\\[a-z]+| \w)"  # a letter
ROMAN = r"\([IV]+\)"  # the label of a term
