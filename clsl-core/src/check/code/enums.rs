//! Keywords as values, and what the built-ins do with enums and flags.

use clsl_base::{Fault, Symbol, words};
use clsl_ir::ir::{Op, Value};

use super::special::Site;
use crate::builtins::{Function, Row};
use crate::check::{Checked, Checker};
use crate::lower::{Argument, Expression, Single, Typed};
use crate::syntax::{Form, Literal};
use crate::types::{EnumKind, Scalar, Type};

/// How a built-in for integers treats keywords, enums and flags.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    /// Compares two values of any of those kinds.
    Compares,
    /// Gives one of its arguments.
    Chooses,
    /// Gives the number that stores an enum or flags.
    Converts,
    /// Combines flags into flags.
    Combines,
    /// Combines flags into flags, and may set a bit that no argument has.
    Inverts,
    /// Tests or counts the bits of flags.
    Tests,
    /// Compares flags with zero.
    TestsZero,
}

fn treatment(row: &Row) -> Option<Treatment> {
    Some(match row.name {
        "eql" => Treatment::Compares,
        "select" => Treatment::Chooses,
        "uint" | "int" => Treatment::Converts,
        "logand" | "logior" | "logxor" | "logandc1" | "logandc2" => Treatment::Combines,
        "lognot" | "logeqv" | "lognand" | "lognor" | "logorc1" | "logorc2" => Treatment::Inverts,
        "logtest" | "logcount" => Treatment::Tests,
        "zerop" | "plusp" => Treatment::TestsZero,
        _ => return None,
    })
}

