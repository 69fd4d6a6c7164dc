//! What one game did. It is kept for each thread, because `hear` has no context to write in.

use std::cell::RefCell;
use std::fmt::{self, Write};

#[derive(Clone, Copy)]
pub enum Column {
    Hooks,
    Saves,
    Exports,
}

#[derive(Default)]
pub struct Trace {
    /// By column, for those that have been written to.
    hashes: [Option<Fnv>; 3],
    text: Option<String>,
}

thread_local!(static TRACE: RefCell<Trace> = RefCell::default());

/// Writes a line in the trace of hooks.
macro_rules! note {
    ($($line:tt)*) => {
        $crate::trace::line($crate::trace::Column::Hooks, format_args!($($line)*))
    };
}
pub(crate) use note;

pub fn start(keeps_text: bool) {
    TRACE.set(Trace { text: keeps_text.then(String::new), ..Trace::default() });
}

pub fn take() -> Trace {
    TRACE.take()
}

pub fn line(column: Column, line: fmt::Arguments) {
    let line = format!("{line}\n");
    TRACE.with_borrow_mut(|trace| {
        trace.hashes[column as usize].get_or_insert(Fnv::EMPTY).add(line.as_bytes());
        trace.text.iter_mut().for_each(|text| text.push_str(&line));
    });
}

pub fn save(bytes: &[u8]) {
    TRACE.with_borrow_mut(|trace| {
        trace.hashes[Column::Saves as usize].get_or_insert(Fnv::EMPTY).add(bytes);
        if let Some(text) = &mut trace.text {
            bytes.chunks(32).for_each(|row| writeln!(text, "save {}", row.escape_ascii()).unwrap());
        }
    });
}

impl Trace {
    pub fn text(self) -> String {
        self.text.unwrap_or_default()
    }

    pub fn hashes(&self) -> String {
        let short = |hash: &Fnv| format!("{:08x}", (hash.0 ^ hash.0 >> 32) as u32);
        Vec::from_iter(self.hashes.iter().flatten().map(short)).join(" ")
    }
}

/// The FNV-1a hash. The standard library's may change with the compiler.
struct Fnv(u64);

impl Fnv {
    const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    fn add(&mut self, mut bytes: &[u8]) {
        // In a debug build this is several times as fast as an iterator.
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x100_0000_01B3);
            bytes = rest;
        }
    }
}
