"""The host's end of `c/ports/mailbox.c`."""

import io
import struct

from ..image import Image

_READ, _WRITE = 0, 1


class Mailbox:
    """Gives the driver its input and keeps its output. `symbol_offset` is what the linker adds to RAM addresses."""

    def __init__(self, image: Image, ram: memoryview, ram_address: int, request: bytes, symbol_offset: int = 0) -> None:
        self.doorbell = image.address_of("ring_host")
        self.output = io.BytesIO()
        self.finished = False
        self._input = io.BytesIO(request)
        self._ram = ram
        self._ram_address = ram_address
        self._request_offset = image.address_of("host_request") - symbol_offset - ram_address

    def serve(self) -> None:
        """Call this whenever the chip is about to execute `doorbell`."""
        operation, address, size = struct.unpack_from("<3I", self._ram, self._request_offset)
        buffer = self._ram[address - self._ram_address :][:size]
        if operation == _READ:
            self._input.readinto(buffer)
        elif operation == _WRITE:
            self.output.write(buffer)
        else:
            self.finished = True
