//! Makes vectors, matrices, arrays and structs.

use clsl_base::{CollectVec, Each, Fault, known, words};
use clsl_ir::ir::{Local, Op};
use clsl_ir::types::Space;

use super::special::Site;
use crate::check::definition::WrittenLength;
use crate::check::{Checked, Checker, Stop};
use crate::definitions::Namespace;
use crate::lower::{Absence, Argument, Expression, Single, Typed};
use crate::syntax::{Datum, Form, List};
use crate::types::Type;

/// An array that repeats one value is filled by a loop if it is longer than this.
const WRITTEN_OUT: u32 = 16;
/// An array that repeats one constant is not itself a constant if it is longer than this.
const CONSTANT_ELEMENTS: u32 = 4096;

impl Checker<'_> {
    pub(super) fn call_constructor(&mut self, site: Site, ty: Type) -> Checked<Expression> {
        let arguments = self.arguments(site.rest)?;
        let value = self.construct(ty, site.form, &arguments);
        self.recycle(arguments);
        Ok(value?.into())
    }

    /// Constructs a vector or a matrix of the type `ty` from `arguments`.
    pub(in crate::check) fn construct(
        &mut self,
        ty: Type,
        form: Form,
        arguments: &[Argument],
    ) -> Result<Typed, Fault> {
        let mut parts = self.code.parts.take();
        let value = self.construct_of(ty, form, arguments, &mut parts);
        self.code.parts.give(parts);
        value
    }

    fn construct_of(
        &mut self,
        ty: Type,
        form: Form,
        arguments: &[Argument],
        parts: &mut Vec<Typed>,
    ) -> Result<Typed, Fault> {
        for &argument in arguments {
            let shape = argument.ty().filter(|found| {
                found.is_vector() || (found.is_matrix() && ty.is_matrix() && arguments.len() == 1)
            });
            let wanted = shape
                .zip(ty.scalar())
                .map_or(ty.component(), |(shape, scalar)| shape.with_scalar(scalar));
            parts.push(self.lower.expect(argument, wanted, |lower| {
                format!("an argument of `{}`", &lower.types().spell(ty)[1..])
            })?);
        }
        let count: u32 = parts.iter().map(|part| part.ty.rows()).sum();
        match parts[..] {
            [only] if only.ty.is_scalar() && ty.is_vector() => Ok(self.lower.spread(only, ty)),
            [only] if !only.ty.is_vector() => Ok(self.matrix_of(ty, only)),
            _ if count != ty.rows() * ty.columns() => {
                Err(self.miscounted(ty, form, count, arguments))
            }
            _ if ty.is_vector() || parts.iter().all(|part| part.ty == ty.column()) => {
                Ok(self.lower.assemble(ty, parts))
            }
            _ => {
                let scalars = parts
                    .iter()
                    .flat_map(|part| (0..part.ty.rows()).map(move |index| (*part, index)));
                let scalars: Vec<Typed> =
                    scalars.map(|(part, index)| self.lower.component(part, index)).collect_vec();
                Ok(self.lower.by_part(ty, |lower, column| {
                    lower.assemble(
                        ty.column(),
                        &scalars[(column * ty.rows()) as usize..][..ty.rows() as usize],
                    )
                }))
            }
        }
    }

    #[cold]
    fn miscounted(&self, ty: Type, form: Form, count: u32, arguments: &[Argument]) -> Fault {
        let needed = ty.rows() * ty.columns();
        let advice =
            if let [only] = arguments { self.lower.conversion_advice(*only, ty) } else { None };
        self.fault(
            form,
            format!("{} has {needed} components, and is given {count}", self.lower.spell(ty)),
        )
        .help(advice.unwrap_or_else(|| {
            format!(
                "give it just {needed} in all, as scalars and vectors, or one scalar to fill it"
            )
            .into()
        }))
    }

    /// Constructs a matrix with the scalar `source` on its diagonal, or from the matrix `source` and the identity.
    fn matrix_of(&mut self, ty: Type, source: Typed) -> Typed {
        let diagonal =
            if source.ty.is_scalar() { source } else { self.lower.constant(ty.component(), 1) };
        self.lower.by_part(ty, |lower, column| {
            let old = (source.ty.is_matrix() && column < source.ty.columns())
                .then(|| lower.part(source, column));
            match old {
                Some(old) if old.ty.rows() >= ty.rows() => {
                    lower.swizzle(old, &[0, 1, 2, 3][..ty.rows() as usize])
                }
                _ => lower.by_part(ty.column(), |lower, row| match old {
                    Some(old) if row < old.ty.rows() => lower.part(old, row),
                    _ if row == column => diagonal,
                    _ => lower.zero(ty.component()),
                }),
            }
        })
    }

    pub(super) fn vector(&mut self, site: Site) -> Checked<Expression> {
        let elements = self.arguments(site.rest)?;
        Ok(self.array(site.form, &elements)?.into())
    }

    /// `#(1 2 3)`, whose elements Lisp does not evaluate.
    pub(super) fn literal_array(&mut self, form: Form, elements: List) -> Checked<Typed> {
        let elements = self.data(elements, ["`#(...)`", "(vector ...)"])?;
        self.array(form, &elements)
    }

    /// Checks elements that Lisp does not evaluate. For errors, `holder` names the form that contains them, and
    /// `evaluating` is the form to write if they should be evaluated.
    fn data(&mut self, elements: List, [holder, evaluating]: [&str; 2]) -> Checked<Vec<Argument>> {
        let is_data = |element| {
            self.forms()
                .symbol(element)
                .is_some_and(|name| self.lower.module.names.is_keyword(name))
                || matches!(
                    self.forms().datum(element),
                    Datum::Number(_) | Datum::Vector(_) | Datum::Symbol(known::T | known::NIL)
                )
        };
        if let Some(element) = elements.iter().find(|&element| !is_data(element)) {
            return Err(self
                .fault(element, format!("the elements of {holder} are not evaluated"))
                .help(format!("write `{evaluating}`"))
                .into());
        }
        self.arguments(elements)
    }

    fn array(&mut self, form: Form, elements: &[Argument]) -> Checked<Typed> {
        if elements.is_empty() {
            return Err(self
                .fault(form, "an array has at least one element")
                .help("give it one, which also gives it its type")
                .into());
        }
        self.lower.check_counts(elements.iter().copied())?;
        self.lower.unite_keywords(elements);
        let element = match self.lower.common_type(elements.iter().copied()) {
            Ok(ty) => ty,
            Err(Absence::Mismatch(ty, ..)) => self.lower.adapted_type(elements, 1).unwrap_or(ty),
            Err(_) => return Err(Stop::Silent),
        };
        let parts = elements.iter().map(|&argument| {
            let part = self.lower.expect(argument, element, |_| {
                "like the array's other elements, this one".to_owned()
            })?;
            self.lower.storable(part, argument.form)
        });
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let ty = self.array_of(element, Some(parts.len() as u32), form)?;
        Ok(self.lower.assemble(ty, &parts))
    }

    pub(super) fn make_array(&mut self, site: Site) -> Checked<Expression> {
        let ([length], options) = self.leading(site)?;
        if self.forms().quoted(length).is_some_and(|inner| self.forms().list(inner).is_some()) {
            return Err(self
                .fault(length, "an array has one dimension")
                .help("write a number, and make an array of arrays for more")
                .into());
        }
        let length = self.written_length(length)?;
        let keys =
            [known::KEY_INITIAL_ELEMENT, known::KEY_INITIAL_CONTENTS, known::KEY_ELEMENT_TYPE];
        let [value, contents, ty] = self.options(options, keys, "`make-array`")?;
        if let Some(contents) = contents {
            if value.is_some() {
                let fault = self.fault(
                    contents,
                    "`make-array` has both `:initial-element` and `:initial-contents`",
                );
                return Err(fault.help("remove one").into());
            }
            let ty = ty.map(|ty| self.value_type(ty, "an array's element")).transpose()?;
            let WrittenLength::Count(length) = length else {
                let message = "an array whose length is specialized has no `:initial-contents`";
                return Err(self
                    .fault(contents, message)
                    .help("give it an `:initial-element`")
                    .into());
            };
            return Ok(self.array_of_contents(contents, length, ty)?.into());
        }
        let no_value = || {
            self.fault(site.form, "`make-array` needs an `:initial-element`")
                .help("add one, as in `:initial-element 0.0`: shader code has no unset values")
        };
        let value = value.ok_or_else(no_value)?;
        let element = match ty.map(|ty| self.value_type(ty, "an array's element")).transpose()? {
            Some(ty) => self.value_of(value, ty, "the `:initial-element`")?,
            None => {
                let argument = self.single(value)?;
                self.lower.typed(argument)?
            }
        };
        let ty =
            self.array_of_length(self.lower.storable(element, value)?.ty, length, site.form)?;
        let most =
            if element.value.as_constant().is_some() { CONSTANT_ELEMENTS } else { WRITTEN_OUT };
        Ok(match length {
            _ if element == self.lower.zero(element.ty) => self.lower.zero(ty),
            WrittenLength::Count(length) if length <= most => {
                self.count_forms(length, site.form)?;
                self.lower.assemble(ty, &vec![element; length as usize])
            }
            _ => self.filled(ty, element),
        }
        .into())
    }

    /// An array of `length` elements, each of the type `ty` if that is given.
    fn array_of_contents(
        &mut self,
        contents: Form,
        length: u32,
        ty: Option<Type>,
    ) -> Checked<Typed> {
        let quoted = self.forms().quoted(contents).and_then(|inner| self.forms().list(inner));
        let listed = self.forms().call(contents).filter(|(head, _)| match self.name(*head) {
            "list" => self.definitions.find(Namespace::Function, *head).is_none(),
            name => name == "vector" && self.row_called(contents).is_some(),
        });
        let mut elements = match (self.forms().datum(contents), quoted, listed) {
            (Datum::Vector(items), ..) | (_, Some(items), _) => {
                self.data(items, ["quoted contents", "(list ...)"])?
            }
            (.., Some((_, forms))) => self.arguments(forms)?,
            _ => {
                let whole = self.single(contents)?;
                let whole = self.lower.typed(whole)?;
                self.check_sequence(whole.ty, contents, ":initial-contents")?;
                let count = self.fixed_count(whole.ty, contents, ":initial-contents")?;
                if count == length
                    && whole.ty.is_array()
                    && ty.is_none_or(|ty| ty == self.types().element(whole.ty))
                {
                    return Ok(whole);
                }
                self.count_forms(count, contents)?;
                (0..count)
                    .map(|index| Argument::of(self.lower.part(whole, index), contents))
                    .collect_vec()
            }
        };
        if elements.len() != length as usize {
            let message = format!(
                "the array has {}, and is given {}",
                words::count(length as usize, "element"),
                elements.len()
            );
            return Err(self.fault(contents, message).help("give one for each element").into());
        }
        for element in &mut elements {
            if let Some(ty) = ty {
                element.single =
                    Single::Value(self.lower.expect(*element, ty, |_| "each element".to_owned())?);
            }
        }
        self.array(contents, &elements)
    }

    fn filled(&mut self, ty: Type, element: Typed) -> Typed {
        let lower = &mut self.lower;
        let [array, counter] = [ty, Type::UINT]
            .each(|ty| lower.builder.local(Local { name: None, ty: ty.ir(), initial: None }));
        let zero = lower.zero(Type::UINT);
        lower.raw(Op::Store, Type::VOID, &[counter, zero.value]);
        let construct = lower.builder.open(Op::Loop, &[]);
        let index = lower.raw(Op::Load, Type::UINT, &[counter]);
        let pointer =
            lower.raw(Op::Access, element.ty.pointer(Space::Function), &[array, index.value]);
        lower.op(Op::Store, Type::VOID, [pointer, element]);
        lower.statement(Op::Continue, &[]);
        lower.builder.next_block(construct);
        let index = lower.raw(Op::Load, Type::UINT, &[counter]);
        let next = lower.against(Op::Add, index, 1);
        lower.raw(Op::Store, Type::VOID, &[counter, next.value]);
        let length = match lower.module.types.specialized_length(ty.ir()) {
            Some(length) => lower.formula(length.declared),
            None => lower.constant(Type::UINT, lower.types().part_count(ty).unwrap_or(0)),
        };
        let done = lower.binary(Op::Equal, next, length);
        lower.statement(Op::BreakIf, &[done.value]);
        lower.close(construct, Type::VOID, true);
        lower.raw(Op::Load, ty, &[array])
    }

    pub(super) fn make_struct(&mut self, ty: Type, form: Form, rest: List) -> Checked<Typed> {
        self.lower.check_value_type(ty, form, "a value")?;
        let members = self.types().members(ty).to_vec();
        let slot = |checker: &Self, index: usize| {
            members[index].name.map_or(String::new(), |name| format!(":{}", checker.name(name)))
        };
        let matches = |index: usize, key| {
            members[index]
                .name
                .is_some_and(|name| self.lower.module.names.keyword(key) == Some(self.name(name)))
        };
        let (mut forms, mut arguments) = (vec![None; members.len()], vec![None; members.len()]);
        self.match_keys(rest, "the struct's constructor", &mut forms, &matches, &|index| {
            slot(self, index)
        })?;
        // A slot that `:when` has left out is zero, and its argument is not checked.
        for (index, member) in
            members.iter().enumerate().filter(|(_, one)| one.qualifiers.absence.is_some())
        {
            self.skip(forms[index].take().map(List::of).unwrap_or_default());
            arguments[index] = Some(Argument::of(self.lower.zero(member.ty), form));
        }
        self.evaluate_in_order(&forms, &mut arguments)?;
        if arguments.iter().any(Option::is_none) {
            let missing = (0..members.len())
                .filter(|index| arguments[*index].is_none())
                .map(|index| format!("`{}`", slot(self, index)));
            let message =
                format!("this {} is given no {}", self.lower.spell(ty), words::join(missing, "or"));
            return Err(self
                .fault(form, message)
                .help("give every slot a value: slots have no defaults")
                .into());
        }
        let mut parts = Vec::with_capacity(members.len());
        for (member, argument) in members.iter().zip(arguments.into_iter().flatten()) {
            let part = self.lower.expect(argument, member.ty, |lower| {
                format!("the slot `{}`", member.name.map_or("", |name| lower.name(name)))
            });
            parts.extend(self.recover(part));
        }
        if parts.len() == members.len() {
            Ok(self.lower.assemble(ty, &parts))
        } else {
            Err(Stop::Silent)
        }
    }
}
