//! Answers each of the editor's requests.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use clsl_edit::{Analysis, Kind, Place, Symbol, Target, changed_lines};
use lsp_server::ErrorCode;
use serde_json::{Value, json};

use super::protocol::{Lines, Parameters, Position, file_of, numbers};
use super::workspace::Workspace;

pub type Refusal = (ErrorCode, String);

/// A cursor position in shader code.
struct Cursor<'a> {
    analysis: Rc<Analysis>,
    file: &'a str,
    offset: usize,
    lines: Rc<Lines>,
}

impl Workspace {
    /// Answers a request. Returns `None` if there is nothing to report.
    pub fn answer(&mut self, method: &str, given: &Parameters) -> Result<Option<Value>, Refusal> {
        let file = &file_of(&given.text_document.uri);
        let lines = self.lines(file);
        let (offset, range) = (lines.offset(given.position), lines.range(given.range));
        let mut cursor = || {
            Some(Cursor {
                analysis: self.analysis_at(file, offset)?,
                file,
                offset,
                lines: lines.clone(),
            })
        };
        Ok(match method {
            "textDocument/hover" => cursor().and_then(|cursor| cursor.hover()),
            "textDocument/completion" => cursor().and_then(|cursor| cursor.completion()),
            "textDocument/signatureHelp" => cursor().and_then(|cursor| cursor.signature()),
            "clsl/expand" => cursor().and_then(|cursor| cursor.expansion()),
            "textDocument/definition" => {
                cursor().and_then(|cursor| cursor.definition()).map(|place| self.location(&place))
            }
            "textDocument/references" => cursor()
                .and_then(|cursor| self.references(&cursor, given.context.include_declaration)),
            "textDocument/rename" => match cursor() {
                Some(cursor) => Some(
                    self.rename(&cursor, &given.new_name)
                        .map_err(|why| (ErrorCode::RequestFailed, why))?,
                ),
                None => None,
            },
            "textDocument/codeAction" => Some(self.fixes(file, &range).into()),
            "textDocument/documentSymbol" => {
                let all =
                    self.analyses_of(file).into_iter().flat_map(|analysis| analysis.symbols(file));
                Some(all.map(|symbol| outline(&symbol, &lines)).collect())
            }
            "textDocument/inlayHint" => {
                let all = self
                    .analyses_of(file)
                    .into_iter()
                    .flat_map(|analysis| analysis.inferred_types(file, &range));
                Some(all.map(|(at, ty)| json!({ "position": lines.position(at), "label": ty, "kind": 1, "paddingLeft": true })).collect())
            }
            "textDocument/semanticTokens/full" => Some(self.tokens(file, &lines)),
            "textDocument/formatting" => self
                .project
                .format(Path::new(file), &lines.text)
                .ok()
                .map(|new| line_edits(&lines, &new)),
            "workspace/symbol" => Some(self.symbols_named(&given.query.to_lowercase())),
            _ => {
                return Err((
                    ErrorCode::MethodNotFound,
                    format!("clsl does not answer `{method}`"),
                ));
            }
        })
    }

    /// The analyses in which `target` may be used.
    fn users(&mut self, cursor: &Cursor<'_>, target: &Target) -> Vec<Rc<Analysis>> {
        if target.is_local || crate::project::is_rust(&target.definition.file) {
            return vec![cursor.analysis.clone()];
        }
        let has_it = |analysis: &Rc<Analysis>| {
            analysis.files().any(|(name, _)| name == target.definition.file)
        };
        self.all_analyses().into_iter().filter(has_it).collect()
    }

    fn references(&mut self, cursor: &Cursor<'_>, with_definition: bool) -> Option<Value> {
        let (target, mut seen) =
            (cursor.analysis.target(cursor.file, cursor.offset)?, HashSet::new());
        let all: Vec<_> = self
            .users(cursor, &target)
            .iter()
            .flat_map(|analysis| analysis.references(&target))
            .collect();
        let wanted = all.iter().filter(|place| {
            (with_definition || **place != target.definition) && seen.insert(*place)
        });
        Some(wanted.map(|place| self.location(place)).collect())
    }

    fn rename(&mut self, cursor: &Cursor<'_>, name: &str) -> Result<Value, String> {
        let target = cursor
            .analysis
            .target(cursor.file, cursor.offset)
            .ok_or("only your own names can be renamed")?;
        // Cargo leaves this mark in each package that it has unpacked or checked out.
        if Path::new(&target.definition.file)
            .ancestors()
            .any(|folder| folder.join(".cargo-ok").exists())
        {
            return Err("this is defined in a dependency that cargo has fetched".into());
        }
        let (mut edits, mut seen) = (Vec::new(), HashSet::new());
        for analysis in self.users(cursor, &target) {
            edits.extend(
                analysis
                    .rename(&target, name)?
                    .into_iter()
                    .filter(|(place, _)| seen.insert(place.clone())),
            );
        }
        Ok(self.edit(edits))
    }

