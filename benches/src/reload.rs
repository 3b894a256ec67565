//! Times hot reload, from the save of a file to the new program in the frame loop's hands.

use std::fs;
use std::time::{Duration, Instant};

use clsl_runtime::Reloader;
use clsl_types::__private::{Origin, Written, embedded, parts_of};

use crate::workloads::Workload;
use crate::{Result, compilers};

const SAVES: usize = 41;

/// Strips the comment from a line. It assumes that no string spans several lines or contains a quote.
fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let end = line.find(|letter| {
        is_quoted ^= letter == '"';
        letter == ';' && !is_quoted
    });
    &line[..end.unwrap_or(line.len())]
}

/// Reports the median and the longest reload time, for the workload in a file of its own and inline.
pub fn report(workload: &Workload) -> Result<()> {
    // Each save renames a shader, which changes the program but not its layout. Comments are stripped because inline
    // code has a different comment syntax.
    let code: Vec<_> = workload.clsl.lines().map(without_comment).collect();
    let shader = compilers::clsl(workload)?;
    let name = shader
        .stages()
        .iter()
        .find_map(|stage| shader.shader_name(stage).filter(|name| *name != workload.name));
    let name = name.ok_or("this workload's only shader has the program's name")?;
    for (place, is_inline) in [("a file", false), ("inline", true)] {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("shader");
        let save = |number: usize| {
            let code = code.join("\n").replace(name, &format!("{name}{}", "x".repeat(number)));
            let text = if is_inline { format!("clsl::clsl! {{\n{code}\n}}") } else { code };
            fs::write(folder.path().join("saved"), text)?;
            fs::rename(folder.path().join("saved"), &file)
        };
        save(0)?;
        let [folder, file] = [folder.path(), &file].map(|path| &*path.display().to_string().leak());
        let written = if is_inline {
            Written::Inline { file, line: 1, module: "" }
        } else {
            Written::Files(&["shader"])
        };
        let origin = Box::leak(Box::new(Origin {
            folder,
            written,
            guarded: true,
            strip: false,
            debug: false,
            dependencies: &[],
            defines: &[],
        }));
        let mut reloader = Reloader::new(&embedded(parts_of(&shader).clone(), Some(origin)))?;
        let mut times = Vec::new();
        for number in 1..=SAVES {
            let start = Instant::now();
            save(number)?;
            reloader.wait(Duration::from_secs(10)).ok_or("a save was not noticed")??;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        let (median, longest) = (times[SAVES / 2], times[SAVES - 1]);
        println!(
            "{}, {place}: {median:.1} ms from save to program; at most {longest:.1}",
            workload.name
        );
    }
    Ok(())
}
