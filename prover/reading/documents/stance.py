"""What the words around a formula say of it. They choose its role, and never change what it says."""

import re

from prover.reading.documents.patterns import BLANK_LINE, INDEPENDENT

# Patterns are compiled on first use: most texts need few of them.
_REACH = 400  # characters
_MARKUP = (
    r"[\\$&{}*`\u200b]"
    r"(?:(?<!\\)|(?<=\\)(?:(?:begin|end|label)\{[^{}]*\}|text[a-z]*|emph|mbox|q?quad|[][(),;! \\]))"
)
_SENTENCE_END = rf"\.\s|{BLANK_LINE}"
# A sentence may go on into a display, past a blank line.
_LEAD_STARTS = (
    rf"[.!?](?<!i\.e.)\s|\n(?<=[^\w:]\n)[^\S\n]*\n|{BLANK_LINE}(?!\$\$|\\\[|\\begin)|\)\s*\n"
    r"|(?:\n(?<=\d\n)|\$\$\s|\\end\{\w+\*?\}\s)\s*(?=[A-Z][a-z]+(?: |$))"
)
RULE = r"(?i)\b(?:rules?|r[èe]gles?)[ ~]?[123]|\bR[123]\b|规则"

IMPLIES = r"(?:<?=>|[⇒⟹⇔⟺]|\\(?:implies|iff|(?:Long(?:left)?r|Leftr|R)ightarrow)\b)"

