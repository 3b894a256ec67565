//! Maps names from GLSL, WGSL, HLSL and other Lisps to their equivalents in clsl.
//!
//! Names are compared without their hyphens and underscores. The reader has already made them lower case.

use super::rows;

/// The clsl equivalent of another language's name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Foreign {
    /// Text that can replace the name directly.
    Same(String),
    Advice(&'static str),
}

impl Foreign {
    pub fn text(&self) -> String {
        match self {
            Self::Same(text) => format!("write `{text}`"),
            Self::Advice(advice) => (*advice).to_owned(),
        }
    }
}

/// Each row has foreign names, separated by spaces, and their equivalent in clsl.
type Table = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const SAME_FUNCTIONS: Table = &[
    ("pow powf", "expt"), ("lerp", "mix"), ("frac", "fract"), ("ceil", "fceiling"), ("trunc", "ftruncate"),
    ("sign sgn", "signum"), ("atan2", "atan"), ("rsqrt", "inverse-sqrt"), ("magnitude len", "norm"),
    ("fabs", "abs"), ("fmod", "rem"), ("mad", "fma"), ("mul", "*"), ("add", "+"), ("sub neg", "-"), ("div", "/"),
    ("ln", "log"), ("roundeven", "fround"), ("ldexp", "scale-float"), ("dist", "distance"), ("normalise", "normalize"),
    ("isnan", "float-nan-p"), ("isinf", "float-infinity-p"), ("matrixcompmult", "matrix-component-product"),
    ("floatbitstouint", "float-bits"), ("uintbitstofloat asfloat", "float-from-bits"),
    ("bitcount countonebits countbits", "logcount"), ("reversebits", "bitfield-reverse"),
    ("firsttrailingbit firstbitlow", "find-lsb"), ("arraylength", "length"),
    ("dpdx ddx", "dfdx"), ("dpdy ddy", "dfdy"), ("dpdxfine ddxfine", "dfdx-fine"), ("dpdyfine ddyfine", "dfdy-fine"),
    ("dpdxcoarse ddxcoarse", "dfdx-coarse"), ("dpdycoarse ddycoarse", "dfdy-coarse"),
    ("texelfetch", "fetch"), ("texturestore", "image-store"), ("texturenumlevels texturequerylevels", "texture-levels"),
    ("pack4x8unorm", "pack-unorm-4x8"), ("pack4x8snorm", "pack-snorm-4x8"), ("pack2x16float", "pack-half-2x16"),
    ("pack2x16unorm", "pack-unorm-2x16"), ("pack2x16snorm", "pack-snorm-2x16"),
    ("unpack4x8unorm", "unpack-unorm-4x8"), ("unpack4x8snorm", "unpack-snorm-4x8"), ("unpack2x16float", "unpack-half-2x16"),
    ("unpack2x16unorm", "unpack-unorm-2x16"), ("unpack2x16snorm", "unpack-snorm-2x16"),
    ("workgroupbarrier storagebarrier groupmemorybarrierwithgroupsync", "barrier"), ("workgroupuniformload", "workgroup-uniform"),
    ("atomicadd interlockedadd", "atomic-incf"), ("atomicsub", "atomic-decf"), ("atomicand", "atomic-logand"),
    ("atomicor", "atomic-logior"), ("atomicxor", "atomic-logxor"), ("atomiccompswap", "compare-and-swap"),
    ("+= ++ inc", "incf"), ("-= -- dec", "decf"), ("set set! := assign", "setf"), ("!= not=", "/="), ("&&", "and"), ("!", "not"),
    ("& bitand", "logand"), ("^ bitxor", "logxor"), ("bitor", "logior"), ("<< shl", "ash"), ("begin", "progn"),
    ("elt svref vectorref", "aref"), ("break", "return"), ("zero?", "zerop"), ("even?", "evenp"), ("odd?", "oddp"),
    ("array", "vector"), ("?", "if"),
];

