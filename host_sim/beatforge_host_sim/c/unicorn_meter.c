/* Counts instructions in unicorn. A block hook, because its instruction hook skips conditionals that fail. */
#define PUSHED_BY_CALL 0
#include "metering.h"

typedef struct {
    void *engine;
    int (*read_register)(void *engine, int name, void *value);
    int stack_register;
    const uint8_t *instruction_bytes; /* for each halfword of code, the length of an instruction that starts there */
} unicorn_chip;

uint32_t unicorn_stack_top(void *opaque)
{
    const unicorn_chip *chip = opaque;
    uint64_t value = 0;
    chip->read_register(chip->engine, chip->stack_register, &value);
    return (uint32_t)value;
}

void meter_block(void *engine, uint64_t start, uint32_t bytes, void *opaque)
{
    cost_meter *meter = opaque;
    const unicorn_chip *chip = meter->chip;
    uint32_t address = (uint32_t)start;
    (void)engine;
    while (address < start + bytes && (address - meter->code_address) / 2 < meter->code_halfwords) {
        if (before_instruction(meter, address)) {
            charge(meter, address, 1);
            if (address == start) {
                look_at_stack_pointer(meter);
            }
        }
        address += chip->instruction_bytes[(address - meter->code_address) / 2];
    }
}
