//! Durations as people write them.
//!
//! The usual crate for this reads `1 30s` as 130 seconds and `5M` as months, and can panic.

use std::time::Duration;

/// `"forever"`, or numbers that each have a unit: `"1.5s"`, `"2m 30s"`.
pub(super) fn parse(text: &str) -> Option<Duration> {
    let mut rest = text.trim();
    if rest == "forever" {
        return Some(Duration::MAX);
    }
    let mut total = Duration::ZERO;
    loop {
        let (number, after) = split_while(rest, |letter| letter.is_ascii_digit() || letter == '.');
        let (unit, after) = split_while(after, char::is_alphabetic);
        total = total.checked_add(scaled(number, nanos_in(unit)?)?)?;
        if after.is_empty() {
            return Some(total);
        }
        rest = after;
    }
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    let (head, tail) = text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()));
    (head, tail.trim_start())
}

fn nanos_in(unit: &str) -> Option<u128> {
    const SECOND: u128 = 1_000_000_000;
    Some(match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
        "m" | "min" | "mins" | "minute" | "minutes" => 60 * SECOND,
        "h" | "hour" | "hours" => 3600 * SECOND,
        "d" | "day" | "days" => 86_400 * SECOND,
        _ => return None,
    })
}

/// In whole numbers, so that `0.1s` is exact.
fn scaled(number: &str, unit: u128) -> Option<Duration> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let nanos = digits.checked_mul(unit)? / 10u128.checked_pow(fraction.len().try_into().ok()?)?;
    nanos.try_into().ok().map(Duration::from_nanos)
}
