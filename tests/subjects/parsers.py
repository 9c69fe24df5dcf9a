"""Parsers from PyPI, as subjects for --python. Each parser reads from a buffer."""

HEAD = b"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"


def chunked(body):
    """The request must end exactly where this body does."""
    import h11

    server = h11.Connection(h11.SERVER)
    server.receive_data(HEAD + body)
    server.receive_data(b"")
    try:
        while not isinstance(event := server.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.ConnectionClosed):
                return False
    except h11.RemoteProtocolError as error:
        raise ValueError(error) from None
    return not server.trailing_data[0]


def date_time(text):
    from rfc3339_validator import validate_rfc3339

    return validate_rfc3339(text)


def uri(text):
    from rfc3986 import exceptions, uri_reference, validators

    validator = validators.Validator().require_presence_of("scheme")
    validator.check_validity_of(*validator.COMPONENT_NAMES)
    try:
        validator.validate(reference := uri_reference(text))
    except exceptions.ValidationError as error:
        raise ValueError(error.args[0]) from None
    # uri_reference() repairs a text by percent-encoding it, before the validator looks.
    return all(part in text for part in reference if part) and reference