_WRITE = r"(?:\w+ly |just )?(?:write|say|claim|conclude|assume|think|infer|have|use|set|get|guess|believe)\w*"
_DENIED = (
    r"(?i)(?:\b(?:(?:not|n't|never) (?:\w+ly |always |in general )?(?:be )?"
    r"(?:true|the case|hold|follow|imply|mean|give)"
    rf"|(?:cannot|can't|(?:can|may|must|do|does|should) ?(?:not|n't)) "
    rf"(?:(?:go on|want|wish|need) to |then |now )?{_WRITE}"
    rf"|(?:wrong|incorrect|false|mistake|error|tempt\w+) (?:is )?(?:to {_WRITE}|that)"
    rf"|(?:might|may|would) (?:na[iï]vely|wrongly|mistakenly|be tempted to) {_WRITE}"
    r"|tempting \w+ (?:is|would be)|might (?:think|expect|guess|hope)|if [^,]*\bwere\b[^,]*,(?: then)?"
    r"|without\b[^,]*,? we would \w+|or disprove)(?: us)?(?: that)?"
    r"|(?:cannot|can't) (?:apply|use) [\w ]{1,20} to (?:get|obtain|write|conclude)"
    r"|\bif the following(?: \w+)? holds?"
    r"|(?<!only )(?<!and )\b(?:whether|if|unless|case (?:when|where)|suppose(?: that)?)"
    r"|^na[iï]vely(?:,? (?:we|one) \w+(?: \w+)?)?"
    r"|(?:^|\bcommon )(?:wrong|incorrect|false|mistake|error|misconception)(?: is| attempt| answer)?)[ :,]*$"
)
_IS_WRONG = (
    r"(?:(?:But t|However,? t|T)h(?:is|at) (?:is|was) (?:wrong|incorrect|false)"
    r"(?:[.:;!]|,? (?:because|since|as)\b)|No,? wait|Wait,? no|Scra(?:p|tch) that)"
)
_DENIED_AFTER = (
    rf"(?:\. )?{_IS_WRONG}|[?✗✘❌]|(?:[(\[]|<- ?|← ?)(?:wrong|false|incorrect)\b(?! [a-z]+ing)|[ ,(\[]*"
    r"(?:which |(?:but |yet )?this |but (?:that|it) )?"
    r"(?:(?:is|would be|but that['’]s) (?:\w+ly )?(?:false|wrong|incorrect"
    r"|(?i:not) (?:true|valid|correct|right))"
    r"|(?:does|need|would|may) ?(?i:not|n't) (?:\w+ly )?hold|no longer holds"
    r"|(?:holds )?only (?:if|when)\b|fails\b(?! to))"
)
_FLATLY_DENIED = (
    r"(?i)\b(?:is not (?:true|the case)|is false) that #|# (?:is (?:false|not true)|does not hold|fails)\b"
)
_ASKS = r"(?i)(?:\w+[.:)] |[\w ]+, )?(?:is|does|do|can|could|would)(?:n?'t)?\b"
_CONDITION = (
    r"\b(?:if|whenever|provided|as long as|si)\b(?! we\b)(?:(?!\. |then\b).){0,150}?"
    rf"(?:{INDEPENDENT}|\\ind|separat|independen|satisfies|blocks|admissible|path|confound"
    r"|no \w* ?bias|bias is)"
)
# The last kind of assumption is one that no graph can say.
_SUPPOSES = (
    rf"(?i){_CONDITION}.*(?:\bthen\b|:$)|{IMPLIES}.*\bpath\b.*:$"
    r"|(?<!like )(?<!than )\b(?:under|with|if|when|in an?)\b.{0,20}"
    r"\b(?:random(?:i[sz]|(?:ly)? assign)|rct\b)"
    r"|\b(?:under|assuming|with|if)\b.{0,40}"
    r"\b(?:monotonic|homogene|constant (?:\w+ )?effect|effects? \w+ constant)"
)
_OTHER_GRAPH = (
    r"(?i)(?:now,? |let us |let's )?(?:suppose|imagine|assume|pretend)\b.*"
    r"\b(?:were|had|instead|for (?:now|a moment)|randomi[sz]ed|randomly assigned)\b"
)
_THEN = r"(?i)(?:then|in (?:that|this) case)\b"
_QUOTES = r"(?i)\b(?:rule|theorem)\b.{0,50}\b(?:states?|says:|reads|is stated)(?!\w)|\bgeneral form\b"
_IN_GENERAL = (
    r"(?i)\b(?:general(?:ly)?|typically|usually|often|may|might|can|necessarily|always|if|when"
    r"|in (?:this|that) case|scenario)\b"
)
_CONTRASTS = (
    r"(?i)\b(?:na[iï]ve|ordinary|crude|unadjusted|contrast|compar|whereas|instead|similarly|likewise|wrong|incorrect"
    r"|biased|would (?:\w+ )?(?:get|give|be|yield|have|obtain|lead)"
    r"|alone|regress|from the (?:data|table)|data give|tempt)"
)
_RETRACTS = (
    r"(?i)\W*(?:but |however,? )?(?:false|no|not so|wrong|incorrect|(?:this|that|it|which)"
    r"(?: condition| claim)? (?:fails|is (?:false|wrong|violated|not (?:true|so|the case|met|satisfied))"
    r"|does(?: not|n't) hold))(?:[.,:;!]|$| (?:here|since|because|in)\b)"
)
_WEIGHS = r"(?i)\b(?:(?:(?:re)?weigh|multipl|divid)\w*(?: \w+){0,3} (?:by|with)|weights?(?: of)?)$"
_OPERATES = (
    r"(?i)(?:\b(?:of|from|times|plus|minus|over|twice|half|(?:divid|multipl)\w+ by|log|ln|exp|sqrt)"
    r"|[^\s:,;(][-+*/×·^_]|\d|\\\w+)$"
)
_MODEL = r"\b(?:(?:[Mm]odel|SCM|[Ww]orld) [\dAB]|(?:first|second|other) (?:model|SCM|world))\b"
_SEEKS = r"(?i)\b(?:want|wish|interest|goal|quer|comput|identif|estimat|find|target)"

