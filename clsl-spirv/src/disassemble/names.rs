//! Names ids as `spirv-dis` does. The first instruction that can name an id decides.

use std::borrow::Cow;
use std::collections::HashMap;

use super::enumerant_name;
use super::numbers::Literal;
use crate::Id;
use crate::grammar::OperandKind;
use crate::read::{Decoded, Module, Value};
use crate::spirv::{BuiltIn, Decoration, FPEncoding, Op};

/// The maximum length of a name built from other names, which could otherwise double in length at each level.
const LONGEST: usize = 4096;

#[derive(Default)]
pub(super) struct Names {
    by_id: HashMap<Id, String>,
    /// Each name that is taken, with the next suffix to try on it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub fn of(module: &Module) -> Self {
        let mut names = Self::default();
        for instruction in module.instructions() {
            match (instruction.op(), instruction.values(), instruction.result()) {
                (Op::Name, [Value::Id(id), Value::String(name)], _) => {
                    names.give(*id, instruction.string(name));
                }
                (Op::Decorate, ..) => {
                    if let [_, id, decoration, value] = *instruction.words()
                        && decoration == Decoration::BuiltIn as u32
                        && let Some(name) = built_in_name(value)
                    {
                        names.give(id, name.as_bytes());
                    }
                }
                (.., Some(id)) if !names.by_id.contains_key(&id) => {
                    let name = names.describe(instruction).filter(|name| name.len() <= LONGEST);
                    names.give(id, name.unwrap_or_else(|| id.to_string()).as_bytes());
                }
                _ => {}
            }
        }
        names
    }

    pub fn get(&self, id: Id) -> Cow<'_, str> {
        self.by_id.get(&id).map_or_else(|| id.to_string().into(), Cow::from)
    }

    fn give(&mut self, id: Id, wanted: &[u8]) {
        if self.by_id.contains_key(&id) {
            return;
        }
        let mut name = identifier(wanted);
        if let Some(mut suffix) = self.taken.get(&name).copied() {
            let stem = name.clone();
            while self.taken.contains_key(&name) {
                name = format!("{stem}_{suffix}");
                suffix += 1;
            }
            self.taken.insert(stem, suffix);
        }
        self.taken.insert(name.clone(), 0);
        self.by_id.insert(id, name);
    }

    /// A descriptive name for a type or a constant.
    fn describe(&self, instruction: Decoded<'_>) -> Option<String> {
        let name = |id| self.get(id);
        let class = |value| enumerant_name(OperandKind::StorageClass, value);
        Some(match (instruction.op(), &instruction.words()[1..]) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, &[_, width, signedness]) => integer_name(width, signedness != 0),
            (Op::TypeFloat, &[_, width, ref encoding @ ..]) => {
                match (width, encoding.first().copied().and_then(FPEncoding::from_u32)) {
                    (_, Some(FPEncoding::BFloat16KHR)) => "bfloat16".into(),
                    (_, Some(FPEncoding::Float8E4M3EXT)) => "fp8e4m3".into(),
                    (_, Some(FPEncoding::Float8E5M2EXT)) => "fp8e5m2".into(),
                    (16, _) => "half".into(),
                    (32, _) => "float".into(),
                    (64, _) => "double".into(),
                    _ => format!("fp{width}"),
                }
            }
            (Op::TypeVector, &[_, part, count]) => format!("v{count}{}", name(part)),
            (Op::TypeMatrix, &[_, part, count]) => format!("mat{count}{}", name(part)),
            (Op::TypeArray, &[_, part, length]) => format!("_arr_{}_{}", name(part), name(length)),
            (Op::TypeRuntimeArray, &[_, part]) => format!("_runtimearr_{}", name(part)),
            (Op::TypeNodePayloadArrayAMDX, &[_, part]) => format!("_payloadarr_{}", name(part)),
            (Op::TypePointer, &[_, place, to]) => format!("_ptr_{}_{}", class(place), name(to)),
            (Op::TypeUntypedPointerKHR, &[_, place]) => format!("_ptr_{}", class(place)),
            (Op::TypeStruct, &[id, ..]) => format!("_struct_{id}"),
            (Op::TypePipe, &[_, access]) => {
                format!("Pipe{}", enumerant_name(OperandKind::AccessQualifier, access))
            }
            (
                Op::TypeEvent
                | Op::TypeDeviceEvent
                | Op::TypeReserveId
                | Op::TypeQueue
                | Op::TypePipeStorage
                | Op::TypeNamedBarrier,
                _,
            ) => instruction.grammar().name().strip_prefix("OpType")?.into(),
            (Op::ConstantTrue, _) => "true".into(),
            (Op::ConstantFalse, _) => "false".into(),
            (op, operands) => match (op, instruction.values().last()?) {
                (Op::TypeOpaque, Value::String(text)) => {
                    format!("Opaque_{}", identifier(instruction.string(text)))
                }
                (Op::Constant, &Value::Number(number, bits)) => {
                    let value = Literal(number, bits).to_string().replace('-', "n");
                    format!("{}_{value}", name(*operands.first()?))
                }
                _ => return None,
            },
        })
    }
}

fn identifier(text: &[u8]) -> String {
    let text = if text.is_empty() { b"_" } else { text };
    text.iter().map(|&byte| if byte.is_ascii_alphanumeric() { byte.into() } else { '_' }).collect()
}

fn integer_name(width: u32, is_signed: bool) -> String {
    let sign = if is_signed { "" } else { "u" };
    match width {
        8 => format!("{sign}char"),
        16 => format!("{sign}short"),
        32 => format!("{sign}int"),
        64 => format!("{sign}long"),
        _ if is_signed => format!("i{width}"),
        _ => format!("u{width}"),
    }
}

/// GLSL's or OpenCL's name, for the built-in variables that `spirv-dis` has one for.
fn built_in_name(value: u32) -> Option<String> {
    use BuiltIn::*;
    let name = enumerant_name(OperandKind::BuiltIn, value);
    Some(match BuiltIn::from_u32(value)? {
        Position | PointSize | ClipDistance | CullDistance | VertexId | InstanceId
        | PrimitiveId | InvocationId | Layer | ViewportIndex | TessLevelOuter | TessLevelInner
        | TessCoord | PatchVertices | FragCoord | PointCoord | FrontFacing | SampleId
        | SamplePosition | SampleMask | FragDepth | HelperInvocation | NumWorkgroups
        | WorkgroupSize | WorkgroupId | LocalInvocationId | GlobalInvocationId
        | LocalInvocationIndex | VertexIndex | InstanceIndex | BaseInstance => {
            format!("gl_{}", name.replace("Id", "ID").replace("Workgroup", "WorkGroup"))
        }
        WorkDim
        | GlobalSize
        | EnqueuedWorkgroupSize
        | GlobalOffset
        | GlobalLinearId
        | SubgroupSize
        | SubgroupMaxSize
        | NumSubgroups
        | NumEnqueuedSubgroups
        | SubgroupId
        | SubgroupLocalInvocationId => name.into(),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            format!("{name}KHR")
        }
        _ => return None,
    })
}
