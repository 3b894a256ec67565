//! Lambda lists: parses them, and turns them into the bindings of a `let*`.

use super::Lisp;
use super::compile::is_constant;
use super::trouble::{Run, Trouble};
use super::value::{Heap, Kind, NIL, Value};
use clsl_base::{FastMap, Interner, words};

/// The limit on parameters in one lambda list. It also ends the walk of a circular list.
const PARAMETERS: usize = 65_536;
const MARKERS: [(&str, Section); 7] = [
    ("&whole", Section::Whole),
    ("&optional", Section::Optional),
    ("&rest", Section::Rest),
    ("&body", Section::Rest),
    ("&key", Section::Key),
    ("&allow-other-keys", Section::OtherKeys),
    ("&aux", Section::Aux),
];

/// The sections of a lambda list, in the order in which they must appear.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Whole,
    Required,
    Optional,
    Rest,
    Key,
    OtherKeys,
    Aux,
}

/// What a lambda list destructures, with the name to use in messages.
#[derive(Clone, Copy)]
pub(super) enum Use {
    /// A macro's whole call.
    Macro(Value),
    Function(Value),
    Data,
}

struct Parameter {
    section: Section,
    /// A variable, or another lambda list.
    target: Value,
    default: Value,
    supplied: Option<Value>,
    keyword: Option<Value>,
}

#[derive(Default)]
struct LambdaList {
    parameters: Vec<Parameter>,
    has_keys: bool,
    allows_other_keys: bool,
}

pub(super) fn check_variable(names: &Interner, name: Value) -> Run<()> {
    let message = match name.symbol().map(|symbol| names.name(symbol)) {
        Some(text) if is_constant(text) => format!("`{text}` is a constant, not a variable"),
        Some(_) => return Ok(()),
        None => "a variable's name must be a symbol".to_owned(),
    };
    Err(Trouble::new(message).at(name))
}

/// Checks a lambda list and those inside it.
pub(super) fn check(heap: &Heap, names: &Interner, list: Value) -> Run<()> {
    let (mut lists, mut seen) = (vec![list], FastMap::<Kind, ()>::default());
    while let Some(list) = lists.pop() {
        for Parameter { target, supplied, .. } in parse(heap, names, list)?.parameters {
            for name in std::iter::once(target).chain(supplied) {
                match name.symbol() {
                    _ if name.is_cons() || name.is_nil() => lists.push(name),
                    Some(symbol) if seen.insert(name.kind, ()).is_some() => {
                        let text = names.name(symbol);
                        return Err(Trouble::new(format!("`{text}` is a parameter twice")).at(name));
                    }
                    _ => check_variable(names, name)?,
                }
            }
        }
    }
    Ok(())
}

fn marker(name: &str, item: Value) -> Run<Section> {
    if let Some((_, section)) = MARKERS.iter().find(|(marker, _)| *marker == name) {
        return Ok(*section);
    }
    let help = match name {
        "&environment" => Some("remove it: `macroexpand` sees the macros around the call".into()),
        _ => words::suggest(name, MARKERS.map(|(marker, _)| marker)),
    };
    Err(Trouble::new(format!("lambda lists have no `{name}`")).help(help).at(item))
}

fn parse(heap: &Heap, names: &Interner, list: Value) -> Run<LambdaList> {
    if !list.is_cons() && !list.is_nil() {
        return Err(Trouble::new("a lambda list must be a list").at(list));
    }
    let (mut parsed, mut section, mut rest) = (LambdaList::default(), Section::Required, list);
    // The marker that still needs its one variable.
    let mut waiting = None;
    let misplaced = |item: Value| {
        let order = "the order is `&whole x`, required, `&optional`, `&rest x`, `&key`, `&aux`";
        Trouble::new("this is out of place in a lambda list").help(order.to_owned()).at(item)
    };
    while let Some((item, after)) = heap.pair(rest) {
        let name = item.symbol().map_or("", |symbol| names.name(symbol));
        if name.starts_with('&') {
            let next = marker(name, item)?;
            let fits = match next {
                Section::Whole => rest.kind == list.kind,
                Section::OtherKeys => section == Section::Key,
                _ => next > section,
            };
            if !fits || waiting.is_some() {
                return Err(misplaced(waiting.unwrap_or(item)));
            }
            section = next;
            waiting = matches!(next, Section::Whole | Section::Rest).then_some(item);
            parsed.has_keys |= next == Section::Key;
            parsed.allows_other_keys |= next == Section::OtherKeys;
        } else if matches!(section, Section::Rest | Section::OtherKeys) && waiting.is_none() {
            return Err(misplaced(item));
        } else {
            parsed.parameters.push(parameter(heap, section, item)?);
            (section, waiting) = (section.max(Section::Required), None);
        }
        if parsed.parameters.len() > PARAMETERS {
            return Err(Trouble::limit("this lambda list is past the limit of 65,536 parameters"));
        }
        rest = after;
    }
    if let Some(marker) = waiting {
        return Err(Trouble::new("a variable must follow this").at(marker));
    } else if !rest.is_nil() && section >= Section::Rest {
        return Err(misplaced(rest));
    } else if !rest.is_nil() {
        parsed.parameters.push(parameter(heap, Section::Rest, rest)?);
    }
    Ok(parsed)
}