# The ways of saying `=`: "[by rule 2] [then] reduces to [just] [the marginal]".
_FILLER = (
    r"(?:[ ,]*\b(?:then|thus|therefore|hence|now|also|just|further|again|in turn|of course|nothing but"
    r"|(?:simp|exact|precise|real|actual|clear|final|direct|immediate|obvious|equivalent)ly)\b"
    r"|[ ,]*(?:\([^()]*\)|\b(?-i:by|using|via|after)(?: (?!(?:is|not|this|it|that|which|we|result|effect"
    r"|factor|term|the \w+ is)\b)[\w'’~+-]+){1,8}?)){0,4}[ ,]*"
)
_IS = (
    rf"{_FILLER}\b(?:equals|becomes|(?:reduc|simplifi|collaps|evaluat)es(?: \w+ly)? to|boils down to"
    r"|amounts to|(?:expands|factori[sz]es) (?:to|as)|coincides with|turns into"
    rf"|is(?:{_FILLER}(?:(?:equal|equivalent|identical) to|the same(?: thing)? as|given by|identified \w\w))?"
    rf"|(?:is|(?:can|may){_FILLER}be) (?:(?:re)?written|replaced|simplified|reduced|expressed|expanded"
    rf"|computed|decomposed|estimated) (?:as|by|with|to|into))\b{_FILLER}"
    r"(?:the (?:[\w-]+ ){0,2}"
    r"(?:conditional|marginal|probability|distribution|formula|following|(?:mean|average)(?: \w+)?))?:?"
)
_EQUATES = (
    rf"(?i)(?:,? ?(?:which|that|this))?{_IS}"
    r"|[, (]+(?:i\.e\.|that is|in other words|or (?:simply|just|equivalently)),?"
)
_MAY = r"(?:\b(?:can|may|could|lets us|allows us to)(?: just as well| \w+ly| now| also)? )"
_EXCHANGES = {
    "replace|turn|convert|rewrite|exchange|swap|estimate": "with|by|into|to|as|for",
    "substitute": "for",
    "write|use": "in place of|instead of",
}
_AGREE = (
    rf"(?:are{_FILLER}(?:the same(?: thing)?|equal|identical|equivalent)|coincide)(?: here| in this \w+)?"
    r"(?:[.?]?$|,? (?:by|since|because|so) )"
)
_OBJECT = r"\b(?:of|on|nor|besides|(?:product|sum|ratio|difference) (?:of|between) .* and)$"
_ITS_VALUE = r"\b(?:value|formula|result|estimand|estimate|simplification|expansion|factori[sz]ation) of$"
_DIFFERS = r"is not (?:equal to|the same as)|does not equal|differs from"
_ANSWER = (
    r"(?i)(?:\b(?:answer|final \w+|estimand|^result)(?:" + _IS + r")?"
    r"|\b(?:effect|query|(?:post-)?intervention(?:al)? distribution)(?: (?:of|on) (?:the |an? )?\w+)*"
    rf"(?:{_IS}|(?= ?=)))[ :=]*$"
)
_OPENING = (
    r"(?:\W+|\w+[.)] )?"
    r"(?:(?:so|thus|hence|therefore|and|then|we \w+ that|\w+ly|\w+ing in),? )?(?:the |my |our )?"
)
_PRESENTS = r"(?i)\b(?:gives?|yields?|get|obtain)(?: us)? the (?:[\w-]+ ){0,2}formula:?$"
_NTH = r"(?:first|second|third|last|other|remaining|former|latter|inner|outer|left|right)"
_REFERS = (
    rf"(?i)\b(?:(?P<part>{_NTH} (?:factor|term)|(?:factor|term) \(?(?:[IV]+|\d)\)?)"
    r"|(?P<numerator>numerator)|(?P<denominator>denominator)"
    rf"|(?P<nth>the {_NTH}(?: one)?)"
    r"|(?P<side>expression|sum|right.hand side|RHS)|(?P<whole>this|it|that|which))"
    rf"(?:{_IS}| (?:gives|yields)(?: us)?:?)$"
    r"|\b(?:gives?|yields?|leaves?|leads to|results in|giving|yielding|leaving|get|obtain|arrive at|left with"
    r"|end up with|result is|we have|we find|hence|so|thus|therefore)"
    r"(?: us)?(?: with)?(?: just| simply)?[ :,]*$|(?<=\d) ?(?:[-=]+>|[→⇒]|\\(?:to|[Rr]ightarrow))$"
)
_TAG = r"\(\w{1,4}\)"
_LABELS = rf"(?i)\b({_NTH} (?:factor|term)|numerator|denominator):$"
_RESTATES = (
    r"(?i)(?:\b(?:(?:re)?write|express) (?:this|it) as|\bturns? (?:this|it|that) into|\band finally"
    r"|^i\.e\.|(?:^|[,.] )(?:so |or )?equivalently(?:, [\w -]+)?)[,:]?$"
)
# The formula is the subject of the rest, or one of a list.
_GOES_ON = r"(?!(?:by|from|using|where|as|since|because|which|so|for the|and (?![PpE(]r?\(|\\|sum))\b)[a-z]"


