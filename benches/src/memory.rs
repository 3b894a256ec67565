//! The most memory that a piece of work holds at once.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The system's allocator. It counts only within [`peak`], so that timings do not pay for that.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    /// The bytes held now, and the most so far.
    static HELD: Cell<Option<(isize, isize)>> = const { Cell::new(None) };
}

fn count(change: isize) {
    if let Some((now, most)) = HELD.get() {
        HELD.set(Some((now + change, most.max(now + change))));
    }
}

// SAFETY: each call is handed on, as it is, to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The peak memory of `work`, in bytes requested from the allocator, whether or not they were touched.
pub fn peak(work: &dyn Fn() -> crate::Result<()>) -> crate::Result<usize> {
    HELD.set(Some((0, 0)));
    let (outcome, held) = (work(), HELD.take());
    outcome.map(|()| held.map_or(0, |(_, most)| most as usize))
}
