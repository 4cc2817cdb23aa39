"""Reads the tests' lines for `pio test`. Unity, the default, would have to be downloaded."""

import re
from pathlib import Path

from platformio.public import TestCase, TestRunnerBase, TestStatus

QEMU = "qemu-system-arm -M {machine} -nodefaults -display none -semihosting -serial stdio -kernel"
SIMAVR = "simavr --mcu {machine} --freq 16000000"


class CustomTestRunner(TestRunnerBase):
    def setup(self) -> None:
        """A real board is reached through its serial port, and an emulated one is a program."""
        config, name = self.project_config, self.test_suite.env_name
        if machine := config.get(f"env:{name}", "custom_machine", ""):
            image = Path(config.get("platformio", "build_dir"), name, "firmware.elf")
            emulator = SIMAVR if machine.startswith("atmega") else QEMU
            command = [*emulator.format(machine=machine).split(), str(image)]
            config.set(f"env:{name}", "test_testing_command", command)

    def on_testing_line_output(self, line: str) -> None:
        case = re.search(r"case (\w+) (PASS|FAIL)", line)
        if case or self.options.verbose:
            super().on_testing_line_output(line)
        if case:
            status = TestStatus.PASSED if case[2] == "PASS" else TestStatus.FAILED
            self.test_suite.add_case(TestCase(case[1], status, stdout=line))
        elif "all cases ran" in line:
            self.test_suite.on_finish()

    def stage_testing(self) -> None:
        """PlatformIO would count a run that stopped early as a pass."""
        super().stage_testing()
        if not self.options.without_testing and not self.test_suite.is_finished():
            raise RuntimeError("the board stopped before its last case")
