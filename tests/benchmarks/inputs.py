"""Seeded, distinct inputs of the kind that people have."""

import json
import random
import string

from tests.shared_data import DATA, read_jsonl

# Grammars, each with a rule.
JSON = "rfc8259", "JSON-text"
TOML = DATA / "grammars/toml.abnf", "toml"
DHALL = DATA / "grammars/dhall.abnf", "complete-dhall-file"
ADDRESS_LIST = DATA / "grammars/email-rfc5322-nodeabnf.abnf", "address-list"
FILTER = 'test = 1*ALPHA [" is " test] [" or " test]', "test"


def _word(rng, longest=10):
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, longest)))


def _domain(rng):
    labels = [_word(rng) for _ in range(rng.randint(1, 3))]
    return ".".join([*labels, rng.choice(["com", "org", "net", "io", "co.uk"])])


def _distinct(make, count):
    rng, found = random.Random(1), {}
    while len(found) < count:
        found[make(rng)] = None
    return list(found)


def _uri(rng):
    host = _domain(rng)
    if rng.random() < 0.1:
        host = ".".join(str(rng.randrange(256)) for _ in range(4))
    uri = f"{rng.choice(['http', 'https', 'https', 'ftp'])}://{host}"
    if rng.random() < 0.2:
        uri += f":{rng.randrange(80, 9000)}"
    for _ in range(rng.randint(0, 4)):
        uri += "/" + _word(rng) + rng.choice(["", "", "", "-2", "%20x", ".html"])
    if rng.random() < 0.5:
        pairs = (
            f"{_word(rng, 5)}={rng.randrange(9999)}" for _ in range(rng.randint(1, 3))
        )
        uri += "?" + "&".join(pairs)
    return uri + (f"#{_word(rng)}" if rng.random() < 0.2 else "")


def _mailbox(rng):
    first, last = _word(rng), _word(rng)
    local = rng.choice([first, f"{first}.{last}", f"{first}+{rng.randrange(99)}"])
    address, name = f"{local}@{_domain(rng)}", f"{first} {last}".title()
    return rng.choice(
        [address, address, f"{name} <{address}>", f'"{name}" <{address}>']
    )


def uris(count=2000):
    return _distinct(_uri, count)


def mailboxes(count=2000):
    return _distinct(_mailbox, count)


def _scalar(rng):
    words = " ".join(_word(rng) for _ in range(rng.randint(1, 4)))
    numbers = rng.randrange(-1000, 100_000), round(rng.random() * 1000, 3)
    return rng.choice([words, words, *numbers, rng.random() < 0.5])


def _value(rng, depth):
    roll = rng.random()
    if not depth or roll < 0.4:
        return None if roll < 0.03 else _scalar(rng)
    members = [_value(rng, depth - 1) for _ in range(rng.randint(0, 5))]
    return members if roll < 0.7 else {_word(rng): member for member in members}


def _pieces(make, size):
    rng, pieces = random.Random(2), []
    while size > 0:
        pieces.append(make(rng, len(pieces)))
        size -= len(pieces[-1]) + 2
    return pieces


def nested_json(size):
    """Indented, and randomly nested up to 6 deep."""

    def element(rng, _):
        return "  " + json.dumps(_value(rng, 5), indent=2).replace("\n", "\n  ")

    return "[\n" + ",\n".join(_pieces(element, size)) + "\n]"


def international_json(size):
    """As `nested_json`, with one letter in thirteen beyond ASCII."""
    return nested_json(size).replace("q", "\u00e9").replace("z", "\u8a9e")


def flat_json(size):
    return "[" + ", ".join(_pieces(lambda rng, _: json.dumps(_scalar(rng)), size)) + "]"


def toml(size):
    def table(rng, number):
        lines = [f"[{_word(rng)}.t{number}]"]
        for key in range(rng.randint(2, 8)):
            value = rng.choice(
                [
                    *(json.dumps(_scalar(rng)) for _ in range(4)),
                    json.dumps([_scalar(rng) for _ in range(rng.randint(0, 4))]),
                    f"{{ {_word(rng)} = {json.dumps(_scalar(rng))} }}",
                    f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-1{key}T07:32:00Z",
                ]
            )
            comment = f"  # {_word(rng)} {_word(rng)}" if rng.random() < 0.15 else ""
            lines.append(f"{_word(rng)}_{key} = {value}{comment}")
        return "\n".join(lines)

    return "\n\n".join(_pieces(table, size)) + "\n"


def copyuid(count):
    """An IMAP `response-tagged`."""
    numbers = ",".join(map(str, range(1000, 1000 + count)))
    return f"a OK [COPYUID 1 {numbers} 1:{count}] done\r\n"


def filter_expression(count):
    return "name is set or " * count + "other"


def message(size):
    """A mail whose first line of text is too long for all but the obsolete syntax."""
    head = "From: a@b.example\r\nDate: 1 Jan 2020 00:00 +0000\r\n\r\n"
    lines = _pieces(lambda rng, _: " ".join(_word(rng) for _ in range(9)), size)
    return head + "\r\n".join(["x" * 1200, *lines, ""])


def request(size):
    """An HTTP request that is mostly one cookie."""
    pairs = _pieces(lambda rng, _: f"{_word(rng)}={_word(rng, 20)}", size)
    return f"GET / HTTP/1.1\r\nHost: a\r\nCookie: {'; '.join(pairs)}\r\n\r\n"


def address_lists():
    cases = read_jsonl("suites/abnfgen.jsonl")
    return list(dict.fromkeys(c["input"] for c in cases if c["rule"] == "address-list"))


def dhall_prelude():
    cases = read_jsonl("suites/dhall.jsonl")
    return list(
        dict.fromkeys(c["input"] for c in cases if "prelude" in c["name"].lower())
    )
