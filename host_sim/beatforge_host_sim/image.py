"""Reads a linked ELF file."""

from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection


@dataclass(frozen=True)
class Symbol:
    name: str
    address: int
    size: int
    in_flash: bool


@dataclass(frozen=True)
class Image:
    """What a chip's memory holds at reset. Make one with `read_image`."""

    entry: int
    segments: list[tuple[int, bytes]]
    """Each load address, and the bytes that go there."""
    symbols: list[Symbol]
    flash_bytes: int
    ram_bytes: int

    def symbol(self, name: str) -> Symbol:
        return next(symbol for symbol in self.symbols if symbol.name == name)

    def address_of(self, name: str) -> int:
        return self.symbol(name).address


def read_image(path: Path) -> Image:
    with path.open("rb") as file:
        elf = ELFFile(file)
        loaded = {i: part for i, part in enumerate(elf.iter_sections()) if part["sh_flags"] & SH_FLAGS.SHF_ALLOC}
        flash = {i: part["sh_size"] for i, part in loaded.items() if part["sh_type"] != "SHT_NOBITS"}
        ram = [part["sh_size"] for part in loaded.values() if part["sh_flags"] & SH_FLAGS.SHF_WRITE]
        table = elf.get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        symbols = []
        for symbol in table.iter_symbols():
            is_function = symbol["st_info"]["type"] == "STT_FUNC"
            address = symbol["st_value"] & ~int(is_function)  # the low bit of a Thumb function is only a mark
            symbols.append(Symbol(symbol.name, address, symbol["st_size"], symbol["st_shndx"] in flash))
        segments = [(part["p_paddr"], part.data()) for part in elf.iter_segments("PT_LOAD") if part["p_filesz"]]
        return Image(elf["e_entry"], segments, symbols, sum(flash.values()), sum(ram))
