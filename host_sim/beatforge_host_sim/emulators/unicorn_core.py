"""Runs a driver on a Cortex-M or RISC-V core in unicorn."""

import ctypes
import mmap
import threading
from pathlib import Path
from typing import Any

import numpy as np
import unicorn
from unicorn import arm_const, riscv_const
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from beatforge_codegen.targets import Unicorn

from ..errors import CrashError
from ..image import read_image
from .mailbox import Mailbox
from .meter import Meter, ffi, load_emulator_glue
from .process import patience

_FLASH_BYTES = 2**22
_STACK_BYTES = 2**14
"""How deep a meter looks."""

_CORES = {
    # Not UC_MODE_MCLASS, which means a Cortex-M33 whatever CPU is asked for.
    "arm": (unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB, arm_const, arm_const.UC_ARM_REG_SP),
    "riscv": (unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32, riscv_const, riscv_const.UC_RISCV_REG_SP),
}


def run_unicorn(core: Unicorn, driver: Path, request: bytes, meter: Meter | None = None) -> bytes:
    architecture, mode, constants, stack_register = _CORES[core.architecture]
    image = read_image(driver)
    stack_top = image.address_of("stack_top")
    ram = memoryview(mmap.mmap(-1, stack_top - core.ram_address))

    engine: Any = Uc(architecture, mode)
    engine.ctl_set_cpu_model(getattr(constants, core.cpu))
    engine.mem_map(core.code_address, _FLASH_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
    engine.mem_map_ptr(
        core.ram_address, len(ram), unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE, _address(ffi.from_buffer(ram))
    )
    for address, content in image.segments:
        engine.mem_write(address, content)
    engine.reg_write(stack_register, stack_top)

    mailbox = Mailbox(image, ram, core.ram_address, request)

    def answer(*_: object) -> None:
        mailbox.serve()
        if mailbox.finished:
            engine.emu_stop()

    engine.hook_add(unicorn.UC_HOOK_BLOCK, answer, begin=mailbox.doorbell, end=mailbox.doorbell)
    if meter:
        _install(meter, engine, core, ram)

    watchdog = threading.Timer(patience(request), engine.emu_stop)  # unicorn's own timeout keeps a core busy
    watchdog.start()
    try:
        engine.emu_start(image.entry, 0)
    except UcError as error:
        raise CrashError(f"the C faulted on the emulated chip: {error}") from None
    finally:
        watchdog.cancel()
    if not mailbox.finished:
        raise CrashError(f"the C did not finish in {patience(request):.0f} s")
    return mailbox.output.getvalue()


def _install(meter: Meter, engine: Any, core: Unicorn, ram: memoryview) -> None:
    """unicorn's Python API takes only Python hooks, which are several times slower: hence its private names."""
    glue = load_emulator_glue("unicorn_meter.c")
    halfwords = np.frombuffer(engine.mem_read(meter.c.code_address, 2 * len(meter.owners)), "<u2")
    is_long = halfwords >= 0xE800 if core.architecture == "arm" else halfwords % 4 == 3
    lengths = ffi.new("uint8_t[]", np.where(is_long, 4, 2).tolist())
    read_register = ffi.cast("void *", ctypes.cast(uclib.uc_reg_read, ctypes.c_void_p).value)
    *_, stack_register = _CORES[core.architecture]
    chip = ffi.new("unicorn_chip *", [ffi.cast("void *", engine._uch.value), read_register, stack_register, lengths])
    engine.meter_memory = chip, lengths  # cffi frees what Python no longer refers to
    meter.attach(chip, glue.unicorn_stack_top, ram, core.ram_address, core.ram_address + len(ram) - _STACK_BYTES)

    handle, everywhere = ctypes.byref(ctypes.c_size_t()), (1, 0)
    callback = (_address(glue.meter_block), _address(meter.c))
    if status := uclib.uc_hook_add(engine._uch, handle, unicorn.UC_HOOK_BLOCK, *callback, *everywhere):
        raise CrashError(f"unicorn refused the instruction counter, with status {status}")


def _address(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))
