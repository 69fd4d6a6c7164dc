//! Noticing that a value has changed, for less than the price of saving it.

use super::{Limits, Payload, write};

/// Remembers one value by the bytes that it saves as.
#[derive(Default)]
pub(crate) struct ChangeDetector {
    last: Option<Option<Vec<u8>>>,
}

impl ChangeDetector {
    /// Whether `value` differs from that of the last call. It does in the first.
    pub(crate) fn has_changed(&mut self, value: &dyn Payload) -> bool {
        let now = Some(write::encode_payload(value, Limits::default()).ok());
        std::mem::replace(&mut self.last, now) != self.last
    }
}
