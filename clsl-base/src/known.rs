//! The symbols that the compiler itself looks for, numbered ahead of time.

use super::{NameTable, Symbol};

macro_rules! known {
    ($($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }
        $(pub const $constant: Symbol = Symbol(Position::$constant as u32);)*
        pub(super) const NAMES: &[&str] = &[$($name),*];
    };
}

known! {
    NIL "nil" T "t" MAIN "main"
    QUOTE "quote" FUNCTION "function" QUASIQUOTE "quasiquote" UNQUOTE "unquote"
    UNQUOTE_SPLICING "unquote-splicing"

    DEFINE_FUNCTION "define-function" DEFINE_SHADER "define-shader" DEFINE_STRUCT "define-struct"
    DEFINE_MACRO "define-macro" DEFINE_TYPE_ALIAS "define-type-alias"
    DEFINE_UNIFORM "define-uniform" DEFINE_PROGRAM "define-program" DEFCONSTANT "defconstant"
    DEFUN "defun" DEFPARAMETER "defparameter" DEFPACKAGE "defpackage" IN_PACKAGE "in-package"
    IMPORT "import" DEFINE_GROUP "define-group" DEFINE_SPECIALIZATION "define-specialization"
    KEY_FRAME ":frame" KEY_MATERIAL ":material" KEY_DRAW ":draw" KEY_PUSH ":push" KEY_SET ":set"
    KEY_BINDING ":binding" KEY_DYNAMIC ":dynamic" KEY_STEP ":step"
    DEFINE_MODIFY_MACRO "define-modify-macro" LOOP "loop" UNROLL "unroll"
    RETURN "return" RETURN_FROM "return-from" AREF "aref" LENGTH "length"

    PROGN "progn" LAMBDA "lambda" VALUES "values" VECTOR "vector" OTHERWISE "otherwise" BYTE "byte"
    DECLARE "declare" TYPE "type" OPTIMIZE "optimize" SAFETY "safety" IGNORE "ignore"
    IGNORABLE "ignorable" DERIVATIVE_UNIFORMITY "derivative-uniformity"
    AND_UNIFORM "&uniform" AND_SHARED "&shared" AND_OPTIONAL "&optional" AND_KEY "&key"
    DEFINE_VARIABLE "define-variable" DEFINE_SHARED "define-shared" EVAL_WHEN "eval-when"
    DEFINE_SYMBOL_MACRO "define-symbol-macro" LOOP_FINISH "loop-finish" KEY_INOUT ":inout"
    KEY_INITIAL_CONTENTS ":initial-contents" KEY_INITIAL_VALUE ":initial-value"
    KEY_FROM_END ":from-end" KEY_KEY ":key"

    KEY_LAYOUT ":layout" KEY_ALIAS ":alias" KEY_ID ":id" KEY_POINTER ":pointer" KEY_SLICE ":slice"
    KEY_GLAM ":glam" KEY_CRATE ":crate"
    CLSL "clsl" CLSL_USER "clsl-user" GLAM "glam" KEYWORD "keyword"
    KEY_ARRAY ":array" KEY_GROUP ":group" KEY_STORAGE ":storage" KEY_FORMAT ":format"
    KEY_ACCESS ":access" KEY_VALUE ":value" KEY_DOCUMENTATION ":documentation"
    KEY_METADATA ":metadata" KEY_LOCATION ":location" KEY_INTERPOLATION ":interpolation"
    KEY_SAMPLING ":sampling" KEY_WORKGROUP_SIZE ":workgroup-size" KEY_PATCH_SIZE ":patch-size"
    KEY_VERTICES ":vertices" KEY_DOMAIN ":domain" KEY_SPACING ":spacing" KEY_WINDING ":winding"
    KEY_POINT_MODE ":point-mode" KEY_INPUT ":input" KEY_OUTPUT ":output"
    KEY_MAX_VERTICES ":max-vertices" KEY_INVOCATIONS ":invocations"
    KEY_INITIAL_ELEMENT ":initial-element" KEY_ELEMENT_TYPE ":element-type"
    KEY_LEVEL ":level" KEY_BIAS ":bias" KEY_DDX ":ddx" KEY_DDY ":ddy" KEY_OFFSET ":offset"
    KEY_COMPARE ":compare" KEY_SAMPLE ":sample" KEY_COMPONENT ":component"
    KEY_EARLY_TESTS ":early-tests" KEY_DEPTH ":depth" KEY_INVARIANT ":invariant"
    KEY_EXCLUSIVE ":exclusive" KEY_ZEROED ":zeroed" KEY_COHERENT ":coherent" KEY_SAMPLER ":sampler"

    AND_PAYLOAD "&payload" KEY_MAX_PRIMITIVES ":max-primitives" KEY_PER_PRIMITIVE ":per-primitive"
    KEY_CULL ":cull" KEY_COUNT ":count" KEY_ANY ":any" KEY_ATTACHMENT ":attachment" KEY_DUAL_SOURCE ":dual-source"
    DEFINE_RAY_PROGRAM "define-ray-program" RAY_HIT "ray-hit" KEY_NEAR ":near" KEY_FAR ":far" KEY_MASK ":mask"
    KEY_ACCEPT ":accept" KEY_INTERSECT ":intersect" KEY_MISS ":miss" KEY_HIT ":hit" KEY_HIT_OFFSET ":hit-offset"
    KEY_HIT_STRIDE ":hit-stride" KEY_CLOSEST ":closest" KEY_FIRST ":first" KEY_OPAQUE ":opaque"
    KEY_INTERSECTION ":intersection" KEY_GENERATE ":generate" KEY_CALLABLE ":callable"

    KEY_COOPERATIVE ":cooperative" KEY_CLUSTER ":cluster" KEY_ORDER ":order"
    KEY_SUBGROUP_SIZE ":subgroup-size"

    DEFINE_OPTION "define-option" DEFINE_ENUM "define-enum" DEFINE_FLAGS "define-flags"
    KEY_WHEN ":when" KEY_VARIANTS ":variants" KEY_ONLY ":only" KEY_UNIFORM ":uniform"
    KEY_STAGES ":stages" KEY_FILTERABLE ":filterable" KEY_BUFFER ":buffer"
}

pub fn name(symbol: Symbol) -> &'static str {
    NAMES[symbol.index()]
}

/// Whether `symbol` is one of the known symbols.
pub fn contains(symbol: Symbol) -> bool {
    symbol.index() < NAMES.len()
}

pub(super) static TABLE: NameTable<256> = {
    let mut table = NameTable::EMPTY;
    let mut index = 0;
    while index < NAMES.len() {
        table.insert(NAMES[index], index as u16);
        index += 1;
    }
    table
};