/// The items of `list`, if it is a proper list with at most `most` items.
fn few(heap: &Heap, mut list: Value, most: usize) -> Option<Vec<Value>> {
    let mut items = Vec::new();
    while let Some((item, rest)) = heap.pair(list).filter(|_| items.len() < most) {
        items.push(item);
        list = rest;
    }
    list.is_nil().then_some(items)
}

fn parameter(heap: &Heap, section: Section, item: Value) -> Run<Parameter> {
    let mut parsed =
        Parameter { section, target: item, default: NIL, supplied: None, keyword: None };
    if !item.is_cons() || !matches!(section, Section::Optional | Section::Key | Section::Aux) {
        return Ok(parsed);
    }
    let malformed = |shape: &str| {
        Trouble::new("this parameter is malformed").help(format!("write `{shape}`")).at(item)
    };
    let parts = few(heap, item, if section == Section::Aux { 2 } else { 3 });
    let parts = parts.ok_or_else(|| malformed("(name [default [supplied-p]])"))?;
    parsed.target = parts[0];
    parsed.default = parts.get(1).copied().unwrap_or(NIL);
    parsed.supplied = parts.get(2).copied();
    if section == Section::Key && parsed.target.is_cons() {
        let Some(&[keyword, target]) = few(heap, parsed.target, 2).as_deref() else {
            return Err(malformed("((:keyword name) [default [supplied-p]])"));
        };
        (parsed.keyword, parsed.target) = (Some(keyword), target);
    }
    Ok(parsed)
}

impl Lisp<'_> {
    /// The `let*` bindings that destructure the value of the variable `source` by the lambda list `list`.
    pub(super) fn destructure(&mut self, list: Value, source: Value, usage: Use) -> Run<Value> {
        let (mut bindings, mut waiting) = (Vec::new(), self.one_level(list, source, usage)?);
        waiting.reverse();
        while let Some((target, value)) = waiting.pop() {
            self.spend(1)?;
            let is_nested = target.is_cons() || target.is_nil();
            let variable = if is_nested { self.temporary() } else { target };
            bindings.push(self.list(&[variable, value]));
            if is_nested {
                waiting.extend(self.one_level(target, variable, Use::Data)?.into_iter().rev());
            }
        }
        Ok(self.list(&bindings))
    }

    /// Each target of a lambda list with the form that computes it, in order.
    fn one_level(&mut self, list: Value, source: Value, usage: Use) -> Run<Vec<(Value, Value)>> {
        let mut parsed = parse(&self.state.heap, self.names, list)?;
        let count = |section| parsed.parameters.iter().filter(|p| p.section == section).count();
        let least = count(Section::Required);
        let is_open = parsed.has_keys || count(Section::Rest) > 0;
        let most = if is_open { NIL } else { (least + count(Section::Optional)).into() };
        let (name, items) = match usage {
            Use::Macro(name) => (name, self.template("(cdr ,0)", &[source])?),
            Use::Function(name) => (name, source),
            Use::Data => (NIL, source),
        };
        let rest = self.temporary();
        let parts = [items, least.into(), most, list, name];
        let checked = self.template("(%check-shape ,0 ,1 ,2 ',3 ',4)", &parts)?;
        let mut bindings = vec![(rest, Value { origin: list.origin, ..checked })];
        let mut keywords = Vec::new();
        for key in parsed.parameters.iter_mut().filter(|p| p.section == Section::Key) {
            let keyword = format!(":{}", self.name(key.target));
            keywords.push(*key.keyword.get_or_insert_with(|| self.names.intern(&keyword).into()));
        }
        let mut check = None;
        if parsed.has_keys {
            let parts = [rest, self.list(&keywords), parsed.allows_other_keys.into(), name];
            let form = self.template("(%check-keys ,0 ',1 ,2 ',3)", &parts)?;
            check = Some((self.temporary(), Value { origin: list.origin, ..form }));
        }
        for Parameter { section, target, default, supplied, keyword } in parsed.parameters {
            if section >= Section::Rest {
                bindings.extend(check.take());
            }
            let found =
                if supplied.is_some() || keyword.is_some() { self.temporary() } else { rest };
            let parts = [rest, found, default, keyword.unwrap_or(NIL)];
            if found.kind != rest.kind {
                let finder = if keyword.is_some() { "(%find-key ,0 ',3)" } else { ",0" };
                bindings.push((found, self.template(finder, &parts)?));
            }
            let value = match section {
                Section::Whole => source,
                Section::Required => self.template("(pop ,0)", &parts)?,
                Section::Optional => self.template("(if ,0 (pop ,0) ,2)", &parts)?,
                Section::Rest => rest,
                Section::Key if default.is_nil() => self.template("(car ,1)", &parts)?,
                Section::Key => self.template("(if ,1 (car ,1) ,2)", &parts)?,
                Section::OtherKeys | Section::Aux => default,
            };
            bindings.push((target, value));
            if let Some(supplied) = supplied {
                bindings.push((supplied, self.template("(consp ,1)", &parts)?));
            }
        }
        bindings.extend(check);
        Ok(bindings)
    }
}
