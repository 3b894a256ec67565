//! The types that programs use, and the definitions that all programs share.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Uint,
    /// An integer that has not 32 bits: whether it is signed, and its width.
    Sized(bool, u32),
    Half,
    Float,
    Vector(&'static Type, usize),
    Mat2,
    Array(&'static Type, usize),
    Struct(&'static str, &'static [(&'static str, Type)]),
}

use Type::*;

const VEC2: Type = Vector(&Float, 2);
const UINTS: Type = Array(&Uint, 2);
const CELL: Type = Struct("cell", &[("tally", Int), ("live", Bool), ("mask", Vector(&Uint, 2))]);
const CELLS: Type = Array(&CELL, 2);
const SHELF: Type = Struct("shelf", &[("weight", Float), ("top", CELL), ("row", Array(&Int, 3))]);

pub const SCALARS: [Type; 4] = [Bool, Int, Uint, Float];
pub const STRUCTS: [Type; 2] = [CELL, SHELF];

/// Every part and every swizzle of one of these is a scalar, or is here too.
pub const COMPOSITES: [Type; 14] = [
    Vector(&Int, 2),
    Vector(&Int, 3),
    Vector(&Int, 4),
    Vector(&Uint, 2),
    Vector(&Bool, 2),
    VEC2,
    Mat2,
    Array(&Int, 3),
    Array(&Bool, 3),
    UINTS,
    Array(&UINTS, 2),
    CELL,
    CELLS,
    SHELF,
];

const SHORTS: Type = Vector(&Sized(true, 16), 2);
const PACKET: Type =
    Struct("packet", &[("level", Half), ("steps", SHORTS), ("mark", Sized(false, 16))]);

/// The numbers of one more width, which a program has beside those of 32 bits.
#[derive(Clone, Copy)]
pub struct Width {
    pub scalars: &'static [Type],
    pub composites: &'static [Type],
}

/// The first has none, and so keeps programs that a browser takes.
pub const WIDTHS: [Width; 4] = [
    Width { scalars: &[], composites: &[] },
    Width {
        scalars: &[Sized(true, 8), Sized(false, 8)],
        composites: &[Vector(&Sized(false, 8), 2), Array(&Sized(true, 8), 3)],
    },
    Width {
        scalars: &[Sized(true, 16), Sized(false, 16), Half],
        composites: &[SHORTS, Vector(&Half, 2), PACKET],
    },
    Width {
        scalars: &[Sized(true, 64), Sized(false, 64)],
        composites: &[Vector(&Sized(false, 64), 2), Array(&Sized(true, 64), 3)],
    },
];

/// The composites of every width.
pub fn all_composites() -> impl Iterator<Item = Type> {
    COMPOSITES.into_iter().chain(WIDTHS.iter().flat_map(|width| width.composites).copied())
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Int | Uint | Sized(..))
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || matches!(self, Half | Float)
    }

    /// The least and the greatest value of an integer.
    pub fn range(self) -> (i128, i128) {
        let (is_signed, width) =
            if let Sized(is_signed, width) = self { (is_signed, width) } else { (self == Int, 32) };
        let least = if is_signed { -1 << (width - 1) } else { 0 };
        (least, least + (1 << width) - 1)
    }

    /// Whether it holds a number of 8 or 16 bits.
    pub fn is_small(self) -> bool {
        matches!(self, Half | Sized(_, 8 | 16)) || self.parts().into_iter().any(Self::is_small)
    }

    /// The type of a vector's components, or a scalar's own.
    pub fn component(self) -> Type {
        match self {
            Vector(component, _) => *component,
            other => other,
        }
    }

    pub fn is_integral(self) -> bool {
        self.component().is_integer()
    }

    /// What `aref` gives, and how many of those there are.
    pub fn elements(self) -> Option<(Type, usize)> {
        match self {
            Vector(element, count) | Array(element, count) => Some((*element, count)),
            Mat2 => Some((VEC2, 2)),
            _ => None,
        }
    }

    pub fn slots(self) -> &'static [(&'static str, Type)] {
        match self {
            Struct(_, slots) => slots,
            _ => &[],
        }
    }

    pub fn parts(self) -> Vec<Type> {
        match self.elements() {
            Some((element, count)) => vec![element; count],
            None => self.slots().iter().map(|slot| slot.1).collect(),
        }
    }

    /// Whether `part` is this type, or that of a part or a swizzle at any depth.
    pub fn holds(self, part: Type) -> bool {
        match (self, part) {
            (Vector(a, many), Vector(b, few)) => a == b && few <= many,
            _ => self == part || self.parts().iter().any(|inner| inner.holds(part)),
        }
    }

    /// A name that can be part of a symbol.
    pub fn word(self) -> String {
        match self {
            Array(element, count) => format!("{}-{count}", element.word()),
            _ => self.to_string().replace(':', ""),
        }
    }

    /// The call that makes a composite, with `$` for each part.
    pub fn constructor(self) -> String {
        let holes = " $".repeat(self.parts().len());
        match self {
            Array(..) => format!("(vector{holes})"),
            Struct(name, slots) => {
                let slots: String = slots.iter().map(|slot| format!(" :{} $", slot.0)).collect();
                format!("(make-{name}{slots})")
            }
            _ => format!("({}{holes})", self.word()),
        }
    }

    /// A function that stirs each scalar of a value into a hash, as the prelude's `digest` does.
    fn digest(self) -> String {
        let stirred = |bits: &str| format!("(+ (* 31 (logxor hash (ash hash -16))) (uint {bits}))");
        let body = match self {
            Bool => stirred("(if value 1 0)"),
            Sized(_, 64) => stirred("(+ value (* 7 (truncate value 4294967296)))"),
            Int | Uint | Sized(..) => stirred("value"),
            Half | Float => stirred("(truncate (* 4 value))"),
            _ => self.parts().iter().enumerate().fold("hash".to_owned(), |hash, (index, part)| {
                let read = match self.slots().get(index) {
                    Some((slot, _)) => format!("(slot-value value '{slot})"),
                    None => format!("(aref value {index})"),
                };
                format!("(digest-{} {read} {hash})", part.word())
            }),
        };
        format!("(define-function digest-{} ((value {self}) (hash :uint)) {body})\n", self.word())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Bool => write!(formatter, ":bool"),
            Int => write!(formatter, ":int"),
            Uint => write!(formatter, ":uint"),
            Sized(is_signed, width) => {
                write!(formatter, ":{}int{width}", if *is_signed { "" } else { "u" })
            }
            Half => write!(formatter, ":half"),
            Float => write!(formatter, ":float"),
            Vector(Sized(is_signed, width), count) => {
                write!(formatter, ":{}{width}vec{count}", if *is_signed { "i" } else { "u" })
            }
            Vector(Float, count) => write!(formatter, ":vec{count}"),
            Vector(component, count) => write!(formatter, ":{}vec{count}", &component.word()[..1]),
            Mat2 => write!(formatter, ":mat2"),
            Array(element, count) => write!(formatter, "(:array {element} {count})"),
            Struct(name, _) => write!(formatter, "{name}"),
        }
    }
}

/// The structs, and a macro that stands for a place. Both languages read this text.
pub fn shared_definitions() -> String {
    let definition = |ty: Type| {
        let slots: String = ty.slots().iter().map(|(name, ty)| format!(" ({name} {ty})")).collect();
        format!("(define-struct {ty}{slots})\n")
    };
    STRUCTS.map(definition).concat() + &definition(PACKET) + "(define-macro itself (form) form)\n"
}

/// The digests of the types of 32 bits, and of each other width that `programs` observe a value of.
pub fn digests(programs: &str) -> String {
    let mut all = [&SCALARS[..], &COMPOSITES].concat();
    for Width { scalars, composites } in WIDTHS {
        let own = [scalars, composites].concat();
        if own.iter().any(|ty| programs.contains(&format!("(digest-{} ", ty.word()))) {
            all.extend(own);
        }
    }
    all.into_iter().map(Type::digest).collect()
}
