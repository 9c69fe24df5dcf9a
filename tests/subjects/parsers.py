"""h11 as a subject for --python. It reads from a buffer."""

import h11


def request(data):
    """One whole request, and nothing after it."""
    server = h11.Connection(h11.SERVER)
    server.receive_data(data)
    server.receive_data(b"")
    try:
        while not isinstance(event := server.next_event(), h11.EndOfMessage):
            if isinstance(event, h11.ConnectionClosed):
                return False
    except h11.RemoteProtocolError as error:
        raise ValueError(error) from None
    return not server.trailing_data[0]
