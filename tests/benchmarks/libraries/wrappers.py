"""Each library as a subject, with its strictest settings. None opens a connection."""


def mailbox(text):
    from email_validator import validate_email

    return validate_email(
        text,
        check_deliverability=False,  # no DNS
        globally_deliverable=False,
        allow_smtputf8=False,
        allow_quoted_local=True,
        allow_domain_literal=True,
    )


def message(data):
    """One whole request or response, and nothing after it."""
    import h11

    is_response = data.startswith(b"HTTP/")
    peer = h11.Connection(h11.CLIENT if is_response else h11.SERVER)
    if is_response:
        peer.send(h11.Request(method="GET", target="/", headers=[("Host", "a")]))
    peer.receive_data(data)
    peer.receive_data(b"")
    last = h11.EndOfMessage, h11.InformationalResponse
    try:
        while not isinstance(event := peer.next_event(), last):
            if isinstance(event, h11.ConnectionClosed):
                return False
    except h11.RemoteProtocolError as error:
        raise ValueError(error) from None
    return not peer.trailing_data[0]
