//! What is written only with the option `debug`: source lines, and calls of `debug-format`.

use clsl_base::{FastMap, Sources};
use clsl_spirv::Id;
use clsl_spirv::spirv::{Op as Spirv, SourceLanguage};

use super::{Limit, NO_ID, Writer};
use crate::ir::{Instruction, Value};
use crate::types::{Scalar, ScalarKind, Type};

#[derive(Default)]
pub(super) struct Debugging {
    /// For each source, the id of its name's string and the positions at which its lines start.
    files: FastMap<usize, (Id, Vec<u32>)>,
    printing_set: Id,
}

impl Debugging {
    pub fn prints(&self) -> bool {
        self.printing_set != NO_ID
    }
}

impl Writer<'_> {
    fn string(&mut self, text: &str) -> Id {
        self.limit(text.len(), Limit::TEXT);
        let id = self.builder.new_id();
        self.builder.write_text(Spirv::String, &[id], text, &[]);
        id
    }

    pub(super) fn mark_line(&mut self, sources: &Sources, instruction: &Instruction) {
        let Some(source) = sources.index(instruction.span) else { return };
        if !self.debugging.files.contains_key(&source) {
            let (name, lines) = sources.lines(source);
            let file = self.string(&name.replace('\0', ""));
            self.builder.write(Spirv::Source, &[SourceLanguage::Unknown as u32, 0, file]);
            self.debugging.files.insert(source, (file, lines));
        }
        let ((file, lines), at) = (&self.debugging.files[&source], instruction.span.start);
        let line = lines.partition_point(|start| *start <= at);
        self.builder.write(Spirv::Line, &[*file, line as u32, at - lines[line - 1] + 1]);
    }

    pub(super) fn print(&mut self, operands: &[Value]) -> Id {
        const DEBUG_PRINTF: u32 = 1;
        let (mut values, mut text) = (operands[1..].iter(), String::new());
        for piece in &self.module.formats[operands[0].index()] {
            text += &piece.replace('%', "%%");
            text.extend(values.next().map(|value| specifier(self.type_of(*value))));
        }
        if self.debugging.printing_set == NO_ID {
            self.debugging.printing_set = self.builder.import("NonSemantic.DebugPrintf");
        }
        let text = self.string(&text);
        self.stack.extend([self.debugging.printing_set, DEBUG_PRINTF, text]);
        self.emit(Spirv::ExtInst, Type::VOID, &operands[1..]);
        NO_ID
    }
}

fn specifier(ty: Type) -> String {
    let letter = match ty.scalar().map(Scalar::kind) {
        Some(ScalarKind::Signed) => 'd',
        Some(ScalarKind::Unsigned | ScalarKind::Bool) => 'u',
        Some(ScalarKind::Float) | None => 'f',
    };
    let long = if ty.scalar().is_some_and(|scalar| scalar.width() == 64) { "l" } else { "" };
    if ty.is_vector() {
        format!("%v{}{long}{letter}", ty.rows())
    } else {
        format!("%{long}{letter}")
    }
}
