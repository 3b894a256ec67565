//! A barrier makes the same writes visible on every target.
//!
//! A driver may show more than it must, so these tests read the code for what each specification asks.
//! SPIR-V and GLSL need the barrier to order the kind of memory, and the variable to be coherent. WGSL
//! needs a barrier for the address space.

use clsl::{Feature, Program, Stage};
use clsl_runtime::Resources;
use clsl_tests::{Api, compile, disassemble};

/// The code of a shader with `body` for each API, which has a buffer `a` and an image `canvas`.
fn codes(body: &str) -> [String; 3] {
    let source = format!(
        "(define-uniform a (:array :uint 64) :storage :read-write)
         (define-function put ((i :uint)) (setf (aref a i) i))
         (define-shader main (:compute :workgroup-size (64))
             (&uniform (canvas :uimage2d :format :r32-uint) &shared (n :uint :zeroed nil))
           (let ((i (local-invocation-index))) {body} (values)))"
    );
    [Api::Vulkan, Api::OpenGl, Api::WebGpu].map(|api| {
        let program = api.compile_source(&source, "main").unwrap();
        let words = program.spirv(Stage::Compute).filter(|_| api == Api::Vulkan);
        words.map_or_else(|| program.source(Stage::Compute).unwrap().to_owned(), disassemble)
    })
}

#[test]
fn a_buffer_is_ordered_and_coherent_where_a_barrier_runs_between_two_uses() {
    // Whether the barrier orders buffers, and whether the buffer is coherent.
    for (body, orders, is_coherent) in [
        ("(let ((mine (aref a i))) (barrier) (setf (aref a (- 63 i)) mine))", true, true),
        ("(when (zerop i) (setf (aref a 0) 0)) (barrier) (atomic-incf (aref a 0))", true, true),
        ("(atomic-incf (aref a 0)) (barrier) (setf n (aref a 0))", true, true),
        ("(setf (aref a i) 1) (barrier) (setf (aref a (- 63 i)) 2)", true, true),
        ("(put i) (barrier) (put (- 63 i))", true, true),
        ("(dotimes (j 2) (incf (aref a (logxor i (uint j)))) (barrier))", true, true),
        ("(setf (aref a i) i) (incf n (+ (workgroup-uniform n) (aref a (- 63 i))))", true, true),
        ("(atomic-incf (aref a 0)) (barrier) (atomic-decf (aref a 0))", true, false),
        ("(setf n 1) (barrier) (incf (aref a i) n)", false, false),
        ("(setf n (aref a i)) (barrier) (incf n (aref a 0))", false, false),
    ] {
        let [spirv, glsl, wgsl] = codes(body);
        // AcquireRelease and WorkgroupMemory, with UniformMemory or without.
        let semantics = if orders { "%uint_328" } else { "%uint_264" };
        let barriers: Vec<_> =
            spirv.lines().filter(|line| line.contains("OpControlBarrier")).collect();
        assert!(
            !barriers.is_empty() && barriers.iter().all(|one| one.ends_with(semantics)),
            "{spirv}"
        );
        assert_eq!(glsl.contains("groupMemoryBarrier"), orders, "{glsl}");
        assert_eq!(wgsl.contains("storageBarrier"), orders, "{wgsl}");
        assert_eq!(spirv.contains("Coherent"), is_coherent, "{spirv}");
        assert_eq!(glsl.contains("coherent buffer"), is_coherent, "{glsl}");
    }
}

#[test]
fn an_image_is_coherent_only_where_a_fence_orders_it() {
    let exchange = |fence: &str| {
        codes(&format!(
            "(image-store canvas (ivec2 (int i) 0) (uvec4 i)) {fence} (barrier)
             (setf n (x (image-load canvas (ivec2 0))))"
        ))
    };
    for fence in ["(memory-barrier-image)", "(memory-barrier)", "(group-memory-barrier)", ""] {
        let found = exchange(fence).map(|code| {
            ["Coherent", "coherent uimage2D", "textureBarrier"]
                .iter()
                .any(|word| code.contains(word))
        });
        assert_eq!(found, [!fence.is_empty(); 3], "{fence}");
    }
}

#[test]
fn a_uniform_read_waits_even_where_its_index_is_out_of_range() {
    let source = "(define-shader main (:compute :workgroup-size (64))
            (&uniform (k :int) (o (:array :uint 64) :storage :read-write) &shared (all (:array :uint 64)))
          (let ((i (local-invocation-index)))
            (setf (aref all i) (1+ i))
            (setf (aref o i) (+ (workgroup-uniform (aref all k)) (aref all (- 63 i))))))";
    let given = || Resources::new().uniform("k", &99i32).buffer("o", &[0u32; 64]);
    for api in Api::ALL {
        let left = api.dispatch(&api.compile_source(source, "main").unwrap(), given(), [1; 3]);
        assert_eq!(left.read::<u32>("o").unwrap(), (1..=64).rev().collect::<Vec<_>>(), "{api:?}");
    }
}

#[test]
fn a_broadcast_from_a_computed_invocation_is_a_shuffle() {
    let program = |from: &str| {
        compile(&format!(
            "(define-shader main (:compute :workgroup-size (64)) (&uniform (k :uint) (o :uint :storage :read-write))
               (setf o (subgroup-broadcast (local-invocation-index) {from})))"
        ))
    };
    let [computed, fixed] = ["k", "1"].map(program);
    let broadcasts = |program: &Program| {
        disassemble(program.spirv(Stage::Compute).unwrap()).contains("OpGroupNonUniformBroadcast ")
    };
    assert!(computed.features().contains(&Feature::SubgroupShuffle) && !broadcasts(&computed));
    assert!(!fixed.features().contains(&Feature::SubgroupShuffle) && broadcasts(&fixed));
}
