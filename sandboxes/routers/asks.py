"""Taking a message apart into the things that it asks."""

import re

# A message is read as far as this many questions. People answer only four topics at once anyway.
MAX_QUESTIONS = 32
# English prose seldom has this many content words in a row, or lists this many single words.
KEYWORD_RUN = 8
KEYWORD_LIST = 6

_GRAMMAR = """a about after again against all also am an and any anyone anything are aren't as at be
because been before being between both but by can can't cannot could did didn't do does doesn't
don't during each either else ever every few for from get gets got had has hasn't have haven't he
her here him his how i i'd i'll i'm i've if in instead into is isn't it it's its just let like many
may me might more most much must my need never no nor not now of off on once one only onto or other
our out over per please rather really same shall she should since so some still such tell than that
that's the their them then there there's these they they're this those through to too under unless
until up us versus very via vs want was wasn't we we'd we'll we're we've were weren't what what's
when where whether which while who who's whom whose why will with within without won't would yet you
you'd you're you've your"""
_FUNCTION_WORDS = frozenset(_GRAMMAR.split())
_OPENER = (
    r"(?:what|which|who|whose|when|where|why|how|whether|is|are|was|were|do|does|did|can|could"
    r"|may|should|shall|will|would|has|have|must)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|\n|\s(?=\(\w\)\s)")
_CLAUSE_END = re.compile(rf"(?:[,;:] (?:and |or |also )?| and | also )(?={_OPENER})", re.IGNORECASE)
_REQUEST = re.compile(
    r"\?|\b(?:please|tell me|explain|describe|confirm|let me know|(?:walk|talk|take) me|wonder"
    r"|i(?:'d| would) like|i (?:need|want|propose|request)|approv|sign.?off)"
    rf"|^\W*(?:\w\W+)?{_OPENER}|^[-*•] ",
    re.IGNORECASE,
)
_LIST = re.compile(
    rf"(?<![\w'-])(?:[a-z][\w'-]*\s*[,;|]\s*){{{KEYWORD_LIST},}}[\w'-]*", re.IGNORECASE
)
_WORD = re.compile(r"\w[\w'./-]*")


def _spells_out(sentence: str) -> bool:
    """Whether it is a request that then names its few parts: "What are the terms: fee, notice?"."""
    request, _, rest = sentence.partition(": ")
    parts = [len(_WORD.findall(part)) for part in rest.split(",")]
    short = max(len(parts), *parts) < KEYWORD_LIST
    return bool(rest and short and _REQUEST.search(request)) and (
        _without_keywords(request) == request
    )


def _without_keywords(sentence: str) -> str:
    """The sentence less its lists of bare keywords. Figures count as prose: they are evidence."""
    sentence = _LIST.sub(" ", sentence)
    if _spells_out(sentence):
        return sentence
    kept, start = [], 0
    run: list[re.Match[str]] = []
    words = list(_WORD.finditer(sentence))
    for word in [*words, None]:
        if word and word[0][0].isalpha() and word[0].lower().rstrip(".") not in _FUNCTION_WORDS:
            run.append(word)
            continue
        if len(run) >= (KEYWORD_LIST if len(run) == len(words) else KEYWORD_RUN):
            kept.append(sentence[start : run[0].start()])
            start = run[-1].end()
        run = []
    rest = "".join([*kept, sentence[start:]])
    # What is left of a long list that a stray "which" has broken up is still part of the list.
    return "" if len(rest) < len(sentence) / 2 and not rest.endswith("?") else rest


def _sentences(message: str) -> list[str]:
    parts = _SENTENCE_END.split(message.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    sentences = [text for part in parts if _WORD.search(text := _without_keywords(part).strip())]
    # Keywords may also come one to a line, or each with its own question mark.
    prose = [text for text in sentences if len(_WORD.findall(text)) > 2]
    return prose if len(sentences) - len(prose) >= KEYWORD_LIST else sentences


def questions(message: str) -> list[tuple[str, ...]]:
    """Each question in the message, as the ways to read it: alone, and with its context.

    "Why is that?" means little alone. Statements are context for the next question, or else for
    the last. In a message that has only statements, each is taken as a question.
    """
    asked: list[tuple[str, list[str]]] = []
    statements: list[str] = []
    for sentence in _sentences(message):
        if _REQUEST.search(sentence):
            asked.append((sentence, statements))
            statements = []
        else:
            statements.append(sentence)
    if asked:
        asked[-1][1].extend(statements)
    else:
        asked = [(sentence, statements) for sentence in statements]
    found: list[tuple[str, ...]] = []
    for sentence, context in asked[:MAX_QUESTIONS]:
        found.append((sentence, " ".join([sentence, *context])) if context else (sentence,))
        clauses = [part for part in _CLAUSE_END.split(sentence) if len(part.split()) >= 3]
        found.extend((clause,) for clause in clauses if len(clauses) > 1)
    return found[:MAX_QUESTIONS]
