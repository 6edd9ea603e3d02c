"""A witness that does not confirm a claim either found it false or could not apply."""

from derive.model.results import Witness

_FAILS = "fails "


def contradiction(name: str, where: str) -> Witness:
    return Witness(name, False, _FAILS + where)


def abstention(name: str, reason: str) -> Witness:
    return Witness(name, False, "does not apply: " + reason)


def contradicts(witness: Witness) -> bool:
    return not witness.confirms and witness.detail.startswith(_FAILS)