impl Checker<'_> {
    /// A keyword as a value. It must be a member of some enum, flags or option.
    pub(super) fn keyword_value(&mut self, form: Form, keyword: Symbol) -> Result<Typed, Fault> {
        if self.known_keywords().contains_key(&keyword) {
            return Ok(self.lower.keyword(keyword));
        }
        let known = self.member_keywords();
        let text = self.name(keyword);
        let help = words::suggest(text, known.iter().map(|member| self.name(*member)));
        let general = || {
            match known.len() {
            1..=12 => format!(
                "the enums, flags and options have {}",
                self.lower.list_keywords(&known, "and")
            ),
            _ => "a keyword names a type, an option or a member of a `define-enum`: here a value is wanted".to_owned(),
        }
        };
        Err(self
            .fault(form, format!("the keyword `{text}` is no value"))
            .help(help.unwrap_or_else(general)))
    }

    fn enum_kind(&self, ty: Type) -> Option<EnumKind> {
        self.lower.records.enumerations.get(ty).map(|enumeration| enumeration.kind)
    }

    /// `(flags type flag ...)`.
    pub(super) fn flags(&mut self, site: Site) -> Checked<Expression> {
        let ([type_form], forms) = self.leading(site)?;
        if self
            .forms()
            .symbol(type_form)
            .is_some_and(|name| self.known_keywords().contains_key(&name))
        {
            return Err(self.wrongly_written(site).into());
        }
        let ty = self.any_type(type_form)?;
        self.check_flags(ty, type_form, "flags")?;
        let mut bits = self.lower.constant(Type::UINT, 0);
        for flag in self.arguments(forms)? {
            let flag = self.lower.expect(flag, ty, |_| "a flag".to_owned())?;
            bits = self.lower.binary(Op::LogIor, bits, flag.erased());
        }
        Ok(bits.retyped(ty).into())
    }

    /// `(flag-p flags flag)`.
    pub(super) fn flag_p(&mut self, site: Site) -> Checked<Expression> {
        let [flags_form, flag] = self.operands(site)?;
        let flags = self.single(flags_form)?;
        let flags = self.lower.typed(flags)?;
        self.check_flags(flags.ty, flags_form, "flag-p")?;
        let flag = self.value_of(flag, flags.ty, "a flag")?.erased();
        let common = self.lower.binary(Op::LogAnd, flags.erased(), flag);
        Ok(self.lower.binary(Op::Equal, common, flag).into())
    }

    fn check_flags(&self, ty: Type, form: Form, function: &str) -> Result<(), Fault> {
        let help = match self.enum_kind(ty) {
            Some(EnumKind::Flags(_)) => return Ok(()),
            Some(EnumKind::Enum(_)) => "test an enum with `eql` or `case`",
            Some(EnumKind::Keywords) => "make flags of keywords with `(flags type :flag ...)`",
            None => "define a type of flags with `(define-flags name :flag ...)`",
        };
        let message = format!("`{function}` takes flags, and this is {}", self.lower.spell(ty));
        Err(self.fault(form, message).help(help))
    }

    /// Applies a built-in to arguments that match none of its signatures and include a keyword, an enum or flags.
    #[cold]
    pub(super) fn apply_to_enums(
        &mut self,
        row: &'static Row,
        function: &Function,
        form: Form,
        written: &[Argument],
    ) -> Checked<Expression> {
        let treatment = treatment(row);
        let first = usize::from(treatment == Some(Treatment::Chooses));
        let operands = match treatment {
            Some(Treatment::TestsZero) => &written[..1],
            _ => &written[first.min(written.len())..],
        };
        let ty = self.operand_type(operands, treatment);
        let fits = match (treatment, self.enum_kind(ty)) {
            (None, _) | (_, None) => false,
            (Some(Treatment::Compares | Treatment::Chooses), _) | (_, Some(EnumKind::Flags(_))) => {
                true
            }
            (Some(treatment), Some(kind)) => {
                treatment == Treatment::Converts && kind != EnumKind::Keywords
            }
        };
        if !fits {
            return Err(self.no_arithmetic(row, form, written).into());
        }
        let mut numbers = written.to_vec();
        for number in &mut numbers[first..first + operands.len()] {
            let role = |_: &_| format!("like the other argument of `{}`, this", row.name);
            number.single = Single::Value(self.lower.expect(*number, ty, role)?.erased());
        }
        Ok(match self.apply_signature(row, function, form, &numbers)? {
            Expression::One(Single::Value(result))
                if matches!(treatment, Some(Treatment::Chooses | Treatment::Combines))
                    && result.ty == Type::UINT =>
            {
                result.retyped(ty).into()
            }
            Expression::One(Single::Value(result)) if treatment == Some(Treatment::Inverts) => {
                let count =
                    self.lower.records.enumerations.get(ty).map_or(1, |all| all.members.len());
                let every_flag = self.lower.constant(Type::UINT, u32::MAX >> (32 - count));
                self.lower.binary(Op::LogAnd, result, every_flag).retyped(ty).into()
            }
            other => other,
        })
    }

    /// The common type of a call's operands: the type of an enum or flags among them, or else a type of keywords.
    fn operand_type(&mut self, operands: &[Argument], treatment: Option<Treatment>) -> Type {
        let (mut widest, mut all) = (Type::VOID, Vec::new());
        for ty in
            operands.iter().filter_map(|operand| operand.ty()).filter(|ty| ty.has(Scalar::Enum))
        {
            let Some(keywords) = self.lower.keywords_of(ty) else { return ty };
            if keywords.len() > self.lower.keywords_of(widest).map_or(0, <[_]>::len) {
                widest = ty;
            }
            all.extend_from_slice(keywords);
        }
        // Comparing an option with a keyword that it can never be is a mistake, but any two keywords may be compared.
        let is_mixed = self.lower.keywords_of(widest).is_some_and(|one| one.len() > 1)
            && operands.iter().any(|operand| {
                operand
                    .ty()
                    .and_then(|ty| self.lower.keywords_of(ty))
                    .is_some_and(|one| one.len() == 1)
            });
        if all.is_empty() || (is_mixed && treatment == Some(Treatment::Compares)) {
            return widest;
        }
        self.lower.records.enumerations.keywords(all)
    }

    #[cold]
    fn no_arithmetic(&self, row: &Row, form: Form, written: &[Argument]) -> Fault {
        let mut given = Vec::new();
        let mut help = String::new();
        for argument in written {
            let is_implied = matches!(argument.single, Single::Literal(Literal::Integer(_)))
                && argument.form == form;
            given.extend((!is_implied).then(|| self.lower.describe(*argument)));
            let brief = self.lower.brief(argument.form);
            help = match argument.ty().and_then(|ty| self.enum_kind(ty)) {
                Some(_) if matches!(row.name, "=" | "/=") => {
                    "compare keywords, enums and flags with `eql`".to_owned()
                }
                Some(EnumKind::Keywords) if help.is_empty() => {
                    format!("give it its type, as in `(the type {brief})`")
                }
                Some(EnumKind::Enum(_) | EnumKind::Flags(_)) => {
                    format!("write `(uint {brief})` for its number")
                }
                _ => help,
            };
        }
        self.fault(form, format!("`{}` cannot take {}", row.name, words::join(given, "and")))
            .help(help)
    }

    /// A key of a `case` on a value of the type `ty`.
    pub(super) fn fit_key(&mut self, key: Argument, ty: Type) -> Result<Typed, Fault> {
        let is_one_keyword = |ty| self.lower.keywords_of(ty).is_some_and(|all| all.len() == 1);
        // A macro may generate a `case` on a literal keyword, in which most clauses have other keywords.
        if is_one_keyword(ty) && key.ty().is_some_and(is_one_keyword) {
            return self.lower.typed(key);
        }
        self.lower.expect(key, ty, |_| "a key of this `case`".to_owned())
    }

    /// Refuses an `ecase` on an enum or an option that leaves out a member. In `keys`, each key is
    /// followed by the index of its clause.
    pub(super) fn check_exhaustive(
        &self,
        form: Form,
        ty: Type,
        keys: &[Value],
    ) -> Result<(), Fault> {
        let enumeration = self.lower.records.enumerations.get(ty);
        let Some(enumeration) = enumeration.filter(|one| !matches!(one.kind, EnumKind::Flags(_)))
        else {
            return Ok(());
        };
        let mut named = clsl_base::FastMap::default();
        for key in keys.iter().step_by(2) {
            named.insert(
                key.as_constant().and_then(|key| self.lower.module.constants.bits(key)),
                (),
            );
        }
        let mut missing = enumeration.members.clone();
        missing.retain(|member| !named.contains_key(&enumeration.number(*member).map(u64::from)));
        if missing.is_empty() {
            return Ok(());
        }
        let message =
            format!("this `ecase` has no clause for {}", self.lower.list_keywords(&missing, "or"));
        Err(self
            .fault(form, message)
            .help("add one, or write `case` with a last clause `otherwise`"))
    }
}
