//! Checks the built-ins of pointers and slices, and makes the places that they point to.

use clsl_base::{Fault, Id, known};
use clsl_ir::ir::{Op, Value};
use clsl_ir::types::{Layout, ScalarKind};

use super::form::Use;
use super::place::{Place, PlaceKind};
use super::special::Site;
use crate::check::{Checked, Checker, Stop};
use crate::lower::{Argument, Expression, Typed, Want};
use crate::syntax::Form;
use crate::types::{Scalar, Type};

impl Checker<'_> {
    pub(super) fn deref(&mut self, site: Site) -> Checked<Id<Place>> {
        let [form] = self.operands(site)?;
        let pointer = self.pointer_argument(site, form, "read a slice's element with `aref`")?;
        let referent = self.types().referent(pointer.ty).ok_or(Stop::Silent)?;
        let ty = self.target_type(referent, form)?;
        let guard = self.guard_of_address(pointer.value).map(|guard| guard.value);
        Ok(self.new_place(
            ty,
            PlaceKind::Pointee { address: pointer.value, layout: referent.layout, guard },
        ))
    }

    pub(super) fn null(&mut self, site: Site) -> Checked<Expression> {
        let [form] = self.operands(site)?;
        let pointer =
            self.pointer_argument(site, form, "test a slice with `(zerop (length slice))`")?;
        Ok(self.is_null(pointer).into())
    }

    /// Evaluates an argument that must be a pointer. `for_slice` is the help to give if it is a slice.
    fn pointer_argument(&mut self, site: Site, form: Form, for_slice: &str) -> Checked<Typed> {
        let argument = self.single(form)?;
        let help = match argument.ty() {
            Some(ty) if ty.is_address() => return Ok(self.lower.typed(argument)?),
            Some(ty) if self.types().is_slice(ty) => for_slice,
            Some(Type::BOOL) => "write `not` for the opposite of a `:bool`",
            _ => "give it a value of a type `(:pointer type)`",
        };
        let message = format!(
            "`{}` takes a pointer, and this is {}",
            site.row.name,
            self.lower.describe(argument)
        );
        Err(self.fault(form, message).help(help).into())
    }

    fn guard_of_address(&mut self, address: Value) -> Option<Typed> {
        self.lower.guarded.then(|| self.lower.raw(Op::IsReachable, Type::BOOL, &[address]))
    }

    fn is_null(&mut self, pointer: Typed) -> Typed {
        let null = self.lower.zero(pointer.ty);
        self.lower.op(Op::SameAddress, Type::BOOL, [pointer, null])
    }

    /// `eql` of two arguments, if one of them is a pointer.
    pub(super) fn same_pointers(&mut self, arguments: &[Argument]) -> Option<Result<Typed, Fault>> {
        let &[a, b] = arguments else { return None };
        let ty = [a, b].into_iter().find_map(|one| one.ty().filter(|ty| ty.is_address()))?;
        let mut fit = |one| {
            self.lower.expect(one, ty, |_| "like the other argument of `eql`, this".to_owned())
        };
        let both = fit(a).and_then(|a| Ok([a, fit(b)?]));
        Some(both.map(|both| self.lower.op(Op::SameAddress, Type::BOOL, both)))
    }

    /// If `place` holds a slice, returns the place of the slice's elements. Any other place is returned unchanged.
    pub(super) fn through_slice(&mut self, place: Id<Place>, form: Form) -> Checked<Id<Place>> {
        let ty = self.place_type(place);
        let Some(referent) = ty.is_struct().then(|| self.types().referent(ty)).flatten() else {
            return Ok(place);
        };
        let (element, slice) = (self.target_type(referent, form)?, self.read_place(place, form)?);
        let (first, mut count) = (self.lower.part(slice, 0), self.lower.part(slice, 1));
        if self.lower.guarded {
            let is_null = self.is_null(first);
            count = self.lower.replace(is_null, 0, count);
        }
        let array = self.lower.array(element, None);
        let kind = PlaceKind::Elements {
            address: first.value,
            layout: referent.layout,
            count: count.value,
        };
        Ok(self.new_place(array, kind))
    }

    /// The address of the element at `index`, in an array of `element` that starts at `first`.
    fn element_address(
        &mut self,
        first: Value,
        (element, layout): (Type, Layout),
        index: Typed,
    ) -> Value {
        if self.lower.known_integer(index) == Some(0) {
            return first;
        }
        let stride = self.lower.module.types.stride(element.ir(), layout);
        let stride = self.lower.constant(Type::UINT, stride);
        let ty = self.lower.module.type_of(&self.lower.builder.function, first);
        self.lower.builder.push(Op::OffsetAddress, ty, &[first, index.value, stride.value])
    }

    /// The element at `index` of `array`, if `array` is the elements of a slice.
    pub(super) fn slice_element(
        &mut self,
        array: Place,
        index: Typed,
        guard: Option<Typed>,
    ) -> Option<Id<Place>> {
        let PlaceKind::Elements { address, layout, .. } = array.kind else { return None };
        let (element, first) = (self.types().element(array.ty), self.import(array.frame, address));
        let address = self.element_address(first, (element, layout), index);
        // A loop over the slice makes the bounds check redundant, but not this check of the
        // address, so a branch remains.
        let is_reachable = self.guard_of_address(first);
        let guard = self.lower.both(guard, is_reachable).map(|guard| guard.value);
        Some(self.new_place(element, PlaceKind::Pointee { address, layout, guard }))
    }

    pub(super) fn subseq(&mut self, site: Site) -> Checked<Expression> {
        let ([form, start], end) = self.with_optional(site, site.rest)?;
        let whole = self.whole(form, Use::Read(Want::One))?;
        let (ty, elements) = (self.place_type(whole), self.through_slice(whole, form)?);
        let Place { ty: array, kind: PlaceKind::Elements { address, layout, count }, .. } =
            self.code.places[elements]
        else {
            let message = format!("`subseq` takes a slice, and this is {}", self.lower.spell(ty));
            let help = "add an offset to each index of an array, or take a vector's components with `swizzle`";
            return Err(self.fault(form, message).help(help).into());
        };
        let (start, count) = (self.bound_of_slice(start)?, Typed { value: count, ty: Type::UINT });
        let end = match end.filter(|end| self.forms().symbol(*end) != Some(known::NIL)) {
            Some(end) => {
                let end = self.bound_of_slice(end)?;
                self.lower.binary(Op::Min, end, count)
            }
            None => count,
        };
        let start = self.lower.binary(Op::Min, start, end);
        let first = self.element_address(address, (self.types().element(array), layout), start);
        let (count, padding) =
            (self.lower.binary(Op::Subtract, end, start), self.lower.zero(Type::UINT));
        Ok(self.lower.raw(Op::Construct, ty, &[first, count.value, padding.value]).into())
    }

    /// An argument of `subseq` as a `:uint`, which is 0 if it is negative.
    fn bound_of_slice(&mut self, form: Form) -> Checked<Typed> {
        let argument = self.single(form)?;
        let bound = self.lower.typed(argument)?;
        let is_signed = bound.ty.is_scalar() && bound.ty.ir().is_of(ScalarKind::Signed);
        let bound = if is_signed { self.lower.against(Op::Max, bound, 0) } else { bound };
        let bound = self.index(Argument::of(bound, form))?;
        Ok(self.lower.reinterpret(bound, Scalar::Uint))
    }
}
