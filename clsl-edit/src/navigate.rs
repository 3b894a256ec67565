//! Finds where a name is defined and used, and renames it.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use clsl_core::__private::{Part, PieceKind, pieces};
use clsl_core::{DefinitionKind, Import, Resolver};

use crate::analysis::{Analysis, Document, Meaning, Place};
use crate::locals::Role;
use crate::tree::Id;

/// A named thing that can be looked up or renamed. The place of its definition identifies it in every analysis that
/// includes its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub definition: Place,
    /// Whether the target can be used only in its own file.
    pub is_local: bool,
}

/// One use of a target's name.
struct Mention {
    /// Where the name itself is. This may be only part of a symbol, such as `light` in `make-light`.
    place: Place,
    /// Whether this use binds a slot in a `with-slots`. Renaming must then write a pair of the new name and the old
    /// one.
    binds_slot: bool,
}

impl Analysis {
    /// What the symbol at `offset` names.
    pub fn target(&self, file: &str, offset: usize) -> Option<Target> {
        let document = self.document(file)?;
        match self.meaning(document, document.tree.symbol_at(offset)?) {
            Meaning::Local(local) => {
                Some(Target { definition: document.place(local.node), is_local: true })
            }
            Meaning::Global(global) => {
                Some(Target { definition: (&global.location).into(), is_local: false })
            }
            Meaning::BuiltIn(_) | Meaning::Unknown => None,
        }
    }

    /// The file that the `import` at `offset` names.
    pub fn imported(&self, file: &str, offset: usize) -> Option<String> {
        let tree = &self.document(file)?.tree;
        let items =
            tree.items(tree.lists_at(offset).next().filter(|list| tree.head(*list) == "import")?);
        let (path, resolver) =
            (tree.written(*items.get(1)?).trim_matches('"'), self.resolver.as_ref()?);
        let import = match items
            .get(3)
            .map(|name| tree.written(*name).trim_matches(['"', ':']).replace('-', "_"))
        {
            Some(library) => resolver.resolve_in_crate(file, &library, path),
            None => resolver.resolve(file, path),
        };
        Some(import.ok()?.name().into())
    }

    /// If the symbol `node` mentions `target`, returns the byte range in the symbol that spells the target's name.
    fn mention(&self, document: &Document, node: Id, target: &Target) -> Option<Range<usize>> {
        let (range, length) = (document.tree.range(node), target.definition.range.len());
        let end = match self.meaning(document, node) {
            Meaning::Local(local) if document.place(local.node) == target.definition => range.end,
            Meaning::Local(local)
                if (local.role, local.node) == (Role::Slot, node)
                    && self
                        .only_slot(&local.name)
                        .is_some_and(|slot| Place::from(&slot.location) == target.definition) =>
            {
                range.end
            }
            Meaning::Global(global) if Place::from(&global.location) == target.definition => {
                range.end
            }
            // A slot's accessor starts with the name of its struct.
            Meaning::Global(slot)
                if (slot.part, slot.kind) == (Part::Slot, DefinitionKind::Struct)
                    && Place::from(&slot.owner) == target.definition
                    && document.tree.word(node).ends_with(&slot.name) =>
            {
                range.end - slot.location.form().len() - 1
            }
            _ => return None,
        };
        Some(end.saturating_sub(length).max(range.start)..end)
            .filter(|name| document.tree.text.get(name.clone()).is_some())
    }

    fn mentions(&self, target: &Target) -> Vec<Mention> {
        let mut found = Vec::new();
        for (file, _) in
            self.files().filter(|(file, _)| !target.is_local || *file == target.definition.file)
        {
            let Some(document) = self.document(file) else { continue };
            for node in document.symbols() {
                let Some(range) = self.mention(document, node, target) else { continue };
                let binds_slot = document
                    .locals
                    .by_node
                    .get(&node)
                    .is_some_and(|at| document.locals.all[*at].role == Role::Slot);
                found.push(Mention { place: Place { file: file.into(), range }, binds_slot });
            }
        }
        found
    }

    /// Every mention of `target` in these files, including its definition.
    pub fn references(&self, target: &Target) -> Vec<Place> {
        self.mentions(target).into_iter().map(|mention| mention.place).collect()
    }

