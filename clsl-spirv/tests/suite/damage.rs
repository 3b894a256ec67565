//! Every truncation and every flipped bit gives a result or an error, in bounded memory.

use std::io;

use clsl_spirv::grammar::VERSION;
use clsl_spirv::read::{self, Ids, Module, ReadError};

use crate::foreign::glslang;
use crate::tools::{assemble, little_endian};

/// Reads, prints and emits again. Whatever the builder lets through must be readable.
fn use_every_way(bytes: &[u8]) -> Result<(), ReadError> {
    let capabilities = read::capabilities(&read::words_from_bytes(bytes)?);
    let module = Module::from_bytes(bytes)?;
    capabilities.expect("a module that decodes has known capabilities");
    module.write_assembly(Ids::Named, io::sink()).unwrap();
    if let Ok(words) = module.to_builder()?.finish() {
        assert_eq!(words.len() * 4, bytes.len());
    }
    Ok(())
}

/// Whether the bytes are refused.
fn try_damaged(bytes: &[u8], whole: usize) -> bool {
    let mut outcome = Ok(());
    let peak = allocation_counter::measure(|| outcome = use_every_way(bytes)).bytes_max;
    assert!(peak <= 64 * whole as u64, "{peak} bytes were allocated for {whole}");
    let Err(error) = outcome else { return false };
    assert!(error.offset() <= bytes.len() / 4, "{error}");
    assert!(error.to_string().starts_with(&format!("word {}: ", error.offset())));
    true
}

fn damage(mut bytes: Vec<u8>) {
    let whole = bytes.len();
    assert!(!try_damaged(&bytes, whole));
    let module = Module::from_bytes(&bytes).unwrap();
    let starts: Vec<_> = module.instructions().map(|one| one.offset() * 4).collect();
    for length in 0..whole {
        assert_eq!(try_damaged(&bytes[..length], whole), !starts.contains(&length), "{length}");
    }
    for bit in 0..whole * 8 {
        bytes[bit / 8] ^= 1 << (bit % 8);
        let is_refused = try_damaged(&bytes, whole);
        assert!(is_refused || bit >= 32, "the magic number is wrong");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn a_module_of_glslang_with_lines() {
    damage(little_endian(&glslang("small.vert", &["-g"])));
}

#[test]
fn a_big_endian_module_of_glslang() {
    damage(glslang("spread.task", &["-g0"]).iter().flat_map(|word| word.to_be_bytes()).collect());
}

#[test]
fn a_module_whose_operands_depend_on_other_instructions() {
    damage(little_endian(&assemble(VERSION, include_str!("shaders/dependent.spvasm"))));
}

#[test]
fn errors_say_which_word_is_wrong() {
    let header = [0x0723_0203, 0x1_0600, 0, 9, 0];
    let refusal = |words: &[u32]| use_every_way(&little_endian(words)).unwrap_err().to_string();
    let after_header = |words: &[u32]| refusal(&[&header, words].concat());
    assert_eq!(refusal(&header[..3]), "word 3: the module ends within its header of 5 words");
    assert_eq!(refusal(&[header[0], 7, 0, 1, 0]), "word 1: 0x00000007 is no version of SPIR-V");
    assert_eq!(after_header(&[19]), "word 5: the instruction's length is 0");
    assert_eq!(after_header(&[0x1_0009]), "word 5: SPIR-V has no opcode 9");
    assert_eq!(after_header(&[0x3_0013, 1, 2]), "word 7: OpTypeVoid has no operand 2");
    assert_eq!(after_header(&[0x2_0013, 1, 0x2_0014, 1]), "word 7: %1 is defined twice");
    assert_eq!(
        after_header(&[0x3_000e, 0, 77]),
        "word 7: operand 2 of OpMemoryModel should be an enumerant of MemoryModel, but is the word 77"
    );
    assert!(after_header(&[0x1_0000 | 253]).starts_with("word 5: OpReturn belongs in a block"));
}

#[test]
fn a_literal_takes_its_width_only_from_a_type_or_from_a_selector() {
    // %1 is a type, and %2 a constant of it.
    let start = [0x0723_0203, 0x1_0600, 0, 9, 0, 0x4_0015, 1, 32, 0, 0x4_002b, 1, 2, 7];
    let is_read = |words: &[u32]| Module::from_words(&[&start, words].concat()).is_ok();
    for constant in [0x4_002b, 0x4_0032] {
        assert!(is_read(&[constant, 1, 3, 7]) && !is_read(&[constant, 2, 3, 7]));
    }
    let (switch, undefined) = (0x5_00fb, 0x3_0001);
    assert!(is_read(&[switch, 2, 4, 7, 5]) && !is_read(&[switch, 1, 4, 7, 5]));
    assert!(is_read(&[undefined, 1, 3, switch, 3, 4, 7, 5]));
    assert!(!is_read(&[undefined, 2, 3, switch, 3, 4, 7, 5]));
}
