//! Reads a module's external form. Text that is well formed but breaks a rule of the IR is left to the verifier.

use clsl_base::{
    DiagnosticKind, FastMap, Fault, Faults, Id, Sources, Span, Symbol, known, limits, words,
};
use clsl_ir::ir::{Constant, Module, Value};
use clsl_ir::types::{Cooperative, Image, Keywords, Scalar, Type, TypeKind};
use clsl_ir::types::{FORMULA_DEPTH, Formula, Operator};

use super::VERSION;
use crate::number::Real;
use crate::syntax::{self, Datum, Form, Forms, List};

/// Each of the 1,023 levels of control flow that SPIR-V allows takes three lists.
const DEEPEST: u32 = 4096;

pub(super) type Read<T> = Result<T, Fault>;

pub(super) struct Reader<'a> {
    pub forms: Forms,
    pub module: &'a mut Module,
    pub structs: FastMap<Symbol, Type>,
    /// Globals, functions and declared constants.
    pub values: FastMap<Symbol, Value>,
}

pub(crate) fn read(
    sources: &mut Sources,
    name: &str,
    text: &str,
    faults: &mut Faults,
) -> Option<Module> {
    let mut module = Module::default();
    let (mut reader, form) = Reader::start(&mut module, sources, (name, text), faults)?;
    reader.whole(form).map_err(|fault| faults.push(fault)).ok()?;
    Some(module)
}

/// Parses the type that `text` names. The only structs that it accepts are tuples.
pub(crate) fn read_type(
    module: &mut Module,
    sources: &mut Sources,
    text: &str,
    faults: &mut Faults,
) -> Option<Type> {
    let (mut reader, form) = Reader::start(module, sources, ("<type>", text), faults)?;
    reader.ty(form, 0).map_err(|fault| faults.push(fault)).ok()
}

impl<'a> Reader<'a> {
    fn start(
        module: &'a mut Module,
        sources: &mut Sources,
        (name, text): (&str, &str),
        faults: &mut Faults,
    ) -> Option<(Self, Form)> {
        let base = sources.add(name, text).map_err(|fault| faults.push(fault)).ok()?;
        let mut forms = Forms::default();
        let all = syntax::read_deep(text, base, (&mut forms, &mut module.names), DEEPEST, faults);
        if all.len() != 1 && !faults.has_errors() {
            let span = all.get(1).map_or(Span { start: base, end: base }, |form| forms.span(form));
            faults.push(
                Fault::new(span, "this text must be one form")
                    .kind(DiagnosticKind::Ir)
                    .help("give each module a text of its own"),
            );
        }
        let form = all.get(0).filter(|_| !faults.has_errors())?;
        Some((
            Self { forms, module, structs: FastMap::default(), values: FastMap::default() },
            form,
        ))
    }

    pub fn fault(&self, form: Form, message: impl Into<String>) -> Fault {
        Fault::new(self.forms.span(form), message).kind(DiagnosticKind::Ir)
    }

    pub fn wanted(&self, form: Form, what: &str) -> Fault {
        self.fault(form, format!("{what} is wanted here"))
    }

    /// A keyword's name, without its colon.
    pub fn word(&self, form: Form) -> Option<&str> {
        self.module.names.keyword(self.forms.symbol(form)?)
    }

    /// The keyword that a list starts with, and the rest.
    pub fn headed(&self, form: Form) -> Option<(&str, List)> {
        let (head, rest) = self.forms.call(form)?;
        Some((self.module.names.keyword(head)?, rest))
    }

    pub fn list(&self, form: Form, what: &str) -> Read<List> {
        self.forms.list(form).ok_or_else(|| self.wanted(form, what))
    }

    pub fn keyword<K: Keywords>(&self, form: Form) -> Read<K> {
        self.word(form).and_then(K::from_name).ok_or_else(|| {
            self.wanted(
                form,
                &words::join(K::ALL.iter().map(|one| format!("`:{}`", one.name())), "or"),
            )
        })
    }

    pub fn integer(&self, form: Form) -> Option<i128> {
        let Datum::Number(literal) = self.forms.datum(form) else { return None };
        self.forms.number(literal).real().ok()?.as_integer()
    }

