"""What sums, integrals and means share: taking constants out, and joining the places where a letter occurs."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping

from derive.prove.kernel.scalars import ONE, UNIT, ZERO, Scalar, factored, powers
from derive.prove.kernel.words import Atom, Matrix
from derive.prove.rules.world import World
from derive.tree import SCALAR

# In a loop (a word read round a trace), `<` marks where an open word was cut, and a capital is a placeholder.
_MIRROR = str.maketrans("<>MN", "><NM")
_PLACEHOLDER = re.compile("([A-Z])")
Loops = tuple[str, ...]


def varying(world: World, value: Scalar, codes: Collection[int]) -> list[int]:
    return [code for code in value.atoms if not world.atoms[code].free.isdisjoint(codes)]


def reachable(world: World, value: Matrix) -> list[Atom]:
    """The atoms of a value, and those inside them."""
    found = dict.fromkeys(pending := value.atoms)
    while pending:
        atom = pending.pop()
        inside = [world.letters[letter] for letter in str(atom.label)] if atom.kind == "trace" else []
        for other in inside + [other for argument in atom.arguments for other in argument.atoms]:
            if other not in found:
                found[other] = None
                pending.append(other)
    return list(found)


def separated(world: World, value: Matrix, codes: Collection[int]) -> Iterator[tuple[Matrix, Matrix, Matrix]]:
    """Terms `left · core · right` in which only the core, a single monic term, depends on the variables."""
    one = world.lift(ONE)
    for word, whole in value.terms.items():
        places = [at for at, letter in enumerate(word) if not world.letters[letter].free.isdisjoint(codes)]
        for factor, below in _partial_fractions(world, whole, codes):
            for monomial, constant in factor.collected(varying(world, factor, codes)).items():
                core = Scalar({monomial: UNIT}) / below if below is not ONE else Scalar({monomial: UNIT})
                if not places:
                    yield Matrix(world, value.shape, {word: constant}), world.lift(core), one
                else:
                    start, end = places[0], places[-1] + 1
                    yield (
                        world.word(word[:start]) * constant,
                        world.word(word[start:end]) * core,
                        world.word(word[end:]),
                    )


def _partial_fractions(world: World, value: Scalar, codes: Collection[int]) -> list[tuple[Scalar, Scalar]]:
    """Tops with constant denominators, each over a polynomial that varies. So x/(1 + x) becomes 1 - 1/(1 + x)."""
    pieces = [(f, k) for f, k in factored(Scalar(value.bottom))[1] if varying(world, f, codes)] if value.bottom else []
    below = ONE
    for piece, exponent in pieces:
        below *= piece**exponent
    top = value * below
    for code in varying(world, below, codes)[::-1] if len(pieces) == 1 else ():
        (piece, exponent), line = pieces[0], pieces[0][0].linear_in(code)
        if line and line[0].constant and code not in top.denominator.atoms:
            # The atom's own code stands for the whole polynomial while the top is expanded in powers of it.
            expanded = top.at({code: (Scalar.atom(code) - line[1]) / line[0]}).collected([code])
            shares = [(share, sum(k for _, k in powers(monomial)) - exponent) for monomial, share in expanded.items()]
            return [(share * piece**k, ONE) if k >= 0 else (share, piece**-k) for share, k in shares]
    return [(top, below)]


def linearly(world: World, value: Matrix, codes: Collection[int], image: Callable[[Matrix], Matrix]) -> Matrix:
    """Extend a map of cores to the whole value."""
    total = world.lift(ZERO, value.shape)
    images: dict[Matrix, Matrix] = {}
    for left, core, right in separated(world, value, codes):
        if core not in images:
            images[core] = image(core)
        total += left * images[core] * right
    return total


def loops_of(world: World, core: Matrix, codes: Collection[int], letters: str) -> Loops | None:
    """The words of a core, if it depends on the variables only as a polynomial in these letters."""
    ((word, factor),) = core.terms.items()
    if not factor.is_term:
        return None
    loops = ["<" + word] if word else []
    for code, exponent in next(factor.terms())[1]:
        if world.atoms[code].kind != "trace" or exponent < 0:
            return None
        loops += [str(world.atoms[code].label)] * exponent
    others = {letter for loop in loops for letter in loop} - {"<", *letters, *world.transposed(letters)}
    return tuple(loops) if all(world.letters[letter].free.isdisjoint(codes) for letter in others) else None


def occurrences(world: World, loops: Loops, letters: str) -> int:
    return sum(loop.count(letter) for loop in loops for letter in {*letters, *world.transposed(letters)})


def degrees(world: World, value: Matrix, variables: Collection[Atom]) -> set[int] | None:
    """The total degrees of the terms, if the value is a polynomial in the variables."""
    codes, letters = [atom.code for atom in variables], "".join(atom.letter for atom in variables)
    found = set()
    for _, core, _ in separated(world, value, codes):
        ((word, factor),) = core.terms.items()
        plain = [(code, k) for code, k in next(factor.terms())[1] if code in codes and k > 0]
        for code, exponent in plain:
            factor *= Scalar.atom(code, -exponent)
        if (loops := loops_of(world, Matrix(world, core.shape, {word: factor}), codes, letters)) is None:
            return None
        found.add(sum(exponent for _, exponent in plain) + occurrences(world, loops, letters))
    return found


def _mirrored(world: World, word: str) -> str:
    return world.transposed(word).translate(_MIRROR)


def _after(world: World, loop: str, letter: str) -> str:
    """The rest of a loop, read from just after the letter, turning the loop over if it only has the transpose."""
    before, _, after = (loop if letter in loop else _mirrored(world, loop)).partition(letter)
    return after + before


def pairings(world: World, loops: Loops, letter: str) -> Counter[Loops]:
    """Every way to join the occurrences of Z in pairs by E[Z_ij Z_kl] = U_ik V_jl: Stein's lemma, repeated."""
    flipped = world.transposed(letter)
    done: Counter[Loops] = Counter()
    pending = [loops]
    while pending:
        current = pending.pop()
        world.spend(1 + sum(map(len, current)) ** 2 // 100)
        first = next((at for at, loop in enumerate(current) if letter in loop or flipped in loop), None)
        if first is None:
            done[tuple(sorted(current))] += 1
            continue
        rest, others = _after(world, current[first], letter), current[:first] + current[first + 1 :]
        for at, other in enumerate(rest):
            if other == flipped:
                pending.append((*others, rest[:at] + "V", "U" + rest[at + 1 :]))
            elif other == letter:
                pending.append((*others, "U" + _mirrored(world, rest[:at]) + "V" + rest[at + 1 :]))
        for which, loop in enumerate(others):
            for at, other in enumerate(loop):
                if other in (letter, flipped):
                    around = loop[at + 1 :] + loop[:at]
                    joined = "U" + (_mirrored(world, around) if other == letter else around) + "V" + rest
                    pending.append((*others[:which], *others[which + 1 :], joined))
    return done


def evaluated(world: World, loops: Loops, values: Mapping[str, Matrix]) -> Matrix:
    """The product of the loops' traces and the open word, with values for the placeholders."""
    result = world.lift(ONE)
    for loop in loops:
        is_open = "<" in loop or ">" in loop
        product = world.lift(ONE)
        for piece in _PLACEHOLDER.split(_after(world, loop, "<") if is_open else loop):
            product *= values[piece] if piece in values else world.word(piece)
        result *= product if is_open else world.trace(product)
    return result


def contracted(world: World, loops: Loops, letter: str, values: Mapping[str, Matrix], like: Matrix) -> Matrix:
    """The sum over all pairings, which has the shape of `like`."""
    total = world.lift(ZERO, like.shape)
    for joined, count in pairings(world, loops, letter).items():
        total += evaluated(world, joined, values) * Scalar.of(count)
    return total


def binder_atom(world: World, kind: str, bound: list[Atom], core: Matrix, *limits: Matrix, level: int = 0) -> Matrix:
    """The atom for a sum, integral or mean of a core that no rule works out."""
    if core.shape != SCALAR and min(core.T.terms) < min(core.terms):
        return binder_atom(world, kind, bound, core.T, *limits, level=level).T
    symmetric = core.shape != SCALAR and core == core.T
    label = level, tuple(atom.code for atom in bound)
    atom = world.atom(
        kind, bound[0].value, core, *limits, label=label, shape=core.shape, symmetric=symmetric, fusing=kind == "sum"
    )
    atom.free -= set(label[1])
    return atom.value


def bound_by(world: World, atom: Atom) -> list[Atom]:
    assert isinstance(atom.label, tuple)
    return [world.atoms[code] for code in atom.label[1]]


def next_level(world: World, core: Matrix) -> int:
    """A number that no binder inside the core has, to name the variable of one around it."""
    labels = [atom.label for atom in reachable(world, core) if atom.kind in ("sum", "integral", "product")]
    return 1 + max((label[0] for label in labels if isinstance(label, tuple)), default=0)
