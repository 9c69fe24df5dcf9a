"""How to read a grammar."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    start: tuple[str, ...] = ()
    strict: bool = False
    imports: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    allow_undefined: bool = False
    lists: str = "sender"
    sections: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.lists not in ("sender", "recipient"):
            raise ValueError(
                f"lists must be 'sender' or 'recipient', not {self.lists!r}"
            )