    fn symbols_named(&mut self, query: &str) -> Value {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for analysis in self.all_analyses() {
            for (file, _) in analysis.files() {
                for symbol in analysis
                    .symbols(file)
                    .into_iter()
                    .filter(|one| one.name.to_lowercase().contains(query))
                {
                    let place = Place { file: file.into(), range: symbol.name_range };
                    if seen.insert(place.clone()) {
                        found.push(json!({ "name": symbol.name, "kind": numbers(symbol.kind).symbol, "location": self.location(&place) }));
                    }
                }
            }
        }
        found.into()
    }

    /// Lists a file's semantic tokens. Each is five numbers: its line and its start, both relative to the previous
    /// token, and then its length, its type and its modifiers.
    fn tokens(&mut self, file: &str, lines: &Lines) -> Value {
        let (mut data, mut last) = (Vec::new(), Position::default());
        for (range, kind, is_built_in) in
            self.analyses_of(file).iter().flat_map(|analysis| analysis.tokens(file))
        {
            let (start, end) = (lines.position(range.start), lines.position(range.end));
            if start.line == end.line {
                let column =
                    start.character - if start.line == last.line { last.character } else { 0 };
                let modifiers = usize::from(matches!(kind, Kind::Constant | Kind::Uniform))
                    | usize::from(is_built_in) << 1;
                data.extend([
                    start.line - last.line,
                    column,
                    end.character - start.character,
                    numbers(kind).token,
                    modifiers,
                ]);
                last = start;
            }
        }
        json!({ "data": data })
    }
}

impl Cursor<'_> {
    fn hover(&self) -> Option<Value> {
        let (range, text) = self.analysis.hover(self.file, self.offset)?;
        Some(
            json!({ "contents": { "kind": "markdown", "value": text }, "range": self.lines.span(&range) }),
        )
    }

    fn completion(&self) -> Option<Value> {
        let (range, found) = self.analysis.completions(self.file, self.offset)?;
        let (word, span) = (self.lines.text[range.clone()].to_lowercase(), self.lines.span(&range));
        // Send only the names that contain every letter typed so far. An editor's own fuzzy matching needs at least
        // that.
        let may_match = |label: &str| word.chars().all(|letter| label.contains(letter));
        let items =
            found.iter().filter(|one| may_match(&one.label.to_lowercase())).enumerate().map(
                |(rank, one)| {
                    json!({
                        "label": one.label,
                        "kind": numbers(one.kind).completion,
                        "detail": one.detail,
                        "sortText": format!("{rank:05}"),
                        "textEdit": { "range": span, "newText": one.label },
                    })
                },
            );
        Some(json!({ "isIncomplete": true, "items": items.collect::<Value>() }))
    }

    fn signature(&self) -> Option<Value> {
        let signature = self.analysis.signature(self.file, self.offset)?;
        let units = |end: usize| signature.label[..end].encode_utf16().count();
        let parameters = signature
            .parameters
            .iter()
            .map(|range| json!({ "label": [units(range.start), units(range.end)] }));
        Some(json!({
            "signatures": [{
                "label": signature.label,
                "documentation": { "kind": "markdown", "value": signature.documentation },
                "parameters": parameters.collect::<Value>(),
            }],
            "activeSignature": 0,
            "activeParameter": signature.active.unwrap_or(signature.parameters.len()),
        }))
    }

    fn expansion(&self) -> Option<Value> {
        let (range, text) = self.analysis.expansion(self.file, self.offset)?;
        Some(json!({ "range": self.lines.span(&range), "expansion": text }))
    }

    fn definition(&self) -> Option<Place> {
        let imported =
            || Some(Place { file: self.analysis.imported(self.file, self.offset)?, range: 0..0 });
        imported().or_else(|| Some(self.analysis.target(self.file, self.offset)?.definition))
    }
}

fn outline(symbol: &Symbol, lines: &Lines) -> Value {
    json!({
        "name": symbol.name,
        "detail": symbol.detail,
        "kind": numbers(symbol.kind).symbol,
        "range": lines.span(&symbol.whole),
        "selectionRange": lines.span(&symbol.name_range),
        "children": symbol.children.iter().map(|child| outline(child, lines)).collect::<Value>(),
    })
}

/// An edit for each line that differs in `new`, so that the cursor stays where it is.
fn line_edits(old: &Lines, new: &str) -> Value {
    let edit = |(range, new)| json!({ "range": old.span(&range), "newText": new });
    changed_lines(&old.text, new).into_iter().map(edit).collect()
}
