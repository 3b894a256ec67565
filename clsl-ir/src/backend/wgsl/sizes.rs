//! Refuses types, functions and values that are larger than browsers take.
//!
//! The limits are those of Tint, Chromium's compiler, unless a comment says otherwise.

use clsl_base::FastMap;

use super::constants::MOST_ELEMENTS;
use crate::backend::text::{Printed, unsupported};
use crate::ir::{Function, Instruction, Module, Op, ValueKind};
use crate::types::{Space, Type, Types};

/// The most elements of an array that is not in a storage buffer.
const LONGEST_ARRAY: u32 = 65_535;
const MOST_MEMBERS: u32 = 16_383;
const MOST_KEYS: usize = 16_382;
const MOST_PARAMETERS: usize = 255;
/// The maximum nesting depth of a type. Tint's parser accepts only a few more levels of arrays.
const DEEPEST_TYPE: u32 = 120;

pub fn check(module: &Module) -> Printed<()> {
    let mut sizes = Sizes { types: &module.types, checked: FastMap::default() };
    for (_, function) in module.functions.iter() {
        for instruction in &function.instructions {
            check_instruction(module, function, instruction, &mut sizes)
                .map_err(|error| error.at(instruction.span))?;
        }
        function
            .parameters
            .iter()
            .try_for_each(|one| sizes.check(one.ty.pointee(), Space::Function))?;
    }
    Ok(())
}

/// Checks a function's number of parameters. `count` includes the samplers and the inputs that the back end adds.
pub fn check_parameters(count: usize, function: &Function) -> Printed<()> {
    if count <= MOST_PARAMETERS {
        return Ok(());
    }
    let message = format!(
        "WGSL has no function of more than {MOST_PARAMETERS} parameters, and with its samplers and \
         the stage's inputs that it reads, this one has {count}"
    );
    let help = "pass values in a struct, and declare textures with `define-uniform`";
    let span = function.instructions.first().map(|first| first.span).unwrap_or_default();
    Err(unsupported(None, message, help).at(span))
}

fn too_many(what: &str, most: impl std::fmt::Display, parts: &str, help: &str) -> Printed<()> {
    Err(unsupported(None, format!("WGSL has no {what} of more than {most} {parts}"), help))
}

fn check_instruction(
    module: &Module,
    function: &Function,
    instruction: &Instruction,
    sizes: &mut Sizes,
) -> Printed<()> {
    let operands = function.operands(instruction);
    if instruction.op == Op::Construct && operands.len() > MOST_ELEMENTS {
        return too_many("constructor", MOST_ELEMENTS, "elements", "fill the array in a loop");
    }
    if instruction.op == Op::Switch && operands.len() / 2 - 1 > MOST_KEYS {
        return too_many("`case`", MOST_KEYS, "keys", "look the value up in an array");
    }
    for operand in operands {
        // Any other operand was checked where it was made.
        if let ValueKind::Global(_) | ValueKind::Local(_) | ValueKind::Constant(_) = operand.kind()
        {
            let ty = module.type_of(function, *operand);
            sizes.check(ty.pointee(), ty.space().unwrap_or(Space::Function))?;
        }
    }
    sizes.check(instruction.ty, Space::Function)
}

struct Sizes<'a> {
    types: &'a Types,
    /// The types that have passed the check, each with its address space.
    checked: FastMap<(Type, Space), ()>,
}

impl Sizes<'_> {
    fn check(&mut self, ty: Type, space: Space) -> Printed<()> {
        let is_aggregate = ty.space().is_none() && (ty.is_array() || ty.is_struct());
        if !is_aggregate || space == Space::Handle || self.checked.insert((ty, space), ()).is_some()
        {
            return Ok(());
        }
        let (types, count) = (self.types, self.types.part_count(ty).unwrap_or(0));
        if types.depth(ty) > DEEPEST_TYPE {
            let help = "put fewer arrays and structs inside one another";
            return too_many("type", DEEPEST_TYPE, "levels", help);
        }
        if ty.is_struct() && count > MOST_MEMBERS {
            return too_many("struct or block", MOST_MEMBERS, "members", "gather them in arrays");
        }
        // In push constants, an array is spelled as a struct.
        let longest = if space == Space::Push { MOST_MEMBERS } else { LONGEST_ARRAY };
        if space != Space::Storage && count > longest {
            let help = "keep it in a storage buffer, and read and write its elements there";
            return too_many("array", longest, "elements outside a storage buffer", help);
        }
        if let Some(array) = types.as_array(ty) {
            return self.check(array.element, space);
        }
        types.members(ty).iter().try_for_each(|member| self.check(member.ty, space))
    }
}
