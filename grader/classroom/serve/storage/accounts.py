"""The table of accounts. An account outlasts its holder's place on a list, and keeps their work."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from grader.classroom.identity import Directory, Identity, words
from grader.classroom.serve.storage.database import Database


class Holder(Struct, frozen=True):
    """A person as a list describes them."""

    id: str  # which means the same person in every later list that has it
    key: str  # what a new account would be called
    name: str
    ids: dict[str, str] = {}
    place: str = ""  # Moodle's number for them, which holds for one assignment

    @property
    def identity(self) -> Identity:
        return Identity.of(self.name, self.ids)


@dataclass(frozen=True)
class Account:
    """Someone who has a link. Their key never changes, so marks and extensions stay theirs."""

    id: int
    key: str
    holder: Holder


class Accounts:
    """The accounts of the students, or those of the staff."""

    def __init__(self, database: Database, is_staff: bool) -> None:
        self._database, self._is_staff = database, is_staff

    def all(self) -> list[Account]:
        """Return every account, including those of people who have left."""
        query = "SELECT id, key, person FROM accounts WHERE is_staff = ?"
        rows = self._database.rows(query, self._is_staff)
        return [Account(id, key, msgspec.json.decode(it, type=Holder)) for id, key, it in rows]

    def enrol(self, holders: Sequence[Holder]) -> list[Account]:
        """Return each person's account, and make one for whoever has none."""
        with self._database.transaction():
            known = self.all()
            found, taken = _matches(holders, known), {each.key.casefold() for each in known}
            return [self._keep(holder, found.get(holder.id), taken) for holder in holders]

    def _keep(self, holder: Holder, account: Account | None, taken: set[str]) -> Account:
        person = msgspec.json.encode(holder).decode()
        if account:
            if account.holder != holder:
                change = "UPDATE accounts SET person = ? WHERE id = ?"
                self._database.write(change, person, account.id)
            return Account(account.id, account.key, holder)
        key = holder.key
        while key.casefold() in taken:
            key += "+"
        taken.add(key.casefold())
        insert = "INSERT INTO accounts VALUES (NULL, ?, ?, ?, ?)"
        return Account(
            self._database.write(insert, self._is_staff, key, _token(), person), key, holder
        )


def tokens(database: Database) -> dict[int, str]:
    """Return the secret of each link, by its account's id."""
    return dict(database.rows("SELECT id, token FROM accounts"))


def token_of(database: Database, account: int) -> str:
    """Return the secret of one account's link."""
    return str(database.rows("SELECT token FROM accounts WHERE id = ?", account)[0][0])


def account_with(database: Database, token: str) -> int | None:
    """Return the id of the account whose link has this secret, if there is one."""
    query = "SELECT id FROM accounts WHERE token = ?"
    found = database.rows(query, token) if token.isascii() else []
    return found[0][0] if found else None


def renew_token(database: Database, account: int) -> None:
    """Give an account a new link. The old one stops working, and so does each cookie made of it."""
    database.write("UPDATE accounts SET token = ? WHERE id = ?", _token(), account)


def _token() -> str:
    return secrets.token_hex(20)  # a mail program may take a last "-" or "_" for punctuation


def _matches(holders: Sequence[Holder], known: list[Account]) -> dict[str, Account]:
    """Return the account of each holder who certainly has one, by the holder's id.

    Where an id has changed, the name and another id must both agree, and fit nobody else.
    """
    by_id = {account.holder.id: account for account in known}
    found = {holder.id: by_id.pop(holder.id) for holder in holders if holder.id in by_id}
    left = Directory((id, account.holder.identity) for id, account in by_id.items())
    claims = {}
    for holder in holders:
        fitting = set() if holder.id in found else left.by_ids(holder.identity)
        if holder.place and holder.id not in found:
            fitting |= {id for id, account in by_id.items() if account.holder.place == holder.place}
        if len(named := [id for id in fitting if _is_named(by_id[id], holder)]) == 1:
            claims[holder.id] = named[0]
    rivals = Counter(claims.values())
    return found | {new: by_id[old] for new, old in claims.items() if rivals[old] == 1}


def _is_named(account: Account, holder: Holder) -> bool:
    return words(account.holder.name) == words(holder.name)
