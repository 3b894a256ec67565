//! Prints a module as SPIR-V assembly, byte for byte as `spirv-dis` does.

#[rustfmt::skip]
mod generators;
mod names;
mod numbers;

use std::io::{self, Write};

use self::names::Names;
use self::numbers::Literal;
use crate::grammar::{Category, Enumerant, OperandKind};
use crate::read::{Decoded, Header, Module, Value};
use crate::walk::bits;

/// The column at which opcodes start.
const INDENT: usize = 15;

/// How assembly spells ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ids {
    /// By name: ids by their `OpName`, built-in variables by GLSL's names, and types and constants by a description.
    #[default]
    Named,
    /// As numbers, which `spirv-as --preserve-numeric-ids` keeps.
    Raw,
}

impl Module {
    /// The module as `spirv-dis` prints it. Bytes of a string that are not UTF-8 become U+FFFD.
    ///
    /// ```
    /// use clsl_spirv::read::{Ids, Module};
    ///
    /// let module = Module::from_words(&[0x0723_0203, 0x1_0600, 0, 2, 0, 0x4_0015, 1, 32, 0])?;
    /// assert!(module.disassemble(Ids::Named).ends_with("%uint = OpTypeInt 32 0\n"));
    /// assert!(module.disassemble(Ids::Raw).ends_with("%1 = OpTypeInt 32 0\n"));
    /// # Ok::<(), clsl_spirv::read::ReadError>(())
    /// ```
    pub fn disassemble(&self, ids: Ids) -> String {
        let mut text = Vec::new();
        self.write_assembly(ids, &mut text).expect("a vector takes any bytes");
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Writes the bytes that `spirv-dis` prints, in many small writes.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_assembly(&self, ids: Ids, mut out: impl Write) -> io::Result<()> {
        let names = match ids {
            Ids::Named => Names::of(self),
            Ids::Raw => Names::default(),
        };
        header(&mut out, self.header())?;
        self.instructions().try_for_each(|instruction| line(&mut out, &names, instruction))
    }
}

fn header(out: &mut dyn Write, header: Header) -> io::Result<()> {
    let Header { version, generator, bound, schema } = header;
    write!(out, "; SPIR-V\n; Version: {version}\n; Generator: ")?;
    let tool = generator >> 16;
    match generators::GENERATORS.iter().find(|known| known.0 == tool) {
        Some((_, name)) => write!(out, "{name}")?,
        None => write!(out, "Unknown({tool})")?,
    }
    writeln!(out, "; {}\n; Bound: {bound}\n; Schema: {schema}", generator & 0xffff)
}

fn line(out: &mut dyn Write, names: &Names, instruction: Decoded<'_>) -> io::Result<()> {
    let result = instruction.result().map(|id| format!("%{} = ", names.get(id)));
    write!(out, "{:>INDENT$}{}", result.unwrap_or_default(), instruction.grammar())?;
    for value in instruction.values() {
        match *value {
            Value::Result(_) => {}
            Value::Id(id) => write!(out, " %{}", names.get(id))?,
            Value::Number(number, bits) => write!(out, " {}", Literal(number, bits))?,
            Value::String(ref range) => string(out, instruction.string(range))?,
            Value::Enumerant(kind, set) if kind.category() == Category::BitEnum && set != 0 => {
                for (index, bit) in bits(set).enumerate() {
                    let separator = if index == 0 { ' ' } else { '|' };
                    write!(out, "{separator}{}", enumerant_name(kind, bit))?;
                }
            }
            Value::Enumerant(kind, value) => write!(out, " {}", enumerant_name(kind, value))?,
            Value::Inner(number) => match instruction.inner().map(|inner| inner.name()) {
                Some(name) if instruction.op() == crate::spirv::Op::SpecConstantOp => {
                    write!(out, " {}", name.strip_prefix("Op").unwrap_or(name))?;
                }
                Some(name) => write!(out, " {name}")?,
                None => write!(out, " {number}")?,
            },
        }
    }
    writeln!(out)
}

/// The name of an enumerant. Only the empty set of a bit mask may have no name.
fn enumerant_name(kind: OperandKind, value: u32) -> &'static str {
    kind.enumerant(value).map_or("", Enumerant::name)
}

fn string(out: &mut dyn Write, mut bytes: &[u8]) -> io::Result<()> {
    out.write_all(b" \"")?;
    while let Some(at) = bytes.iter().position(|byte| b"\"\\".contains(byte)) {
        out.write_all(&bytes[..at])?;
        out.write_all(&[b'\\', bytes[at]])?;
        bytes = &bytes[at + 1..];
    }
    out.write_all(bytes)?;
    out.write_all(b"\"")
}
