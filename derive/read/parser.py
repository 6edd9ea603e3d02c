"""Tokens to `Syntax`. It consumes every token or gives up on the whole expression."""

from collections.abc import Callable, Sequence

from derive.document.events import FormulaError, Token
from derive.read import vocabulary
from derive.read.reach import widen_binders
from derive.read.syntax import BARE, BRACKETS, CLOSERS, Kind, Syntax, bracketed, cover, glued, relation, run, total
from derive.read.vocabulary import ACCENTS, FONTS, GREEK, INFIXES, RELATIONS

MAX_NESTING = 40
MAX_TOKENS = 20_000
SEPARATORS = frozenset([",", ";", "|", "\\mid", "\\|", ":"])
_ENDS = frozenset(["", "+", "-", "&", "\\\\", "\\end{matrix}", ",", ";", ":", "\\mid", *RELATIONS])
_ENDS |= set(CLOSERS.values()) - {"|", "\\|"}
_COMMANDS = frozenset(["\\infty", "\\top", "\\arg", "\\dagger", "\\triangle"])


class TooDeep(FormulaError):
    """Nesting past the limit: no other reading is tried."""


def parse(tokens: Sequence[Token]) -> Syntax:
    """One expression, or a bare list of expressions and relations."""
    if not tokens:
        raise FormulaError("an expression is missing")
    if len(tokens) > MAX_TOKENS:
        raise FormulaError(f"the expression has more than {MAX_TOKENS} symbols")
    return _Parser(tokens, 0).whole()


def _nests(item: Syntax) -> bool:
    return vocabulary.is_operator(item.core) or (item.kind is Kind.INFIX and item.text != "\\cdot")


def _split_doubled_bars(tokens: Sequence[Token]) -> Sequence[Token]:
    """In `|a||b|` the doubled bar closes one value and opens the next."""
    result: list[Token] = []
    for position, token in enumerate(tokens):
        if token.text == "\\|" and sum(t.text == "|" for t in result) % 2:
            following = next((t.text for t in tokens[position + 1 :] if t.text in ("|", "\\|")), "")
            if following == "|" and not sum(t.text == "\\|" for t in result) % 2:
                middle = (token.start + token.end) // 2
                result += [Token("|", token.start, middle), Token("|", middle, token.end)]
                continue
        result.append(token)
    return result


