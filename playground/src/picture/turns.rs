//! Limits the loop iterations in the WGSL that the page draws with. The WGSL tab shows the code without the limit.
//!
//! Nothing can stop a GPU that is in an endless loop, and the whole browser waits for it. So each pixel counts its
//! iterations. A pixel that reaches the limit raises an alarm in a buffer, and every loop of every pixel then ends. The
//! page reads the alarm and discards the picture. The CPU then either draws the picture or reports the endless loop.

/// The maximum number of iterations that all the loops of one pixel may take in total.
const MOST_TURNS: u32 = 100_000;

/// The number of iterations between a pixel's reads of the alarm. Reading the alarm is slow.
const TURNS_BETWEEN_LOOKS: u32 = 64;

/// Turns off WGSL's uniformity check for derivatives. A loop's exit now depends on the alarm, which WGSL treats as
/// non-uniform.
const DIRECTIVE: &str = "diagnostic(off, derivative_uniformity);\n";

/// Returns `wgsl` with a limit on its loops. `alarm` is the binding of the alarm's buffer in group 0.
///
/// This relies on the back end's formatting: `loop {` is on a line of its own, and a function ends with `}` in column
/// 0.
pub fn limit(wgsl: &str, alarm: u32) -> String {
    let is_loop = |line: &str| line.trim_start() == "loop {";
    if !wgsl.lines().any(is_loop) {
        return wgsl.to_owned();
    }
    let mut limited = if wgsl.contains(DIRECTIVE) { String::new() } else { DIRECTIVE.to_owned() };
    let (mut result, mut has_loop, mut previous) = (None, false, "");
    for line in wgsl.lines() {
        if let Some((_, ty)) = line.split_once(") -> ") {
            result = Some(ty.trim_end_matches([' ', '{']));
        } else if line == "}" {
            // A loop that only `return` could leave can now break, so the function needs a final `return`.
            if let Some(ty) = result.filter(|_| has_loop && !previous.starts_with("    return")) {
                limited += &format!("    return {ty}();\n");
            }
            (result, has_loop) = (None, false);
        }
        limited += line;
        if is_loop(line) {
            limited += " if (clsl_is_spent()) { break; }";
            has_loop = true;
        }
        limited.push('\n');
        previous = line;
    }
    format!(
        "{limited}
@group(0) @binding({alarm}) var<storage, read_write> clsl_alarm: atomic<u32>;
var<private> clsl_turns: u32;

fn clsl_is_spent() -> bool {{
    if (clsl_turns >= {MOST_TURNS}u) {{ return true; }}
    clsl_turns += 1u;
    if (clsl_turns == {MOST_TURNS}u) {{
        atomicStore(&clsl_alarm, 1u);
    }} else if (clsl_turns % {TURNS_BETWEEN_LOOKS}u == 0u && atomicLoad(&clsl_alarm) != 0u) {{
        clsl_turns = {MOST_TURNS}u;
    }}
    return false;
}}
"
    )
}

#[cfg(test)]
mod tests {
    use clsl_types::{Stage, Target};

    use super::*;
    use crate::session::load;

    #[test]
    fn each_loop_that_the_back_end_prints_is_limited() {
        let source = "
            (define-function halve ((x :float)) (loop (when (< x 1) (return-from halve x)) (setf x (/ x 2))))
            (define-shader a :fragment ((uv :vec2))
              (dotimes (i 3) (do ((j 0 (+ j 1))) ((> j i)) (incf (x uv) (halve (y uv)))))
              (vec4 uv 0 1))";
        let program = load(source).unwrap().compile("a", Target::WebGpu).unwrap();
        let limited = limit(program.source(Stage::Fragment).unwrap(), 7);
        assert_eq!(limited.matches("loop { if (clsl_is_spent()) { break; }").count(), 3);
        assert!(limited.starts_with(DIRECTIVE) && limited.contains("@binding(7)"), "{limited}");
    }
}
