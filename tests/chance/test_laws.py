"""The moments of the basic laws against their densities, and the finite laws against the moments asked of them."""

from math import exp, factorial
from random import Random

import pytest
from flint import arb, fmpq, fmpq_mat

from numeric.balls import Balls
from numeric.errors import Divergent, Undefined
from numeric.probability.finite import matching_law
from numeric.probability.gaussian import factored
from numeric.probability.laws import Beta, Binomial, Gamma, Normal, Poisson, support
from numeric.quadrature import integrate

CONTINUOUS = [
    (Normal(fmpq(3, 2)), (0, 2, 6)),
    (Gamma(fmpq(7, 2), fmpq(2)), (-3, -1, 0, 3)),
    (Gamma(fmpq(5, 2), fmpq(2, 3), 2), (-4, -2, -1, 1, 4)),
    (Beta(fmpq(5, 2), fmpq(3)), (-2, 0, 3)),
]


@pytest.mark.parametrize(("law", "orders"), CONTINUOUS)
def test_moments_agree_with_the_density_to_fifty_digits(law, orders):
    with Balls(55) as arithmetic:
        density = law.density(arithmetic)
        for order in orders:
            integral = integrate(arithmetic, lambda x, order=order: x**order * density(x), *support(law))
            assert abs(integral / law.moment(arithmetic, order) - 1) < 1e-50


@pytest.mark.parametrize("law", [law for law, _ in CONTINUOUS])
@pytest.mark.parametrize(("low", "high"), [(fmpq(0), fmpq(1, 2)), (fmpq(1, 3), fmpq(1))])
def test_partial_moments_agree_with_the_density(law, low, high):
    with Balls(25) as arithmetic:
        density = law.density(arithmetic)
        integral = integrate(arithmetic, lambda x: arb(x).sqrt() * density(x), low, high)
        assert abs(integral - law.partial(fmpq(1, 2), low, high)) < 1e-20


@pytest.mark.parametrize(("law", "order"), [(Gamma(fmpq(1, 2)), -1), (Gamma(fmpq(1), degree=2), -2), (Normal(1), -1)])
def test_a_divergent_moment_is_not_continued(law, order):
    with Balls() as arithmetic, pytest.raises(Divergent):
        law.moment(arithmetic, order)


@pytest.mark.parametrize("order", range(6))
def test_moments_of_counts_agree_with_their_sums(order):
    binomial = Binomial(fmpq(7), fmpq(1, 3))
    with Balls() as arithmetic:
        assert binomial.moment(arithmetic, order) == sum(k**order * binomial.mass(7, k) for k in range(8))
        series = sum(k**order * 1.5**k / factorial(k) for k in range(60)) * exp(-1.5)
        assert float(Poisson(fmpq(3, 2)).moment(arithmetic, order)) == pytest.approx(series)


def random_matrix(rng, rows, columns):
    return fmpq_mat(rows, columns, [rng.randint(-3, 3) for _ in range(rows * columns)])


@pytest.mark.parametrize("seed", range(60))
def test_a_matching_law_has_the_moments_and_the_values(seed):
    rng = Random(seed)
    size, rank = rng.randint(1, 4), rng.randint(1, 4)
    root, mean = random_matrix(rng, size, rank), random_matrix(rng, size, 1)
    covariance = root * root.transpose()
    including = [mean + root * random_matrix(rng, rank, 1) for _ in range(seed % 4)]
    outcomes = [(p, fmpq_mat(size, 1, x)) for p, x in matching_law(mean, covariance, including, seed % 5, rng)]
    assert all(p > 0 for p, _ in outcomes) and sum(p for p, _ in outcomes) == 1
    assert sum((x * p for p, x in outcomes), mean * 0) == mean
    assert sum(((x - mean) * (x - mean).transpose() * p for p, x in outcomes), covariance * 0) == covariance
    assert all(value in [x for _, x in outcomes] for value in including)


def test_no_law_leaves_the_span_of_its_covariance():
    with pytest.raises(Undefined):
        matching_law(fmpq_mat(2, 1), fmpq_mat([[1, 1], [1, 1]]), [fmpq_mat([[1], [0]])], 0, Random(0))


@pytest.mark.parametrize("seed", range(10))
def test_a_singular_covariance_is_factored(seed):
    root = random_matrix(Random(seed), 4, 1 + seed % 4)
    lower, variances = factored((root * root.transpose()).tolist())
    scaled = fmpq_mat([[x * variance for x, variance in zip(row, variances, strict=True)] for row in lower])
    assert scaled * fmpq_mat(lower).transpose() == root * root.transpose()


@pytest.mark.parametrize("rows", [[[-1]], [[1, 2], [2, 1]], [[0, 1], [1, 1]], [[1, 0], [1, 1]]])
def test_what_is_no_covariance_is_refused(rows):
    with pytest.raises(Undefined):
        factored(fmpq_mat(rows).tolist())
