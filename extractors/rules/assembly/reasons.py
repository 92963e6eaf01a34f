"""Reasons to withhold a draft that several checks give, in words for a reviewer."""

NO_SERVICE = "It states a limit, but the service could not be told."
NO_PAYABLE_SERVICE = "It does not name the service that the other is not payable with."
UNCLEAR_SIDES = "It is unclear which of its services is not payable with which."
