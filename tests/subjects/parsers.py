"""h11 as a subject for --python. It reads from a buffer."""

import h11

HEAD = b"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"


def chunked(body):
    """The request must end exactly where this body does."""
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
