//! Durations as people write them.
//!
//! The usual crate for this reads `1 30s` as 130 seconds and `5M` as months, and can panic.

use std::time::Duration;

const SECOND: u128 = 1_000_000_000;
const MINUTE: u128 = 60 * SECOND;
const HOUR: u128 = 60 * MINUTE;
const DAY: u128 = 24 * HOUR;

const EXAMPLE: &str = "write a number and its unit, such as \"1.5s\" or \"2m 30s\", or \"forever\"";
const UNITS: &str = "`ns`, `us`, `ms`, `s`, `min`, `h`, `d` or `w`";
const TOO_LONG: &str = "it is over 584 years, the most that a clock holds; write \"forever\"";

/// `"forever"`, or numbers that each have a unit: `"1.5s"`, `"2m 30s"`, `"1 Hour and 5 mins"`.
/// The error says what is wrong with it.
pub(super) fn parse(text: &str) -> Result<Duration, String> {
    let text = text.trim();
    if text.eq_ignore_ascii_case("forever") {
        return Ok(Duration::MAX);
    }
    let parts = split(text.strip_prefix('+').unwrap_or(text))?;
    let is_in = |at: usize, unit| parts.get(at).is_some_and(|it| nanos_in(it.1) == Ok(unit));
    let mut total = Duration::ZERO;
    for (at, &(number, unit)) in parts.iter().enumerate() {
        // After hours or before seconds, it can only be minutes.
        if unit == "M" && !is_in(at.wrapping_sub(1), HOUR) && !is_in(at + 1, SECOND) {
            return Err("`M` could be minutes or months; write `min`".to_owned());
        }
        let part = scaled(number, nanos_in(unit)?);
        total = part.and_then(|part| total.checked_add(part)).ok_or(TOO_LONG)?;
    }
    Ok(total)
}

/// Each number, with its unit.
fn split(mut rest: &str) -> Result<Vec<(&str, &str)>, String> {
    let mut parts = Vec::new();
    loop {
        let (number, after) = split_while(rest, |letter| letter.is_ascii_digit() || letter == '.');
        let (unit, next) = split_while(after, char::is_alphabetic);
        check_part(number, unit, after)?;
        parts.push((number, unit));
        // The full stop of `2 min. 5 sec.`, but not the decimal point of `1m.5s`.
        let next = next.strip_prefix('.').filter(|it| !starts_with_digit(it)).unwrap_or(next);
        if next.is_empty() {
            return Ok(parts);
        }
        rest = next.strip_prefix(',').unwrap_or(next).trim_start();
        let (word, after) = split_while(rest, char::is_alphabetic);
        if word.eq_ignore_ascii_case("and") {
            rest = after;
        }
    }
}

/// `after` is all that follows `number`.
fn check_part(number: &str, unit: &str, after: &str) -> Result<(), &'static str> {
    let has_digits = number.contains(|letter: char| letter.is_ascii_digit());
    Err(match after.chars().next() {
        Some('-' | '−' | '–') if number.is_empty() => "it cannot be negative",
        _ if !has_digits => EXAMPLE,
        _ if number.matches('.').count() > 1 => "a number has at most one decimal point",
        Some('e' | 'E') if unit.len() == 1 => "write the number in full, with no exponent",
        _ if !unit.is_empty() => return Ok(()),
        Some(',') => {
            "a comma could mark decimals or thousands; write a decimal point, as in \"1.5s\", \
             and no separator, as in \"1500ms\""
        }
        Some(':') => "a colon could follow hours or minutes; give the units, as in \"1m 30s\"",
        Some('0'..='9' | '_' | '\'' | '’') => "each number needs a unit, and holds no separator",
        None => "its number has no unit, such as `s` or `ms`",
        Some(_) => EXAMPLE,
    })
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_digit())
}

fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    let (head, tail) = text.split_at(text.find(|letter| !belongs(letter)).unwrap_or(text.len()));
    (head, tail.trim_start())
}

fn nanos_in(unit: &str) -> Result<u128, String> {
    let word = unit.to_lowercase();
    // `ms` is no plural of `m`.
    let singular = word.strip_suffix('s').filter(|it| it.chars().count() > 1).unwrap_or(&word);
    Ok(match singular {
        "ns" | "nsec" | "nano" | "nanosec" | "nanosecond" => 1,
        "us" | "µs" | "μs" | "usec" | "µsec" | "μsec" | "micro" | "microsec" | "microsecond" => {
            1_000
        }
        "ms" | "msec" | "milli" | "millisec" | "millisecond" => 1_000_000,
        "s" | "sec" | "second" => SECOND,
        "m" | "min" | "minute" => MINUTE,
        "h" | "hr" | "hour" => HOUR,
        "d" | "day" => DAY,
        "w" | "wk" | "week" => 7 * DAY,
        "mo" | "month" | "y" | "yr" | "year" | "frame" | "tick" => {
            return Err(format!("the unit `{unit}` has no fixed length; use {UNITS}"));
        }
        _ => return Err(format!("there is no unit `{unit}`; use {UNITS}")),
    })
}

/// In whole numbers, so that `0.1s` is exact. It is `None` if it is too long.
fn scaled(number: &str, unit: u128) -> Option<Duration> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digit = |byte: u8| u128::from(byte - b'0');
    let whole =
        whole.bytes().try_fold(0u128, |sum, it| sum.checked_mul(10)?.checked_add(digit(it)));
    // From the last digit up, so that no number of them overflows.
    let fraction = fraction.bytes().rev().fold(0, |sum, it| (sum + digit(it) * unit) / 10);
    let nanos = whole?.checked_mul(unit)?.checked_add(fraction)?;
    nanos.try_into().ok().map(Duration::from_nanos)
}
