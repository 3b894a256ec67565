//! Enums and flags: their numbers, their Rust types, and packing them at run time.

use clsl::{Layout, Program, Target};
use clsl_runtime::pack::{self, Slots};
use clsl_runtime::{DiagnosticKind, Library, Resources, cpu};
use clsl_tests::Api;

clsl::clsl! {
    (define-enum tonemap "How light becomes a color." :none :reinhard :aces)
    (define-flags traits :lit :skinned :two-sided)
    (define-struct look (mode tonemap) (traits traits))

    (define-function next ((mode tonemap))
      (the tonemap (ecase mode (:none :reinhard) (:reinhard :aces) (:aces :none))))
    (define-shader main (:compute :workgroup-size (3))
        (&uniform (usual tonemap :value :aces) (dropped traits)
                  (looks (:array look) :storage :read-write) (out (:array :uvec4) :storage :read-write))
      (let* ((i (local-invocation-index))
             (mode (look-mode (aref looks i)))
             (traits (look-traits (aref looks i))))
        (setf (aref out i) (uvec4 (uint mode) (uint (if (eql mode usual) 1 0))
                                  (uint (if (flag-p traits :skinned) 1 0)) (uint (logcount traits)))
              (aref looks i) (make-look :mode (next mode)
                                        :traits (logior (logandc2 traits dropped) (flags traits :two-sided))))))
}

fn library() -> Library {
    Library::from_source(main::SOURCE).unwrap()
}

#[test]
fn members_count_from_zero_and_flags_from_the_first_bit() {
    assert_eq!(Tonemap::ALL.map(|one| one.0), [0, 1, 2]);
    assert_eq!(Traits::ALL.map(|one| one.0), [1, 2, 4]);
    assert_eq!(
        (main::Material::default().usual, Tonemap::default()),
        (Tonemap::ACES, Tonemap::NONE)
    );
    let both = Traits::LIT | Traits::TWO_SIDED;
    assert!(both.contains(Traits::LIT) && !both.contains(Traits::LIT | Traits::SKINNED));
    assert_eq!((both & Traits::SKINNED, both & !Traits::LIT), (Traits::EMPTY, Traits::TWO_SIDED));
    assert_eq!(!both, Traits::SKINNED);
}

#[test]
fn debug_prints_names_and_any_number_that_has_none() {
    let printed = format!(
        "{:?} {:?} {:?}",
        Tonemap::ACES,
        Tonemap(7),
        Traits::LIT | Traits::SKINNED | Traits(16)
    );
    assert_eq!(printed, "Tonemap::ACES Tonemap(7) Traits(LIT | SKINNED | 0x10)");
}

#[test]
fn every_api_and_the_cpu_compute_with_them() {
    let look = |mode, traits| Look { mode, traits };
    let looks = [
        look(Tonemap::NONE, Traits::EMPTY),
        look(Tonemap::REINHARD, Traits::LIT | Traits::SKINNED),
        look(Tonemap::ACES, Traits::LIT),
    ];
    let given = Resources::new()
        .uniform("dropped", &Traits::LIT)
        .buffer("looks", &looks)
        .buffer("out", &[[9u32; 4]; 3]);
    let (library, mut on_cpu) = (library(), given.clone());
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut on_cpu, [1; 3]).unwrap();
    let run =
        |api: Api| api.dispatch(&api.compile(&library, "main").unwrap(), given.clone(), [1; 3]);
    for found in Api::ALL.map(run).into_iter().chain([on_cpu]) {
        assert_eq!(
            found.read::<[u32; 4]>("out").unwrap(),
            [[0, 0, 0, 0], [1, 0, 1, 2], [2, 1, 0, 1]]
        );
        assert_eq!(found.read::<[u32; 2]>("looks").unwrap(), [[1, 4], [2, 6], [0, 4]]);
    }
}

#[test]
fn they_are_evaluated_and_printed_as_source_writes_them() {
    let mut library = library();
    for (form, printed) in [
        ("(next :reinhard)", ":ACES"),
        ("(uint (next :none))", "1"),
        ("(flags traits :skinned :lit)", "(FLAGS TRAITS :LIT :SKINNED)"),
        ("(uint (logxor (flags traits :lit :skinned) (flags traits :skinned :two-sided)))", "5"),
        ("(flag-p (flags traits :lit) (flags traits :lit :skinned))", "NIL"),
        ("(zerop (flags traits))", "T"),
        ("(lognot (flags traits :lit))", "(FLAGS TRAITS :SKINNED :TWO-SIDED)"),
        ("(uint (logeqv (flags traits :lit) (flags traits :skinned)))", "4"),
        ("(uint (logorc2 (flags traits :lit) (flags traits :lit :skinned)))", "5"),
        ("(typecase :aces (traits 1) (tonemap 2) (t 3))", "2"),
        ("(case (next :aces) ((:aces :reinhard) 1) (otherwise 2))", "2"),
    ] {
        assert_eq!(library.eval(form).unwrap(), printed, "{form}");
    }
}

#[test]
fn they_are_packed_by_name_or_by_number() {
    let (ty, mut bytes) = (library().type_of("look").unwrap(), [0; 8]);
    let mut write = |mode: &dyn pack::Pack, traits: &dyn pack::Pack| {
        let look = Slots(&[("mode", mode), ("traits", traits)]);
        pack::write(ty.as_type(), Layout::Std430, &look, &mut bytes)
            .map(|_| bytes)
            .map_err(|error| error.to_string())
    };
    let expected = [2, 0, 0, 0, 5, 0, 0, 0];
    assert_eq!(write(&"aces", &["lit", ":two-sided"]).unwrap(), expected);
    assert_eq!(write(&2u32, &5u32).unwrap(), expected);
    assert!(write(&"acse", &0u32).unwrap_err().contains("`aces`"));
    assert!(write(&3u32, &0u32).unwrap_err().contains("`mode`"));
    assert!(write(&0u32, &8u32).unwrap_err().contains("`traits`"));
    let read: (String, Vec<String>) = pack::read(ty.as_type(), Layout::Std430, &expected).unwrap();
    assert_eq!(read, ("aces".into(), vec!["lit".into(), "two-sided".into()]));
}

#[test]
fn the_reflection_is_stored_whole() {
    let stored = serde_json::to_string(&main::PROGRAM).unwrap();
    assert_eq!(serde_json::from_str::<Program>(&stored).unwrap(), main::PROGRAM);
}

#[test]
fn hot_reload_refuses_members_that_the_host_would_misnumber() {
    let mut library = library();
    library.load("edit", "(define-enum tonemap :none :aces :reinhard)").unwrap();
    let error = library.compile_like(&main::PROGRAM, Target::Vulkan, &[]).unwrap_err();
    assert_eq!(error.diagnostics()[0].kind(), DiagnosticKind::LayoutChanged, "{error}");
}
