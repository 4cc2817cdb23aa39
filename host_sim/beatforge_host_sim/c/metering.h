/* How an emulator drives a cost_meter: before_instruction, then charge. Inline, as both run for each instruction.
 * The emulator defines PUSHED_BY_CALL: the bytes that a call instruction itself puts on the stack. */
#ifndef HARNESS_METERING_H
#define HARNESS_METERING_H

#include "meter.h"

#define STACK_PAINT 0xC7u

static inline void note_stack(cost_meter *meter, uint32_t lowest)
{
    if (lowest < meter->call_stack_top && meter->call_stack_top - lowest > meter->deepest_stack) {
        meter->deepest_stack = meter->call_stack_top - lowest;
    }
}

/* Paint shows what is written between two such looks, and they show a frame that is reserved but not filled. */
static inline void look_at_stack_pointer(cost_meter *meter)
{
    note_stack(meter, meter->stack_top(meter->chip) - PUSHED_BY_CALL);
}

static inline void begin_call(cost_meter *meter, uint32_t address)
{
    uint8_t *stack = meter->ram + (meter->stack_floor - meter->ram_address);
    const uint32_t top = meter->stack_top(meter->chip), floor = meter->stack_floor;
    /* An 8-bit chip has already pushed its return address: leave that. */
    for (uint32_t i = 0; floor + i + PUSHED_BY_CALL < top; i++) {
        stack[i] = STACK_PAINT;
    }
    meter->call_address = address;
    meter->call_stack_top = top;
    meter->call_cost = 0;
}

static inline void end_call(cost_meter *meter)
{
    uint32_t lowest = meter->stack_floor;
    while (lowest < meter->call_stack_top && meter->ram[lowest - meter->ram_address] == STACK_PAINT) {
        lowest++;
    }
    note_stack(meter, lowest);
    if (meter->call_address == meter->process_address) {
        if (meter->call_cost > meter->worst_cost) {
            meter->worst_cost = meter->call_cost;
            meter->worst_call = meter->calls;
        }
        meter->calls++;
    }
}

/* Returns whether the library pays for the instruction. */
static inline int before_instruction(cost_meter *meter, uint32_t address)
{
    const uint32_t halfword = (address - meter->code_address) / 2;
    const uint8_t owner = halfword < meter->code_halfwords ? meter->owners[halfword] : OWNER_HANDLER;
    if (owner == OWNER_HANDLER) {
        return 0;
    }
    if (owner != OWNER_CALLER && owner != meter->payer) {
        if (meter->payer == OWNER_DRIVER) {
            begin_call(meter, address);
        } else if (owner == OWNER_DRIVER) {
            end_call(meter);
        }
        meter->payer = owner;
    }
    return meter->payer != OWNER_DRIVER;
}

static inline void charge(cost_meter *meter, uint32_t address, uint32_t cost)
{
    meter->cost_by_halfword[(address - meter->code_address) / 2] += cost;
    meter->cost_by_owner[meter->payer] += cost;
    meter->call_cost += cost;
}

#endif
