//! Tracks which sources are loaded together, and caches the analysis of each such unit until one of its files changes.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use clsl_edit::rust::{Invocation, invocations};
use clsl_edit::{Analysis, Place};
use serde_json::{Value, json};

use super::protocol::{Lines, file_of, uri_of};
use crate::project::{Project, Unit, is_rust, name_of, package_of, sources_in};

pub struct Workspace {
    pub project: Project,
    roots: Vec<PathBuf>,
    /// The editor's URI for each open file, by the file's name.
    uris: BTreeMap<String, String>,
    /// For each folder that has been searched, a unit for each macro invocation in it, followed by a unit for each
    /// shader file that no invocation lists.
    units: HashMap<PathBuf, Vec<Unit>>,
    analyses: HashMap<Unit, Rc<Analysis>>,
    lines: HashMap<String, Rc<Lines>>,
    /// The name and the URI of each file whose diagnostics have not yet been sent to the editor. The last is sent
    /// first.
    pub unreported: Vec<(String, String)>,
}

impl Workspace {
    pub fn new(roots: Vec<PathBuf>) -> Self {
        let (uris, unreported) = Default::default();
        let (units, analyses, lines) = Default::default();
        Self { project: Project::default(), roots, uris, units, analyses, lines, unreported }
    }

    /// Stores the editor's text for a file. `text` is `None` when the editor closes the file.
    pub fn set_text(&mut self, uri: &str, text: Option<Arc<str>>) {
        let file = file_of(uri);
        let included = |project: &Project| is_rust(&file).then(|| project.units_in(&file));
        let before = included(&self.project);
        // Also drop every analysis that has diagnostics, since it may have failed to import this file.
        self.analyses.retain(|_, one| {
            one.diagnostics().is_empty() && one.files().all(|(name, _)| name != file)
        });
        self.lines.remove(&file);
        let unsaved = Arc::make_mut(&mut self.project.unsaved);
        match text {
            Some(text) => {
                _ = (unsaved.insert(file.clone(), text), self.uris.insert(file.clone(), uri.into()))
            }
            None => _ = (unsaved.remove(&file), self.uris.remove(&file)),
        }
        if included(&self.project) != before {
            self.units.clear();
        }
        self.report_all();
        self.unreported.retain(|(other, _)| *other != file);
        self.unreported.push((file, uri.into()));
    }

    /// Forgets all that has been read from the disk.
    pub fn forget_files(&mut self) {
        self.units.clear();
        self.analyses.clear();
        self.lines.clear();
        self.report_all();
    }

    fn report_all(&mut self) {
        self.unreported.retain(|(file, _)| !self.uris.contains_key(file));
        self.unreported.extend(self.uris.clone());
    }

    fn units_under(&mut self, folder: &Path) -> &[Unit] {
        self.units.entry(folder.into()).or_insert_with(|| {
            let (rust, shaders): (Vec<_>, Vec<_>) =
                sources_in(folder).iter().map(|path| name_of(path)).partition(|file| is_rust(file));
            let mut units: Vec<_> =
                rust.iter().flat_map(|file| self.project.units_in(file)).collect();
            let alone =
                shaders.into_iter().filter(|file| !units.iter().any(|unit| lists(unit, file)));
            let alone: Vec<_> = alone.map(|file| Unit::Files(vec![file])).collect();
            units.extend(alone);
            units
        })
    }

    /// The units in which a file is checked: one for a shader file, and one for each `clsl!` of a Rust file.
    fn units_of(&mut self, file: &str) -> Vec<Unit> {
        if is_rust(file) {
            return self
                .project
                .units_in(file)
                .into_iter()
                .filter(|unit| matches!(unit, Unit::Inline(..)))
                .collect();
        }
        let listed = package_of(file)
            .and_then(|folder| self.units_under(folder).iter().find(|unit| lists(unit, file)));
        vec![listed.cloned().unwrap_or_else(|| Unit::Files(vec![file.into()]))]
    }

    fn analysis(&mut self, unit: Unit) -> Rc<Analysis> {
        self.analyses
            .entry(unit)
            .or_insert_with_key(|unit| self.project.analyse(unit).into())
            .clone()
    }

    pub fn analyses_of(&mut self, file: &str) -> Vec<Rc<Analysis>> {
        self.units_of(file).into_iter().map(|unit| self.analysis(unit)).collect()
    }

    /// The analysis of the shader code at `offset`. Returns `None` if the offset is in Rust code.
    pub fn analysis_at(&mut self, file: &str, offset: usize) -> Option<Rc<Analysis>> {
        if !is_rust(file) {
            return self.analyses_of(file).pop();
        }
        let is_around = |one: &Invocation| matches!(one, Invocation::Inline { code, .. } if (code.start..=code.end).contains(&offset));
        let position = invocations(&self.project.text(file)?).iter().position(is_around)?;
        Some(self.analysis(Unit::Inline(file.into(), position)))
    }

    /// The analyses of the open files, and of all the code in the editor's folders and in the open files' packages.
    pub fn all_analyses(&mut self) -> Vec<Rc<Analysis>> {
        let (open, mut units) = (self.uris.keys().cloned().collect::<Vec<_>>(), Vec::new());
        let packages = open.iter().filter_map(|file| package_of(file)).map(Path::to_owned);
        for folder in self.roots.clone().into_iter().chain(packages) {
            units.extend_from_slice(self.units_under(&folder));
        }
        open.iter().for_each(|file| units.extend(self.units_of(file)));
        let mut seen = std::collections::HashSet::new();
        units
            .into_iter()
            .filter(|unit| seen.insert(unit.clone()))
            .map(|unit| self.analysis(unit))
            .collect()
    }

    pub fn is_open(&self, file: &str) -> bool {
        self.uris.contains_key(file)
    }

    pub fn lines(&mut self, file: &str) -> Rc<Lines> {
        self.lines
            .entry(file.into())
            .or_insert_with(|| Lines::new(self.project.text(file).unwrap_or_default()).into())
            .clone()
    }

    pub fn uri(&self, file: &str) -> String {
        self.uris.get(file).cloned().unwrap_or_else(|| uri_of(file))
    }

    pub fn location(&mut self, place: &Place) -> Value {
        json!({ "uri": self.uri(&place.file), "range": self.lines(&place.file).span(&place.range) })
    }

    /// Converts edits to the protocol's `WorkspaceEdit`.
    pub fn edit(&mut self, edits: impl IntoIterator<Item = (Place, String)>) -> Value {
        let mut changes = BTreeMap::<String, Vec<Value>>::new();
        for (Place { file, range }, text) in edits {
            let edit = json!({ "range": self.lines(&file).span(&range), "newText": text });
            changes.entry(self.uri(&file)).or_default().push(edit);
        }
        json!({ "changes": changes })
    }
}

fn lists(unit: &Unit, file: &str) -> bool {
    matches!(unit, Unit::Files(files) if files.iter().any(|own| own == file))
}
