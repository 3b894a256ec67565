//! Atomics on texels, coherent memory, and shared variables that are uniform or not cleared.

use clsl::{ImageFormat, Stage};
use clsl_runtime::{Library, Resources, Texture, cpu};
use clsl_tests::{compile_named, device_for, disassemble};

use super::compute::run;
use super::on_cpu;

#[test]
fn atomics_change_texels_and_nothing_outside() {
    let source = "(define-shader main (:compute :workgroup-size (16))
            (&uniform (counts :iimage2d :format :r32-sint :coherent t)
                      (seen (:array :int 2) :storage :read-write :coherent t))
          (let ((i (int (x (global-invocation-id)))))
            (atomic-incf (image-texel counts (ivec2 (mod i 5) 0)) 2)
            (atomic-min (image-texel counts (ivec2 0 1)) (- i))
            (when (= (compare-and-swap (image-texel counts (ivec2 1 1)) 1 7) 1) (atomic-incf (aref seen 0)))
            (atomic-incf (aref seen 1) (atomic-exchange (image-texel counts (ivec2 -1 i)) 9))))";
    let (program, mut library) = (compile_named(source, "main"), Library::new());
    let counts = Texture::new(ImageFormat::R32Sint, [2, 2, 1]).with_texels(&[1i32; 4]);
    let mut results = [(); 2]
        .map(|()| Resources::new().texture("counts", counts.clone()).buffer("seen", &[0; 2]));
    device_for(&program).dispatch(&program, &mut results[0], [2, 1, 1]).unwrap();
    library.load("test.clsl", source).unwrap();
    cpu::Program::new(&library, "main").unwrap().dispatch(&mut results[1], [2, 1, 1]).unwrap();
    for result in results {
        assert_eq!(result.read::<i32>("counts").unwrap(), [15, 15, -31, 7]);
        assert_eq!(result.read::<i32>("seen").unwrap(), [1, 0]);
    }
    let text = disassemble(program.spirv(Stage::Compute).unwrap());
    assert!(text.contains("%counts Coherent") && text.contains("%seen Coherent"), "{text}");
}

#[test]
fn a_barrier_may_depend_on_what_the_workgroup_reads_together() {
    let source = "(define-shader main (:compute :workgroup-size (64))
            (&uniform (data (:array :uint) :storage :read-write) &shared (rounds (:array :uint 2) :zeroed nil))
          (let ((i (local-invocation-index)))
            (when (= i 63) (setf (aref rounds 1) (aref data i)))
            (dotimes (round (workgroup-uniform (aref rounds 1)))
              (barrier)
              (incf (aref data i)))))";
    assert_eq!(run(source, [1; 3], &[3; 64]), [6; 64]);
    let text = disassemble(compile_named(source, "main").spirv(Stage::Compute).unwrap());
    assert!(text.lines().any(|line| line.contains("%rounds = ") && line.ends_with(" Workgroup")));
}

#[test]
fn an_element_of_memory_is_read_after_its_index_and_one_of_a_variable_before() {
    let source = "(define-shader main (:compute :workgroup-size (1))
            (&uniform (data (:array :uint) :storage :read-write) &shared (pair :uvec2))
          (let ((own (uvec2 0)))
            (setf (aref data 0) (aref data (1- (setf (aref data 1) 2)))
                  (aref data 2) (aref pair (setf (y pair) 1))
                  (aref data 3) (aref own (setf (y own) 1)))))";
    assert_eq!(run(source, [1; 3], &[9; 4]), [2, 2, 1, 0]);
}

#[test]
fn the_cpu_stops_at_a_shared_variable_with_no_value() {
    let code = on_cpu(
        "(define-shader main (:compute :workgroup-size (1)) (&shared (sum :uint :zeroed nil)) (incf sum))",
    );
    let error = code.dispatch([1; 3], &mut code.bindings()).unwrap_err().to_string();
    assert!(error.contains("has been given no value"), "{error}");
}

#[test]
fn a_barrier_orders_buffers_only_where_it_parts_two_uses_of_a_written_one() {
    // AcquireRelease and WorkgroupMemory, without and with UniformMemory.
    let (shared, both) = (0x108, 0x148);
    for (body, semantics) in [
        ("(incf s a) (barrier) (incf s a)", shared),
        ("(dotimes (i 4) (incf s a) (barrier)) (incf b s)", shared),
        ("(dotimes (i 4) (incf b)) (barrier) (incf (aref c 0))", shared),
        ("(setf s (length c)) (barrier) (setf (aref c 0) s)", shared),
        ("(setf b 1) (barrier) (setf s b)", both),
        ("(setf s b) (barrier) (setf b 1)", both),
        ("(setf b 1) (barrier) (setf b 2)", both),
        ("(atomic-incf b) (when (> a 1) (barrier)) (atomic-incf b)", both),
        ("(dotimes (i 4) (barrier) (when (> a 1) (incf (aref c 1))))", both),
        ("(dotimes (i 4) (dotimes (j 4) (incf b)) (wait))", both),
        ("(incf b) (wait) (incf b)", both),
        ("(incf b) (setf b (workgroup-uniform s))", both),
        ("(bump) (barrier) (bump)", both),
        ("(incf b) (barrier) (memory-barrier-buffer)", both),
    ] {
        let source = format!(
            "(define-uniform b :uint :storage :read-write)
             (define-function wait () (barrier))
             (define-function bump () (incf b))
             (define-shader main (:compute :workgroup-size (4))
                 (&uniform (a :uint :storage :read) (c (:array :uint) :storage :read-write)
                  &shared (s :uint))
               {body})"
        );
        let text = disassemble(compile_named(&source, "main").spirv(Stage::Compute).unwrap());
        let found: Vec<_> = text.lines().filter(|line| line.contains("OpControlBarrier")).collect();
        let wanted = format!("%uint_{semantics}");
        assert!(!found.is_empty() && found.iter().all(|one| one.ends_with(&wanted)), "{body}");
    }
}
