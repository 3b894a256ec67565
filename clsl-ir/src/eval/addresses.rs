//! Device addresses, which point into one contiguous block of bytes that the host supplies.

use clsl_types::__private::FIRST_ADDRESS;

use super::Defined;
use super::invocation::Running;
use super::prepare::OFFSET_BITS;
use crate::types::Layout;

impl Running<'_, '_, '_> {
    pub fn offset_address(&mut self) {
        self.put(0, self.cell(0, 0).wrapping_add(self.cell(1, 0) * self.cell(2, 0)));
    }

    /// Turns an address into a pointer. The addressed memory is numbered as if it were one more global after the last.
    pub fn at_address(&mut self, layout: Layout) -> Defined<()> {
        let (module, address) = (&self.world.executable.module, self.cell(0, 0));
        let (ty, memory) = (self.step.result.ty.pointee(), module.globals.len());
        let (size, alignment) = (module.types.size(ty, layout), module.types.alignment(ty, layout));
        let length = self.world.resources.memory_size() as u64;
        match address
            .checked_sub(FIRST_ADDRESS)
            .filter(|offset| offset.saturating_add(size) <= length)
        {
            None if address == 0 => Err("this reaches memory through a null pointer".into()),
            None => Err(format!("the {size} bytes at the address {address:#x} are in no memory")),
            Some(_) if !address.is_multiple_of(alignment.into()) => {
                Err(format!("the address {address:#x} is not a multiple of {alignment}"))
            }
            Some(offset) => {
                self.put(0, (memory as u64) << OFFSET_BITS | offset);
                Ok(())
            }
        }
    }
}