def _words(text: str) -> str:
    return " ".join(re.sub(_MARKUP, " ", text).split())


def lead(text: str, start: int) -> str:
    """The sentence, as far as `start`."""
    before = re.sub(
        r"(?=[\s$\\])(?:\s|\$|\\[\[(]|\\begin\{\w+\*?\})++$", "", text[max(0, start - _REACH) : start]
    )
    return _words(re.split(_LEAD_STARTS, before + " " * before.endswith("."))[-1])


def trail(text: str, end: int) -> str:
    """The rest of the sentence, and the next if it does nothing but call this one wrong."""
    return re.split(rf"(?<=[.!?]) (?!{_IS_WRONG})", _words(text[end : end + _REACH]))[0]


def denies(before: str, after: str) -> bool:
    """Or supposes, or asks."""
    return bool(re.search(_DENIED, before) or re.match(_DENIED_AFTER, after)) or asks(before, after)


def asks(before: str, after: str) -> bool:
    return after[-1:] == "?" and bool(re.match(_ASKS, before))


def contradicts(before: str, after: str) -> bool:
    """Whether it says outright that the equation is false, which is to say `≠`."""
    return bool(re.search(_FLATLY_DENIED, f"{before[-30:]} # {after[:30]}"))


def quotes(before: str) -> bool:
    return bool(re.search(_QUOTES, before))


def condition(text: str, start: int, end: int) -> str:
    """The sentence, if it makes the equation from `start` to `end` depend on what the graph is like."""
    before, after = lead(text, start), trail(text, end)
    if re.match(rf"[ ,(]*(?:holds )?{_CONDITION}", after):
        return re.split(_SENTENCE_END, text[end : end + _REACH].lstrip())[0]
    defines = "do" not in text[start:end] and re.search(rf"(?:{INDEPENDENT}|\\ind).*{IMPLIES}$", before)
    *_, earlier, own = "", *re.split(_SENTENCE_END, text[max(0, start - _REACH) : start].rstrip("$\n "))
    if defines or re.search(_SUPPOSES, before):
        return own
    return earlier if re.match(_THEN, before) and re.match(_OTHER_GRAPH, _words(earlier)) else ""


def supposes(before: str) -> bool:
    """Whether they are an "if ..., then", and do more than say what the writer does."""
    return bool(
        re.search(
            r"(?i)\b(?:if|whenever|provided)\b(?! (?:we|you|one|i)\b).*(?:,|\bthen)(?: \S+){0,3}$", before
        )
    )


def stratifies(before: str) -> bool:
    """Whether the ATE that follows may be that of a stratum."""
    return bool(re.search(r"(?i)\b(?:within|in|at) (?:each|every|any|a) (?:strat|level|subgroup)", before))


def weighs(before: str) -> bool:
    """Whether a formula is named as a weight or a factor."""
    return bool(re.search(_WEIGHS, before))


def operates(before: str) -> bool:
    """Whether the numbers that follow may be only the end of a calculation, as in "half of 0.4 + 0.1"."""
    return bool(re.search(_OPERATES, before[-40:]))


def is_general(before: str, after: str) -> bool:
    """Whether a `≠` is said of graphs at large."""
    sentence = f"{before} {after[:40]}"
    return bool(re.search(_IN_GENERAL, sentence)) and not is_of_this_graph(sentence)


def is_of_this_graph(sentence: str) -> bool:
    return bool(re.search(r"\b(?:this|our) (?:graph|DAG)", sentence))


def concludes(before: str, after: str) -> bool:
    """Whether a formula is given as the answer, not as the subject of what follows."""
    before = re.sub(r"\b(estimand|answer) (?:that )?(?:I|we) [\w ]{1,50}(?=(?: is:?|:)$)", r"\1", before)
    return bool(re.search(_ANSWER, before[-120:])) and not (
        re.match(_GOES_ON, after) or contrasts(before[-40:], "")
    )