    pub fn count(&self, form: Form) -> Read<u32> {
        let count = self.integer(form).and_then(|integer| u32::try_from(integer).ok());
        count
            .filter(|count| *count < 1 << 29)
            .ok_or_else(|| self.wanted(form, "an integer from 0 to below 2^29"))
    }

    /// The length of an array, where that depends on specializations.
    fn formula(&mut self, form: Form, depth: u32) -> Read<Formula> {
        let word = |form| self.integer(form).and_then(|integer| u32::try_from(integer).ok());
        if let Some(number) = word(form) {
            return Ok(self.module.types.formulas.number(number));
        }
        let call = self.forms.call(form).filter(|_| depth < FORMULA_DEPTH);
        if let Some((head, Some([a, b]))) = call.map(|(head, rest)| (head, rest.exactly())) {
            if let (Some("specialization"), Some(id), Some(default)) =
                (self.module.names.keyword(head), word(a), word(b))
            {
                return Ok(self.module.types.formulas.specialization(id, default));
            }
            if let Some(operator) = Operator::from_name(self.module.names.name(head)) {
                let (a, b) = (self.formula(a, depth + 1)?, self.formula(b, depth + 1)?);
                return Ok(self.module.types.formulas.apply(operator, a, b));
            }
        }
        Err(self.wanted(form, "a formula").help(
            "write an integer, `(:specialization id default)`, or an operation on two formulas such as `(* a b)`",
        ))
    }

    pub fn truth(&self, form: Form) -> Read<bool> {
        match self.forms.symbol(form) {
            Some(name @ (known::T | known::NIL)) => Ok(name == known::T),
            _ => Err(self.wanted(form, "`t` or `nil`")),
        }
    }

    /// The value after each of `keys` in a list of options.
    pub fn options<const N: usize>(
        &self,
        mut list: List,
        keys: [&str; N],
    ) -> Read<[Option<Form>; N]> {
        let mut values = [None; N];
        while let Some(key) = list.get(0) {
            let position = keys.iter().position(|known| self.word(key) == Some(known));
            let Some(position) = position.filter(|position| values[*position].is_none()) else {
                let keys = words::join(keys.iter().map(|key| format!("`:{key}`")), "and");
                return Err(self
                    .fault(key, "this is no option here, or is given twice")
                    .help(format!("the options are {keys}")));
            };
            values[position] =
                Some(list.get(1).ok_or_else(|| self.fault(key, "this option has no value"))?);
            list = list.skip(2);
        }
        Ok(values)
    }

    pub fn label(&self, form: Form) -> Read<Symbol> {
        let is_label = |name: &Symbol| {
            !matches!(*name, known::T | known::NIL) && !self.module.names.is_keyword(*name)
        };
        self.forms
            .symbol(form)
            .filter(is_label)
            .ok_or_else(|| self.wanted(form, "a label, which is a symbol,"))
    }

    /// Reads a name, which is a symbol or a string. `nil` means that there is no name.
    pub fn written_name(&mut self, form: Form) -> Read<Option<Symbol>> {
        match self.forms.string(form) {
            Some(text) if text.len() <= limits::NAME && !text.contains('\0') => {
                Ok(Some(self.module.names.intern(text)))
            }
            _ if self.forms.symbol(form) == Some(known::NIL) => Ok(None),
            _ => self.label(form).map(Some).map_err(|_| self.wanted(form, "a name")),
        }
    }

    /// The name after `:name`, or else the label, unless that starts with `%`.
    pub fn name(&mut self, label: Symbol, option: Option<Form>) -> Read<Option<Symbol>> {
        match option {
            Some(form) => self.written_name(form),
            None => {
                Ok(Some(label).filter(|label| !self.module.names.name(*label).starts_with('%')))
            }
        }
    }