    /// The edits that give `target` a new name in these files.
    ///
    /// # Errors
    ///
    /// If `name` is not a valid name, or if renaming would add an error or change the code's meaning. The error is a
    /// message for the user.
    pub fn rename(&self, target: &Target, name: &str) -> Result<Vec<(Place, String)>, String> {
        let is_symbol = matches!(&pieces(name)[..], [only] if only.kind == PieceKind::Symbol && only.range.len() == name.len());
        let mentions = self.mentions(target);
        let Some(old) = self
            .document(&target.definition.file)
            .and_then(|own| own.tree.text.get(target.definition.range.clone()))
        else {
            return Ok(Vec::new());
        };
        if !is_symbol
            || name.trim_start_matches(':').contains(':')
            || name.starts_with(':') != old.starts_with(':')
        {
            return Err(format!("`{name}` cannot be the name of this"));
        }
        if old.contains('(') {
            return Err("a macro makes this name, so it is not written anywhere".into());
        }
        // The user may rename a slot at its accessor, and so type a new name that starts with the struct's name.
        let slot = self
            .defined_at(&target.definition)
            .filter(|one| (one.part, one.kind) == (Part::Slot, DefinitionKind::Struct));
        let name = slot
            .and_then(|slot| name.strip_prefix(slot.owner.form())?.strip_prefix('-'))
            .unwrap_or(name);
        let text = |mention: &Mention| match mention.binds_slot {
            true if target.is_local => format!("({name} {old})"),
            true => format!("({old} {name})"),
            false => name.to_owned(),
        };
        let edits: Vec<_> =
            mentions.iter().map(|mention| (mention.place.clone(), text(mention))).collect();
        let after = self.edited(&edits);
        let errors =
            |analysis: &Self| analysis.diagnostics().iter().filter(|one| !one.is_warning()).count();
        if errors(&after) > errors(self) {
            let is_new = |one: &&clsl_core::Diagnostic| {
                self.diagnostics().iter().all(|known| known.message() != one.message())
            };
            let first = after.diagnostics().iter().find(is_new).map_or("", |one| one.message());
            return Err(format!("with the name `{name}` the code would not compile: {first}"));
        }
        // The edits before the definition have moved it, so find its new offset.
        let Place { file, range } = &target.definition;
        let earlier = edits
            .iter()
            .filter(|(place, _)| place.file == *file && place.range.start < range.start);
        let start = earlier
            .fold(range.start, |start, (place, text)| start + text.len() - place.range.len());
        match after.target(file, start + 1).map(|moved| after.mentions(&moved).len())
            == Some(mentions.len())
        {
            true => Ok(edits),
            false => Err(format!("`{name}` would hide another name, or be hidden by one")),
        }
    }

    /// Analyses these files with `edits` applied. The edits in each file must be in text order.
    fn edited(&self, edits: &[(Place, String)]) -> Self {
        let mut texts: HashMap<String, String> =
            self.files().map(|(name, text)| (name.into(), text.into())).collect();
        for (place, new) in edits.iter().rev() {
            texts
                .entry(place.file.clone())
                .and_modify(|text| text.replace_range(place.range.clone(), new));
        }
        let given: Vec<_> = self
            .given
            .iter()
            .filter_map(|name| Some((name.as_str(), texts.get(name)?.as_str())))
            .collect();
        let resolver = self
            .resolver
            .clone()
            .map(|inner| Arc::new(Edited { inner, texts: texts.clone() }) as Arc<dyn Resolver>);
        Self::new(&given, resolver)
    }
}

/// A resolver that wraps another, and substitutes the edited text of each file.
struct Edited {
    inner: Arc<dyn Resolver>,
    texts: HashMap<String, String>,
}

impl Edited {
    fn with_text(&self, import: Import) -> Import {
        self.texts
            .get(import.name())
            .map_or_else(|| import.clone(), |text| Import::new(import.name(), text.clone()))
    }
}

impl Resolver for Edited {
    fn resolve(&self, importer: &str, path: &str) -> io::Result<Import> {
        Ok(self.with_text(self.inner.resolve(importer, path)?))
    }

    fn resolve_in_crate(&self, importer: &str, name: &str, path: &str) -> io::Result<Import> {
        Ok(self.with_text(self.inner.resolve_in_crate(importer, name, path)?))
    }
}
