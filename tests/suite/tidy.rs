//! Holds the source to `docs/architecture.md`, whose tables say what may import what.

use std::fs;
use std::path::{Path, PathBuf};

const COMPILER: [&str; 4] = ["clsl-base", "clsl-syntax", "clsl-ir", "clsl-core"];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The Rust files at or under a path, relative to the root.
fn sources(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(root().join(path)) else {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        return is_rust.then(|| path.to_owned()).into_iter().collect();
    };
    let names = entries.map(|entry| entry.unwrap().file_name());
    let is_ours =
        |name: &std::ffi::OsString| name != "target" && !name.to_string_lossy().starts_with('.');
    names.filter(is_ours).flat_map(|name| sources(&path.join(name))).collect()
}

/// The lines of a file that are neither tests nor comments.
fn product(path: &Path) -> Vec<String> {
    if path.with_extension("").iter().any(|part| part == "tests" || part == "sketch") {
        return Vec::new();
    }
    let text = read(path).replace("\r\n", "\n");
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).map(str::to_owned).collect()
}

/// Of each row of the table under a heading: the name in its first column, and the names in its last.
fn table(heading: &str) -> Vec<(String, Vec<String>)> {
    let page = read("docs/architecture.md");
    let quoted =
        |cell: &str| cell.split('`').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
    let section = page.lines().skip_while(|line| *line != heading).skip(1);
    let rows =
        section.take_while(|line| !line.starts_with('#')).filter(|line| line.starts_with("| `"));
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').collect();
        (quoted(cells[1]).remove(0), quoted(cells[cells.len() - 2]))
    };
    rows.map(row).collect()
}

/// The first names of the paths in `code` that start at the crate's root. `depth` is that of its module.
fn imports(code: &str, depth: usize) -> Vec<String> {
    let word = |text: &str| {
        text.trim_start().chars().take_while(|one| one.is_alphanumeric() || *one == '_').collect()
    };
    let mut names = Vec::new();
    for start in ["crate::".to_owned(), "super::".repeat(depth)] {
        for (at, _) in code.match_indices(&start) {
            let rest = &code[at + start.len()..];
            match rest.strip_prefix('{') {
                Some(group) => {
                    names.extend(group.split([';', '{']).next().unwrap().split(',').map(word))
                }
                None => names.push(word(rest)),
            }
        }
    }
    names.retain(|name: &String| !name.is_empty());
    names
}

#[test]
fn each_part_imports_only_the_parts_that_its_row_names() {
    for package in &COMPILER[1..] {
        let (rows, folder) = (table(&format!("### {package}")), Path::new(package).join("src"));
        for (position, (part, allowed)) in rows.iter().enumerate() {
            let below = rows[position..].iter().find(|(later, _)| allowed.contains(later));
            assert_eq!(below, None, "`{part}` of {package} is allowed a part below it");
        }
        for path in sources(&folder).iter().filter(|path| !path.ends_with("src/lib.rs")) {
            let module = path.strip_prefix(&folder).unwrap().with_extension("");
            let part = module.iter().next().unwrap().to_str().unwrap();
            let row = rows.iter().find(|(own, _)| own == part);
            let (_, allowed) = row.unwrap_or_else(|| panic!("`{part}` of {package} has no row"));
            let depth = module.iter().filter(|name| *name != "mod").count();
            for name in imports(&product(path).join("\n"), depth) {
                let is_macro = name.starts_with("__");
                assert!(
                    name == part || allowed.contains(&name) || is_macro,
                    "{} imports `{name}`",
                    path.display()
                );
            }
        }
    }
}

#[test]
fn each_crate_depends_on_just_the_crates_that_its_row_names() {
    let (rows, others) = (table("## Crates"), table("## Dependencies"));
    assert!(COMPILER.iter().all(|package| rows.iter().any(|(own, _)| own == package)));
    for (position, (package, allowed)) in rows.iter().enumerate() {
        let folder = if package == "clsl" { "." } else { package };
        let manifest = read(Path::new(folder).join("Cargo.toml"));
        let section = manifest.lines().skip_while(|line| *line != "[dependencies]").skip(1);
        let lines = section.take_while(|line| !line.starts_with('['));
        let lines = lines.filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
        let (mut ours, mut allowed) = (Vec::new(), allowed.clone());
        for line in lines {
            let name = line.split(['.', ' ']).next().unwrap();
            if name.starts_with("clsl") {
                assert!(
                    rows[..position].iter().any(|(own, _)| own == name),
                    "{name} is below {package}"
                );
                ours.push(name.to_owned());
            } else if COMPILER.contains(&folder) || ["clsl-rust", "clsl-macros"].contains(&folder) {
                assert!(others.iter().any(|(own, _)| own == name), "{name} has no job on the page");
            }
        }
        allowed.sort();
        ours.sort();
        assert_eq!(ours, allowed, "{package}");
    }
}

#[test]
fn the_compiler_reaches_nothing_outside_itself() {
    let outside = [
        "std::fs",
        "std::env",
        "std::net",
        "std::process",
        "std::time",
        "static mut",
        "thread_local!",
        "unsafe ",
        "println!",
    ];
    for path in COMPILER.iter().flat_map(|package| sources(&Path::new(package).join("src"))) {
        for line in product(&path) {
            let is_shared_state = line.trim_start().starts_with("static ")
                && ["Lock", "Mutex", "Atomic"].iter().any(|cell| line.contains(cell));
            assert!(
                !is_shared_state && !outside.iter().any(|word| line.contains(word)),
                "{}: {line}",
                path.display()
            );
        }
    }
}

#[test]
fn a_back_end_neither_changes_a_module_nor_edits_its_text() {
    let edits = ["&mut Module", "rewrite(", "replace_range(", "insert_str(", "replacen("];
    let folder = Path::new("clsl-ir/src/backend");
    for path in
        ["spirv", "glsl", "wgsl", "text"].iter().flat_map(|name| sources(&folder.join(name)))
    {
        for line in product(&path) {
            assert!(!edits.iter().any(|edit| line.contains(edit)), "{}: {line}", path.display());
        }
    }
}

#[test]
fn no_line_of_rust_runs_to_200_columns() {
    let mut long = Vec::new();
    for path in sources(Path::new("")).iter().filter(|path| !path.ends_with("grammar/tables.rs")) {
        let text = read(path);
        let lines = text.lines().zip(1..).filter(|(line, _)| line.chars().count() >= 200);
        long.extend(lines.map(|(_, number)| format!("{}:{number}", path.display())));
    }
    assert_eq!(long, [""; 0]);
}
