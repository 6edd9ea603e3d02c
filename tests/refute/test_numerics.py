from math import inf

from flint import fmpq

from numeric.affine import LinearSystem
from numeric.minimise import Descent
from numeric.roots import crossings, narrowed

GRID = [fmpq(k, 2) for k in range(-7, 8)]


def system(columns, target):
    return LinearSystem([[fmpq(x) for x in column] for column in columns], [fmpq(x) for x in target])


def test_an_underdetermined_system_has_a_sparse_and_a_nearest_solution():
    line = system([[1], [2]], [10])
    assert line.consistent and not line.unique
    assert line.sparse() == [10, 0]
    assert line.nearest([0, 0], [1, 1]) == [2, 4]
    assert line.nearest([0, 0], [1, 4]) == [5, fmpq(5, 2)]
    assert line.nearest([4, 3], [1, 1]) == [4, 3]


def test_an_inconsistent_system_says_so():
    assert not system([[1, 1]], [1, 2]).consistent


def test_a_rational_root_is_found_exactly():
    def curve(t):
        return (7 * t - 3) * (t * t + 1)

    assert [narrowed(curve, bracket, 60) for bracket in crossings(curve, GRID)] == [(fmpq(3, 7), fmpq(3, 7))]


def test_an_irrational_root_is_enclosed():
    low, high = narrowed(lambda t: t**3 - 2, (fmpq(0), fmpq(1000)), 60)
    assert low**3 < 2 < high**3 and high - low < fmpq(1, 10**50)


def test_a_pole_and_a_jump_are_not_roots():
    assert narrowed(lambda t: 1 / (t * t - 2), (fmpq(1), fmpq(2)), 60) is None
    assert narrowed(lambda t: fmpq(1 if t * t > 2 else -1), (fmpq(1), fmpq(2)), 60) is None


def test_a_descent_follows_a_curved_valley():
    descent = Descent(lambda p: 100 * (p[1] - p[0] ** 2) ** 2 + (1 - p[0]) ** 2, [-1.2, 1.0], 800, enough=1e-12)
    descent.run()
    assert descent.value < 1e-12


def test_a_descent_keeps_to_its_domain_and_its_budget():
    calls = []

    def objective(point):
        calls.append(point)
        return point[0] if point[0] >= 2 else inf

    descent = Descent(objective, [9.0], 60, enough=0)
    descent.run()
    assert 2 <= descent.value < 2.01 and len(calls) <= 60
