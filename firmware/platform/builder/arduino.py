"""The Arduino AVR core, as the system's package installs it, or from the folder that ARDUINO_AVR_CORE names."""

import os
import sys
from pathlib import Path

from SCons.Script import DefaultEnvironment

env = DefaultEnvironment()
root = Path(os.environ.get("ARDUINO_AVR_CORE", "/usr/share/arduino/hardware/arduino/avr"))
core = root / "cores" / "arduino"
if not core.is_dir():
    cure = "install it (on Debian or Ubuntu, `apt install arduino-core-avr`), or set ARDUINO_AVR_CORE to its folder"
    sys.exit(f"Error: there is no Arduino AVR core in {root}: {cure}")

env.Append(
    CPPDEFINES=[("ARDUINO", 10808), "ARDUINO_ARCH_AVR"],
    CPPPATH=[str(core), str(root / "variants" / env.BoardConfig().get("build.variant"))],
)
# String needs a macro that Debian's compiler lacks, and the assembly only serves pulseIn.
sources = "+<*.c> +<*.cpp> -<wiring_pulse.c>"
core_env = env.Clone()
core_env.Append(CPPDEFINES=[("DECIMAL_DIG", "__DECIMAL_DIG__")])
env.Prepend(LIBS=[core_env.BuildLibrary("$BUILD_DIR/FrameworkArduino", str(core), sources)])
