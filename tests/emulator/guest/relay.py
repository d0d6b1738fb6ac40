"""Carries TCP connections over one byte stream, for "lab run --port".

The launcher imports this for the host's end. Run as a script, it is the
guest's end. Both ends use 127.0.0.1 only.
"""
import os
import select
import socket
import struct
import sys

# A frame is this header (connection, port, length) and then the data. A port
# opens the connection; otherwise, a length of zero ends one direction of it.
HEADER = struct.Struct("<IHI")


class Relay:
    def __init__(self, channel: int, listeners: dict[socket.socket, int]) -> None:
        self.channel = channel
        self.listeners = listeners  # Each listening socket leads to a port in the guest.
        self.readable: dict[socket.socket, int] = {}
        self.writable: dict[int, socket.socket] = {}
        self.count = 0
        self.incoming = self.outgoing = b""
        os.set_blocking(channel, False)

    def send(self, number: int, port: int = 0, data: bytes = b"") -> None:
        self.outgoing += HEADER.pack(number, port, len(data)) + data

    def add(self, number: int, connection: socket.socket) -> None:
        self.readable[connection] = number
        self.writable[number] = connection

    def deliver(self, number: int, port: int, data: bytes) -> None:
        try:
            if port:
                connection = socket.socket()
                connection.connect(("127.0.0.1", port))
                self.add(number, connection)
            elif data:
                self.writable[number].sendall(data)
            else:
                self.writable.pop(number).shutdown(socket.SHUT_WR)
        except (OSError, KeyError):
            if port:
                self.send(number)

    def receive(self) -> bool:
        data = os.read(self.channel, 65536)
        self.incoming += data
        while len(self.incoming) >= HEADER.size:
            number, port, length = HEADER.unpack_from(self.incoming)
            end = HEADER.size + length
            if len(self.incoming) < end:
                break
            self.deliver(number, port, self.incoming[HEADER.size:end])
            self.incoming = self.incoming[end:]
        return bool(data)

    def forward(self, connection: socket.socket) -> None:
        try:
            data = connection.recv(32768)
        except OSError:
            data = b""
        self.send(self.readable[connection], data=data)
        if not data:
            del self.readable[connection]

    def run(self) -> None:
        while True:
            ready, room, _ = select.select([self.channel, *self.listeners, *self.readable],
                                           [self.channel] if self.outgoing else [], [])
            if room:
                self.outgoing = self.outgoing[os.write(self.channel, self.outgoing):]
            for source in ready:
                if source in self.listeners:
                    self.count += 1
                    self.add(self.count, source.accept()[0])
                    self.send(self.count, port=self.listeners[source])
                elif source in self.readable:
                    self.forward(source)
                elif not self.receive():
                    return


if __name__ == "__main__":
    Relay(os.open(sys.argv[1], os.O_RDWR), {}).run()