def offers(before: str) -> bool:
    """Whether a number is given as an answer."""
    return concludes(before, "") or bool(re.search(r"(?i)\b(?:result|effect)(?: is|:)$", before))


def announces(before: str, row: str) -> bool:
    """Whether no words in front of such a number, or on the rest of its row, make it another question's."""
    said = rf"(?:final (?:answer|result)|(?:average )?(?:causal|treatment) effect|\S+?)(?:{_IS})?[ :=]*"
    goes_on = re.match(r",? ?\(?(?!(?:and|so|as|by|which|qed)\b)[a-z]", _words(row))
    return bool(re.fullmatch(f"(?i){_OPENING}{said}", before)) and not goes_on


def conjuncts(condition: str) -> int:
    """How many things it asks for, besides those that are always assumed."""
    return 1 + len(re.findall(" and (?!positivity|consistency|overlap)", condition.partition("then")[0]))


def infers(before: str) -> bool:
    return bool(re.search(r"^\W*(?:So|Thus|Hence|Therefore|Plugging|Finally)\b|\bwe (?:get|obtain)$", before))


def captions(before: str, after: str) -> bool:
    """Whether a term is what the table behind it holds."""
    follows = re.match(r"(?:(?:is|are|given|by|as follows|below) ?)*(?:[:|]|$|[lcr|]+ )", after)
    return bool(follows or re.search(r"(?i)\btable (?:\w+ )?(?:gives|has|shows|lists|of)$", before))


def factorizes(before: str) -> bool:
    """Whether a formula is given as the joint law."""
    law = r"(?i)\b(?:joint\b.{0,60}|observ\w+ (?:law|distribution) )"
    return bool(re.search(rf"{law}\b(?:factori[sz]\w+|factors)(?: as| into)?:?$", before))


def opens(before: str) -> bool:
    """Whether what follows is the subject of its sentence."""
    return bool(re.fullmatch(f"(?i){_OPENING}", f"{before} ".lstrip()))


def presents(before: str) -> bool:
    """Whether nothing stands before a formula but words that hand it over."""
    return not before or bool(re.search(_PRESENTS, before[-80:]) and not contrasts(before, ""))


def refers(before: str, after: str) -> str | None:
    """Whether a formula is given as what some group of _REFERS has come to, or as a "result"."""
    if re.search(r"\b(?:can|may) use$", before) and re.match(rf"for the {_NTH} (?:factor|term)", after):
        return "part"
    words = re.sub(_RESTATES, " this is", re.sub(_LABELS, r"\1 is", before[-120:]))
    words = re.sub(rf"(?<!\S){_TAG}(?= is\b| becomes\b| equals\b)", "the other", words)  # as on a brace
    found = None if re.match(_GOES_ON, after) else re.search(_REFERS, words)
    return found and (found.lastgroup or "result")


def contrasts(before: str, after: str) -> bool:
    """Whether a formula is set beside the derivation, as what some other way would give."""
    return bool(re.search(_CONTRASTS, f"{before[-80:].rpartition(')')[2]} {after[:25]}"))


def repeats(before: str) -> tuple[str, str] | None:
    """The X and the 0 of "likewise for X=0"."""
    found = re.search(
        r"(?i)\b(?:same|likewise|similarly),? for (\w+) ?= ?(\d)\b(?: gives| we get)?[,:]?$", before
    )
    return found and (found[1], found[2])


def retracts(following: str) -> bool:
    """Whether a sentence says that the one before it is false."""
    return bool(re.match(_RETRACTS, _words(following[:80])))


def seeks(before: str) -> bool:
    return bool(re.search(_SEEKS, before))


