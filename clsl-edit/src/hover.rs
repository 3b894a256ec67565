//! Describes the name under the cursor, and expands the macro call around it.

use std::fmt::Write;
use std::ops::Range;

use clsl_core::__private::{PieceKind, Usage, manual};

use crate::analysis::{Analysis, Document, Kind, Meaning};
use crate::locals::{Local, Role};
use crate::tree::Id;

/// The maximum number of programs for which a uniform's binding or offset is shown.
const PROGRAMS_SHOWN: usize = 6;

impl Analysis {
    /// Returns the range of the symbol at `offset`, and its description in Markdown.
    pub fn hover(&self, file: &str, offset: usize) -> Option<(Range<usize>, String)> {
        let document = self.document(file)?;
        let (tree, node) = (&document.tree, document.tree.symbol_at(offset)?);
        let meaning = self.meaning(document, node);
        let text = match meaning {
            Meaning::Local(local) => self.describe_local(document, local),
            Meaning::Global(global) => {
                let mut text = self.survey.documentation(global);
                if meaning.kind() == Some(Kind::Uniform) {
                    text += &self.placements(&global.name, None);
                }
                let call = tree
                    .place(node)
                    .filter(|(_, position)| *position == 0 && meaning.kind() == Some(Kind::Macro));
                if let Some(expansion) =
                    call.and_then(|(call, _)| self.expansion_of(document, call))
                {
                    _ = write!(text, "\nThis call expands to:\n\n````lisp\n{expansion}\n````\n");
                }
                text
            }
            Meaning::BuiltIn(_) => {
                manual::describe(tree.word(node).trim_start_matches("clsl:")).ok()?
            }
            // A macro may have bound the name.
            Meaning::Unknown => {
                let name = tree.word(node);
                let mut types = tree.lists_at(offset).map(|list| {
                    self.survey.types_bound(document.source, tree.range(list).start, &name)
                });
                format!("`{name}`: `{}`\n", types.find_map(|mut all| all.pop())?)
            }
        };
        Some((tree.range(node), text))
    }

    fn describe_local(&self, document: &Document, local: &Local) -> String {
        let tree = &document.tree;
        let binding = tree
            .place(local.node)
            .filter(|(_, position)| *position == 0)
            .map(|(binding, _)| tree.items(binding));
        let second = binding.and_then(|items| items.get(1).copied());
        let written = second.filter(|second| document.locals.types.contains(second));
        let ty =
            written.map(|ty| tree.written(ty).to_owned()).or_else(|| self.type_of(document, local));
        let mut text = match (local.role, ty) {
            (Role::Function, _) => format!(
                "`({} {})`\n\nA local function.\n",
                local.name,
                second.map_or("()", |list| tree.written(list))
            ),
            (_, Some(ty)) => format!("`{}`: `{ty}`\n", local.name),
            (_, None) => format!("`{}`\n", local.name),
        };
        if local.role == Role::Uniform {
            let about = binding
                .into_iter()
                .flatten()
                .find(|item| tree.nodes[**item].kind == PieceKind::String);
            text.extend(
                about.map(|about| format!("\n{}\n", tree.written(*about).trim_matches('"'))),
            );
            text += &self.placements(&local.name, Some(&tree.word(tree.items(local.form)[1])));
        }
        text
    }

    /// Describes the binding or the offset of the uniform `name` in each program that has it. If `shader` is given,
    /// only the programs with that shader are listed.
    fn placements(&self, name: &str, shader: Option<&str>) -> String {
        let is_named = |own: &str, name: &str| own.rsplit(':').next() == Some(name);
        let lines = self.survey.reflections().filter_map(|program| {
            if shader
                .is_some_and(|shader| !program.shaders().any(|own| is_named(own.name(), shader)))
            {
                return None;
            }
            let place = match program.uniforms().find(|one| is_named(one.name(), name)) {
                Some(uniform) => match uniform.group().set() {
                    Some(set) => format!("offset {} in the block of group {set}", uniform.offset()),
                    None => format!("offset {} in the push constants", uniform.offset()),
                },
                None => {
                    let binding =
                        program.resources().find(|one| is_named(one.name(), name))?.binding();
                    format!("binding {} of group {}", binding.number(), binding.group())
                }
            };
            Some(format!("\n- In `{}`: {place}.", program.name()))
        });
        lines.take(PROGRAMS_SHOWN).collect::<String>() + "\n"
    }

    fn expansion_of(&self, document: &Document, call: Id) -> Option<String> {
        self.survey.expansion(document.source, document.tree.range(call).start)
    }

    /// Returns the range of the innermost macro call around `offset`, and its expansion.
    pub fn expansion(&self, file: &str, offset: usize) -> Option<(Range<usize>, String)> {
        let document = self.document(file)?;
        let is_of_macro = |list: &Id| {
            let head = document
                .tree
                .items(*list)
                .first()
                .and_then(|head| self.global_at(document, *head, Usage::Call));
            head.is_some_and(|global| Meaning::Global(global).kind() == Some(Kind::Macro))
        };
        let call = document.tree.lists_at(offset).find(is_of_macro)?;
        Some((document.tree.range(call), self.expansion_of(document, call)?))
    }
}
