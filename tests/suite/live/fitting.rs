//! An edit is compiled against the layout that the host has, or refused.

use clsl::{Feature, Program, Target};
use clsl_runtime::vulkan::Resources;
use clsl_runtime::{DiagnosticKind, Error, Library};
use clsl_tests::{compile_named, dispatch, validate};

fn refit(old: &Program, source: &str, enabled: &[Feature]) -> Result<Program, Error> {
    let mut library = Library::new();
    library.load("edit.clsl", source).unwrap();
    library.compile_like(old, Target::Vulkan, enabled).inspect(validate)
}

const CARD: &str = "
(define-struct lamp (glow :vec3) (reach :float))
(define-uniform *early* :float :group :frame)
(define-uniform *late* :float :group :frame)
(define-uniform *unread* :float :group :frame)
(define-uniform *noise* :sampler2d)
(define-shader place :vertex ((at :vec2)) (values (vec4 at *late* 1) at))
(define-shader paint :fragment
    ((uv :vec2) &uniform (tint :vec3) (gain :float) (lamp lamp) (atlas :sampler2d) (mask :sampler2d)
                         (counts (:array :uint) :storage :read) (out :image2d :format :r32-float :access :read))
  (* (sample *noise* uv) (vec4 (* tint gain *early* *late*) 1)))
(define-program card :vertex place :fragment paint)";

#[test]
fn an_edit_that_the_host_would_misread_is_refused_by_name() {
    let card = compile_named(CARD, "card");
    for (from, to, wanted) in [
        (
            "(tint :vec3) (gain :float)",
            "(gain :float) (tint :vec3)",
            "`tint` and `gain` changed places",
        ),
        (
            "(atlas :sampler2d) (mask :sampler2d)",
            "(mask :sampler2d) (atlas :sampler2d)",
            "`atlas` and `mask` changed",
        ),
        (
            "(gain :float)",
            "(gain :float :group :draw)",
            "`gain` changed from `:float :group :material :set 1`",
        ),
        ("(mask :sampler2d)", "(mask :usampler2d)", "to `:usampler2d"),
        (":storage :read", ":storage :read-write", "`counts` changed"),
        (":r32-float", ":rgba8-unorm", "`out` changed"),
        ("(reach :float)", "(reach :int)", "the slots of `lamp` changed"),
        ("(reach :float)", "(radius :float)", "(radius :float)"),
        ("(lamp lamp)", "(lamp lamp) (extra :float)", "`extra` is new"),
        ("gain *early*", "gain *unread*", "`*unread*` is new"),
        ("((at :vec2))", "((at :vec2) (more :float))", "the vertex inputs changed"),
        (
            "at *late* 1",
            "at (x (sample *noise* at :level 0)) 1",
            "the vertex shader now reads `*noise*`",
        ),
        (":vertex place :fragment", ":fragment", "the stages changed"),
        ("gain *early*", "(float (/ (float gain 1d0) 3) 1.0)", "`float64`"),
    ] {
        assert!(CARD.contains(from), "{from}");
        let error = refit(&card, &CARD.replace(from, to), &[]).expect_err(to);
        assert!(error.diagnostics().iter().any(|one| one.message().contains(wanted)), "{error}");
        let is_located = |one: &clsl_runtime::Diagnostic| {
            one.kind() == DiagnosticKind::LayoutChanged && one.location().is_some()
        };
        assert!(error.diagnostics().iter().all(is_located), "{error}");
    }
    let sized = |size| format!("(define-shader idle (:compute :workgroup-size ({size})) ())");
    let error = refit(&compile_named(&sized(8), "idle"), &sized(16), &[]).unwrap_err();
    assert_eq!(
        error.diagnostics()[0].message(),
        "the workgroup's size changed from `8 1 1` to `16 1 1`"
    );
}

#[test]
fn an_edit_that_fits_has_the_old_reflection() {
    let card = compile_named(CARD, "card");
    assert_eq!(refit(&card, CARD, &[]).unwrap(), card);
    for (from, to) in [
        ("at *late* 1", "at 0 1"),
        ("at *late* 1", "at *early* 1"),
        ("(sample *noise* uv)", "(sample mask uv)"),
        ("(atlas :sampler2d)", ""),
        ("gain *early*", "(float (/ (float gain 1d0) 3) 1.0)"),
    ] {
        let new = refit(&card, &CARD.replace(from, to), &[Feature::Float64]).unwrap();
        assert_eq!(new.layout_entries(), card.layout_entries());
        assert!(new.uniforms().map(|one| one.offset()).eq(card.uniforms().map(|one| one.offset())));
    }
}

#[test]
fn what_is_no_longer_read_keeps_its_place() {
    const MEMBERS: [(&str, &str, &str); 6] = [
        ("a", ":float", "a"),
        ("b", ":vec2", "(y b)"),
        ("c", "(:array :float 3)", "(aref c 2)"),
        ("d", ":vec3", "(z d)"),
        ("e", ":float", "e"),
        ("f", ":mat2", "(y (aref f 1))"),
    ];
    // The block's words count from 0, so a member's value is its offset by std140, over 4.
    const WORDS: [f32; 6] = [0.0, 3.0, 12.0, 18.0, 19.0, 25.0];
    let source = |kept: u32| {
        let members = || {
            (0..6).filter(move |index| kept >> index & 1 == 1).map(|index| (index, MEMBERS[index]))
        };
        let declared: String =
            members().map(|(_, (name, ty, _))| format!("({name} {ty})")).collect();
        let read: String =
            members().map(|(at, (.., form))| format!("(setf (aref out {at}) {form})")).collect();
        let spare = if kept == 63 { "(spare :uint :storage :read)" } else { "" };
        format!(
            "(define-shader copy (:compute :workgroup-size (1))
                 (&uniform {declared} {spare} (out (:array :float 6) :storage :read-write)) {read})"
        )
    };
    let old = compile_named(&source(63), "copy");
    for kept in [0b10_0000, 0b01_0000, 0b01_0001, 0b10_1010, 0b01_0110, 0b11_1110] {
        let block: [f32; 28] = std::array::from_fn(|index| index as f32);
        let resources = Resources::new()
            .block("material", &block)
            .buffer("spare", &[0])
            .buffer("out", &[-1f32; 6]);
        let results = dispatch(&refit(&old, &source(kept), &[]).unwrap(), resources, [1; 3]);
        let expected: Vec<_> =
            (0..6).map(|at| if kept >> at & 1 == 1 { WORDS[at] } else { -1.0 }).collect();
        assert_eq!(results.read::<f32>("out").unwrap(), expected);
    }
}
