"""Builds for an emulated Cortex-M or AVR, with the GCC on PATH."""

import shutil
import sys

from SCons.Script import Default, DefaultEnvironment

env = DefaultEnvironment()
mcu = env.BoardConfig().get("build.mcu")

if mcu.startswith("atmega"):
    # As the official platform builds, so that sizes and the stack are close to a real board's.
    tools, packages = "avr-", "gcc-avr avr-libc"
    machine, linking = [f"-mmcu={mcu}", "-Os", "-flto"], ["-fuse-linker-plugin"]
else:
    tools, packages = "arm-none-eabi-", "gcc-arm-none-eabi"
    machine, linking = [f"-mcpu={mcu}", "-mthumb", "-O2", "-ffreestanding"], ["-nostdlib"]
    env.Replace(LDSCRIPT_PATH=env.BoardConfig().get("build.ldscript"))

if not shutil.which(f"{tools}gcc"):
    sys.exit(f"Error: {tools}gcc is not on PATH: install it (on Debian or Ubuntu, `apt install {packages}`)")

env.Replace(
    CC=f"{tools}gcc",
    CXX=f"{tools}g++",
    AR=f"{tools}gcc-ar",
    RANLIB=f"{tools}gcc-ranlib",
    SIZETOOL=f"{tools}size",
    PROGNAME="firmware",
    PROGSUFFIX=".elf",
)
env.Append(
    CCFLAGS=[*machine, "-g", "-ffunction-sections", "-fdata-sections"],
    CFLAGS=["-std=gnu11"],
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"],
    CPPDEFINES=[("F_CPU", "$BOARD_F_CPU")],
    LINKFLAGS=[*machine, *linking, "-Wl,--gc-sections"],
    LIBS=["gcc"],
)
Default(env.BuildProgram())
