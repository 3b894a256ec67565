//! The compute stage's inputs, shared variables, barriers and atomics, on a device and on the CPU.

use clsl::bytemuck::{cast_slice, cast_slice_mut};
use clsl_core::__private::eval::Bound;
use clsl_runtime::vulkan::Resources;
use clsl_tests::{Random, compile_named, device_for, dispatch_elsewhere};

use super::on_cpu;

/// What the program `main` leaves in its buffer `data`, on which each API and the CPU agree.
#[track_caller]
pub(super) fn run(source: &str, workgroups: [u32; 3], data: &[u32]) -> Vec<u32> {
    let (program, mut resources) =
        (compile_named(source, "main"), Resources::new().buffer("data", data));
    device_for(&program)
        .dispatch(&program, &mut resources, workgroups)
        .unwrap_or_else(|error| panic!("{error}"));
    let (evaluator, mut evaluated) = (on_cpu(source), data.to_vec());
    let mut bindings = evaluator.bindings();
    bindings.resource("data", Bound::BytesMut(cast_slice_mut(&mut evaluated))).unwrap();
    evaluator.dispatch(workgroups, &mut bindings).unwrap();
    assert_eq!(
        resources.read::<u32>("data").unwrap(),
        evaluated,
        "the device and the evaluator differ"
    );
    for (api, left) in
        dispatch_elsewhere(source, &Resources::new().buffer("data", data), workgroups)
    {
        assert_eq!(
            left.read::<u32>("data").unwrap(),
            evaluated,
            "{api:?} and the evaluator differ"
        );
    }
    evaluated
}

#[test]
fn an_invocation_knows_where_it_is() {
    let source = "(define-function digits ((v :uvec3)) (+ (x v) (* 10 (y v)) (* 100 (z v))))
        (define-function size () (digits (workgroup-size)))
        (define-shader main (:compute :workgroup-size (2 3 2)) (&uniform (data (:array (:array :uint 5)) :storage :read-write))
          (let ((at (global-invocation-id)))
            (setf (aref data (+ (x at) (* 6 (y at)) (* 18 (z at))))
                  (vector (digits (local-invocation-id)) (local-invocation-index) (digits (workgroup-id))
                          (digits (workgroup-count)) (size)))))";
    let expected = (0..72u32).flat_map(|index| {
        let (x, y, z) = (index % 6, index / 6 % 3, index / 18);
        [
            x % 2 + 10 * y + 100 * (z % 2),
            x % 2 + 2 * y + 6 * (z % 2),
            x / 2 + 100 * (z / 2),
            213,
            232,
        ]
    });
    assert_eq!(run(source, [3, 1, 2], &[0; 360]), expected.collect::<Vec<_>>());
}

#[test]
fn shared_variables_start_at_zero_in_every_workgroup() {
    let source = "(define-struct mixed (flag :bool) (turn :mat2) (counts (:array :uint 64)))
        (define-shader main (:compute :workgroup-size (64)) (&uniform (data (:array :uint) :storage :read-write) &shared (all mixed))
          (with-slots (flag turn counts) all
            (let ((i (local-invocation-index)))
              (setf (aref data (x (global-invocation-id)))
                    (+ (aref counts i) (if flag 1 (uint 0)) (float-bits (y (aref turn 1)))))
              (barrier)
              (setf (aref counts i) 9)
              (when (zerop i) (setf flag t turn (mat2 3))))))";
    assert_eq!(run(source, [20, 1, 1], &[7; 1280]), [0; 1280]);
}

#[test]
fn a_workgroup_sums_its_share_between_barriers() {
    let source = "(define-function order-everything ()
          (memory-barrier) (memory-barrier-shared) (memory-barrier-buffer) (memory-barrier-image) (group-memory-barrier)
          (barrier))
        (define-shader main (:compute :workgroup-size (128)) (&uniform (data (:array :uint) :storage :read-write) &shared (sums (:array :uint 128)))
          (let ((i (local-invocation-index)) (at (x (global-invocation-id))))
            (setf (aref sums i) (aref data at))
            (dotimes (level 7)
              (order-everything)
              (let ((half (ash (uint 64) (- level))))
                (when (< i half) (incf (aref sums i) (aref sums (+ i half))))))
            ;; Through the buffer too, which a barrier also orders.
            (when (zerop i) (setf (aref data at) (aref sums 0)))
            (barrier)
            (unless (zerop i) (setf (aref data at) (aref data (- at i))))))";
    let data = Random::new(4).many(384, |random| random.uint(0..1 << 20));
    let expected: Vec<u32> = data.chunks(128).flat_map(|share| [share.iter().sum(); 128]).collect();
    assert_eq!(run(source, [3, 1, 1], &data), expected);
}

