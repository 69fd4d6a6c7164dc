//! Noticing that a value has changed, for less than the price of saving it.

use crate::save::Limits;
use crate::save::bridge::Purpose;
use crate::save::format1::write::{Output, Payload};

/// Remembers one value by the bytes that it saves as. It keeps the value's shapes from call to
/// call, so it writes no tables.
#[derive(Default)]
pub(crate) struct ChangeDetector {
    /// It is `None` before the first call, and after a value that could not be saved.
    last: Option<Output>,
    has_failed: bool,
    /// The bytes of the value before the last, kept for their room.
    spare: Vec<u8>,
}

impl ChangeDetector {
    /// Whether `value` differs from that of the last call. It does in the first.
    pub(crate) fn has_changed(&mut self, value: &dyn Payload) -> bool {
        let is_first = self.last.is_none();
        let mut output = self.last.take().unwrap_or_else(Output::new);
        std::mem::swap(&mut output.bytes, &mut self.spare);
        self.last = output
            .write(&|writer| value.write(writer), Limits::default(), Purpose::Comparison)
            .ok();
        let had_failed = std::mem::replace(&mut self.has_failed, self.last.is_none());
        self.last.as_ref().map_or(!had_failed, |now| is_first || now.bytes != self.spare)
    }
}