#[rustfmt::skip]
const FUNCTION_ADVICE: Table = &[
    ("texture texture2d tex2d", "write `(sample texture coordinates)`"),
    ("texturesample", "write `(sample texture coordinates)` of a `:sampler2d`, which has its sampler with it"),
    ("texturelod texturesamplelevel", "write `(sample texture coordinates :level level)`"),
    ("texturesamplebias", "write `(sample texture coordinates :bias bias)`"),
    ("texturegrad texturesamplegrad", "write `(sample texture coordinates :ddx x :ddy y)`"),
    ("texturesamplecompare texturesamplecomparelevel", "write `(sample texture coordinates :compare depth)`"),
    ("texturegather", "write `(gather texture coordinates)`"),
    ("textureload", "write `(fetch texture texel)`, or `(image-load image texel)` of a storage image"),
    ("texturedimensions", "write `(texture-size texture)`, or `(image-size image)` of a storage image"),
    ("atomicload atomicstore", "no type is atomic: write `(atomic-incf place 0)` to read, and `(atomic-exchange place value)` to write"),
    ("atomiccompareexchangeweak", "write `(compare-and-swap place old new)`"),
    ("subgroupadd subgroupmul subgroupmin subgroupmax waveactivesum", "write `(subgroup-reduce #'+ value)`, with the function that you want"),
    ("subgroupinclusiveadd subgroupexclusiveadd", "write `(subgroup-scan #'+ value)`"),
    ("asint asuint floatbitstoint intbitstofloat", "write `(bit-cast type value)`"),
    ("extractbits bitfieldextract", "write `(ldb (byte count offset) integer)`"),
    ("insertbits bitfieldinsert", "write `(dpb bits (byte count offset) integer)`"),
    ("findmsb firstleadingbit firstbithigh countleadingzeros", "write `(integer-length integer)`, which is one more than the highest bit's position"),
    ("modf", "write `(ftruncate x)`, whose second value is the fraction"),
    ("frexp", "write `(decode-float x)`"),
    ("log10", "write `(log x 10)`"),
    ("exp10", "write `(expt 10.0 x)`"),
    ("sqr square", "write `(* x x)`"),
    ("rcp", "write `(/ 1 x)`"),
    ("sincos", "write `(sin x)` and `(cos x)`"),
    ("clip", "write `(when (< x 0) (discard))`"),
    ("lessthan greaterthan lessthanequal greaterthanequal notequal", "compare the components with `(map :bvec3 < a b)`, `(every < a b)` or `(some < a b)`"),
    ("%", "write `mod` or `rem`"),
    ("== eq equal equalp", "compare numbers with `=`, and vectors with `(every = a b)`"),
    (">> shr", "write `(ash integer count)`, with a negative count to shift right"),
    ("all any", "write `(every #'identity vector)` or `(some #'identity vector)`"),
    ("nth", "write `(aref array index)`"),
    ("coerce double", "write `(float x 1.0)` for a `:float`, or `(float x 1d0)` for a `:double`"),
    ("while for foreach", "write `(dotimes (i count) ...)`, `(loop for i from a to b do ...)` or `(loop while test do ...)`"),
    ("switch match", "write `(case integer (0 form ...) ((1 2) form ...) (otherwise form ...))`"),
    ("else elif elseif", "write `(if test then else)`, or `(cond (test form ...) (t form ...))` for more branches"),
    ("continue", "put the rest of the loop's body in `(unless test ...)`; or put all of it in `(block next ...)`, and write `(return-from next)`"),
    ("var const def define defvar", "write `(let ((name value)) form ...)`: every variable can be assigned with `setf`"),
    ("fn defn defun", "write `(flet ((name ((parameter type)) form ...)) form ...)` for a local function"),
    ("go tagbody catch throw unwindprotect", "a GPU has structured control flow only: leave a loop with `return`"),
    ("list cons car cdr first rest append mapcar dolist", "shader code has no lists: use `vector`, `aref` and `dotimes`, or build the code in a macro"),
    ("print printf format error assert warn", "a shader cannot print or signal: write to a storage buffer, or use `debug-format`"),
    ("random rand noise", "a GPU has no random state: hash the invocation's id, or read a buffer"),
    ("apply", "write `funcall` or `multiple-value-call`"),
    ("v!", "write `vec2`, `vec3` or `vec4`"),
    ("s~", "write `(swizzle vector :xyz)`"),
];

