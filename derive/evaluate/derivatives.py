"""Derivatives, gradients, Jacobians and Hessians, by dual numbers: exact wherever the function itself is."""

from derive.tree import Derivative
from numeric import differentiation
lazy from derive.evaluate.evaluator import Evaluator
lazy from numeric.values import Value


def derivative(evaluator: Evaluator, node: Derivative) -> Value:
    function, point = evaluator.function_of(node.variable, node.body), evaluator.value(node.point)
    if node.variable.shape.is_scalar:
        return differentiation.derivative(evaluator.arithmetic, function, point, node.order)
    if node.order == 2:
        return differentiation.hessian(function, point)
    if node.body.shape.is_scalar:
        return differentiation.gradient(function, point)
    return differentiation.jacobian(function, point)
