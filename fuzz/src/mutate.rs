//! Mutates inputs by whole forms or whole instructions, so that most of them can still be parsed.
//!
//! Each function returns `None` to leave the mutation to libFuzzer, which works on bytes.

use std::ops::Range;
use std::sync::LazyLock;

use clsl_core::__private::manual;
use fastrand::Rng;

/// Numbers at the boundaries of types and limits, and forms that the compiler does not expect in most positions.
const EDGES: &str = "0 1 -1 2 3 4 31 32 33 255 256 65536 2147483647 -2147483648 4294967295 \
    4294967296 170141183460469231731687303715884105727 1/2 0.0 -0.0 0.5 1e38 1d0 1d308 #c(1 2) t \
    nil () \"\" #\\a #(1 2) (values) (values 1 2) (return) (return 1) (loop) (discard) (barrier)";

static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| manual::names().collect());

/// Copies a changed input into `room`, if it fits, and gives its length.
pub fn fit(changed: Option<Vec<u8>>, room: &mut [u8]) -> Option<usize> {
    let changed = changed?;
    room.get_mut(..changed.len())?.copy_from_slice(&changed);
    Some(changed.len())
}

/// The range and the depth of each atom and list in a text. Strings and comments are not treated specially.
pub(crate) fn forms(text: &[u8]) -> Vec<(Range<usize>, usize)> {
    let (mut found, mut open, mut atom) = (Vec::new(), Vec::new(), None);
    for (at, byte) in text.iter().chain(b" ").enumerate() {
        if !matches!(byte, b'(' | b')') && !byte.is_ascii_whitespace() {
            atom.get_or_insert(at);
        } else if *byte == b'(' {
            open.push(atom.take().unwrap_or(at));
        } else {
            found.extend(atom.take().map(|start| (start..at, open.len())));
            if let Some(start) = open.pop_if(|_| *byte == b')') {
                found.push((start..at + 1, open.len()));
            }
        }
    }
    found
}

/// Removes a form, or inserts a new one beside it or in its place. The new form is another form of the text, a built-in
/// or an edge case.
pub fn mutate_forms(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    match random.u8(..10) {
        0..2 => None,
        2 => {
            let (place, _) = random.choice(forms(text))?;
            Some([&text[..place.start], &text[place.end..]].concat())
        }
        3 => cross_forms(text, EDGES.as_bytes(), random.u32(..)),
        4 => {
            let name = random.choice(NAMES.iter())?;
            let call = if random.bool() { name.clone() } else { format!("({name} _)") };
            cross_forms(text, call.as_bytes(), random.u32(..))
        }
        _ => cross_forms(text, text, random.u32(..)),
    }
}

/// Puts a form of `other` beside a form of `text`, in its place, or around it.
pub fn cross_forms(text: &[u8], other: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let (new, _) = random.choice(forms(other))?;
    let (new, places) = (&other[new], forms(text));
    // A keyword is most likely to be valid in place of another keyword, and the same goes for numbers and lists.
    let class = |form: &[u8]| (form[0] == b':', form[0].is_ascii_digit(), form.ends_with(b")"));
    let mut tries = std::iter::repeat_with(|| random.choice(&places)).take(4).flatten();
    let alike = tries.find(|(place, _)| class(&text[place.clone()]) == class(new));
    let (place, _) = alike.or_else(|| random.choice(&places))?;
    let old = &text[place.clone()];
    let middle = match (random.u8(..4), random.choice(forms(new))) {
        (0, _) => [old, b" ", new].concat(),
        (1, Some((hole, _))) => [&new[..hole.start], old, &new[hole.end..]].concat(),
        _ => new.to_vec(),
    };
    Some([&text[..place.start], &middle, &text[place.end..]].concat())
}

/// The byte range of each instruction in a little-endian module, up to the first one with an invalid length.
fn instructions(module: &[u8]) -> Vec<Range<usize>> {
    let after = |earlier: &Range<usize>| {
        let length = module.get(earlier.end + 2..earlier.end + 4)?;
        let end = earlier.end + 4 * usize::from(u16::from_le_bytes([length[0], length[1]]));
        (earlier.end < end && end <= module.len()).then_some(earlier.end..end)
    };
    std::iter::successors(after(&(0..20)), after).collect()
}

/// Drops or copies an instruction, or changes its opcode, its length or an operand.
pub fn mutate_instructions(module: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let place = random.choice(instructions(module))?;
    let mut new = module[place.clone()].to_vec();
    let small = random.u32(..) >> random.u32(19..32);
    match random.u8(..9) {
        0 => new.clear(),
        1 => return cross_instructions(module, module, random.u32(..)),
        2 => new[..2].copy_from_slice(&small.to_le_bytes()[..2]),
        3 => new.extend(small.to_le_bytes()),
        4 => new.truncate(new.len() - 4),
        5 => {
            let word = 4 * random.usize(..new.len() / 4);
            new[word..word + 4].copy_from_slice(&small.to_le_bytes());
        }
        _ => return None,
    }
    let length = (new.len() / 4) as u16;
    if let Some(room) = new.get_mut(2..4) {
        room.copy_from_slice(&length.to_le_bytes());
    }
    Some([&module[..place.start], &new, &module[place.end..]].concat())
}

/// Puts an instruction of `other` before one of `module`.
pub fn cross_instructions(module: &[u8], other: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut random = Rng::with_seed(seed.into());
    let (place, new) = (random.choice(instructions(module))?, random.choice(instructions(other))?);
    Some([&module[..place.start], &other[new], &module[place.start..]].concat())
}
