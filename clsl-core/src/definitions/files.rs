//! Which files see a definition that has taken a built-in's name.
//!
//! Every other definition is seen everywhere. This one must not change the meaning of a file that
//! was written without it, so it is seen only by these:
//!
//! - its own file, and the files that import that one, directly or through others;
//! - a file that was given to the library in the same load as its own;
//! - a file that was first given in a later load, which counts as importing all given before it;
//! - text that is in no file, such as a form to evaluate or a line of the REPL.
//!
//! A file that the definition's own file imports never sees it.

use std::ops::Range;
use std::sync::OnceLock;

use clsl_base::{Arena, FastMap, Id};

/// Whether a source's name, such as `<repl>`, stands for text that was typed and is in no file.
pub(crate) fn is_typed(name: &str) -> bool {
    name.starts_with('<')
}

/// All the texts that were loaded under one name, so that loading a file again keeps what it sees.
#[derive(Clone, Debug, Default)]
pub(crate) struct File {
    imports: Vec<Id<File>>,
    importers: Vec<Id<File>>,
    has_text: bool,
    /// The number of the first load to which this file was passed directly.
    first_given: Option<u32>,
    /// This file sees the files that were passed to the loads before this number.
    horizon: u32,
    /// The loads to which this file was passed together with other files.
    shared_loads: Vec<u32>,
    /// For each file, whether it sees this one's definitions. It is computed when first needed.
    audience: OnceLock<Vec<bool>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Files {
    all: Arena<File>,
    by_name: FastMap<String, Id<File>>,
    /// The positions of each text, in order, and the file that it belongs to.
    texts: Vec<(Range<u32>, Id<File>)>,
    loads: u32,
    /// Whether the newest load has read a file that was known before.
    has_reread: bool,
}

impl Files {
    /// Starts a load of the sources that have these names.
    pub fn begin_load<'a>(&mut self, given: impl ExactSizeIterator<Item = &'a str>) {
        self.loads += 1;
        self.has_reread = false;
        (0..self.all.len()).for_each(|index| self.all[Id::new(index)].audience = OnceLock::new());
        let (load, is_shared, known) = (self.loads, given.len() > 1, self.all.len());
        for name in given {
            let id = self.named(name);
            let file = &mut self.all[id];
            file.first_given.get_or_insert(load);
            file.shared_loads.extend(is_shared.then_some(load));
            if id.index() >= known {
                // Text that is typed, as in the REPL, sees everything that is loaded.
                file.horizon = if is_typed(name) { u32::MAX } else { load };
            }
        }
    }

    pub fn has_reread(&self) -> bool {
        self.has_reread
    }

    fn named(&mut self, name: &str) -> Id<File> {
        *self.by_name.get_or_insert_with(name.to_owned(), || self.all.push(File::default()))
    }

    /// Records that the text at `positions`, which follows all earlier texts, is of the file `name`.
    pub fn add_text(&mut self, name: &str, positions: Range<u32>) {
        let file = self.named(name);
        self.has_reread |= std::mem::replace(&mut self.all[file].has_text, true);
        self.texts.push((positions, file));
    }

    pub fn add_import(&mut self, importer: &str, imported: &str) {
        let (importer, imported) = (self.named(importer), self.named(imported));
        self.all[importer].imports.push(imported);
        self.all[imported].importers.push(importer);
    }

    /// The positions of the newest text of the file `name`.
    pub fn positions_of(&self, name: &str) -> Option<Range<u32>> {
        let file = self.by_name.get(name)?;
        self.texts.iter().rfind(|(_, owner)| owner == file).map(|(positions, _)| positions.clone())
    }

    /// The file that holds a position. It is `None` for a form to evaluate and for a prelude.
    pub fn at(&self, position: u32) -> Option<Id<File>> {
        let after = self.texts.partition_point(|(text, _)| text.start <= position);
        let (text, file) = self.texts.get(after.checked_sub(1)?)?;
        text.contains(&position).then_some(*file)
    }

    /// Whether a name at `position` sees a definition in the file `definer`.
    pub fn sees(&self, position: u32, definer: Option<Id<File>>) -> bool {
        match (self.at(position), definer) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(user), Some(definer)) => {
                user == definer
                    || self.all[definer].audience.get_or_init(|| self.audience(definer))
                        [user.index()]
            }
        }
    }

    fn audience(&self, definer: Id<File>) -> Vec<bool> {
        let importers = self.reached(definer, |file| &file.importers);
        let imported = self.reached(definer, |file| &file.imports);
        let importing = self.all.iter().filter(|(id, _)| importers[id.index()]);
        let first_given = importing.filter_map(|(_, file)| file.first_given).min();
        let shared_loads = &self.all[definer].shared_loads;
        let sees = |(id, file): (Id<File>, &File)| {
            let is_later = first_given.is_some_and(|load| load < file.horizon);
            let is_beside =
                file.shared_loads.iter().any(|load| shared_loads.binary_search(load).is_ok());
            importers[id.index()] || ((is_later || is_beside) && !imported[id.index()])
        };
        self.all.iter().map(sees).collect()
    }

    /// For each file, whether it can be reached from `start` by following `next` zero or more times.
    fn reached(&self, start: Id<File>, next: fn(&File) -> &[Id<File>]) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.all.len()], vec![start]);
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut reached[file.index()], true) {
                pending.extend(next(&self.all[file]));
            }
        }
        reached
    }
}
