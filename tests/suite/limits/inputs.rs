//! Sources at the limits and past them, and as people save them. The library, the macro and the
//! command are each given all of these.

/// The files of a folder. The first is compiled, and imports the others.
pub struct Input {
    pub name: &'static str,
    pub files: Vec<(String, Vec<u8>)>,
}

/// An input, a part of its first error's message, and the start of that error's place.
pub type Refusal = (Input, &'static str, &'static str);

fn alone(name: &'static str, bytes: impl Into<Vec<u8>>) -> Input {
    Input { name, files: vec![("main.clsl".to_owned(), bytes.into())] }
}

pub fn lines(range: impl Iterator<Item = usize>, line: impl Fn(usize) -> String) -> String {
    range.map(|index| line(index) + "\n").collect()
}

/// The definitions, and a shader `main` that stores the value of `form`.
fn storing(definitions: &str, form: &str) -> String {
    format!(
        "{definitions}\n(define-shader main (:compute :workgroup-size (1))
           (&uniform (n :int :storage :read-write)) (setf n {form}))"
    )
}

fn nested(opener: &str, depth: usize) -> String {
    format!("{}n{}", opener.repeat(depth), ")".repeat(depth))
}

fn chain_of_imports(name: &'static str, length: usize) -> Input {
    let mut input = alone(name, storing("(import \"1.clsl\")", "+last+"));
    let link = |i: usize| format!("(import \"{}.clsl\")", i + 1);
    let text = |i| if i < length { link(i) } else { "(defconstant +last+ 7)".to_owned() };
    input.files.extend((1..=length).map(|i| (format!("{i}.clsl"), text(i).into_bytes())));
    input
}

fn doubling_structs(count: usize) -> String {
    let double = |i: usize| format!("(define-struct s{i} (a s{0}) (b s{0}))", i - 1);
    "(define-struct s0 (a :int))".to_owned() + &lines(1..count + 1, double)
}

/// Each has one program, `main`.
pub fn within_limits() -> Vec<Input> {
    let of_form = |name, form: String| alone(name, storing("", &form));
    let link = |i: usize| format!("(define-function f{i} ((n :int)) (1+ (f{} n)))", i + 1);
    let chain = lines(0..5000, link) + "(define-function f5000 ((n :int)) n)";
    let double = |i: usize| format!("(define-function f{i} ((n :int)) (f{0} (f{0} n)))", i - 1);
    let doubling = lines(1..41, double) + "(define-function f0 ((n :int)) (barrier) (1+ n))";
    let slot = (1..29).fold("u".to_owned(), |inner, i| format!("(s{}-b {inner})", 29 - i));
    let structs = doubling_structs(28) + "(define-uniform u s28 :storage :read)";
    vec![
        of_form("deep", nested("(1+ ", 250)),
        of_form("bindings", format!("(let* ({}) n)", "(n (1+ n)) ".repeat(5000))),
        of_form("terms", format!("(+ {})", "n ".repeat(5000))),
        of_form("statements", format!("(progn {})", "(incf n) ".repeat(5000))),
        of_form("keys", format!("(case n {} (t 0))", lines(0..5000, |i| format!("({i} {i})")))),
        alone("chain", storing(&chain, "(f0 n)")),
        alone("doubling_functions", storing(&doubling, "(f40 n)")),
        alone("doubling_structs", storing(&structs, &format!("(s0-a {slot})"))),
        chain_of_imports("imports", 255),
    ]
}

pub fn past_limits() -> Vec<Refusal> {
    let past = |name, definitions: &str, form: &str, message| {
        (alone(name, storing(definitions, form)), message, "main.clsl:")
    };
    let of_macro = |name, body: &str, message| {
        past(name, &format!("(define-macro m (form) {body})"), "(m n)", message)
    };
    let link = |i: usize| format!("(define-struct s{i} (a s{}))", i + 1);
    let structs = lines(0..5000, link) + "(define-struct s5000 (a :int))";
    let cond = format!("(cond {} (t 0))", lines(0..5000, |i| format!("((= n {i}) {i})")));
    let keys = format!("(case n (({}) 1) (t 0))", lines(0..16_384, |i| i.to_string()));
    let typed = |count| lines(0..count, |i| format!("(a{i} :int)"));
    let (function, call) = (format!("(define-function f ({}) a0)", typed(256)), "n ".repeat(256));
    let slots = format!("(define-struct s {}) (define-uniform u s)", typed(16_384));
    let table = format!("(aref #({}) n)", "1 ".repeat(65_533));
    let value =
        "(define-uniform u (:array :int 300000) :value (make-array 300000 :initial-element 0))";
    vec![
        (alone("size", vec![b' '; (16 << 20) + 1]), "limit of 16 MiB", "main.clsl:1:1"),
        past("forms", "", &nested("(1+ ", 100_000), "forms nest deeper here than the limit of 256"),
        past("types", &structs, "n", "types nest deeper"),
        (chain_of_imports("imports", 300), "imports nest deeper", "255.clsl:1:1"),
        of_macro("expansions", "`(m (1+ ,form))", "expansion nests deeper"),
        of_macro("steps", "(loop)", "limit of 10 million steps"),
        of_macro("allocation", "(make-array 4000000000)", "limit of 10 million steps"),
        past("digits", "", &"9".repeat(40), "limit of 128 bits"),
        past("arithmetic", "", "(* (expt 2 100) (expt 2 100))", "limit of 128 bits"),
        past("type_size", &doubling_structs(40), "n", "too large"),
        past("value_size", value, "n", "limit of 1 MiB"),
        past("control_flow", "", &cond, "SPIR-V allows 1023 levels of control flow"),
        past("keys", "", &keys, "SPIR-V allows 16383 keys"),
        past("parameters", &function, &format!("(f {call})"), "SPIR-V allows 255 parameters"),
        past("slots", &slots, "(s-a0 u)", "SPIR-V allows 16383 slots"),
        past("elements", "", &table, "SPIR-V allows 65532 elements"),
    ]
}

