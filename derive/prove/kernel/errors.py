"""The ways in which an attempt ends without a proof. None of them means that the claim is false."""


class Stuck(Exception):
    """No rule applies here, or a hypothesis of the rule could not be shown. The caller may try another way."""


class Abandoned(Exception):
    """The whole attempt is over: a budget is spent, a certificate is wrong, or the assumptions contradict."""