    fn whole(&mut self, form: Form) -> Read<()> {
        let module = self
            .headed(form)
            .filter(|(head, _)| *head == "module")
            .and_then(|(_, rest)| rest.split_first());
        let (stage, items) =
            module.ok_or_else(|| self.wanted(form, "`(:module stage item ...)`"))?;
        let stage = self.keyword(stage)?;
        let mut bodies = Vec::new();
        for item in items.iter() {
            match self.headed(item) {
                Some(("version", rest)) => self.version(item, rest)?,
                Some(("struct", rest)) => self.add_struct(item, rest)?,
                Some(("constant", rest)) => self.add_constant(item, rest)?,
                Some(("addresses", rest)) => {
                    let [coherent] = self.options(rest, ["coherent"])?;
                    self.module.address_coherence = self.coherence(coherent)?;
                }
                Some(("format", rest)) => self.add_format(rest)?,
                Some(("global", rest)) => self.add_global(item, rest)?,
                Some(("function", rest)) => bodies.push(self.add_function(item, rest)?),
                Some(("entry-point", rest)) if self.module.entry.is_none() => self.set_entry(item, stage, rest)?,
                _ => return Err(self.wanted(item, "`:version`, `:struct`, `:constant`, `:global`, `:function` or one `:entry-point`")),
            }
        }
        if self.module.entry.is_none() {
            return Err(self
                .fault(form, "this module has no entry point")
                .help("end it with `(:entry-point main)`"));
        }
        bodies.into_iter().try_for_each(|body| self.body(body))
    }

    fn version(&self, item: Form, rest: List) -> Read<()> {
        let [number] = rest.exactly().ok_or_else(|| self.wanted(item, "`(:version number)`"))?;
        match self.count(number)? {
            1..=VERSION => Ok(()),
            other => Err(self
                .fault(
                    number,
                    format!("this text has version {other}, and this clsl reads 1 to {VERSION}"),
                )
                .help("use the clsl that wrote it, or a later one")),
        }
    }

    pub fn ty(&mut self, form: Form, depth: u32) -> Read<Type> {
        let unknown = |reader: &Self| {
            reader.wanted(form, "a type").help(
                "write a keyword such as `:vec3`, an earlier struct, or `(:array type length)`",
            )
        };
        if let Some(name) = self.forms.symbol(form) {
            let named = match self.word(form) {
                Some("void") => Some(Type::VOID),
                Some("address") => Some(Type::ADDRESS),
                Some(word) => Type::from_keyword(word),
                None => self.structs.get(&name).copied(),
            };
            return named.ok_or_else(|| unknown(self));
        }
        if depth > limits::NESTING {
            return Err(self.fault(form, "types nest deeper here than the limit of 256 levels"));
        }
        let (head, rest) = self.headed(form).ok_or_else(|| unknown(self))?;
        let ty = match (head, rest.get(0), rest.get(1), rest.len()) {
            ("array", Some(element), Some(length), 2) if self.forms.list(length).is_some() => {
                let (element, formula) = (self.ty(element, depth + 1)?, self.formula(length, 0)?);
                if !self.module.types.formulas.is_within_limits(formula) {
                    return Err(self.wanted(length, "a shorter formula"));
                }
                self.module.types.specialized_array(element, formula)
            }
            ("array", Some(element), length, ..=2) => {
                let length = length.map(|length| self.count(length)).transpose()?;
                let element = self.ty(element, depth + 1)?;
                self.module.types.array(element, length)
            }
            ("cooperative", ..) => self.cooperative(form, rest)?,
            ("tuple", ..) => {
                let members = rest
                    .iter()
                    .map(|member| self.ty(member, depth + 1))
                    .collect::<Read<Vec<_>>>()?;
                self.module.types.tuple(&members)
            }
            ("pointer", Some(space), Some(pointee), 2) if depth == 0 => {
                self.ty(pointee, 1)?.pointer(self.keyword(space)?)
            }
            (word, Some(format), _, 1) => match Type::from_keyword(word).map(Type::kind) {
                Some(TypeKind::Image(image)) => {
                    Image { format: Some(self.keyword(format)?), ..image }.ty()
                }
                _ => return Err(unknown(self)),
            },
            _ => return Err(unknown(self)),
        };
        self.bounded(form, ty)
    }

