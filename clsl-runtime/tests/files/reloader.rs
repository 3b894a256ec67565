//! Tests of hot reload, which save files as editors do. The suite's `building::reloading` tests the macro's part.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{io, thread};

use clsl_runtime::{Library, ReloadError, Reloader};
use clsl_types::__private::{Origin, Written, embedded, parts_of};
use clsl_types::{Program, Stage, Target};

use crate::nesting;

/// A timeout that only a failing test reaches.
const PATIENCE: Duration = Duration::from_secs(60);

/// The one program of a source.
fn compile(source: &str) -> Program {
    let mut library = Library::new();
    library.load("test.clsl", source).unwrap();
    library.compile(&library.programs()[0], Target::Vulkan).unwrap()
}

/// Whether the fragment shader has this float among its words.
fn holds(program: &Program, value: f32) -> bool {
    program.spirv(Stage::Fragment).unwrap().contains(&value.to_bits())
}

/// Windows refuses to replace or to lock a file while it is being read, so its editors try again.
fn retried<T>(action: impl Fn() -> io::Result<T>) -> T {
    let started = Instant::now();
    loop {
        match action() {
            Err(_) if cfg!(windows) && started.elapsed() < PATIENCE => thread::yield_now(),
            outcome => return outcome.unwrap(),
        }
    }
}

fn glow(level: &str) -> String {
    format!(
        "(define-shader glow :fragment (&uniform (tint :vec3) (gain :float)) (vec4 (* tint gain {level}) 1))"
    )
}

/// A shader in a file of its own, or in a Rust file.
struct Watched {
    /// This field is dropped first, since Wine cannot delete a folder that is watched.
    reloader: Reloader,
    folder: tempfile::TempDir,
    is_inline: bool,
}

fn wrapped(is_inline: bool, shader: &str) -> String {
    match is_inline && !shader.is_empty() {
        true => format!("clsl::clsl! {{\n{shader}\n}}\n"),
        false => shader.to_owned(),
    }
}

fn both(shader: &str) -> [Watched; 2] {
    [false, true].map(|is_inline| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("src/shader");
        fs::create_dir(folder.path().join("src")).unwrap();
        fs::write(&file, wrapped(is_inline, shader)).unwrap();
        let leak = |path: &std::path::Path| &*path.to_str().unwrap().to_owned().leak();
        let written = match is_inline {
            true => Written::Inline { file: leak(&file), line: 1, module: "host" },
            false => Written::Files(&["src/shader"]),
        };
        let origin = Origin {
            folder: leak(folder.path()),
            written,
            guarded: true,
            strip: false,
            debug: false,
            dependencies: &[],
            defines: &[],
        };
        let program = embedded(parts_of(&compile(shader)).clone(), Some(Box::leak(origin.into())));
        Watched { folder, is_inline, reloader: Reloader::new(&program).unwrap() }
    })
}

impl Watched {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("src").join(name)
    }

    fn write(&self, name: &str, shader: &str) {
        fs::write(self.path(name), wrapped(self.is_inline, shader)).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        retried(|| fs::rename(self.path(from), self.path(to)));
    }

    fn save_by_rename(&self, shader: &str) {
        self.write("shader.tmp", shader);
        self.rename("shader.tmp", "shader");
    }

    fn next(&mut self) -> Result<Program, ReloadError> {
        self.reloader.wait(PATIENCE).expect("the save should be reported").cloned()
    }

    /// Waits for a program that contains `level`, skipping any results from the middle of a save.
    #[track_caller]
    fn reach(&mut self, level: f32) {
        while !self.next().is_ok_and(|program| holds(&program, level)) {}
    }

    #[track_caller]
    fn refuses(&mut self, shader: &str, wanted: &[&str]) {
        let before = self.reloader.program().clone();
        self.save_by_rename(shader);
        let message = self.next().unwrap_err().to_string();
        assert!(wanted.iter().all(|words| message.contains(words)), "{message}");
        assert_eq!(*self.reloader.program(), before);
    }
}

#[test]
fn every_way_of_saving_reloads() {
    for mut watched in both(&glow("0.25")) {
        for level in ["0.5", "0.75", "1.0"] {
            watched.save_by_rename(&glow(level));
            assert_eq!(watched.next().unwrap(), compile(&glow(level)));
        }

        watched.rename("shader", "shader~");
        watched.write("shader", &glow("2.0"));
        watched.reach(2.0);

        watched.write("shader", "");
        watched.next().unwrap_err();
        assert!(holds(watched.reloader.program(), 2.0));

        // These versions of the file all have the same length and the same modification time.
        let time = fs::metadata(watched.path("shader")).unwrap().modified().unwrap();
        for levels in [["3.0", "4.0"], ["5.0", "6.0"]] {
            for level in levels {
                watched.write("shader", &glow(level));
                File::options()
                    .write(true)
                    .open(watched.path("shader"))
                    .unwrap()
                    .set_modified(time)
                    .unwrap();
            }
            watched.reach(levels[1].parse().unwrap());
        }
    }
}

