"""Other ways to write an inverse: rescaled, times a part of its matrix, or turned over by Woodbury's identity."""

from collections.abc import Iterator

from derive import tree as t
from derive.prove.kernel.scalars import ONE
from derive.prove.kernel.words import Matrix
from derive.prove.rules.definite import is_invertible
from derive.prove.rules.matrices import inverse
from derive.simplify.pieces import Piece, ratio
from derive.simplify.scalars import Term, common_factor, divided
lazy from derive.simplify.composer import Composer


def inverse_pieces(composer: Composer, matrix: Matrix, value: Matrix) -> Iterator[Piece]:
    """`value` is the inverse of `matrix`."""
    yield from _with_parts(composer, matrix, value)
    if len(matrix.terms) == 2:
        for word in matrix.terms:
            for start, end in dict.fromkeys([(len(word) // 2, len(word) // 2), (1, 1)]) if len(word) > 1 else ():
                yield from _turned_over(composer, matrix, value, word[:start], word[start:-end], word[-end:])


def _rescaled(composer: Composer, matrix: Matrix, value: Matrix) -> list[Piece]:
    """The user's own, if there is one. Otherwise the best depends on the factor that it leaves outside."""
    if (own := composer.own_piece(value)) is not None:
        return [own._replace(undo=matrix * ratio(value, own.value))]
    terms = composer.products.terms(matrix)
    scales = [common_factor([term.factor for term in terms]), *(term.factor for term in terms)]
    usable = [
        scale
        for scale in dict.fromkeys([ONE, *scales])
        if composer.world.is_nonzero(scale) and not _has_fraction(divided(terms, scale))
    ]
    return [
        Piece(t.inverse(composer.scalars.added(divided(terms, scale))), value * scale, undo=matrix * (ONE / scale))
        for scale in usable or [ONE]
    ]


def _has_fraction(terms: list[Term]) -> bool:
    """Textbooks put a fraction before the identity, and hardly anywhere else in an inverse."""
    return any(factor.denominator != ONE for factor, body in terms if not isinstance(body, t.Identity))


def _with_parts(composer: Composer, matrix: Matrix, value: Matrix) -> Iterator[Piece]:
    """The normal form of S (S + λI)⁻¹ is I - λ (S + λI)⁻¹, in which no S is left to find."""
    words = [word for word in matrix.terms if word and len(matrix.terms) > 1]
    parts = [composer.factor(composer.world.word(word)) for word in words]
    for whole in _rescaled(composer, matrix, value):
        yield whole
        for part in parts:
            yield from (whole.times(part), part.times(whole))


def _turned_over(
    composer: Composer, matrix: Matrix, value: Matrix, left: str, middle: str, right: str
) -> Iterator[Piece]:
    """With K = (C + a L M R)⁻¹, the inverse of M⁻¹ + a R C⁻¹ L is M - a M R K L M."""
    world, word = composer.world, left + middle + right
    L, R, a = world.word(left), world.word(right), matrix.terms[word]
    M = world.word(middle) if middle else world.identity(L.shape.columns)
    C = matrix - world.word(word) * a
    if not all(part.shape.is_square and not part.is_scalar and is_invertible(world, part) for part in (M, C)):
        return
    over_C = inverse(world, C)
    other = world.reduced(inverse(world, M) + R * over_C * L * a)
    pieces = list(_with_parts(composer, other, world.reduced(M - M * R * value * L * M * a)))
    yield from pieces
    after, before = (composer.factor(world.reduced(side)) for side in (R * over_C, over_C * L))
    for whole in pieces:
        if whole.undo is not None:
            yield from (whole.times(after), before.times(whole))
