/* For a chip with no operating system. The emulator loads each section where it runs.
 * machines.py fills in the addresses. */
SECTIONS
{
    . = $code_address;
    .text : { KEEP(*(.vectors)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
    . = $ram_address;
    .data : { *(.data .data.* .sdata .sdata.*) }
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) }
    stack_top = $ram_address + $ram_bytes;
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) *(.eh_frame*) *(.note*) }
}