#[rustfmt::skip]
const SAME_VARIABLES: Table = &[
    ("true", "t"), ("false", "nil"), ("mpi", "(float pi 1.0)"),
    ("glfragcoord fragcoord", "(fragment-coord)"), ("glfragdepth fragdepth svdepth", "(fragment-depth)"),
    ("glfrontfacing frontfacing svisfrontface", "(front-facing-p)"), ("glhelperinvocation", "(helper-invocation-p)"),
    ("glvertexid svvertexid", "(vertex-index)"), ("glinstanceid svinstanceid", "(instance-index)"),
    ("glnumworkgroups numworkgroups", "(workgroup-count)"), ("glsampleid", "(sample-index)"), ("gldrawid", "(draw-index)"),
    ("globalid svdispatchthreadid", "(global-invocation-id)"), ("localid svgroupthreadid", "(local-invocation-id)"),
    ("svgroupid", "(workgroup-id)"), ("svgroupindex", "(local-invocation-index)"), ("gltesscoord", "(tessellation-coord)"),
    ("primitiveindex", "(primitive-id)"), ("break", "(return)"),
];

#[rustfmt::skip]
const VARIABLE_ADVICE: Table = &[
    ("glposition svposition", "a vertex shader gives its position as its first value: end it with `(values position output ...)`"),
    ("glfragcolor glfragdata svtarget", "a fragment shader gives its color as its value: end it with the `vec4`"),
    ("itime iresolution imouse", "declare it after `&uniform`, as in `(time :float)`, and set it from the host"),
    ("return", "a function gives the value of its last form; to leave it early, write `(return-from name value)`"),
];

#[rustfmt::skip]
const SAME_DEFINERS: Table = &[
    ("defmacro", "define-macro"), ("defstruct defstructg struct", "define-struct"), ("deftype alias typedef", "define-type-alias"),
    ("defung defn fn function func deffunction", "define-function"), ("const defconst defineconstant", "defconstant"),
    ("defshader", "define-shader"), ("defuniform uniform", "define-uniform"), ("override", "define-specialization"),
];

#[rustfmt::skip]
const DEFINER_ADVICE: Table = &[
    ("defvar var", "write `define-variable` or `define-uniform` for a shader's variable, or `defparameter` for a macro's"),
    ("defpipelineg", "write `(define-program name :vertex shader :fragment shader)`"),
    ("@vertex @fragment @compute", "write `(define-shader name :fragment (input ...) form ...)`, with its stage after its name"),
    ("@group @binding layout", "write `(define-uniform *name* type)`; its binding is chosen for it, unless `:group` and `:binding` say"),
];

#[rustfmt::skip]
const SCALARS: &[(&str, &str, &str)] = &[
    ("f32 f float singlefloat", "float", ""), ("i32 i int integer fixnum", "int", "i"), ("u32 u uint", "uint", "u"),
    ("f16 h half float16t", "half", "h"), ("f64 double doublefloat", "double", "d"), ("bool boolean", "bool", "b"),
    ("i64 int64t", "int64", "i64"), ("u64 uint64t", "uint64", "u64"), ("i16 int16t", "int16", "i16"), ("u16 uint16t", "uint16", "u16"),
];

fn squashed(name: &str) -> String {
    // An operator such as `-=` has no letters, and keeps its hyphens.
    let has_letters = name.contains(char::is_alphabetic);
    name.chars().filter(|one| !has_letters || !matches!(one, '-' | '_')).collect()
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|one| one == name)
}

fn look_up(name: &str, same: Table, advice: Table) -> Option<Foreign> {
    let find = |table: Table| table.iter().find(|row| has(row.0, name)).map(|row| row.1);
    find(same).map(|text| Foreign::Same(text.into())).or_else(|| find(advice).map(Foreign::Advice))
}

