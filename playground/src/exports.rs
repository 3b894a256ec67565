//! The two functions that the WebAssembly module exports. `web/compiler/wasm.js` calls them.
//!
//! A message in either direction is JSON followed by raw bytes, such as pixels. Nothing else passes between JavaScript
//! and Rust, so the module has no imports, and cargo is the only tool needed to build it.
#![allow(unsafe_code, reason = "an exported function must keep its name")]

use std::cell::RefCell;

use serde_json::json;

use crate::session::{Answer, Session};

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static MESSAGE: RefCell<Vec<u8>> = RefCell::default();
}

/// Allocates space for a request of `length` bytes, and returns the address to write the request to.
#[unsafe(no_mangle)]
pub extern "C" fn clsl_reserve(length: usize) -> *mut u8 {
    MESSAGE.with_borrow_mut(|message| {
        message.resize(length, 0);
        message.as_mut_ptr()
    })
}

/// Answers the request whose first `json_length` bytes are JSON, and gives the address of the answer.
///
/// The answer starts with the lengths of its JSON and of its raw bytes, as two little-endian words.
#[unsafe(no_mangle)]
pub extern "C" fn clsl_answer(json_length: usize) -> *const u8 {
    MESSAGE.with_borrow_mut(|message| {
        let (json, bytes) = message.split_at(json_length.min(message.len()));
        let answer =
            SESSION.with_borrow_mut(|session| session.answer(serde_json::from_slice(json)?, bytes));
        let (json, bytes) = match answer {
            Ok(Answer { value, bytes }) => (json!({ "value": value }).to_string(), bytes),
            Err(error) => (json!({ "error": error.to_string() }).to_string(), Vec::new()),
        };
        let lengths = [json.len(), bytes.len()].map(|length| (length as u32).to_le_bytes());
        *message = [lengths.as_flattened(), json.as_bytes(), &bytes].concat();
        message.as_ptr()
    })
}