const MAIN: &str = "; Déjà vu.
(import \"more parts/über all.clsl\")
#| A comment
   of two lines. |#
(define-shader main (:compute :workgroup-size (1))
    (&uniform (größe :int :storage :read-write))
  \"Two
lines.\"
  (setf größe (moitié (+ größe #xff (round 1.5e1))))) ; The end.
";

const PART: &str = "(define-function moitié ((n :int)) ; Half.\n  (truncate n 2))\n";

fn saved(name: &'static str, save: impl Fn(&str) -> Vec<u8>) -> Input {
    let files = [("main.clsl", MAIN), ("more parts/über all.clsl", PART)];
    Input { name, files: files.map(|(path, text)| (path.to_owned(), save(text))).into() }
}

/// Changes what is outside strings.
fn in_code(text: &str, change: impl Fn(&str) -> String) -> Vec<u8> {
    let part = |(index, part)| if index % 2 == 0 { change(part) } else { str::to_owned(part) };
    text.split('"').enumerate().map(part).collect::<Vec<_>>().join("\"").into_bytes()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// All give the program that the first does.
pub fn saved_well() -> Vec<Input> {
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        saved("plain", |text| text.into()),
        saved("mark", |text| format!("\u{feff}{text}").into()),
        saved("crlf", |text| text.replace('\n', "\r\n").into()),
        saved("cr", |text| text.replace('\n', "\r").into()),
        saved("mixed_ends", |text| text.replacen('\n', "\r\n", 3).into()),
        saved("utf16_le", |text| utf16(&from_windows(text), u16::to_le_bytes)),
        saved("utf16_be", |text| utf16(&from_windows(text), u16::to_be_bytes)),
        saved("tabs", |text| in_code(text, |code| code.replace(' ', "\t"))),
        saved("no_break_spaces", |text| in_code(text, |code| code.replace(' ', "\u{a0}"))),
        saved("trailing_blanks", |text| in_code(text, |code| code.replace('\n', " \t\n\n"))),
        // Unicode would make two letters of the sharp s.
        saved("upper_case", |text| {
            in_code(text, |code| {
                code.split('ß').map(str::to_uppercase).collect::<Vec<_>>().join("ß")
            })
        }),
        saved("no_last_newline", |text| text.trim_end().into()),
    ]
}

/// Each is refused, with its cause in the message or the help.
pub fn saved_badly() -> Vec<Refusal> {
    let latin1 = |text: &str| text.chars().map(|character| character as u8).collect();
    let utf32 = |text: &str| {
        format!("\u{feff}{text}").chars().flat_map(|one| u32::from(one).to_le_bytes()).collect()
    };
    let curly = |text: &str| text.replace("\"Two", "“Two").replace(".\"", ".”").into();
    let decomposed = |text: &str| text.replace("(moitié", "(moitie\u{301}").into();
    let mut imported = saved("imported_latin1", |text| text.into());
    imported.files[1].1 = latin1(PART);
    vec![
        (saved("latin1", latin1), "not UTF-8", "main.clsl:1:4"),
        (imported, "not UTF-8", "über all.clsl:1:23"),
        (
            saved("utf16_bare", |text| utf16(text, u16::to_le_bytes)),
            "no byte order mark",
            "main.clsl:1:2",
        ),
        (saved("utf32", utf32), "UTF-32", "main.clsl:1:1"),
        (saved("curly_quotes", curly), "a curly quote", "main.clsl:7:3"),
        (saved("decomposed", decomposed), "an accent saved as a character", "main.clsl:9:"),
    ]
}