#[test]
fn atomics_count_right_across_workgroups() {
    let source = "(define-struct totals (unsigned (:array :uint 8)) (signed (:array :int 2)) (numbers (:array :uint)))
        (define-shader main (:compute :workgroup-size (32)) (&uniform (data totals :storage :read-write) &shared (sum :uint))
          (with-slots (unsigned signed numbers) data
            (let ((n (aref numbers (x (global-invocation-id)))))
              (atomic-incf sum n)
              (atomic-decf (aref unsigned 1))
              (atomic-min (aref unsigned 2) n)
              (atomic-max (aref unsigned 3) n)
              (atomic-logand (aref unsigned 4) (logior n #xff0))
              (atomic-logior (aref unsigned 5) (logand n #xf00f))
              (atomic-logxor (aref unsigned 6) n)
              (atomic-min (aref signed 0) (int n))
              (atomic-max (aref signed 1) (int n))
              ;; Just one invocation of all finds the first value.
              (when (zerop (compare-and-swap (aref unsigned 7) 0 1)) (atomic-incf (aref unsigned 7) 100))
              (barrier)
              (when (zerop (local-invocation-index)) (atomic-incf (aref unsigned 0) sum)))))";
    let numbers = Random::new(5).many(256, |random| random.uint(0..u32::MAX));
    let (all, signed) = (numbers.iter().copied(), cast_slice::<u32, i32>(&numbers).iter().copied());
    let expected = [
        all.clone().fold(0, u32::wrapping_add),
        0u32.wrapping_sub(256),
        all.clone().min().unwrap(),
        all.clone().max().unwrap(),
        all.clone().fold(u32::MAX, |bits, n| bits & (n | 0xff0)),
        all.clone().fold(0, |bits, n| bits | (n & 0xf00f)),
        all.fold(0, |bits, n| bits ^ n),
        101,
        signed.clone().min().unwrap() as u32,
        signed.max().unwrap() as u32,
    ];
    let start = [0, 0, u32::MAX, 0, u32::MAX, 0, 0, 0, 0, 0];
    assert_eq!(run(source, [8, 1, 1], &[&start[..], &numbers].concat())[..10], expected);
}

#[test]
fn an_atomic_gives_what_was_there_and_nothing_out_of_range() {
    let source = "(define-shader main (:compute :workgroup-size (1)) (&uniform (data (:array :int) :storage :read-write) &shared (few (:array :int 2)))
          (let ((far (aref data 0)))
            (setf (aref data 2) (atomic-exchange (aref data 1) -5)
                  (aref data 3) (compare-and-swap (aref data 1) 4 6)
                  (aref data 4) (atomic-incf (aref data far) 3)
                  (aref data 5) (+ (atomic-exchange (aref few far) 8) (atomic-exchange (aref few (- far)) 8))
                  (aref data 6) (+ (atomic-decf (aref few 1) 2) (atomic-max (aref few 1) -9) (aref few 0)))))";
    assert_eq!(
        cast_slice::<u32, i32>(&run(source, [1; 3], &[7, 40, 1, 1, 1, 1, 1])),
        [7, -5, 40, -5, 0, 0, -2]
    );
}

#[test]
fn an_array_goes_whole_between_a_buffer_a_variable_and_the_workgroup() {
    let source = "(define-shader main (:compute :workgroup-size (1))
            (&uniform (data (:array :uint 4) :storage :read-write) &shared (staged (:array :uint 4)))
          (let ((mine data))
            (incf (aref mine (aref data 0)) 10)
            (setf staged mine)
            (barrier)
            (setf data staged)))";
    assert_eq!(run(source, [1; 3], &[1, 2, 3, 4]), [1, 12, 3, 4]);
    assert_eq!(run(source, [1; 3], &[9, 2, 3, 4]), [9, 2, 3, 4]);
}