pub(crate) fn function(name: &str) -> Option<Foreign> {
    let short = squashed(name);
    let built_in = || {
        rows()
            .find(|row| row.name != name && squashed(row.name) == short)
            .map(|row| row.name.to_owned())
    };
    let constructor = || type_name(name).filter(|ty| super::find(ty).is_some());
    look_up(&short, SAME_FUNCTIONS, FUNCTION_ADVICE)
        .or_else(|| built_in().or_else(constructor).map(Foreign::Same))
}

pub(crate) fn variable(name: &str) -> Option<Foreign> {
    let short = squashed(name);
    let bare = short.strip_prefix("gl").unwrap_or(&short);
    // The usage of a built-in that takes no argument is its name in parentheses.
    let built_in =
        || rows().find(|row| row.usage.len() == row.name.len() + 2 && squashed(row.name) == bare);
    look_up(&short, SAME_VARIABLES, VARIABLE_ADVICE)
        .or_else(|| Some(Foreign::Same(built_in()?.usage.into())))
}

pub(crate) fn definer(name: &str) -> Option<Foreign> {
    look_up(&squashed(name), SAME_DEFINERS, DEFINER_ADVICE)
}

/// The keyword, without its colon, for another language's type of numbers or textures.
pub(crate) fn type_name(name: &str) -> Option<String> {
    let short = squashed(name.trim_matches([':', ',']));
    let scalar = |name: &str| SCALARS.iter().find(|row| has(row.0, name));
    if let Some(inner) = short.strip_prefix("atomic<") {
        return type_name(inner.trim_end_matches('>'));
    }
    if let Some((_, name, _)) = scalar(&short).filter(|_| short.len() > 1) {
        return Some((*name).into());
    }
    let (stem, argument) = short.trim_end_matches('>').split_once('<').unwrap_or((&short, ""));
    let (family, rest) =
        stem.split_at(stem.find(|one: char| one.is_ascii_digit()).unwrap_or(stem.len()));
    let (size, suffix) =
        rest.split_at(rest.rfind(|one: char| one.is_ascii_digit()).map_or(0, |at| at + 1));
    let element = [argument, suffix, "f"].into_iter().find(|one| !one.is_empty())?;
    let square =
        size.split_once('x').filter(|(columns, rows)| columns == rows).map_or(size, |both| both.0);
    let is_size = matches!(size.as_bytes(), [b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']);
    Some(match family {
        "vec" | "mat" if is_size => format!("{}{family}{square}", scalar(element)?.2),
        "texture" if suffix == "d" => format!("sampler{size}d"),
        "texture" if suffix == "darray" => format!("sampler{size}d-array"),
        "texturecube" | "samplercube" => "sampler-cube".into(),
        // HLSL names a matrix by its rows first, so only its square matrices have the same meaning here.
        _ if is_size && suffix.is_empty() && size.len() == 1 => {
            format!("{}vec{size}", scalar(family)?.2)
        }
        _ if is_size && suffix.is_empty() && square != size => {
            format!("{}mat{square}", scalar(family)?.2)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_give_only_what_clsl_has() {
        SAME_FUNCTIONS
            .iter()
            .for_each(|row| assert!(super::super::find(row.1).is_some(), "{row:?}"));
        let calls = SAME_VARIABLES.iter().filter_map(|row| row.1.strip_prefix('('));
        for call in calls {
            assert!(super::super::find(call.split([' ', ')']).next().unwrap()).is_some(), "{call}");
        }
    }

    #[test]
    fn types_keep_their_shapes() {
        for (foreign, own) in [
            ("vec3f", "vec3"),
            (":vec2<u32>", "uvec2"),
            ("mat4x4f", "mat4"),
            ("mat3x4<f16>", "hmat3x4"),
            ("float3", "vec3"),
            ("int2", "ivec2"),
            ("float4x4", "mat4"),
            ("atomic<u32>", "uint"),
            ("texture_2d<f32>", "sampler2d"),
        ] {
            assert_eq!(type_name(foreign).as_deref(), Some(own));
        }
        assert_eq!([type_name("float3x4"), type_name("vec5"), type_name("i")], [None, None, None]);
    }
}