    fn cooperative(&mut self, form: Form, rest: List) -> Read<Type> {
        let wrong = || {
            self.wanted(
                form,
                "`(:cooperative number rows columns use)`, of powers of two up to 256",
            )
        };
        let [element, rows, columns, usage] = rest.exactly().ok_or_else(wrong)?;
        let element = self.word(element).and_then(Type::from_keyword);
        let scalar =
            element.filter(|ty| ty.is_scalar() && *ty != Type::BOOL).and_then(Type::scalar);
        let (rows, columns, usage) =
            (self.count(rows)?, self.count(columns)?, self.keyword(usage)?);
        let fits = Cooperative::is_length(rows) && Cooperative::is_length(columns);
        let scalar = scalar.filter(|_| fits).ok_or_else(wrong)?;
        Ok(self.module.types.cooperative(Cooperative { scalar, rows, columns, usage }))
    }

    /// Refuses a type that nests too deeply, since later passes recurse on types.
    pub fn bounded(&self, form: Form, ty: Type) -> Read<Type> {
        match self.module.types.depth(ty.pointee()) <= limits::NESTING + 1 {
            true => Ok(ty),
            false => Err(self.fault(form, "types nest deeper here than the limit of 256 levels")),
        }
    }

    pub fn constant(&mut self, form: Form) -> Read<Id<Constant>> {
        let wanted = |reader: &Self| reader.wanted(form, "a constant, such as `(:float 1.0)`,");
        if let Some(label) = self.forms.symbol(form) {
            return self
                .values
                .get(&label)
                .and_then(|value| value.as_constant())
                .ok_or_else(|| wanted(self));
        }
        match self.headed(form).map(|(head, rest)| (head == "zero", Type::from_keyword(head), rest))
        {
            Some((true, _, rest)) if rest.len() == 1 => {
                let ty = self.ty(rest.get(0).unwrap_or(form), 1)?;
                Ok(self.module.constants.zero(ty))
            }
            Some((_, Some(ty), rest)) if ty.scalar().is_some() => self.numbers(form, ty, rest),
            _ => Err(wanted(self)),
        }
    }

    fn numbers(&mut self, form: Form, ty: Type, items: List) -> Read<Id<Constant>> {
        let count = self.module.types.part_count(ty).unwrap_or(1);
        if items.len() != count as usize {
            return Err(self
                .fault(form, format!("`{ty:?}` has {count} parts, and this has {}", items.len())));
        }
        let part = |item| match ty.is_matrix() {
            true => self.numbers(item, ty.column(), self.list(item, "a column's list")?),
            false => self.scalar(item, ty.component()),
        };
        let parts = items.iter().map(part).collect::<Read<Vec<_>>>()?;
        Ok(if ty.is_scalar() { parts[0] } else { self.module.constants.composite(ty, &parts) })
    }

    pub fn scalar(&mut self, form: Form, ty: Type) -> Read<Id<Constant>> {
        let raw = self
            .headed(form)
            .filter(|(head, _)| *head == "bits")
            .and_then(|(_, rest)| rest.exactly());
        let raw = raw.and_then(|[bits]| u64::try_from(self.integer(bits)?).ok());
        let real = match self.forms.datum(form) {
            Datum::Number(literal) => self.forms.number(literal).real().ok(),
            _ => None,
        };
        let scalar = ty.scalar().unwrap_or(Scalar::Bool);
        let bits = match scalar.range() {
            _ if ty == Type::BOOL => Some(self.truth(form)?.into()),
            Some((least, most)) => self
                .integer(form)
                .filter(|one| (least..=most).contains(one))
                .map(|one| scalar.wrap(one)),
            None => {
                let number = |real: Real| {
                    if ty == Type::FLOAT { real.to_f32().into() } else { real.to_f64() }
                };
                real.map(|real| scalar.round(number(real)))
                    .or(raw.filter(|bits| *bits <= scalar.wrap(-1)))
            }
        };
        let bits =
            bits.ok_or_else(|| self.wanted(form, &format!("a number that `{ty:?}` holds")))?;
        Ok(self.module.constants.scalar(ty, bits))
    }
}
