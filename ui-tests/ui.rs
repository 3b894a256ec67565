//! Each file in `cases` fails to compile with the output in the `.stderr` file beside it.
//!
//! After a change of wording, run with `TRYBUILD=overwrite` and read the difference.

#[test]
fn refusals() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
