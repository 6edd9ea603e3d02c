"""A derivation checker for statistics and machine learning.

>>> from derive import check, matrix, sizes, tr
>>> n, d = sizes("n", "d")
>>> A, B = matrix("A", n, d), matrix("B", d, n)
>>> bool(check(tr(A @ B) == tr(B @ A)))
True
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from derive.api import *  # noqa: F403
else:
    # The API is imported on first use, so that the command line starts without it.

    def __getattr__(name):
        from importlib import import_module, util

        # `from derive import tree` also asks here, before it looks for a subpackage.
        if name == "__all__" or (name.isidentifier() and name[0] != "_" and not util.find_spec(f"derive.{name}")):
            api = import_module("derive.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module 'derive' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