class _Parser:
    def __init__(self, tokens: Sequence[Token], depth: int) -> None:
        tokens = _split_doubled_bars(tokens) if "|" in [token.text for token in tokens] else tokens
        self.tokens = [*tokens, Token("", tokens[-1].end, tokens[-1].end)]
        # A word never counts as the sign that it spells.
        self.texts = ["word" if token.word else token.text for token in self.tokens]
        self.at = 0
        self.depth = depth
        self.open_bar = ""
        self.not_opening: set[int] = set()

    def whole(self) -> Syntax:
        items, marks = self.separated()
        if self.texts[self.at]:
            raise self.unexpected()
        if len(items) == 1:
            return items[0]
        return Syntax(Kind.GROUP, tuple(items), cover(items[0], items[-1]), "", tuple(marks))

    def unexpected(self) -> FormulaError:
        token = self.tokens[self.at]
        if not token.text:
            return FormulaError("the expression ends too early", (self.tokens[0].start, token.end))
        if token.text in CLOSERS.values():
            return FormulaError(f"unbalanced brackets: nothing fits {token.text}", (token.start, token.end))
        known = token.word or not token.text[1:].isalpha() or token.text in _ENDS
        message = f"unexpected {token.text}" if known else f"the command {token.text} is not known"
        return FormulaError(message, (token.start, token.end))

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def span_from(self, first: int) -> tuple[int, int]:
        start, last = self.tokens[first], self.tokens[self.at - 1]
        return min(start.start, last.start), max(start.end, last.end)

    def separated(self) -> tuple[list[Syntax], list[str]]:
        items, marks = [self.related()], []
        while self.texts[self.at] in SEPARATORS and self.texts[self.at] != self.open_bar:
            marks.append(self.take().text.replace("\\mid", "|"))
            items.append(self.related())
        return items, marks

    def related(self) -> Syntax:
        left = self.sum()
        for _ in range(MAX_NESTING):
            if self.texts[self.at] not in RELATIONS:
                break
            left = relation(self.take().text, left, self.sum())
        return left

    def sum(self) -> Syntax:
        terms: list[Syntax] = []
        while not terms or self.texts[self.at] in ("+", "-"):
            terms.append(self.signed(self.run))
        return total(widen_binders(terms)) if terms[1:] else terms[0]

    def signed(self, operand: Callable[[], Syntax]) -> Syntax:
        first, negative = self.at, False
        while self.texts[self.at] in ("+", "-"):
            negative ^= self.take().text == "-"
        term = operand()
        return Syntax(Kind.NEGATION, (term,), self.span_from(first)) if negative else term

    def run(self) -> Syntax:
        items, first = list[Syntax](), self.at
        while (text := self.texts[self.at]) not in _ENDS:
            if text in INFIXES and items:
                items.append(Syntax(Kind.INFIX, (), self.tokens[self.at][1:3], self.take().text))
                signed = self.texts[self.at] in ("+", "-")
                items.append(bracketed(self.signed(self.item), "{") if signed else self.item())
            elif text == "|" != self.open_bar and items and self.texts[self.at + 1] in ("_", "^"):
                self.take()  # what stands before it is evaluated at its scripts
                items = [self.scripted(bracketed(run(items), "["), first)]
            elif text in ("|", "\\|") and items:
                awaited = text != self.open_bar or vocabulary.is_operator(items[-1].core)
                if not awaited or (item := self.attempt_bars()) is None:
                    break
                items.append(item)
            else:
                item = self.item()
                plain_braces = item.kind is Kind.GROUP and item.text == "{" and len(item.children) == 1
                after_slash = bool(items) and items[-1].kind is Kind.INFIX
                inner = item.children[0] if plain_braces else item
                items.extend(inner.items if inner.kind not in (Kind.SUM, Kind.NEGATION) and not after_slash else [item])
        if not items:
            raise self.unexpected()
        if len(items) > MAX_NESTING and sum(map(_nests, items)) > MAX_NESTING:
            raise TooDeep(f"one product has more than {MAX_NESTING} operators", cover(items[0], items[-1]))
        return run(items)

    def attempt_bars(self) -> Syntax | None:
        """A bar after an operand opens a value if its partner can be found; otherwise it separates."""
        first, state = self.at, (self.open_bar, self.depth)
        if first not in self.not_opening:
            try:
                return self.item()
            except TooDeep:
                raise
            except FormulaError:
                self.not_opening.add(first)
        self.at, (self.open_bar, self.depth) = first, state
        return None

    def item(self) -> Syntax:
        first = self.at
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooDeep(f"brackets are nested more than {MAX_NESTING} deep", self.tokens[first][1:3])
        base = self.atom()
        self.depth -= 1
        return self.scripted(base, first)

    def scripted(self, base: Syntax, first: int) -> Syntax:
        scripts: list[tuple[Kind, tuple[Syntax, ...]]] = []
        while (text := self.texts[self.at]) in ("_", "^", "'", "!"):
            self.take()
            if text == "_":
                scripts.insert(0, (Kind.SUB, (self.script(),)))
            elif text == "^":
                scripts += [
                    (Kind.PRIME, ()) if s.text in ("\\prime", "'") else (Kind.SUP, (s,)) for s in self.superscripts()
                ]
            else:
                scripts.append((Kind.PRIME if text == "'" else Kind.FACTORIAL, ()))
            if len(scripts) > MAX_NESTING:
                raise TooDeep("too many scripts on one symbol", self.span_from(first))
        if scripts and base.text == "{" and base.unwrapped.core.kind is Kind.NAME:
            base = base.children[0]
        # After several letters in one font, a script belongs to the last.
        *before, base = base.items
        for kind, script in scripts:
            base = Syntax(kind, (base, *script), self.span_from(first))
        return run([*before, base])

    def argument(self) -> list[Token]:
        """The tokens of a braced group, or the next token with the arguments that it needs."""
        first = self.at
        while self.texts[self.at] in FONTS or self.texts[self.at] in ACCENTS:
            self.take()
        if not self.texts[self.at] or self.texts[self.at] == "}":
            raise self.unexpected()
        if self.take().text == "{":
            level = 1
            while level:
                if not (text := self.texts[self.at]):
                    raise FormulaError("unbalanced brackets: { is not closed", self.tokens[first][1:3])
                level += (text == "{") - (text == "}")
                self.at += 1
            if self.texts[first] == "{":
                return self.tokens[first + 1 : self.at - 1]
        elif self.texts[first] == "\\frac":
            self.argument(), self.argument()
        return self.tokens[first : self.at]

    def inner(self, tokens: Sequence[Token]) -> Syntax:
        if not tokens:
            raise FormulaError("an argument is empty", self.span_from(self.at - 1))
        (text, start, end, word), *more = tokens
        if not more and not word and (text.isalpha() or text.isdecimal() or text in GREEK or text == "\\top"):
            return Syntax(Kind.NUMBER if text.isdecimal() else Kind.NAME, (), (start, end), text)
        return _Parser(tokens, self.depth + 1).whole()

    def script(self) -> Syntax:
        return self.expression_or_mark(self.argument())

    def superscripts(self) -> list[Syntax]:
        """`^{(i)\\top}` and `^{*2}` are two scripts in one pair of braces."""
        tokens = self.argument()
        texts = [token.text for token in tokens]
        two = len(tokens) > 1 and (texts[0] in ("*", "\\prime") or texts[-1] in ("\\top", "T", "\\prime"))
        if two and (texts[0] in ("*", "\\prime") or texts[-2] == ")"):
            cut = -1 if texts[-2] == ")" else 1
            return [self.expression_or_mark(part) for part in (tokens[:cut], tokens[cut:])]
        return [self.expression_or_mark(tokens)]

    def expression_or_mark(self, tokens: list[Token]) -> Syntax:
        try:
            return self.inner(tokens)
        except TooDeep:
            raise
        except FormulaError:
            if not tokens:
                raise
            text = glued(*(f"\\text{{{token.text}}}" if token.word else token.text for token in tokens))
            return Syntax(Kind.MARK, (), (tokens[0].start, tokens[-1].end), text)

    def atom(self) -> Syntax:
        first, text = self.at, self.texts[self.at]
        if text.isdecimal() or (text == "." and self.texts[first + 1].isdecimal()):
            return self.number()
        if text in CLOSERS and text:
            return self.group()
        if text == "word" or (len(text) == 1 and text.isalpha()) or text in GREEK:
            return self.name()
        if text in FONTS or text in ACCENTS:
            self.take()
            return self.decorated(text, self.inner(self.argument()), first)
        if text in ("\\frac", "\\binom"):
            self.take()
            parts = self.inner(self.argument()), self.inner(self.argument())
            return Syntax(Kind.FRACTION if text == "\\frac" else Kind.BINOMIAL, parts, self.span_from(first), text)
        if text == "\\sqrt":
            self.take()
            degree = self.group().children[:1] if self.texts[self.at] == "[" else ()
            return Syntax(Kind.ROOT, (self.inner(self.argument()), *degree), self.span_from(first))
        if text == "\\begin{matrix}":
            return self.matrix()
        if text in ("\\ldots", "\\vdots", "\\ddots"):
            self.take()
            return Syntax(Kind.DOTS, (), self.span_from(first), text)
        if text in _COMMANDS or vocabulary.is_operator(Syntax(Kind.NAME, (), (0, 0), text)):
            return self.name()
        raise self.unexpected()

    def number(self) -> Syntax:
        first, digits = self.at, ""
        while (text := self.texts[self.at]).isdecimal() or (
            text == "." and "." not in digits and self.texts[self.at + 1].isdecimal()
        ):
            digits += self.take().text
        if len(digits) > 1000:
            raise FormulaError("a number has more than 1000 digits", self.span_from(first))
        return Syntax(Kind.NUMBER, (), self.span_from(first), digits)

    def name(self) -> Syntax:
        first = last = self.at
        while len(self.texts[last]) == 1 and self.texts[last].isalpha() and last - first < 8:
            last += 1
            if self.tokens[last].start != self.tokens[last - 1].end:
                break
        if self.texts[last] in BRACKETS and vocabulary.BARE_WORDS.match(letters := "".join(self.texts[first:last])):
            self.at = last
            return Syntax(Kind.NAME, (), self.span_from(first), f"\\mathrm{{{letters}}}", (BARE,))
        word = vocabulary.BARE_OPERATORS.match("".join(self.texts[first:last]))
        after = self.texts[first + len(word[0])] if word else ""
        if word and (after.isupper() or after in GREEK or after in FONTS or after in ACCENTS):
            self.at += len(word[0])
            return Syntax(Kind.NAME, (), self.span_from(first), f"\\mathrm{{{word[0]}}}", (BARE,))
        token = self.take()
        if token.text in ("\\arg", "arg") and (direction := self.tokens[self.at].text.lstrip("\\")) in ("min", "max"):
            self.take()
            return Syntax(Kind.NAME, (), self.span_from(first), f"\\mathrm{{arg{direction}}}")
        if token.word and len(token.text) > 1:
            return Syntax(Kind.NAME, (), self.span_from(first), f"\\mathrm{{{token.text}}}")
        return Syntax(Kind.NAME, (), self.span_from(first), token.text, ("upright",) if token.word else ())

    def decorated(self, command: str, inner: Syntax, first: int) -> Syntax:
        """Fonts and accents belong to the letter, wherever the braces end."""
        span, core = self.span_from(first), inner.core
        if core.text == "{" and len(core.children) == 1:
            return self.decorated(command, inner.with_core(core.children[0]), first)
        if command == "\\mathbf" and inner.kind is Kind.RUN:
            return run([self.decorated(command, item, first) for item in inner.children])
        if command == "\\mathbf" and core.kind not in (Kind.NAME, Kind.NUMBER):
            return inner
        if core.kind not in (Kind.NAME, Kind.NUMBER):
            return Syntax(Kind.NAME, (), span, f"{command}{{{inner.key}}}")
        if command == "\\mathbf":
            text = core.text if vocabulary.is_operator(core) else vocabulary.bold(core.text)
        elif command in FONTS and core.text.startswith(tuple(accent + "{" for accent in ACCENTS)):
            letter = vocabulary.letter_of(core.text)
            text = core.text.replace("{" + letter + "}", f"{{{command}{{{letter}}}}}")
        else:
            text = f"{command}{{{core.text}}}"
        return inner.with_core(Syntax(Kind.NAME, (), span, text))

    def group(self) -> Syntax:
        first, opener, outer = self.at, self.take().text, self.open_bar
        self.open_bar = opener if opener in ("|", "\\|") else ""
        items, marks = self.separated()
        self.open_bar = outer
        closer = self.texts[self.at]
        if _BARS.get(closer, closer) != _BARS.get(CLOSERS[opener], CLOSERS[opener]) or (marks and opener in _BARS):
            if closer and closer not in CLOSERS.values():
                raise self.unexpected()
            raise FormulaError(f"unbalanced brackets: {opener} is not closed", self.tokens[first][1:3])
        self.take()
        return Syntax(Kind.GROUP, tuple(items), self.span_from(first), _BARS.get(opener, opener), tuple(marks))

    def matrix(self) -> Syntax:
        first, outer, rows = self.at, self.open_bar, list[Syntax]()
        self.open_bar = ""
        self.take()
        while self.texts[self.at] != "\\end{matrix}" or not rows:
            cells = [self.cell()]
            while self.texts[self.at] == "&":
                self.take()
                cells.append(self.cell())
            rows.append(Syntax(Kind.ROW, tuple(cells), cover(cells[0], cells[-1])))
            if self.texts[self.at] not in ("\\\\", "\\end{matrix}"):
                raise self.unexpected()
            while self.texts[self.at] == "\\\\":
                self.take()
        self.take()
        self.open_bar = outer
        return Syntax(Kind.MATRIX, tuple(rows), self.span_from(first))

    def cell(self) -> Syntax:
        if self.texts[self.at] in ("&", "\\\\"):
            return Syntax(Kind.MARK, (), self.tokens[self.at][1:3], "")
        return self.sum()


_BARS = {"\\lvert": "|", "\\rvert": "|", "|": "|", "\\lVert": "\\|", "\\rVert": "\\|", "\\|": "\\|"}
