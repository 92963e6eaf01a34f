"""Who may use the server, and in which role. Only the hash of a token is kept."""

import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date
from enum import StrEnum
from pathlib import Path

from filelock import FileLock

from ...kg.errors import InputError
from ...kg.files.atomic import replacing

_NAME = re.compile(r"\w[\w .@+'-]{0,99}")


class Role(StrEnum):
    """Each may do all that those before it may."""

    READER = "reader"
    REVIEWER = "reviewer"
    EDITOR = "editor"


@dataclass(frozen=True, slots=True)
class User:
    name: str
    role: Role
    added: str = ""

    def may(self, role: Role) -> bool:
        return list(Role).index(self.role) >= list(Role).index(role)


def new_token() -> str:
    return "bg_" + secrets.token_hex(24)


def digest(token: str) -> str:
    """A token is random and long, so a quick hash is enough."""
    return hashlib.sha256(token.encode()).hexdigest()


class NamedTokens:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "tokens.json"

    def users(self) -> dict[str, User]:
        """By the digest of their token. Read each time, so that a revocation holds at once."""
        try:
            stored = json.loads(self._path.read_bytes())
            return {key: User(u["name"], Role(u["role"]), u["added"]) for key, u in stored.items()}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"The store's {self._path.name} is damaged. Delete it and add the tokens again."
            ) from error

    def add(self, name: str, role: Role) -> str:
        name, token = name.strip(), new_token()
        if not _NAME.fullmatch(name):
            raise InputError("Name a token like a person or an address, in up to 100 characters.")
        with self._editing() as users:
            if any(user.name.casefold() == name.casefold() for user in users.values()):
                raise InputError(f'"{name}" has a token already. Revoke it to make a new one.')
            users[digest(token)] = User(name, role, date.today().isoformat())
        return token

    def revoke(self, name: str) -> None:
        with self._editing() as users:
            keys = [key for key, user in users.items() if user.name.casefold() == name.casefold()]
            if not keys:
                raise InputError(f'There is no token named "{name}". See `tokens list`.')
            del users[keys[0]]

    @contextmanager
    def _editing(self) -> Iterator[dict[str, User]]:
        with FileLock(self._path.with_suffix(".lock")):
            users = self.users()
            yield users
            with replacing(self._path) as draft:
                draft.touch(mode=0o600)
                draft.write_text(json.dumps({k: asdict(u) for k, u in users.items()}, indent=1))


class Credentials:
    """The named tokens, and the one that a server makes for whoever started it."""

    def __init__(self, named: NamedTokens, owner: str, owner_token: str) -> None:
        self._named = named
        self._owner = {digest(owner_token): User(owner, Role.EDITOR)}
        self._secret = secrets.token_bytes(32)

    def by_token(self, token: str) -> User | None:
        key = digest(token)
        return self._owner.get(key) or self._named.users().get(key)

    def cookie_for(self, token: str) -> str:
        """It gives the token away to nobody, and ends with this run of the server."""
        return self._signed(digest(token))

    def by_cookie(self, cookie: str) -> User | None:
        key = cookie.partition(".")[0]
        if not hmac.compare_digest(cookie.encode(), self._signed(key).encode()):
            return None
        return self._owner.get(key) or self._named.users().get(key)

    def _signed(self, key: str) -> str:
        return f"{key}.{hmac.digest(self._secret, key.encode(), 'sha256').hex()}"