#[test]
fn an_edit_that_does_not_fit_is_refused_until_it_is_undone() {
    let first = glow("0.25");
    for mut watched in both(&first) {
        let swapped = first.replace("(tint :vec3) (gain :float)", "(gain :float) (tint :vec3)");
        watched.refuses(&swapped, &["`tint` and `gain` changed places"]);
        let retyped =
            first.replace("gain :float", "gain :uint").replace("gain 0.25", "(float gain) 0.25");
        watched.refuses(&retyped, &["`gain` changed from `:float", "to `:uint"]);
        let place = if watched.is_inline { "shader:2:88" } else { "shader:1:88" };
        watched.refuses(&glow("gian"), &["`gian`", place]);
        watched.refuses(&first[..40], &["error"]);

        watched.save_by_rename(&first);
        assert_eq!(watched.next().unwrap(), compile(&first));
    }
}

#[test]
fn a_uniform_that_is_no_longer_read_keeps_its_place() {
    let source = |body| {
        format!(
            "(define-uniform *a* :vec4) (define-uniform *b* :vec4) (define-shader s :fragment () {body})"
        )
    };
    for mut watched in both(&source("(+ *a* *b*)")) {
        watched.save_by_rename(&source("*b*"));
        assert_eq!(watched.next().unwrap().uniform("*b*").unwrap().offset(), 16);
    }
}

#[test]
fn imports_are_watched_from_when_they_are_named() {
    for mut watched in both(&glow("0.25")) {
        // Inline code imports from the crate's folder.
        let path = if watched.is_inline { "src/deep/level" } else { "deep/level" };
        watched.refuses(&format!("(import \"{path}\") {}", glow("+level+")), &["cannot import"]);
        fs::create_dir(watched.path("deep")).unwrap();
        for level in [0.5, 0.75] {
            fs::write(watched.path("deep/level"), format!("(defconstant +level+ {level})"))
                .unwrap();
            watched.reach(level);
        }
    }
}

#[test]
fn a_new_definition_of_a_built_ins_name_leaves_an_import_alone() {
    for mut watched in both(&glow("0.25")) {
        let path = if watched.is_inline { "src/level" } else { "level" };
        fs::write(watched.path("level"), "(define-function level () (abs -0.75))").unwrap();
        let shader = glow("(level)");
        watched
            .save_by_rename(&format!("(import \"{path}\") (define-macro abs (form) 0.5) {shader}"));
        watched.reach(0.75);
    }
}

#[test]
fn a_program_with_no_sources_says_so() {
    let error = Reloader::new(&compile(&glow("1"))).unwrap_err();
    assert!(matches!(error, ReloadError::NoSources { .. }), "{error}");
}

#[test]
fn a_save_with_a_byte_order_mark_and_crlf_reloads() {
    for mut watched in both(&glow("0.25")) {
        let text = wrapped(watched.is_inline, &glow("\n0.5\n")).replace('\n', "\r\n");
        fs::write(watched.path("shader.tmp"), format!("\u{feff}{text}")).unwrap();
        watched.rename("shader.tmp", "shader");
        assert_eq!(watched.next().unwrap(), compile(&glow("0.5")));
    }
}

#[cfg(windows)]
#[test]
fn a_file_that_an_editor_locks_while_it_saves_reloads() {
    use std::io::Write;
    use std::os::windows::fs::OpenOptionsExt;

    for mut watched in both(&glow("0.25")) {
        let mut options = File::options();
        options.write(true).truncate(true).share_mode(0);
        let mut file = retried(|| options.open(watched.path("shader")));
        file.write_all(wrapped(watched.is_inline, &glow("0.5")).as_bytes()).unwrap();
        assert!(matches!(watched.next(), Err(ReloadError::Unreadable { .. })));
        drop(file);
        assert_eq!(watched.next().unwrap(), compile(&glow("0.5")));
    }
}

#[test]
fn the_deepest_sources_fit_the_reloaders_stack() {
    let [mut watched, _] = both(&glow("0.25"));
    for source in nesting::without_end() {
        watched.refuses(&format!("{source} {}", glow("0.25")), &["256"]);
        watched.save_by_rename(&glow("0.25"));
        watched.reach(0.25);
    }
}
