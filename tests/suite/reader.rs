//! The reader finds a missing or an extra parenthesis by the indentation, and keeps every comment.

use std::path::Path;

use clsl_core::__private::{PieceKind, pieces, read_faults};

/// The top-level forms of the workloads, each with the one after it.
fn stretches() -> Vec<(String, usize)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/workloads");
    let mut files: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "clsl"));
    files.sort();
    let mut found = Vec::new();
    for text in files.iter().map(|file| std::fs::read_to_string(file).unwrap()) {
        let starts: Vec<_> =
            text.match_indices("\n(").map(|(at, _)| at + 1).chain([text.len(); 2]).collect();
        found.extend(starts.windows(3).map(|at| (text[at[0]..at[2]].to_owned(), at[1] - at[0])));
    }
    found
}

/// Each parenthesis is deleted, and each kind is added before and after each token. Unless `CLSL_EVERY_PLACE` is set, one slip in 23 is tried.
#[test]
fn the_error_is_within_a_line_of_the_parenthesis_nine_times_in_ten() {
    let step = if std::env::var_os("CLSL_EVERY_PLACE").is_some() { 1 } else { 23 };
    let (stretches, mut slips) = (stretches(), Vec::new());
    for (text, length) in &stretches {
        let code = pieces(&text[..*length]).into_iter().filter(|piece| !piece.kind.is_comment());
        for piece in code {
            let (start, end) = (piece.range.start, piece.range.end);
            if matches!(piece.kind, PieceKind::Open | PieceKind::Close) {
                slips.push((text, end - 1..end, "", usize::from(piece.kind == PieceKind::Close)));
            }
            slips.extend([(text, start..start, "(", 2), (text, end..end, ")", 3)]);
        }
    }
    let (mut tried, mut near) = ([0; 4], [0; 4]);
    for (text, range, added, kind) in slips.into_iter().step_by(step) {
        let line = 1 + text[..range.start].matches('\n').count();
        let mut broken = text.clone();
        broken.replace_range(range, added);
        let faults = read_faults("test", &broken);
        tried[kind] += 1;
        near[kind] += usize::from(faults[0].location().unwrap().line().abs_diff(line) <= 1);
    }
    println!("`(` deleted, `)` deleted, `(` added, `)` added: {near:?} of {tried:?}");
    assert!(tried.iter().all(|count| *count > 50), "{tried:?}");
    assert!(
        10 * near.iter().sum::<usize>() >= 9 * tried.iter().sum::<usize>(),
        "{near:?} of {tried:?}"
    );
}

#[test]
fn pieces_are_all_of_a_text_but_its_white_space() {
    let text = "(a #'b ; one\r\n #| two #| three |# |# \"s;\" /* four */ 1.5 #\\( // five\n ,@c |d e|) \"open (x\n(y)";
    let found: Vec<_> =
        pieces(text).into_iter().map(|piece| (&text[piece.range], piece.kind)).collect();
    use PieceKind::*;
    #[rustfmt::skip]
    let expected = [
        ("(", Open), ("a", Symbol), ("#'", Prefix), ("b", Symbol), ("; one", LineComment),
        ("#| two #| three |# |#", BlockComment), ("\"s;\"", String), ("/* four */", BlockComment), ("1.5", Number),
        ("#\\(", Other), ("// five", LineComment), (",@", Prefix), ("c", Symbol), ("|d e|", Symbol), (")", Close),
        ("\"open (x", Unclosed), ("(", Open), ("y", Symbol), (")", Close),
    ];
    assert_eq!(found, expected);
}

#[test]
fn any_broken_text_has_pieces_in_order_and_a_located_fault() {
    let atoms = [
        "(",
        ")",
        " ",
        "\n",
        "\"",
        "|",
        ";",
        "#|",
        "|#",
        "'",
        "#+",
        "#(",
        "(define-function ",
        "a",
        "é",
        ",",
        ".",
        "\\",
        "#\\",
    ];
    let mut random = clsl_tests::Random::new(20);
    for _ in 0..3000 {
        let text: String = (0..random.uint(0..24))
            .map(|_| atoms[random.uint(0..atoms.len() as u32) as usize])
            .collect();
        let mut end = 0;
        for piece in pieces(&text) {
            assert!(
                text[end..piece.range.start].trim().is_empty() && !piece.range.is_empty(),
                "{text:?}"
            );
            end = piece.range.end;
        }
        assert!(text[end..].trim().is_empty(), "{text:?}");
        assert!(
            read_faults("test", &text).iter().all(|fault| fault.location().is_some()),
            "{text:?}"
        );
    }
}