def equates(text: str, left: int, start: int, end: int, right: int) -> bool:
    """Whether `text[start:end]`, between the formulas from `left` and up to `right`, stands for a sign."""
    before, between, after = lead(text, left), _words(text[start:end]), trail(text, right)
    for verbs, joints in _EXCHANGES.items():
        if re.fullmatch(joints, between):
            # "Adjustment replaces P(z | x) by P(z)" only compares two formulas.
            stems = re.sub(r"e\b", "", verbs)
            acts = "do" in text[left:right] and re.search(r"(?:^\w+ing|\b[Ww]e \w+)$", before)
            if verb := re.search(rf"(?i)({_MAY})?\b(?:{stems})(?:es?|s|ing)?$", before):
                return bool(verb[1] or acts or re.search(RULE, f"{before} {after[:30]}"))
    if re.search(rf"[\n.][^\w\n]*{_TAG}", text[start:end]):
        return False  # "(ii) is B" has a subject of its own
    if re.search(_OBJECT, before[-60:]) and (
        contrasts(before, "") or not re.search(_ITS_VALUE, before[-30:])
    ):
        return False  # "the weight on A is B"
    if between == "and":
        return bool(re.match(_AGREE, after)) or before.endswith("no difference between")
    if re.match(r",? ?(?:this|it)\b", between) and re.search(r"(?i)\b(?:since|because|as|using)\b", before):
        return False  # "since A = B, this becomes C"
    if re.match(r"\w+ed\b", after):
        return False  # "P(x) is P(x | z) averaged over z"
    return bool(re.fullmatch(_EQUATES, between)) or differs(between)


def is_sign(words: str) -> bool:
    return bool(re.fullmatch(_EQUATES, _words(words)))


def differs(between: str) -> bool:
    return bool(re.fullmatch(_DIFFERS, _words(between)))


def named(text: str, start: int) -> str:
    """The Q of "Let Q denote" in front of a formula."""
    found = re.search(r"\b[Ll]et (\S{1,40}) (?:denote|be)\W*$", text[max(0, start - 80) : start])
    return found[1] if found else ""


def defines(before: str) -> bool:
    """Whether the name that ends `before` is given a meaning, whatever it had."""
    return bool(re.search(r"(?i)\b(?:let|(?:re)?define) [^\s(]+(?:\([^()]*\))?$", before))


def is_of_an_arm(before: str) -> bool:
    """As a weight is, which has one formula for the treated and another for the controls."""
    return bool(
        re.search(
            r"(?i)\bfor (?:the |each |an? )?(?:(?:un)?treated|controls?)\b(?!.*A[TC][ETUC])", before[-80:]
        )
    )


def names_a_model(before: str) -> bool:
    """As a proof by two models does, each with numbers of its own."""
    return bool(re.search(_MODEL, before))


def is_naive(before: str) -> bool:
    return bool(re.search(r"(?i)\b(?:na[iï]ve|crude|unadjusted|biased)", before[-60:]))


def subject(text: str, start: int, end: int) -> list[str]:
    """The words in front of "is" or "equals", where the formula from `start` to `end` follows that."""
    found = re.search(rf"(?<=\S)(?= ){_IS}$", before := lead(text, start)[-120:])
    if not found or re.match(_GOES_ON, trail(text, end)):
        return []
    return before[: found.start()].split()


def is_object(before: str) -> bool:
    """Whether the name behind these words is not the subject, as in "the first term of the ATT is"."""
    found = re.search(r"(?i)(\w+) (?:of|for|on|in|between \S+(?: \S+)? and)(?: the| an?)?$", before[-80:])
    return bool(found) and not re.search(
        r"(?:value|size|form|formula|expression|representation|definition|estimand|result) \w+(?: the)?$",
        before,
    )


def recalls(before: str) -> bool:
    return bool(re.search(r"(?i)\b(?:recall|formula (?:is|reads)|in general)\b", before))


def lists_results(before: str) -> bool:
    """Whether the heading of a table says that one column has the formulas for another."""
    heading = before.rpartition("\n\n")[2]
    return bool(re.search(r"(?i)[|&] *(?:\w+ )?(?:formula|estimand|result|equals)", heading))


def lists_steps(before: str, rows: str) -> bool:
    """A rule that the prose above a table names may be about anything."""
    heading, speaks = before.rpartition("\n\n")[2], r"(?i)\b(?:step|reason|justif|why)"
    return bool(re.search(RULE, heading + rows) or re.search(speaks, before + rows))
