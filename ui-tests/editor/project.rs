//! Describes to rust-analyzer a crate that uses clsl, with the macros that cargo has built already.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::client::Client;

/// Starts a server on a crate whose root is `file`.
pub fn open(file: &Path) -> Client {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = PathBuf::from(output(Command::new(rustc).args(["--print", "sysroot"])).trim());
    let tools = env::var_os("CLSL_RUST_ANALYZER").map_or(sysroot.clone(), PathBuf::from);
    let program = tools.join(format!("bin/rust-analyzer{}", consts::EXE_SUFFIX));
    let library = tools.join("lib/rustlib/src/rust/library");
    assert!(
        program.is_file() && library.is_dir(),
        "run `cargo xtask test`, or `rustup component add rust-analyzer rust-src`"
    );
    let core = json!({
        "display_name": "core", "root_module": library.join("core/src/lib.rs"),
        "edition": "2024", "deps": [], "is_workspace_member": false,
    });
    // The server that runs macros comes from `sysroot`, and so matches the rustc that built them.
    let project = json!({
        "sysroot": sysroot, "sysroot_src": library, "sysroot_project": { "crates": [core] },
        "crates": crates(file),
    });
    let options = json!({
        "linkedProjects": [project],
        "cachePriming": { "enable": false },
        "checkOnSave": false,
        // Among these are the names that cannot be resolved.
        "diagnostics": { "experimental": { "enable": true } },
    });
    Client::start(&program, file.parent().unwrap(), &options)
}

fn crates(file: &Path) -> Vec<Value> {
    let metadata = ["metadata", "--format-version=1", "--locked"];
    let metadata: Value = output(Command::new(env!("CARGO")).args(metadata)).parse().unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    // Each crate, with the indexes of those that it depends on.
    let graph: [(&str, &[usize]); 5] = [
        ("bytemuck", &[]),
        ("clsl_types", &[0]),
        ("clsl_macros", &[]),
        ("clsl", &[0, 1, 2]),
        ("clsl_ui_tests", &[]),
    ];
    let dependencies = |indexes: &[usize]| -> Vec<_> {
        indexes.iter().map(|index| json!({ "crate": index, "name": graph[*index].0 })).collect()
    };
    let describe = |(name, needs): (&str, &[usize])| {
        let mut targets =
            packages.iter().flat_map(|package| package["targets"].as_array().unwrap());
        let is_library = |target: &&Value| target["name"] == name && target["kind"][0] != "bin";
        let target = targets.find(is_library).unwrap();
        let is_macro = target["kind"][0] == "proc-macro";
        json!({
            "display_name": name, "root_module": target["src_path"], "edition": target["edition"],
            "deps": dependencies(needs), "is_workspace_member": false,
            "is_proc_macro": is_macro, "proc_macro_dylib_path": is_macro.then(|| built(name)),
        })
    };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/libraries/random");
    let library = json!({
        "root_module": folder.join("src/lib.rs"), "edition": "2024", "deps": dependencies(&[3]),
        "env": { "CARGO_MANIFEST_DIR": folder, "CARGO_PKG_NAME": "random", "CARGO_PKG_VERSION": "0.1.0" },
    });
    let mut needs = dependencies(&[3, 4]);
    needs.push(json!({ "crate": graph.len(), "name": "shaderlib" }));
    let user = json!({
        "root_module": file, "edition": "2024", "deps": needs,
        "env": { "CARGO_MANIFEST_DIR": env!("CARGO_MANIFEST_DIR") },
    });
    graph.into_iter().map(describe).chain([library, user]).collect()
}

/// The latest build of a crate of macros, which lies beside this test.
fn built(name: &str) -> PathBuf {
    let start = format!("{}{name}-", consts::DLL_PREFIX);
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap().flatten();
    let builds = files.filter(|file| {
        let name = file.file_name().to_string_lossy().into_owned();
        name.starts_with(&start) && name.ends_with(consts::DLL_SUFFIX)
    });
    builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
