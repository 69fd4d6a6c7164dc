//! The only file that names the TOML parser.

use toml::Spanned;
use toml::de::DeValue;
use toml_parser::decoder::Encoding;
use toml_parser::parser::{EventReceiver, parse_document};
use toml_parser::{ErrorSink, ParseError, Span};

use super::error::MAX_PROBLEMS;
use super::node::{Builder, MAX_DEPTH, Node, OUT_OF_RANGE, Value};

pub(super) fn parse(text: &str, builder: &mut Builder) -> Node {
    let (mut depths, mut faults, mut end) = (Depths::default(), 0, text.len());
    // The parser would keep an error for each of a million stray commas, so it is given only as much as can be reported.
    let mut count = |fault: ParseError| {
        faults += 1;
        if faults == MAX_PROBLEMS {
            end = fault.unexpected().map_or(end, |span| span.end());
        }
    };
    parse_document(&Vec::from_iter(toml_parser::Source::new(text).lex()), &mut depths, &mut count);
    if let Some(offset) = depths.too_deep_at {
        return builder.node(offset, MAX_DEPTH + 1, |_| Ok(Value::Null));
    }
    let (root, errors) =
        toml::de::DeTable::parse_recoverable(&text[..text.ceil_char_boundary(end)]);
    for error in errors {
        builder.faults.push((error.span().unwrap_or_default().start, error.message().to_owned()));
    }
    convert(&Spanned::new(root.span(), DeValue::Table(root.into_inner())), 0, builder)
}

/// Finds the first bracket that is surely too deep.
///
/// The parser limits brackets and dotted keys each by itself. Together they make a tree that is
/// thousands deep, and dropping that overflows the stack. This follows the parser's own events, because it builds on after bad syntax.
#[derive(Default)]
struct Depths {
    /// The depth within each bracket that is open.
    open: Vec<usize>,
    /// Those of the key that has no value yet.
    dots: usize,
    too_deep_at: Option<usize>,
}

impl Depths {
    /// Says whether the parser may go into it.
    fn enter(&mut self, bracket: Span) -> bool {
        let depth = self.open.last().unwrap_or(&0) + std::mem::take(&mut self.dots) + 1;
        self.open.push(depth);
        if depth > MAX_DEPTH {
            self.too_deep_at.get_or_insert(bracket.start());
        }
        self.too_deep_at.is_none()
    }
}

impl EventReceiver for Depths {
    fn inline_table_open(&mut self, bracket: Span, _: &mut dyn ErrorSink) -> bool {
        self.enter(bracket)
    }

    fn array_open(&mut self, bracket: Span, _: &mut dyn ErrorSink) -> bool {
        self.enter(bracket)
    }

    fn inline_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn array_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn key_sep(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.dots += 1;
    }

    fn scalar(&mut self, _: Span, _: Option<Encoding>, _: &mut dyn ErrorSink) {
        self.dots = 0;
    }

    fn newline(&mut self, _: Span, _: &mut dyn ErrorSink) {
        if self.open.is_empty() {
            self.dots = 0;
        }
    }
}

fn convert(value: &Spanned<DeValue<'_>>, depth: usize, builder: &mut Builder) -> Node {
    builder.node(value.span().start, depth, |builder| match value.get_ref() {
        DeValue::Boolean(flag) => Ok(Value::Bool(*flag)),
        DeValue::String(text) => Ok(Value::Text(text.to_string())),
        DeValue::Integer(number) => {
            Value::parse_integer(number.as_str(), number.radix()).ok_or_else(|| OUT_OF_RANGE.into())
        }
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(float) if !float.is_infinite() || number.as_str().ends_with("inf") => {
                Ok(Value::Float(float))
            }
            _ => Err(OUT_OF_RANGE.into()),
        },
        DeValue::Datetime(_) => {
            Err("a date or a time of day means nothing here; a duration is like \"1m 30s\"".into())
        }
        DeValue::Array(items) => {
            Ok(Value::List(items.iter().map(|item| convert(item, depth + 1, builder)).collect()))
        }
        DeValue::Table(table) => {
            // The parser sorts keys by name, unless some crate in the game turns on `preserve_order`.
            let mut entries = Vec::from_iter(table);
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries.into_iter().map(|(key, value)| {
                let name = |_: &mut Builder| Ok(Value::Text(key.get_ref().to_string()));
                (builder.node(key.span().start, depth, name), convert(value, depth + 1, builder))
            });
            Ok(Value::Table(entries.collect()))
        }
    })
}
