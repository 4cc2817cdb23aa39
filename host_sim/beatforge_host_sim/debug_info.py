"""Leads from a built driver's addresses back to the library's source, through its DWARF."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any

from elftools.elf.elffile import ELFFile

_DW_OP_ADDR = 0x03


@dataclass
class Origin:
    """Where a halfword of the library's code came from."""

    line: int
    function: str = ""
    """The function that holds that line, even if it was inlined."""
    call_lines: tuple[int, ...] = ()
    """The calls through which it was inlined, innermost first."""


@dataclass
class DebugInfo:
    """Code is listed by the address of each halfword. Code in neither list is the compiler's runtime."""

    library_code: dict[int, Origin] = field(default_factory=dict)
    driver_code: list[int] = field(default_factory=list)
    variable_lines: dict[int, int] = field(default_factory=dict)
    """For the address of each of the library's tables, the line that defines it."""
    state_fields: dict[str, int] = field(default_factory=dict)
    """Bytes, with the padding that follows."""


def read_debug_info(driver: Path, prefix: str) -> DebugInfo:
    info = DebugInfo()
    with driver.open("rb") as file:
        dwarf: Any = ELFFile(file).get_dwarf_info(relocate_dwarf_sections=False)
        for unit in dwarf.iter_CUs():
            top = unit.get_top_DIE()
            name = PurePath(_name(top)).name
            if name == "library.c":
                info.library_code = {at: Origin(line) for at, line in _lines(unit, f"{prefix}.c")}
                _read_scope(top, info, f"{prefix}_state", ())
            elif name in ("driver.c", "mailbox.c"):
                info.driver_code += (at for at, _ in _lines(unit, name))
    return info


def _lines(unit: Any, file_name: str) -> Iterator[tuple[int, int]]:
    """Each halfword's address and line. Code from a header, or with no line, goes with the code before it."""
    program = unit.dwarfinfo.line_program_for_CU(unit)
    files = {i for i, file in enumerate(program["file_entry"], 1) if PurePath(file.name.decode()).name == file_name}
    rows = [entry.state for entry in program.get_entries() if entry.state]
    line, starting, discarded = 0, True, False
    for row, following in pairwise(rows):
        if starting:
            discarded = _is_discarded(row.address)
        starting = row.end_sequence
        if row.line and row.file in files:
            line = row.line
        if not (discarded or row.end_sequence):
            yield from ((at, line) for at in range(row.address, following.address, 2))


def _read_scope(scope: Any, info: DebugInfo, state_type: str, call_lines: tuple[int, ...]) -> None:
    """Visits outer functions before those inlined into them, so that the innermost has the last word."""
    for entry in scope.iter_children():
        lines = call_lines
        if entry.tag in ("DW_TAG_subprogram", "DW_TAG_inlined_subroutine"):
            if call_line := _value(entry, "DW_AT_call_line"):
                lines = (call_line, *call_lines)
            function = _name(entry)
            for start, end in _ranges(entry):
                for origin in filter(None, map(info.library_code.get, range(start, end, 2))):
                    origin.function, origin.call_lines = function, lines
        elif entry.tag == "DW_TAG_variable":
            location = _value(entry, "DW_AT_location")
            if isinstance(location, list) and location[:1] == [_DW_OP_ADDR]:
                info.variable_lines[int.from_bytes(location[1:], "little")] = _value(entry, "DW_AT_decl_line") or 0
        elif entry.tag == "DW_TAG_typedef" and _name(entry) == state_type:
            info.state_fields = _field_sizes(entry.get_DIE_from_attribute("DW_AT_type"))
        _read_scope(entry, info, state_type, lines)


def _ranges(entry: Any) -> list[tuple[int, int]]:
    """DWARF 4, with a section for each function: range lists are absolute, and `high_pc` is a length."""
    if (offset := _value(entry, "DW_AT_ranges")) is not None:
        parts = entry.dwarfinfo.range_lists().get_range_list_at_offset(offset, entry.cu)
        ranges = [(part.begin_offset, part.end_offset) for part in parts if hasattr(part, "begin_offset")]
    elif start := _value(entry, "DW_AT_low_pc"):
        ranges = [(start, start + _value(entry, "DW_AT_high_pc"))]
    else:
        ranges = []
    return [(start & ~1, end) for start, end in ranges if not _is_discarded(start)]


def _is_discarded(address: int) -> bool:
    """The linker moves the debug information of a function that it drops to one end of the address space."""
    return not 1 < address < 2**32 - 2


def _field_sizes(structure: Any) -> dict[str, int]:
    offsets = {_name(member): _value(member, "DW_AT_data_member_location") for member in structure.iter_children()}
    offsets = {name: offset for name, offset in offsets.items() if offset is not None}
    ends = [*list(offsets.values())[1:], _value(structure, "DW_AT_byte_size")]
    return {name: end - offset for (name, offset), end in zip(offsets.items(), ends, strict=True)}


def _name(entry: Any) -> str:
    while "DW_AT_abstract_origin" in entry.attributes:
        entry = entry.get_DIE_from_attribute("DW_AT_abstract_origin")
    return bytes(_value(entry, "DW_AT_name") or b"").decode(errors="replace")


def _value(entry: Any, attribute: str) -> Any:
    return entry.attributes[attribute].value if attribute in entry.attributes else None
